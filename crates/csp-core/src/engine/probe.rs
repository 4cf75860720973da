//! Propagation by hand, for tests and for teaching.

use std::ops::Deref;

use super::{Engine, Setup};
use crate::state::Cause;
use crate::variable::Test;
use crate::{Atom, ConstraintId, Domains, IntVar, Model, ModelError, Strength};

/// An atom that propagation made true, with its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inference {
    /// What was inferred.
    pub atom: Atom,
    /// Atoms that imply it, under the model.
    pub reason: Vec<Atom>,
    /// Whether each atom of the reason was true before the inference, as it must be.
    pub reason_held: bool,
}

/// Propagation found that no solution is left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The constraint that failed, unless the decision itself did.
    pub constraint: Option<ConstraintId>,
    /// Atoms that can't hold together. Only a recording probe fills it.
    pub reason: Vec<Atom>,
}

/// Applies atoms one at a time and propagates each, with no search. It also shows the domains.
///
/// ```
/// use csp_core::{Model, NotEqual, Probe};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=3), model.int_var(1..=3));
/// model.post(NotEqual::new(x, y));
/// let mut probe = Probe::recording(&model, None)?;
/// assert_eq!(probe.decide(x.equals(2)), Ok(()));
/// let inference = probe.inferences().pop().unwrap();
/// assert_eq!((inference.atom, inference.reason), (y.differs(2), vec![x.equals(2)]));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub struct Probe {
    engine: Engine,
    /// The level that failed, if one has and is still in place.
    failure: Option<(usize, Failure)>,
}

impl Probe {
    /// Propagates the root as plain search does, at `strength` or else each constraint's usual one.
    ///
    /// # Errors
    /// If the model has a mistake.
    pub fn new(model: &Model, strength: Option<Strength>) -> Result<Self, ModelError> {
        Self::start(model, Setup { strength, ..Setup::default() })
    }

    /// Propagates the root as learning search does, and records the reasons for what follows.
    ///
    /// # Errors
    /// If the model has a mistake.
    pub fn recording(model: &Model, strength: Option<Strength>) -> Result<Self, ModelError> {
        Self::start(model, Setup { strength, is_learning: true, ..Setup::default() })
    }

    fn start(model: &Model, setup: Setup) -> Result<Self, ModelError> {
        let mut probe = Self { engine: Engine::new(model, setup)?, failure: None };
        probe.settle(Atom::TRUE);
        Ok(probe)
    }

    fn settle(&mut self, atom: Atom) {
        let engine = &mut self.engine;
        if engine.apply(atom, Cause::Decision).and_then(|()| engine.fixpoint()).is_err() {
            let mut reason = Vec::new();
            if engine.is_learning && engine.state.level() > 0 {
                engine.explain_conflict(&mut reason);
                reason.extend(matches!(engine.state.graph.failure.0, Cause::Decision).then_some(atom));
            }
            self.failure = Some((engine.state.level(), Failure { constraint: engine.culprit(), reason }));
        }
    }

    /// Whether the root and the decisions so far have survived.
    ///
    /// # Errors
    /// The failure, until it is undone.
    pub fn status(&self) -> Result<(), Failure> {
        self.failure.clone().map_or(Ok(()), |(_, failure)| Err(failure))
    }

    /// Makes `atom` true and propagates.
    ///
    /// # Errors
    /// If no solution is left. The decision stays until it is undone.
    pub fn decide(&mut self, atom: Atom) -> Result<(), Failure> {
        self.engine.state.push_level();
        if self.failure.is_none() {
            self.settle(atom);
        }
        self.status()
    }

    /// Takes back the last decision, if there is one.
    pub fn undo(&mut self) {
        let level = self.engine.state.level().saturating_sub(1);
        self.engine.backtrack(level);
        self.failure.take_if(|(failed_at, _)| *failed_at > level);
    }

    /// Whether it records reasons.
    pub fn is_recording(&self) -> bool {
        self.engine.is_learning
    }

    /// The model's variables, then those that its constraints made for their own use.
    pub fn vars(&self) -> impl ExactSizeIterator<Item = IntVar> + use<> {
        (1..self.all.len()).map(IntVar::at)
    }

    /// What followed from the last decision, in order, if the probe is recording. A bound that moved by several
    /// values is listed with its weakest step too, since learning may ask about either.
    pub fn inferences(&mut self) -> Vec<Inference> {
        let (engine, mut inferences) = (&mut self.engine, Vec::new());
        for position in 0..engine.state.graph.entries.len() {
            let entry = engine.state.graph.entries[position];
            if entry.level as usize != engine.state.level() || matches!(entry.cause, Cause::Decision) {
                continue;
            }
            let weakest = Atom { value: entry.old_bound + 1, ..entry.atom };
            let weaker = (entry.atom.test == Test::AtLeast && weakest != entry.atom).then_some(weakest);
            for atom in weaker.into_iter().chain([entry.atom]) {
                let mut reason = Vec::new();
                engine.explain(position, atom, &mut reason);
                let (graph, domains) = (&engine.state.graph, &engine.state.domains);
                let held = |&atom: &Atom| {
                    domains.holds(atom) && graph.position(atom, domains).is_none_or(|at| at < position)
                };
                inferences.push(Inference { atom, reason_held: reason.iter().all(held), reason });
            }
        }
        inferences
    }
}

impl Deref for Probe {
    type Target = Domains;
    fn deref(&self) -> &Domains {
        &self.engine.state.domains
    }
}
