//! The table with a row for each problem, and a column for each setting.

use super::meetings::lead;
use super::ranking::Comparison;
use super::runs::Run;
use super::table::Table;
use super::{MOST_SERIES, number};
use crate::statistics::geometric_mean;

/// The place on the page of the row of a problem.
pub(super) fn anchor(problem: usize) -> String {
    format!("problem-{}", problem + 1)
}

/// What came of the runs of one setting on one problem: `0.25 s`, `709 in 0.25 s` or `712, timeout`.
pub(super) fn summary(runs: &[Run]) -> String {
    let best = runs.iter().filter(|run| run.merit().is_some()).max_by_key(|run| run.merit());
    let is_steady = runs.iter().all(|run| run.merit() == runs[0].merit());
    let best = best
        .and_then(|run| run.record.result.shown())
        .map(|best| if is_steady { best } else { format!("at best {best}") });
    let times: Vec<f64> = runs.iter().filter(|run| run.cost.is_solved).map(|run| run.cost.seconds).collect();
    let time = || format!("{} s", number(geometric_mean(&times)));
    let (joint, ending) = match times.len() {
        0 if runs[0].record.is_solved() => (", ", "a false proof".to_owned()),
        0 => (", ", runs[0].record.result.outcome.name().to_owned()),
        solved if solved == runs.len() => (" in ", time()),
        solved => (", ", format!("{solved} of {} solved in {}", runs.len(), time())),
    };
    best.map_or_else(String::new, |best| best + joint) + &ending
}

pub(super) fn table(comparison: &Comparison) -> Table {
    let shown = &comparison.ranked[..comparison.ranked.len().min(MOST_SERIES)];
    let head = ["Problem"].into_iter().chain(shown.iter().map(|contestant| &*contestant.name));
    let mut table = Table::new(head, Vec::new(), 1);
    for (row, range) in comparison.problems.iter().enumerate() {
        let cells: Vec<&[Run]> = shown.iter().map(|contestant| &contestant.runs[range.clone()]).collect();
        let is_best = |own: &[Run]| {
            cells.iter().all(|other| lead(own, other) >= 0.0)
                && cells.iter().any(|other| lead(own, other) > 0.0)
        };
        table.strong.extend((0..cells.len()).filter(|&at| is_best(cells[at])).map(|at| (row, at + 1)));
        table.rows.push(
            [comparison.name(range)].into_iter().chain(cells.iter().map(|runs| summary(runs))).collect(),
        );
        table.anchors.push(anchor(cells[0][0].problem));
    }
    table
}
