//! A constraint engine: integer variables, propagation, backtracking search and clause learning.
//!
//! State a problem as a [`Model`], and ask a [`Solver`] about it:
//!
//! ```
//! use csp_core::{Model, NotEqual, Solver};
//!
//! let mut model = Model::new();
//! let corners = model.int_vars(3, 0..=2);
//! for (a, b) in [(0, 1), (1, 2), (2, 0)] {
//!     model.post(NotEqual::new(corners[a], corners[b]));
//! }
//! assert_eq!(Solver::new(&model).count()?.count, 6);
//! # Ok::<(), csp_core::ModelError>(())
//! ```
//!
//! | To write | Implement |
//! |---|---|
//! | A constraint | [`Constraint`], and for speed a [`Propagator`] |
//! | A heuristic | [`VariableOrder`], [`ValueOrder`], [`Branching`], [`RestartPolicy`] |
//! | A way to propagate | [`PropagationPolicy`], [`QueueOrder`] |
//! | A view of the search | [`Observer`] |
//!
//! In each crate of csp, what these pages show is kept from release to release. What is hidden from them serves the
//! other crates of csp, and may change in any release.

#[macro_use]
mod cloneable;

// Lowest first.
mod branchless;
mod error;
mod groups;

mod variable;

mod domain;

mod state;

mod propagate;

mod model;

mod engine;

mod heuristic;

mod search;

mod learn;

mod solve;

pub use domain::Domains;
pub use engine::{Builder, CheapestFirst, Fifo, QueueOrder, Ticket};
pub use error::ModelError;
pub use heuristic::{
    Binary, Branching, Changes, DWay, Degrees, DomWdeg, Geometric, InputOrder, LargestDegree, LargestDomain,
    LargestValue, Luby, MaxRegret, MaxValue, MedianValue, MiddleValue, MinValue, MostConstrained, NoRestarts,
    Node, Observer, Propagation, PropagationPolicy, QualityDriven, RandomOrder, RandomValue, Ranking,
    RestartPolicy, SearchEvent, Setback, SmallestDomain, SmallestValue, Split, Step, ValueOrder,
    VariableOrder,
};
pub use model::{MAX_VARIABLES, Model, NotEqual, Objective, Predicate, Solution};
pub use propagate::{
    Because, Constraint, ConstraintId, Context, Event, Lazy, Priority, Propagator, Reason, Relaxation,
    Status, Strength, Subscriptions, Unexplained, Why, because,
};
pub use search::{Stage, Stats, Subproblem};
pub use solve::{
    Answer, Incremental, Method, Outcome, Progress, Pruned, Solutions, Solver, Strategy, Verdict,
};
pub use state::{Cancel, Cell, CellArray, Conflict, Stop};
pub use variable::{Atom, BoolVar, IntVar, MAX_VALUE, Relation, Sum, ValueSet};

/// For the other crates of csp. It is no part of the public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::branchless::ones;
    pub use crate::engine::{Failure, Inference, Probe};
}
