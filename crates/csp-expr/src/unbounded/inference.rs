//! The bounds that constraints imply. Unlike propagation, this knows that a variable may have none, so nothing that
//! it finds rests on the cut.

use csp_core::{Atom, Comparison, Form, IntVar, Model, Relation};

use super::{UNBOUNDED_LIMIT, Unbounded, bounds_of};
use crate::Interval;

/// Passes over the constraints go forwards this many times, and then back and forth.
const FORWARD_PASSES: usize = 10;
const MOST_PASSES: usize = 30;

/// The bounds of each variable.
#[derive(Clone)]
pub(super) struct Bounds {
    by_index: Vec<Interval>,
    /// Whether a missing bound was found in this pass.
    has_gained: bool,
}

fn up_to(count: usize) -> Interval {
    (0..=count as i64).into()
}

fn indices(count: usize) -> Interval {
    (0..=count as i64 - 1).into()
}

fn hull(values: impl Iterator<Item = i64>) -> Interval {
    Interval::hull(values.map(i128::from))
}

impl Bounds {
    pub(super) fn new(model: &Model, unbounded: &Unbounded) -> Self {
        let mut by_index: Vec<Interval> =
            [0..=0].into_iter().chain(model.vars().map(|x| model.bounds(x))).map(Into::into).collect();
        unbounded.vars.iter().for_each(|(x, declared)| by_index[x.index()] = bounds_of(declared));
        Self { by_index, has_gained: false }
    }

    pub(super) fn of(&self, x: IntVar) -> Interval {
        match x.parts() {
            (1, _, 0) => self.by_index[x.index()],
            (sign, _, offset) => Interval::sum(offset.into(), [(sign.into(), self.by_index[x.index()])]),
        }
    }

    /// Whether `x` lacks a bound.
    pub(super) fn is_open(&self, x: IntVar) -> bool {
        self.by_index[x.index()].size().is_none()
    }

    /// `x` lies within `bounds`. A first bound that is beyond the cut counts as none.
    pub(super) fn limit(&mut self, x: IntVar, bounds: Interval) {
        let (sign, _, offset) = x.parts();
        let plain = Interval::sum(-i128::from(sign) * i128::from(offset), [(sign.into(), bounds)]);
        let (old, cut) = (self.by_index[x.index()], i128::from(UNBOUNDED_LIMIT));
        let low = plain.low().filter(|&low| low >= -cut || old.low().is_some()).map(Interval::at_least);
        let high = plain.high().filter(|&high| high <= cut || old.high().is_some()).map(Interval::at_most);
        self.has_gained |= old.low().is_none() && low.is_some() || old.high().is_none() && high.is_some();
        if x.index() != 0 {
            self.by_index[x.index()] = low.into_iter().chain(high).fold(old, Interval::intersection);
        }
    }

    fn limit_all(&mut self, vars: &[IntVar], bounds: Interval) {
        vars.iter().for_each(|&x| self.limit(x, bounds));
    }

    /// Goes over the constraints for as long as that finds missing bounds.
    pub(super) fn infer(&mut self, model: &Model) {
        let mut ids: Vec<_> = model.constraints().collect();
        for pass in 0..MOST_PASSES {
            if pass >= FORWARD_PASSES {
                ids.reverse();
            }
            self.has_gained = false;
            ids.iter().for_each(|&id| self.learn(model.constraint(id).form()));
            if !self.has_gained {
                return;
            }
        }
    }

