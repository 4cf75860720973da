//! Which plots an experiment gets. Each comes with the stem of its file's name.

use std::collections::BTreeMap;

use super::plot::{Axis, Plot, Point, Series, Style};
use super::problems::anchor;
use super::ranking::{Comparison, Contestant};
use super::runs::{METRICS, Metric, Run, SHORTEST};
use super::{MOST_SERIES, scores};
use crate::Moment;
use crate::statistics::{mean, quantile};

const MOST_SCATTERS: usize = 3;
const MOST_HISTORIES: usize = 12;

pub(super) type Figures = Vec<(String, Plot)>;

fn axis(label: &str, is_logarithmic: bool) -> Axis {
    Axis { label: label.to_owned(), is_logarithmic }
}

fn series(name: &str, look: usize, points: Vec<Point>) -> Series {
    Series { name: name.to_owned(), look, is_bound: false, points }
}

fn labelled(x: f64, y: f64, label: &str) -> Point {
    Point { x, y, is_measured: true, label: Some(label.to_owned()), anchor: None }
}

/// A point that leads to the problem of `run`.
fn traced(x: f64, y: f64, run: &Run) -> Point {
    Point { anchor: Some(anchor(run.problem)), ..labelled(x, y, &run.record.key.instance()) }
}

/// A line for each of `settings` that has the metric. It has a point for each solved run, from the cheapest on, whose
/// `height` comes from how many are done by then.
fn staircases<'c>(
    settings: impl Iterator<Item = &'c Contestant<'c>>,
    metric: Metric,
    height: impl Fn(f64) -> f64,
) -> Vec<Series> {
    let line = |(look, setting): (usize, &Contestant)| {
        let mut solved: Vec<_> = setting
            .values(metric)?
            .into_iter()
            .zip(&setting.runs)
            .filter(|run| run.1.cost.is_solved)
            .collect();
        solved.sort_by(|a, b| a.0.total_cmp(&b.0));
        let points =
            solved.into_iter().zip(1..).map(|((cost, run), done)| traced(cost, height(f64::from(done)), run));
        Some(series(&setting.name, look, points.collect()))
    };
    settings.enumerate().filter_map(line).collect()
}

fn with_lines(figures: impl IntoIterator<Item = (String, Plot)>) -> Figures {
    figures.into_iter().filter(|figure| !figure.1.series.is_empty()).collect()
}

pub(super) fn cactus(Comparison { ranked, oracle, .. }: &Comparison) -> Figures {
    with_lines(METRICS.map(|(unit, metric)| {
        let shown = ranked.iter().take(MOST_SERIES).chain((ranked.len() > 1).then_some(oracle));
        let (title, series) =
            (format!("Runs solved within so many {unit}"), staircases(shown, metric, |done| done));
        let (x, y) = (axis(unit, true), axis("runs solved", false));
        (format!("cactus-{unit}"), Plot { title, style: Style::Steps, x, y, series, notes: Vec::new() })
    }))
}

pub(super) fn scatter(Comparison { ranked, .. }: &Comparison) -> Figures {
    let mut figures = Vec::new();
    for (look, other) in ranked.iter().enumerate().skip(1).take(MOST_SCATTERS) {
        for (unit, metric) in METRICS {
            let (first, place) = (&ranked[0], look + 1);
            let Some((xs, ys)) = first.values(metric).zip(other.values(metric)) else { continue };
            let point = |(at, run): (usize, &Run)| Point {
                is_measured: run.cost.is_solved && other.runs[at].cost.is_solved,
                ..traced(xs[at], ys[at], run)
            };
            let plot = Plot {
                title: format!("Rank 1 and rank {place}, in {unit}"),
                style: Style::Scatter,
                x: axis(&format!("rank 1, {unit}"), true),
                y: axis(&format!("rank {place}, {unit}"), true),
                series: vec![series("", look, first.runs.iter().enumerate().map(point).collect())],
                notes: vec![
                    format!("Rank 1: {}", first.name),
                    format!("Rank {place}: {}", other.name),
                    "Above the line, rank 1 needs less.".to_owned(),
                ],
            };
            figures.push((format!("scatter-{place}-{unit}"), plot));
        }
    }
    figures
}

