//! How much is pruned after each branch.

use super::{Node, SearchEvent, Step};
use crate::{Conflict, Strength};

boxable!(PropagationPolicy);

/// Decides how much to prune at the root and after each branch.
///
/// It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone)]
/// struct SingletonAtRoot;
///
/// impl PropagationPolicy for SingletonAtRoot {
///     fn propagate(&mut self, step: &mut Step) -> Result<(), Conflict> {
///         if step.branch().is_none() { step.try_every_value() } else { step.fixpoint() }
///     }
/// }
///
/// let mut model = Model::new();
/// let corners = model.int_vars(3, 0..=1);
/// (0..3).for_each(|at| _ = model.post(NotEqual::new(corners[at], corners[(at + 1) % 3])));
/// let outcome = Solver::new(&model).propagation(SingletonAtRoot).first()?;
/// assert_eq!((outcome.verdict, outcome.stats.nodes), (Verdict::Unsatisfiable, 0));
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait PropagationPolicy: dyn_clone::DynClone + Send + Sync + 'static {
    /// Prunes, with the tools of [`Step`]. If it calls none, the engine still refuses what is no solution.
    ///
    /// # Errors
    /// The conflict that one of those tools returned.
    fn propagate(&mut self, step: &mut Step) -> Result<(), Conflict>;

    /// The strength at which constraints are posted; `None` is each one's usual strength.
    fn strength(&self) -> Option<Strength> {
        None
    }

    /// Whether it works from the constraints' definitions alone, as the textbooks do. Then no propagator exists, and
    /// a variable counts as assigned only once a branch has given it its value.
    fn is_textbook(&self) -> bool {
        false
    }

    /// Whether it does nothing but [`Step::fixpoint`], whose inferences have reasons. Learning needs that.
    fn allows_learning(&self) -> bool {
        false
    }

    /// Hears each event of the search, if [`has_history`](Self::has_history).
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let _ = (event, node);
    }

    /// As for [`VariableOrder::has_history`](super::VariableOrder::has_history).
    fn has_history(&self) -> bool {
        true
    }
}

/// The built-in levels of propagation, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Propagation {
    /// Prunes nothing, and fails when the assigned variables break a constraint.
    None,
    /// One pass that removes the values in conflict with the variable just assigned (Haralick and Elliott, 1980).
    ForwardChecking,
    /// The same, but a variable with one value left counts as assigned at once.
    Value,
    /// Each constraint at its usual strength.
    #[default]
    Usual,
    /// Bounds consistency.
    Bounds,
    /// Domain consistency, also called generalised arc consistency.
    Domain,
    /// Domain consistency, and each value is tried and removed if that fails (Debruyne and Bessiere, 1997).
    Singleton,
}

impl PropagationPolicy for Propagation {
    fn propagate(&mut self, step: &mut Step) -> Result<(), Conflict> {
        match self {
            Self::None => step.check(),
            Self::ForwardChecking => step.forward_check(),
            Self::Singleton => step.try_every_value(),
            _ => step.fixpoint(),
        }
    }

    fn strength(&self) -> Option<Strength> {
        match self {
            Self::Value => Some(Strength::Value),
            Self::Bounds => Some(Strength::Bounds),
            Self::Domain | Self::Singleton => Some(Strength::Domain),
            _ => None,
        }
    }

    fn is_textbook(&self) -> bool {
        matches!(self, Self::None | Self::ForwardChecking)
    }

    fn allows_learning(&self) -> bool {
        !self.is_textbook() && *self != Self::Singleton
    }

    fn has_history(&self) -> bool {
        false
    }
}
