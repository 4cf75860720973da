//! Value orders.

use std::collections::HashSet;

use csp_core::{Atom, IntVar, Node, SearchEvent, ValueOrder};

use crate::measures::entry;

/// The value that rules out the fewest values of other variables, by the constraints' definitions (Frost and
/// Dechter, 1995). In a large model it looks at about a million of those for each value, and at 256 values. It passes over
/// a neighbour with more than 1,024 values, such as one that stands for a product.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeastConstraining;

impl LeastConstraining {
    const BUDGET: usize = 1 << 20;
    const MOST_RANKED: u64 = 256;
    const WIDEST_NEIGHBOR: u64 = 1024;
}

/// Writes the value that `assignment` gives its variable wherever that occurs in `scope`.
fn write(values: &mut [Option<i64>], scope: &[IntVar], assignment: Atom, is_on: bool) {
    for (slot, &y) in values.iter_mut().zip(scope).filter(|(_, y)| y.index() == assignment.var().index()) {
        *slot = is_on.then(|| assignment.value_for(y));
    }
}

impl ValueOrder for LeastConstraining {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        if node.should_stop()
            || node.nth_value(x, Self::MOST_RANKED.min(node.size(x)) - 1).is_some_and(|last| value > last)
        {
            return f64::INFINITY;
        }
        let (model, mut ruled_out, mut work) = (node.model(), HashSet::new(), 0);
        let is_counted =
            |y: IntVar| y.index() != x.index() && (2..=Self::WIDEST_NEIGHBOR).contains(&node.size(y));
        for &id in model.constraints_on(x) {
            let (constraint, scope) = (model.constraint(id), model.scope(id));
            let mut values: Vec<_> = scope.iter().map(|&y| node.value(y)).collect();
            write(&mut values, scope, x.equals(value), true);
            for &y in scope.iter().filter(|&&y| is_counted(y)) {
                for other in node.values(y).map(|other| y.equals(other)) {
                    work += scope.len();
                    if work > Self::BUDGET {
                        return ruled_out.len() as f64;
                    }
                    write(&mut values, scope, other, true);
                    if constraint.is_broken(&values) {
                        ruled_out.insert(other);
                    }
                    write(&mut values, scope, other, false);
                }
            }
        }
        ruled_out.len() as f64
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        let ranked =
            node.values(x).take(Self::MOST_RANKED as usize).map(|value| (self.rank(x, value, node), value));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(node.min(x), |best| best.1)
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// The value that the variable last had, and then from the least up (Pipatsrisawat and Darwiche, 2007).
#[derive(Clone, Debug, Default)]
pub struct SavedPhase(Vec<Option<Atom>>);

impl SavedPhase {
    fn saved(&self, x: IntVar) -> Option<i64> {
        self.0.get(x.index()).copied().flatten().map(|assignment| assignment.value_for(x))
    }
}

impl ValueOrder for SavedPhase {
    fn rank(&mut self, x: IntVar, value: i64, _: &Node) -> f64 {
        f64::from(self.saved(x) != Some(value))
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        self.saved(x).filter(|&value| node.contains(x, value)).unwrap_or(node.min(x))
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if let SearchEvent::Survived(_) = event {
            for x in node.narrowed().filter(|&x| node.is_fixed(x)) {
                *entry(&mut self.0, x, None) = Some(x.equals(node.min(x)));
            }
        }
    }
}

/// The value in the best solution so far, and then from the least up (Demirovic, Chu and Stuckey, 2018).
#[derive(Clone, Copy, Debug, Default)]
pub struct BestSolution;

fn best(x: IntVar, node: &Node) -> Option<i64> {
    // A solution has no values for the variables that constraints made for their own use.
    node.best_solution().filter(|_| x.index() <= node.model().vars().len()).map(|solution| solution.value(x))
}

impl ValueOrder for BestSolution {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        f64::from(best(x, node) != Some(value))
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        best(x, node).filter(|&value| node.contains(x, value)).unwrap_or(node.min(x))
    }
}
