//! The worker `cores`: core-guided search, which raises the lower bound (OLL: Morgado, Dodaro and Marques-Silva, 2014;
//! over integers: Gange, Berg, Demirovic and Stuckey, 2020).
//!
//! It assumes that each term of the cost has its least value. A *core* is a set of these assumptions that can't hold
//! together, so one of its terms must rise: the bound rises too, and a new variable for their sum takes their place.
//! The heaviest terms are assumed first, which is *stratification*. A cost of one term is probed by bisection instead.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::merit::{Rises, Steps};
use super::task::ENGINE_WORK_PER_SIZE;
use super::{Driver, Effort, Instance, Learning, Role, Search, Standing, Started, Task, Turn, Worker};
use crate::learn::Runs;
use crate::model::Definitions;
use crate::relax::{Inequality, Quantity};
use crate::{Atom, IntVar, MAX_VALUE, ModelError, Stage, Stats};

/// A cost with more terms than this, or a weight above that, is treated as one term.
const MOST_TERMS: usize = 20_000;
const LARGEST_WEIGHT: i128 = 1 << 40;
/// Up to this many terms, the rewritten cost is a constraint too, which prunes more than the stated one.
const LONGEST_REWRITTEN_COST: usize = 1000;
/// A core of up to this many assumptions is tried without each, for this much work.
const LARGEST_SHRUNK: usize = 200;
const SHRINKING_WORK: u64 = 1 << 15;
/// A batch of cores ends when none has come for so many head starts, and this share of all its work so far.
const PATIENCE: (u64, f64) = (2, 0.3);
/// Merit by the share of the gap that it has closed in the last three quarters of its work.
const BY_PROGRESS: Steps<3> = Steps(0.12, [(0.075, 0.4), (0.23, 1.0), (0.5, 2.0)]);
/// It has at least this merit, by the share that it has closed in all: the sums that it has made shorten its clauses.
const BY_GAP_CLOSED: Steps<2> = Steps(0.0, [(0.3, 0.5), (0.65, 1.2)]);
/// Both are multiplied by this if it only probes.
const PROBING_DISCOUNT: f64 = 0.12;
/// It has at least this merit for so many head starts of its own work, or at most that work.
const TRIAL: (f64, u64) = (1.0, 10);
const LONGEST_TRIAL: u64 = 60_000_000;

/// Core-guided search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cores {
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for Cores {
    fn default() -> Self {
        Self { share: 1.0, reward: 1.0, delay: 10.0 }
    }
}

impl Worker for Cores {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        let mut instance = task.instance(true)?.clone();
        instance.setup.is_hasty = true;
        let (model, cost) = (&instance.model, task.cost().unwrap_or(IntVar::constant(0)));
        let is_usable = |terms: &[(i128, IntVar)]| {
            terms.len() <= MOST_TERMS && terms.iter().all(|term| term.0.abs() <= LARGEST_WEIGHT)
        };
        let expanded = model.expanded_objective_terms(&Definitions::new(model));
        let sums = expanded.into_iter().chain(model.objective_terms());
        let sum = sums.filter(|_| task.cost().is_some()).find(|sum| is_usable(&sum.terms));
        let (terms, constant) = sum.map_or((vec![(1, cost)], 0), |sum| (sum.terms, sum.constant));
        let term = |(weight, x): (i128, IntVar)| {
            let x = if weight > 0 { x } else { -x };
            Term { weight: weight.abs(), x, least: *model.bounds(x).start() }
        };
        let terms: Vec<Term> = terms.into_iter().map(term).collect();
        Ok(Started::Search(Box::new(Searching {
            bound: terms
                .iter()
                .map(|term| term.weight * i128::from(term.least))
                .fold(constant, i128::saturating_add),
            lightest_assumed: terms.iter().map(|term| term.weight).max().unwrap_or(1),
            is_probing: terms.len() == 1,
            halvings: 1,
            patience_ends: 0,
            stated_vars: model.0.domains.len(),
            terms,
            cost,
            instance,
            waiting: Vec::new(),
            learner: None,
            needs_assumptions: true,
            driver: Learning { longest_run: u64::MAX, ..Learning::default() }.driver(task),
            task: task.clone(),
            spent: Stats::default(),
            rises: Rises::default(),
        })))
    }

    fn role(&self) -> Role {
        Role {
            share: self.share,
            reward: self.reward,
            delay: self.delay,
            needs_cost: true,
            learns: true,
            is_copied: false,
            ..Role::default()
        }
    }

    fn name(&self) -> &str {
        "cores"
    }
}

/// It adds `weight * (x - least)` to the cost.
#[derive(Clone, Copy, Debug)]
struct Term {
    weight: i128,
    x: IntVar,
    least: i64,
}

