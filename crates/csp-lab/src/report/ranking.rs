//! The runs by setting and instance, and the tables that compare the settings.

use std::collections::{BTreeMap, HashMap};

use super::number;
use super::table::Table;
use crate::Record;
use crate::statistics::{geometric_interval, geometric_mean, holm, mean, signed_rank_test};

/// The clock tells no shorter times apart, and a logarithm needs a positive number.
const SHORTEST: f64 = 1e-6;
/// With more settings, each is tested only against the best.
const MOST_PAIRED: usize = 8;

/// What a run counts for.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub(super) is_solved: bool,
    pub(super) seconds: f64,
    pub(super) nodes: f64,
}

pub(super) type Metric = (&'static str, fn(&Cost) -> f64);
pub(super) const METRICS: [Metric; 2] = [("seconds", |cost| cost.seconds), ("nodes", |cost| cost.nodes)];

/// The cost of each record. An unsolved run counts for twice its time limit, or with none, twice the longest run;
/// and for the most nodes of any run on its instance.
pub(super) fn costs(records: &[Record]) -> Vec<Cost> {
    let longest = records.iter().map(|record| record.result.seconds).fold(0.0, f64::max);
    let mut most_nodes = HashMap::<String, u64>::new();
    for record in records {
        let most = most_nodes.entry(record.key.instance()).or_default();
        *most = record.result.nodes.unwrap_or(0).max(*most);
    }
    let cost = |record: &Record| {
        let (seconds, nodes) = match record.is_solved() {
            true => (record.result.seconds, record.result.nodes.unwrap_or(0)),
            false => (2.0 * record.time_limit.unwrap_or(longest), most_nodes[&record.key.instance()]),
        };
        Cost { is_solved: record.is_solved(), seconds: seconds.max(SHORTEST), nodes: nodes.max(1) as f64 }
    };
    records.iter().map(cost).collect()
}

/// A setting and its runs, by the number of their instance.
pub(super) struct Contestant {
    pub(super) name: String,
    pub(super) runs: BTreeMap<usize, Cost>,
}

impl Contestant {
    pub(super) fn values(&self, metric: fn(&Cost) -> f64) -> Vec<f64> {
        self.runs.values().map(metric).collect()
    }

    fn solved(&self) -> usize {
        self.runs.values().filter(|cost| cost.is_solved).count()
    }

    fn par2(&self) -> f64 {
        mean(&self.values(|cost| cost.seconds))
    }

    /// Its value and the other's, on each instance that both ran.
    pub(super) fn pairs(&self, other: &Self, metric: fn(&Cost) -> f64) -> Vec<(f64, f64)> {
        self.runs.iter().filter_map(|(at, own)| Some((metric(own), metric(other.runs.get(at)?)))).collect()
    }
}

/// The settings, best first: the most solved, then the least PAR-2.
pub(super) fn rank(records: &[Record], costs: &[Cost]) -> Vec<Contestant> {
    let (mut instances, mut settings) = (HashMap::new(), BTreeMap::<String, BTreeMap<usize, Cost>>::new());
    for (record, &cost) in records.iter().zip(costs) {
        let next = instances.len();
        let instance = *instances.entry(record.key.instance()).or_insert(next);
        settings.entry(record.key.setting("")).or_default().insert(instance, cost);
    }
    let mut ranked: Vec<_> = settings.into_iter().map(|(name, runs)| Contestant { name, runs }).collect();
    ranked.sort_by(|a, b| b.solved().cmp(&a.solved()).then(a.par2().total_cmp(&b.par2())));
    ranked
}

/// What an oracle would get by picking the best setting for each instance.
pub(super) fn virtual_best(ranked: &[Contestant]) -> Contestant {
    let mut runs = BTreeMap::new();
    for (&instance, &cost) in ranked.iter().flat_map(|contestant| &contestant.runs) {
        let best = runs.entry(instance).or_insert(cost);
        best.is_solved |= cost.is_solved;
        (best.seconds, best.nodes) = (best.seconds.min(cost.seconds), best.nodes.min(cost.nodes));
    }
    Contestant { name: "virtual best".to_owned(), runs }
}

pub(super) fn ranking(ranked: &[Contestant], oracle: &Contestant) -> Table {
    let row = |contestant: &Contestant| {
        let solved = format!("{}/{}", contestant.solved(), contestant.runs.len());
        let means = METRICS.map(|(_, metric)| {
            let values = contestant.values(metric);
            let (low, high) = geometric_interval(&values);
            format!("{} ({} to {})", number(geometric_mean(&values)), number(low), number(high))
        });
        [contestant.name.clone(), solved, number(contestant.par2())].into_iter().chain(means).collect()
    };
    Table {
        head: vec!["Setting", "Solved", "PAR-2, s", "Seconds (95%)", "Nodes (95%)"],
        rows: ranked.iter().chain((ranked.len() > 1).then_some(oracle)).map(row).collect(),
        labels: 1,
    }
}

pub(super) fn paired_tests(ranked: &[Contestant]) -> Table {
    let firsts = if ranked.len() > MOST_PAIRED { 1 } else { ranked.len() };
    let pairs = (0..firsts).flat_map(|a| ranked[a + 1..].iter().map(move |b| (&ranked[a], b)));
    let (mut rows, mut p_values) = (Vec::new(), Vec::new());
    for (a, b) in pairs {
        let mut row = vec![a.name.clone(), b.name.clone()];
        for (_, metric) in METRICS {
            let logs: Vec<f64> = a.pairs(b, metric).iter().map(|(a, b)| b.ln() - a.ln()).collect();
            row.extend([number(mean(&logs).exp()), String::new()]);
            p_values.push(signed_rank_test(&logs));
        }
        rows.push(row);
    }
    for (test, p) in holm(&p_values).into_iter().enumerate() {
        rows[test / 2][3 + 2 * (test % 2)] = number(p) + if p < 0.05 { " *" } else { "" };
    }
    Table { head: vec!["A", "B", "Seconds, B/A", "p", "Nodes, B/A", "p"], rows, labels: 2 }
}
