//! Arithmetic that is exact for decimals. A number with decimals is a whole term over a constant denominator, so the
//! model still has only integers.

use csp_expr::{Encoder, Error, Term};
use csp_problem::Fraction;

use super::Compiler;
use super::value::{Tag, Value};
use crate::error::{Result, Span};

impl From<Fraction> for Value {
    fn from(number: Fraction) -> Self {
        Self::Fraction(number.parts().0.into(), number.parts().1)
    }
}

/// `term` over a `denominator` if it has one, and else of type `tag`.
pub(super) fn over(term: Term, denominator: Option<i64>, tag: Tag) -> Value {
    let Some(denominator) = denominator else { return Value::tagged(term, tag) };
    let reduced = term.constant().and_then(|numerator| Fraction::new(numerator.into(), denominator.into()));
    reduced.map_or(Value::Fraction(term, denominator), Value::from)
}

fn denominator(value: &Value) -> Option<i64> {
    if let Value::Fraction(_, denominator) = *value { Some(denominator) } else { None }
}

impl Compiler<'_> {
    fn or_overflow<T>(&mut self, result: Option<T>, at: Span) -> Result<T> {
        self.encode(at, |_| result.ok_or(Error::Overflow))
    }

    /// The numerator and the denominator.
    pub(super) fn ratio(&mut self, value: &Value, at: Span) -> Result<(Term, i64)> {
        match value {
            Value::Fraction(term, denominator) => Ok((self.term(&term.clone().into(), at)?, *denominator)),
            _ => Ok((self.term(value, at)?, 1)),
        }
    }

    /// The least common denominator, if any of `values` has decimals.
    fn common_denominator<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v Value>,
        at: Span,
    ) -> Result<Option<i64>> {
        let mut denominators = values.into_iter().filter_map(denominator);
        let Some(first) = denominators.next() else { return Ok(None) };
        let common = denominators.try_fold(first, |a, b| (a / num_integer::gcd(a, b)).checked_mul(b));
        self.or_overflow(common, at).map(Some)
    }

    /// The numerators of `values` over one denominator, and that denominator if any has decimals.
    pub(super) fn aligned(&mut self, values: &[Value], at: Span) -> Result<(Vec<Term>, Option<i64>)> {
        let common = self.common_denominator(values, at)?;
        let numerator = |value| match (self.ratio(value, at)?, common.unwrap_or(1)) {
            ((term, own), common) if own == common => Ok(term),
            ((term, own), common) => self.encode(at, |encoder| encoder.sum([(common / own, term)])),
        };
        Ok((values.iter().map(numerator).collect::<Result<_>>()?, common))
    }

    /// The sum of `parts`, each with a factor.
    pub(super) fn add(&mut self, parts: Vec<(i64, Value)>, at: Span) -> Result<Value> {
        let common = self.common_denominator(parts.iter().map(|(_, value)| value), at)?;
        let part = |(factor, value): &(i64, Value)| {
            let (term, own) = self.ratio(value, at)?;
            Ok((self.or_overflow(factor.checked_mul(common.unwrap_or(1) / own), at)?, term))
        };
        let parts: Vec<_> = parts.iter().map(part).collect::<Result<_>>()?;
        self.encode(at, |encoder| encoder.sum(parts)).map(|sum| over(sum, common, Tag::Number))
    }

    pub(super) fn multiply(&mut self, left: &Value, right: &Value, at: Span) -> Result<Value> {
        let ((a, p), (b, q)) = (self.ratio(left, at)?, self.ratio(right, at)?);
        let below = denominator(left)
            .or(denominator(right))
            .map(|_| self.or_overflow(p.checked_mul(q), at))
            .transpose()?;
        self.encode(at, |encoder| encoder.multiply(&a, &b)).map(|product| over(product, below, Tag::Number))
    }

    /// Whole numbers give a whole quotient. With decimals on either side, it is exact. `right` is not the constant 0.
    pub(super) fn divide(&mut self, left: &Value, right: &Value, at: Span) -> Result<Value> {
        if denominator(left).or(denominator(right)).is_none() {
            return self.apply([left, right], at, Encoder::divide).map(Value::from);
        }
        let (divisor, below) = self.ratio(right, at)?;
        let divisor = divisor.constant().ok_or_else(|| {
            at.error("with decimals, only a constant can divide")
                .with_hint("multiply the other side by the divisor instead")
        })?;
        let inverse = self.or_overflow(Fraction::new(below.into(), divisor.into()), at)?;
        self.multiply(left, &inverse.into(), at)
    }

    /// A function that scales with its arguments, such as the greatest of them.
    pub(super) fn scaled(
        &mut self,
        values: &[Value],
        tag: Tag,
        at: Span,
        function: impl FnOnce(&mut Encoder<super::encode::Rules>, &[Term]) -> std::result::Result<Term, Error>,
    ) -> Result<Value> {
        let (terms, common) = self.aligned(values, at)?;
        self.encode(at, |encoder| function(encoder, &terms)).map(|term| over(term, common, tag))
    }
}
