//! How far the search of each puzzle has come. All of this is stored: see `docs/stored-formats.md`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use csp_core::Stats;
use serde::{Deserialize, Serialize};

use super::TreeCount;
use super::tree::Shape;

/// How far the search of each puzzle has come. With serde, it is the `puzzles` of a stored checkpoint.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Saved(
    /// By the puzzle's position in its file. One that has not been started has no entry.
    pub(crate) BTreeMap<usize, Entry>,
);

impl Saved {
    /// The positions of the puzzles that have been started.
    pub fn puzzles(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.keys().copied()
    }

    /// How many puzzles have nothing left to search.
    pub fn finished(&self) -> usize {
        self.0.values().filter(|entry| entry.state.left() == 0).count()
    }

    /// How many parts are left to search.
    pub fn left(&self) -> u64 {
        self.0.values().map(|entry| entry.state.left()).sum()
    }

    /// The time spent.
    pub fn seconds(&self) -> f64 {
        self.0.values().map(|entry| entry.effort.seconds).sum()
    }
}

impl std::fmt::Debug for Saved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Saved").field("puzzles", &self.0.len()).field("left", &self.left()).finish()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) state: State,
    pub(crate) effort: Effort,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Pieces(PieceCount),
    Tree(TreeCount),
    Best(Incumbent),
}

impl State {
    /// How many parts are left to search.
    pub(crate) fn left(&self) -> u64 {
        match self {
            Self::Pieces(count) => count.left.iter().map(|range| range.end.saturating_sub(range.start)).sum(),
            Self::Tree(count) => count.left.len() as u64,
            Self::Best(best) => (!best.is_proved).into(),
        }
    }
}

/// A count by a dedicated method.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PieceCount {
    /// [`Pieces::numbering`](crate::Pieces::numbering).
    pub(crate) numbering: u32,
    pub(crate) pieces: u64,
    /// In order.
    pub(crate) left: Vec<Range<u64>>,
    pub(crate) tally: u128,
    /// How many pieces the tally is of. Files of the first release lack it.
    #[serde(default)]
    pub(crate) counted: u64,
}

impl PieceCount {
    /// `done` lies within one of the ranges that are left.
    pub(crate) fn add(&mut self, done: Range<u64>, tally: u128) {
        let at = self.left.partition_point(|range| range.end <= done.start);
        let rest = [self.left[at].start..done.start, done.end..self.left[at].end];
        self.left.splice(at..=at, rest.into_iter().filter(|range| !range.is_empty()));
        self.tally += tally;
        self.counted += done.end - done.start;
    }
}

/// What is known of an optimum.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Incumbent {
    pub(crate) variables: Shape,
    /// The best solution so far, and its objective.
    pub(crate) values: Option<Vec<i64>>,
    pub(crate) objective: Option<i64>,
    /// The same solution with its helper variables, in the model's order. It only saves a search when it is checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) witness: Vec<i64>,
    /// No solution is better than this.
    pub(crate) bound: Option<i64>,
    pub(crate) is_proved: bool,
}

/// The statistics of all calls so far.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Effort {
    pub(crate) seconds: f64,
    nodes: u64,
    failures: u64,
    dead_ends: u64,
    propagations: u64,
    checks: u64,
    restarts: u64,
    nogoods: u64,
}

impl Effort {
    pub(crate) fn plus(&self, stats: &Stats) -> Self {
        Self {
            seconds: self.seconds + stats.elapsed.as_secs_f64(),
            nodes: self.nodes + stats.nodes,
            failures: self.failures + stats.failures,
            dead_ends: self.dead_ends + stats.dead_ends,
            propagations: self.propagations + stats.propagations,
            checks: self.checks + stats.checks,
            restarts: self.restarts + stats.restarts,
            nogoods: self.nogoods + stats.nogoods,
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        stats.elapsed = Duration::try_from_secs_f64(self.seconds).unwrap_or_default();
        (stats.nodes, stats.failures, stats.dead_ends) = (self.nodes, self.failures, self.dead_ends);
        (stats.propagations, stats.checks) = (self.propagations, self.checks);
        (stats.restarts, stats.nogoods) = (self.restarts, self.nogoods);
        stats
    }
}
