//! Which plots an experiment gets. Each comes with the stem of its file's name.

use std::collections::BTreeMap;

use super::plot::{Axis, Plot, Style};
use super::ranking::{Contestant, Cost, METRICS};
use crate::Record;
use crate::statistics::{mean, quantile, sorted};

/// More lines than this can't be told apart.
pub(super) const MOST_SERIES: usize = 12;
const MOST_SCATTERS: usize = 3;

pub(super) type Figures = Vec<(String, Plot)>;

fn axis(label: &str, is_logarithmic: bool) -> Axis {
    Axis { label: label.to_owned(), is_logarithmic }
}

fn solved(contestant: &Contestant, metric: fn(&Cost) -> f64) -> Vec<f64> {
    sorted(contestant.runs.values().filter(|cost| cost.is_solved).map(metric))
}

pub(super) fn cactus(ranked: &[Contestant], oracle: &Contestant) -> Figures {
    let plot = |(unit, metric)| {
        let shown = ranked.iter().take(MOST_SERIES).chain((ranked.len() > 1).then_some(oracle));
        let points = |setting| solved(setting, metric).into_iter().zip((1..).map(f64::from)).collect();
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
            let series =
                vec![("an instance; above the line, rank 1 wins".to_owned(), ranked[0].pairs(other, metric))];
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
            left.map(|(value, share)| (value, share.max(0.5 / total))).collect()
        };
        let series =
            ranked.iter().take(MOST_SERIES).map(|setting| (setting.name.clone(), points(setting))).collect();
        let (title, x, y) =
            (format!("Runs that need more {unit}"), axis(unit, true), axis("share of runs", true));
        (format!("distribution-{unit}"), Plot { title, style: Style::Steps, x, y, series })
    };
    METRICS.map(plot).into()
}

/// For each varied key whose values are numbers: the cost, and the share of instances that have a solution.
pub(super) fn curves(records: &[Record], costs: &[Cost]) -> Figures {
    let mut figures = Vec::new();
    for (column, varied) in records.iter().take(1).flat_map(|record| record.key.varied.iter().enumerate()) {
        let number = |record: &Record| {
            record.key.varied.get(column)?.value.parse().ok().filter(|x: &f64| x.is_finite())
        };
        let numbers: Option<Vec<f64>> = records.iter().map(number).collect();
        let Some(numbers) = numbers.filter(|numbers| numbers.iter().any(|&x| x != numbers[0])) else {
            continue;
        };
        let mut lines = BTreeMap::<String, Vec<usize>>::new();
        (0..records.len())
            .for_each(|run| lines.entry(records[run].key.setting(&varied.key)).or_default().push(run));
        lines.values_mut().for_each(|runs| runs.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])));
        let mut lines: Vec<_> = lines.into_iter().collect();
        let par2 = |runs: &[usize]| mean(&runs.iter().map(|&run| costs[run].seconds).collect::<Vec<_>>());
        lines.sort_by(|a, b| par2(&a.1).total_cmp(&par2(&b.1)));
        let mut add = |stem: &str, y: Axis, summary: &dyn Fn(&[usize]) -> f64| {
            let points = |runs: &[usize]| {
                let groups = runs.chunk_by(|&a, &b| numbers[a] == numbers[b]);
                groups
                    .map(|runs| (numbers[runs[0]], summary(runs)))
                    .filter(|point| point.1.is_finite())
                    .collect()
            };
            let series =
                lines.iter().take(MOST_SERIES).map(|(name, runs)| (name.clone(), points(runs))).collect();
            let (title, x) = (format!("By {}: {}", varied.key, y.label), axis(&varied.key, false));
            figures.push((
                format!("curve-{}-{stem}", column + 1),
                Plot { title, style: Style::Curve, x, y, series },
            ));
        };
        add("seconds", axis("PAR-2 seconds", true), &par2);
        add("nodes", axis("median nodes", true), &|runs| {
            quantile(&runs.iter().map(|&run| costs[run].nodes).collect::<Vec<_>>(), 0.5)
        });
        if !varied.is_setting && records.iter().any(|record| record.result.status == "unsatisfiable") {
            add("satisfiable", axis("share satisfiable", false), &|runs| {
                let known =
                    runs.iter().map(|&run| &records[run].result.status).filter(|status| *status != "unknown");
                mean(&known.map(|status| f64::from(status != "unsatisfiable")).collect::<Vec<_>>())
            });
        }
    }
    figures
}
