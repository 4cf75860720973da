//! The log of what propagation deduced, for an observer that asks. It has a fixpoint loop of its own, so that an engine
//! without a log runs none of this.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::creep::CreepWatch;
use super::edges::FailedEdge;
use super::{Clauses, Culprit, Engine, Ticket};
use crate::state::State;
use crate::variable::Side;
use crate::{Atom, Conflict, Constraint, ConstraintId, Domains, Form, IntVar, Relation, ValueSet, ones};

/// One thing that the engine did between two events of the search. See [`Observer::deduce`](crate::Observer::deduce).
///
/// Branches, bounds on the objective and what a nogood of one atom removes are not among them.
#[derive(Clone)]
#[non_exhaustive]
pub enum Deduction {
    /// A variable lost values. Just before a failure, they may be its last.
    #[non_exhaustive]
    Removed {
        /// A plain variable.
        var: IntVar,
        /// The values, and perhaps others that it had lost before.
        values: ValueSet,
        /// What removed them.
        by: Remover,
        /// The number of decisions in force, which is 0 at the root.
        level: usize,
    },
    /// A conflict became a clause. The search jumps back, and makes the clause's first atom true.
    #[non_exhaustive]
    Learned {
        /// True atoms that can't hold together.
        conflict: Vec<Atom>,
        /// At least one of these holds in each solution that is still sought.
        clause: Vec<Atom>,
        /// The number of decisions that the jump keeps.
        level: usize,
    },
    /// A constraint made a variable for its own use.
    Introduced(IntVar, ConstraintId),
    /// A constraint posted this [conditional](Form::Conditional) part, which tells what such a variable stands for.
    Guarded(Arc<dyn Constraint>),
}

impl std::fmt::Debug for Deduction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Removed { var, values, by, .. } => write!(f, "{var:?} loses {values:?} by {by:?}"),
            Self::Learned { clause, level, .. } => write!(f, "learns {clause:?}, back to level {level}"),
            Self::Introduced(var, owner) => write!(f, "{owner:?} introduces {var:?}"),
            Self::Guarded(part) => write!(f, "posts a part {}", part.name()),
        }
    }
}

/// What takes values from a domain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remover {
    /// A constraint of the model.
    Constraint(ConstraintId),
    /// A learned clause, whose other atoms are all false.
    Learned(Vec<Atom>),
    /// A clause that keeps the search out of a part that it has finished.
    Nogood,
    /// The values were tried, and propagation refuted them.
    Trial,
}

/// A domain as it was. Most are not changed, so one that fits a word is not spelt out.
enum Before {
    Word { min: i64, bits: u64 },
    Wide(ValueSet),
}

/// Some variables that are not fixed, with their domains.
pub(super) struct Snapshot(Vec<(IntVar, u64, Before)>);

impl Snapshot {
    pub(super) fn of(vars: &[u32], domains: &Domains) -> Self {
        let open = vars.iter().map(|&var| IntVar::at(var as usize)).filter(|&x| !domains.is_fixed(x));
        let before = |x: IntVar| match domains.all[x.index()].is_word {
            true => Before::Word { min: domains.min(x), bits: domains.bits(x, domains.min(x)) },
            false => Before::Wide(domains.value_set(x)),
        };
        Self(open.map(|x| (x, domains.size(x), before(x))).collect())
    }
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) deductions: RefCell<Vec<Deduction>>,
    /// Set once the observer has had enough.
    pub(crate) is_closed: Cell<bool>,
}

impl Log {
    pub(super) fn push(&self, deduction: Deduction) {
        self.deductions.borrow_mut().push(deduction);
    }

    /// Notes that `atom` is made true.
    pub(crate) fn note(&self, atom: Atom, by: Remover, state: &State) {
        let (value, (min, max)) = (atom.value(), state.domains.initial[atom.var().index()]);
        let values = match atom.relation() {
            Relation::Equal => ValueSet::from_ranges([min..=value - 1, value + 1..=max]),
            Relation::NotEqual => [value].into(),
            Relation::AtLeast => (min..value).into(),
            Relation::AtMost => (value + 1..=max).into(),
        };
        self.push(Deduction::Removed { var: atom.var(), values, by, level: state.level() });
    }

    /// Notes all that the variables of `snapshot` have lost since.
    pub(super) fn note_since(&self, snapshot: Snapshot, owner: ConstraintId, state: &State) {
        for (var, _, before) in snapshot.0.into_iter().filter(|&(x, size, _)| state.domains.size(x) < size) {
            let values = match before {
                Before::Word { min, bits } => {
                    ones(bits & !state.domains.bits(var, min)).map(|bit| min + bit as i64).collect()
                }
                Before::Wide(values) => values.intersection(&state.domains.value_set(var).complement()),
            };
            self.push(Deduction::Removed {
                var,
                values,
                by: Remover::Constraint(owner),
                level: state.level(),
            });
        }
    }

    pub(super) fn note_part(&self, part: &Arc<dyn Constraint>) {
        if matches!(part.form(), Form::Conditional { .. }) {
            self.push(Deduction::Guarded(part.clone()));
        }
    }

