//! Everything that backtracking restores. Every change to a domain is made here, and queued for whoever listens.
//!
//! Each change takes a `LEARN` flag at compile time. With it, the change and its cause go into the implication graph;
//! without it, that code does not exist.

mod cells;
mod implication_graph;
mod limits;
mod literals;

use std::collections::VecDeque;

use crate::branchless::push_if;
use crate::domain::{Domains, Extent};
use crate::variable::{Atom, Side, Test};
use cells::Cells;
pub use cells::{Cell, CellArray};
pub(crate) use implication_graph::{Cause, ImplicationGraph};
pub use limits::{Cancel, Stop};
pub(crate) use limits::{Limits, POLL_INTERVAL};
pub(crate) use literals::{Literal, Literals, canonical};

/// Propagation has found that no solution is left. Only a context can make one; pass it on with `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "return it, or the engine goes on as if nothing had failed"]
pub struct Conflict(pub(crate) ());

/// The bits of a domain's `listeners` and `pending`.
pub(crate) mod listen {
    /// Propagators, woken by: either side's lower bound, becoming fixed, any change.
    pub(crate) const LOWER: u8 = 1;
    pub(crate) const FIXED: u8 = 4;
    pub(crate) const ANY: u8 = 8;
    pub(crate) const PROPAGATORS: u8 = 15;
    /// Precedence edges from either side; not-equal edges; literals.
    pub(crate) const PRECEDES: u8 = 16;
    pub(crate) const DIFFERS: u8 = 64;
    pub(crate) const LITERALS: u8 = 128;
}

#[derive(Clone, Copy, Debug)]
struct Level {
    domains: (u32, u32),
    cells: u32,
    literals: u32,
    graph: (u32, u32),
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) domains: Domains,
    pub(crate) cells: Cells,
    pub(crate) literals: Literals,
    pub(crate) graph: ImplicationGraph,
    levels: Vec<Level>,
    /// Effort so far, in rough machine steps. It stands in for the clock wherever runs must repeat.
    pub(crate) work: u64,
    pub(crate) limits: Limits,
    /// Changes not yet passed on: to propagators, to not-equal edges, and to precedence edges.
    pub(crate) changed: Vec<u32>,
    pub(crate) fixed: Vec<u32>,
    pub(crate) raised: VecDeque<Side>,
}

impl State {
    #[inline]
    pub(crate) fn level(&self) -> usize {
        self.levels.len()
    }

    pub(crate) fn reserve_levels(&mut self, depth: usize) {
        self.levels.reserve(depth);
    }

    #[inline]
    pub(crate) fn push_level(&mut self) {
        self.levels.push(Level {
            domains: self.domains.push_level(),
            cells: self.cells.trail_len(),
            literals: self.literals.assignment.trail.len() as u32,
            graph: self.graph.marks(),
        });
    }

    /// Returns to `level`, which is below the current one.
    #[inline]
    pub(crate) fn backtrack(&mut self, level: usize) {
        let marks = self.levels[level];
        self.levels.truncate(level);
        // Making these changes was work too, and is cheapest to count here.
        self.work += 8
            * (self.domains.saved_since(marks.domains) + self.graph.entries.len() - marks.graph.0 as usize)
                as u64;
        self.domains.undo(marks.domains, level as u32);
        self.cells.undo(marks.cells);
        self.literals.undo(marks.literals, level as u32);
        if marks.graph != self.graph.marks() {
            self.graph.undo(marks.graph, &self.domains);
        }
    }

    /// The work so far, with that of the changes that backtracking has yet to count.
    pub(crate) fn effort(&self) -> u64 {
        self.work + 8 * (self.domains.saved_since((0, 0)) + self.graph.entries.len()) as u64
    }

    /// From the root, opens a level that learning treats as the root.
    pub(crate) fn raise_floor(&mut self) {
        self.push_level();
        self.graph.floor = 1;
    }

