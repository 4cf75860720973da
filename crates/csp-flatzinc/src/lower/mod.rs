//! From a parsed file to a model.
//!
//! Flattening leaves much that an engine need not see. Variables that are equal up to sign and offset become one;
//! a Boolean that only names a fact such as `x == 3` becomes that atom; and a sum of such Booleans becomes a count.

mod aliases;
mod arguments;
mod builtins;
mod globals;
mod search;
mod variables;

use std::ops::RangeInclusive;
use std::sync::Arc;

use csp_core::{Constraint, Model, Strength};
use csp_expr::{Cut, Encoder, Target};
use csp_problem::spelling::excerpt;

use crate::syntax::{Printed, Program, Value};
use crate::{Error, FlatZinc, Output};
use arguments::Arguments;
use variables::Variables;

struct Lowering<'a> {
    program: &'a Program<'a>,
    encoder: Encoder<Items>,
    variables: Variables,
    cut: Option<Cut>,
}

/// A model that knows which item of the file each constraint came from.
#[derive(Default)]
struct Items {
    model: Model,
    /// What the annotation of the item at hand asks for.
    strength: Option<Strength>,
    /// Where that item is in the text, and where that of each constraint so far was.
    origin: Option<u32>,
    origins: Vec<Option<u32>>,
}

impl Target for Items {
    fn model(&self) -> &Model {
        &self.model
    }

    fn model_mut(&mut self) -> &mut Model {
        &mut self.model
    }

    fn post_required(&mut self, constraint: Arc<dyn Constraint>) {
        let id = match self.strength {
            Some(strength) => self.model.post(csp_constraints::shared_with_strength(strength, constraint)),
            None => self.model.post_shared(constraint),
        };
        self.origins.resize(id.index(), None);
        self.origins.push(self.origin);
    }
}

pub(crate) fn lower(program: &Program) -> Result<FlatZinc, Error> {
    let (mut is_absorbed, mut items) = (vec![false; program.constraints.len()], Items::default());
    let variables = Variables::new(program, &mut is_absorbed, &mut items.model)?;
    let mut lowering = Lowering { program, encoder: Encoder::new(items), variables, cut: None };
    if program.is_contradictory {
        lowering.post(csp_core::Atom::FALSE);
    }
    for (at, &(call, strength)) in program.constraints.iter().enumerate().filter(|(at, _)| !is_absorbed[*at])
    {
        let (items, source) = (&mut lowering.encoder.target, program.sources.get(at).unwrap_or(&call.name));
        (items.strength, items.origin) = (strength, Some(program.span(source).start as u32));
        lowering.builtin(Arguments::new(program, call)).map_err(|error| {
            match program.span(source) == program.span(call.name) {
                true => error,
                false => program.error(source, error.message),
            }
        })?;
        lowering.model().check().map_err(|error| program.error(source, error.to_string()))?;
    }
    let outputs =
        program.outputs.iter().map(|printed| lowering.output(printed)).collect::<Result<Vec<_>, _>>()?;
    lowering.model().set_outputs(outputs.iter().flat_map(|output| &output.vars));
    if let Some((value, is_maximized)) = program.objective {
        let (objective, model) = (lowering.number(value).unwrap_or(0.into()), lowering.model());
        if is_maximized { model.maximize(objective) } else { model.minimize(objective) }
    }
    let (unbounded, model) = (&lowering.variables.unbounded, &mut lowering.encoder.target.model);
    let declared =
        (!unbounded.is_empty() && unbounded.allows_explanations(model)).then(|| model.without_constraints());
    lowering.cut = unbounded.tighten(model);
    let search::Strategy { mut stages, staged, restarts, hint, warnings } = lowering.strategy();
    let (is_annotated, Items { mut model, origins, .. }) = (!stages.is_empty(), lowering.encoder.target);
    let cut = lowering.cut.map(|cut| {
        cut.try_small_values_first(&mut model, &mut stages, &staged);
        let name = lowering.variables.position(cut.vars()[0]).map_or("", |at| program.variables[at].name);
        (cut, excerpt(name))
    });
    let objective_scale = program.objective_scale.unwrap_or(1);
    Ok(FlatZinc {
        model,
        outputs,
        objective_scale,
        stages,
        restarts,
        hint,
        warnings,
        is_annotated,
        cut,
        declared,
        origins,
    })
}

impl Lowering<'_> {
    fn model(&mut self) -> &mut Model {
        &mut self.encoder.target.model
    }

    fn post(&mut self, constraint: impl Constraint) {
        self.encoder.target.post_required(Arc::new(constraint));
    }

    fn number(&mut self, value: Value) -> Option<csp_core::IntVar> {
        self.variables.number(value, &mut self.encoder.target.model)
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
                    "{} can't be printed: it must hold numbers or Booleans, as many as its index sets say",
                    excerpt(printed.name)
                ),
            )
        };
        let (indices, vars) = indices.zip(vars).ok_or_else(fault)?;
        Ok(Output {
            name: printed.label.to_string(),
            indices,
            vars,
            is_boolean: printed.is_boolean,
            scale: printed.scale,
        })
    }
}

fn index_range(program: &Program, value: Value) -> Option<RangeInclusive<i64>> {
    let Value::Set(set) = value else { return None };
    let (low, high) = program.sets[set as usize].bounds().unwrap_or((1, 0));
    Some(low..=high)
}
