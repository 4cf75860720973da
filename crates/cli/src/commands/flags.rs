//! The arguments that several commands share, and the keys that they set.

use std::path::PathBuf;

use clap::Args;
use csp_problem::Goal;

use crate::{Document, Error, Registry};

#[derive(Args)]
pub(super) struct File {
    /// A TOML problem file, a puzzle file, or - for standard input
    file: PathBuf,
    /// Reads FILE as a puzzle of this kind, such as sudoku
    #[arg(long)]
    kind: Option<String>,
}

impl File {
    pub(super) fn read(&self, registry: &Registry) -> Result<Document, Error> {
        registry.open(&self.file, self.kind.as_deref())
    }

    /// The arguments that name it.
    pub(super) fn words(&self) -> String {
        let kind = self.kind.iter().map(|kind| format!(" --kind {kind}"));
        [self.file.display().to_string()].into_iter().chain(kind).collect()
    }
}

#[derive(Args, Default)]
pub(super) struct Goals {
    /// Finds any one solution
    #[arg(long, group = "goal")]
    first: bool,
    /// Lists every solution
    #[arg(long, group = "goal")]
    all: bool,
    /// Counts the solutions
    #[arg(long, group = "goal")]
    count: bool,
    /// Finds a best solution
    #[arg(long, group = "goal")]
    best: bool,
    /// Stops after this many solutions
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    limit: Option<String>,
    /// Writes the search tree as a page for a browser
    #[arg(long, value_name = "FILE.html")]
    pub(super) trace: Option<PathBuf>,
    /// Saves the progress of a count or an optimisation here. The same command resumes it
    #[arg(long, value_name = "FILE", conflicts_with = "trace")]
    pub(super) checkpoint: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Flags {
    /// Uses this many threads [default: all cores, wherever the answer stays the same]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    threads: Option<String>,
    /// Seeds every random choice [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// Stops after this long, such as 100ms, 10s or 2h
    #[arg(long, value_name = "DURATION")]
    time_limit: Option<String>,
    #[command(flatten)]
    display: Display,
    /// Sets any key of the problem file, such as search.variable_order=dom
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Args)]
pub(super) struct Display {
    /// text, json, jsonl, leetcode or svg
    #[arg(long)]
    format: Option<String>,
    /// Prints what the search did
    #[arg(long)]
    stats: bool,
}

impl Display {
    pub(super) fn is_set(&self) -> bool {
        self.format.is_some() || self.stats
    }

    pub(super) fn apply(&self, document: &mut Document) -> Result<(), Error> {
        if let Some(format) = &self.format {
            document.set_from(&format!("--format {format}"), "output.format", format)?;
        }
        if self.stats { document.set_from("--stats", "output.stats", "true") } else { Ok(()) }
    }
}

/// Applies each `--set`.
pub(super) fn set_keys(document: &mut Document, settings: &[String]) -> Result<(), Error> {
    for setting in settings {
        let Some((key, value)) = setting.split_once('=').filter(|(key, _)| key.contains('.')) else {
            let message =
                format!("--set needs TABLE.KEY=VALUE, not {:?}", csp_problem::spelling::excerpt(setting));
            return Err(Error::input(message).hint("for example, --set search.variable_order=dom"));
        };
        document.set_from(&format!("--set {setting}"), key, value)?;
    }
    Ok(())
}

/// Sets the keys that the flags stand for.
pub(super) fn apply(document: &mut Document, goals: &Goals, flags: &Flags) -> Result<(), Error> {
    // Whoever asks for several solutions wants more than the first that the file asks for.
    if goals.limit.is_some() && document.get("search.goal").is_ok_and(|goal: Goal| goal == Goal::First) {
        document.set_from("--limit", "search.goal", "all")?;
    }
    set_keys(document, &flags.set)?;
    for (is_set, goal) in
        [(goals.first, "first"), (goals.all, "all"), (goals.count, "count"), (goals.best, "best")]
    {
        if is_set {
            document.set_from(&format!("--{goal}"), "search.goal", goal)?;
        }
    }
    for (flag, key, value) in [
        ("--limit", "search.limit", &goals.limit),
        ("--threads", "search.threads", &flags.threads),
        ("--seed", "search.seed", &flags.seed),
        ("--time-limit", "search.time_limit", &flags.time_limit),
    ] {
        value.iter().try_for_each(|value| document.set_from(&format!("{flag} {value}"), key, value))?;
    }
    flags.display.apply(document)
}
