//! Finds a colour's halves: the pairs of an even-row part and an odd-row part with no diagonal in common.
//!
//! The two share no row and no column, so only diagonals matter. The odd-row parts go down the [tree](super::tree) of
//! the even-row parts, and each node drops those that hold its diagonals. What reaches a block goes through the
//! [sieve](super::sieve), which tests a part against the whole block at once.

use super::cluster::{Below, Node};
use super::list::List;
use super::parts::{KEY_BITS, Parts, ROWS_PER_WORD, Rows, key};
use super::sieve::Sieve;
use super::table::Table;
use super::tree::{Block, Tree};
use super::vector::BYTES;
use crate::simd::EightLanes;
use crate::stop::{Stop, Stopped};

/// The sets of columns that go down the tree together: as many as the rest of a key can number.
/// That also bounds the stretch of each line of the table that is in use, which keeps it in the cache.
pub(super) const BAND: usize = 1 << (32 - KEY_BITS);

pub(super) struct Join<L: EightLanes> {
    lanes: L,
    /// The odd-row parts that are left at each depth of the tree.
    lists: Vec<List>,
    sieve: Sieve<L>,
}

impl<L: EightLanes> Join<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self { lanes, lists: List::stack(), sieve: Sieve::new(lanes) }
    }

    /// Adds each half to `table`: in the line of its even-row part, at the columns of its part in the odd `rows`.
    pub(super) fn count_halves(
        &mut self,
        tree: &Tree,
        rows: &Rows,
        parts: &Parts<L>,
        table: &mut Table,
        stop: Stop,
    ) -> Result<(), Stopped> {
        let [rising, falling, picks @ ..] = &parts.words;
        let bands = parts.groups.len().div_ceil(BAND);
        let width = parts.groups.len().div_ceil(bands).next_multiple_of(BYTES);
        for (band, groups) in parts.groups.chunks(width).enumerate() {
            let (list, all) = (&mut self.lists[0], groups[0].start..groups[groups.len() - 1].end);
            list.resize(all.len(), rows.rows.len() > ROWS_PER_WORD);
            for (values, picks) in
                list.values.iter_mut().zip(picks).take(1 + usize::from(list.has_second_value))
            {
                values[..all.len()].copy_from_slice(&picks[all.clone()]);
            }
            let n = rows.n();
            self.lanes.enable(
                #[inline(always)]
                || {
                    let diagonals = rising[all.clone()].iter().zip(&falling[all.clone()]);
                    list.keys.iter_mut().zip(diagonals).for_each(|(to, (&up, &down))| *to = key(n, up, down));
                    for (columns, group) in (0..).zip(groups) {
                        let keys = &mut list.keys[group.start - all.start..group.end - all.start];
                        keys.iter_mut().for_each(|key| *key |= columns << KEY_BITS);
                    }
                },
            );
            let band = band * width / BYTES..(band * width + groups.len()).div_ceil(BYTES);
            let mut walk = Walk { lanes: self.lanes, rows, sieve: &mut self.sieve, table, band, stop };
            let (list, deeper) = self.lists.split_first_mut().expect("a list for each depth");
            walk.descend(tree, list, deeper)?;
        }
        Ok(())
    }
}

struct Walk<'a, L: EightLanes> {
    lanes: L,
    rows: &'a Rows<'a>,
    sieve: &'a mut Sieve<L>,
    table: &'a mut Table,
    /// The vectors in each line of the table that are for these sets of columns.
    band: std::ops::Range<usize>,
    stop: Stop<'a>,
}

impl<L: EightLanes> Walk<'_, L> {
    fn descend(
        &mut self,
        nodes: &[Node<Box<Block>>],
        list: &mut List,
        deeper: &mut [List],
    ) -> Result<(), Stopped> {
        let (spare, deeper) = deeper.split_first_mut().expect("a list for each depth");
        for node in nodes {
            self.stop.check()?;
            let left = if node.diagonals == 0 {
                &mut *list
            } else {
                spare.select::<L, false>(self.lanes, list, node.diagonals);
                &mut *spare
            };
            match &node.below {
                _ if left.len == 0 => {}
                Below::Nodes(nodes) => self.descend(nodes, left, deeper)?,
                Below::Leaf(block) => self.sieve.run(block, self.rows, left, self.table, self.band.clone()),
            }
        }
        Ok(())
    }
}
