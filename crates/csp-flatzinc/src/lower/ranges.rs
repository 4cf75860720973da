//! Domains for variables that were declared without bounds. What the constraints imply is used where it can be
//! worked out, since only a variable that had to be cut to the limit casts doubt on a proof.

use csp_core::{MAX_VALUE, ValueSet};
use csp_problem::spelling::excerpt;

use super::arguments::{Arguments, Comparison, Test};
use crate::syntax::{Program, Value};
use crate::{Error, UNBOUNDED_LIMIT};

/// A bound past this counts as none. Times a coefficient it still fits 128 bits.
const INFINITE: i128 = 1 << 63;
const MOST_PASSES: usize = 10;

/// For each variable, its greatest value and minus its least.
struct Ranges<'a> {
    program: &'a Program<'a>,
    reach: Vec<[i128; 2]>,
    has_gained: bool,
}

/// Each variable's domain, and the name of one that had to be cut.
pub(super) fn domains<'a>(program: &'a Program<'a>) -> Result<(Vec<ValueSet>, Option<&'a str>), Error> {
    let mut reach = Vec::with_capacity(program.variables.len());
    for variable in &program.variables {
        let ends = variable.domain.as_ref().map(|domain| domain.bounds().unwrap_or_default());
        // A declared bound past the limit is treated as none, unless the whole domain lies beyond it.
        if ends.is_some_and(|(min, max)| min > MAX_VALUE || max < -MAX_VALUE) {
            return Err(program.error(
                variable.name,
                format!(
                    "{} has only values further than {MAX_VALUE} from 0, which is the limit",
                    excerpt(variable.name)
                ),
            ));
        }
        reach.push(ends.map_or([INFINITE; 2], |(min, max)| [max.into(), -i128::from(min)]));
    }
    let is_within = |reach: &[i128; 2]| reach.iter().all(|&end| end <= MAX_VALUE.into());
    let mut ranges = Ranges { program, has_gained: !reach.iter().all(is_within), reach };
    for _ in 0..MOST_PASSES {
        if std::mem::take(&mut ranges.has_gained) {
            program
                .constraints
                .iter()
                .for_each(|&(call, _)| ranges.learn_from(Arguments::new(program, call)));
        }
    }
    let cut = ranges.reach.iter().position(|reach| !is_within(reach)).map(|at| program.variables[at].name);
    let domain = |(variable, reach): (&crate::syntax::Variable, &[i128; 2])| {
        let [max, negated_min] = reach
            .map(|end| if end > MAX_VALUE.into() { UNBOUNDED_LIMIT } else { end.max(-INFINITE / 2) as i64 });
        let range = ValueSet::from(-negated_min..=max);
        variable.domain.as_ref().map_or_else(|| range.clone(), |declared| declared.intersection(&range))
    };
    Ok((program.variables.iter().zip(&ranges.reach).map(domain).collect(), cut))
}

impl Ranges<'_> {
    fn of(&self, value: Value) -> [i128; 2] {
        match value {
            Value::Int(value) => [value.into(), -i128::from(value)],
            Value::Var(var) => self.reach[var as usize],
            _ => [INFINITE; 2],
        }
    }

    fn size(&self, value: Value) -> i128 {
        self.of(value).into_iter().fold(0, i128::max)
    }

    fn limit(&mut self, value: Value, ends: [i128; 2]) {
        let Value::Var(var) = value else { return };
        for (known, end) in self.reach[var as usize].iter_mut().zip(ends) {
            self.has_gained |= *known > MAX_VALUE.into() && end <= MAX_VALUE.into();
            *known = end.clamp(-INFINITE, *known);
        }
    }

    fn hull(&self, values: &[Value]) -> [i128; 2] {
        [0, 1].map(|end| values.iter().map(|&value| self.of(value)[end]).max().unwrap_or(INFINITE))
    }

    fn learn_from(&mut self, arguments: Arguments) {
        if arguments.condition.is_some() {
            return;
        } else if let Ok(Some(comparison)) = arguments.comparison() {
            let signs = [(1, comparison.test != Test::NotEqual), (-1, comparison.test == Test::Equal)];
            return signs
                .into_iter()
                .filter(|sign| sign.1)
                .for_each(|(sign, _)| self.learn_from_sum(&comparison, sign));
        }
        let (result, ends) = match (arguments.name, arguments.values) {
            ("int_times", &[x, y, product]) => (product, [self.size(x) * self.size(y); 2]),
            ("int_abs", &[x, size]) => {
                self.limit(x, [self.size(size); 2]);
                (size, [self.size(x), 0])
            }
            ("int_div", &[dividend, _, quotient]) => (quotient, [self.size(dividend); 2]),
            ("int_mod", &[dividend, divisor, rest]) => {
                (rest, [self.size(dividend).min(self.size(divisor)); 2])
            }
            ("int_pow" | "int_pow_fixed", &[base, exponent, power]) => {
                (power, [self.size(base).max(1).saturating_pow(self.size(exponent).min(128) as u32); 2])
            }
            ("int_min" | "int_max", &[x, y, result]) => (result, self.hull(&[x, y])),
            ("array_int_minimum" | "array_int_maximum", &[result, Value::Array(list)]) => {
                (result, self.hull(self.program.list(list)))
            }
            ("array_int_element" | "array_var_int_element", &[index, Value::Array(list), result]) => {
                self.limit(index, [self.program.list(list).len() as i128, -1]);
                (result, self.hull(self.program.list(list)))
            }
            ("set_in", &[x, Value::Set(set)]) => (
                x,
                self.program.sets[set as usize]
                    .bounds()
                    .map_or([0; 2], |(min, max)| [max.into(), -i128::from(min)]),
            ),
            _ => return,
        };
        self.limit(result, ends);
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