struct Searching {
    task: Task,
    /// The presolved model, and the sums that cores have added to it.
    instance: Instance,
    stated_vars: usize,
    cost: IntVar,
    /// The cost is `bound`, plus `terms`, plus `waiting`: the terms that the learner has no variables for yet.
    bound: i128,
    terms: Vec<Term>,
    waiting: Vec<Term>,
    lightest_assumed: i128,
    is_probing: bool,
    /// A probe aims above the bound by the gap, halved this often.
    halvings: u32,
    /// Past this work, the next probe aims lower, or the batch of cores ends.
    patience_ends: u64,
    learner: Option<Runs>,
    needs_assumptions: bool,
    driver: Box<dyn Driver>,
    /// What earlier learners have done.
    spent: Stats,
    rises: Rises,
}

impl Searching {
    /// An engine gains no variables, so each batch of cores gets a new one.
    fn build_learner(&mut self) -> Result<Runs, ModelError> {
        self.terms.append(&mut self.waiting);
        self.terms.retain(|term| term.weight > 0);
        let mut instance = self.instance.clone();
        instance
            .plan
            .stages
            .push(Stage::new((self.stated_vars..instance.model.0.domains.len()).map(IntVar::at)));
        instance.setup.facts.extend(self.terms.iter().map(|term| term.x.at_least(term.least)));
        if instance.model.0.domains.len() > self.stated_vars && self.terms.len() <= LONGEST_REWRITTEN_COST {
            let limit =
                self.terms.iter().map(|term| term.weight * i128::from(term.least)).sum::<i128>() - self.bound;
            let terms = self.terms.iter().map(|term| (term.weight, term.x)).chain([(-1, self.cost)]);
            if let Some(inequality) =
                Inequality::new(terms.map(|(weight, x)| (weight, Quantity::Int(x))), limit)
            {
                instance.model.post(inequality);
            }
        }
        self.spent.work += ENGINE_WORK_PER_SIZE * instance.model.size();
        self.task.private_learner(&instance, self.task.audit(&instance)?)
    }

    fn assume(&mut self, learner: &mut Runs) {
        learner.assume(&[]);
        let root = learner.domains();
        for term in &mut self.terms {
            self.bound += term.weight * i128::from(root.min(term.x) - term.least);
            term.least = root.min(term.x);
        }
        self.publish_bound(learner.work());
        let gap = self.task.best_cost().map_or(i128::MAX, |best| i128::from(best) - self.bound);
        let span =
            |term: &Term| (gap / term.weight.max(1)).clamp(0, (root.max(term.x) - term.least).into()) as i64;
        let target = |term: &Term| term.least + if self.is_probing { span(term) >> self.halvings } else { 0 };
        let patience = match self.is_probing {
            true => self.task.head_start().saturating_mul(self.halvings.pow(2).into()),
            false => self
                .task
                .head_start()
                .saturating_mul(PATIENCE.0)
                .saturating_add((PATIENCE.1 * (self.spent.work + learner.work()) as f64) as u64),
        };
        self.patience_ends = learner.work().saturating_add(patience);
        self.terms.sort_by_key(|term| -term.weight);
        let assumed =
            self.terms.iter().filter(|term| term.weight >= self.lightest_assumed && !root.is_fixed(term.x));
        let assumptions: Vec<Atom> = assumed.map(|term| term.x.at_most(target(term))).collect();
        self.spent.work += 10 * self.terms.len() as u64;
        learner.assume(&assumptions);
    }

    fn publish_bound(&mut self, work: u64) {
        let bound = self.bound.clamp((-MAX_VALUE).into(), (MAX_VALUE + 1).into()) as i64;
        if self.task.cost().is_some() {
            self.task.raise_lower_bound(bound);
            if !self.is_probing {
                self.task.exchange().core_bound.fetch_max(bound, Relaxed);
            }
        }
        self.rises.note(self.bound as f64, self.spent.work + work);
    }

    /// The failed assumptions, less each that a short search shows the others to fail without.
    fn shrink_core(&mut self, learner: &mut Runs, node_limit: u64) -> Vec<Atom> {
        let (mut untried, mut needed) = (learner.failed_assumptions.clone(), Vec::new());
        let work = self.task.paced(SHRINKING_WORK);
        while (2..=LARGEST_SHRUNK).contains(&(untried.len() + needed.len()))
            && let Some(dropped) = untried.pop()
        {
            learner.assume(&[&needed[..], &untried].concat());
            match learner.advance(&mut *self.driver, work, node_limit.saturating_sub(learner.nodes())) {
                Ok(Turn::Exhausted) => {
                    [&mut untried, &mut needed]
                        .into_iter()
                        .for_each(|atoms| atoms.retain(|atom| learner.failed_assumptions.contains(atom)));
                }
                _ => needed.push(dropped),
            }
        }
        [needed, untried].concat()
    }

