//! All-different at domain strength, where there are just as many values as variables, and they fit one word.

use csp_core::{
    Builder, Conflict, Context, Event, IntVar, Priority, Propagator, Status, Subscriptions, Unexplained, ones,
};

/// Posts the propagator if it fits, and says whether it does. It gives no reasons, so learning takes the general one.
pub(super) fn try_post(vars: &[IntVar], priority: Priority, to: &mut Builder) -> bool {
    let least = vars.iter().map(|&x| to.min(x)).min().unwrap_or(0);
    let is_tight =
        (1..=64).contains(&vars.len()) && vars.iter().all(|&x| to.max(x) - least < vars.len() as i64);
    let is_repeated =
        |at: usize| !to.is_fixed(vars[at]) && vars[..at].iter().any(|x| x.index() == vars[at].index());
    let fits = is_tight && !to.is_learning() && !(0..vars.len()).any(is_repeated);
    if fits {
        to.add(Matching {
            least,
            priority,
            takers: vars.to_vec(),
            domains: vec![0; vars.len()],
            unmatched: Vec::new(),
        });
    }
    fits
}

/// Domain consistency by matching (Régin, 1994), with a bit for each value. As no value is spare, a variable keeps
/// just the values in the strongly connected component of its match.
struct Matching {
    least: i64,
    priority: Priority,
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

    fn priority(&self) -> Priority {
        self.priority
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
