//! One query, with all that each of its threads needs to build a search.

use std::sync::{Arc, OnceLock};

use super::Schedule;
use crate::engine::{Engine, Setup};
use crate::learn::{Audit, Learner, Runs};
use crate::presolve::{exact_cover, presolve};
use crate::search::{Exchange, Plan, Tree};
use crate::{Atom, Cancel, IntVar, Model, ModelError, Query, RestartPolicy, Solution};

/// The debug mode divides every amount of work by this, so that small models too get threads and take turns.
const AUDIT_PACE: u64 = 1 << 13;

/// Building an engine takes about this much work for each unit of the model's size.
pub(super) const ENGINE_WORK_PER_SIZE: u64 = 100;

/// A model, how to branch on it, and how to build its engines.
#[derive(Clone)]
pub(crate) struct Instance {
    pub(crate) model: Model,
    pub(crate) plan: Plan,
    pub(crate) setup: Setup,
}

impl Instance {
    pub(crate) fn engine(&self, is_learning: bool) -> Result<Engine, ModelError> {
        Engine::new(&self.model, Setup { is_learning, ..self.setup.clone() })
    }
}

/// Which searches get the presolved model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presolve {
    None,
    /// All but plain search without a delay, so that an easy problem never waits for presolve.
    Later,
    All,
}

/// What the threads of one query share.
pub(crate) struct Brief {
    pub(crate) query: Query,
    pub(crate) stated: Instance,
    pub(crate) presolve: Presolve,
    /// Made when a search first asks for it.
    pub(crate) presolved: OnceLock<Result<Option<Instance>, ModelError>>,
    pub(crate) restarts: Option<Box<dyn RestartPolicy>>,
    pub(crate) exchange: Arc<Exchange>,
    /// Raised when the answer is in, to call off the other threads.
    pub(crate) done: Cancel,
    pub(crate) threads: usize,
    pub(crate) node_limit: Option<u64>,
    pub(crate) schedule: Schedule,
    pub(crate) is_audited: bool,
}

/// A worker's view of the query, and of what all the workers have found. A clone is a handle on the same.
#[derive(Clone)]
pub struct Task {
    pub(crate) brief: Arc<Brief>,
    thread: usize,
}

impl Task {
    pub(crate) fn new(brief: Brief) -> Self {
        Self { brief: Arc::new(brief), thread: 0 }
    }

    pub(crate) fn on_thread(&self, thread: usize) -> Self {
        Self { brief: self.brief.clone(), thread }
    }

    /// The model, as it was stated.
    pub fn model(&self) -> &Model {
        &self.brief.stated.model
    }

    /// What each solution must satisfy besides: the atoms of [`Solver::given`](crate::Solver::given).
    pub fn facts(&self) -> &[Atom] {
        &self.brief.stated.setup.facts
    }

    /// The model after presolve, or as stated if presolve is off. Its variables have the same numbers, and a
    /// solution of either model may be reported.
    ///
    /// # Errors
    /// If a limit is reached first; pass it on.
    pub fn presolved(&self) -> Result<&Model, ModelError> {
        Ok(&self.instance(true)?.model)
    }

    /// What is minimised, unless any one solution will do.
    pub fn cost(&self) -> Option<IntVar> {
        self.exchange().cost
    }

    /// The best solution that any worker has found, when optimising.
    pub fn best_solution(&self) -> Option<Solution> {
        self.exchange().incumbent()
    }

    /// Its cost.
    pub fn best_cost(&self) -> Option<i64> {
        Some(self.exchange().best()).filter(|&cost| cost != i64::MAX)
    }

    /// A cost that no solution beats, as far as any worker has proved.
    pub fn lower_bound(&self) -> Option<i64> {
        self.exchange().lower_bound()
    }

    /// Tells all the workers that no solution costs less than `bound`. They believe it.
    pub fn raise_lower_bound(&self, bound: i64) {
        self.exchange().raise_lower_bound(bound);
    }

    /// The number of this thread, from 0.
    pub fn thread(&self) -> usize {
        self.thread
    }

    /// The seed for this thread's random choices.
    pub fn seed(&self) -> u64 {
        self.brief.stated.plan.seed ^ (self.thread as u64) << 32
    }

    /// Looks at the time limit and the cancel flags. The scheduler does so between turns.
    ///
    /// # Errors
    /// [`ModelError::Stopped`], if a limit has been reached.
    pub fn check_limits(&self) -> Result<(), ModelError> {
        self.brief.stated.setup.limits.check()
    }

    pub(crate) fn exchange(&self) -> &Exchange {
        &self.brief.exchange
    }

