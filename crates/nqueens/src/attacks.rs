//! Who attacks whom, on a board of any size.

use crate::{Square, Variant};

impl Variant {
    /// How far to either side a queen attacks the row that is `down` away, on a board of `n`: the rule of the
    /// puzzle. A distance may be listed twice.
    pub(crate) fn reach(self, n: usize, down: usize) -> [u32; 3] {
        let extra = match self {
            Variant::Toroidal => n - down,
            Variant::Superqueens if down <= 2 => 3 - down,
            _ => down,
        };
        [0, down as u32, extra as u32]
    }

    /// Whether queens on two different squares attack each other.
    pub(crate) fn attacks(self, n: usize, a: Square, b: Square) -> bool {
        a.row == b.row || self.reach(n, a.row.abs_diff(b.row) as usize).contains(&a.column.abs_diff(b.column))
    }

    /// The numbers of the column and the two diagonals through a square, each below `2 * n`.
    #[inline]
    pub(crate) fn lines_through(self, n: usize, square: Square) -> [usize; 3] {
        let (row, column) = (square.row as usize, square.column as usize);
        let wrap = |line: usize| if self == Variant::Toroidal && line >= n { line - n } else { line };
        [column, wrap(row + column), wrap(row + n - column)]
    }
}

/// A bit set that can be read a word at a time from any position, which `FixedBitSet` cannot.
#[derive(Clone)]
pub(crate) struct Bits(Vec<u64>);

impl Bits {
    pub(crate) fn new(len: usize) -> Self {
        Self(vec![0; len / 64 + 3])
    }

    #[inline]
    pub(crate) fn contains(&self, at: usize) -> bool {
        self.0[at / 64] >> (at % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn toggle(&mut self, at: usize) {
        self.0[at / 64] ^= 1 << (at % 64);
    }

    /// The 64 bits from `at` on.
    #[inline]
    pub(crate) fn window(&self, at: usize) -> u64 {
        ((u128::from(self.0[at / 64 + 1]) << 64 | u128::from(self.0[at / 64])) >> (at % 64)) as u64
    }
}

/// The columns and diagonals that some queens hold, no two of them the same one.
#[derive(Clone)]
pub(crate) struct HeldLines {
    n: usize,
    variant: Variant,
    pub columns: Bits,
    pub sums: Bits,
    pub differences: Bits,
}

impl HeldLines {
    pub(crate) fn new(n: usize, variant: Variant) -> Self {
        Self { n, variant, columns: Bits::new(n), sums: Bits::new(2 * n), differences: Bits::new(2 * n) }
    }

    #[inline]
    pub(crate) fn reach(&self, square: Square) -> bool {
        let [column, sum, difference] = self.variant.lines_through(self.n, square);
        self.columns.contains(column) | self.sums.contains(sum) | self.differences.contains(difference)
    }

    /// Adds a queen that they do not reach, or takes one away.
    #[inline]
    pub(crate) fn toggle(&mut self, queen: Square) {
        let [column, sum, difference] = self.variant.lines_through(self.n, queen);
        self.columns.toggle(column);
        self.sums.toggle(sum);
        self.differences.toggle(difference);
    }
}

/// In a list of each row's column, a row without a queen.
pub(crate) const EMPTY: u32 = u32::MAX;

/// The rows of `board` whose queens are a knight's move from `square`.
pub(crate) fn knights(board: &[u32], square: Square) -> impl Iterator<Item = usize> {
    [(-2, 1), (-1, 2), (1, 2), (2, 1)].into_iter().filter_map(move |(down, across)| {
        let row = (square.row as usize).checked_add_signed(down)?;
        (board.get(row)?.abs_diff(square.column) == across).then_some(row)
    })
}
