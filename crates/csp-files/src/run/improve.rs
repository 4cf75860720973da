//! An optimisation that starts from a stored solution and bound, and reports each better one to a [`Keeper`].

use std::time::Duration;

use csp_core::{IntVar, Objective, Outcome, Solution, Solver, Stop, Verdict};
use csp_problem::{Goal, Problem};

use super::Run;
use super::generic::Names;
use super::resume::{OTHER_GOAL, OTHER_VARIABLES};
use crate::saved::{Effort, Entry, Incumbent, Keeper, State, shape_of};
use crate::{Error, Event, Report};

/// The check of a stored solution may take this long even past the time limit, so that a short call still prints it.
const SHORTEST_CHECK: Duration = Duration::from_millis(400);

impl Run<'_> {
    /// Looks only for what beats the stored solution.
    pub(super) fn improve(
        &mut self,
        keeper: &Keeper,
        problem: &Problem,
        solver: Solver,
        names: &Names,
    ) -> Result<Report, Error> {
        let variables = shape_of(&problem.arrays);
        let (mut best, earlier) = match self.stored(Entry::clone) {
            None => (Incumbent { variables, ..Incumbent::default() }, Effort::default()),
            Some(Entry { state: State::Best(best), effort }) if best.variables == variables => (best, effort),
            Some(Entry { state: State::Best(_), .. }) => return Err(keeper.refusal(OTHER_VARIABLES)),
            Some(_) => return Err(keeper.refusal(OTHER_GOAL)),
        };
        let mut solution = match self.checked(keeper, &best, problem, &names.vars)? {
            Ok(stored) => stored.map(|stored| names.of(&stored)),
            Err(stop) => {
                return Ok(Report { stop: Some(stop), ..Report::new(Goal::Best, "generic", 0, false) });
            }
        };
        solution.iter().try_for_each(|stored| (self.emit)(Event::Improvement(stored.clone())))?;
        let (mut ended, mut effort) = (Report::new(Goal::Best, "generic", 0, false), earlier.clone());
        if !best.is_proved {
            let objective = problem.model.objective();
            let x = objective.map_or(IntVar::constant(0), Objective::var);
            // Times this, lower is better.
            let sign = if matches!(objective, Some(Objective::Maximize(_))) { -1 } else { 1 };
            let cost = if sign < 0 { -x } else { x };
            let better = best.objective.map(|value| cost.at_most(sign * value - 1));
            let possible = best.bound.map(|bound| cost.at_least(sign * bound));
            let solver = solver.given(better.into_iter().chain(possible));
            let (mut found, index) =
                (solver.improvements().map_err(|error| self.job.blame(error))?, self.index);
            let mut record = |best: &mut Incumbent, so_far: &Outcome| {
                // The search knows nothing of the stored solution, which its bound may pass.
                let floor = [so_far.bound, best.bound].into_iter().flatten().map(|bound| sign * bound).max();
                let ceiling = best.objective.map_or(i64::MAX, |value| sign * value);
                best.is_proved = so_far.complete;
                best.bound = if best.is_proved {
                    best.objective
                } else {
                    floor.map(|floor| sign * floor.min(ceiling))
                };
                effort = earlier.plus(&so_far.stats);
                keeper.record(index, Entry { state: State::Best(best.clone()), effort: effort.clone() });
            };
            while let Some(better) = found.next() {
                let named = names.of(&better);
                (best.values, best.objective) = (Some(named.values.clone()), named.objective);
                best.witness = better.values(problem.model.vars());
                record(&mut best, &found.outcome());
                (self.emit)(Event::Improvement(solution.insert(named).clone()))?;
            }
            let outcome = found.finish();
            record(&mut best, &outcome);
            ended = Report::of_search(Goal::Best, outcome);
        }
        let mut report = Report::new(Goal::Best, "generic", solution.is_some().into(), best.is_proved);
        if best.is_proved && solution.is_some() {
            report.status = Verdict::Optimal;
        }
        solution.into_iter().try_for_each(|solution| self.solution(solution))?;
        let Report { stop, method, failure, .. } = ended;
        Ok(Report {
            objective: best.objective,
            bound: best.bound,
            stats: effort.stats(),
            stop,
            method,
            failure,
            ..report
        })
    }

    /// The stored solution, if there is one, once the definitions have accepted it; or what stopped that check.
    fn checked(
        &self,
        keeper: &Keeper,
        best: &Incumbent,
        problem: &Problem,
        vars: &[IntVar],
    ) -> Result<Result<Option<Solution>, Stop>, Error> {
        let broken = || {
            let cure = "if the rules have changed, name another file for --checkpoint";
            keeper.refusal("its best solution breaks the rules of the problem").hint(cure)
        };
        let (model, Some(values)) = (&problem.model, &best.values) else { return Ok(Ok(None)) };
        let (Some(objective), Some(value), true) =
            (model.objective(), best.objective, values.len() == vars.len())
        else {
            return Err(broken());
        };
        let named = vars.iter().zip(values).map(|(x, &value)| x.equals(value));
        let facts: Vec<_> = named.chain([objective.var().equals(value)]).collect();
        let witness = Solution::from_iter(best.witness.iter().copied());
        if model.accepts(&witness) && facts.iter().all(|&fact| witness.holds(fact)) {
            return Ok(Ok(Some(witness)));
        }
        // Another release has other helper variables, so their values are searched for.
        let mut solver = Solver::new(model).given(facts).cancel_on(self.control.cancel.clone());
        solver = self
            .time_left()
            .map(|left| left.max(SHORTEST_CHECK))
            .into_iter()
            .fold(solver, Solver::time_limit);
        match solver.first().map_err(|error| self.job.blame(error))? {
            Outcome { solution: Some(solution), .. } => Ok(Ok(Some(solution))),
            Outcome { stop: Some(stop), .. } => Ok(Err(stop)),
            _ => Err(broken()),
        }
    }
}
