//! The implication graph: each inference since the root, with its cause. Only learning keeps it.
//!
//! It holds what happened to the domains. Any other true atom is traced to the entry that first made it true.

use rustc_hash::FxHashMap;

use crate::domain::{Domains, Extent};
use crate::variable::{Atom, Side, Test};

/// What an inference rests on, in the form that was cheapest to store.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Cause {
    /// A choice of the search.
    Decision,
    /// Nothing will ask: it holds at the root, or the engine keeps no graph.
    #[default]
    Unrecorded,
    /// A range of `ImplicationGraph::reasons`.
    Atoms {
        propagator: u32,
        start: u32,
        end: u32,
    },
    Lazy {
        propagator: u32,
        data: u64,
    },
    Unexplained {
        propagator: u32,
    },
    Clause(u32),
    /// This variable is fixed.
    Fixed(u32),
    /// The same bound, less `by`, holds for `from`.
    Shifted {
        from: Side,
        by: i64,
    },
    /// The bound moved on over missing values.
    Skipped,
    /// The two bounds met.
    Met,
    /// Every decision so far.
    Path,
}

const NONE: u32 = u32::MAX;
const HOLES: usize = 2;
const FIXED: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) atom: Atom,
    pub(crate) cause: Cause,
    /// For a bound, the one that it replaced.
    pub(crate) old_bound: i64,
    /// The entry before this one in its variable's chain of the same kind.
    previous: u32,
    /// An entry `leap_length` steps back in the chain. The lengths are skew-binary, so a search takes logarithmic time.
    leap: u32,
    leap_length: u32,
    pub(crate) level: u32,
}

#[derive(Clone, Copy, Debug)]
struct History {
    /// The newest entry for each bound, for a hole, and for the assignment.
    latest: [u32; 4],
    root: Extent,
    /// For a word domain, its start in `ImplicationGraph::removed_at`.
    removals: u32,
}

#[derive(Debug, Default)]
pub(crate) struct ImplicationGraph {
    pub(crate) entries: Vec<Entry>,
    pub(crate) reasons: Vec<Atom>,
    /// The cause of the last failure, and the atom that it could not make true.
    pub(crate) failure: (Cause, Option<Atom>),
    /// What holds at this level is treated as if it held at the root: it has no entries, and is in no clause.
    pub(crate) floor: usize,
    histories: Vec<History>,
    removed_at: Vec<u32>,
    removed_from_wide_at: FxHashMap<(usize, i64), u32>,
}

fn chain(atom: Atom) -> usize {
    match atom.test {
        Test::AtLeast => atom.side.end(),
        Test::NotEqual => HOLES,
        Test::Equal => FIXED,
    }
}

impl ImplicationGraph {
    pub(crate) fn start(&mut self, domains: &Domains) {
        let history = |root| History { latest: [NONE; 4], root, removals: NONE };
        self.histories = domains.all.iter().map(|domain| history(domain.now)).collect();
    }

    /// Takes the domain that `var` has now as its domain at the root.
    pub(super) fn reset_root(&mut self, var: usize, domains: &Domains) {
        self.histories[var].root = domains.all[var].now;
    }

    /// Logs that `atom` took its variable from `old` to its present domain.
    #[inline]
    pub(super) fn record(&mut self, atom: Atom, cause: Cause, old: &Extent, domains: &Domains, level: u32) {
        let var = atom.side.var();
        let now = domains.all[var].now;
        if level as usize <= self.floor {
            self.histories[var].root = now;
            return;
        }
        let mut reached = old.lower;
        if atom.test == Test::NotEqual {
            self.note_removal(var, atom.value, domains);
        }
        self.push(atom, cause, old.lower[atom.side.end()], level);
        if atom.test == Test::AtLeast {
            reached[atom.side.end()] = atom.value;
        }
        let follows = if atom.test == Test::Equal { Cause::Fixed(var as u32) } else { Cause::Skipped };
        for side in [Side::positive(var), Side::positive(var).opposite()] {
            if now.lower[side.end()] > reached[side.end()] {
                self.push(Atom::bound(side, now.lower[side.end()]), follows, reached[side.end()], level);
            }
        }
        // At either end of the first domain, a bound already says it.
        let (min, max) = domains.initial[var];
        if now.is_fixed() && atom.test != Test::Equal && min < now.min() && now.min() < max {
            self.push(Atom::new(Side::positive(var), Test::Equal, now.min()), Cause::Met, 0, level);
        }
    }

    #[inline]
    fn push(&mut self, atom: Atom, cause: Cause, old_bound: i64, level: u32) {
        let latest = &mut self.histories[atom.side.var()].latest[chain(atom)];
        let previous = std::mem::replace(latest, self.entries.len() as u32);
        let leaps = self
            .entries
            .get(previous as usize)
            .and_then(|near| Some((near, self.entries.get(near.leap as usize)?)));
        let (leap, leap_length) = match leaps {
            Some((near, far)) if near.leap_length == far.leap_length => (far.leap, 2 * far.leap_length + 1),
            _ => (previous, 1),
        };
        self.entries.push(Entry { atom, cause, old_bound, previous, leap, leap_length, level });
    }

