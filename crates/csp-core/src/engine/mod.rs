//! The propagation engine: it applies a decision and runs everything that it wakes, until nothing changes.

mod agenda;
mod assemble;
mod builder;
mod clauses;
mod conflict_sets;
mod creep;
mod edges;
mod explain;
mod fixpoint;
mod guarded_edges;
mod log;
mod probe;
mod queue;
mod short_sums;

use crate::Stop;
use crate::state::POLL_INTERVAL;
use crate::state::{Cause, State};
use crate::{Atom, Conflict, ConstraintId, Model};
use agenda::Agenda;
pub(crate) use assemble::Setup;
pub use builder::Builder;
pub(crate) use builder::WIDEST_TRIED;
pub(crate) use clauses::{Clauses, Quality};
pub(crate) use conflict_sets::{ConflictSet, RemovalCauses};
use edges::{Edges, FailedEdge};
pub(crate) use log::Log;
pub use log::{Deduction, Remover};
pub use probe::{Failure, Inference, Probe};
pub use queue::{CheapestFirst, Fifo, QueueOrder, Ticket};

/// The most inferences that learning records on one branch, about 400 MB.
const LARGEST_GRAPH: usize = 1 << 23;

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
    /// Two learning engines of one model agree on the meaning of each variable below this one. From here on, a
    /// constraint that can't be read has made variables of its own, perhaps differently each time.
    pub(crate) first_private_var: usize,
    /// A rough measure of the model, in the units of work.
    pub(crate) size: u64,
    /// Set when a limit cut propagation short. The `Conflict` that comes with it refutes nothing.
    pub(crate) stop: Option<Stop>,
    /// Propagation stops once it has done this much work, as if at a node limit.
    pub(crate) work_limit: u64,
    next_poll: std::cell::Cell<u64>,
    is_fresh: bool,
    pub(crate) propagations: u64,
    /// Kept only for an observer that asks for it.
    pub(crate) log: Option<Box<Log>>,
}

impl Engine {
    /// Checks the limits, if enough work has been done since the last time.
    #[cold]
    pub(crate) fn poll(&mut self) -> Result<(), Conflict> {
        if self.state.work >= self.next_poll.get() {
            self.next_poll.set(self.state.work + self.state.limits.interval(POLL_INTERVAL));
            let is_too_large = self.state.graph.entries.len() > LARGEST_GRAPH;
            self.stop = (self.stop.or_else(|| self.state.limits.reached()))
                .or(is_too_large.then_some(Stop::MemoryLimit))
                .or((self.state.work > self.work_limit).then_some(Stop::NodeLimit));
        }
        if self.stop.is_some() { Err(Conflict(())) } else { Ok(()) }
    }

    /// Like [`poll`](Self::poll), for a long step that is no propagation.
    #[inline]
    pub(crate) fn check_limits(&mut self) -> Result<(), Stop> {
        if self.state.work >= self.next_poll.get() {
            _ = self.poll();
        }
        self.check_not_stopped()
    }

    /// Tells a conflict that refutes nothing, because a limit caused it, from a real one.
    #[inline]
    pub(crate) fn check_not_stopped(&self) -> Result<(), Stop> {
        self.stop.map_or(Ok(()), Err)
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

    pub(crate) fn wake_last(&mut self, constraint: ConstraintId) {
        if let Some(&ticket) = self.agenda.tickets.last().filter(|ticket| ticket.constraint == constraint) {
            self.agenda.requeue(ticket);
        }
    }

    /// The number of variables and atoms that a propagator watches.
    #[inline]
    pub(crate) fn arity(&self, propagator: u32) -> u32 {
        self.agenda.slots[propagator as usize].arity
    }

    pub(crate) fn propagator_count(&self) -> usize {
        self.agenda.slots.len()
    }
}
