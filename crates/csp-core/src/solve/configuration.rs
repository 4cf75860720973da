//! Picks the method for a query, and refuses settings that can't run together.

use std::sync::Arc;

use web_time::Instant;

use super::plan::plan;
use super::{Method, Solver, Strategy};
use crate::engine::Setup;
use crate::search::{Exchange, Plan};
use crate::state::Limits;
use crate::workers::{
    self, Brief, Instance, Learning, MinConflicts, Neighborhoods, Order, Presolve, Role, Task, Worker,
};
use crate::{Cancel, ModelError, Objective, Query, Subproblem};

const MOST_THREADS: usize = 4096;
/// When neighbourhoods are asked for beside one learning search, they get this many times its share.
const NAMED_NEIGHBORHOOD_SHARE: f64 = 2.0;

/// Settings that fit each other and the query.
pub(super) struct Configuration<'a> {
    pub(super) solver: &'a Solver,
    query: Query,
    pub(super) method: Method,
    plan: Plan,
}

fn refuse<T>(text: &str) -> Result<T, ModelError> {
    Err(ModelError::BadSettings(text.to_owned()))
}

fn choose_method(solver: &Solver, query: Query) -> Method {
    let named = &solver.named;
    let can_be_free = query.seeks_one() && solver.observer.is_none() && solver.subproblems.is_none();
    let is_unsteered = !named.steers() && (solver.is_free || solver.stages.is_empty());
    match solver.method.or(solver.workers.as_ref().map(|_| Method::Free)) {
        _ if named.strategy == Some(Strategy::MinConflicts) => Method::Local,
        Some(Method::Free) if can_be_free => Method::Free,
        Some(method) if method != Method::Free => method,
        _ if named.learning.or(named.neighborhoods) == Some(true) => Method::Learning,
        _ if can_be_free && is_unsteered => Method::Free,
        _ => Method::Plain,
    }
}

impl<'a> Configuration<'a> {
    pub(super) fn new(solver: &'a Solver, query: Query) -> Result<Self, ModelError> {
        let (model, named) = (&solver.model, &solver.named);
        model.check()?;
        let stage_vars =
            solver.stages.iter().flat_map(|stage| &*stage.vars).chain(named.branch_on.iter().flatten());
        let atoms = solver
            .subproblems
            .iter()
            .flatten()
            .flat_map(Subproblem::all_atoms)
            .chain(solver.facts.iter().copied());
        stage_vars.copied().chain(atoms.map(|atom| atom.var())).try_for_each(|x| model.check_var(x))?;
        solver.decisions.iter().try_for_each(|&x| model.check_var(x))?;
        solver.hint.iter().try_for_each(|&(x, _)| model.check_var(x))?;
        let method = choose_method(solver, query);
        let configuration = Self { solver, query, method, plan: plan(solver, query, method) };
        configuration.check_method()?;
        configuration.check_heuristics()?;
        configuration.check_strategy()?;
        Ok(configuration)
    }

    fn restarts(&self) -> bool {
        self.solver.named.restarts.as_ref().is_some_and(|policy| policy.ever_restarts())
    }

    fn learns(&self) -> bool {
        self.method == Method::Learning
            || self.method == Method::Free && self.solver.named.learning != Some(false)
    }

