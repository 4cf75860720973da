//! Numbers: sums stay symbolic, and each other operation gets a helper variable.

use std::borrow::Cow;

use csp_constraints::{
    Compare, abs, count, divide, element, implies, maximum, minimum, power, remainder, times, with_strength,
};
use csp_core::{Atom, Constraint, IntVar, Strength, ValueSet};

use super::{Encoder, Error, Helper, Result, Target};
use crate::{Interval, Term, Terms};

fn constant(value: Option<i64>) -> Result<Term> {
    value.map(Term::Constant).ok_or(Error::Overflow)
}

impl<T: Target> Encoder<T> {
    /// The helper for a function of `vars`.
    fn function<C: Constraint>(
        &mut self,
        (name, vars): (&'static str, Vec<IntVar>),
        bounds: Interval,
        define: impl FnOnce(IntVar) -> C,
    ) -> Result<Term> {
        let values = bounds.values().ok_or(Error::Overflow)?;
        Ok(self.helper(Helper::Function(name, vars), values, define).into())
    }

    /// The result of a function that is defined nowhere.
    fn undefined(&mut self) -> Term {
        self.provisos.push(Atom::FALSE.into());
        IntVar::constant(0).into()
    }

    pub(super) fn terms<'t>(&mut self, term: &'t Term) -> Result<Cow<'t, Terms>> {
        Ok(match *term {
            Term::Constant(constant) => Cow::Owned(Terms { terms: Vec::new(), constant }),
            Term::Sum(ref terms) => Cow::Borrowed(terms),
            _ => Cow::Owned(Terms { terms: vec![(1, self.var(term)?)], constant: 0 }),
        })
    }

    /// A number as one variable.
    pub fn var(&mut self, term: &Term) -> Result<IntVar> {
        let terms = match *term {
            Term::Constant(value) => {
                return Interval::from(value..=value).values().map(|_| value.into()).ok_or(Error::Overflow);
            }
            Term::Var(x) => return Ok(x),
            Term::Condition(ref condition) => {
                return self.atom((**condition).clone()).map(|atom| self.indicator(atom));
            }
            Term::Sum(ref terms) => &**terms,
        };
        let parts = terms.terms.iter().map(|&(coefficient, x)| (coefficient.into(), self.bounds(x)));
        let values = Interval::sum(terms.constant.into(), parts).values().ok_or(Error::Overflow)?;
        Ok(match terms.terms[..] {
            [(1, x)] => x + terms.constant,
            [(-1, x)] => terms.constant - x,
            _ => self.helper(Helper::Sum(terms.clone()), values, |result| terms.sum().equal_to(result)),
        })
    }

    /// Each number as one variable.
    pub fn vars(&mut self, terms: &[Term]) -> Result<Vec<IntVar>> {
        terms.iter().map(|term| self.var(term)).collect()
    }

    /// The sum of `factor * term` over `parts`.
    pub fn sum(&mut self, parts: impl IntoIterator<Item = (i64, Term)>) -> Result<Term> {
        let (mut total, mut is_constant) = (Terms::default(), true);
        for (factor, term) in parts {
            is_constant &= term.constant().is_some();
            match term {
                Term::Var(x) => total.terms.push((factor, x)),
                _ => total.add(factor, &*self.terms(&term)?).ok_or(Error::Overflow)?,
            }
        }
        Ok(if is_constant { Term::Constant(total.constant) } else { Term::Sum(total.into()) })
    }

    /// `a * b`
    pub fn multiply(&mut self, a: &Term, b: &Term) -> Result<Term> {
        if let (&Term::Constant(factor), other) | (other, &Term::Constant(factor)) = (a, b) {
            return self.sum([(factor, other.clone())]);
        }
        let (x, y) = (self.var(a)?, self.var(b)?);
        self.function(("times", vec![x, y]), self.bounds(x) * self.bounds(y), |product| times(x, y, product))
    }

    /// A variable that equals `term` where that is one of `allowed`, which becomes a proviso. Elsewhere it takes the
    /// least allowed value that `term` could, so that the constraint that uses it rules nothing out.
    pub fn confine(&mut self, term: &Term, allowed: &ValueSet) -> Result<IntVar> {
        let x = self.var(term)?;
        let domain = self.target.model().domain(x);
        let kept = domain.intersection(allowed);
        let Some((least, _)) = kept.bounds() else {
            self.undefined();
            return Ok([0, 1]
                .into_iter()
                .find(|&value| allowed.contains(value))
                .or(allowed.values().next())
                .unwrap_or(0)
                .into());
        };
        if kept == domain {
            return Ok(x);
        }
        let is_allowed = self.member(x, &kept);
        let is_allowed = self.atom(is_allowed)?;
        self.provisos.push(is_allowed.into());
        let key = Helper::Confined(x, kept.clone());
        let is_new = !self.helpers.contains_key(&key);
        let confined = self.helper(key, kept, |confined| implies(!is_allowed, confined.equals(least)));
        // A Boolean that is not shared is tied to the helper too, for pruning.
        if is_new || !self.shares_conditions {
            self.target.model_mut().post(implies(is_allowed, confined.equal_to(x)));
        }
        Ok(confined)
    }

    fn dividend_and_divisor(&mut self, a: &Term, b: &Term) -> Result<(IntVar, IntVar)> {
        Ok((self.var(a)?, self.confine(b, &ValueSet::from([0]).complement())?))
    }

    /// `a / b`, rounded toward zero. It is undefined where `b` is 0.
    pub fn divide(&mut self, a: &Term, b: &Term) -> Result<Term> {
        if let (Some(a), Some(b @ (..=-1 | 1..))) = (a.constant(), b.constant()) {
            return constant(a.checked_div(b));
        }
        let (x, y) = self.dividend_and_divisor(a, b)?;
        let bounds = self.bounds(x).quotient(self.bounds(y));
        self.function(("divide", vec![x, y]), bounds, |quotient| divide(x, y, quotient))
    }

    /// `a % b`, with the sign of `a`. It is undefined where `b` is 0.
    pub fn remainder(&mut self, a: &Term, b: &Term) -> Result<Term> {
        if let (Some(a), Some(b @ (..=-1 | 1..))) = (a.constant(), b.constant()) {
            return constant(a.checked_rem(b));
        }
        let (x, y) = self.dividend_and_divisor(a, b)?;
        let bounds = self.bounds(x).remainder(self.bounds(y));
        self.function(("remainder", vec![x, y]), bounds, |rest| remainder(x, y, rest))
    }

    /// `base` to the power `exponent`. It is undefined where that is negative.
    pub fn power(&mut self, base: &Term, exponent: &Term) -> Result<Term> {
        if let (Some(base), Some(exponent @ 0..)) = (base.constant(), exponent.constant()) {
            return constant(exponent.try_into().ok().and_then(|exponent| base.checked_pow(exponent)));
        }
        let (x, y) = (self.var(base)?, self.confine(exponent, &(0..=i64::MAX).into())?);
        self.function(("power", vec![x, y]), self.bounds(x).power(self.bounds(y)), |result| {
            power(x, y, result)
        })
    }

    /// The absolute value.
    pub fn abs(&mut self, term: &Term) -> Result<Term> {
        if let Some(value) = term.constant() {
            return constant(value.checked_abs());
        }
        let x = self.var(term)?;
        match (self.bounds(x).low(), self.bounds(x).high()) {
            (Some(0..), _) => Ok(x.into()),
            (_, Some(..=0)) => Ok((-x).into()),
            _ => self.function(("abs", vec![x]), self.bounds(x).abs(), |result| abs(x, result)),
        }
    }

    /// The greatest of `items`. It is undefined if there are none.
    pub fn maximum(&mut self, items: &[Term]) -> Result<Term> {
        if let Some(values) = items.iter().map(Term::constant).collect::<Option<Vec<_>>>() {
            return Ok(values.into_iter().max().map_or_else(|| self.undefined(), Term::Constant));
        }
        let vars = self.vars(items)?;
        let bounds = Interval::maximum(vars.iter().map(|&x| self.bounds(x)));
        self.function(("max", vars.clone()), bounds, |most| maximum(vars, most))
    }

    /// The least of `items`. It is undefined if there are none.
    pub fn minimum(&mut self, items: &[Term]) -> Result<Term> {
        if let Some(values) = items.iter().map(Term::constant).collect::<Option<Vec<_>>>() {
            return Ok(values.into_iter().min().map_or_else(|| self.undefined(), Term::Constant));
        }
        let vars = self.vars(items)?;
        let bounds = -Interval::maximum(vars.iter().map(|&x| -self.bounds(x)));
        self.function(("min", vars.clone()), bounds, |least| minimum(vars, least))
    }

    /// How many of `items` equal `value`.
    pub fn count(&mut self, items: &[Term], value: &Term) -> Result<Term> {
        if items.iter().chain([value]).all(|item| item.constant().is_some()) {
            let equal = items.iter().filter(|item| item.constant() == value.constant());
            return Ok(Term::Constant(equal.count() as i64));
        }
        let (vars, value) = (self.vars(items)?, self.var(value)?);
        let (arguments, most) = ([&vars[..], &[value]].concat(), vars.len() as i64);
        self.function(("count", arguments), (0..=most).into(), |total| count(vars, value, total))
    }

    /// `options[index]`, from 0. It is undefined where the index is outside the list.
    pub fn element(&mut self, options: &[Term], index: &Term) -> Result<Term> {
        let known = index.constant().and_then(|index| options.get(usize::try_from(index).ok()?));
        if let Some(option) = known {
            return Ok(option.clone());
        } else if options.is_empty() {
            return Ok(self.undefined());
        }
        let index = self.confine(index, &(0..options.len() as i64).into())?;
        let vars = self.vars(options)?;
        let domains: Vec<ValueSet> = vars.iter().map(|&x| self.target.model().domain(x)).collect();
        let values = ValueSet::from_ranges(domains.iter().flat_map(ValueSet::ranges));
        let key = Helper::Function("element", [&vars[..], &[index]].concat());
        Ok(self.helper(key, values, |item| element(vars, index, item)).into())
    }

    /// The index of a `row` and a `column` in a table of this height and width, whose rows lie end to end. It is
    /// undefined where either is outside.
    pub fn cell(&mut self, row: IntVar, column: IntVar, (height, width): (usize, usize)) -> Result<IntVar> {
        let count =
            height.checked_mul(width).and_then(|count| i64::try_from(count).ok()).ok_or(Error::Overflow)?;
        let (height, width) = (height as i64, width as i64);
        let (row, column) = (
            self.confine(&row.into(), &(0..height).into())?,
            self.confine(&column.into(), &(0..width).into())?,
        );
        if count == 0 {
            return Ok(0.into());
        }
        let position = |cell| with_strength(Strength::Domain, (row * width + column).equal_to(cell));
        let cell =
            self.function(("cell", vec![row, column, width.into()]), (0..=count - 1).into(), position)?;
        self.var(&cell)
    }
}
