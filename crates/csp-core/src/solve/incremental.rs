//! Many questions to one learning search.

use std::time::Instant;

use super::Solver;
use super::method::{Goal, Job};
use crate::learn::Learner;
use crate::search::{Search, Turn};
use crate::{Atom, Model, ModelError, Solution, Stats, Stop};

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
    model: Model,
    learner: Learner,
    started: Instant,
}

impl Incremental {
    pub(super) fn new(solver: &Solver) -> Result<Self, ModelError> {
        if solver.named.learning == Some(false) {
            return Err(ModelError::BadSettings("solving under assumptions needs learning".to_owned()));
        }
        let started = Instant::now();
        let job = Job::new(&solver.clone().learning(true).threads(1), Goal::First, started)?;
        Ok(Self { model: solver.model.clone(), learner: job.learner(0)?, started })
    }

    /// Seeks a solution that satisfies `assumptions`.
    ///
    /// # Errors
    /// If an atom is about another model's variable.
    pub fn solve(&mut self, assumptions: &[Atom]) -> Result<Answer, ModelError> {
        assumptions.iter().try_for_each(|atom| self.model.check_var(atom.var()))?;
        self.learner.assume(assumptions);
        loop {
            return Ok(match self.learner.advance(u64::MAX) {
                Turn::Found(solution) => Answer::Satisfiable(solution),
                Turn::Exhausted => Answer::Unsatisfiable(self.learner.failed_assumptions.clone()),
                Turn::Stopped(stop) => Answer::Unknown(stop),
                Turn::Paused => continue,
            });
        }
    }

    /// What all the questions so far have cost.
    pub fn stats(&self) -> Stats {
        Stats { elapsed: self.started.elapsed(), ..self.learner.stats() }
    }
}

impl std::fmt::Debug for Incremental {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Incremental").field("model", &self.model).finish_non_exhaustive()
    }
}
