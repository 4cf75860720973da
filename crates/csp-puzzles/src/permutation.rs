//! All-different over as many values as variables, where each value must also have a taker.

use csp_constraints::all_different;
use csp_core::{Builder, Constraint, IntVar, ModelError};

/// `vars`, whose domains lie within the `vars.len()` values from `least`, take each of them once.
pub(crate) struct Permutation {
    pub(crate) vars: Vec<IntVar>,
    pub(crate) least: i64,
}

impl Constraint for Permutation {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        (1..values.len()).all(|at| !values[..at].contains(&values[at]))
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        (1..values.len()).any(|at| values[at].is_some() && values[..at].contains(&values[at]))
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.post(all_different(&self.vars))?;
        // These find a value's last free place. A strength that the user names means all-different alone, and under
        // learning it adds them itself.
        if to.strength().is_none() && !to.is_learning() {
            for value in (self.least..).take(self.vars.len()) {
                to.clause(self.vars.iter().map(|x| x.equals(value)));
            }
        }
        Ok(())
    }
}