    /// Once search is back at the root, ends that. `narrowed` are the variables that had changed since.
    pub(crate) fn lower_floor(&mut self, narrowed: &[u32]) {
        self.graph.floor = 0;
        narrowed.iter().for_each(|&var| self.graph.reset_root(var as usize, &self.domains));
    }

    /// Where `level` starts on the domain trail.
    pub(crate) fn trail_start(&self, level: usize) -> usize {
        level.checked_sub(1).map_or(0, |below| self.levels[below].domains.0 as usize)
    }

    /// The literals that became true above `level`, which is below the current one.
    pub(crate) fn literals_above(&self, level: usize) -> &[Literal] {
        &self.literals.assignment.trail[self.levels[level].literals as usize..]
    }

    /// Forgets the changes that a failure left unannounced.
    #[inline]
    pub(crate) fn drop_pending(&mut self) {
        self.fixed.clear();
        while let Some(var) = self.changed.pop() {
            self.domains.all[var as usize].pending = 0;
        }
        while let Some(side) = self.raised.pop_back() {
            self.domains.all[side.var()].pending = 0;
        }
    }

    /// The literal of `atom`, made if need be. Without an implication graph, that may only happen at the root.
    pub(crate) fn literal(&mut self, atom: Atom) -> Literal {
        self.literals.find(atom, &self.domains).unwrap_or_else(|missing| {
            let made = self.literals.make(missing, &self.domains);
            self.domains.all[missing.side.var()].listeners |= listen::LITERALS;
            for (literal, fact) in [(made, missing), (!made, !missing)] {
                if self.domains.holds(fact) {
                    self.literals.set_late(literal, self.level_of(fact));
                }
            }
            if missing == canonical(atom, &self.domains) { made } else { !made }
        })
    }

    /// The level at which a true atom became true.
    pub(crate) fn level_of(&self, atom: Atom) -> u32 {
        let position = (self.level() > 0).then(|| self.graph.position(atom, &self.domains)).flatten();
        position.map_or(0, |position| self.graph.entries[position].level)
    }

    /// Makes `atom` true, unless it is already.
    #[inline]
    pub(crate) fn apply<const LEARN: bool>(&mut self, atom: Atom, cause: Cause) -> Result<(), Conflict> {
        if self.domains.holds(atom) { Ok(()) } else { self.change::<LEARN>(atom, cause) }
    }

    /// Makes `atom` true, which it is not yet.
    #[inline(always)]
    pub(crate) fn change<const LEARN: bool>(&mut self, atom: Atom, cause: Cause) -> Result<(), Conflict> {
        // A lazy reason must later be asked about the atom as its propagator spelt it.
        let respell = LEARN && !matches!(cause, Cause::Lazy { .. });
        let atom = if respell { canonical(atom, &self.domains) } else { atom };
        let domain = &self.domains.all[atom.side.var()];
        if !LEARN && domain.is_word && atom.test != Test::AtLeast {
            let at = atom.value.wrapping_sub(domain.base) as u64;
            let bit = u64::from(at < 64) << (at % 64);
            return self.narrow(
                atom.side.var(),
                domain.now.bits & if atom.test == Test::Equal { bit } else { !bit },
            );
        }
        match atom.test {
            Test::AtLeast => self.raise::<LEARN>(atom.side, atom.value, cause),
            Test::Equal => self.assign::<LEARN>(atom.side, atom.value, cause),
            Test::NotEqual => self.remove::<LEARN>(atom.side, atom.value, cause),
        }
    }

    pub(crate) fn raise<const LEARN: bool>(
        &mut self,
        side: Side,
        value: i64,
        cause: Cause,
    ) -> Result<(), Conflict> {
        let old = self.domains.all[side.var()].now;
        let upper = -old.lower[side.opposite().end()];
        if value > upper {
            return Err(self.fail::<LEARN>(cause, Some(Atom::bound(side, upper + 1))));
        }
        self.domains.raise(side, value);
        self.announce::<LEARN>(Atom::bound(side, value), cause, &old);
        Ok(())
    }

