//! Conflict analysis: from a conflict to a nogood, a set of true atoms that can't hold together.
//!
//! Start with the conflict's reason. While several of its atoms are from the conflict's level, replace the latest by its
//! own reason. The one that is left is the first unique implication point (Marques-Silva and Sakallah, 1996). An atom is
//! known by its position in the implication graph, and a bound is explained only as strongly as it is needed.

use super::Audit;
use super::activity::Activity;
use crate::engine::{Engine, Quality};
use crate::state::Cause;
use crate::{Atom, Stop};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mark {
    #[default]
    Unseen,
    /// In the nogood, or implied by it.
    Covered,
    /// Known not to follow from the nogood.
    Independent,
}

/// Atoms that can't hold together. The first is the only one from the conflict's level, and the second is from the
/// level to jump back to.
#[derive(Debug, Default)]
pub(super) struct Nogood {
    pub(super) atoms: Vec<Atom>,
    pub(super) backjump_level: usize,
    pub(super) glue: u32,
}

#[derive(Default)]
pub(super) struct Analysis {
    /// For each position of the implication graph, its mark and the strongest atom needed from it.
    pub(super) marks: Vec<Mark>,
    pub(super) needed: Vec<Atom>,
    pub(super) marked: Vec<usize>,
    /// The nogood's positions below the conflict's level.
    pub(super) earlier: Vec<usize>,
    pub(super) reason: Vec<Atom>,
    /// For each level, the last conflict whose nogood touched it.
    pub(super) touched_in: Vec<u32>,
    pub(super) conflicts: u32,
    pub(super) nogood: Nogood,
    pub(super) audit: Option<Box<Audit>>,
}

impl Analysis {
    /// Derives `nogood` from the engine's conflict. `false` means that the conflict needs no decision at all.
    pub(super) fn analyze(&mut self, engine: &mut Engine, activity: &mut Activity) -> Result<bool, Stop> {
        let Some(mut latest) = self.start_from_conflict(engine) else { return Ok(false) };
        let level = engine.state.graph.entries[latest].level;
        let mut from_this_level = self.absorb_reason(engine, level);
        while from_this_level > 1 {
            engine.check_limits()?;
            self.bump(latest, engine, activity);
            self.refresh(engine.state.graph.entries[latest].cause, engine);
            self.explain(latest, self.needed[latest], engine);
            from_this_level += self.absorb_reason(engine, level);
            from_this_level -= 1;
            latest = self.covered_before(latest).unwrap_or_default();
        }
        for &position in [latest].iter().chain(&self.earlier) {
            self.bump(position, engine, activity);
        }
        self.minimize(engine);
        self.assemble(latest, engine);
        if let Some(audit) = &mut self.audit {
            audit.check(&self.nogood.atoms, Atom::FALSE);
        }
        Ok(true)
    }

    /// Puts the conflict's atoms in `reason`, and returns the position of the latest, unless all hold at the root.
    fn start_from_conflict(&mut self, engine: &mut Engine) -> Option<usize> {
        self.reset(engine);
        self.conflicts = self.conflicts.wrapping_add(1);
        engine.explain_conflict(&mut self.reason);
        if let Some(audit) = &mut self.audit {
            audit.check(&self.reason, Atom::FALSE);
        }
        self.refresh(engine.state.graph.failure.0, engine);
        let state = &engine.state;
        self.reason.iter().filter_map(|&atom| state.graph.position(atom, &state.domains)).max()
    }

    #[inline]
    fn covered_before(&self, end: usize) -> Option<usize> {
        self.marks[..end].iter().rposition(|&mark| mark == Mark::Covered)
    }

    pub(super) fn new(audit: Option<Audit>) -> Self {
        Self { audit: audit.map(Box::new), ..Self::default() }
    }

    /// The levels whose decisions imply the true `atom`.
    pub(super) fn decisions_behind(&mut self, atom: Atom, engine: &mut Engine) -> Vec<usize> {
        self.reset(engine);
        self.reason.push(atom);
        let (mut levels, mut end) = (Vec::new(), engine.state.graph.entries.len());
        self.absorb_reason(engine, 0);
        while let Some(position) = self.covered_before(end) {
            let entry = engine.state.graph.entries[position];
            match entry.cause {
                Cause::Decision => levels.push(entry.level as usize),
                _ => self.explain(position, self.needed[position], engine),
            }
            self.absorb_reason(engine, 0);
            end = position;
        }
        levels
    }

    fn reset(&mut self, engine: &Engine) {
        self.marked.drain(..).for_each(|position| self.marks[position] = Mark::Unseen);
        let len = engine.state.graph.entries.len().max(self.marks.len());
        self.marks.resize(len, Mark::Unseen);
        self.needed.resize(len, Atom::TRUE);
        self.touched_in.resize(self.touched_in.len().max(engine.state.level() + 1), 0);
        self.earlier.clear();
        self.reason.clear();
    }

    /// Appends to `reason`.
    #[inline]
    pub(super) fn explain(&mut self, position: usize, needed: Atom, engine: &mut Engine) {
        let (atom, start) = (engine.in_entry_terms(position, needed), self.reason.len());
        engine.explain(position, atom, &mut self.reason);
        engine.state.work += 16 + 10 * (self.reason.len() - start) as u64;
        if let Some(audit) = &mut self.audit {
            audit.check_order(&self.reason[start..], position, engine);
            audit.check(&self.reason[start..], atom);
        }
    }

    /// Moves `reason` into the nogood, and returns how many positions of `level` are new to it.
    #[inline]
    fn absorb_reason(&mut self, engine: &Engine, level: u32) -> usize {
        let (graph, mut added) = (&engine.state.graph, 0);
        for atom in self.reason.drain(..) {
            let Some(position) = graph.position(atom, &engine.state.domains) else { continue };
            if self.marks[position] == Mark::Unseen {
                (self.marks[position], self.needed[position]) = (Mark::Covered, atom);
                self.marked.push(position);
                match graph.entries[position].level == level {
                    true => added += 1,
                    false => self.earlier.push(position),
                }
            } else if self.needed[position] != atom {
                let [old, new] =
                    [self.needed[position], atom].map(|atom| engine.in_entry_terms(position, atom));
                self.needed[position] = old.max(new);
            }
        }
        added
    }

    /// A wide domain's atom gets a literal only by being in a clause, so that their number stays small.
    #[inline]
    fn bump(&self, position: usize, engine: &mut Engine, activity: &mut Activity) {
        let (atom, state) = (self.needed[position], &mut engine.state);
        state.work += 12;
        match state.literals.find(atom, &state.domains) {
            Ok(literal) => activity.bump(literal),
            Err(_) if state.domains.all[atom.side.var()].is_word => activity.bump(state.literal(atom)),
            Err(_) => {}
        }
    }

    /// Notes that a learned clause was of use.
    #[inline]
    fn refresh(&self, cause: Cause, engine: &mut Engine) {
        if let Cause::Clause(clause) = cause
            && let Some(quality) = engine.clauses.quality(clause)
        {
            engine.clauses.set_quality(clause, Quality { last_use: self.conflicts, ..quality });
        }
    }
}
