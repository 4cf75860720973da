//! How a variable's domain is cut into branches.

use super::value_order::{MOST_RANKED, middle};
use super::{Node, ValueOrder};
use crate::{Atom, IntVar};

boxable!(Branching);

/// Cuts the domain of the selected variable into branches.
///
/// It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone)]
/// struct GreatestOrLess;
///
/// impl Branching for GreatestOrLess {
///     fn branches(&mut self, x: IntVar, _: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
///         let greatest = x.at_least(node.max(x));
///         branches.extend([greatest, !greatest]);
///     }
/// }
///
/// let mut model = Model::new();
/// let x = model.int_var(1..=3);
/// let solutions = Solver::new(&model).branching(GreatestOrLess).solutions()?;
/// assert!(solutions.map(|solution| solution.value(x)).eq([3, 2, 1]));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait Branching: dyn_clone::DynClone + Send + Sync + 'static {
    /// Appends the branches for `x`, which has two values or more, in the order in which to take them. Each value
    /// must satisfy exactly one, and none may hold already.
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>);

    /// Whether it always makes two branches, an atom and its negation. Learning needs that.
    fn is_two_way(&self) -> bool {
        false
    }

    /// As for [`VariableOrder::has_history`](super::VariableOrder::has_history).
    fn has_history(&self) -> bool {
        true
    }
}

/// `x == v`, then `x != v`, after which any variable may come next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binary;

impl Branching for Binary {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let value = values.select(x, node);
        let first = x.equals(if node.contains(x, value) { value } else { node.min(x) });
        branches.extend([first, !first]);
    }

    fn is_two_way(&self) -> bool {
        true
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// A branch for each value, as in the textbooks. A domain of over 65,536 values is halved first.
#[derive(Clone, Debug, Default)]
pub struct DWay {
    ranked: Vec<(f64, i64)>,
}

impl Branching for DWay {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        if node.size(x) > MOST_RANKED as u64 {
            return Split.branches(x, values, node, branches);
        }
        self.ranked.extend(node.values(x).map(|value| (values.rank(x, value, node), value)));
        self.ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        branches.extend(self.ranked.drain(..).map(|(_, value)| x.equals(value)));
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// The two halves of the domain, starting with the one that holds the preferred value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Split;

impl Branching for Split {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let middle = middle(x, node);
        let first = if values.select(x, node) <= middle { x.at_most(middle) } else { x.at_least(middle + 1) };
        branches.extend([first, !first]);
    }

    fn is_two_way(&self) -> bool {
        true
    }

    fn has_history(&self) -> bool {
        false
    }
}
