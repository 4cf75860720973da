//! Which runs are compared, what each counts for, and which of them are evidence of their own.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use crate::{Ending, Measured, Record};

/// The clock tells no shorter times apart, and a logarithm needs a positive number.
const SHORTEST: f64 = 1e-6;

/// What a run counts for. Unless it is solved, the numbers are penalties, not measurements.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) is_solved: bool,
    pub(super) seconds: f64,
    pub(super) nodes: f64,
}

pub(super) type Metric = fn(&Cost) -> f64;
pub(super) const METRICS: [(&str, Metric); 2] =
    [("seconds", |cost| cost.seconds), ("nodes", |cost| cost.nodes)];

#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub(super) record: &'a Record,
    /// The number of its instance, and of that instance without its seed.
    pub(super) instance: usize,
    pub(super) problem: usize,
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

/// The runs on the instances that every setting has run. Any others would favour the setting that has them.
///
/// An unsolved run counts for twice its time limit, or with none, twice the longest run; and for the most nodes of
/// any run on its instance.
pub(super) fn comparable<'a>(records: &'a [Record]) -> Vec<Run<'a>> {
    let settings = records.iter().map(|record| record.key.setting("")).collect::<BTreeSet<_>>().len();
    let longest = records.iter().map(|record| record.result.seconds).fold(0.0, f64::max);
    let (mut instances, mut problems) = (HashMap::new(), HashMap::new());
    let number = |known: &mut HashMap<String, usize>, name| {
        let next = known.len();
        *known.entry(name).or_insert(next)
    };
    let numbers: Vec<_> =
        records.iter().map(|record| number(&mut instances, record.key.instance())).collect();
    let (mut run_count, mut most_nodes) = (vec![0; instances.len()], vec![0; instances.len()]);
    for (record, &instance) in records.iter().zip(&numbers) {
        run_count[instance] += 1;
        most_nodes[instance] = record.result.nodes.unwrap_or(0).max(most_nodes[instance]);
    }
    let run = |(record, instance): (&'a Record, usize)| {
        let Record { key, result, time_limit, .. } = record;
        let is_solved = record.is_solved();
        let (seconds, nodes) = match is_solved {
            true => (result.seconds, result.nodes.unwrap_or(0)),
            false => (2.0 * time_limit.unwrap_or(longest), most_nodes[instance]),
        };
        let cost = Cost { is_solved, seconds: seconds.max(SHORTEST), nodes: nodes.max(1) as f64 };
        Run { record, instance, problem: number(&mut problems, key.unseeded()), cost }
    };
    let is_whole = |&(_, instance): &(&Record, usize)| run_count[instance] >= settings;
    let mut runs: Vec<Run> = records.iter().zip(numbers).filter(is_whole).map(run).collect();
    runs.sort_by_key(|run| (run.problem, run.instance));
    runs
}

/// Whether the seed changed anything in `runs`, which are of one problem and one setting. Where the clock or a
/// crash ended a run, its counters show nothing.
fn depend_on_seed(runs: &[Run]) -> bool {
    let results = runs.iter().map(|run| &run.record.result);
    let repeatable =
        results.clone().filter(|result| matches!(result.outcome, Ending::Solved | Ending::NodeLimit));
    let counters = repeatable.map(|result| {
        let Measured { count, objective, nodes, failures, checks, propagations, restarts, .. } = *result;
        (count, objective, [nodes, failures, checks, propagations, restarts])
    });
    results.clone().any(|result| result.is_drawn) || counters.collect::<BTreeSet<_>>().len() > 1
}

/// The independent observations of `settings`, each of which has a run for every instance, in the same order. An
/// observation is a range of those instances: one, or all the seeds of a problem if they change nothing.
pub(super) fn observations(settings: &[&[Run]]) -> Vec<std::ops::Range<usize>> {
    let (mut observations, mut start) = (Vec::new(), 0);
    for seeds in settings.iter().take(1).flat_map(|runs| runs.chunk_by(|a, b| a.problem == b.problem)) {
        let range = start..start + seeds.len();
        start = range.end;
        if settings.iter().any(|runs| depend_on_seed(&runs[range.clone()])) {
            observations.extend(range.map(|at| at..at + 1));
        } else {
            observations.push(range);
        }
    }
    observations
}
