//! Answers on the generic engine.

use csp_core::{IntVar, ModelError, Objective, Solver, ValueSet, Verdict};
use csp_problem::{Goal, Problem, Puzzle, Rank, SoftRule};

use super::listing::{Listing, SHORT_LIST};
use super::optimize::Optimization;
use super::puzzle::Begun;
use super::rules::Unstated;
use super::{Question, Run};
use crate::output::{NO_PICTURE, Schedule, is_pictured};
use crate::registry::Instance;
use crate::{Error, Format, Report, Solution};

/// Puts the engine's solutions in the problem's terms.
pub(super) struct Names {
    /// Any solution, but for its values.
    blank: Solution,
    pub(super) vars: Vec<IntVar>,
    objective: Option<Objective>,
    soft_rules: Vec<SoftRule>,
    schedule: Schedule,
}

impl Names {
    fn new(problem: &Problem, own: usize, schedule: Schedule) -> Self {
        let ranks =
            if problem.ranks.is_empty() { [Rank::default()].into() } else { problem.ranks[..].into() };
        let blank = Solution {
            arrays: problem.arrays[..].into(),
            own,
            ranks,
            ..Solution::new([].into(), Vec::new())
        };
        let vars = problem.arrays.iter().flat_map(|array| array.vars.iter().copied()).collect();
        Self {
            blank,
            vars,
            objective: problem.model.objective(),
            soft_rules: problem.soft_rules.clone(),
            schedule,
        }
    }

    pub(super) fn of(&self, found: &csp_core::Solution) -> Solution {
        let objective = self.objective.map(|objective| found.value(objective.var()));
        let broken = self
            .soft_rules
            .iter()
            .filter_map(|rule| rule.cost_in(found).map(|cost| (rule.name.clone(), cost)));
        Solution {
            values: found.values(&self.vars),
            objective,
            broken: broken.collect(),
            chart: self.schedule.chart(found).map(Into::into),
            ..self.blank.clone()
        }
    }

    pub(super) fn rank(&self) -> Rank {
        self.blank.rank()
    }

    pub(super) fn is_maximized(&self) -> Option<bool> {
        self.objective.map(|objective| matches!(objective, Objective::Maximize(_)))
    }
}

