//! Two settings side by side: which did better on each instance, and whether by more than chance.

use std::ops::Range;

use super::number;
use super::ranking::{Comparison, Contestant};
use super::runs::{METRICS, Run};
use super::table::Table;
use crate::statistics::{holm, leans_positive, mean, signed_rank_test};

/// With more settings, each is tested only against the best.
const MOST_PAIRED: usize = 8;
pub(super) const SIGNIFICANCE: f64 = 0.05;
/// What a better answer is worth: more than the logarithm of any ratio of times.
const BETTER_ANSWER: f64 = 100.0;

/// How far the runs `a` are ahead of the runs `b`, on average. A better answer outweighs any gain in time.
pub(super) fn lead(a: &[Run], b: &[Run]) -> f64 {
    let lead = |(a, b): (&Run, &Run)| {
        BETTER_ANSWER * f64::from(a.compare_answers(b) as i8) + (b.cost.seconds / a.cost.seconds).ln()
    };
    mean(&Vec::from_iter(a.iter().zip(b).map(lead)))
}

pub(super) struct Meeting {
    /// The ranks of the two, from 0.
    pub(super) pair: (usize, usize),
    /// The first one's lead on each instance.
    leads: Vec<f64>,
    /// For seconds and for nodes: the ratio of the second one's to the first one's, and its p-value.
    ratios: [Option<(f64, f64)>; 2],
    pub(super) p: f64,
}

impl Meeting {
    fn new(ranked: &[Contestant], pair: (usize, usize), instances: &[Range<usize>]) -> Self {
        let (a, b) = (&ranked[pair.0], &ranked[pair.1]);
        let leads: Vec<f64> =
            instances.iter().map(|at| lead(&a.runs[at.clone()], &b.runs[at.clone()])).collect();
        let ratios = METRICS.map(|(_, metric)| {
            let logs: Vec<f64> =
                a.values(metric)?.iter().zip(b.values(metric)?).map(|(a, b)| (b / a).ln()).collect();
            let logs: Vec<f64> = instances.iter().map(|at| mean(&logs[at.clone()])).collect();
            Some((mean(&logs).exp(), signed_rank_test(&logs)))
        });
        Self { pair, p: signed_rank_test(&leads), leads, ratios }
    }

    /// The rank of the one that is better by more than chance, if either is.
    pub(super) fn winner(&self) -> Option<usize> {
        (self.p < SIGNIFICANCE).then(|| if leans_positive(&self.leads) { self.pair.0 } else { self.pair.1 })
    }
}

/// The number of pairs among so many `settings`.
fn pair_count(settings: usize) -> usize {
    settings * settings.saturating_sub(1) / 2
}

/// The fewest instances on which one of so many `settings` can win by more than chance.
pub(super) fn fewest_instances(settings: usize) -> usize {
    (1..).find(|&count| 2.0 * pair_count(settings) as f64 / 2f64.powi(count) < SIGNIFICANCE).unwrap_or(0)
        as usize
}

/// The meetings of the `ranked` settings, where each of `instances` is one piece of evidence.
///
/// Each kind of p-value is corrected for all pairs, tested or not: the best was picked by looking at them all.
pub(super) fn meetings(ranked: &[Contestant], instances: &[Range<usize>]) -> Vec<Meeting> {
    let firsts = if ranked.len() > MOST_PAIRED { 1 } else { ranked.len() };
    let pairs = (0..firsts).flat_map(|a| (a + 1..ranked.len()).map(move |b| (a, b)));
    let mut meetings: Vec<Meeting> = pairs.map(|pair| Meeting::new(ranked, pair, instances)).collect();
    let untested = pair_count(ranked.len()) - meetings.len();
    let correct = |p_values: Vec<&mut f64>| {
        let family = p_values.len() + untested;
        let corrected = holm(&Vec::from_iter(p_values.iter().map(|p| **p)), family);
        p_values.into_iter().zip(corrected).for_each(|(p, corrected)| *p = corrected);
    };
    correct(meetings.iter_mut().map(|meeting| &mut meeting.p).collect());
    for metric in 0..METRICS.len() {
        correct(
            meetings.iter_mut().filter_map(|meeting| Some(&mut meeting.ratios[metric].as_mut()?.1)).collect(),
        );
    }
    meetings
}

pub(super) fn table(comparison: &Comparison, meetings: &[Meeting]) -> Table {
    let is_too_few = comparison.instances.len() < fewest_instances(comparison.ranked.len());
    let row = |meeting: &Meeting| {
        let name = |rank: usize| comparison.ranked[rank].name.clone();
        let better = match meeting.winner() {
            Some(rank) => {
                if rank == meeting.pair.0 {
                    "A"
                } else {
                    "B"
                }
            }
            None if is_too_few => "too few instances",
            None => "could be chance",
        };
        let times = |sign: f64| meeting.leads.iter().filter(|&&lead| lead * sign > 0.0).count();
        let mut row = vec![name(meeting.pair.0), name(meeting.pair.1), better.to_owned()];
        row.extend([format!("{} to {}", times(1.0), times(-1.0)), number(meeting.p)]);
        let figures = meeting.ratios.map(|ratio| ratio.map_or([f64::NAN; 2], Into::into));
        row.into_iter().chain(figures.into_iter().flatten().map(number)).collect()
    };
    let head = ["A", "B", "Better", "Instances won, A to B", "p", "Seconds, B/A", "p", "Nodes, B/A", "p"];
    Table::new(head, meetings.iter().map(row).collect(), 3)
}
