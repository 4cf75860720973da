//! FlatZinc and MiniZinc, through the binaries.

mod builtins;
mod checker;
mod corpus;
mod creeping;
mod errors;
mod flags;
mod floats;
mod minizinc;
mod unbounded;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

struct Reply {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Reply {
    fn of(command: &mut Command, input: &str) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn solutions(&self) -> Vec<&str> {
        let mut parts: Vec<&str> = self.out.split("----------\n").collect();
        parts.pop();
        parts
    }

    fn is_complete(&self) -> bool {
        self.out.contains("==========\n") || self.is_unsatisfiable()
    }

    fn is_unsatisfiable(&self) -> bool {
        self.out.contains("=====UNSATISFIABLE=====\n")
    }

    fn statistic(&self, name: &str) -> Option<&str> {
        self.out
            .lines()
            .find_map(|line| line.strip_prefix("%%%mzn-stat: ")?.strip_prefix(name)?.strip_prefix('='))
    }
}

/// The time limit only keeps a fault from hanging the tests; a later `-t` replaces it.
fn fzn_csp(flags: &str, text: &str) -> Reply {
    Reply::of(
        Command::new(env!("CARGO_BIN_EXE_fzn-csp"))
            .args(["-t", "60000"])
            .args(flags.split_whitespace())
            .arg("-"),
        text,
    )
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// Holds a reply to all solutions against the `% expect:` line that starts `text`.
fn assert_expected(text: &str, reply: &Reply, context: &str) {
    let expected: Vec<&str> = text.lines().next().unwrap().split(' ').skip(2).collect();
    let solutions = reply.solutions();
    assert!(reply.status == Some(0) && reply.is_complete(), "{context}: {}{}", reply.out, reply.err);
    match expected[..] {
        ["unsat"] => assert!(reply.is_unsatisfiable() && solutions.is_empty(), "{context}"),
        ["optimum", value] => assert!(
            solutions.last().unwrap().contains(&format!("obj = {value};")),
            "{context}: {}",
            reply.out
        ),
        ["solutions", count] => {
            assert_eq!(solutions.len().to_string(), count, "{context}");
            assert_eq!(
                solutions.iter().collect::<std::collections::HashSet<_>>().len(),
                solutions.len(),
                "{context}"
            );
        }
        _ => panic!("{context} states no answer"),
    }
}

#[test]
fn edge_cases_give_the_answer_in_their_first_line() {
    for path in files_in("tests/flatzinc/edge-cases", "fzn") {
        let text = std::fs::read_to_string(&path).unwrap();
        for flags in ["-a", "-a -f", "-a -p 2", "-a -f -p 2"] {
            assert_expected(&text, &fzn_csp(flags, &text), &format!("{} {flags}", path.display()));
        }
    }
}
