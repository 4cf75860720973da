//! How an optimisation went.

use serde::{Deserialize, Serialize};

/// So many moments are kept as they come. Of later ones, one is kept for each 2% of the time so far.
const KEPT_WHOLE: usize = 100;
const GROWTH: f64 = 1.02;

/// Where an optimisation stood, from some time on. The numbers are in its user's units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The time, on the clock of its run.
    pub seconds: f64,
    /// The objective of the best solution.
    pub objective: Option<f64>,
    /// A value that no solution beats.
    pub bound: Option<f64>,
}

/// Appends `item` to a list in the order of time. Where items come thick and fast, it takes the place of the last one,
/// so that the list stays short.
pub fn keep_sparse<T>(list: &mut Vec<T>, item: T, seconds: impl Fn(&T) -> f64) {
    if let [.., before, _] = &list[..]
        && list.len() > KEPT_WHOLE
        && seconds(&item) <= GROWTH * seconds(before)
    {
        list.pop();
    }
    list.push(item);
}