    fn assign<const LEARN: bool>(&mut self, side: Side, value: i64, cause: Cause) -> Result<(), Conflict> {
        let (atom, old) = (Atom::new(side, Test::Equal, value), self.domains.all[side.var()].now);
        if !self.domains.has(side.var(), value) {
            return Err(self.fail::<LEARN>(cause, Some(atom)));
        }
        self.domains.assign(side.var(), value);
        self.announce::<LEARN>(atom, cause, &old);
        Ok(())
    }

    fn remove<const LEARN: bool>(&mut self, side: Side, value: i64, cause: Cause) -> Result<(), Conflict> {
        let (atom, old) = (Atom::new(side, Test::NotEqual, value), self.domains.all[side.var()].now);
        if old.is_fixed() {
            return Err(self.fail::<LEARN>(cause, Some(atom)));
        }
        self.domains.remove(side.var(), value);
        let domain = &self.domains.all[side.var()];
        if !domain.is_word && domain.listeners & listen::LITERALS != 0 {
            self.literals.follow_hole(side.var(), value, &self.domains);
        }
        self.announce::<LEARN>(atom, cause, &old);
        Ok(())
    }

    /// Narrows a word domain to fewer `bits` in one step. Plain search only: the implication graph needs a cause for each value.
    #[inline(always)]
    pub(crate) fn narrow(&mut self, var: usize, bits: u64) -> Result<(), Conflict> {
        if bits == 0 {
            return Err(Conflict(()));
        }
        // In many puzzles, not-equal edges are all that listens.
        if self.domains.all[var].listeners == listen::DIFFERS {
            self.domains.set_bits(var, bits);
            push_if(&mut self.fixed, var as u32, bits & (bits - 1) == 0);
        } else {
            self.narrow_and_notify(var, bits);
        }
        Ok(())
    }

    #[inline(never)]
    fn narrow_and_notify(&mut self, var: usize, bits: u64) {
        let old = self.domains.all[var].now;
        self.domains.set_bits(var, bits);
        self.notify(var, &old);
    }

    #[inline]
    pub(crate) fn fail<const LEARN: bool>(&mut self, cause: Cause, atom: Option<Atom>) -> Conflict {
        if LEARN {
            self.graph.failure = (cause, atom);
        }
        Conflict(())
    }

    #[inline(always)]
    fn announce<const LEARN: bool>(&mut self, atom: Atom, cause: Cause, old: &Extent) {
        if LEARN {
            self.graph.record(atom, cause, old, &self.domains, self.levels.len() as u32);
        }
        self.notify(atom.side.var(), old);
    }

    /// Queues a change for whoever listens to its kind.
    #[inline(always)]
    fn notify(&mut self, var: usize, old: &Extent) {
        let domain = &mut self.domains.all[var];
        let is_fixed = u8::from(domain.now.is_fixed());
        if domain.listeners & listen::DIFFERS != 0 {
            push_if(&mut self.fixed, var as u32, is_fixed == 1);
        }
        if domain.listeners & !listen::DIFFERS == 0 {
            return;
        }
        let moved = u8::from(domain.now.lower[0] != old.lower[0])
            | u8::from(domain.now.lower[1] != old.lower[1]) << 1;
        let happened =
            (moved * (listen::LOWER | listen::PRECEDES)) | (is_fixed * listen::FIXED) | listen::ANY;
        let fresh = happened & domain.listeners & !domain.pending;
        let is_news = (fresh & listen::PROPAGATORS != 0) & (domain.pending & listen::PROPAGATORS == 0);
        push_if(&mut self.changed, var as u32, is_news);
        domain.pending |= fresh;
        if fresh & listen::PRECEDES != 0 {
            self.raised.push_back(Side::positive(var));
        }
        if fresh & listen::PRECEDES << 1 != 0 {
            self.raised.push_back(Side::positive(var).opposite());
        }
        if domain.listeners & listen::LITERALS != 0 {
            self.literals.follow(var, old, domain);
        }
    }
}
