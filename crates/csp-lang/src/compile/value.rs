//! What an expression evaluates to.

use std::rc::Rc;
use std::sync::Arc;

use csp_constraints::Linear;
use csp_core::{Atom, Constraint, IntVar, Sum, ValueSet};

/// The type of a value, which decides how it is printed and what it may meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    Number,
    Boolean,
    Character,
    /// A member of the set of names with this number.
    Name(u32),
    /// A character of a text that has digits.
    Text,
}

impl Tag {
    pub(super) fn is_character(self) -> bool {
        matches!(self, Self::Character | Self::Text)
    }

    /// The tag of a value that may be any of these.
    pub(super) fn common(tags: impl IntoIterator<Item = Self>) -> Self {
        let merge = |a: Self, b: Self| match (a, b) {
            _ if a == b => a,
            (Self::Text, _) | (_, Self::Text) => Self::Text,
            _ => Self::Number,
        };
        tags.into_iter().reduce(merge).unwrap_or(Self::Number)
    }
}

/// "Constant" means that no variable was written in it: `x - x` is not constant.
#[derive(Clone)]
pub(super) enum Value {
    Constant(i64, Tag),
    Var(IntVar, Tag),
    Sum(Rc<Terms>),
    Condition(Rc<Condition>),
    List(List),
    /// Of some lists, the one at a variable index that is known to be in range.
    Choice(Rc<(Vec<Value>, IntVar)>),
}

impl Value {
    pub(super) fn number(number: i64) -> Self {
        Self::Constant(number, Tag::Number)
    }

    pub(super) fn var(x: IntVar) -> Self {
        Self::Var(x, Tag::Number)
    }

    pub(super) fn tag(&self) -> Tag {
        if let Self::Constant(_, tag) | Self::Var(_, tag) = *self { tag } else { Tag::Number }
    }

    /// The type of a list's indices.
    pub(super) fn axis(&self) -> Tag {
        match self {
            Self::List(List::Items(_, axis)) => *axis,
            Self::Choice(choice) => Tag::common(choice.0.iter().map(Self::axis)),
            _ => Tag::Number,
        }
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Choice(_))
    }
}

impl From<Condition> for Value {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Constant(truth) => Self::Constant(truth.into(), Tag::Boolean),
            _ => Self::Condition(condition.into()),
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(List::Items(items.into_iter().collect(), Tag::Number))
    }
}

#[derive(Clone)]
pub(super) enum List {
    /// The items, and the type of their indices.
    Items(Rc<[Value]>, Tag),
    /// Both ends are included. It is never spelled out unless something walks it.
    Range(i64, i64, Tag),
}

impl List {
    pub(super) fn len(&self) -> u64 {
        match *self {
            Self::Items(ref items, _) => items.len() as u64,
            Self::Range(low, high, _) if low > high => 0,
            Self::Range(low, high, _) => high.abs_diff(low).saturating_add(1),
        }
    }

    pub(super) fn get(&self, index: i64) -> Option<Value> {
        let index = u64::try_from(index).ok().filter(|&index| index < self.len())?;
        Some(match *self {
            Self::Items(ref items, _) => items[index as usize].clone(),
            Self::Range(low, _, tag) => Value::Constant(low + index as i64, tag),
        })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Value> {
        (0..).map_while(|index| self.get(index))
    }
}

/// A weighted sum. Arithmetic on it returns `None` on overflow.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Terms {
    pub(super) terms: Vec<(i64, IntVar)>,
    pub(super) constant: i64,
}

impl Terms {
    pub(super) fn add(&mut self, factor: i64, other: &Terms) -> Option<()> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(coefficient, x) in &other.terms {
            self.terms.push((coefficient.checked_mul(factor)?, x));
        }
        Some(())
    }

    pub(super) fn sum(&self) -> Sum {
        Sum::weighted(self.terms.iter().copied()) + self.constant
    }
}

/// A condition that is not yet posted, so that it can still become a constraint of its own or a Boolean variable.
/// Negations are pushed to the leaves.
#[derive(Clone)]
pub(super) enum Condition {
    Constant(bool),
    Atom(Atom),
    Linear(Linear),
    Member(IntVar, ValueSet),
    /// The constraint, and whether it must hold or fail.
    Global(Arc<dyn Constraint>, bool),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub(super) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    pub(super) fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    /// `neutral` is the truth value that changes nothing: true for "all", false for "any".
    pub(super) fn join(parts: impl IntoIterator<Item = Self>, neutral: bool) -> Self {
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

    /// The number of its leaves.
    pub(super) fn size(&self) -> u64 {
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
