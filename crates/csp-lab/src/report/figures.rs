//! Which plots an experiment gets. Each comes with the stem of its file's name.

use std::collections::BTreeMap;

use super::plot::{Axis, Plot, Point, Style};
use super::ranking::Contestant;
use super::runs::{METRICS, Metric, Run};
use crate::statistics::{mean, quantile, sorted};

/// More lines than this can't be told apart.
pub(super) const MOST_SERIES: usize = 12;
const MOST_SCATTERS: usize = 3;

pub(super) type Figures = Vec<(String, Plot)>;

fn axis(label: &str, is_logarithmic: bool) -> Axis {
    Axis { label: label.to_owned(), is_logarithmic }
}

fn solved(contestant: &Contestant, metric: Metric) -> Vec<f64> {
    sorted(contestant.runs.iter().map(|run| &run.cost).filter(|cost| cost.is_solved).map(metric))
}

fn measured((x, y): (f64, f64)) -> Point {
    Point { x, y, is_measured: true }
}

pub(super) fn cactus(ranked: &[Contestant], oracle: &Contestant) -> Figures {
    let plot = |(unit, metric)| {
        let shown = ranked.iter().take(MOST_SERIES).chain((ranked.len() > 1).then_some(oracle));
        let points =
            |setting| solved(setting, metric).into_iter().zip((1..).map(f64::from)).map(measured).collect();
        let series = shown.map(|setting| (setting.name.clone(), points(setting))).collect();
        let (title, x, y) =
            (format!("Runs solved within so many {unit}"), axis(unit, true), axis("runs solved", false));
        (format!("cactus-{unit}"), Plot { title, style: Style::Steps, x, y, series })
    };
    METRICS.map(plot).into()
}

pub(super) fn scatter(ranked: &[Contestant]) -> Figures {
    let mut figures = Vec::new();
    for (other, place) in ranked.iter().skip(1).take(MOST_SCATTERS).zip(2..) {
        for (unit, metric) in METRICS {
            let (title, x, y) = (
                format!("Rank 1 and rank {place}, in {unit}"),
                axis(&ranked[0].name, true),
                axis(&other.name, true),
            );
            let point = |(Run { cost: a, .. }, Run { cost: b, .. }): (&Run, &Run)| Point {
                x: metric(a),
                y: metric(b),
                is_measured: a.is_solved && b.is_solved,
            };
            let points = ranked[0].runs.iter().zip(&other.runs).map(point).collect();
            let series = vec![("an instance; above the line, rank 1 wins".to_owned(), points)];
            figures.push((
                format!("scatter-{place}-{unit}"),
                Plot { title, style: Style::Scatter, x, y, series },
            ));
        }
    }
    figures
}

/// On logarithmic axes, a heavy tail is a straight line.
pub(super) fn distributions(ranked: &[Contestant]) -> Figures {
    let plot = |(unit, metric)| {
        let points = |setting: &Contestant| {
            let (total, values) = (setting.runs.len() as f64, solved(setting, metric));
            let left =
                values.into_iter().zip(1..).map(|(value, done)| (value, 1.0 - f64::from(done) / total));
            // The axis has no zero, so the last run ends the line half a run below the others.
            left.map(|(value, share)| measured((value, share.max(0.5 / total)))).collect()
        };
        let series =
            ranked.iter().take(MOST_SERIES).map(|setting| (setting.name.clone(), points(setting))).collect();
        let (title, x, y) =
            (format!("Runs that need more {unit}"), axis(unit, true), axis("share of runs", true));
        (format!("distribution-{unit}"), Plot { title, style: Style::Steps, x, y, series })
    };
    METRICS.map(plot).into()
}

/// The runs of one setting, in groups by the value of a varied key, from the least value up.
type Line<'a> = (String, Vec<(f64, Vec<&'a Run<'a>>)>);

