//! Clauses, parity, membership, and turning any constraint into a condition.

mod parity;
mod reified;

use std::sync::Arc;

use csp_core::{Atom, Builder, Constraint, Form, IntVar, ModelError, Rewrite, ValueSet};

use crate::Atoms;
pub use parity::parity;
pub use reified::{conditional, implies, reify, shared_with_strength, with_strength};

/// A constraint that enforces its own reification better than the general way does.
pub(crate) trait Reifiable {
    /// Enforces `when -> self` and `unless -> !self`. Either may be [`Atom::FALSE`].
    fn post_reified(&self, to: &mut Builder, when: Atom, unless: Atom) -> Result<(), ModelError>;
}

/// At least one of `atoms` holds.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let (x, y) = (model.int_var(0..=2), model.int_var(0..=2));
/// model.post(clause([x.equals(0), y.at_least(2)]));
/// assert_eq!(Solver::new(&model).count()?.count, 5);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn clause<A: Atoms>(atoms: A) -> impl Constraint + use<A> {
    Clause(atoms.into_atoms())
}

struct Clause(Vec<Atom>);

impl Constraint for Clause {
    fn scope(&self) -> Vec<IntVar> {
        self.0.iter().map(|atom| atom.var()).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.0.iter().zip(values).any(|(atom, &value)| atom.accepts(value))
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.clause(self.0.iter().copied());
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Clause(&self.0)
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(by.atoms(&self.0))))
    }
}

impl Reifiable for Clause {
    fn post_reified(&self, to: &mut Builder, when: Atom, unless: Atom) -> Result<(), ModelError> {
        to.clause(self.0.iter().copied().chain([!when]));
        self.0.iter().for_each(|&atom| to.clause([!unless, !atom]));
        Ok(())
    }
}

/// `x` is one of `values`.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let x = model.int_var(0..=9);
/// model.post(member(x, [2, 3, 5, 7, 11]));
/// assert_eq!(Solver::new(&model).count()?.count, 4);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn member<X: Into<IntVar>, V: Into<ValueSet>>(x: X, values: V) -> impl Constraint + use<X, V> {
    Member { x: x.into(), values: values.into() }
}

struct Member {
    x: IntVar,
    values: ValueSet,
}

impl Constraint for Member {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.x]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.values.contains(values[0])
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.restrict(self.x, &self.values);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Member { x: self.x, values: &self.values }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(member(by.var(self.x), self.values.clone())))
    }
}

impl Reifiable for Member {
    fn post_reified(&self, to: &mut Builder, when: Atom, unless: Atom) -> Result<(), ModelError> {
        for (condition, values) in [(when, self.values.clone()), (unless, self.values.complement())] {
            // With this clause, the condition fails as soon as the last of a few values has gone.
            let open = values.intersection(&to.value_set(self.x));
            if open.len() <= 64 {
                to.clause(open.values().map(|value| self.x.equals(value)).chain([!condition]));
            }
            to.only_if(condition, |to| {
                to.restrict(self.x, &values);
                Ok(())
            })?;
        }
        Ok(())
    }
}
