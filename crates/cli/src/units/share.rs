//! One unit's share of a job. The same form says what it is to do, how far it has come, and what it found.

use csp_files::Saved;
use csp_lab::Record;
use serde::{Deserialize, Serialize};

use crate::experiment::Trial;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Share {
    Count(Saved),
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
            Self::Count(saved) => saved.left(),
            Self::Runs(runs) => runs.left.len() as u64,
        }
    }

    /// The time spent on it.
    pub(crate) fn seconds(&self) -> f64 {
        match self {
            Self::Count(saved) => saved.seconds(),
            Self::Runs(runs) => runs.done.iter().map(|(_, record)| record.result.seconds).sum(),
        }
    }
}
