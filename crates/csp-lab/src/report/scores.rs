//! The scores of optimisation.

use std::cmp::Ordering;

use super::number;
use super::ranking::{Comparison, Contestant};
use super::runs::{Run, SHORTEST};
use super::table::Table;
use crate::Moment;
use crate::statistics::{geometric_mean, mean};

/// How far `value` is from the best known, from 0 to 1 (Berthold, 2013).
fn primal_gap(value: Option<f64>, best: f64) -> f64 {
    match value {
        Some(value) if value == best => 0.0,
        Some(value) if value * best >= 0.0 => (value - best).abs() / value.abs().max(best.abs()),
        _ => 1.0,
    }
}

/// How a run went. One that kept no record of that is known only at its end.
pub(super) fn progress(run: &Run) -> Vec<Moment> {
    let result = &run.record.result;
    match result.value() {
        objective @ Some(_) if result.progress.is_empty() => {
            vec![Moment { seconds: result.seconds, objective, bound: None }]
        }
        _ => result.progress.clone(),
    }
}

/// The primal gap, added up over the time to the limit.
fn primal_integral(run: &Run, best: f64) -> f64 {
    let (mut area, mut since, mut gap) = (0.0, 0.0, 1.0);
    for moment in progress(run) {
        let now = moment.seconds.clamp(since, run.horizon.max(since));
        area += gap * (now - since);
        (since, gap) = (now, primal_gap(moment.objective, best));
    }
    area + gap * (run.horizon - since)
}

/// What `own` gets from its meeting with `other` in the MiniZinc Challenge.
fn challenge_points(own: &Run, other: &Run) -> f64 {
    match own.compare_answers(other) {
        Ordering::Greater => 1.0,
        Ordering::Equal if own.cost.is_solved => other.cost.seconds / (own.cost.seconds + other.cost.seconds),
        Ordering::Equal if own.merit().is_some() => 0.5,
        _ => 0.0,
    }
}

/// The instances on which some run found an objective, each with the best of those.
fn best_known<'c>(comparison: &'c Comparison) -> Vec<(&'c std::ops::Range<usize>, f64)> {
    let best = |range: &'c std::ops::Range<usize>| {
        let runs = range.clone().flat_map(|at| comparison.rivals(at)).filter(|run| run.merit().is_some());
        Some((range, runs.max_by_key(|run| run.merit())?.record.result.value()?))
    };
    comparison.instances.iter().filter_map(best).collect()
}

pub(super) fn table(comparison: &Comparison) -> Table {
    let known = best_known(comparison);
    let row = |(rank, contestant): (usize, &Contestant)| {
        let runs = || {
            known
                .iter()
                .flat_map(|&(range, best)| contestant.runs[range.clone()].iter().map(move |run| (run, best)))
        };
        let average =
            |score: fn(&Run, f64) -> f64| mean(&Vec::from_iter(runs().map(|(run, best)| score(run, best))));
        let share = |counts: fn(&Run) -> bool| {
            format!("{}/{}", runs().filter(|run| counts(run.0)).count(), runs().count())
        };
        let times = runs().filter_map(|(run, _)| run.record.result.seconds_to_best());
        let points = |at: usize| -> f64 {
            let others = comparison.rivals(at).enumerate().filter(|other| other.0 != rank);
            others.map(|(_, other)| challenge_points(&contestant.runs[at], other)).sum()
        };
        let challenge =
            comparison.instances.iter().map(|range| mean(&Vec::from_iter(range.clone().map(points))));
        vec![
            contestant.name.clone(),
            share(|run| run.merit().is_some()),
            share(|run| run.cost.is_solved && run.record.result.status == "optimal"),
            format!("{:.4}", average(|run, best| 1.0 - primal_gap(run.record.result.value(), best))),
            number(average(primal_integral)),
            number(geometric_mean(&Vec::from_iter(times.map(|seconds| seconds.max(SHORTEST))))),
            format!("{:.2}", challenge.fold(0.0, |sum, points| sum + points)),
        ]
    };
    let head = [
        "Setting",
        "With a solution",
        "Proved",
        "Quality",
        "Primal integral, s",
        "To its best, s",
        "Challenge score",
    ];
    Table::new(head, comparison.ranked.iter().enumerate().map(row).collect(), 1)
}