    fn note_clause(&self, clause: u32, atom: Atom, clauses: &Clauses, state: &State) {
        let by = match (clauses.owner(clause), clauses.quality(clause)) {
            (Some(owner), _) => Remover::Constraint(owner),
            (_, Some(_)) => Remover::Learned(
                clauses.literals(clause).map(|literal| state.literals.atom(literal)).collect(),
            ),
            _ => Remover::Nogood,
        };
        self.note(atom, by, state);
    }

    /// Notes those of the edges' `demands` that have been met, and after a failure, those that emptied a domain.
    fn note_edges(&self, demands: Vec<(Atom, ConstraintId)>, failed: Option<FailedEdge>, state: &State) {
        let is_fatal = |atom: Atom, owner| match failed {
            Some(FailedEdge::Merged { target, .. }) => atom.var().index() == target as usize,
            Some(FailedEdge::Owned(failed)) => owner == failed && state.domains.holds(!atom),
            None => false,
        };
        let (met, unmet): (Vec<_>, Vec<_>) =
            demands.into_iter().partition(|edge| state.domains.holds(edge.0));
        for (atom, owner) in met.into_iter().chain(unmet.into_iter().filter(|edge| is_fatal(edge.0, edge.1)))
        {
            self.note(atom, Remover::Constraint(owner), state);
        }
    }
}

impl Engine {
    /// The loop of `fixpoint.rs`, step for step, with a note of what each step removes.
    fn propagate_into<const LEARN: bool>(&mut self, log: &Log) -> Result<(), Conflict> {
        let mut creep = CreepWatch::new(self);
        loop {
            if self.state.work >= self.next_poll.get() {
                self.poll()?;
                creep.check(self)?;
            }
            let Self { state, edges, clauses, agenda, model, .. } = self;
            let on_unit = |clause, atom, clauses: &Clauses, state: &State| {
                log.note_clause(clause, atom, clauses, state)
            };
            let step = if let Err(clause) = clauses.propagate_telling::<LEARN>(state, on_unit) {
                Err(Culprit::Clause(clause))
            } else if let Some(var) = state.fixed.pop() {
                let demands = edges.demands_of_fixed(var as usize, &state.domains);
                let result = edges.follow_fixed::<LEARN>(var, state);
                log.note_edges(demands, result.err(), state);
                result.map_err(Culprit::Edge)
            } else if let Some(side) = state.raised.pop_front() {
                let demands = edges.demands_of_raised(side, &state.domains);
                let result = edges.follow_raised::<LEARN>(side, state);
                log.note_edges(demands, result.err(), state);
                result.map_err(Culprit::Edge)
            } else if let Some(Ticket { propagator, constraint, .. }) =
                agenda.next_to_run(state, clauses.visited)
            {
                self.propagations += 1;
                let snapshot = Snapshot::of(model.distinct_scope(constraint), &state.domains);
                let result = agenda.run::<LEARN>(propagator, state);
                log.note_since(snapshot, constraint, state);
                result.map_err(|_| Culprit::Constraint(Some(constraint)))
            } else {
                return Ok(());
            };
            if let Err(culprit) = step {
                return Err(self.blame(culprit));
            }
        }
    }

    /// Propagates an engine that has a log, and drops one that has been closed.
    #[cold]
    #[inline(never)]
    pub(super) fn propagate_logged(&mut self) -> Result<(), Conflict> {
        let log = self.log.take().unwrap_or_default();
        let result = if self.is_learning {
            self.propagate_into::<true>(&log)
        } else {
            self.propagate_into::<false>(&log)
        };
        self.log = Some(log).filter(|log| !log.is_closed.get());
        result
    }

    /// Notes the `nogood` that the present conflict has led to, before the jump to `level`.
    #[cold]
    pub(crate) fn log_lesson(&mut self, nogood: &[Atom], level: usize) {
        // Work steers the search, which must not change by being watched.
        let (work, mut conflict) = (self.state.work, Vec::new());
        self.explain_conflict(&mut conflict);
        self.state.work = work;
        if let Some(log) = &self.log {
            log.push(Deduction::Learned {
                conflict,
                clause: nogood.iter().map(|&atom| !atom).collect(),
                level,
            });
        }
    }
}

impl super::Edges {
    /// What the not-equal edges from a fixed variable ask for that does not hold yet.
    fn demands_of_fixed(&self, source: usize, domains: &Domains) -> Vec<(Atom, ConstraintId)> {
        let (edges, value) = (
            self.merged.get(source).iter().chain(self.differences.get(source)),
            domains.all[source].now.min(),
        );
        let demands = edges.map(|edge| {
            (IntVar::at(edge.target.var()).differs(edge.target.orient(value + edge.shift)), edge.owner)
        });
        demands.filter(|&(atom, _)| !domains.holds(atom)).collect()
    }

    /// The same for the precedence edges from a raised bound.
    fn demands_of_raised(&self, from: Side, domains: &Domains) -> Vec<(Atom, ConstraintId)> {
        let (edges, lower) = (self.precedences.get(from.0 as usize).iter(), domains.lower(from));
        let demands = edges.map(|edge| (Atom::bound(edge.target, lower + edge.shift), edge.owner));
        demands.filter(|&(atom, _)| !domains.holds(atom)).collect()
    }
}
