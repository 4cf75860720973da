//! A variable order written as arithmetic.

mod parser;

use csp_core::{IntVar, Node, Ranking, SearchEvent, VariableOrder};
use csp_problem::ReadError;

use crate::blame::{AgedFailures, Learned, SharedWeights};
use crate::measures::{Activities, Degree, Failures, Impacts, LiveDegree, Measure, Recency};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Feature {
    Size,
    Min,
    Max,
    Regret,
    Index,
    Degree,
    Ddeg,
    Wdeg,
    Chs,
    FailureRate,
    Frba,
    Cacd,
    Vsids,
    Impact,
    Activity,
    Depth,
    Random,
}

const FEATURES: [(&str, Feature, &str); 17] = [
    ("size", Feature::Size, "The number of values left"),
    ("min", Feature::Min, "The least value left"),
    ("max", Feature::Max, "The greatest value left"),
    ("regret", Feature::Regret, "The gap between the two least values"),
    ("index", Feature::Index, "The variable's place in the model, from 0"),
    ("degree", Feature::Degree, "The number of its constraints"),
    ("ddeg", Feature::Ddeg, "The number of those with another unassigned variable"),
    ("wdeg", Feature::Wdeg, "ddeg, plus the failures of those constraints"),
    ("chs", Feature::Chs, "The conflict history of those constraints"),
    ("failure_rate", Feature::FailureRate, "The share of its assignments that failed, from a half"),
    ("frba", Feature::Frba, "failure_rate, plus 1 / (1 + the failed assignments since its last)"),
    ("cacd", Feature::Cacd, "Its shares of the failures of its live constraints"),
    ("vsids", Feature::Vsids, "The learned clauses that it is in, with decay"),
    ("impact", Feature::Impact, "The sum of the mean impacts of its values"),
    ("activity", Feature::Activity, "How often it was narrowed, with decay"),
    ("depth", Feature::Depth, "The number of branches from the root"),
    ("random", Feature::Random, "A fresh number from 0 to 1"),
];

#[derive(Clone, Debug)]
enum Expr {
    Number(f64),
    Feature(Feature),
    Unary(fn(f64) -> f64, Box<Expr>),
    Binary(fn(f64, f64) -> f64, Box<[Expr; 2]>),
}

/// Only those that the formula uses are kept.
#[derive(Clone, Debug, Default)]
struct Measures {
    ddeg: LiveDegree<false>,
    wdeg: LiveDegree<true>,
    chs: Recency,
    failures: Failures,
    frba: AgedFailures,
    cacd: SharedWeights,
    vsids: Learned,
    impacts: Impacts,
    activities: Activities,
}

impl Measures {
    fn behind(&mut self, feature: Feature) -> Option<&mut dyn Measure> {
        Some(match feature {
            Feature::Ddeg => &mut self.ddeg,
            Feature::Wdeg => &mut self.wdeg,
            Feature::Chs => &mut self.chs,
            Feature::FailureRate => &mut self.failures,
            Feature::Frba => &mut self.frba,
            Feature::Cacd => &mut self.cacd,
            Feature::Vsids => &mut self.vsids,
            Feature::Impact => &mut self.impacts,
            Feature::Activity => &mut self.activities,
            _ => return None,
        })
    }

    /// The commonest leaves cost no call.
    #[inline(always)]
    fn value(&self, expr: &Expr, x: IntVar, node: &Node) -> f64 {
        match expr {
            Expr::Number(number) => *number,
            Expr::Feature(Feature::Size) => node.size(x) as i64 as f64,
            Expr::Feature(Feature::Wdeg) => self.wdeg.of(x, node),
            _ => self.compute(expr, x, node),
        }
    }

    fn compute(&self, expr: &Expr, x: IntVar, node: &Node) -> f64 {
        match expr {
            Expr::Number(number) => *number,
            Expr::Feature(feature) => self.feature(*feature, x, node),
            Expr::Unary(function, operand) => function(self.value(operand, x, node)),
            Expr::Binary(function, pair) => {
                function(self.value(&pair[0], x, node), self.value(&pair[1], x, node))
            }
        }
    }

