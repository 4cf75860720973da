//! `csp solve`, `csp queens` and `csp explain`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use csp_problem::Goal;

use super::console::{Console, catch_signals, with_console};
use super::flags::{File, Flags, Goals, apply};
use super::watchdog::{Unanswered, watched};
use crate::checkpoint::{Checkpoint, Keeper};
use crate::run::{MOST_PICTURES, Question};
use crate::stored::{Sealed, probe};
use crate::{Control, Document, Error, Format, Job, Registry, Report};

/// The exit status when a limit came before the answer.
pub(super) const CUT_SHORT: u8 = 3;

/// Reads `file`, within the time limit of the flags.
pub(super) fn open(
    registry: &Registry,
    file: &File,
    question: Question,
    (goals, flags): (&Goals, &Flags),
    control: &Control,
) -> Result<Document, Error> {
    let mut flags_alone = Document::parse("", "")?;
    apply(&mut flags_alone, goals, flags)?;
    let unanswered = Unanswered::new(&flags_alone, question);
    let open = || control.while_loading(|| file.read(registry));
    watched(control, unanswered.time_limit, |stop| unanswered.write(stop).map(|()| CUT_SHORT), open)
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
    let is_new = !path.exists();
    if is_new {
        // From now on the file is this problem's, and another that names it is refused.
        Checkpoint { problem: problem.clone(), puzzles: progress.clone() }.save(path)?;
    } else if progress.values().filter(|entry| entry.state.left() == 0).count() < job.puzzle_count() {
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
        if is_new && keeper.progress().is_empty() {
            _ = std::fs::remove_file(path);
        }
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
            if let Some(cause) = report.doubt.as_ref().filter(|_| job.layout.format != Format::Text) {
                teller.tell(format_args!("warning: nothing is proved: {cause}"));
            }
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
