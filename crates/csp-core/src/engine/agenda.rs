//! The propagators, and the bookkeeping that wakes and runs them.

use super::queue::{Queue, Ticket};
use crate::groups::Groups;
use crate::propagate::{Boxed, Run, UNTAGGED};
use crate::state::{State, listen};
use crate::{Atom, Cell, Conflict, Status, Subscriptions};

#[derive(Clone, Copy, Debug)]
pub(super) struct Watcher {
    pub(super) propagator: u32,
    pub(super) tag: u32,
}

/// The four lists of watchers that a variable has: one for each bit of `listen::PROPAGATORS`.
pub(super) const LISTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Idle,
    Queued,
    Asleep,
}

/// The condition of a half-reified propagator.
pub(super) struct Guard {
    pub(super) atoms: Vec<Atom>,
    pub(super) has_started: Cell,
}

pub(super) struct Slot {
    pub(super) propagator: Box<dyn Boxed>,
    pub(super) guard: Option<Box<Guard>>,
    pub(super) changed: Vec<u32>,
    pub(super) cost: u32,
    /// With one variable in two roles, a propagator can't know that it has reached its fixpoint.
    pub(super) repeats_a_variable: bool,
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) slots: Vec<Slot>,
    pub(super) tickets: Vec<Ticket>,
    modes: Vec<Mode>,
    pub(super) queue: Queue,
    pub(super) on_change: Groups<Watcher>,
    pub(super) on_literal: Groups<Watcher>,
    /// How much of the literal trail has woken its watchers.
    pub(super) announced: usize,
    /// Entailed propagators, with the level that entailed them.
    entailed: Vec<(u32, usize)>,
}

impl Agenda {
    pub(super) fn add(&mut self, slot: Slot, ticket: Ticket) {
        self.slots.push(slot);
        self.tickets.push(ticket);
        self.modes.push(Mode::Queued);
        self.queue.push(ticket);
    }

    /// Queues the propagators that the pending changes concern.
    #[inline]
    pub(super) fn wake(&mut self, state: &mut State) {
        let Self { slots, tickets, modes, queue, .. } = self;
        let mut work = 0;
        let mut wake = |watchers: &[Watcher]| {
            work += 1 + watchers.len();
            for &Watcher { propagator, tag } in watchers {
                let mode = &mut modes[propagator as usize];
                if tag != UNTAGGED && *mode != Mode::Asleep {
                    slots[propagator as usize].changed.push(tag);
                }
                if *mode == Mode::Idle {
                    *mode = Mode::Queued;
                    queue.push(tickets[propagator as usize]);
                }
            }
        };
        for &var in &state.changed {
            let pending = &mut state.domains.all[var as usize].pending;
            let mut events = *pending & listen::PROPAGATORS;
            *pending ^= events;
            while events != 0 {
                wake(self.on_change.get(LISTS * var as usize + events.trailing_zeros() as usize));
                events &= events - 1;
            }
        }
        state.changed.clear();
        let trail = &state.literals.assignment.trail;
        if self.on_literal.item_count() > 0 {
            trail[self.announced..].iter().for_each(|literal| wake(self.on_literal.get(literal.index())));
        }
        self.announced = trail.len();
        state.work += work as u64;
    }

    #[inline]
    pub(super) fn run<const LEARN: bool>(
        &mut self,
        propagator: u32,
        state: &mut State,
    ) -> Result<(), Conflict> {
        let index = propagator as usize;
        let slot = &mut self.slots[index];
        self.modes[index] = Mode::Idle;
        if slot.guard.is_some() && !slot.passes_guard(state) {
            return Ok(());
        }
        state.work += u64::from(slot.cost);
        let changed = &mut slot.changed;
        let status = match LEARN {
            false => slot.propagator.run_plain(&mut Run { state, changed, propagator }),
            true => slot.propagator.run_learning(&mut Run { state, changed, propagator }),
        };
        changed.clear();
        match status? {
            Status::Entailed => {
                self.modes[index] = Mode::Asleep;
                self.entailed.push((propagator, state.level()));
            }
            Status::Fixpoint if !slot.repeats_a_variable && !state.changed.is_empty() => {
                self.modes[index] = Mode::Asleep;
                self.wake(state);
                self.modes[index] = Mode::Idle;
            }
            _ => {}
        }
        Ok(())
    }

    /// Empties the queue after a conflict.
    #[inline]
    pub(super) fn clear(&mut self) {
        while let Some(ticket) = self.queue.pop() {
            self.modes[ticket.propagator as usize] = Mode::Idle;
            self.slots[ticket.propagator as usize].changed.clear();
        }
    }

    #[inline]
    pub(super) fn backtrack(&mut self, level: usize) {
        while let Some((propagator, _)) = self.entailed.pop_if(|entry| entry.1 > level) {
            self.modes[propagator as usize] = Mode::Idle;
        }
    }
}

impl Slot {
    pub(super) fn guard_atoms(&self) -> &[Atom] {
        self.guard.as_ref().map_or(&[], |guard| &guard.atoms)
    }

    pub(super) fn subscriptions(&self) -> Subscriptions {
        let mut subscriptions = Subscriptions::default();
        self.propagator.subscribe(&mut subscriptions);
        subscriptions
    }

    /// Whether the guard holds. When it has only just come to, this is the propagator's first run.
    fn passes_guard(&mut self, state: &mut State) -> bool {
        let Some(guard) = &self.guard else { return true };
        state.work += 4;
        if !guard.atoms.iter().all(|&atom| state.domains.holds(atom)) {
            self.changed.clear();
            return false;
        }
        if state.cells.get(guard.has_started) == 0 {
            state.cells.set(guard.has_started, 1, state.level() as u32);
            self.changed = self.subscriptions().tags().collect();
        }
        true
    }
}
