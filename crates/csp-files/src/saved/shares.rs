//! Deals the parts of a count out to units, and adds their results up again.

use std::collections::BTreeMap;

use super::{Entry, PieceCount, Saved, State, TreeCount};
use crate::Error;

impl Saved {
    /// Cuts the counts that are yet to start into shares for so many `units`. Each part goes to the unit that
    /// `dealer` names next.
    pub(crate) fn deal(self, units: usize, mut dealer: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut shares = vec![Self::default(); units];
        for (puzzle, Entry { state, effort }) in self.0 {
            for (unit, state) in deal(state, &mut dealer) {
                shares[unit].0.insert(puzzle, Entry { state, effort: effort.clone() });
            }
        }
        shares
    }

    /// Adds what a finished `share` of [`Job::cut`](crate::Job::cut) has counted.
    ///
    /// # Errors
    /// If it was counted by another method.
    pub fn add(&mut self, share: Self) -> Result<(), Error> {
        for (puzzle, entry) in share.0 {
            let Some(sum) = self.0.get_mut(&puzzle) else {
                self.0.insert(puzzle, entry);
                continue;
            };
            match (&mut sum.state, entry.state) {
                (State::Pieces(sum), State::Pieces(more)) => {
                    (sum.tally, sum.counted) = (sum.tally + more.tally, sum.counted + more.counted);
                }
                (State::Tree(sum), State::Tree(more)) => sum.count += more.count,
                _ => return Err(Error::failure("the units' results are of different kinds")),
            }
            sum.effort = sum.effort.plus(&entry.effort.stats());
        }
        Ok(())
    }
}

/// The nonempty shares of one puzzle's count, by unit.
fn deal(state: State, dealer: &mut impl Iterator<Item = usize>) -> Vec<(usize, State)> {
    fn hands<T>(
        items: impl Iterator<Item = T>,
        dealer: impl Iterator<Item = usize>,
    ) -> BTreeMap<usize, Vec<T>> {
        let mut hands = BTreeMap::<usize, Vec<T>>::new();
        items.zip(dealer).for_each(|(item, unit)| hands.entry(unit).or_default().push(item));
        hands
    }
    match state {
        State::Pieces(PieceCount { numbering, pieces, left, .. }) => {
            let share = |left| State::Pieces(PieceCount { numbering, pieces, left, tally: 0, counted: 0 });
            hands(left.into_iter(), dealer).into_iter().map(|(unit, left)| (unit, share(left))).collect()
        }
        State::Tree(TreeCount { variables, left, .. }) if !left.is_empty() => {
            let share = |left| State::Tree(TreeCount { variables: variables.clone(), left, count: 0 });
            hands(left.into_iter(), dealer).into_iter().map(|(unit, left)| (unit, share(left))).collect()
        }
        settled => vec![(0, settled)],
    }
}
