//! The literature's heuristics, on the public traits of `csp-core` alone, so any of them can be a model for your own.
//!
//! ```
//! use csp_core::{Model, NotEqual, RandomOrder, Solver};
//! use csp_heuristics::{Formula, LastConflict, TieBreak};
//!
//! let mut model = Model::new();
//! let (x, y) = (model.int_var(0..=2), model.int_var(0..=2));
//! model.post(NotEqual::new(x, y));
//! let order = TieBreak::new([Formula::minimize("size / (1 + wdeg)")?.into(), RandomOrder.into()]);
//! assert_eq!(Solver::new(&model).variable_order(LastConflict::new(order)).count()?.count, 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each that needs no arguments is made by `default()`, and goes to the [`Solver`](csp_core::Solver) method for its
//! trait.

mod blame;
mod formula;
mod measures;
mod orders;
mod propagation;
mod values;
mod wrappers;

pub use formula::Formula;
pub use orders::{
    Activity, Brelaz, Cacd, ConflictHistory, DomDdeg, DomDeg, FailureRate, Frba, Impact, Vsids, Wdeg,
};
pub use propagation::{Adaptive, Lifo};
pub use values::{BestSolution, LeastConstraining, SavedPhase};
pub use wrappers::{ConflictOrdering, LastConflict, TieBreak};
