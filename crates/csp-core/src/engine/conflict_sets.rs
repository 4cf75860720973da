//! Which choices are to blame for a failure: the conflict sets of backjumping.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Engine;
use crate::state::Cause;
use crate::{Atom, IntVar};

/// A set of decision levels, which count from 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConflictSet {
    /// Every level up to this one is in the set.
    all_up_to: usize,
    above: BTreeSet<usize>,
}

impl ConflictSet {
    pub(crate) fn up_to(level: usize) -> Self {
        Self { all_up_to: level, above: BTreeSet::new() }
    }

    /// 0 if the set is empty.
    pub(crate) fn deepest(&self) -> usize {
        self.above.last().map_or(self.all_up_to, |&level| level.max(self.all_up_to))
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.all_up_to = self.all_up_to.max(other.all_up_to);
        self.above.extend(&other.above);
    }

    pub(crate) fn keep_below(&mut self, level: usize) {
        self.all_up_to = self.all_up_to.min(level - 1);
        self.above.split_off(&level);
    }

    /// The decisions behind the last conflict of an engine that records reasons.
    pub(crate) fn of_conflict(engine: &mut Engine) -> Self {
        if matches!(engine.state.graph.failure.0, Cause::Decision) {
            return Self::up_to(engine.state.level());
        }
        let mut atoms = Vec::new();
        engine.explain_conflict(&mut atoms);
        Self::behind(atoms, engine)
    }

    /// The decisions behind the values that `x` has lost, in an engine that records reasons.
    pub(crate) fn of_domain(x: IntVar, engine: &mut Engine) -> Self {
        let (domains, graph) = (&engine.state.domains, &engine.state.graph);
        let bounds = [x.at_least(domains.min(x)), x.at_most(domains.max(x))];
        Self::behind(graph.removals_before(x.index(), graph.entries.len()).chain(bounds).collect(), engine)
    }

    fn behind(mut atoms: Vec<Atom>, engine: &mut Engine) -> Self {
        let (mut levels, mut seen) = (Self::default(), FxHashSet::default());
        while let Some(atom) = atoms.pop() {
            let position = engine.state.graph.position(atom, &engine.state.domains);
            let Some(position) = position.filter(|&position| seen.insert(position)) else { continue };
            let entry = engine.state.graph.entries[position];
            match entry.cause {
                Cause::Decision => _ = levels.above.insert(entry.level as usize),
                Cause::Path => levels.all_up_to = levels.all_up_to.max(entry.level as usize),
                _ => engine.explain(position, entry.atom, &mut atoms),
            }
        }
        levels
    }
}

impl FromIterator<usize> for ConflictSet {
    fn from_iter<I: IntoIterator<Item = usize>>(levels: I) -> Self {
        Self { all_up_to: 0, above: levels.into_iter().collect() }
    }
}

/// The textbook modes have no reasons, so they note whom to blame as they go.
#[derive(Debug, Default)]
pub(crate) struct RemovalCauses {
    /// For each removal: its level, its variable, and the levels that caused it.
    removals: Vec<(usize, usize, ConflictSet)>,
    pub(crate) conflict: Option<ConflictSet>,
}

impl RemovalCauses {
    pub(crate) fn note_removal(&mut self, level: usize, x: IntVar, causes: ConflictSet) {
        self.removals.push((level, x.index(), causes));
    }

    /// The decisions behind the values that `x` has lost.
    pub(crate) fn of_domain(&self, x: IntVar) -> ConflictSet {
        let mut levels = ConflictSet::default();
        self.removals.iter().filter(|removal| removal.1 == x.index()).for_each(|entry| levels.add(&entry.2));
        levels
    }

    pub(crate) fn backtrack(&mut self, level: usize) {
        while self.removals.pop_if(|removal| removal.0 > level).is_some() {}
        self.conflict = None;
    }
}
