//! Numbers about a variable that take bookkeeping. The built-in orders and formulas share them.

use std::collections::BTreeMap;

use csp_core::{Atom, Degrees, IntVar, Node, Ranking, Relation, SearchEvent};

pub(crate) trait Measure {
    /// Catches up before a selection, and tells `ranking` which scores have changed.
    fn update(&mut self, _: &Node, ranking: &mut Ranking) {
        ranking.rescore_all();
    }

    fn notify(&mut self, _: &SearchEvent, _: &Node) {}

    fn of(&self, x: IntVar, node: &Node) -> f64;
}

/// The entry of `x`, in a list that grows as needed.
pub(crate) fn entry<T: Clone>(list: &mut Vec<T>, x: IntVar, blank: T) -> &mut T {
    if list.len() <= x.index() {
        list.resize(x.index() + 1, blank);
    }
    &mut list[x.index()]
}

/// The variable of a branch that tries something, rather than refutes a value.
pub(crate) fn tried(branch: Atom) -> Option<IntVar> {
    (branch != Atom::TRUE && branch.relation() != Relation::NotEqual).then(|| branch.var())
}

/// The constraints on a variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Degree;

impl Measure for Degree {
    fn update(&mut self, _: &Node, _: &mut Ranking) {}

    fn of(&self, x: IntVar, node: &Node) -> f64 {
        node.model().constraints_on(x).len() as f64
    }
}

/// The constraints that it shares with another unassigned variable; if `WEIGHTED`, plus their failures.
#[derive(Clone, Debug, Default)]
pub(crate) struct LiveDegree<const WEIGHTED: bool>(Degrees);

impl<const WEIGHTED: bool> Measure for LiveDegree<WEIGHTED> {
    fn update(&mut self, node: &Node, ranking: &mut Ranking) {
        self.0.update(node, |x| ranking.rescore(x));
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if let (true, SearchEvent::Failed { constraint: Some(constraint), .. }) = (WEIGHTED, *event) {
            self.0.add_weight(constraint, 1.0, node);
        }
    }

    #[inline]
    fn of(&self, x: IntVar, _: &Node) -> f64 {
        self.0.of(x)
    }
}

/// The sum, over its live constraints, of a moving average of how recently each has failed.
#[derive(Clone, Debug)]
pub(crate) struct Recency {
    first_step: f64,
    step: f64,
    conflicts: u64,
    /// For each constraint, its average and the number of its last conflict.
    constraints: Vec<(f64, u64)>,
}

impl Recency {
    /// The paper's constants.
    const FLOOR: f64 = 1e-4;
    const LEAST_STEP: f64 = 0.06;
    const STEP_DECREASE: f64 = 1e-6;
    const FADING: f64 = 0.995;

    pub(crate) fn new(step: f64) -> Self {
        Self { first_step: step, step, conflicts: 0, constraints: Vec::new() }
    }
}

impl Default for Recency {
    fn default() -> Self {
        Self::new(0.1)
    }
}

impl Measure for Recency {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        match *event {
            SearchEvent::Failed { constraint: Some(constraint), .. } => {
                self.constraints.resize(node.model().constraints().len(), (0.0, 0));
                let (average, last) = &mut self.constraints[constraint.index()];
                *average += self.step * (1.0 / (self.conflicts - *last + 1) as f64 - *average);
                *last = self.conflicts;
                self.conflicts += 1;
                self.step = (self.step - Self::STEP_DECREASE).max(Self::LEAST_STEP.min(self.first_step));
            }
            SearchEvent::Restarted => {
                self.step = self.first_step;
                for (average, last) in &mut self.constraints {
                    *average *= Self::FADING.powf((self.conflicts - *last) as f64);
                }
            }
            _ => {}
        }
    }

    fn of(&self, x: IntVar, node: &Node) -> f64 {
        let is_other = |&y: &IntVar| y.index() != x.index() && !node.is_assigned(y);
        let live =
            node.model().constraints_on(x).iter().filter(|&&id| node.model().scope(id).iter().any(is_other));
        live.fold(0.0, |sum, id| {
            sum + self.constraints.get(id.index()).map_or(0.0, |entry| entry.0) + Self::FLOOR
        })
    }
}

/// The share of its assignments that failed at once, starting from a half.
#[derive(Clone, Debug, Default)]
pub(crate) struct Failures(Vec<(f64, f64)>);

impl Failures {
    const PRIOR: (f64, f64) = (0.5, 1.0);
}

impl Measure for Failures {
    fn notify(&mut self, event: &SearchEvent, _: &Node) {
        let (branch, failed) = match *event {
            SearchEvent::Failed { branch, .. } => (branch, 1.0),
            SearchEvent::Survived(branch) => (branch, 0.0),
            _ => return,
        };
        if let Some(x) = tried(branch) {
            let (failures, trials) = entry(&mut self.0, x, Self::PRIOR);
            (*failures, *trials) = (*failures + failed, *trials + 1.0);
        }
    }

    fn of(&self, x: IntVar, _: &Node) -> f64 {
        let (failures, trials) = self.0.get(x.index()).copied().unwrap_or(Self::PRIOR);
        failures / trials
    }
}

/// The sum, over its values, of the mean share of the search space that assigning the value removed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Impacts {
    /// For each variable and each value that was tried, the mean and the number of trials.
    means: Vec<BTreeMap<i64, (f64, f64)>>,
    space_before: f64,
}

/// The logarithm of the product of the domains' sizes.
fn space(node: &Node) -> f64 {
    node.model().vars().filter(|&x| !node.is_fixed(x)).map(|x| (node.size(x) as f64).ln()).sum()
}

impl Measure for Impacts {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let assigns = |branch: Atom| branch.relation() == Relation::Equal;
        let (branch, impact) = match *event {
            SearchEvent::Branching(branch) if assigns(branch) => return self.space_before = space(node),
            SearchEvent::Survived(branch) if assigns(branch) => {
                (branch, 1.0 - (space(node) - self.space_before).exp())
            }
            SearchEvent::Failed { branch, .. } if assigns(branch) => (branch, 1.0),
            _ => return,
        };
        let (mean, trials) =
            entry(&mut self.means, branch.var(), BTreeMap::new()).entry(branch.value()).or_default();
        *trials += 1.0;
        *mean += (impact - *mean) / *trials;
    }

    fn of(&self, x: IntVar, node: &Node) -> f64 {
        let plain = x.equals(node.min(x)).var();
        let means = self.means.get(x.index()).into_iter().flatten();
        means.filter(|(value, _)| node.contains(plain, **value)).fold(0.0, |sum, (_, (mean, _))| sum + mean)
    }
}

/// How often propagation has narrowed it, fading at each node at which it is unassigned. It starts at 1.
#[derive(Clone, Debug)]
pub(crate) struct Activities {
    pub(crate) decay: f64,
    counts: Vec<f64>,
}

impl Default for Activities {
    fn default() -> Self {
        Self { decay: 0.999, counts: Vec::new() }
    }
}

impl Measure for Activities {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if let SearchEvent::Survived(_) | SearchEvent::Failed { .. } = event {
            for x in node.model().vars().filter(|&x| !node.is_fixed(x)) {
                *entry(&mut self.counts, x, 1.0) *= self.decay;
            }
            node.narrowed().for_each(|x| *entry(&mut self.counts, x, 1.0) += 1.0);
        }
    }

    fn of(&self, x: IntVar, _: &Node) -> f64 {
        self.counts.get(x.index()).copied().unwrap_or(1.0)
    }
}
