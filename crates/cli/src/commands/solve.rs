//! `csp solve`, `csp queens` and `csp explain`.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use csp_files::{Event, Hint, Identity, Keeper, Layout, MOST_PICTURES, Printer, Question, Request, Span};
use csp_problem::Goal;

use super::flags::{File, Flags, Goals, apply};
use super::trace::Page;
use crate::checkpoint::{CheckpointFile, Saver};
use crate::process::{CUT_SHORT, Console, Watchdog, signals, supervise, unanswered, with_console};
use crate::stored::probe;
use crate::{Control, Document, Error, Format, Job, Registry, Report};

/// Where the problem comes from.
pub(super) enum Problem {
    File(File),
    /// The side of the board, as it was typed.
    Queens(String),
}

impl Problem {
    fn read(&self, registry: &Registry) -> Result<Document, Error> {
        let n = match self {
            Self::File(file) => return file.read(registry),
            Self::Queens(n) => n,
        };
        let (words, mut document) = (format!("csp queens {n}"), Document::parse("csp queens", "")?);
        document.set_from(&words, "problem.kind", "nqueens")?;
        document.set_from(&words, "problem.n", n)?;
        Ok(document)
    }
}

pub(super) struct Command<'a> {
    pub(super) registry: &'a Registry,
    pub(super) question: Question,
    pub(super) goals: &'a Goals,
    pub(super) flags: &'a Flags,
    pub(super) control: &'a Control,
}

impl Command<'_> {
    /// Returns the exit status.
    pub(super) fn run(&self, problem: Problem) -> Result<u8, Error> {
        signals::catch(self.control)?;
        let mut flags_alone = Document::parse("", "")?;
        apply(&mut flags_alone, self.goals, self.flags)?;
        let mut document = self.load(flags_alone, |_| problem.read(self.registry))?;
        apply(&mut document, self.goals, self.flags)?;
        let file = match problem {
            Problem::File(file) if self.question == Question::Solve => Some(file.words()),
            _ => None,
        };
        if let Some(path) = &self.goals.checkpoint {
            let (job, problem) = self.load(document, |document| {
                let (job, portable) = Job::portable(self.registry, document)?;
                Ok((self.hinted(job)?, portable.identity()?))
            })?;
            return self.resume(job, problem, file, path);
        }
        let mut job = self.load(document, |document| self.hinted(Job::new(self.registry, document)?))?;
        if self.question == Question::Solve && job.document().has("search.checkpoint_every") {
            Console.warn("`checkpoint_every` is set, but nothing is saved without --checkpoint FILE");
        }
        let page = self.goals.trace.as_deref().map(|path| Page::prepare(&mut job, path)).transpose()?;
        let watchdog = Watchdog::new(self.control, job.time_limit());
        answer(job, self.question, file, self.goals, watchdog, page)
    }

    fn hinted(&self, mut job: Job) -> Result<Job, Error> {
        if let Some(path) = &self.goals.hint {
            job.start_from(Hint::read(&*self.registry.files, path)?)?;
        }
        Ok(job)
    }

    /// Runs `load` within the time limit of `document`. Faults in that are for the job to report.
    fn load<T>(
        &self,
        document: Document,
        load: impl FnOnce(Document) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (goal, question, mut layout) =
            (document.get("search.goal").ok(), self.question, Layout::default());
        layout.format = document.get("output.format").unwrap_or_default();
        let conclude = |stop| {
            let report = Event::Finished(Box::new(unanswered(goal, question, stop)));
            Some(
                Printer::without_puzzle(layout.clone(), Console)
                    .print(0, &report)
                    .map(|()| CUT_SHORT)
                    .map_err(Error::from),
            )
        };
        let time_limit = document.get("search.time_limit").ok().map(|Span(limit)| limit);
        Watchdog::new(self.control, time_limit).watch(conclude, || load(document))
    }

    fn resume(
        &self,
        mut job: Job,
        problem: Identity,
        file: Option<String>,
        path: &Path,
    ) -> Result<u8, Error> {
        let (checkpoint, stored) = CheckpointFile::open(path, problem)?;
        match &stored {
            // From now on the file is this problem's, and another that names it is refused.
            None => checkpoint.save(Default::default())?,
            Some(stored) if stored.finished() < job.puzzle_count() => probe(path)?,
            Some(_) => {}
        }
        let (is_new, keeper) =
            (stored.is_none(), Arc::new(Keeper::new(path.display(), stored.unwrap_or_default())));
        job.resume(keeper.clone());
        let saver = Saver::new(&keeper, |saved| checkpoint.save(saved));
        let watchdog = Watchdog { save: &|| saver.save(), ..Watchdog::new(self.control, job.time_limit()) };
        let status = saver.during(job.checkpoint_every(), || {
            answer(job, Question::Solve, file, self.goals, watchdog, None)
        });
        if is_new && keeper.changes() == 0 {
            checkpoint.discard();
        }
        status
    }
}

/// Prints the answers of `job`, and returns the exit status. `file` is how `csp explain` would name it.
pub(super) fn answer(
    job: Job,
    question: Question,
    file: Option<String>,
    goals: &Goals,
    watchdog: Watchdog,
    page: Option<Page>,
) -> Result<u8, Error> {
    // The process is about to end, and freeing a large problem takes longer than dropping it whole.
    let job = std::mem::ManuallyDrop::new(job);
    let mut layout = job.layout();
    layout.has_improvements = goals.improving;
    layout.is_colored =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|v| v.is_empty());
    layout.advice = match file {
        Some(file) => format!(" `csp explain {file}` says why."),
        None => " Given the problem as a file, `csp explain` says why.".to_owned(),
    };
    let request = Request { question, layout: Some(layout.clone()) };
    let mut printer = job.printer(&request, Console)?;
    let has_limit = job.document().get::<usize>("search.limit").is_ok_and(|limit| limit <= MOST_PICTURES);
    job.warnings().iter().for_each(|warning| Console.warn(warning));
    let sink = |index, event: Event| {
        if goals.log {
            Console.log(&event);
        }
        printer.print(index, &event)?;
        let Event::Finished(report) = event else { return Ok(()) };
        comment_on(&report, &layout, has_limit);
        page.iter().try_for_each(|page| page.write(&report))
    };
    with_console(watchdog.control, |_| supervise(&job, &request, watchdog, sink))
}

/// Tells what the results themselves have no place for.
fn comment_on(report: &Report, layout: &Layout, has_limit: bool) {
    // Among results for programs they would be in the way.
    if layout.has_stats && !matches!(layout.format, Format::Text | Format::Json) {
        Console.tell(report.statistics().trim_end());
    }
    report.error.iter().for_each(|error| Console.tell(format_args!("error: {error}")));
    report.warning.iter().for_each(|warning| Console.warn(warning));
    report.note.iter().for_each(|note| Console.tell_after(note));
    if let Some(cause) = report.doubt.as_ref().filter(|_| layout.format != Format::Text) {
        Console.warn(format_args!("nothing is proved: {cause}"));
    }
    let is_list_cut =
        matches!(report.goal, Goal::All | Goal::AllBest) && !report.complete && report.is_answered();
    if layout.format == Format::Svg && is_list_cut && !has_limit {
        Console.warn(format_args!("a sheet holds {MOST_PICTURES} pictures; there may be more solutions"));
    }
}
