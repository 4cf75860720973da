//! Arranges the parts in even rows so that most pairs need never be tested.
//!
//! Parts are put in [quartets](super::quartets), and those are [clustered](super::cluster) into blocks. If all the
//! parts below a node hold a diagonal, an odd-row part that holds it too can skip them all.

use super::cluster::{Clusterer, Node};
use super::list::List;
use super::parts::{Parts, key};
use super::quartets::{self, QUARTET};
use super::vector::{BYTES, Vector, transpose_bits};
use crate::bits::ones;
use crate::simd::EightLanes;
use crate::stop::{Stop, Stopped};

/// The vectors that make a [`Slice`].
pub(super) const WIDTH: usize = 2;
/// The quartets in a block: one for each nibble of a slice.
pub(super) const SLOTS: usize = 2 * BYTES * WIDTH;

/// A block that shares one more diagonal gets little over half the visits, so it may be that empty.
const FEWEST_SLOTS: usize = SLOTS * 3 / 4;

/// A set of a block's parts. The first 32 quartets are the low nibbles of the first vector, the next its high ones.
pub(super) type Slice = [Vector; WIDTH];

/// Up to [`SLOTS`] quartets, as bit slices.
pub(super) struct Block {
    pub all: Slice,
    /// For each rising diagonal and then each falling one, the parts that leave it free.
    pub free: Vec<Slice>,
    /// Where each quartet's line of the table starts.
    pub lines: [u32; SLOTS],
}

pub(super) type Tree = Vec<Node<Box<Block>>>;

struct Quartet {
    /// The rising and the falling diagonals that each part leaves free. A part that is missing leaves none.
    free: [[u32; QUARTET]; 2],
    line: u32,
    /// The central diagonals that they all hold.
    key: u32,
}

/// What a tree is grown from.
pub(super) struct Seedling {
    n: usize,
    quartets: Vec<Quartet>,
    lists: Vec<List>,
}

impl Seedling {
    pub(super) fn new(n: usize) -> Self {
        Self { n, quartets: Vec::new(), lists: List::stack() }
    }

    /// `line` says where the table counts the halves of each set of columns.
    pub(super) fn add<L: EightLanes>(
        &mut self,
        lanes: L,
        parts: &Parts<L>,
        line: impl Fn(usize) -> usize,
        stop: Stop,
    ) -> Result<(), Stopped> {
        let (n, [rising, falling, ..]) = (self.n, &parts.words);
        for (columns, group) in parts.groups.iter().enumerate() {
            let (rising, falling, line) =
                (&rising[group.clone()], &falling[group.clone()], line(columns) as u32);
            self.lists[0].number(rising.iter().zip(falling).map(|(&up, &down)| key(n, up, down)));
            let make_leaf = |keys: &[u32], places: &[u32]| {
                quartets::for_each(lanes, keys, |members| {
                    let mut quartet = Quartet { free: [[0; QUARTET]; 2], line, key: u32::MAX };
                    for (at, member) in (0..QUARTET).zip(ones(members)) {
                        let place = places[member] as usize;
                        (quartet.free[0][at], quartet.free[1][at]) = (!rising[place], !falling[place]);
                        quartet.key &= keys[member];
                    }
                    self.quartets.push(quartet);
                });
            };
            Clusterer { lanes, stop, most: quartets::MOST, fewest: quartets::MOST, make_leaf }
                .run(&mut self.lists)?;
        }
        Ok(())
    }

    pub(super) fn grow<L: EightLanes>(mut self, lanes: L, stop: Stop) -> Result<Tree, Stopped> {
        self.lists[0].number(self.quartets.iter().map(|quartet| quartet.key));
        let make_leaf = |_: &[u32], places: &[u32]| {
            block(lanes, self.n, places.iter().map(|&place| &self.quartets[place as usize]))
        };
        Clusterer { lanes, stop, most: SLOTS, fewest: FEWEST_SLOTS, make_leaf }.run(&mut self.lists)
    }
}

fn block<'a, L: EightLanes>(lanes: L, n: usize, quartets: impl Iterator<Item = &'a Quartet>) -> Box<Block> {
    // A part's word goes in its lane, in the vector that transposing turns into its bit.
    let (mut squares, mut lines) = ([[[Vector::default(); 32]; WIDTH]; 2], [0; SLOTS]);
    for (slot, quartet) in quartets.enumerate() {
        let (vector, nibble, byte) = (slot / BYTES / 2, slot / BYTES % 2, slot % BYTES);
        let in_word = if cfg!(target_endian = "big") { 3 - byte % 4 } else { byte % 4 };
        let first_bit = 8 * in_word + QUARTET * nibble;
        for (square, free) in squares.iter_mut().zip(quartet.free) {
            (0..QUARTET).for_each(|at| square[vector][first_bit + at].0[byte / 4] = free[at]);
        }
        lines[slot] = quartet.line;
    }
    squares.as_flattened_mut().iter_mut().for_each(|square| transpose_bits(lanes, square));
    let slice = |direction: usize, diagonal: usize| {
        std::array::from_fn(|vector| squares[direction][vector][diagonal])
    };
    let free = (0..2 * n).map(|diagonal| slice(diagonal / n, diagonal % n)).collect();
    // There is no diagonal n, so every part leaves it free.
    Box::new(Block { all: slice(0, n), free, lines })
}
