//! Atoms: the facts that decisions, inferences, reasons and clauses are all made of.

use std::fmt;
use std::ops::Not;

use super::{IntVar, Side};

/// How an [`Atom`] compares its variable with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `>=`
    AtLeast,
    /// `<=`
    AtMost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(u32)]
pub(crate) enum Test {
    AtLeast,
    Equal,
    NotEqual,
}

/// One of `x == v`, `x != v`, `x >= v` and `x <= v`. `!` negates it.
///
/// ```
/// # use csp_core::Model;
/// let x = Model::new().int_var(0..=9);
/// assert_eq!(!(x + 1).at_least(5), x.at_most(3));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[must_use = "an atom does nothing until it is posted, inferred or asked about"]
pub struct Atom {
    /// Always the positive side, unless the test is a bound.
    pub(crate) side: Side,
    pub(crate) test: Test,
    pub(crate) value: i64,
}

impl Atom {
    /// Holds always.
    pub const TRUE: Self = Self::new(Side(0), Test::AtLeast, 0);
    /// Never holds.
    pub const FALSE: Self = Self::new(Side(1), Test::AtLeast, 1);

    #[inline]
    pub(crate) const fn new(side: Side, test: Test, value: i64) -> Self {
        Self { side, test, value }
    }

    #[inline]
    pub(crate) const fn bound(side: Side, value: i64) -> Self {
        Self::new(side, Test::AtLeast, value)
    }

    /// The plain variable that the atom is about.
    #[inline]
    pub const fn var(self) -> IntVar {
        IntVar::at(self.side.var())
    }

    /// The comparison, as seen from [`Atom::var`].
    pub const fn relation(self) -> Relation {
        match self.test {
            Test::Equal => Relation::Equal,
            Test::NotEqual => Relation::NotEqual,
            Test::AtLeast if self.side.is_negated() => Relation::AtMost,
            Test::AtLeast => Relation::AtLeast,
        }
    }

    /// The value that [`Atom::var`] is compared with.
    #[inline]
    pub const fn value(self) -> i64 {
        self.side.orient(self.value)
    }

    /// The value that the atom compares `x` with, where `x` is a shift or negation of [`Atom::var`].
    #[inline]
    pub const fn value_for(self, x: IntVar) -> i64 {
        x.side.orient(self.value()).saturating_add(x.offset)
    }

    /// Whether the atom holds when [`Atom::var`] takes `value`.
    #[inline]
    pub const fn accepts(self, value: i64) -> bool {
        match self.test {
            Test::Equal => value == self.value,
            Test::NotEqual => value != self.value,
            Test::AtLeast if self.side.is_negated() => value <= -self.value,
            Test::AtLeast => value >= self.value,
        }
    }

    /// The same fact about `x`, which stands for [`Atom::var`].
    pub(crate) fn restated_for(self, x: IntVar) -> Self {
        match self.relation() {
            Relation::Equal => x.equals(self.value()),
            Relation::NotEqual => x.differs(self.value()),
            Relation::AtLeast => x.at_least(self.value()),
            Relation::AtMost => x.at_most(self.value()),
        }
    }

    /// Whether `other` follows from this atom alone.
    pub(crate) fn implies(self, other: Self) -> bool {
        self.side.var() == other.side.var()
            && match (self.test, other.test) {
                (Test::Equal, _) => other.accepts(self.value),
                (Test::AtLeast, Test::AtLeast) => self.side == other.side && self.value >= other.value,
                (Test::AtLeast, Test::NotEqual) => !self.accepts(other.value),
                _ => self == other,
            }
    }
}

impl Not for Atom {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        match self.test {
            Test::Equal => Self { test: Test::NotEqual, ..self },
            Test::NotEqual => Self { test: Test::Equal, ..self },
            Test::AtLeast => Self::bound(self.side.opposite(), 1 - self.value),
        }
    }
}

impl From<&Atom> for Atom {
    fn from(atom: &Atom) -> Self {
        *atom
    }
}

impl From<bool> for Atom {
    fn from(holds: bool) -> Self {
        if holds { Self::TRUE } else { Self::FALSE }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
        })
    }
}

impl fmt::Debug for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} {}", self.var(), self.relation(), self.value())
    }
}
