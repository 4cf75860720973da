//! Counts that start from stored progress, and report theirs to a [`Keeper`].

use std::ops::Range;
use std::time::{Duration, Instant};

use csp_core::{ModelError, Solver, Stop, Subproblem};
use csp_problem::{Goal, Problem};
use nqueens::{Method, Pieces};

use super::{Run, Status};
use crate::checkpoint::{Effort, Entry, Keeper, Outputs, PieceCount, State, TreeCount};
use crate::{Error, Report};

/// Parts differ widely in size, and this many even out.
const PARTS_PER_UNIT: usize = 64;
const MOST_PARTS: usize = 1 << 18;
/// The counter's neighbouring pieces share work, much of which a shorter stretch would do again.
const SHORTEST_STRETCH: u64 = 256;

pub(super) const OTHER_GOAL: &str = "it was saved for another goal";
pub(super) const OTHER_VARIABLES: &str = "it was saved for a problem with other variables";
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
                let left = stretches(pieces, keeper.units);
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
        if keeper.units.is_none() {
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
        if let Some(units) = keeper.units {
            let parts = (PARTS_PER_UNIT * units).min(MOST_PARTS).div_ceil(self.puzzles);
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

    fn unresumable(&self, error: ModelError) -> Error {
        let is_a_setting = matches!(error, ModelError::BadSettings(_));
        let hint = "a count that is resumed or split is searched part by part";
        if is_a_setting { self.blame(error).hint(hint) } else { self.blame(error) }
    }
}

/// All the pieces, in as many ranges for each of `units`.
fn stretches(pieces: &Pieces, units: Option<usize>) -> Vec<Range<u64>> {
    let total = pieces.len();
    let shortest = if matches!(pieces.method(), Method::Counter(_)) { SHORTEST_STRETCH } else { 1 };
    let count = units.map_or(1, |units| {
        let most = PARTS_PER_UNIT.min(MOST_PARTS / units) as u64;
        (units as u64 * (total / shortest / units as u64).clamp(1, most)).min(total)
    });
    let edge = |at: u64| (u128::from(total) * u128::from(at) / u128::from(count)) as u64;
    (0..count).map(|at| edge(at)..edge(at + 1)).collect()
}

fn tree_report(tree: &TreeCount, effort: &Effort, stop: Option<Stop>) -> Report {
    let complete = tree.left.is_empty();
    let report = Report::new(Goal::Count, "generic", tree.count, complete);
    Report { stats: effort.stats(), stop: stop.filter(|_| !complete), ..report }
}
