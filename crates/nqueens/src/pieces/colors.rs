//! The pieces of the colour counter: what their tallies hold, how much work they are, and the check of their sum.

use std::fmt;
use std::ops::Range;

use crate::Error;
use crate::color::{Plan, UNIT};

/// A tally is three sums side by side. From this bit up are the boards that a half turn fixes, and below it the
/// solutions, in [`UNIT`]s.
pub(super) const HALF_TURNS: u32 = 72;
/// From this bit up are those that a quarter turn fixes.
pub(super) const QUARTER_TURNS: u32 = 108;

/// The share of the work that finding those boards takes.
const TURNS_SHARE: f64 = 0.002;
/// Threads have trees of their own until those take this many bytes. Then they share them.
const TREE_BUDGET: f64 = 512e6;

pub(super) struct Tally {
    units: u128,
    pub half_turns: u128,
    pub quarter_turns: u128,
}

impl Tally {
    pub(super) fn unpack(tally: u128) -> Self {
        Self {
            units: tally % (1 << HALF_TURNS),
            half_turns: (tally % (1 << QUARTER_TURNS)) >> HALF_TURNS,
            quarter_turns: tally >> QUARTER_TURNS,
        }
    }

    pub(super) fn solutions(&self) -> u128 {
        self.units / u128::from(UNIT)
    }

    /// For all the pieces of an empty board. The test is Peter Allen Webb's.
    pub(super) fn check(&self) -> Result<SelfCheck, Error> {
        let (solutions, half_turns) = (self.solutions(), self.half_turns);
        if self.units.is_multiple_of(UNIT.into()) && solutions % 8 == half_turns % 8 {
            Ok(SelfCheck { solutions, half_turns })
        } else {
            Err(Error::FailedCheck { solutions, half_turns })
        }
    }
}

/// A test that a count has passed. A solution that no half turn fixes has eight images, so the count and the number
/// of those that one does fix are the same modulo 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelfCheck {
    /// All the solutions, even in a count up to symmetry.
    pub solutions: u128,
    /// The solutions that a half turn fixes, by a search of their own.
    pub half_turns: u128,
}

impl fmt::Display for SelfCheck {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { solutions, half_turns } = self;
        let rest = solutions % 8;
        write!(
            f,
            "all {solutions} boards, and the {half_turns} that a half turn fixes, are both {rest} modulo 8"
        )
    }
}

/// Pieces that share their trees.
struct Batch {
    pieces: Range<u64>,
    /// The share of the work that comes before its first piece, and that up to its end.
    work: Range<f64>,
}

pub(super) struct Colors {
    pub plan: Plan,
    /// After the plan's comes one for the boards that a turn fixes, which may be empty.
    batches: Vec<Batch>,
}

impl Colors {
    pub(super) fn new(open: &[u32], pieces_of_turns: u64) -> Self {
        let plan = Plan::new(open);
        let mut works: Vec<(Range<u64>, f64)> = plan.batches().collect();
        let of_plan: f64 = works.iter().map(|(_, work)| work).sum();
        // There is at least one piece, even if the board leaves the plan none.
        let last = plan.len()..(plan.len() + pieces_of_turns).max(1);
        works.extend((!last.is_empty()).then_some((last, TURNS_SHARE * of_plan + 1.0)));
        let (total, mut done) = (works.iter().map(|(_, work)| work).sum::<f64>(), 0.0);
        let batch = |(pieces, work): (Range<u64>, f64)| {
            done += work;
            Batch { pieces, work: (done - work) / total..done / total }
        };
        Self { batches: works.into_iter().map(batch).collect(), plan }
    }

    fn batch_of(&self, piece: u64) -> Option<&Batch> {
        self.batches.get(self.batches.partition_point(|batch| batch.pieces.end <= piece))
    }

    pub(super) fn end_of_batch(&self, piece: u64) -> u64 {
        self.batch_of(piece).map_or(u64::MAX, |batch| batch.pieces.end)
    }

    pub(super) fn share_before(&self, piece: u64) -> f64 {
        self.batch_of(piece).map_or(1.0, |Batch { pieces, work }| {
            work.start
                + (work.end - work.start) * (piece - pieces.start) as f64 / (pieces.end - pieces.start) as f64
        })
    }

    /// How many batches so many threads should work on at once, and the bytes that they then need.
    pub(super) fn teams_and_memory(&self, ranges: &[Range<u64>], threads: usize) -> (usize, u64) {
        let meets = |batch: &Range<u64>| {
            ranges.iter().any(|range| range.start.max(batch.start) < range.end.min(batch.end))
        };
        let memory = self.plan.memory(meets);
        let teams = ((TREE_BUDGET / memory.trees) as usize).clamp(1, threads);
        // The last of a team may be in one batch when the first begins the next.
        let trees = threads.min(2 * teams);
        (teams, (trees as f64 * memory.trees + threads as f64 * memory.thread) as u64)
    }
}
