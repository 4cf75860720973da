//! The lazy stream of solutions that every question is built on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::method::{Goal, Job};
use super::{Outcome, Progress, SLICE, Solver, Verdict};
use crate::search::{Search, Turn};
use crate::{ModelError, Objective, Solution};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

impl Job {
    /// An amount of work. The debug mode shrinks them all, so that small models too get threads and take turns.
    pub(super) fn paced(&self, work: u64) -> u64 {
        if self.solver.audits { work >> 13 } else { work }
    }
}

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
    job: Arc<Job>,
    /// `None` only if there is nothing to search.
    search: Option<Box<dyn Search>>,
    end: Option<Turn>,
    delivered: u128,
    best: Option<Solution>,
    /// For the listing of optima, the search for the optimum that came before.
    earlier: Option<Outcome>,
    started: Instant,
    reported: Instant,
}

impl Solutions {
    pub(super) fn start(solver: &Solver, goal: Goal) -> Result<Self, ModelError> {
        Self::start_at(solver, goal, Instant::now())
    }

    fn start_at(solver: &Solver, goal: Goal, started: Instant) -> Result<Self, ModelError> {
        let job = Arc::new(Job::new(solver, goal, started)?);
        let search = Some(job.start()?);
        Ok(Self {
            job,
            search,
            end: None,
            delivered: 0,
            best: None,
            earlier: None,
            started,
            reported: Instant::now(),
        })
    }

    pub(super) fn optima(solver: &Solver) -> Result<Self, ModelError> {
        let mut first = Self::start(solver, Goal::Best)?;
        first.by_ref().for_each(drop);
        let (job, started, reported) = (first.job.clone(), first.started, first.reported);
        let earlier = first.finish();
        let Some((objective, value)) =
            solver.model.objective().zip(earlier.objective).filter(|_| earlier.complete)
        else {
            return Ok(Self {
                job,
                search: None,
                end: None,
                delivered: 0,
                best: None,
                earlier: Some(earlier),
                started,
                reported,
            });
        };
        let mut listing = solver.clone().given([objective.var().equals(value)]);
        listing.node_limit = solver.node_limit.map(|limit| limit.saturating_sub(earlier.stats.nodes));
        listing.named.learning = listing.named.learning.or(listing.named.neighborhoods.take());
        Ok(Self { earlier: Some(earlier), ..Self::start_at(&listing, Goal::All, started)? })
    }

    fn report_progress(&mut self) {
        let (Some(report), Some(search)) = (&self.job.solver.on_progress, &self.search) else { return };
        if self.reported.elapsed() >= PROGRESS_INTERVAL {
            self.reported = Instant::now();
            let stats = search.stats();
            let count = if self.job.goal == Goal::Count { stats.solutions.into() } else { self.delivered };
            let fraction = search.share_left().map(|left| (1.0 - left).clamp(0.0, 1.0));
            report(&Progress {
                elapsed: self.started.elapsed(),
                count,
                nodes: stats.nodes,
                objective: self.objective(),
                fraction,
            });
        }
    }

    fn objective(&self) -> Option<i64> {
        Some(self.best.as_ref()?.value(self.job.solver.model.objective()?.var()))
    }

    pub(super) fn run_out(mut self) -> Outcome {
        self.by_ref().for_each(drop);
        self.finish()
    }

    /// What is known so far. The search can go on.
    pub fn outcome(&self) -> Outcome {
        let mut stats = self.search.as_ref().map(|search| search.stats()).unwrap_or_default();
        stats.elapsed = self.started.elapsed();
        let count = if self.job.goal == Goal::Count { stats.solutions.into() } else { self.delivered };
        let complete = self.end == Some(Turn::Exhausted);
        let stop = if let Some(Turn::Stopped(stop)) = self.end { Some(stop) } else { None };
        if let Some(earlier) = &self.earlier {
            stats.add(&earlier.stats);
            let (complete, stop) =
                if self.search.is_some() { (complete, stop) } else { (earlier.complete, earlier.stop) };
            return Outcome { count, complete, stop, stats, ..earlier.clone() };
        }
        let verdict = match (count > 0, complete) {
            (true, true) if self.job.goal == Goal::Best => Verdict::Optimal,
            (true, _) => Verdict::Satisfiable,
            (false, true) => Verdict::Unsatisfiable,
            (false, false) => Verdict::Unknown,
        };
        let sign = if let Some(Objective::Maximize(_)) = self.job.solver.model.objective() { -1 } else { 1 };
        let objective = self.objective();
        let bound = if complete { objective } else { self.job.exchange.floor().map(|floor| sign * floor) };
        let remaining =
            self.search.as_ref().filter(|_| self.end.is_some()).and_then(|search| search.remaining());
        let (solution, method) = (self.best.clone(), self.job.method);
        Outcome { verdict, complete, count, solution, objective, bound, stop, remaining, method, stats }
    }

    /// Ends the search, and returns what is known.
    pub fn finish(mut self) -> Outcome {
        self.search.iter_mut().for_each(|search| search.halt());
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
        while self.end.is_none()
            && let Some(search) = &mut self.search
        {
            match search.advance(self.job.paced(SLICE)) {
                Turn::Found(solution) => {
                    if let Some(cost) = self.job.exchange.cost {
                        // Threads may hand in their improvements out of order.
                        if self.best.as_ref().is_some_and(|best| best.value(cost) <= solution.value(cost)) {
                            continue;
                        }
                        self.best = Some(solution.clone());
                    }
                    self.delivered += 1;
                    if self.delivered.is_multiple_of(256) || self.best.is_some() {
                        self.report_progress();
                    }
                    return Some(solution);
                }
                Turn::Paused => self.report_progress(),
                end => self.end = Some(end),
            }
        }
        self.fallback()
    }
}

impl std::iter::FusedIterator for Solutions {}

impl std::fmt::Debug for Solutions {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solutions").field("delivered", &self.delivered).finish_non_exhaustive()
    }
}
