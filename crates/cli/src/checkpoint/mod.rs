//! Progress that outlives the process: what is stored, and when.

mod keeper;
mod state;
mod tree;

use std::path::Path;

pub(crate) use keeper::Keeper;
use serde::{Deserialize, Serialize};
pub(crate) use state::{Effort, Entry, Incumbent, PieceCount, Progress, State};
pub(crate) use tree::{Outputs, TreeCount, shape_of};

use crate::Error;
use crate::input::Identity;
use crate::stored::{Sealed, Unread};

/// The file of `--checkpoint`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) problem: Identity,
    pub(crate) puzzles: Progress,
}

impl Sealed for Checkpoint {
    const NAME: &str = "checkpoint";
}

impl Checkpoint {
    /// The progress on `problem` that `path` holds: none, if there is no such file yet.
    pub(crate) fn resume(path: &Path, problem: &Identity) -> Result<Progress, Error> {
        const CURE: &str = "name another file for --checkpoint, or delete this one to start over";
        match Self::load(path) {
            Ok(stored) if stored.problem.matches(problem) => Ok(stored.puzzles),
            Ok(_) => {
                Err(Error::input(format!("{} is the checkpoint of another problem", path.display()))
                    .hint(CURE))
            }
            Err(Unread::Missing) => Ok(Progress::new()),
            Err(newer @ Unread::Newer(_)) => Err(newer.error(path)),
            Err(damaged) => Err(damaged.error(path).hint(CURE)),
        }
    }
}
