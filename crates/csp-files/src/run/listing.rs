//! A search for one solution, a list or a count.

use std::task::Poll;

use csp_core::{ModelError, Query, Solutions, Solver};
use csp_problem::Goal;

use super::Run;
use super::generic::Names;
use super::puzzle::Search;
use crate::{Error, Report};

pub(super) struct Listing {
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
        Ok(Self { solutions, names, goal, wanted, objective: None })
    }

    /// On the way to a list of optima, the engine keeps its improvements to itself.
    fn announce_best(&mut self, run: &mut Run) -> Result<(), Error> {
        let so_far = self.solutions.as_ref().filter(|_| self.goal == Goal::AllBest).map(Solutions::outcome);
        let Some(so_far) = so_far.filter(|so_far| so_far.objective != self.objective) else { return Ok(()) };
        self.objective = so_far.objective;
        let standing = run.standing(so_far.objective, so_far.bound);
        run.announce(so_far.solution.map(|best| self.names.of(&best)), standing)
    }
}

impl Search for Listing {
    fn step(&mut self, run: &mut Run) -> Result<Option<Report>, Error> {
        match self.solutions.as_mut().map_or(Poll::Ready(None), Solutions::step) {
            Poll::Pending => return self.announce_best(run).map(|()| None),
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
        let Some(outcome) = self.solutions.take().map(Solutions::finish) else { return Ok(None) };
        let objective = outcome.objective.or(self.objective.filter(|_| self.goal == Goal::First));
        Ok(Some(Report {
            is_maximized: self.names.is_maximized(),
            objective,
            ..Report::of_search(self.goal, outcome)
        }))
    }
}
