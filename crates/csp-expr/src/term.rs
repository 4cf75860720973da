//! Numbers that are not yet in the model.

use std::sync::Arc;

use csp_core::{IntVar, Sum};

use crate::Condition;

/// A number. Sums and conditions stay symbolic for as long as they can, so that a comparison of sums becomes one
/// linear constraint. A clone is cheap.
#[derive(Clone, Debug)]
pub enum Term {
    /// No variable was written in it: `x - x` is a sum.
    Constant(i64),
    /// A variable.
    Var(IntVar),
    /// A weighted sum.
    Sum(Arc<Terms>),
    /// 1 where the condition holds, and else 0.
    Condition(Arc<Condition>),
}

impl Term {
    /// Its value, if it is a constant.
    pub fn constant(&self) -> Option<i64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// The number of its variables or conditions, which is what using it costs.
    pub fn size(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Var(_) => 1,
            Self::Sum(sum) => sum.terms.len(),
            Self::Condition(condition) => condition.size(),
        }
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl From<IntVar> for Term {
    fn from(x: IntVar) -> Self {
        Self::Var(x)
    }
}

impl From<Condition> for Term {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Constant(truth) => Self::Constant(truth.into()),
            _ => Self::Condition(condition.into()),
        }
    }
}

/// The parts of a [`Term::Sum`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Terms {
    pub(crate) terms: Vec<(i64, IntVar)>,
    pub(crate) constant: i64,
}

impl Terms {
    /// Adds `factor * other`. `None` on overflow.
    pub(crate) fn add(&mut self, factor: i64, other: &Terms) -> Option<()> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(coefficient, x) in &other.terms {
            self.terms.push((coefficient.checked_mul(factor)?, x));
        }
        Some(())
    }

    pub(crate) fn sum(&self) -> Sum {
        Sum::weighted(self.terms.iter().copied()) + self.constant
    }
}
