//! From settings and a question to the search that answers it.

use std::sync::Arc;
use std::time::Instant;

use super::free::Free;
use super::portfolio::Portfolio;
use super::shared_tree::SharedTree;
use super::solver::Named;
use super::{Method, Solver, Strategy};
use crate::engine::{Engine, Setup};
use crate::learn::{Audit, Learner, Manner, Tactic};
use crate::search::{Detour, Exchange, Plan, Repair, Search, Tree};
use crate::state::Limits;
use crate::{
    Cancel, DomWdeg, IntVar, Luby, ModelError, Objective, Propagation, QualityDriven, RestartPolicy,
    SmallestDomain, Split, Stage, Subproblem,
};

const MOST_THREADS: usize = 4096;
/// Local search can't prove that there is no solution, so it needs an end.
const USUAL_REPAIRS: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    First,
    All,
    Count,
    Best,
}

/// One question, with all that each of its threads needs to build a search.
pub(super) struct Job {
    pub(super) solver: Solver,
    pub(super) goal: Goal,
    pub(super) method: Method,
    pub(super) exchange: Arc<Exchange>,
    /// Raised when the answer is in, to call off the other threads.
    pub(super) done: Cancel,
    pub(super) threads: usize,
    plan: Plan,
    limits: Limits,
}

fn refuse<T>(text: &str) -> Result<T, ModelError> {
    Err(ModelError::BadSettings(text.to_owned()))
}

impl Named {
    fn names_an_order(&self) -> bool {
        self.branch_on.is_some() || self.variable_order.is_some()
    }

    fn takes_detours(&self) -> bool {
        self.backjumping == Some(true) || self.strategy == Some(Strategy::LimitedDiscrepancy)
    }

    fn is_empty(&self) -> bool {
        let Self {
            branch_on,
            variable_order,
            value_order,
            branching,
            propagation,
            queue,
            learning,
            restarts,
            neighborhoods,
            backjumping,
            strategy,
        } = self;
        let orders =
            [branch_on.is_none(), variable_order.is_none(), value_order.is_none(), branching.is_none()];
        let others = [
            propagation.is_none(),
            queue.is_none(),
            learning.is_none(),
            restarts.is_none(),
            neighborhoods.is_none(),
            backjumping.is_none(),
            strategy.is_none(),
        ];
        orders.into_iter().chain(others).all(|is_unset| is_unset)
    }
}

impl Job {
    pub(super) fn new(solver: &Solver, goal: Goal, started: Instant) -> Result<Self, ModelError> {
        let (model, named) = (&solver.model, &solver.named);
        model.check()?;
        let stage_vars = solver
            .stages
            .iter()
            .flat_map(|stage| &stage.vars)
            .chain(named.branch_on.iter().flatten())
            .copied();
        let subproblem_vars =
            solver.subproblems.iter().flatten().flat_map(Subproblem::all_atoms).map(|atom| atom.var());
        stage_vars.chain(subproblem_vars).try_for_each(|x| model.check_var(x))?;

        let seeks_one = matches!(goal, Goal::First | Goal::Best);
        let is_unsteered = named.is_empty() && (solver.is_free || solver.stages.is_empty());
        let method = if named.strategy == Some(Strategy::MinConflicts) {
            Method::Local
        } else if named.learning.or(named.neighborhoods) == Some(true) {
            Method::Learning
        } else if seeks_one && is_unsteered && solver.observer.is_none() && solver.subproblems.is_none() {
            Method::Free
        } else {
            Method::Plain
        };
        let done = Cancel::new();
        let deadline = solver.time_limit.and_then(|limit| started.checked_add(limit));
        let mut job = Self {
            solver: solver.clone(),
            goal,
            method,
            exchange: Arc::new(Exchange::new(
                model.objective().filter(|_| goal == Goal::Best).map(Objective::cost),
            )),
            limits: Limits { deadline, flags: solver.cancel.iter().cloned().chain([done.clone()]).collect() },
            done,
            threads: 1,
            plan: plan(solver, goal, method),
        };
        job.check()?;
        job.check_strategy()?;
        job.threads = job.usable_threads();
        Ok(job)
    }

    fn restarts(&self) -> Option<Box<dyn RestartPolicy>> {
        self.solver.named.restarts.clone().filter(|policy| policy.ever_restarts())
    }

    fn check(&self) -> Result<(), ModelError> {
        let (named, learns) = (&self.solver.named, self.method == Method::Learning);
        if self.goal == Goal::Best && self.exchange.cost.is_none() {
            refuse("there is no objective to optimise; give the model something to minimize or maximize")
        } else if self.solver.threads.is_some_and(|count| !(1..=MOST_THREADS).contains(&count)) {
            refuse(&format!("the number of threads must be from 1 to {MOST_THREADS}"))
        } else if named.neighborhoods == Some(true) && (!learns || self.goal != Goal::Best) {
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
        } else if self.solver.subproblems.is_some() && (learns || self.restarts().is_some()) {
            refuse("a part of the search space can be searched only without learning and restarts")
        } else if !self.solver.subproblems.iter().flatten().all(Subproblem::is_well_formed) {
            refuse("a subproblem has a fork beyond the end of its path")
        } else {
            Ok(())
        }
    }

