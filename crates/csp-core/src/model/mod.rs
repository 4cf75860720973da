//! A problem as the user states it: variables, constraints, and what counts as a solution.

mod basic;
mod definitions;
mod keyed_table;
mod objective;
mod solution;

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use crate::groups::Groups;
use crate::{BoolVar, Constraint, ConstraintId, Form, IntVar, MAX_VALUE, ModelError, ValueSet};
pub use basic::{NotEqual, Predicate};
pub(crate) use definitions::Definitions;
pub(crate) use keyed_table::KeyedTable;
pub use objective::{Objective, ObjectiveTerms};
pub use solution::Solution;

/// The most variables that a model may have.
pub const MAX_VARIABLES: usize = 50_000_000;

/// Which variables meet in which constraints, worked out when a heuristic first asks.
#[derive(Clone)]
struct Graph {
    vars: Groups<u32>,
    constraints: Groups<ConstraintId>,
}

#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub(crate) domains: Vec<ValueSet>,
    pub(crate) constraints: Vec<Arc<dyn Constraint>>,
    scopes: Groups<IntVar>,
    graph: OnceLock<Graph>,
    objective: Option<Objective>,
    outputs: Option<Vec<IntVar>>,
    error: Option<ModelError>,
}

/// Variables and the constraints on them. A clone shares the contents until one of the two changes.
///
/// Building never fails: the first mistake is kept, and returned when the model is solved or checked.
///
/// ```
/// use csp_core::{Model, NotEqual, Solver};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=3), model.int_var([1, 2]));
/// model.post(NotEqual::new(x, y));
/// assert_eq!(Solver::new(&model).count()?.count, 4);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone)]
pub struct Model(pub(crate) Arc<Contents>);

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({} variables, {} constraints)", self.vars().len(), self.constraints().len())
    }
}

impl Model {
    /// A model with no variables.
    pub fn new() -> Self {
        Self(Arc::new(Contents { domains: vec![(0..=0).into()], ..Contents::default() }))
    }

    fn edit(&mut self) -> &mut Contents {
        let contents = Arc::make_mut(&mut self.0);
        contents.graph.take();
        contents
    }

    /// Keeps `error` as the model's mistake, unless it has one.
    fn reject(&mut self, error: ModelError) {
        self.edit().error.get_or_insert(error);
    }

    /// Adds a variable over a range or a list of values. With no value, the model has no solution.
    pub fn int_var(&mut self, values: impl Into<ValueSet>) -> IntVar {
        let values = values.into();
        if values.bounds().is_some_and(|(min, max)| min < -MAX_VALUE || max > MAX_VALUE) {
            self.reject(ModelError::ValueOutOfRange);
        } else if self.vars().len() == MAX_VARIABLES {
            self.reject(ModelError::TooManyVariables);
        } else {
            self.edit().domains.push(values);
            return IntVar::at(self.0.domains.len() - 1);
        }
        IntVar::constant(0)
    }

    /// Adds `count` variables over the same values. Past [`MAX_VARIABLES`], adds none.
    pub fn int_vars(&mut self, count: usize, values: impl Into<ValueSet>) -> Vec<IntVar> {
        if count > MAX_VARIABLES - self.vars().len() {
            self.reject(ModelError::TooManyVariables);
            return Vec::new();
        }
        let values = values.into();
        (0..count).map(|_| self.int_var(values.clone())).collect()
    }

    /// Adds a Boolean variable.
    pub fn bool_var(&mut self) -> BoolVar {
        BoolVar(self.int_var(0..=1))
    }

    /// Adds `count` Boolean variables.
    pub fn bool_vars(&mut self, count: usize) -> Vec<BoolVar> {
        self.int_vars(count, 0..=1).into_iter().map(BoolVar).collect()
    }

