//! Holds the progress of a running job.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Entry, Saved};
use crate::Error;

#[derive(Debug, Default)]
struct Kept {
    saved: Saved,
    changes: u64,
    is_due: bool,
}

/// The progress of a count or an optimisation: a job [resumes](crate::Job::resume) from it and adds to it, and any
/// thread may read it, to store it.
#[derive(Debug)]
pub struct Keeper {
    kept: Mutex<Kept>,
    name: String,
    /// If set, nothing is searched: each count is only cut into parts for this many units.
    pub(crate) units: Option<usize>,
}

impl Keeper {
    /// Starts from `saved`. Errors call it `name`.
    pub fn new(name: impl ToString, saved: Saved) -> Self {
        Self { kept: Mutex::new(Kept { saved, ..Kept::default() }), name: name.to_string(), units: None }
    }

    pub(crate) fn cutting(units: usize) -> Self {
        Self { units: Some(units), ..Self::new("", Saved::default()) }
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The progress so far.
    pub fn saved(&self) -> Saved {
        self.lock().saved.clone()
    }

    /// How often it has changed.
    pub fn changes(&self) -> u64 {
        self.lock().changes
    }

    /// Whether a search has ended one of its intervals since the last call, so that now is the time to store it.
    pub fn take_due(&self) -> bool {
        std::mem::take(&mut self.lock().is_due)
    }

    pub(crate) fn make_due(&self) {
        self.lock().is_due = true;
    }

    /// What `look` makes of the entry of `puzzle`, if it has one.
    pub(crate) fn entry<T>(&self, puzzle: usize, look: impl FnOnce(&Entry) -> T) -> Option<T> {
        self.lock().saved.0.get(&puzzle).map(look)
    }

    pub(crate) fn record(&self, puzzle: usize, entry: Entry) {
        let mut kept = self.lock();
        kept.saved.0.insert(puzzle, entry);
        kept.changes += 1;
    }

    /// The error for stored progress that this run can't go on with.
    pub(crate) fn refusal(&self, cause: &str) -> Error {
        Error::input(format!("can't go on from {}: {cause}", self.name))
    }
}
