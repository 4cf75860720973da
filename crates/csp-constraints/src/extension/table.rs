//! A table of allowed rows, by Compact-Table (Demeulenaere et al., 2016): the rows still possible are a trailed set
//! of bits, and each value has the set of rows that hold it.

use std::collections::HashMap;
use std::sync::Arc;

use csp_core::{
    Atom, Builder, CellArray, Conflict, Constraint, Context, Event, Form, IntVar, Lazy, ModelError, Priority,
    Propagator, Rewrite, Status, Subscriptions, Why,
};

use crate::{LONG_RUN, Vars, require};

/// `vars` equal one of `rows`. It has domain strength.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let pair = model.int_vars(2, 0..=5);
/// model.post(table(&pair, [[0, 1], [2, 3], [4, 9]]));
/// assert_eq!(Solver::new(&model).count()?.count, 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn table<X: Vars, R: IntoIterator<Item: AsRef<[i64]>>>(vars: X, rows: R) -> impl Constraint + use<X, R> {
    let mut table =
        Table { vars: vars.into_vars(), cells: Arc::default(), has_rows: false, is_ragged: false };
    let mut cells = Vec::new();
    for row in rows {
        cells.extend(row.as_ref());
        (table.has_rows, table.is_ragged) = (true, table.is_ragged || row.as_ref().len() != table.vars.len());
    }
    Table { cells: cells.into(), ..table }
}

struct Table {
    vars: Vec<IntVar>,
    cells: Arc<[i64]>,
    has_rows: bool,
    is_ragged: bool,
}

impl Table {
    fn rows(&self) -> impl Iterator<Item = &[i64]> {
        self.cells
            .chunks(self.vars.len().max(1))
            .chain((self.vars.is_empty() && self.has_rows).then_some(&[][..]))
    }
}

impl Constraint for Table {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.rows().any(|row| row == values)
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        !self
            .rows()
            .any(|row| row.iter().zip(values).all(|(&cell, value)| value.is_none_or(|value| value == cell)))
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(!self.is_ragged, "each row of a table needs one value for each variable")
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let vars = &self.vars;
        let mut uses = HashMap::new();
        let first_use: Vec<usize> =
            vars.iter().enumerate().map(|(at, x)| *uses.entry(x.index()).or_insert(at)).collect();
        let fits = |row: &&[i64]| {
            let agrees = |at: usize| {
                first_use[at] == at
                    || vars[at].equals(row[at]) == vars[first_use[at]].equals(row[first_use[at]])
            };
            (0..row.len()).all(|at| to.contains(vars[at], row[at]) && agrees(at))
        };
        let rows: Vec<&[i64]> = self.rows().filter(fits).collect();
        to.clause([(!rows.is_empty()).into()]);
        let kept: Vec<usize> =
            (0..vars.len()).filter(|&at| first_use[at] == at && !to.is_fixed(vars[at])).collect();
        let mut columns = Vec::with_capacity(kept.len());
        for at in kept {
            if rows.len() > LONG_RUN {
                to.check_limits()?;
            }
            let column = Column::new(vars[at], rows.iter().map(|row| row[at]));
            to.restrict(column.x, &column.values.iter().map(|value| value.value).collect());
            columns.push(column);
        }
        if columns.len() > 1 && !rows.is_empty() {
            let words = rows.chunks(64).map(|chunk| (u64::MAX >> (64 - chunk.len())) as i64);
            let (possible, sizes) =
                (to.cells(words), to.cells(columns.iter().map(|column| column.values.len() as i64)));
            to.add(CompactTable { columns, possible, sizes, mask: vec![0; rows.len().div_ceil(64)] });
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        match self.vars[..] {
            [] if self.has_rows => Form::Clause(&[Atom::TRUE]),
            [] => Form::Clause(&[]),
            _ => Form::Table { vars: &self.vars, cells: &self.cells },
        }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { vars: by.vars(&self.vars), cells: self.cells.clone(), ..*self }))
    }
}

struct Value {
    value: i64,
    /// The words of its set of rows that are not 0, and the one that last held a possible row.
    rows: Vec<(usize, u64)>,
    residue: (usize, u64),
}

struct Column {
    x: IntVar,
    values: Vec<Value>,
    /// A sparse set: the first few, as many as the column's size, are the values that are left.
    order: Vec<u32>,
    /// Each row's value, as a position in `values`.
    cells: Vec<u32>,
}

impl Column {
    fn new(x: IntVar, cells: impl Iterator<Item = i64> + Clone) -> Self {
        let mut distinct: Vec<i64> = cells.clone().collect();
        distinct.sort_unstable();
        distinct.dedup();
        let cells: Vec<u32> =
            cells.map(|cell| distinct.partition_point(|&value| value < cell) as u32).collect();
        let mut values: Vec<Value> =
            distinct.into_iter().map(|value| Value { value, rows: Vec::new(), residue: (0, 0) }).collect();
        for (row, &cell) in cells.iter().enumerate() {
            match &mut values[cell as usize].rows {
                rows if rows.last().is_none_or(|last| last.0 != row / 64) => {
                    rows.push((row / 64, 1 << (row % 64)))
                }
                rows => rows.last_mut().into_iter().for_each(|last| last.1 |= 1 << (row % 64)),
            }
        }
        Self { x, order: (0..values.len() as u32).collect(), values, cells }
    }
}

