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
//! | A member of free search | [`Worker`](workers::Worker) |

#[macro_use]
mod boxed;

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

mod presolve;

mod relax;

mod local;

mod neighborhood;

pub mod workers;

mod solve;

pub use branchless::ones;
pub use domain::Domains;
pub use engine::{
    Builder, CheapestFirst, Deduction, Failure, Fifo, Inference, Probe, QueueOrder, Remover, Ticket,
};
pub use error::ModelError;
pub use heuristic::{
    Binary, Branching, Changes, DWay, Degrees, DomWdeg, Geometric, InputOrder, LargestDegree, LargestDomain,
    LargestValue, Luby, MaxRegret, MaxValue, MedianValue, MiddleValue, MinValue, MostConstrained, NoRestarts,
    Node, Observer, Propagation, PropagationPolicy, QualityDriven, RandomOrder, RandomValue, Ranking,
    RestartPolicy, SearchEvent, Setback, SmallestDomain, SmallestValue, Split, Step, ValueOrder,
    VariableOrder,
};
pub use model::{MAX_VARIABLES, Model, NotEqual, Objective, ObjectiveTerms, Predicate, Solution};
pub use propagate::{
    Because, Comparison, Constraint, ConstraintId, Context, Event, Form, Lazy, Priority, Propagator, Reason,
    Relaxation, Rewrite, Status, Strength, Subscriptions, Unexplained, Why, because,
};
pub use search::{Query, Stage, Stats, Subproblem};
pub use solve::{
    Answer, Incremental, Method, Outcome, Progress, Pruned, Solutions, Solver, Strategy, Verdict,
};
pub use state::{Cancel, Cell, CellArray, Conflict, Stop};
pub use variable::{Atom, BoolVar, IntVar, MAX_VALUE, Relation, Sum, ValueSet};
