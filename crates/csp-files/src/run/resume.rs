//! Counts that start from stored progress, and report theirs to a [`Keeper`].

use std::time::Duration;

use csp_core::{Method, ModelError, Solver, Stop, Subproblem};
use csp_problem::{Goal, Problem};

use super::{Progress, Run};
use crate::saved::{Effort, Entry, Keeper, Outputs, State, TreeCount};
use crate::{Error, Report};

/// Parts differ widely in size, and this many even out.
pub(super) const PARTS_PER_UNIT: usize = 64;
pub(super) const MOST_PARTS: usize = 1 << 18;

pub(super) const OTHER_GOAL: &str = "it was saved for another goal";
pub(super) const OTHER_VARIABLES: &str = "it was saved for a problem with other variables";
const NO_PROGRESS: &str = "this call saved no progress: it ended within one search of the variables that `output` hides; \
    give it longer";

impl<'a> Run<'a> {
    /// Where progress goes, if the run must be resumable.
    pub(super) fn keeper(&self) -> Option<&'a Keeper> {
        self.job.keeper.as_deref()
    }

    /// Refuses a goal whose progress can't be stored.
    pub(super) fn check_resumable(&self, goal: Goal) -> Result<(), Error> {
        let Some(keeper) = self.keeper() else { return Ok(()) };
        let (key, message, hint) = match goal {
            Goal::Count if self.limit().is_some() => {
                ("search.limit", "a count with a `limit` can't be resumed or split", "drop the limit")
            }
            Goal::Count => return Ok(()),
            _ if keeper.units.is_some() => ("search.goal", "only a count can be split", "add --count"),
            Goal::Best => return Ok(()),
            _ => (
                "search.goal",
                "only the goals count and best can be resumed from a checkpoint",
                "add --count or --best, or drop --checkpoint",
            ),
        };
        Err(self.job.document.blame(key, Error::input(message).hint(hint)))
    }

    /// What `look` makes of this puzzle's stored progress, if it has any.
    pub(super) fn stored<T>(&self, look: impl FnOnce(&Entry) -> T) -> Option<T> {
        self.keeper()?.entry(self.index, look)
    }

    pub(super) fn has_stored(&self) -> bool {
        self.stored(|_| ()).is_some()
    }

    pub(super) fn has_stored_solution(&self) -> bool {
        self.stored(|entry| matches!(entry.state, State::Best(_))) == Some(true)
    }

    /// What a count on the generic engine had found when it was saved.
    pub(super) fn stored_count(&self) -> Option<Report> {
        self.stored(|entry| match &entry.state {
            State::Tree(tree) if self.goal() == Goal::Count => Some(tree_report(tree, &entry.effort, None)),
            _ => None,
        })?
    }

    /// Counts for one interval at a time, as only a stopped search can say what it has left.
    pub(super) fn count_tree(
        &self,
        keeper: &Keeper,
        problem: &Problem,
        solver: &Solver,
    ) -> Result<Report, Error> {
        let outputs = Outputs::of(problem);
        let (mut left, count, mut effort) = match self.stored(Entry::clone) {
            None => (vec![Subproblem::default()], 0, Effort::default()),
            Some(Entry { state: State::Tree(tree), effort }) => {
                (outputs.restore(&tree).ok_or_else(|| keeper.refusal(OTHER_VARIABLES))?, tree.count, effort)
            }
            Some(Entry { state: State::Pieces(_), .. }) => {
                let cause = "a dedicated method began it, and these settings need the generic engine";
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
        if let Some(units) = keeper.units {
            let parts = (PARTS_PER_UNIT * units).min(MOST_PARTS).div_ceil(self.job.puzzle_count());
            // A limit must not change the cut, or it could not be made again.
            let left = solver
                .clone()
                .time_limit(Duration::MAX)
                .divide(parts)
                .map_err(|error| self.unresumable(error))?;
            return Ok(tree_report(&record(&left, 0, &effort)?, &effort, None));
        }
        let every = self.job.checkpoint_every();
        let (mut count, mut nodes, mut interval) = (count, 0, every);
        let at_first = left.clone();
        let head_start = std::sync::Arc::new(std::sync::OnceLock::new());
        loop {
            let time = self.time_left().map_or(interval, |time| time.min(interval));
            let mut part = solver.clone().within(left.clone()).time_limit(time);
            if let Some(limit) = self.job.settings.search.node_limit {
                part = part.node_limit(limit.saturating_sub(nodes));
            }
            if self.is_alone() {
                let (control, head_start) = (self.control.clone(), head_start.clone());
                part = part.on_progress(move |now| {
                    let head_start = *head_start.get_or_init(|| now.fraction.unwrap_or(0.0));
                    let (count, nodes, fraction) = (count + now.count, nodes + now.nodes, now.fraction);
                    control.publish(Progress { count, nodes, fraction, head_start, ..Progress::default() });
                });
            }
            let outcome = part.count().map_err(|error| self.unresumable(error))?;
            let remaining = outcome.remaining.ok_or_else(|| Error::failure("the search lost its place"))?;
            // An interval may be too short to reach even one node.
            interval = if remaining == left { interval.saturating_mul(2) } else { every.max(interval / 2) };
            (left, effort) = (remaining, effort.plus(&outcome.stats));
            (count, nodes) = (count + outcome.count, nodes + outcome.stats.nodes);
            let tree = record(&left, count, &effort)?;
            let stop = self.stop().or(outcome.stop.filter(|&stop| stop != Stop::TimeLimit));
            if left.is_empty() || stop.is_some() {
                let warning = (left == at_first && nodes > 0).then(|| NO_PROGRESS.to_owned());
                return Ok(Report { warning, ..tree_report(&tree, &effort, stop) });
            }
            keeper.make_due();
        }
    }

    fn unresumable(&self, error: ModelError) -> Error {
        let is_a_setting = matches!(error, ModelError::BadSettings(_));
        let hint = "a count that is resumed or split is searched part by part";
        if is_a_setting { self.job.blame(error).hint(hint) } else { self.job.blame(error) }
    }
}

fn tree_report(tree: &TreeCount, effort: &Effort, stop: Option<Stop>) -> Report {
    let complete = tree.left.is_empty();
    let report = Report::new(Goal::Count, "generic", tree.count, complete);
    Report { stats: effort.stats(), stop: stop.filter(|_| !complete), method: Some(Method::Plain), ..report }
}
