//! The moves of a `circuit`. Each turns one tour into another, so the constraint itself is never checked.

use rand::Rng;

use super::network::Network;
use super::proposal::Move;

/// A longer stretch takes too long to turn around.
const LONGEST_REVERSAL: usize = 60;

pub(super) struct Tour {
    /// The cell of the first node's successor. The others' follow.
    first: usize,
    /// The nodes in the order in which they are visited, and the place of each there.
    order: Vec<usize>,
    places: Vec<usize>,
    /// Set when a move may have changed that order.
    pub(super) is_stale: bool,
}

impl Tour {
    pub(super) fn new(first: usize, count: usize) -> Self {
        Self { first, order: vec![0; count], places: vec![0; count], is_stale: true }
    }

    pub(super) fn refresh(&mut self, network: &mut Network) {
        if std::mem::take(&mut self.is_stale) {
            let mut node = 0;
            for (place, slot) in self.order.iter_mut().enumerate() {
                (*slot, self.places[node]) = (node, place);
                node = network.cells[self.first + node].value as usize;
            }
            network.work += 2 * self.order.len() as u64;
        }
    }

    /// A move after which `to` is next to `from`: a stretch is turned around (Croes, 1958), or put elsewhere (Or, 1976).
    pub(super) fn join(&self, from: usize, to: usize, random: &mut impl Rng) -> Option<Move> {
        let count = self.order.len();
        // Places are counted from `from`, and the last is `from` again.
        let node = |place: usize| self.order[(self.places[from] + place) % count];
        let arc = |tail: usize, head: usize| (self.first + node(tail), node(head) as i64);
        let reversed = |first: usize, last: usize| (first..last).map(move |place| arc(place + 1, place));
        let target = (self.places.get(to)? + count - self.places[from]) % count;
        if target < 2 {
            return None;
        }
        let length = random.random_range(0..3);
        Some(match random.random_range(0..6) {
            0 | 1 if target <= LONGEST_REVERSAL => {
                reversed(1, target).chain([arc(0, target), arc(1, target + 1)]).collect()
            }
            0 | 1 if (2..=LONGEST_REVERSAL).contains(&(count - target)) => {
                reversed(target + 1, count).chain([arc(target, count), arc(target + 1, 1)]).collect()
            }
            2 if target > length + 1 => {
                let first = target - length;
                reversed(first, target)
                    .chain([arc(0, target), arc(first, 1), arc(first - 1, target + 1)])
                    .collect()
            }
            // The stretch that ends at `from` goes before `to`.
            3 if target + length + 1 < count => {
                let first = count - length;
                [arc(0, target), arc(target - 1, first), arc(first - 1, 1)].into_iter().collect()
            }
            kind => {
                let last = if kind == 4 {
                    random.random_range(target..count)
                } else {
                    (target + length).min(count - 1)
                };
                [arc(0, target), arc(last, 1), arc(target - 1, last + 1)].into_iter().collect()
            }
        })
    }
}
