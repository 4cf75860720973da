//! Free search: plain and learning search take turns on one thread, and whichever looks closer to done gets more.
//!
//! Two things are observed. Plain search can estimate how much of its tree is left (Knuth, 1975), and the learner can
//! tell whether its clauses say more than plain search knows anyway.

use std::sync::Arc;

use super::method::Job;
use crate::learn::Learner;
use crate::search::{Search, Tree, Turn};
use crate::{ModelError, Stats, Stop};

/// Plain search runs alone for this long, plus about what building a second engine would cost.
const HEAD_START: u64 = 1 << 21;
/// Plain search in a second order joins after this many head starts.
const RIVAL_DELAY: u64 = 6;

/// A search that needs more than this many times the effort so far is taken to be going nowhere.
const HORIZON: f64 = 200.0;

/// A plain search, with its work and share left at two earlier moments, the older first.
struct Plain {
    tree: Tree,
    marks: [(u64, f64); 2],
}

impl Plain {
    fn new(tree: Tree) -> Self {
        Self { tree, marks: [(0, 1.0); 2] }
    }

    /// The work that it needs to finish, at its recent pace.
    fn work_to_go(&mut self) -> f64 {
        let (work, left) = (self.tree.work(), self.tree.share_left().unwrap_or(1.0));
        if work > 2 * self.marks[1].0 {
            self.marks = [self.marks[1], (work, left)];
        }
        let (old_work, old_left) = self.marks[0];
        left / (old_left - left).max(1e-30) * (work - old_work) as f64
    }
}

pub(super) struct Free {
    job: Arc<Job>,
    /// In the model's order if it has one, else the engine's; and later in the other too.
    plains: Vec<Plain>,
    learner: Option<Learner>,
    is_learner_spent: bool,
    head_start: u64,
    /// The work that plain search is owed, of which the learner runs while it is negative; and that the second order is.
    credit: f64,
    rival_credit: f64,
}

impl Free {
    pub(super) fn new(job: Arc<Job>) -> Result<Self, ModelError> {
        let tree = job.tree(0)?;
        let head_start = job.paced(HEAD_START + 32 * tree.model_size());
        let (plains, credit) = (vec![Plain::new(tree)], head_start as f64);
        Ok(Self {
            job,
            plains,
            learner: None,
            is_learner_spent: false,
            head_start,
            credit,
            rival_credit: 0.0,
        })
    }

    fn total(&self, of_tree: fn(&Tree) -> u64, of_learner: fn(&Learner) -> u64) -> u64 {
        self.plains.iter().map(|plain| of_tree(&plain.tree)).chain(self.learner.iter().map(of_learner)).sum()
    }

    fn nodes_left(&self) -> u64 {
        self.job
            .solver
            .node_limit
            .map_or(u64::MAX, |limit| limit.saturating_sub(self.total(Tree::nodes, Learner::nodes)))
    }

    /// The work that plain search deserves for each unit that the learner does.
    fn plain_odds(&mut self) -> f64 {
        let work_to_go = self.plains.iter_mut().map(Plain::work_to_go).fold(f64::INFINITY, f64::min);
        let by_progress = match work_to_go / self.total(Tree::work, Learner::work) as f64 {
            ..4.0 => 4.0,
            ..HORIZON => 1.5,
            _ => 0.5,
        };
        let blamed = self.learner.as_ref().map_or(0.5, Learner::blamed_share);
        let by_clauses = match blamed {
            ..0.4 => 0.3,
            ..0.65 => 1.0,
            _ => 3.0,
        };
        // With other threads learning, this one is the only place for plain search.
        f64::min(by_progress * by_clauses, 5.0) * if self.job.threads > 1 { 8.0 } else { 1.0 }
    }

    fn advance_plain(&mut self, work: u64) -> Turn {
        if self.plains.len() == 1 && self.total(Tree::work, Learner::work) > RIVAL_DELAY * self.head_start {
            self.plains.extend(self.job.rival_tree().map(Plain::new));
            self.rival_credit = self.head_start as f64;
        }
        let (is_rival, nodes_left) = (self.rival_credit > 0.0 && self.plains.len() > 1, self.nodes_left());
        let tree = &mut self.plains[usize::from(is_rival)].tree;
        let before = tree.work();
        tree.node_limit = tree.nodes().saturating_add(nodes_left);
        let turn = tree.advance(work);
        let spent = (tree.work() - before) as f64;
        self.credit -= spent;
        let horizon = HORIZON * self.total(Tree::work, Learner::work) as f64;
        if let [first, rival] = &mut self.plains[..] {
            let is_ahead = rival.work_to_go() < horizon.min(first.work_to_go() / 4.0);
            // A model's own order is usually the better guess.
            let odds =
                if is_ahead { 3.0 } else { 1.0 } * if self.job.solver.stages.is_empty() { 0.8 } else { 0.12 };
            self.rival_credit += if is_rival { -spent } else { odds * spent };
        }
        turn
    }

    fn advance_learner(&mut self, work: u64) -> Turn {
        if self.learner.is_none() {
            self.learner = self.job.learner(0).ok();
        }
        let (odds, nodes_left) = (self.plain_odds(), self.nodes_left());
        let turn = self.learner.as_mut().map(|learner| {
            let before = learner.work();
            learner.node_limit = learner.nodes().saturating_add(nodes_left);
            let turn = learner.advance(4 * work);
            self.credit += (learner.work() - before) as f64 * odds;
            turn
        });
        let turn = turn.filter(|turn| *turn != Turn::Stopped(Stop::MemoryLimit));
        self.is_learner_spent = turn.is_none();
        turn.unwrap_or(Turn::Paused)
    }
}

impl Search for Free {
    fn advance(&mut self, work: u64) -> Turn {
        if self.credit >= 0.0 || self.is_learner_spent {
            self.advance_plain(work)
        } else {
            self.advance_learner(work)
        }
    }

    fn stats(&self) -> Stats {
        let mut total = self.learner.as_ref().map(Learner::stats).unwrap_or_default();
        self.plains.iter().for_each(|plain| total.add(&plain.tree.stats()));
        total
    }
}
