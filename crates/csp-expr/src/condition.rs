//! Truth values that are not yet in the model.

use std::sync::Arc;

use csp_constraints::{Compare, Linear};
use csp_core::{Atom, Constraint, IntVar, Sum, ValueSet};

/// How two numbers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

impl Relation {
    /// Whether it holds between two values.
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
        }
    }

    /// The constraint that it holds between two sums.
    pub fn between(self, a: Sum, b: impl Into<Sum>) -> Linear {
        match self {
            Self::Equal => a.equal_to(b),
            Self::NotEqual => a.differs_from(b),
            Self::Less => a.less_than(b),
            Self::AtMost => a.no_more_than(b),
            Self::Greater => a.greater_than(b),
            Self::AtLeast => a.no_less_than(b),
        }
    }
}

/// A truth value. It can still become a constraint of its own, or a Boolean variable. `!` negates it, and pushes the
/// negation to its leaves.
#[derive(Clone)]
#[non_exhaustive]
pub enum Condition {
    /// No variable was written in it.
    Constant(bool),
    /// A fact about one variable.
    Atom(Atom),
    /// A comparison of sums.
    Linear(Linear),
    /// The variable takes one of the values.
    Member(IntVar, ValueSet),
    /// Any constraint, and whether it must hold or fail.
    Global(Arc<dyn Constraint>, bool),
    /// Every part holds.
    All(Vec<Condition>),
    /// At least one part holds.
    Any(Vec<Condition>),
}

impl std::fmt::Debug for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Constant(truth) => truth.fmt(f),
            Self::Atom(atom) => atom.fmt(f),
            Self::Linear(linear) => linear.fmt(f),
            Self::Member(x, values) => write!(f, "{x:?} in {values:?}"),
            Self::Global(constraint, holds) => write!(f, "{} is {holds}", constraint.name()),
            Self::All(parts) => write!(f, "all{parts:?}"),
            Self::Any(parts) => write!(f, "any{parts:?}"),
        }
    }
}

impl From<Atom> for Condition {
    fn from(atom: Atom) -> Self {
        Self::Atom(atom)
    }
}

impl Condition {
    /// Every one of `parts` holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// At least one of `parts` holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    /// [`all`](Self::all) if `neutral`, the truth value that changes nothing, is true; else [`any`](Self::any).
    pub fn join(parts: impl IntoIterator<Item = Self>, neutral: bool) -> Self {
        let (mut open, mut is_constant, mut is_decided) = (Vec::new(), true, false);
        for part in parts {
            is_constant &= matches!(part, Self::Constant(_));
            match part {
                Self::Constant(truth) if truth == neutral => {}
                Self::Constant(_) if is_constant => return part,
                Self::Constant(_) => is_decided = true,
                Self::Atom(atom) if atom == neutral.into() => {}
                Self::Atom(atom) if atom == (!neutral).into() => is_decided = true,
                Self::All(inner) if neutral => open.extend(inner),
                Self::Any(inner) if !neutral => open.extend(inner),
                _ => open.push(part),
            }
        }
        match open.len() {
            _ if is_constant => Self::Constant(neutral),
            _ if is_decided => Self::Atom((!neutral).into()),
            0 => Self::Atom(neutral.into()),
            1 => open.swap_remove(0),
            _ if neutral => Self::All(open),
            _ => Self::Any(open),
        }
    }

    /// `constraint` holds.
    pub fn of(constraint: impl Constraint) -> Self {
        Self::Global(Arc::new(constraint), true)
    }

    /// How deeply its parts nest.
    pub fn depth(&self) -> usize {
        let (Self::All(parts) | Self::Any(parts)) = self else { return 0 };
        1 + parts.iter().map(Self::depth).max().unwrap_or(0)
    }

    /// The number of its leaves.
    pub fn size(&self) -> usize {
        if let Self::All(parts) | Self::Any(parts) = self { parts.iter().map(Self::size).sum() } else { 1 }
    }
}

impl From<Linear> for Condition {
    fn from(linear: Linear) -> Self {
        linear.as_atom().map_or(Self::Linear(linear), Self::Atom)
    }
}

impl std::ops::Not for Condition {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::Constant(truth) => Self::Constant(!truth),
            Self::Atom(atom) => Self::Atom(!atom),
            Self::Linear(linear) => Self::Linear(!linear),
            Self::Member(x, values) => Self::Member(x, values.complement()),
            Self::Global(constraint, holds) => Self::Global(constraint, !holds),
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::not).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::not).collect()),
        }
    }
}
