//! Counts and optimisations that start from stored progress, and report theirs to a [`Keeper`].

use std::time::{Duration, Instant};

use csp_core::{IntVar, ModelError, Objective, Solver, Stats, Stop, Subproblem, Verdict};
use csp_problem::{Goal, Problem};
use nqueens::Pieces;

use super::{Run, Status};
use crate::checkpoint::{Effort, Entry, Incumbent, Keeper, Outputs, PieceCount, State, TreeCount, shape_of};
use crate::{Error, Report};

const OTHER_GOAL: &str = "it was saved for another goal";
const OTHER_VARIABLES: &str = "it was saved for a problem with other variables";
const NO_PROGRESS: &str = "this call saved no progress: it ended within one search of the variables that `output` hides; \
    give it longer";

impl<'a> Run<'a> {
    /// Where progress goes, if the run must be resumable.
    pub(crate) fn keeper(&self) -> Option<&'a Keeper> {
        self.job.keeper.as_deref()
    }

    /// Refuses a goal whose progress can't be stored.
    pub(crate) fn check_resumable(&self, goal: Goal) -> Result<(), Error> {
        let Some(keeper) = self.keeper() else { return Ok(()) };
        let (key, message, hint) = match goal {
            Goal::Count if self.limit().is_some() => {
                ("search.limit", "a count with a `limit` can't be resumed or split", "drop the limit")
            }
            Goal::Count => return Ok(()),
            _ if keeper.parts.is_some() => ("search.goal", "only a count can be split", "add --count"),
            Goal::Best => return Ok(()),
            _ => (
                "search.goal",
                "only the goals count and best can be resumed from a checkpoint",
                "add --count or --best, or drop --checkpoint",
            ),
        };
        Err(self.job.document.blame(key, Error::input(message).hint(hint)))
    }

    /// Whether the generic engine began this count, and so must end it.
    pub(crate) fn resumes_a_tree(&self) -> bool {
        matches!(self.stored(), Some(Entry { state: State::Tree(_), .. }))
    }

    pub(super) fn has_stored_solution(&self) -> bool {
        matches!(self.stored(), Some(Entry { state: State::Best(_), .. }))
    }

    pub(super) fn stored(&self) -> Option<Entry> {
        self.keeper()?.entry(self.index)
    }

    /// What a count on the generic engine had found when it was saved.
    pub(super) fn stored_count(&self) -> Option<Report> {
        match self.stored().filter(|_| self.goal() == Goal::Count)? {
            Entry { state: State::Tree(tree), effort } => Some(tree_report(&tree, &effort, None)),
            _ => None,
        }
    }

    pub(crate) fn count_pieces(&self, keeper: &Keeper, pieces: &Pieces) -> Result<Report, Error> {
        let (total, started) = (pieces.len(), Instant::now());
        let (mut count, earlier) = match self.stored() {
            None => {
                let left = std::iter::once(0..total).collect();
                (PieceCount { numbering: Pieces::FORMAT, pieces: total, left, tally: 0 }, Effort::default())
            }
            Some(Entry { state: State::Pieces(count), effort }) => (count, effort),
            Some(_) => return Err(keeper.refusal(OTHER_GOAL)),
        };
        if (count.numbering, count.pieces) != (Pieces::FORMAT, total) {
            return Err(keeper.refusal("it numbers the pieces of the count in another way"));
        }
        let mut effort = earlier.clone();
        let entry = |count: &PieceCount, effort: &Effort| Entry {
            state: State::Pieces(count.clone()),
            effort: effort.clone(),
        };
        let share_done = |entry: &Entry| 1.0 - entry.state.left() as f64 / total as f64;
        let head_start = share_done(&entry(&count, &effort));
        if self.stored().is_none() {
            keeper.record(self.index, entry(&count, &effort));
        }
        if keeper.parts.is_none() {
            let (index, control) = (self.index, self.control);
            pieces.run(count.left.clone(), |done, tally| {
                count.add(done, tally);
                effort.seconds = earlier.seconds + started.elapsed().as_secs_f64();
                let entry = entry(&count, &effort);
                let (count, fraction) = (pieces.solutions(count.tally), Some(share_done(&entry)));
                control.publish(Status { count, fraction, head_start, ..Status::default() });
                keeper.record(index, entry);
            });
        }
        let complete = count.left.is_empty();
        let report = Report::new(Goal::Count, pieces.method(), pieces.solutions(count.tally), complete);
        Ok(Report { stats: effort.stats(), stop: self.stop().filter(|_| !complete), ..report })
    }

    /// Counts for one interval at a time, as only a stopped search can say what it has left.
    pub(super) fn count_tree(
        &self,
        keeper: &Keeper,
        problem: &Problem,
        solver: &Solver,
    ) -> Result<Report, Error> {
        let outputs = Outputs::of(problem);
        let (mut left, count, mut effort) = match self.stored() {
            None => (vec![Subproblem::default()], 0, Effort::default()),
            Some(Entry { state: State::Tree(tree), effort }) => {
                (outputs.restore(&tree).ok_or_else(|| keeper.refusal(OTHER_VARIABLES))?, tree.count, effort)
            }
            Some(Entry { state: State::Pieces(_), .. }) => {
                let cause =
                    "the dedicated N-Queens counter began it, and these settings need the generic engine";
                return Err(keeper.refusal(cause).hint("drop the heuristics, `engine` and `node_limit`"));
            }
            Some(_) => return Err(keeper.refusal(OTHER_GOAL)),
        };
        let record = |left: &[Subproblem], count, effort: &Effort| {
            let left = outputs.store(left).ok_or_else(|| {
                self.error(
                    "search.branching",
                    "this branching decides hidden variables, which can't be stored",
                )
            })?;
            let tree = TreeCount { variables: outputs.shape.clone(), left, count };
            keeper.record(self.index, Entry { state: State::Tree(tree.clone()), effort: effort.clone() });
            Ok::<_, Error>(tree)
        };
        if let Some(parts) = keeper.parts {
            // A limit must not change the cut, or it could not be made again.
            let left = solver
                .clone()
                .time_limit(Duration::MAX)
                .divide(parts)
                .map_err(|error| self.unresumable(error))?;
            return Ok(tree_report(&record(&left, 0, &effort)?, &effort, None));
        }
        let (mut count, mut nodes, mut interval) = (count, 0, keeper.every);
        let at_first = left.clone();
        let head_start = std::sync::Arc::new(std::sync::OnceLock::new());
        loop {
            let time = self.time_left().map_or(interval, |time| time.min(interval));
            let mut part = solver.clone().within(left.clone()).time_limit(time);
            if let Some(limit) = self.job.settings.search.node_limit {
                part = part.node_limit(limit.saturating_sub(nodes));
            }
            if self.puzzles == 1 {
                let (control, head_start) = (self.control.clone(), head_start.clone());
                part = part.on_progress(move |now| {
                    let head_start = *head_start.get_or_init(|| now.fraction.unwrap_or(0.0));
                    let (count, nodes, fraction) = (count + now.count, nodes + now.nodes, now.fraction);
                    control.publish(Status { count, nodes, fraction, head_start, ..Status::default() });
                });
            }
            let outcome = part.count().map_err(|error| self.unresumable(error))?;
            let remaining = outcome.remaining.ok_or_else(|| Error::failure("the search lost its place"))?;
            // An interval may be too short to reach even one node.
            interval =
                if remaining == left { interval.saturating_mul(2) } else { keeper.every.max(interval / 2) };
            (left, effort) = (remaining, effort.plus(&outcome.stats));
            (count, nodes) = (count + outcome.count, nodes + outcome.stats.nodes);
            let tree = record(&left, count, &effort)?;
            let stop = self.stop().or(outcome.stop.filter(|&stop| stop != Stop::TimeLimit));
            if left.is_empty() || stop.is_some() {
                let warning = (left == at_first && nodes > 0).then_some(NO_PROGRESS);
                return Ok(Report { warning, ..tree_report(&tree, &effort, stop) });
            }
            keeper.save_soon();
        }
    }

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

    fn unresumable(&self, error: ModelError) -> Error {
        let is_a_setting = matches!(error, ModelError::BadSettings(_));
        let hint = "a count that is resumed or split is searched part by part";
        if is_a_setting { self.blame(error).hint(hint) } else { self.blame(error) }
    }
}

fn tree_report(tree: &TreeCount, effort: &Effort, stop: Option<Stop>) -> Report {
    let complete = tree.left.is_empty();
    let report = Report::new(Goal::Count, "generic", tree.count, complete);
    Report { stats: effort.stats(), stop: stop.filter(|_| !complete), ..report }
}
