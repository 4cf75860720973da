//! The debug mode: a second engine searches for a counterexample to each reason and each learned clause.

use crate::engine::Engine;
use crate::state::Cause;
use crate::{Atom, IntVar};

pub(crate) struct Audit {
    /// Built like the learner's, and given the same bounds and blocked solutions, but never a learned clause, nor
    /// a limit.
    pub(crate) engine: Engine,
}

impl Audit {
    /// Panics unless every solution that satisfies `reason` satisfies `conclusion`.
    pub(super) fn check(&mut self, reason: &[Atom], conclusion: Atom) {
        let atoms: Vec<Atom> = reason.iter().copied().chain([!conclusion]).collect();
        let has_counterexample = self.engine.fixpoint().is_ok() && self.has_solution(&atoms);
        assert!(!has_counterexample, "false reason: {reason:?} does not imply {conclusion:?}");
    }

    /// Panics unless each atom of `reason` was true before the entry at `position`.
    pub(super) fn check_order(&self, reason: &[Atom], position: usize, learner: &Engine) {
        let state = &learner.state;
        for &atom in reason {
            let held = state.domains.holds(atom)
                && state.graph.position(atom, &state.domains).is_none_or(|at| at < position);
            assert!(
                held,
                "false reason: {atom:?} was not true before {:?}",
                state.graph.entries[position].atom
            );
        }
    }

    fn has_solution(&mut self, atoms: &[Atom]) -> bool {
        let level = self.engine.state.level();
        self.engine.state.push_level();
        let applied = atoms.iter().try_for_each(|&atom| self.engine.apply(atom, Cause::Decision));
        let found = applied.and_then(|()| self.engine.fixpoint()).is_ok() && {
            let domains = &self.engine.state.domains;
            let open = (0..domains.all.len()).map(IntVar::at).find(|&x| !domains.is_fixed(x));
            let half = open.map(|x| x.at_most((domains.min(x) + domains.max(x)).div_euclid(2)));
            half.is_none_or(|half| self.has_solution(&[half]) || self.has_solution(&[!half]))
        };
        self.engine.backtrack(level);
        found
    }
}
