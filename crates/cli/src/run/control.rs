//! The outside world's hold on a run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use csp_core::{Cancel, Stop};

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Status {
    pub(crate) count: u128,
    pub(crate) nodes: u64,
    pub(crate) objective: Option<i64>,
    pub(crate) fraction: Option<f64>,
    /// The fraction that earlier calls did.
    pub(crate) head_start: f64,
    /// In a file of many puzzles, those done and all of them.
    pub(crate) puzzles: Option<(usize, usize)>,
    /// What those are, if not puzzles.
    pub(crate) noun: Option<&'static str>,
}

/// Starts the clock of a time limit, and lets another thread stop the run. Clones share both.
///
/// ```
/// use csp_cli::{Control, Document, Job, Registry};
///
/// let file = "problem = { kind = 'nqueens', n = 25 }\nsearch.goal = 'count'";
/// let job = Job::new(&Registry::standard(), Document::parse("queens.toml", file)?)?;
/// let control = Control::new();
/// let remote = control.clone();
/// std::thread::spawn(move || remote.cancel());
/// assert!(!job.solve(&control, &mut std::io::sink())?[0].is_answered());
/// # Ok::<(), csp_cli::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Control {
    pub(crate) started: Instant,
    pub(crate) cancel: Cancel,
    status: Arc<Mutex<Status>>,
    is_loading: Arc<Mutex<bool>>,
}

impl Default for Control {
    fn default() -> Self {
        Self::new()
    }
}

impl Control {
    /// Time counts from now.
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            cancel: Cancel::new(),
            status: Arc::default(),
            is_loading: Arc::default(),
        }
    }

    /// Asks the run to stop, and to write what it has found.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// The same clock and flag, with progress that nobody sees.
    pub(crate) fn unwatched(&self) -> Self {
        Self { status: Arc::default(), ..self.clone() }
    }

    pub(crate) fn reached(&self, time_limit: Option<Duration>) -> Option<Stop> {
        if self.cancel.is_cancelled() {
            return Some(Stop::Cancelled);
        }
        time_limit.is_some_and(|limit| self.started.elapsed() >= limit).then_some(Stop::TimeLimit)
    }

    /// Runs `load`, before which nothing has been found or written. A command may end the process meanwhile.
    pub(crate) fn while_loading<T>(&self, load: impl FnOnce() -> T) -> T {
        *self.is_loading() = true;
        let loaded = load();
        *self.is_loading() = false;
        loaded
    }

    pub(crate) fn is_loading(&self) -> MutexGuard<'_, bool> {
        self.is_loading.lock().unwrap_or_else(PoisonError::into_inner)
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
