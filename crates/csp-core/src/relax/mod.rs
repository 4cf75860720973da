//! The linear relaxation: the model as linear rows over numbers that may be fractions. Its optimum bounds the cost, and
//! its solution says where to branch.
//!
//! The simplex works in floating point, and only advises. Each row is kept in integers too. To prune, the simplex's
//! multipliers are rounded to integers and the rows are combined exactly. Any such combination is a true inequality, so
//! a rounding error can weaken it, but never make it false.

mod branching;
mod columns;
mod inequality;
mod lp;
mod program;
mod propagator;
mod rounding;
mod rows;
mod subtours;

pub(crate) use branching::{Brancher, Tactic};
pub(crate) use inequality::{Inequality, Quantity};
pub(crate) use lp::{Lp, SharedLp};
pub(crate) use propagator::Relaxed;