    /// Takes the least of their weights from each term of a core, and gives it to their sum.
    fn relax_core(&mut self, core: &[Atom], learner: &Runs) {
        let (core, model) = (rustc_hash::FxHashSet::from_iter(core), &mut self.instance.model);
        let mut parts: Vec<&mut Term> =
            self.terms.iter_mut().filter(|term| core.contains(&term.x.at_most(term.least))).collect();
        let weight = parts.iter().map(|term| term.weight).min().unwrap_or(0);
        let most: i128 = parts.iter().map(|term| i128::from(model.bounds(term.x).end() - term.least)).sum();
        let step = |term: &&mut Term| {
            model
                .domain(term.x)
                .range_from(term.least + 1)
                .map(|range| (*range.start()).max(term.least + 1) - term.least)
        };
        let least = parts.iter().filter_map(step).min().unwrap_or(1);
        if most > MAX_VALUE.into() {
            // Their sum would not fit a variable, so from here on only the cost itself is probed.
            let least = *model.bounds(self.cost).start();
            (self.terms, self.bound) = (vec![Term { weight: 1, x: self.cost, least }], least.into());
            (self.is_probing, self.lightest_assumed) = (true, 1);
            return self.waiting.clear();
        }
        let sum = model.int_var(least..=(most as i64).max(least));
        let terms = parts.iter().map(|term| (1, Quantity::Int(term.x))).chain([(-1, Quantity::Int(sum))]);
        if let Some(inequality) =
            Inequality::new(terms, parts.iter().map(|term| i128::from(term.least)).sum())
        {
            model.post(inequality);
        }
        parts.iter_mut().for_each(|term| term.weight -= weight);
        self.waiting.push(Term { weight, x: sum, least });
        self.bound += weight * i128::from(least);
        self.publish_bound(learner.work());
    }

    fn search(&mut self, budget: Effort) -> Result<Turn, ModelError> {
        let mut learner = self.learner.take().map_or_else(|| self.build_learner(), Ok)?;
        let node_limit = learner.nodes().saturating_add(budget.nodes);
        if std::mem::take(&mut self.needs_assumptions) {
            self.assume(&mut learner);
        }
        let mut turn =
            learner.advance(&mut *self.driver, budget.work, budget.nodes).unwrap_or_else(Turn::Stopped);
        let is_probe_too_bold =
            self.is_probing && learner.work() > self.patience_ends && self.halvings < i64::BITS - 1;
        self.halvings += u32::from(is_probe_too_bold);
        self.needs_assumptions = turn != Turn::Paused || is_probe_too_bold;
        // Once the best solution is optimal, there is no better one to end a batch.
        let is_stuck = self.task.best_cost().is_some() && learner.work() > self.patience_ends;
        if let Turn::Found(solution) = &mut turn {
            solution.0.truncate(self.stated_vars);
        }
        match &turn {
            Turn::Found(_) | Turn::Paused
                if !self.waiting.is_empty() && (is_stuck || turn != Turn::Paused) =>
            {
                self.needs_assumptions = true;
                self.spent.add(&learner.stats());
                return Ok(turn);
            }
            Turn::Found(_) => {
                let weights = self.terms.iter().map(|term| term.weight);
                let lighter = weights.filter(|&weight| weight < self.lightest_assumed).max();
                self.lightest_assumed = lighter.unwrap_or(1).min(self.lightest_assumed / 2).max(1);
            }
            Turn::Exhausted if !learner.failed_assumptions.is_empty() => {
                let core = self.shrink_core(&mut learner, node_limit);
                // An assumption that fails by itself is false at the root, which the next ones take in.
                if core.len() > 1 {
                    self.relax_core(&core, &learner);
                }
                turn = Turn::Paused;
            }
            _ => {}
        }
        self.learner = Some(learner);
        Ok(turn)
    }
}

impl Search for Searching {
    fn advance(&mut self, budget: Effort) -> Turn {
        self.search(budget).unwrap_or_else(|error| Turn::Stopped(self.task.exchange().fail(error)))
    }

    fn effort(&self) -> Option<Effort> {
        let (work, nodes) = self.learner.as_ref().map_or((0, 0), |learner| (learner.work(), learner.nodes()));
        Some(Effort { work: self.spent.work + work, nodes: self.spent.nodes + nodes })
    }

    fn stats(&self) -> Stats {
        let mut total = self.learner.as_ref().map(Runs::stats).unwrap_or_default();
        total.add(&self.spent);
        total
    }

    fn merit(&mut self, _: &Standing) -> f64 {
        let work = self.effort().map_or(0, |effort| effort.work);
        let [closed, progress] = [0, work / 4]
            .map(|since| self.rises.closed_since(since, self.bound as f64, self.task.best_cost()));
        let discount = if self.is_probing { PROBING_DISCOUNT } else { 1.0 };
        let merit = discount * BY_PROGRESS.at(progress).max(BY_GAP_CLOSED.at(closed));
        let trial_ends = TRIAL.1.saturating_mul(self.task.head_start()).min(LONGEST_TRIAL);
        if work < trial_ends { merit.max(TRIAL.0) } else { merit }
    }
}
