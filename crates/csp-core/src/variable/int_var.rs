//! Variable handles. One concrete handle with a sign and an offset covers diagonals and mirrored rules.

use std::fmt;
use std::ops::{Add, Neg, Not, Sub};

use super::{Atom, Test};

/// No variable may take a value beyond `-MAX_VALUE..=MAX_VALUE`, so three values add up without overflow.
pub const MAX_VALUE: i64 = 1 << 61;

/// A variable or its negation. An upper bound is a lower bound of the other side, so the kernel needs only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Side(pub(crate) u32);

impl Side {
    #[inline]
    pub(crate) const fn positive(var: usize) -> Self {
        Self((var as u32) << 1)
    }

    #[inline]
    pub(crate) const fn var(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub(crate) const fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Which of a domain's two bounds this side reads.
    #[inline]
    pub(crate) const fn end(self) -> usize {
        (self.0 & 1) as usize
    }

    #[inline]
    pub(crate) const fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// Converts between a value of this side and a value of the variable.
    #[inline]
    pub(crate) const fn orient(self, value: i64) -> i64 {
        if self.is_negated() { -value } else { value }
    }
}

/// An integer variable, possibly negated and shifted: `x`, `x + 3` and `7 - x` are all `IntVar`s.
///
/// ```
/// # use csp_core::Model;
/// let mut model = Model::new();
/// let x = model.int_var(1..=5);
/// assert_eq!(model.bounds(7 - x), 2..=6);
/// assert_eq!(3 + x, x + 3);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct IntVar {
    pub(crate) side: Side,
    pub(crate) offset: i64,
}

impl IntVar {
    /// A constant, usable wherever a variable is. It is a shift of variable 0, which every model fixes to 0.
    pub const fn constant(value: i64) -> Self {
        Self { side: Side(0), offset: value }
    }

    #[inline]
    pub(crate) const fn at(index: usize) -> Self {
        Self { side: Side::positive(index), offset: 0 }
    }

    /// A dense number for tables. Shifts and negations of one variable share it; constants have 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.side.var()
    }

    /// The sign (1 or -1), the plain variable and the offset: `self` is `sign * variable + offset`.
    #[inline]
    pub const fn parts(self) -> (i64, IntVar, i64) {
        (self.side.orient(1), Self::at(self.index()), self.offset)
    }

    /// The same shift or negation of `x`, which stands for the plain variable.
    pub(crate) fn restated_for(self, x: Self) -> Self {
        (if self.side.is_negated() { -x } else { x }) + self.offset
    }

    /// The fact `self == value`.
    #[inline]
    pub fn equals(self, value: i64) -> Atom {
        Atom::new(Side::positive(self.index()), Test::Equal, self.side.orient(self.unshift(value)))
    }

    /// The fact `self != value`.
    #[inline]
    pub fn differs(self, value: i64) -> Atom {
        !self.equals(value)
    }

    /// The fact `self >= value`.
    #[inline]
    pub fn at_least(self, value: i64) -> Atom {
        Atom::new(self.side, Test::AtLeast, self.unshift(value))
    }

    /// The fact `self <= value`.
    #[inline]
    pub fn at_most(self, value: i64) -> Atom {
        (-self).at_least(value.saturating_neg())
    }

    /// Anything past the limit is outside every domain, so clamping keeps a fact's meaning and lets it negate.
    #[inline]
    fn unshift(self, value: i64) -> i64 {
        value.saturating_sub(self.offset).clamp(-MAX_VALUE - 1, MAX_VALUE + 1)
    }

    /// The offset that arithmetic past 64 bits sticks at, for the model to refuse.
    pub(crate) const OVERFLOWED: i64 = i64::MIN;

    fn shifted(self, by: i128) -> Self {
        let offset = match self.offset {
            Self::OVERFLOWED => Self::OVERFLOWED,
            offset => i64::try_from(i128::from(offset) + by).unwrap_or(Self::OVERFLOWED),
        };
        Self { offset, ..self }
    }
}

impl From<i64> for IntVar {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<&IntVar> for IntVar {
    fn from(x: &IntVar) -> Self {
        *x
    }
}

impl Neg for IntVar {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { side: self.side.opposite(), offset: self.offset.wrapping_neg() }
    }
}

impl Add<i64> for IntVar {
    type Output = Self;
    fn add(self, by: i64) -> Self {
        self.shifted(by.into())
    }
}

impl Add<IntVar> for i64 {
    type Output = IntVar;
    fn add(self, x: IntVar) -> IntVar {
        x + self
    }
}

impl Sub<i64> for IntVar {
    type Output = Self;
    fn sub(self, by: i64) -> Self {
        self.shifted(-i128::from(by))
    }
}

impl Sub<IntVar> for i64 {
    type Output = IntVar;
    fn sub(self, x: IntVar) -> IntVar {
        (-x).shifted(self.into())
    }
}

impl fmt::Debug for IntVar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.side.is_negated() { "-" } else { "" };
        match (self.index(), self.offset) {
            (0, offset) => write!(f, "{offset}"),
            (index, 0) => write!(f, "{sign}x{index}"),
            (index, offset) => write!(f, "{sign}x{index}{offset:+}"),
        }
    }
}

/// A variable that is 0 (false) or 1 (true). It converts to an [`IntVar`], and to the [`Atom`] "it is true".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoolVar(pub(crate) IntVar);

impl BoolVar {
    /// The variable as a number.
    pub fn as_int(self) -> IntVar {
        self.0
    }

    /// The fact that the variable is true.
    pub fn is_true(self) -> Atom {
        self.0.at_least(1)
    }
}

impl Not for BoolVar {
    type Output = Self;
    fn not(self) -> Self {
        Self(1 - self.0)
    }
}

impl From<BoolVar> for IntVar {
    fn from(b: BoolVar) -> Self {
        b.0
    }
}

impl From<&BoolVar> for IntVar {
    fn from(b: &BoolVar) -> Self {
        b.0
    }
}

impl From<BoolVar> for Atom {
    fn from(b: BoolVar) -> Self {
        b.is_true()
    }
}

impl From<&BoolVar> for Atom {
    fn from(b: &BoolVar) -> Self {
        b.is_true()
    }
}
