//! The worker `local`: local search on weighted violations, for a first solution of a large model and for
//! quick gains. It proves nothing.

use serde::{Deserialize, Serialize};

use super::task::ENGINE_WORK_PER_SIZE;
use super::{Effort, Role, Search, Standing, Started, Task, Turn, Worker};
use crate::local::Walk;
use crate::{ModelError, Stop};

/// Each solution is checked against the whole model, so after one it searches for this much work for each unit of the
/// model's size before it reports the next.
const WORK_BETWEEN_REPORTS: u64 = 100;
/// One that closes this share of the gap is reported at once.
const LEAP: f64 = 0.2;
/// Its merit while no worker has a solution: for so many head starts of its own work, and in the end.
const MERIT_WITHOUT_SOLUTION: (f64, f64) = (3.0, 0.6);
const PATIENT_HEAD_STARTS: f64 = 4.0;
/// Its merit while it holds a better solution back, for which the scheduler can't reward it.
const MERIT_WITH_NEWS: f64 = 8.0;
/// Its merit on a model that gives it no slope to follow.
const MERIT_IF_BLIND: f64 = 0.02;

/// Local search on weighted violations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Local {
    /// It can't prove that there is no solution, so it gives up after this many moves without a better one.
    pub moves: u64,
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for Local {
    fn default() -> Self {
        let Role { reward, delay, .. } = Role::default();
        Self { moves: 1_000_000, share: 0.25, reward, delay }
    }
}

impl Worker for Local {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        let instance = task.instance(true)?;
        let (model, setup) = (&instance.model, &instance.setup);
        let mut walk = Walk::new(model, &setup.facts, task.cost(), task.seed(), &setup.limits);
        task.check_limits()?;
        if let Some((walk, best)) = walk.as_mut().zip(task.best_solution()) {
            walk.go_to(&best);
        }
        Ok(Started::Search(Box::new(Walking {
            walk,
            task: task.clone(),
            setup_work: ENGINE_WORK_PER_SIZE * model.size(),
            moves: 0,
            patience: self.moves,
            last_report: (0, 0),
        })))
    }

    fn role(&self) -> Role {
        Role { share: self.share, reward: self.reward, delay: self.delay, ..Role::default() }
    }

    fn name(&self) -> &str {
        "local"
    }
}

struct Walking {
    /// Unless the model is beyond it.
    walk: Option<Walk>,
    task: Task,
    setup_work: u64,
    moves: u64,
    patience: u64,
    /// The moves so far, and the earliest work for the next report, when it last made one.
    last_report: (u64, u64),
}

impl Search for Walking {
    fn advance(&mut self, budget: Effort) -> Turn {
        let Some(walk) = &mut self.walk else { return Turn::Stopped(Stop::NodeLimit) };
        let work_limit = walk.work().saturating_add(budget.work);
        let last_move =
            self.moves.saturating_add(budget.nodes).min(self.last_report.0.saturating_add(self.patience));
        self.task.best_cost().into_iter().for_each(|cost| walk.note_cost(cost));
        let is_answered = |walk: &Walk| walk.has_news() && self.task.cost().is_none();
        while walk.work() < work_limit && self.moves < last_move && !is_answered(walk) {
            if walk.is_round_over() {
                walk.begin_round(self.task.best_solution().as_ref());
            }
            walk.step();
            self.moves += 1;
        }
        let is_leap = |((own, best), bound): ((i64, i64), i64)| {
            best as f64 - own as f64 > LEAP * (best as f64 - bound as f64)
        };
        let is_due = walk.work() >= self.last_report.1
            || self.moves == last_move
            || walk.best_cost().zip(self.task.best_cost()).zip(self.task.lower_bound()).is_some_and(is_leap);
        if walk.has_news() && is_due {
            self.last_report = (self.moves, walk.work() + WORK_BETWEEN_REPORTS * self.task.model().size());
            Turn::Found(walk.take_solution())
        } else if self.moves == last_move {
            Turn::Stopped(Stop::NodeLimit)
        } else {
            Turn::Paused
        }
    }

    fn effort(&self) -> Option<Effort> {
        Some(Effort { work: self.setup_work + self.walk.as_ref().map_or(0, Walk::work), nodes: self.moves })
    }

    fn merit(&mut self, standing: &Standing) -> f64 {
        match &self.walk {
            Some(walk) if walk.is_blind => MERIT_IF_BLIND,
            Some(walk) if walk.has_news() => MERIT_WITH_NEWS,
            Some(walk) if self.task.best_cost().is_none() => {
                let (first, last) = MERIT_WITHOUT_SOLUTION;
                (first * PATIENT_HEAD_STARTS * self.task.head_start() as f64 / (walk.work() + 1) as f64)
                    .clamp(last, first)
            }
            _ => standing.hope(),
        }
    }
}
