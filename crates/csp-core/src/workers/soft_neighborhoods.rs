//! The worker `neighborhoods` with `soft = true`. The kept values are ordinary decisions of the thread's learning loop, made
//! after the cost has been bounded. So those that stand in the way give way, and whatever is learned stays true.

use super::neighborhoods::FREED;
use super::{Backjump, Driver, Instance, Neighborhoods, Run, Standing};
use crate::{IntVar, Node};

/// The first few conflicts only show that the kept values can't all stay.
const FEWEST_CONFLICTS: u64 = 5;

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

    fn merit(&mut self, standing: &Standing) -> f64 {
        standing.hope()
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
