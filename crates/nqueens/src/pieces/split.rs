//! The pieces of a search.

use crate::bits::ones;

/// Pieces that each fix the queens of a few rows. The constants here are part of the format.
pub(super) struct Split {
    /// Each row's choices; the first is the most significant digit of a piece's number.
    pub rows: Vec<(usize, Vec<usize>)>,
    /// How many solutions each one stands for, by the choice in the first of those rows.
    pub weights: Vec<u32>,
}

impl Split {
    /// Takes two rows or more in the order given, until there are `enough` pieces or what is left of each is small.
    pub(super) fn new(rows: impl Iterator<Item = (usize, u64)> + Clone, enough: u64) -> Self {
        const SMALL: u64 = 1 << 52;
        let (mut split, mut rest) = (Self { rows: Vec::new(), weights: Vec::new() }, rows);
        let size = |size: u64, (_, open): (usize, u64)| size.saturating_mul(open.count_ones().into());
        while split.rows.len() < 2 || split.len() < enough && rest.clone().fold(1, size) > SMALL {
            let Some((row, open)) = rest.next() else { break };
            split.rows.push((row, ones(open).collect()));
        }
        split
    }

    pub(super) fn len(&self) -> u64 {
        self.rows.iter().map(|(_, choices)| choices.len() as u64).product()
    }

    /// Passes each row and its choice to `fix`, and returns the piece's weight.
    pub(super) fn decode(&self, mut number: u64, mut fix: impl FnMut(usize, usize)) -> u128 {
        let mut digit = 0;
        for (row, choices) in self.rows.iter().rev() {
            (number, digit) = (number / choices.len() as u64, (number % choices.len() as u64) as usize);
            fix(*row, choices[digit]);
        }
        self.weights.get(digit).map_or(1, |&weight| weight.into())
    }
}
