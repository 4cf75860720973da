//! The model as a spreadsheet. A *cell* holds a free variable, or a function of earlier cells, and should lie within two
//! bounds. How far it is outside them is its *violation*. Readers see its value cut to those bounds, so nothing overflows.
//!
//! Here an `IntVar` or an `Atom` is about a cell, and not about a variable of the model.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::distance;
use crate::groups::Groups;
use crate::model::KeyedTable;
use crate::variable::Test;
use crate::{Atom, Constraint, IntVar, ValueSet};

/// What a sum adds up, each with a coefficient.
#[derive(Clone, Copy, Debug)]
pub(super) enum Addend {
    Value(IntVar),
    /// 1 if it holds, else 0.
    Truth(Atom),
}

pub(super) enum Function {
    /// One of these values, as moves choose.
    Free(ValueSet),
    /// The node after `node` on a tour, which only the tour's own moves change.
    Successor {
        tour: usize,
        node: usize,
    },
    Sum(Box<[(i64, Addend)]>),
    /// How many members of a census have the value that this cell stands for.
    Tally {
        census: usize,
    },
    Maximum(Box<[IntVar]>),
    /// `ranked` has the positions that `index` can take, by rising entry.
    Lookup {
        index: IntVar,
        entries: Box<[i64]>,
        ranked: Box<[u32]>,
    },
    Element {
        index: IntVar,
        array: Box<[IntVar]>,
    },
    /// The entry at these keys, or if there is none, a value just above the cell's bounds.
    Keyed(Box<KeyedTable>, Box<[IntVar]>),
    Product([IntVar; 2]),
    Quotient([IntVar; 2]),
    Remainder([IntVar; 2]),
    /// 1 unless it is one of these values.
    Outside(IntVar, ValueSet),
    /// How far `test` is from holding, or 0 unless `condition` holds.
    Guarded {
        condition: Atom,
        test: Atom,
    },
    /// How far these values of its scope are from satisfying a constraint.
    Distance(Arc<dyn Constraint>, Box<[IntVar]>),
}

/// Variables whose values are counted: the cell of value `v` is `first + (v - least)`.
pub(super) struct Census {
    pub(super) members: Vec<IntVar>,
    pub(super) first: usize,
    pub(super) least: i64,
}

impl Census {
    pub(super) fn cell(&self, value: i64) -> usize {
        self.first + (value - self.least) as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub(super) value: i64,
    /// What a sum or a tally will be, once the changes so far have reached it.
    next: i64,
    pub(super) low: i64,
    pub(super) high: i64,
    /// The price of each unit of violation.
    pub(super) weight: f64,
    is_due: bool,
    is_incremental: bool,
    has_readers: bool,
}

impl Cell {
    pub(super) fn new(value: i64, (low, high): (i64, i64)) -> Self {
        let (is_due, is_incremental, has_readers) = Default::default();
        Self { value, next: value, low, high, weight: 0.0, is_due, is_incremental, has_readers }
    }

    #[inline]
    pub(super) fn seen(&self) -> i64 {
        self.value.max(self.low).min(self.high)
    }

    #[inline]
    pub(super) fn violation_at(&self, value: i64) -> i64 {
        (value - self.high).max(self.low - value).max(0)
    }

    #[inline]
    pub(super) fn violation(&self) -> i64 {
        self.violation_at(self.value)
    }
}

/// The cell `target` gains `by` for each unit that its source gains, or when that reaches `at`.
#[derive(Clone, Copy, Debug)]
struct Reader {
    target: u32,
    by: i64,
    at: i64,
}

/// For each cell, who reads its value, whether it is at least some value, whether it equals one, and who counts it.
#[derive(Default)]
struct Readers {
    of_value: Groups<Reader>,
    of_bound: Groups<Reader>,
    of_equality: Groups<Reader>,
    censuses: Groups<(usize, IntVar)>,
}

/// The cells that a change has yet to reach: those with readers lowest first, and then the rest.
#[derive(Default)]
struct Due {
    inner: BinaryHeap<Reverse<u32>>,
    last: Vec<u32>,
}

impl Due {
    #[inline]
    fn add(&mut self, cells: &mut [Cell], target: u32, by: i64) {
        let cell = &mut cells[target as usize];
        // Half-way through a move, a sum may be anything.
        cell.next = cell.next.wrapping_add(by);
        if !std::mem::replace(&mut cell.is_due, true) {
            if cell.has_readers { self.inner.push(Reverse(target)) } else { self.last.push(target) }
        }
    }
}

#[derive(Default)]
pub(super) struct Network {
    pub(super) cells: Vec<Cell>,
    pub(super) functions: Vec<Function>,
    pub(super) censuses: Vec<Census>,
    /// Each change since the trail was last cleared, with the value before it.
    pub(super) trail: Vec<(u32, i64)>,
    pub(super) work: u64,
    readers: Readers,
    due: Due,
}

/// By how much `value` misses the atom's.
fn shortfall(atom: Atom, value: i64) -> i64 {
    match atom.test {
        Test::AtLeast => (atom.value - atom.side.orient(value)).max(0),
        Test::Equal => (atom.value - value).abs(),
        Test::NotEqual => (atom.value == value).into(),
    }
}

impl Network {
    #[inline]
    pub(super) fn value(&self, x: IntVar) -> i64 {
        x.side.orient(self.cells[x.index()].seen()) + x.offset
    }

