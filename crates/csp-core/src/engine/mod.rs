//! The propagation engine: it applies a decision and runs everything that it wakes, until nothing changes.

mod agenda;
mod assemble;
mod builder;
mod clauses;
mod creep;
mod edges;
mod explain;
mod guarded_edges;
mod levels;
mod probe;
mod queue;

use crate::Stop;
use crate::state::POLL_INTERVAL;
use crate::state::{Cause, State};
use crate::{Atom, Conflict, ConstraintId, Model};
use agenda::Agenda;
pub(crate) use assemble::Setup;
pub use builder::Builder;
pub(crate) use clauses::{Clauses, Quality};
use creep::CreepWatch;
use edges::{Edges, FailedEdge};
pub(crate) use levels::{Ledger, Levels};
pub use probe::{Failure, Inference, Probe};
pub use queue::{CheapestFirst, Fifo, QueueOrder, Ticket};

/// The most inferences that learning records on one branch, about 400 MB.
const LONGEST_LOG: usize = 1 << 23;

/// What caused the last conflict, in the form that was cheapest to note.
#[derive(Clone, Copy, Debug)]
enum Culprit {
    Constraint(Option<ConstraintId>),
    Clause(u32),
    Edge(FailedEdge),
}

pub(crate) struct Engine {
    pub(crate) model: Model,
    pub(crate) state: State,
    pub(crate) clauses: Clauses,
    edges: Edges,
    agenda: Agenda,
    culprit: Culprit,
    pub(crate) is_learning: bool,
    /// Set for good by a conflict at the root.
    pub(crate) is_refuted: bool,
    /// Literals below this number were made by the model, and are never recycled.
    pub(crate) model_literals: usize,
    /// A rough measure of the model, in the units of work.
    pub(crate) size: u64,
    /// Set when a limit cut propagation short. The `Conflict` that comes with it refutes nothing.
    pub(crate) stop: Option<Stop>,
    next_poll: std::cell::Cell<u64>,
    is_fresh: bool,
    pub(crate) propagations: u64,
}

impl Engine {
    /// Propagates until nothing changes.
    #[inline]
    pub(crate) fn fixpoint(&mut self) -> Result<(), Conflict> {
        if self.is_refuted || self.stop.is_some() {
            return Err(Conflict(()));
        }
        let result = if self.is_learning { self.run::<true>() } else { self.run::<false>() };
        let result = if result.is_ok() && std::mem::take(&mut self.is_fresh) {
            self.look_for_cycles()
        } else {
            result
        };
        result.inspect_err(|_| self.abandon())
    }

    #[inline]
    fn run<const LEARN: bool>(&mut self) -> Result<(), Conflict> {
        let mut creep = CreepWatch::new(self);
        loop {
            if self.state.work >= self.next_poll.get() {
                self.poll()?;
                creep.check(self)?;
            }
            let Self { state, edges, clauses, .. } = self;
            if let Err(clause) = clauses.propagate::<LEARN>(state) {
                return Err(self.blame(Culprit::Clause(clause)));
            }
            let followed = if let Some(var) = state.fixed.pop() {
                edges.follow_fixed::<LEARN>(var, state)
            } else if let Some(side) = state.raised.pop_front() {
                edges.follow_raised::<LEARN>(side, state)
            } else {
                if !state.changed.is_empty() || self.agenda.announced < clauses.visited {
                    self.agenda.wake(state);
                }
                let Some(ticket) = self.agenda.queue.pop() else { return Ok(()) };
                self.propagations += 1;
                if self.agenda.run::<LEARN>(ticket.propagator, state).is_err() {
                    return Err(self.blame(Culprit::Constraint(Some(ticket.constraint))));
                }
                Ok(())
            };
            followed.map_err(|edge| self.blame(Culprit::Edge(edge)))?;
        }
    }

    /// Checks the limits, if enough work has been done since the last time.
    #[cold]
    pub(crate) fn poll(&mut self) -> Result<(), Conflict> {
        if self.state.work >= self.next_poll.get() {
            self.next_poll.set(self.state.work + POLL_INTERVAL);
            self.stop = self
                .state
                .limits
                .reached()
                .or((self.state.log.entries.len() > LONGEST_LOG).then_some(Stop::MemoryLimit));
        }
        if self.stop.is_some() { Err(Conflict(())) } else { Ok(()) }
    }

    /// Whether a limit has been reached. If so, the next propagation ends the search.
    pub(crate) fn is_due_to_stop(&self) -> bool {
        self.state.limits.reached().inspect(|_| self.next_poll.set(0)).is_some()
    }

    #[inline]
    fn blame(&mut self, culprit: Culprit) -> Conflict {
        self.culprit = culprit;
        Conflict(())
    }

    /// Fails the node on behalf of a constraint, or of none.
    pub(crate) fn fail(&mut self, constraint: Option<ConstraintId>) -> Conflict {
        self.abandon();
        self.blame(Culprit::Constraint(constraint))
    }

    #[inline]
    fn abandon(&mut self) {
        self.state.drop_pending();
        self.agenda.clear();
        self.is_refuted |= self.state.level() == 0 && self.stop.is_none();
    }

    /// The constraint behind the last conflict. Decisions, bounds on the objective and nogoods have none.
    pub(crate) fn culprit(&self) -> Option<ConstraintId> {
        match self.culprit {
            Culprit::Constraint(constraint) => constraint,
            Culprit::Clause(clause) => self.clauses.owner(clause),
            Culprit::Edge(edge) => self.edges.owner(edge, &self.state.domains),
        }
    }

    /// Makes `atom` true, without propagating it yet.
    #[inline]
    pub(crate) fn apply(&mut self, atom: Atom, cause: Cause) -> Result<(), Conflict> {
        self.state.work += 16;
        let state = &mut self.state;
        let result = if self.is_learning {
            state.apply::<true>(atom, cause)
        } else {
            state.apply::<false>(atom, cause)
        };
        result.map_err(|_| self.fail(None))
    }

    /// Adds a permanent clause at the root, without propagating it yet.
    pub(crate) fn add_clause(&mut self, atoms: impl IntoIterator<Item = Atom>) -> Option<u32> {
        let added = match self.is_learning {
            true => self.clauses.add_at_root::<true>(atoms, None, &mut self.state),
            false => self.clauses.add_at_root::<false>(atoms, None, &mut self.state),
        };
        added.map_err(|_| self.fail(None)).ok().flatten()
    }

    /// Undoes the levels above `level`, if there are any.
    #[inline]
    pub(crate) fn backtrack(&mut self, level: usize) {
        if level < self.state.level() {
            self.state.backtrack(level);
            self.agenda.backtrack(level);
            self.skip_literal_trail();
        }
    }

    /// Notes that every literal on the trail has been propagated.
    #[inline]
    pub(crate) fn skip_literal_trail(&mut self) {
        self.clauses.visited = self.state.literals.assignment.trail.len();
        self.agenda.announced = self.clauses.visited;
    }

    pub(crate) fn propagator_count(&self) -> usize {
        self.agenda.slots.len()
    }
}
