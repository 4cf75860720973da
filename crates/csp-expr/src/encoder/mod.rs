//! From terms and conditions to variables and constraints.

mod arithmetic;
mod logic;

use std::sync::Arc;

use csp_core::{Atom, Constraint, IntVar, MAX_VALUE, Model, ValueSet};
use rustc_hash::FxHashMap;

use crate::{Condition, Interval, Terms};

/// Why an expression can't go into the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value could be out of range.
    #[error("this could overflow: values must stay between -{MAX_VALUE} and {MAX_VALUE}")]
    Overflow,
    /// The target [asked to stop](Target::should_stop).
    #[error("stopped")]
    Stopped,
}

type Result<T> = std::result::Result<T, Error>;

/// What an [`Encoder`] writes to: a [`Model`], or something that holds one.
pub trait Target {
    /// The model.
    fn model(&self) -> &Model;

    /// The model, for helper variables and their definitions.
    fn model_mut(&mut self) -> &mut Model;

    /// Takes a constraint that is part of what was required. Unlike a definition, it may rule out solutions.
    fn post_required(&mut self, constraint: Arc<dyn Constraint>) {
        self.model_mut().post_shared(constraint);
    }

    /// Asked at each part of a condition.
    fn should_stop(&mut self) -> bool {
        false
    }
}

impl Target for Model {
    fn model(&self) -> &Model {
        self
    }

    fn model_mut(&mut self) -> &mut Model {
        self
    }
}

/// What a helper variable stands for.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Helper {
    Sum(Terms),
    Indicator(Atom),
    Function(&'static str, Vec<IntVar>),
    Confined(IntVar, ValueSet),
    Linear(csp_constraints::Linear),
    Member(IntVar, ValueSet),
    Any(Vec<Atom>),
}

/// Calculates with [terms](crate::Term) and [conditions](Condition), and adds to a model what they need.
///
/// Constants are folded. Any other result that is no sum gets a *helper* variable, which has exactly one value for each
/// assignment of the others, so it neither removes nor repeats a solution. Asking twice gives the same helper.
///
/// A division, a power or an index may be undefined. It then leaves a *proviso*: the condition under which it is
/// defined. The nearest enclosing condition [takes that up](Self::defined), and is false without it. This is the
/// relational semantics of Frisch and Stuckey (2009).
///
/// ```
/// use csp_core::{Model, Solver};
/// use csp_expr::{Condition, Encoder, Relation, Term};
///
/// let mut model = Model::new();
/// let d = model.int_var(0..=6);
/// let mut encoder = Encoder::new(model);
///
/// // d == 0 or 6 / d == 1
/// let mark = encoder.provisos.len();
/// let quotient = encoder.divide(&Term::Constant(6), &d.into())?;
/// let is_one = encoder.compare(Relation::Equal, &quotient, &Term::Constant(1))?;
/// let is_one = encoder.defined(mark, is_one);
/// encoder.require(Condition::any([d.equals(0).into(), is_one]))?;
/// assert_eq!(Solver::new(&encoder.target).count()?.count, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Each method fails if a value could overflow, or the target asks to stop.
#[derive(Debug)]
pub struct Encoder<T = Model> {
    /// Where the variables and constraints go.
    pub target: T,
    /// The provisos that no condition has taken up, the oldest first.
    pub provisos: Vec<Condition>,
    /// Whether a nested condition that is written twice gets one Boolean variable, as it does by default.
    pub shares_conditions: bool,
    helpers: FxHashMap<Helper, IntVar>,
}

impl<T: Target> Encoder<T> {
    /// An encoder that adds to `target`.
    pub fn new(target: T) -> Self {
        Self { target, provisos: Vec::new(), shares_conditions: true, helpers: FxHashMap::default() }
    }

    /// `condition`, and that all is defined which was calculated since there were `mark` provisos.
    pub fn defined(&mut self, mark: usize, condition: Condition) -> Condition {
        if self.provisos.len() <= mark {
            return condition;
        }
        Condition::all(self.provisos.drain(mark..).chain([condition]))
    }

    fn bounds(&self, x: IntVar) -> Interval {
        let (low, high) = self.target.model().bounds(x).into_inner();
        // A variable may have no value. Any bounds will do then.
        (low..=high.max(low)).into()
    }

    /// The helper for `key`. If it is new, it takes `values`, and `define` gives its constraint.
    fn helper<C: Constraint>(
        &mut self,
        key: Helper,
        values: ValueSet,
        define: impl FnOnce(IntVar) -> C,
    ) -> IntVar {
        let model = self.target.model_mut();
        *self.helpers.entry(key).or_insert_with(|| {
            let result = model.int_var(values);
            model.post(define(result));
            result
        })
    }
}