    /// Takes from the domain of `x` whatever is not in `values`.
    pub fn restrict(&mut self, x: IntVar, values: impl Into<ValueSet>) {
        if !self.admits(x) {
            return;
        }
        let (sign, _, offset) = x.parts();
        let kept = self.domain(x).intersection(&values.into()).transformed(1, -offset).transformed(sign, 0);
        match x.index() {
            0 if kept.is_empty() => _ = self.post(crate::Atom::FALSE),
            index => self.edit().domains[index] = kept,
        }
    }

    /// Adds a constraint.
    pub fn post(&mut self, constraint: impl Constraint) -> ConstraintId {
        self.post_shared(Arc::new(constraint))
    }

    /// Adds a constraint that is already shared, such as one from [`Model::constraint`].
    pub fn post_shared(&mut self, constraint: Arc<dyn Constraint>) -> ConstraintId {
        let mut scope = constraint.scope();
        constraint.validate().unwrap_or_else(|error| self.reject(error));
        scope.retain(|&x| self.admits(x));
        let contents = self.edit();
        contents.scopes.push(scope);
        contents.constraints.push(constraint);
        ConstraintId(contents.constraints.len() as u32 - 1)
    }

    /// Whether `x` is this model's and in range. If not, that becomes the model's mistake.
    fn admits(&mut self, x: IntVar) -> bool {
        self.check_var(x).map_err(|error| self.reject(error)).is_ok()
    }

    pub(crate) fn check_var(&self, x: IntVar) -> Result<(), ModelError> {
        let (min, max) =
            self.0.domains.get(x.index()).ok_or(ModelError::ForeignVariable)?.bounds().unwrap_or_default();
        let fits = |end: i64| x.side.orient(end).saturating_add(x.offset).unsigned_abs() <= MAX_VALUE as u64;
        if fits(min) && fits(max) { Ok(()) } else { Err(ModelError::ValueOutOfRange) }
    }

    /// Makes smaller values of `x` better.
    pub fn minimize(&mut self, x: IntVar) {
        self.set_objective(Some(Objective::Minimize(x)));
    }

    /// Makes larger values of `x` better.
    pub fn maximize(&mut self, x: IntVar) {
        self.set_objective(Some(Objective::Maximize(x)));
    }

    /// Replaces or removes the objective.
    pub fn set_objective(&mut self, objective: Option<Objective>) {
        self.edit().objective = objective.filter(|objective| self.admits(objective.var()));
    }

    /// Names the variables that make a solution; by default, all do. Assignments that differ only elsewhere are
    /// listed and counted once.
    pub fn set_outputs(&mut self, vars: impl IntoIterator<Item = impl Into<IntVar>>) {
        self.edit().outputs = Some(vars.into_iter().map(Into::into).filter(|&x| self.admits(x)).collect());
    }

    /// The objective, if there is one.
    pub fn objective(&self) -> Option<Objective> {
        self.0.objective
    }

    /// The variables named by [`Model::set_outputs`].
    pub fn outputs(&self) -> Option<&[IntVar]> {
        self.0.outputs.as_deref()
    }

    /// Every variable, in the order in which they were added.
    pub fn vars(&self) -> impl ExactSizeIterator<Item = IntVar> + DoubleEndedIterator + Clone + use<> {
        (1..self.0.domains.len()).map(IntVar::at)
    }

    /// The values that `x` starts with.
    pub fn domain(&self, x: IntVar) -> ValueSet {
        let (sign, _, offset) = x.parts();
        self.0.domains.get(x.index()).map(|values| values.transformed(sign, offset)).unwrap_or_default()
    }

    /// The least and the greatest value that `x` starts with.
    pub fn bounds(&self, x: IntVar) -> RangeInclusive<i64> {
        let (min, max) = self.0.domains.get(x.index()).and_then(ValueSet::bounds).unwrap_or((1, 0));
        let (min, max) = if x.side.is_negated() { (-max, -min) } else { (min, max) };
        min.saturating_add(x.offset)..=max.saturating_add(x.offset)
    }

