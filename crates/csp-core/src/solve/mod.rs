//! `Solver`: the settings, the choice of method, and results.

mod configuration;
mod divide;
mod hint;
mod incremental;
mod outcome;
mod plan;
mod shared_tree;
mod solutions;
mod solver;
mod start;

pub use incremental::{Answer, Incremental};
pub use outcome::{Method, Outcome, Progress, Pruned, Verdict};
pub use solutions::Solutions;
pub use solver::{Solver, Strategy};
