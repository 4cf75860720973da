//! Answers on the generic engine.

use std::sync::{Arc, Mutex};

use csp_core::{IntVar, ModelError, Objective, Solution, Solver, ValueSet, Verdict};
use csp_problem::{Goal, Problem, Puzzle};

use super::rules::Unstated;
use super::{Run, Status};
use crate::{Error, Report};

impl Run<'_> {
    /// States `puzzle` and the file's extra rules, searches as the settings say, and writes the solutions.
    ///
    /// # Errors
    /// If the rules or settings can't run, or the results can't be written.
    pub fn generic(&mut self, puzzle: &dyn Puzzle) -> Result<Report, Error> {
        let settings = &self.job.settings;
        if settings.simd.is_some() {
            let message =
                "only the dedicated N-Queens methods take `simd`, and this run needs the generic engine";
            return Err(self.error("search.simd", message).hint("set it to \"auto\", or leave it out"));
        }
        if let Some(finished) = self.stored_count().filter(|report| report.complete) {
            return Ok(finished);
        }
        let mut problem = Problem::for_file(settings.search.goal, self.has_extra_rules());
        if self.job.trace.is_some() {
            problem.keep_rule_names();
        }
        let mut state = || self.state(puzzle, &mut problem);
        // Among many puzzles, the results of the others would be lost.
        let stated = if self.puzzles == 1 { self.control.while_loading(state) } else { state() };
        let (own, branch_on) = match stated {
            Ok(stated) => stated,
            Err(unstated) => return self.give_up(unstated),
        };

        let mut solver = self.limited(settings.steer(problem.solver_for_file(settings.names_a_heuristic)));
        solver = branch_on.into_iter().fold(solver, Solver::branch_on);
        if let Some(slot) = &self.job.trace {
            let trace = || Arc::new(Mutex::new(csp_lab::Trace::new(&problem, puzzle.rows_of_queens())));
            solver = solver.observe(slot.get_or_init(trace).clone());
        }
        solver = match self.threads() {
            Some(count) => solver.threads(count),
            None => solver.auto_threads(),
        };
        let objective = problem.model.objective();
        let goal = settings.search.goal.unwrap_or(if objective.is_some() { Goal::Best } else { Goal::First });
        self.check_resumable(goal)?;
        if goal == Goal::Propagate {
            return propagate(&problem, &solver).map_err(|error| self.blame(error));
        }
        let vars: Vec<IntVar> = problem.arrays.iter().flat_map(|array| array.vars.iter().copied()).collect();
        let is_maximized = objective.map(|objective| matches!(objective, Objective::Maximize(_)));
        match self.keeper() {
            Some(keeper) if goal == Goal::Count => {
                return Ok(Report { is_maximized, ..self.count_tree(keeper, &problem, &solver)? });
            }
            Some(keeper) => {
                let (best, report) = self.improve(keeper, &problem, solver, &vars)?;
                best.iter()
                    .try_for_each(|values| self.printer.solution(puzzle, &problem.arrays, own, values))?;
                return Ok(Report { is_maximized, ..report });
            }
            None => {}
        }
        let print = |run: &mut Self, solution: &Solution| {
            run.printer.solution(puzzle, &problem.arrays, own, &solution.values(&vars))
        };
        let outcome = match (goal, self.limit()) {
            (Goal::First, _) => solver.first(),
            (Goal::Best, _) => solver.best(),
            (Goal::Count, None) => solver.count(),
            (_, limit) => {
                let solutions = if goal == Goal::AllBest { solver.optima() } else { solver.solutions() };
                let mut solutions = solutions.map_err(|error| self.blame(error))?;
                for (_, solution) in (0..limit.unwrap_or(u64::MAX)).zip(&mut solutions) {
                    if goal != Goal::Count {
                        print(self, &solution)?;
                    }
                }
                Ok(solutions.finish())
            }
        };
        let mut outcome = outcome.map_err(|error| self.blame(error))?;
        if let (Goal::First | Goal::Best, Some(solution)) = (goal, &outcome.solution) {
            print(self, solution)?;
            outcome.objective = objective.map(|objective| solution.value(objective.var()));
        }
        Ok(Report { is_maximized, ..Report::of_search(goal, outcome) })
    }

    /// Returns how many arrays are the puzzle's own, and the variables of `branch_on`.
    fn state(
        &self,
        puzzle: &dyn Puzzle,
        problem: &mut Problem,
    ) -> Result<(usize, Option<Vec<IntVar>>), Unstated> {
        puzzle.state(problem).map_err(|error| self.blame(error))?;
        let own = problem.arrays.len();
        // A stored solution can be printed only once its variables are known.
        let may_stop = !self.job.is_rehearsal && !self.has_stored_solution();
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
        if self.puzzles > 1 {
            return solver;
        }
        let control = self.control.clone();
        solver.on_progress(move |&csp_core::Progress { count, nodes, objective, fraction, .. }| {
            control.publish(Status { count, nodes, objective, fraction, ..Status::default() });
        })
    }

    pub(super) fn blame(&self, error: ModelError) -> Error {
        self.error(if matches!(error, ModelError::BadSettings(_)) { "search" } else { "problem" }, error)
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
