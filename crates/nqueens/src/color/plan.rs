//! Cuts the sum into numbered pieces. Stored counts depend on this numbering, and on the order of the sets.
//!
//! A *batch* is a few sets of even rows, which share their trees. A piece is a batch with one set of odd rows.

use std::ops::Range;

use super::symmetries::{self, EVEN, Layer, lines};
use crate::bits::low_bits;

pub(super) struct Batch {
    pub layer: usize,
    /// Places in the layer's list, rising.
    pub even_rows: Vec<usize>,
    /// One for each set of odd rows.
    pub pieces: Range<u64>,
}

impl Batch {
    /// The even rows that are in a term with the most other sets.
    pub(super) fn last(&self) -> usize {
        self.even_rows[self.even_rows.len() - 1]
    }
}

pub(crate) struct Plan {
    /// The open squares of each row.
    pub(super) open: Vec<u32>,
    pub(super) layers: Vec<Layer>,
    pub(super) batches: Vec<Batch>,
}

/// A larger batch makes a deeper tree, and lists the odd-row parts less often: 8 sets save an eighth of the time of 4.
/// But its trees take more memory, and longer to grow.
fn batch_size(n: usize, layer: &Layer) -> usize {
    let white = layer.rows[EVEN][0].count_ones() as usize;
    let most_even_rows = white.max(lines(n, EVEN) - white);
    match n {
        // So many rows have millions of parts.
        _ if most_even_rows >= 9 => 1,
        ..=19 => 16,
        // Each unit of work grows its trees again, and this board's units may last under a tenth of a second.
        21 => 4,
        20..=24 => 8,
        _ => 4,
    }
}

impl Plan {
    pub(crate) fn new(open: &[u32]) -> Self {
        let n = open.len();
        let is_empty = open.iter().all(|&squares| u64::from(squares) == low_bits(n));
        let layers = if is_empty { symmetries::reduced_layers(n) } else { symmetries::whole_layers(open) };
        let mut batches = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            let batch =
                |even_rows: &[usize]| Batch { layer: index, even_rows: even_rows.to_vec(), pieces: 0..0 };
            batches.extend(layer.even_rows().rchunks(batch_size(n, layer)).map(batch));
        }
        // Scattered by the golden ratio, any stretch of the batches is a fair sample of them all.
        let mut scattered: Vec<(u32, Batch)> = (0..).zip(batches).collect();
        scattered.sort_by_key(|(place, _)| place.wrapping_mul(0x9E37_79B9));
        let mut end = 0;
        let numbered = scattered.into_iter().map(|(_, batch)| {
            let start = end;
            end += layers[batch.layer].odd_rows_with(batch.last()) as u64;
            Batch { pieces: start..end, ..batch }
        });
        Self { open: open.to_vec(), batches: numbered.collect(), layers }
    }

    pub(crate) fn len(&self) -> u64 {
        self.batches.last().map_or(0, |batch| batch.pieces.end)
    }

    pub(super) fn batch_of(&self, piece: u64) -> usize {
        self.batches.partition_point(|batch| batch.pieces.end <= piece)
    }

    /// The pieces of each batch, and an estimate of their work.
    pub(crate) fn batches(&self) -> impl Iterator<Item = (Range<u64>, f64)> {
        let work = |batch: &Batch| self.work(batch) * (batch.pieces.end - batch.pieces.start) as f64;
        self.batches.iter().map(move |batch| (batch.pieces.clone(), work(batch)))
    }
}
