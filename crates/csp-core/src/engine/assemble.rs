//! From a model to an engine: posts each constraint, then packs the watchers and the edges.

use std::sync::Arc;

use super::agenda::{Agenda, Guard, LISTS, Slot, Watcher};
use super::edges::{Edges, Pair};
use super::log::Snapshot;
use super::queue::Ticket;
use super::short_sums::{ShortSums, SumWatcher};
use super::{Clauses, Culprit, Deduction, Engine, Log};
use crate::groups::Groups;
use crate::propagate::{Boxed, Trigger, UNTAGGED};
use crate::state::{Limits, State, listen};
use crate::{
    Atom, Builder, ConstraintId, Event, IntVar, Model, ModelError, Priority, QueueOrder, Strength,
    Subscriptions,
};

/// How to build an engine.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub(crate) strength: Option<Strength>,
    pub(crate) is_learning: bool,
    /// See [`Builder::is_hasty`].
    pub(crate) is_hasty: bool,
    /// The textbook modes work from the constraints' definitions. Only those on one variable shape the domains.
    pub(crate) is_textbook: bool,
    pub(crate) queue: Option<Box<dyn QueueOrder>>,
    pub(crate) facts: Vec<Atom>,
    pub(crate) limits: Limits,
    pub(crate) keeps_log: bool,
}

/// An engine under construction.
#[derive(Default)]
pub(super) struct Parts {
    pub(super) state: State,
    pub(super) clauses: Clauses,
    pub(super) differences: Vec<Pair>,
    pub(super) precedences: Vec<Pair>,
    /// Set if the model is already known to have no solution.
    pub(super) refuted_by: Option<Option<ConstraintId>>,
    pub(super) log: Option<Box<Log>>,
    agenda: Agenda,
    on_change: Vec<(u32, Watcher)>,
    on_literal: Vec<(u32, Watcher)>,
    sums: Vec<SumWatcher>,
    pub(super) is_learning: bool,
    subscriptions: Subscriptions,
    /// For each variable, one more than the last propagator that subscribed to it.
    last_subscriber: Vec<u32>,
}

impl Parts {
    pub(super) fn add_propagator(
        &mut self,
        priority: Priority,
        boxed: Box<dyn Boxed>,
        constraint: ConstraintId,
        guards: &[Atom],
    ) {
        if self.refuted_by.is_some() || guards.iter().any(|&guard| self.state.domains.holds(!guard)) {
            return;
        }
        let propagator = self.agenda.slots.len() as u32;
        let mut subscriptions = std::mem::take(&mut self.subscriptions);
        subscriptions.triggers.clear();
        boxed.subscribe(&mut subscriptions);
        self.last_subscriber.resize(self.state.domains.all.len(), 0);
        let mut open_vars = subscriptions.vars().filter(|&var| !self.state.domains.all[var].now.is_fixed());
        let repeats_a_variable = open_vars
            .any(|var| std::mem::replace(&mut self.last_subscriber[var], propagator + 1) == propagator + 1);
        drop(open_vars);
        let changed: Vec<u32> = subscriptions.tags().collect();
        // A propagator that is told what changed does not pass over all its variables.
        let cost = 12 + if changed.is_empty() { 2 * subscriptions.triggers.len() as u32 } else { 8 };
        subscriptions.triggers.extend(guards.iter().map(|&guard| (Trigger::Holds(guard), UNTAGGED)));
        // Skipping idle runs changes the order of the others, and so which constraint a textbook heuristic blames.
        let sum = subscriptions.short_sum.take().filter(|_| self.is_learning && guards.is_empty());
        let sum = sum.and_then(|sum| SumWatcher::new(&sum, propagator, &mut self.state));
        self.sums.extend(sum);
        for &(trigger, tag) in &subscriptions.triggers {
            if sum.is_none() || matches!(trigger, Trigger::Holds(_)) {
                self.watch(trigger, Watcher { propagator, tag });
            }
        }
        let guard = (!guards.is_empty()).then(|| {
            Box::new(Guard { atoms: guards.to_vec(), has_started: self.state.cells.add([0]).at(0) })
        });
        let slot = Slot {
            propagator: boxed,
            guard,
            changed,
            cost,
            arity: subscriptions.triggers.len() as u32,
            repeats_a_variable,
            sum: sum.map(|_| self.sums.len() as u32 - 1),
        };
        self.agenda.add(slot, Ticket { propagator, constraint, priority });
        self.subscriptions = subscriptions;
    }

