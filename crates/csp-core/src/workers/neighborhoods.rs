//! The worker `neighborhoods`: large neighbourhood search (Shaw, 1998). It keeps most of the best solution, and
//! searches the rest for a while.
//!
//! The kept values are ordinary decisions of the learning loop, so whatever is learned under them stays true.

use serde::{Deserialize, Serialize};

use super::{Backjump, Driver, Instance, Role, Run, Started, Task, Worker, require_within};
use crate::{IntVar, ModelError, Node};

/// The share of the variables that is set free stays within these.
const FREED: std::ops::RangeInclusive<f64> = 0.01..=0.95;
/// The first few conflicts only show that the kept values can't all stay.
const FEWEST_CONFLICTS: u64 = 5;

/// Large neighbourhood search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Neighborhoods {
    /// The share of the variables that the first neighbourhood sets free.
    pub freed: f64,
    /// That share grows by this fraction after a neighbourhood was searched to its end, and else shrinks by it.
    pub adaptation: f64,
    /// The conflicts allowed in each neighbourhood.
    pub conflicts: u64,
    /// See [`Role::share`]. The default is small: it earns more by finding better solutions.
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for Neighborhoods {
    fn default() -> Self {
        let Role { reward, delay, .. } = Role::default();
        Self { freed: 0.3, adaptation: 0.08, conflicts: 50, share: 0.08, reward, delay }
    }
}

impl Worker for Neighborhoods {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        Ok(Started::Driver(Box::new(Picker::new(self.clone(), task.instance(true)?))))
    }

    fn role(&self) -> Role {
        Role {
            share: self.share,
            reward: self.reward,
            delay: self.delay,
            needs_solution: true,
            ..Role::default()
        }
    }

    fn validate(&self) -> Result<(), ModelError> {
        require_within("the worker neighborhoods", "freed", self.freed, FREED)?;
        require_within("the worker neighborhoods", "adaptation", self.adaptation, 0.0..=0.9)
    }

    fn name(&self) -> &str {
        "neighborhoods"
    }
}

pub(super) struct Picker {
    /// The parameters, with `freed` as it has adapted.
    now: Neighborhoods,
    vars: Vec<IntVar>,
}

impl Driver for Picker {
    fn plan(&mut self, root: &Node, run: &mut Run) {
        self.pick(root, run);
    }

    fn should_restart(&mut self, backjump: &Backjump) -> bool {
        self.is_over(backjump)
    }
}

impl Picker {
    pub(super) fn new(now: Neighborhoods, Instance { plan, .. }: &Instance) -> Self {
        let stages = plan.stages.iter().take(plan.decision_stages);
        Self { now, vars: stages.flat_map(|stage| stage.vars.iter().copied()).collect() }
    }

    /// What is freed is related in one of three ways: by place in the model, not at all, or by value, which in a
    /// schedule is a window of time.
    pub(super) fn pick(&mut self, root: &Node, run: &mut Run) {
        let Some(best) = root.best_solution() else { return };
        let mut kept: Vec<IntVar> = self.vars.iter().copied().filter(|&x| !root.is_fixed(x)).collect();
        let shuffle = |vars: &mut [IntVar]| {
            (1..vars.len()).for_each(|at| vars.swap(at, root.random_below(at as u64 + 1) as usize))
        };
        match root.random_below(3) {
            0 => {}
            1 => shuffle(&mut kept),
            _ => {
                shuffle(&mut kept);
                kept.sort_by_key(|&x| best.value(x));
            }
        }
        let first_freed = root.random_below(kept.len() as u64) as usize;
        kept.rotate_left(first_freed);
        kept.drain(..(self.now.freed * kept.len() as f64).ceil() as usize);
        shuffle(&mut kept);
        run.preferences.extend(kept.into_iter().map(|x| x.equals(best.value(x))));
    }

    pub(super) fn is_over(&mut self, backjump: &Backjump) -> bool {
        let Neighborhoods { freed, adaptation, conflicts, .. } = &mut self.now;
        let is_exhausted = backjump.undid_preference && backjump.setback.failures >= FEWEST_CONFLICTS;
        let is_over = is_exhausted || backjump.setback.failures >= *conflicts;
        if is_over {
            let factor = if is_exhausted { 1.0 + *adaptation } else { 1.0 - *adaptation };
            *freed = (*freed * factor).clamp(*FREED.start(), *FREED.end());
        }
        is_over
    }
}
