//! The values that each variable may still take, and the trail that restores them.
//!
//! A domain that spans at most 64 values is one word of bits. A wider one is its bounds and a count of the
//! holes between them; the holes themselves are in `holes`, and cost nothing until the first one appears.

mod holes;
mod read;

use std::cell::Cell;

use crate::branchless::push_if;
use crate::variable::{Side, ValueSet};
use holes::Holes;

/// Room beyond one item for each variable, in the lists that grow with the depth.
pub(crate) const SPARE: usize = 64;

/// The part of a domain that search changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The lower bound of each side: the minimum, and minus the maximum.
    pub(crate) lower: [i64; 2],
    /// For a word domain, bit `i` stands for `base + i`. For a wide one, the number of holes.
    pub(crate) bits: u64,
}

impl Extent {
    #[inline]
    pub(crate) fn min(&self) -> i64 {
        self.lower[0]
    }

    #[inline]
    pub(crate) fn max(&self) -> i64 {
        -self.lower[1]
    }

    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.lower[0] + self.lower[1] == 0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub(crate) now: Extent,
    /// The first minimum.
    pub(crate) base: i64,
    saved_at: u32,
    pub(crate) is_word: bool,
    /// The kinds of change that anything listens to, and those not yet passed on. They live here because
    /// every change reads them.
    pub(crate) listeners: u8,
    pub(crate) pending: u8,
}

#[derive(Clone, Copy, Debug)]
struct Saved {
    extent: Extent,
    var: u32,
    saved_at: u32,
}

/// The current domain of every variable. Propagators and heuristics read it; only the engine writes it.
///
/// # Panics
/// Each method may panic if it is given a variable of another model.
#[derive(Debug, Default)]
pub struct Domains {
    pub(crate) all: Vec<Domain>,
    /// Each variable's first bounds.
    pub(crate) initial: Vec<(i64, i64)>,
    holes: Holes,
    trail: Vec<Saved>,
    level: u32,
    /// Variables that backtracking widened, kept only once a heuristic has asked for changes.
    pub(crate) restored: Vec<u32>,
    pub(crate) keeps_restored: Cell<bool>,
    /// The lowest level that backtracking has reached since heuristics were last told of changes.
    pub(crate) lowest_level: u32,
}

