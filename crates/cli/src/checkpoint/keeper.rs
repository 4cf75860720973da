//! Holds the progress of a running job, and saves it from a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Entry, Progress};
use crate::Error;

#[derive(Default)]
struct Kept {
    progress: Progress,
    is_unsaved: bool,
    /// Whether to save without waiting for the interval to end.
    is_due: bool,
    is_over: bool,
}

pub(crate) struct Keeper {
    kept: Mutex<Kept>,
    changed: Condvar,
    /// The file that errors name.
    path: PathBuf,
    pub(crate) every: Duration,
    /// If set, nothing is searched: each count is only cut into parts for this many units.
    pub(crate) units: Option<usize>,
}

/// Ends the saving thread, even if the work panics.
struct Shift<'a>(&'a Keeper);

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.lock().is_over = true;
        self.0.changed.notify_all();
    }
}

impl Keeper {
    pub(crate) fn new(progress: Progress, path: &Path, every: Duration) -> Self {
        let kept = Mutex::new(Kept { progress, ..Kept::default() });
        Self { kept, changed: Condvar::new(), path: path.to_owned(), every, units: None }
    }

    pub(crate) fn cutting(units: usize) -> Self {
        Self { units: Some(units), ..Self::new(Progress::new(), Path::new(""), Duration::MAX) }
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn progress(&self) -> Progress {
        self.lock().progress.clone()
    }

    pub(crate) fn entry(&self, puzzle: usize) -> Option<Entry> {
        self.lock().progress.get(&puzzle).cloned()
    }

    pub(crate) fn record(&self, puzzle: usize, entry: Entry) {
        let mut kept = self.lock();
        kept.progress.insert(puzzle, entry);
        kept.is_unsaved = true;
    }

    pub(crate) fn save_soon(&self) {
        self.lock().is_due = true;
        self.changed.notify_all();
    }

    /// The error for stored progress that this run can't go on with.
    pub(crate) fn refusal(&self, cause: &str) -> Error {
        Error::input(format!("can't go on from {}: {cause}", self.path.display()))
    }

    /// Runs `work`, and meanwhile `save`s at each interval and once at the end, if there is news.
    ///
    /// The work goes on when a save fails, as the disk may have room again by the next; `warn` hears of the first
    /// in each row of failures. The second result is that of the last save.
    pub(crate) fn guard<T>(
        &self,
        save: impl Fn(Progress) -> Result<(), Error> + Sync,
        warn: impl Fn(&Error) + Sync,
        work: impl FnOnce() -> T,
    ) -> (T, Result<(), Error>) {
        let save_news = || {
            let mut kept = self.lock();
            kept.is_due = false;
            let news = std::mem::take(&mut kept.is_unsaved).then(|| kept.progress.clone());
            drop(kept);
            news.map_or(Ok(()), &save).inspect_err(|_| self.lock().is_unsaved = true)
        };
        let is_idle = |kept: &mut Kept| !kept.is_due && !kept.is_over;
        let wait = || self.changed.wait_timeout_while(self.lock(), self.every, is_idle);
        let result = std::thread::scope(|scope| {
            let _shift = Shift(self);
            scope.spawn(|| {
                let mut has_warned = false;
                while wait().is_ok_and(|(kept, _)| !kept.is_over) {
                    let failure = save_news().err();
                    failure.iter().filter(|_| !has_warned).for_each(&warn);
                    has_warned = failure.is_some();
                }
            });
            work()
        });
        (result, save_news())
    }
}
