//! One unit's share of a job. The same form says what it is to do, how far it has come, and what it found.

use csp_lab::Record;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::checkpoint::{Progress, State};
use crate::experiment::Trial;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Share {
    Count(Progress),
    Runs(Runs),
}

/// Runs of an experiment, each with its place in the plan.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Runs {
    /// The files that they read.
    pub(crate) inputs: Vec<String>,
    pub(crate) left: Vec<(usize, Trial)>,
    pub(crate) done: Vec<(usize, Record)>,
}

impl Share {
    /// How many parts or runs are left.
    pub(crate) fn left(&self) -> u64 {
        match self {
            Self::Count(puzzles) => puzzles.values().map(|entry| entry.state.left()).sum(),
            Self::Runs(runs) => runs.left.len() as u64,
        }
    }

    /// The time spent on it.
    pub(crate) fn seconds(&self) -> f64 {
        match self {
            Self::Count(puzzles) => puzzles.values().map(|entry| entry.effort.seconds).sum(),
            Self::Runs(runs) => runs.done.iter().map(|(_, record)| record.result.seconds).sum(),
        }
    }
}

/// Adds what a finished unit has counted to `total`.
pub(crate) fn add_counts(total: &mut Progress, unit: Progress) -> Result<(), Error> {
    for (puzzle, entry) in unit {
        let Some(sum) = total.get_mut(&puzzle) else {
            total.insert(puzzle, entry);
            continue;
        };
        match (&mut sum.state, entry.state) {
            (State::Pieces(sum), State::Pieces(more)) => sum.tally += more.tally,
            (State::Tree(sum), State::Tree(more)) => sum.count += more.count,
            _ => return Err(Error::failure("the units' results are of different kinds")),
        }
        sum.effort = sum.effort.plus(&entry.effort.stats());
    }
    Ok(())
}