    fn note_removal(&mut self, var: usize, value: i64, domains: &Domains) {
        let position = self.entries.len() as u32;
        if !domains.all[var].is_word {
            self.removed_from_wide_at.insert((var, value), position);
            return;
        }
        let (history, (min, max)) = (&mut self.histories[var], domains.initial[var]);
        if history.removals == NONE {
            history.removals = self.removed_at.len() as u32;
            self.removed_at.extend((min..=max).map(|_| NONE));
        }
        self.removed_at[history.removals as usize + (value - min) as usize] = position;
    }

    #[inline]
    pub(super) fn marks(&self) -> (u32, u32) {
        (self.entries.len() as u32, self.reasons.len() as u32)
    }

    pub(super) fn undo(&mut self, (entries, reasons): (u32, u32), domains: &Domains) {
        for entry in self.entries[entries as usize..].iter().rev() {
            let var = entry.atom.side.var();
            let history = &mut self.histories[var];
            history.latest[chain(entry.atom)] = entry.previous;
            if entry.atom.test == Test::NotEqual {
                let domain = &domains.all[var];
                match domain.is_word {
                    true => {
                        self.removed_at[(history.removals as i64 + entry.atom.value - domain.base) as usize] =
                            NONE
                    }
                    false => _ = self.removed_from_wide_at.remove(&(var, entry.atom.value)),
                }
            }
        }
        self.entries.truncate(entries as usize);
        self.reasons.truncate(reasons as usize);
    }

    /// The entry that first made a true atom true, or `None` if it holds at the root.
    #[inline]
    pub(crate) fn position(&self, atom: Atom, domains: &Domains) -> Option<usize> {
        match atom.test {
            Test::AtLeast => self.bound_position(atom.side, atom.value),
            Test::Equal => self.assignment_position(atom, domains),
            Test::NotEqual => self.removal_position(atom, domains),
        }
    }

    #[inline]
    fn bound_position(&self, side: Side, value: i64) -> Option<usize> {
        let mut position = self.histories[side.var()].latest[side.end()];
        loop {
            let entry = self.entries.get(position as usize)?;
            if entry.old_bound < value {
                return Some(position as usize);
            }
            let may_leap = self.entries.get(entry.leap as usize).is_some_and(|far| far.atom.value >= value);
            position = if may_leap { entry.leap } else { entry.previous };
        }
    }

    fn assignment_position(&self, atom: Atom, domains: &Domains) -> Option<usize> {
        match self.histories[atom.side.var()].latest[FIXED] {
            NONE if atom.value == domains.initial[atom.side.var()].0 => {
                self.bound_position(atom.side.opposite(), -atom.value)
            }
            NONE => self.bound_position(atom.side, atom.value),
            position => Some(position as usize),
        }
    }

    fn removal_position(&self, atom: Atom, domains: &Domains) -> Option<usize> {
        let (var, value) = (atom.side.var(), atom.value);
        let (domain, history) = (&domains.all[var], &self.histories[var]);
        if domain.is_word {
            let bit = value - domain.base;
            if !(0..64).contains(&bit) || history.root.bits >> bit & 1 == 0 {
                return None;
            }
            if history.removals != NONE && self.removed_at[history.removals as usize + bit as usize] != NONE {
                return Some(self.removed_at[history.removals as usize + bit as usize] as usize);
            }
        } else if history.latest[HOLES] != NONE
            && let Some(&position) = self.removed_from_wide_at.get(&(var, value))
        {
            return Some(position as usize);
        } else if domains.is_wide_hole(var, value) {
            return None;
        }
        match value < domain.now.min() {
            true => self.bound_position(atom.side, value + 1),
            false => self.bound_position(atom.side.opposite(), 1 - value),
        }
    }

    /// The lower bound of `side` just before the entry at `position`.
    #[inline]
    pub(crate) fn lower_before(&self, side: Side, position: usize, domains: &Domains) -> i64 {
        let mut bound = domains.lower(side);
        let mut at = self.histories[side.var()].latest[side.end()] as usize;
        while at >= position
            && let Some(entry) = self.entries.get(at)
        {
            let may_leap = entry.leap != NONE && entry.leap as usize >= position;
            (bound, at) = (entry.old_bound, if may_leap { entry.leap } else { entry.previous } as usize);
        }
        bound
    }

    /// The lower bound of `side` at the root.
    #[inline]
    pub(crate) fn root_lower(&self, side: Side) -> i64 {
        self.histories[side.var()].root.lower[side.end()]
    }

    /// The single values removed from `var` since the root and before `position`.
    pub(crate) fn removals_before(&self, var: usize, position: usize) -> impl Iterator<Item = Atom> + '_ {
        let mut at = self.histories[var].latest[HOLES] as usize;
        let chain = std::iter::from_fn(move || {
            let entry = self.entries.get(at)?;
            Some((std::mem::replace(&mut at, entry.previous as usize), entry.atom))
        });
        chain.filter(move |&(at, _)| at < position).map(|(_, atom)| atom)
    }
}
