//! Linear equations and inequalities. Posting one picks the cheapest form that enforces it.

mod binary;
mod bounds;
mod domain;
mod incremental;
mod moved;
mod not_equal;
mod rewrite;
mod terms;

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Comparison, Constraint, Form, IntVar, MAX_VALUE, ModelError, Rewrite, Strength, Sum,
};
use num_integer::Integer;

use crate::logic::Reifiable;
use binary::{Equality, Precedes};
use bounds::Scanning;
use domain::DomainEquation;
use incremental::Incremental;
use not_equal::NotEqualSum;
use terms::{Number, Terms};

/// From this many terms on, keeping the sum up to date beats adding it up again.
const FEWEST_INCREMENTAL: usize = 8;

/// A comparison of two sums. [`Compare`] makes one, and `!` negates it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use = "a constraint does nothing until it is posted"]
pub struct Linear {
    terms: Vec<(i128, IntVar)>,
    comparison: Comparison,
    /// The right side; `None` if the arithmetic overflowed.
    constant: Option<i128>,
}

/// Comparisons of anything that can be a [`Sum`]: sums, variables and constants.
///
/// Equations prune bounds; under [`Strength::Domain`] they prune values too.
///
/// ```
/// use csp_constraints::Compare;
/// use csp_core::{Model, Solver, Sum};
///
/// let mut model = Model::new();
/// let coins = model.int_vars(3, 0..=10);
/// model.post(Sum::weighted([1, 2, 5].into_iter().zip(&coins)).equal_to(10));
/// model.post(coins.iter().sum::<Sum>().less_than(5));
/// assert_eq!(Solver::new(&model).count()?.count, 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait Compare: Into<Sum> {
    /// `self == other`
    fn equal_to(self, other: impl Into<Sum>) -> Linear {
        Linear::new(self.into() - other, Comparison::Equal)
    }

    /// `self != other`
    fn differs_from(self, other: impl Into<Sum>) -> Linear {
        !self.equal_to(other)
    }

    /// `self <= other`
    fn no_more_than(self, other: impl Into<Sum>) -> Linear {
        Linear::new(self.into() - other, Comparison::AtMost)
    }

    /// `self >= other`
    fn no_less_than(self, other: impl Into<Sum>) -> Linear {
        other.into().no_more_than(self)
    }

    /// `self < other`
    fn less_than(self, other: impl Into<Sum>) -> Linear {
        !self.no_less_than(other)
    }

    /// `self > other`
    fn greater_than(self, other: impl Into<Sum>) -> Linear {
        !self.no_more_than(other)
    }
}

impl<T: Into<Sum>> Compare for T {}

impl Linear {
    fn fits(number: i128) -> bool {
        number.unsigned_abs() < 1 << 126
    }

    /// Compares `sum` with 0.
    fn new(sum: Sum, comparison: Comparison) -> Self {
        match sum.into_terms() {
            Ok((terms, constant)) if Self::fits(constant) && terms.iter().all(|term| Self::fits(term.0)) => {
                Self { terms, comparison, constant: Some(-constant) }
            }
            _ => Self { terms: Vec::new(), comparison, constant: None },
        }
    }

    pub(crate) fn from_form(terms: &[(i128, IntVar)], comparison: Comparison, constant: i128) -> Self {
        Self { terms: terms.to_vec(), comparison, constant: Some(constant) }
    }

    /// The same comparison as one atom, if it has at most one variable.
    pub fn as_atom(&self) -> Option<Atom> {
        let clamp = |value: i128| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let (constant, equal) =
            (self.constant?, |atom: Atom| if self.comparison == Comparison::Equal { atom } else { !atom });
        Some(match (&self.terms[..], self.comparison) {
            ([], Comparison::AtMost) => (0 <= constant).into(),
            ([], _) => equal((constant == 0).into()),
            (&[(a, x)], Comparison::AtMost) => {
                if a > 0 { x } else { -x }.at_most(clamp(constant.div_euclid(a.abs())))
            }
            (&[(a, x)], _) => {
                equal(if constant % a == 0 { x.equals(clamp(constant / a)) } else { Atom::FALSE })
            }
            _ => return None,
        })
    }

    /// Without its fixed variables, with positive coefficients that share no factor, and with the largest size that
    /// a partial sum can reach.
    fn simplified(&self, to: &Builder) -> Option<(Self, u128)> {
        let (mut constant, mut terms) = (self.constant?, Vec::with_capacity(self.terms.len()));
        for &(a, x) in &self.terms {
            match to.value(x) {
                Some(value) => constant = constant.checked_sub(a.checked_mul(value.into())?)?,
                None => terms.push(if a > 0 { (a, x) } else { (-a, -x) }),
            }
        }
        let divisor = terms
            .iter()
            .try_fold(0, |divisor, term| Some(term.0.gcd(&divisor)).filter(|&d| d != 1))
            .unwrap_or(1);
        if divisor > 1 && self.comparison != Comparison::AtMost && constant % divisor != 0 {
            (terms, constant) = (Vec::new(), 1);
        } else if divisor > 1 {
            terms.iter_mut().for_each(|term| term.0 /= divisor);
            constant = constant.div_euclid(divisor);
        }
        let largest = |&(a, x): &(i128, IntVar)| {
            a.unsigned_abs().checked_mul((to.min(x).abs().max(to.max(x).abs()) as u128) + 1)
        };
        let reach =
            terms.iter().try_fold(constant.unsigned_abs(), |sum, term| sum.checked_add(largest(term)?))?;
        (reach < 1 << 126)
            .then_some((Self { terms, comparison: self.comparison, constant: Some(constant) }, reach))
    }

