//! A search for one solution, a list or a count.

use std::task::Poll;

use csp_core::{Method, ModelError, Query, Solutions, Solver, Stop, Verdict};
use csp_problem::Goal;

use super::Run;
use super::generic::Names;
use super::puzzle::Search;
use crate::saved::Effort;
use crate::{Error, Report};

/// A list of up to so many solutions gets so many nodes of plain search, whose order is the documented one.
pub(super) const SHORT_LIST: u64 = 10;
const PLAIN_NODES: u64 = 50_000;

/// What a short list needs to start again with learning.
struct SecondTry {
    /// `None` once it has started.
    solver: Option<Solver>,
    /// The outputs of each solution so far.
    listed: Vec<Vec<i64>>,
}

pub(super) struct Listing {
    second_try: Option<SecondTry>,
    /// What the first try took.
    earlier: Effort,
    /// `None` once it has ended.
    solutions: Option<Solutions>,
    names: Names,
    goal: Goal,
    /// How many more solutions are wanted.
    wanted: u64,
    /// The objective of the latest solution.
    objective: Option<i64>,
}

impl Listing {
    pub(super) fn start(
        solver: &Solver,
        names: Names,
        goal: Goal,
        limit: Option<u64>,
    ) -> Result<Self, ModelError> {
        let (query, wanted) = match (goal, limit) {
            (Goal::First, _) => (Query::First, Some(1)),
            (Goal::AllBest, limit) => (Query::AllBest, limit),
            (Goal::Count, None) => (Query::Count, None),
            (_, limit) => (Query::All, limit),
        };
        let (solutions, wanted) = (Some(solver.start(query)?), wanted.unwrap_or(u64::MAX));
        Ok(Self {
            solutions,
            names,
            goal,
            wanted,
            objective: None,
            second_try: None,
            earlier: Effort::default(),
        })
    }

    /// For a `limit` of a few, which mostly asks whether a solution is unique.
    pub(super) fn start_short(
        solver: Solver,
        names: Names,
        goal: Goal,
        limit: Option<u64>,
    ) -> Result<Self, ModelError> {
        let plain = Self::start(&solver.clone().threads(1).node_limit(PLAIN_NODES), names, goal, limit)?;
        Ok(Self { second_try: Some(SecondTry { solver: Some(solver), listed: Vec::new() }), ..plain })
    }

    fn is_new(&mut self, found: &csp_core::Solution) -> bool {
        let Some(SecondTry { listed, .. }) = &mut self.second_try else { return true };
        let solution = self.names.of(found);
        let outputs = solution.arrays().filter(|(array, _)| array.is_output);
        let outputs: Vec<i64> = outputs.flat_map(|(_, values)| values).copied().collect();
        let is_new = !listed.contains(&outputs);
        listed.extend(is_new.then_some(outputs));
        is_new
    }

    /// On the way to a list of optima, the engine keeps its improvements to itself.
    fn announce_best(&mut self, run: &mut Run) -> Result<(), Error> {
        let so_far = self.solutions.as_ref().filter(|_| self.goal == Goal::AllBest).map(Solutions::outcome);
        let Some(so_far) = so_far.filter(|so_far| so_far.objective != self.objective) else { return Ok(()) };
        self.objective = so_far.objective;
        let standing = run.standing(so_far.objective, so_far.bound, self.names.rank());
        run.announce(so_far.solution.map(|best| self.names.of(&best)), standing)
    }
}

impl Search for Listing {
    fn step(&mut self, run: &mut Run) -> Result<Option<Report>, Error> {
        match self.solutions.as_mut().map_or(Poll::Ready(None), Solutions::step) {
            Poll::Pending => return self.announce_best(run).map(|()| None),
            Poll::Ready(Some(found)) if !self.is_new(&found) => return Ok(None),
            Poll::Ready(Some(found)) => {
                if self.goal != Goal::Count {
                    let solution = self.names.of(&found);
                    self.objective = solution.objective;
                    run.solution(solution)?;
                }
                self.wanted -= 1;
                if self.wanted > 0 {
                    return Ok(None);
                }
            }
            Poll::Ready(None) => {}
        }
        let Some(mut outcome) = self.solutions.take().map(Solutions::finish) else { return Ok(None) };
        if let Some(SecondTry { solver, listed }) = &mut self.second_try {
            if outcome.stop == Some(Stop::NodeLimit)
                && self.wanted > 0
                && let Some(solver) = solver.take()
            {
                let solver =
                    run.time_left().into_iter().fold(solver.method(Method::Learning), Solver::time_limit);
                self.solutions = Some(solver.start(Query::All).map_err(|error| run.job.blame(error))?);
                self.earlier = Effort::default().plus(&outcome.stats);
                return Ok(None);
            }
            if solver.is_none() {
                (outcome.count, outcome.stats) =
                    (listed.len() as u128, self.earlier.plus(&outcome.stats).stats());
                outcome.verdict = if listed.is_empty() { outcome.verdict } else { Verdict::Satisfiable };
            }
        }
        let objective = outcome.objective.or(self.objective.filter(|_| self.goal == Goal::First));
        Ok(Some(Report {
            is_maximized: self.names.is_maximized(),
            objective,
            rank: self.names.rank(),
            ..Report::of_search(self.goal, outcome)
        }))
    }
}
