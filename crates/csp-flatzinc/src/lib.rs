//! Reads FlatZinc, in its text or JSON form, into a model; writes FlatZinc's results; and holds the library that
//! lets MiniZinc use csp.
//!
//! ```
//! use csp_flatzinc::FlatZinc;
//!
//! let flat = FlatZinc::read("var 1..3: x :: output_var; constraint int_lt(2, x); solve satisfy;")?;
//! let solution = flat.solver().first()?.solution.unwrap();
//! let mut text = Vec::new();
//! flat.write_solution(&solution, &mut text)?;
//! assert_eq!(text, b"x = 3;\n----------\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod library;
mod lower;
mod results;
mod syntax;

use std::ops::{Range, RangeInclusive};

use csp_core::{ConstraintId, IntVar, Model, RestartPolicy, Solver, Stage};

// What is hidden serves `csp-cli`, and is no part of the public API.
#[doc(hidden)]
pub use library::minizinc_files;
#[doc(hidden)]
pub use results::write_statistics;
pub use results::write_status;

/// A variable that is declared without bounds, and gets none from its constraints, lies within this far of 0.
pub const UNBOUNDED_LIMIT: i64 = 1 << 60;

/// Why a file can't be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// The cause, and what to do.
    pub message: String,
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
}

/// A variable or an array that a solution prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// Its name in the file.
    pub name: String,
    /// The indices of each dimension; none for a single variable.
    pub indices: Vec<RangeInclusive<i64>>,
    /// The variables, with the last index running fastest.
    pub vars: Vec<IntVar>,
    /// Whether its values are `true` and `false`.
    pub is_boolean: bool,
}

/// A FlatZinc file, as a model. A solution is an assignment of its outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlatZinc {
    /// The variables, the constraints and the objective.
    pub model: Model,
    /// What a solution prints.
    pub outputs: Vec<Output>,
    /// The search annotations.
    #[doc(hidden)]
    pub stages: Vec<Stage>,
    /// The restart annotation.
    #[doc(hidden)]
    pub restarts: Option<Box<dyn RestartPolicy>>,
    /// What was ignored.
    pub warnings: Vec<String>,
    /// If a variable had to be cut to [`UNBOUNDED_LIMIT`], the warning that must go with any claim that there is no
    /// solution, no other, or no better one.
    pub range_warning: Option<String>,
    origins: Vec<Option<u32>>,
}

impl FlatZinc {
    /// Reads either form.
    ///
    /// # Errors
    /// If the text is no FlatZinc, is cut off, or needs floats, set variables or an unknown predicate.
    pub fn read(text: &str) -> Result<Self, Error> {
        let is_json = text.trim_start().starts_with('{');
        lower::lower(&if is_json { syntax::json::parse(text) } else { syntax::text::parse(text) }?)
    }

    /// The byte of the text at which the item behind a constraint starts. One that only defines a variable has none.
    #[doc(hidden)]
    pub fn origin(&self, constraint: ConstraintId) -> Option<usize> {
        self.origins.get(constraint.index()).copied().flatten().map(|at| at as usize)
    }

    /// A solver that follows the search annotations.
    pub fn solver(&self) -> Solver {
        Solver::new(&self.model).stages(self.stages.clone())
    }
}
