//! Results for people.

use std::fmt::{self, Write};

use csp_core::{Stats, ValueSet, Verdict};
use csp_problem::spelling::counted;
use csp_problem::{Array, Goal, Notation};

use crate::{Report, Solution, Standing};

fn push_table(rows: &[Vec<String>], is_left_aligned: impl Fn(usize) -> bool, out: &mut String) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    for row in rows {
        out.push(' ');
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.chars().count());
            out.extend(if is_left_aligned(column) { [" ", cell, &padding] } else { [" ", &padding, cell] });
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
}

/// An array by name: a list on a line, or tables whose rows and columns bear their names if they have any.
pub(super) fn push_array(array: &Array, values: &[i64], out: &mut String) {
    let (name, show) = (&array.name, |&value: &i64| array.notation.show(value).into_owned());
    let has_names = |axis: &Notation| !matches!(axis, Notation::Number | Notation::Decimal(_));
    match (&array.shape[..], &array.axes[..]) {
        ([], _) => _ = writeln!(out, "{name} = {}", show(&values[0])),
        ([_], [axis]) if has_names(axis) && !values.is_empty() => {
            let row = |(at, value)| vec![format!("{}:", axis.show(at)), show(value)];
            _ = writeln!(out, "{name} =");
            push_table(&(0..).zip(values).map(row).collect::<Vec<_>>(), |_| true, out);
        }
        ([outer @ .., height, width], [.., down, across]) if !values.is_empty() => {
            for (position, table) in values.chunks(height * width).enumerate() {
                _ = writeln!(out, "{} =", array.name_at(outer.len(), position));
                let mut rows: Vec<Vec<String>> =
                    table.chunks(*width).map(|row| row.iter().map(show).collect()).collect();
                if has_names(down) {
                    (0..).zip(&mut rows).for_each(|(at, row)| row.insert(0, format!("{}:", down.show(at))));
                }
                if has_names(across) {
                    let heads = (0..*width as i64).map(|at| across.show(at).into_owned());
                    rows.insert(0, has_names(down).then(String::new).into_iter().chain(heads).collect());
                }
                push_table(&rows, |column| has_names(&array.notation) || column == 0 && has_names(down), out);
            }
        }
        _ => _ = writeln!(out, "{name} = [{}]", values.iter().map(show).collect::<Vec<_>>().join(", ")),
    }
}

fn domain(notation: &Notation, set: &ValueSet) -> String {
    let parts = set.ranges().flat_map(|range| match (*range.start(), *range.end()) {
        (low, high) if high - low > 1 && !matches!(notation, Notation::Names(_)) => {
            vec![format!("{}..{}", notation.show(low), notation.show(high))]
        }
        _ => range.map(|value| notation.show(value).into_owned()).collect(),
    });
    parts.collect::<Vec<_>>().join(", ")
}

/// Rounded up, so that only an optimum has 0%.
fn percent(share: f64) -> String {
    let steps = if share < 0.1 { 100.0 } else { 1.0 };
    format!("{}%", (100.0 * steps * share * (1.0 - 1e-12)).ceil() / steps)
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [objective, bound] = self.shown();
        match objective {
            Some(objective) => write!(f, "best {objective}")?,
            None => f.write_str("no solution yet")?,
        }
        bound.iter().try_for_each(|bound| write!(f, ", bound {bound}"))?;
        self.gap().iter().try_for_each(|&gap| write!(f, ", gap {}", percent(gap)))
    }
}

/// What follows the solutions. `obstacle` is the plain reason for there being none, and `advice` says what to try then.
pub(super) fn summary(
    report: &Report,
    last: Option<&Solution>,
    obstacle: Option<String>,
    advice: &str,
) -> String {
    let Report { goal, count, stop, .. } = *report;
    let none = obstacle.map_or("No solution.".to_owned(), |obstacle| format!("No solution: {obstacle}."));
    let (solutions, cause) = (counted(count, "solution"), report.cause());
    let [objective, bound] = report.standing().shown();
    let later = last.map(Solution::goals).unwrap_or_default().into_iter().skip(1);
    let objective =
        objective.into_iter().chain(later).map(|goal| goal.to_string()).collect::<Vec<_>>().join(", then ");
    let mut text = match (&report.error, &report.conflict, &report.domains, report.status) {
        (Some(error), ..) => format!("Not read: {}", error.brief()),
        (_, Some(conflict), _, Verdict::Unsatisfiable) => {
            let verb = if conflict.len() == 1 { "This can't hold" } else { "These can't hold together" };
            let end = match stop {
                Some(_) => format!("This is the smallest set so far, and may not be minimal: {cause}."),
                None if conflict.len() == 1 => String::new(),
                None => "Drop any one, and the others can.".to_owned(),
            };
            format!(
                "{none}\n{verb}:\n{}{end}",
                conflict.iter().map(|rule| format!("  - {rule}\n")).collect::<String>()
            )
        }
        (_, Some(_), _, Verdict::Satisfiable) => {
            "There is a solution, so there is nothing to explain.".to_owned()
        }
        (.., Verdict::Unsatisfiable) if goal == Goal::Count => format!("{solutions}\n{none}{advice}"),
        (.., Verdict::Unsatisfiable) => format!("{none}{advice}"),
        (_, _, Some(domains), _) if stop.is_none() => {
            let lines = domains.iter().flat_map(|(array, sets)| {
                sets.iter().enumerate().map(move |(position, set)| {
                    format!(
                        "{}: {}\n",
                        array.name_at(array.shape.len(), position),
                        domain(&array.notation, set)
                    )
                })
            });
            lines.collect()
        }
        (.., Verdict::Unknown) if goal == Goal::Count => {
            format!("Unknown: {cause}, and the count is not finished.")
        }
        (.., Verdict::Unknown) => format!("Unknown: {cause}, and no solution was found."),
        (.., Verdict::Satisfiable) if matches!(goal, Goal::Best | Goal::AllBest) => {
            let reach = bound.zip(report.standing().gap()).map(|(bound, gap)| {
                format!("\nNo solution is better than {bound}, so the gap is at most {}.", percent(gap))
            });
            format!("Objective {objective}, not proved optimal: {cause}.{}", reach.unwrap_or_default())
        }
        _ if goal == Goal::First => {
            report.objective.map(|_| format!("Objective {objective}")).unwrap_or_default()
        }
        _ if goal == Goal::Best => format!("Objective {objective} (optimal)"),
        _ => {
            let found = match (report.complete, stop) {
                (true, _) => solutions,
                (false, None) if report.doubt.is_none() => {
                    format!("{solutions} (the limit; there may be more)")
                }
                (false, _) => format!("At least {solutions}: {cause}."),
            };
            if goal == Goal::AllBest { format!("Objective {objective} (optimal)\n{found}") } else { found }
        }
    };
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

pub(super) fn counters(stats: &Stats) -> [(&'static str, u64); 7] {
    [
        ("nodes", stats.nodes),
        ("failures", stats.failures),
        ("dead_ends", stats.dead_ends),
        ("propagations", stats.propagations),
        ("checks", stats.checks),
        ("restarts", stats.restarts),
        ("nogoods", stats.nogoods),
    ]
}

impl Report {
    /// What ran and what it did, as lines of text.
    pub fn statistics(&self) -> String {
        let counters: String =
            counters(&self.stats).iter().map(|(name, number)| format!("{name}: {number}\n")).collect();
        format!("engine: {}\n{counters}seconds: {:.6}\n", self.engine, self.stats.elapsed.as_secs_f64())
    }
}
