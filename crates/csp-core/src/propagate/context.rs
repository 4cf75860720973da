//! A propagator's view of the engine. It is compiled twice, and the plain copy drops every reason unread.

use std::ops::Deref;

use super::Reason;
use super::reason::Destination;
use crate::state::{Cause, State};
use crate::{Atom, Cell, Conflict, Domains, IntVar};

mod sealed {
    pub trait Sealed {}
}

/// Reads domains (through [`Domains`]), narrows them, and holds the propagator's cells.
///
/// Each narrowing does nothing if it is already true, and returns a [`Conflict`] if it empties a domain.
pub trait Context: Deref<Target = Domains> + sealed::Sealed {
    /// Makes `atom` true.
    fn infer(&mut self, atom: Atom, reason: impl Reason) -> Result<(), Conflict>;

    /// Makes `x >= value`.
    fn set_min(&mut self, x: IntVar, value: i64, reason: impl Reason) -> Result<(), Conflict>;

    /// Makes `x <= value`.
    #[inline]
    fn set_max(&mut self, x: IntVar, value: i64, reason: impl Reason) -> Result<(), Conflict> {
        self.set_min(-x, value.saturating_neg(), reason)
    }

    /// Makes `x != value`.
    #[inline]
    fn remove(&mut self, x: IntVar, value: i64, reason: impl Reason) -> Result<(), Conflict> {
        if self.contains(x, value) { self.infer(x.differs(value), reason) } else { Ok(()) }
    }

    /// Makes `x == value`.
    #[inline]
    fn fix(&mut self, x: IntVar, value: i64, reason: impl Reason) -> Result<(), Conflict> {
        self.infer(x.equals(value), reason)
    }

    /// Removes `from + i` from `x` for each bit `i` of `bits`. `reason` is given each value.
    fn remove_bits<R: Reason>(
        &mut self,
        x: IntVar,
        from: i64,
        bits: u64,
        reason: impl FnMut(i64) -> R,
    ) -> Result<(), Conflict>;

    /// Removes each value of `x` that `keep` rejects, visiting them all. `reason` is given each one removed.
    #[inline]
    fn retain<R: Reason>(
        &mut self,
        x: IntVar,
        mut keep: impl FnMut(&Domains, i64) -> bool,
        mut reason: impl FnMut(i64) -> R,
    ) -> Result<(), Conflict> {
        let mut next = Some(self.min(x));
        while let Some(from) = next {
            let (mut left, mut rejected) = (self.bits(x, from), 0);
            while left != 0 {
                let bit = left.trailing_zeros();
                rejected |= u64::from(!keep(self, from + i64::from(bit))) << bit;
                left &= left - 1;
            }
            if rejected != 0 {
                self.remove_bits(x, from, rejected, &mut reason)?;
            }
            next = self.next_value(x, from + 63);
        }
        Ok(())
    }

    /// Reports that the reason's atoms can't hold together. Return the result.
    fn fail(&mut self, reason: impl Reason) -> Conflict;

    /// The tag of a subscription that has fired, until none is left. The first run gets every tag. A tag may come
    /// twice, and those left unread are dropped.
    fn next_changed(&mut self) -> Option<usize>;

    /// The number in `cell`.
    fn get(&self, cell: Cell) -> i64;

    /// Writes `cell`, until backtracking.
    fn set(&mut self, cell: Cell, value: i64);

    /// Counts `steps` of work beyond a pass over the propagator's variables. The engine shares its effort, and reads
    /// the clock, by work done.
    fn charge(&mut self, steps: usize);

    /// Whether a limit has been reached. If so, return [`Status::Again`](crate::Status::Again) at once, however much
    /// is left undone: the search ends there. It reads the clock, so ask only in a run that may take long.
    fn should_stop(&mut self) -> bool;
}

pub(crate) struct Run<'a, const LEARN: bool> {
    pub(crate) state: &'a mut State,
    pub(crate) changed: &'a mut Vec<u32>,
    pub(crate) propagator: u32,
}

impl<const LEARN: bool> Run<'_, LEARN> {
    #[inline]
    fn cause(&mut self, reason: impl Reason) -> Cause {
        if LEARN && self.state.level() > self.state.graph.floor {
            reason.store(Destination { state: self.state, propagator: self.propagator }).0
        } else {
            Cause::Unrecorded
        }
    }
}

impl<const LEARN: bool> sealed::Sealed for Run<'_, LEARN> {}

impl<const LEARN: bool> Deref for Run<'_, LEARN> {
    type Target = Domains;
    #[inline]
    fn deref(&self) -> &Domains {
        &self.state.domains
    }
}

impl<const LEARN: bool> Context for Run<'_, LEARN> {
    #[inline]
    fn infer(&mut self, atom: Atom, reason: impl Reason) -> Result<(), Conflict> {
        if self.holds(atom) {
            return Ok(());
        }
        let cause = self.cause(reason);
        self.state.change::<LEARN>(atom, cause)
    }

    #[inline]
    fn set_min(&mut self, x: IntVar, value: i64, reason: impl Reason) -> Result<(), Conflict> {
        if value <= self.min(x) {
            return Ok(());
        }
        let cause = self.cause(reason);
        self.state.raise::<LEARN>(x.side, value.saturating_sub(x.offset), cause)
    }

    #[inline]
    fn remove_bits<R: Reason>(
        &mut self,
        x: IntVar,
        from: i64,
        bits: u64,
        mut reason: impl FnMut(i64) -> R,
    ) -> Result<(), Conflict> {
        let mut bits = bits & self.bits(x, from);
        let domain = &self.state.domains.all[x.index()];
        if !LEARN && bits != 0 && domain.is_word && !x.side.is_negated() {
            let aligned = bits.rotate_left((from - x.offset - domain.base) as u32);
            return self.state.narrow(x.index(), domain.now.bits & !aligned);
        }
        while bits != 0 {
            let value = from + i64::from(bits.trailing_zeros());
            self.remove(x, value, reason(value))?;
            bits &= bits - 1;
        }
        Ok(())
    }

    #[inline]
    fn fail(&mut self, reason: impl Reason) -> Conflict {
        let cause = self.cause(reason);
        self.state.fail::<LEARN>(cause, None)
    }

    #[inline]
    fn next_changed(&mut self) -> Option<usize> {
        self.changed.pop().map(|tag| tag as usize)
    }

    #[inline]
    fn get(&self, cell: Cell) -> i64 {
        self.state.cells.get(cell)
    }

    #[inline]
    fn set(&mut self, cell: Cell, value: i64) {
        let level = self.state.level() as u32;
        self.state.cells.set(cell, value, level);
    }

    #[inline]
    fn charge(&mut self, steps: usize) {
        self.state.work += steps as u64;
    }

    #[cold]
    fn should_stop(&mut self) -> bool {
        // With this much work, the engine looks at the limits before it does anything else.
        self.state.limits.reached().inspect(|_| self.state.work += crate::state::POLL_INTERVAL).is_some()
    }
}
