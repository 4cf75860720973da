//! What a puzzle's author writes.

use std::ops::Range;

use csp_core::ModelError;

use crate::{Picture, Problem};

/// One puzzle: its rules, and how it is drawn.
///
/// A solution comes to it as the values of the arrays that it declared, one after another. It may panic
/// on any other values. The [crate's page](crate) has an example.
pub trait Puzzle: Send + Sync + 'static {
    /// Adds its variables and rules to an empty problem.
    ///
    /// # Errors
    /// If it is too large, or has no answer for the problem's goal.
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError>;

    /// A solution as lines of text; `is_colored` allows a terminal's colours. By default, the arrays are printed by name.
    fn text(&self, values: &[i64], is_colored: bool) -> Option<String> {
        let _ = (values, is_colored);
        None
    }

    /// A picture of a solution, or of the puzzle alone. By default, there is none.
    fn picture(&self, values: Option<&[i64]>) -> Option<Picture> {
        let _ = values;
        None
    }

    /// An SVG document of some solutions, or with none, of the puzzle alone. By default, a sheet of pictures.
    fn svg(&self, solutions: &[Vec<i64>]) -> Option<String> {
        let pictures = match solutions {
            [] => vec![self.picture(None)?],
            _ => solutions.iter().map(|values| self.picture(Some(values))).collect::<Option<_>>()?,
        };
        Some(Picture::sheet(&pictures))
    }

    /// The board, if a solution is the column of one piece in each row. That allows the `leetcode` format, and the
    /// page of the search tree draws it.
    fn board(&self) -> Option<Board> {
        None
    }

    /// A key of `[problem]` and its text, which together give this puzzle with `clues` about its first array. Without
    /// them, a generated puzzle has its clues as rules.
    fn with_clues(&self, clues: &[Option<i64>]) -> Option<(&'static str, String)> {
        let _ = clues;
        None
    }

    /// A reason, plain without search, that there is no solution: `row 3 has two 7s`.
    fn obstacle(&self) -> Option<String> {
        None
    }

    /// For a puzzle that could not state all its solutions: why `claim` is not proved of the puzzle itself. Such a
    /// claim is withdrawn.
    fn doubt(&self, claim: &Claim) -> Option<String> {
        let _ = claim;
        None
    }
}

/// What a search that ran to its end says of a problem: that there is no other solution, or no better one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// The solutions found.
    pub count: u128,
    /// The value that no solution is said to beat, if the search was for a best one.
    pub optimum: Option<i64>,
    /// Whether rules or an objective from elsewhere were added to the puzzle's own.
    pub is_extended: bool,
}

/// A square board with one piece in each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    /// The number of rows, and of columns.
    pub side: usize,
    /// The piece as an ASCII letter, such as `b'R'`.
    pub letter: u8,
    /// The piece as a picture, such as `'♜'`.
    pub symbol: char,
}

/// A fault in the text of a puzzle.
///
/// ```
/// let text = "1 2 x 4";
/// let word = text.split(' ').find(|word| word.parse::<u8>().is_err()).unwrap();
/// assert_eq!(csp_problem::ReadError::at(text, word, "this is no number").span, 4..5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ReadError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// The cause, and what to do.
    pub message: String,
}

impl ReadError {
    /// A fault in `part`, which must be a slice of `text`; if it is not, the fault is at the start.
    pub fn at(text: &str, part: &str, message: impl Into<String>) -> Self {
        let start = part.as_ptr().addr().checked_sub(text.as_ptr().addr());
        let span = start.map(|start| start..start + part.len()).filter(|span| span.end <= text.len());
        Self { span: span.unwrap_or_default(), message: message.into() }
    }
}
