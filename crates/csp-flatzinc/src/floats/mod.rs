//! Turns a program whose floats are constant multiples of integers into one over integers, with the same solutions.
//!
//! A float variable has the *scale* `s` if, in every solution, it is a whole number divided by `s`. That follows for
//! `int2float` of an integer, and then for each variable that an equation or a function defines from such ones. The
//! variable then stands for that whole number. A program with a float that gets no scale is refused.

mod bounds;
mod relation;

use std::collections::VecDeque;

use csp_core::{Strength, ValueSet};
use csp_problem::Fraction;
use csp_problem::spelling::excerpt;

use crate::Error;
use crate::syntax::{Call, Program, Value, Variable};
use bounds::steps_within;
use relation::{Function, Number, Relation, TOO_FINE, Test, common_multiple, inverse, times};

/// For `==`, `!=` and `<=`: plain, half reified and fully reified.
const LINEAR: [[&str; 3]; 3] = [
    ["int_lin_eq", "int_lin_eq_imp", "int_lin_eq_reif"],
    ["int_lin_ne", "int_lin_ne_imp", "int_lin_ne_reif"],
    ["int_lin_le", "int_lin_le_imp", "int_lin_le_reif"],
];

struct Scaling<'p, 'a> {
    program: &'p mut Program<'a>,
    /// That of each variable; an integer's is 1.
    scales: Vec<Option<i64>>,
    /// The part of the text that is being rewritten.
    source: &'a str,
}

pub(crate) fn to_integers(program: &mut Program) -> Result<(), Error> {
    if !program.has_floats {
        return Ok(());
    }
    let constraints = std::mem::take(&mut program.constraints);
    let relations = relations(program, &constraints)?;
    let mut scaling = Scaling { scales: vec![Some(1); program.variables.len()], program, source: "" };
    scaling.find_scales(&constraints, &relations)?;
    scaling.rewrite(&constraints, &relations).ok_or_else(|| scaling.program.error(scaling.source, TOO_FINE))
}

/// What each constraint says, if it is about floats.
fn relations(
    program: &Program,
    constraints: &[(Call, Option<Strength>)],
) -> Result<Vec<Option<Relation>>, Error> {
    let relation = |&(call, _): &(Call, _)| {
        let misused = || {
            let has_float = program.list(call.arguments).iter().any(|value| program.holds_float(value));
            has_float.then(|| Err(format!("{} takes no floats", excerpt(call.name))))
        };
        Relation::of(program, call)
            .or_else(misused)
            .transpose()
            .map_err(|cause| program.error(call.name, cause))
    };
    constraints.iter().map(relation).collect()
}

