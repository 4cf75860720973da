//! Indexing, by constants and by variables.

use csp_core::IntVar;
use csp_expr::Relation;

use super::Compiler;
use super::value::{List, Tag, Value};
use crate::Error;
use crate::error::{Result, Span};

fn out_of_range(index: i64, length: u64, at: Span) -> Error {
    at.error(match length {
        0 => format!("index {index} is out of range: the list is empty"),
        _ => format!("index {index} is out of range: this list's indices are 0..{}", length - 1),
    })
    .undefined()
}

impl Compiler<'_> {
    /// A value that must be a list.
    pub(super) fn list(&mut self, value: Value, at: Span) -> Result<List> {
        match value {
            Value::List(list) => Ok(list),
            Value::Choice(choice) => {
                let rows = self.rows(&choice.0, at)?;
                let length = rows[0].len();
                if rows.iter().any(|row| row.len() != length) {
                    return Err(at
                        .error("a variable picks this list from rows of different lengths")
                        .with_hint("index it again"));
                }
                self.expand(length.saturating_mul(rows.len() as u64), at)?;
                let column = |column| rows.iter().filter_map(|row| row.get(column)).collect();
                (0..length as i64)
                    .map(|index| self.select(column(index), choice.1, at))
                    .collect::<Result<_>>()
                    .map(|items| List::Items(items, Tag::common(choice.0.iter().map(Value::axis))))
            }
            _ => Err(at.error("this is a number, where a list belongs")),
        }
    }

    fn rows(&mut self, options: &[Value], at: Span) -> Result<Vec<List>> {
        self.expand(options.len() as u64, at)?;
        options.iter().map(|option| self.list(option.clone(), at)).collect()
    }

    pub(super) fn length(&mut self, list: Value, at: Span) -> Result<Value> {
        let length = |list: &List| Value::number(list.len().try_into().unwrap_or(i64::MAX));
        let Value::Choice(choice) = list else { return Ok(length(&self.list(list, at)?)) };
        let rows = self.rows(&choice.0, at)?;
        if rows.iter().all(|row| row.len() == rows[0].len()) {
            return Ok(length(&rows[0]));
        }
        self.select(rows.iter().map(length).collect(), choice.1, at)
    }

    /// `list[position]`, where `at` is the index.
    pub(super) fn index(&mut self, list: Value, position: Value, at: Span) -> Result<Value> {
        self.check_index(list.axis(), &position, at)?;
        let (list, mut position) = self.by_key(list, position, at)?;
        if let Value::Fraction(..) | Value::Word(_) = position {
            position = position.term(at)?.into();
        }
        match (list, position) {
            (Value::List(list), Value::Constant(index, _)) => {
                list.get(index).ok_or_else(|| out_of_range(index, list.len(), at))
            }
            (Value::List(list), position) => {
                self.expand(list.len(), at)?;
                let index = self.index_var(&position, list.len(), at)?;
                self.select(list.iter().collect(), index, at)
            }
            (Value::Choice(choice), position) => self.index_rows(&choice.0, choice.1, position, at),
            _ => Err(at.error("there is one index too many: what comes before it is a number, not a list")),
        }
    }

    /// The items of `list` at each of `positions`.
    pub(super) fn slice(&mut self, list: &Value, positions: Value, at: Span) -> Result<Value> {
        let axis = if let Value::List(List::Range(0, _, tag @ Tag::Name(_))) = positions {
            tag
        } else {
            Tag::Number
        };
        let positions = self.list(positions, at)?;
        self.expand(positions.len(), at)?;
        let items = positions.iter().map(|position| self.index(list.clone(), position, at));
        Ok(Value::List(List::Items(items.collect::<Result<_>>()?, axis)))
    }

    fn index_var(&mut self, position: &Value, length: u64, at: Span) -> Result<IntVar> {
        let position = self.term(position, at)?;
        self.encode(at, |encoder| encoder.confine(&position, &(0..length as i64).into()))
    }

    /// `options[row][position]`. Rows that are too short are padded, and a proviso keeps the padding from counting.
    fn index_rows(&mut self, options: &[Value], row: IntVar, position: Value, at: Span) -> Result<Value> {
        let rows = self.rows(options, at)?;
        let width = rows.iter().map(List::len).max().unwrap_or(0);
        if let Value::Constant(index, _) = position {
            let padding =
                rows.iter().find_map(|row| row.get(index)).ok_or_else(|| out_of_range(index, width, at))?;
            let long_enough =
                (0..).zip(&rows).filter(|(_, row)| row.len() > index as u64).map(|(number, _)| number);
            let is_defined = self.encoder.member(row, &long_enough.collect());
            self.encoder.provisos.push(is_defined);
            return self.select(
                rows.iter().map(|row| row.get(index).unwrap_or(padding.clone())).collect(),
                row,
                at,
            );
        }
        self.expand(width.saturating_mul(rows.len() as u64), at)?;
        let column = self.index_var(&position, width, at)?;
        let Some(padding) = rows.iter().find_map(|row| row.get(0)) else {
            return self.select(Vec::new(), column, at);
        };
        if rows.iter().any(|row| row.len() < width) {
            let length =
                self.select(rows.iter().map(|row| Value::number(row.len() as i64)).collect(), row, at)?;
            let length = self.term(&length, at)?;
            let is_inside =
                self.encode(at, |encoder| encoder.compare(Relation::Less, &column.into(), &length))?;
            self.encoder.provisos.push(is_inside);
        }
        let width = width as i64;
        let cells: Vec<Value> = rows
            .iter()
            .flat_map(|row| (0..width).map(|index| row.get(index).unwrap_or(padding.clone())))
            .collect();
        let cell = self.encode(at, |encoder| encoder.cell(row, column, (rows.len(), width as usize)))?;
        self.select(cells, cell, at)
    }

    /// `options[index]`, for an index that is in range unless there are no options.
    pub(super) fn select(&mut self, options: Vec<Value>, index: IntVar, at: Span) -> Result<Value> {
        if !options.is_empty() && options.iter().all(Value::is_list) {
            return Ok(Value::Choice((options, index).into()));
        }
        let tag = Tag::common(options.iter().map(Value::tag));
        self.scaled(&options, tag, at, |encoder, terms| encoder.element(terms, &index.into()))
    }
}
