//! The laboratory: heuristics, random instances, experiments, and the report.

mod choices;
mod experiment;
#[path = "../folder/mod.rs"]
mod folder;
mod instances;
#[cfg(target_os = "linux")]
mod outside;
mod pages;
mod report;
mod searches;
mod settings;
mod statistics;
mod xcsp3;

use std::collections::HashMap;

use csp_cli::{Control, Document, Job, Registry, Report};
use folder::Folder;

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

impl Folder {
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
