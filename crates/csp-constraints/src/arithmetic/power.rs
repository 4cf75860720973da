//! Integer powers.

use std::sync::Arc;

use csp_core::{
    Builder, Conflict, Constraint, Context, Event, Form, IntVar, ModelError, Propagator, Relaxation, Rewrite,
    Status, Subscriptions, Unexplained, because,
};
use num_integer::Roots;

use crate::Compare;

/// `base` to the power `exponent` is `result`. Zero to the power 0 is 1. A negative exponent means
/// `1 / base^-exponent`, rounded toward zero, which is no solution for a base of 0.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let exponent = model.int_var(0..=20);
/// model.post(power(2, exponent, 1024));
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().value(exponent), 10);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn power<B: Into<IntVar>, E: Into<IntVar>, R: Into<IntVar>>(
    base: B,
    exponent: E,
    result: R,
) -> impl Constraint + use<B, E, R> {
    Power { base: base.into(), exponent: exponent.into(), result: result.into() }
}

#[derive(Clone, Copy)]
struct Power {
    base: IntVar,
    exponent: IntVar,
    result: IntVar,
}

/// Saturates past 64 bits, where no variable reaches.
fn raise(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (0, ..0) => None,
        (-1 | 1, _) => Some(if exponent % 2 == 0 { 1 } else { base }),
        (_, ..0) => Some(0),
        _ => Some(base.saturating_pow(exponent.min(64 + exponent % 2) as u32).max(-i64::MAX)),
    }
}

/// The least number whose power reaches `value`, which is positive unless the exponent is odd.
fn ceiling_root(value: i64, exponent: i64) -> i64 {
    let root = value.nth_root(exponent.min(64 + exponent % 2) as u32);
    root + i64::from(raise(root, exponent) < Some(value))
}

impl Constraint for Power {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.base, self.exponent, self.result]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        raise(values[0], values[1]) == Some(values[2])
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let Self { base, exponent, result } = *self;
        to.clause([exponent.at_least(0), base.differs(0)]);
        to.clause([exponent.at_least(1), result.at_most(1)]);
        to.clause([exponent.at_least(1), result.at_least(-1)]);
        to.clause([exponent.differs(0), result.equals(1)]);
        to.clause([base.at_most(-1), result.at_least(0)]);
        to.clause([base.differs(1), result.equals(1)]);
        to.clause([base.differs(0), exponent.at_most(0), result.equals(0)]);
        for beyond_one in [base.at_least(2), base.at_most(-2)] {
            to.clause([!beyond_one, exponent.at_most(62)]);
            to.clause([!beyond_one, exponent.at_least(0), result.equals(0)]);
        }
        if to.value(exponent) == Some(1) {
            return to.post(base.equal_to(result));
        }
        to.add(*self);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Power { base: self.base, exponent: self.exponent, result: self.result }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(power(by.var(self.base), by.var(self.exponent), by.var(self.result))))
    }
}

impl Power {
    /// With a known positive exponent, `result` grows with `base`, given `known`.
    fn prune_monotone(
        cx: &mut impl Context,
        base: IntVar,
        exponent: i64,
        result: IntVar,
        known: [csp_core::Atom; 2],
    ) -> Result<(), Conflict> {
        let from =
            |x: IntVar| because(move |why| why.extend(known.into_iter().chain([x.at_least(why.min(x))])));
        cx.set_min(result, raise(cx.min(base), exponent).unwrap_or(0), from(base))?;
        cx.set_max(result, raise(cx.max(base), exponent).unwrap_or(0), from(-base))?;
        cx.set_min(base, ceiling_root(cx.min(result), exponent), from(result))?;
        cx.set_max(base, ceiling_root(cx.max(result) + 1, exponent) - 1, from(-result))
    }

    fn prune_fixed_exponent(self, cx: &mut impl Context, exponent: i64) -> Result<(), Conflict> {
        let (base, result, is_fixed) = (self.base, self.result, self.exponent.equals(exponent));
        if exponent % 2 == 1 {
            return Self::prune_monotone(cx, base, exponent, result, [is_fixed; 2]);
        }
        cx.set_min(result, 0, [is_fixed])?;
        for size in [base, -base] {
            if cx.min(size) >= 0 {
                return Self::prune_monotone(cx, size, exponent, result, [is_fixed, size.at_least(0)]);
            }
            let (least, largest) =
                (ceiling_root(cx.min(result), exponent), ceiling_root(cx.max(result) + 1, exponent) - 1);
            cx.set_max(size, largest, [is_fixed, result.at_most(cx.max(result))])?;
            if cx.min(size) > -least {
                cx.set_min(
                    size,
                    least,
                    [is_fixed, result.at_least(cx.min(result)), size.at_least(1 - least)],
                )?;
            }
        }
        Ok(())
    }
}

impl Propagator for Power {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.base, self.exponent, self.result], Event::Bounds);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self { base, exponent, result } = *self;
        if let (Some(b), Some(e)) = (cx.value(base), cx.value(exponent)) {
            return cx
                .fix(result, raise(b, e).unwrap_or(i64::MAX), [base.equals(b), exponent.equals(e)])
                .map(|()| Status::Entailed);
        } else if let Some(exponent @ 1..) = cx.value(exponent) {
            self.prune_fixed_exponent(cx, exponent)?;
        }
        let size = raise(cx.max(base).max(-cx.min(base)).max(1), cx.max(exponent).max(0)).unwrap_or(i64::MAX);
        [result, -result].into_iter().try_for_each(|result| cx.set_max(result, size, Unexplained))?;
        if cx.min(exponent) >= 1 {
            let largest = ceiling_root(cx.max(result).max(-cx.min(result)) + 1, cx.min(exponent)) - 1;
            [base, -base].into_iter().try_for_each(|base| cx.set_max(base, largest, Unexplained))?;
        }
        if cx.min(base) >= 2 && cx.min(exponent) >= 0 {
            cx.set_min(result, raise(cx.min(base), cx.min(exponent)).unwrap_or(0), Unexplained)?;
            cx.set_max(exponent, cx.max(result).ilog(cx.min(base)).into(), Unexplained)?;
        }
        Ok(Status::Again)
    }

    fn relax(&self, to: &mut Relaxation) {
        if to.min(self.exponent) >= 1 && to.min(self.base) >= 0 || to.value(self.exponent) == Some(1) {
            to.less_equal(self.base, self.result);
        }
        if to.value(self.exponent) == Some(1) {
            to.less_equal(self.result, self.base);
        }
    }
}
