//! The worker `learning`: runs of the learning loop in one order.
//!
//! Clauses over fewer levels prune more, so the order that learns them is closer to a proof, and claims more effort.

use serde::{Deserialize, Serialize};

use super::{Backjump, Driver, Order, Role, Run, Standing, Started, Task, Worker};
use crate::{Luby, ModelError, Node, QualityDriven, RestartPolicy};

/// The weight of each new clause in the average glue.
const GLUE_SMOOTHING: f64 = 0.002;
/// However poor its clauses, a driver keeps this much of its share: by activity, and in the model's order.
const LEAST_MERIT: (f64, f64) = (0.6, 0.25);
/// Where clauses blame more than this share of the levels they prune little, and merit is multiplied by that.
const FUTILE: (f64, f64) = (0.9, 0.5);
/// Proofs come by activity, whose merit grows by up to this much as the hope of a better solution fades.
const PROOF_BOOST: f64 = 3.0;
/// The model's order pays early. Past this work of all the workers its merit falls in proportion, down to that share.
const EARLY: (f64, f64) = (1e8, 0.3);
/// The share of blamed levels starts as if half of this many had been.
const PRIOR_LEVELS: f64 = 100.0;
/// Threads must differ to be of use to each other. From the third on, each restarts by Luby's rule, in units of this
/// many conflicts times its number.
const LUBY_UNIT: u64 = 25;

/// Conflict-driven clause learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Learning {
    /// What picks each decision.
    pub order: Order,
    /// It restarts after this many conflicts, whatever the restart policy says, so that other drivers get a turn.
    pub longest_run: u64,
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for Learning {
    fn default() -> Self {
        let Role { share, reward, delay, .. } = Role::default();
        Self { order: Order::Activity, longest_run: 300, share, reward, delay }
    }
}

impl Learning {
    pub(crate) fn driver(&self, task: &Task) -> Box<dyn Driver> {
        let restarts = task.brief.restarts.clone().unwrap_or_else(|| match task.thread() {
            0 | 1 => QualityDriven::default().into(),
            thread => Luby::new(LUBY_UNIT * thread as u64).into(),
        });
        let (order, longest_run) = (self.order, self.longest_run);
        Box::new(Steering { order, longest_run, restarts, glue: None, levels_blamed: 0, levels_seen: 0 })
    }
}

impl Worker for Learning {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        Ok(Started::Driver(self.driver(task)))
    }

    fn role(&self) -> Role {
        Role { share: self.share, reward: self.reward, delay: self.delay, learns: true, ..Role::default() }
    }

    fn name(&self) -> &str {
        "learning"
    }
}

struct Steering {
    order: Order,
    longest_run: u64,
    restarts: Box<dyn RestartPolicy>,
    /// The recent average glue of its clauses.
    glue: Option<f64>,
    /// Over all its conflicts: the levels in their clauses, and all the levels.
    levels_blamed: u64,
    levels_seen: u64,
}

impl Driver for Steering {
    fn plan(&mut self, _: &Node, run: &mut Run) {
        run.order = self.order;
    }

    fn should_restart(&mut self, Backjump { setback, from_level, .. }: &Backjump) -> bool {
        let average = self.glue.get_or_insert(setback.glue.into());
        *average += (f64::from(setback.glue) - *average) * GLUE_SMOOTHING;
        self.levels_blamed += u64::from(setback.glue);
        self.levels_seen += *from_level as u64;
        self.restarts.should_restart(setback) || setback.failures >= self.longest_run
    }

    fn report(&self, standing: &mut Standing) {
        standing.best_glue = standing.best_glue.min(self.glue.unwrap_or(f64::INFINITY));
        if self.order == Order::Model {
            standing.blamed_share =
                (self.levels_blamed as f64 + PRIOR_LEVELS / 2.0) / (self.levels_seen as f64 + PRIOR_LEVELS);
        }
    }

    fn merit(&mut self, standing: &Standing) -> f64 {
        let by_glue =
            |least| self.glue.map_or(1.0, |glue| (standing.best_glue / glue).powi(2).clamp(least, 1.0));
        match self.order {
            Order::Activity if standing.blamed_share > FUTILE.0 => by_glue(LEAST_MERIT.0) * FUTILE.1,
            Order::Activity => by_glue(LEAST_MERIT.0) * (1.0 + PROOF_BOOST * (1.0 - standing.hope())),
            Order::Model => by_glue(LEAST_MERIT.1) * (EARLY.0 / standing.work as f64).clamp(EARLY.1, 1.0),
        }
    }
}
