//! The rows that each form of constraint implies. A form with none here is simply left out.

use std::collections::BTreeMap;

use super::Quantity;
use super::columns::{Columns, as_atom};
use super::program::{Arc, Expression, Program};
use crate::state::Limits;
use crate::{Atom, Comparison, Form, IntVar, Model, ModelError};

/// A longer table would cost more columns than it is worth.
const LONGEST_TABLE: usize = 300;
/// Two variables with at most this many values are compared value by value, which is tighter than by their sums.
const MOST_COMPARED_VALUES: u128 = 12;
/// Past this many entries, further constraints are left out.
const MOST_ENTRIES: usize = 4_000_000;

/// `cost` is what is minimised, if anything.
pub(super) fn relax(model: &Model, cost: Option<IntVar>, limits: &Limits) -> Result<Program, ModelError> {
    let mut columns = Columns::new(model);
    let objective = cost.and_then(|_| model.objective_terms());
    // The cost's own equation would only be a long row.
    let spared = objective
        .as_ref()
        .and_then(|sum| sum.equation)
        .filter(|_| cost.is_some_and(|x| model.constraints_on(x).len() == 1));
    let mut rest = Vec::new();
    for id in model.constraints().filter(|&id| Some(id) != spared) {
        if id.index() % 64 == 0 {
            limits.check()?;
        }
        rest.extend((!columns.take_as_definition(model.constraint(id).form())).then_some(id));
    }
    let (mut entries, mut counted) = (0, 0);
    for (at, id) in rest.into_iter().enumerate() {
        if at % 64 == 0 {
            limits.check()?;
        }
        columns.add_rows(model.constraint(id).form(), &Expression::default());
        entries += columns.program.rows[counted..].iter().map(|row| row.terms.len()).sum::<usize>();
        counted = columns.program.rows.len();
        if entries > MOST_ENTRIES {
            break;
        }
    }
    columns.program.cost = objective.and_then(|sum| columns.sum(sum.terms).shifted(sum.constant).merged());
    columns.program.add_implied_bounds();
    Ok(columns.program)
}

fn negated(expression: &Expression) -> Expression {
    Expression::default().plus(-1, expression)
}

