//! Lists the placements of a half-board on a set of columns.
//!
//! A placement is an inner strip and an outer strip with complementary columns and no diagonal in common.
//! A strip's placements depend only on its own columns, so they are cached across pieces.

use super::MAX_N;
use super::layout::MAX_FREE_ROWS;
use crate::bits::ones;
use crate::simd::Lanes;

/// Set in every inner strip and in the padding of outer ones, so that padding pairs with nothing.
const PADDING: u64 = 1 << 63;
/// The placements that one cache may hold before it starts afresh.
const CACHED_PLACEMENTS: usize = 1 << 19;
const DIAGONALS: usize = 4 * MAX_N;

/// Gives a bit to each diagonal that two groups of rows share: at most 62. The likelier a clash on it, the
/// higher the bit.
pub(super) struct SharedDiagonals {
    bits: [u64; DIAGONALS],
}

impl SharedDiagonals {
    pub(super) fn new(open: &[u32; MAX_N], these: &[usize], those: &[usize]) -> Self {
        let squares_on_each = |rows: &[usize]| {
            let mut squares = [0u32; DIAGONALS];
            for &row in rows {
                ones(open[row]).flat_map(|column| Self::through(row, column)).for_each(|d| squares[d] += 1);
            }
            squares
        };
        let (these, those) = (squares_on_each(these), squares_on_each(those));
        let mut shared: Vec<_> = (0..DIAGONALS).filter(|&d| these[d] * those[d] > 0).collect();
        shared.sort_by_key(|&d| these[d] * those[d]);
        let mut bits = [0; DIAGONALS];
        shared.iter().enumerate().for_each(|(bit, &d)| bits[d] = 1 << bit);
        Self { bits }
    }

    pub(super) fn len(&self) -> u32 {
        self.bits.iter().map(|bit| bit.count_ones()).sum()
    }

    fn through(row: usize, column: usize) -> [usize; 2] {
        [row + column, 3 * MAX_N + row - column]
    }

    fn of_each_square(&self, row: usize) -> [u64; MAX_N] {
        std::array::from_fn(|column| Self::through(row, column).iter().map(|&d| self.bits[d]).sum())
    }
}

struct Row {
    open: u32,
    /// For each column, its diagonals that reach the half's other strip, and those that reach the other half.
    within: [u64; MAX_N],
    crossing: [u64; MAX_N],
}

/// Where the placements on a set of columns are.
#[derive(Clone, Copy)]
struct Slot {
    columns: u32,
    start: u32,
    end: u32,
}

/// No strip uses every column.
const VACANT: Slot = Slot { columns: u32::MAX, start: 0, end: 0 };

#[derive(Default)]
struct Placements {
    within: Vec<u64>,
    crossing: Vec<u64>,
}

impl Placements {
    /// Three-bitmask search. `held` is what the queens so far hold of `within` and `crossing`.
    fn extend(&mut self, rows: &[Row], columns: u32, left: u32, right: u32, held: (u64, u64)) {
        let [row, rest @ ..] = rows else { return self.push(held) };
        for column in ones(row.open & columns & !(left | right)) {
            let queen = 1 << column;
            let held = (held.0 | row.within[column], held.1 | row.crossing[column]);
            let (columns, left, right) = (columns ^ queen, (left | queen) << 1, (right | queen) >> 1);
            match rest {
                [last] => self.finish(last, columns, left | right, held),
                _ => self.extend(rest, columns, left, right, held),
            }
        }
    }

    /// Without a branch on whether the last column is free, which no processor can predict.
    #[inline(always)]
    fn finish(&mut self, row: &Row, queen: u32, attacked: u32, held: (u64, u64)) {
        let column = queen.trailing_zeros() as usize % MAX_N;
        let len = self.within.len() + usize::from(row.open & queen & !attacked != 0);
        self.push((held.0 | row.within[column], held.1 | row.crossing[column]));
        self.truncate(len);
    }

    #[inline(always)]
    fn push(&mut self, (within, crossing): (u64, u64)) {
        self.within.push(within);
        self.crossing.push(crossing);
    }

    #[inline(always)]
    fn truncate(&mut self, len: usize) {
        self.within.truncate(len);
        self.crossing.truncate(len);
    }
}

/// A few neighbouring rows, and a cache of their placements by set of columns.
#[derive(Default)]
struct Strip {
    rows: Vec<Row>,
    /// Open addressing, never much more than a quarter full. A `HashMap` here doubles the time of a count.
    slots: Vec<Slot>,
    used_slots: usize,
    placements: Placements,
}

impl Strip {
    fn reset(&mut self, rows: impl Iterator<Item = Row>) {
        self.rows = rows.collect();
        self.forget();
    }

    fn forget(&mut self) {
        self.slots.clear();
        self.slots.resize(1 << (4 + 5 * self.rows.len() / 2).min(16), VACANT);
        self.used_slots = 0;
        self.placements.truncate(0);
    }

