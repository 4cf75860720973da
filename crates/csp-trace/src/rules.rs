//! The user's rule behind each constraint.
//!
//! A rule such as `x * y <= 9` becomes a *helper* variable, a constraint that defines the helper, and one that uses it.
//! Only the last has the rule's name, so the definition takes its name from there.

use std::sync::Arc;

use csp_core::{Comparison, ConstraintId, Form, IntVar, Model};
use csp_problem::Problem;
use rustc_hash::FxHashMap;

/// The name of what only defines the objective.
pub(crate) const OBJECTIVE: &str = "the objective";

pub(crate) struct Rules {
    names: FxHashMap<ConstraintId, Arc<str>>,
    /// By the index of the helper.
    definitions: FxHashMap<usize, ConstraintId>,
}

/// The variable that a constraint defines, if it can be read as a definition of its newest one.
fn defined_by(id: ConstraintId, model: &Model) -> Option<usize> {
    let newest = model.scope(id).iter().map(|x| x.index()).max()?;
    let result = match model.constraint(id).form() {
        Form::Product { result, .. }
        | Form::Quotient { result, .. }
        | Form::Remainder { result, .. }
        | Form::Power { result, .. }
        | Form::Maximum { result, .. }
        | Form::Element { result, .. }
        | Form::Count { total: result, .. }
        | Form::CountTrue { total: result, .. } => result,
        Form::Conditional { condition, is_equivalence: true, .. } => condition.var(),
        Form::Linear { terms, comparison: Comparison::Equal, .. } => {
            terms.iter().find(|(coefficient, x)| x.index() == newest && coefficient.abs() == 1)?.1
        }
        Form::Clause(_) | Form::Member { .. } | Form::Linear { .. } | Form::AllDifferent(_) => return None,
        Form::Conditional { .. } => return None,
        // Any other constraint that is the first to mention a helper defines it.
        _ => return Some(newest),
    };
    (result.index() == newest).then_some(newest)
}

impl Rules {
    /// `is_named` tells the user's variables from helpers.
    pub(crate) fn new(problem: &Problem, is_named: impl Fn(usize) -> bool) -> Self {
        let model = &problem.model;
        let mut names: FxHashMap<_, Arc<str>> = FxHashMap::default();
        let mut users: FxHashMap<usize, Arc<str>> = FxHashMap::default();
        let note_user = |users: &mut FxHashMap<usize, Arc<str>>, vars: &[IntVar], name: &Arc<str>| {
            for x in vars.iter().filter(|x| !is_named(x.index())) {
                users.entry(x.index()).or_insert_with(|| name.clone());
            }
        };
        for (id, name) in problem.rule_names() {
            note_user(&mut users, model.scope(id), names.entry(id).or_insert(name.into()));
        }
        for rule in &problem.soft_rules {
            note_user(&mut users, &[rule.is_broken.var(), rule.cost.0], &rule.name.as_str().into());
        }
        if let Some(objective) = model.objective() {
            users.entry(objective.var().index()).or_insert(OBJECTIVE.into());
        }
        let mut definitions = FxHashMap::default();
        let unnamed: Vec<_> = model.constraints().filter(|id| !names.contains_key(id)).collect();
        // A helper is defined before it is used, so its user has a name by the time that its definition is met.
        for &id in unnamed.iter().rev() {
            let Some(helper) = defined_by(id, model).filter(|&var| var > 0 && !is_named(var)) else {
                continue;
            };
            definitions.insert(helper, id);
            if let Some(name) = users.get(&helper).cloned() {
                note_user(&mut users, model.scope(id), &name);
                names.insert(id, name);
            }
        }
        Self { names, definitions }
    }

    pub(crate) fn name(&self, id: ConstraintId) -> Option<&str> {
        self.names.get(&id).map(|name| &**name)
    }

    pub(crate) fn definition(&self, helper: IntVar) -> Option<ConstraintId> {
        self.definitions.get(&helper.index()).copied()
    }
}
