//! `sum != constant`, which can prune only when one variable is left.

use csp_core::{Conflict, Context, Event, IntVar, Propagator, Status, Subscriptions, Why, because};

use super::terms::{Number, Terms};

pub(super) struct NotEqualSum<N>(pub(super) Terms<N>);

impl<N: Number> NotEqualSum<N> {
    fn push_values(&self, why: &mut Why, except: Option<IntVar>) {
        self.0.list.iter().filter(|term| Some(term.x) != except).for_each(|term| why.push_bounds(term.x));
    }
}

impl<N: Number> Propagator for NotEqualSum<N> {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.0.list.iter().for_each(|term| to.watch(term.x, Event::Fixed));
        to.watch_atom(self.0.when);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut rest, mut open, when) = (self.0.constant, None, self.0.when);
        for term in &self.0.list {
            match cx.value(term.x) {
                Some(value) => rest -= term.coefficient * value.into(),
                None if open.replace(term).is_some() => return Ok(Status::Fixpoint),
                None => {}
            }
        }
        match open {
            None if rest.is_zero() => cx.infer(!when, because(|why| self.push_values(why, None)))?,
            Some(_) if !cx.holds(when) => return Ok(Status::Fixpoint),
            Some(term) if rest.is_multiple_of(&term.coefficient) => {
                let reason = because(|why| {
                    self.push_values(why, Some(term.x));
                    why.push(when);
                });
                cx.remove(term.x, i64::try_from(term.steps(rest).into()).unwrap_or(i64::MAX), reason)?;
            }
            _ => {}
        }
        Ok(Status::Entailed)
    }
}
