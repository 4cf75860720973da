//! Results as values.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use csp_core::{Method, Outcome, Stats, Stop, ValueSet, Verdict};
use csp_problem::{Array, Claim, Fraction, Goal, Puzzle, Rank};

use crate::output::Chart;

/// What happens in the run of one puzzle. Its last event is [`Finished`](Self::Finished).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The best solution so far. It is no part of the answer until it comes again as a `Solution`.
    Improvement(Solution, Standing),
    /// A tighter bound on the objective has been proved.
    Bound(Standing),
    /// A solution that is part of the answer.
    Solution(Solution),
    /// Solutions that a dedicated method has written out itself, as only a request with a layout allows.
    Text(Cow<'a, [u8]>),
    /// The end.
    Finished(Box<Report>),
}

impl Event<'_> {
    pub(crate) fn into_owned(self) -> Event<'static> {
        match self {
            Self::Improvement(solution, standing) => Event::Improvement(solution, standing),
            Self::Bound(standing) => Event::Bound(standing),
            Self::Solution(solution) => Event::Solution(solution),
            Self::Text(text) => Event::Text(text.into_owned().into()),
            Self::Finished(report) => Event::Finished(report),
        }
    }
}

/// Where an optimisation stands. It prints as `best 120, bound 114, gap 5%`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// The objective of the best solution so far.
    pub objective: Option<i64>,
    /// A value of the objective that no solution beats.
    pub bound: Option<i64>,
    /// Turns those two into the user's first goal.
    pub rank: Rank,
    /// The time since the [`Control`](crate::Control) was made.
    pub elapsed: Duration,
}

impl Standing {
    /// How far from optimal the best solution can be: |objective - bound| / max(1, |objective|).
    pub fn gap(&self) -> Option<f64> {
        let steps = |value: i64| Rank { denominator: 1, ..self.rank }.show(value).parts().0;
        let (objective, bound) = (steps(self.objective?), steps(self.bound?));
        Some(objective.abs_diff(bound) as f64 / objective.saturating_abs().max(self.rank.denominator) as f64)
    }

    /// The objective and the bound, in the user's units.
    pub fn shown(&self) -> [Option<Fraction>; 2] {
        [self.objective, self.bound].map(|value| Some(self.rank.show(value?)))
    }
}

/// A value for each named variable.
#[derive(Clone, Debug)]
pub struct Solution {
    pub(crate) arrays: Arc<[Array]>,
    /// How many of the arrays are the puzzle's own, rather than added by the file.
    pub(crate) own: usize,
    pub(crate) values: Vec<i64>,
    pub(crate) objective: Option<i64>,
    /// At least one.
    pub(crate) ranks: Arc<[Rank]>,
    pub(crate) broken: Vec<(String, Fraction)>,
    /// Its tasks, if it has any and will be drawn.
    pub(crate) chart: Option<Arc<Chart>>,
}

impl Solution {
    /// The `values` of a puzzle's `arrays`, end to end.
    ///
    /// # Panics
    /// If there is not one for each variable.
    pub fn new(arrays: Arc<[Array]>, values: Vec<i64>) -> Self {
        assert_eq!(arrays.iter().map(|array| array.vars.len()).sum::<usize>(), values.len());
        Self {
            own: arrays.len(),
            arrays,
            values,
            objective: None,
            ranks: [Rank::default()].into(),
            broken: Vec::new(),
            chart: None,
        }
    }

    /// Each array with its values, the last index running fastest. Those that are no output are among them.
    pub fn arrays(&self) -> impl Iterator<Item = (&Array, &[i64])> {
        let mut rest = &self.values[..];
        self.arrays.iter().map(move |array| (array, rest.split_off(..array.vars.len()).unwrap_or_default()))
    }

    /// The values of the array with this `name`.
    pub fn get(&self, name: &str) -> Option<&[i64]> {
        self.arrays().find(|(array, _)| array.name == name).map(|(_, values)| values)
    }

    /// The values of the puzzle's own arrays, as [`Puzzle::text`] takes them.
    pub fn own_values(&self) -> &[i64] {
        &self.values[..self.arrays[..self.own].iter().map(|array| array.vars.len()).sum()]
    }

    /// The value of each goal, in the user's units, the most important first.
    pub fn goals(&self) -> Vec<Fraction> {
        self.objective.map_or_else(Vec::new, |value| Rank::show_all(&self.ranks, value))
    }

    /// Turns the objective into the first of the [goals](Self::goals).
    pub fn rank(&self) -> Rank {
        self.ranks[0]
    }

