//! Cuts the count of a classic board into numbered pieces.
//!
//! Checkpoints store these numbers: any change to their meaning needs a new `Pieces::FORMAT`.
//!
//! A piece fixes the queen of an odd board's middle row, the set of columns of the top half, and on the
//! largest boards the queens of a band of rows on each side of the middle.

use std::ops::Range;

use super::MAX_N;
use crate::bits::{low_bits, ones};

/// The band leaves each half at most this many rows, which bounds the memory for its placements.
pub(super) const MAX_FREE_ROWS: usize = 12;

pub(crate) struct Layout {
    n: usize,
    /// The rows of each half outside the band.
    free: usize,
    binomials: [[u32; MAX_N / 2 + 1]; MAX_N + 1],
}

pub(super) struct Piece {
    /// For each row, the squares that the fixed queens' diagonals and the symmetry rule leave.
    pub open: [u32; MAX_N],
    /// The columns of the free rows.
    pub top_columns: u32,
    pub bottom_columns: u32,
    /// How many solutions each one in the piece stands for.
    pub weight: u32,
}

impl Layout {
    pub(crate) fn new(n: usize) -> Self {
        Self::with_free_rows(n, MAX_FREE_ROWS)
    }

    pub(super) fn with_free_rows(n: usize, most: usize) -> Self {
        let mut binomials = [[0; MAX_N / 2 + 1]; MAX_N + 1];
        for from in 0..=MAX_N {
            binomials[from][0] = 1;
            for take in 1..=from.min(MAX_N / 2) {
                binomials[from][take] = binomials[from - 1][take - 1] + binomials[from - 1][take];
            }
        }
        Self { n, free: most.min(n / 2), binomials }
    }

    pub(crate) fn len(&self) -> u64 {
        let off_centre = (self.n / 2).saturating_sub(1) as u64 * self.off_centre_sets();
        (off_centre + self.centred_sets()) * self.bands()
    }

    /// The free rows of the top and of the bottom, each from the middle outwards.
    pub(super) fn free_rows(&self) -> [Vec<usize>; 2] {
        [(0..self.free).rev().collect(), (self.n - self.free..self.n).collect()]
    }

    /// Column sets of an even board, or of an odd one with a queen on the centre square.
    fn centred_sets(&self) -> u64 {
        self.binomials[self.n & !1][self.n / 2].into()
    }

    /// Column sets for each other place of the middle row's queen.
    fn off_centre_sets(&self) -> u64 {
        if self.n % 2 == 1 && self.n > 1 { self.binomials[self.n - 2][self.n / 2 - 1].into() } else { 0 }
    }

    /// The ways to give columns to the rows of the band.
    fn bands(&self) -> u64 {
        (self.free as u64 + 1..=self.n as u64 / 2).product::<u64>().pow(2)
    }

    /// `None` if another piece stands for this one, or if its fixed queens attack each other.
    pub(super) fn piece(&self, number: u64) -> Option<Piece> {
        let (set, mut band) = (number / self.bands(), number % self.bands());
        let mut piece = match set.checked_sub(self.centred_sets()) {
            None => self.centred(set)?,
            Some(set) => self.off_centre(1 + set / self.off_centre_sets(), set % self.off_centre_sets()),
        };
        let mut fill = |rows: Range<usize>, mut columns: u32, open: &mut [u32; MAX_N]| {
            for row in rows {
                let choices = u64::from(columns.count_ones());
                let column = ones(columns).nth((band % choices) as usize)?;
                band /= choices;
                columns ^= 1 << column;
                (open[row] >> column & 1 == 1).then(|| self.close_diagonals(open, row, column))?;
            }
            Some(columns)
        };
        let (n, half) = (self.n, self.n / 2);
        piece.top_columns = fill(self.free..half, piece.top_columns, &mut piece.open)?;
        piece.bottom_columns = fill(n - half..n - self.free, piece.bottom_columns, &mut piece.open)?;
        Some(piece)
    }

    /// Mirroring and flipping map column sets to each other; one set stands for its orbit.
    fn centred(&self, rank: u64) -> Option<Piece> {
        let (n, middle) = (self.n, self.n / 2);
        let columns = low_bits(n) as u32 & !((n as u32 % 2) << middle);
        let top = self.subset(columns, middle, rank);
        let mirrored = top.reverse_bits() >> (32 - n);
        let orbit = [top, mirrored, columns ^ top, columns ^ mirrored];
        // Scrambled, so that the sets that stand for their orbits are spread evenly over the numbers.
        let scrambled = |set: u32| (set ^ set >> 7).wrapping_mul(0x9e37_79b1);
        if orbit.iter().any(|&set| scrambled(set) < scrambled(top)) {
            return None;
        }
        let mut open = self.empty_board();
        if n % 2 == 1 {
            self.close_diagonals(&mut open, middle, middle);
        }
        let weight = 4 / orbit.iter().filter(|&&set| set == top).count() as u32;
        Some(Piece { open, top_columns: top, bottom_columns: columns ^ top, weight })
    }

    /// Of a solution's eight images, exactly one has the middle row's queen left of the centre, and the
    /// middle column's queen above it and farther away. (At the same distance they would share a diagonal.)
    fn off_centre(&self, distance: u64, rank: u64) -> Piece {
        let middle = self.n / 2;
        let nearer = middle - distance as usize;
        let mut open = self.empty_board();
        self.close_diagonals(&mut open, middle, nearer);
        open[nearer..self.n].iter_mut().for_each(|row| *row &= !(1 << middle));
        let columns = low_bits(self.n) as u32 ^ 1 << middle ^ 1 << nearer;
        let top = self.subset(columns, middle - 1, rank);
        Piece { open, top_columns: top | 1 << middle, bottom_columns: columns ^ top, weight: 8 }
    }

    fn empty_board(&self) -> [u32; MAX_N] {
        std::array::from_fn(|row| if row < self.n { low_bits(self.n) as u32 } else { 0 })
    }

    fn close_diagonals(&self, open: &mut [u32; MAX_N], row: usize, column: usize) {
        let queen = 1u32 << column;
        for (other, squares) in open[..self.n].iter_mut().enumerate() {
            *squares &= !(queen << other.abs_diff(row) | queen >> other.abs_diff(row));
        }
    }

    /// The subset of `columns` with `size` members that has this rank in numeric order.
    fn subset(&self, columns: u32, mut size: usize, rank: u64) -> u32 {
        let (mut rank, mut rest, mut subset) = (rank as u32, columns, 0);
        while rest != 0 {
            let highest = 1 << rest.ilog2();
            rest ^= highest;
            let without = self.binomials[rest.count_ones() as usize][size];
            if rank >= without {
                (rank, size, subset) = (rank - without, size - 1, subset | highest);
            }
        }
        subset
    }
}
