//! Missing values inside wide domains: a slice of one shared bit set for medium spans, sparse ranges for huge ones.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

/// The widest span that gets bits.
const MEDIUM_SPAN: i64 = 1 << 16;
/// Once the shared set holds this many bits (128 MB), further domains are sparse.
const BIT_BUDGET: usize = 1 << 30;

#[derive(Clone, Copy, Debug)]
enum Place {
    Unused,
    /// A value's bit is at `value + shift`.
    Bits {
        shift: i64,
    },
    Sparse,
}

#[derive(Debug, Default)]
pub(super) struct Holes {
    places: Vec<Place>,
    bits: FixedBitSet,
    bits_used: usize,
    /// From a variable and the first value of a missing range to the range's last value.
    sparse: BTreeMap<(usize, i64), i64>,
    trail: Vec<(usize, i64)>,
}

impl Holes {
    /// Only wide variables are ever asked about, so a model of narrow ones pays nothing.
    pub(super) fn add_variable(&mut self, var: usize) {
        self.places.resize(var + 1, Place::Unused);
    }

    #[inline]
    fn place(&mut self, var: usize, (min, max): (i64, i64)) -> Place {
        if let Place::Unused = self.places[var] {
            self.places[var] = if max - min < MEDIUM_SPAN && self.bits_used < BIT_BUDGET {
                let shift = self.bits_used as i64 - min;
                self.bits_used += ((max - min) as usize + 1).next_multiple_of(64);
                // The spare word lets `window` read past a domain's end.
                if self.bits.len() < self.bits_used + 64 {
                    self.bits.grow(2 * self.bits_used + 64);
                }
                Place::Bits { shift }
            } else {
                Place::Sparse
            };
        }
        self.places[var]
    }

    /// Adds holes for good.
    pub(super) fn insert_range(&mut self, var: usize, span: (i64, i64), gap: RangeInclusive<i64>) {
        let (first, last) = gap.into_inner();
        match self.place(var, span) {
            Place::Bits { shift } => {
                self.bits.insert_range((first + shift) as usize..(last + shift + 1) as usize)
            }
            _ => _ = self.sparse.insert((var, first), last),
        }
    }

    /// Adds a hole that backtracking fills again.
    pub(super) fn insert(&mut self, var: usize, span: (i64, i64), value: i64) {
        match self.place(var, span) {
            Place::Bits { shift } => self.bits.insert((value + shift) as usize),
            _ => _ = self.sparse.insert((var, value), value),
        }
        self.trail.push((var, value));
    }

    #[inline]
    pub(super) fn trail_len(&self) -> u32 {
        self.trail.len() as u32
    }

    #[inline]
    pub(super) fn undo(&mut self, trail_len: u32) {
        while self.trail.len() > trail_len as usize
            && let Some((var, value)) = self.trail.pop()
        {
            match self.places[var] {
                Place::Bits { shift } => self.bits.remove((value + shift) as usize),
                _ => _ = self.sparse.remove(&(var, value)),
            }
        }
    }

    /// Sixty-four bits of the shared set, whose own blocks are as wide as a pointer.
    #[inline]
    fn word(&self, at: usize) -> u64 {
        let blocks = self.bits.as_slice();
        match usize::BITS {
            64 => blocks[at] as u64,
            _ => blocks[2 * at] as u64 | (blocks[2 * at + 1] as u64) << 32,
        }
    }

    fn sparse_range_around(&self, var: usize, value: i64) -> Option<(i64, i64)> {
        let (&(_, first), &last) = self.sparse.range((var, i64::MIN)..=(var, value)).next_back()?;
        (value <= last).then_some((first, last))
    }

    // Every query below is about values within the variable's first bounds.

    #[inline]
    pub(super) fn contains(&self, var: usize, value: i64) -> bool {
        match self.places[var] {
            Place::Unused => false,
            Place::Bits { shift } => self.bits.contains((value + shift) as usize),
            Place::Sparse => self.sparse_range_around(var, value).is_some(),
        }
    }

    /// Bit `i` tells whether `from + i` is a hole. Bits past the variable's span mean nothing.
    #[inline]
    pub(super) fn window(&self, var: usize, from: i64) -> u64 {
        match self.places[var] {
            Place::Unused => 0,
            Place::Bits { shift } => {
                let at = (from + shift) as usize;
                ((u128::from(self.word(at / 64 + 1)) << 64 | u128::from(self.word(at / 64))) >> (at % 64))
                    as u64
            }
            Place::Sparse => {
                let start = self.sparse_range_around(var, from).map_or(from, |range| range.0);
                self.sparse.range((var, start)..(var, from + 64)).fold(0, |window, (&(_, first), &last)| {
                    window | (u64::MAX << (first - from).max(0)) & (u64::MAX >> (from + 63 - last).max(0))
                })
            }
        }
    }

    /// The least value from `value` on that is no hole.
    pub(super) fn next_value(&self, var: usize, mut value: i64) -> i64 {
        if let Place::Sparse = self.places[var] {
            while let Some((_, last)) = self.sparse_range_around(var, value) {
                value = last + 1;
            }
            return value;
        }
        loop {
            let run = self.window(var, value).trailing_ones();
            value += i64::from(run);
            if run < 64 {
                return value;
            }
        }
    }

    /// The greatest value up to `value` that is no hole.
    pub(super) fn previous_value(&self, var: usize, mut value: i64) -> i64 {
        if let Place::Bits { shift } = self.places[var] {
            loop {
                let at = (value + shift) as usize;
                let run = (self.word(at / 64) << (63 - at % 64)).leading_ones() as usize;
                value -= run as i64;
                if run <= at % 64 {
                    return value;
                }
            }
        }
        while let Some((first, _)) = self.sparse_range_around(var, value) {
            value = first - 1;
        }
        value
    }

    /// The first hole after `value` and before `end`, neither of which is one.
    pub(super) fn next_hole(&self, var: usize, value: i64, end: i64) -> Option<i64> {
        if let Place::Sparse | Place::Unused = self.places[var] {
            return self.sparse.range((var, value)..(var, end)).next().map(|(key, _)| key.1);
        }
        let (from, window) =
            (value..end).step_by(64).map(|at| (at, self.window(var, at))).find(|w| w.1 != 0)?;
        Some(from + i64::from(window.trailing_zeros())).filter(|&hole| hole < end)
    }

    /// The number of holes in a range whose ends are none.
    pub(super) fn count(&self, var: usize, range: RangeInclusive<i64>) -> u64 {
        let (first, last) = range.into_inner();
        match self.places[var] {
            Place::Bits { .. } if last - first < 64 => {
                (self.window(var, first) & !(u64::MAX << (last - first))).count_ones().into()
            }
            Place::Bits { shift } => {
                self.bits.count_ones((first + shift) as usize..(last + shift) as usize) as u64
            }
            _ => {
                self.sparse.range((var, first)..=(var, last)).map(|(key, end)| end.abs_diff(key.1) + 1).sum()
            }
        }
    }
}
