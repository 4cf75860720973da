//! The built-in kinds of problem.

mod nqueens;

pub(crate) use nqueens::NQueens;
