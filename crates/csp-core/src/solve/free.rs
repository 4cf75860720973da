//! Free search: plain and learning search take turns on one thread, and the one that looks closer to done gets more.
//!
//! Plain search can estimate how much of its tree is left (Knuth, 1975). While that promises an end within a few
//! times the effort so far, it gets most of the work; when it is hopeless, it gets a trickle.

use std::sync::Arc;

use super::method::Job;
use crate::learn::Learner;
use crate::search::{Search, Tree, Turn};
use crate::{ModelError, Stats, Stop};

/// Plain search runs alone for this long, plus about what building a second engine would cost.
const HEAD_START: u64 = 1 << 21;

pub(super) struct Free {
    job: Arc<Job>,
    plain: Tree,
    learner: Option<Learner>,
    is_learner_spent: bool,
    /// The work that plain search is owed; the learner runs while this is negative.
    credit: f64,
    /// Plain search's work and share left at two earlier moments, the older first.
    marks: [(u64, f64); 2],
}

impl Free {
    pub(super) fn new(job: Arc<Job>) -> Result<Self, ModelError> {
        let plain = job.tree(0)?;
        let credit = (HEAD_START + 64 * plain.model_size()) as f64;
        Ok(Self { job, plain, learner: None, is_learner_spent: false, credit, marks: [(0, 1.0); 2] })
    }

    /// The share of the effort that plain search deserves.
    fn plain_share(&mut self) -> f64 {
        let (work, left) = (self.plain.work(), self.plain.share_left().unwrap_or(1.0));
        if work > 2 * self.marks[1].0 {
            self.marks = [self.marks[1], (work, left)];
        }
        let (old_work, old_left) = self.marks[0];
        let work_to_go = left / (old_left - left).max(f64::MIN_POSITIVE) * (work - old_work) as f64;
        let spent = (work + self.learner.as_ref().map_or(0, Learner::work)) as f64;
        let share = match work_to_go / spent {
            ratio if ratio < 4.0 => 0.85,
            ratio if ratio < 40.0 => 0.65,
            ratio if ratio < 1000.0 => 0.35,
            _ => 0.1,
        };
        // With other threads learning, this one is the only place for plain search.
        if self.job.threads > 1 && share > 0.3 { 0.95 } else { share }
    }
}

impl Search for Free {
    fn advance(&mut self, work: u64) -> Turn {
        let node_limit = self.job.solver.node_limit.unwrap_or(u64::MAX);
        if self.credit >= 0.0 || self.is_learner_spent {
            let before = self.plain.work();
            self.plain.node_limit =
                node_limit.saturating_sub(self.learner.as_ref().map_or(0, Learner::nodes));
            let turn = self.plain.advance(work);
            self.credit -= (self.plain.work() - before) as f64;
            return turn;
        }
        if self.learner.is_none() {
            self.learner = self.job.learner(0).ok();
        }
        let share = self.plain_share();
        let Some(learner) = &mut self.learner else {
            self.is_learner_spent = true;
            return Turn::Paused;
        };
        let before = learner.work();
        learner.node_limit = node_limit.saturating_sub(self.plain.nodes());
        let turn = learner.advance(4 * work);
        self.credit += (learner.work() - before) as f64 * share / (1.0 - share);
        self.is_learner_spent = turn == Turn::Stopped(Stop::MemoryLimit);
        if self.is_learner_spent { Turn::Paused } else { turn }
    }

    fn stats(&self) -> Stats {
        let mut stats = self.plain.stats();
        self.learner.iter().for_each(|learner| stats.add(&learner.stats()));
        stats
    }
}
