//! The built-in kinds of problem.

mod flatzinc;
mod nqueens;

pub(crate) use flatzinc::Flat;
pub(crate) use nqueens::NQueens;
