//! The propagator of a constraint that has only a definition: it tries values.

use std::sync::Arc;

use crate::{
    Conflict, Constraint, Context, Domains, Event, IntVar, Priority, Propagator, Status, Strength,
    Subscriptions, Unexplained,
};

/// A run tries at most this many assignments; with more left, it waits for the domains to shrink.
const MOST_TRIALS: u64 = 1 << 16;

pub(crate) struct ByDefinition {
    constraint: Arc<dyn Constraint>,
    scope: Vec<IntVar>,
    /// Each variable of the scope once, without its sign and offset.
    vars: Vec<IntVar>,
    seeks_supports: bool,
    partial: Vec<Option<i64>>,
}

impl ByDefinition {
    pub(crate) fn new(constraint: Arc<dyn Constraint>, strength: Option<Strength>) -> Self {
        let scope = constraint.scope();
        let mut vars: Vec<IntVar> = scope.iter().map(|x| x.parts().1).collect();
        vars.sort_by_key(|x| x.index());
        vars.dedup();
        Self {
            constraint,
            scope,
            vars,
            seeks_supports: strength > Some(Strength::Value),
            partial: Vec::new(),
        }
    }

    /// Whether `var = value` breaks nothing, and extends over `rest`.
    fn extends(&mut self, var: IntVar, value: i64, rest: &[IntVar], domains: &Domains) -> bool {
        write_value(&mut self.partial, &self.scope, var, Some(value));
        let extends = !self.constraint.is_broken(&self.partial)
            && rest.split_first().is_none_or(|(&next, rest)| {
                domains.values(next).any(|value| self.extends(next, value, rest, domains))
            });
        write_value(&mut self.partial, &self.scope, var, None);
        extends
    }
}

impl Propagator for ByDefinition {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.vars, if self.seeks_supports { Event::Domain } else { Event::Fixed });
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        self.partial.clear();
        self.partial.extend(self.scope.iter().map(|&x| cx.value(x)));
        if self.constraint.is_broken(&self.partial) {
            return Err(cx.fail(Unexplained));
        }
        let mut open: smallvec::SmallVec<[IntVar; 8]> =
            self.vars.iter().copied().filter(|&x| !cx.is_fixed(x)).collect();
        let assignments = open.iter().fold(1u64, |product, &x| product.saturating_mul(cx.size(x)));
        let is_exhaustive = assignments <= MOST_TRIALS && (self.seeks_supports || open.len() <= 1);
        for _ in 0..open.len() {
            let (x, others) = (open[0], if is_exhaustive { &open[1..] } else { &[] });
            if cx.size(x) <= MOST_TRIALS {
                cx.charge(if is_exhaustive { assignments } else { cx.size(x) } as usize * self.scope.len());
                cx.retain(x, |domains, value| self.extends(x, value, others, domains), |_| Unexplained)?;
            }
            open.rotate_left(1);
        }
        Ok(if is_exhaustive && open.len() <= 1 { Status::Entailed } else { Status::Again })
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}

/// Gives the plain variable `var` a value wherever it occurs in `scope`.
pub(crate) fn write_value(values: &mut [Option<i64>], scope: &[IntVar], var: IntVar, value: Option<i64>) {
    for (slot, x) in values.iter_mut().zip(scope).filter(|(_, x)| x.index() == var.index()) {
        *slot = value.map(|value| x.side.orient(value) + x.offset);
    }
}
