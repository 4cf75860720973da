//! Where a constraint puts what enforces it. Each thread builds its own engine from the shared model.

use std::ops::Deref;
use std::sync::Arc;

use super::assemble::Parts;
use super::guarded_edges::{Differ, Precede};
use crate::propagate::ByDefinition;
use crate::state::Cause;
use crate::{
    Atom, BoolVar, Cell, CellArray, Constraint, ConstraintId, Domains, Form, IntVar, ModelError, Propagator,
    Strength, ValueSet,
};

/// A missing range wider than this becomes a clause over two bounds.
const WIDEST_REMOVAL: u64 = 1 << 12;
/// The values of a wider domain are not tried one by one.
pub(crate) const WIDEST_TRIED: u64 = 1 << 20;
/// Reading the clock costs about as much as posting a small constraint.
const POSTS_PER_LOOK: u64 = 16;

/// Takes the propagators, clauses and edges of one constraint. It also shows the domains as known so far.
///
/// Many constraints need no propagator of their own:
///
/// ```
/// use csp_core::{Builder, Constraint, IntVar, Model, ModelError, Solver};
///
/// struct Increasing(Vec<IntVar>);
///
/// impl Constraint for Increasing {
///     fn scope(&self) -> Vec<IntVar> {
///         self.0.clone()
///     }
///
///     fn is_satisfied(&self, values: &[i64]) -> bool {
///         values.is_sorted_by(|a, b| a < b)
///     }
///
///     fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
///         self.0.windows(2).for_each(|pair| to.less_equal(pair[0] + 1, pair[1]));
///         Ok(())
///     }
/// }
///
/// let mut model = Model::new();
/// let chosen = model.int_vars(3, 1..=5);
/// model.post(Increasing(chosen));
/// assert_eq!(Solver::new(&model).count()?.count, 10);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub struct Builder {
    pub(super) parts: Parts,
    pub(super) owner: ConstraintId,
    pub(super) current: Arc<dyn Constraint>,
    pub(super) strength: Option<Strength>,
    pub(super) is_hasty: bool,
    /// What is posted now applies only where all these hold.
    pub(super) guards: Vec<Atom>,
    /// How many constraints, and parts of constraints, have been posted.
    pub(super) posted: u64,
}

impl Deref for Builder {
    type Target = Domains;
    fn deref(&self) -> &Domains {
        &self.parts.state.domains
    }
}

impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").field("posting", &self.current.name()).finish_non_exhaustive()
    }
}

impl Builder {
    /// The strength that the search asks for, or `None` for the constraint's usual one.
    pub fn strength(&self) -> Option<Strength> {
        self.strength
    }

    /// Whether this engine learns clauses. Only a choice between encodings needs to know.
    pub fn is_learning(&self) -> bool {
        self.parts.is_learning
    }

    /// Whether this engine makes many short searches, and so would rather do without costly pruning over many variables.
    pub fn is_hasty(&self) -> bool {
        self.is_hasty
    }

    /// Adds a propagator.
    pub fn add(&mut self, propagator: impl Propagator) {
        self.parts.add_propagator(propagator.priority(), Box::new(propagator), self.owner, &self.guards);
    }

    /// Posts another constraint as a part of this one.
    ///
    /// # Errors
    /// Those of its [`Constraint::post`].
    pub fn post(&mut self, part: impl Constraint) -> Result<(), ModelError> {
        self.post_shared(Arc::new(part))
    }

    /// Like [`post`](Self::post), for a constraint that is already shared.
    ///
    /// # Errors
    /// Those of its [`Constraint::post`].
    pub fn post_shared(&mut self, part: Arc<dyn Constraint>) -> Result<(), ModelError> {
        part.validate()?;
        self.parts.log.iter().for_each(|log| log.note_part(&part));
        self.post_valid(&part)
    }

    pub(super) fn post_valid(&mut self, constraint: &Arc<dyn Constraint>) -> Result<(), ModelError> {
        self.posted += 1;
        if self.posted.is_multiple_of(self.parts.state.limits.interval(POSTS_PER_LOOK)) {
            self.check_limits()?;
        }
        let outer = std::mem::replace(&mut self.current, constraint.clone());
        let result = constraint.post(self);
        self.current = outer;
        result
    }

    /// Looks at the time limit and the cancel flags. Call it now and then if posting may take long.
    ///
    /// # Errors
    /// [`ModelError::Stopped`], if a limit has been reached.
    pub fn check_limits(&self) -> Result<(), ModelError> {
        self.parts.state.limits.check()
    }

    /// Enforces the constraint being posted by trying values against its definition.
    pub fn by_definition(&mut self) {
        self.add(ByDefinition::new(self.current.clone(), self.strength));
    }

    /// Half reification: whatever `post` adds applies only where `guard` holds.
    ///
    /// # Errors
    /// Those of `post`.
    pub fn only_if(
        &mut self,
        guard: Atom,
        post: impl FnOnce(&mut Self) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let outer = self.guards.len();
        if !self.holds(guard) {
            self.guards.push(guard);
        }
        let result = post(self);
        self.guards.truncate(outer);
        result
    }

    /// Runs `post` with `strength` as the usual strength. One that the search asks for still wins.
    ///
    /// # Errors
    /// Those of `post`.
    pub fn preferring(
        &mut self,
        strength: Strength,
        post: impl FnOnce(&mut Self) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let outer = self.strength;
        self.strength = outer.or(Some(strength));
        let result = post(self);
        self.strength = outer;
        result
    }

