//! How a worker steers the learning loop without being part of it.

use serde::{Deserialize, Serialize};

use crate::{Atom, Node, Setback};

/// Steers a thread's learning loop, one run at a time. A run lasts from the root to the next restart or solution.
///
/// The drivers of a thread share the loop, so each gains from the clauses that the others' runs have learned. Nothing
/// that a driver asks for can lose a solution.
pub trait Driver: Send {
    /// Says how the next run makes its decisions. `root` shows the presolved model, whose variables have the stated
    /// model's numbers; one that presolve has merged into another is fixed there.
    fn plan(&mut self, root: &Node, run: &mut Run);

    /// The next decision, once the run's preferences are made. With none, or one that is not open, its order decides.
    fn decide(&mut self, node: &Node) -> Option<Atom> {
        let _ = node;
        None
    }

    /// Called at each conflict of the run, until it says that the run is over.
    fn should_restart(&mut self, backjump: &Backjump) -> bool;

    /// Adds what it has seen to what the thread's other workers are told.
    fn report(&self, standing: &mut Standing) {
        let _ = standing;
    }

    /// As for [`Search::merit`](crate::workers::Search::merit).
    fn merit(&mut self, standing: &Standing) -> f64 {
        let _ = standing;
        1.0
    }
}

/// What picks a decision under learning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Order {
    /// The model's own order, or the one that was named; failing both, `dom-wdeg`.
    Model,
    /// The literal that took part in the most recent conflicts.
    #[default]
    Activity,
}

/// How one run makes its decisions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// Decided first, in this order, wherever they are still open.
    pub preferences: Vec<Atom>,
    /// What decides after them.
    pub order: Order,
}

/// What a conflict came to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Backjump {
    /// The run's conflicts so far and the new clause's glue, as a [`RestartPolicy`](crate::RestartPolicy) takes them.
    pub setback: Setback,
    /// The number of decisions at the conflict.
    pub from_level: usize,
    /// Whether the jump took back a preference, so that there is no solution under them all.
    pub undid_preference: bool,
}

/// How the workers of one thread are doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// The work that they have done together.
    pub work: u64,
    /// That work when one of them last found a better solution.
    pub work_at_last_solution: u64,
    /// The lowest average glue that a driver has reported for its clauses.
    pub best_glue: f64,
    /// The share of its decisions that a clause rests on, under the model's order. Near 1, a clause says no more than
    /// plain search knows anyway.
    pub blamed_share: f64,
    /// The share of the gap that the lower bound has closed in the last three quarters of the work.
    pub(crate) closed_lately: f64,
}

impl Standing {
    /// The merit of a worker that only seeks better solutions. The longer none has come, the likelier it is that only the
    /// proof is missing, and more so while the bound rises fast; but clauses of high glue seldom make one.
    pub(crate) fn hope(&self) -> f64 {
        const PATIENCE: (f64, f64) = (0.8, 3.0);
        const HOPELESS_GLUE: f64 = 24.0;
        const LEAST: f64 = 0.2;
        let least = (self.best_glue / HOPELESS_GLUE).powi(2).clamp(LEAST, 1.0);
        let patience = (PATIENCE.1 * (1.0 - self.closed_lately).powi(2)).max(PATIENCE.0);
        (patience * self.work_at_last_solution as f64 / self.work as f64).clamp(least, 1.0)
    }

    pub(crate) fn before_reports(work: u64, work_at_last_solution: u64) -> Self {
        Self { work, work_at_last_solution, best_glue: f64::INFINITY, blamed_share: 0.5, closed_lately: 0.0 }
    }
}
