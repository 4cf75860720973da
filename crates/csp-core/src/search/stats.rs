//! What a search did.

use std::time::Duration;

/// The deepest level that `profile` records.
const LONGEST_PROFILE: usize = 1 << 20;

/// Counters of a search, summed over its threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Branches taken.
    pub nodes: u64,
    /// Branches refuted at once; with learning, conflicts.
    pub failures: u64,
    /// Choice points at which every branch was refuted at once.
    pub dead_ends: u64,
    /// Surviving nodes at each depth, the root included, for the first million depths.
    pub profile: Vec<u64>,
    /// Runs of propagators. Clauses and the kernel's edges are none.
    pub propagations: u64,
    /// Tests of a constraint's definition, without propagation and under forward checking.
    pub checks: u64,
    /// Solutions found, whether or not they were asked for in the end.
    pub solutions: u64,
    /// Returns to the root.
    pub restarts: u64,
    /// Clauses learned, and nogoods recorded at restarts.
    pub nogoods: u64,
    /// The propagators that the model became.
    pub propagators: u64,
    /// Effort in rough machine steps. Unlike time, it repeats exactly.
    pub work: u64,
    /// Time since the search was started.
    pub elapsed: Duration,
}

impl Stats {
    #[inline]
    pub(crate) fn note_survivor(&mut self, depth: usize) {
        match self.profile.get_mut(depth) {
            Some(count) => *count += 1,
            None if depth < LONGEST_PROFILE => {
                self.profile.resize(depth, 0);
                self.profile.push(1);
            }
            None => {}
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.nodes += other.nodes;
        self.failures += other.failures;
        self.dead_ends += other.dead_ends;
        self.profile.resize(self.profile.len().max(other.profile.len()), 0);
        self.profile.iter_mut().zip(&other.profile).for_each(|(count, more)| *count += more);
        self.propagations += other.propagations;
        self.checks += other.checks;
        self.solutions += other.solutions;
        self.restarts += other.restarts;
        self.nogoods += other.nogoods;
        self.propagators = self.propagators.max(other.propagators);
        self.work += other.work;
    }
}
