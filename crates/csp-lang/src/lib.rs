//! The expression language of problem files, compiled to the constraints of `csp-constraints`.
//!
//! A [`Library`] holds the constraints that rules can call, and takes your own. `csp-cli` has one in its registry.

mod compile;
mod error;
mod library;
mod syntax;

pub use compile::Arguments;
pub use error::Error;
pub use library::Library;

// These serve `csp-cli`, which reads problem files. They are no part of the public API.
#[doc(hidden)]
pub use {
    compile::{Compiler, Data},
    error::Text,
};

/// How deeply brackets and operators may nest in one expression.
const MAX_NESTING: usize = 100;
/// The most variables that a problem's arrays may hold.
const MAX_VARIABLES: usize = 10_000_000;
/// The most items that a problem's lists, ranges and comprehensions may expand to.
const MAX_EXPANSION: u64 = 20_000_000;
/// The most constraints that a problem's rules may become.
const MAX_CONSTRAINTS: usize = 5_000_000;
