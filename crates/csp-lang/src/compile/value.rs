//! What an expression evaluates to.

use std::rc::Rc;

use csp_core::IntVar;
use csp_expr::{Condition, Term};

use crate::error::{Result, Span};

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
    /// A number that is no constant.
    Term(Term, Tag),
    List(List),
    /// Of some lists, the one at a variable index that is known to be in range.
    Choice(Rc<(Vec<Value>, IntVar)>),
}

impl Value {
    pub(super) fn number(number: i64) -> Self {
        Self::Constant(number, Tag::Number)
    }

    pub(super) fn tagged(term: Term, tag: Tag) -> Self {
        match term {
            Term::Constant(number) => Self::Constant(number, tag),
            _ => Self::Term(term, tag),
        }
    }

    /// Anything but a list, without its type.
    pub(super) fn term(&self, at: Span) -> Result<Term> {
        match self {
            Self::Constant(number, _) => Ok(Term::Constant(*number)),
            Self::Term(term, _) => Ok(term.clone()),
            Self::List(_) | Self::Choice(_) => Err(super::evaluate::not_a_number(at)),
        }
    }

    pub(super) fn tag(&self) -> Tag {
        if let Self::Constant(_, tag) | Self::Term(_, tag) = *self { tag } else { Tag::Number }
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
        let tag = if matches!(condition, Condition::Constant(_)) { Tag::Boolean } else { Tag::Number };
        Self::tagged(condition.into(), tag)
    }
}

impl From<Term> for Value {
    fn from(term: Term) -> Self {
        Self::tagged(term, Tag::Number)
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
