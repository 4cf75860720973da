//! Variable orders: each is the lowest score, made of the domain's size and one measure.

use csp_core::{IntVar, Node, Ranking, SearchEvent, VariableOrder};

use crate::blame::{AgedFailures, Learned, SharedWeights};
use crate::measures::{Activities, Degree, Failures, Impacts, LiveDegree, Measure, Recency};

macro_rules! lowest {
    ($(#[$doc:meta])* $name:ident, history = $history:expr, |$size:pat_param, $value:ident: $measure:ty| $score:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name($measure, Ranking);

        impl $name {
            fn score_of(measure: &$measure, x: IntVar, node: &Node) -> f64 {
                let ($size, $value) = (node.size(x) as f64, measure.of(x, node));
                $score
            }
        }

        impl VariableOrder for $name {
            fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
                self.0.update(node, &mut self.1);
                self.1.lowest(vars, node, |x| Self::score_of(&self.0, x, node))
            }

            fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
                Some(Self::score_of(&self.0, x, node))
            }

            fn notify(&mut self, event: &SearchEvent, node: &Node) {
                self.0.notify(event, node);
            }

            fn has_history(&self) -> bool {
                $history
            }
        }
    };
}

lowest!(
    /// The fewest values for each constraint (Bessiere and Regin, 1996).
    DomDeg, history = false, |size, degree: Degree| size / degree
);

lowest!(
    /// The fewest values for each constraint with another unassigned variable (Smith and Grant, 1998).
    DomDdeg, history = false, |size, ddeg: LiveDegree<false>| size / ddeg
);

lowest!(
    /// The fewest values, and of those the most constraints with another unassigned variable (Brelaz, 1979).
    Brelaz, history = false, |size, ddeg: LiveDegree<false>| size + 1.0 / (2.0 + ddeg)
);

lowest!(
    /// The greatest weighted degree (Boussemart, Hemery, Lecoutre and Sais, 2004).
    Wdeg, history = true, |_, wdeg: LiveDegree<true>| -wdeg
);

lowest!(
    /// Conflict-history search: constraints that fail often and lately weigh most (Habet and Terrioux, 2019).
    ConflictHistory, history = true, |size, chs: Recency| size / chs
);

lowest!(
    /// The highest rate of failed assignments for each value (Li, Yin and Li, 2021).
    FailureRate, history = true, |size, rate: Failures| size / rate
);

lowest!(
    /// The highest rate of failed assignments, plus a term for how lately the last one was, for each value: FRBA (Li,
    /// Yin and Li, 2021).
    Frba, history = true, |size, frba: AgedFailures| size / frba
);

lowest!(
    /// The greatest weighted degree, where a failure is shared out by the constraint's current arity and each variable's
    /// current domain (Wattez, Lecoutre, Paparrizou and Tabary, 2019).
    Cacd, history = true, |_, cacd: SharedWeights| -cacd
);

lowest!(
    /// In the most learned clauses, of which recent ones count most (Moskewicz and others, 2001). Without learning, it
    /// is input order.
    Vsids, history = true, |_, vsids: Learned| -vsids
);

lowest!(
    /// The least search space expected to be left, summed over the values (Refalo, 2004). Impacts are learned
    /// during the search, with no probing before it, so it starts as smallest domain.
    Impact, history = true, |size, impact: Impacts| size - impact
);

lowest!(
    /// The most narrowed by propagation for each value (Michel and Van Hentenryck, 2012). There is no probing
    /// before the search, so it starts as smallest domain.
    Activity, history = true, |size, activity: Activities| size / activity
);

impl ConflictHistory {
    /// With the first weight of a new conflict in a constraint's average. The default is 0.1.
    pub fn new(step: f64) -> Self {
        Self(Recency::new(step), Ranking::default())
    }
}

impl Activity {
    /// With the share of its activity that an unassigned variable keeps at each node. The default is 0.999.
    pub fn new(decay: f64) -> Self {
        let mut order = Self::default();
        order.0.decay = decay;
        order
    }
}
