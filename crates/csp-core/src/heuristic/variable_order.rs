//! Which variable to branch on.

use super::{Degrees, Node, Ranking, SearchEvent};
use crate::IntVar;

boxable!(VariableOrder);

/// Picks the variable to branch on. It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// use csp_core::{IntVar, Model, Node, NotEqual, Solver, VariableOrder};
///
/// #[derive(Clone)]
/// struct LargestDomain;
///
/// impl VariableOrder for LargestDomain {
///     fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
///         vars.iter().copied().filter(|&x| !node.is_assigned(x)).max_by_key(|&x| node.size(x))
///     }
/// }
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=2), model.int_var(1..=5));
/// model.post(NotEqual::new(x, y));
/// let first = Solver::new(&model).variable_order(LargestDomain).first()?;
/// assert_eq!(first.solution.unwrap().values([x, y]), [2, 1]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait VariableOrder: dyn_clone::DynClone + Send + Sync + 'static {
    /// One of `vars` that is not [assigned](Node::is_assigned). The first of them never is; others may be.
    /// Any other answer stands for the first.
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar>;

    /// If it selects by the lowest score, the score of `x` as of the last `select`. That lets a second order break
    /// its ties.
    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        let _ = (x, node);
        None
    }

    /// Hears each event of the search, if [`has_history`](Self::has_history).
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let _ = (event, node);
    }

    /// Whether a choice can depend on anything but the node's domains. If none can, threads search the same tree
    /// as one thread does, and list its solutions in the same order.
    fn has_history(&self) -> bool {
        true
    }
}

/// The first unassigned variable.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputOrder;

impl VariableOrder for InputOrder {
    fn select(&mut self, vars: &[IntVar], _: &Node) -> Option<IntVar> {
        vars.first().copied()
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// The fewest values left: "first fail" (Haralick and Elliott, 1980).
#[derive(Clone, Debug, Default)]
pub struct SmallestDomain(Ranking);

impl VariableOrder for SmallestDomain {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        // A fixed variable waits for its branch only in the textbook modes.
        let unbeatable = if node.is_textbook() { 1 } else { 2 };
        self.0.lowest_count(vars, node, unbeatable, |x| node.size(x))
    }

    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        Some(node.size(x) as f64)
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// The lowest ratio of values left to weighted degree, where each failure adds 1 to its constraint's weight
/// (Boussemart, Hemery, Lecoutre and Sais, 2004).
#[derive(Clone, Debug, Default)]
pub struct DomWdeg {
    degrees: Degrees,
    ranking: Ranking,
}

impl VariableOrder for DomWdeg {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        self.degrees.update(node, |x| self.ranking.rescore(x));
        self.ranking.lowest(vars, node, |x| node.size(x) as f64 / self.degrees.of(x))
    }

    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        Some(node.size(x) as f64 / self.degrees.of(x))
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if let SearchEvent::Failed { constraint: Some(constraint), .. } = *event {
            self.degrees.add_weight(constraint, 1.0, node);
        }
    }
}

/// Any unassigned variable, each as likely as the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomOrder;

impl VariableOrder for RandomOrder {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        std::iter::repeat_with(|| vars[node.random_below(vars.len() as u64) as usize])
            .find(|&x| !node.is_assigned(x))
    }
}
