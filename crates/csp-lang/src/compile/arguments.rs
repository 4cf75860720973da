//! What a constraint of the library is called with.

use csp_core::IntVar;

use super::Compiler;
use super::types::{check_number, tags_in};
use super::value::{Tag, Value};
use crate::Error;
use crate::error::{Result, Span};

/// The arguments of a call, numbered from 0. Each method fails if its argument has another form, and panics if the
/// constraint's usage names no such argument.
pub struct Arguments<'c, 'a> {
    pub(super) compiler: &'c mut Compiler<'a>,
    pub(super) values: Vec<(Value, Span)>,
    pub(super) call: Span,
}

fn constant(value: &Value, at: Span) -> Result<i64> {
    value.whole_constant(at, super::declare::NOT_CONSTANT)
}

impl Arguments<'_, '_> {
    /// A number, which may depend on variables.
    pub fn var(&mut self, index: usize) -> Result<IntVar> {
        let (value, at) = &self.values[index];
        self.compiler.var(value, *at)
    }

    /// A list of numbers, which may depend on variables. Nested lists are flattened.
    pub fn vars(&mut self, index: usize) -> Result<Vec<IntVar>> {
        let (value, at) = self.values[index].clone();
        let items = self.flat(value, at)?;
        items.iter().map(|item| self.compiler.var(item, at)).collect()
    }

    /// A constant.
    pub fn constant(&self, index: usize) -> Result<i64> {
        constant(&self.values[index].0, self.values[index].1)
    }

    /// A list of constants. Nested lists are flattened.
    pub fn constants(&mut self, index: usize) -> Result<Vec<i64>> {
        let (value, at) = self.values[index].clone();
        self.flat(value, at)?.iter().map(|item| constant(item, at)).collect()
    }

    /// A list of lists of constants.
    pub fn rows(&mut self, index: usize) -> Result<Vec<Vec<i64>>> {
        let (value, at) = self.values[index].clone();
        let rows = self.compiler.list(value, at)?;
        let row = |row: Value| match row.is_list() {
            true => self.flat(row, at)?.iter().map(|item| constant(item, at)).collect(),
            false => Err(at.error("this must be a list of rows, each a list of its own")),
        };
        rows.iter().map(row).collect()
    }

    /// The height and the width of a list of rows, which must be equally long.
    pub fn grid_size(&mut self, index: usize) -> Result<(usize, usize)> {
        let (value, at) = self.values[index].clone();
        let rows = self.compiler.list(value, at)?;
        self.compiler.expand(rows.len(), at)?;
        let width = |row: Value| match row {
            Value::List(row) if row.get(0).is_none_or(|cell| !cell.is_list()) => Some(row.len() as usize),
            _ => None,
        };
        match rows.iter().map(width).collect::<Option<Vec<_>>>() {
            Some(widths) if widths.iter().all(|&width| width == widths[0]) => {
                Ok((widths.len(), widths.first().copied().unwrap_or(0)))
            }
            _ => Err(at.error("this must be a grid: a list of rows that are equally long")),
        }
    }

    /// Whether an argument is a list.
    pub fn is_list(&self, index: usize) -> bool {
        self.values[index].0.is_list()
    }

    /// Fails if these arguments, whose values the constraint compares, hold names from different sets.
    pub fn alike(&self, indices: &[usize]) -> Result<()> {
        self.compiler.check_all_alike(indices.iter().map(|&index| &self.values[index].0), self.call)
    }

    /// Like [`alike`](Self::alike), for two lists that are compared place by place. The second may hold several
    /// such lists, one after the other.
    pub fn alike_by_place(&mut self, first: usize, second: usize) -> Result<()> {
        let [first, second] = [first, second].map(|index| self.values[index].clone());
        let (first, second) =
            (self.flat_uncounted(first.0, first.1)?, self.flat_uncounted(second.0, second.1)?);
        let mut pairs = first.iter().cycle().zip(&second);
        pairs.try_for_each(|(a, b)| self.compiler.check_alike(a.tag(), b.tag(), self.call))
    }

    /// Fails unless the values of argument `index` can be indices of the argument `list`.
    pub fn indexes(&self, index: usize, list: usize) -> Result<()> {
        let ((positions, at), axis) = (&self.values[index], self.values[list].0.axis());
        let mut tags = tags_in([positions]).into_iter();
        tags.try_for_each(|tag| self.compiler.check_index(axis, &Value::Constant(0, tag), *at))
    }

    /// The characters of a text with digits make sense only beside variables over characters.
    pub(super) fn check_characters(&self) -> Result<()> {
        if self.values.len() == 1
            || tags_in(self.values.iter().map(|(value, _)| value)).contains(&Tag::Character)
        {
            return Ok(());
        }
        let has_text = |value| tags_in([value]).contains(&Tag::Text);
        match self.values.iter().find(|(value, _)| has_text(value)) {
            Some(&(_, at)) if !self.values.iter().all(|(value, _)| has_text(value)) => {
                check_number(&Value::Constant(0, Tag::Text), at)
            }
            _ => Ok(()),
        }
    }

    /// An error that points to an argument, or if there is no such argument, to the call.
    pub fn error(&self, index: usize, message: impl std::fmt::Display) -> Error {
        self.values.get(index).map_or(self.call, |&(_, at)| at).error(message)
    }

    /// Like `flat`, for a list that the constraint takes anyway, which is when it counts against the limit.
    fn flat_uncounted(&mut self, value: Value, at: Span) -> Result<Vec<Value>> {
        let (expansion, items) = (self.compiler.expansion, self.flat(value, at));
        self.compiler.expansion = expansion;
        items
    }

    fn flat(&mut self, value: Value, at: Span) -> Result<Vec<Value>> {
        let (list, mut items) = (self.compiler.list(value, at)?, Vec::new());
        self.compiler.flatten(Value::List(list), &mut items, at)?;
        Ok(items)
    }
}

impl std::fmt::Debug for Arguments<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Arguments").field("count", &self.values.len()).finish_non_exhaustive()
    }
}
