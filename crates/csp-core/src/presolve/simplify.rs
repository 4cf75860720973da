//! Restates each constraint over the variables that are left, and drops those that the domains now imply.

use super::Draft;
use crate::{Atom, Comparison, Constraint, Form, IntVar, ModelError, Relation, Rewrite};

/// Fills the draft's constraints. `false` means that one could not be restated.
pub(super) fn keep_what_matters(draft: &mut Draft) -> Result<bool, ModelError> {
    let (stated, known, mut kept) = (draft.stated, draft.rewrite(), Vec::new());
    for id in stated.constraints() {
        draft.check_limits(id.index())?;
        let (constraint, scope) = (stated.constraint(id), stated.scope(id));
        let has_alias = scope.iter().any(|&x| known.var(x) != x);
        let rewritten = (has_alias || has_loose_coefficient(constraint.form(), &known))
            .then(|| constraint.rewritten(&known))
            .flatten();
        let is_redundant = match &rewritten {
            Some(new) => is_implied(&**new, &new.scope(), &known),
            None if has_alias => return Ok(false),
            None => is_implied(&**constraint, scope, &known),
        };
        if !is_redundant {
            kept.push(rewritten.unwrap_or_else(|| constraint.clone()));
        }
    }
    draft.constraints = kept;
    Ok(true)
}

/// By how much the sum of `terms` can pass `limit`.
fn excess(terms: &[(i128, IntVar)], limit: i128, known: &Rewrite) -> Option<i128> {
    terms.iter().try_fold(limit.checked_neg()?, |sum, &(coefficient, x)| {
        let (min, max) = known.bounds(x).into_inner();
        sum.checked_add(coefficient.checked_mul(if coefficient > 0 { max } else { min }.into())?)
    })
}

fn has_loose_coefficient(form: Form, known: &Rewrite) -> bool {
    match form {
        Form::Linear { terms, comparison: Comparison::AtMost, constant } => excess(terms, constant, known)
            .is_some_and(|excess| excess > 0 && terms.iter().any(|term| term.0.abs() > excess)),
        Form::Conditional { constraint, .. } => has_loose_coefficient(constraint.form(), known),
        _ => false,
    }
}

fn holds(atom: Atom, known: &Rewrite) -> bool {
    let (min, max) = known.bounds(atom.var()).into_inner();
    match atom.relation() {
        Relation::NotEqual => !known.domains[atom.var().index()].contains(atom.value()),
        _ => atom.accepts(min) && atom.accepts(max),
    }
}

/// Whether every assignment that is left satisfies `constraint`, which is over variables that are left.
fn is_implied(constraint: &dyn Constraint, scope: &[IntVar], known: &Rewrite) -> bool {
    let value = |&x: &IntVar| {
        Some(known.bounds(x)).filter(|bounds| bounds.start() == bounds.end()).map(|bounds| *bounds.start())
    };
    if let Some(values) = scope.iter().map(value).collect::<Option<smallvec::SmallVec<[i64; 8]>>>() {
        return constraint.is_satisfied(&values);
    }
    match constraint.form() {
        Form::Clause(atoms) => atoms.iter().any(|&atom| holds(atom, known)),
        Form::Member { x, values } => {
            let (sign, _, offset) = x.parts();
            let own = known.domains[x.index()].transformed(sign, offset);
            own.intersection(values) == own
        }
        Form::Linear { terms, comparison: Comparison::AtMost, constant } => {
            excess(terms, constant, known).is_some_and(|excess| excess <= 0)
        }
        Form::Conditional { condition, is_equivalence: false, .. } if holds(!condition, known) => true,
        Form::Conditional { condition, is_equivalence, constraint } => {
            (!is_equivalence || holds(condition, known)) && is_implied(constraint, &constraint.scope(), known)
        }
        _ => false,
    }
}
