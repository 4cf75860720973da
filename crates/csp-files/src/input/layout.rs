//! Where the keys and values of a TOML file are.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::key::Step;

#[derive(Debug, Default)]
pub(super) struct Layout {
    key: String,
    pub(super) name: Range<usize>,
    pub(super) value: Range<usize>,
    children: Vec<Layout>,
}

impl Layout {
    pub(super) fn of_file(text: &str) -> Self {
        let root = |table: Spanned<DeTable>| {
            Self::of(&Spanned::new(table.span(), DeValue::Table(table.into_inner())))
        };
        DeTable::parse(text).map(root).unwrap_or_default()
    }

    fn of(value: &Spanned<DeValue>) -> Self {
        let children = match value.get_ref() {
            DeValue::Array(items) => items.iter().map(Self::of).collect(),
            DeValue::Table(table) => table
                .iter()
                .map(|(key, value)| Self {
                    key: key.get_ref().to_string(),
                    name: key.span(),
                    ..Self::of(value)
                })
                .collect(),
            _ => Vec::new(),
        };
        Self { key: String::new(), name: value.span(), value: value.span(), children }
    }

    /// The first `mark` in a key or a value, rather than in a comment.
    pub(super) fn find(&self, text: &str, mark: char) -> Option<usize> {
        let within = |span: &Range<usize>| Some(span.start + text.get(span.clone())?.find(mark)?);
        let is_string = text.get(self.value.clone()).is_some_and(|value| value.starts_with(['"', '\'']));
        let name = self.key.contains(mark).then(|| within(&self.name)).flatten();
        let value = (is_string && self.children.is_empty()).then(|| within(&self.value)).flatten();
        name.or(value).or_else(|| self.children.iter().find_map(|child| child.find(text, mark)))
    }

    pub(super) fn child(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Name(name) => self.children.iter().find(|child| child.key == *name),
            Step::Index(at) => self.children.get(*at),
        }
    }
}

/// Where byte `offset` of a string's value is in the `literal` that wrote it.
pub(super) fn literal_offset(literal: &str, offset: usize) -> usize {
    let is_multiline = literal.starts_with("\"\"\"") || literal.starts_with("'''");
    let mut at = if is_multiline { 3 + usize::from(literal[3..].starts_with('\n')) } else { 1 };
    let mut passed = 0;
    while let Some(rest) = literal.get(at..).filter(|rest| !rest.is_empty()) {
        let escaped = rest.strip_prefix('\\').filter(|_| literal.starts_with('"'));
        let code = |digits: usize| {
            let code = rest.get(2..2 + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
            (2 + digits, code.and_then(char::from_u32).map_or(1, char::len_utf8))
        };
        let (written, meant) = match escaped.and_then(|rest| rest.chars().next()) {
            None => rest.chars().next().map_or((1, 1), |c| (c.len_utf8(), c.len_utf8())),
            Some(c) if c.is_whitespace() => (rest.len() - rest[1..].trim_ascii_start().len(), 0),
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            Some(_) => (2, 1),
        };
        if passed + meant > offset {
            break;
        }
        (at, passed) = (at + written, passed + meant);
    }
    at
}
