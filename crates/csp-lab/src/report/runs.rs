//! Which runs are compared, and what each counts for.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use crate::agreement::refutes;
use crate::{Ending, Measured, Record};

/// The clock tells no shorter times apart, and a logarithm needs a positive number.
pub(super) const SHORTEST: f64 = 1e-6;

/// What a run counts for. Unless it is solved, the numbers are penalties, not measurements.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) is_solved: bool,
    pub(super) seconds: f64,
    /// An outside solver has none that can be compared.
    pub(super) nodes: Option<f64>,
}

pub(super) type Metric = fn(&Cost) -> Option<f64>;
pub(super) const SECONDS: Metric = |cost| Some(cost.seconds);
pub(super) const NODES: Metric = |cost| cost.nodes;
pub(super) const METRICS: [(&str, Metric); 2] = [("seconds", SECONDS), ("nodes", NODES)];

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) record: &'a Record,
    /// The number of its problem with its varied values, and of that with its seed.
    pub(super) problem: usize,
    pub(super) seeded: usize,
    /// Its time limit, or with none, the longest run.
    pub(super) horizon: f64,
    pub(super) cost: Cost,
}

impl Run<'_> {
    /// The objective that it reached while optimising, turned so that more is better.
    pub(super) fn merit(&self) -> Option<i128> {
        let Measured { goal, objective, is_maximized, .. } = &self.record.result;
        let objective = i128::from(objective.filter(|_| goal.ends_with("best"))?);
        Some(if (*is_maximized)? { objective } else { -objective })
    }

    /// Which has the better answer: a solved run, or else the better objective, or else any solution.
    pub(super) fn compare_answers(&self, other: &Self) -> Ordering {
        let answer = |run: &Self| (run.cost.is_solved, run.merit());
        answer(self).cmp(&answer(other))
    }
}

/// The settings that were refused on every instance, each with the first reason; none, if that is all of them.
pub(super) fn refused_settings(records: &[Record]) -> Vec<(String, &str)> {
    let ran = records.iter().filter(|record| record.result.outcome != Ending::Error);
    let mut seen: BTreeSet<String> = ran.map(|record| record.key.setting("")).collect();
    if seen.is_empty() {
        return Vec::new();
    }
    let named = records.iter().map(|record| (record.key.setting(""), &*record.result.message));
    named.filter(|(name, _)| seen.insert(name.clone())).collect()
}

/// The runs on the problems and seeds that every setting has run. Any others would favour the setting that has them.
///
/// An unsolved run counts for twice its time limit, or with none, twice the longest run; and for the most nodes of
/// any of its rivals. A proof that a rival's solution refutes solves nothing.
pub(super) fn comparable<'a>(records: &[&'a Record]) -> Vec<Run<'a>> {
    let settings = records.iter().map(|record| record.key.setting("")).collect::<BTreeSet<_>>().len();
    let longest = records.iter().map(|record| record.result.seconds).fold(0.0, f64::max);
    let number = |known: &mut HashMap<String, usize>, name| {
        let next = known.len();
        *known.entry(name).or_insert(next)
    };
    let (mut problems, mut seeds) = (HashMap::new(), HashMap::new());
    let place = |&record: &&'a Record| {
        ((number(&mut problems, record.key.unseeded()), number(&mut seeds, record.key.instance())), record)
    };
    let mut placed: Vec<_> = records.iter().map(place).collect();
    placed.sort_by_key(|entry| entry.0);
    let mut runs = Vec::new();
    for rivals in placed.chunk_by(|a, b| a.0 == b.0).filter(|rivals| rivals.len() >= settings) {
        let most_nodes = rivals.iter().filter_map(|rival| rival.1.result.nodes).max();
        for &((problem, seeded), record) in rivals {
            let (result, horizon) = (&record.result, record.time_limit.unwrap_or(longest));
            let is_solved =
                record.is_solved() && !rivals.iter().any(|rival| refutes(&rival.1.result, result));
            let (seconds, nodes) =
                if is_solved { (result.seconds, result.nodes) } else { (2.0 * horizon, most_nodes) };
            let nodes = (!record.is_outside()).then(|| nodes.unwrap_or(0).max(1) as f64);
            let cost = Cost { is_solved, seconds: seconds.max(SHORTEST), nodes };
            runs.push(Run { record, problem, seeded, horizon, cost });
        }
    }
    runs
}

/// Whether the seed changed the search in `runs`, which are of one problem and one setting. Where the clock or a
/// crash ended a run, its counters show nothing.
pub(super) fn depend_on_seed(runs: &[Run]) -> bool {
    let results = runs.iter().map(|run| &run.record.result);
    let repeatable = results.filter(|result| matches!(result.outcome, Ending::Solved | Ending::NodeLimit));
    let counters = repeatable.map(|result| {
        let Measured { count, objective, nodes, failures, checks, propagations, restarts, .. } = *result;
        (count, objective, [nodes, failures, checks, propagations, restarts])
    });
    counters.collect::<BTreeSet<_>>().len() > 1
}