impl<'a> Scaling<'_, 'a> {
    fn scale(&self, x: Number) -> i64 {
        match x {
            Number::Constant(constant) => constant.parts().1,
            Number::Var(var) => self.scales[var as usize].unwrap_or(1),
        }
    }

    fn find_scales(
        &mut self,
        constraints: &[(Call, Option<Strength>)],
        relations: &[Option<Relation>],
    ) -> Result<(), Error> {
        for (&var, domains) in &self.program.floats {
            let listed =
                domains.iter().find(|ranges| ranges.iter().all(|range| range.start() == range.end()));
            let scales = listed.and_then(|ranges| {
                ranges.iter().map(|range| Some(Fraction::from_rounded(*range.end())?.parts().1)).collect()
            });
            self.scales[var as usize] = scales.and_then(|scales: Vec<_>| common_multiple(scales));
        }
        let vars: Vec<_> = relations
            .iter()
            .map(|relation| relation.as_ref().map_or_else(Vec::new, Relation::defining_vars))
            .collect();
        // For each variable without a scale, where it occurs; and for each constraint, how many of those it has.
        let (mut uses, mut open) = (vec![Vec::new(); self.scales.len()], vec![0; vars.len()]);
        for (at, vars) in vars.iter().enumerate() {
            for &var in vars.iter().filter(|&&var| self.scales[var as usize].is_none()) {
                uses[var as usize].push(at);
                open[at] += 1;
            }
        }
        let mut ready: VecDeque<usize> = (0..vars.len()).filter(|&at| open[at] == 1).collect();
        while let Some(at) = ready.pop_front() {
            if let Some(&var) = vars[at].iter().find(|&&var| self.scales[var as usize].is_none())
                && let Some(scale) =
                    relations[at].as_ref().and_then(|relation| relation.scale_of(var, |x| self.scale(x)))
            {
                self.scales[var as usize] =
                    Some(scale.map_err(|cause| self.program.error(constraints[at].0.name, cause))?);
                for &other in &uses[var as usize] {
                    open[other] -= 1;
                    ready.extend((open[other] == 1).then_some(other));
                }
            }
        }
        let Some(var) = self.scales.iter().position(Option::is_none) else { return Ok(()) };
        let name = self.program.variables[var].name;
        Err(self.program.error(
            name,
            format!(
                "{} could be any real number, and csp solves floats only where they are constant multiples of integers; \
                 define it by an equation over integers, or use another solver",
                excerpt(name)
            ),
        ))
    }

    /// `None` if a number grows too large.
    fn rewrite(
        &mut self,
        constraints: &[(Call<'a>, Option<Strength>)],
        relations: &[Option<Relation>],
    ) -> Option<()> {
        for (&var, domains) in &self.program.floats {
            let scale = self.scale(Number::Var(var));
            let sets = domains
                .iter()
                .map(|ranges| ValueSet::from_ranges(ranges.iter().map(|range| steps_within(range, scale))));
            self.program.variables[var as usize].domain = sets.reduce(|a, b| a.intersection(&b));
        }
        for (&constraint, relation) in constraints.iter().zip(relations) {
            self.source = constraint.0.name;
            match relation {
                None => self.keep(constraint),
                Some(Relation::Linear { terms, test, constant, condition }) => {
                    self.linear(terms, *test, *constant, *condition)?
                }
                Some(Relation::Function(function, arguments, result)) => {
                    self.function(*function, arguments, *result)?
                }
            }
        }
        for at in 0..self.program.outputs.len() {
            let (name, value) = (self.program.outputs[at].name, self.program.outputs[at].value);
            if self.program.holds_float(&value) {
                self.source = name;
                let (value, scale) = self.whole(value)?;
                (self.program.outputs[at].value, self.program.outputs[at].scale) = (value, Some(scale));
            }
        }
        if let Some((objective, is_maximized)) = self.program.objective {
            let (value, scale) = self.whole(objective)?;
            (self.program.objective, self.program.objective_scale) =
                (Some((value, is_maximized)), Some(scale));
        }
        Some(())
    }

    fn keep(&mut self, constraint: (Call<'a>, Option<Strength>)) {
        self.program.constraints.push(constraint);
        self.program.sources.push(self.source);
    }

    fn post(&mut self, name: &'static str, arguments: impl IntoIterator<Item = Value>) {
        let arguments = self.program.add_list(arguments);
        self.keep((Call { name, arguments }, None));
    }

    fn array(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Array(self.program.add_list(items))
    }

    /// The whole number that `x` stands for, times `factor`.
    fn multiple(&mut self, x: Number, factor: i64) -> Option<Value> {
        let var = match x {
            Number::Constant(constant) => return constant.parts().0.checked_mul(factor).map(Value::Int),
            Number::Var(var) if factor == 1 => return Some(Value::Var(var)),
            Number::Var(var) => var,
        };
        let Variable { name, ref domain } = self.program.variables[var as usize];
        let bounds = domain.as_ref().and_then(ValueSet::bounds);
        let domain =
            bounds.map(|(low, high)| (low.saturating_mul(factor)..=high.saturating_mul(factor)).into());
        self.program.variables.push(Variable { name, domain });
        let multiple = Value::Var(self.program.variables.len() as u32 - 1);
        let arguments = [
            self.array([factor, -1].map(Value::Int)),
            self.array([Value::Var(var), multiple]),
            Value::Int(0),
        ];
        self.post("int_lin_eq", arguments);
        Some(multiple)
    }

    /// The numerators of `numbers` over one denominator, and that denominator.
    fn aligned(&mut self, numbers: &[Number]) -> Option<(Vec<Value>, i64)> {
        let common = common_multiple(numbers.iter().map(|&x| self.scale(x)))?;
        let numerators = numbers.iter().map(|&x| self.multiple(x, common / self.scale(x)));
        Some((numerators.collect::<Option<_>>()?, common))
    }

    /// A number or an array as integers, and their scale.
    fn whole(&mut self, value: Value) -> Option<(Value, i64)> {
        let Value::Array(list) = value else {
            return self.aligned(&[Number::of(value).ok()?]).map(|(items, scale)| (items[0], scale));
        };
        let numbers = self.program.list(list).iter().map(|&item| Number::of(item).ok());
        let (items, scale) = self.aligned(&numbers.collect::<Option<Vec<_>>>()?)?;
        Some((self.array(items), scale))
    }

    fn linear(
        &mut self,
        terms: &[(Fraction, Number)],
        test: Test,
        constant: Fraction,
        condition: Option<(Value, bool)>,
    ) -> Option<()> {
        let steps = terms.iter().map(|&(factor, x)| times(factor, inverse(self.scale(x).into())?));
        let steps: Vec<Fraction> = steps.collect::<Option<_>>()?;
        let common = common_multiple(steps.iter().map(|step| step.parts().1))?;
        let factors = steps.iter().map(|&step| Some(Value::Int(times(step, common.into())?.parts().0)));
        let mut factors: Vec<_> = factors.collect::<Option<_>>()?;
        let mut values: Vec<_> = terms.iter().map(|&(_, x)| self.multiple(x, 1)).collect::<Option<_>>()?;
        let (above, below) =
            (i128::from(constant.parts().0) * i128::from(common), i128::from(constant.parts().1));
        let (names, right) = match test {
            Test::AtMost => (LINEAR[2], above.div_euclid(below)),
            Test::Less => (LINEAR[2], (above - 1).div_euclid(below)),
            _ if above % below == 0 => (LINEAR[usize::from(test == Test::NotEqual)], above / below),
            // The sum is whole and the constant is not, so they differ as 0 and 1 do.
            _ => {
                (factors, values) = Default::default();
                (LINEAR[usize::from(test == Test::NotEqual)], 1)
            }
        };
        let arguments = [self.array(factors), self.array(values), Value::Int(right.try_into().ok()?)];
        let name = names[condition.map_or(0, |(_, is_full)| 1 + usize::from(is_full))];
        self.post(name, arguments.into_iter().chain(condition.map(|(value, _)| value)));
        Some(())
    }

    fn function(&mut self, function: Function, arguments: &[Number], result: Number) -> Option<()> {
        if let (Function::Times, &[a, b]) = (function, arguments) {
            let product = self.scale(a).checked_mul(self.scale(b))?;
            let common = common_multiple([product, self.scale(result)])?;
            let arguments = [
                self.multiple(a, common / product)?,
                self.multiple(b, 1)?,
                self.multiple(result, common / self.scale(result))?,
            ];
            self.post("int_times", arguments);
            return Some(());
        }
        let (mut items, _) = self.aligned(&[arguments, &[result]].concat())?;
        let (first, result) = (items[0], items.pop()?);
        let items = self.array(items);
        match function {
            Function::Maximum => self.post("array_int_maximum", [result, items]),
            Function::Minimum => self.post("array_int_minimum", [result, items]),
            Function::Element(index) => self.post("array_var_int_element", [index, items, result]),
            Function::Abs | Function::Times => self.post("int_abs", [first, result]),
        }
        Some(())
    }
}
