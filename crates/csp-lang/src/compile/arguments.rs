//! What a constraint of the library is called with.

use csp_core::IntVar;

use super::Compiler;
use super::value::Value;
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
    match value {
        Value::Constant(number, _) => Ok(*number),
        Value::List(_) | Value::Choice(_) => Err(super::evaluate::not_a_number(at)),
        _ => Err(at.error("this must be constant, but it depends on a variable")),
    }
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
        self.compiler.vars(&items, at)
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

    /// Whether an argument is a list.
    pub fn is_list(&self, index: usize) -> bool {
        self.values[index].0.is_list()
    }

    /// An error that points to an argument, or if there is no such argument, to the call.
    pub fn error(&self, index: usize, message: impl std::fmt::Display) -> Error {
        self.values.get(index).map_or(self.call, |&(_, at)| at).error(message)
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
