//! Counts classic boards by joining half-boards, after Evgeny Kluev.
//!
//! Once the columns of the top half are chosen, the bottom half has the rest, and the two meet only on
//! diagonals. So list each half's placements once, as a word of the diagonals that cross into the other half,
//! and count the pairs of words that share no bit. No solution is ever visited.
//!
//! - [`layout`] numbers the choices of columns, and weighs them by symmetry.
//! - [`half`] lists a half's placements by pairing quarter-height strips.
//! - [`join`] and [`sliced`] count the disjoint pairs.

mod half;
mod join;
mod layout;
mod sliced;
mod words;

pub(crate) use layout::Layout;

use crate::simd::Lanes;
use crate::stop::{Stop, Stopped};
use half::{Half, SharedDiagonals};
use join::Join;

/// A row is one 32-bit word.
pub(crate) const MAX_N: usize = 32;

/// One thread's buffers, and the strips that neighbouring pieces have in common.
pub(crate) struct Counter<'a, L: Lanes> {
    layout: &'a Layout,
    /// The open squares that `halves` were set up for.
    open: Option<[u32; MAX_N]>,
    crossing_bits: u32,
    halves: [Half<L>; 2],
    join: Join<'a, L>,
}

impl<'a, L: Lanes> Counter<'a, L> {
    pub(crate) fn new(lanes: L, layout: &'a Layout, stop: Stop<'a>) -> Self {
        let halves = [Half::new(lanes), Half::new(lanes)];
        Self { layout, open: None, crossing_bits: 0, halves, join: Join::new(lanes, stop) }
    }

    /// The solutions in a piece, with those that they stand for by symmetry.
    pub(crate) fn count(&mut self, number: u64) -> Result<u128, Stopped> {
        let Some(piece) = self.layout.piece(number) else { return Ok(0) };
        let [top, bottom] = &mut self.halves;
        if self.open != Some(piece.open) {
            let [top_rows, bottom_rows] = self.layout.free_rows();
            let crossing = SharedDiagonals::new(&piece.open, &top_rows, &bottom_rows);
            top.reset(&piece.open, &top_rows, &crossing);
            bottom.reset(&piece.open, &bottom_rows, &crossing);
            (self.open, self.crossing_bits) = (Some(piece.open), crossing.len());
        }
        let tops = top.placements(piece.top_columns);
        let bottoms = bottom.placements(piece.bottom_columns);
        let pairs = self.join.disjoint_pairs(tops, bottoms, self.crossing_bits)?;
        Ok(u128::from(pairs) * u128::from(piece.weight))
    }
}

#[cfg(test)]
mod tests;
