//! The propagators, and the bookkeeping that wakes and runs them.

use super::queue::{Queue, Ticket};
use super::short_sums::ShortSums;
use crate::branchless::ones;
use crate::groups::Groups;
use crate::propagate::{Boxed, Run, UNTAGGED};
use crate::state::{State, listen};
use crate::variable::Side;
use crate::{Atom, Cell, Conflict, Status, Subscriptions};

#[derive(Clone, Copy, Debug)]
pub(super) struct Watcher {
    pub(super) propagator: u32,
    pub(super) tag: u32,
}

/// The four lists of watchers that a variable has: one for each bit of `listen::PROPAGATORS`.
pub(super) const LISTS: usize = 4;

/// What a propagator is doing. Waking it sets the low bit, which leaves a sleeper asleep.
const IDLE: u8 = 0;
const QUEUED: u8 = 1;
const ASLEEP: u8 = 3;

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
    pub(super) arity: u32,
    /// With one variable in two roles, a propagator can't know that it has reached its fixpoint.
    pub(super) repeats_a_variable: bool,
    /// Its place among the short sums, which then decide when a bound wakes it.
    pub(super) sum: Option<u32>,
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) slots: Vec<Slot>,
    pub(super) tickets: Vec<Ticket>,
    modes: Vec<u8>,
    /// Scratch, with room for every propagator and one more.
    woken: Vec<u32>,
    pub(super) queue: Queue,
    pub(super) on_change: Groups<Watcher>,
    pub(super) on_literal: Groups<Watcher>,
    pub(super) sums: ShortSums,
    /// How much of the literal trail has woken its watchers.
    pub(super) announced: usize,
    /// Entailed propagators, with the level that entailed them.
    entailed: Vec<(u32, usize)>,
}

impl Agenda {
    pub(super) fn add(&mut self, slot: Slot, ticket: Ticket) {
        self.slots.push(slot);
        self.tickets.push(ticket);
        self.modes.push(QUEUED);
        self.woken.resize(self.modes.len() + 1, 0);
        self.queue.push(ticket);
    }

    /// The next propagator to run, once the first `literals` of the trail and the pending changes have woken theirs.
    #[inline(always)]
    pub(super) fn next_to_run(&mut self, state: &mut State, literals: usize) -> Option<Ticket> {
        if !state.changed.is_empty() || self.announced < literals {
            self.wake(state);
        }
        if self.sums.has_waiting() && !self.queue.has_cheap_work() {
            self.check_conditions(state);
        }
        self.queue.pop()
    }

    #[inline(never)]
    fn check_conditions(&mut self, state: &mut State) {
        let Self { sums, modes, queue, tickets, .. } = self;
        state.work += sums
            .check_conditions(state, |propagator| enqueue(tickets[propagator as usize], modes, queue))
            as u64;
    }

    #[inline(never)]
    fn follow_sums(&mut self, state: &mut State) {
        let (Self { sums, modes, queue, tickets, .. }, mut work) = (self, 0);
        for &var in &state.changed {
            for end in ones((state.domains.all[var as usize].pending & (3 * listen::LOWER)).into()) {
                let wake = |propagator| enqueue(tickets[propagator as usize], modes, queue);
                work += sums.follow(Side(2 * var + end as u32), state, wake);
            }
        }
        state.work += work as u64;
    }

    /// Queues the propagators that the pending changes concern.
    #[inline]
    fn wake(&mut self, state: &mut State) {
        if !self.sums.is_empty() {
            self.follow_sums(state);
        }
        let Self { slots, modes, woken, .. } = self;
        let (modes, woken) = (&mut modes[..], &mut woken[..]);
        let (mut work, mut count) = (0, 0);
        let mut wake = |watchers: &[Watcher]| {
            work += 1 + watchers.len();
            for &Watcher { propagator, tag } in watchers {
                let mode = modes[propagator as usize];
                if tag != UNTAGGED && mode != ASLEEP {
                    slots[propagator as usize].changed.push(tag);
                }
                // Whether it is queued already is close to random, so there is no branch on that.
                (modes[propagator as usize], woken[count]) = (mode | QUEUED, propagator);
                count += usize::from(mode == IDLE);
            }
        };
        for &var in &state.changed {
            let pending = &mut state.domains.all[var as usize].pending;
            let events = *pending & listen::PROPAGATORS;
            *pending ^= events;
            ones(events.into()).for_each(|list| wake(self.on_change.get(LISTS * var as usize + list)));
        }
        state.changed.clear();
        let trail = &state.literals.assignment.trail;
        if self.on_literal.item_count() > 0 {
            trail[self.announced..].iter().for_each(|literal| wake(self.on_literal.get(literal.index())));
        }
        self.announced = trail.len();
        state.work += work as u64;
        woken[..count].iter().for_each(|&propagator| self.queue.push(self.tickets[propagator as usize]));
    }

    #[inline]
    pub(super) fn run<const LEARN: bool>(
        &mut self,
        propagator: u32,
        state: &mut State,
    ) -> Result<(), Conflict> {
        let index = propagator as usize;
        let slot = &mut self.slots[index];
        self.modes[index] = IDLE;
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
        let status = status?;
        if LEARN
            && let Some(sum) = slot.sum
            && status != Status::Entailed
        {
            self.sums.note_run(sum, state);
        }
        match status {
            Status::Entailed => {
                self.modes[index] = ASLEEP;
                self.entailed.push((propagator, state.level()));
            }
            Status::Fixpoint if !slot.repeats_a_variable && !state.changed.is_empty() => {
                self.modes[index] = ASLEEP;
                self.wake(state);
                self.modes[index] = IDLE;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn requeue(&mut self, ticket: Ticket) {
        enqueue(ticket, &mut self.modes, &mut self.queue);
    }

    /// Empties the queue after a conflict.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.sums.drop_waiting();
        while let Some(ticket) = self.queue.pop() {
            self.modes[ticket.propagator as usize] = IDLE;
            self.slots[ticket.propagator as usize].changed.clear();
        }
    }

    #[inline]
    pub(super) fn backtrack(&mut self, level: usize) {
        self.sums.backtrack(level);
        while let Some((propagator, _)) = self.entailed.pop_if(|entry| entry.1 > level) {
            self.modes[propagator as usize] = IDLE;
        }
    }
}

#[inline]
fn enqueue(ticket: Ticket, modes: &mut [u8], queue: &mut Queue) {
    let mode = &mut modes[ticket.propagator as usize];
    if *mode == IDLE {
        *mode = QUEUED;
        queue.push(ticket);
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