/// On logarithmic axes, a heavy tail is a straight line.
pub(super) fn distributions(Comparison { ranked, oracle, problems, .. }: &Comparison) -> Figures {
    let total = oracle.runs.len() as f64;
    if oracle.runs.len() == problems.len() {
        return Vec::new();
    }
    with_lines(METRICS.map(|(unit, metric)| {
        // The axis has no zero, so the last run ends the line half a run below the others.
        let series =
            staircases(ranked.iter().take(MOST_SERIES), metric, |done| (total - done).max(0.5) / total);
        let (title, x, y) =
            (format!("Runs that need more {unit}"), axis(unit, true), axis("share of runs", true));
        (format!("distribution-{unit}"), Plot { title, style: Style::Steps, x, y, series, notes: Vec::new() })
    }))
}

/// The objective, or the bound, of `run` as it changed, and up to the run's end.
fn history(run: &Run, name: &str, value: fn(&Moment) -> Option<f64>) -> Vec<Point> {
    let point = |moment: &Moment| Some(labelled(moment.seconds.max(100.0 * SHORTEST), value(moment)?, name));
    let mut points: Vec<Point> = scores::progress(run).iter().filter_map(point).collect();
    points.dedup_by_key(|point| point.y);
    let end = points.last().map(|last| Point {
        x: run.record.result.seconds.max(last.x),
        label: None,
        ..last.clone()
    });
    points.into_iter().chain(end).collect()
}

/// The objective and the bound over time, under the first seed of the problems that took longest.
pub(super) fn histories(comparison: &Comparison) -> Figures {
    let firsts = comparison.problems.iter().map(|range| range.start);
    let mut places: Vec<usize> =
        firsts.filter(|&at| comparison.rivals(at).any(|run| run.merit().is_some())).collect();
    let time = |at: usize| comparison.rivals(at).map(|run| run.cost.seconds).sum::<f64>();
    places.sort_by(|&a, &b| time(b).total_cmp(&time(a)));
    let plot = |(&at, place): (&usize, usize)| {
        let mut lines = Vec::new();
        for (look, setting) in comparison.ranked.iter().take(MOST_SERIES).enumerate() {
            let (run, name) = (&setting.runs[at], &setting.name);
            let objectives = history(run, name, |moment| moment.objective);
            let bounds = history(run, name, |moment| moment.bound)
                .into_iter()
                .map(|point| Point { label: None, ..point });
            let name = if objectives.is_empty() { format!("{name} (no solution)") } else { name.clone() };
            lines.extend([
                series(&name, look, objectives),
                Series { is_bound: true, ..series("", look, bounds.collect()) },
            ]);
        }
        let (title, x, y) = (comparison.name(&(at..at + 1)), axis("seconds", true), axis("objective", false));
        let notes = vec!["A dotted line is the bound of its colour's setting.".to_owned()];
        (
            format!("progress-{place}-objective"),
            Plot { title, style: Style::Steps, x, y, series: lines, notes },
        )
    };
    places.iter().take(MOST_HISTORIES).zip(1..).map(plot).collect()
}

/// The runs of one setting, in groups by the value of a varied key, from the least value up.
type Line<'a> = (String, Vec<(f64, Vec<&'a Run<'a>>)>);

/// Runs, each with the value of a varied key.
type Placed<'a> = Vec<(f64, &'a Run<'a>)>;

