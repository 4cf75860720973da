//! A search for a best solution. If it must be resumable, it starts from a stored solution and bound, and reports each
//! better one to a [`Keeper`].

use std::task::Poll;
use std::time::Duration;

use csp_core::{IntVar, Model, Objective, Outcome, Solution, Solutions, Solver, Stats, Stop, Verdict};
use csp_problem::{Goal, Problem};

use super::Run;
use super::generic::Names;
use super::puzzle::{Begun, Search};
use super::resume::{OTHER_GOAL, OTHER_VARIABLES};
use crate::saved::{Effort, Entry, Incumbent, Keeper, State, shape_of};
use crate::{Error, Report, Standing};

/// The check of a stored solution may take this long even past the time limit, so that a short call still prints it.
const SHORTEST_CHECK: Duration = Duration::from_millis(400);

pub(super) struct Optimization {
    /// `None` if there is nothing to search.
    solutions: Option<Solutions>,
    model: Model,
    names: Names,
    /// Times this, a lower objective is better.
    sign: i64,
    /// What is known, with all earlier calls, and their effort.
    known: Incumbent,
    earlier: Effort,
    best: Option<crate::Solution>,
    /// As it was last announced.
    standing: Standing,
}

impl Optimization {
    pub(super) fn begin(
        run: &mut Run,
        problem: &Problem,
        solver: Solver,
        names: Names,
    ) -> Result<Begun, Error> {
        let variables = shape_of(&problem.arrays);
        let (mut known, mut earlier, mut best) =
            (Incumbent { variables, ..Incumbent::default() }, Effort::default(), None);
        if let Some((keeper, stored)) = run.keeper().zip(run.stored(Entry::clone)) {
            (known, earlier) = match stored {
                Entry { state: State::Best(stored), effort } if stored.variables == known.variables => {
                    (stored, effort)
                }
                Entry { state: State::Best(_), .. } => return Err(keeper.refusal(OTHER_VARIABLES)),
                _ => return Err(keeper.refusal(OTHER_GOAL)),
            };
            best = match run.checked(keeper, &known, problem, &names.vars)? {
                Ok(stored) => stored.map(|stored| names.of(&stored)),
                Err(stop) => {
                    return Ok(
                        Report { stop: Some(stop), ..Report::new(Goal::Best, "generic", 0, false) }.into()
                    );
                }
            };
        }
        let (model, standing) =
            (problem.model.clone(), run.standing(known.objective, known.bound, names.rank()));
        if best.is_some() {
            run.announce(best.clone(), standing)?;
        }
        let x = model.objective().map_or(IntVar::constant(0), Objective::var);
        let (sign, cost) = if names.is_maximized() == Some(true) { (-1, -x) } else { (1, x) };
        let better = known.objective.map(|value| cost.at_most(sign * value - 1));
        let possible = known.bound.map(|bound| cost.at_least(sign * bound));
        let search = || solver.given(better.into_iter().chain(possible)).improvements();
        let solutions = (!known.is_proved).then(search).transpose().map_err(|error| run.job.blame(error))?;
        Ok(Begun::Searching(Box::new(Self { solutions, model, names, sign, known, earlier, best, standing })))
    }

    fn tighten(&mut self, bound: Option<i64>) {
        // The search knows nothing of a stored solution, which its bound may pass.
        let floor = [bound, self.known.bound].into_iter().flatten().map(|bound| self.sign * bound).max();
        let ceiling = self.known.objective.map_or(i64::MAX, |value| self.sign * value);
        self.known.bound = floor.map(|floor| self.sign * floor.min(ceiling));
    }

    /// Hands what is known to the keeper, if there is one.
    fn record(&self, run: &Run, stats: impl FnOnce() -> Stats) {
        if let Some(keeper) = run.keeper() {
            let effort = self.earlier.plus(&stats());
            keeper.record(run.index, Entry { state: State::Best(self.known.clone()), effort });
        }
    }

    /// Takes in what a step has found, and announces any news.
    fn note(&mut self, run: &mut Run, found: Option<Solution>) -> Result<(), Error> {
        let better = found.as_ref().map(|found| self.names.of(found));
        if let Some((found, better)) = found.zip(better.as_ref()) {
            (self.best, self.known.objective) = (Some(better.clone()), better.objective);
            if run.keeper().is_some() {
                (self.known.values, self.known.witness) =
                    (Some(better.values.clone()), found.values(self.model.vars()));
            }
        }
        self.tighten(self.solutions.as_ref().and_then(Solutions::bound));
        if better.is_some() {
            self.record(run, || {
                self.solutions.as_ref().map(|search| search.outcome().stats).unwrap_or_default()
            });
        }
        let standing = run.standing(self.known.objective, self.known.bound, self.names.rank());
        if better.is_none() && (standing.bound.is_none() || standing.bound == self.standing.bound) {
            return Ok(());
        }
        self.standing = standing;
        run.announce(better, standing)
    }

    /// The solver's own gap would know neither a stored solution nor a bound that is in doubt.
    fn is_close_enough(&self, run: &Run) -> bool {
        run.job.settings.search.gap.zip(self.standing.gap()).is_some_and(|(enough, gap)| gap <= enough)
    }

    fn conclude(&mut self, run: &mut Run) -> Result<Report, Error> {
        // Before the threads are waited for and the engine is freed, which may take long.
        let count = self.best.is_some().into();
        self.best.take().into_iter().try_for_each(|best| run.solution(best))?;
        let mut report = Report::new(Goal::Best, "generic", count, false);
        if let Some(outcome) = self.solutions.take().map(Solutions::finish) {
            report = Report::of_search(Goal::Best, outcome);
            let is_met = self.known.objective.is_some() && self.known.objective == self.known.bound;
            self.known.is_proved = report.complete || is_met && report.failure.is_none();
            if self.known.is_proved {
                self.known.bound = self.known.objective;
            }
            self.record(run, || report.stats.clone());
        }
        let Incumbent { objective, bound, is_proved, .. } = self.known;
        let stats =
            if run.keeper().is_some() { self.earlier.plus(&report.stats).stats() } else { report.stats };
        let is_enough = self.is_close_enough(run) && report.failure.is_none();
        let stop = if is_enough { Some(Stop::Gap) } else { report.stop }.filter(|_| !is_proved);
        let plain = Report::new(Goal::Best, "generic", count, is_proved);
        let status = if is_proved && count > 0 { Verdict::Optimal } else { plain.status };
        let (is_maximized, method, failure) = (self.names.is_maximized(), report.method, report.failure);
        Ok(Report {
            status,
            objective,
            bound,
            rank: self.names.rank(),
            stats,
            stop,
            is_maximized,
            method,
            failure,
            ..plain
        })
    }
}

impl Search for Optimization {
    fn step(&mut self, run: &mut Run) -> Result<Option<Report>, Error> {
        let is_close_enough = self.is_close_enough(run);
        let search = self.solutions.as_mut().filter(|_| !is_close_enough);
        match search.map_or(Poll::Ready(None), Solutions::step) {
            Poll::Pending => self.note(run, None).map(|()| None),
            Poll::Ready(Some(found)) => self.note(run, Some(found)).map(|()| None),
            Poll::Ready(None) => self.note(run, None).and_then(|()| self.conclude(run)).map(Some),
        }
    }
}

impl Run<'_> {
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
