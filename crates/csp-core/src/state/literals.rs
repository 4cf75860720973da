//! Dense numbers for the atoms that clauses use, made on demand, with their truth kept in step with the domains.
//!
//! A clause then tests a literal by reading one byte, and an atom that no clause names costs nothing.

use std::ops::Not;

use crate::domain::{Domain, Domains, Extent};
use crate::variable::{Atom, Side, Test};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Literal(pub(crate) u32);

impl Literal {
    pub(crate) const TRUE: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The number that a literal shares with its negation.
    #[inline]
    pub(crate) fn pair(self) -> usize {
        self.index() >> 1
    }

    pub(crate) fn of_pair(pair: usize) -> Self {
        Self((pair as u32) << 1)
    }
}

impl Not for Literal {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

const AT_LEAST: usize = 0;
const EQUAL: usize = 1;

/// Where one variable's literals are. Both arrays hold `x >= v` first, then `x == v`.
#[derive(Clone, Copy, Debug, Default)]
struct Directory {
    /// For a word domain, the bits that have a literal.
    made: [u64; 2],
    /// One more than the start in `by_bit` (word domains) or the position in `by_value` (wide ones); 0 for none.
    place: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Assignment {
    is_true: Vec<bool>,
    pub(crate) trail: Vec<Literal>,
}

impl Assignment {
    #[inline]
    pub(crate) fn is_true(&self, literal: Literal) -> bool {
        self.is_true[literal.index()]
    }

    #[inline]
    fn set(&mut self, literal: Literal) {
        if !std::mem::replace(&mut self.is_true[literal.index()], true) {
            self.trail.push(literal);
        }
    }
}

#[derive(Debug)]
pub(crate) struct Literals {
    pub(crate) assignment: Assignment,
    atoms: Vec<Atom>,
    directories: Vec<Directory>,
    by_bit: Vec<[Literal; 2]>,
    by_value: Vec<[Vec<(i64, Literal)>; 2]>,
    /// Literals made after the level at which they became true, with that level.
    late: Vec<(Literal, u32)>,
    free: Vec<Literal>,
}

impl Default for Literals {
    fn default() -> Self {
        Self {
            assignment: Assignment { is_true: vec![true, false], trail: Vec::new() },
            atoms: vec![Atom::TRUE, Atom::FALSE],
            directories: Vec::new(),
            by_bit: Vec::new(),
            by_value: Vec::new(),
            late: Vec::new(),
            free: Vec::new(),
        }
    }
}

/// The one spelling of a fact that has two, as `x == 0` and `x <= 0` for a Boolean.
#[inline]
pub(crate) fn canonical(atom: Atom, domains: &Domains) -> Atom {
    if atom.test == Test::AtLeast {
        return atom;
    }
    let (min, max) = domains.initial[atom.side.var()];
    let bound = match atom.value {
        value if value == min => Atom::bound(atom.side.opposite(), -min),
        value if value == max => Atom::bound(atom.side, max),
        _ => return atom,
    };
    if atom.test == Test::Equal { bound } else { !bound }
}

impl Literals {
    /// Twice the number of pairs.
    pub(crate) fn len(&self) -> usize {
        self.atoms.len()
    }

    #[inline]
    pub(crate) fn atom(&self, literal: Literal) -> Atom {
        self.atoms[literal.index()]
    }

    /// The literal of `atom`, or else the atom, `x >= v` or `x == v`, whose pair of literals is missing.
    #[inline]
    pub(crate) fn find(&self, atom: Atom, domains: &Domains) -> Result<Literal, Atom> {
        let atom = canonical(atom, domains);
        let flipped = atom.test == Test::NotEqual || atom.side.is_negated();
        let plain = if flipped { !atom } else { atom };
        let (var, kind) = (plain.side.var(), usize::from(plain.test == Test::Equal));
        let (min, max) = domains.initial[var];
        let found = if plain.value <= min || plain.value > max {
            Literal(u32::from(!plain.accepts(min)))
        } else {
            let directory =
                self.directories.get(var).filter(|directory| directory.place != 0).ok_or(plain)?;
            let place = directory.place as usize - 1;
            if domains.all[var].is_word {
                let bit = (plain.value - min) as usize;
                if directory.made[kind] >> bit & 1 == 0 {
                    return Err(plain);
                }
                self.by_bit[place + bit][kind]
            } else {
                let list = &self.by_value[place][kind];
                list.get(position_from(list, plain.value))
                    .filter(|entry| entry.0 == plain.value)
                    .ok_or(plain)?
                    .1
            }
        };
        Ok(Literal(found.0 ^ u32::from(flipped)))
    }

