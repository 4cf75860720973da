//! The expression language of problem files, compiled to the constraints of `csp-constraints`.
//!
//! A [`Compiler`] adds declarations and rules to a problem; its page has an example. A [`Library`] holds the
//! constraints that rules can call, and takes your own.

mod compile;
mod error;
mod library;
mod syntax;

pub use compile::{Arguments, Compiler, Data, Operand, Operation, Rule, Table};
pub use error::{Error, Text};
pub use library::Library;

/// How deeply brackets and operators may nest in one expression.
const MAX_NESTING: usize = 100;
/// The most variables that a problem's arrays may hold.
const MAX_VARIABLES: usize = 10_000_000;
/// The most items that a problem's lists, ranges and comprehensions may expand to.
const MAX_EXPANSION: u64 = 20_000_000;
/// The most constraints that a problem's rules may become.
const MAX_CONSTRAINTS: usize = 5_000_000;
