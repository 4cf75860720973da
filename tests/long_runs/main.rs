//! Checkpoints, work units and Slurm.
#![cfg(unix)]

mod checkpoints;
mod cluster;
mod colors;
#[path = "../folder/mod.rs"]
mod folder;
mod formats;
mod slurm;
mod units;

use std::process::{Child, Stdio};
use std::time::Duration;

use folder::{CSP, Folder};
use serde_json::Value;

fn words(arguments: &str) -> Vec<&str> {
    arguments.split_whitespace().collect()
}

impl Folder {
    /// Runs `csp`, checks its exit status, and returns all that it printed.
    #[track_caller]
    fn csp(&self, arguments: &str, status: i32) -> String {
        self.run(&words(arguments), status)
    }

    /// The exit status, and each puzzle's result.
    #[track_caller]
    fn results(&self, arguments: &str) -> (i32, Vec<Value>) {
        let output = self.command(&words(&format!("{arguments} --format json"))).output().unwrap();
        let lines = String::from_utf8(output.stdout).unwrap();
        let results: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(!results.is_empty(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        (output.status.code().unwrap(), results)
    }

    /// Each puzzle's exact count.
    #[track_caller]
    fn counts(&self, arguments: &str) -> Vec<u64> {
        let (status, results) = self.results(arguments);
        assert!(status == 0 && results.iter().all(|result| result["complete"] == true), "{results:?}");
        results.iter().map(|result| result["count"].as_u64().unwrap()).collect()
    }

    fn start(&self, arguments: &str) -> Child {
        self.command(&words(arguments)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// What `runs.csv` says, without the times.
    fn rows(&self, experiment: &str) -> Vec<Vec<String>> {
        let text = self.read(&format!("{experiment}/runs.csv"));
        let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
        let mut rows: Vec<Vec<String>> =
            rows.map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect();
        for varying in ["seconds", "machine"] {
            let column = rows[0].iter().position(|name| name == varying).unwrap();
            rows.iter_mut().for_each(|row| _ = row.remove(column));
        }
        rows
    }
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    // Ten minutes: only so that a fault does not hang the tests.
    for _ in 0..120_000 {
        if condition() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("it never happened");
}

fn send(signal: &str, child: &Child) {
    let kill =
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status();
    assert!(kill.unwrap().success());
}

fn queens(keys: &str) -> String {
    format!("[problem]\nkind = \"nqueens\"\n{keys}\n[search]\ngoal = \"count\"\n")
}

/// The solution has a mirrored and shifted variable, one that is given twice, and hidden ones behind it.
const VIEWS: &str = "var 1..9: a :: output_var; var 1..9: b :: output_var; var -9..-1: c :: output_var;
    var 1..9: d :: output_var; var 1..9: e :: output_var = a; var 4..12: f :: output_var; var 0..3: hidden;
    constraint int_lin_eq([1, 1], [b, c], 0); constraint int_lin_eq([1, -1], [f, d], 3);
    constraint int_lin_le([1, 1, 1, -1], [a, b, d, hidden], 10); solve satisfy;";

fn views_count() -> u64 {
    (0..729).filter(|at| 3 + at % 9 + at / 9 % 9 + at / 81 <= 13).count() as u64
}

/// Three puzzles of four by four: empty, with one given, and with a clash.
const SUDOKUS: &str = "................\n1...............\n11..............\n";
