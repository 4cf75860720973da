//! A constraint model in its user's words.
//!
//! A [`Puzzle`] states itself as a [`Problem`]: a model whose variables and rules have names. That is all it takes to
//! print its solutions, to add rules in the expression language, and to [`explain`] why it has no solution.

mod array;
mod explain;
mod picture;
mod problem;
mod puzzle;
// It serves the other crates of csp, and is no part of the public API.
#[doc(hidden)]
pub mod spelling;

pub use array::{Array, Notation};
pub use explain::{Explanation, explain};
pub use picture::Picture;
pub use problem::{Goal, Problem};
pub use puzzle::{Puzzle, ReadError};
