//! Domains for variables that were declared without bounds. What the constraints imply is used where it can be
//! worked out, since only a variable that had to be cut to the limit casts doubt on a proof.

use csp_core::{MAX_VALUE, ValueSet};
use csp_problem::spelling::excerpt;

use super::arguments::{Arguments, Comparison, Test};
use crate::syntax::{Program, Value};
use crate::{Error, UNBOUNDED_LIMIT};

/// A bound past this counts as none. Times a coefficient it still fits 128 bits.
const INFINITE: i128 = 1 << 63;
/// Passes over the constraints go forwards this many times, and then back and forth.
const FORWARD_PASSES: usize = 10;
const MOST_PASSES: usize = 30;

#[derive(Clone)]
pub(super) struct Ranges<'a> {
    pub(super) program: &'a Program<'a>,
    /// For each variable, its greatest value and minus its least.
    reach: Vec<[i128; 2]>,
    has_gained: bool,
}

fn is_known(end: i128) -> bool {
    end <= MAX_VALUE.into()
}

fn reach_of((min, max): (i64, i64)) -> [i128; 2] {
    [max.into(), -i128::from(min)]
}

impl<'a> Ranges<'a> {
    pub(super) fn new(program: &'a Program<'a>) -> Result<Self, Error> {
        let mut reach = Vec::with_capacity(program.variables.len());
        for variable in &program.variables {
            let ends = variable.domain.as_ref().map(|domain| domain.bounds().unwrap_or_default());
            // A declared bound past the limit is treated as none, unless the whole domain lies beyond it.
            if ends.is_some_and(|(min, max)| min > MAX_VALUE || max < -MAX_VALUE) {
                let name = excerpt(variable.name);
                let message =
                    format!("{name} has only values further than {MAX_VALUE} from 0, which is the limit");
                return Err(program.error(variable.name, message));
            }
            reach.push(
                ends.map_or([INFINITE; 2], reach_of).map(|end| if is_known(end) { end } else { INFINITE }),
            );
        }
        let mut ranges =
            Self { program, has_gained: !reach.iter().flatten().all(|&end| is_known(end)), reach };
        ranges.tighten();
        Ok(ranges)
    }

    fn tighten(&mut self) {
        let constraints = &self.program.constraints;
        for pass in 0..MOST_PASSES {
            if !std::mem::take(&mut self.has_gained) {
                return;
            }
            let is_backwards = pass >= FORWARD_PASSES && pass % 2 == 0;
            for at in 0..constraints.len() {
                let (call, _) = constraints[if is_backwards { constraints.len() - 1 - at } else { at }];
                self.learn_from(Arguments::new(self.program, call));
            }
        }
    }

    /// Each variable's domain, cut where it has no bound.
    pub(super) fn domains(&self) -> Vec<ValueSet> {
        let domain = |(variable, reach): (&crate::syntax::Variable, &[i128; 2])| {
            let [max, negated_min] =
                reach.map(|end| if is_known(end) { end.max(-INFINITE / 2) as i64 } else { UNBOUNDED_LIMIT });
            let range = ValueSet::from(-negated_min..=max);
            variable.domain.as_ref().map_or_else(|| range.clone(), |declared| declared.intersection(&range))
        };
        self.program.variables.iter().zip(&self.reach).map(domain).collect()
    }

    /// The variables that lack a bound.
    pub(super) fn unbounded(&self) -> impl Iterator<Item = u32> {
        (0..self.reach.len() as u32).filter(|&var| self.has_unbounded(Value::Var(var)))
    }

    pub(super) fn has_unbounded(&self, value: Value) -> bool {
        match value {
            Value::Var(var) => !self.reach[var as usize].into_iter().all(is_known),
            Value::Array(list) => self.program.list(list).iter().any(|&item| self.has_unbounded(item)),
            _ => false,
        }
    }

    /// The size of the one bound that a variable may have.
    pub(super) fn known_end(&self, var: u32) -> u128 {
        self.reach[var as usize].into_iter().filter(|&end| is_known(end)).map(i128::unsigned_abs).sum()
    }

    /// Values of the objective so good that they keep every variable within the cut.
    pub(super) fn bounding_objectives(&self) -> Option<ValueSet> {
        let (objective, is_maximized) = self.program.objective?;
        let mut ranges = self.clone();
        let worst = [58, 48, 40, 32, 24, 16, 8, 0].map(|bits| 1i64 << bits).into_iter().find(|&worst| {
            ranges.limit(
                objective,
                if is_maximized { [INFINITE, worst.into()] } else { [worst.into(), INFINITE] },
            );
            ranges.has_gained = true;
            ranges.tighten();
            let mut ends = self.reach.iter().flatten().zip(ranges.reach.iter().flatten());
            ends.all(|(&before, &now)| is_known(before) || now <= UNBOUNDED_LIMIT.into())
        })?;
        Some(if is_maximized { -worst..=i64::MAX } else { i64::MIN..=worst }.into())
    }

