//! Conflict analysis: resolves back to the first unique implication point (Marques-Silva and Sakallah, 1996), then
//! drops the atoms that the rest imply (Sorensson and Biere, 2009).
//!
//! It works on positions in the log. A bound is explained only as strongly as it is needed.

use super::Audit;
use super::activity::Activity;
use crate::Atom;
use crate::engine::{Engine, Quality};
use crate::state::{Cause, POLL_INTERVAL};
use crate::variable::Test;

const DEEPEST_MINIMISATION: u32 = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mark {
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
    pub(super) backjump: usize,
    pub(super) glue: u32,
}

pub(super) enum Lesson {
    Nogood,
    /// The conflict needs no decision at all.
    Refuted,
    /// A limit came first.
    Interrupted,
}

#[derive(Default)]
pub(super) struct Analysis {
    /// For each position of the log, its mark and the strongest atom needed from it.
    marks: Vec<Mark>,
    needed: Vec<Atom>,
    marked: Vec<usize>,
    /// The nogood's positions below the conflict's level.
    earlier: Vec<usize>,
    reason: Vec<Atom>,
    /// For each level, the last conflict whose nogood touched it.
    touched_in: Vec<u32>,
    pub(super) conflicts: u32,
    pub(super) nogood: Nogood,
    pub(super) audit: Option<Box<Audit>>,
}

impl Analysis {
    /// Derives the nogood of the engine's conflict.
    pub(super) fn learn(&mut self, engine: &mut Engine, activity: &mut Activity) -> Lesson {
        self.reset(engine);
        self.conflicts = self.conflicts.wrapping_add(1);
        engine.explain_conflict(&mut self.reason);
        self.audit.iter_mut().for_each(|audit| audit.check(&self.reason, Atom::FALSE));
        self.refresh(engine.state.log.failure.0, engine);
        let state = &engine.state;
        let Some(mut position) =
            self.reason.iter().filter_map(|&atom| state.log.position(atom, &state.domains)).max()
        else {
            return Lesson::Refuted;
        };
        let level = state.log.entries[position].level;
        let mut open = self.absorb_reason(engine, level);
        let mut next_look = engine.state.work + POLL_INTERVAL;
        while open > 1 {
            if engine.state.work >= next_look {
                if engine.is_due_to_stop() {
                    return Lesson::Interrupted;
                }
                next_look = engine.state.work + POLL_INTERVAL;
            }
            self.bump(position, engine, activity);
            self.refresh(engine.state.log.entries[position].cause, engine);
            self.explain(position, self.needed[position], engine);
            open += self.absorb_reason(engine, level);
            open -= 1;
            position =
                self.marks[..position].iter().rposition(|&mark| mark == Mark::Covered).unwrap_or_default();
        }
        self.bump(position, engine, activity);
        (0..self.earlier.len()).for_each(|at| self.bump(self.earlier[at], engine, activity));
        self.minimise(engine);
        self.assemble(position, engine);
        self.audit.iter_mut().for_each(|audit| audit.check(&self.nogood.atoms, Atom::FALSE));
        Lesson::Nogood
    }

    /// The levels whose decisions imply the true `atom`.
    pub(super) fn decisions_behind(&mut self, atom: Atom, engine: &mut Engine) -> Vec<usize> {
        self.reset(engine);
        self.reason.push(atom);
        let (mut levels, mut end) = (Vec::new(), engine.state.log.entries.len());
        self.absorb_reason(engine, 0);
        while let Some(position) = self.marks[..end].iter().rposition(|&mark| mark == Mark::Covered) {
            let entry = engine.state.log.entries[position];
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
        let len = engine.state.log.entries.len().max(self.marks.len());
        self.marks.resize(len, Mark::Unseen);
        self.needed.resize(len, Atom::TRUE);
        self.touched_in.resize(self.touched_in.len().max(engine.state.level() + 1), 0);
        self.earlier.clear();
        self.reason.clear();
    }

    /// Appends to `reason`.
    #[inline]
    fn explain(&mut self, position: usize, needed: Atom, engine: &mut Engine) {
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
        let (log, mut added) = (&engine.state.log, 0);
        for atom in self.reason.drain(..) {
            let Some(position) = log.position(atom, &engine.state.domains) else { continue };
            if self.marks[position] == Mark::Unseen {
                (self.marks[position], self.needed[position]) = (Mark::Covered, atom);
                self.marked.push(position);
                match log.entries[position].level == level {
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

    fn minimise(&mut self, engine: &mut Engine) {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.iter().for_each(|&position| {
            self.touched_in[engine.state.log.entries[position].level as usize] = self.conflicts
        });
        earlier.retain(|&position| !self.is_implied(position, self.needed[position], 0, engine));
        self.earlier = earlier;
    }

    /// Whether `needed`, from the entry at `position`, follows from covered atoms before it.
    fn is_implied(&mut self, position: usize, needed: Atom, depth: u32, engine: &mut Engine) -> bool {
        let entry = &engine.state.log.entries[position];
        let is_cheap = !matches!(
            entry.cause,
            Cause::Decision | Cause::Lazy { .. } | Cause::Unexplained { .. } | Cause::Path
        );
        if !is_cheap
            || depth > DEEPEST_MINIMISATION
            || self.touched_in[entry.level as usize] != self.conflicts
        {
            return false;
        }
        let start = self.reason.len();
        self.explain(position, needed, engine);
        let is_implied = (start..self.reason.len()).all(|at| {
            let atom = self.reason[at];
            let Some(before) = engine.state.log.position(atom, &engine.state.domains) else { return true };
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

    fn assemble(&mut self, implication_point: usize, engine: &Engine) {
        let (needed, entries) = (&self.needed, &engine.state.log.entries);
        // Of several bounds on one side the latest is the strongest, and an assignment says it all.
        self.earlier.sort_unstable_by_key(|&position| {
            let atom = needed[position];
            (atom.side.var(), atom.test != Test::Equal, atom.test, atom.side, std::cmp::Reverse(atom.value))
        });
        self.earlier.dedup_by(|later, kept| needed[*kept].implies(needed[*later]));
        self.earlier.retain(|&position| !needed[implication_point].implies(needed[position]));
        self.earlier.sort_unstable_by(|a, b| b.cmp(a));
        let levels = self.earlier.iter().map(|&position| entries[position].level);
        self.nogood.backjump = levels.clone().next().unwrap_or(0) as usize;
        self.nogood.glue =
            1 + levels.fold((0, 0), |(count, last), level| (count + u32::from(level != last), level)).0;
        self.nogood.atoms.clear();
        self.nogood
            .atoms
            .extend([implication_point].iter().chain(&self.earlier).map(|&position| needed[position]));
    }
}