/// A line for each of the best settings, if the values in `column` are numbers, and several.
fn lines<'a>(ranked: &'a [Contestant<'a>], column: usize) -> Option<Vec<Line<'a>>> {
    let mut settings = BTreeMap::<String, (usize, Vec<(f64, &Run)>)>::new();
    for (rank, run) in
        ranked.iter().enumerate().flat_map(|(rank, each)| each.runs.iter().map(move |run| (rank, run)))
    {
        let varied = run.record.key.varied.get(column)?;
        if !(run.record.is_outside() && varied.value.is_empty()) {
            let x = varied.value.parse().ok().filter(|x: &f64| x.is_finite())?;
            settings
                .entry(run.record.key.setting(&varied.key))
                .or_insert((rank, Vec::new()))
                .1
                .push((x, run));
        }
    }
    let mut settings = Vec::from_iter(settings);
    settings.sort_by_key(|(_, (rank, _))| *rank);
    let line = |(name, (_, mut points)): (String, (usize, Placed<'a>))| {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let group = |same: &[(f64, &'a Run<'a>)]| (same[0].0, same.iter().map(|point| point.1).collect());
        (name, points.chunk_by(|a, b| a.0 == b.0).map(group).collect())
    };
    let lines: Vec<Line> = settings.into_iter().take(MOST_SERIES).map(line).collect();
    lines.iter().any(|line| line.1.len() > 1).then_some(lines)
}

/// A height, and whether it is a measurement.
type Height = fn(&[&Run]) -> Option<(f64, bool)>;

fn par2(runs: &[&Run]) -> Option<(f64, bool)> {
    let seconds = mean(&runs.iter().map(|run| run.cost.seconds).collect::<Vec<_>>());
    Some((seconds, runs.iter().all(|run| run.cost.is_solved)))
}

/// It is a measurement only if it would be the same however long the unsolved runs had gone on.
fn median_nodes(runs: &[&Run]) -> Option<(f64, bool)> {
    let median = |nodes: fn(&&Run) -> Option<f64>| {
        Some(quantile(&runs.iter().map(nodes).collect::<Option<Vec<_>>>()?, 0.5))
    };
    let nodes = median(|run| run.cost.nodes)?;
    Some((
        nodes,
        Some(nodes) == median(|run| if run.cost.is_solved { run.cost.nodes } else { Some(f64::MAX) }),
    ))
}

/// The share of runs that found a solution. If some stayed undecided, also the share that may have one.
fn shares((look, (name, groups)): (usize, &Line)) -> Vec<Series> {
    let share = |counts: fn(&str) -> bool| -> Vec<Point> {
        let point = |(x, runs): &(f64, Vec<&Run>)| {
            let counted = runs.iter().filter(|run| counts(&run.record.result.status)).count();
            labelled(*x, counted as f64 / runs.len() as f64, name)
        };
        groups.iter().map(point).collect()
    };
    let least = share(|status| matches!(status, "satisfiable" | "optimal"));
    let most = share(|status| status != "unsatisfiable");
    if least == most {
        return vec![series(name, look, least)];
    }
    let most =
        Series { is_bound: true, ..series(&format!("at most, with the undecided: {name}"), look, most) };
    vec![series(&format!("at least: {name}"), look, least), most]
}

/// For each varied key whose values are numbers: the cost, and the share of instances that have a solution.
pub(super) fn curves(Comparison { ranked, oracle, .. }: &Comparison) -> Figures {
    let mut figures = Vec::new();
    let is_any_refuted =
        ranked.iter().flat_map(|each| &each.runs).any(|run| run.record.result.status == "unsatisfiable");
    for (column, varied) in
        oracle.runs.iter().take(1).flat_map(|run| run.record.key.varied.iter().enumerate())
    {
        let Some(lines) = lines(ranked, column) else { continue };
        let mut add = |stem: &str, y: Axis, series| {
            let (title, x) = (format!("By {}: {}", varied.key, y.label), axis(&varied.key, false));
            let plot = Plot { title, style: Style::Curve, x, y, series, notes: Vec::new() };
            figures.push((format!("curve-{}-{stem}", column + 1), plot));
        };
        let curves = |height: Height| {
            let line = |(look, (name, groups)): (usize, &Line)| {
                let point = |(x, runs): &(f64, Vec<&Run>)| {
                    let ((y, is_measured), label) = (height(runs)?, format!("{name}, {} = {x}", varied.key));
                    let is_one_problem = runs.iter().all(|run| run.problem == runs[0].problem);
                    Some(Point {
                        is_measured,
                        anchor: is_one_problem.then(|| anchor(runs[0].problem)),
                        ..labelled(*x, y, &label)
                    })
                };
                Some(series(name, look, groups.iter().map(point).collect::<Option<_>>()?))
            };
            lines.iter().enumerate().filter_map(line).collect()
        };
        add("seconds", axis("PAR-2 seconds", true), curves(par2));
        add("nodes", axis("median nodes", true), curves(median_nodes));
        if !varied.is_setting && is_any_refuted {
            add(
                "satisfiable",
                axis("share satisfiable", false),
                lines.iter().enumerate().flat_map(shares).collect(),
            );
        }
    }
    with_lines(figures)
}
