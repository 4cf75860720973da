//! All-different over as many values as variables, where each value must also have a taker.

use csp_constraints::all_different;
use csp_core::ones;
use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Propagator, Status, Subscriptions,
    Unexplained,
};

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

    /// A strength that the user names means that of all-different, whose form under learning has reasons.
    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        if to.strength().is_some() || to.is_learning() || self.vars.len() > 64 {
            return to.post(all_different(&self.vars));
        }
        to.add(Matching {
            least: self.least,
            takers: self.vars.clone(),
            domains: vec![0; self.vars.len()],
            unmatched: Vec::new(),
        });
        Ok(())
    }
}

/// Domain consistency by matching (Régin, 1994), with a bit for each value. As no value is spare, a variable keeps
/// just the values in the strongly connected component of its match.
struct Matching {
    least: i64,
    /// For each value, the variable matched to it. Backtracking only widens domains, so the matching stays good.
    takers: Vec<IntVar>,
    /// The domain of each taker.
    domains: Vec<u64>,
    unmatched: Vec<(IntVar, u64)>,
}

impl Matching {
    /// Gives `x` a value of its `domain` that is `free`, or whose taker can move on. If it fails, nothing has moved.
    fn augment(&mut self, x: IntVar, domain: u64, free: &mut u64, unseen: &mut u64) -> bool {
        let options = domain & *unseen;
        *unseen &= !options;
        let found = ones(options & *free).next().or_else(|| {
            ones(options).find(|&value| self.augment(self.takers[value], self.domains[value], free, unseen))
        });
        let Some(value) = found else { return false };
        (self.takers[value], self.domains[value]) = (x, domain);
        *free &= !(1 << value);
        true
    }

    /// The values of `among` that `start` reaches and is reached from, where a value leads to its taker's others.
    fn component(&self, start: usize, among: u64) -> u64 {
        let (mut reached, mut done) = (1u64 << start, 0);
        while reached != done && reached != among {
            let value = (reached & !done).trailing_zeros() as usize;
            done |= 1 << value;
            reached |= self.domains[value] & among;
        }
        let (mut reaching, mut before) = (1 << start, 0);
        while reaching != before && reaching != reached {
            before = reaching;
            for value in ones(reached & !reaching) {
                reaching |= u64::from(self.domains[value] & reaching != 0) << value;
            }
        }
        reaching
    }
}

impl Propagator for Matching {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.takers, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut free = 0;
        for (value, (domain, &x)) in self.domains.iter_mut().zip(&self.takers).enumerate() {
            *domain = cx.bits(x, self.least);
            free |= !*domain & 1 << value;
        }
        self.unmatched.extend(ones(free).map(|value| (self.takers[value], self.domains[value])));
        while let Some(&(x, domain)) = self.unmatched.last() {
            if !self.augment(x, domain, &mut free, &mut { u64::MAX }) {
                // Each variable keeps a place, from which the next run starts.
                ones(free).zip(self.unmatched.drain(..)).for_each(|(value, (x, _))| self.takers[value] = x);
                return Err(cx.fail(Unexplained));
            }
            self.unmatched.pop();
        }
        let mut open = 0;
        for (value, &domain) in self.domains.iter().enumerate() {
            open |= u64::from(domain != 1 << value) << value;
        }
        let status = if open == 0 { Status::Entailed } else { Status::Fixpoint };
        while let Some(start) = ones(open).next() {
            let component = self.component(start, open);
            for value in ones(component).filter(|&value| self.domains[value] & !component != 0) {
                cx.remove_bits(self.takers[value], self.least, self.domains[value] & !component, |_| {
                    Unexplained
                })?;
            }
            open &= !component;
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
    fn it_prunes_as_all_different_does_at_domain_strength() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        for n in (1..=6).cycle().take(600) {
            let mut model = Model::new();
            let mut domain = || (3..3 + n).filter(|_| rng.random_ratio(3, 4)).collect::<csp_core::ValueSet>();
            let vars: Vec<_> = (0..n).map(|_| model.int_var(domain())).collect();
            let mut plain = model.clone();
            plain.post(csp_constraints::with_strength(csp_core::Strength::Domain, all_different(&vars)));
            model.post(Permutation { vars, least: 3 });
            let [found, expected] = [model, plain].map(|model| {
                let mut search = Solver::new(&model).solutions().unwrap();
                (Vec::from_iter(&mut search), search.finish().stats.nodes)
            });
            assert_eq!(found, expected);
        }
    }
}
