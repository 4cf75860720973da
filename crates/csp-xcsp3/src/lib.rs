//! Reads XCSP3-core (Boussemart, Lecoutre, Audemard and Piette), the format of the XCSP3 competition, and reads and
//! writes its solutions.
//!
//! ```
//! use csp_problem::{Problem, Puzzle};
//!
//! let instance = csp_xcsp3::Instance::read(
//!     r#"<instance format="XCSP3" type="CSP">
//!          <variables> <array id="x" size="[3]"> 1..3 </array> </variables>
//!          <constraints> <allDifferent> x[] </allDifferent> <intension> lt(x[0],x[2]) </intension> </constraints>
//!        </instance>"#,
//! )?;
//! let mut problem = Problem::new();
//! instance.state(&mut problem)?;
//! assert_eq!(problem.solver().count()?.count, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod constraints;
mod expression;
mod fault;
mod objective;
mod reader;
mod solution;
mod syntax;
mod variables;
mod xml;

use csp_core::{Atom, IntVar, Model, ModelError};
use csp_problem::{Array, Problem, Puzzle, Rank, ReadError};

pub use solution::{Instantiation, write_solution};

/// How deeply elements may nest, and how deeply expressions may.
pub const DEEPEST: usize = 200;
/// The most items in one list, and the most parts into which one constraint is taken apart.
pub const LONGEST_LIST: usize = 10_000_000;
/// The most items and table cells in a file, with its compact lists, groups and slides written out.
pub const MOST_ITEMS: usize = 500_000_000;

/// An XCSP3 file, as a model. A solution is an assignment of all its variables.
#[derive(Clone, Debug)]
pub struct Instance {
    model: Model,
    arrays: Vec<Array>,
    ranks: Vec<Rank>,
    /// The variables of the annotation `decision`.
    decisions: Vec<IntVar>,
    /// For each constraint of the model, the line that asks for it; 0 for one that only defines a helper.
    lines: Vec<u32>,
    warnings: Vec<String>,
}

impl Instance {
    /// Reads the text of a file.
    ///
    /// # Errors
    /// If it is no XCSP3, is past a limit, or has anything that csp can't follow.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        reader::read(text).map_err(|fault| fault.in_text(text))
    }

    /// The advice on searching that is not followed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Puzzle for Instance {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        if problem.wants_names() {
            problem.model = self.model.without_constraints();
            problem.model.set_objective(self.model.objective().filter(|_| !problem.is_explaining()));
            let mut current = (0, Atom::TRUE);
            for id in self.model.constraints() {
                let constraint = self.model.constraint(id).clone();
                let Some(&line @ 1..) = self.lines.get(id.index()) else {
                    problem.model.post_shared(constraint);
                    continue;
                };
                if line != current.0 {
                    current = (line, problem.switch(|| format!("the constraint on line {line}")));
                }
                problem.post_if(current.1, constraint);
            }
        } else {
            problem.model = self.model.clone();
        }
        (problem.arrays, problem.ranks) = (self.arrays.clone(), self.ranks.clone());
        problem.decisions = self.decisions.clone();
        Ok(())
    }
}
