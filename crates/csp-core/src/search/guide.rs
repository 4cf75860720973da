//! Puts the heuristics to work: which variables come first, who chooses among them, and who hears of events.

use std::sync::{Arc, Mutex, PoisonError};

use super::Stats;
use crate::engine::Engine;
use crate::heuristic::Notes;
use crate::variable::Test;
use crate::{
    Atom, Binary, Branching, Conflict, InputOrder, IntVar, MinValue, Node, Observer, PropagationPolicy,
    SearchEvent, Solution, Step, ValueOrder, VariableOrder,
};

/// Some variables and how to branch on them. A stage is finished before the next begins.
///
/// ```
/// # use csp_core::*;
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=3), model.int_var(1..=3));
/// model.post(NotEqual::new(x, y));
/// let solver = Solver::new(&model).stages([Stage::new([y]).value_order(MaxValue), Stage::new([x])]);
/// assert_eq!(solver.first()?.solution.unwrap().values([x, y]), [1, 3]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stage {
    /// Shared, since each search starts from a copy of the plan.
    pub(crate) vars: Arc<[IntVar]>,
    pub(crate) variable_order: Box<dyn VariableOrder>,
    pub(crate) value_order: Box<dyn ValueOrder>,
    pub(crate) branching: Box<dyn Branching>,
}

impl Stage {
    /// Branches on `vars` in order, two ways, from the least value.
    pub fn new(vars: impl IntoIterator<Item = impl Into<IntVar>>) -> Self {
        let vars = vars.into_iter().map(Into::into).collect();
        Self {
            vars,
            variable_order: InputOrder.into(),
            value_order: MinValue.into(),
            branching: Binary.into(),
        }
    }

    /// Sets the variable order.
    #[must_use]
    pub fn variable_order(self, order: impl Into<Box<dyn VariableOrder>>) -> Self {
        Self { variable_order: order.into(), ..self }
    }

    /// Sets the value order.
    #[must_use]
    pub fn value_order(self, order: impl Into<Box<dyn ValueOrder>>) -> Self {
        Self { value_order: order.into(), ..self }
    }

    /// Sets the branching.
    #[must_use]
    pub fn branching(self, branching: impl Into<Box<dyn Branching>>) -> Self {
        Self { branching: branching.into(), ..self }
    }

    fn has_history(&self) -> bool {
        self.variable_order.has_history() || self.value_order.has_history() || self.branching.has_history()
    }
}

/// How to search, before any engine exists.
#[derive(Clone)]
pub(crate) struct Plan {
    /// Together they cover every variable of the model.
    pub(crate) stages: Vec<Stage>,
    /// The stages from here on only complete a solution: one way of finishing them is enough.
    pub(crate) first_completing: usize,
    /// This many stages, at least one, hold the choices that the model or the user regards as its own.
    pub(crate) decision_stages: usize,
    /// Whether the model has an order of its own, or one was named.
    pub(crate) has_own_order: bool,
    /// Whether a value order or a branching was named, which then holds under learning too.
    pub(crate) has_value_order: bool,
    /// Whether it is a count that any method may make.
    pub(crate) is_free_count: bool,
    pub(crate) policy: Box<dyn PropagationPolicy>,
    pub(crate) observer: Option<Arc<Mutex<dyn Observer>>>,
    pub(crate) seed: u64,
}

impl Plan {
    /// For a search that seeks one solution: `stage` comes before all the others.
    pub(crate) fn put_first(&mut self, stage: Stage) {
        self.stages.insert(0, stage);
        self.first_completing = self.first_completing.saturating_add(1);
    }

    pub(crate) fn has_history(&self) -> bool {
        self.policy.has_history() || self.stages.iter().any(Stage::has_history)
    }
}

pub(crate) struct Guide {
    plan: Plan,
    pub(crate) notes: Notes,
    /// The stages' variables, end to end, and the stage of each. A cursor is a position here.
    vars: Vec<IntVar>,
    stage_at: Vec<u32>,
    stage_ends: Vec<usize>,
    /// The cursor from which choices only complete a solution.
    pub(crate) completing_from: u32,
    listening_stages: Vec<usize>,
    has_listeners: bool,
    only_runs_fixpoint: bool,
}

impl Guide {
    pub(crate) fn new(mut plan: Plan, engine: &mut Engine) -> Self {
        let state = &mut engine.state;
        let (count, mut notes) = (state.domains.all.len(), Notes::new(plan.seed));
        if plan.policy.is_textbook() {
            notes.branched = Some(state.cells.add((0..count).map(|var| i64::from(var == 0))));
        }
        plan.stages.push(Stage::new((engine.model.0.domains.len()..count).map(IntVar::at)));
        let total = plan.stages.iter().map(|stage| stage.vars.len()).sum();
        let (mut vars, mut stage_at, mut stage_ends) =
            (Vec::with_capacity(total), Vec::with_capacity(total), Vec::new());
        for (stage, index) in plan.stages.iter().zip(0..) {
            vars.extend_from_slice(&stage.vars);
            stage_at.resize(vars.len(), index);
            stage_ends.push(vars.len());
        }
        let completing_from =
            stage_at.partition_point(|&stage| (stage as usize) < plan.first_completing) as u32;
        let listening_stages =
            (0..plan.stages.len()).filter(|&stage| plan.stages[stage].has_history()).collect();
        let (has_listeners, only_runs_fixpoint) =
            (plan.has_history() || plan.observer.is_some(), plan.policy.allows_learning());
        Self {
            plan,
            notes,
            vars,
            stage_at,
            stage_ends,
            completing_from,
            listening_stages,
            has_listeners,
            only_runs_fixpoint,
        }
    }

