//! Numbers: sums stay symbolic, and each other operation gets a helper variable.

use csp_constraints::{Compare, abs, divide, implies, maximum, minimum, power, remainder, times};
use csp_core::{Atom, Constraint, IntVar, MAX_VALUE, ValueSet};

use super::evaluate::not_a_number;
use super::value::{Condition, Tag, Terms, Value};
use super::{Compiler, Helper};
use crate::Error;
use crate::error::{Result, Span};
use crate::syntax::Operator;

type Bounds = (i128, i128);

pub(super) fn overflow(at: Span) -> Error {
    at.error(format!("this could overflow: values must stay between -{MAX_VALUE} and {MAX_VALUE}"))
        .with_hint("use smaller numbers or narrower domains")
}

fn hull(values: impl IntoIterator<Item = i128>) -> Bounds {
    values.into_iter().fold((i128::MAX, i128::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

pub(super) fn range((low, high): Bounds, at: Span) -> Result<ValueSet> {
    let fits = |end: i128| end.unsigned_abs() <= MAX_VALUE as u128;
    if fits(low) && fits(high) { Ok((low as i64..=high as i64).into()) } else { Err(overflow(at)) }
}

impl Compiler<'_> {
    pub(super) fn bounds(&self, x: IntVar) -> Bounds {
        let (low, high) = self.problem.model.bounds(x).into_inner();
        // A puzzle may leave a variable no value. Any bounds will do then.
        (low.into(), high.max(low).into())
    }

    /// The helper for `key`. If it is new, it takes `values`, and `define` gives its constraint.
    pub(super) fn helper<C: Constraint>(
        &mut self,
        key: Helper,
        values: ValueSet,
        define: impl FnOnce(IntVar) -> C,
    ) -> IntVar {
        let model = &mut self.problem.model;
        *self.helpers.entry(key).or_insert_with(|| {
            let result = model.int_var(values);
            model.post(define(result));
            result
        })
    }

    pub(super) fn terms(&mut self, value: &Value, at: Span) -> Result<Terms> {
        Ok(match value {
            Value::Constant(constant, _) => Terms { terms: Vec::new(), constant: *constant },
            Value::Sum(terms) => {
                self.expand(terms.terms.len().saturating_sub(2) as u64, at)?;
                (**terms).clone()
            }
            _ => Terms { terms: vec![(1, self.var(value, at)?)], constant: 0 },
        })
    }

    /// A number as one variable.
    pub(super) fn var(&mut self, value: &Value, at: Span) -> Result<IntVar> {
        let terms = match value {
            Value::Constant(number, _) => {
                return range(hull([(*number).into()]), at).map(|_| IntVar::constant(*number));
            }
            Value::Var(x, _) => return Ok(*x),
            Value::Condition(condition) => return self.indicator(condition, at),
            Value::Sum(_) => self.terms(value, at)?,
            Value::List(_) | Value::Choice(_) => return Err(not_a_number(at)),
        };
        let bounds =
            terms.terms.iter().fold(hull([terms.constant.into()]), |(low, high), &(coefficient, x)| {
                let (least, most) =
                    hull(<[i128; 2]>::from(self.bounds(x)).map(|end| end * i128::from(coefficient)));
                (low.saturating_add(least), high.saturating_add(most))
            });
        let values = range(bounds, at)?;
        Ok(match terms.terms[..] {
            [(1, x)] => x + terms.constant,
            [(-1, x)] => terms.constant - x,
            _ => {
                let sum = terms.sum();
                self.helper(Helper::Sum(terms), values, |result| sum.equal_to(result))
            }
        })
    }

    /// The sum of `factor * value` over `parts`.
    pub(super) fn add(&mut self, parts: impl IntoIterator<Item = (i64, Value)>, at: Span) -> Result<Value> {
        let (mut total, mut is_constant) = (Terms::default(), true);
        for (factor, value) in parts {
            is_constant &= matches!(value, Value::Constant(..));
            match value {
                Value::Var(x, _) => total.terms.push((factor, x)),
                _ => total.add(factor, &self.terms(&value, at)?).ok_or_else(|| overflow(at))?,
            }
        }
        Ok(if is_constant { Value::number(total.constant) } else { Value::Sum(total.into()) })
    }

    pub(super) fn multiply(&mut self, left: Value, right: Value, at: Span) -> Result<Value> {
        let (x, y) = match (left, right) {
            (Value::Constant(factor, _), other) | (other, Value::Constant(factor, _)) => {
                return self.add([(factor, other)], at);
            }
            (left, right) => (self.var(&left, at)?, self.var(&right, at)?),
        };
        let ((a, b), (c, d)) = (self.bounds(x), self.bounds(y));
        let values = range(hull([a * c, a * d, b * c, b * d]), at)?;
        Ok(Value::var(
            self.helper(Helper::Function("times", vec![x, y]), values, |product| times(x, y, product)),
        ))
    }

    /// A variable that equals `x` where `x` is one of `allowed`, which becomes a proviso. Elsewhere it takes a harmless
    /// value, so that the constraint that uses it rules nothing out.
    pub(super) fn confined(&mut self, x: IntVar, allowed: &ValueSet, at: Span) -> Result<IntVar> {
        let domain = self.problem.model.domain(x);
        let kept = domain.intersection(allowed);
        if kept == domain && !kept.is_empty() {
            return Ok(x);
        }
        let Some((least, most)) = kept.bounds() else {
            self.provisos.push(Condition::Atom(Atom::FALSE));
            return Ok(IntVar::constant(allowed.range_from(1).map_or(0, |range| *range.start())));
        };
        let is_allowed = self.member(x, &kept);
        let is_allowed = self.atom(is_allowed, at)?;
        self.provisos.push(Condition::Atom(is_allowed));
        let key =
            Helper::Function("confined", vec![x, least.into(), most.into(), (kept.len() as i64).into()]);
        let confined = self.helper(key, kept, |confined| implies(!is_allowed, confined.equals(least)));
        self.problem.model.post(implies(is_allowed, confined.equal_to(x)));
        Ok(confined)
    }

    /// The quotient or the remainder. A constant divisor is not 0.
    pub(super) fn divide(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
        at: Span,
    ) -> Result<Value> {
        let is_quotient = operator == Operator::Divide;
        if let (&Value::Constant(a, _), &Value::Constant(b, _)) = (&left, &right) {
            let result = if is_quotient { a.checked_div(b) } else { a.checked_rem(b) };
            return result.map(Value::number).ok_or_else(|| overflow(at));
        }
        let (x, y) = (self.var(&left, at)?, self.var(&right, at)?);
        let y = self.confined(y, &ValueSet::from([0]).complement(), at)?;
        let ((a, b), (c, d)) = (self.bounds(x), self.bounds(y));
        Ok(Value::var(if is_quotient {
            let divisors = [c, -1, 1, d].into_iter().filter(|divisor| (c..=d).contains(divisor));
            let values = range(hull(divisors.flat_map(|divisor| [a / divisor, b / divisor])), at)?;
            self.helper(Helper::Function("divide", vec![x, y]), values, |quotient| divide(x, y, quotient))
        } else {
            let most = c.abs().max(d.abs()) - 1;
            let values = range((a.clamp(-most, 0), b.clamp(0, most)), at)?;
            self.helper(Helper::Function("remainder", vec![x, y]), values, |rest| remainder(x, y, rest))
        }))
    }

    pub(super) fn power(&mut self, base: Value, exponent: Value, at: Span) -> Result<Value> {
        let raise = |base: i128, exponent: i128| base.checked_pow(exponent.try_into().ok()?);
        match (&base, &exponent) {
            (_, Value::Constant(..0, _)) => return Err(at.error("an exponent can't be negative")),
            (&Value::Constant(base, _), &Value::Constant(exponent, _)) => {
                let result = raise(base.into(), exponent.into()).and_then(|result| result.try_into().ok());
                return result.map(Value::number).ok_or_else(|| overflow(at));
            }
            _ => {}
        }
        let (x, y) = (self.var(&base, at)?, self.var(&exponent, at)?);
        let y = self.confined(y, &(0..=i64::MAX).into(), at)?;
        let (low, high) = self.bounds(x);
        let most = raise(low.abs().max(high.abs()).max(1), self.bounds(y).1).ok_or_else(|| overflow(at))?;
        let values = range((if low < 0 { -most } else { 0 }, most), at)?;
        Ok(Value::var(
            self.helper(Helper::Function("power", vec![x, y]), values, |result| power(x, y, result)),
        ))
    }

    pub(super) fn abs(&mut self, value: Value, at: Span) -> Result<Value> {
        if let Value::Constant(number, _) = value {
            return number.checked_abs().map(Value::number).ok_or_else(|| overflow(at));
        }
        let x = self.var(&value, at)?;
        Ok(Value::var(match self.bounds(x) {
            (0.., _) => x,
            (_, ..=0) => -x,
            (low, high) => {
                let values = range((0, high.max(-low)), at)?;
                self.helper(Helper::Function("abs", vec![x]), values, |result| abs(x, result))
            }
        }))
    }

    /// The greatest or the least of `items`.
    pub(super) fn extreme(&mut self, items: &[Value], is_greatest: bool, at: Span) -> Result<Value> {
        self.check_all_alike(items, at)?;
        let constant =
            |item: &Value| if let Value::Constant(number, tag) = *item { Some((number, tag)) } else { None };
        if let Some(constants) = items.iter().map(constant).collect::<Option<Vec<_>>>() {
            let best = constants.into_iter().reduce(|a, b| if (b.0 > a.0) == is_greatest { b } else { a });
            let (number, tag) =
                best.ok_or_else(|| at.error("an empty list has no least or greatest item"))?;
            return Ok(Value::Constant(number, tag));
        }
        let vars = self.vars(items, at)?;
        let (lows, highs) =
            (hull(vars.iter().map(|&x| self.bounds(x).0)), hull(vars.iter().map(|&x| self.bounds(x).1)));
        let extreme = if is_greatest {
            self.helper(Helper::Function("max", vars.clone()), range((lows.1, highs.1), at)?, |most| {
                maximum(vars, most)
            })
        } else {
            self.helper(Helper::Function("min", vars.clone()), range((lows.0, highs.0), at)?, |least| {
                minimum(vars, least)
            })
        };
        Ok(Value::Var(extreme, Tag::common(items.iter().map(Value::tag))))
    }

    pub(super) fn vars(&mut self, items: &[Value], at: Span) -> Result<Vec<IntVar>> {
        items.iter().map(|item| self.var(item, at)).collect()
    }
}
