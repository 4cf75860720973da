//! Stores the progress of a job as it runs; and the file of `--checkpoint`, which belongs to one run at a time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use csp_files::{Identity, Keeper, Saved};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::lock::Lock;
use crate::process::{Console, meanwhile};
use crate::stored::{Sealed, Unread, folder_of, replace, target};

/// How often a saver looks whether a search has asked to be saved.
const POLL: Duration = Duration::from_millis(50);

/// Writes what is new in a keeper.
pub(crate) struct Saver<'a, Write> {
    keeper: &'a Keeper,
    write: Write,
    /// The keeper's changes that have been written. It is locked during a write.
    written: Mutex<u64>,
}

impl<'a, Write: Fn(Saved) -> Result<(), Error> + Sync> Saver<'a, Write> {
    pub(crate) fn new(keeper: &'a Keeper, write: Write) -> Self {
        Self { keeper, write, written: Mutex::new(keeper.changes()) }
    }

    pub(crate) fn save(&self) -> Result<(), Error> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let changes = self.keeper.changes();
        if changes > *written {
            (self.write)(self.keeper.saved())?;
            *written = changes;
        }
        Ok(())
    }

    /// Runs `work`, and meanwhile saves at `every` interval. The work goes on when a save fails, as the disk may have
    /// room again by the next.
    pub(crate) fn during<T>(&self, every: Duration, work: impl FnOnce() -> T) -> T {
        let (mut last, mut has_warned) = (Instant::now(), false);
        let save_if_due = move || {
            if self.keeper.take_due() || last.elapsed() >= every {
                let failure = self.save().err();
                if let Some(error) = failure.as_ref().filter(|_| !has_warned) {
                    Console.tell(format_args!("warning: {error}; the search goes on"));
                }
                (last, has_warned) = (Instant::now(), failure.is_some());
            }
        };
        meanwhile(every.min(POLL), save_if_due, work)
    }
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    problem: Identity,
    puzzles: Saved,
}

impl Sealed for Checkpoint {
    const NAME: &str = "checkpoint";
}

pub(crate) struct CheckpointFile {
    path: PathBuf,
    problem: Identity,
    /// What this run last read or wrote. Where there are no locks, any other text shows that a second run is at work.
    known: Mutex<Option<Vec<u8>>>,
    _lock: Lock,
}

impl CheckpointFile {
    /// Takes hold of `path`, and reads its progress on `problem`, unless there is no such file yet.
    pub(crate) fn open(path: &Path, problem: Identity) -> Result<(Self, Option<Saved>), Error> {
        const CURE: &str = "name another file for --checkpoint, or delete this one to start over";
        let (name, target) = (path.display(), target(path));
        let lock_name = format!(".{}.lock", target.file_name().unwrap_or_default().display());
        let lock = Lock::take(&folder_of(&target).join(lock_name));
        let known = Mutex::new(contents(path));
        let progress = match Checkpoint::load(path) {
            Ok(stored) if stored.problem.matches(&problem) => Some(stored.puzzles),
            Ok(_) => {
                return Err(Error::input(format!("{name} is the checkpoint of another problem")).hint(CURE));
            }
            Err(Unread::Missing) => None,
            Err(newer @ Unread::Newer(_)) => return Err(newer.error(path)),
            Err(damaged) => return Err(damaged.error(path).hint(CURE)),
        };
        let lock = lock.ok_or_else(|| {
            Error::input(format!("another run is using the checkpoint {name}"))
                .hint("wait for it to end; to share a count among processes, use `csp split`")
        })?;
        Ok((Self { path: path.to_owned(), problem, known, _lock: lock }, progress))
    }

    pub(crate) fn save(&self, puzzles: Saved) -> Result<(), Error> {
        let bytes = Checkpoint { problem: self.problem.clone(), puzzles }.seal()?;
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if contents(&self.path).is_some_and(|found| known.as_ref() != Some(&found)) {
            let name = self.path.display();
            return Err(Error::failure(format!(
                "another run has written {name}, so this one leaves it alone"
            )));
        }
        replace(&self.path, &bytes)?;
        *known = Some(bytes);
        Ok(())
    }

    /// Deletes it, unless another run has written it.
    pub(crate) fn discard(&self) {
        if contents(&self.path) == *self.known.lock().unwrap_or_else(PoisonError::into_inner) {
            _ = fs::remove_file(&self.path);
        }
    }
}

fn contents(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}
