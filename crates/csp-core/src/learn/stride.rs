//! While better solutions keep coming, asks for ever more, so that a wide objective is not walked one step at a time.

use crate::{Atom, Domains, IntVar};

/// A stride up to this long gains nothing over asking for the next value.
const SHORTEST: i64 = 3;

#[derive(Debug, Default)]
pub(crate) struct Stride(i64);

impl Stride {
    /// The bound on `cost` to try in the next run, given whether the last one found a better solution.
    pub(crate) fn next_target(&mut self, cost: IntVar, has_improved: bool, root: &Domains) -> Option<Atom> {
        let gap = root.max(cost) - root.min(cost);
        self.0 = if has_improved { (2 * self.0 + 1).min(gap / 2) } else { self.0 / 4 };
        (self.0 > SHORTEST).then(|| cost.at_most(root.max(cost) - self.0 / 2))
    }
}
