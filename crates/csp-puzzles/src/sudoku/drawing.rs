//! A Sudoku as text and as a picture.

use csp_problem::Picture;

use super::Sudoku;
use crate::{draw_grid, tint};

/// Rows of numbers with lines between the boxes. On a terminal, the givens are bold.
pub(super) fn text(sudoku: &Sudoku, grid: &[i64], is_colored: bool) -> String {
    let (n, (height, width)) = (sudoku.n(), sudoku.boxes);
    let digits = sudoku.alphabet.mark(n as i64).len();
    let rule = vec!["-".repeat(width * (digits + 1) - 1); height].join("-+-") + "\n";
    let mut text = String::new();
    for (square, value) in grid.iter().enumerate() {
        let (row, column) = (square / n, square % n);
        text += match column {
            0 if row > 0 && row % height == 0 => &rule,
            0 => "",
            _ if column % width == 0 => " | ",
            _ => " ",
        };
        let (bold, plain) =
            if is_colored && sudoku.givens[square] > 0 { ("\x1b[1m", "\x1b[0m") } else { ("", "") };
        let value = sudoku.alphabet.mark(*value);
        text += &format!("{bold}{value:>digits$}{plain}{}", if column == n - 1 { "\n" } else { "" });
    }
    text
}

/// Givens are black, and the rest blue. Each cage has a colour, and its sum in a corner.
pub(super) fn picture(sudoku: &Sudoku, grid: Option<&[i64]>) -> Picture {
    let (n, (height, width)) = (sudoku.n(), sudoku.boxes);
    let mut picture = Picture::new(n as f64, n as f64, 40.0);
    for (index, (sum, squares)) in sudoku.cages.iter().enumerate() {
        squares.iter().for_each(|square| picture.square(square / n, square % n, &tint(index)));
        if let Some(corner) = squares.iter().min() {
            picture.label(
                ((corner % n) as f64 + 0.2, (corner / n) as f64 + 0.17),
                0.22,
                "#222",
                &sum.to_string(),
            );
        }
    }
    if sudoku.has_diagonals {
        picture
            .push(format_args!(r##"<path d="M0 0L{n} {n}M0 {n}L{n} 0" stroke="#bbb" stroke-width=".04"/>"##));
    }
    draw_grid(&mut picture, (0, 0), (n, n), |row, column| (row / height, column / width));
    for (square, &given) in sudoku.givens.iter().enumerate() {
        let (value, color) =
            if given > 0 { (Some(given.into()), "#111") } else { (grid.map(|grid| grid[square]), "#1d5fc2") };
        if let Some(value) = value {
            picture.label(
                ((square % n) as f64 + 0.5, (square / n) as f64 + 0.5),
                0.58,
                color,
                &sudoku.alphabet.mark(value),
            );
        }
    }
    picture
}
