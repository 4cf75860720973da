//! A propagation policy and a queue order.

use csp_core::{Conflict, ConstraintId, Node, PropagationPolicy, QueueOrder, SearchEvent, Step, Ticket};

/// Each constraint at its usual strength; but for a few nodes after a failure, singleton consistency on the
/// variables of the constraint that failed. Failures come in clusters, so that is where strength pays (after
/// Stergiou, 2008).
#[derive(Clone, Debug)]
pub struct Adaptive {
    window: u64,
    /// The constraint that failed last, and for how many more nodes it is watched.
    alert: Option<(ConstraintId, u64)>,
}

impl Adaptive {
    /// A wider domain is left alone.
    const WIDEST_TRIED: u64 = 1 << 10;

    /// Stays strong for `window` nodes after a failure. The default is 4.
    pub fn new(window: u64) -> Self {
        Self { window, alert: None }
    }
}

impl Default for Adaptive {
    fn default() -> Self {
        Self::new(4)
    }
}

impl PropagationPolicy for Adaptive {
    fn propagate(&mut self, step: &mut Step) -> Result<(), Conflict> {
        step.fixpoint()?;
        let Some((constraint, left @ 1..)) = self.alert else { return Ok(()) };
        self.alert = Some((constraint, left - 1));
        let model = step.node().model().clone();
        for &x in model.scope(constraint) {
            let mut next = (step.node().size(x) <= Self::WIDEST_TRIED).then(|| step.node().min(x));
            while let Some(value) = next.filter(|_| !step.node().is_fixed(x)) {
                step.shave(x.equals(value))?;
                next = step.node().next_value(x, value);
            }
        }
        Ok(())
    }

    fn notify(&mut self, event: &SearchEvent, _: &Node) {
        if let SearchEvent::Failed { constraint: Some(constraint), .. } = *event {
            self.alert = Some((constraint, self.window));
        }
    }
}

/// The newest propagator first: a stack (Wallace and Freuder, 1992).
#[derive(Clone, Debug, Default)]
pub struct Lifo(Vec<Ticket>);

impl QueueOrder for Lifo {
    fn push(&mut self, ticket: Ticket) {
        self.0.push(ticket);
    }

    fn pop(&mut self) -> Option<Ticket> {
        self.0.pop()
    }
}
