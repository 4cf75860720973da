//! What searches for one best or one first solution tell each other: bounds, the best solution, and short clauses.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Atom, IntVar, Solution};

/// A reader that falls further behind than this misses clauses, which costs it only speed.
const CLAUSES_KEPT: usize = 1 << 14;

#[derive(Default)]
struct Board {
    incumbent: Option<Solution>,
    /// Each clause with its author, and how many older ones were dropped.
    clauses: VecDeque<(usize, Vec<Atom>)>,
    dropped: usize,
}

pub(crate) struct Exchange {
    /// What is minimised, if anything.
    pub(crate) cost: Option<IntVar>,
    best: AtomicI64,
    /// No solution that is still to be found costs less.
    floor: AtomicI64,
    board: Mutex<Board>,
}

impl Exchange {
    pub(crate) fn new(cost: Option<IntVar>) -> Self {
        Self { cost, best: i64::MAX.into(), floor: i64::MIN.into(), board: Mutex::default() }
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The lowest cost so far; `i64::MAX` before the first solution.
    #[inline]
    pub(crate) fn best(&self) -> i64 {
        self.best.load(Ordering::Acquire)
    }

    /// The atom that every further solution must satisfy.
    pub(crate) fn improvement(&self) -> Atom {
        self.cost.map_or(Atom::TRUE, |cost| cost.at_most(self.best() - 1))
    }

    pub(crate) fn incumbent(&self) -> Option<Solution> {
        self.board().incumbent.clone()
    }

    /// Whether `solution` is worth reporting: there is no objective, or it is the best so far.
    pub(crate) fn offer(&self, solution: &Solution) -> bool {
        let Some(cost) = self.cost.map(|cost| solution.value(cost)) else { return true };
        let mut board = self.board();
        let improves = cost < self.best.fetch_min(cost, Ordering::AcqRel);
        if improves {
            board.incumbent = Some(solution.clone());
        }
        improves
    }

    pub(crate) fn raise_floor(&self, floor: i64) {
        self.floor.fetch_max(floor, Ordering::Relaxed);
    }

    /// A cost that no solution beats.
    pub(crate) fn floor(&self) -> Option<i64> {
        Some(self.floor.load(Ordering::Relaxed).min(self.best())).filter(|&floor| floor != i64::MIN)
    }

    /// Shares a clause that follows from the model and from [`Self::improvement`].
    pub(crate) fn publish(&self, author: usize, clause: Vec<Atom>) {
        let mut board = self.board();
        board.clauses.push_back((author, clause));
        if board.clauses.len() > CLAUSES_KEPT {
            board.clauses.pop_front();
            board.dropped += 1;
        }
    }

    /// The others' clauses that `reader` has not yet `read`.
    pub(crate) fn collect(&self, reader: usize, read: &mut usize) -> Vec<Vec<Atom>> {
        let board = self.board();
        let first =
            std::mem::replace(read, board.dropped + board.clauses.len()).saturating_sub(board.dropped);
        board.clauses.range(first..).filter(|entry| entry.0 != reader).map(|entry| entry.1.clone()).collect()
    }
}
