//! The arguments that several commands share, and the keys that they set.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use csp_problem::Goal;

use crate::{Document, Error, Registry};

/// Reads the name of a file to write.
fn written_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("-") => Err("standard output is for the results; give a name, or ./- for one named -"),
        _ => Ok(path),
    })
}

/// `word` as a shell would need it typed.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

/// `path` as an argument of a command that a message suggests.
pub(super) fn argument(path: &std::path::Path) -> String {
    let name = path.to_string_lossy();
    let is_like_a_flag = name.starts_with('-') && name != "-";
    quoted(&if is_like_a_flag { format!("./{name}") } else { name.into_owned() })
}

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
        let kind = self.kind.iter().map(|kind| format!(" --kind {}", quoted(kind)));
        [argument(&self.file)].into_iter().chain(kind).collect()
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
    #[arg(long, value_name = "FILE.html", value_parser = written_path())]
    pub(super) trace: Option<PathBuf>,
    /// Saves the progress of a count or an optimisation here. The same command resumes it
    #[arg(long, value_name = "FILE", conflicts_with = "trace", value_parser = written_path())]
    pub(super) checkpoint: Option<PathBuf>,
    /// Starts from the solution in an earlier json, jsonl or csv result. It may be partial, or break rules
    #[arg(long, value_name = "FILE", conflicts_with = "trace")]
    pub(super) hint: Option<PathBuf>,
    /// Writes a line to standard error for each better solution or bound
    #[arg(long)]
    pub(super) log: bool,
    /// Prints each better solution, with its objective and the bound, as a line of JSON
    #[arg(long)]
    pub(super) improving: bool,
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
    /// text, json, jsonl, csv, leetcode, svg or xcsp3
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

/// For each flag, its key and its value, sets the key if the flag was given.
pub(super) fn set_flags(
    document: &mut Document,
    flags: &[(&str, &str, &Option<String>)],
) -> Result<(), Error> {
    for &(flag, key, value) in flags {
        if let Some(value) = value {
            document.set_from(&format!("{flag} {value}"), key, value)?;
        }
    }
    Ok(())
}

/// Sets the keys that the flags stand for.
pub(super) fn apply(document: &mut Document, goals: &Goals, flags: &Flags) -> Result<(), Error> {
    // Whoever asks for several solutions wants more than the first that the file asks for.
    if goals.limit.is_some() && document.get("search.goal").is_ok_and(|goal: Goal| goal == Goal::First) {
        document.set_from("--limit", "search.goal", "all")?;
    }
    if goals.improving {
        document.set_from("--improving", "output.format", "jsonl")?;
    }
    set_keys(document, &flags.set)?;
    for (is_set, goal) in
        [(goals.first, "first"), (goals.all, "all"), (goals.count, "count"), (goals.best, "best")]
    {
        if is_set {
            document.set_from(&format!("--{goal}"), "search.goal", goal)?;
        }
    }
    set_flags(
        document,
        &[
            ("--limit", "search.limit", &goals.limit),
            ("--threads", "search.threads", &flags.threads),
            ("--seed", "search.seed", &flags.seed),
            ("--time-limit", "search.time_limit", &flags.time_limit),
        ],
    )?;
    flags.display.apply(document)
}
