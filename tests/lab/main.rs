//! The laboratory: heuristics, random instances, experiments, and the two pages.

mod choices;
mod experiment;
mod instances;
mod pages;
mod searches;
mod statistics;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use csp_cli::{Control, Document, Job, Registry, Report};

const CSP: &str = env!("CARGO_BIN_EXE_csp");

/// Solves a problem whose keys follow `[problem]`, on one thread, and returns its JSON too.
fn try_solve(keys: &str) -> Result<(Report, serde_json::Value), csp_cli::Error> {
    let (mut document, mut out) = (Document::parse("test.toml", &format!("[problem]\n{keys}"))?, Vec::new());
    document.set("output.format", "json")?;
    document.set("search.threads", "1")?;
    let report = Job::new(&Registry::standard(), document)?.solve(&Control::new(), &mut out)?.remove(0);
    Ok((report, serde_json::from_slice(&out).unwrap()))
}

#[track_caller]
fn solve(keys: &str) -> Report {
    try_solve(keys).unwrap_or_else(|error| panic!("{error}")).0
}

#[track_caller]
fn assert_refused(keys: &str, words: &str) {
    let error = try_solve(keys).expect_err(keys);
    assert!(error.exit_status() == 2 && error.to_string().contains(words), "{keys}\n{error}");
}

/// A folder to run `csp` in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).expect(name)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(CSP);
        command.args(arguments).current_dir(self.path());
        command
    }

    /// Checks the exit status, and returns standard error followed by standard output.
    #[track_caller]
    fn run(&self, arguments: &[&str], status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{text}");
        text
    }

    /// Runs `e.toml` into `out`.
    #[track_caller]
    fn experiment(&self, status: i32) -> String {
        self.run(&["experiment", "e.toml", "--out", "out"], status)
    }

    fn rows(&self) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(self.read("out/runs.csv").as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }
}
