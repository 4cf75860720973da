//! Domain consistency for an equation. It runs beside the bounds propagator, once the domains are small enough.

use csp_core::{
    Conflict, Context, Domains, Event, IntVar, MAX_VALUE, Priority, Propagator, Status, Subscriptions,
    because,
};
use smallvec::SmallVec;

use super::terms::{Term, Terms};
use crate::supports::{Supports, is_narrow};

/// A run that would take more steps than this waits for the domains to shrink.
const MOST_STEPS: u64 = 1 << 18;

pub(super) struct DomainEquation {
    terms: Terms<i64>,
    supports: Vec<Supports>,
    /// The partial sums that the first few open terms can make, for each number of them.
    sums: Vec<Vec<i64>>,
}

impl DomainEquation {
    pub(super) fn new(terms: Terms<i64>) -> Self {
        let count = terms.list.len();
        Self {
            terms,
            supports: (0..count).map(|_| Supports::default()).collect(),
            sums: vec![Vec::new(); count],
        }
    }

    /// The usual case, `a * x + y + z == total`: for each value of `x`, compares `y` and `z` a word at a time.
    fn mark_by_words(&mut self, domains: &Domains, [first, y, z]: [Term<i64>; 3], total: i64) {
        for value in domains.values(first.x) {
            let rest = (total - first.coefficient * value).clamp(-2 * MAX_VALUE, 2 * MAX_VALUE);
            if self.supports[1].add_common(domains, y.x, rest - z.x) {
                self.supports[2].add_common(domains, z.x, rest - y.x);
                self.supports[0].add(value);
            }
        }
    }

    /// Any other case, by dynamic programming over partial sums (Trick, 2003). Returns the steps taken.
    fn mark_by_sums(&mut self, domains: &Domains, open: &[Term<i64>], total: i64) -> Option<u64> {
        let (last, leading) = open.split_last()?;
        let mut steps = 0;
        self.sums[0].clear();
        self.sums[0].push(0);
        for (at, term) in leading.iter().enumerate() {
            let [sums, next] = self.sums.get_disjoint_mut([at, at + 1]).ok()?;
            steps = Some(steps + sums.len() as u64 * domains.size(term.x))
                .filter(|&steps| steps <= MOST_STEPS)?;
            next.clear();
            next.extend(
                domains
                    .values(term.x)
                    .flat_map(|value| sums.iter().map(move |sum| sum + term.coefficient * value)),
            );
            next.sort_unstable();
            next.dedup();
        }
        self.sums[leading.len()].retain(|sum| {
            let value = last.steps(total - sum);
            let completes = value * last.coefficient == total - sum && domains.contains(last.x, value);
            completes.then(|| self.supports[leading.len()].add(value)).is_some()
        });
        for (at, term) in leading.iter().enumerate().rev() {
            let [sums, next] = self.sums.get_disjoint_mut([at, at + 1]).ok()?;
            sums.retain(|sum| {
                let leading_on = domains
                    .values(term.x)
                    .filter(|value| next.binary_search(&(sum + term.coefficient * value)).is_ok());
                leading_on.map(|value| self.supports[at].add(value)).count() > 0
            });
        }
        Some(steps)
    }
}

impl Propagator for DomainEquation {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.terms.list.iter().for_each(|term| to.watch(term.x, Event::Domain));
        to.watch_atom(self.terms.when);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut total, mut open) = (self.terms.constant, SmallVec::<[Term<i64>; 4]>::new());
        for &term in &self.terms.list {
            match cx.value(term.x) {
                Some(value) => total -= term.coefficient * value,
                None => open.push(term),
            }
        }
        if open.len() < 2 || !cx.holds(self.terms.when) || !open.iter().all(|term| is_narrow(cx, term.x)) {
            return Ok(Status::Fixpoint);
        }
        open.sort_unstable_by_key(|term| (term.coefficient == 1, cx.size(term.x)));
        if let [_, Term { coefficient: 1, .. }] = open[..] {
            open.insert(1, Term { coefficient: 1, x: IntVar::constant(0) });
        }
        self.supports.resize_with(self.supports.len().max(3), Supports::default);
        open.iter().zip(&mut self.supports).for_each(|(term, supports)| supports.reset(cx, term.x));
        let steps = match open[..] {
            [first, y, z] if y.coefficient == 1 => {
                self.mark_by_words(cx, [first, y, z], total);
                Some(cx.size(first.x) * (1 + cx.size(z.x) / 64))
            }
            _ => self.mark_by_sums(cx, &open, total),
        };
        cx.charge(10 * steps.unwrap_or(MOST_STEPS) as usize);
        for (term, supports) in open.iter().zip(&self.supports).filter(|_| steps.is_some()) {
            let (terms, x) = (&self.terms, term.x);
            supports.prune(cx, x, |_| {
                because(move |why| {
                    terms.list.iter().filter(|other| other.x != x).for_each(|other| why.push_domain(other.x));
                    why.push(terms.when);
                })
            })?;
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        if self.terms.list.len() <= 3 { Priority::Linear } else { Priority::Expensive }
    }
}
