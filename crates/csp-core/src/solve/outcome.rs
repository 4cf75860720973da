//! What a search reports.

use std::fmt;
use std::time::Duration;

use crate::{ModelError, Solution, Stats, Stop, Subproblem, ValueSet};

/// What is known of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It has a solution.
    Satisfiable,
    /// It has none.
    Unsatisfiable,
    /// The solution found is a best one.
    Optimal,
    /// The search stopped before it found out.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Satisfiable => "satisfiable",
            Self::Unsatisfiable => "unsatisfiable",
            Self::Optimal => "optimal",
            Self::Unknown => "unknown",
        })
    }
}

/// The kind of search that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Backtracking.
    Plain,
    /// Clause learning.
    Learning,
    /// Several [workers](crate::workers), sharing the effort.
    Free,
    /// Local search.
    Local,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Plain => "plain",
            Self::Learning => "learning",
            Self::Free => "free",
            Self::Local => "local",
        })
    }
}

/// The result of a search, or of its part so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What is known.
    pub verdict: Verdict,
    /// Whether the whole space was searched, so that `count` is exact.
    pub complete: bool,
    /// The solutions found; when optimising, the improving ones.
    pub count: u128,
    /// The answer of [`Solver::first`](crate::Solver::first), or the best solution of an optimisation.
    pub solution: Option<Solution>,
    /// When optimising, the objective's best value found, and a value that no solution beats.
    pub objective: Option<i64>,
    /// See `objective`.
    pub bound: Option<i64>,
    /// What ended the search early, if anything did.
    pub stop: Option<Stop>,
    /// With [`Stop::Error`], what went wrong. Whatever was reported before it stands.
    pub error: Option<ModelError>,
    /// After a count by plain search without restarts, what is left. [`Solver::within`](crate::Solver::within) resumes it.
    pub remaining: Option<Vec<Subproblem>>,
    /// What ran.
    pub method: Method,
    /// What it did.
    pub stats: Stats,
}

impl Outcome {
    /// How far from optimal the solution can be: the distance from `objective` to `bound`, as a share of the objective
    /// or of 1 if that is larger.
    pub fn gap(&self) -> Option<f64> {
        Some(gap(self.objective?, self.bound?))
    }
}

pub(super) fn gap(objective: i64, bound: i64) -> f64 {
    objective.abs_diff(bound) as f64 / objective.unsigned_abs().max(1) as f64
}

/// The result of [`Solver::propagate`](crate::Solver::propagate).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pruned {
    /// The values left to each variable that was asked about, unless propagation failed or was stopped.
    pub domains: Option<Vec<ValueSet>>,
    /// What ended propagation early, if anything did.
    pub stop: Option<Stop>,
    /// What it did.
    pub stats: Stats,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// Time since the start.
    pub elapsed: Duration,
    /// Solutions so far.
    pub count: u128,
    /// Branches so far.
    pub nodes: u64,
    /// The best value of the objective so far.
    pub objective: Option<i64>,
    /// A value of the objective that no solution beats.
    pub bound: Option<i64>,
    /// An estimate of the share of the tree that is done, from 0 to 1. Learning and restarts give none.
    pub fraction: Option<f64>,
}
