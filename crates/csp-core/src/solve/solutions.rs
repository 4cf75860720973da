//! The lazy stream of solutions that every question is built on.

use std::task::Poll;
use std::time::Duration;

use web_time::Instant;

use super::start::{Running, start};
use super::{Outcome, Progress, Solver, Verdict};
use crate::search::Turn;
use crate::workers::SLICE;
use crate::{ModelError, Objective, Query, Solution, Stop};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// A listing reads the clock, to report progress, once in this many solutions.
const SOLUTIONS_PER_LOOK: u128 = 256;

/// Solutions, found as they are asked for. Dropping it ends the search.
///
/// It also ends at a limit. [`finish`](Self::finish) tells whether it did.
///
/// ```
/// # use csp_core::*;
/// let mut model = Model::new();
/// model.int_vars(50, 0..=9);
/// let mut solutions = Solver::new(&model).solutions()?;
/// assert_eq!(solutions.by_ref().take(3).count(), 3);
/// let outcome = solutions.finish();
/// assert_eq!((outcome.count, outcome.complete), (3, false));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[must_use = "nothing is searched until a solution is asked for"]
pub struct Solutions {
    running: Running,
    on_progress: Option<super::solver::Reporter>,
    /// The gap that is close enough.
    gap: Option<f64>,
    end: Option<Turn>,
    delivered: u128,
    best: Option<Solution>,
    /// For the listing of optima: until the optimum is proved, the settings to list with; and then, that proof.
    to_list: Option<Box<Solver>>,
    earlier: Option<Outcome>,
    started: Instant,
    reported: Instant,
}

impl Solutions {
    pub(super) fn start(solver: &Solver, query: Query) -> Result<Self, ModelError> {
        let (started, lists_optima) = (Instant::now(), query == Query::AllBest);
        let query = if lists_optima { Query::Best } else { query };
        Ok(Self {
            running: start(solver, query, started, query.seeks_one())?,
            on_progress: solver.on_progress.clone(),
            gap: solver.gap.filter(|_| !lists_optima),
            end: None,
            delivered: 0,
            best: None,
            to_list: lists_optima.then(|| Box::new(solver.clone())),
            earlier: None,
            started,
            reported: Instant::now(),
        })
    }

    /// Searches until the optimum is known, and only its listing is left.
    pub(super) fn with_optimum_known(mut self) -> Result<Self, ModelError> {
        while self.to_list.is_some() {
            _ = self.step();
        }
        self.outcome().error.map_or(Ok(self), Err)
    }

    /// Like [`next`](Iterator::next), but gives up with [`Poll::Pending`] after about a millisecond of search, so that
    /// the caller can do something else. Building an engine is one step, however long it takes.
    ///
    /// ```
    /// # use csp_core::*;
    /// let mut model = Model::new();
    /// model.int_vars(5, 0..=9);
    /// let mut count = Solver::new(&model).start(Query::Count)?;
    /// while count.step().is_pending() {
    ///     assert!(!count.outcome().complete);
    /// }
    /// assert_eq!(count.finish().count, 100_000);
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    pub fn step(&mut self) -> Poll<Option<Solution>> {
        if let (None, Some(enough), Some(objective), Some(bound)) =
            (&self.end, self.gap, self.objective(), self.bound())
            && super::outcome::gap(objective, bound) <= enough
        {
            self.end = Some(if objective == bound { Turn::Exhausted } else { Turn::Stopped(Stop::Gap) });
        }
        if self.end.is_some() {
            return match self.to_list.take() {
                Some(solver) => self.list_optima(*solver),
                None => Poll::Ready(self.fallback()),
            };
        }
        match self.running.runner.advance(self.running.task.paced(SLICE)) {
            Turn::Found(solution) => return self.deliver(solution),
            Turn::Paused => self.report_progress(),
            end if self.to_list.is_some() => self.end = Some(end),
            end => {
                self.end = Some(end);
                return Poll::Ready(self.fallback());
            }
        }
        Poll::Pending
    }

    fn deliver(&mut self, solution: Solution) -> Poll<Option<Solution>> {
        if let Some(cost) = self.running.task.cost() {
            // Threads may hand in their improvements out of order.
            if self.best.as_ref().is_some_and(|best| best.value(cost) <= solution.value(cost)) {
                return Poll::Pending;
            }
            self.best = Some(solution.clone());
        }
        self.delivered += 1;
        if self.delivered.is_multiple_of(SOLUTIONS_PER_LOOK) || self.best.is_some() {
            self.report_progress();
        }
        match self.query() {
            // Learning counts by finding each solution, but a count shows none.
            Query::Count => return Poll::Pending,
            Query::First => {
                self.running.release();
                self.end = Some(Turn::Paused);
            }
            _ => {}
        }
        if self.to_list.is_some() { Poll::Pending } else { Poll::Ready(Some(solution)) }
    }