    /// Makes room for the look-ups of one half.
    fn make_room(&mut self) {
        if self.placements.within.len() > CACHED_PLACEMENTS || self.used_slots > self.slots.len() / 4 {
            self.forget();
        }
    }

    #[inline(always)]
    fn find(&mut self, columns: u32, mark: u64, multiple: usize) -> Slot {
        let last = self.slots.len() - 1;
        let mut index = (columns.wrapping_mul(0x9e37_79b1) >> (last as u32).leading_zeros()) as usize;
        while self.slots[index].columns != columns {
            if self.slots[index].columns == VACANT.columns {
                self.fill(index, columns, mark, multiple);
                break;
            }
            index = (index + 1) & last;
        }
        self.slots[index]
    }

    #[cold]
    fn fill(&mut self, index: usize, columns: u32, mark: u64, multiple: usize) {
        let start = self.placements.within.len();
        self.placements.extend(&self.rows, columns, 0, 0, (mark, 0));
        while !self.placements.within.len().is_multiple_of(multiple) {
            self.placements.push((PADDING, 0));
        }
        self.slots[index] = Slot { columns, start: start as u32, end: self.placements.within.len() as u32 };
        self.used_slots += 1;
    }

    #[inline(always)]
    fn placements(&self, slot: Slot) -> (&[u64], &[u64]) {
        let range = slot.start as usize..slot.end as usize;
        (&self.placements.within[range.clone()], &self.placements.crossing[range])
    }
}

#[derive(Default)]
pub(super) struct Half {
    inner: Strip,
    outer: Strip,
    /// The ways to give some of the half's columns to the inner strip, as masks over those columns.
    shares: Vec<u16>,
    pairs: Vec<(Slot, Slot)>,
    words: Vec<u64>,
}

impl Half {
    /// `rows` go from the middle of the board outwards.
    pub(super) fn reset(&mut self, open: &[u32; MAX_N], rows: &[usize], crossing: &SharedDiagonals) {
        let (inner, outer) = rows.split_at(rows.len() / 2);
        let within = SharedDiagonals::new(open, inner, outer);
        let row = |&row: &usize| Row {
            open: open[row],
            within: within.of_each_square(row),
            crossing: crossing.of_each_square(row),
        };
        self.inner.reset(inner.iter().map(row));
        self.outer.reset(outer.iter().map(row));
        self.shares = (0..1 << rows.len()).filter(|s: &u16| s.count_ones() as usize == inner.len()).collect();
    }

    /// For each placement on `columns`, the diagonals that cross into the other half.
    pub(super) fn placements<L: Lanes>(&mut self, lanes: L, columns: u32) -> &mut [u64] {
        let len = lanes.enable(
            #[inline(always)]
            || {
                self.look_up::<L>(columns);
                self.pair(lanes)
            },
        );
        &mut self.words[..len]
    }

    #[inline(always)]
    fn look_up<L: Lanes>(&mut self, columns: u32) {
        // Turns a share into columns, four bits at a time.
        let mut spread = [[0; 16]; MAX_FREE_ROWS / 4];
        for (position, column) in ones(columns).enumerate() {
            let (table, bit) = (&mut spread[position / 4], 1 << (position % 4));
            (0..bit).for_each(|lower| table[bit + lower] = table[lower] | 1 << column);
        }
        self.inner.make_room();
        self.outer.make_room();
        self.pairs.clear();
        for &share in &self.shares {
            let nibble = |i: usize| spread[i][usize::from(share) >> (4 * i) & 15];
            let inner = nibble(0) | nibble(1) | nibble(2);
            let pair = (self.inner.find(inner, PADDING, 1), self.outer.find(columns ^ inner, 0, L::WIDE));
            self.pairs.push(pair);
        }
    }

    #[inline(always)]
    fn pair<L: Lanes>(&mut self, l: L) -> usize {
        let mut len = 0;
        for &(inner, outer) in &self.pairs {
            let (inner, outer) = (self.inner.placements(inner), self.outer.placements(outer));
            let most = len + inner.0.len() * outer.0.len() + L::WIDE;
            if self.words.len() < most {
                self.words.resize(most, 0);
            }
            let words = &mut self.words[..most];
            for (within, crossing) in outer.0.chunks_exact(L::WIDE).zip(outer.1.chunks_exact(L::WIDE)) {
                let (within, crossing) = (l.load(within), l.load(crossing));
                for (&inner_within, &inner_crossing) in inner.0.iter().zip(inner.1) {
                    let clashes = l.and(within, l.splat(inner_within));
                    let word = l.or(crossing, l.splat(inner_crossing));
                    len += l.keep_where_zero(clashes, word, &mut words[len..len + L::WIDE]);
                }
            }
        }
        len
    }
}