    fn check_method(&self) -> Result<(), ModelError> {
        let (solver, named) = (self.solver, &self.solver.named);
        solver.schedule.validate()?;
        for worker in solver.workers.iter().flatten() {
            worker.role().validate(worker.name())?;
            worker.validate()?;
        }
        if self.query == Query::Best && solver.model.objective().is_none() {
            refuse("there is no objective to optimise; give the model something to minimize or maximize")
        } else if solver.threads.is_some_and(|count| !(1..=MOST_THREADS).contains(&count)) {
            refuse(&format!("the number of threads must be from 1 to {MOST_THREADS}"))
        } else if solver.gap.is_some_and(|gap| !(0.0..).contains(&gap)) {
            refuse("the gap must be 0 or more")
        } else if solver.method == Some(Method::Plain) && named.learning == Some(true) {
            refuse("the method plain does not learn; drop the method, or learning")
        } else if solver.method == Some(Method::Learning) && named.learning == Some(false) {
            refuse("the method is learning, but learning is switched off; drop one of the two")
        } else if solver.workers.is_some() && solver.method.is_some_and(|method| method != Method::Free) {
            refuse("only free search has workers; drop the method, or the workers")
        } else if solver.workers.is_some() && self.method == Method::Free && self.workers().is_empty() {
            refuse("free search has no worker left; name one that is not switched off")
        } else {
            Ok(())
        }
    }

    fn check_heuristics(&self) -> Result<(), ModelError> {
        let (solver, named, learns) = (self.solver, &self.solver.named, self.learns());
        if named.neighborhoods == Some(true) && (!learns || self.query != Query::Best) {
            refuse("large neighbourhood search needs learning, and the goal of a best solution")
        } else if learns && !self.plan.policy.allows_learning() {
            refuse(
                "learning needs a reason for each inference, which this propagation can't give; use value, bounds or domain",
            )
        } else if learns && named.branching.as_ref().is_some_and(|branching| !branching.is_two_way()) {
            refuse("learning needs two-way branching; use binary or split")
        } else if self.plan.policy.is_textbook() && named.queue.is_some() {
            refuse(
                "this propagation runs no propagators, so it has no queue to order; use value, bounds or domain",
            )
        } else if solver.subproblems.is_some() && (learns || self.restarts()) {
            refuse("a part of the search space can be searched only without learning and restarts")
        } else if !solver.subproblems.iter().flatten().all(Subproblem::is_well_formed) {
            refuse("a subproblem has a fork beyond the end of its path")
        } else {
            Ok(())
        }
    }

    fn check_strategy(&self) -> Result<(), ModelError> {
        let (solver, named) = (self.solver, &self.solver.named);
        let (is_local, is_split) = (self.method == Method::Local, solver.subproblems.is_some());
        let lists_by_passes = named.strategy == Some(Strategy::LimitedDiscrepancy) && !self.query.seeks_one();
        let has_other_method =
            solver.workers.is_some() || solver.method.is_some_and(|method| method != Method::Local);
        if is_local && self.query != Query::First {
            refuse("min-conflicts seeks any one solution; ask for the first, or use another strategy")
        } else if is_local
            && (has_other_method || !(super::solver::Named { strategy: None, ..named.clone() }).is_empty())
        {
            refuse("min-conflicts has no search tree, so it takes no other heuristic or method")
        } else if is_local && (solver.observer.is_some() || is_split) {
            refuse("min-conflicts has no search tree to trace or to split")
        } else if named.leaves_depth_first() && (self.method != Method::Plain || self.restarts() || is_split)
        {
            refuse(
                "backjumping and discrepancy search run without learning and restarts, and on the whole space",
            )
        } else if lists_by_passes && self.plan.has_history() {
            refuse(
                "discrepancy search can list and count only if each pass sees the same tree; use heuristics that neither learn nor draw at random, such as dom and min",
            )
        } else {
            Ok(())
        }
    }

    /// Whether it is one depth-first tree, which can be shared among threads and stored.
    pub(super) fn is_one_tree(&self) -> bool {
        self.method == Method::Plain && !self.restarts() && !self.solver.named.leaves_depth_first()
    }

    fn threads(&self) -> usize {
        let solver = self.solver;
        let has_workers = matches!(self.method, Method::Free | Method::Learning) && self.query.seeks_one();
        let is_repeatable =
            self.query == Query::Count || self.query != Query::Best && !self.plan.has_history();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        match solver.threads {
            _ if solver.observer.is_some() || solver.node_limit.is_some() => 1,
            // Workers don't divide the work, so one more thread than cores only slows the one that will finish.
            Some(count @ 2..) if has_workers && !solver.audits => count.min(cores()),
            Some(count) if self.is_one_tree() || has_workers => count,
            None if self.is_one_tree() && is_repeatable => cores(),
            _ => 1,
        }
    }

