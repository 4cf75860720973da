//! Many questions to one learning search.

use web_time::Instant;

use super::configuration::Configuration;
use super::{Method, Solver};
use crate::learn::{Driver, Runs};
use crate::search::Turn;
use crate::workers::{Effort, LinearRelaxation, RelaxedSearch, SLICE, Search, Task};
use crate::{Atom, ModelError, Query, Solution, Stats, Stop};

/// A question that outlasts this many head starts is also put to the linear relaxation, which settles what a person would
/// by adding up. It gets a part in so many of the work, or half once it has given an answer.
const RELAXATION_DELAY: u64 = 4;
const RELAXATION_PARTS: u64 = 4;

/// The answer under some assumptions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A solution that satisfies them all.
    Satisfiable(Solution),
    /// Some of them, not always the fewest, that no solution satisfies together. Empty if the model has no solution.
    Unsatisfiable(Vec<Atom>),
    /// A limit came first. Limits count from [`Solver::incremental`], so it stays reached.
    Unknown(Stop),
}

/// Solves one model under one list of assumptions after another, and keeps what it has learned.
///
/// ```
/// use csp_core::{Answer, Model, NotEqual, Solver};
///
/// let mut model = Model::new();
/// let [x, y, z] = [(); 3].map(|()| model.int_var(1..=3));
/// model.post(NotEqual::new(x, y));
/// let mut search = Solver::new(&model).incremental()?;
/// let answer = search.solve(&[x.equals(2), z.equals(2), y.equals(2)])?;
/// assert_eq!(answer, Answer::Unsatisfiable(vec![x.equals(2), y.equals(2)]));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub struct Incremental {
    task: Task,
    /// Or the limit that came before it was built.
    learner: Result<Runs, Stop>,
    driver: Box<dyn Driver>,
    relaxed: Option<RelaxedSearch>,
    has_relaxation_answered: bool,
    started: Instant,
}

impl Incremental {
    pub(super) fn new(solver: &Solver) -> Result<Self, ModelError> {
        if solver.named.learning == Some(false) {
            return Err(ModelError::BadSettings("solving under assumptions needs learning".to_owned()));
        }
        // An assumption may be about any variable, so presolve may take none away.
        let solver =
            Solver { workers: None, ..solver.clone() }.method(Method::Learning).presolve(false).threads(1);
        let (configuration, started) = (Configuration::new(&solver, Query::First)?, Instant::now());
        let worker = configuration.lone_learning();
        let task = configuration.into_task(started, true);
        let learner = match task.learner() {
            Err(ModelError::Stopped(stop)) => Err(stop),
            other => Ok(other?),
        };
        Ok(Self {
            driver: worker.driver(&task),
            task,
            learner,
            relaxed: None,
            has_relaxation_answered: false,
            started,
        })
    }

    /// Seeks a solution that satisfies `assumptions`.
    ///
    /// # Errors
    /// If an atom is about another model's variable, or a solution fails its check.
    pub fn solve(&mut self, assumptions: &[Atom]) -> Result<Answer, ModelError> {
        assumptions.iter().try_for_each(|atom| self.task.model().check_var(atom.var()))?;
        match self.search(assumptions) {
            Err(ModelError::Stopped(stop)) => {
                self.task.exchange().error.get().cloned().map_or(Ok(Answer::Unknown(stop)), Err)
            }
            other => other,
        }
    }

    fn search(&mut self, assumptions: &[Atom]) -> Result<Answer, ModelError> {
        let learner = self.learner.as_mut().map_err(|stop| ModelError::Stopped(*stop))?;
        learner.assume(assumptions);
        if let Some(relaxed) = &mut self.relaxed {
            relaxed.assume(assumptions);
        }
        let effort =
            |relaxed: &Option<RelaxedSearch>| relaxed.as_ref().and_then(Search::effort).unwrap_or_default();
        let alone_until = learner.work() + RELAXATION_DELAY * self.task.head_start();
        let (relaxed_before, parts) =
            (effort(&self.relaxed).work, if self.has_relaxation_answered { 1 } else { RELAXATION_PARTS });
        loop {
            self.task.check_limits()?;
            let spent = effort(&self.relaxed);
            let nodes = self
                .task
                .node_limit()
                .map_or(u64::MAX, |limit| limit.saturating_sub(learner.nodes() + spent.nodes));
            let work = self.task.paced(SLICE);
            let is_relaxed = learner.work() > alone_until + parts * (spent.work - relaxed_before);
            let (turn, failed) = match &mut self.relaxed {
                None if is_relaxed => {
                    self.relaxed
                        .insert(RelaxedSearch::new(&LinearRelaxation::default(), &self.task)?)
                        .assume(assumptions);
                    continue;
                }
                Some(relaxed) if is_relaxed => {
                    (relaxed.advance(Effort { work, nodes }), relaxed.failed_assumptions())
                }
                _ => {
                    let turn = learner.advance(&mut *self.driver, work, nodes).unwrap_or_else(Turn::Stopped);
                    (turn, learner.failed_assumptions.clone())
                }
            };
            self.has_relaxation_answered |= is_relaxed && turn != Turn::Paused;
            match self.task.exchange().receive(turn) {
                Turn::Found(solution) => return Ok(Answer::Satisfiable(solution)),
                Turn::Exhausted => return Ok(Answer::Unsatisfiable(failed)),
                Turn::Stopped(stop) => return Err(ModelError::Stopped(stop)),
                Turn::Paused => {}
            }
        }
    }

    /// What all the questions so far have cost.
    pub fn stats(&self) -> Stats {
        let mut total = self.learner.as_ref().map(Runs::stats).unwrap_or_default();
        total.add(&self.relaxed.as_ref().map(Search::stats).unwrap_or_default());
        Stats { elapsed: self.started.elapsed(), ..total }
    }
}

impl std::fmt::Debug for Incremental {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Incremental").field("model", self.task.model()).finish_non_exhaustive()
    }
}
