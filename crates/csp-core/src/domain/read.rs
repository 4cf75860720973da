//! The public questions about domains, which see through a variable's sign and offset.

use super::Domains;
use crate::variable::{Atom, IntVar, Test, ValueSet};

impl Domains {
    /// The least value of `x`.
    #[inline]
    pub fn min(&self, x: IntVar) -> i64 {
        self.lower(x.side) + x.offset
    }

    /// The greatest value of `x`.
    #[inline]
    pub fn max(&self, x: IntVar) -> i64 {
        x.offset - self.lower(x.side.opposite())
    }

    /// Whether `x` has one value left.
    #[inline]
    pub fn is_fixed(&self, x: IntVar) -> bool {
        self.all[x.index()].now.is_fixed()
    }

    /// The value of `x`, if it has one left.
    #[inline]
    pub fn value(&self, x: IntVar) -> Option<i64> {
        let now = &self.all[x.index()].now;
        now.is_fixed().then(|| now.lower[x.side.end()] + x.offset)
    }

    /// The number of values of `x`.
    #[inline]
    pub fn size(&self, x: IntVar) -> u64 {
        let domain = &self.all[x.index()];
        match domain.is_word {
            true => domain.now.bits.count_ones().into(),
            false => domain.now.max().abs_diff(domain.now.min()) + 1 - domain.now.bits,
        }
    }

    /// Whether `x` may take `value`.
    #[inline]
    pub fn contains(&self, x: IntVar, value: i64) -> bool {
        // A difference that wraps lands outside every domain, as the true one does.
        let shifted = value.wrapping_sub(x.offset);
        self.has(x.index(), if x.side.is_negated() { shifted.wrapping_neg() } else { shifted })
    }

    /// Whether `atom` holds for every value that is left. For "it can't hold", ask about `!atom`.
    #[inline(always)]
    pub fn holds(&self, atom: Atom) -> bool {
        match atom.test {
            Test::AtLeast => self.lower(atom.side) >= atom.value,
            Test::Equal => self.all[atom.side.var()].now.lower == [atom.value, -atom.value],
            Test::NotEqual => !self.has(atom.side.var(), atom.value),
        }
    }

    /// Sixty-four values at once: bit `i` tells whether `x` may take `from + i`.
    #[inline]
    pub fn bits(&self, x: IntVar, from: i64) -> u64 {
        let from = from.wrapping_sub(x.offset);
        match x.side.is_negated() {
            false => self.window(x.index(), from),
            true => self.window(x.index(), from.wrapping_add(63).wrapping_neg()).reverse_bits(),
        }
    }

    #[inline(always)]
    fn window(&self, var: usize, from: i64) -> u64 {
        let domain = &self.all[var];
        if domain.is_word {
            return match from.wrapping_sub(domain.base) {
                shift @ 0..64 => domain.now.bits >> shift,
                shift @ -63..0 => domain.now.bits << -shift,
                _ => 0,
            };
        }
        self.wide_window(var, from)
    }

    fn wide_window(&self, var: usize, from: i64) -> u64 {
        let domain = &self.all[var];
        let (first, last) = (domain.now.min().max(from), domain.now.max().min(from.saturating_add(63)));
        if first > last {
            return 0;
        }
        let holes = if domain.now.bits == 0 { 0 } else { self.holes.window(var, first) };
        (u64::MAX >> (63 - (last - first)) & !holes) << (first - from)
    }

    /// The least value of `x` above `value`.
    #[inline]
    pub fn next_value(&self, x: IntVar, value: i64) -> Option<i64> {
        if value >= self.max(x) {
            return None;
        }
        let from = (value + 1).max(self.min(x));
        Some(match self.bits(x, from) {
            0 if x.side.is_negated() => x.offset - self.holes.previous_value(x.index(), x.offset - from),
            0 => x.offset + self.holes.next_value(x.index(), from - x.offset),
            bits => from + i64::from(bits.trailing_zeros()),
        })
    }

    /// The greatest value of `x` below `value`.
    #[inline]
    pub fn previous_value(&self, x: IntVar, value: i64) -> Option<i64> {
        self.next_value(-x, value.saturating_neg()).map(|found| -found)
    }

    /// The values of `x`, in increasing order.
    #[inline]
    pub fn values(&self, x: IntVar) -> impl Iterator<Item = i64> + Clone + '_ {
        let mut from = self.min(x);
        let mut bits = self.bits(x, from);
        std::iter::from_fn(move || {
            if bits == 0 {
                from = self.next_value(x, from + 63)?;
                bits = self.bits(x, from);
            }
            let value = from + i64::from(bits.trailing_zeros());
            bits &= bits - 1;
            Some(value)
        })
    }

    /// The value of `x` that has `smaller` values below it.
    pub fn nth_value(&self, x: IntVar, mut smaller: u64) -> Option<i64> {
        if smaller < 64 {
            return self.values(x).nth(smaller as usize);
        }
        for range in self.value_set(x).ranges() {
            match smaller.checked_sub(range.end().abs_diff(*range.start()) + 1) {
                Some(left) => smaller = left,
                None => return Some(range.start() + smaller as i64),
            }
        }
        None
    }

    /// A copy of the domain of `x`, in time that grows with its holes and not with its width.
    pub fn value_set(&self, x: IntVar) -> ValueSet {
        let (sign, plain, offset) = x.parts();
        if self.all[x.index()].is_word {
            return self.values(x).collect();
        }
        let (mut ranges, mut next, max) = (Vec::new(), Some(self.min(plain)), self.max(plain));
        while let Some(first) = next {
            let last = self.holes.next_hole(x.index(), first, max).map_or(max, |hole| hole - 1);
            ranges.push(first..=last);
            next = self.next_value(plain, last);
        }
        ValueSet::from_ranges(ranges).transformed(sign, offset)
    }
}
