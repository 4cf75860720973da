//! Past a limit comes a short refusal, and a time limit holds during loading.

mod cases;

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::{CSP, Ran, feed, solve};

fn finish(child: Child) -> Ran {
    let (output, text) = (child.wait_with_output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn piped(program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs a command whose standard input never ends.
fn starve(program: &str, arguments: &str, meanwhile: impl FnOnce(u32, &mut dyn std::io::Write)) -> Ran {
    let mut child = piped(program, arguments).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    meanwhile(child.id(), &mut input);
    finish(child)
}

fn assert_unknown(ran: &Ran, status: i32) {
    let result: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    assert_eq!(
        (ran.status, json!([result["status"], result["complete"]])),
        (status, json!(["unknown", false]))
    );
}

#[test]
fn past_each_limit_comes_a_short_refusal() {
    let folder = tempfile::tempdir().unwrap();
    for case in cases::write_all(folder.path()) {
        println!("{}", case.limit);
        let child = piped(CSP, &case.arguments).current_dir(&folder).spawn().unwrap();
        finish(child).assert_refused(&[case.words]);
    }
}

#[test]
fn an_error_never_echoes_a_huge_line() {
    let long = "x".repeat(100_000);
    for keys in [
        format!("kind = '{long}'"),
        format!("kind = 'nqueens'\n{long} = 1"),
        format!("kind = 'nqueens'\nfile = '{long}'"),
        format!("kind = 'model'\nminimize = '{long} + {long}'"),
        format!("kind = 'model'\nminimize = 'sum([[1][{long}] for {long} in 0..1])'"),
    ] {
        solve(&keys, "").assert_refused(&["..."]);
    }
    for (kind, start) in [
        ("flatzinc", "constraint int_le(1, "),
        ("flatzinc", "{\"variables\": \""),
        ("coloring", "p edge 1 "),
        ("nonogram", "rows\n1"),
        ("nqueens", ""),
        ("region-queens", ""),
        ("sudoku", ""),
    ] {
        feed(&format!("solve - --kind {kind}"), format!("{start}{long}\" }}")).assert_refused(&["..."]);
    }
}

#[test]
fn a_time_limit_ends_a_load_that_never_would() {
    for command in
        ["solve -", "solve - --kind flatzinc", "solve - --kind sudoku", "explain - --kind coloring"]
    {
        assert_unknown(&starve(CSP, &format!("{command} --format json --time-limit 10ms"), |_, _| {}), 3);
    }
    let ran = starve(env!("CARGO_BIN_EXE_fzn-csp"), "-t 10 -", |_, _| {});
    assert_eq!((ran.status, &*ran.out), (0, "=====UNKNOWN=====\n"));
}

#[test]
fn a_files_own_time_limit_holds_while_the_file_that_it_names_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slow.toml");
    fs::write(
        &path,
        "[problem]\nkind = 'flatzinc'\n[search]\ntime_limit = '10ms'\n[output]\nformat = 'json'",
    )
    .unwrap();
    assert_unknown(&starve(CSP, &format!("solve {} --set problem.file=-", path.display()), |_, _| {}), 3);
}

#[test]
#[cfg(unix)]
fn a_signal_ends_a_load_that_never_would() {
    let interrupt = |id: u32, input: &mut dyn std::io::Write| {
        // A pipe holds less than this, so by the end of it the reading has begun.
        input.write_all(&vec![b' '; 4 << 20]).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {id}")]).status().unwrap().success());
    };
    assert_unknown(&starve(CSP, "solve - --kind flatzinc --format json", interrupt), 130);
    let ran = starve(env!("CARGO_BIN_EXE_fzn-csp"), "-", interrupt);
    assert_eq!((ran.status, &*ran.out), (0, "=====UNKNOWN=====\n"));
}
