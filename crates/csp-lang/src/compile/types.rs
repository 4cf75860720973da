//! Which values may meet. A name goes only with its own set or with plain numbers, and the characters of a text that
//! has digits are no numbers: '7' is 55.

use csp_problem::spelling::excerpt;

use super::Compiler;
use super::value::{List, Tag, Value};
use crate::Error;
use crate::error::{Result, Span};

fn not_a_digit(at: Span) -> Error {
    at.error("this is a character of a text, where a number belongs: '7' would count as its code, 55")
        .with_hint("subtract '0' from a single digit, or write the numbers as a list: [[0, 3, 1], [2, 0, 0]]")
}

/// Fails if `value` is a character that may have been meant as a digit.
pub(super) fn check_number(value: &Value, at: Span) -> Result<()> {
    if value.tag() == Tag::Text { Err(not_a_digit(at)) } else { Ok(()) }
}

/// In a sum, such characters must cancel out, as in `c - '0'`.
pub(super) fn check_sum(parts: &[(i64, Value)], at: Span) -> Result<()> {
    let is_code = |value: &Value| value.tag().is_character() || matches!(value, Value::Constant(48, _));
    let balance = || parts.iter().filter(|(_, value)| is_code(value)).map(|(sign, _)| sign).sum::<i64>();
    let has_text = parts.iter().any(|(_, value)| value.tag() == Tag::Text);
    if has_text && balance() != 0 { Err(not_a_digit(at)) } else { Ok(()) }
}

impl Compiler<'_> {
    fn describe_tag(&self, tag: Tag) -> String {
        match tag {
            Tag::Name(set) => format!("a name from `{}`", excerpt(&self.name_sets[set as usize].0)),
            _ => "a character".to_owned(),
        }
    }

    /// Fails unless values with these tags can be compared.
    pub(super) fn check_alike(&self, a: Tag, b: Tag, at: Span) -> Result<()> {
        match (a, b) {
            (Tag::Text, Tag::Number | Tag::Boolean) | (Tag::Number | Tag::Boolean, Tag::Text) => {
                Err(not_a_digit(at))
            }
            (Tag::Number | Tag::Boolean, _) | (_, Tag::Number | Tag::Boolean) => Ok(()),
            _ if a == b || a.is_character() && b.is_character() => Ok(()),
            _ => Err(at
                .error(format!("this mixes {} with {}", self.describe_tag(a), self.describe_tag(b)))
                .with_hint("use names of one set; `name + 0` is a name's place in its set")),
        }
    }

    /// Fails unless all of `values`, however their lists nest, can be compared.
    pub(super) fn check_all_alike<'v>(
        &self,
        values: impl IntoIterator<Item = &'v Value>,
        at: Span,
    ) -> Result<()> {
        let tags = tags_in(values);
        tags.iter().try_for_each(|&a| tags.iter().try_for_each(|&b| self.check_alike(a, b, at)))
    }

    /// Fails unless `position` can pick from a list whose indices are `axis`.
    pub(super) fn check_index(&self, axis: Tag, position: &Value, at: Span) -> Result<()> {
        check_number(position, at)?;
        match (axis, position.tag()) {
            (Tag::Name(_), tag @ (Tag::Name(_) | Tag::Character)) if tag != axis => Err(at
                .error(format!(
                    "this index must be {}, but it is {}",
                    self.describe_tag(axis),
                    self.describe_tag(tag)
                ))
                .with_hint("indices go in the order of the `shape`")),
            _ => Ok(()),
        }
    }
}

/// Each tag that occurs in `values`, once. A list that is shared is looked at once.
pub(super) fn tags_in<'v>(values: impl IntoIterator<Item = &'v Value>) -> Vec<Tag> {
    let (mut tags, mut unvisited) = (Vec::new(), Vec::from_iter(values));
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(value) = unvisited.pop() {
        let tag = match value {
            Value::List(List::Items(items, _)) => {
                if seen.insert(items.as_ptr()) {
                    unvisited.extend(items.iter());
                }
                continue;
            }
            Value::Choice(choice) => {
                unvisited.extend(&choice.0);
                continue;
            }
            Value::List(List::Range(.., tag)) => *tag,
            _ => value.tag(),
        };
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    tags
}
