//! Division that truncates, and its remainder. Both are `dividend == quotient * divisor + remainder`.

use std::sync::Arc;

use csp_core::{Builder, Constraint, Form, IntVar, ModelError, Rewrite};

use super::{abs, times};
use crate::Compare;

/// `dividend / divisor == quotient`, rounded toward zero. A divisor of 0 is no solution.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let quotient = model.int_var(-9..=9);
/// model.post(divide(-7, 2, quotient));
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().value(quotient), -3);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn divide<N: Into<IntVar>, D: Into<IntVar>, Q: Into<IntVar>>(
    dividend: N,
    divisor: D,
    quotient: Q,
) -> impl Constraint + use<N, D, Q> {
    Division {
        dividend: dividend.into(),
        divisor: divisor.into(),
        result: quotient.into(),
        gives_remainder: false,
    }
}

/// `dividend % divisor == remainder`, which has the dividend's sign. A divisor of 0 is no solution.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let rest = model.int_var(-9..=9);
/// model.post(remainder(-7, 2, rest));
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().value(rest), -1);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn remainder<N: Into<IntVar>, D: Into<IntVar>, R: Into<IntVar>>(
    dividend: N,
    divisor: D,
    remainder: R,
) -> impl Constraint + use<N, D, R> {
    Division {
        dividend: dividend.into(),
        divisor: divisor.into(),
        result: remainder.into(),
        gives_remainder: true,
    }
}

struct Division {
    dividend: IntVar,
    divisor: IntVar,
    result: IntVar,
    gives_remainder: bool,
}

impl Constraint for Division {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.dividend, self.divisor, self.result]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        Some(values[2])
            == if self.gives_remainder {
                values[0].checked_rem(values[1])
            } else {
                values[0].checked_div(values[1])
            }
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let Self { dividend, divisor, result, gives_remainder } = *self;
        to.clause([divisor.differs(0)]);
        let (low, high) = (to.min(dividend).min(0), to.max(dividend).max(0));
        let (largest, widest) = (high.max(-low), to.max(divisor).max(-to.min(divisor)).max(1));
        let quotient = if gives_remainder { to.int_var(-largest..=largest)? } else { result };
        let rest =
            if gives_remainder { result } else { to.int_var(low.max(1 - widest)..=high.min(widest - 1))? };
        to.clause([dividend.at_most(-1), rest.at_least(0)]);
        to.clause([dividend.at_least(1), rest.at_most(0)]);

        let size = if to.min(divisor) >= 0 {
            divisor
        } else if to.max(divisor) <= 0 {
            -divisor
        } else {
            let size = to.int_var(1..=widest)?;
            to.post(abs(divisor, size))?;
            size
        };
        [rest, -rest].into_iter().try_for_each(|rest| to.post(rest.less_than(size)))?;
        if let Some(divisor) = to.value(divisor) {
            return to.post((quotient * divisor + rest).equal_to(dividend));
        }
        let multiple = to.int_var(low..=high)?;
        to.clause([dividend.at_most(-1), multiple.at_least(0)]);
        to.clause([dividend.at_least(1), multiple.at_most(0)]);
        to.post(times(quotient, divisor, multiple))?;
        to.post((multiple + rest).equal_to(dividend))
    }

    fn form(&self) -> Form<'_> {
        let Self { dividend, divisor, result, gives_remainder } = *self;
        match gives_remainder {
            true => Form::Remainder { dividend, divisor, result },
            false => Form::Quotient { dividend, divisor, result },
        }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        let [dividend, divisor, result] = [self.dividend, self.divisor, self.result].map(|x| by.var(x));
        Some(Arc::new(Self { dividend, divisor, result, ..*self }))
    }
}