    fn presolve(&self) -> Presolve {
        let solver = self.solver;
        // These show the model as it was stated, or have a part of its tree to search.
        let needs_stated =
            self.plan.policy.is_textbook() || solver.observer.is_some() || solver.subproblems.is_some();
        // Only input order from the least value lists the same whatever is pruned.
        let could_reorder = self.query == Query::All && (solver.named.steers() || !solver.stages.is_empty());
        match solver.presolve {
            _ if needs_stated || could_reorder => Presolve::None,
            Some(true) => Presolve::All,
            None if self.method == Method::Free => Presolve::Later,
            _ => Presolve::None,
        }
    }

    /// The worker of the method `learning`.
    pub(super) fn lone_learning(&self) -> Learning {
        let (solver, named) = (self.solver, &self.solver.named);
        let follows_model = named.names_an_order() || !solver.stages.is_empty() && !solver.is_free;
        let usual = Learning {
            order: if follows_model { Order::Model } else { Order::Activity },
            ..Learning::default()
        };
        if named.neighborhoods == Some(true) { usual } else { Learning { longest_run: u64::MAX, ..usual } }
    }

    /// The workers of any method but plain search.
    pub(super) fn workers(&self) -> Vec<Box<dyn Worker>> {
        let named = &self.solver.named;
        let neighborhoods =
            Neighborhoods { share: NAMED_NEIGHBORHOOD_SHARE, delay: 0.0, ..Neighborhoods::soft() };
        let mut workers = match self.method {
            Method::Local => vec![MinConflicts.into()],
            Method::Free => self
                .solver
                .workers
                .clone()
                .unwrap_or_else(|| workers::usual(&self.solver.model, self.plan.has_own_order)),
            _ if named.neighborhoods == Some(true) => vec![self.lone_learning().into(), neighborhoods.into()],
            _ => vec![self.lone_learning().into()],
        };
        workers.retain(|worker| {
            let Role { learns, needs_solution, .. } = worker.role();
            !(learns && named.learning == Some(false) || needs_solution && named.neighborhoods == Some(false))
        });
        workers
    }

    /// What the threads share. `is_checked` asks for each solution to be held against the model's definitions.
    pub(super) fn into_task(self, started: Instant, is_checked: bool) -> Task {
        let (solver, query, done) = (self.solver, self.query, Cancel::new());
        let limits = Limits {
            deadline: solver.time_limit.and_then(|limit| started.checked_add(limit)),
            flags: solver.cancel.iter().cloned().chain([done.clone()]).collect(),
            is_vigilant: solver.audits,
        };
        let setup = Setup {
            strength: self.plan.policy.strength(),
            is_learning: false,
            is_hasty: false,
            is_textbook: self.plan.policy.is_textbook(),
            queue: solver.named.queue.clone(),
            facts: solver.facts.clone(),
            limits,
            keeps_log: solver
                .observer
                .iter()
                .any(|observer| observer.lock().is_ok_and(|it| it.wants_deductions())),
        };
        let cost = solver.model.objective().filter(|_| query == Query::Best).map(Objective::cost);
        let step = if cost.is_some() && self.method == Method::Free { solver.model.cost_step() } else { 1 };
        let definitions = is_checked.then(|| (solver.model.clone(), solver.facts.clone()));
        Task::new(Brief {
            query,
            presolve: self.presolve(),
            presolved: Default::default(),
            restarts: solver.named.restarts.clone(),
            exchange: Arc::new(Exchange::new(cost, step, definitions)),
            done,
            threads: self.threads(),
            node_limit: solver.node_limit,
            schedule: solver.schedule,
            is_audited: solver.audits,
            stated: Instance { model: solver.model.clone(), plan: self.plan, setup },
        })
    }
}