    /// At least one of `atoms` holds.
    pub fn clause(&mut self, atoms: impl IntoIterator<Item = Atom>) {
        let atoms = atoms.into_iter().chain(self.guards.iter().map(|&guard| !guard));
        let parts = &mut self.parts;
        if parts.clauses.add_at_root::<false>(atoms, Some(self.owner), &mut parts.state).is_err() {
            parts.refuted_by.get_or_insert(Some(self.owner));
        }
    }

    /// `x` takes one of `values`.
    pub fn restrict(&mut self, x: IntVar, values: &ValueSet) {
        let Some((min, max)) = values.bounds() else { return self.clause([]) };
        self.clause([x.at_least(min)]);
        self.clause([x.at_most(max)]);
        for gap in values.gaps() {
            let (first, last) = (self.min(x).max(*gap.start()), self.max(x).min(*gap.end()));
            if first > last || last.abs_diff(first) < WIDEST_REMOVAL {
                (first..=last).for_each(|value| self.clause([x.differs(value)]));
            } else {
                self.clause([x.at_most(first - 1), x.at_least(last + 1)]);
            }
        }
    }

    /// `x != y`, as an edge that the kernel follows without a propagator.
    pub fn not_equal(&mut self, x: IntVar, y: IntVar) {
        if let Some(value) = self.value(x) {
            self.clause([y.differs(value)]);
        } else if let Some(value) = self.value(y) {
            self.clause([x.differs(value)]);
        } else if x.side == y.side {
            self.clause([(x.offset != y.offset).into()]);
        } else if x.index() == y.index() {
            // The two meet where both equal the mean of their offsets.
            let twice = i128::from(x.offset) + i128::from(y.offset);
            self.clause([if twice % 2 == 0 { x.differs((twice / 2) as i64) } else { Atom::TRUE }]);
        } else if !self.guards.is_empty() {
            self.add(Differ(x, y));
        } else if self.min(x) <= self.max(y) && self.min(y) <= self.max(x) {
            self.parts.differences.push((x, y, self.owner));
        }
    }

    /// `x <= y`, as an edge that the kernel follows without a propagator.
    pub fn less_equal(&mut self, x: IntVar, y: IntVar) {
        if self.max(x) <= self.min(y) {
        } else if self.min(x) > self.max(y) || x.side == y.side {
            self.clause([(x.side == y.side && x.offset <= y.offset).into()]);
        } else if self.is_fixed(x) || self.is_fixed(y) {
            self.clause([y.at_least(self.min(x))]);
            self.clause([x.at_most(self.max(y))]);
        } else if x.index() == y.index() {
            self.clause([x.at_most((i128::from(x.offset) + i128::from(y.offset)).div_euclid(2) as i64)]);
        } else if !self.guards.is_empty() {
            self.add(Precede(x, y));
        } else {
            self.parts.precedences.push((x, y, self.owner));
        }
    }

    /// A cell that starts at `value`.
    pub fn cell(&mut self, value: i64) -> Cell {
        self.cells([value]).at(0)
    }

    /// A row of cells that start at `values`.
    pub fn cells(&mut self, values: impl IntoIterator<Item = i64>) -> CellArray {
        self.parts.state.cells.add(values)
    }

    /// A variable for this constraint's own use. It is no part of a solution.
    ///
    /// # Errors
    /// If a value is out of range.
    pub fn int_var(&mut self, values: impl Into<ValueSet>) -> Result<IntVar, ModelError> {
        let values = values.into();
        if values.bounds().is_some_and(|(min, max)| min < -crate::MAX_VALUE || max > crate::MAX_VALUE) {
            return Err(ModelError::ValueOutOfRange);
        }
        if values.is_empty() {
            self.clause([]);
        }
        Ok(IntVar::at(self.parts.state.domains.add(&values)))
    }

    /// A Boolean variable for this constraint's own use.
    pub fn bool_var(&mut self) -> BoolVar {
        BoolVar(IntVar::at(self.parts.state.domains.add(&(0..=1).into())))
    }

    /// Keeps the values of `x` that a constraint on `x` alone allows, with no propagator.
    pub(super) fn apply_unary(
        &mut self,
        x: IntVar,
        constraint: &Arc<dyn Constraint>,
    ) -> Result<(), ModelError> {
        if matches!(constraint.form(), Form::Clause(_) | Form::Member { .. } | Form::Linear { .. }) {
            return self.post_valid(constraint);
        } else if self.size(x) <= WIDEST_TRIED {
            self.check_limits()?;
            let scope = constraint.scope();
            let allows = |&value: &i64| {
                let value_of = |&y: &IntVar| self.value(y).unwrap_or_else(|| x.equals(value).value_for(y));
                constraint.is_satisfied(&scope.iter().map(value_of).collect::<Vec<_>>())
            };
            let allowed = self.values(x).filter(allows).collect();
            self.restrict(x, &allowed);
        }
        Ok(())
    }

    /// Makes an atom true that no constraint owns.
    pub(super) fn assume(&mut self, atom: Atom) {
        if self.parts.state.apply::<false>(atom, Cause::Unrecorded).is_err() {
            self.parts.refuted_by.get_or_insert(None);
        }
    }
}
