//! The changes that wake a propagator.

use smallvec::SmallVec;

use crate::{Atom, IntVar};

/// A kind of change to a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// One value is left.
    Fixed,
    /// The minimum rose.
    Min,
    /// The maximum fell.
    Max,
    /// Either bound moved.
    Bounds,
    /// Any value went.
    Domain,
}

/// If `when` holds, the sum of two or three `terms` is at most `limit`.
#[derive(Debug)]
pub(crate) struct ShortSum {
    pub(crate) when: Atom,
    pub(crate) terms: SmallVec<[(i64, IntVar); 3]>,
    pub(crate) limit: i64,
}

pub(crate) const UNTAGGED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    Change(IntVar, Event),
    Holds(Atom),
}

/// Collects what wakes one propagator.
#[derive(Debug, Default)]
pub struct Subscriptions {
    pub(crate) triggers: Vec<(Trigger, u32)>,
    pub(crate) short_sum: Option<ShortSum>,
}

impl Subscriptions {
    /// Wakes the propagator when `event` happens to `x`.
    pub fn watch(&mut self, x: IntVar, event: Event) {
        self.triggers.push((Trigger::Change(x, event), UNTAGGED));
    }

    /// Watches each of `vars`.
    pub fn watch_all(&mut self, vars: &[IntVar], event: Event) {
        vars.iter().for_each(|&x| self.watch(x, event));
    }

    /// Wakes the propagator when `atom` becomes true.
    pub fn watch_atom(&mut self, atom: Atom) {
        self.triggers.push((Trigger::Holds(atom), UNTAGGED));
    }

    /// Like [`watch`](Self::watch), and reports `tag` through [`Context::next_changed`](crate::Context::next_changed).
    pub fn watch_tagged(&mut self, x: IntVar, event: Event, tag: usize) {
        self.triggers.push((Trigger::Change(x, event), tag as u32));
    }

    /// Like [`watch_atom`](Self::watch_atom), and reports `tag`.
    pub fn watch_atom_tagged(&mut self, atom: Atom, tag: usize) {
        self.triggers.push((Trigger::Holds(atom), tag as u32));
    }

    /// All that a propagator needs which only enforces that, if `when` holds, the sum of `terms` is at most `limit`.
    /// The coefficients are positive, and no variable occurs twice. The engine may skip a run that would change nothing.
    pub fn watch_sum(&mut self, when: Atom, terms: impl IntoIterator<Item = (i64, IntVar)>, limit: i64) {
        let terms: SmallVec<_> = terms.into_iter().collect();
        terms.iter().for_each(|&(_, x)| self.watch(x, Event::Min));
        self.watch_atom(when);
        self.short_sum = (terms.len() <= 3).then_some(ShortSum { when, terms, limit });
    }

    /// The variable of each subscription.
    pub(crate) fn vars(&self) -> impl Iterator<Item = usize> + '_ {
        self.triggers.iter().map(|(trigger, _)| match trigger {
            Trigger::Change(x, _) => x.index(),
            Trigger::Holds(atom) => atom.side.var(),
        })
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = u32> + '_ {
        self.triggers.iter().rev().map(|entry| entry.1).filter(|&tag| tag != UNTAGGED)
    }
}
