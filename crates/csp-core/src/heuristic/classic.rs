//! More of the literature's orders, each a score on the public API.

use super::{Node, Ranking, ValueOrder, VariableOrder};
use crate::IntVar;

macro_rules! lowest_score {
    ($(#[$doc:meta])* $name:ident, |$x:ident, $node:ident| $score:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name(Ranking);

        impl VariableOrder for $name {
            fn select(&mut self, vars: &[IntVar], $node: &Node) -> Option<IntVar> {
                self.0.lowest(vars, $node, |$x| $score)
            }

            fn score(&self, $x: IntVar, $node: &Node) -> Option<f64> {
                Some($score)
            }

            fn has_history(&self) -> bool {
                false
            }
        }
    };
}

fn degree(x: IntVar, node: &Node) -> f64 {
    node.model().constraints_on(x).len() as f64
}

lowest_score!(
    /// The most values left: MiniZinc's `anti_first_fail`.
    LargestDomain,
    |x, node| -(node.size(x) as f64)
);

lowest_score!(
    /// The least minimum: MiniZinc's `smallest`. In a schedule, the task that can start first.
    SmallestValue,
    |x, node| node.min(x) as f64
);

lowest_score!(
    /// The greatest maximum: MiniZinc's `largest`.
    LargestValue,
    |x, node| -node.max(x) as f64
);

lowest_score!(
    /// The widest gap between the two least values: MiniZinc's `max_regret`.
    MaxRegret,
    |x, node| node.next_value(x, node.min(x)).map_or(0, |second| node.min(x) - second) as f64
);

lowest_score!(
    /// In the most constraints (Dechter and Meiri, 1989): MiniZinc's `occurrence`.
    LargestDegree,
    |x, node| -degree(x, node)
);

lowest_score!(
    /// The fewest values left, and of those in the most constraints: MiniZinc's `most_constrained`.
    MostConstrained,
    |x, node| node.size(x) as f64 + 1.0 / (2.0 + degree(x, node))
);

/// Outwards from the median of the values that are left; of two medians, the lower.
#[derive(Clone, Copy, Debug, Default)]
pub struct MedianValue;

impl ValueOrder for MedianValue {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        ((value - self.select(x, node)) as f64 - 0.25).abs()
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        node.nth_value(x, (node.size(x) - 1) / 2).unwrap_or(node.min(x))
    }

    fn has_history(&self) -> bool {
        false
    }
}
