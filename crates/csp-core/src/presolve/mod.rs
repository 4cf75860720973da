//! Presolve: a smaller model with the same answers, and a map back. Each step is a file, in the order of `presolve`.
//! `exact_cover` changes nothing, but recognises a model that can be counted faster.
//!
//! Every variable keeps its number, so solutions, stages and bounds need no translation. A variable that is merged into
//! another stays behind, fixed and in no constraint, and the map back gives it its value.

mod aliases;
mod at_most_one;
mod dominance;
mod exact_cover;
mod probing;
mod simplify;

use std::sync::Arc;

use crate::engine::{Engine, Setup};
use crate::state::Limits;
use crate::{Constraint, IntVar, Model, ModelError, Query, Rewrite, ValueSet};
pub(crate) use exact_cover::exact_cover;

/// Each step looks at the limits once in this many constraints.
const CONSTRAINTS_PER_LOOK: u64 = 1024;

pub(crate) struct Presolved {
    pub(crate) model: Model,
    /// By variable: itself, or what stands for it.
    stand_ins: Vec<IntVar>,
}

impl Presolved {
    pub(crate) fn rewrite(&self) -> Rewrite<'_> {
        Rewrite { stand_ins: &self.stand_ins, domains: &self.model.0.domains }
    }

    /// The map back: each merged variable, with what stands for it.
    pub(crate) fn aliases(&self) -> Vec<(usize, IntVar)> {
        self.stand_ins
            .iter()
            .copied()
            .enumerate()
            .filter(|(var, stand_in)| stand_in.index() != *var)
            .collect()
    }
}

/// The model, as the steps so far have left it.
struct Draft<'a> {
    stated: &'a Model,
    domains: Vec<ValueSet>,
    stand_ins: Vec<IntVar>,
    constraints: Vec<Arc<dyn Constraint>>,
    limits: &'a Limits,
}

impl Draft<'_> {
    fn rewrite(&self) -> Rewrite<'_> {
        Rewrite { stand_ins: &self.stand_ins, domains: &self.domains }
    }

    /// Called with the number of each item of a long loop.
    fn check_limits(&self, item: usize) -> Result<(), ModelError> {
        let is_time = (item as u64).is_multiple_of(self.limits.interval(CONSTRAINTS_PER_LOOK));
        if is_time { self.limits.check() } else { Ok(()) }
    }

    fn finish(mut self) -> Result<Presolved, ModelError> {
        let mut model = Model::new();
        for (var, values) in std::mem::take(&mut self.domains).into_iter().enumerate().skip(1) {
            model.int_var(if self.stand_ins[var].index() == var { values } else { (0..=0).into() });
        }
        for (at, constraint) in std::mem::take(&mut self.constraints).into_iter().enumerate() {
            self.check_limits(at)?;
            model.post_shared(constraint);
        }
        model.set_objective(self.stated.objective());
        if let Some(outputs) = self.stated.outputs() {
            model.set_outputs(self.rewrite().vars(outputs));
        }
        model.check()?;
        Ok(Presolved { model, stand_ins: self.stand_ins })
    }
}

/// The presolved model has the facts of `setup` in its domains. Only where one solution answers `query` does it lose any.
///
/// `None` means that the stated model is to be used, since a rewritten sum would pass 128 bits.
pub(crate) fn presolve(stated: &Model, setup: &Setup, query: Query) -> Result<Option<Presolved>, ModelError> {
    let engine = Engine::new(stated, Setup { is_learning: false, ..setup.clone() })?;
    let stand_ins = (0..stated.0.domains.len()).map(IntVar::at).collect();
    let Some(domains) = probing::narrow_domains(engine)? else {
        let mut model = stated.without_constraints();
        model.post(crate::Atom::FALSE);
        return Ok(Some(Presolved { model, stand_ins }));
    };
    let mut draft = Draft { stated, domains, stand_ins, constraints: Vec::new(), limits: &setup.limits };
    aliases::merge(&mut draft, query)?;
    if !simplify::keep_what_matters(&mut draft)? {
        return Ok(None);
    }
    at_most_one::gather(&mut draft)?;
    let mut presolved = draft.finish()?;
    if query.seeks_one() {
        dominance::fix_dominated(&mut presolved.model, query == Query::Best);
    }
    Ok(Some(presolved))
}
