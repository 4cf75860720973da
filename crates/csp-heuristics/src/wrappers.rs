//! Variable orders made from others.

use csp_core::{IntVar, Node, Relation, SearchEvent, VariableOrder};

use crate::measures::{entry, tried};

type Order = Box<dyn VariableOrder>;

/// The variable whose assignment failed last, until it has a value; else another order's choice (Lecoutre, Sais,
/// Tabary and Vidal, 2009).
#[derive(Clone, Debug)]
pub struct LastConflict {
    order: Order,
    culprits: Vec<IntVar>,
    most: usize,
    /// The last other variable whose value was refuted while there were culprits.
    candidate: Option<IntVar>,
}

impl LastConflict {
    /// Wraps `order`.
    pub fn new(order: impl Into<Order>) -> Self {
        Self { order: order.into(), culprits: Vec::new(), most: 1, candidate: None }
    }

    /// Keeps up to `count` variables. Once they all have values, the variable whose refutation made that possible joins
    /// them.
    #[must_use]
    pub fn remembering(self, count: usize) -> Self {
        Self { most: count, ..self }
    }

    fn is_culprit(&self, x: IntVar) -> bool {
        self.culprits.iter().any(|culprit| culprit.index() == x.index())
    }
}

impl VariableOrder for LastConflict {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        let mut open = self.culprits.iter().filter(|&&x| !node.is_assigned(x));
        open.find_map(|culprit| vars.iter().copied().find(|x| x.index() == culprit.index()))
            .or_else(|| self.order.select(vars, node))
    }

    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        self.order.score(x, node).map(|score| if self.is_culprit(x) { f64::NEG_INFINITY } else { score })
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        match *event {
            SearchEvent::Failed { branch, .. } if self.culprits.is_empty() => {
                self.culprits.extend(tried(branch))
            }
            SearchEvent::Branching(branch)
                if branch.relation() == Relation::NotEqual
                    && (1..self.most).contains(&self.culprits.len())
                    && !self.is_culprit(branch.var()) =>
            {
                self.candidate = Some(branch.var());
            }
            SearchEvent::Survived(_) if self.culprits.iter().all(|&x| node.is_assigned(x)) => {
                match self.candidate.take().filter(|&x| !node.is_assigned(x)) {
                    Some(x) => self.culprits.push(x),
                    None => self.culprits.clear(),
                }
            }
            SearchEvent::Restarted => (self.culprits, self.candidate) = Default::default(),
            _ => {}
        }
        self.order.notify(event, node);
    }
}

/// Of the variables whose branches have failed, the latest to do so; else another order's choice (Gay, Hartert,
/// Lecoutre and Schaus, 2015).
#[derive(Clone, Debug)]
pub struct ConflictOrdering {
    order: Order,
    conflicts: u64,
    stamps: Vec<u64>,
}

impl ConflictOrdering {
    /// Wraps `order`.
    pub fn new(order: impl Into<Order>) -> Self {
        Self { order: order.into(), conflicts: 0, stamps: Vec::new() }
    }

    fn stamp(&self, x: IntVar) -> u64 {
        self.stamps.get(x.index()).copied().unwrap_or(0)
    }
}

impl VariableOrder for ConflictOrdering {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        let stamped = vars.iter().copied().filter(|&x| self.stamp(x) > 0 && !node.is_assigned(x));
        stamped.max_by_key(|&x| self.stamp(x)).or_else(|| self.order.select(vars, node))
    }

    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        // A stamped variable never ties.
        self.order.score(x, node).filter(|_| self.stamp(x) == 0)
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if let SearchEvent::Failed { branch, .. } = *event {
            self.conflicts += 1;
            *entry(&mut self.stamps, branch.var(), 0) = self.conflicts;
        }
        self.order.notify(event, node);
    }
}

/// Each order breaks the ties of those before it. One with no [score](VariableOrder::score), such as a random order,
/// leaves none.
///
/// ```
/// use csp_core::{LargestValue, Model, NotEqual, SmallestDomain, Solver};
/// use csp_heuristics::TieBreak;
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var([1, 2]), model.int_var([1, 9]));
/// model.post(NotEqual::new(x, y));
/// let order = TieBreak::new([SmallestDomain::default().into(), LargestValue::default().into()]);
/// assert_eq!(Solver::new(&model).variable_order(order).first()?.solution.unwrap().values([x, y]), [2, 1]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TieBreak {
    orders: Vec<Order>,
    tied: Vec<IntVar>,
}

impl TieBreak {
    /// The orders, the most important first.
    pub fn new(orders: impl IntoIterator<Item = Order>) -> Self {
        Self { orders: orders.into_iter().collect(), tied: Vec::new() }
    }
}

impl VariableOrder for TieBreak {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        self.tied.clear();
        self.tied.extend(vars.iter().filter(|&&x| !node.is_assigned(x)));
        for order in &mut self.orders {
            if self.tied.iter().any(|&x| order.score(x, node).is_none()) {
                return order.select(&self.tied, node);
            }
            // Selecting brings the scores up to date.
            order.select(vars, node);
            let score = |x: IntVar| order.score(x, node).unwrap_or(f64::INFINITY).min(f64::INFINITY);
            let mut lowest = f64::INFINITY;
            // One reading of each score, since a formula may draw at random.
            let scores: Vec<f64> =
                self.tied.iter().map(|&x| score(x)).inspect(|&s| lowest = lowest.min(s)).collect();
            let mut scores = scores.into_iter();
            self.tied.retain(|_| scores.next() == Some(lowest));
        }
        self.tied.first().copied()
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        self.orders.iter_mut().for_each(|order| order.notify(event, node));
    }

    fn has_history(&self) -> bool {
        self.orders.iter().any(|order| order.has_history())
    }
}