    #[inline]
    pub(super) fn holds(&self, atom: Atom) -> bool {
        atom.accepts(self.cells[atom.side.var()].seen())
    }

    #[inline]
    pub(super) fn bounds(&self, x: IntVar) -> (i64, i64) {
        let Cell { low, high, .. } = self.cells[x.index()];
        if x.side.is_negated() {
            (x.offset - high, x.offset - low)
        } else {
            (low + x.offset, high + x.offset)
        }
    }

    /// Links each cell to its readers, and works out its first value.
    pub(super) fn connect(&mut self) {
        let (mut values, mut bounds, mut equalities) = (Vec::new(), Vec::new(), Vec::new());
        for (function, target) in self.functions.iter().zip(0..) {
            let reader = |source: usize, by: i64, at: i64| (source, Reader { target, by, at });
            let Function::Sum(terms) = function else {
                values.extend(operands(function).map(|x| reader(x.index(), 0, 0)));
                continue;
            };
            for &(by, addend) in terms {
                match addend {
                    Addend::Value(x) => values.push(reader(x.index(), x.side.orient(by), 0)),
                    Addend::Truth(atom @ Atom { side, test, value }) => match test {
                        Test::AtLeast if side.is_negated() => {
                            bounds.push(reader(side.var(), -by, (!atom).value))
                        }
                        Test::AtLeast => bounds.push(reader(side.var(), by, value)),
                        Test::Equal => equalities.push(reader(side.var(), by, value)),
                        Test::NotEqual => equalities.push(reader(side.var(), -by, value)),
                    },
                }
            }
        }
        let count = self.cells.len();
        let [of_value, of_bound, of_equality] = [values, bounds, equalities].map(|mut pairs| {
            pairs.retain(|&(source, _)| source != 0);
            pairs.sort_by_key(|(_, reader)| reader.at);
            pairs.iter().for_each(|&(source, _)| self.cells[source].has_readers = true);
            Groups::from_pairs(count, pairs.iter().copied())
        });
        let members = self
            .censuses
            .iter()
            .enumerate()
            .flat_map(|(at, census)| census.members.iter().map(move |&x| (x.index(), (at, x))));
        members.clone().for_each(|(source, _)| self.cells[source].has_readers = true);
        self.readers =
            Readers { of_value, of_bound, of_equality, censuses: Groups::from_pairs(count, members) };

        for at in 0..count {
            if let Function::Tally { census } = self.functions[at]
                && self.censuses[census].first == at
            {
                for &x in &self.censuses[census].members {
                    let cell = self.censuses[census].cell(self.value(x));
                    self.cells[cell].value += 1;
                }
            }
            let value = self.compute(at);
            let is_incremental = matches!(self.functions[at], Function::Sum(_) | Function::Tally { .. });
            self.cells[at] = Cell { value, next: value, is_incremental, ..self.cells[at] };
        }
    }

    fn compute(&mut self, at: usize) -> i64 {
        let entry = |index: IntVar| self.value(index) as usize;
        match &self.functions[at] {
            Function::Free(_) | Function::Successor { .. } | Function::Tally { .. } => self.cells[at].value,
            Function::Sum(terms) => terms.iter().map(|&(by, addend)| by * self.amount(addend)).sum(),
            Function::Maximum(operands) => {
                self.work += 2 * operands.len() as u64;
                operands.iter().map(|&x| self.value(x)).max().unwrap_or(0)
            }
            Function::Lookup { index, entries, .. } => entries[entry(*index)],
            Function::Element { index, array } => self.value(array[entry(*index)]),
            Function::Keyed(table, keys) => table.entries[table.place(keys.iter().map(|&x| self.value(x)))]
                .unwrap_or(self.cells[at].high + 1),
            &Function::Product([x, y]) => self.value(x) * self.value(y),
            &Function::Quotient([x, y]) => self.value(x).checked_div(self.value(y)).unwrap_or(0),
            &Function::Remainder([x, y]) => self.value(x).checked_rem(self.value(y)).unwrap_or(0),
            Function::Outside(x, values) => (!values.contains(self.value(*x))).into(),
            &Function::Guarded { condition, test } => {
                i64::from(self.holds(condition)) * shortfall(test, self.value(test.var()))
            }
            Function::Distance(constraint, scope) => {
                let values: smallvec::SmallVec<[i64; 16]> = scope.iter().map(|&x| self.value(x)).collect();
                let (distance, work) = distance::measure(&**constraint, &values);
                self.work += work;
                distance
            }
        }
    }

