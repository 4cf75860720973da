//! Runs the manual.
//!
//! A block marked `file=NAME` is saved under that name, and one marked `from=PATH` must be part of that file. In a
//! `console` block, each `$` line is run, and must print the lines that follow it; `...` stands for any text.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::CSP;

fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            (0..=text.len()).any(|skip| text.get(skip..).is_some_and(|text| matches(rest, text)))
        }),
    }
}

fn run(page: &str) {
    let (folder, programs) = (tempfile::tempdir().unwrap(), Path::new(CSP).parent().unwrap());
    std::os::unix::fs::symlink(fs::canonicalize("examples").unwrap(), folder.path().join("examples"))
        .unwrap();
    // `cargo test` has built the examples, so `cargo run --example NAME [--] ...` need only start one.
    let shell = r#"PATH=$PROGRAMS:$PATH
        cargo() { name=$3; shift 3; [ "$1" = -- ] && shift; "$PROGRAMS/examples/$name" "$@"; }
        exec 2>&1"#;
    let (text, mut commands) = (fs::read_to_string(page).unwrap(), 0);
    for block in text.split("\n```").skip(1).step_by(2) {
        let (marks, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = marks.split_once(" file=") {
            fs::write(folder.path().join(name), format!("{body}\n")).unwrap();
        } else if let Some((_, path)) = marks.split_once(" from=") {
            assert!(fs::read_to_string(path).unwrap().contains(body), "{page} has strayed from {path}");
            commands += 1;
        } else if marks == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                let mut sh = Command::new("sh");
                sh.args(["-c", &format!("{shell}\n{command}")])
                    .env("PROGRAMS", programs)
                    // An installed Slurm must not go looking for a cluster.
                    .env("SLURM_CONF", "/dev/null")
                    .env("HOME", folder.path())
                    .current_dir(&folder);
                let output = String::from_utf8(sh.output().unwrap().stdout).unwrap();
                assert!(
                    matches(expected.trim_end(), output.trim_end()),
                    "{page}: `{command}` printed:\n{output}"
                );
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "{page}");
}

#[test]
fn the_command_line_page_runs() {
    run("docs/command-line.md");
}

#[test]
fn the_playground_page_runs() {
    run("docs/playground.md");
}

#[test]
fn the_problem_files_page_runs() {
    run("docs/problem-files.md");
}

#[test]
fn the_language_page_runs() {
    run("docs/language.md");
}

#[test]
fn the_tutorials_run() {
    ["queens", "puzzle", "rota", "heuristic"]
        .into_iter()
        .for_each(|user| run(&format!("docs/tutorial-{user}.md")));
}

#[test]
fn the_queens_page_runs() {
    run("docs/queens.md");
}

#[test]
fn the_expressions_page_runs() {
    run("docs/expressions.md");
}

#[test]
fn the_search_page_runs() {
    run("docs/search.md");
}

#[test]
fn the_limits_page_runs() {
    run("docs/limits.md");
}

#[test]
fn the_constraints_page_runs() {
    run("docs/constraints.md");
}

/// Its commands run this very test, so all that can be checked here is that what they name is there.
#[test]
fn the_contributing_page_names_what_exists() {
    let text = fs::read_to_string("docs/contributing.md").unwrap();
    let (prose, mut paths) = (text.split('`').skip(1).step_by(2), Vec::new());
    for words in prose.map(|code| code.split([' ', '=']).collect::<Vec<_>>()) {
        let after = |flag| words.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1]);
        paths.extend(
            after("-p").zip(after("--test")).map(|(name, test)| format!("crates/{name}/tests/{test}")),
        );
        let own = words.iter().filter(|word| word.contains('/') && !word.starts_with(".."));
        paths.extend(own.map(ToString::to_string));
    }
    assert!(paths.len() > 8);
    for path in paths {
        assert!(Path::new(&path).exists() || Path::new(&format!("{path}.rs")).exists(), "{path}");
    }
}

#[test]
fn the_pages_of_the_laboratory_run() {
    ["docs/heuristics.md", "docs/experiments.md", "docs/xcsp3.md"].into_iter().for_each(run);
}

#[test]
fn the_checkpoints_page_runs() {
    run("docs/long-runs.md");
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_clusters_page_runs() {
    run("docs/clusters.md");
}

#[test]
#[ignore = "needs MiniZinc"]
fn the_flatzinc_page_runs() {
    run("docs/flatzinc.md");
}

#[test]
fn the_readme_runs() {
    run("README.md");
}
