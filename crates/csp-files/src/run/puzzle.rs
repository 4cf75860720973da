//! The run of one puzzle.

use std::time::Duration;

use csp_core::{Cancel, Stop};
use csp_problem::{Claim, Goal, Rank};
use web_time::Instant;

use super::{Control, Job, Progress, Question, Request};
use crate::{Error, Event, Format, Key, Layout, MOST_PICTURES, Report, Solution, Standing};

/// The question about one puzzle, and where its solutions go. A [`Kind`](crate::Kind) with a dedicated method is
/// handed one.
pub struct Run<'a> {
    pub(super) job: &'a Job,
    pub(super) request: &'a Request,
    pub(super) control: &'a Control,
    /// Which puzzle of the file it is.
    pub(super) index: usize,
    /// Whether it runs a step at a time, which no dedicated method can.
    pub(super) is_stepped: bool,
    pub(super) emit: &'a mut dyn FnMut(Event) -> Result<(), Error>,
}

/// A puzzle whose run has begun.
pub(super) enum Begun {
    Answered(Box<Report>),
    Searching(Box<dyn Search>),
}

/// A search on the generic engine that is under way.
pub(super) trait Search: Send {
    /// Searches for about a millisecond, and returns the report at the end.
    fn step(&mut self, run: &mut Run) -> Result<Option<Report>, Error>;
}

impl From<Report> for Begun {
    fn from(report: Report) -> Self {
        Self::Answered(Box::new(report))
    }
}

impl Run<'_> {
    pub(super) fn run_to_end(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        match self.begin()? {
            Begun::Answered(report) => self.finish(*report, started),
            Begun::Searching(mut search) => loop {
                if let Some(report) = search.step(self)? {
                    break self.finish(report, started);
                }
            },
        }
    }

    pub(super) fn begin(&mut self) -> Result<Begun, Error> {
        if let Some(goal) = self.job.goal() {
            self.check_resumable(goal)?;
        }
        let unstarted = Report::new(self.goal(), "none", 0, false);
        let stop = self.stop().filter(|_| self.index > 0 && !self.has_stored());
        match &self.job.instances[self.index] {
            Err(error) => Ok(Report { error: Some(error.clone()), ..unstarted }.into()),
            Ok(_) if stop.is_some() => Ok(Report { stop, ..unstarted }.into()),
            Ok(instance) if self.request.question == Question::Explain => {
                self.explain(instance.puzzle()).map(Begun::from)
            }
            Ok(instance) => match instance.answer(self)? {
                Some(report) => Ok(report.into()),
                None => self.begin_generic(&**instance),
            },
        }
    }

    pub(super) fn finish(&mut self, mut report: Report, started: Instant) -> Result<(), Error> {
        if let Ok(instance) = &self.job.instances[self.index] {
            report.withdraw_doubtful_claims(instance.puzzle(), self.has_extra_rules());
        }
        if self.request.question == Question::Explain {
            report.conflict.get_or_insert_default();
        }
        // Stored progress has the time of every call.
        if !self.has_stored() {
            report.stats.elapsed = started.elapsed();
        }
        let failure = report.failure.take();
        if failure.is_none() || report.count > 0 {
            (self.emit)(Event::Finished(Box::new(report)))?;
        }
        failure.map_or(Ok(()), Err)
    }

    /// Where an optimisation stands. A bound that holds of the model, but maybe not of the puzzle, is left out.
    pub(super) fn standing(&self, objective: Option<i64>, bound: Option<i64>, rank: Rank) -> Standing {
        let claim =
            Claim { count: objective.is_some().into(), optimum: bound, is_extended: self.has_extra_rules() };
        let is_sound =
            self.job.instances[self.index].as_ref().is_ok_and(|found| found.puzzle().doubt(&claim).is_none());
        Standing { objective, bound: bound.filter(|_| is_sound), rank, elapsed: self.control.elapsed() }
    }

    /// Tells of a `better` solution, or else of a tighter bound.
    pub(super) fn announce(&mut self, better: Option<Solution>, standing: Standing) -> Result<(), Error> {
        if self.is_alone() {
            self.control.amend(|progress| progress.standing = Some(standing));
        }
        (self.emit)(better.map_or(Event::Bound(standing), |better| Event::Improvement(better, standing)))
    }

    pub(super) fn is_alone(&self) -> bool {
        self.job.puzzle_count() == 1
    }

    pub(super) fn time_left(&self) -> Option<Duration> {
        self.job.time_limit().map(|limit| limit.saturating_sub(self.control.elapsed()))
    }

    pub(super) fn leaves_the_method_open(&self) -> bool {
        matches!(self.goal(), Goal::First | Goal::All | Goal::Count)
            && !self.job.settings.needs_generic_engine
            && !self.is_stepped
            && self.job.hint.is_none()
            && self.job.observer.is_none()
            && !self.has_extra_rules()
    }
}

