//! Expressions over variables, and how they become constraints. Every front end of csp goes through here.
//!
//! In Rust, a [`Modeler`] gives variables that take the usual operators:
//!
//! ```
//! use csp_core::Solver;
//! use csp_expr::Modeler;
//!
//! let m = Modeler::new();
//! let (x, y) = (m.int(1..=9), m.int(1..=9));
//! m.require((x * y + 3).equal_to(15));
//! m.require(x.less_than(3).implies(y.equal_to(5)));
//! m.minimize(2 * x + 3 * y);
//! let solution = Solver::new(&m.model()?).best()?.solution.unwrap();
//! assert_eq!(solution.values([x, y]), [4, 3]);
//! # Ok::<(), csp_core::ModelError>(())
//! ```
//!
//! A front end with a syntax of its own uses what lies beneath:
//!
//! | Type | Job |
//! |---|---|
//! | [`Term`], [`Condition`] | A number and a truth value that are not yet in the model |
//! | [`Encoder`] | Calculates with them, and adds the variables and constraints that they need |
//! | [`Interval`] | The bounds of a derived term |
//! | [`Unbounded`], [`Cut`] | Variables without bounds, and what can be proved of them |

mod condition;
mod encoder;
mod interval;
mod modeler;
mod term;
mod unbounded;

pub use condition::{Condition, Relation};
pub use encoder::{Encoder, Error, Target};
pub use interval::Interval;
pub use modeler::{Bool, Int, IntoBool, IntoInt, Modeler};
pub use term::{Term, Terms};
pub use unbounded::{Cut, UNBOUNDED_LIMIT, Unbounded};