    /// Two variables to compare directly, if that is what this does.
    fn as_pair(&self, to: &Builder) -> Option<(IntVar, IntVar)> {
        let [(1, x), (1, y)] = self.terms[..] else { return None };
        let fits =
            |value: i64| (self.constant.unwrap_or(i128::MAX) - i128::from(value)).abs() <= MAX_VALUE.into();
        (fits(to.min(y)) && fits(to.max(y))).then(|| (x, self.constant.unwrap_or(0) as i64 - y))
    }

    /// Enforces `when -> self`.
    fn enforce(&self, to: &mut Builder, when: Atom) -> Result<(), ModelError> {
        let (simple, reach) = self.simplified(to).ok_or(ModelError::Overflow)?;
        let always = to.holds(when);
        if let Some(atom) = simple.as_atom() {
            to.clause([!when, atom]);
        } else if let Some((x, y)) = simple.as_pair(to) {
            match self.comparison {
                Comparison::AtMost if always => to.less_equal(x, y),
                Comparison::AtMost => to.add(Precedes { x, y, when }),
                Comparison::NotEqual if always => to.not_equal(x, y),
                Comparison::NotEqual => to.add(Equality::new(x, y, Atom::FALSE, when, to.strength())),
                Comparison::Equal => to.add(Equality::new(x, y, when, Atom::FALSE, to.strength())),
            }
        } else if reach < 1 << 61 {
            simple.enforce_narrow(to, when);
        } else {
            simple.enforce_as::<i128>(to, when);
        }
        Ok(())
    }

    fn enforce_narrow(&self, to: &mut Builder, when: Atom) {
        let terms = Terms::<i64>::new(self, when);
        let room =
            terms.list.iter().map(|term| term.coefficient * to.max(term.x)).sum::<i64>() - terms.constant;
        if self.comparison == Comparison::AtMost && room <= 0 {
            return;
        } else if self.comparison == Comparison::AtMost
            && terms.list.iter().all(|term| term.coefficient >= room)
        {
            // Any one term below its maximum is enough.
            let lowered: Vec<Atom> =
                terms.list.iter().map(|term| term.x.at_most(to.max(term.x) - 1)).collect();
            return to.clause(lowered.into_iter().chain([!when]));
        }
        if self.comparison == Comparison::Equal && to.strength() == Some(Strength::Domain) {
            to.add(DomainEquation::new(terms.clone()));
        }
        if self.comparison == Comparison::NotEqual || terms.list.len() < FEWEST_INCREMENTAL {
            self.enforce_as::<i64>(to, when);
        } else if self.comparison == Comparison::Equal {
            Incremental::<true>::post(terms, to);
        } else {
            Incremental::<false>::post(terms, to);
        }
    }

    fn enforce_as<N: Number>(&self, to: &mut Builder, when: Atom) {
        let terms = Terms::<N>::new(self, when);
        match self.comparison {
            Comparison::AtMost => to.add(Scanning::<N, false>(terms)),
            Comparison::Equal => to.add(Scanning::<N, true>(terms)),
            Comparison::NotEqual => to.add(NotEqualSum(terms)),
        }
    }
}

impl std::ops::Not for Linear {
    type Output = Self;
    fn not(mut self) -> Self {
        match self.comparison {
            Comparison::Equal => Self { comparison: Comparison::NotEqual, ..self },
            Comparison::NotEqual => Self { comparison: Comparison::Equal, ..self },
            Comparison::AtMost => {
                self.terms.iter_mut().for_each(|term| term.0 = -term.0);
                Self { constant: self.constant.map(|constant| -constant - 1), ..self }
            }
        }
    }
}

impl Constraint for Linear {
    fn scope(&self) -> Vec<IntVar> {
        self.terms.iter().map(|term| term.1).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let products =
            self.terms.iter().zip(values).map(|(term, &value)| term.0.saturating_mul(value.into()));
        let sum = Some(products.fold(0, i128::saturating_add));
        match self.comparison {
            Comparison::AtMost => sum <= self.constant,
            Comparison::Equal => sum == self.constant,
            Comparison::NotEqual => sum != self.constant,
        }
    }

    fn validate(&self) -> Result<(), ModelError> {
        self.constant.map(|_| ()).ok_or(ModelError::Overflow)
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        self.enforce(to, Atom::TRUE)
    }

    fn form(&self) -> Form<'_> {
        match self.constant {
            Some(constant) => Form::Linear { terms: &self.terms, comparison: self.comparison, constant },
            None => Form::Opaque,
        }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(self.substituted(by)?.tightened(by)?))
    }
}

impl Reifiable for Linear {
    fn post_reified(&self, to: &mut Builder, when: Atom, unless: Atom) -> Result<(), ModelError> {
        let is_open = |atom: Atom| !to.holds(!atom);
        let (has_when, has_unless) = (is_open(when), is_open(unless));
        if has_when
            && has_unless
            && self.comparison != Comparison::AtMost
            && let Some((x, y)) = self.simplified(to).and_then(|(simple, _)| simple.as_pair(to))
        {
            let (equal, different) =
                if self.comparison == Comparison::Equal { (when, unless) } else { (unless, when) };
            to.add(Equality::new(x, y, equal, different, to.strength()));
            return Ok(());
        }
        if has_when {
            self.enforce(to, when)?;
        }
        if has_unless { (!self.clone()).enforce(to, unless) } else { Ok(()) }
    }
}
