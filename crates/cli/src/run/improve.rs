//! An optimisation that starts from a stored solution and bound, and reports each better one to a [`Keeper`].

use csp_core::{IntVar, Objective, Solver, Stats, Verdict};
use csp_problem::{Goal, Problem};

use super::Run;
use super::resume::{OTHER_GOAL, OTHER_VARIABLES};
use crate::checkpoint::{Effort, Entry, Incumbent, Keeper, State, shape_of};
use crate::{Error, Report};

impl Run<'_> {
    /// Looks only for what beats the stored solution. Returns the values of `vars` in the best one.
    pub(super) fn improve(
        &self,
        keeper: &Keeper,
        problem: &Problem,
        solver: Solver,
        vars: &[IntVar],
    ) -> Result<(Option<Vec<i64>>, Report), Error> {
        let variables = shape_of(&problem.arrays);
        let (mut best, mut effort) = match self.stored() {
            None => (Incumbent { variables, ..Incumbent::default() }, Effort::default()),
            Some(Entry { state: State::Best(best), effort }) if best.variables == variables => (best, effort),
            Some(Entry { state: State::Best(_), .. }) => return Err(keeper.refusal(OTHER_VARIABLES)),
            Some(_) => return Err(keeper.refusal(OTHER_GOAL)),
        };
        let mut stop = None;
        if !best.is_proved {
            let objective = problem.model.objective();
            let x = objective.map_or(IntVar::constant(0), Objective::var);
            // Times this, lower is better.
            let sign = if matches!(objective, Some(Objective::Maximize(_))) { -1 } else { 1 };
            let cost = if sign < 0 { -x } else { x };
            let better = best.objective.map(|value| cost.at_most(sign * value - 1));
            let possible = best.bound.map(|bound| cost.at_least(sign * bound));
            let solver = solver.given(better.into_iter().chain(possible));
            let (mut found, earlier) =
                (solver.improvements().map_err(|error| self.blame(error))?, effort.clone());
            let mut record = |best: &mut Incumbent, bound: Option<i64>, stats: &Stats| {
                // The search knows nothing of the stored solution, which its bound may pass.
                let floor = [bound, best.bound].into_iter().flatten().map(|bound| sign * bound).max();
                let ceiling = best.objective.map_or(i64::MAX, |value| sign * value);
                best.bound = if best.is_proved {
                    best.objective
                } else {
                    floor.map(|floor| sign * floor.min(ceiling))
                };
                effort = earlier.plus(stats);
                keeper.record(self.index, Entry { state: State::Best(best.clone()), effort: effort.clone() });
            };
            while let Some(solution) = found.next() {
                (best.values, best.objective) = (Some(solution.values(vars)), Some(solution.value(x)));
                let so_far = found.outcome();
                record(&mut best, so_far.bound, &so_far.stats);
            }
            let outcome = found.finish();
            (best.is_proved, stop) = (outcome.complete, outcome.stop);
            record(&mut best, outcome.bound, &outcome.stats);
        }
        let mut report = Report::new(Goal::Best, "generic", best.values.is_some().into(), best.is_proved);
        if best.is_proved && best.values.is_some() {
            report.status = Verdict::Optimal;
        }
        Ok((best.values, Report { objective: best.objective, stats: effort.stats(), stop, ..report }))
    }
}
