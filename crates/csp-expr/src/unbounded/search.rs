//! Small values first, for the variables that were cut.

use csp_constraints::clause;
use csp_core::{Atom, Branching, DomWdeg, IntVar, Model, Node, Stage, ValueOrder};
use rustc_hash::FxHashSet;

use super::Cut;

/// Search stays within each of these of 0 before it goes further.
const WIDENINGS: [i64; 3] = [1 << 7, 1 << 15, 1 << 30];

impl Cut {
    /// Adds to a model's own `stages`, which are over the variables `staged`, where search would start at the far end
    /// of a variable. That takes one more variable, which must be no output.
    pub fn try_small_values_first(&self, model: &mut Model, stages: &mut Vec<Stage>, staged: &[IntVar]) {
        let objective = model.objective().map(|objective| objective.var().index());
        let mut is_staged = vec![false; model.vars().len() + 1];
        staged.iter().for_each(|x| is_staged[x.index()] = true);
        // Left alone, search starts from the least value, and decides the objective last, from its good end.
        let starts_far =
            |x: &IntVar| *model.bounds(*x).start() < -WIDENINGS[2] && Some(x.index()) != objective;
        let vars: Vec<IntVar> =
            self.vars.iter().copied().filter(|x| is_staged[x.index()] || starts_far(x)).collect();
        if vars.is_empty() {
            return;
        }
        vars.iter().for_each(|x| is_staged[x.index()] = true);
        let others = model.vars().filter(|x| !is_staged[x.index()] && Some(x.index()) != objective);
        let others = Stage::new(others.collect::<Vec<_>>()).variable_order(DomWdeg::default());
        let widening = model.int_var(0..=WIDENINGS.len() as i64);
        for (step, limit) in (0..).zip(WIDENINGS) {
            for within in vars.iter().flat_map(|x| [x.at_most(limit), x.at_least(-limit)]) {
                model.post(clause([widening.at_least(step + 1), within]));
            }
        }
        stages.insert(0, Stage::new([widening]));
        stages.extend([others, Stage::new(vars).variable_order(DomWdeg::default()).branching(Outwards)]);
    }

    /// `branching`, but kept near 0 at first for those of `vars` that were cut. A listing needs that, as it branches on
    /// no hidden variable before the outputs.
    pub fn near_zero_first(&self, vars: &[IntVar], branching: Box<dyn Branching>) -> Box<dyn Branching> {
        let is_cut = |index: &usize| self.vars.binary_search_by_key(index, |x| x.index()).is_ok();
        let cut: FxHashSet<usize> = vars.iter().map(|x| x.index()).filter(is_cut).collect();
        if cut.is_empty() { branching } else { SmallFirst { cut, branching }.into() }
    }
}

/// From 0 outwards, in stretches that double; the positive side first.
#[derive(Clone)]
struct Outwards;

impl Branching for Outwards {
    fn branches(&mut self, x: IntVar, _: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let x = if node.max(x) <= 0 { -x } else { x };
        let (near, far) = (node.min(x), node.max(x));
        let first = if near < 0 { x.at_least(0) } else { x.at_most((2 * near).min((near + far) / 2)) };
        branches.extend([first, !first]);
    }

    fn is_two_way(&self) -> bool {
        true
    }

    fn has_history(&self) -> bool {
        false
    }
}

#[derive(Clone)]
struct SmallFirst {
    cut: FxHashSet<usize>,
    branching: Box<dyn Branching>,
}

impl Branching for SmallFirst {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let mut sides = WIDENINGS.into_iter().flat_map(|limit| [(x, limit), (-x, limit)]);
        match sides.find(|&(side, limit)| (node.min(side)..node.max(side)).contains(&limit)) {
            Some((side, limit)) if self.cut.contains(&x.index()) => {
                branches.extend([side.at_most(limit), side.at_least(limit + 1)])
            }
            _ => self.branching.branches(x, values, node, branches),
        }
    }

    fn is_two_way(&self) -> bool {
        self.branching.is_two_way()
    }

    fn has_history(&self) -> bool {
        self.branching.has_history()
    }
}
