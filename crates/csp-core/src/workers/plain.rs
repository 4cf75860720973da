//! The worker `plain`: depth-first search without learning.
//!
//! It has the cheapest nodes, and it can estimate how much of its tree is left (Knuth, 1975). It claims more of the
//! effort while that promises an end, and while the learner's clauses are no better than backtracking.

use serde::{Deserialize, Serialize};

use super::merit::Steps;
use super::{Effort, Role, Search, Standing, Started, Task, Turn, Worker, dive};
use crate::search::{Runner, Tree};
use crate::{DomWdeg, InputOrder, ModelError, Stats};

/// Merit by the work that is left, as a multiple of all the work so far.
const BY_WORK_LEFT: Steps<2> = Steps(4.0, [(4.0, 1.5), (200.0, 0.5)]);
/// That is multiplied by a merit for the share of its decisions that a learned clause rests on. All these numbers were
/// tuned on the MiniZinc benchmarks.
const BY_BLAME: Steps<2> = Steps(0.3, [(0.4, 1.0), (0.65, 3.0)]);
const HIGHEST_MERIT: f64 = 5.0;
/// Past this much work of all the workers, the highest merit falls, down to the product of two lasting ones.
const PATIENT_WORK: f64 = 4e7;
const DECAY_EXPONENT: f64 = 1.5;
const LASTING_BY_WORK_LEFT: Steps<2> = Steps(3.0, [(4.0, 1.0), (200.0, 0.5)]);
const LASTING_BY_BLAME: Steps<2> = Steps(0.05, [(0.65, 0.15), (0.9, 0.5)]);

/// Which order plain search follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PlainOrder {
    /// The model's own order, or the one that was named; failing both, `dom-wdeg`.
    #[default]
    Model,
    /// `dom-wdeg` if there is such an order, and input order if not.
    Other,
    /// The task that can start first, with cheap propagators. It builds a first schedule, and then steps aside.
    Earliest,
    /// The terms of the objective, each at its best. It builds one greedy solution, and then steps aside.
    Cheapest,
}

/// Depth-first search without learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Plain {
    /// The order of the variables.
    pub order: PlainOrder,
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::delay`]. With none, which is the default, it does not wait for presolve.
    pub delay: f64,
}

impl Default for Plain {
    fn default() -> Self {
        Self { order: PlainOrder::Model, share: 1.0, delay: 0.0 }
    }
}

impl Worker for Plain {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        let instance = task.instance(self.delay > 0.0)?;
        match self.order {
            PlainOrder::Earliest => return dive::start(task, instance, dive::earliest(&instance.model)),
            PlainOrder::Cheapest => return dive::start(task, instance, dive::cheapest(&instance.model)),
            PlainOrder::Model | PlainOrder::Other => {}
        }
        let mut plan = task.plan(instance);
        for stage in plan.stages.iter_mut().filter(|_| self.order == PlainOrder::Other) {
            stage.variable_order =
                if plan.has_own_order { DomWdeg::default().into() } else { InputOrder.into() };
        }
        let tree =
            Tree::new(instance.engine(false)?, plan, task.plain_restarts(), task.brief.exchange.clone());
        Ok(Started::Search(Box::new(Searching { tree, marks: [(0, 1.0); 2] })))
    }

    fn role(&self) -> Role {
        let (share, delay, needs_cost) = (self.share, self.delay, self.order == PlainOrder::Cheapest);
        // It finds better solutions a step at a time, which is no sign that it will get far.
        Role { share, delay, needs_cost, reward: 0.0, is_copied: false, ..Role::default() }
    }

    fn name(&self) -> &str {
        "plain"
    }
}

struct Searching {
    tree: Tree,
    /// Its work and the share of its tree that was left, at two earlier moments, the older first.
    marks: [(u64, f64); 2],
}

impl Searching {
    /// The work that it needs to finish, at its recent pace.
    fn work_to_go(&mut self) -> f64 {
        let (work, left) = (self.tree.work(), self.tree.share_left().unwrap_or(1.0));
        if work > 2 * self.marks[1].0 {
            self.marks = [self.marks[1], (work, left)];
        }
        let (old_work, old_left) = self.marks[0];
        left / (old_left - left).max(1e-30) * (work - old_work) as f64
    }
}

impl Search for Searching {
    fn advance(&mut self, budget: Effort) -> Turn {
        self.tree.node_limit = self.tree.nodes().saturating_add(budget.nodes);
        self.tree.search(budget.work)
    }

    fn effort(&self) -> Option<Effort> {
        Some(Effort { work: self.tree.effort(), nodes: self.tree.nodes() })
    }

    fn stats(&self) -> Stats {
        self.tree.stats()
    }

    fn merit(&mut self, standing: &Standing) -> f64 {
        // The estimate takes a step for each level, and says nothing before the first backtrack.
        if self.is_on_course() {
            return 1.0;
        }
        let (work_left, blamed) = (self.work_to_go() / standing.work as f64, standing.blamed_share);
        let lasting = LASTING_BY_WORK_LEFT.at(work_left) * LASTING_BY_BLAME.at(blamed);
        let patience = (HIGHEST_MERIT * (PATIENT_WORK / standing.work as f64).powf(DECAY_EXPONENT))
            .clamp(lasting, HIGHEST_MERIT);
        (BY_WORK_LEFT.at(work_left) * BY_BLAME.at(blamed)).min(patience)
    }

    fn is_on_course(&self) -> bool {
        self.tree.is_on_first_dive()
    }
}
