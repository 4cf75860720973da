//! Dual fixing (Achterberg, 2007): if lowering a variable can break no constraint and raise no cost, some best solution
//! has it at its least value; and likewise upward. This drops solutions, so it runs only where one is wanted.

use crate::{Atom, Comparison, Constraint, ConstraintId, Form, IntVar, Model, Relation};

/// A bound further out than this often stands for no bound at all, and would be a silly value to be given.
const LARGEST_VALUE: u64 = 1 << 30;

/// By side of each variable: whether something may get worse when that side rises.
struct Locks(Vec<bool>);

impl Locks {
    fn forbid_rise(&mut self, x: IntVar) {
        self.0[x.side.0 as usize] = true;
    }

    fn forbid_change(&mut self, x: IntVar) {
        self.forbid_rise(x);
        self.forbid_rise(-x);
    }

    fn keep_true(&mut self, atom: Atom) {
        match atom.relation() {
            Relation::AtMost => self.forbid_rise(atom.var()),
            Relation::AtLeast => self.forbid_rise(-atom.var()),
            Relation::Equal | Relation::NotEqual => self.forbid_change(atom.var()),
        }
    }

    fn keep_low(&mut self, terms: &[(i128, IntVar)]) {
        terms.iter().for_each(|&(coefficient, x)| self.forbid_rise(if coefficient > 0 { x } else { -x }));
    }

    fn keep_satisfied(&mut self, constraint: &dyn Constraint) {
        match constraint.form() {
            Form::Clause(atoms) => atoms.iter().for_each(|&atom| self.keep_true(atom)),
            Form::AtMostOne(atoms) => atoms.iter().for_each(|&atom| self.keep_true(!atom)),
            Form::Linear { terms, comparison: Comparison::AtMost, .. } => self.keep_low(terms),
            Form::Conditional { condition, is_equivalence: false, constraint } => {
                self.keep_true(!condition);
                self.keep_satisfied(constraint);
            }
            _ => constraint.scope().into_iter().for_each(|x| self.forbid_change(x)),
        }
    }

    /// Returns the equation that defines the cost, if it forbids nothing beyond this.
    fn keep_cost_low(&mut self, model: &Model) -> Option<ConstraintId> {
        let (cost, sum) = (model.objective()?.cost(), model.objective_terms()?);
        self.forbid_rise(cost);
        let least = sum.terms.iter().try_fold(sum.constant, |total, &(coefficient, x)| {
            let (min, max) = model.bounds(x).into_inner();
            total.checked_add(coefficient.checked_mul(if coefficient > 0 { min } else { max }.into())?)
        })?;
        let can_fall_freely = model.constraints_on(cost).len() == 1
            && model.domain(cost).gaps().next().is_none()
            && i128::from(*model.bounds(cost).start()) <= least;
        let equation = sum.equation.filter(|_| can_fall_freely)?;
        self.forbid_change(cost);
        self.keep_low(&sum.terms);
        Some(equation)
    }
}

pub(super) fn fix_dominated(model: &mut Model, is_optimizing: bool) {
    let mut locks = Locks(vec![false; 2 * model.0.domains.len()]);
    let cost_equation = is_optimizing.then(|| locks.keep_cost_low(model)).flatten();
    for id in model.constraints().filter(|&id| Some(id) != cost_equation) {
        locks.keep_satisfied(&**model.constraint(id));
    }
    for x in model.vars() {
        let (min, max) = model.bounds(x).into_inner();
        let may_rise = |y: IntVar| !locks.0[y.side.0 as usize];
        let value = may_rise(-x).then_some(min).or(may_rise(x).then_some(max));
        if let Some(value) = value.filter(|value| min < max && value.unsigned_abs() <= LARGEST_VALUE) {
            model.restrict(x, value..=value);
        }
    }
}
