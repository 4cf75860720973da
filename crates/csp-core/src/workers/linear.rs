//! The worker `linear`: a learning search of its own, with the linear relaxation as one more propagator.
//!
//! It first solves the relaxation alone. The more of the gap that closes, the more effort it claims; where it closes
//! little, the worker steps aside before it has even built an engine.

use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::merit::Steps;
use super::soft_neighborhoods::Picker;
use super::task::ENGINE_WORK_PER_SIZE;
use super::{
    Backjump, Driver, Effort, Neighborhoods, Role, Run, Search, Standing, Started, Task, Turn, Worker,
};
use crate::learn::Runs;
use crate::relax::{Brancher, Lp, Relaxed, SharedLp, Tactic};
use crate::{Atom, ConstraintId, ModelError, Node, Stats};

/// Merit by the share of the gap that the relaxation closes, beyond what cores do.
const BY_GAP_CLOSED: Steps<4> = Steps(0.1, [(0.3, 0.4), (0.6, 2.0), (0.85, 10.0), (0.96, 20.0)]);
/// Its bound holds at every node, so cores can't bring its merit below this: while that bound is the higher one, and after.
const KEPT_MERIT: (f64, f64) = (6.0, 1.5);
/// Before there is a gap, a bound that beats propagation counts as having closed this much.
const CLOSED_WITHOUT_SOLUTION: f64 = 0.6;
/// The merit while the root is being solved: with a cost, and without.
const MERIT_AT_FIRST: (f64, f64) = (1.0, 0.15);
/// That, and the merit on trial, are so many times higher if the model has nothing but linear constraints and clauses.
const ALL_LINEAR: f64 = 12.0;
/// Later merits of such a model are so many times higher.
const TRUST_IF_LINEAR: f64 = 3.0;
/// A poor best solution hides how good a bound is. So a relaxation that gains anything has this merit until it has done
/// this many times the work of its root, which is usually enough to find a solution of its own.
const TRIAL: (f64, u64) = (2.0, 6);
/// Cutting ends after this many rounds in a row that close less than this share of the gap.
const IDLE_ROUNDS: u32 = 3;
const IDLE_GAIN: f64 = 0.002;
/// The conflicts of a dive, of a neighbourhood, and of the first run that seeks a proof; and how that last one grows.
const DIVE_CONFLICTS: u64 = 30;
const NEIGHBORHOOD_CONFLICTS: u64 = 100;
const FIRST_PROOF_CONFLICTS: f64 = 50.0;
const PROOF_GROWTH: f64 = 1.3;

/// Learning search with a linear relaxation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LinearRelaxation {
    /// The most rounds of cuts at a time. There are some at the start, and more as the gap closes.
    pub cut_rounds: u32,
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for LinearRelaxation {
    fn default() -> Self {
        Self { cut_rounds: 30, share: 0.5, reward: Role::default().reward, delay: 6.0 }
    }
}

impl Worker for LinearRelaxation {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        Ok(Started::Search(Box::new(RelaxedSearch::new(self, task)?)))
    }

    fn role(&self) -> Role {
        Role {
            share: self.share,
            reward: self.reward,
            delay: self.delay,
            learns: true,
            is_copied: false,
            ..Role::default()
        }
    }

    fn name(&self) -> &str {
        "linear"
    }
}

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Aim {
    Dive,
    Proof,
    /// Where the relaxation and the best solution disagree.
    Disagreement,
    Neighborhood,
}

/// Each aim with its share of the work. One that finds a better solution has the work of that run forgiven.
const AIMS: [(Aim, f64); 4] =
    [(Aim::Dive, 0.05), (Aim::Proof, 1.0), (Aim::Disagreement, 0.15), (Aim::Neighborhood, 0.35)];

struct Steering {
    lp: SharedLp,
    brancher: Brancher,
    picker: Picker,
    /// A position in `AIMS`, and for each the work done, divided by its share.
    aim: usize,
    charged: [f64; 4],
    proof_conflicts: f64,
    /// The share of what the two solutions agree on that is set free as well.
    freed: f64,
}

impl Driver for Steering {
    fn plan(&mut self, root: &Node, run: &mut Run) {
        let has_solution = root.best_solution().is_some();
        let ready = (0..AIMS.len()).filter(|&at| has_solution || AIMS[at].0 != Aim::Neighborhood);
        self.aim = ready.min_by(|&a, &b| self.charged[a].total_cmp(&self.charged[b])).unwrap_or(0);
        let aim = AIMS[self.aim].0;
        self.brancher.restart(if aim == Aim::Dive { Tactic::Dive } else { Tactic::Prove });
        match aim {
            Aim::Dive => {}
            Aim::Proof => self.proof_conflicts *= PROOF_GROWTH,
            Aim::Neighborhood => self.picker.pick(root, run),
            Aim::Disagreement => {
                run.preferences = self.brancher.agreement(root);
                run.preferences.retain(|_| root.random_fraction() >= self.freed);
            }
        }
        // Solving after each kept value would cost more than the rest of the run.
        self.lp.lock().is_suspended = !run.preferences.is_empty();
    }