    #[inline]
    pub(super) fn amount(&self, addend: Addend) -> i64 {
        match addend {
            Addend::Value(x) => self.value(x),
            Addend::Truth(atom) => self.holds(atom).into(),
        }
    }

    /// Gives free cells new values, and returns how much the weighted violation has grown.
    pub(super) fn apply(&mut self, changes: &[(usize, i64)]) -> f64 {
        let mut growth: f64 = changes.iter().map(|&(at, value)| self.set(at, value)).sum();
        while let Some(at) = self.due.inner.pop().map(|first| first.0).or_else(|| self.due.last.pop()) {
            let (at, cell) = (at as usize, &mut self.cells[at as usize]);
            cell.is_due = false;
            let value = if cell.is_incremental { cell.next } else { self.compute(at) };
            growth += self.set(at, value);
        }
        growth
    }

    #[inline]
    fn set(&mut self, at: usize, value: i64) -> f64 {
        self.work += 8;
        let (before, cell) = (self.cells[at], &mut self.cells[at]);
        if value == before.value {
            return 0.0;
        }
        self.trail.push((at as u32, before.value));
        (cell.value, cell.next) = (value, value);
        let (old, new) = (before.seen(), cell.seen());
        if before.has_readers && old != new {
            self.tell_readers(at, old, new);
        }
        before.weight * (before.violation_at(value) - before.violation()) as f64
    }

    fn tell_readers(&mut self, at: usize, old: i64, new: i64) {
        let Self { cells, readers, due, censuses, work, .. } = self;
        let within = |list: &'_ [Reader], first: i64, last: i64| {
            list.partition_point(|reader| reader.at < first)..list.partition_point(|reader| reader.at <= last)
        };
        let mut tell = |list: &[Reader], times: i64| {
            *work += 8 + 2 * list.len() as u64;
            list.iter().for_each(|reader| due.add(cells, reader.target, reader.by.wrapping_mul(times)));
        };
        tell(readers.of_value.get(at), new - old);
        let (of_bound, of_equality) = (readers.of_bound.get(at), readers.of_equality.get(at));
        if !of_bound.is_empty() {
            tell(&of_bound[within(of_bound, old.min(new) + 1, old.max(new))], (new - old).signum());
        }
        if !of_equality.is_empty() {
            tell(&of_equality[within(of_equality, old, old)], -1);
            tell(&of_equality[within(of_equality, new, new)], 1);
        }
        for &(census, x) in readers.censuses.get(at) {
            for (value, by) in [(old, -1), (new, 1)] {
                due.add(cells, censuses[census].cell(x.side.orient(value) + x.offset) as u32, by);
            }
        }
    }

    /// Takes back the changes after the first `kept` of the trail.
    pub(super) fn undo(&mut self, kept: usize) {
        for (at, value) in self.trail.drain(kept..).rev() {
            let cell = &mut self.cells[at as usize];
            (cell.value, cell.next) = (value, value);
        }
    }
}

/// What a function reads, unless it is a sum or a tally.
fn operands(function: &Function) -> impl Iterator<Item = IntVar> + '_ {
    let (few, list): ([Option<IntVar>; 2], &[IntVar]) = match function {
        Function::Free(_) | Function::Successor { .. } | Function::Sum(_) | Function::Tally { .. } => {
            ([None; 2], &[])
        }
        Function::Maximum(list) | Function::Keyed(_, list) | Function::Distance(_, list) => ([None; 2], list),
        Function::Product(pair) | Function::Quotient(pair) | Function::Remainder(pair) => ([None; 2], pair),
        Function::Lookup { index: x, .. } | Function::Outside(x, _) => ([Some(*x), None], &[]),
        Function::Element { index, array } => ([Some(*index), None], array),
        Function::Guarded { condition, test } => ([Some(condition.var()), Some(test.var())], &[]),
    };
    few.into_iter().flatten().chain(list.iter().copied())
}
