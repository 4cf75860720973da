//! Count, list and complete N-Queens boards.
//!
//! ```
//! assert_eq!(nqueens::count(8)?, 92);
//! let boards: Vec<_> = nqueens::boards(4)?.collect();
//! assert_eq!(boards[0].columns(), [1, 3, 0, 2]);
//! # Ok::<(), nqueens::Error>(())
//! ```
//!
//! Anything more is a [`Question`], which a [`Solver`] answers by the [`Method`] that suits it:
//!
//! ```
//! use nqueens::{Question, Solver};
//!
//! let mut question = Question::new(8)?;
//! question.place(0, 0)?.block(1, 4)?;
//! let solver = Solver::new(&question).threads(1);
//! assert_eq!(solver.count()?.count, 3);
//! let board = solver.first().board.expect("there are three");
//! assert_eq!(question.check(board.columns()), Ok(()));
//! # Ok::<(), nqueens::Error>(())
//! ```

mod attacks;
mod bits;
mod board;
mod check;
mod color;
mod counter;
mod error;
mod generic;
mod line_search;
mod listing;
mod local_search;
mod memory;
mod model;
pub mod output;
mod pieces;
mod question;
mod reading;
mod residue;
mod simd;
mod solver;
mod stop;
mod symmetry;
mod vector_search;

pub use board::{Board, Square};
pub use check::Violation;
pub use error::Error;
pub use listing::Boards;
pub use model::{Form, RowModel};
pub use pieces::{Pieces, SelfCheck};
pub use question::{Question, Variant};
pub use simd::Simd;
pub use solver::{First, Method, Outcome, Progress, Solver};

/// The number of ways to place `n` queens, counted on all cores.
///
/// # Errors
/// If `n` is 0, or too large to search.
pub fn count(n: usize) -> Result<u128, Error> {
    Ok(Solver::new(&Question::new(n)?).count()?.count)
}

/// Every way to place `n` queens, lazily, in lexicographic order of columns.
///
/// # Errors
/// If `n` is 0, or too large to search.
pub fn boards(n: usize) -> Result<Boards<'static>, Error> {
    Boards::new(&Question::new(n)?, Simd::best(), stop::Stop::NEVER)
}
