//! Exclusive or.

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Conflict, Constraint, Context, Form, IntVar, ModelError, Propagator, Rewrite, Status,
    Subscriptions, because,
};

use crate::Atoms;

/// An odd number of `atoms` hold. For an even number, add [`Atom::TRUE`].
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let bits = model.bool_vars(3);
/// model.post(parity(&bits));
/// assert_eq!(Solver::new(&model).count()?.count, 4);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn parity<A: Atoms>(atoms: A) -> impl Constraint + use<A> {
    Parity(atoms.into_atoms())
}

struct Parity(Vec<Atom>);

impl Constraint for Parity {
    fn scope(&self) -> Vec<IntVar> {
        self.0.iter().map(|atom| atom.var()).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.0.iter().zip(values).filter(|(atom, value)| atom.accepts(**value)).count() % 2 == 1
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        if self.0.len() > 4 {
            to.add(Self(self.0.clone()));
            return Ok(());
        }
        // A short one is faster as clauses: one against each assignment of even parity.
        for even in (0..1u32 << self.0.len()).filter(|truths| truths.count_ones() % 2 == 0) {
            to.clause(
                self.0.iter().zip(0..).map(|(&atom, at)| if even >> at & 1 == 1 { !atom } else { atom }),
            );
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Parity(&self.0)
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(by.atoms(&self.0))))
    }
}

impl Propagator for Parity {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.0.iter().flat_map(|&atom| [atom, !atom]).for_each(|atom| to.watch_atom(atom));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut is_odd, mut open) = (false, None);
        for &atom in &self.0 {
            is_odd ^= cx.holds(atom);
            if !cx.holds(atom) && !cx.holds(!atom) && open.replace(atom).is_some() {
                return Ok(Status::Fixpoint);
            }
        }
        let last = open.unwrap_or(Atom::FALSE);
        let reason = because(|why| {
            for atom in self.0.iter().flat_map(|&atom| [atom, !atom]) {
                why.extend(why.holds(atom).then_some(atom));
            }
        });
        cx.infer(if is_odd { !last } else { last }, reason).map(|()| Status::Entailed)
    }
}