impl Run<'_> {
    /// States the puzzle and the file's extra rules, and starts to search as the settings say.
    pub(super) fn begin_generic(&mut self, instance: &dyn Instance) -> Result<Begun, Error> {
        if self.instruction_set().is_some() {
            let message =
                "only a kind's dedicated methods take `simd`, and this run needs the generic engine";
            return Err(self.error("search.simd", message).hint("set it to \"auto\", or leave it out"));
        }
        if let Some(stored) = self.stored_count() {
            if stored.complete {
                return Ok(stored.into());
            }
            self.progress()(stored.count, 0.0);
        }
        let mut problem = Problem::for_file(self.job.goal(), self.has_extra_rules());
        let is_drawn =
            self.layout().map_or(self.job.settings.output.format, |layout| layout.format) == Format::Svg;
        if is_drawn || self.job.observer.is_some() {
            problem.keep_rule_names();
        }
        let (own, branch_on) = match self.state(instance.puzzle(), &mut problem) {
            Ok(stated) => stated,
            Err(unstated) => return self.give_up(unstated).map(Begun::from),
        };
        let schedule = if is_drawn { Schedule::of(&problem) } else { Schedule::default() };
        if self.layout().is_some_and(|layout| layout.format == Format::Svg)
            && schedule.is_empty()
            && instance.puzzle().svg(&[]).is_none()
            && !problem.arrays.iter().any(is_pictured)
        {
            return Err(Error::input(NO_PICTURE)
                .hint("svg draws schedules and outputs of two dimensions; use text, json or csv"));
        }
        let prefers_best = self.job.goal().is_none() || self.request.question == Question::OptimizeOrSolve;
        let goal = if prefers_best && problem.model.objective().is_some() { Goal::Best } else { self.goal() };
        self.check_resumable(goal)?;
        let solver = branch_on.into_iter().fold(self.solver(instance, &mut problem, goal), Solver::branch_on);
        let mut hint = self
            .job
            .hint
            .as_ref()
            .map_or_else(|| Ok(instance.hint()), |hint| hint.values(&problem.arrays))?;
        hint.retain(|(x, value)| problem.model.bounds(*x).contains(value));
        let (solver, names) = (solver.hint(hint), Names::new(&problem, own, schedule));
        let is_maximized = names.is_maximized();
        let blame = |error| self.job.blame(error);
        let report = match (goal, self.keeper()) {
            (Goal::Propagate, _) => propagate(&problem, &solver).map_err(blame)?,
            (Goal::Count, Some(keeper)) => self.count_tree(keeper, &problem, &solver)?,
            (Goal::Best, _) => return Optimization::begin(self, &problem, solver, names),
            _ => {
                let is_short = matches!(goal, Goal::All | Goal::Count)
                    && self.limit().is_some_and(|limit| limit <= SHORT_LIST);
                let is_open = !self.job.settings.needs_generic_engine
                    && self.job.observer.is_none()
                    && !problem.insists_on_stages();
                let listing = match is_short && is_open {
                    true => Listing::start_short(solver, names, goal, self.limit()),
                    false => Listing::start(&solver, names, goal, self.limit()),
                };
                let listing = listing.map_err(blame)?;
                return Ok(Begun::Searching(Box::new(listing)));
            }
        };
        Ok(Report { is_maximized, ..report }.into())
    }

    fn solver(&self, instance: &dyn Instance, problem: &mut Problem, goal: Goal) -> Solver {
        let settings = &self.job.settings;
        let mut solver = problem.solver_for_file(settings.names_a_heuristic);
        let is_as_prescribed = !settings.names_a_heuristic && !settings.asks_for_free_search();
        if is_as_prescribed && matches!(goal, Goal::First | Goal::Best) {
            // Restarts only slow a listing down.
            solver = instance.restarts().into_iter().fold(solver, Solver::restarts);
        }
        if let Some(make) = &self.job.observer {
            solver = solver.observe(make(instance.puzzle(), problem, goal));
        }
        solver = self.limited(settings.steer(solver));
        match self.threads() {
            Some(count) => solver.threads(count),
            None => solver.auto_threads(),
        }
    }

    /// Returns how many arrays are the puzzle's own, and the variables of `branch_on`.
    fn state(
        &self,
        puzzle: &dyn Puzzle,
        problem: &mut Problem,
    ) -> Result<(usize, Option<Vec<IntVar>>), Unstated> {
        puzzle.state(problem).map_err(|error| match error {
            ModelError::Stopped(_) => Unstated::Stopped,
            _ => self.job.blame(error).into(),
        })?;
        let own = problem.arrays.len();
        // A stored solution can be printed only once its variables are known.
        let may_stop = self.request.question != Question::Rehearse && !self.has_stored_solution();
        let should_stop = || may_stop && self.stop().is_some();
        Ok((own, self.job.rules.apply(problem, &self.job.document, &should_stop)?))
    }

    fn give_up(&self, unstated: Unstated) -> Result<Report, Error> {
        match unstated {
            Unstated::Error(error) => Err(error),
            Unstated::Stopped => {
                let nothing = || Report::new(self.goal(), "generic", 0, false);
                Ok(Report { stop: self.stop(), ..self.stored_count().unwrap_or_else(nothing) })
            }
        }
    }

    pub(super) fn explain(&self, puzzle: &dyn Puzzle) -> Result<Report, Error> {
        let state = |problem: &mut Problem| self.state(puzzle, problem).map(drop);
        let blank = Problem::for_file(Some(Goal::First), self.has_extra_rules());
        let found = match csp_problem::explain(&blank, state, |solver| self.limited(solver)) {
            Ok(found) => found,
            Err(unstated) => return self.give_up(unstated),
        };
        let (count, complete) =
            ((found.verdict == Verdict::Satisfiable).into(), found.verdict == Verdict::Unsatisfiable);
        let report = Report::new(Goal::First, "generic", count, complete);
        Ok(Report { conflict: Some(found.conflict), stop: found.stop, stats: found.stats, ..report })
    }

    /// Gives `solver` the seed and the limits, and has it report its progress.
    fn limited(&self, solver: Solver) -> Solver {
        let mut solver = solver.seed(self.seed()).cancel_on(self.control.cancel.clone());
        solver = self.time_left().into_iter().fold(solver, Solver::time_limit);
        if let Some(limit) = self.job.settings.search.node_limit {
            solver = solver.node_limit(limit);
        }
        if !self.is_alone() {
            return solver;
        }
        let control = self.control.clone();
        solver.on_progress(move |now| {
            control.amend(|shown| {
                (shown.count, shown.nodes, shown.fraction) = (now.count, now.nodes, now.fraction)
            });
        })
    }
}

impl super::Job {
    pub(super) fn blame(&self, error: ModelError) -> Error {
        match error {
            ModelError::WrongSolution(_) => error.into(),
            ModelError::BadSettings(_) => self.document.blame("search", error.into()),
            _ => self.document.blame("problem", error.into()),
        }
    }
}

fn propagate(problem: &Problem, solver: &Solver) -> Result<Report, ModelError> {
    let vars: Vec<IntVar> = problem.outputs().collect();
    let pruned = solver.propagate(&vars)?;
    let is_refuted = pruned.domains.is_none() && pruned.stop.is_none();
    // A run that was stopped has ruled out nothing.
    let fallback = |&x: &IntVar| if is_refuted { ValueSet::default() } else { problem.model.domain(x) };
    let mut sets = pruned.domains.unwrap_or_else(|| vars.iter().map(fallback).collect()).into_iter();
    let outputs = problem.arrays.iter().filter(|array| array.is_output);
    let domains =
        outputs.map(|array| (array.clone(), sets.by_ref().take(array.vars.len()).collect())).collect();
    let report = Report::new(Goal::Propagate, "generic", 0, is_refuted);
    Ok(Report { domains: Some(domains), stop: pruned.stop, stats: pruned.stats, ..report })
}
