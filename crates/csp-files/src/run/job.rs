//! A checked problem file, and the run of all its puzzles in order.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use csp_core::Observer;
use csp_problem::{Goal, Problem, Puzzle};
use csp_threads::{Closed, Pool};

use super::rules::Rules;
use super::settings::{self, Settings};
use super::{Control, Progress, Run};
use crate::registry::Instances;
use crate::{
    Document, Error, Event, Hint, Input, Keeper, Layout, Portable, Printer, Registry, Report, Saved,
};

/// How many puzzles a thread may be ahead of the output.
const AHEAD: usize = 256;
const USUAL_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

/// What to find out about each puzzle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// What the file's goal asks.
    #[default]
    Solve,
    /// A best solution if there is an objective, and else what the goal asks. That is FlatZinc's rule.
    OptimizeOrSolve,
    /// Why there is no solution.
    Explain,
    /// Only whether the rules and the settings can run: under a control that is cancelled, the whole problem is
    /// stated all the same.
    Rehearse,
}

/// What the caller wants of a run.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// What to find out.
    pub question: Question,
    /// If the solutions will only be printed, how. They may then come as [`Event::Text`].
    pub layout: Option<Layout>,
}

type MakeObserver = dyn Fn(&dyn Puzzle, &Problem, Goal) -> Arc<Mutex<dyn Observer>> + Send + Sync;

/// A problem file whose keys have been checked and whose puzzles have been read.
pub struct Job {
    pub(super) document: Document,
    pub(super) settings: Settings,
    pub(super) rules: Rules,
    pub(super) instances: Instances,
    /// The puzzles to run.
    selected: Vec<usize>,
    warnings: Vec<String>,
    is_drawn: bool,
    pub(super) hint: Option<Hint>,
    pub(super) keeper: Option<Arc<Keeper>>,
    pub(super) observer: Option<Box<MakeObserver>>,
}

impl Job {
    /// Checks `document`, and reads its puzzles.
    ///
    /// # Errors
    /// Bad input. Among many puzzles, one that can't be read is no error here: its [`Report`] says so.
    pub fn new(registry: &Registry, document: Document) -> Result<Self, Error> {
        Ok(Self::load(registry, document, false)?.0)
    }

