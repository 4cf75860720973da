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

mod floats;
mod library;
mod lower;
mod results;
mod syntax;

use std::ops::{Range, RangeInclusive};

use csp_core::{ConstraintId, IntVar, Model, Outcome, RestartPolicy, Solver, Stage, Verdict};
use csp_problem::Claim;

pub use csp_expr::UNBOUNDED_LIMIT;
pub use library::minizinc_files;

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
    /// If it holds floats: each is the value of its variable, divided by this.
    pub scale: Option<i64>,
}

/// A FlatZinc file, as a model. A solution is an assignment of its outputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlatZinc {
    /// The variables, the constraints and the objective.
    pub model: Model,
    /// What a solution prints.
    pub outputs: Vec<Output>,
    /// The file's objective is the model's, divided by this.
    pub objective_scale: i64,
    /// The search annotations.
    pub stages: Vec<Stage>,
    /// The restart annotation.
    pub restarts: Option<Box<dyn RestartPolicy>>,
    /// The values of the annotations `warm_start`.
    pub hint: Vec<(IntVar, i64)>,
    /// What was ignored.
    pub warnings: Vec<String>,
    /// Whether the file says how to search. If not, `stages` are only advice.
    pub is_annotated: bool,
    /// If variables were cut, with the name of one.
    cut: Option<(csp_expr::Cut, String)>,
    /// The variables without the bounds that constraints imply, if an explanation can do without those.
    declared: Option<Model>,
    origins: Vec<Option<u32>>,
}

impl FlatZinc {
    /// Reads either form.
    ///
    /// # Errors
    /// If the text is no FlatZinc, is cut off, or needs set variables, an unknown predicate, or floats that are no
    /// constant multiples of integers.
    pub fn read(text: &str) -> Result<Self, Error> {
        let is_json = text.trim_start().starts_with('{');
        let mut program = if is_json { syntax::json::parse(text) } else { syntax::text::parse(text) }?;
        floats::to_integers(&mut program)?;
        lower::lower(&program)
    }

    /// The byte of the text at which the item behind a constraint starts. One that only defines a variable has none.
    pub fn origin(&self, constraint: ConstraintId) -> Option<usize> {
        self.origins.get(constraint.index()).copied().flatten().map(|at| at as usize)
    }

    /// The model's variables alone, for an explanation to add its constraints to. Where it can, this leaves out the
    /// bounds that they imply, so that those constraints are blamed too.
    pub fn without_constraints(&self) -> Model {
        let mut blank = self.declared.clone().unwrap_or_else(|| self.model.without_constraints());
        for x in self.model.vars().skip(blank.vars().len()) {
            blank.int_var(self.model.domain(x));
        }
        blank
    }

    /// A solver that follows the search annotations. What it finds must go through [`qualify`](Self::qualify).
    pub fn solver(&self) -> Solver {
        Solver::new(&self.model)
            .stages(self.stages.clone())
            .hint(self.hint.clone())
            .free_search(!self.is_annotated)
    }

    /// Why `claim`, which holds of the model, may not hold of the file: it could rest on the cut to [`UNBOUNDED_LIMIT`].
    pub fn doubt(&self, claim: &Claim) -> Option<String> {
        let (cut, name) = self.cut.as_ref()?;
        (claim.is_extended || !cut.proves(claim.count, claim.optimum))
            .then(|| format!("{name} has no bounds, and only values within 2^60 of 0 were searched"))
    }

    /// Takes from `outcome` whatever could rest on the cut. Returns the cause if that changed its verdict, or its
    /// claim to be complete.
    ///
    /// ```
    /// let flat = csp_flatzinc::FlatZinc::read("var int: x; solve maximize x;")?;
    /// let mut outcome = flat.solver().best()?;
    /// assert!(flat.qualify(&mut outcome).is_some());
    /// assert_eq!(outcome.verdict, csp_core::Verdict::Satisfiable);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn qualify(&self, outcome: &mut Outcome) -> Option<String> {
        let doubt = |optimum| self.doubt(&Claim { count: outcome.count, optimum, is_extended: false });
        let is_optimal = outcome.verdict == Verdict::Optimal;
        let cause =
            doubt(outcome.objective.filter(|_| is_optimal)).filter(|_| outcome.complete || is_optimal);
        outcome.bound = outcome.bound.filter(|&bound| doubt(Some(bound)).is_none());
        if cause.is_some() {
            outcome.complete = false;
            outcome.verdict = if outcome.count == 0 { Verdict::Unknown } else { Verdict::Satisfiable };
        }
        cause
    }
}