struct CompactTable {
    columns: Vec<Column>,
    possible: CellArray,
    sizes: CellArray,
    mask: Vec<u64>,
}

impl CompactTable {
    /// Drops the rows of the values that a column has lost. Returns whether any row went.
    fn update(&mut self, cx: &mut impl Context, at: usize) -> bool {
        let Column { x, values, order, .. } = &mut self.columns[at];
        let before = cx.get(self.sizes.at(at)) as usize;
        let mut size = before;
        for place in (0..before).rev() {
            if !cx.contains(*x, values[order[place] as usize].value) {
                size -= 1;
                order.swap(place, size);
            }
        }
        cx.set(self.sizes.at(at), size as i64);
        let (mut has_changed, mut steps) = (false, before);
        let mut keep = |word: usize, bits: u64| {
            let old = cx.get(self.possible.at(word));
            if old & !bits as i64 != 0 {
                cx.set(self.possible.at(word), old & bits as i64);
                has_changed = true;
            }
            steps += 1;
        };
        let rows = |value: &u32| &values[*value as usize].rows;
        if before - size <= size {
            order[size..before].iter().flat_map(rows).for_each(|&(word, bits)| keep(word, !bits));
        } else {
            self.mask.fill(0);
            order[..size].iter().flat_map(rows).for_each(|&(word, bits)| self.mask[word] |= bits);
            self.mask.iter().enumerate().for_each(|(word, &bits)| keep(word, bits));
        }
        cx.charge(3 * steps);
        has_changed
    }

    /// Removes a column's values that no possible row holds.
    fn filter(&mut self, cx: &mut impl Context, at: usize) -> Result<(), Conflict> {
        let Column { x, values, order, .. } = &mut self.columns[at];
        let mut size = cx.get(self.sizes.at(at)) as usize;
        cx.charge(3 * size);
        for place in (0..size).rev() {
            let (id, value) = (order[place], &mut values[order[place] as usize]);
            let is_possible =
                |&(word, bits): &(usize, u64)| cx.get(self.possible.at(word)) as u64 & bits != 0;
            if is_possible(&value.residue) {
                continue;
            }
            let found = value.rows.iter().position(is_possible);
            cx.charge(found.unwrap_or(value.rows.len()));
            if let Some(found) = found {
                value.residue = value.rows[found];
            } else {
                cx.remove(*x, value.value, Lazy((at as u64) << 32 | u64::from(id)))?;
                size -= 1;
                order.swap(place, size);
                cx.set(self.sizes.at(at), size as i64);
            }
        }
        Ok(())
    }
}

impl Propagator for CompactTable {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.columns.iter().enumerate().for_each(|(at, column)| to.watch_tagged(column.x, Event::Domain, at));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut causes, mut last_cause) = (0, 0);
        while let Some(at) = cx.next_changed() {
            if self.update(cx, at) {
                (causes, last_cause) = (causes + 1, at);
            }
        }
        // If only one column cost rows, its own values still have theirs.
        for at in (0..self.columns.len()).filter(|&at| causes > 1 || causes == 1 && at != last_cause) {
            self.filter(cx, at)?;
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }

    /// Each row that holds the value was ruled out by another column. One atom often rules out many.
    fn explain(&mut self, _: Atom, data: u64, why: &mut Why) {
        let (pruned, id) = ((data >> 32) as usize, data as u32 as usize);
        let open = &mut self.mask;
        open.fill(0);
        let rows = &self.columns[pruned].values[id].rows;
        rows.iter().for_each(|&(word, bits)| open[word] = bits);
        for &(word, _) in rows {
            while open[word] != 0 {
                why.charge(20 + 2 * rows.len());
                let row = 64 * word + open[word].trailing_zeros() as usize;
                let others =
                    self.columns.iter().enumerate().filter(|&(at, _)| at != pruned).map(|(_, column)| column);
                let mut cells = others.map(|column| (column, &column.values[column.cells[row] as usize]));
                let Some((column, value)) =
                    cells.find(|(column, value)| why.holds(column.x.differs(value.value)))
                else {
                    return why.blame_scope();
                };
                let only = (why.min(column.x) == why.max(column.x)).then(|| why.min(column.x));
                if let Some(only) = only {
                    why.push(column.x.equals(only));
                    let kept = column
                        .values
                        .binary_search_by_key(&only, |value| value.value)
                        .map_or(&[][..], |at| &column.values[at].rows);
                    let bits_of = |word: usize| {
                        kept.binary_search_by_key(&word, |entry| entry.0).map_or(0, |at| kept[at].1)
                    };
                    rows.iter().for_each(|&(word, _)| open[word] &= bits_of(word));
                } else {
                    why.push(column.x.differs(value.value));
                    value.rows.iter().for_each(|&(word, bits)| open[word] &= !bits);
                }
            }
        }
    }
}
