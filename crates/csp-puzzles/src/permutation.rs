//! All-different over as many values as variables, where each value must also have a taker.

use std::hint::select_unpredictable;

use csp_constraints::all_different;
use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Propagator, Status, Subscriptions,
    Unexplained,
};

/// `vars`, whose domains lie within the `vars.len()` values from `least`, take each of them once.
#[derive(Clone)]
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

    /// A strength that the user names means that of all-different, whose form under learning has reasons.
    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        if to.strength().is_some() || to.is_learning() || self.vars.len() > 64 {
            return to.post(all_different(&self.vars));
        }
        to.add(Singles { of: self.clone(), sets: vec![(0, 0); self.vars.len()] });
        Ok(())
    }
}

/// What Sudoku players call naked and hidden singles, with a bit for each value.
struct Singles {
    of: Permutation,
    /// For each variable, its values as read, and those that are kept.
    sets: Vec<(u64, u64)>,
}

/// The set if it has one value at most, and else none. Which it is can't be predicted, so there is no branch.
fn if_single(values: u64) -> u64 {
    select_unpredictable(values & values.wrapping_sub(1) == 0, values, 0)
}

impl Propagator for Singles {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.of.vars, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Permutation { ref vars, least } = self.of;
        for (set, &x) in self.sets.iter_mut().zip(vars) {
            let values = cx.bits(x, least);
            *set = (values, values);
        }
        let (all, mut changed) = (u64::MAX >> (64 - vars.len()), 0u64);
        let status = loop {
            let (mut taken, mut clash, mut once, mut twice) = (0, 0, 0, 0);
            for &(_, kept) in &self.sets {
                let fixed = if_single(kept);
                clash |= taken & fixed | u64::from(kept == 0);
                taken |= fixed;
                twice |= once & kept;
                once |= kept;
            }
            let hidden = once & !twice & !taken;
            if clash != 0 || once != all {
                return Err(cx.fail(Unexplained));
            } else if twice & taken | hidden == 0 {
                break if taken == all { Status::Entailed } else { Status::Fixpoint };
            }
            for (at, (read, kept)) in self.sets.iter_mut().enumerate() {
                // The only place for two values is no place for either.
                let needed = *kept & hidden;
                *kept =
                    select_unpredictable(needed != 0, if_single(needed), *kept & !taken | if_single(*kept));
                changed |= u64::from(read != kept) << at;
            }
        };
        while changed != 0 {
            let at = changed.trailing_zeros() as usize;
            cx.remove_bits(vars[at], least, self.sets[at].0 & !self.sets[at].1, |_| Unexplained)?;
            changed &= changed - 1;
        }
        Ok(status)
    }
}

#[cfg(test)]
mod tests {
    use csp_core::{Model, Solver};
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_has_the_solutions_of_all_different() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        for n in (1..=6).cycle().take(600) {
            let mut model = Model::new();
            let mut domain = || (3..3 + n).filter(|_| rng.random_ratio(3, 4)).collect::<csp_core::ValueSet>();
            let vars: Vec<_> = (0..n).map(|_| model.int_var(domain())).collect();
            let mut plain = model.clone();
            plain.post(all_different(&vars));
            model.post(Permutation { vars, least: 3 });
            let [found, expected] =
                [model, plain].map(|model| Vec::from_iter(Solver::new(&model).solutions().unwrap()));
            assert_eq!(found, expected);
        }
    }
}
