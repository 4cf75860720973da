//! `<extension>`: tables of allowed or forbidden rows, in which `*` is any value.

use std::collections::BTreeMap;
use std::rc::Rc;

use csp_constraints::{clause, table};
use csp_core::{Atom, IntVar, ValueSet};
use csp_expr::Condition;
use rustc_hash::FxHashSet;

use crate::fault::{Fault, Result, ensure};
use crate::reader::Reader;
use crate::syntax::{integer, tuples, value_set};
use crate::xml::Element;

/// No variable has this value.
const STAR: i64 = i64::MIN;
/// A table is written out in full while that makes it at most this many times as long, or at most this long.
const MOST_GROWTH: u128 = 16;
const SHORT: u128 = 1024;
const MOST_WRITTEN_OUT: u128 = 1 << 20;

/// The rows of a table, end to end.
pub(crate) struct Rows {
    cells: Vec<i64>,
    width: usize,
}

fn is_worth_writing_out(rows: usize, in_full: u128) -> bool {
    in_full <= (MOST_GROWTH * rows as u128).clamp(SHORT, MOST_WRITTEN_OUT)
}

/// Appends each row that `pattern` stands for, where a star takes each of its column's `values`.
fn write_out(pattern: &[i64], values: &[Vec<i64>], cells: &mut Vec<i64>) {
    let start = cells.len();
    cells.extend_from_slice(pattern);
    for column in (0..pattern.len()).filter(|&column| pattern[column] == STAR) {
        let block = cells.split_off(start);
        for &value in &values[column] {
            for row in block.chunks(pattern.len()) {
                cells.extend(
                    row.iter().enumerate().map(|(at, &cell)| if at == column { value } else { cell }),
                );
            }
        }
    }
}

impl Reader {
    pub(super) fn extension(&mut self, element: &Element) -> Result<()> {
        let vars = self.vars(element.needs("list")?)?;
        ensure(!vars.is_empty(), "a table needs a variable")?;
        let (listed, are_allowed) = match element.child("conflicts") {
            Some(conflicts) => (conflicts, false),
            None => (element.needs("supports")?, true),
        };
        if let Some(kind) = element.attribute("type") {
            return Err(Fault::new("hybrid and smart tables are not supported; write the rows out").at(kind));
        } else if let ([x], false) = (&vars[..], listed.text().starts_with('(')) {
            let values = value_set(&self.items(listed)?)?;
            let is_listed = self.encoder.member(*x, &values);
            return self.require(if are_allowed { is_listed } else { !is_listed });
        }
        let rows = match self.rows.take().filter(|rows| rows.width == vars.len()) {
            Some(rows) => rows,
            None => self.read_rows(listed, vars.len())?.into(),
        };
        self.rows = Some(Rc::clone(&rows));
        self.spend(rows.cells.len())?;
        match (are_allowed, rows.cells.contains(&STAR)) {
            (true, false) => self.allow(&vars, &rows.cells),
            (true, true) => self.allow_patterns(&vars, &rows.cells),
            (false, _) => self.forbid(&vars, &rows.cells),
        }
    }

    fn read_rows(&self, listed: &Element, width: usize) -> Result<Rows> {
        let mut cells = Vec::new();
        for (tuple, count) in tuples(listed.text()).zip(1..) {
            let tuple = tuple?;
            for word in tuple.split(',').map(str::trim) {
                let cell = || self.variables.symbol(word).map_or_else(|| integer(word), Ok);
                cells.push(if word == "*" { STAR } else { cell()? });
            }
            if cells.len() != count * width {
                return Err(
                    Fault::new(format!("each row needs {width} values, one for each variable")).at(tuple)
                );
            }
        }
        Ok(Rows { cells, width })
    }

    pub(crate) fn assignment_count(&self, vars: &[IntVar]) -> u128 {
        vars.iter().fold(1, |count, &x| count.saturating_mul(self.domain(x).len()))
    }

    /// Every assignment of `vars`, end to end.
    pub(crate) fn assignments(&self, vars: &[IntVar]) -> Vec<i64> {
        self.written_out(vars, &vec![STAR; vars.len()])
    }

