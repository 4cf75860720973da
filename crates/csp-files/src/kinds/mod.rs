//! The built-in kinds of problem.

mod flatzinc;
mod model;
mod nqueens;
mod puzzles;
pub(crate) mod random;
mod xcsp3;

pub(crate) use flatzinc::Flat;
pub use flatzinc::FlatProblem;
pub(crate) use model::Model;
pub(crate) use nqueens::{NQueens, QueensCompletion};
pub(crate) use puzzles::{ColoringKind, NonogramKind, RegionQueensKind, SudokuKind};
pub(crate) use xcsp3::Xcsp3;
