//! What a constraint's author writes against: the two traits, the context, and reasons.

mod context;
mod definition;
mod form;
mod reason;
mod relaxation;
mod rewrite;
mod subscriptions;

pub use context::Context;
pub(crate) use context::Run;
pub(crate) use definition::{ByDefinition, write_value};
pub use form::{Comparison, Form};
pub use reason::{Because, Lazy, Reason, Unexplained, Why, because};
pub use relaxation::Relaxation;
pub(crate) use relaxation::Row;
pub use rewrite::Rewrite;
pub use subscriptions::{Event, Subscriptions};
pub(crate) use subscriptions::{ShortSum, Trigger, UNTAGGED};

use std::sync::Arc;

use crate::{Atom, Builder, Conflict, IntVar, ModelError};

/// A rule over some variables. The first two methods define it; the others make it fast.
///
/// ```
/// use csp_core::{Constraint, IntVar, Model, Solver};
///
/// struct SameParity([IntVar; 2]);
///
/// impl Constraint for SameParity {
///     fn scope(&self) -> Vec<IntVar> {
///         self.0.to_vec()
///     }
///
///     fn is_satisfied(&self, values: &[i64]) -> bool {
///         (values[0] - values[1]) % 2 == 0
///     }
/// }
///
/// let mut model = Model::new();
/// let pair = [model.int_var(1..=3), model.int_var(1..=3)];
/// model.post(SameParity(pair));
/// assert_eq!(Solver::new(&model).count()?.count, 5);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[must_use = "a constraint does nothing until it is posted"]
pub trait Constraint: Send + Sync + 'static {
    /// The variables that the rule is about. One may occur twice.
    fn scope(&self) -> Vec<IntVar>;

    /// The definition: whether the rule holds for these values of the scope.
    fn is_satisfied(&self, values: &[i64]) -> bool;

    /// Whether a partial assignment already breaks the rule. By default, only a full one can.
    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        let full: Option<smallvec::SmallVec<[i64; 8]>> = values.iter().copied().collect();
        full.is_some_and(|values| !self.is_satisfied(&values))
    }

    /// Checks the rule's arguments when it is added to a model, so that the other methods may rely on them.
    ///
    /// # Errors
    /// If they don't fit together.
    fn validate(&self) -> Result<(), ModelError> {
        Ok(())
    }

    /// Gives the engine the propagators, clauses and edges that enforce the rule. By default, the engine prunes by
    /// trying values against the definition.
    ///
    /// # Errors
    /// If the rule's arithmetic could overflow, or it is too large.
    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.by_definition();
        Ok(())
    }

    /// What the rule says, for presolve and workers to reason about. An opaque rule works with all of them, too.
    fn form(&self) -> Form<'_> {
        Form::Opaque
    }

    /// The same rule with each variable replaced as `by` says, and perhaps simpler for the bounds that it shows. With
    /// `None`, the default, presolve leaves the rule and its variables as they are.
    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        let _ = by;
        None
    }

    /// A short name for traces and messages. By default, the type's.
    fn name(&self) -> &str {
        short_type_name::<Self>()
    }
}

/// A type's name, without its path and parameters.
pub(crate) fn short_type_name<T: ?Sized>() -> &'static str {
    let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or_default()
}

/// Names one constraint of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstraintId(pub(crate) u32);

impl ConstraintId {
    /// How many constraints were posted before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How much a constraint is asked to prune. One that lacks a strength uses the nearest that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// Reacts only to variables that have one value left.
    Value,
    /// Each bound has a support within the other variables' bounds.
    Bounds,
    /// Each value has a support in the other variables' domains.
    Domain,
}

/// What a propagator reports when it finds no conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Running again at once would change nothing, so its own changes don't wake it.
    Fixpoint,
    /// Its own changes wake it like any others. Always safe.
    Again,
    /// It holds whatever happens below this node, and sleeps until backtracking.
    Entailed,
}

/// The cost of a propagator's run. By default, cheaper ones run first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Priority {
    /// A few steps.
    Constant,
    /// A pass over its variables.
    Linear,
    /// Sorting, matching, or a pass over all values.
    Quadratic,
    /// Anything slower.
    Expensive,
}

/// Removes values that can't be part of a solution, and says why.
///
/// It must fail when all its variables are fixed and break the rule. Its fields are not restored on backtracking;
/// state that should be goes in a [`Cell`](crate::Cell).
///
/// ```
/// use csp_core::*;
///
/// #[derive(Clone, Copy)]
/// struct Less(IntVar, IntVar);
///
/// impl Propagator for Less {
///     fn subscribe(&self, to: &mut Subscriptions) {
///         to.watch(self.0, Event::Min);
///         to.watch(self.1, Event::Max);
///     }
///
///     fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
///         let (low, high) = (cx.min(self.0), cx.max(self.1));
///         cx.set_min(self.1, low + 1, [self.0.at_least(low)])?;
///         cx.set_max(self.0, high - 1, [self.1.at_most(high)])?;
///         Ok(Status::Fixpoint)
///     }
/// }
///
/// impl Constraint for Less {
///     fn scope(&self) -> Vec<IntVar> {
///         vec![self.0, self.1]
///     }
///
///     fn is_satisfied(&self, values: &[i64]) -> bool {
///         values[0] < values[1]
///     }
///
///     fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
///         to.add(*self);
///         Ok(())
///     }
/// }
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=4), model.int_var(1..=4));
/// model.post(Less(x, y));
/// assert_eq!(Solver::new(&model).count()?.count, 6);
/// # Ok::<(), ModelError>(())
/// ```
pub trait Propagator: Send + 'static {
    /// Says which changes wake it. It also runs once at the root.
    fn subscribe(&self, to: &mut Subscriptions);

    /// Prunes.
    ///
    /// # Errors
    /// When no solution is left.
    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict>;

    /// The cost of a run.
    fn priority(&self) -> Priority {
        Priority::Linear
    }

    /// Builds a reason that was given as [`Lazy`]`(data)`. For a bound, `atom` may be weaker than the one inferred,
    /// which allows a more general reason. The default blames every domain.
    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        let _ = (atom, data);
        why.blame_scope();
    }

    /// States linear inequalities that hold under the current domains. The engine asks only when bounds creep, as
    /// under `x < y` and `y < x`, and combines them to fail at once.
    fn relax(&self, to: &mut Relaxation) {
        let _ = to;
    }
}

/// A propagator behind a pointer, compiled once for plain search and once for learning.
pub(crate) trait Boxed: Send {
    fn run_plain(&mut self, cx: &mut Run<false>) -> Result<Status, Conflict>;
    fn run_learning(&mut self, cx: &mut Run<true>) -> Result<Status, Conflict>;
    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why);
    fn subscribe(&self, to: &mut Subscriptions);
    fn relax(&self, to: &mut Relaxation);
}

impl<P: Propagator> Boxed for P {
    fn run_plain(&mut self, cx: &mut Run<false>) -> Result<Status, Conflict> {
        self.propagate(cx)
    }

    fn run_learning(&mut self, cx: &mut Run<true>) -> Result<Status, Conflict> {
        self.propagate(cx)
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        Propagator::explain(self, atom, data, why);
    }

    fn subscribe(&self, to: &mut Subscriptions) {
        Propagator::subscribe(self, to);
    }

    fn relax(&self, to: &mut Relaxation) {
        Propagator::relax(self, to);
    }
}
