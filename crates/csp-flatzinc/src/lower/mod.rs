//! From a parsed file to a model.
//!
//! Flattening leaves much that an engine need not see. Variables that are equal up to sign and offset become one;
//! a Boolean that only names a fact such as `x == 3` becomes that atom; and a sum of such Booleans becomes a count.

mod aliases;
mod arguments;
mod builtins;
mod cut;
mod globals;
mod ranges;
mod search;
mod variables;

use std::ops::RangeInclusive;

use csp_core::{Constraint, Model, Strength};
use csp_problem::spelling::excerpt;

use crate::syntax::{Printed, Program, Value};
use crate::{Error, FlatZinc, Output};
use arguments::Arguments;
pub(crate) use cut::Cut;
use ranges::Ranges;
use variables::Variables;

struct Lowering<'a> {
    program: &'a Program<'a>,
    model: Model,
    variables: Variables,
    /// What the annotation of the constraint at hand asks for.
    strength: Option<Strength>,
    /// Where that constraint is in the text, and where each one posted so far was.
    origin: Option<u32>,
    origins: Vec<Option<u32>>,
}

pub(crate) fn lower(program: &Program) -> Result<FlatZinc, Error> {
    let ranges = Ranges::new(program)?;
    let mut is_absorbed = vec![false; program.constraints.len()];
    let mut model = Model::new();
    let variables = Variables::new(program, ranges.domains(), &mut is_absorbed, &mut model);
    let mut lowering =
        Lowering { program, model, variables, strength: None, origin: None, origins: Vec::new() };
    if program.is_contradictory {
        lowering.post(csp_core::Atom::FALSE);
    }
    for (&(call, strength), _) in
        program.constraints.iter().zip(is_absorbed).filter(|(_, is_absorbed)| !is_absorbed)
    {
        (lowering.strength, lowering.origin) = (strength, Some(program.span(call.name).start as u32));
        lowering.builtin(Arguments::new(program, call))?;
        lowering.model.check().map_err(|error| program.error(call.name, error.to_string()))?;
    }
    let outputs =
        program.outputs.iter().map(|printed| lowering.output(printed)).collect::<Result<Vec<_>, _>>()?;
    lowering.model.set_outputs(outputs.iter().flat_map(|output| &output.vars));
    if let Some((value, is_maximized)) = program.objective {
        let objective = lowering.number(value).unwrap_or(0.into());
        if is_maximized { lowering.model.maximize(objective) } else { lowering.model.minimize(objective) }
    }
    let mut strategy = lowering.strategy();
    let (is_annotated, cut) = (!strategy.stages.is_empty(), Cut::new(&ranges));
    if cut.is_some() {
        lowering.try_small_values_first(&ranges, &mut strategy);
    }
    let search::Strategy { stages, restarts, hint, warnings, .. } = strategy;
    Ok(FlatZinc {
        model: lowering.model,
        outputs,
        stages,
        restarts,
        hint,
        warnings,
        is_annotated,
        cut,
        origins: lowering.origins,
    })
}

impl Lowering<'_> {
    fn post(&mut self, constraint: impl Constraint) {
        let id = match self.strength {
            Some(strength) => self.model.post(csp_constraints::with_strength(strength, constraint)),
            None => self.model.post(constraint),
        };
        self.origins.resize(id.index(), None);
        self.origins.push(self.origin);
    }

    fn number(&mut self, value: Value) -> Option<csp_core::IntVar> {
        self.variables.number(value, &mut self.model)
    }

    fn output(&mut self, printed: &Printed) -> Result<Output, Error> {
        let program = self.program;
        let (elements, indices) = match (&printed.value, printed.index_sets) {
            (&Value::Array(list), Some(Value::Array(sets))) => (
                program.list(list),
                program.list(sets).iter().map(|&set| index_range(program, set)).collect(),
            ),
            (&Value::Array(list), _) => (program.list(list), Some(vec![1..=program.list(list).len() as i64])),
            (single, _) => (std::slice::from_ref(single), Some(Vec::new())),
        };
        let length =
            |range: &RangeInclusive<i64>| (i128::from(*range.end()) - i128::from(*range.start()) + 1) as u128;
        let indices = indices.filter(|ranges: &Vec<_>| {
            ranges.iter().map(length).fold(1, u128::saturating_mul) == elements.len() as u128
        });
        let vars: Option<Vec<_>> = elements.iter().map(|&value| self.number(value)).collect();
        let fault = || {
            program.error(
                printed.name,
                format!(
                    "{} can't be printed: it must hold integers or Booleans, as many as its index sets say",
                    excerpt(printed.name)
                ),
            )
        };
        let (indices, vars) = indices.zip(vars).ok_or_else(fault)?;
        Ok(Output { name: printed.label.to_string(), indices, vars, is_boolean: printed.is_boolean })
    }
}

fn index_range(program: &Program, value: Value) -> Option<RangeInclusive<i64>> {
    let Value::Set(set) = value else { return None };
    let (low, high) = program.sets[set as usize].bounds().unwrap_or((1, 0));
    Some(low..=high)
}
