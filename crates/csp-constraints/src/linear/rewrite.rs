//! A linear constraint as presolve restates it.

use csp_core::{Comparison, IntVar, Rewrite};

use super::Linear;

impl Linear {
    /// Over the variables that stand for its own, without those that are fixed. `None` if a number would overflow.
    pub(super) fn substituted(&self, by: &Rewrite) -> Option<Self> {
        let (mut constant, mut terms) = (self.constant?, Vec::with_capacity(self.terms.len()));
        for &(coefficient, x) in &self.terms {
            let (min, max) = by.bounds(x).into_inner();
            let (sign, plain, offset) = if min == max { IntVar::constant(min) } else { by.var(x) }.parts();
            constant = constant.checked_sub(coefficient.checked_mul(offset.into())?)?;
            terms.push((coefficient * i128::from(sign), plain));
        }
        terms.sort_by_key(|term| term.1.index());
        let mut merged = Vec::with_capacity(terms.len());
        for same in terms.chunk_by(|a, b| a.1 == b.1).filter(|same| same[0].1.index() != 0) {
            let coefficient = same.iter().try_fold(0i128, |sum, term| sum.checked_add(term.0))?;
            merged.extend((coefficient != 0).then_some((coefficient, same[0].1)));
        }
        let is_in_range = merged.iter().map(|term| term.0).chain([constant]).all(Self::fits);
        is_in_range.then_some(Self { terms: merged, comparison: self.comparison, constant: Some(constant) })
    }

    /// In `5x + y <= 5` over 0 and 1, the sum can pass its limit by only 1, so `x + y <= 1` says the same. Each
    /// coefficient is cut to that excess (Savelsbergh, 1994).
    pub(super) fn tightened(mut self, by: &Rewrite) -> Option<Self> {
        if self.comparison != Comparison::AtMost {
            return Some(self);
        }
        let heaviest = |coefficient: i128, x: IntVar| {
            let (min, max) = by.bounds(x).into_inner();
            i128::from(if coefficient > 0 { max } else { min })
        };
        let greatest = |terms: &[(i128, IntVar)]| {
            terms.iter().try_fold(0i128, |sum, &(a, x)| sum.checked_add(a.checked_mul(heaviest(a, x))?))
        };
        let excess = greatest(&self.terms)?.checked_sub(self.constant?)?;
        if excess > 0 {
            self.terms.iter_mut().for_each(|term| term.0 = term.0.clamp(-excess, excess));
            self.constant =
                Some(greatest(&self.terms)?.checked_sub(excess).filter(|&limit| Self::fits(limit))?);
        }
        Some(self)
    }
}
