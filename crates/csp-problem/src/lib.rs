//! A constraint model in its user's words.
//!
//! A [`Puzzle`] states itself as a [`Problem`]: a model whose variables and rules have names. That is all it takes to
//! print its solutions, to add rules in the expression language, and to [`explain`] why it has no solution.
//!
//! ```
//! use csp_core::{ModelError, NotEqual};
//! use csp_problem::{Problem, Puzzle};
//!
//! /// Posts in a row, each painted unlike the next. The first is given.
//! struct Fence {
//!     posts: usize,
//!     first: i64,
//! }
//!
//! impl Puzzle for Fence {
//!     fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
//!         let paint = problem.array("paint", &[self.posts], 0..3)?;
//!         for (at, pair) in paint.windows(2).enumerate() {
//!             problem.law(|| format!("post {at} differs from the next"), NotEqual::new(pair[0], pair[1]));
//!         }
//!         problem.rule(|| "the first post".into(), paint[0].equals(self.first));
//!         Ok(())
//!     }
//! }
//!
//! let mut problem = Problem::new();
//! Fence { posts: 4, first: 0 }.state(&mut problem)?;
//! assert_eq!(problem.solver().count()?.count, 8);
//! # Ok::<(), ModelError>(())
//! ```

mod array;
mod explain;
mod picture;
mod problem;
mod puzzle;
mod rounded;
mod score;
pub mod spelling;

pub use array::{Array, Notation};
pub use explain::{Explanation, explain};
pub use picture::Picture;
pub use problem::{Goal, Problem};
pub use puzzle::{Board, Claim, Puzzle, ReadError};
pub use score::{Fraction, Rank, SoftRule};
