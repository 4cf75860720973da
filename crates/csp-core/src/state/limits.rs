//! Reasons to stop before the search is over.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use web_time::Instant;

use crate::ModelError;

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
#[derive(Clone, Default)]
pub struct Cancel {
    flag: Arc<AtomicBool>,
    condition: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// A flag that also rises, for good, once `condition` is true. Each thread of a search asks it about ten thousand
    /// times a second.
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { flag: Arc::default(), condition: Some(Arc::new(condition)) }
    }

    /// Asks the search to stop, which it does within milliseconds.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        if self.condition.as_ref().is_some_and(|condition| condition()) {
            self.cancel();
        }
        self.flag.load(Ordering::Relaxed)
    }
}

impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self { flag, condition: None }
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cancel").field(&self.flag).finish()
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
    /// The best solution is within [`Solver::gap`](crate::Solver::gap) of the bound.
    Gap,
    /// Something went wrong; [`Outcome::error`](crate::Outcome::error) says what.
    Error,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub(crate) deadline: Option<Instant>,
    pub(crate) flags: Vec<Cancel>,
    /// The debug mode looks at every chance, so that a test can stop a small search anywhere.
    pub(crate) is_vigilant: bool,
}

impl Limits {
    /// How many steps to take between two looks, given the `usual` number.
    pub(crate) fn interval(&self, usual: u64) -> u64 {
        if self.is_vigilant { 1 } else { usual }
    }

    pub(crate) fn check(&self) -> Result<(), ModelError> {
        self.reached().map_or(Ok(()), |stop| Err(ModelError::Stopped(stop)))
    }

    pub(crate) fn reached(&self) -> Option<Stop> {
        if self.flags.iter().any(Cancel::is_cancelled) {
            return Some(Stop::Cancelled);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::TimeLimit)
    }
}
