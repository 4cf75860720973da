//! The numbers by which workers share the effort.

use serde::{Deserialize, Serialize};

use super::require_within;
use crate::ModelError;

const SHARES: std::ops::RangeInclusive<f64> = 0.001..=1000.0;

/// A worker's place in the schedule.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Role {
    /// Its share of its thread's work, beside the others' shares. The default is 1.
    pub share: f64,
    /// How much its share grows while it finds better solutions. The default is 2.
    pub reward: f64,
    /// It joins once its thread has done this many [head starts](Schedule::head_start) of work, or has nothing else to
    /// do. The default is 1.
    pub delay: f64,
    /// Whether it is left out when there is no objective, unless no other worker can go on. The default is no.
    pub needs_cost: bool,
    /// Whether it waits for a first solution, and is left out if neighbourhood search is switched off. The default is no.
    pub needs_solution: bool,
    /// Whether it learns clauses, and so is left out if learning is switched off. The default is no.
    pub learns: bool,
    /// Whether each thread runs a copy, which makes sense if the copies differ by their seeds. The default is yes.
    pub is_copied: bool,
}

impl Default for Role {
    fn default() -> Self {
        Self {
            share: 1.0,
            reward: 2.0,
            delay: 1.0,
            needs_cost: false,
            needs_solution: false,
            learns: false,
            is_copied: true,
        }
    }
}

impl Role {
    pub(crate) fn validate(&self, worker: &str) -> Result<(), ModelError> {
        let owner = format!("the worker {worker}");
        require_within(&owner, "share", self.share, SHARES)?;
        require_within(&owner, "reward", self.reward, 0.0..=*SHARES.end())?;
        require_within(&owner, "delay", self.delay, 0.0..=1e9)
    }
}

/// The scheduler's own parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Schedule {
    /// The unit of a worker's delay: this much work, a few milliseconds...
    pub head_start: u64,
    /// ...and this much for each variable and each place in a constraint, which is about what one more engine costs.
    pub head_start_per_size: u64,
    /// How far a better solution moves a worker's record of success toward 1.
    pub success_gain: f64,
    /// How far a turn without one moves it toward 0.
    pub success_decay: f64,
    /// With several threads, the workers that are not copied are dealt out by name, and their shares multiplied by this.
    pub uncopied_boost: f64,
    /// On each further thread the next copied worker leads, with at least this share. Those that learn come first.
    pub lead_share: f64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            head_start: 1 << 21,
            head_start_per_size: 128,
            success_gain: 0.3,
            success_decay: 0.05,
            uncopied_boost: 4.0,
            lead_share: 2.0,
        }
    }
}

impl Schedule {
    pub(crate) fn validate(&self) -> Result<(), ModelError> {
        require_within("the schedule", "success_gain", self.success_gain, 0.0..=1.0)?;
        require_within("the schedule", "success_decay", self.success_decay, 0.0..=1.0)?;
        require_within("the schedule", "uncopied_boost", self.uncopied_boost, SHARES)?;
        require_within("the schedule", "lead_share", self.lead_share, SHARES)
    }
}
