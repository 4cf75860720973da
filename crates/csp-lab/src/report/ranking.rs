//! The settings in their order, and the instances on which they met.

use std::collections::BTreeMap;
use std::ops::Range;

use super::number;
use super::runs::{METRICS, Metric, Run};
use super::table::Table;
use crate::statistics::{geometric_interval, geometric_mean, mean};

/// A setting and its runs.
pub(super) struct Contestant<'a> {
    pub(super) name: String,
    pub(super) runs: Vec<Run<'a>>,
    /// The share of its meetings with other settings in which it had the better answer; a draw counts half.
    score: f64,
}

impl Contestant<'_> {
    pub(super) fn values(&self, metric: Metric) -> Option<Vec<f64>> {
        self.runs.iter().map(|run| metric(&run.cost)).collect()
    }

    pub(super) fn solved(&self) -> usize {
        self.runs.iter().filter(|run| run.cost.is_solved).count()
    }

    pub(super) fn par2(&self) -> f64 {
        mean(&Vec::from_iter(self.runs.iter().map(|run| run.cost.seconds)))
    }
}

/// Every setting has the same problems and seeds in the same order, so a position stands for one run of each.
pub(super) struct Comparison<'a> {
    /// Best first: by their answers, then by PAR-2.
    pub(super) ranked: Vec<Contestant<'a>>,
    /// What an oracle would get by picking the best setting for each run.
    pub(super) oracle: Contestant<'a>,
    /// The positions of each problem with its varied values.
    pub(super) problems: Vec<Range<usize>>,
    /// The independent pieces of evidence: a problem with all its seeds, unless the seed draws the problem.
    pub(super) instances: Vec<Range<usize>>,
}

fn rank<'a>(runs: &[Run<'a>]) -> Vec<Contestant<'a>> {
    let mut settings = BTreeMap::<String, (Vec<Run>, usize)>::new();
    for rivals in runs.chunk_by(|a, b| a.seeded == b.seeded) {
        let mut sorted = rivals.to_vec();
        sorted.sort_by(Run::compare_answers);
        let mut beaten = 0;
        for drawn in sorted.chunk_by(|a, b| a.compare_answers(b).is_eq()) {
            for run in drawn {
                let (runs, half_points) = settings.entry(run.record.key.setting("")).or_default();
                // Two settings may share a name, and only one of them can stand under it.
                if runs.last().is_none_or(|last| last.seeded != run.seeded) {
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
    // Settings that share a name may fill each other's places in an unfinished experiment.
    let most = ranked.iter().map(|contestant| contestant.runs.len()).max();
    ranked.retain(|contestant| Some(contestant.runs.len()) == most);
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.par2().total_cmp(&b.par2())));
    ranked
}

impl<'a> Comparison<'a> {
    pub(super) fn of(runs: &[Run<'a>]) -> Self {
        let ranked = rank(runs);
        let mut best = ranked.first().map(|first| first.runs.clone()).unwrap_or_default();
        for contestant in &ranked {
            for (Run { cost: best, .. }, Run { cost, .. }) in best.iter_mut().zip(&contestant.runs) {
                best.is_solved |= cost.is_solved;
                best.seconds = best.seconds.min(cost.seconds);
                best.nodes = best.nodes.into_iter().chain(cost.nodes).reduce(f64::min);
            }
        }
        let (mut problems, mut instances) = (Vec::<Range<usize>>::new(), Vec::new());
        for seeds in best.chunk_by(|a, b| a.problem == b.problem) {
            let start = problems.last().map_or(0, |last| last.end);
            let range = start..start + seeds.len();
            if ranked.iter().flat_map(|each| &each.runs[range.clone()]).any(|run| run.record.result.is_drawn)
            {
                instances.extend(range.clone().map(|at| at..at + 1));
            } else {
                instances.push(range.clone());
            }
            problems.push(range);
        }
        let oracle = Contestant { name: "virtual best".to_owned(), runs: best, score: f64::NAN };
        Self { ranked, oracle, problems, instances }
    }

    /// The name of the problem or the instance at these positions.
    pub(super) fn name(&self, range: &Range<usize>) -> String {
        let (key, problem) =
            (&self.oracle.runs[range.start].record.key, self.oracle.runs[range.start].problem);
        let has_more_seeds = |at: usize| self.oracle.runs.get(at).is_some_and(|run| run.problem == problem);
        if has_more_seeds(range.start.wrapping_sub(1)) || has_more_seeds(range.end) {
            key.instance()
        } else {
            key.unseeded()
        }
    }

    /// The run of each setting at a position.
    pub(super) fn rivals(&self, at: usize) -> impl Iterator<Item = &Run<'a>> + Clone {
        self.ranked.iter().map(move |contestant| &contestant.runs[at])
    }

    /// Whether the runs solved don't tell all about the answers.
    pub(super) fn has_objectives(&self) -> bool {
        self.ranked.iter().flat_map(|contestant| &contestant.runs).any(|run| run.merit().is_some())
    }

    pub(super) fn ranking(&self) -> Table {
        let has_score = self.ranked.len() > 1 && self.has_objectives();
        let row = |contestant: &Contestant| {
            let solved = format!("{}/{}", contestant.solved(), contestant.runs.len());
            let means = METRICS.map(|(_, metric)| {
                let Some(values) = contestant.values(metric) else { return "-".to_owned() };
                let groups: Vec<_> =
                    self.instances.iter().map(|range| values[range.clone()].to_vec()).collect();
                let (low, high) = geometric_interval(&groups);
                match groups.len() {
                    1 => number(geometric_mean(&values)),
                    _ => format!("{} ({} to {})", number(geometric_mean(&values)), number(low), number(high)),
                }
            });
            let cells = [contestant.name.clone(), solved, number(contestant.par2())].into_iter().chain(means);
            cells.chain(has_score.then(|| number(contestant.score))).collect()
        };
        let rows =
            self.ranked.iter().chain((self.ranked.len() > 1).then_some(&self.oracle)).map(row).collect();
        let head = ["Setting", "Solved", "PAR-2, s", "Seconds (95%)", "Nodes (95%)"];
        Table::new(head.into_iter().chain(has_score.then_some("Score")), rows, 1)
    }
}