    /// The job, and a copy of its problem that needs no other file.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn portable(registry: &Registry, document: Document) -> Result<(Self, Portable), Error> {
        let (job, portable) = Self::load(registry, document, true)?;
        Ok((job, portable.expect("copies were kept")))
    }

    fn load(
        registry: &Registry,
        document: Document,
        keeps_copies: bool,
    ) -> Result<(Self, Option<Portable>), Error> {
        settings::check_tables(&document)?;
        let kind = registry.kind_of(&document)?;
        let settings = Settings::read(registry, &document)?;
        let input = Input::new(&*registry.files, &document, settings.search.seed, keeps_copies);
        let instances = (kind.load)(&document, &input)?;
        if let [Err(error)] = &instances[..] {
            return Err(error.clone());
        }
        let rules = Rules::read(&registry.constraints, &document, &input)?;
        let (warnings, is_drawn) = (input.warnings.take(), input.is_seed_used.get());
        let (portable, selected) = (input.portable(kind.name_keys), (0..instances.len()).collect());
        let (hint, keeper, observer) = (None, None, None);
        Ok((
            Self {
                document,
                settings,
                rules,
                instances,
                selected,
                warnings,
                is_drawn,
                hint,
                keeper,
                observer,
            },
            portable,
        ))
    }

    /// Its file.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What was odd in the input.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether the problem is drawn from the seed of the search.
    pub fn is_drawn(&self) -> bool {
        self.is_drawn
    }

    /// How many puzzles the file holds.
    pub fn puzzle_count(&self) -> usize {
        self.instances.len()
    }

    /// The puzzle at `index`, if it was read, and is a `P`.
    pub fn puzzle<P: Puzzle>(&self, index: usize) -> Option<&P> {
        self.instances.get(index)?.as_ref().ok()?.as_any().downcast_ref()
    }

    /// The goal, if the file names one.
    pub fn goal(&self) -> Option<Goal> {
        self.settings.search.goal
    }

    /// The file's `time_limit`.
    pub fn time_limit(&self) -> Option<Duration> {
        self.settings.search.time_limit.map(|span| span.0)
    }

    /// How often its progress should be stored.
    pub fn checkpoint_every(&self) -> Duration {
        self.settings.search.checkpoint_every.map_or(USUAL_CHECKPOINT_INTERVAL, |span| span.0)
    }

    /// How the file wants its results.
    pub fn layout(&self) -> Layout {
        Layout {
            format: self.settings.output.format,
            has_stats: self.settings.output.stats,
            ..Layout::default()
        }
    }

    /// The positions of the puzzles that it runs: at first, all.
    pub fn selected(&self) -> &[usize] {
        &self.selected
    }

    /// Runs only these puzzles from now on.
    pub fn select(&mut self, puzzles: impl Iterator<Item = usize>) {
        self.selected = puzzles.filter(|&index| index < self.instances.len()).collect();
    }

    /// Goes on from the progress in `keeper`, and adds to it. Only a count or an optimisation can then be run.
    pub fn resume(&mut self, keeper: Arc<Keeper>) {
        self.keeper = Some(keeper);
    }

    /// Starts the search for a first or a best solution from `hint`, on the generic engine.
    ///
    /// # Errors
    /// If the job has another goal, or many puzzles. A hint that does not fit the variables is an error of the run.
    pub fn start_from(&mut self, hint: Hint) -> Result<(), Error> {
        if self.instances.len() > 1 {
            return Err(Error::input("a hint is for one puzzle, and this file holds several"));
        } else if matches!(self.goal(), Some(Goal::All | Goal::Count | Goal::Propagate)) {
            let error = Error::input("a hint is for the goals first, best and all-best")
                .hint("drop it, or add --first");
            return Err(self.document.blame("search.goal", error));
        }
        self.hint = Some(hint);
        Ok(())
    }

    /// Has each search watched by the observer that `make` returns for it. That selects the generic engine.
    pub fn observe(
        &mut self,
        make: impl Fn(&dyn Puzzle, &Problem, Goal) -> Arc<Mutex<dyn Observer>> + Send + Sync + 'static,
    ) {
        self.observer = Some(Box::new(make));
    }

    /// Runs each puzzle, on as many threads as the file allows. `on_event` gets each event with the position of its
    /// puzzle, in the order of the file, on the calling thread.
    ///
    /// # Errors
    /// If the rules or settings can't run, or a solution fails its check; or the first error of `on_event`.
    pub fn run(
        &self,
        request: &Request,
        control: &Control,
        on_event: &mut dyn FnMut(usize, Event) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (total, mut done) = (self.selected.len(), 0);
        let mut accept = |index, event: Event| {
            if matches!(event, Event::Finished(_)) && total > 1 {
                done += 1;
                control.publish(Progress { puzzles: Some((done, total)), ..Progress::default() });
            }
            on_event(index, event)
        };
        let run_one = |index, emit: &mut dyn FnMut(Event) -> Result<(), Error>| {
            Run { job: self, request, control, index, is_stepped: false, emit: &mut |event| emit(event) }
                .run_to_end()
        };
        let threads = self.settings.search.threads.map_or_else(csp_threads::cores, usize::from).min(total);
        if threads <= 1 {
            return self
                .selected
                .iter()
                .try_for_each(|&index| run_one(index, &mut |event| accept(index, event)));
        }
        let work = |&index: &usize, send: &mut dyn FnMut(_) -> Result<(), Closed>| {
            let unwanted = |Closed| Error::failure("no more results are wanted");
            let ran = run_one(index, &mut |event| send(Ok((index, event.into_owned()))).map_err(unwanted));
            ran.or_else(|error| send(Err(error)))
        };
        let pass_on = |sent: Result<(usize, Event<'static>), Error>| {
            sent.and_then(|(index, event)| accept(index, event)).inspect_err(|_| control.cancel())
        };
        Pool::new(threads).ahead(AHEAD).stream(self.selected.iter(), || &work, pass_on)
    }

    /// A printer for the events of `request`, in its layout, or else the file's.
    ///
    /// # Errors
    /// If the format can't show the answer.
    pub fn printer<W: Write>(&self, request: &Request, out: W) -> Result<Printer<'_, W>, Error> {
        let puzzles = self.instances.iter().map(|instance| Some(instance.as_ref().ok()?.puzzle())).collect();
        let printer = Printer::new(request.layout.clone().unwrap_or_else(|| self.layout()), puzzles, out);
        let checked = printer.check(self.goal(), request.question == Question::Explain);
        checked.map(|()| printer).map_err(|error| self.document.blame("output.format", error))
    }

    /// Answers the file's question about each puzzle, and writes the results to `out`.
    ///
    /// # Errors
    /// Those of [`run`](Self::run) and [`printer`](Self::printer), or if the results can't be written.
    pub fn solve(&self, control: &Control, out: &mut dyn Write) -> Result<Vec<Report>, Error> {
        self.print(Question::Solve, control, out)
    }

    /// Finds out why each puzzle has no solution, and writes that to `out`.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn explain(&self, control: &Control, out: &mut dyn Write) -> Result<Vec<Report>, Error> {
        self.print(Question::Explain, control, out)
    }

    fn print(
        &self,
        question: Question,
        control: &Control,
        out: &mut dyn Write,
    ) -> Result<Vec<Report>, Error> {
        let (request, mut reports) = (Request { question, layout: Some(self.layout()) }, Vec::new());
        let mut printer = self.printer(&request, out)?;
        self.run(&request, control, &mut |index, event| {
            printer.print(index, &event)?;
            if let Event::Finished(report) = event {
                reports.push(*report);
            }
            Ok(())
        })?;
        Ok(reports)
    }

    /// Cuts its count into shares for so many `units`, without searching. Each part goes to the unit that `dealer`
    /// names next. A job that [resumes](Self::resume) a share counts that share alone. The reports say which puzzles
    /// could not be read, and are left out.
    ///
    /// # Errors
    /// If it is no count, or can't be cut.
    pub fn cut(
        mut self,
        units: usize,
        dealer: impl Iterator<Item = usize>,
        control: &Control,
    ) -> Result<(Vec<Saved>, Vec<Report>), Error> {
        let keeper = Arc::new(Keeper::cutting(units));
        self.resume(keeper.clone());
        let reports = self.solve(control, &mut std::io::sink())?;
        let is_uncut = |&(&index, report): &(&usize, &Report)| {
            report.error.is_none() && keeper.entry(index, |_| ()).is_none()
        };
        match self.selected.iter().zip(&reports).find(is_uncut) {
            None => Ok((keeper.saved().deal(units, dealer), reports)),
            Some((_, report)) if report.stop.is_some() => {
                Err(Error::input("the time limit came before the count was cut")
                    .hint("raise search.time_limit, which applies to each call"))
            }
            Some(_) => Err(Error::input("this kind counts by a method that can't be split")),
        }
    }
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job")
            .field("file", &self.document.name())
            .field("puzzles", &self.instances.len())
            .finish_non_exhaustive()
    }
}
