//! Shortens a nogood: drops each atom that the others imply (Sorensson and Biere, 2009), and each bound that another
//! on the same variable covers.

use super::analysis::{Analysis, Mark};
use crate::Atom;
use crate::engine::Engine;
use crate::state::Cause;
use crate::variable::Test;

/// An atom is traced back through at most this many reasons.
const DEEPEST: u32 = 24;
/// A propagator that watches more than this is not asked for a reason, which would cost more than it saves.
const WIDEST_ASKED: u32 = 8;

impl Analysis {
    pub(super) fn minimize(&mut self, engine: &mut Engine) {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.iter().for_each(|&position| {
            self.touched_in[engine.state.graph.entries[position].level as usize] = self.conflicts
        });
        earlier.retain(|&position| !self.is_implied(position, self.needed[position], 0, engine));
        self.earlier = earlier;
    }

    /// Whether `needed`, from the entry at `position`, follows from covered atoms before it.
    fn is_implied(&mut self, position: usize, needed: Atom, depth: u32, engine: &mut Engine) -> bool {
        let entry = &engine.state.graph.entries[position];
        let is_cheap = match entry.cause {
            Cause::Lazy { propagator, .. } => engine.arity(propagator) <= WIDEST_ASKED,
            Cause::Decision | Cause::Unexplained { .. } | Cause::Path => false,
            _ => true,
        };
        if !is_cheap || depth > DEEPEST || self.touched_in[entry.level as usize] != self.conflicts {
            return false;
        }
        let start = self.reason.len();
        self.explain(position, needed, engine);
        let is_implied = (start..self.reason.len()).all(|at| {
            let atom = self.reason[at];
            let Some(before) = engine.state.graph.position(atom, &engine.state.domains) else { return true };
            match self.marks[before] {
                Mark::Covered => {
                    self.needed[before] == atom
                        || self.needed[before].implies(engine.in_entry_terms(before, atom))
                }
                Mark::Independent => false,
                Mark::Unseen => {
                    let follows = self.is_implied(before, atom, depth + 1, engine);
                    (self.marks[before], self.needed[before]) =
                        (if follows { Mark::Covered } else { Mark::Independent }, atom);
                    self.marked.push(before);
                    follows
                }
            }
        });
        self.reason.truncate(start);
        is_implied
    }

    /// Writes out the nogood, with the level to jump back to and its glue.
    pub(super) fn assemble(&mut self, implication_point: usize, engine: &Engine) {
        let (needed, entries) = (&self.needed, &engine.state.graph.entries);
        // Of several bounds on one side the latest is the strongest, and an assignment says it all.
        self.earlier.sort_unstable_by_key(|&position| {
            let atom = needed[position];
            (atom.side.var(), atom.test != Test::Equal, atom.test, atom.side, std::cmp::Reverse(atom.value))
        });
        self.earlier.dedup_by(|later, kept| needed[*kept].implies(needed[*later]));
        self.earlier.retain(|&position| !needed[implication_point].implies(needed[position]));
        self.earlier.sort_unstable_by(|a, b| b.cmp(a));
        let levels = self.earlier.iter().map(|&position| entries[position].level);
        self.nogood.backjump_level =
            levels.clone().next().map_or(engine.state.graph.floor, |level| level as usize);
        self.nogood.glue =
            1 + levels.fold((0, 0), |(count, last), level| (count + u32::from(level != last), level)).0;
        self.nogood.atoms.clear();
        self.nogood
            .atoms
            .extend([implication_point].iter().chain(&self.earlier).map(|&position| needed[position]));
    }
}
