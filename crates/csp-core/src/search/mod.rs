//! Backtracking search. `tree` is the loop; `guide` asks the heuristics; `stack` holds the open choices.
//! `detour` and `repair` are the other strategies.

mod detour;
mod exchange;
mod guide;
mod repair;
mod stack;
mod stats;
mod subproblem;
mod tree;

pub(crate) use detour::Detour;
pub(crate) use exchange::Exchange;
pub use guide::Stage;
pub(crate) use guide::{Guide, Plan};
pub(crate) use repair::Repair;
pub(crate) use stack::Stack;
pub use stats::Stats;
pub use subproblem::Subproblem;
pub(crate) use tree::Tree;

use crate::{Solution, Stop};

/// Why a search has handed control back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Found(Solution),
    /// Its share of work is spent.
    Paused,
    Exhausted,
    Stopped(Stop),
}

/// A search that can be run a little at a time, so that several can share a thread.
pub(crate) trait Search: Send {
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