    fn watch(&mut self, trigger: Trigger, watcher: Watcher) {
        let domains = &self.state.domains;
        match trigger {
            Trigger::Holds(atom) if !domains.holds(atom) && !domains.holds(!atom) => {
                self.on_literal.push((self.state.literal(atom).0, watcher));
            }
            Trigger::Change(x, event) if !domains.is_fixed(x) => {
                let lists = match event {
                    Event::Min => &[x.side.end()][..],
                    Event::Max => &[x.side.opposite().end()],
                    Event::Bounds => &[0, 1],
                    Event::Fixed => &[2],
                    Event::Domain => &[3],
                };
                self.on_change.extend(lists.iter().map(|list| ((LISTS * x.index() + list) as u32, watcher)));
            }
            _ => {}
        }
    }
}

impl Engine {
    /// An engine is whole or does not exist: a limit that comes first gives [`ModelError::Stopped`].
    pub(crate) fn new(model: &Model, setup: Setup) -> Result<Self, ModelError> {
        model.check()?;
        let Setup { strength, is_learning, is_hasty, is_textbook, queue, facts, limits, keeps_log } = setup;
        let mut parts = Parts::default();
        parts.agenda.queue.custom = queue;
        parts.state.limits = limits;
        parts.is_learning = is_learning;
        parts.log = keeps_log.then(Box::default);
        parts.state.domains.reserve(model.0.domains.len());
        for values in &model.0.domains {
            parts.state.domains.add(values);
            parts.refuted_by = parts.refuted_by.or(values.is_empty().then_some(None));
        }
        let current = Arc::new(Atom::TRUE);
        let mut builder = Builder {
            parts,
            owner: ConstraintId(0),
            current,
            strength,
            is_hasty,
            guards: Vec::new(),
            posted: 0,
        };
        for &fact in &facts {
            model.check_var(fact.var())?;
            builder.assume(fact);
        }
        let mut first_private_var = usize::MAX;
        for id in model.constraints() {
            let (constraint, vars_before) = (model.constraint(id), builder.all.len());
            builder.owner = id;
            let snapshot = keeps_log.then(|| Snapshot::of(model.distinct_scope(id), &builder));
            if !is_textbook {
                builder.post_valid(constraint)?;
            } else if let &[only] = model.distinct_scope(id) {
                builder.apply_unary(IntVar::at(only as usize), constraint)?;
            }
            if let Some((log, snapshot)) = builder.parts.log.as_ref().zip(snapshot) {
                (vars_before..builder.all.len())
                    .for_each(|var| log.push(Deduction::Introduced(IntVar::at(var), id)));
                log.note_since(snapshot, id, &builder.parts.state);
            }
            if builder.all.len() > vars_before && constraint.form().hides_anything() {
                first_private_var = first_private_var.min(vars_before);
            }
        }

        let Parts {
            mut state,
            clauses,
            differences,
            precedences,
            refuted_by,
            mut agenda,
            on_change,
            on_literal,
            sums,
            log,
            ..
        } = builder.parts;
        let count = state.domains.all.len();
        for &(list, _) in &on_change {
            state.domains.all[list as usize / LISTS].listeners |= 1 << (list as usize % LISTS);
        }
        let pack = |count, pairs: &[(u32, Watcher)]| {
            Groups::from_pairs(count, pairs.iter().map(|&(list, watcher)| (list as usize, watcher)))
        };
        agenda.on_change = pack(LISTS * count, &on_change);
        agenda.on_literal = pack(state.literals.len(), &on_literal);
        for (side, _) in sums.iter().flat_map(|sum| sum.for_each_side()) {
            state.domains.all[side.var()].listeners |= listen::LOWER << side.end();
        }
        let sum_count = sums.len();
        agenda.sums = ShortSums::new(sums, 2 * count);
        let edges = Edges::new(&differences, &precedences, &mut state);
        if is_learning {
            state.graph.start(&state.domains);
        }
        Ok(Self {
            size: (count
                + on_change.len()
                + sum_count * 2
                + clauses.words()
                + differences.len()
                + precedences.len()) as u64,
            model_literals: state.literals.len(),
            model: model.clone(),
            culprit: Culprit::Constraint(refuted_by.flatten()),
            is_refuted: refuted_by.is_some(),
            state,
            clauses,
            edges,
            agenda,
            is_learning,
            first_private_var,
            stop: None,
            work_limit: u64::MAX,
            next_poll: 0.into(),
            is_fresh: true,
            propagations: 0,
            log,
        })
    }
}
