//! Backtracking search. `tree` is depth-first search; `guide` asks the heuristics; `stack` holds the open choices.
//! `backjumping` has the tree searches that leave the depth-first order.

mod backjumping;
mod exact_cover;
mod exchange;
mod guide;
mod stack;
mod stats;
mod subproblem;
mod tree;

pub(crate) use backjumping::Backjumping;
pub(crate) use exact_cover::ExactCover;
pub(crate) use exchange::Exchange;
pub use guide::Stage;
pub(crate) use guide::{Guide, Plan};
pub(crate) use stack::Stack;
pub use stats::Stats;
pub use subproblem::Subproblem;
pub(crate) use tree::Tree;

use crate::{Solution, Stop};

/// What is asked about a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Query {
    /// Any one solution.
    First,
    /// Every solution.
    All,
    /// The number of solutions.
    Count,
    /// Ever better solutions, up to a best one.
    Best,
    /// Every best solution.
    AllBest,
}

impl Query {
    /// Whether one solution answers it, so that others may be passed over.
    pub(crate) fn seeks_one(self) -> bool {
        matches!(self, Self::First | Self::Best)
    }
}

/// Why a search has handed control back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    /// It has found a solution.
    Found(Solution),
    /// It has done its share of work for now.
    Paused,
    /// It has proved that there is no further solution, or when optimising no better one.
    Exhausted,
    /// It has reached a limit, and can't go on.
    Stopped(Stop),
}

/// All the searching that answers one query, run a little at a time.
pub(crate) trait Runner: Send {
    /// Searches until it has done about `work` more, or has something to report.
    fn advance(&mut self, work: u64) -> Turn;

    fn stats(&self) -> Stats;

    /// Ends any threads, so that the statistics are final.
    fn halt(&mut self) {}

    /// The estimated share of the search that is still to do, if there is an estimate.
    fn share_left(&self) -> Option<f64> {
        None
    }

    /// What a stopped search has left unexplored, if it can say.
    fn remaining(&self) -> Option<Vec<Subproblem>> {
        None
    }
}