    #[inline(never)]
    fn feature(&self, feature: Feature, x: IntVar, node: &Node) -> f64 {
        match feature {
            Feature::Size => node.size(x) as f64,
            Feature::Min => node.min(x) as f64,
            Feature::Max => node.max(x) as f64,
            Feature::Regret => {
                node.next_value(x, node.min(x)).map_or(0, |second| second - node.min(x)) as f64
            }
            Feature::Index => x.index() as f64 - 1.0,
            Feature::Degree => Degree.of(x, node),
            Feature::Ddeg => self.ddeg.of(x, node),
            Feature::Wdeg => self.wdeg.of(x, node),
            Feature::Chs => self.chs.of(x, node),
            Feature::FailureRate => self.failures.of(x, node),
            Feature::Frba => self.frba.of(x, node),
            Feature::Cacd => self.cacd.of(x, node),
            Feature::Vsids => self.vsids.of(x, node),
            Feature::Impact => self.impacts.of(x, node),
            Feature::Activity => self.activities.of(x, node),
            Feature::Depth => node.depth() as f64,
            Feature::Random => node.random_fraction(),
        }
    }
}

/// The variable for which a formula is lowest or highest, and the earliest of those.
///
/// A formula has numbers, [features](Self::features), `+ - * / ^`, and `abs`, `sqrt`, `log`, `exp`, `min` and `max`.
/// It is computed in floating point: `1 / 0` is infinite, and `0 / 0` comes last.
///
/// ```
/// use csp_heuristics::Formula;
///
/// let order = Formula::minimize("size / (1 + wdeg)")?;
/// let solver = csp_core::Solver::new(&csp_core::Model::new()).variable_order(order);
/// assert_eq!(Formula::minimize("size / wdge").unwrap_err().span, 7..11);
/// # Ok::<(), csp_problem::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula {
    expr: Expr,
    sign: f64,
    used: Vec<Feature>,
    measures: Measures,
    ranking: Ranking,
}

impl Formula {
    /// Selects the lowest.
    ///
    /// # Errors
    /// If `text` is no formula.
    pub fn minimize(text: &str) -> Result<Self, ReadError> {
        let (expr, used) = parser::parse(text)?;
        Ok(Self { expr, sign: 1.0, used, measures: Measures::default(), ranking: Ranking::default() })
    }

    /// Selects the highest.
    ///
    /// # Errors
    /// If `text` is no formula.
    pub fn maximize(text: &str) -> Result<Self, ReadError> {
        Ok(Self { sign: -1.0, ..Self::minimize(text)? })
    }

    /// The name and meaning of each feature of a variable.
    pub fn features() -> impl Iterator<Item = (&'static str, &'static str)> {
        FEATURES.iter().map(|&(name, _, meaning)| (name, meaning))
    }
}

impl VariableOrder for Formula {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        for &feature in &self.used {
            if let Some(measure) = self.measures.behind(feature) {
                measure.update(node, &mut self.ranking);
            } else if matches!(feature, Feature::Depth | Feature::Random) {
                self.ranking.rescore_all();
            }
        }
        self.ranking.lowest(vars, node, |x| self.sign * self.measures.value(&self.expr, x, node))
    }

    fn score(&self, x: IntVar, node: &Node) -> Option<f64> {
        Some(self.sign * self.measures.value(&self.expr, x, node))
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        for &feature in &self.used {
            self.measures.behind(feature).into_iter().for_each(|measure| measure.notify(event, node));
        }
    }

    fn has_history(&self) -> bool {
        use Feature::{Ddeg, Degree, Index, Max, Min, Regret, Size};
        self.used.iter().any(|feature| !matches!(feature, Size | Min | Max | Regret | Index | Degree | Ddeg))
    }
}
