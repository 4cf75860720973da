//! What the searches for one query tell each other: the best solution, a lower bound, and short clauses.
//!
//! Every solution passes through here on its way out, and is checked here.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::Turn;
use crate::{Atom, IntVar, Model, ModelError, Solution, Stop};

/// A reader that falls further behind than this misses clauses, which costs it only speed.
const CLAUSES_KEPT: usize = 1 << 14;

#[derive(Default)]
struct Board {
    incumbent: Option<Solution>,
    /// Each clause with its author, and how many older ones were dropped.
    clauses: VecDeque<(usize, Vec<Atom>)>,
    dropped: usize,
    authors: usize,
}

pub(crate) struct Exchange {
    /// What is minimised, if anything.
    pub(crate) cost: Option<IntVar>,
    /// Any two solutions' costs differ by a multiple of this.
    pub(crate) step: i64,
    /// The model as stated and the given facts, if each solution is to be checked against them.
    definitions: Option<(Model, Vec<Atom>)>,
    /// The map back from presolve: each variable that it has removed, with what stands for it.
    pub(crate) aliases: OnceLock<Vec<(usize, IntVar)>>,
    pub(crate) error: OnceLock<ModelError>,
    /// The lower bound that cores give by themselves, which the relaxation is measured against.
    pub(crate) core_bound: AtomicI64,
    best: AtomicI64,
    lower_bound: AtomicI64,
    board: Mutex<Board>,
}

impl Exchange {
    pub(crate) fn new(cost: Option<IntVar>, step: i64, definitions: Option<(Model, Vec<Atom>)>) -> Self {
        let (aliases, error, board) = Default::default();
        Self {
            cost,
            step,
            definitions,
            aliases,
            error,
            core_bound: i64::MIN.into(),
            best: i64::MAX.into(),
            lower_bound: i64::MIN.into(),
            board,
        }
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
        self.cost.map_or(Atom::TRUE, |cost| cost.at_most(self.best() - self.step))
    }

    pub(crate) fn incumbent(&self) -> Option<Solution> {
        self.board().incumbent.clone()
    }

    /// Takes in a search's report. A solution comes out in the stated model's terms, unless a better one is known.
    pub(crate) fn receive(&self, turn: Turn) -> Turn {
        let Turn::Found(mut solution) = turn else { return turn };
        for &(var, stand_in) in self.aliases.get().into_iter().flatten() {
            if var.max(stand_in.index()) < solution.0.len() {
                solution.0[var] = solution.value(stand_in);
            }
        }
        match self.check(&solution) {
            Err(error) => Turn::Stopped(self.fail(error)),
            Ok(()) if self.keep_if_best(&solution) => Turn::Found(solution),
            Ok(()) => Turn::Paused,
        }
    }

    fn check(&self, solution: &Solution) -> Result<(), ModelError> {
        let Some((model, facts)) = &self.definitions else { return Ok(()) };
        model.check_solution(solution)?;
        match facts.iter().find(|&&fact| !solution.holds(fact)) {
            Some(fact) => Err(ModelError::WrongSolution(format!("the given fact {fact:?}"))),
            None => Ok(()),
        }
    }

    fn keep_if_best(&self, solution: &Solution) -> bool {
        let Some(cost) = self.cost.map(|cost| solution.value(cost)) else { return true };
        let mut board = self.board();
        let improves = cost < self.best.fetch_min(cost, Ordering::AcqRel);
        if improves {
            board.incumbent = Some(solution.clone());
        }
        improves
    }

    /// How a search ends that has met `error`. The first that is more than a limit is kept.
    pub(crate) fn fail(&self, error: ModelError) -> Stop {
        match error {
            ModelError::Stopped(stop) => stop,
            error => {
                self.error.get_or_init(|| error);
                Stop::Error
            }
        }
    }

    /// Notes that no solution that beats the best one costs less than `bound`.
    pub(crate) fn raise_lower_bound(&self, bound: i64) {
        self.lower_bound.fetch_max(bound, Ordering::AcqRel);
    }

    /// A cost that no solution beats.
    pub(crate) fn lower_bound(&self) -> Option<i64> {
        // In this order, since a bound may rest on the best cost at its time.
        let (bound, best) = (self.lower_bound.load(Ordering::Acquire), self.best());
        let rounded =
            || if best == i64::MAX { bound } else { best - (best - bound).max(0) / self.step * self.step };
        (bound != i64::MIN).then(rounded)
    }

    /// Whether the two bounds have met, so that the best solution is optimal.
    pub(crate) fn is_closed(&self) -> bool {
        let best = self.best();
        best != i64::MAX && self.lower_bound() == Some(best)
    }

    /// A number for a learner to sign its clauses with.
    pub(crate) fn new_author(&self) -> usize {
        let mut board = self.board();
        board.authors += 1;
        board.authors
    }

    /// Shares a clause that follows from the model and from the two bounds.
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