impl Domains {
    /// Makes room for `count` variables, and for one change to each. A list that doubles could take twice as much.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.all.reserve(count);
        self.initial.reserve(count);
        self.trail.reserve(count + SPARE);
    }

    /// Adds a variable over a set that is not empty.
    pub(crate) fn add(&mut self, values: &ValueSet) -> usize {
        let var = self.all.len();
        let (min, max) = values.bounds().unwrap_or_default();
        let is_word = max - min < 64;
        let mut bits = if is_word { u64::MAX >> (63 - (max - min)) } else { 0 };
        if !is_word {
            self.holes.add_variable(var);
        }
        for gap in values.gaps() {
            let width = gap.end().abs_diff(*gap.start()) + 1;
            if is_word {
                bits &= !(((1 << width) - 1) << (gap.start() - min));
            } else {
                self.holes.insert_range(var, (min, max), gap);
                bits += width;
            }
        }
        let now = Extent { lower: [min, -max], bits };
        self.all.push(Domain { now, base: min, saved_at: 0, is_word, listeners: 0, pending: 0 });
        self.initial.push((min, max));
        var
    }

    pub(crate) fn is_at_root(&self) -> bool {
        self.level == 0
    }

    #[inline]
    pub(crate) fn lower(&self, side: Side) -> i64 {
        self.all[side.var()].now.lower[side.end()]
    }

    #[inline(always)]
    pub(crate) fn has(&self, var: usize, value: i64) -> bool {
        let domain = &self.all[var];
        if domain.is_word {
            let bit = value.wrapping_sub(domain.base) as u64;
            return (bit < 64) & (domain.now.bits >> (bit % 64) & 1 == 1);
        }
        let inside = value.max(domain.now.min()).min(domain.now.max());
        (inside == value) & (domain.now.bits == 0 || !self.holes.contains(var, inside))
    }

    /// Whether `value` was taken from the inside of a wide domain, even if the bounds have passed it since.
    pub(crate) fn is_wide_hole(&self, var: usize, value: i64) -> bool {
        let (min, max) = self.initial[var];
        (min..=max).contains(&value) && self.holes.contains(var, value)
    }

    #[inline(always)]
    fn save(&mut self, var: usize) -> &mut Domain {
        let domain = &mut self.all[var];
        // Saved once per level: a later change at the same level has nothing new to restore.
        let saved_at = std::mem::replace(&mut domain.saved_at, self.level);
        push_if(
            &mut self.trail,
            Saved { extent: domain.now, var: var as u32, saved_at },
            saved_at != self.level,
        );
        domain
    }

    /// Narrows a word domain to `bits`, which are not 0.
    #[inline(always)]
    pub(crate) fn set_bits(&mut self, var: usize, bits: u64) {
        let domain = self.save(var);
        let (first, last) = (bits.trailing_zeros(), i64::from(bits.ilog2()));
        domain.now = Extent { lower: [domain.base + i64::from(first), -(domain.base + last)], bits };
    }

    /// Raises a side's lower bound to at least `value`, which is above it and within the other bound.
    #[inline(always)]
    pub(crate) fn raise(&mut self, side: Side, value: i64) {
        let var = side.var();
        let domain = &self.all[var];
        if domain.is_word {
            let kept = match side.is_negated() {
                false => u64::MAX << (value - domain.base),
                true => u64::MAX >> (63 + value + domain.base),
            };
            self.set_bits(var, domain.now.bits & kept);
        } else if domain.now.bits == 0 {
            self.save(var).now.lower[side.end()] = value;
        } else {
            self.raise_over_holes(side, value);
        }
    }

    fn raise_over_holes(&mut self, side: Side, value: i64) {
        let (var, old) = (side.var(), self.all[side.var()].now);
        let (bound, passed) = if side.is_negated() {
            let max = self.holes.previous_value(var, -value);
            (-max, max..=old.max())
        } else {
            let min = self.holes.next_value(var, value);
            (min, old.min()..=min)
        };
        let passed_holes = self.holes.count(var, passed);
        let now = &mut self.save(var).now;
        now.lower[side.end()] = bound;
        now.bits -= passed_holes;
    }

    /// Keeps only `value`, which is in the domain.
    #[inline]
    pub(crate) fn assign(&mut self, var: usize, value: i64) {
        let domain = self.save(var);
        let bits = if domain.is_word { 1 << (value - domain.base) } else { 0 };
        domain.now = Extent { lower: [value, -value], bits };
    }

    /// Removes `value`, which is in the domain with at least one other.
    #[inline(always)]
    pub(crate) fn remove(&mut self, var: usize, value: i64) {
        let domain = &self.all[var];
        if domain.is_word {
            self.set_bits(var, domain.now.bits & !(1 << (value - domain.base)));
        } else if value == domain.now.min() {
            self.raise(Side::positive(var), value + 1);
        } else if value == domain.now.max() {
            self.raise(Side::positive(var).opposite(), 1 - value);
        } else {
            self.save(var).now.bits += 1;
            self.holes.insert(var, self.initial[var], value);
        }
    }

    #[inline]
    pub(crate) fn push_level(&mut self) -> (u32, u32) {
        self.level += 1;
        (self.trail.len() as u32, self.holes.trail_len())
    }

    #[inline]
    pub(crate) fn undo(&mut self, (saved, holes): (u32, u32), level: u32) {
        let undone = &self.trail[saved as usize..];
        for entry in undone.iter().rev() {
            let domain = &mut self.all[entry.var as usize];
            domain.now = entry.extent;
            domain.saved_at = entry.saved_at;
        }
        if self.keeps_restored.get() {
            self.restored.extend(undone.iter().map(|entry| entry.var));
        }
        self.trail.truncate(saved as usize);
        self.holes.undo(holes);
        self.level = level;
        self.lowest_level = self.lowest_level.min(level);
    }

    #[inline]
    pub(crate) fn saved_since(&self, (saved, _): (u32, u32)) -> usize {
        self.trail.len() - saved as usize
    }

    /// The variables narrowed since the trail had this length.
    pub(crate) fn narrowed_since(&self, trail_len: usize) -> impl Iterator<Item = u32> + '_ {
        self.trail[trail_len..].iter().map(|entry| entry.var)
    }
}