/// A line for each of the best settings, if the values in `column` are numbers, and several.
fn lines<'a>(runs: &'a [Run<'a>], column: usize, ranked: &[Contestant]) -> Option<Vec<Line<'a>>> {
    let mut settings = BTreeMap::<String, Vec<(f64, &Run)>>::new();
    for run in runs {
        let varied = run.record.key.varied.get(column)?;
        let x = varied.value.parse().ok().filter(|x: &f64| x.is_finite())?;
        settings.entry(run.record.key.setting(&varied.key)).or_default().push((x, run));
    }
    let line = |(name, mut points): (String, Vec<(f64, &'a Run<'a>)>)| {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let group = |same: &[(f64, &'a Run<'a>)]| (same[0].0, same.iter().map(|point| point.1).collect());
        (name, points.chunk_by(|a, b| a.0 == b.0).map(group).collect())
    };
    let mut lines: Vec<Line> = settings.into_iter().map(line).collect();
    lines.sort_by_cached_key(|(_, groups)| {
        let setting = groups[0].1[0].record.key.setting("");
        ranked.iter().position(|contestant| contestant.name == setting)
    });
    lines.truncate(MOST_SERIES);
    lines.iter().any(|line| line.1.len() > 1).then_some(lines)
}

fn par2(x: f64, runs: &[&Run]) -> Point {
    let y = mean(&runs.iter().map(|run| run.cost.seconds).collect::<Vec<_>>());
    Point { x, y, is_measured: runs.iter().all(|run| run.cost.is_solved) }
}

/// It is a measurement only if it would be the same however long the unsolved runs had gone on.
fn median_nodes(x: f64, runs: &[&Run]) -> Point {
    let median = |nodes: fn(&&Run) -> f64| quantile(&runs.iter().map(nodes).collect::<Vec<_>>(), 0.5);
    let y = median(|run| run.cost.nodes);
    Point { x, y, is_measured: y == median(|run| if run.cost.is_solved { run.cost.nodes } else { f64::MAX }) }
}

/// The share of runs that found a solution. If some stayed undecided, also the share that may have one.
fn shares((name, groups): &Line) -> Vec<(String, Vec<Point>)> {
    let share = |counts: fn(&str) -> bool| -> Vec<Point> {
        let point = |(x, runs): &(f64, Vec<&Run>)| {
            let counted = runs.iter().filter(|run| counts(&run.record.result.status)).count();
            measured((*x, counted as f64 / runs.len() as f64))
        };
        groups.iter().map(point).collect()
    };
    let least = share(|status| matches!(status, "satisfiable" | "optimal"));
    let most = share(|status| status != "unsatisfiable");
    if least == most {
        return vec![(name.clone(), least)];
    }
    vec![(format!("at least: {name}"), least), (format!("at most, with the undecided: {name}"), most)]
}

/// For each varied key whose values are numbers: the cost, and the share of instances that have a solution.
pub(super) fn curves(runs: &[Run], ranked: &[Contestant]) -> Figures {
    let mut figures = Vec::new();
    for (column, varied) in runs.iter().take(1).flat_map(|run| run.record.key.varied.iter().enumerate()) {
        let Some(lines) = lines(runs, column, ranked) else { continue };
        let mut add = |stem: &str, y: Axis, series| {
            let (title, x) = (format!("By {}: {}", varied.key, y.label), axis(&varied.key, false));
            figures.push((
                format!("curve-{}-{stem}", column + 1),
                Plot { title, style: Style::Curve, x, y, series },
            ));
        };
        let series = |point: fn(f64, &[&Run]) -> Point| {
            let line = |(name, groups): &Line| {
                (name.clone(), groups.iter().map(|(x, runs)| point(*x, runs)).collect())
            };
            lines.iter().map(line).collect()
        };
        add("seconds", axis("PAR-2 seconds", true), series(par2));
        add("nodes", axis("median nodes", true), series(median_nodes));
        if !varied.is_setting && runs.iter().any(|run| run.record.result.status == "unsatisfiable") {
            add("satisfiable", axis("share satisfiable", false), lines.iter().flat_map(shares).collect());
        }
    }
    figures
}
