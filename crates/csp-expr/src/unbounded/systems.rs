//! When a proof within the cut is a proof for all integers.
//!
//! Fix every bounded variable, and pick a case of each `max`, `!=` and the like. What is left is a system of linear
//! inequalities over n variables. If it has an integer solution, it has one within (n + 1) times its largest
//! subdeterminant (von zur Gathen and Sieveking, 1978). A determinant is at most the product of its rows' *weights*:
//! the sum of a row's positive or of its negative coefficients, whichever is larger (Schinzel, 1978).

use csp_core::{Atom, Constraint, Form, IntVar, MAX_VALUE, Model, ValueSet};

use super::inference::Bounds;
use super::{UNBOUNDED_LIMIT, Unbounded};

/// The linear systems that the constraints leave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Systems {
    /// A system with a solution has one within this many times its largest constant.
    growth: u128,
    largest_constant: u128,
}

/// What one constraint adds to a system.
#[derive(Default)]
struct Rows {
    /// The weights above 1 of rows that can be independent.
    weights: Vec<u128>,
    largest_constant: u128,
    /// Variables that its rows need beside the model's.
    hidden: usize,
}

impl Systems {
    /// `None` if a constraint is not linear in the variables without bounds, even case by case.
    pub(super) fn new(model: &Model, unbounded: &Unbounded, bounds: &Bounds) -> Option<Self> {
        let (mut rows, mut count) = (Rows::default(), 0);
        for (x, declared) in unbounded.vars.iter().filter(|(x, _)| bounds.is_open(*x)) {
            let end = bounds.of(*x).low().or(bounds.of(*x).high()).unwrap_or(0);
            rows.add(1, end.unsigned_abs().max(largest_inner_end(declared, MAX_VALUE)));
            count += 1;
        }
        // "Better than this" has the objective's offset in it.
        rows.add(1, model.objective().map_or(0, |objective| objective.var().parts().2.unsigned_abs().into()));
        for id in model.constraints().filter(|&id| model.scope(id).iter().any(|&x| bounds.is_open(x))) {
            rows.add_constraint(&**model.constraint(id), bounds)?;
        }
        count += rows.hidden;
        rows.weights.sort_unstable_by(|a, b| b.cmp(a));
        let growth =
            rows.weights.into_iter().take(count).fold((count as u128 + 1).pow(2), u128::saturating_mul);
        Some(Self { growth, largest_constant: rows.largest_constant.saturating_add(2) })
    }

    /// Whether the cut leaves room for a constant that is larger by `extra`.
    pub(super) fn have_room_for(self, extra: u128) -> bool {
        self.largest_constant.saturating_add(extra).saturating_mul(self.growth) <= UNBOUNDED_LIMIT as u128
    }
}

/// The size of the largest value at which membership changes. An outer end that is past `limit` stands for infinity.
fn largest_inner_end(set: &ValueSet, limit: i64) -> u128 {
    let (min, max) = set.bounds().unwrap_or_default();
    let outer = [(min >= -limit).then_some(min), (max <= limit).then_some(max)];
    largest(set.gaps().flat_map(|gap| [*gap.start(), *gap.end()]).chain(outer.into_iter().flatten()))
}

fn largest(values: impl IntoIterator<Item = i64>) -> u128 {
    values.into_iter().map(|value| value.unsigned_abs().into()).max().unwrap_or(0)
}

impl Rows {
    fn add(&mut self, weight: u128, constant: u128) {
        self.weights.extend((weight > 1).then_some(weight));
        self.largest_constant = self.largest_constant.max(constant);
    }

    fn add_constraint(&mut self, constraint: &dyn Constraint, bounds: &Bounds) -> Option<()> {
        let is_open = |x: &IntVar| bounds.is_open(*x);
        // What a variable adds to a row's constant.
        let size = |x: IntVar| {
            bounds.of(x).size().filter(|_| !is_open(&x)).unwrap_or(x.parts().2.into()).unsigned_abs()
        };
        let scope = constraint.scope();
        let most = scope.iter().map(|&x| size(x)).max().unwrap_or(0) + scope.len() as u128;
        let atoms = |atoms: &[Atom]| {
            largest(atoms.iter().filter(|atom| is_open(&atom.var())).map(|atom| atom.value()))
        };
        let constant = match constraint.form() {
            _ if !scope.iter().any(is_open) => return Some(()),
            Form::Conditional { condition, constraint, .. } => {
                self.add(1, atoms(&[condition]));
                return self.add_constraint(constraint, bounds);
            }
            Form::Linear { terms, constant, .. } => {
                let (mut weights, mut constant) = ([0u128; 2], constant.unsigned_abs());
                for &(coefficient, x) in terms {
                    let (factor, weight) =
                        (coefficient.unsigned_abs(), &mut weights[usize::from(coefficient < 0)]);
                    constant = constant.saturating_add(factor.saturating_mul(size(x)));
                    *weight = weight.saturating_add(if is_open(&x) { factor } else { 0 });
                }
                self.add(weights[0].max(weights[1]), constant);
                return Some(());
            }
            Form::Product { x, y, .. } if !is_open(&x) || !is_open(&y) => {
                self.add(size(x).max(size(y)) + 1, size(x) * size(y) + most);
                return Some(());
            }
            Form::Quotient { divisor, result, .. } | Form::Remainder { divisor, result, .. }
                if !is_open(&divisor) =>
            {
                self.add(size(divisor) + 2, size(divisor) * size(result) + 3 * most);
                self.hidden += 1;
                return Some(());
            }
            Form::Clause(list) | Form::AtMostOne(list) | Form::Parity(list) => {
                self.add(1, atoms(list));
                return Some(());
            }
            Form::CountTrue { atoms: list, .. } => atoms(list),
            Form::Member { values, .. } => largest_inner_end(values, i64::MAX - 1),
            Form::Table { cells: values, .. } | Form::Cardinality { cover: values, .. } => {
                largest(values.iter().copied())
            }
            Form::Regular { transitions, .. } => largest(transitions.iter().map(|&(_, symbol, _)| symbol)),
            Form::Maximum { .. } | Form::Element { .. } | Form::Count { .. } | Form::Lexicographic { .. } => {
                0
            }
            Form::AllDifferent(_) | Form::Circuit(_) | Form::Inverse { .. } => 0,
            Form::Disjunctive { durations, .. } if !durations.iter().any(is_open) => 0,
            Form::Cumulative { durations, demands, capacity, .. }
                if !durations.iter().chain(demands).chain([&capacity]).any(is_open) =>
            {
                0
            }
            Form::Rectangles { widths, heights, .. } if !widths.iter().chain(heights).any(is_open) => 0,
            _ => return None,
        };
        // The rest compare two variables at a time, and such a row has a weight of 2 only if one of them is negated.
        let signs = || scope.iter().filter(|x| is_open(x)).map(|x| x.parts().0);
        let is_mixed = signs().any(|sign| sign > 0) && signs().any(|sign| sign < 0);
        signs().for_each(|_| self.add(1 + u128::from(is_mixed), constant + 4 * most));
        Some(())
    }
}
