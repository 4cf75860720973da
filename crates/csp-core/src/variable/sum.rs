//! Weighted sums, which the operators on variables build.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::{BoolVar, IntVar};
use crate::ModelError;

/// A weighted sum of variables and a constant, such as `x + y * 2 - 3`.
///
/// ```
/// # use csp_core::Model;
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(0..=9), model.int_var(0..=9));
/// let sum = 2 * (x + y) + (1 - y) + x;
/// assert_eq!(sum.into_terms(), Ok((vec![(3, x), (1, y)], 1)));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sum {
    terms: SmallVec<[(i128, IntVar); 3]>,
    constant: i128,
    overflowed: bool,
}

impl Sum {
    /// The sum of `coefficient * variable` over `terms`.
    pub fn weighted<X: Into<IntVar>>(terms: impl IntoIterator<Item = (i64, X)>) -> Self {
        let terms = terms.into_iter().map(|(coefficient, x)| (coefficient.into(), x.into())).collect();
        Self { terms, ..Self::default() }
    }

    /// One term with a coefficient other than 0 for each plain variable, in the variables' order, and the constant.
    ///
    /// # Errors
    /// If a coefficient or the constant outgrew 128 bits.
    pub fn into_terms(mut self) -> Result<(Vec<(i128, IntVar)>, i128), ModelError> {
        self.terms.sort_by_key(|(_, x)| x.index());
        let collect = || {
            let mut constant = self.constant;
            let mut merged: Vec<(i128, IntVar)> = Vec::with_capacity(self.terms.len());
            for &(coefficient, x) in &self.terms {
                let (sign, plain, offset) = x.parts();
                if offset == IntVar::OVERFLOWED && x.index() != 0 {
                    return None;
                }
                constant = constant.checked_add(coefficient.checked_mul(offset.into())?)?;
                let coefficient = coefficient.checked_mul(sign.into())?;
                match merged.last_mut() {
                    Some((total, last)) if *last == plain => *total = total.checked_add(coefficient)?,
                    _ => merged.push((coefficient, plain)),
                }
            }
            merged.retain(|&(coefficient, x)| coefficient != 0 && x.index() != 0);
            Some((merged, constant))
        };
        collect().filter(|_| !self.overflowed).ok_or(ModelError::Overflow)
    }
}

impl From<i64> for Sum {
    fn from(constant: i64) -> Self {
        Self { constant: constant.into(), ..Self::default() }
    }
}

macro_rules! sum_from_variable {
    ($($variable:ty),*) => {$(
        impl From<$variable> for Sum {
            fn from(x: $variable) -> Self {
                Self::weighted([(1, x)])
            }
        }
    )*};
}
sum_from_variable!(IntVar, &IntVar, BoolVar, &BoolVar);

impl<T: Into<Sum>> Add<T> for Sum {
    type Output = Self;
    fn add(mut self, other: T) -> Self {
        let other = other.into();
        let (constant, overflowed) = self.constant.overflowing_add(other.constant);
        self.terms.extend(other.terms);
        Self { constant, overflowed: overflowed | self.overflowed | other.overflowed, ..self }
    }
}

impl<T: Into<Sum>> Sub<T> for Sum {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl Mul<i64> for Sum {
    type Output = Self;
    fn mul(mut self, factor: i64) -> Self {
        for number in self.terms.iter_mut().map(|term| &mut term.0).chain([&mut self.constant]) {
            let overflowed;
            (*number, overflowed) = number.overflowing_mul(factor.into());
            self.overflowed = self.overflowed || overflowed;
        }
        self
    }
}

impl Neg for Sum {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}

impl Mul<i64> for IntVar {
    type Output = Sum;
    fn mul(self, factor: i64) -> Sum {
        Sum::weighted([(factor, self)])
    }
}

impl Mul<IntVar> for i64 {
    type Output = Sum;
    fn mul(self, x: IntVar) -> Sum {
        x * self
    }
}

impl Mul<Sum> for i64 {
    type Output = Sum;
    fn mul(self, sum: Sum) -> Sum {
        sum * self
    }
}

macro_rules! variable_operators {
    ($($other:ty),*) => {$(
        impl Add<$other> for IntVar {
            type Output = Sum;
            fn add(self, other: $other) -> Sum {
                Sum::from(self) + other
            }
        }

        impl Sub<$other> for IntVar {
            type Output = Sum;
            fn sub(self, other: $other) -> Sum {
                Sum::from(self) - other
            }
        }
    )*};
}
variable_operators!(IntVar, Sum);

impl<T: Into<Sum>> std::iter::Sum<T> for Sum {
    fn sum<I: Iterator<Item = T>>(items: I) -> Self {
        items.fold(Self::default(), Add::add)
    }
}
