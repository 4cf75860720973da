//! Estimates of the time and the memory that a batch needs. No count depends on them.

use super::join::BAND;
use super::parts::ROWS_PER_WORD;
use super::plan::{Batch, Plan};
use super::quartets::QUARTET;
use super::symmetries::{EVEN, ODD, lines};
use super::tree::SLOTS;
use super::vector::BYTES;

/// The most parts of any rows, over the mean: rows that are far apart rule out the least.
const SPREAD: f64 = 1.35;

/// In bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Memory {
    /// A batch's trees, which threads can share, with what they are grown from.
    pub trees: f64,
    pub thread: f64,
}

/// One colour's rows of one parity.
#[derive(Clone, Copy)]
struct Side {
    rows: usize,
    choices: usize,
    /// The sets of columns in use.
    sets: f64,
}

impl Side {
    /// The mean number of parts that fill one set of columns.
    fn parts_per_set(self) -> f64 {
        let (rows, choices) = (self.rows as f64, self.choices as f64);
        // Two queens share a diagonal with a chance of 4 / (3 * choices). The rest is fitted to crowded boards.
        let peaceful = 1.0 - (4.0 / 3.0 + 0.45 * (rows / choices).powi(3)) / choices;
        (1..=self.rows).map(|row| row as f64 * peaceful.max(0.5).powi(row as i32 - 1)).product()
    }

    fn parts(self) -> f64 {
        self.sets * self.parts_per_set()
    }

    /// The bytes of the two longest lists on the way to its parts.
    fn listing(self) -> f64 {
        let of_size = |rows: usize| {
            let sets = (0..rows).map(|i| (self.choices - i) as f64 / (i + 1) as f64).product();
            let words = if rows > ROWS_PER_WORD { 4.0 } else { 3.0 };
            4.0 * words * Self { rows, sets, ..self }.parts()
        };
        (1..=self.rows).map(|rows| of_size(rows - 1) + of_size(rows)).fold(0.0, f64::max)
    }
}

impl Plan {
    /// For each colour, its even rows and its odd rows.
    fn sides(&self, batch: &Batch) -> [[Side; 2]; 2] {
        let (n, layer) = (self.open.len(), &self.layers[batch.layer]);
        let sets = layer.columns_with(batch.last());
        [0, 1].map(|color| {
            [EVEN, ODD].map(|parity| {
                let white = layer.rows[parity][0].count_ones() as usize;
                let rows = if color == 0 { white } else { lines(n, parity) - white };
                Side { rows, choices: lines(n, parity ^ color).max(1), sets: sets[parity ^ color] as f64 }
            })
        })
    }

    /// The time that each of a batch's pieces takes, in about nanoseconds. Only the ratios matter.
    pub(super) fn work(&self, batch: &Batch) -> f64 {
        let of_color = |[even, odd]: [Side; 2]| {
            let quartets_per_set = even.parts_per_set() / QUARTET as f64 + 0.5;
            let blocks = batch.even_rows.len() as f64 * even.sets * quartets_per_set / SLOTS as f64 + 1.0;
            // The more parts a set has, the more diagonals its quartets share, and the fewer visits are left.
            let visits = odd.parts() * quartets_per_set.powf(-0.42).min(1.0);
            let (visit, flush, listing) = (0.8 + 0.5 * odd.rows as f64, 16.0, 3.0);
            blocks * (visit * visits + flush * (odd.sets + BYTES as f64)) + listing * odd.parts()
        };
        self.sides(batch).map(of_color).iter().sum()
    }

    /// The most that any of the batches with a piece that `is_wanted` needs.
    pub(crate) fn memory(&self, is_wanted: impl Fn(&std::ops::Range<u64>) -> bool) -> Memory {
        // A part takes a bit for each diagonal in its block, and 14 bytes while its tree is grown.
        let (in_block, in_seedling) = (self.open.len() as f64 / 4.0 * 1.1 + 1.0, 14.0);
        let (mut trees, mut thread) = (0.0f64, [0.0f64; 3]);
        for batch in self.batches.iter().filter(|batch| is_wanted(&batch.pieces)) {
            let (sheets, sides) = (batch.even_rows.len() as f64, self.sides(batch));
            let [white, black] = sides.map(|[even, _]| SPREAD * sheets * even.parts());
            trees = trees.max(in_block * (white + black) + in_seedling * white.max(black));
            for [even, odd] in sides {
                let listing = SPREAD * even.listing().max(odd.listing());
                // A band is three words a part, and the lists below it add up to about twice as much again.
                let walk = SPREAD * 36.0 * odd.sets.min(BAND as f64) * odd.parts_per_set();
                // Two tables of bytes, and their wraps.
                let tables = 4.0 * sheets * even.sets * odd.sets;
                thread
                    .iter_mut()
                    .zip([listing, walk, tables])
                    .for_each(|(most, need)| *most = need.max(*most));
            }
        }
        Memory { trees, thread: thread.iter().sum() }
    }
}
