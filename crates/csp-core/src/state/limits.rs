//! Reasons to stop before the search is over.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Reading the clock costs as much as a small node, so it is read once in this much work.
pub(crate) const POLL_INTERVAL: u64 = 1 << 16;

/// Stops a search from another thread, or from a signal handler. Clones share one flag.
///
/// ```
/// # use csp_core::*;
/// let mut model = Model::new();
/// model.int_vars(50, 0..=9);
/// let flag = Cancel::new();
/// let solver = Solver::new(&model).cancel_on(flag.clone());
/// std::thread::spawn(move || flag.cancel());
/// assert_eq!(solver.count()?.stop, Some(Stop::Cancelled));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the search to stop, which it does within milliseconds.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}

/// What ended a search early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The time limit.
    TimeLimit,
    /// The node limit.
    NodeLimit,
    /// A [`Cancel`] flag.
    Cancelled,
    /// Learning's record of a single branch outgrew its memory.
    MemoryLimit,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub(crate) deadline: Option<Instant>,
    pub(crate) flags: Vec<Cancel>,
}

impl Limits {
    pub(crate) fn reached(&self) -> Option<Stop> {
        if self.flags.iter().any(Cancel::is_cancelled) {
            return Some(Stop::Cancelled);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::TimeLimit)
    }
}
