//! Lists the placements of a half-board on a set of columns.
//!
//! A placement is an inner strip and an outer strip with complementary columns and no diagonal in common.
//! A strip's placements depend only on its own columns, so they are cached across pieces.

use super::MAX_N;
use super::layout::MAX_FREE_ROWS;
use super::words::Words;
use crate::bits::ones;
use crate::simd::Lanes;

/// The words that one cache may hold before it starts afresh.
const CACHED_WORDS: usize = 1 << 21;
/// The most that one half adds to it: 12 choose 6 sets of columns, each with 6! placements of four words.
const WORDS_OF_A_HALF: usize = 924 * 720 * 4;
const _: () = assert!(MAX_FREE_ROWS <= 12);
const MOST_SLOTS: usize = 1 << 16;
/// Set in the `within` of every inner placement, so that all of them clash with the padding of outer ones.
const INNER: u64 = 1;
const DIAGONALS: usize = 4 * MAX_N;

/// Gives a bit to each diagonal that two groups of rows share: at most 62.
pub(super) struct SharedDiagonals {
    bits: [u64; DIAGONALS],
}

impl SharedDiagonals {
    pub(super) fn new(open: &[u32; MAX_N], these: &[usize], those: &[usize]) -> Self {
        let reached_by = |rows: &[usize]| {
            let mut reached = [false; DIAGONALS];
            for &row in rows {
                ones(open[row]).flat_map(|column| Self::through(row, column)).for_each(|d| reached[d] = true);
            }
            reached
        };
        let (these, those, mut bits) = (reached_by(these), reached_by(those), [0; DIAGONALS]);
        (0..DIAGONALS).filter(|&d| these[d] && those[d]).zip(0..).for_each(|(d, bit)| bits[d] = 1 << bit);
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
struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Slot {
    columns: u32,
    span: Span,
}

/// No strip uses every column.
const VACANT: Slot = Slot { columns: u32::MAX, span: Span { start: 0, end: 0 } };

/// What some queens hold of a row's `within` and `crossing`.
type Held = (u64, u64);

/// Three-bitmask search.
fn place(rows: &[Row], columns: u32, left: u32, right: u32, held: Held, found: &mut Vec<Held>) {
    let [row, rest @ ..] = rows else { return found.push(held) };
    for column in ones(row.open & columns & !(left | right)) {
        let queen = 1 << column;
        let held = (held.0 | row.within[column], held.1 | row.crossing[column]);
        let (columns, left, right) = (columns ^ queen, (left | queen) << 1, (right | queen) >> 1);
        if let [last] = rest {
            // Without a branch on whether the last column is free, which no processor can predict.
            let column = columns.trailing_zeros() as usize % MAX_N;
            let len = found.len() + usize::from(last.open & columns & !(left | right) != 0);
            found.push((held.0 | last.within[column], held.1 | last.crossing[column]));
            found.truncate(len);
        } else {
            place(rest, columns, left, right, held, found);
        }
    }
}

/// A few neighbouring rows, and a cache of their placements by set of columns.
struct Strip {
    rows: Vec<Row>,
    /// Placements are stored as 32-bit words, in groups of this many: the low words of `within`, those of
    /// `crossing`, and then their high words if `is_wide`.
    group: usize,
    is_wide: bool,
    /// What a placement holds of `within` before its first queen.
    mark: u64,
    /// Open addressing, never much more than a quarter full.
    slots: Vec<Slot>,
    used_slots: usize,
    words: Words,
    found: Vec<Held>,
}

impl Strip {
    fn new(group: usize, mark: u64) -> Self {
        let (rows, slots, found) = Default::default();
        let words = Words::with_room(CACHED_WORDS + WORDS_OF_A_HALF);
        Self { rows, group, is_wide: false, mark, slots, used_slots: 0, words, found }
    }

    fn reset(&mut self, rows: impl Iterator<Item = Row>, is_wide: bool) {
        let was_unused = self.slots.is_empty();
        (self.rows, self.is_wide) = (rows.collect(), is_wide);
        if was_unused && self.rows.len() >= 5 {
            self.words.prefer_huge_pages();
        }
        self.forget();
    }

    fn forget(&mut self) {
        let slots = self.slots.len().max(1 << (4 + 5 * self.rows.len() / 2).min(14));
        self.slots.clear();
        self.slots.resize(slots, VACANT);
        self.used_slots = 0;
        self.words.clear();
    }

    /// Makes room for the look-ups of one half.
    fn make_room(&mut self) {
        let is_crowded = self.used_slots > self.slots.len() / 4;
        if is_crowded && self.slots.len() < MOST_SLOTS {
            self.slots.resize(MOST_SLOTS.min(4 * self.slots.len()), VACANT);
        }
        if self.words.len() > CACHED_WORDS || is_crowded {
            self.forget();
        }
    }

    #[inline(always)]
    fn find(&mut self, columns: u32) -> Span {
        let index = ((u64::from(columns.wrapping_mul(0x9e37_79b1)) * self.slots.len() as u64) >> 32) as usize;
        let slot = self.slots[index];
        if slot.columns == columns { slot.span } else { self.find_or_fill(index, columns) }
    }

    #[cold]
    fn find_or_fill(&mut self, mut index: usize, columns: u32) -> Span {
        while self.slots[index].columns != VACANT.columns {
            if self.slots[index].columns == columns {
                return self.slots[index].span;
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
        self.found.clear();
        place(&self.rows, columns, 0, 0, (self.mark, 0), &mut self.found);
        self.found.resize(self.found.len().next_multiple_of(self.group), (u64::MAX, 0));
        let (start, width) = (self.words.len(), if self.is_wide { 4 } else { 2 });
        let words = self.words.grow(width * self.found.len());
        for (words, group) in words.chunks_mut(width * self.group).zip(self.found.chunks(self.group)) {
            for (at, &(within, crossing)) in group.iter().enumerate() {
                (words[at], words[self.group + at]) = (within as u32, crossing as u32);
                if self.is_wide {
                    words[2 * self.group + at] = (within >> 32) as u32;
                    words[3 * self.group + at] = (crossing >> 32) as u32;
                }
            }
        }
        self.slots[index] =
            Slot { columns, span: Span { start: start as u32, end: self.words.len() as u32 } };
        self.used_slots += 1;
        self.slots[index].span
    }
}

pub(super) struct Half<L> {
    lanes: L,
    inner: Strip,
    outer: Strip,
    /// The ways to give some of the half's columns to the inner strip, as masks over those columns.
    shares: Vec<u16>,
    /// The placements of the inner and the outer strip, for each share where both have some.
    pairs: Vec<[Span; 2]>,
    /// The low and the high words of the placements, and then both together.
    parts: [Vec<u32>; 2],
    words: Vec<u64>,
}

impl<L: Lanes> Half<L> {
    pub(super) fn new(lanes: L) -> Self {
        let (inner, outer) = (Strip::new(1, INNER), Strip::new(L::NARROW, 0));
        Self {
            lanes,
            inner,
            outer,
            shares: Vec::new(),
            pairs: Vec::new(),
            parts: Default::default(),
            words: Vec::new(),
        }
    }

    /// `rows` go from the middle of the board outwards.
    pub(super) fn reset(&mut self, open: &[u32; MAX_N], rows: &[usize], crossing: &SharedDiagonals) {
        let (inner, outer) = rows.split_at(rows.len() / 2);
        let within = SharedDiagonals::new(open, inner, outer);
        let row = |&row: &usize| Row {
            open: open[row],
            within: within.of_each_square(row).map(|bits| bits << 1),
            crossing: crossing.of_each_square(row),
        };
        let is_wide = crossing.len().max(within.len() + 1) > 32;
        self.inner.reset(inner.iter().map(row), is_wide);
        self.outer.reset(outer.iter().map(row), is_wide);
        self.shares = (0..1 << rows.len()).filter(|s: &u16| s.count_ones() as usize == inner.len()).collect();
        self.pairs.resize(self.shares.len(), [VACANT.span; 2]);
    }

    /// For each placement on `columns`, the diagonals that cross into the other half.
    pub(super) fn placements(&mut self, columns: u32) -> &mut [u64] {
        let pairs = self.look_up(columns);
        loop {
            let (l, pairs) = (self.lanes, &self.pairs[..pairs]);
            let (strips, is_wide) = ([self.inner.words.all(), self.outer.words.all()], self.inner.is_wide);
            let ([low, high], words) = (&mut self.parts, &mut self.words);
            let found = if is_wide {
                l.enable(
                    #[inline(always)]
                    || pair::<L, true>(l, pairs, strips, low, high, words),
                )
            } else {
                l.enable(
                    #[inline(always)]
                    || pair::<L, false>(l, pairs, strips, low, high, words),
                )
            };
            if let Some(len) = found {
                return &mut self.words[..len];
            }
            // Fresh zeroed pages cost nothing until they are written, but each new start writes them again.
            let room = (2 * self.words.len()).max(1 << 18);
            (self.parts, self.words) = ([vec![0; room], vec![0; room]], vec![0; room]);
        }
    }

    /// Fills `pairs`, and says how many there are.
    #[inline(never)]
    fn look_up(&mut self, columns: u32) -> usize {
        // Turns a share into columns, four bits at a time.
        let mut spread = [[0; 16]; MAX_FREE_ROWS.div_ceil(4)];
        let mut rest = columns;
        for table in &mut spread {
            for bit in [1, 2, 4, 8] {
                let column = rest & rest.wrapping_neg();
                rest ^= column;
                (0..bit).for_each(|lower| table[bit + lower] = table[lower] | column);
            }
        }
        self.inner.make_room();
        self.outer.make_room();
        let mut len = 0;
        for &share in &self.shares {
            let nibble = |i: usize| spread[i][usize::from(share) >> (4 * i) & 15];
            let inner = nibble(0) | nibble(1) | nibble(2);
            let [inner, outer] = [self.inner.find(inner), self.outer.find(columns ^ inner)];
            self.pairs[len] = [inner, outer];
            len += usize::from((inner.start != inner.end) & (outer.start != outer.end));
        }
        len
    }
}

/// Writes a word for each inner and outer placement that fit together; `None` if there is no room.
/// `low` and `high` hold the halves of the words on the way.
#[inline(always)]
fn pair<L: Lanes, const IS_WIDE: bool>(
    l: L,
    pairs: &[[Span; 2]],
    [inners, outers]: [&[u32]; 2],
    low: &mut [u32],
    high: &mut [u32],
    words: &mut [u64],
) -> Option<usize> {
    let (high, last, mut len) = (&mut high[..low.len()], low.len().checked_sub(L::NARROW)?, 0);
    let width = if IS_WIDE { 4 } else { 2 };
    for [inner, outer] in pairs {
        let inners = &inners[inner.start as usize..inner.end as usize];
        for outer in outers[outer.start as usize..outer.end as usize].chunks_exact(width * L::NARROW) {
            let (within, crossing) = (l.load32(outer), l.load32(&outer[L::NARROW..]));
            let rest = &outer[(width - 2) * L::NARROW..];
            let (high_within, high_crossing) = (l.load32(rest), l.load32(&rest[L::NARROW..]));
            for inner in inners.chunks_exact(width) {
                if len > last {
                    return None;
                }
                let mut clashes = l.and32(within, l.splat32(inner[0]));
                if IS_WIDE {
                    clashes = l.or32(clashes, l.and32(high_within, l.splat32(inner[2])));
                }
                let (fitting, count) = l.select_zero32(clashes);
                l.compress32(fitting, l.or32(crossing, l.splat32(inner[1])), &mut low[len..]);
                if IS_WIDE {
                    l.compress32(fitting, l.or32(high_crossing, l.splat32(inner[3])), &mut high[len..]);
                }
                len += count;
            }
        }
    }
    let (words, low, high) = (&mut words[..len], &low[..len], &high[..len]);
    for at in 0..len {
        words[at] = u64::from(low[at]) | if IS_WIDE { u64::from(high[at]) << 32 } else { 0 };
    }
    Some(len)
}
