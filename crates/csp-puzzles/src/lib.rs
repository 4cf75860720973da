//! Four puzzles, each with its rules, a reader and a drawing. They use only the public API, so any of them can serve as
//! a model for the next one; [`RegionQueens`] is the shortest.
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
mod nonogram;
mod permutation;
mod region_queens;
mod sudoku;

pub use coloring::Coloring;
pub use nonogram::Nonogram;
pub use region_queens::RegionQueens;
pub use sudoku::Sudoku;

/// The lines of a file that say something: without comments, blank lines, and the spaces around them.
fn content_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line))
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%', ';']) || line.starts_with("//")
}

/// A light colour for each number, as `#rrggbb`. Near numbers get far hues.
fn tint(index: usize) -> String {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let (hue, base) = (index as f64 * GOLDEN_ANGLE, [205.0, 185.0, 165.0][index / 5 % 3]);
    let [red, green, blue] =
        [0.0, 1.0, 2.0].map(|third| (base + 50.0 * (hue - third * std::f64::consts::TAU / 3.0).cos()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Draws the lines of a grid whose top left corner is at `origin`, thick between squares that `area` tells apart.
fn draw_grid<A: PartialEq>(
    picture: &mut csp_problem::Picture,
    origin: (usize, usize),
    (height, width): (usize, usize),
    area: impl Fn(usize, usize) -> A,
) {
    let (mut thin, mut thick) =
        (String::new(), format!("M{} {}h{width}v{height}h-{width}z", origin.1, origin.0));
    for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
        let neighbours = [(row.checked_sub(1), Some(column), 'h'), (Some(row), column.checked_sub(1), 'v')];
        for (other_row, other_column, direction) in neighbours {
            if let Some(other) = other_row.zip(other_column) {
                let path = if area(row, column) == area(other.0, other.1) { &mut thin } else { &mut thick };
                *path += &format!("M{} {}{direction}1", origin.1 + column, origin.0 + row);
            }
        }
    }
    picture.push(format_args!(r##"<path d="{thin}" fill="none" stroke="#999" stroke-width=".025"/>"##));
    picture.push(format_args!(
        r##"<path d="{thick}" fill="none" stroke="#222" stroke-width=".07" stroke-linecap="square"/>"##
    ));
}