    fn written_out(&self, vars: &[IntVar], patterns: &[i64]) -> Vec<i64> {
        let column = |at: usize| match patterns.iter().skip(at).step_by(vars.len()).any(|&cell| cell == STAR)
        {
            true => self.domain(vars[at]).values().collect(),
            false => Vec::new(),
        };
        let (values, mut cells): (Vec<Vec<i64>>, _) = ((0..vars.len()).map(column).collect(), Vec::new());
        patterns.chunks(vars.len()).for_each(|pattern| write_out(pattern, &values, &mut cells));
        cells
    }

    /// How many rows `patterns` stand for, counting repeats.
    fn length_in_full(&self, vars: &[IntVar], patterns: &[i64]) -> u128 {
        let sizes: Vec<u128> = vars.iter().map(|&x| self.domain(x).len()).collect();
        let length = |pattern: &[i64]| {
            let starred = pattern.iter().zip(&sizes).filter(|pair| *pair.0 == STAR);
            starred.fold(1u128, |length, pair| length.saturating_mul(*pair.1))
        };
        patterns.chunks(vars.len()).map(length).fold(0, u128::saturating_add)
    }

    /// `vars` equal one of the rows in `cells`.
    pub(crate) fn allow(&mut self, vars: &[IntVar], cells: &[i64]) -> Result<()> {
        match *vars {
            [x] => self.require(self.encoder.member(x, &cells.into())),
            _ => self.post(table(vars.to_vec(), cells.chunks(vars.len()))),
        }
    }

    /// A table that would be too long in full gets a Boolean for each row, and clauses that prune as much as the table
    /// would (Bacchus, 2007).
    fn allow_patterns(&mut self, vars: &[IntVar], patterns: &[i64]) -> Result<()> {
        let (count, in_full) = (patterns.len() / vars.len(), self.length_in_full(vars, patterns));
        if is_worth_writing_out(count, in_full) {
            self.spend(in_full as usize * vars.len())?;
            return self.allow(vars, &self.written_out(vars, patterns));
        }
        self.spend_parts(count, vars.len())?;
        let mut supports = vec![BTreeMap::<i64, Vec<Atom>>::new(); vars.len()];
        let mut matches = Vec::new();
        for pattern in patterns.chunks(vars.len()) {
            let named = vars.iter().zip(pattern).filter(|pair| *pair.1 != STAR);
            let is_matched =
                self.encoder.atom(Condition::all(named.map(|(x, &cell)| x.equals(cell).into())))?;
            pattern
                .iter()
                .zip(&mut supports)
                .for_each(|(&cell, column)| column.entry(cell).or_default().push(is_matched));
            matches.push(is_matched);
        }
        for (&x, mut column) in vars.iter().zip(supports) {
            let starred = column.remove(&STAR).unwrap_or_default();
            let is_free = self.encoder.atom(Condition::any(starred.into_iter().map(Condition::from)))?;
            let is_listed = self.encoder.member(x, &column.keys().copied().collect::<ValueSet>());
            self.encoder.require_if(!is_free, is_listed)?;
            for (value, rows) in column {
                self.post(clause([rows, vec![x.differs(value), is_free]].concat()))?;
            }
        }
        self.post(clause(matches))
    }

    /// Many forbidden rows become a table of the others, and few become a clause each.
    fn forbid(&mut self, vars: &[IntVar], patterns: &[i64]) -> Result<()> {
        let (count, all) = (patterns.len() / vars.len(), self.assignment_count(vars));
        let smallest = vars.iter().map(|&x| self.domain(x).len()).min().unwrap_or(0);
        // With fewer rows than any variable has values, the clauses prune as much as a table.
        let prunes_more = count as u128 >= smallest.max(4);
        if prunes_more && is_worth_writing_out(count, all.max(self.length_in_full(vars, patterns))) {
            self.spend(all as usize * vars.len())?;
            let (forbidden, every) = (self.written_out(vars, patterns), self.assignments(vars));
            let forbidden: FxHashSet<&[i64]> = forbidden.chunks(vars.len()).collect();
            let others = every.chunks(vars.len()).filter(|row| !forbidden.contains(row));
            return self.allow(vars, &others.flatten().copied().collect::<Vec<_>>());
        }
        self.spend_parts(count, 1)?;
        patterns.chunks(vars.len()).try_for_each(|pattern| {
            let named = vars.iter().zip(pattern).filter(|pair| *pair.1 != STAR);
            self.post(clause(named.map(|(x, &cell)| x.differs(cell)).collect::<Vec<_>>()))
        })
    }
}
