//! Interval arithmetic: the bounds of a derived term, from those of its parts.

use std::ops::{Mul, Neg, RangeInclusive};

use csp_core::{MAX_VALUE, ValueSet};

/// An end this far from 0 stands for none. The product of two ends still fits 128 bits.
const INFINITE: i128 = 1 << 63;

/// The integers between two ends, either of which may be missing. Each operation gives an interval that holds every
/// result.
///
/// ```
/// use csp_expr::Interval;
///
/// let product = Interval::from(-2..=3) * Interval::at_least(5);
/// assert_eq!(product, Interval::ALL);
/// assert_eq!(product.remainder((1..=10).into()), (-9..=9).into());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    low: i128,
    high: i128,
}

impl Interval {
    /// Every integer.
    pub const ALL: Self = Self { low: -INFINITE, high: INFINITE };

    /// An end that is too far out gives way, so that nothing is lost.
    fn new(low: i128, high: i128) -> Self {
        Self { low: low.clamp(-INFINITE, INFINITE - 1), high: high.clamp(1 - INFINITE, INFINITE) }
    }

    /// From `low` up.
    pub fn at_least(low: i128) -> Self {
        Self::new(low, INFINITE)
    }

    /// From `high` down.
    pub fn at_most(high: i128) -> Self {
        Self::new(-INFINITE, high)
    }

    /// The least interval that holds `values`; an empty one if there are none.
    pub fn hull(values: impl IntoIterator<Item = i128>) -> Self {
        let (low, high) = values
            .into_iter()
            .fold((INFINITE, -INFINITE), |(low, high), value| (low.min(value), high.max(value)));
        Self::new(low, high)
    }

    /// The least value, if there is one.
    pub fn low(self) -> Option<i128> {
        (self.low > -INFINITE).then_some(self.low)
    }

    /// The greatest value, if there is one.
    pub fn high(self) -> Option<i128> {
        (self.high < INFINITE).then_some(self.high)
    }

    /// How far a value can be from 0, if there is a limit.
    pub fn size(self) -> Option<i128> {
        Some(self.low()?.abs().max(self.high()?.abs()))
    }

    /// Whether it holds no value.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether it holds `value`.
    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value.into())
    }

    /// Its values, if a variable can take them all.
    pub fn values(self) -> Option<ValueSet> {
        (self.size()? <= MAX_VALUE.into()).then(|| (self.low as i64..=self.high as i64).into())
    }

    /// The values in both.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The least interval that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The values that are no further from 0 than one of these.
    #[must_use]
    pub fn symmetric(self) -> Self {
        self.union(-self)
    }

    /// Of `constant` plus each `coefficient * value`.
    pub fn sum(constant: i128, terms: impl IntoIterator<Item = (i128, Self)>) -> Self {
        let (mut low, mut high) = (Some(constant), Some(constant));
        for (coefficient, term) in terms.into_iter().filter(|term| term.0 != 0) {
            let add =
                |total: Option<i128>, end: Option<i128>| total?.checked_add(end?.checked_mul(coefficient)?);
            let (least, most) =
                if coefficient > 0 { (term.low(), term.high()) } else { (term.high(), term.low()) };
            (low, high) = (add(low, least), add(high, most));
        }
        Self::new(low.unwrap_or(-INFINITE), high.unwrap_or(INFINITE))
    }

    /// Of the absolute value.
    #[must_use]
    pub fn abs(self) -> Self {
        Self::new(self.low.max(-self.high).max(0), self.high.max(-self.low))
    }

    /// Of the quotient, rounded toward zero, by a `divisor` that is not 0.
    #[must_use]
    pub fn quotient(self, divisor: Self) -> Self {
        let divide = |end: i128, by: i128| if end.abs() == INFINITE { end * by.signum() } else { end / by };
        let divisors = [divisor.low, -1, 1, divisor.high].into_iter();
        let divisors = divisors.filter(|by| *by != 0 && (divisor.low..=divisor.high).contains(by));
        Self::hull(divisors.flat_map(|by| [divide(self.low, by), divide(self.high, by)]))
    }

    /// Of the remainder, which has the dividend's sign.
    #[must_use]
    pub fn remainder(self, divisor: Self) -> Self {
        let most = divisor.size().map_or(INFINITE, |size| (size - 1).max(0));
        Self::new(self.low.clamp(-most, 0), self.high.clamp(0, most))
    }

    /// Of the power.
    #[must_use]
    pub fn power(self, exponent: Self) -> Self {
        let most = match self.size() {
            Some(..=1) => Some(1),
            size => size.and_then(|size| size.checked_pow(exponent.high.max(0).try_into().ok()?)),
        };
        let most = most.unwrap_or(INFINITE);
        Self::new(if self.low < 0 { -most } else { 0 }, most)
    }

    /// Of the greatest of some values; an empty interval if there are none.
    pub fn maximum(items: impl IntoIterator<Item = Self>) -> Self {
        let greater = |a: Self, b: Self| Self { low: a.low.max(b.low), high: a.high.max(b.high) };
        items.into_iter().reduce(greater).unwrap_or(Self::hull([]))
    }
}

impl From<RangeInclusive<i64>> for Interval {
    fn from(range: RangeInclusive<i64>) -> Self {
        Self::new((*range.start()).into(), (*range.end()).into())
    }
}

impl Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Mul for Interval {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::hull([
            self.low * other.low,
            self.low * other.high,
            self.high * other.low,
            self.high * other.high,
        ])
    }
}
