//! Variables without bounds. The engine needs bounds, so they are cut to [`UNBOUNDED_LIMIT`]. This module has search
//! try their small values first, and works out when a proof within the cut is a proof for all integers.
//!
//! Fix every bounded variable, and pick a case of each `max`, `!=` and the like. What is left is a system of linear
//! inequalities over n variables. If it has an integer solution, it has one within (n + 1) times its largest
//! subdeterminant (von zur Gathen and Sieveking, 1978). A determinant is at most the product of its rows' *weights*:
//! the sum of a row's positive or of its negative coefficients, whichever is larger (Schinzel, 1978).

use csp_constraints::clause;
use csp_core::{Atom, Branching, DomWdeg, IntVar, Model, Node, Stage, ValueOrder, ValueSet};
use csp_problem::Claim;
use csp_problem::spelling::excerpt;
use rustc_hash::FxHashSet;

use super::Lowering;
use super::arguments::Arguments;
use super::ranges::Ranges;
use super::search::Strategy;
use crate::UNBOUNDED_LIMIT;
use crate::syntax::Value;

/// Search stays within each of these of 0 before it goes further.
const WIDENINGS: [i64; 3] = [1 << 7, 1 << 15, 1 << 30];

/// What is known of the solutions beyond the cut.
#[derive(Clone, Debug)]
pub(crate) struct Cut {
    /// One of the variables.
    name: String,
    system: Option<System>,
    /// The objective's values at which every variable has bounds within the cut.
    bounding_objectives: ValueSet,
}

/// The linear systems that the constraints leave.
#[derive(Clone, Copy, Debug)]
struct System {
    /// A system with a solution has one within this many times its largest constant.
    growth: u128,
    largest_constant: u128,
}

impl System {
    /// Whether the cut leaves room for a constant that is larger by `extra`.
    fn has_room_for(self, extra: u128) -> bool {
        self.largest_constant.saturating_add(extra).saturating_mul(self.growth) <= UNBOUNDED_LIMIT as u128
    }
}

impl Cut {
    /// `None` if every variable has bounds.
    pub(super) fn new(ranges: &Ranges) -> Option<Self> {
        let name = excerpt(ranges.program.variables[ranges.unbounded().next()? as usize].name);
        let system = system(ranges);
        let is_ample = system.is_some_and(|system| system.has_room_for(1 << 40));
        let bounding_objectives = if is_ample { None } else { ranges.bounding_objectives() };
        Some(Self { name, system, bounding_objectives: bounding_objectives.unwrap_or_default() })
    }

    pub(crate) fn doubt(&self, claim: &Claim) -> Option<String> {
        // "Better than this" is one more row. And solutions that run past the cut take small steps to get there, so
        // the search would have counted more of them.
        let extra = claim.count.saturating_add(claim.optimum.unwrap_or(0).unsigned_abs().into());
        let is_proved = self.system.is_some_and(|system| system.has_room_for(extra))
            || claim.optimum.is_some_and(|optimum| self.bounding_objectives.contains(optimum));
        (claim.is_extended || !is_proved)
            .then(|| format!("{} has no bounds, and only values within 2^60 of 0 were searched", self.name))
    }
}

/// `None` if a constraint is not linear in the unbounded variables, even case by case.
fn system(ranges: &Ranges) -> Option<System> {
    let program = ranges.program;
    let (mut weights, mut largest_constant, mut count) = (Vec::new(), 0, 0);
    for var in ranges.unbounded() {
        let declared = program.variables[var as usize].domain.as_ref().map_or(0, largest_inner_end);
        (largest_constant, count) = (largest_constant.max(declared).max(ranges.known_end(var)), count + 1);
    }
    for &(call, _) in &program.constraints {
        let arguments = Arguments::new(program, call);
        if arguments.values.iter().any(|&value| ranges.has_unbounded(value)) {
            let (weight, constant) = rows(ranges, &arguments)?;
            // A remainder hides its quotient.
            count += usize::from(arguments.name == "int_mod");
            largest_constant = largest_constant.max(constant);
            weights.push(weight.max(1));
        }
    }
    weights.sort_unstable_by(|a, b| b.cmp(a));
    let growth = weights.into_iter().take(count).fold((count as u128 + 1).pow(2), u128::saturating_mul);
    Some(System { growth, largest_constant: largest_constant.saturating_add(2) })
}

/// The size of the largest value at which membership changes. The two outer ends may stand for infinity.
fn largest_inner_end(set: &ValueSet) -> u128 {
    let ends = set.ranges().flat_map(|range| [*range.start(), *range.end()]);
    ends.filter(|&end| end != i64::MIN && end != i64::MAX)
        .map(|end| end.unsigned_abs().into())
        .max()
        .unwrap_or(0)
}

