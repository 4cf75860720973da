//! Tests odd-row parts against a block of even-row parts, and counts the halves. Most of the time goes here.
//!
//! 1. For each two odd rows, [`tabulate`] which of the block's parts survive each choice of two queens.
//! 2. Each odd-row part makes a [`visit`]. The AND of one entry of each table has a bit for each of its halves, so the
//!    bits set in a nibble are the halves that it makes with one quartet. They are added up by its set of columns.
//! 3. Those sums are transposed, so that each quartet's lie side by side, and [`flush`]ed into its line of the table.
//!
//! So halves are counted in bulk, and none is ever picked out.

use std::ops::Range;

use super::join::BAND;
use super::list::List;
use super::parts::{KEY_BITS, Rows};
use super::table::Table;
use super::tree::{Block, SLOTS, Slice, WIDTH};
use super::vector::{BYTES, Vector, transpose_bytes};
use crate::simd::EightLanes;

/// The most choices in a row, and the most rows in a part.
const MOST_LINES: usize = super::MAX_N.div_ceil(2);
const PAIRS: usize = MOST_LINES.div_ceil(2);

/// For each two rows, by their byte of a part's picks, the parts of the block that attack neither queen.
type Survivors = [[Slice; 256]; PAIRS];
/// For each set of columns, a byte for each quartet. A sum that has reached 255 may have lost some.
type Sums = [[Vector; SLOTS / BYTES]; BAND];

pub(super) struct Sieve<L> {
    lanes: L,
    survivors: Box<Survivors>,
    sums: Box<Sums>,
}

impl<L: EightLanes> Sieve<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self {
            lanes,
            survivors: Box::new([[Slice::default(); 256]; PAIRS]),
            sums: Box::new([Default::default(); BAND]),
        }
    }

    /// Adds the halves of `list` and `block` to the vectors of `band` in each line of the table.
    pub(super) fn run(
        &mut self,
        block: &Block,
        rows: &Rows,
        list: &List,
        table: &mut Table,
        band: Range<usize>,
    ) {
        tabulate(self.lanes, block, rows, &mut self.survivors);
        let (l, mut done, mut most) = (self.lanes, 0, list.len);
        while done < list.len {
            let (survivors, sums, parts) =
                (&*self.survivors, &mut *self.sums, done..list.len.min(done + most));
            match rows.rows.len().div_ceil(2) {
                ..=1 => visit::<L, 1>(l, survivors, list, parts.clone(), sums),
                2 => visit::<L, 2>(l, survivors, list, parts.clone(), sums),
                3 => visit::<L, 3>(l, survivors, list, parts.clone(), sums),
                4 => visit::<L, 4>(l, survivors, list, parts.clone(), sums),
                5 => visit::<L, 5>(l, survivors, list, parts.clone(), sums),
                6 => visit::<L, 6>(l, survivors, list, parts.clone(), sums),
                _ => visit::<L, PAIRS>(l, survivors, list, parts.clone(), sums),
            }
            let sums = &mut sums[..band.len() * BYTES];
            if has_full_byte(l, sums.as_flattened()) {
                // Rare. With fewer than 64 parts at a time, it can't happen.
                most /= 2;
            } else {
                flush(l, sums, &block.lines, table, band.start);
                done = parts.end;
            }
            sums.fill(Default::default());
        }
    }
}

fn tabulate<L: EightLanes>(l: L, block: &Block, rows: &Rows, tables: &mut Survivors) {
    // The one part that has no rows makes a half with each.
    tables[0][0] = block.all;
    l.enable(
        #[inline(always)]
        move || {
            let [mut firsts, mut seconds] = [[Slice::default(); MOST_LINES]; 2];
            for (pair, table) in rows.rows.chunks(2).zip(tables) {
                let &[first, second] = pair else {
                    return survivors_of_row(l, block, rows, pair[0], table);
                };
                survivors_of_row(l, block, rows, first, &mut firsts);
                survivors_of_row(l, block, rows, second, &mut seconds);
                for (entries, second) in table.chunks_exact_mut(rows.choices).zip(&seconds[..rows.choices]) {
                    for (entry, first) in entries.iter_mut().zip(&firsts) {
                        intersect(l, first, second, entry);
                    }
                }
            }
        },
    );
}

