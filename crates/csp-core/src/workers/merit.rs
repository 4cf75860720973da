//! What workers judge their merit by.

/// A merit for the values below the first threshold, and then one from each threshold on.
pub(super) struct Steps<const N: usize>(pub(super) f64, pub(super) [(f64, f64); N]);

impl<const N: usize> Steps<N> {
    pub(super) fn at(&self, value: f64) -> f64 {
        self.1.iter().rfind(|step| step.0 <= value).map_or(self.0, |step| step.1)
    }
}

/// How a lower bound has risen: some of its values, each with the work that had been done by then.
#[derive(Default)]
pub(super) struct Rises(Vec<(f64, u64)>);

impl Rises {
    pub(super) fn note(&mut self, bound: f64, work: u64) {
        if self.0.last().is_none_or(|last| bound > last.0 && work > last.1 + last.1 / 64) {
            self.0.push((bound, work));
        }
    }

    /// The share of the gap to `best` that the bound has closed since `work`, to be where it is `now`.
    pub(super) fn closed_since(&self, work: u64, now: f64, best: Option<i64>) -> f64 {
        let then = self.0.get(self.0.partition_point(|rise| rise.1 <= work).saturating_sub(1));
        then.zip(best).map_or(0.0, |(&(then, _), best)| (now - then) / (best as f64 - then).max(1.0))
    }
}
