//! The tables that compare the settings.

use std::collections::BTreeMap;

use super::number;
use super::runs::{METRICS, Metric, Run, observations};
use super::table::Table;
use crate::statistics::{geometric_interval, geometric_mean, holm, mean, signed_rank_test};

/// With more settings, each is tested only against the best.
const MOST_PAIRED: usize = 8;

/// A setting and its runs. Every setting has the same instances, in the same order.
pub(super) struct Contestant<'a> {
    pub(super) name: String,
    pub(super) runs: Vec<Run<'a>>,
    /// The share of its meetings with other settings in which it had the better answer; a draw counts half.
    score: f64,
}

impl Contestant<'_> {
    fn values(&self, metric: Metric) -> Vec<f64> {
        self.runs.iter().map(|run| metric(&run.cost)).collect()
    }

    fn solved(&self) -> usize {
        self.runs.iter().filter(|run| run.cost.is_solved).count()
    }

    fn par2(&self) -> f64 {
        mean(&self.values(|cost| cost.seconds))
    }
}

/// The settings, best first: by their answers, then by PAR-2. Without objectives, the first is by runs solved.
pub(super) fn rank<'a>(runs: &[Run<'a>]) -> Vec<Contestant<'a>> {
    let mut settings = BTreeMap::<String, (Vec<Run>, usize)>::new();
    for rivals in runs.chunk_by(|a, b| a.instance == b.instance) {
        let mut sorted = rivals.to_vec();
        sorted.sort_by(Run::compare_answers);
        let mut beaten = 0;
        for drawn in sorted.chunk_by(|a, b| a.compare_answers(b).is_eq()) {
            for run in drawn {
                let (runs, half_points) = settings.entry(run.record.key.setting("")).or_default();
                // Two settings may share a name, and only one of them can stand under it.
                if runs.last().is_none_or(|last| last.instance != run.instance) {
                    runs.push(*run);
                    *half_points += 2 * beaten + drawn.len() - 1;
                }
            }
            beaten += drawn.len();
        }
    }
    let rivals = settings.len().saturating_sub(1).max(1);
    let contestant = |(name, (runs, half_points)): (String, (Vec<Run<'a>>, usize))| Contestant {
        score: half_points as f64 / (2 * rivals * runs.len()) as f64,
        name,
        runs,
    };
    let mut ranked: Vec<_> = settings.into_iter().map(contestant).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.par2().total_cmp(&b.par2())));
    ranked
}

/// What an oracle would get by picking the best setting for each instance.
pub(super) fn virtual_best<'a>(ranked: &[Contestant<'a>]) -> Contestant<'a> {
    let mut runs = ranked.first().map(|first| first.runs.clone()).unwrap_or_default();
    for contestant in ranked {
        for (Run { cost: best, .. }, Run { cost, .. }) in runs.iter_mut().zip(&contestant.runs) {
            best.is_solved |= cost.is_solved;
            (best.seconds, best.nodes) = (best.seconds.min(cost.seconds), best.nodes.min(cost.nodes));
        }
    }
    Contestant { name: "virtual best".to_owned(), runs, score: f64::NAN }
}

/// Whether the runs solved don't tell all about the answers.
fn has_objectives(ranked: &[Contestant]) -> bool {
    ranked.len() > 1 && ranked.iter().flat_map(|contestant| &contestant.runs).any(|run| run.merit().is_some())
}

pub(super) fn all_runs<'a, 'r>(ranked: &'a [Contestant<'r>]) -> Vec<&'a [Run<'r>]> {
    ranked.iter().map(|contestant| &contestant.runs[..]).collect()
}

pub(super) fn ranking(ranked: &[Contestant], oracle: &Contestant) -> Table {
    let has_score = has_objectives(ranked);
    let row = |contestant: &Contestant, behind: &[&[Run]]| {
        let solved = format!("{}/{}", contestant.solved(), contestant.runs.len());
        let observations = observations(behind);
        let means = METRICS.map(|(_, metric)| {
            let values = contestant.values(metric);
            let groups: Vec<_> = observations.iter().map(|range| values[range.clone()].to_vec()).collect();
            let (low, high) = geometric_interval(&groups);
            match groups.len() {
                1 => number(geometric_mean(&values)),
                _ => format!("{} ({} to {})", number(geometric_mean(&values)), number(low), number(high)),
            }
        });
        let cells = [contestant.name.clone(), solved, number(contestant.par2())].into_iter().chain(means);
        cells.chain(has_score.then(|| number(contestant.score))).collect()
    };
    let mut rows: Vec<_> = ranked.iter().map(|contestant| row(contestant, &[&contestant.runs])).collect();
    rows.extend((ranked.len() > 1).then(|| row(oracle, &all_runs(ranked))));
    let mut head = vec!["Setting", "Solved", "PAR-2, s", "Seconds (95%)", "Nodes (95%)"];
    head.extend(has_score.then_some("Score"));
    Table { head, rows, labels: 1 }
}

pub(super) fn paired_tests(ranked: &[Contestant]) -> Table {
    let (has_score, firsts) =
        (has_objectives(ranked), if ranked.len() > MOST_PAIRED { 1 } else { ranked.len() });
    let pairs = (0..firsts).flat_map(|a| ranked[a + 1..].iter().map(move |b| (&ranked[a], b)));
    let (mut rows, mut p_values) = (Vec::new(), Vec::new());
    for (a, b) in pairs {
        let (mut row, observations) =
            (vec![a.name.clone(), b.name.clone()], observations(&[&a.runs, &b.runs]));
        let mut test = |figure: String, differences: &[f64]| {
            let independent: Vec<f64> =
                observations.iter().map(|at| mean(&differences[at.clone()])).collect();
            row.extend([figure, String::new()]);
            p_values.push(signed_rank_test(&independent));
        };
        let runs = || a.runs.iter().zip(&b.runs);
        for (_, metric) in METRICS {
            let logs: Vec<f64> = runs().map(|(a, b)| (metric(&b.cost) / metric(&a.cost)).ln()).collect();
            test(number(mean(&logs).exp()), &logs);
        }
        if has_score {
            let signs: Vec<f64> = runs().map(|(a, b)| f64::from(a.compare_answers(b) as i8)).collect();
            let times = |sign: f64| signs.iter().filter(|&&own| own == sign).count();
            test(format!("{} to {}", times(1.0), times(-1.0)), &signs);
        }
        row.push(observations.len().to_string());
        rows.push(row);
    }
    let tests = METRICS.len() + usize::from(has_score);
    for (test, p) in holm(&p_values).into_iter().enumerate() {
        rows[test / tests][3 + 2 * (test % tests)] = number(p) + if p < 0.05 { " *" } else { "" };
    }
    let mut head = vec!["A", "B", "Seconds, B/A", "p", "Nodes, B/A", "p"];
    head.extend(if has_score { &["Better answers, A to B", "p", "Pairs"][..] } else { &["Pairs"] });
    Table { head, rows, labels: 2 }
}