    /// The soft rules that it breaks, each with its cost.
    pub fn broken(&self) -> &[(String, Fraction)] {
        &self.broken
    }

    /// The value of the model's objective, if there is one: one integer for all the [goals](Self::goals).
    pub fn objective(&self) -> Option<i64> {
        self.objective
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
    /// When optimising, a value of the objective that no solution beats, if one is known.
    pub bound: Option<i64>,
    /// Turns `objective` and `bound`, which are the model's integers, into the user's first goal.
    pub rank: Rank,
    /// What ran.
    pub engine: String,
    /// On the generic engine, the kind of search, if there was one.
    pub method: Option<Method>,
    /// What it did.
    pub stats: Stats,
    /// What ended it early, if anything did.
    pub stop: Option<Stop>,
    /// Why the puzzle could not be read.
    pub error: Option<crate::Error>,
    /// Which way the objective is optimised, if there is one.
    pub is_maximized: Option<bool>,
    /// What broke off the search. The run fails with it, once the solutions so far have been closed.
    pub(crate) failure: Option<crate::Error>,
    /// What the user should know about the results.
    pub warning: Option<String>,
    /// A test that the result has passed, which the user may like to know of.
    pub note: Option<String>,
    /// Why a search that ran to its end proved nothing.
    pub doubt: Option<String>,
    /// After `propagate`, what is left of each variable of each array.
    pub domains: Option<Vec<(Array, Vec<ValueSet>)>>,
    /// After `explain`, the rules that can't hold together.
    pub conflict: Option<Vec<String>>,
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
            bound: None,
            rank: Rank::default(),
            engine: engine.to_string(),
            method: None,
            stats: Stats::default(),
            stop: None,
            error: None,
            is_maximized: None,
            warning: None,
            failure: None,
            note: None,
            doubt: None,
            domains: None,
            conflict: None,
        }
    }

    pub(crate) fn of_search(goal: Goal, outcome: Outcome) -> Self {
        let count = if goal == Goal::Best { outcome.count.min(1) } else { outcome.count };
        let Outcome { verdict: status, objective, bound, stats, stop, complete, method, error, .. } = outcome;
        let (method, failure) = (Some(method), error.map(Into::into));
        Self {
            status,
            objective,
            bound,
            stats,
            stop,
            method,
            failure,
            ..Self::new(goal, "generic", count, complete)
        }
    }

    /// Takes back "no solution", "no other" and "no better" where they hold of the model, but maybe not of `puzzle`.
    pub(crate) fn withdraw_doubtful_claims(&mut self, puzzle: &dyn Puzzle, is_extended: bool) {
        let claim = |optimum| Claim { count: self.count, optimum, is_extended };
        self.bound = self.bound.filter(|&bound| puzzle.doubt(&claim(Some(bound))).is_none());
        let optimum = self.objective.filter(|_| self.status == Verdict::Optimal);
        let claim = claim(optimum);
        let Some(cause) = (self.complete || optimum.is_some()).then(|| puzzle.doubt(&claim)).flatten() else {
            return;
        };
        (self.complete, self.conflict) = (false, None);
        self.status = if self.count == 0 { Verdict::Unknown } else { Verdict::Satisfiable };
        self.doubt = (self.goal != Goal::First || self.count == 0).then_some(cause);
    }

    /// Where an optimisation stood at the end.
    pub fn standing(&self) -> Standing {
        Standing {
            objective: self.objective,
            bound: self.bound,
            rank: self.rank,
            elapsed: self.stats.elapsed,
        }
    }

    /// Why the search ended early, in words: "the time limit came first".
    pub fn cause(&self) -> &str {
        match (&self.doubt, self.stop) {
            (Some(doubt), _) => doubt,
            (_, Some(Stop::TimeLimit)) => "the time limit came first",
            (_, Some(Stop::NodeLimit)) => "the node limit came first",
            (_, Some(Stop::Cancelled)) => "interrupted",
            (_, Some(Stop::Gap)) => "the gap is small enough",
            (_, Some(Stop::Error)) => "the search failed",
            (_, Some(_)) => "the search ran out of memory",
            (_, None) => "no complete method handles a problem of this size",
        }
    }

    /// Whether the question was answered.
    pub fn is_answered(&self) -> bool {
        matches!(self.stop, None | Some(Stop::Gap))
            && self.doubt.is_none()
            && (self.status != Verdict::Unknown || self.domains.is_some())
    }
}
