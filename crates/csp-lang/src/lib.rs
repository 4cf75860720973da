//! The expression language of problem files, compiled to the constraints of `csp-constraints`.
//!
//! ```
//! use csp_lang::{Compiler, Data, Library};
//! use csp_problem::Problem;
//!
//! let (library, mut problem) = (Library::standard(), Problem::default());
//! let mut compiler = Compiler::new(&library, &mut problem);
//! compiler.parameter(&"n".into(), &Data::Number(8))?;
//! compiler.variable(&"q".into(), &["n".into()], &"0..n-1".into())?;
//! compiler.rule(None, &"all_different(q)".into())?;
//! compiler.rule(None, &"all([abs(q[i] - q[j]) != j - i for i in 0..n-1 for j in i+1..n-1])".into())?;
//! assert_eq!(problem.solver().count()?.count, 92);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
pub const MAX_NESTING: usize = 100;
/// The most variables that a problem's arrays may hold.
pub const MAX_VARIABLES: usize = 10_000_000;
/// The most items that a problem's lists, ranges and comprehensions may expand to.
pub const MAX_EXPANSION: u64 = 20_000_000;
/// The most constraints that a problem's rules may become.
pub const MAX_CONSTRAINTS: usize = 5_000_000;
