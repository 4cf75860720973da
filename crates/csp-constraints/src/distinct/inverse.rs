//! A permutation and its inverse.

use std::sync::Arc;

use csp_core::{Builder, Constraint, Form, IntVar, ModelError, Rewrite, Strength};

use super::{channel, matching};
use crate::{MOST_PAIRS, Vars};

/// `forward[i] == j` exactly when `backward[j] == i`, and each value is a position in the other list.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let guest_in = model.int_vars(3, 0..=2);
/// let seat_of = [1, 2, 0];
/// model.post(inverse(seat_of, &guest_in));
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().values(&guest_in), [2, 0, 1]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn inverse<F: Vars, B: Vars>(forward: F, backward: B) -> impl Constraint + use<F, B> {
    Inverse { forward: forward.into_vars(), backward: backward.into_vars() }
}

struct Inverse {
    forward: Vec<IntVar>,
    backward: Vec<IntVar>,
}

impl Constraint for Inverse {
    fn scope(&self) -> Vec<IntVar> {
        [&self.forward[..], &self.backward].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let (forward, backward) = values.split_at(self.forward.len());
        let leads_back =
            |(&to, from): (&i64, i64)| usize::try_from(to).is_ok_and(|to| backward.get(to) == Some(&from));
        forward.len() == backward.len() && forward.iter().zip(0..).all(leads_back)
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        if self.forward.len() != self.backward.len() {
            to.clause([]);
            return Ok(());
        }
        let positions = (0..=self.forward.len() as i64 - 1).into();
        self.scope().into_iter().for_each(|x| to.restrict(x, &positions));
        if self.forward.len().saturating_pow(2) > MOST_PAIRS {
            channel::post(self.scope(), to)?;
        } else {
            for (x, i) in self.forward.iter().zip(0..) {
                for (y, j) in self.backward.iter().zip(0..) {
                    to.clause([x.differs(j), y.equals(i)]);
                    to.clause([x.equals(j), y.differs(i)]);
                }
            }
        }
        if to.strength() == Some(Strength::Domain) {
            matching::post(&self.forward, to);
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Inverse { forward: &self.forward, backward: &self.backward }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(inverse(by.vars(&self.forward), by.vars(&self.backward))))
    }
}
