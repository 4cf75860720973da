//! Measures of how much a variable is to blame for the failures so far.

use std::collections::BTreeMap;

use csp_core::{IntVar, Node, Ranking, SearchEvent};

use crate::measures::{Failures, Measure, entry, tried};

/// Its rate of failed assignments, plus 1 / (1 + the failed assignments since its own last one).
#[derive(Clone, Debug, Default)]
pub(crate) struct AgedFailures {
    rates: Failures,
    total: u64,
    /// For each variable, the total just after its last failure.
    latest: Vec<u64>,
}

impl Measure for AgedFailures {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        self.rates.notify(event, node);
        if let SearchEvent::Failed { branch, .. } = *event
            && let Some(x) = tried(branch)
        {
            self.total += 1;
            *entry(&mut self.latest, x, 0) = self.total;
        }
    }

    fn of(&self, x: IntVar, node: &Node) -> f64 {
        let age = self.total - self.latest.get(x.index()).copied().unwrap_or(0);
        self.rates.of(x, node) + 1.0 / (age + 1) as f64
    }
}

/// Its weights in its live constraints. A failure gives each variable of the constraint that was unassigned at the
/// start of the node 1 / (the number of those * its values left), where one that the node has fixed counts a half.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedWeights {
    /// For each variable, its weight in each constraint that has failed, by that constraint's index.
    weights: Vec<BTreeMap<usize, (csp_core::ConstraintId, f64)>>,
    /// For each variable, the last failure at which it was narrowed.
    narrowed_at: Vec<u64>,
    failures: u64,
}

impl Measure for SharedWeights {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let SearchEvent::Failed { constraint: Some(id), branch, .. } = *event else { return };
        self.failures += 1;
        node.narrowed().for_each(|x| *entry(&mut self.narrowed_at, x, 0) = self.failures);
        let decided = tried(branch).map(|x| x.index());
        let was_open = |x: &&IntVar| {
            !node.is_assigned(**x)
                || self.narrowed_at.get(x.index()) == Some(&self.failures) && decided != Some(x.index())
        };
        let future: Vec<IntVar> = node.model().scope(id).iter().filter(was_open).copied().collect();
        for &x in &future {
            let size = if node.is_fixed(x) { 0.5 } else { node.size(x) as f64 };
            let weight = entry(&mut self.weights, x, BTreeMap::new()).entry(id.index()).or_insert((id, 0.0));
            weight.1 += 1.0 / (future.len() as f64 * size);
        }
    }

    fn of(&self, x: IntVar, node: &Node) -> f64 {
        let is_other = |&y: &IntVar| y.index() != x.index() && !node.is_assigned(y);
        let weights = self.weights.get(x.index()).into_iter().flat_map(BTreeMap::values);
        weights
            .filter(|(id, _)| node.model().scope(*id).iter().any(is_other))
            .fold(0.0, |sum, weight| sum + weight.1)
    }
}

/// The learned clauses that it is in. The newest counts 1, and each counts 0.95 of the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Learned {
    clauses: u64,
    /// For each variable, its count as of the last clause that it was in, and the number of that clause.
    counts: Vec<(f64, u64)>,
    is_stale: bool,
}

impl Learned {
    const DECAY: f64 = 0.95;
}

impl Measure for Learned {
    fn update(&mut self, _: &Node, ranking: &mut Ranking) {
        if std::mem::take(&mut self.is_stale) {
            ranking.rescore_all();
        }
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if *event != SearchEvent::Learned {
            return;
        }
        (self.clauses, self.is_stale) = (self.clauses + 1, true);
        for x in node.nogood().iter().map(|atom| atom.var()) {
            let faded = self.of(x, node);
            let count = entry(&mut self.counts, x, (0.0, 0));
            if count.1 < self.clauses {
                *count = (faded + 1.0, self.clauses);
            }
        }
    }

    fn of(&self, x: IntVar, _: &Node) -> f64 {
        let (count, since) = self.counts.get(x.index()).copied().unwrap_or_default();
        count * Self::DECAY.powi((self.clauses - since).try_into().unwrap_or(i32::MAX))
    }
}