    fn decide(&mut self, node: &Node) -> Option<Atom> {
        self.brancher.decide(node)
    }

    fn should_restart(&mut self, backjump: &Backjump) -> bool {
        self.brancher.note_conflict();
        let conflicts = backjump.setback.failures;
        match AIMS[self.aim].0 {
            Aim::Dive => conflicts >= DIVE_CONFLICTS,
            Aim::Proof => conflicts as f64 >= self.proof_conflicts,
            Aim::Neighborhood => self.picker.is_over(backjump),
            Aim::Disagreement => {
                let is_over = backjump.undid_preference || conflicts >= NEIGHBORHOOD_CONFLICTS;
                if is_over {
                    self.freed = if backjump.undid_preference {
                        (1.5 * self.freed + 0.01).min(0.9)
                    } else {
                        self.freed / 2.0
                    };
                }
                is_over
            }
        }
    }
}

pub(crate) struct RelaxedSearch {
    task: Task,
    lp: SharedLp,
    /// Built once the root has been solved, with the relaxation's constraint in its model.
    learner: Option<(Runs, ConstraintId)>,
    steering: Steering,
    assumptions: Vec<Atom>,
    /// The bound that propagation alone gives, and the relaxation's at the root once it is known.
    plain_bound: f64,
    root_bound: Option<f64>,
    /// The highest of those that said more than the workers knew.
    own_bound: f64,
    is_linear: bool,
    trial_ends: u64,
    cut_rounds: u32,
    rounds_left: u32,
    idle_rounds: u32,
    /// The gap when cuts were last sought.
    gap_at_cuts: f64,
    /// Work outside the learner.
    work: u64,
}

impl RelaxedSearch {
    pub(crate) fn new(worker: &LinearRelaxation, task: &Task) -> Result<Self, ModelError> {
        let instance = task.instance(true)?;
        let lp = SharedLp::new(Lp::new(&instance.model, task.cost(), &instance.setup.limits)?);
        let neighborhoods = Neighborhoods { conflicts: NEIGHBORHOOD_CONFLICTS, ..Neighborhoods::soft() };
        let steering = Steering {
            brancher: Brancher::new(lp.clone()),
            lp: lp.clone(),
            picker: Picker::new(neighborhoods, instance),
            aim: 0,
            charged: [0.0; 4],
            proof_conflicts: FIRST_PROOF_CONFLICTS,
            freed: 0.0,
        };
        Ok(Self {
            task: task.clone(),
            lp,
            learner: None,
            steering,
            assumptions: Vec::new(),
            plain_bound: task.cost().map_or(0, |cost| *instance.model.bounds(cost).start()) as f64,
            root_bound: None,
            own_bound: f64::NEG_INFINITY,
            is_linear: instance.model.is_linear(),
            trial_ends: 0,
            cut_rounds: worker.cut_rounds,
            rounds_left: 0,
            idle_rounds: 0,
            gap_at_cuts: f64::INFINITY,
            work: 0,
        })
    }

    /// Searches under `assumptions` from now on.
    pub(crate) fn assume(&mut self, assumptions: &[Atom]) {
        self.assumptions = assumptions.to_vec();
        if let Some((learner, _)) = &mut self.learner {
            learner.assume(assumptions);
        }
    }

    pub(crate) fn failed_assumptions(&self) -> Vec<Atom> {
        self.learner.iter().flat_map(|(learner, _)| learner.failed_assumptions.iter().copied()).collect()
    }

