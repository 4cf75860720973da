//! Constraints about constraints: half and full reification, and a preferred strength.

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Conflict, Constraint, Context, Event, Form, IntVar, ModelError, Priority, Propagator,
    Rewrite, Status, Strength, Subscriptions, because,
};

use super::{Clause, Member, Reifiable};
use crate::Linear;

/// Half reification: if `condition` holds, so does `constraint`.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let (x, y) = (model.int_var(0..=2), model.int_var(0..=2));
/// model.post(implies(x.at_least(1), y.less_than(x)));
/// assert_eq!(Solver::new(&model).count()?.count, 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn implies<A: Into<Atom>, C: Constraint>(condition: A, constraint: C) -> impl Constraint + use<A, C> {
    conditional(condition.into(), false, Arc::new(constraint))
}

/// Full reification: `condition` holds exactly when `constraint` does. Comparisons, clauses and memberships prune in
/// both directions; the negation of any other constraint is enforced by its definition.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let (x, is_small) = (model.int_var(5..=9), model.bool_var());
/// model.post(reify(is_small, (2 * x).less_than(11)));
/// model.post(is_small.is_true());
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().value(x), 5);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn reify<A: Into<Atom>, C: Constraint>(condition: A, constraint: C) -> impl Constraint + use<A, C> {
    conditional(condition.into(), true, Arc::new(constraint))
}

/// [`implies`], or if `is_equivalence`, [`reify`], for a constraint that is already shared.
pub fn conditional(
    condition: Atom,
    is_equivalence: bool,
    constraint: Arc<dyn Constraint>,
) -> impl Constraint {
    Reified { condition, inner: constraint, both_ways: is_equivalence }
}

struct Reified {
    condition: Atom,
    inner: Arc<dyn Constraint>,
    both_ways: bool,
}

impl Constraint for Reified {
    fn scope(&self) -> Vec<IntVar> {
        let mut scope = self.inner.scope();
        scope.insert(0, self.condition.var());
        scope
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let (is_on, holds) = (self.condition.accepts(values[0]), self.inner.is_satisfied(&values[1..]));
        if is_on { holds } else { !self.both_ways || !holds }
    }

    fn validate(&self) -> Result<(), ModelError> {
        self.inner.validate()
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let unless = if self.both_ways { !self.condition } else { Atom::FALSE };
        match self.inner.form() {
            Form::Clause(atoms) => return Clause(atoms.to_vec()).post_reified(to, self.condition, unless),
            Form::Member { x, values } => {
                return Member { x, values: values.clone() }.post_reified(to, self.condition, unless);
            }
            Form::Linear { terms, comparison, constant } => {
                return Linear::from_form(terms, comparison, constant).post_reified(
                    to,
                    self.condition,
                    unless,
                );
            }
            _ => {}
        }
        let negation = Arc::new(Negation(self.inner.clone()));
        for (condition, constraint) in [(self.condition, self.inner.clone()), (unless, negation)] {
            if !to.holds(!condition) {
                to.only_if(condition, |to| to.post_shared(constraint.clone()))?;
                to.add(Refuter { condition, scope: constraint.scope(), constraint, values: Vec::new() });
            }
        }
        Ok(())
    }

    fn name(&self) -> &str {
        self.inner.name()
    }

    fn form(&self) -> Form<'_> {
        Form::Conditional {
            condition: self.condition,
            is_equivalence: self.both_ways,
            constraint: &*self.inner,
        }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { condition: by.atom(self.condition), inner: self.inner.rewritten(by)?, ..*self }))
    }
}

struct Negation(Arc<dyn Constraint>);

impl Constraint for Negation {
    fn scope(&self) -> Vec<IntVar> {
        self.0.scope()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        !self.0.is_satisfied(values)
    }
}

/// Turns the condition off once the fixed variables break the constraint.
struct Refuter {
    condition: Atom,
    constraint: Arc<dyn Constraint>,
    scope: Vec<IntVar>,
    values: Vec<Option<i64>>,
}

impl Propagator for Refuter {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.scope, Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if cx.holds(self.condition) || cx.holds(!self.condition) {
            return Ok(Status::Entailed);
        }
        self.values.clear();
        self.values.extend(self.scope.iter().map(|&x| cx.value(x)));
        if self.constraint.is_broken(&self.values) {
            let fixed =
                self.scope.iter().zip(&self.values).filter_map(|(x, value)| Some(x.equals((*value)?)));
            cx.infer(!self.condition, because(|why| why.extend(fixed)))?;
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}

/// `constraint`, with `strength` as its usual strength. A strength that the search names still wins.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let [x, y, z] = [2, 2, 3].map(|most| model.int_var(1..=most));
/// model.post(with_strength(Strength::Domain, all_different([x, y, z])));
/// assert_eq!(Solver::new(&model).propagate(&[z])?.domains, Some(vec![[3].into()]));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn with_strength<C: Constraint>(strength: Strength, constraint: C) -> impl Constraint + use<C> {
    shared_with_strength(strength, Arc::new(constraint))
}

/// [`with_strength`], for a constraint that is already shared.
pub fn shared_with_strength(strength: Strength, constraint: Arc<dyn Constraint>) -> impl Constraint {
    WithStrength(strength, constraint)
}

struct WithStrength(Strength, Arc<dyn Constraint>);

impl Constraint for WithStrength {
    fn scope(&self) -> Vec<IntVar> {
        self.1.scope()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.1.is_satisfied(values)
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        self.1.is_broken(values)
    }

    fn validate(&self) -> Result<(), ModelError> {
        self.1.validate()
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.preferring(self.0, |to| to.post_shared(self.1.clone()))
    }

    fn name(&self) -> &str {
        self.1.name()
    }

    fn form(&self) -> Form<'_> {
        self.1.form()
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(self.0, self.1.rewritten(by)?)))
    }
}
