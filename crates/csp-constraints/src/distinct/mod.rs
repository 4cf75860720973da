//! All-different, and the permutations built on it.

mod channel;
mod circuit;
mod hall_intervals;
mod inverse;
mod matching;
mod permutation;
mod value;

use std::sync::Arc;

use csp_core::{Builder, Constraint, Form, IntVar, ModelError, Priority, Rewrite, Strength};

use crate::Vars;
pub use circuit::circuit;
pub use inverse::inverse;

/// Edges are faster than a propagator, but their number grows with the square of this.
const MOST_AS_EDGES: usize = 48;
/// Edges between wider domains don't merge, and a propagator that skips the fixed variables soon does better.
const MOST_WIDE_AS_EDGES: usize = 12;

/// No two of `vars` are equal. It offers all three strengths, and usually has [`Strength::Value`].
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let seats = model.int_vars(4, 1..=4);
/// model.post(all_different(&seats));
/// assert_eq!(Solver::new(&model).count()?.count, 24);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn all_different<X: Vars>(vars: X) -> impl Constraint + use<X> {
    AllDifferent { vars: vars.into_vars(), is_permutation: false }
}

/// [`all_different`], for variables that have just as many values between them, as in a row of a Sudoku. Up to 64 of
/// those, it usually has [`Strength::Domain`], which then costs little.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let [x, y, z] = [2, 2, 3].map(|most| model.int_var(1..=most));
/// model.post(permutation([x, y, z]));
/// assert_eq!(Solver::new(&model).propagate(&[z])?.domains, Some(vec![[3].into()]));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn permutation<X: Vars>(vars: X) -> impl Constraint + use<X> {
    AllDifferent { vars: vars.into_vars(), is_permutation: true }
}

struct AllDifferent {
    vars: Vec<IntVar>,
    is_permutation: bool,
}

fn has_repeat(values: impl Iterator<Item = i64>) -> bool {
    let mut values: smallvec::SmallVec<[i64; 32]> = values.collect();
    values.sort_unstable();
    values.windows(2).any(|pair| pair[0] == pair[1])
}

impl Constraint for AllDifferent {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        !has_repeat(values.iter().copied())
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        has_repeat(values.iter().flatten().copied())
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let vars = &self.vars;
        if self.is_permutation && to.strength().is_none() && permutation::try_post(vars, Priority::Linear, to)
        {
            return Ok(());
        }
        let is_small = |&x: &IntVar| to.max(x) - to.min(x) < 32;
        if vars.len() <= if vars.iter().all(is_small) { MOST_AS_EDGES } else { MOST_WIDE_AS_EDGES } {
            vars.iter().enumerate().for_each(|(at, &x)| vars[..at].iter().for_each(|&y| to.not_equal(y, x)));
        } else if vars.iter().collect::<std::collections::HashSet<_>>().len() < vars.len() {
            to.clause([]);
        } else {
            value::post(vars, to);
        }
        match to.strength() {
            _ if vars.len() < 3 => {}
            Some(Strength::Bounds) => hall_intervals::post(vars, to),
            Some(Strength::Domain) if !permutation::try_post(vars, Priority::Quadratic, to) => {
                matching::post(vars, to);
            }
            _ => {}
        }
        if to.is_learning() && to.strength() != Some(Strength::Value) && vars.len() > 2 {
            post_every_value_is_taken(vars, to);
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::AllDifferent(&self.vars)
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { vars: by.vars(&self.vars), ..*self }))
    }
}

/// In a permutation each value has a taker. As clauses, that gives learning the dual view of the problem.
fn post_every_value_is_taken(vars: &[IntVar], to: &mut Builder) {
    let (least, greatest) =
        vars.iter().fold((i64::MAX, i64::MIN), |(low, high), &x| (low.min(to.min(x)), high.max(to.max(x))));
    if greatest - least + 1 < vars.len() as i64 {
        to.clause([]);
    } else if greatest - least + 1 == vars.len() as i64 && vars.len() <= 256 {
        (least..=greatest).for_each(|value| to.clause(vars.iter().map(|x| x.equals(value))));
    }
}
