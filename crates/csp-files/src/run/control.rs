//! The outside world's hold on a run.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use csp_core::{Cancel, Stop};
use web_time::Instant;

use crate::Standing;

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The solutions so far.
    pub count: u128,
    /// The branches so far.
    pub nodes: u64,
    /// When optimising, the best value so far and the bound.
    pub standing: Option<Standing>,
    /// An estimate of the share of the work that is done.
    pub fraction: Option<f64>,
    /// The share that earlier calls did.
    pub head_start: f64,
    /// In a file of many puzzles, those done and all of them.
    pub puzzles: Option<(usize, usize)>,
    /// What those are, if not puzzles.
    pub noun: Option<&'static str>,
}

/// Starts the clock of a time limit, and lets another thread stop the run. Clones share both.
///
/// ```
/// use csp_files::{Control, Document, Job, Registry};
///
/// let file = "problem = { kind = 'nqueens', n = 25 }\nsearch.goal = 'count'";
/// let job = Job::new(&Registry::standard(), Document::parse("queens.toml", file)?)?;
/// let control = Control::new();
/// let remote = control.clone();
/// std::thread::spawn(move || remote.cancel());
/// assert!(!job.solve(&control, &mut std::io::sink())?[0].is_answered());
/// # Ok::<(), csp_files::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Control {
    started: Instant,
    pub(crate) cancel: Cancel,
    progress: Arc<Mutex<Progress>>,
}

impl Default for Control {
    fn default() -> Self {
        Self::new()
    }
}

impl Control {
    /// Time counts from now.
    pub fn new() -> Self {
        Self { started: Instant::now(), cancel: Cancel::new(), progress: Arc::default() }
    }

    /// The time since it was made.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Asks the run to stop, and to report what it has found.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Whether it has been asked to.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// The same clock and flag, with progress of its own.
    #[must_use]
    pub fn unwatched(&self) -> Self {
        Self { progress: Arc::default(), ..self.clone() }
    }

    /// The reason for a run with this `time_limit` to stop now, if there is one.
    pub fn reached(&self, time_limit: Option<Duration>) -> Option<Stop> {
        if self.is_cancelled() {
            return Some(Stop::Cancelled);
        }
        time_limit.is_some_and(|limit| self.elapsed() >= limit).then_some(Stop::TimeLimit)
    }

    /// How far the run has come.
    pub fn progress(&self) -> Progress {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn amend(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.progress.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// Says how far it has come. The update is skipped rather than wait for another thread's.
    pub fn publish(&self, progress: Progress) {
        if let Ok(mut current) = self.progress.try_lock() {
            *current = progress;
        }
    }
}