    fn check_strategy(&self) -> Result<(), ModelError> {
        let (solver, named) = (&self.solver, &self.solver.named);
        let (is_local, is_split) = (self.method == Method::Local, solver.subproblems.is_some());
        let lists_by_passes = named.strategy == Some(Strategy::LimitedDiscrepancy)
            && matches!(self.goal, Goal::All | Goal::Count);
        if is_local && self.goal != Goal::First {
            refuse("min-conflicts seeks any one solution; ask for the first, or use another strategy")
        } else if is_local && !(Named { strategy: None, ..named.clone() }).is_empty() {
            refuse("min-conflicts has no search tree, so it takes no other heuristic")
        } else if is_local && (solver.observer.is_some() || is_split) {
            refuse("min-conflicts has no search tree to trace or to split")
        } else if named.takes_detours()
            && (self.method == Method::Learning || self.restarts().is_some() || is_split)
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

    fn usable_threads(&self) -> usize {
        let solver = &self.solver;
        let shares_tree = self.method == Method::Plain && self.restarts().is_none();
        let runs_portfolio = self.method != Method::Plain && matches!(self.goal, Goal::First | Goal::Best);
        let is_repeatable =
            shares_tree && (self.goal == Goal::Count || self.goal != Goal::Best && !self.plan.has_history());
        match solver.threads {
            _ if solver.observer.is_some() || solver.node_limit.is_some() => 1,
            _ if self.method == Method::Local || solver.named.takes_detours() => 1,
            Some(count) if shares_tree || runs_portfolio => count,
            None if is_repeatable => std::thread::available_parallelism().map_or(1, usize::from),
            _ => 1,
        }
    }

    pub(super) fn start(self: &Arc<Self>) -> Result<Box<dyn Search>, ModelError> {
        Ok(match self.method {
            Method::Plain if self.threads > 1 || self.solver.subproblems.is_some() => {
                Box::new(SharedTree::new(self.clone())?)
            }
            _ if self.threads > 1 => Box::new(Portfolio::new(self.clone())?),
            _ => self.member(0)?,
        })
    }

    /// The search of one thread that shares no tree.
    pub(super) fn member(self: &Arc<Self>, thread: usize) -> Result<Box<dyn Search>, ModelError> {
        Ok(match self.method {
            Method::Local => {
                let repairs = self.solver.node_limit.unwrap_or(USUAL_REPAIRS);
                Box::new(Repair::new(self.engine(false)?, self.plan.seed, repairs))
            }
            Method::Plain if self.solver.named.takes_detours() => Box::new(self.detour()?),
            Method::Plain => Box::new(self.tree(thread)?),
            Method::Free if thread == 0 => Box::new(Free::new(self.clone())?),
            _ => Box::new(self.learner(thread)?),
        })
    }

    fn engine(&self, is_learning: bool) -> Result<Engine, ModelError> {
        let (solver, policy) = (&self.solver, &self.plan.policy);
        let (queue, facts, limits) = (solver.named.queue.clone(), solver.facts.clone(), self.limits.clone());
        let setup = Setup {
            strength: policy.strength(),
            is_learning,
            is_textbook: policy.is_textbook(),
            queue,
            facts,
            limits,
        };
        Engine::new(&solver.model, setup)
    }

    fn plan_for(&self, thread: usize) -> Plan {
        Plan { seed: self.plan.seed ^ (thread as u64) << 32, ..self.plan.clone() }
    }

    pub(super) fn tree(&self, thread: usize) -> Result<Tree, ModelError> {
        let mut tree =
            Tree::new(self.engine(false)?, self.plan_for(thread), self.restarts(), self.exchange.clone());
        tree.is_counting = self.goal == Goal::Count;
        tree.node_limit = self.solver.node_limit.unwrap_or(u64::MAX);
        Ok(tree)
    }

    /// Plain search in the order that [`Self::tree`] does not use: the model's own, or the engine's.
    pub(super) fn rival_tree(&self) -> Result<Tree, ModelError> {
        let mut plan = self.plan.clone();
        for stage in &mut plan.stages {
            stage.variable_order = if self.solver.stages.is_empty() {
                crate::InputOrder.into()
            } else {
                DomWdeg::default().into()
            };
        }
        Ok(Tree::new(self.engine(false)?, plan, None, self.exchange.clone()))
    }

    fn detour(&self) -> Result<Detour, ModelError> {
        let named = &self.solver.named;
        let jumps = named.backjumping == Some(true);
        let engine = self.engine(jumps && !self.plan.policy.is_textbook())?;
        let mut detour = Detour::new(engine, self.plan_for(0), self.exchange.clone(), jumps);
        detour.allowance = (named.strategy == Some(Strategy::LimitedDiscrepancy)).then_some(0);
        detour.enumerates = matches!(self.goal, Goal::All | Goal::Count);
        detour.is_counting = self.goal == Goal::Count;
        detour.node_limit = self.solver.node_limit.unwrap_or(u64::MAX);
        Ok(detour)
    }

    pub(super) fn learner(&self, thread: usize) -> Result<Learner, ModelError> {
        let (solver, named) = (&self.solver, &self.solver.named);
        let follows_stages = named.names_an_order() || !solver.stages.is_empty() && !solver.is_free;
        let mut tactics = match self.method {
            Method::Free => {
                [vec![(Tactic::Stages, 0.5), (Tactic::Activity, 1.0)], vec![(Tactic::Activity, 1.0)]]
                    [thread % 2]
                    .clone()
            }
            _ if follows_stages => vec![(Tactic::Stages, 1.0)],
            _ => vec![(Tactic::Activity, 1.0)],
        };
        if self.goal == Goal::Best && named.neighborhoods.unwrap_or(self.method == Method::Free) {
            tactics.push((
                Tactic::Neighborhood,
                if self.method == Method::Free && thread % 3 != 2 { 0.08 } else { 2.0 },
            ));
        }
        // Threads must differ to be of use to each other.
        let usual_restarts: Box<dyn RestartPolicy> = match thread {
            0 | 1 => QualityDriven::default().into(),
            _ => Luby::new(25 * thread as u64).into(),
        };
        let manner = Manner {
            tactics,
            restarts: named.restarts.clone().unwrap_or(usual_restarts),
            has_value_order: named.value_order.is_some() || named.branching.is_some(),
            decision_stages: if named.names_an_order() { 1 } else { solver.stages.len() },
            sharing_as: (self.threads > 1).then_some(thread),
            enumerates: matches!(self.goal, Goal::All | Goal::Count),
        };
        let audit = solver.audits.then(|| self.engine(true)).transpose()?.map(|engine| Audit { engine });
        let mut learner =
            Learner::new(self.engine(true)?, self.plan_for(thread), manner, self.exchange.clone(), audit);
        learner.node_limit = solver.node_limit.unwrap_or(u64::MAX);
        Ok(learner)
    }
}

/// Stages that cover every variable: the model's own, then the rest.
fn plan(solver: &Solver, goal: Goal, method: Method) -> Plan {
    let (model, named) = (&solver.model, &solver.named);
    let mut stages = if named.names_an_order() { Vec::new() } else { solver.stages.clone() };
    let mut is_placed = vec![false; model.0.domains.len()];
    stages.iter().flat_map(|stage| &stage.vars).for_each(|x| is_placed[x.index()] = true);
    let mut unplaced = |vars: &mut dyn Iterator<Item = IntVar>| -> Vec<IntVar> {
        vars.filter(|x| x.index() != 0 && !std::mem::replace(&mut is_placed[x.index()], true)).collect()
    };

    let chosen = unplaced(&mut named.branch_on.iter().flatten().copied());
    // Left to itself, the engine decides the objective last, from its good end.
    let cost =
        model.objective().filter(|_| goal == Goal::Best && !named.names_an_order()).map(Objective::cost);
    let last = Stage::new(unplaced(&mut cost.into_iter())).branching(Split);
    let outputs = unplaced(&mut model.outputs().into_iter().flatten().copied());
    let others = unplaced(&mut model.vars());
    let rest = |vars: Vec<IntVar>| match (&named.variable_order, method) {
        (Some(order), _) => Stage::new(vars).variable_order(order.clone()),
        (None, Method::Free) if stages.is_empty() => Stage::new(vars).variable_order(DomWdeg::default()),
        (None, _) if !stages.is_empty() || named.is_empty() && goal == Goal::Count => {
            Stage::new(vars).variable_order(SmallestDomain::default())
        }
        (None, _) => Stage::new(vars),
    };
    let rest = match model.outputs() {
        Some(_) if method != Method::Free => vec![rest([chosen, outputs].concat()), rest(others)],
        _ => vec![rest([chosen, outputs, others].concat())],
    };
    stages.extend(rest);
    for stage in &mut stages {
        named.value_order.iter().for_each(|order| stage.value_order = order.clone());
        named.branching.iter().for_each(|branching| stage.branching = branching.clone());
    }
    stages.push(last);

    let mut first_completing = stages.len();
    if let Some(outputs) = model.outputs().filter(|_| matches!(goal, Goal::All | Goal::Count)) {
        // Branching on a hidden variable first would put one solution in two subtrees.
        let mut is_output = vec![false; model.0.domains.len()];
        outputs.iter().for_each(|x| is_output[x.index()] = true);
        let part = |stage: &Stage, wanted: bool| Stage {
            vars: stage.vars.iter().copied().filter(|x| is_output[x.index()] == wanted).collect(),
            ..stage.clone()
        };
        stages = [true, false]
            .iter()
            .flat_map(|&wanted| stages.iter().map(move |stage| part(stage, wanted)))
            .collect();
    } else if goal == Goal::Best {
        first_completing = usize::MAX;
    }
    let policy = named.propagation.clone().unwrap_or(Propagation::Usual.into());
    Plan { stages, first_completing, policy, observer: solver.observer.clone(), seed: solver.seed }
}