    /// Goes on from the search for the optimum to the listing of its solutions, if it was proved.
    fn list_optima(&mut self, solver: Solver) -> Poll<Option<Solution>> {
        self.running.runner.halt();
        let mut earlier = self.outcome();
        if let Some((objective, value)) =
            solver.model.objective().zip(earlier.objective).filter(|_| earlier.complete)
        {
            let mut listing = solver.given([objective.var().equals(value)]);
            listing.node_limit = listing.node_limit.map(|limit| limit.saturating_sub(earlier.stats.nodes));
            listing.named.learning = listing.named.learning.or(listing.named.neighborhoods);
            listing.named.neighborhoods = None;
            match start(&listing, Query::All, self.started, true) {
                Ok(running) => (self.running, self.end) = (running, None),
                Err(error) => self.end = Some(Turn::Stopped(self.running.task.exchange().fail(error))),
            }
        }
        if self.end.is_some() {
            // The runner is still the first, and reports this itself.
            earlier.stats = Default::default();
        }
        (self.earlier, self.delivered, self.best) = (Some(earlier), 0, None);
        Poll::Pending
    }

    fn query(&self) -> Query {
        self.running.task.brief.query
    }

    fn report_progress(&mut self) {
        let Some(report) = self.on_progress.as_ref().filter(|_| self.reported.elapsed() >= PROGRESS_INTERVAL)
        else {
            return;
        };
        self.reported = Instant::now();
        let stats = self.running.runner.stats();
        report(&Progress {
            elapsed: self.started.elapsed(),
            count: if self.query() == Query::Count { stats.solutions.into() } else { self.delivered },
            nodes: stats.nodes,
            objective: self.objective(),
            bound: self.bound(),
            fraction: self.running.runner.share_left().map(|left| (1.0 - left).clamp(0.0, 1.0)),
        });
    }

    fn objective(&self) -> Option<i64> {
        Some(self.best.as_ref()?.value(self.running.task.model().objective()?.var()))
    }

    /// When optimising, a value of the objective that no solution beats, as far as is known.
    pub fn bound(&self) -> Option<i64> {
        let task = &self.running.task;
        let sign = if let Some(Objective::Maximize(_)) = task.model().objective() { -1 } else { 1 };
        match &self.earlier {
            Some(earlier) => earlier.bound,
            None if self.end == Some(Turn::Exhausted) => self.objective(),
            None => task.lower_bound().map(|bound| sign * bound),
        }
    }

    /// Searches to the end. An error on the way is returned as one.
    pub(super) fn run_out(mut self) -> Result<Outcome, ModelError> {
        let last = self.by_ref().last();
        let outcome = Outcome { solution: last, ..self.finish() };
        outcome.error.clone().map_or(Ok(outcome), Err)
    }

    /// What is known so far. The search can go on.
    pub fn outcome(&self) -> Outcome {
        let Running { task, method, runner } = &self.running;
        let mut stats = runner.stats();
        stats.elapsed = self.started.elapsed();
        let count = if self.query() == Query::Count { stats.solutions.into() } else { self.delivered };
        let error = task.exchange().error.get().cloned();
        let complete = self.end == Some(Turn::Exhausted) && error.is_none();
        let stop = match self.end {
            _ if error.is_some() => Some(Stop::Error),
            Some(Turn::Stopped(stop)) => Some(stop),
            _ => None,
        };
        if let Some(earlier) = &self.earlier {
            stats.add(&earlier.stats);
            return Outcome { count, complete, stop, error, stats, ..earlier.clone() };
        }
        let verdict = match (count > 0, complete) {
            (true, true) if self.query() == Query::Best => Verdict::Optimal,
            (true, _) => Verdict::Satisfiable,
            (false, true) => Verdict::Unsatisfiable,
            (false, false) => Verdict::Unknown,
        };
        let (objective, bound) = (self.objective(), self.bound());
        let remaining = self.end.as_ref().and_then(|_| runner.remaining());
        let (solution, method) = (self.best.clone(), *method);
        Outcome {
            verdict,
            complete,
            count,
            solution,
            objective,
            bound,
            stop,
            error,
            remaining,
            method,
            stats,
        }
    }

    /// Ends the search, and returns what is known.
    pub fn finish(mut self) -> Outcome {
        self.running.runner.halt();
        self.outcome()
    }

    /// When the optimum's proof or its listing was cut short, the one solution in hand must not be lost.
    fn fallback(&mut self) -> Option<Solution> {
        let solution = self.earlier.as_ref().filter(|_| self.delivered == 0)?.solution.clone()?;
        self.delivered = 1;
        Some(solution)
    }
}

impl Iterator for Solutions {
    type Item = Solution;

    fn next(&mut self) -> Option<Solution> {
        loop {
            if let Poll::Ready(next) = self.step() {
                return next;
            }
        }
    }
}

impl std::iter::FusedIterator for Solutions {}

impl std::fmt::Debug for Solutions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solutions").field("delivered", &self.delivered).finish_non_exhaustive()
    }
}
