//! Which value to try first.

use super::{Node, SearchEvent};
use crate::IntVar;

/// No more values than this are ranked at one node.
pub(super) const MOST_RANKED: usize = 1 << 16;

boxable!(ValueOrder);

/// Orders the values of the variable that is branched on.
///
/// It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone)]
/// struct NearSeven;
///
/// impl ValueOrder for NearSeven {
///     fn rank(&mut self, _: IntVar, value: i64, _: &Node) -> f64 {
///         value.abs_diff(7) as f64
///     }
/// }
///
/// let mut model = Model::new();
/// let x = model.int_var([1, 6, 9]);
/// assert_eq!(Solver::new(&model).value_order(NearSeven).first()?.solution.unwrap().value(x), 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait ValueOrder: dyn_clone::DynClone + Send + Sync + 'static {
    /// Lower ranks are tried first, and ties go to the lower value.
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64;

    /// The value to try first. By default it ranks the domain's values, up to 65,536 of them; override it where
    /// there is a shorter way.
    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        let ranked = node.values(x).take(MOST_RANKED).map(|value| (self.rank(x, value, node), value));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(node.min(x), |best| best.1)
    }

    /// Hears each event of the search, if [`has_history`](Self::has_history).
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let _ = (event, node);
    }

    /// As for [`VariableOrder::has_history`](super::VariableOrder::has_history).
    fn has_history(&self) -> bool {
        true
    }
}

/// From the least value up.
#[derive(Clone, Copy, Debug, Default)]
pub struct MinValue;

impl ValueOrder for MinValue {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        (value - node.min(x)) as f64
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        node.min(x)
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// From the greatest value down.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaxValue;

impl ValueOrder for MaxValue {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        (node.max(x) - value) as f64
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        node.max(x)
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// Outwards from m, the floor of the mean of the bounds: m, m+1, m-1, m+2, ...
#[derive(Clone, Copy, Debug, Default)]
pub struct MiddleValue;

pub(super) fn middle(x: IntVar, node: &Node) -> i64 {
    (node.min(x) + node.max(x)).div_euclid(2)
}

impl ValueOrder for MiddleValue {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        ((value - middle(x, node)) as f64 - 0.25).abs()
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        let middle = middle(x, node);
        let below = node.previous_value(x, middle + 1).unwrap_or(middle);
        node.next_value(x, middle).filter(|above| above - middle <= middle - below).unwrap_or(below)
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// In random order.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomValue;

impl ValueOrder for RandomValue {
    fn rank(&mut self, _: IntVar, _: i64, node: &Node) -> f64 {
        node.random_fraction()
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        node.nth_value(x, node.random_below(node.size(x))).unwrap_or(node.min(x))
    }
}