/// The weight of a constraint's one row that is no mere difference, and its largest constant.
fn rows(ranges: &Ranges, arguments: &Arguments) -> Option<(u128, u128)> {
    fn largest(ranges: &Ranges, value: Value) -> u128 {
        match value {
            Value::Array(list) => {
                let items = ranges.program.list(list);
                items.iter().map(|&item| largest(ranges, item)).fold(items.len() as u128, u128::max)
            }
            Value::Set(set) => largest_inner_end(&ranges.program.sets[set as usize]),
            _ if ranges.has_unbounded(value) => 0,
            _ => ranges.size(value) as u128,
        }
    }
    let (size, is_bounded) = (|value| largest(ranges, value), |value| !ranges.has_unbounded(value));
    if let Some(comparison) = arguments.comparison().ok()? {
        let (mut weights, mut constant) = ([0; 2], u128::from(comparison.constant.unsigned_abs()));
        for (coefficient, value) in comparison.terms {
            let factor = u128::from(coefficient.unsigned_abs());
            constant = constant.saturating_add(factor.saturating_mul(size(value)));
            weights[usize::from(coefficient < 0)] += if is_bounded(value) { 0 } else { factor };
        }
        return Some((weights[0].max(weights[1]), constant));
    }
    let constant = arguments.values.iter().map(|&value| size(value)).fold(0, u128::saturating_add);
    let weight = match (arguments.global_name(), arguments.values) {
        ("int_times", &[x, y, _]) if is_bounded(x) || is_bounded(y) => {
            return Some((size(x).max(size(y)) + 1, constant.max(size(x) * size(y))));
        }
        ("int_div" | "int_mod", &[_, divisor, result]) if is_bounded(divisor) => {
            return Some((size(divisor) + 2, constant.max(size(divisor) * (size(result) + 1))));
        }
        ("int_abs", _) => 2,
        ("cumulative" | "disjunctive" | "disjunctive_strict", [_, sizes @ ..])
        | ("diffn", [_, _, sizes @ ..])
            if sizes.iter().all(|&value| is_bounded(value)) =>
        {
            1
        }
        ("int_min" | "int_max" | "array_int_minimum" | "array_int_maximum" | "set_in", _) => 1,
        ("all_different_int" | "table_int" | "count_eq" | "lex_less_int" | "lex_lesseq_int", _) => 1,
        (name, _) if name.contains("_element") || name.starts_with("global_cardinality") => 1,
        _ => return None,
    };
    Some((weight, constant))
}

impl Lowering<'_> {
    /// Adds to the file's own stages, where these would start at the far end of a variable that was cut.
    pub(super) fn try_small_values_first(&mut self, ranges: &Ranges, strategy: &mut Strategy) {
        let Strategy { stages, staged, .. } = strategy;
        let objective = self.model.objective().map(|objective| objective.var().index());
        let mut vars: Vec<IntVar> =
            ranges.unbounded().filter_map(|var| self.number(Value::Var(var))).collect();
        let mut is_staged = vec![false; self.model.vars().len() + 1];
        staged.iter().for_each(|x| is_staged[x.index()] = true);
        // Left alone, search starts from the least value, and decides the objective last, from its good end.
        let starts_far = |x: &IntVar| *self.model.bounds(x.parts().1).start() < -WIDENINGS[2];
        vars.retain(|x| {
            x.index() != 0 && (is_staged[x.index()] || starts_far(x) && Some(x.index()) != objective)
        });
        if vars.is_empty() {
            return;
        }
        vars.iter().for_each(|x| is_staged[x.index()] = true);
        let others = self.model.vars().filter(|x| !is_staged[x.index()] && Some(x.index()) != objective);
        let others = Stage::new(others.collect::<Vec<_>>()).variable_order(DomWdeg::default());
        let widening = self.model.int_var(0..=WIDENINGS.len() as i64);
        for (step, limit) in (0..).zip(WIDENINGS) {
            for within in vars.iter().flat_map(|x| [x.at_most(limit), x.at_least(-limit)]) {
                self.model.post(clause([widening.at_least(step + 1), within]));
            }
        }
        stages.insert(0, Stage::new([widening]));
        stages.extend([others, Stage::new(vars).variable_order(DomWdeg::default()).branching(Outwards)]);
    }
}

/// From 0 outwards, in stretches that double; the positive side first.
#[derive(Clone)]
struct Outwards;

impl Branching for Outwards {
    fn branches(&mut self, x: IntVar, _: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let x = if node.max(x) <= 0 { -x } else { x };
        let (near, far) = (node.min(x), node.max(x));
        let first = if near < 0 { x.at_least(0) } else { x.at_most((2 * near).min((near + far) / 2)) };
        branches.extend([first, !first]);
    }

    fn is_two_way(&self) -> bool {
        true
    }

    fn has_history(&self) -> bool {
        false
    }
}

/// `branching`, but kept near 0 at first for those of `vars` that were cut. A listing needs that, as it branches on no
/// hidden variable before the outputs.
pub(super) fn small_first(
    model: &Model,
    vars: &[IntVar],
    branching: Box<dyn Branching>,
) -> Box<dyn Branching> {
    let is_cut = |x: &&IntVar| {
        [*model.bounds(**x).start(), *model.bounds(**x).end()]
            .iter()
            .any(|end| end.abs() > UNBOUNDED_LIMIT / 2)
    };
    let cut: FxHashSet<usize> = vars.iter().filter(is_cut).map(|x| x.index()).collect();
    if cut.is_empty() { branching } else { SmallFirst { cut, branching }.into() }
}

#[derive(Clone)]
struct SmallFirst {
    cut: FxHashSet<usize>,
    branching: Box<dyn Branching>,
}

impl Branching for SmallFirst {
    fn branches(&mut self, x: IntVar, values: &mut dyn ValueOrder, node: &Node, branches: &mut Vec<Atom>) {
        let mut sides = WIDENINGS.into_iter().flat_map(|limit| [(x, limit), (-x, limit)]);
        match sides.find(|&(side, limit)| (node.min(side)..node.max(side)).contains(&limit)) {
            Some((side, limit)) if self.cut.contains(&x.index()) => {
                branches.extend([side.at_most(limit), side.at_least(limit + 1)])
            }
            _ => self.branching.branches(x, values, node, branches),
        }
    }

    fn is_two_way(&self) -> bool {
        self.branching.is_two_way()
    }

    fn has_history(&self) -> bool {
        self.branching.has_history()
    }
}