    fn learn(&mut self, form: Form) {
        match form {
            Form::Linear { terms, comparison: Comparison::AtMost, constant } => {
                self.learn_at_most(terms, 1, constant)
            }
            Form::Linear { terms, comparison: Comparison::Equal, constant } => {
                [1, -1].into_iter().for_each(|sign| self.learn_at_most(terms, sign, constant))
            }
            Form::Clause(atoms) => self.learn_clause(atoms),
            Form::Member { x, values } => self.limit(x, bounds_of(values)),
            Form::Product { x, y, result } => self.learn_product(x, y, result),
            Form::Quotient { dividend, divisor, result } => {
                self.limit(result, self.of(dividend).quotient(self.of(divisor)));
                let below = Interval::sum(1, [(1, self.of(result).abs())]) * self.of(divisor);
                self.limit(dividend, below.symmetric());
            }
            Form::Remainder { dividend, divisor, result } => {
                self.limit(result, self.of(dividend).remainder(self.of(divisor)))
            }
            Form::Power { base, exponent, result } => {
                self.limit(result, self.of(base).power(self.of(exponent)));
                if self.of(exponent).low() > Some(0) {
                    self.limit(base, self.of(result).symmetric());
                }
            }
            Form::Maximum { vars, result } => {
                let greatest = match *vars {
                    [x, y] if x == -y => self.of(x).abs(),
                    _ => Interval::maximum(vars.iter().map(|&x| self.of(x))),
                };
                self.limit(result, greatest);
                self.limit_all(vars, self.of(result).high().map_or(Interval::ALL, Interval::at_most));
            }
            Form::Element { array, index, result } => {
                self.limit(index, indices(array.len()));
                self.limit(
                    result,
                    array.iter().map(|&x| self.of(x)).fold(Interval::hull([]), Interval::union),
                );
            }
            Form::Table { vars, cells } => {
                for (column, &x) in vars.iter().enumerate() {
                    self.limit(x, hull(cells.iter().skip(column).step_by(vars.len()).copied()));
                }
            }
            Form::Regular { vars, transitions, .. } => {
                self.limit_all(vars, hull(transitions.iter().map(|&(_, symbol, _)| symbol)))
            }
            Form::Circuit(next) => self.limit_all(next, indices(next.len())),
            Form::Inverse { forward, backward } => {
                self.limit_all(forward, indices(backward.len()));
                self.limit_all(backward, indices(forward.len()));
            }
            Form::CountTrue { atoms, total } => self.limit(total, up_to(atoms.len())),
            Form::Count { vars, total, .. } => self.limit(total, up_to(vars.len())),
            Form::Cardinality { vars, counts, .. } => self.limit_all(counts, up_to(vars.len())),
            Form::Cumulative { durations, demands, capacity, .. } => [durations, demands, &[capacity]]
                .into_iter()
                .for_each(|sizes| self.limit_all(sizes, Interval::at_least(0))),
            Form::Disjunctive { durations, .. } => self.limit_all(durations, Interval::at_least(0)),
            Form::Conditional { condition, constraint, .. }
                if condition.var().index() == 0 && condition.accepts(0) =>
            {
                self.learn(constraint.form())
            }
            _ => {}
        }
    }

    /// A clause bounds a variable if all its atoms are about that one.
    fn learn_clause(&mut self, atoms: &[Atom]) {
        let mut atoms = atoms.iter().filter(|atom| atom.var().index() != 0 || atom.accepts(0)).peekable();
        let Some(x) = atoms.peek().map(|atom| atom.var()) else { return };
        // An atom's value stops just past the limit of values, and then stands for any beyond.
        let values = |atom: &Atom| match atom.relation() {
            _ if atom.var() != x => None,
            Relation::Equal => Some(bounds_of(&[atom.value()].into())),
            Relation::AtLeast => Some(bounds_of(&(atom.value()..=i64::MAX).into())),
            Relation::AtMost => Some(bounds_of(&(i64::MIN..=atom.value()).into())),
            Relation::NotEqual => None,
        };
        if let Some(bounds) =
            atoms.try_fold(Interval::hull([]), |bounds, atom| Some(bounds.union(values(atom)?)))
        {
            self.limit(x, bounds);
        }
    }

    fn learn_product(&mut self, x: IntVar, y: IntVar, result: IntVar) {
        if x == y {
            self.limit(result, self.of(x).abs() * self.of(x).abs());
            let root = self.of(result).high().map(|square| square.max(0).isqrt());
            return self.limit(x, root.map_or(Interval::ALL, |root| Interval::hull([-root, root])));
        }
        self.limit(result, self.of(x) * self.of(y));
        for (factor, other) in [(x, y), (y, x)] {
            if !self.of(other).contains(0) || !self.of(result).contains(0) {
                self.limit(factor, self.of(result).symmetric());
            }
        }
    }

    /// From `sign * sum <= sign * constant`.
    fn learn_at_most(&mut self, terms: &[(i128, IntVar)], sign: i128, constant: i128) {
        // Each term as a positive coefficient, a variable, and its least value if it has one.
        let term = |this: &Self, &(coefficient, x): &(i128, IntVar)| {
            let x = if sign * coefficient > 0 { x } else { -x };
            (coefficient.abs(), x, this.of(x).low().and_then(|low| low.checked_mul(coefficient.abs())))
        };
        let terms: Vec<_> = terms.iter().map(|each| term(self, each)).collect();
        let unlimited = terms.iter().filter(|term| term.2.is_none()).count();
        let room = terms.iter().filter_map(|term| term.2).try_fold(sign * constant, i128::checked_sub);
        for (coefficient, x, least) in terms {
            if let Some(room) = room.and_then(|room| room.checked_add(least.unwrap_or(0)))
                && unlimited == usize::from(least.is_none())
            {
                self.limit(x, Interval::at_most(room.div_euclid(coefficient)));
            }
        }
    }
}