    fn of(&self, value: Value) -> [i128; 2] {
        match value {
            Value::Int(value) => reach_of((value, value)),
            Value::Var(var) => self.reach[var as usize],
            _ => [INFINITE; 2],
        }
    }

    pub(super) fn size(&self, value: Value) -> i128 {
        self.of(value).into_iter().fold(0, i128::max)
    }

    fn limit(&mut self, value: Value, ends: [i128; 2]) {
        let var = match value {
            Value::Var(var) => var,
            Value::Array(list) => {
                return self.program.list(list).iter().for_each(|&item| self.limit(item, ends));
            }
            _ => return,
        };
        for (known, end) in self.reach[var as usize].iter_mut().zip(ends) {
            self.has_gained |= !is_known(*known) && is_known(end);
            *known = end.clamp(-INFINITE, *known);
        }
    }

    fn hull(&self, values: &[Value]) -> [i128; 2] {
        [0, 1].map(|end| values.iter().map(|&value| self.of(value)[end]).max().unwrap_or(INFINITE))
    }

    fn learn_from(&mut self, arguments: Arguments) {
        if arguments.condition.is_some_and(|condition| !matches!(condition.value, Value::Int(1))) {
            return;
        } else if let Ok(Some(comparison)) = arguments.comparison() {
            let signs = [(1, comparison.test != Test::NotEqual), (-1, comparison.test == Test::Equal)];
            return signs
                .into_iter()
                .filter(|sign| sign.1)
                .for_each(|(sign, _)| self.learn_from_sum(&comparison, sign));
        }
        let (result, ends) = match (arguments.name, arguments.values) {
            ("int_times", &[Value::Var(x), Value::Var(y), square])
                if x == y && self.has_unbounded(Value::Var(x)) =>
            {
                if is_known(self.of(square)[0]) {
                    self.limit(Value::Var(x), [self.of(square)[0].max(0).isqrt(); 2]);
                }
                (square, [self.size(Value::Var(x)).pow(2), 0])
            }
            ("int_times", &[x, y, product]) => {
                for (factor, other) in [(x, y), (y, x)] {
                    if self.has_unbounded(factor) && (self.is_nonzero(other) || self.is_nonzero(product)) {
                        self.limit(factor, [self.size(product); 2]);
                    }
                }
                (product, self.product(x, y))
            }
            ("int_abs", &[x, size]) => {
                self.limit(x, [self.size(size); 2]);
                (size, [self.size(x), 0])
            }
            ("int_div", &[dividend, divisor, quotient]) => {
                self.limit(dividend, [(self.size(quotient) + 1) * self.size(divisor); 2]);
                (quotient, [self.size(dividend); 2])
            }
            ("int_mod", &[dividend, divisor, rest]) => {
                (rest, [self.size(dividend).min(self.size(divisor)); 2])
            }
            ("int_pow" | "int_pow_fixed", &[base, exponent, power]) => {
                if self.of(exponent)[1] < 0 {
                    self.limit(base, [self.size(power); 2]);
                }
                (power, [self.size(base).max(1).saturating_pow(self.size(exponent).min(128) as u32); 2])
            }
            ("int_min" | "int_max", &[x, y, result]) => {
                (result, self.extremum(arguments.name, &[x, y], result))
            }
            ("array_int_minimum" | "array_int_maximum", &[result, Value::Array(list)]) => {
                (result, self.extremum(arguments.name, self.program.list(list), result))
            }
            (name, &[index, Value::Array(list), result]) if name.contains("_element") => {
                self.limit(index, [self.program.list(list).len() as i128, -1]);
                (result, self.hull(self.program.list(list)))
            }
            ("set_in", &[x, Value::Set(set)]) => {
                (x, self.program.sets[set as usize].bounds().map_or([0; 2], reach_of))
            }
            _ => return self.learn_from_global(&arguments),
        };
        self.limit(result, ends);
    }

    fn is_nonzero(&self, value: Value) -> bool {
        self.of(value).into_iter().any(|end| end < 0)
    }

