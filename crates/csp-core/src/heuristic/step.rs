//! The ways to prune at one node: to a fixpoint, by shaving, or by the textbooks' tests of definitions.

use smallvec::SmallVec;

use super::{Node, Notes};
use crate::engine::{ConflictSet, Engine, WIDEST_TRIED};
use crate::propagate::write_value;
use crate::state::Cause;
use crate::{Atom, Conflict, ConstraintId, IntVar, Remover};

/// The tools of a [`PropagationPolicy`](super::PropagationPolicy), for one node.
pub struct Step<'a> {
    pub(crate) engine: &'a mut Engine,
    pub(crate) notes: &'a mut Notes,
    pub(crate) branch: Option<Atom>,
}

impl Step<'_> {
    /// The node as it stands.
    pub fn node(&self) -> Node<'_> {
        Node { engine: self.engine, notes: self.notes }
    }

    /// The branch just taken; `None` at the root.
    pub fn branch(&self) -> Option<Atom> {
        self.branch
    }

    /// Runs the propagators until nothing changes.
    ///
    /// # Errors
    /// If no solution is left, or a limit was reached.
    #[inline]
    pub fn fixpoint(&mut self) -> Result<(), Conflict> {
        self.engine.fixpoint()
    }

    /// Tries `atom`. If propagation refutes it, makes it false, propagates that, and returns `true`.
    ///
    /// # Errors
    /// If no solution is left, or a limit was reached.
    pub fn shave(&mut self, atom: Atom) -> Result<bool, Conflict> {
        self.fixpoint()?;
        let (level, log) = (self.engine.state.level(), self.engine.log.take());
        self.engine.state.push_level();
        let is_refuted = self.engine.apply(atom, Cause::Decision).and_then(|()| self.fixpoint()).is_err();
        self.engine.backtrack(level);
        self.engine.log = log;
        if is_refuted && self.engine.stop.is_none() {
            self.engine.log.iter().for_each(|log| log.note(!atom, Remover::Trial, &self.engine.state));
            if let Some(removal_causes) = &mut self.notes.removal_causes {
                removal_causes.note_removal(level, atom.var(), ConflictSet::up_to(level));
            }
            self.engine.apply(!atom, Cause::Path)?;
        }
        self.fixpoint().map(|()| is_refuted)
    }

    /// Shaves every value of every variable, until none goes.
    ///
    /// # Errors
    /// If no solution is left, or a limit was reached.
    pub fn try_every_value(&mut self) -> Result<(), Conflict> {
        self.fixpoint()?;
        let mut has_pruned = true;
        while std::mem::take(&mut has_pruned) {
            for x in self.engine.model.vars() {
                let mut next = (self.node().size(x) <= WIDEST_TRIED).then(|| self.node().min(x));
                while let Some(value) = next.filter(|_| !self.node().is_fixed(x)) {
                    has_pruned |= self.shave(x.equals(value))?;
                    next = self.node().next_value(x, value);
                }
            }
        }
        Ok(())
    }

    /// Tests the constraints on the variable just assigned, or at the root all of them, against their definitions.
    ///
    /// # Errors
    /// If the assigned variables break one, or a limit was reached.
    pub fn check(&mut self) -> Result<(), Conflict> {
        let mut ids = SmallVec::<[ConstraintId; 32]>::new();
        self.for_each_constraint(|_, id| {
            ids.push(id);
            Ok(())
        })?;
        // The textbooks test against the past variables in the order in which those were assigned.
        let (model, level) = (self.engine.model.clone(), self.engine.state.level());
        ids.sort_by_key(|&id| {
            let levels = model.distinct_scope(id).iter().map(|&var| self.level_of(IntVar::at(var as usize)));
            levels.filter(|&other| other != level).max()
        });
        for (at, &id) in ids.iter().enumerate() {
            let values = self.assigned_values(id);
            if self.is_broken(id, &values)? {
                if self.notes.removal_causes.is_some() {
                    let causes =
                        ids[at..].iter().filter_map(|&id| self.causes(id, &self.assigned_values(id)));
                    let earliest =
                        causes.min_by_key(|causes| causes.iter().copied().find(|&other| other != level));
                    if let Some(removal_causes) = &mut self.notes.removal_causes {
                        removal_causes.conflict = earliest.map(ConflictSet::from_iter);
                    }
                }
                return Err(self.engine.fail(Some(id)));
            }
        }
        Ok(())
    }

    /// The level at which a branch assigned `x`, or 0.
    fn level_of(&self, x: IntVar) -> usize {
        self.notes.branched.map_or(0, |cells| self.engine.state.cells.get(cells.at(x.index())) as usize)
    }

    /// If `values` break a constraint, the earliest levels that suffice for that, deepest first.
    fn causes(&self, id: ConstraintId, values: &[Option<i64>]) -> Option<Vec<usize>> {
        let (model, mut values) = (&self.engine.model, values.to_vec());
        let is_broken = |values: &[Option<i64>]| model.constraint(id).is_broken(values);
        is_broken(&values).then(|| {
            let vars = model.distinct_scope(id).iter().map(|&var| IntVar::at(var as usize));
            let mut assigned: Vec<_> = vars.filter(|&x| self.level_of(x) > 0).collect();
            assigned.sort_by_key(|&x| std::cmp::Reverse(self.level_of(x)));
            assigned.retain(|&x| {
                write_value(&mut values, model.scope(id), x, None);
                let is_needed = !is_broken(&values);
                write_value(&mut values, model.scope(id), x, self.node().value(x).filter(|_| is_needed));
                is_needed
            });
            assigned.into_iter().map(|x| self.level_of(x)).collect()
        })
    }

    /// Removes the value of `y` with which `values` break a constraint.
    fn remove(
        &mut self,
        y: IntVar,
        value: i64,
        id: ConstraintId,
        values: &[Option<i64>],
    ) -> Result<(), Conflict> {
        let causes = self.notes.removal_causes.as_ref().and_then(|_| self.causes(id, values));
        if let (Some(removal_causes), Some(causes)) = (&mut self.notes.removal_causes, causes) {
            removal_causes.note_removal(self.engine.state.level(), y, causes.into_iter().collect());
        }
        if let Some(log) = &self.engine.log {
            log.note(y.differs(value), Remover::Constraint(id), &self.engine.state);
        }
        self.engine.apply(y.differs(value), Cause::Unrecorded).map_err(|_| {
            if let Some(removal_causes) = &mut self.notes.removal_causes {
                removal_causes.conflict = Some(removal_causes.of_domain(y));
            }
            self.engine.fail(Some(id))
        })
    }

    /// Removes from unassigned variables each value that would break a constraint on the variable just assigned;
    /// at the root, a constraint with a constant in its scope.
    ///
    /// # Errors
    /// If a domain is emptied, or a limit was reached.
    pub fn forward_check(&mut self) -> Result<(), Conflict> {
        if self.branch.is_none() {
            self.check()?;
        }
        self.for_each_constraint(|step, id| {
            let (model, mut values) = (step.engine.model.clone(), step.assigned_values(id));
            let scope = model.scope(id);
            if values.iter().all(Option::is_none) {
                return Ok(());
            }
            for y in model.distinct_scope(id).iter().map(|&var| IntVar::at(var as usize)) {
                if step.node().is_assigned(y) || step.node().size(y) > WIDEST_TRIED {
                    continue;
                }
                let mut next = Some(step.node().min(y));
                while let Some(value) = next {
                    write_value(&mut values, scope, y, Some(value));
                    if step.is_broken(id, &values)? {
                        step.remove(y, value, id, &values)?;
                    }
                    next = step.node().next_value(y, value);
                }
                write_value(&mut values, scope, y, None);
            }
            // The branch's own value was tested by an earlier pass, unless there was none or its domain was too wide.
            let is_wide = |x: IntVar| model.bounds(x).end() - model.bounds(x).start() >= WIDEST_TRIED as i64;
            let is_untested =
                model.distinct_scope(id).len() == 1 || step.branch.is_some_and(|atom| is_wide(atom.var()));
            if is_untested && step.is_broken(id, &values)? {
                return Err(step.engine.fail(Some(id)));
            }
            Ok(())
        })
    }

    fn for_each_constraint(
        &mut self,
        mut visit: impl FnMut(&mut Self, ConstraintId) -> Result<(), Conflict>,
    ) -> Result<(), Conflict> {
        let model = self.engine.model.clone();
        match self.branch.map(Atom::var) {
            None => model.constraints().try_for_each(|id| visit(self, id)),
            Some(x) if self.node().is_assigned(x) => {
                model.constraints_on(x).iter().try_for_each(|&id| visit(self, id))
            }
            Some(_) => Ok(()),
        }
    }

    fn assigned_values(&self, id: ConstraintId) -> SmallVec<[Option<i64>; 16]> {
        let node = self.node();
        node.model().scope(id).iter().map(|&x| node.value(x).filter(|_| node.is_assigned(x))).collect()
    }

    fn is_broken(&mut self, id: ConstraintId, values: &[Option<i64>]) -> Result<bool, Conflict> {
        self.notes.checks += u64::from(values.len() != 2 || values.iter().all(Option::is_some));
        self.engine.state.work += 8 + 4 * values.len() as u64;
        self.engine.poll()?;
        Ok(self.engine.model.constraint(id).is_broken(values))
    }
}

impl std::fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Step").field("branch", &self.branch).finish_non_exhaustive()
    }
}
