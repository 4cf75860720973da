//! The `csp` command, driven as a user drives it.

mod bad_input;
mod docs;
mod editors;
mod examples;
mod explain;
#[path = "../folder/mod.rs"]
mod folder;
mod gantt;
mod generate;
mod language;
mod limits;
mod optimization;
mod output;
mod plans;
#[cfg(unix)]
mod process;
mod puzzles;
mod saved_files;
mod saved_queens;
mod search;
mod shared_puzzles;
mod trace;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const CSP: &str = env!("CARGO_BIN_EXE_csp");

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    /// Each line of standard output, as JSON.
    #[track_caller]
    fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// The one result of a run that succeeded.
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!((self.status, self.lines().len()), (0, 1), "{self:?}");
        self.lines().remove(0)
    }

    /// Checks that it was refused as bad input, briefly, and with each of `words`.
    #[track_caller]
    fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.status, &*self.out), (2, ""), "{self:?}");
        assert!(self.err.starts_with("error: ") && self.err.len() < 1000, "{}", self.err);
        words.iter().for_each(|word| assert!(self.err.contains(word), "no {word:?} in:\n{}", self.err));
    }
}

/// Runs `csp` with `arguments`, which are split at spaces, and with `input` as standard input.
fn feed(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    let mut command = Command::new(CSP);
    command
        .args(arguments.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A run that is refused early does not read it.
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn csp(arguments: &str) -> Ran {
    feed(arguments, "")
}

/// Solves a problem file to JSON. `keys` follow the line `[problem]`.
fn solve(keys: &str, flags: &str) -> Ran {
    feed(&format!("solve - --format json {flags}"), format!("[problem]\n{keys}"))
}