/// For each choice in `row`, the parts of the block that don't attack it.
#[inline(always)]
fn survivors_of_row<L: EightLanes>(l: L, block: &Block, rows: &Rows, row: usize, to: &mut [Slice]) {
    // From one choice to the next, the rising diagonal goes up by one and the falling one down.
    let ((rising, falling), [up, down]) = (block.free.split_at(rows.n()), rows.diagonals(row, 0));
    let free = rising[up..].iter().zip(falling[..=down].iter().rev());
    for (to, (rising, falling)) in to[..rows.choices].iter_mut().zip(free) {
        intersect(l, rising, falling, to);
    }
}

#[inline(always)]
fn intersect<L: EightLanes>(l: L, a: &Slice, b: &Slice, to: &mut Slice) {
    for vector in 0..WIDTH {
        l.store32(l.and32(l.load32(&a[vector].0), l.load32(&b[vector].0)), &mut to[vector].0);
    }
}

fn visit<L: EightLanes, const TABLES: usize>(
    l: L,
    survivors: &Survivors,
    list: &List,
    parts: Range<usize>,
    sums: &mut Sums,
) {
    /// Neighbours in the list add to the same sums, and would wait for each other. So this many stretches take turns.
    const TURNS: usize = 4;
    let words = [&list.keys, &list.values[0], &list.values[usize::from(TABLES > 4)]];
    let [keys, picks, later_picks] = words.map(|words| &words[parts.clone()]);
    l.enable(
        #[inline(always)]
        move || {
            let stretch = keys.len() / TURNS;
            let turns: [_; TURNS] = std::array::from_fn(|turn| {
                [keys, picks, later_picks].map(|words| &words[turn * stretch..][..stretch])
            });
            for at in 0..stretch {
                for [keys, picks, later_picks] in turns {
                    visit_one::<L, TABLES>(l, survivors, keys[at], [picks[at], later_picks[at]], sums);
                }
            }
            for at in TURNS * stretch..keys.len() {
                visit_one::<L, TABLES>(l, survivors, keys[at], [picks[at], later_picks[at]], sums);
            }
        },
    );
}

#[inline(always)]
fn visit_one<L: EightLanes, const TABLES: usize>(
    l: L,
    survivors: &Survivors,
    key: u32,
    picks: [u32; 2],
    sums: &mut Sums,
) {
    let byte = |word: u32, at: usize| (word >> (8 * at) & 255) as usize;
    let entries: [&Slice; TABLES] =
        std::array::from_fn(|table| &survivors[table][byte(picks[table / 4], table % 4)]);
    let sums = &mut sums[byte(key, KEY_BITS / 8)];
    for vector in 0..WIDTH {
        let mut halves = l.load32(&entries[0][vector].0);
        for entry in &entries[1..] {
            halves = l.and32(halves, l.load32(&entry[vector].0));
        }
        for (Vector(sum), more) in sums[2 * vector..].iter_mut().zip(l.count_nibbles(halves)) {
            l.store32(l.saturating_add8(l.load32(sum), more), sum);
        }
    }
}

fn has_full_byte<L: EightLanes>(l: L, vectors: &[Vector]) -> bool {
    l.enable(
        #[inline(always)]
        move || {
            let mut most = l.splat32(0);
            for Vector(vector) in vectors {
                most = l.max8(most, l.load32(vector));
            }
            l.equal8(most, l.splat32(u32::MAX)) != 0
        },
    )
}

/// Adds each quartet's sums to its line of the table, from the vector `first` on.
fn flush<L: EightLanes>(
    l: L,
    sums: &[[Vector; SLOTS / BYTES]],
    lines: &[u32; SLOTS],
    table: &mut Table,
    first: usize,
) {
    l.enable(
        #[inline(always)]
        move || {
            let mut table = table.adder();
            for (sixteen, lines) in lines.as_chunks::<16>().0.iter().enumerate() {
                for (across, sums) in (first..).zip(sums.as_chunks::<BYTES>().0) {
                    let by_quartet = transpose_bytes(l, |columns| &sums[columns][sixteen / 2], sixteen % 2);
                    for (&line, more) in lines.iter().zip(by_quartet) {
                        table.add(l, line as usize + across, more);
                    }
                }
            }
        },
    );
}
