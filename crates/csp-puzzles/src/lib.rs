//! Four puzzles, each with its rules, a reader and a drawing. Any of them can serve as a model for the next one;
//! [`RegionQueens`] is the shortest.
//!
//! ```
//! use csp_problem::{Problem, Puzzle};
//! use csp_puzzles::RegionQueens;
//!
//! let mut problem = Problem::new();
//! RegionQueens::read("AABB\nAABB\nCCDD\nCCDD")?.state(&mut problem)?;
//! assert_eq!(problem.solver().count()?.count, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coloring;
mod drawing;
mod nonogram;
mod region_queens;
mod sudoku;
mod xml;

pub use coloring::Coloring;
use drawing::{draw_grid, tint};
pub use nonogram::Nonogram;
pub use region_queens::RegionQueens;
pub use sudoku::Sudoku;

/// The lines of a file that say something: without comments, blank lines, and the spaces around them.
fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line))
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%', ';']) || line.starts_with("//") || is_summary(line)
}

/// Whether it is the line that csp prints under its solutions.
fn is_summary(line: &str) -> bool {
    line.starts_with(char::is_numeric) && line.trim_start_matches(char::is_numeric).starts_with(" solution")
}

/// Each list of lists that opens and closes on `line`, as in JSON.
fn nested_lists(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive("]]")
        .filter(|part| part.ends_with("]]"))
        .filter_map(|part| Some(&part[part.rfind("[[")?..]))
}
