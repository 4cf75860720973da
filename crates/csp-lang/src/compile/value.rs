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
    /// As the type of a list's indices: the keys with this number.
    Keys(u32),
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
    /// A numerator, and its denominator, which is positive. `7.0` is one too, so that it divides exactly.
    Fraction(Term, i64),
    /// A text from a data file that is no declared name.
    Word(Rc<Word>),
    List(List),
    /// Of some lists, the one at a variable index that is known to be in range.
    Choice(Rc<(Vec<Value>, IntVar)>),
}

pub(super) struct Word {
    pub(super) text: String,
    /// The file and the row.
    pub(super) place: (Rc<str>, usize),
}

impl Word {
    pub(super) fn error(&self, at: Span) -> crate::Error {
        let (text, (file, row)) = (csp_problem::spelling::excerpt(&self.text), &self.place);
        let place = if *row == 0 { file.to_string() } else { format!("{file}, row {row}") };
        match text.is_empty() {
            true => at.error(format!("this is an empty cell, in {place}")).with_hint("fill it in"),
            false => at
                .error(format!("{text:?}, in {place}, is neither a number nor a declared name"))
                .with_hint("correct it, or add it to [names]"),
        }
    }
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
            Self::Term(term, _) | Self::Fraction(term, 1) => Ok(term.clone()),
            Self::Fraction(..) => Err(at
                .error("this has decimals, where a whole number belongs")
                .with_hint("use a smaller unit")),
            Self::Word(word) => Err(word.error(at)),
            Self::List(_) | Self::Choice(_) => Err(super::evaluate::not_a_number(at)),
        }
    }

    /// A number that must be a whole constant. `fault` says so.
    pub(super) fn whole_constant(&self, at: Span, fault: &str) -> Result<i64> {
        self.term(at)?.constant().ok_or_else(|| at.error(fault))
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
