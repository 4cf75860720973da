//! Comparisons of two variables under a condition: the commonest constraints of a flattened model.

use csp_core::{
    Atom, Conflict, Context, Event, IntVar, Lazy, Priority, Propagator, Relaxation, Status, Strength,
    Subscriptions, Why, because,
};

use crate::supports::{equate, explain_disjoint};

/// `when -> x <= y`
pub(super) struct Precedes {
    pub(super) x: IntVar,
    pub(super) y: IntVar,
    pub(super) when: Atom,
}

impl Propagator for Precedes {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_sum(self.when, [(1, self.x), (1, -self.y)], 0);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self { x, y, when } = *self;
        if cx.holds(when) {
            cx.set_min(y, cx.min(x), Lazy(0))?;
            cx.set_max(x, cx.max(y), Lazy(1))?;
        } else if cx.holds(!when) {
            return Ok(Status::Entailed);
        } else if cx.min(x) > cx.max(y) {
            cx.infer(!when, because(|why| explain_disjoint(why, y, x)))?;
            return Ok(Status::Entailed);
        }
        Ok(if cx.max(x) <= cx.min(y) { Status::Entailed } else { Status::Fixpoint })
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        why.push(if data == 0 {
            self.x.at_least(atom.value_for(self.y))
        } else {
            self.y.at_most(atom.value_for(self.x))
        });
        why.push(self.when);
    }

    fn relax(&self, to: &mut Relaxation) {
        if to.holds(self.when) {
            to.less_equal(self.x, self.y);
        }
    }
}

/// `equal -> x == y`, and `different -> x != y`.
pub(super) struct Equality {
    x: IntVar,
    y: IntVar,
    equal: Atom,
    different: Atom,
    by_value: bool,
}

impl Equality {
    pub(super) fn new(
        x: IntVar,
        y: IntVar,
        equal: Atom,
        different: Atom,
        strength: Option<Strength>,
    ) -> Self {
        Self { x, y, equal, different, by_value: strength != Some(Strength::Bounds) }
    }
}

impl Propagator for Equality {
    fn subscribe(&self, to: &mut Subscriptions) {
        let event = if self.by_value { Event::Domain } else { Event::Bounds };
        to.watch_all(&[self.x, self.y], if self.equal == Atom::FALSE { Event::Fixed } else { event });
        to.watch_atom(self.equal);
        to.watch_atom(self.different);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self { x, y, equal, different, by_value } = *self;
        let fixed = cx.value(x).map(|value| (x, y, value)).or_else(|| cx.value(y).map(|value| (y, x, value)));
        let are_apart = match fixed {
            Some((_, other, value)) => !cx.contains(other, value),
            None => cx.max(x) < cx.min(y) || cx.max(y) < cx.min(x),
        };
        if are_apart {
            cx.infer(!equal, because(|why| explain_disjoint(why, x, y)))?;
            return Ok(Status::Entailed);
        }
        match fixed {
            Some((known, other, value)) if cx.is_fixed(other) => {
                cx.infer(!different, [known.equals(value), other.equals(value)])?
            }
            Some((known, other, value)) if cx.holds(different) => {
                cx.remove(other, value, [different, known.equals(value)])?
            }
            _ if cx.holds(equal) => equate(cx, x, y, equal, by_value)?,
            _ => return Ok(Status::Fixpoint),
        }
        // What the other condition asks is settled by the next run, unless it is off.
        let is_done = fixed.is_some()
            && cx.holds(if cx.value(x) == cx.value(y) && cx.is_fixed(x) { !different } else { !equal });
        Ok(if is_done { Status::Entailed } else { Status::Again })
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }

    fn relax(&self, to: &mut Relaxation) {
        if to.holds(self.equal) {
            to.less_equal(self.x, self.y);
            to.less_equal(self.y, self.x);
        }
    }
}