    /// Works on the relaxation at the root, with a round of cuts if one is due. Returns whether it is ready for a run.
    fn prepare_root(&mut self, work: u64) -> bool {
        let mut lp = self.lp.lock();
        lp.is_suspended = false;
        if let Some((learner, _)) = &self.learner {
            lp.load_bounds(learner.domains());
        }
        let mut is_ready = lp.solve(work, self.task.best_cost());
        if is_ready {
            let (before, bound) = (self.root_bound.unwrap_or(f64::NEG_INFINITY), lp.value());
            self.root_bound = Some(bound.max(before));
            let known = self
                .learner
                .as_ref()
                .zip(self.task.cost())
                .map(|((learner, _), cost)| learner.domains().min(cost));
            if known.is_none_or(|known| bound > known as f64 + 0.01) {
                self.own_bound = self.own_bound.max(bound);
            }
            let gap = self.task.best_cost().map_or(bound - self.plain_bound, |best| best as f64 - bound);
            self.idle_rounds = if bound - before > IDLE_GAIN * gap { 0 } else { self.idle_rounds + 1 };
            // With a smaller gap, more columns are fixed, and sparser cuts can be found.
            if self.learner.is_some() && gap.is_finite() && gap > 0.0 && gap < self.gap_at_cuts / 2.0 {
                (self.rounds_left, self.idle_rounds, self.gap_at_cuts) = (self.cut_rounds, 0, gap);
            }
            is_ready = !(self.rounds_left > 0 && self.idle_rounds <= IDLE_ROUNDS && lp.add_cuts());
            self.rounds_left = if is_ready { 0 } else { self.rounds_left - 1 };
        }
        self.work += lp.take_work();
        is_ready
    }

    fn build_learner(&self) -> Result<(Runs, ConstraintId), ModelError> {
        let mut instance = self.task.instance(true)?.clone();
        let audit = self.task.audit(&instance)?;
        let id = instance.model.post(Relaxed(self.lp.clone()));
        let mut learner = self.task.private_learner(&instance, audit)?;
        learner.assume(&self.assumptions);
        Ok((learner, id))
    }
}

impl Search for RelaxedSearch {
    fn advance(&mut self, budget: Effort) -> Turn {
        if !self.learner.as_ref().is_some_and(|(learner, _)| learner.is_mid_run()) {
            let was_solved = self.root_bound.is_some();
            if !self.prepare_root(budget.work) {
                return Turn::Paused;
            } else if !was_solved {
                // Paid for first, so that a worker of little merit waits long before it builds one.
                self.work += ENGINE_WORK_PER_SIZE * self.task.model().size() + budget.work;
                self.trial_ends = TRIAL.1 * self.work;
                return Turn::Paused;
            }
        }
        let (learner, id) = match self.learner.take().map_or_else(|| self.build_learner(), Ok) {
            Ok(learner) => self.learner.insert(learner),
            Err(error) => return Turn::Stopped(self.task.exchange().fail(error)),
        };
        if !learner.is_mid_run() {
            learner.wake(*id);
        }
        let before = learner.work();
        let turn =
            learner.advance(&mut self.steering, budget.work, budget.nodes).unwrap_or_else(Turn::Stopped);
        let Steering { aim, charged, .. } = &mut self.steering;
        if !matches!(turn, Turn::Found(_)) {
            charged[*aim] += (learner.work() - before) as f64 / AIMS[*aim].1;
        }
        turn
    }

    fn effort(&self) -> Option<Effort> {
        let (work, nodes) =
            self.learner.as_ref().map_or((0, 0), |(learner, _)| (learner.work(), learner.nodes()));
        Some(Effort { work: work + self.work, nodes })
    }

    fn stats(&self) -> Stats {
        let stats = self.learner.as_ref().map(|(learner, _)| learner.stats()).unwrap_or_default();
        Stats { work: stats.work + self.work, ..stats }
    }

    fn merit(&mut self, _: &Standing) -> f64 {
        if self.root_bound.is_none() {
            let merit = if self.task.cost().is_some() { MERIT_AT_FIRST.0 } else { MERIT_AT_FIRST.1 };
            return if self.is_linear { ALL_LINEAR * merit } else { merit };
        }
        let bound = self.own_bound;
        let gained = bound - self.plain_bound;
        let cores = self.task.exchange().core_bound.load(Ordering::Relaxed) as f64;
        let rival = if self.is_linear { self.plain_bound } else { cores.max(self.plain_bound) };
        let merit_beside = |other: f64| {
            BY_GAP_CLOSED.at(match self.task.best_cost() {
                Some(best) => (bound - other) / (best as f64 - other).max(1.0),
                None if bound == f64::INFINITY => 1.0,
                None if gained > 1.0 => CLOSED_WITHOUT_SOLUTION,
                None => 0.0,
            })
        };
        let kept =
            merit_beside(self.plain_bound).min(if bound > rival { KEPT_MERIT.0 } else { KEPT_MERIT.1 });
        let is_on_trial = gained > 1.0 && self.effort().is_some_and(|effort| effort.work < self.trial_ends);
        let trial = if !is_on_trial {
            0.0
        } else if self.is_linear {
            ALL_LINEAR * TRIAL.0
        } else {
            TRIAL.0
        };
        let trust = if self.is_linear { TRUST_IF_LINEAR } else { 1.0 };
        (trust * merit_beside(rival).max(kept)).max(trial)
    }
}
