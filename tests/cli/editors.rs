//! What helps people type: the schema, shell completions and `--help`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::{csp, feed};

#[test]
fn the_schema_has_the_keys_that_csp_takes() {
    let schema: Value = serde_json::from_str(&csp("schema").out).unwrap();
    for (table, command) in
        [("search", "solve -"), ("output", "solve -"), ("experiment", "experiment - --out -")]
    {
        let start = if table == "experiment" { "" } else { "[problem]\nkind = 'model'\n" };
        let said = feed(command, format!("{start}[{table}]\nzzzzzzzzzz = 1")).err;
        let taken: BTreeSet<&str> = said.split_once("one of: ").expect(&said).1.trim().split(", ").collect();
        let listed = schema["properties"][table]["properties"].as_object().unwrap();
        assert_eq!(taken, listed.keys().map(String::as_str).collect());
        assert!(listed.values().all(|key| key["description"].is_string()));
    }
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn the_examples_validate_against_the_schema_and_mistakes_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let (schema, mistaken) = (folder.path().join("schema.json"), folder.path().join("mistaken.toml"));
    std::fs::write(&schema, csp("schema").out).unwrap();
    let check = |files: &[std::path::PathBuf]| {
        Command::new("python3").arg("tests/cli/validate.py").arg(&schema).args(files).output().unwrap()
    };
    let examples: Vec<_> = glob::glob("examples/**/*.toml").unwrap().map(Result::unwrap).collect();
    // That one is of a kind that only its own program knows.
    let examples: Vec<_> = examples.into_iter().filter(|path| !path.starts_with("examples/own")).collect();
    let output = check(&examples);
    assert!(examples.len() > 15 && output.status.success(), "{output:?}");
    for keys in ["n = 'eight'", "size = 8", "grid = ''", "n = 8\n[search]\nvalue_order = 'dom'", "[serch]"] {
        std::fs::write(&mistaken, format!("[problem]\nkind = 'nqueens'\n{keys}")).unwrap();
        let output = check(std::slice::from_ref(&mistaken));
        assert!(String::from_utf8_lossy(&output.stdout).contains("mistaken.toml"), "{keys}: {output:?}");
    }
}

#[test]
fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = csp(&format!("completions {shell}"));
        assert!(
            ran.status == 0 && ran.out.contains("checkpoint") && !ran.out.contains("experiment-run"),
            "{shell}"
        );
    }
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_a_flag() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=(csp solve --che) COMP_CWORD=2; _csp csp --che solve; echo "${COMPREPLY[@]}""#;
    let output = Command::new("bash").args(["-c", script, crate::CSP]).output().unwrap();
    assert_eq!(output.stdout, b"--checkpoint\n", "{output:?}");
}

#[test]
fn the_examples_of_each_help_are_sound_commands() {
    let folder = tempfile::tempdir().unwrap();
    for command in
        ["", "solve", "queens", "explain", "experiment", "split", "work", "submit", "merge", "status"]
    {
        let help = csp(&format!("{command} --help")).out;
        for line in help.split_once("Examples:\n").expect(command).1.lines() {
            // With a folder that is not there, or no time, each stops once its words have been understood.
            let words = line.trim().split("  ").next().unwrap().split(' ').skip(1);
            let limit = ["--time-limit", "0s"].into_iter().filter(|_| line.contains("csp queens"));
            let output =
                Command::new(crate::CSP).args(words).args(limit).current_dir(&folder).output().unwrap();
            assert!(!String::from_utf8_lossy(&output.stderr).contains("try '--help'"), "{line}: {output:?}");
        }
    }
}
