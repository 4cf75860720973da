//! Search annotations, as stages, a restart policy and a hint. Whatever else is there gets a warning.

use csp_core::{
    Atom, Binary, Branching, DWay, DomWdeg, Geometric, InputOrder, IntVar, LargestDegree, LargestDomain,
    LargestValue, Luby, MaxRegret, MaxValue, MedianValue, MiddleValue, MinValue, MostConstrained, Node,
    RandomOrder, RandomValue, RestartPolicy, Setback, SmallestDomain, SmallestValue, Split, Stage,
    ValueOrder, VariableOrder,
};
use csp_problem::spelling::excerpt;

use super::Lowering;
use crate::syntax::Value;

const MOST_WARNINGS: usize = 20;

#[derive(Default)]
pub(super) struct Strategy {
    pub(super) stages: Vec<Stage>,
    /// The variables of all the stages.
    pub(super) staged: Vec<IntVar>,
    pub(super) restarts: Option<Box<dyn RestartPolicy>>,
    pub(super) hint: Vec<(IntVar, i64)>,
    pub(super) warnings: Vec<String>,
}

impl Strategy {
    fn ignore(&mut self, name: &str) {
        let warning = format!("the search annotation {} is not supported, and is ignored", excerpt(name));
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn strategy(&mut self) -> Strategy {
        let mut strategy = Strategy::default();
        self.program.search.iter().for_each(|&annotation| self.follow(annotation, &mut strategy));
        strategy
    }

    fn call(&self, value: Value) -> (&'a str, &'a [Value]) {
        let Value::Call(call) = value else { return ("given as a value", &[]) };
        let call = self.program.calls[call as usize];
        (call.name, self.program.list(call.arguments))
    }

    fn follow(&mut self, annotation: Value, strategy: &mut Strategy) {
        match self.call(annotation) {
            ("seq_search" | "warm_start_array", &[Value::Array(parts)]) => {
                self.program.list(parts).iter().for_each(|&part| self.follow(part, strategy))
            }
            ("int_search" | "bool_search", &[vars, variable_choice, value_choice, ref exploration @ ..]) => {
                let explorations = exploration.iter().map(|&value| self.call(value).0);
                explorations.filter(|&name| name != "complete").for_each(|name| strategy.ignore(name));
                let vars = if let Value::Array(list) = vars {
                    self.program.list(list)
                } else {
                    std::slice::from_ref(&vars)
                };
                let vars: Vec<IntVar> =
                    vars.iter().filter_map(|&value| self.number(value)).filter(|x| x.index() != 0).collect();
                strategy.staged.extend(&vars);
                let (variable_choice, value_choice) =
                    (self.call(variable_choice).0, self.call(value_choice).0);
                let order = variable_order(variable_choice)
                    .unwrap_or_else(|| (strategy.ignore(variable_choice), DomWdeg::default().into()).1);
                let (values, branching) = value_order(value_choice)
                    .unwrap_or_else(|| (strategy.ignore(value_choice), (MinValue.into(), Binary.into())).1);
                let branching =
                    self.cut.iter().fold(branching, |branching, cut| cut.near_zero_first(&vars, branching));
                strategy
                    .stages
                    .push(Stage::new(vars).variable_order(order).value_order(values).branching(branching));
            }
            ("warm_start", &[Value::Array(vars), Value::Array(values)]) => {
                for (&x, &value) in self.program.list(vars).iter().zip(self.program.list(values)) {
                    match self.number(x).zip(self.number(value).filter(|constant| constant.index() == 0)) {
                        Some((x, constant)) => strategy.hint.push((x, constant.parts().2)),
                        None => strategy.ignore("warm_start of anything but integers and Booleans"),
                    }
                }
            }
            ("restart_none", []) => strategy.restarts = None,
            ("restart_luby", &[Value::Int(scale @ 1..)]) => {
                strategy.restarts = Some(Luby::new(scale as u64).into())
            }
            ("restart_constant", &[Value::Int(scale @ 1..)]) => {
                strategy.restarts = Some(Geometric::new(scale as u64, 1.0).into())
            }
            ("restart_linear", &[Value::Int(scale @ 1..)]) => {
                strategy.restarts = Some(Linear { scale: scale as u64, runs: 1 }.into())
            }
            ("restart_geometric", &[Value::Float(factor @ 1.0..), Value::Int(scale @ 1..)]) => {
                strategy.restarts = Some(Geometric::new(scale as u64, factor).into())
            }
            (name, _) => strategy.ignore(name),
        }
    }
}

fn variable_order(name: &str) -> Option<Box<dyn VariableOrder>> {
    Some(match name {
        "input_order" => InputOrder.into(),
        "first_fail" => SmallestDomain::default().into(),
        "anti_first_fail" => LargestDomain::default().into(),
        "smallest" => SmallestValue::default().into(),
        "largest" => LargestValue::default().into(),
        "occurrence" => LargestDegree::default().into(),
        "most_constrained" => MostConstrained::default().into(),
        "max_regret" => MaxRegret::default().into(),
        "dom_w_deg" => DomWdeg::default().into(),
        "impact" => csp_heuristics::Impact::default().into(),
        "random" | "random_order" => RandomOrder.into(),
        _ => return None,
    })
}

fn value_order(name: &str) -> Option<(Box<dyn ValueOrder>, Box<dyn Branching>)> {
    Some(match name {
        "indomain" => (MinValue.into(), DWay::default().into()),
        "indomain_min" => (MinValue.into(), Binary.into()),
        "indomain_max" => (MaxValue.into(), Binary.into()),
        "indomain_middle" => (MiddleValue.into(), Binary.into()),
        "indomain_median" => (MedianValue.into(), Binary.into()),
        "indomain_random" => (RandomValue.into(), Binary.into()),
        "indomain_split" => (MinValue.into(), Split.into()),
        "indomain_reverse_split" => (MaxValue.into(), Split.into()),
        "indomain_split_random" => (RandomValue.into(), Split.into()),
        "indomain_interval" => (MinValue.into(), FirstInterval.into()),
        "outdomain_min" => (MinValue.into(), Exclude.into()),
        "outdomain_max" => (MaxValue.into(), Exclude.into()),
        "outdomain_median" => (MedianValue.into(), Exclude.into()),
        "outdomain_random" => (RandomValue.into(), Exclude.into()),
        _ => return None,
    })
}

/// `x != v`, then `x == v`.
#[derive(Clone)]
struct Exclude;

impl Branching for Exclude {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let first = x.differs(values.select(x, node));
        branches.extend([first, !first]);
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// The first run of values without a hole; or if that is all of them, the lower half.
#[derive(Clone)]
struct FirstInterval;

impl Branching for FirstInterval {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        match node.value_set(x).gaps().next() {
            Some(gap) => branches.extend([x.at_most(gap.start() - 1), x.at_least(*gap.start())]),
            None => Split.branches(x, values, node, branches),
        }
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// Runs of 1, 2, 3, ... times `scale` failures.
#[derive(Clone)]
struct Linear {
    scale: u64,
    runs: u64,
}

impl RestartPolicy for Linear {
    fn should_restart(&mut self, setback: &Setback) -> bool {
        let is_due = setback.failures >= self.scale.saturating_mul(self.runs);
        self.runs += u64::from(is_due);
        is_due
    }
}