    fn product(&self, x: Value, y: Value) -> [i128; 2] {
        let most = self.size(x) * self.size(y);
        let is_positive = |value| self.of(value)[1] <= 0;
        [most, if !is_known(most) && is_positive(x) && is_positive(y) { 0 } else { most }]
    }

    /// The reach of the least or greatest of `values`, none of which goes beyond it.
    fn extremum(&mut self, name: &str, values: &[Value], result: Value) -> [i128; 2] {
        let (outer, mut ends, mut limit) =
            (usize::from(name.contains("min")), self.hull(values), [INFINITE; 2]);
        limit[outer] = self.of(result)[outer];
        values.iter().for_each(|&value| self.limit(value, limit));
        if !is_known(ends[1 - outer]) {
            ends[1 - outer] = values.iter().map(|&value| self.of(value)[1 - outer]).min().unwrap_or(INFINITE);
        }
        ends
    }

    fn learn_from_global(&mut self, arguments: &Arguments) {
        let program = self.program;
        let span = |first: Option<&Value>, count: usize| {
            let first = if let Some(&Value::Int(first)) = first { i128::from(first) } else { 1 };
            [first + count as i128 - 1, -first]
        };
        let up_to = |list| span(Some(&Value::Int(0)), program.list(list).len() + 1);
        match (arguments.global_name(), arguments.values) {
            ("table_int", &[Value::Array(vars), Value::Array(cells)]) => {
                let (vars, cells) = (program.list(vars), program.list(cells));
                for (column, &x) in vars.iter().enumerate() {
                    let column: Vec<Value> = cells.iter().skip(column).step_by(vars.len()).copied().collect();
                    self.limit(x, if column.is_empty() { [0; 2] } else { self.hull(&column) });
                }
            }
            ("regular", &[vars, _, Value::Int(symbols), ..]) => self.limit(vars, [symbols.into(), -1]),
            ("regular_set", &[vars, _, Value::Set(symbols), ..]) => {
                self.limit(vars, program.sets[symbols as usize].bounds().map_or([0; 2], reach_of))
            }
            ("circuit", &[next @ Value::Array(list), ref first @ ..]) => {
                self.limit(next, span(first.first(), program.list(list).len()))
            }
            ("inverse", &[f @ Value::Array(forward), g @ Value::Array(backward), ref firsts @ ..]) => {
                self.limit(f, span(firsts.get(1), program.list(backward).len()));
                self.limit(g, span(firsts.first(), program.list(forward).len()));
            }
            ("count_eq", &[Value::Array(vars), _, total]) => self.limit(total, up_to(vars)),
            ("cumulative", &[_, durations, demands, capacity]) => {
                [durations, demands, capacity].into_iter().for_each(|sizes| self.limit(sizes, [INFINITE, 0]))
            }
            ("disjunctive" | "disjunctive_strict", &[_, durations]) => self.limit(durations, [INFINITE, 0]),
            (name, &[vars @ Value::Array(list), Value::Array(cover), ref counts @ ..])
                if name.starts_with("global_cardinality") =>
            {
                counts.iter().for_each(|&counts| self.limit(counts, up_to(list)));
                if name.ends_with("closed") {
                    self.limit(vars, self.hull(program.list(cover)));
                }
            }
            _ => {}
        }
    }

    /// From `sign * sum <= sign * constant`.
    fn learn_from_sum(&mut self, comparison: &Comparison, sign: i128) {
        // How far below 0 a term can go, unless it has no limit.
        let depth = |ranges: &Self, &(coefficient, value): &(i64, Value)| {
            let end = ranges.of(value)[usize::from(sign * i128::from(coefficient) > 0)];
            (end < INFINITE || coefficient == 0).then(|| i128::from(coefficient).abs() * end)
        };
        let depths: Vec<Option<i128>> = comparison.terms.iter().map(|term| depth(self, term)).collect();
        let unlimited = depths.iter().filter(|depth| depth.is_none()).count();
        let Some(room) = depths
            .iter()
            .flatten()
            .try_fold(sign * i128::from(comparison.constant), |room, &depth| room.checked_add(depth))
        else {
            return;
        };
        for (&(coefficient, value), depth) in comparison.terms.iter().zip(depths) {
            if coefficient != 0 && unlimited == usize::from(depth.is_none()) {
                let end = room.saturating_sub(depth.unwrap_or(0)).div_euclid(i128::from(coefficient).abs());
                self.limit(
                    value,
                    if sign * i128::from(coefficient) > 0 { [end, INFINITE] } else { [INFINITE, end] },
                );
            }
        }
    }
}