    /// Makes the pair that `find` missed, with no truth value yet.
    pub(super) fn make(&mut self, atom: Atom, domains: &Domains) -> Literal {
        let literal = self.free.pop().unwrap_or_else(|| {
            self.atoms.extend([Atom::TRUE; 2]);
            self.assignment.is_true.extend([false; 2]);
            Literal(self.atoms.len() as u32 - 2)
        });
        self.atoms[literal.index()..][..2].copy_from_slice(&[atom, !atom]);
        let (var, kind) = (atom.side.var(), usize::from(atom.test == Test::Equal));
        self.directories.resize(domains.all.len(), Directory::default());
        let directory = &mut self.directories[var];
        if domains.all[var].is_word {
            let (min, max) = domains.initial[var];
            if directory.place == 0 {
                directory.place = self.by_bit.len() as u32 + 1;
                self.by_bit.extend((min..=max).map(|_| [Literal::TRUE; 2]));
            }
            directory.made[kind] |= 1 << (atom.value - min);
            self.by_bit[directory.place as usize - 1 + (atom.value - min) as usize][kind] = literal;
        } else {
            if directory.place == 0 {
                self.by_value.push(Default::default());
                directory.place = self.by_value.len() as u32;
            }
            let list = &mut self.by_value[directory.place as usize - 1][kind];
            list.insert(list.partition_point(|entry| entry.0 < atom.value), (atom.value, literal));
        }
        literal
    }

    /// Marks a new literal as true since `level`.
    pub(super) fn set_late(&mut self, literal: Literal, level: u32) {
        self.assignment.set(literal);
        self.late.push((literal, level));
    }

    /// Gives a value to each literal of `var` that its change from `old` has settled.
    #[inline]
    pub(super) fn follow(&mut self, var: usize, old: &Extent, domain: &Domain) {
        let (directory, now) = (&self.directories[var], &domain.now);
        let place = directory.place as usize - 1;
        if !domain.is_word {
            return follow_wide(&self.by_value[place], old, now, &mut self.assignment);
        }
        let mut settle = |kind: usize, bits: u64, flip: u32| {
            let mut bits = bits & directory.made[kind];
            while bits != 0 {
                let literal = self.by_bit[place + bits.trailing_zeros() as usize][kind];
                self.assignment.set(Literal(literal.0 ^ flip));
                bits &= bits - 1;
            }
        };
        let up_to = |value: i64| u64::MAX >> (63 - (value - domain.base));
        settle(AT_LEAST, up_to(now.min()) ^ up_to(old.min()), 0);
        settle(AT_LEAST, up_to(now.max()) ^ up_to(old.max()), 1);
        if directory.made[EQUAL] != 0 {
            settle(EQUAL, old.bits ^ now.bits, 1);
            settle(EQUAL, if now.is_fixed() { now.bits } else { 0 }, 0);
        }
    }

    /// Falsifies `var == value` for a hole in a wide domain, which its extent does not show.
    pub(super) fn follow_hole(&mut self, var: usize, value: i64, domains: &Domains) {
        if let Ok(literal) = self.find(Atom::new(Side::positive(var), Test::NotEqual, value), domains) {
            self.assignment.set(literal);
        }
    }

    #[inline]
    pub(super) fn undo(&mut self, trail_len: u32, level: u32) {
        let assignment = &mut self.assignment;
        for literal in &assignment.trail[trail_len as usize..] {
            assignment.is_true[literal.index()] = false;
        }
        assignment.trail.truncate(trail_len as usize);
        if !self.late.is_empty() {
            self.late.retain(|&(literal, since)| {
                if since <= level {
                    assignment.set(literal);
                }
                since < level
            });
        }
    }

    /// At the root, recycles the literals of wide domains that `is_used` rejects, so that their number is bounded.
    pub(crate) fn recycle(&mut self, is_used: impl Fn(Literal) -> bool) {
        self.assignment.trail.clear();
        self.late.clear();
        for list in self.by_value.iter_mut().flatten() {
            list.retain(|&(_, literal)| {
                if !is_used(literal) {
                    self.assignment.is_true[literal.index()..][..2].fill(false);
                    self.atoms[literal.index()..][..2].copy_from_slice(&[Atom::TRUE, Atom::FALSE]);
                    self.free.push(literal);
                }
                is_used(literal)
            });
        }
    }
}

/// The first entry from `value` on. Models often name every value, and then its place needs no search.
#[inline]
fn position_from(list: &[(i64, Literal)], value: i64) -> usize {
    let dense = list.first().map_or(0, |first| (value - first.0).max(0) as usize);
    match list.get(dense) {
        Some(entry) if entry.0 == value || dense == 0 => dense,
        _ => list.partition_point(|entry| entry.0 < value),
    }
}

fn follow_wide(lists: &[Vec<(i64, Literal)>; 2], old: &Extent, now: &Extent, assignment: &mut Assignment) {
    let mut settle = |kind: usize, first: i64, last: i64, flip: u32| {
        if first <= last {
            let from = &lists[kind][position_from(&lists[kind], first)..];
            for &(_, literal) in from.iter().take_while(|entry| entry.0 <= last) {
                assignment.set(Literal(literal.0 ^ flip));
            }
        }
    };
    settle(AT_LEAST, old.min() + 1, now.min(), 0);
    settle(AT_LEAST, now.max() + 1, old.max(), 1);
    if !lists[EQUAL].is_empty() {
        settle(EQUAL, old.min(), now.min() - 1, 1);
        settle(EQUAL, now.max() + 1, old.max(), 1);
        settle(EQUAL, now.max(), now.min(), 0);
    }
}
