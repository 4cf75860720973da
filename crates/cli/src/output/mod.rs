//! Results, in each format.

mod json;
mod printer;
mod text;

use csp_core::{Outcome, Stats, Stop, ValueSet, Verdict};
use csp_problem::{Array, Claim, Goal, Puzzle};
pub(crate) use printer::{Layout, Printer};

/// How results are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// For people: boards are drawn.
    #[default]
    Text,
    /// One object on one line for each problem.
    Json,
    /// A solution on each line.
    Jsonl,
    /// One array of boards, each an array of strings.
    Leetcode,
    /// A picture.
    Svg,
}

impl Format {
    /// What stands between two solutions.
    pub fn separator(self) -> &'static [u8] {
        match self {
            Self::Text => b"\n",
            Self::Json => b", ",
            Self::Leetcode => b",",
            Self::Jsonl | Self::Svg => b"",
        }
    }
}

/// What a run found out about one puzzle, apart from the solutions themselves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What was asked.
    pub goal: Goal,
    /// What is known.
    pub status: Verdict,
    /// Whether the whole space was searched, so that `count` is exact.
    pub complete: bool,
    /// The solutions found.
    pub count: u128,
    /// The objective's value in the best solution found.
    pub objective: Option<i64>,
    /// What ran.
    pub engine: String,
    /// What it did.
    pub stats: Stats,
    /// What ended it early, if anything did.
    pub stop: Option<Stop>,
    /// Why the puzzle could not be read.
    pub error: Option<crate::Error>,
    /// Which way the objective is optimised, if there is one.
    pub(crate) is_maximized: Option<bool>,
    /// What the user should know about the results.
    pub(crate) warning: Option<&'static str>,
    /// Why a search that ran to its end proved nothing.
    pub(crate) doubt: Option<String>,
    /// After `propagate`, what is left of each variable of each array.
    pub(crate) domains: Option<Vec<(Array, Vec<ValueSet>)>>,
    /// After `explain`, the rules that can't hold together.
    pub(crate) conflict: Option<Vec<String>>,
}

impl Report {
    /// The report of a search that found `count` solutions, which is all of them if `complete`.
    #[must_use]
    pub fn new(goal: Goal, engine: impl ToString, count: u128, complete: bool) -> Self {
        let status = match (count, complete) {
            (1.., _) => Verdict::Satisfiable,
            (0, true) => Verdict::Unsatisfiable,
            (0, false) => Verdict::Unknown,
        };
        Self {
            goal,
            status,
            complete,
            count,
            objective: None,
            engine: engine.to_string(),
            stats: Stats::default(),
            stop: None,
            error: None,
            is_maximized: None,
            warning: None,
            doubt: None,
            domains: None,
            conflict: None,
        }
    }

    pub(crate) fn of_search(goal: Goal, outcome: Outcome) -> Self {
        let count = if goal == Goal::Best { outcome.count.min(1) } else { outcome.count };
        let Outcome { verdict: status, objective, stats, stop, complete, .. } = outcome;
        Self { status, objective, stats, stop, ..Self::new(goal, "generic", count, complete) }
    }

    /// Takes back "no solution", "no other" and "no better" where they hold of the model, but maybe not of `puzzle`.
    pub(crate) fn withdraw_doubtful_claims(&mut self, puzzle: &dyn Puzzle, is_extended: bool) {
        let optimum = self.objective.filter(|_| self.status == Verdict::Optimal);
        let claim = Claim { count: self.count, optimum, is_extended };
        let Some(cause) = (self.complete || optimum.is_some()).then(|| puzzle.doubt(&claim)).flatten() else {
            return;
        };
        (self.complete, self.conflict) = (false, None);
        self.status = if self.count == 0 { Verdict::Unknown } else { Verdict::Satisfiable };
        self.doubt = (self.goal != Goal::First || self.count == 0).then_some(cause);
    }

    /// Whether the question was answered.
    pub fn is_answered(&self) -> bool {
        self.stop.is_none()
            && self.doubt.is_none()
            && (self.status != Verdict::Unknown || self.domains.is_some())
    }
}
