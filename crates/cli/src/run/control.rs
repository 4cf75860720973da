//! The outside world's hold on a run.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use csp_core::{Cancel, Stop};

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Status {
    pub(crate) count: u128,
    pub(crate) nodes: u64,
    pub(crate) objective: Option<i64>,
    pub(crate) fraction: Option<f64>,
    /// In a file of many puzzles, those done and all of them.
    pub(crate) puzzles: Option<(usize, usize)>,
    /// What those are, if not puzzles.
    pub(crate) noun: Option<&'static str>,
}

/// Starts the clock of a time limit, and lets another thread stop the run. Clones share both.
#[derive(Clone, Debug)]
pub struct Control {
    pub(crate) started: Instant,
    pub(crate) cancel: Cancel,
    status: Arc<Mutex<Status>>,
}

impl Default for Control {
    fn default() -> Self {
        Self::new()
    }
}

impl Control {
    /// Time counts from now.
    pub fn new() -> Self {
        Self { started: Instant::now(), cancel: Cancel::new(), status: Arc::default() }
    }

    /// Asks the run to stop, and to write what it has found.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    pub(crate) fn reached(&self, time_limit: Option<Duration>) -> Option<Stop> {
        if self.cancel.is_cancelled() {
            return Some(Stop::Cancelled);
        }
        time_limit.is_some_and(|limit| self.started.elapsed() >= limit).then_some(Stop::TimeLimit)
    }

    pub(crate) fn status(&self) -> Status {
        *self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Skips the update rather than wait for another thread's.
    pub(crate) fn publish(&self, status: Status) {
        if let Ok(mut current) = self.status.try_lock() {
            *current = status;
        }
    }
}
