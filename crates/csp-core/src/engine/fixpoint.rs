//! The fixpoint loop: pass on each change to a domain, cheapest consequences first, until nothing changes.
//!
//! Clauses come first, then the edges that stand for `x != y` and `x <= y`, and only then one propagator from the queue
//! (Schulte and Stuckey, 2008). `LEARN` says, at compile time, whether each change is recorded with its reason.

use super::creep::CreepWatch;
use super::{Culprit, Engine};
use crate::Conflict;

impl Engine {
    /// Propagates until nothing changes, or a domain is empty.
    #[inline]
    fn propagate<const LEARN: bool>(&mut self) -> Result<(), Conflict> {
        let mut creep = CreepWatch::new(self);
        loop {
            if self.state.work >= self.next_poll.get() {
                self.poll()?;
                creep.check(self)?;
            }
            let Self { state, edges, clauses, agenda, .. } = self;
            let step = if let Err(clause) = clauses.propagate::<LEARN>(state) {
                Err(Culprit::Clause(clause))
            } else if let Some(var) = state.fixed.pop() {
                edges.follow_fixed::<LEARN>(var, state).map_err(Culprit::Edge)
            } else if let Some(side) = state.raised.pop_front() {
                edges.follow_raised::<LEARN>(side, state).map_err(Culprit::Edge)
            } else if let Some(ticket) = agenda.next_to_run(state, clauses.visited) {
                self.propagations += 1;
                let culprit = Culprit::Constraint(Some(ticket.constraint));
                agenda.run::<LEARN>(ticket.propagator, state).map_err(|_| culprit)
            } else {
                return Ok(());
            };
            if let Err(culprit) = step {
                return Err(self.blame(culprit));
            }
        }
    }

    /// Runs the loop above, and leaves the queues empty either way.
    #[inline]
    pub(crate) fn fixpoint(&mut self) -> Result<(), Conflict> {
        if self.is_refuted || self.stop.is_some() {
            return Err(Conflict(()));
        }
        let mut result = match self.is_learning {
            _ if self.log.is_some() => self.propagate_logged(),
            true => self.propagate::<true>(),
            false => self.propagate::<false>(),
        };
        if result.is_ok() && std::mem::take(&mut self.is_fresh) {
            result = self.look_for_cycles();
        }
        result.inspect_err(|_| self.abandon())
    }
}
