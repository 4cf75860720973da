//! `minizinc --solver csp`, on models whose first line states the answer that Gecode gives on the standard library.

use std::path::Path;
use std::process::Command;

use crate::{Reply, assert_expected, files_in, fzn_csp};

fn install() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("with a space").tempdir().unwrap();
    let reply = Reply::of(
        Command::new(env!("CARGO_BIN_EXE_csp")).args(["minizinc", "install", "--dir"]).arg(folder.path()),
        "",
    );
    assert_eq!(reply.status, Some(0), "{}", reply.err);
    folder
}

#[test]
fn installing_writes_the_configuration_and_the_whole_library() {
    let folder = install();
    let configuration: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("csp.msc")).unwrap()).unwrap();
    assert!(Path::new(configuration["executable"].as_str().unwrap()).is_file());
    for source in files_in("crates/csp-flatzinc/mznlib", "mzn") {
        assert!(
            folder
                .path()
                .join(configuration["mznlib"].as_str().unwrap())
                .join(source.file_name().unwrap())
                .is_file()
        );
    }
}

#[test]
#[ignore = "needs minizinc and fzn-gecode"]
fn minizinc_runs_csp() {
    let folder = install();
    for model in files_in("tests/flatzinc/minizinc", "mzn") {
        for flags in ["--solver csp", "--solver csp -f -p 2 -r 3 -t 60000", "--solver gecode -G std"] {
            let reply = Reply::of(
                Command::new("minizinc")
                    .env("MZN_SOLVER_PATH", folder.path())
                    .arg("-a")
                    .args(flags.split(' '))
                    .arg(&model),
                "",
            );
            assert_expected(
                &std::fs::read_to_string(&model).unwrap(),
                &reply,
                &format!("{} {flags}", model.display()),
            );
            assert!(flags.contains("gecode") || reply.err.is_empty(), "{}", reply.err);
        }
    }
}

#[test]
#[ignore = "needs node, and the npm package minizinc on NODE_PATH"]
fn slow_the_current_minizinc_flattens_without_a_warning() {
    let (folder, script) =
        (install(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/flatzinc/flatten.cjs"));
    for model in files_in("tests/flatzinc/minizinc", "mzn") {
        for form in ["FZN", "JSON"] {
            let flat =
                Reply::of(Command::new("node").arg(&script).arg(folder.path()).arg(&model).arg(form), "");
            assert_eq!(
                (flat.status, &*flat.err, flat.out.starts_with('{')),
                (Some(0), "", form == "JSON"),
                "{}",
                model.display()
            );
            assert_expected(
                &std::fs::read_to_string(&model).unwrap(),
                &fzn_csp("-a", &flat.out),
                &format!("{} {form}", model.display()),
            );
        }
    }
}

/// What the lines of `reified-calls.txt` are about: each name, its number of values, and its declaration.
const ARGUMENTS: [(&str, usize, &str); 10] = [
    ("x", 64, "array [1..3] of var 0..3: x;"),
    ("o", 64, "array [1..3] of var opt 0..2: o;"),
    ("s", 64, "array [1..2] of var set of 1..3: s;"),
    ("p", 8, "array [1..3] of var bool: p;"),
    ("e", 16, "array [1..4] of var bool: e;"),
    ("r", 3, "var 1..3: r;"),
    ("t", 3, "var 1..3: t;"),
    ("from", 1, "array [1..4] of 1..3: from = [1, 2, 3, 1];"),
    ("to", 1, "array [1..4] of 1..3: to = [2, 3, 1, 3];"),
    ("w", 1, "array [1..4] of int: w = [1, 2, 0, 1];"),
];

/// Holds each call, at the root and reified, to the solutions of the standard library's decomposition at the root.
fn check_reified_calls(flatten: impl Fn(&Path) -> Reply) {
    let folder = tempfile::tempdir().unwrap();
    let mut wrong = Vec::new();
    for call in include_str!("reified-calls.txt").lines() {
        let is_used =
            |name: &str| call.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let arguments: String =
            ARGUMENTS.iter().filter(|(name, ..)| is_used(name)).map(|(.., line)| *line).collect();
        let write = |name: &str, rest: String| {
            let path = folder.path().join(name);
            std::fs::write(&path, format!("include \"globals.mzn\";\n{arguments}\n{rest}")).unwrap();
            path
        };
        let root = write("root.mzn", format!("constraint {call};"));
        let mut gecode = Command::new("minizinc");
        let expected = Reply::of(gecode.args(["--solver", "gecode", "-G", "std", "-a"]).arg(&root), "");
        let solve = |model: &Path| {
            let flat = flatten(model);
            (fzn_csp("-a", &flat.out), flat.err)
        };
        let (reified, error) =
            solve(&write("reified.mzn", format!("var bool: holds;\nconstraint holds <-> {call};")));
        let (yes, no): (Vec<&str>, Vec<&str>) =
            reified.solutions().iter().partition(|text| text.contains("holds = true"));
        let is_listed_twice = |text: &&str| yes.contains(&&*text.replace("holds = false", "holds = true"));
        let counts = [expected.solutions().len(), solve(&root).0.solutions().len(), yes.len()];
        let total: usize =
            ARGUMENTS.iter().filter(|(name, ..)| is_used(name)).map(|(_, values, _)| values).product();
        if counts != [counts[0].max(1); 3]
            || yes.len() + no.len() != total
            || no.is_empty()
            || no.iter().any(is_listed_twice)
        {
            wrong.push(format!("{call}: {counts:?} and {} {error}{}{}", no.len(), reified.err, expected.err));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn flatten_for(solvers: &Path, model: &Path) -> Reply {
    let arguments = ["-c", "--solver", "csp", "--no-output-ozn", "--output-fzn-to-stdout"];
    Reply::of(Command::new("minizinc").env("MZN_SOLVER_PATH", solvers).args(arguments).arg(model), "")
}

#[test]
#[ignore = "needs minizinc and fzn-gecode"]
fn slow_every_global_can_be_reified() {
    let folder = install();
    check_reified_calls(|model| flatten_for(folder.path(), model));
}

#[test]
#[ignore = "needs minizinc, fzn-gecode, node, and the npm package minizinc on NODE_PATH"]
fn slow_every_global_can_be_reified_by_the_current_minizinc() {
    let (folder, script) =
        (install(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/flatzinc/flatten.cjs"));
    check_reified_calls(|model| {
        Reply::of(Command::new("node").arg(&script).arg(folder.path()).arg(model).arg("FZN"), "")
    });
}

#[test]
#[ignore = "needs minizinc"]
fn optional_tasks_and_any_alphabet_reach_the_propagators() {
    let flat = flatten_for(install().path(), Path::new("tests/flatzinc/minizinc/optional.mzn")).out;
    for predicate in ["fzn_cumulative", "fzn_disjunctive", "csp_regular_set"] {
        assert!(flat.contains(&format!("constraint {predicate}(")), "{predicate}: {flat}");
    }
}
