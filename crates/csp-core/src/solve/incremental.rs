//! Many questions to one learning search.

use web_time::Instant;

use super::configuration::Configuration;
use super::{Method, Solver};
use crate::learn::{Driver, Runs};
use crate::search::Turn;
use crate::workers::Task;
use crate::{Atom, ModelError, Query, Solution, Stats, Stop};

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
        Ok(Self { driver: worker.driver(&task), task, learner, started })
    }

    /// Seeks a solution that satisfies `assumptions`.
    ///
    /// # Errors
    /// If an atom is about another model's variable, or a solution fails its check.
    pub fn solve(&mut self, assumptions: &[Atom]) -> Result<Answer, ModelError> {
        assumptions.iter().try_for_each(|atom| self.task.model().check_var(atom.var()))?;
        let learner = match &mut self.learner {
            Ok(learner) => learner,
            Err(stop) => return Ok(Answer::Unknown(*stop)),
        };
        learner.assume(assumptions);
        loop {
            let nodes =
                self.task.node_limit().map_or(u64::MAX, |limit| limit.saturating_sub(learner.nodes()));
            let turn = learner.advance(&mut *self.driver, u64::MAX, nodes).unwrap_or_else(Turn::Stopped);
            return match self.task.exchange().receive(turn) {
                Turn::Found(solution) => Ok(Answer::Satisfiable(solution)),
                Turn::Exhausted => Ok(Answer::Unsatisfiable(learner.failed_assumptions.clone())),
                Turn::Stopped(stop) => {
                    self.task.exchange().error.get().cloned().map_or(Ok(Answer::Unknown(stop)), Err)
                }
                Turn::Paused => continue,
            };
        }
    }

    /// What all the questions so far have cost.
    pub fn stats(&self) -> Stats {
        Stats {
            elapsed: self.started.elapsed(),
            ..self.learner.as_ref().map(Runs::stats).unwrap_or_default()
        }
    }
}

impl std::fmt::Debug for Incremental {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Incremental").field("model", self.task.model()).finish_non_exhaustive()
    }
}
