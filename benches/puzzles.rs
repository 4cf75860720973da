//! The puzzles beside CP-SAT, and a TOML model beside the same one in Rust: `cargo bench --bench puzzles [PART]`.
//!
//! The parts are `sudoku`, `coloring`, `nonogram`, `tiling` and `model`. All but the last need `../shared/puzzles`, and the
//! first three Python's `ortools`.
//! Times are CPU seconds on one thread: csp's whole process, and only the solving of CP-SAT.

mod measure;

use std::error::Error;
use std::process::{Command, Stdio};

use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PUZZLES: &str = "../shared/puzzles";

/// A command's output and CPU seconds.
fn run(program: &str, arguments: &[&str]) -> Result<(String, f64)> {
    let run = measure::try_run(Command::new(program).args(arguments), Stdio::piped());
    run.map(|run| (run.output, run.cpu)).ok_or_else(|| format!("{program} {arguments:?} failed").into())
}

/// The results of the fastest of three runs.
fn csp(arguments: &[&str]) -> Result<(Vec<Value>, f64)> {
    let arguments = [arguments, &["--threads", "1", "--format", "json"]].concat();
    let runs = (0..3).map(|_| run(env!("CARGO_BIN_EXE_csp"), &arguments)).collect::<Result<Vec<_>>>()?;
    let (output, seconds) = runs.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).ok_or("no run")?;
    Ok((output.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?, seconds))
}

/// Prints both times for each file, and their totals over the files that CP-SAT finishes.
fn compare(kind: &str, files: &[String]) -> Result<()> {
    println!("\n{kind:<28} {:>9} {:>9} {:>8}", "csp", "CP-SAT", "ratio");
    let row = |name: &str, ours: f64, theirs: f64| {
        println!("{name:<28} {ours:>9.3} {theirs:>9.3} {:>7.1}x", theirs / ours)
    };
    let mut totals = (0.0, 0.0);
    for file in files {
        let path = format!("{PUZZLES}/{kind}/{file}");
        let (results, ours) =
            csp(&["solve", &path, "--kind", kind, if kind == "coloring" { "--best" } else { "--count" }])?;
        let unique = results.iter().filter(|result| result["count"] == 1).count() as i64;
        let answer = results[0]["objective"].as_i64().unwrap_or(unique);
        let (output, _) = run("python3", &["benches/peers/puzzles_cpsat.py", kind, &path])?;
        let (their_answer, theirs) = output.trim().split_once(' ').ok_or("CP-SAT printed no answer")?;
        let theirs: f64 = theirs.parse()?;
        if theirs.is_finite() {
            assert_eq!(answer.to_string(), their_answer, "the solvers disagree on {file}");
            totals = (totals.0 + ours, totals.1 + theirs);
        }
        row(file, ours, theirs);
    }
    row("total", totals.0, totals.1);
    Ok(())
}

fn model() -> Result<()> {
    println!("\n{:<28} {:>9} {:>9} {:>8}", "N-Queens, dom", "TOML", "Rust", "ratio");
    for (n, goal) in [("13", "--count"), ("200", "--first")] {
        let settings = [goal, "--set", "search.variable_order=dom", "--set", "search.value_order=middle"];
        let size = format!("parameters.n={n}");
        let (in_toml, toml) =
            csp(&[&["solve", "examples/queens-model.toml", "--set", &size][..], &settings].concat())?;
        let (in_rust, rust) = csp(&[&["queens", n][..], &settings].concat())?;
        assert_eq!(
            in_toml[0]["stats"]["nodes"], in_rust[0]["stats"]["nodes"],
            "the two should search the same tree"
        );
        println!("{:<28} {toml:>9.3} {rust:>9.3} {:>7.2}x", format!("n={n} {goal}"), toml / rust);
    }
    Ok(())
}

/// The peer only stands for the speed of the machine.
fn tiling() -> Result<()> {
    let (results, ours) = csp(&["solve", &format!("{PUZZLES}/models/pentominoes.toml"), "--count"])?;
    let peer =
        measure::try_run(measure::queens_baseline().arg("16"), Stdio::null()).ok_or("baseline.c failed")?;
    println!(
        "\n{} tilings by pentominoes {ours:.3}, baseline.c on 16 queens {:.3}",
        results[0]["count"], peer.cpu
    );
    Ok(())
}

fn main() -> Result<()> {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if is_wanted("model") {
        model()?;
    }
    if is_wanted("tiling") {
        tiling()?;
    }
    if is_wanted("sudoku") {
        compare("sudoku", &["top95.txt".to_owned(), "17-clue.txt".to_owned()])?;
    }
    if is_wanted("nonogram") {
        let names = std::fs::read_dir(format!("{PUZZLES}/nonogram"))?
            .flatten()
            .flat_map(|entry| entry.file_name().into_string());
        let mut files: Vec<String> = names.filter(|name| name.ends_with(".non")).collect();
        files.sort();
        compare("nonogram", &files)?;
    }
    if is_wanted("coloring") {
        let answers = std::fs::read_to_string(format!("{PUZZLES}/coloring/answers.tsv"))?;
        let easy =
            answers.lines().filter(|line| line.contains("\teasy")).filter_map(|line| line.split('\t').next());
        compare("coloring", &easy.map(str::to_owned).collect::<Vec<_>>())?;
    }
    Ok(())
}
