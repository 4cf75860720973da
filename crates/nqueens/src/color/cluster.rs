//! Clusters a list by the diagonals that its members hold.
//!
//! The holders of the longest diagonal go below one node, and are clustered in turn. Then the holders of the next
//! among the rest, and so on, wherever there are enough to fill a leaf.

use super::list::List;
use super::parts::LONGEST_FIRST;
use crate::simd::Lanes;
use crate::stop::{Stop, Stopped};

pub(super) struct Node<Leaf> {
    /// The central diagonals that everything below holds, other than those of the nodes above.
    pub diagonals: u32,
    pub below: Below<Leaf>,
}

pub(super) enum Below<Leaf> {
    Nodes(Vec<Node<Leaf>>),
    Leaf(Leaf),
}

pub(super) struct Clusterer<'a, L, MakeLeaf> {
    pub lanes: L,
    pub stop: Stop<'a>,
    /// The most members of a leaf.
    pub most: usize,
    /// The fewest members of any leaf but the last.
    pub fewest: usize,
    /// Makes a leaf from its members' keys and values.
    pub make_leaf: MakeLeaf,
}

impl<L: Lanes, Leaf, MakeLeaf: FnMut(&[u32], &[u32]) -> Leaf> Clusterer<'_, L, MakeLeaf> {
    /// Empties the first of a [`List::stack`].
    pub(super) fn run(mut self, lists: &mut [List]) -> Result<Vec<Node<Leaf>>, Stopped> {
        let mut roots = self.cluster(lists, &LONGEST_FIRST, 0)?;
        if lists[0].len > 0 {
            roots.push(self.take_leaf(&mut lists[0], 0));
        }
        Ok(roots)
    }

    /// Makes nodes of the first list, whose members all hold `above`, and leaves it those that are too few for a leaf.
    /// The other lists are scratch space.
    fn cluster(
        &mut self,
        lists: &mut [List],
        untried: &[u8],
        above: u32,
    ) -> Result<Vec<Node<Leaf>>, Stopped> {
        let (list, deeper) = lists.split_first_mut().expect("a list for each depth");
        let mut nodes = Vec::new();
        for (rank, diagonal) in untried.iter().enumerate() {
            if list.len < self.fewest {
                break;
            }
            let diagonals = 1 << diagonal;
            if list.holders(self.lanes, diagonals) < self.fewest {
                continue;
            }
            self.stop.check()?;
            deeper[0].select::<L, true>(self.lanes, list, diagonals);
            list.retain_free(self.lanes, diagonals);
            let below = self.cluster(deeper, &untried[rank + 1..], above | diagonals)?;
            // The leftovers may yet fill a leaf with others.
            list.append(&deeper[0]);
            nodes.push(match <[_; 1]>::try_from(below) {
                Ok([only]) => Node { diagonals: only.diagonals | diagonals, ..only },
                Err(several) => Node { diagonals, below: Below::Nodes(several) },
            });
        }
        while list.len >= self.fewest {
            nodes.push(self.take_leaf(list, above));
        }
        Ok(nodes)
    }

    /// Makes a leaf of the last members of `list`.
    fn take_leaf(&mut self, list: &mut List, above: u32) -> Node<Leaf> {
        let taken = list.len.saturating_sub(self.most)..list.len;
        list.len = taken.start;
        let (keys, values) = (&list.keys[taken.clone()], &list.values[0][taken]);
        let shared = keys.iter().fold(u32::MAX, |shared, key| shared & key);
        Node { diagonals: shared & !above, below: Below::Leaf((self.make_leaf)(keys, values)) }
    }
}