    pub(crate) fn schedule(&self) -> &Schedule {
        &self.brief.schedule
    }

    pub(crate) fn node_limit(&self) -> Option<u64> {
        self.brief.node_limit
    }

    /// An amount of work, at the pace of this search.
    pub(crate) fn paced(&self, work: u64) -> u64 {
        if self.brief.is_audited { work / AUDIT_PACE } else { work }
    }

    pub(crate) fn head_start(&self) -> u64 {
        let Schedule { head_start, head_start_per_size, .. } = *self.schedule();
        self.paced(head_start.saturating_add(head_start_per_size.saturating_mul(self.model().size())))
    }

    /// The model for a search that `can_wait` for presolve, or can't.
    pub(crate) fn instance(&self, can_wait: bool) -> Result<&Instance, ModelError> {
        let brief = &*self.brief;
        if brief.presolve == Presolve::None || brief.presolve == Presolve::Later && !can_wait {
            return Ok(&brief.stated);
        }
        match brief.presolved.get_or_init(|| brief.run_presolve()) {
            Ok(presolved) => Ok(presolved.as_ref().unwrap_or(&brief.stated)),
            Err(error) => Err(error.clone()),
        }
    }

    /// This thread's copy of an instance's plan.
    pub(crate) fn plan(&self, instance: &Instance) -> Plan {
        Plan { seed: self.seed(), ..instance.plan.clone() }
    }

    /// The restart policy that was named, unless it never restarts.
    pub(crate) fn plain_restarts(&self) -> Option<Box<dyn RestartPolicy>> {
        self.brief.restarts.clone().filter(|policy| policy.ever_restarts())
    }

    /// Plain search, exactly as the settings ask.
    pub(crate) fn tree(&self) -> Result<Tree, ModelError> {
        let instance = self.instance(false)?;
        let exchange = self.brief.exchange.clone();
        let mut tree =
            Tree::new(instance.engine(false)?, self.plan(instance), self.plain_restarts(), exchange);
        tree.is_counting = self.brief.query == Query::Count;
        tree.cover =
            instance.plan.is_free_count.then(|| exact_cover(&instance.model).map(Box::new)).flatten();
        tree.node_limit = self.node_limit().unwrap_or(u64::MAX);
        Ok(tree)
    }

    /// This thread's learning loop. Every thread builds it from the same model in the same way, so they can share clauses.
    pub(crate) fn learner(&self) -> Result<Runs, ModelError> {
        let (brief, instance) = (&self.brief, self.instance(true)?);
        let (audit, engine) = (self.audit(instance)?, instance.engine(true)?);
        let first_unshared = engine.first_private_var;
        let learner = Learner::new(engine, self.plan(instance), audit);
        let mut runs = Runs::new(learner, brief.exchange.clone(), first_unshared);
        runs.enumerates = !brief.query.seeks_one();
        Ok(runs)
    }

    /// A learning loop over a model that a worker has added to. It shares clauses over the model's own variables.
    pub(crate) fn private_learner(
        &self,
        instance: &Instance,
        audit: Option<Audit>,
    ) -> Result<Runs, ModelError> {
        let learner = Learner::new(instance.engine(true)?, self.plan(instance), audit);
        Ok(Runs::new(learner, self.brief.exchange.clone(), self.model().0.domains.len()))
    }

    /// In the debug mode, what checks a learner's reasons against `instance`.
    pub(crate) fn audit(&self, instance: &Instance) -> Result<Option<Audit>, ModelError> {
        let setup = || Setup { is_learning: true, limits: Default::default(), ..instance.setup.clone() };
        self.brief
            .is_audited
            .then(|| Ok(Audit { engine: Engine::new(&instance.model, setup())? }))
            .transpose()
    }
}

impl Brief {
    fn run_presolve(&self) -> Result<Option<Instance>, ModelError> {
        let Instance { model, plan, setup } = &self.stated;
        let Some(presolved) = presolve(model, setup, self.query)? else { return Ok(None) };
        self.exchange.aliases.get_or_init(|| presolved.aliases());
        let mut plan = plan.clone();
        for stage in &mut plan.stages {
            stage.vars = presolved.rewrite().vars(&stage.vars).into();
        }
        Ok(Some(Instance {
            model: presolved.model,
            plan,
            setup: Setup { facts: Vec::new(), ..setup.clone() },
        }))
    }
}

impl std::fmt::Debug for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Task")
            .field("model", self.model())
            .field("thread", &self.thread)
            .finish_non_exhaustive()
    }
}