    /// Every constraint, in the order in which they were posted.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = ConstraintId> + Clone + use<> {
        (0..self.0.constraints.len() as u32).map(ConstraintId)
    }

    /// A constraint of this model.
    ///
    /// # Panics
    /// If the model has no such constraint.
    pub fn constraint(&self, id: ConstraintId) -> &Arc<dyn Constraint> {
        &self.0.constraints[id.index()]
    }

    /// The scope of a constraint of this model.
    pub fn scope(&self, id: ConstraintId) -> &[IntVar] {
        self.0.scopes.get(id.index())
    }

    /// The constraints on `x`, each once, in the order in which they were posted. Constants have none.
    pub fn constraints_on(&self, x: IntVar) -> &[ConstraintId] {
        self.graph().constraints.get(x.index())
    }

    /// The number of each variable in a constraint's scope, once, without constants.
    pub(crate) fn distinct_scope(&self, id: ConstraintId) -> &[u32] {
        self.graph().vars.get(id.index())
    }

    #[inline]
    fn graph(&self) -> &Graph {
        self.0.graph.get_or_init(|| {
            let (mut vars, mut last_seen_in) = (Groups::default(), vec![None; self.0.domains.len()]);
            for id in self.constraints() {
                let scope = self.scope(id).iter().map(|x| x.index());
                vars.push(
                    scope
                        .filter(|&var| var != 0 && last_seen_in[var].replace(id) != Some(id))
                        .map(|var| var as u32),
                );
            }
            let pairs = self
                .constraints()
                .flat_map(|id| vars.get(id.index()).iter().map(move |&var| (var as usize, id)));
            Graph { constraints: Groups::from_pairs(self.0.domains.len(), pairs), vars }
        })
    }

    /// The same variables and outputs, with no constraints and no objective.
    #[must_use]
    pub fn without_constraints(&self) -> Self {
        let Contents { domains, outputs, error, .. } = &*self.0;
        let (domains, outputs, error) = (domains.clone(), outputs.clone(), error.clone());
        Self(Arc::new(Contents { domains, outputs, error, ..Contents::default() }))
    }

    /// Reports on the model as built so far.
    ///
    /// # Errors
    /// The first mistake made while building it.
    pub fn check(&self) -> Result<(), ModelError> {
        self.0.error.clone().map_or(Ok(()), Err)
    }

    /// Whether `solution` meets every domain and every constraint's definition. No propagator takes part.
    /// A model with a mistake accepts nothing.
    pub fn accepts(&self, solution: &Solution) -> bool {
        self.check_solution(solution).is_ok()
    }

    /// Like [`accepts`](Self::accepts), and says why not.
    ///
    /// # Errors
    /// The model's mistake, or [`ModelError::WrongSolution`] with the first thing that is broken.
    pub fn check_solution(&self, solution: &Solution) -> Result<(), ModelError> {
        self.check()?;
        let breaks = |what: String| Err(ModelError::WrongSolution(what));
        if solution.0.len() != self.0.domains.len() {
            return breaks("the rule that each variable has one value".to_owned());
        }
        let mut pairs = self.0.domains.iter().zip(&solution.0);
        if let Some(var) = pairs.position(|(domain, &value)| !domain.contains(value)) {
            return breaks(format!("the domain of variable {var}"));
        }
        let mut values = Vec::new();
        for id in self.constraints() {
            values.clear();
            values.extend(self.scope(id).iter().map(|&x| solution.value(x)));
            if !self.constraint(id).is_satisfied(&values) {
                return breaks(format!("constraint {} ({})", id.index(), self.constraint(id).name()));
            }
        }
        Ok(())
    }

    /// Whether it has nothing but sums, counts and clauses.
    pub(crate) fn is_linear(&self) -> bool {
        self.0.constraints.iter().all(|constraint| {
            matches!(
                constraint.form(),
                Form::Linear { .. } | Form::Clause(_) | Form::AtMostOne(_) | Form::CountTrue { .. }
            )
        })
    }

    /// The number of variables, and of their places in constraints.
    pub(crate) fn size(&self) -> u64 {
        (self.0.domains.len() + self.0.scopes.item_count()) as u64
    }
}
