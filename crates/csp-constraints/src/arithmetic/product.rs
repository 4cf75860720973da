//! `x * y == z`, by interval arithmetic.

use std::sync::Arc;

use csp_core::{
    Builder, Conflict, Constraint, Context, Event, Form, IntVar, ModelError, Priority, Propagator,
    Relaxation, Rewrite, Status, Subscriptions, Why, because,
};
use num_integer::Integer;

use super::{clamp, power};
use crate::Compare;

/// `x * y == product`
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=12), model.int_var(1..=12));
/// model.post(times(x, y, 12));
/// assert_eq!(Solver::new(&model).count()?.count, 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn times<X: Into<IntVar>, Y: Into<IntVar>, Z: Into<IntVar>>(
    x: X,
    y: Y,
    product: Z,
) -> impl Constraint + use<X, Y, Z> {
    Times { x: x.into(), y: y.into(), z: product.into() }
}

#[derive(Clone, Copy)]
struct Times {
    x: IntVar,
    y: IntVar,
    z: IntVar,
}

impl Constraint for Times {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.x, self.y, self.z]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0].checked_mul(values[1]) == Some(values[2])
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let Self { x, y, z } = *self;
        for (x, y) in [(x, y), (y, x)] {
            if let Some(factor) = to.value(x) {
                return to.post((y * factor).equal_to(z));
            } else if x == z {
                to.clause([x.equals(0), y.equals(1)]);
                return Ok(());
            } else if x == -z {
                to.clause([x.equals(0), y.equals(-1)]);
                return Ok(());
            }
        }
        if x == y || x == -y {
            return to.post(power(x, 2, if x == y { z } else { -z }));
        }
        if to.min(x) < 0 || to.min(y) < 0 {
            [x, y].into_iter().for_each(|factor| to.clause([factor.differs(0), z.equals(0)]));
            to.clause([x.equals(0), y.equals(0), z.differs(0)]);
        }
        to.add(*self);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Product { x: self.x, y: self.y, result: self.z }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(times(by.var(self.x), by.var(self.y), by.var(self.z))))
    }
}

/// Both factors are at least 0, so each bound follows from two others.
fn prune_natural(cx: &mut impl Context, Times { x, y, z }: Times) -> Result<(), Conflict> {
    let because_of = |a: IntVar, b: IntVar| {
        because(move |why: &mut Why| {
            why.extend([x.at_least(0), y.at_least(0)]);
            why.push_min(a);
            why.push_min(b);
        })
    };
    cx.set_min(z, cx.min(x).saturating_mul(cx.min(y)), because_of(x, y))?;
    cx.set_max(z, cx.max(x).saturating_mul(cx.max(y)), because_of(-x, -y))?;
    for (x, y) in [(x, y), (y, x)] {
        if cx.max(y) > 0 && cx.min(x).saturating_mul(cx.max(y)) < cx.min(z) {
            cx.set_min(x, Integer::div_ceil(&cx.min(z), &cx.max(y)), because_of(z, -y))?;
        }
        if cx.min(y) > 0 && cx.max(x).saturating_mul(cx.min(y)) > cx.max(z) {
            cx.set_max(x, cx.max(z).div_euclid(cx.min(y)), because_of(-z, y))?;
        }
    }
    Ok(())
}

fn prune_signed(cx: &mut impl Context, Times { x, y, z }: Times) -> Result<(), Conflict> {
    let ends = |cx: &csp_core::Domains, x: IntVar| [i128::from(cx.min(x)), i128::from(cx.max(x))];
    let bounds_of = |a: IntVar, b: IntVar| {
        because(move |why: &mut Why| [a, b].into_iter().for_each(|x| why.push_bounds(x)))
    };
    for (x, z) in [(x, z), (-x, -z)] {
        let corners = ends(cx, x).into_iter().flat_map(|a| ends(cx, y).map(|b| a * b));
        cx.set_min(z, clamp(corners.fold(i128::MAX, i128::min)), bounds_of(x, y))?;
    }
    for (x, y, z) in [(x, y, z), (-x, y, -z), (y, x, z), (-y, x, -z)] {
        let [low, high] = ends(cx, y);
        let zero_is_out = [z.differs(0), y.differs(0)].into_iter().find(|&atom| cx.holds(atom));
        let Some(zero_is_out) = zero_is_out else { continue };
        // The quotient is extreme at an end of the divisor's negative or positive part.
        let divisors =
            [low, -1, 1, high].into_iter().filter(|&divisor| divisor != 0 && (low..=high).contains(&divisor));
        let quotients =
            divisors.flat_map(|divisor| ends(cx, z).map(|product| Integer::div_ceil(&product, &divisor)));
        let reason = because(|why| {
            why.push(zero_is_out);
            [y, z].into_iter().for_each(|x| why.push_bounds(x));
        });
        cx.set_min(x, clamp(quotients.fold(i128::MAX, i128::min)), reason)?;
    }
    Ok(())
}

impl Propagator for Times {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.x, self.y, self.z], Event::Bounds);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self { x, y, z } = *self;
        let (x, z) = if cx.min(x) < 0 { (-x, -z) } else { (x, z) };
        let (y, z) = if cx.min(y) < 0 { (-y, -z) } else { (y, z) };
        if cx.min(x) >= 0 && cx.min(y) >= 0 {
            prune_natural(cx, Self { x, y, z })
        } else {
            prune_signed(cx, *self)
        }
        .map(|()| Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }

    /// The McCormick envelope: `(x - a) * (y - b) >= 0` at each corner `(a, b)`.
    fn relax(&self, to: &mut Relaxation) {
        let Self { x, y, z } = *self;
        for (x, y, z) in [(x, y, z), (-x, -y, z), (-x, y, -z), (x, -y, -z)] {
            let (a, b) = (i128::from(to.min(x)), i128::from(to.min(y)));
            to.at_most([(b, x), (a, y), (-1, z)], a * b);
        }
    }
}
