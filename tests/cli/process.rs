//! Pipes, disks and signals.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use crate::CSP;

fn start(arguments: &str) -> Child {
    Command::new(CSP)
        .args(arguments.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    for engine in ["auto", "generic"] {
        let mut child = start(&format!("queens 20 --all --format jsonl --set search.engine={engine}"));
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("{\"queens\": [0, 2, 4, 1, 3,"), "{line}");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for arguments in ["queens 4", "queens 20 --all", "solve examples/zebra.toml", "list"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let output = Command::new(CSP).args(arguments.split(' ')).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"));
    }
}

#[test]
fn a_signal_leaves_what_was_found_as_valid_json() {
    for (signal, status, engine) in [("INT", 130, "auto"), ("TERM", 143, "generic")] {
        let mut child = start(&format!("queens 20 --all --format json --set search.engine={engine}"));
        let (mut pipe, mut out) = (child.stdout.take().unwrap(), vec![0]);
        pipe.read_exact(&mut out).unwrap();
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        pipe.read_to_end(&mut out).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
        let result: serde_json::Value = serde_json::from_slice(&out).unwrap();
        assert_eq!(result["complete"], false);
        assert_eq!(result["count"], result["solutions"].as_array().unwrap().len());
    }
}

#[test]
fn a_limit_and_a_signal_end_a_run_whose_reader_has_stalled() {
    for (more, signal, status) in
        [("--time-limit 200ms", "0", 3), ("--set search.engine=generic", "TERM", 143)]
    {
        let mut child = start(&format!("queens 20 --all {more}"));
        let mut pipe = child.stdout.take().unwrap();
        pipe.read_exact(&mut [0]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(150));
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn a_suggested_command_runs_as_it_is_printed() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["my $(board)'s.toml", "-3.toml"] {
        std::fs::write(folder.path().join(name), "[problem]\nkind = 'nqueens'\nn = 3").unwrap();
        let said =
            Command::new(CSP).args(["solve", "--", name]).current_dir(&folder).output().unwrap().stdout;
        let command = String::from_utf8(said).unwrap().split('`').nth(1).unwrap().replacen("csp", CSP, 1);
        assert!(
            Command::new("sh").args(["-c", &command]).current_dir(&folder).output().unwrap().status.success()
        );
    }
}

#[test]
fn a_stopped_count_does_not_say_that_nothing_was_found() {
    let said = crate::csp("queens 25 --count --time-limit 0s").out;
    assert_eq!(said, "Unknown: the time limit came first, and the count is not finished.\n");
}