impl<'a> Run<'a> {
    /// Whether the goal is `first`, `all` or `count`, and no setting, extra rule or checkpoint calls for the generic
    /// engine.
    pub fn allows_dedicated_method(&self) -> bool {
        self.keeper().is_none() && self.leaves_the_method_open()
    }

    /// Whether the file adds variables, rules or an objective to the puzzle's own.
    pub fn has_extra_rules(&self) -> bool {
        self.job.rules.extend_the_puzzle()
    }

    /// The goal, for a problem with no objective.
    pub fn goal(&self) -> Goal {
        self.job.goal().unwrap_or(Goal::First)
    }

    /// The number of solutions after which to stop.
    pub fn limit(&self) -> Option<u64> {
        let is_pictured = self.layout().is_some_and(|layout| layout.format == Format::Svg);
        let room = is_pictured.then_some((MOST_PICTURES / self.job.puzzle_count()) as u64);
        self.job.settings.search.limit.map(u64::from).into_iter().chain(room).min()
    }

    /// The seed of every random choice.
    pub fn seed(&self) -> u64 {
        self.job.settings.search.seed
    }

    /// The threads that this puzzle may use; `None` is all cores, wherever the answer stays the same.
    pub fn threads(&self) -> Option<usize> {
        if self.is_alone() { self.job.settings.search.threads.map(usize::from) } else { Some(1) }
    }

    /// The value of `search.simd` as the user typed it, unless that is `auto`.
    pub fn instruction_set(&self) -> Option<&'a str> {
        self.job.settings.search.simd.as_deref()
    }

    /// How the solutions will be printed, if that is all that becomes of them. They may then be [written](Self::write).
    pub fn layout(&self) -> Option<&'a Layout> {
        self.request.layout.as_ref()
    }

    /// The reason to stop now, if there is one.
    pub fn stop(&self) -> Option<Stop> {
        self.control.reached(self.job.time_limit())
    }

    /// The same as a flag, for any thread.
    pub fn cancel_flag(&self) -> Cancel {
        let (control, time_limit) = (self.control.clone(), self.job.time_limit());
        Cancel::when(move || control.reached(time_limit).is_some())
    }

    /// Takes the solutions so far and the share of the work that is done, from any thread.
    pub fn progress(&self) -> impl Fn(u128, f64) + Sync + use<'a> {
        let control = self.is_alone().then_some(self.control);
        move |count, fraction| {
            if let Some(control) = control {
                control.publish(Progress { count, fraction: Some(fraction), ..Progress::default() });
            }
        }
    }

    /// Hands over a solution.
    ///
    /// # Errors
    /// If no more are wanted. Pass it on.
    pub fn solution(&mut self, solution: Solution) -> Result<(), Error> {
        (self.emit)(Event::Solution(solution))
    }

    /// Hands over solutions that are already in the format of the [layout](Self::layout), each led by its
    /// [separator](Format::separator). That is faster for a long list, and a picture can't be made of them.
    ///
    /// # Errors
    /// If no more are wanted. Pass it on.
    pub fn write(&mut self, text: &[u8]) -> Result<(), Error> {
        (self.emit)(Event::Text(text.into()))
    }

    /// Makes `error` point to the value at `key`.
    pub fn blame(&self, key: impl Into<Key>, error: Error) -> Error {
        self.job.document.blame(key, error)
    }

    /// Bad input that points to the value at `key`.
    pub fn error(&self, key: impl Into<Key>, message: impl std::fmt::Display) -> Error {
        self.blame(key, Error::input(message))
    }
}

impl std::fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("job", &self.job).field("puzzle", &self.index).finish_non_exhaustive()
    }
}
