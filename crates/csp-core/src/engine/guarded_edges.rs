//! An edge that holds only under a condition is a propagator, since the kernel's edges have no guards.

use crate::{Conflict, Context, Event, IntVar, Priority, Propagator, Relaxation, Status, Subscriptions};

/// A not-equal edge under a guard.
pub(super) struct Differ(pub(super) IntVar, pub(super) IntVar);

impl Propagator for Differ {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.0, self.1], Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        for (x, y) in [(self.0, self.1), (self.1, self.0)] {
            if let Some(value) = cx.value(x) {
                cx.remove(y, value, [x.equals(value)])?;
                return Ok(Status::Entailed);
            }
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }
}

/// A precedence edge under a guard.
pub(super) struct Precede(pub(super) IntVar, pub(super) IntVar);

impl Propagator for Precede {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.0, -self.1], Event::Min);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        for (x, y) in [(self.0, self.1), (-self.1, -self.0)] {
            cx.set_min(y, cx.min(x), [x.at_least(cx.min(x))])?;
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }

    fn relax(&self, to: &mut Relaxation) {
        to.less_equal(self.0, self.1);
    }
}
