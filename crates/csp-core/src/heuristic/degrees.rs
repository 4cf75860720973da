//! Weighted dynamic degrees, kept up to date as variables are assigned and released.

use super::{Changes, Node};
use crate::{ConstraintId, IntVar};

/// For each variable, the total weight of its constraints that have at least two unassigned variables.
/// Every weight starts at 1, which gives the plain dynamic degree.
#[derive(Clone, Debug, Default)]
pub struct Degrees {
    weights: Vec<f64>,
    /// For each constraint, the number of unassigned variables; for each variable, whether it is counted there.
    unassigned: Vec<u32>,
    is_counted: Vec<bool>,
    degrees: Vec<f64>,
    /// Variables whose degree has changed since the last update. A full list stands for all of them.
    touched: Vec<IntVar>,
    changes: Changes,
}

impl Degrees {
    /// Catches up with `node`, and calls `changed` with each variable whose degree has changed. Call it when selecting.
    pub fn update(&mut self, node: &Node, changed: impl FnMut(IntVar)) {
        self.start(node);
        match node.changes(&mut self.changes) {
            Some(vars) => vars.for_each(|x| self.recount(x, node)),
            None => node.model().vars().for_each(|x| self.recount(x, node)),
        }
        match self.touched.len() < self.degrees.len() {
            true => self.touched.iter().copied().for_each(changed),
            false => node.model().vars().for_each(changed),
        }
        self.touched.clear();
    }

    /// The degree of an unassigned variable, as of the last update.
    #[inline]
    pub fn of(&self, x: IntVar) -> f64 {
        self.degrees.get(x.index()).copied().unwrap_or_default()
    }

    /// A constraint's weight.
    pub fn weight(&self, constraint: ConstraintId) -> f64 {
        self.weights.get(constraint.index()).copied().unwrap_or(1.0)
    }

    /// Changes a constraint's weight.
    pub fn add_weight(&mut self, constraint: ConstraintId, amount: f64, node: &Node) {
        self.start(node);
        self.weights[constraint.index()] += amount;
        if self.unassigned[constraint.index()] > 1 {
            self.spread(constraint, amount, node);
        }
    }

    fn start(&mut self, node: &Node) {
        if self.degrees.is_empty() {
            let constraints = node.model().constraints().len();
            (self.weights, self.unassigned) = (vec![1.0; constraints], vec![0; constraints]);
            (self.is_counted, self.degrees) = (vec![false; node.all.len()], vec![0.0; node.all.len()]);
        }
    }

    #[inline]
    fn recount(&mut self, x: IntVar, node: &Node) {
        let is_open = !node.is_assigned(x);
        if std::mem::replace(&mut self.is_counted[x.index()], is_open) == is_open {
            return;
        }
        for &constraint in node.model().constraints_on(x) {
            let count = &mut self.unassigned[constraint.index()];
            *count = if is_open { *count + 1 } else { *count - 1 };
            if *count == 1 + u32::from(is_open) {
                let weight = self.weights[constraint.index()];
                self.spread(constraint, if is_open { weight } else { -weight }, node);
            }
        }
    }

    #[inline]
    fn spread(&mut self, constraint: ConstraintId, amount: f64, node: &Node) {
        for &x in node.model().distinct_scope(constraint) {
            self.degrees[x as usize] += amount;
            if self.touched.len() < self.degrees.len() {
                self.touched.push(IntVar::at(x as usize));
            }
        }
    }
}
