//! The built-in kinds of problem.

pub(crate) mod flatzinc;
mod model;
mod nqueens;
mod puzzles;
pub(crate) mod random;

pub(crate) use flatzinc::Flat;
pub(crate) use model::Model;
pub(crate) use nqueens::NQueens;
pub(crate) use puzzles::{ColoringKind, NonogramKind, RegionQueensKind, SudokuKind};
