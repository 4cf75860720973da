//! `csp solve`, `csp queens` and `csp explain`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use csp_problem::Goal;

use super::console::{Console, catch_signals, with_console};
use super::watchdog::{Unanswered, watched};
use crate::checkpoint::{Checkpoint, Keeper};
use crate::run::{MOST_PICTURES, Question};
use crate::stored::{Sealed, probe};
use crate::{Control, Document, Error, Format, Job, Registry, Report};

/// The exit status when a limit came before the answer.
const CUT_SHORT: u8 = 3;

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

    /// Reads it, within the time limit of the flags.
    pub(super) fn open(
        &self,
        registry: &Registry,
        question: Question,
        goals: &Goals,
        flags: &Flags,
        control: &Control,
    ) -> Result<Document, Error> {
        let mut flags_alone = Document::parse("", "")?;
        apply(&mut flags_alone, goals, flags)?;
        let unanswered = Unanswered::new(&flags_alone, question);
        let open = || control.while_loading(|| self.read(registry));
        watched(control, unanswered.time_limit, |stop| unanswered.write(stop).map(|()| CUT_SHORT), open)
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
    trace: Option<PathBuf>,
    /// Saves the progress of a count or an optimisation here. The same command resumes it
    #[arg(long, value_name = "FILE", conflicts_with = "trace")]
    checkpoint: Option<PathBuf>,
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
fn apply(document: &mut Document, goals: &Goals, flags: &Flags) -> Result<(), Error> {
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

/// The problem file that `csp queens N` stands for.
pub(super) fn queens(n: &str) -> Result<Document, Error> {
    let (words, mut document) = (format!("csp queens {n}"), Document::parse("csp queens", "")?);
    document.set_from(&words, "problem.kind", "nqueens")?;
    document.set_from(&words, "problem.n", n)?;
    Ok(document)
}

/// Runs a problem, and returns the exit status. `file` is how `csp explain` would name it.
pub(super) fn run(
    registry: &Registry,
    mut document: Document,
    question: Question,
    file: Option<String>,
    (goals, flags): (&Goals, &Flags),
    control: &Control,
) -> Result<u8, Error> {
    apply(&mut document, goals, flags)?;
    let (signal_status, unanswered) = (catch_signals(control)?, Unanswered::new(&document, question));
    let give_up = |stop| unanswered.write(stop).map(|()| signal_status().unwrap_or(CUT_SHORT));
    let status = watched(control, unanswered.time_limit, give_up, || match &goals.checkpoint {
        Some(checkpoint) => resume(registry, document, file, checkpoint, control),
        None => start(registry, document, question, file, goals.trace.as_deref(), control),
    })?;
    Ok(signal_status().unwrap_or(status))
}

fn start(
    registry: &Registry,
    document: Document,
    question: Question,
    file: Option<String>,
    page: Option<&Path>,
    control: &Control,
) -> Result<u8, Error> {
    let is_unguarded = question == Question::Solve && document.has("search.checkpoint_every");
    let name = document.name().to_owned();
    let mut job = control.while_loading(|| Job::new(registry, document))?;
    page.iter().try_for_each(|page| super::trace::prepare(&mut job, &name, page))?;
    answer(&mut job, question, file, control, |job, console, work| {
        if is_unguarded {
            console
                .tell("warning: `checkpoint_every` is set, but nothing is saved without --checkpoint FILE");
        }
        work()?;
        let warning = page.map(|page| super::trace::write(job, &name, page)).transpose()?.flatten();
        warning.iter().for_each(|warning| console.tell(format_args!("warning: {warning}")));
        Ok(())
    })
}

fn resume(
    registry: &Registry,
    document: Document,
    file: Option<String>,
    path: &Path,
    control: &Control,
) -> Result<u8, Error> {
    let (mut job, portable) = control.while_loading(|| Job::portable(registry, document))?;
    let problem = portable.identity()?;
    drop(portable);
    let progress = Checkpoint::resume(path, &problem)?;
    if progress.values().filter(|entry| entry.state.left() == 0).count() < job.puzzle_count() {
        probe(path)?;
    }
    let keeper = Arc::new(Keeper::new(progress, path, job.checkpoint_every()));
    job.keeper = Some(keeper.clone());
    answer(&mut job, Question::Solve, file, control, |_, console, work| {
        let (worked, saved) = keeper.guard(
            |puzzles| Checkpoint { problem: problem.clone(), puzzles }.save(path),
            |error| console.tell(format_args!("warning: {error}; the search goes on")),
            work,
        );
        saved.and(worked)
    })
}

/// Prints the answers of `job`, and returns the exit status. `around` must call the work that it is given.
pub(super) fn answer(
    job: &mut Job,
    question: Question,
    file: Option<String>,
    control: &Control,
    around: impl FnOnce(&Job, Console, &mut dyn FnMut() -> Result<(), Error>) -> Result<(), Error>,
) -> Result<u8, Error> {
    let has_limit = job.document().get::<usize>("search.limit").is_ok_and(|limit| limit <= MOST_PICTURES);
    job.layout.is_colored =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|v| v.is_empty());
    job.layout.advice = match file {
        Some(file) => format!(" `csp explain {file}` says why."),
        None => " Given the problem as a file, `csp explain` says why.".to_owned(),
    };
    let (mut has_bad_puzzle, mut is_cut_short) = (false, false);
    with_console(control, |mut console| {
        job.warnings().iter().for_each(|warning| console.tell(format_args!("warning: {warning}")));
        let teller = console;
        let mut on_report = |report: Report| {
            if let Some(error) = &report.error {
                teller.tell(format_args!("error: {error}"));
                has_bad_puzzle = true;
            }
            report.warning.iter().for_each(|warning| teller.tell(format_args!("warning: {warning}")));
            is_cut_short |= !report.is_answered();
            let is_list_cut =
                matches!(report.goal, Goal::All | Goal::AllBest) && !report.complete && report.is_answered();
            if job.layout.format == Format::Svg && is_list_cut && !has_limit {
                teller.tell(format_args!(
                    "warning: a sheet holds {MOST_PICTURES} pictures; there may be more solutions"
                ));
            }
        };
        around(job, teller, &mut || job.run(question, control, &mut console, &mut on_report))
    })?;
    Ok(match (has_bad_puzzle, is_cut_short) {
        (true, _) => 2,
        (false, true) => CUT_SHORT,
        (false, false) => 0,
    })
}
