//! The order in which woken propagators run.

use std::collections::VecDeque;

use crate::{ConstraintId, Priority};

/// A propagator that is waiting to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub(super) propagator: u32,
    pub(super) constraint: ConstraintId,
    pub(super) priority: Priority,
}

impl Ticket {
    /// The constraint that the propagator serves.
    pub fn constraint(self) -> ConstraintId {
        self.constraint
    }

    /// The cost of a run.
    pub fn priority(self) -> Priority {
        self.priority
    }
}

boxable!(QueueOrder);

/// Decides which woken propagator runs next. Clauses and the kernel's edges always run before any of them.
///
/// It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone)]
/// struct Newest(Vec<Ticket>);
///
/// impl QueueOrder for Newest {
///     fn push(&mut self, ticket: Ticket) {
///         self.0.push(ticket);
///     }
///
///     fn pop(&mut self) -> Option<Ticket> {
///         self.0.pop()
///     }
/// }
///
/// let mut model = Model::new();
/// let dice = model.int_vars(2, 1..=6);
/// model.post(Predicate::new(&dice, |v| v[0] + v[1] == 7));
/// assert_eq!(Solver::new(&model).queue(Newest(Vec::new())).count()?.count, 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait QueueOrder: dyn_clone::DynClone + Send + Sync + 'static {
    /// Takes a ticket that is not in the queue.
    fn push(&mut self, ticket: Ticket);

    /// Gives back one of the tickets, until none is left.
    fn pop(&mut self) -> Option<Ticket>;
}

/// The lowest [`Priority`] first, and the oldest among those (Schulte and Stuckey, 2008). The default.
#[derive(Clone, Debug, Default)]
pub struct CheapestFirst {
    queues: [VecDeque<Ticket>; 4],
    /// A bit for each queue that may hold a ticket.
    occupied: u32,
}

impl QueueOrder for CheapestFirst {
    #[inline]
    fn push(&mut self, ticket: Ticket) {
        self.queues[ticket.priority() as usize].push_back(ticket);
        self.occupied |= 1 << ticket.priority() as u32;
    }

    #[inline]
    fn pop(&mut self) -> Option<Ticket> {
        let queue = self.queues.get_mut(self.occupied.trailing_zeros() as usize)?;
        let ticket = queue.pop_front();
        self.occupied &= self.occupied - u32::from(queue.is_empty());
        ticket
    }
}

/// The oldest first, as in AC-3 (Mackworth, 1977).
#[derive(Clone, Debug, Default)]
pub struct Fifo(VecDeque<Ticket>);

impl QueueOrder for Fifo {
    fn push(&mut self, ticket: Ticket) {
        self.0.push_back(ticket);
    }

    fn pop(&mut self) -> Option<Ticket> {
        self.0.pop_front()
    }
}

/// The default order is inlined; only another one pays for dynamic dispatch.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) custom: Option<Box<dyn QueueOrder>>,
    pub(super) usual: CheapestFirst,
}

impl Queue {
    /// Lets the costly propagators that are waiting run among the cheapest.
    pub(super) fn promote_all(&mut self) {
        let [cheapest, others @ ..] = &mut self.usual.queues;
        others.iter_mut().for_each(|queue| cheapest.append(queue));
        self.usual.occupied = u32::from(!cheapest.is_empty());
    }

    /// Whether a propagator of the lowest cost is waiting, as far as is known.
    #[inline]
    pub(super) fn has_cheap_work(&self) -> bool {
        self.usual.occupied & 1 << Priority::Constant as u32 != 0
    }

    #[inline]
    pub(super) fn push(&mut self, ticket: Ticket) {
        match &mut self.custom {
            None => self.usual.push(ticket),
            Some(custom) => custom.push(ticket),
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Ticket> {
        match &mut self.custom {
            None => self.usual.pop(),
            Some(custom) => custom.pop(),
        }
    }
}