    #[inline]
    pub(crate) fn node<'a>(&'a self, engine: &'a Engine) -> Node<'a> {
        Node { engine, notes: &self.notes }
    }

    /// Appends the branches of the next choice and returns its variable, or `None` at a solution.
    /// Every variable before `cursor` is assigned, and stays so as the cursor moves on.
    #[inline]
    pub(crate) fn choose(
        &mut self,
        engine: &mut Engine,
        cursor: &mut u32,
        branches: &mut Vec<Atom>,
    ) -> Option<IntVar> {
        let node = self.node(engine);
        let skipped = self.vars[*cursor as usize..].iter().position(|&x| !node.is_assigned(x));
        engine.state.work += 24 + skipped.unwrap_or(self.vars.len() - *cursor as usize) as u64;
        *cursor += skipped? as u32;
        if engine.state.domains.keeps_restored.get() {
            self.notes.update_journal(engine);
        }
        let stage = self.stage_at[*cursor as usize] as usize;
        let (vars, node) =
            (&self.vars[*cursor as usize..self.stage_ends[stage]], Node { engine, notes: &self.notes });
        let selected = self.plan.stages[stage].variable_order.select(vars, &node);
        let x = selected.filter(|&x| !node.is_assigned(x)).unwrap_or(vars[0]);
        self.branch_on(x, stage, engine, branches);
        Some(x)
    }

    /// Appends the branches for `x` that a stage would make.
    #[inline]
    pub(crate) fn branch_on(&mut self, x: IntVar, stage: usize, engine: &Engine, branches: &mut Vec<Atom>) {
        let (stage, node) = (&mut self.plan.stages[stage], Node { engine, notes: &self.notes });
        match node.value(x) {
            Some(only) => branches.push(x.equals(only)),
            None => stage.branching.branches(x, &mut *stage.value_order, &node, branches),
        }
    }

    /// Prunes as the policy says, after `branch` or at the root.
    #[inline]
    pub(crate) fn propagate(&mut self, engine: &mut Engine, branch: Option<Atom>) -> Result<(), Conflict> {
        if !self.only_runs_fixpoint {
            if let (Some(cells), Some(Atom { side, test: Test::Equal, .. })) = (self.notes.branched, branch) {
                let level = engine.state.level();
                engine.state.cells.set(cells.at(side.var()), level as i64, level as u32);
            }
            self.plan.policy.propagate(&mut Step { engine, notes: &mut self.notes, branch })?;
        }
        engine.fixpoint()
    }

    /// Builds the event only if anything listens.
    #[inline]
    pub(crate) fn announce(&mut self, engine: &Engine, event: impl FnOnce() -> SearchEvent) {
        if self.has_listeners {
            self.tell_listeners(engine, &event());
        }
    }

    fn tell_listeners(&mut self, engine: &Engine, event: &SearchEvent) {
        let node = Node { engine, notes: &self.notes };
        for &stage in &self.listening_stages {
            self.plan.stages[stage].variable_order.notify(event, &node);
            self.plan.stages[stage].value_order.notify(event, &node);
        }
        self.plan.policy.notify(event, &node);
        if let Some(observer) = &self.plan.observer {
            let mut observer = observer.lock().unwrap_or_else(PoisonError::into_inner);
            let log = engine.log.as_ref().filter(|log| !log.is_closed.get());
            log.iter().flat_map(|log| log.deductions.take()).for_each(|deduction| observer.deduce(deduction));
            observer.notify(event, &node);
            log.inspect(|log| log.is_closed.set(!observer.wants_deductions()));
        }
    }

    /// The values of the model's variables, which are all fixed.
    pub(crate) fn solution(&self, engine: &Engine) -> Solution {
        Solution(
            engine.state.domains.all[..engine.model.0.domains.len()]
                .iter()
                .map(|domain| domain.now.min())
                .collect(),
        )
    }

    /// A search's own counters, with those that the engine keeps.
    pub(crate) fn complete(&self, stats: &Stats, engine: &Engine) -> Stats {
        let (propagations, propagators, work) =
            (engine.propagations, engine.propagator_count() as u64, engine.state.work);
        Stats { propagations, propagators, work, checks: self.notes.checks, ..stats.clone() }
    }
}