impl Columns<'_> {
    /// Returns whether the constraint only says what one variable stands for, and so needs no row.
    fn take_as_definition(&mut self, form: Form) -> bool {
        match form {
            Form::Conditional { condition, is_equivalence: true, constraint } => as_atom(constraint.form())
                .is_some_and(|atom| {
                    let meaning = self.truth(atom);
                    self.define_atom(condition, &meaning)
                }),
            Form::Element { array, index, result } => match self.selected(array, index) {
                Some([least, greatest])
                    if (least.constant, &least.terms) == (greatest.constant, &greatest.terms) =>
                {
                    self.define(result, &least)
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// The least and the greatest value of `array[index]`, each in terms of the index.
    fn selected(&mut self, array: &[IntVar], index: IntVar) -> Option<[Expression; 2]> {
        let positions = self.knows_values(index).then(|| self.model.domain(index))?;
        let entry = |at: i64| Some((at, self.bounds(*array.get(usize::try_from(at).ok()?)?)));
        let entries: Vec<(i64, (i64, i64))> = positions.values().filter_map(entry).collect();
        let base = entries.iter().map(|(_, ends)| ends.0).min()?;
        let (mut least, mut greatest) = (Expression::constant(base), Expression::constant(base));
        for (at, (min, max)) in entries {
            let is_chosen = self.truth(index.equals(at));
            (least, greatest) = (least.plus(min - base, &is_chosen), greatest.plus(max - base, &is_chosen));
        }
        Some([least, greatest])
    }

    /// `expression <= 0`, here and below unless `excuse` is above 0.
    fn at_most_zero(&mut self, expression: Expression, excuse: &Expression) {
        self.program.add_inequality(expression, excuse);
    }

    fn zero(&mut self, expression: Expression, excuse: &Expression) {
        if excuse.terms.is_empty() && excuse.constant == 0 {
            self.program.add_equation(expression);
        } else {
            self.at_most_zero(negated(&expression), excuse);
            self.at_most_zero(expression, excuse);
        }
    }

    fn count_is(&mut self, atoms: impl IntoIterator<Item = Atom>, total: IntVar, excuse: &Expression) {
        let difference = self.count(atoms).plus(-1, &self.value(total));
        self.zero(difference, excuse);
    }

    fn add_rows(&mut self, form: Form, excuse: &Expression) {
        if let Some(atom) = as_atom(form) {
            let fails = self.truth(!atom);
            return self.at_most_zero(fails, excuse);
        }
        match form {
            Form::Clause(atoms) => {
                let missing = Expression::constant(1).plus(-1, &self.count(atoms.iter().copied()));
                self.at_most_zero(missing, excuse);
            }
            Form::AtMostOne(atoms) => {
                let surplus = self.count(atoms.iter().copied()).shifted(-1);
                self.at_most_zero(surplus, excuse);
            }
            Form::Linear { terms: &[(a @ (1 | -1), x), (b @ (1 | -1), y)], comparison, constant }
                if [x, y].iter().all(|&x| self.knows_values(x) && self.size(x) <= MOST_COMPARED_VALUES)
                    && constant.unsigned_abs() < 1 << 32 =>
            {
                let (x, y) = (if a > 0 { x } else { -x }, if b > 0 { -y } else { y });
                self.add_by_value(x, comparison, y + constant as i64, excuse);
            }
            Form::Linear {
                terms,
                comparison: comparison @ (Comparison::AtMost | Comparison::Equal),
                constant,
            } => {
                let difference = self.sum(terms.iter().copied()).shifted(-constant);
                if comparison == Comparison::Equal {
                    self.zero(difference, excuse)
                } else {
                    self.at_most_zero(difference, excuse)
                }
            }
            Form::Member { x, values } => self.add_membership(x, values, excuse),
            Form::CountTrue { atoms, total } => self.count_is(atoms.iter().copied(), total, excuse),
            Form::Count { vars, value, total } if self.size(value) == 1 => {
                let value = self.bounds(value).0;
                self.count_is(vars.iter().map(|x| x.equals(value)), total, excuse);
            }
            Form::Cardinality { vars, cover, counts } if vars.iter().all(|&x| self.knows_values(x)) => {
                let takers = self.takers(vars);
                for (value, &total) in cover.iter().zip(counts) {
                    self.count_is(takers.get(value).into_iter().flatten().copied(), total, excuse);
                }
            }
            Form::Packing { loads, bins, sizes } if bins.iter().all(|&x| self.knows_values(x)) => {
                for (number, &load) in (0..).zip(loads) {
                    let items = bins.iter().zip(sizes);
                    let unfilled = items.fold(self.value(load), |left, (bin, &size)| {
                        left.plus(-i128::from(size), &self.truth(bin.equals(number)))
                    });
                    self.zero(unfilled, excuse);
                }
            }
            Form::ValueCount { vars, total } if vars.iter().all(|&x| self.knows_values(x)) => {
                self.add_value_count(vars, total, excuse)
            }
            Form::AllDifferent(vars) => self.add_all_different(vars, excuse),
            Form::Circuit(next) => self.add_circuit(next, excuse),
            Form::Inverse { forward, backward }
                if forward.iter().chain(backward).all(|&x| self.knows_values(x)) =>
            {
                self.add_all_different(forward, excuse);
                for (x, i) in forward.iter().zip(0..) {
                    for j in self.model.domain(*x).values() {
                        let Some(y) = usize::try_from(j).ok().and_then(|at| backward.get(at)) else {
                            continue;
                        };
                        let difference = self.truth(x.equals(j)).plus(-1, &self.truth(y.equals(i)));
                        self.at_most_zero(difference, excuse);
                    }
                }
            }
            Form::Element { array, index, result } => {
                let Some([least, greatest]) = self.selected(array, index) else { return };
                let result = self.value(result);
                self.at_most_zero(least.plus(-1, &result), excuse);
                self.at_most_zero(result.plus(-1, &greatest), excuse);
            }
            Form::Maximum { vars, result } => self.add_maximum(vars, result, excuse),
            Form::Product { x, y, result } => {
                // The envelope of McCormick (1976): `(x - a) * (y - b) >= 0` at each corner `(a, b)`.
                for (x, y, result) in [(x, y, result), (-x, -y, result), (-x, y, -result), (x, -y, -result)] {
                    let (a, b) = (i128::from(self.bounds(x).0), i128::from(self.bounds(y).0));
                    let gap = self.sum([(b, x), (a, y), (-1, result)]).shifted(-a * b);
                    self.at_most_zero(gap, excuse);
                }
            }
            Form::Table { vars, cells } => self.add_table(vars, cells, excuse),
            Form::Cumulative { starts, durations, demands, capacity } => {
                self.add_energy(starts, durations, demands, capacity, excuse)
            }
            Form::Disjunctive { starts, durations, .. } => {
                let one = IntVar::constant(1);
                self.add_energy(starts, durations, &vec![one; starts.len()], one, excuse);
            }
            Form::Conditional { condition, is_equivalence, constraint } => {
                let is_off = excuse.clone().plus(1, &self.truth(!condition));
                self.add_rows(constraint.form(), &is_off);
                if is_equivalence {
                    let is_on = excuse.clone().plus(1, &self.truth(condition));
                    self.add_negation(constraint.form(), &is_on);
                }
            }
            _ => {}
        }
    }

    fn add_by_value(&mut self, x: IntVar, comparison: Comparison, y: IntVar, excuse: &Expression) {
        for value in self.model.domain(x).values() {
            let (cause, effect) = match comparison {
                Comparison::AtMost => (x.at_least(value), y.at_least(value)),
                Comparison::Equal => (x.equals(value), y.equals(value)),
                Comparison::NotEqual => (x.equals(value), y.differs(value)),
            };
            let unmet = self.truth(cause).plus(-1, &self.truth(effect));
            // The columns of one variable add up to 1, which its bounds alone don't show.
            self.at_most_zero(unmet.plus(-1, excuse), &Expression::default());
        }
    }

    fn add_negation(&mut self, form: Form, excuse: &Expression) {
        match (as_atom(form), form) {
            (Some(atom), _) => self.add_rows(Form::Clause(&[!atom]), excuse),
            (_, Form::Clause(atoms)) => {
                atoms.iter().for_each(|&atom| self.add_rows(Form::Clause(&[!atom]), excuse))
            }
            (_, Form::Member { x, values }) => self.add_membership(x, &values.complement(), excuse),
            (_, Form::Linear { terms, comparison: Comparison::AtMost, constant }) => {
                let terms: Vec<_> = terms.iter().map(|&(coefficient, x)| (-coefficient, x)).collect();
                self.add_rows(
                    Form::Linear { terms: &terms, comparison: Comparison::AtMost, constant: -1 - constant },
                    excuse,
                );
            }
            (_, Form::Linear { terms, comparison, constant }) => {
                let comparison =
                    if comparison == Comparison::Equal { Comparison::NotEqual } else { Comparison::Equal };
                self.add_rows(Form::Linear { terms, comparison, constant }, excuse);
            }
            _ => {}
        }
    }

    fn add_membership(&mut self, x: IntVar, values: &crate::ValueSet, excuse: &Expression) {
        let allowed = self.model.domain(x).intersection(values);
        if self.knows_values(x) {
            self.add_rows(
                Form::Clause(&Vec::from_iter(allowed.values().map(|value| x.equals(value)))),
                excuse,
            );
        } else if let Some((min, max)) = allowed.bounds() {
            for beyond in [self.value(x).shifted(-max), self.value(-x).shifted(min)] {
                self.at_most_zero(beyond, excuse);
            }
        }
    }

    /// For each value, the atoms that give it to one of `vars`, as far as the columns know.
    fn takers(&self, vars: &[IntVar]) -> BTreeMap<i64, Vec<Atom>> {
        let mut takers = BTreeMap::<_, Vec<_>>::new();
        for &x in vars.iter().filter(|&&x| self.knows_values(x)) {
            self.model
                .domain(x)
                .values()
                .for_each(|value| takers.entry(value).or_default().push(x.equals(value)));
        }
        takers
    }

    fn add_all_different(&mut self, vars: &[IntVar], excuse: &Expression) {
        let takers = self.takers(vars);
        let is_permutation = takers.len() == vars.iter().filter(|&&x| self.knows_values(x)).count();
        for atoms in takers.into_values() {
            let surplus = self.count(atoms).shifted(-1);
            if is_permutation { self.zero(surplus, excuse) } else { self.at_most_zero(surplus, excuse) }
        }
        if vars.len() > 2 && !vars.iter().all(|&x| self.knows_values(x)) {
            // Their sum is at least that of the least values that they could have together, and likewise at most.
            for sign in [1, -1] {
                let mut least: Vec<i128> =
                    vars.iter().map(|&x| self.bounds(if sign > 0 { x } else { -x }).0.into()).collect();
                least.sort_unstable();
                (1..least.len()).for_each(|at| least[at] = least[at].max(least[at - 1] + 1));
                let shortfall =
                    self.sum(vars.iter().map(|&x| (-sign, x))).shifted(least.iter().sum::<i128>());
                self.at_most_zero(shortfall, excuse);
            }
        }
    }

    /// A hidden column for each value says whether it is taken.
    fn add_value_count(&mut self, vars: &[IntVar], total: IntVar, excuse: &Expression) {
        let mut uncounted = self.value(total);
        for atoms in self.takers(vars).into_values() {
            let is_taken = Expression::column(self.program.add_column(Quantity::Hidden, (0, 1)));
            for &atom in &atoms {
                let unnoticed = self.truth(atom).plus(-1, &is_taken);
                self.at_most_zero(unnoticed, &Expression::default());
            }
            let unfounded = is_taken.clone().plus(-1, &self.count(atoms));
            self.at_most_zero(unfounded, &Expression::default());
            uncounted = uncounted.plus(-1, &is_taken);
        }
        self.zero(uncounted, excuse);
    }

    fn add_circuit(&mut self, next: &[IntVar], excuse: &Expression) {
        self.add_all_different(next, excuse);
        if excuse.terms.is_empty() && excuse.constant == 0 && next.iter().all(|&x| self.knows_values(x)) {
            let mut arcs = Vec::new();
            for (from, &x) in next.iter().enumerate() {
                for to in self.model.domain(x).values().filter(|to| (0..next.len() as i64).contains(to)) {
                    arcs.push(Arc { from, to: to as usize, is_taken: self.truth(x.equals(to)) });
                }
            }
            self.program.circuits.push((next.len(), arcs));
        }
    }

    fn add_maximum(&mut self, vars: &[IntVar], result: IntVar, excuse: &Expression) {
        for &x in vars {
            let excess = self.sum([(1, x), (-1, result)]);
            self.at_most_zero(excess, excuse);
        }
        // It rises above the greatest of the minimums by no more than all of them rise above their own.
        let floors: Vec<i128> = vars.iter().map(|&x| self.bounds(x).0.into()).collect();
        let shift = floors.iter().sum::<i128>() - floors.iter().max().unwrap_or(&0);
        let excess = self.sum(vars.iter().map(|&x| (-1, x)).chain([(1, result)])).shifted(shift);
        self.at_most_zero(excess, excuse);
    }

    /// A hidden column for each row says whether it is the chosen one.
    fn add_table(&mut self, vars: &[IntVar], cells: &[i64], excuse: &Expression) {
        if cells.len() / vars.len() > LONGEST_TABLE || !excuse.terms.is_empty() || excuse.constant != 0 {
            return;
        }
        let domains: Vec<_> = vars.iter().map(|&x| self.model.domain(x)).collect();
        let rows: Vec<&[i64]> = cells
            .chunks(vars.len())
            .filter(|row| domains.iter().zip(*row).all(|(domain, &cell)| domain.contains(cell)))
            .collect();
        let chosen: Vec<u32> =
            rows.iter().map(|_| self.program.add_column(Quantity::Hidden, (0, 1))).collect();
        let weighted = |weight: &dyn Fn(&[i64]) -> i64| {
            let mut sum = Expression::default();
            sum.terms.extend(
                chosen
                    .iter()
                    .zip(&rows)
                    .map(|(&column, row)| (column, weight(row).into()))
                    .filter(|term| term.1 != 0),
            );
            sum
        };
        self.program.add_equation(weighted(&|_| 1).shifted(-1));
        for (at, &x) in vars.iter().enumerate() {
            if self.knows_values(x) {
                for value in domains[at].values() {
                    let excess =
                        weighted(&|row| (row[at] == value).into()).plus(-1, &self.truth(x.equals(value)));
                    self.program.add_inequality(excess, excuse);
                }
            } else {
                let difference = weighted(&|row| row[at]).plus(-1, &self.value(x));
                self.program.add_equation(difference);
            }
        }
    }

    /// All the work must fit into the capacity, over the time from the first start to the last end.
    fn add_energy(
        &mut self,
        starts: &[IntVar],
        durations: &[IntVar],
        demands: &[IntVar],
        capacity: IntVar,
        excuse: &Expression,
    ) {
        let ends = starts
            .iter()
            .zip(durations)
            .map(|(&start, &duration)| self.bounds(start).1 + self.bounds(duration).1);
        let (Some(first), Some(last)) = (starts.iter().map(|&start| self.bounds(start).0).min(), ends.max())
        else {
            return;
        };
        let mut excess = self.sum([((first - last).min(0).into(), capacity)]);
        for (&duration, &demand) in durations.iter().zip(demands) {
            let (a, b) = (i128::from(self.bounds(duration).0), i128::from(self.bounds(demand).0));
            excess = excess.plus(1, &self.sum([(b, duration), (a, demand)]).shifted(-a * b));
        }
        self.at_most_zero(excess, excuse);
    }
}
