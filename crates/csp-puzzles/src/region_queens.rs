//! Region queens: one queen in each row, column and region, and no two touch.

use csp_constraints::{count_true, permutation};
use csp_core::{DomWdeg, ModelError, NotEqual, Stage};
use csp_problem::spelling::{counted, excerpt};
use csp_problem::{Board, Picture, Problem, Puzzle, ReadError};

use crate::{content_lines, draw_grid, nested_lists, tint};

/// A square board cut into as many regions as it has rows.
#[derive(Clone, Debug)]
pub struct RegionQueens {
    names: Vec<String>,
    /// The number of each square's region.
    regions: Vec<Vec<usize>>,
    /// The row and the column of each queen that is given.
    given: Vec<(usize, usize)>,
}

/// The marks of a row: its words if it has several, else its characters.
fn marks(line: &str) -> Vec<&str> {
    let is_divider = |c: char| c.is_whitespace() || ",;[]\"'".contains(c);
    let words: Vec<&str> = line.split(is_divider).filter(|word| !word.is_empty()).collect();
    if words.len() > 1 {
        words
    } else {
        words.iter().flat_map(|word| word.split_inclusive(|_| true)).collect()
    }
}

/// The column of the one mark that is in brackets, which is how a solution shows a queen.
fn bracketed(line: &str) -> Option<usize> {
    let (before, rest) = line.split_once('[')?;
    let is_one_mark = rest.split_once(']')?.0.split_whitespace().count() == 1;
    (is_one_mark && !line.contains([',', '"', '\'']) && line.contains(' '))
        .then(|| before.split_whitespace().count())
}

impl RegionQueens {
    /// The side of the largest board.
    pub const MAX_N: usize = 200;

    /// Reads a line for each row, with a letter for each square. Spaces between the letters, comments and a title do
    /// no harm.
    ///
    /// # Errors
    /// If the board is not square, or has the wrong number of regions.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let fault = |part, message: String| ReadError::at(text, part, message);
        let mut lines: Vec<&str> = content_lines(text)
            .flat_map(|line| nested_lists(line).next().unwrap_or(line).split_inclusive("],"))
            .filter(|line| line.contains(|c| !"[],;".contains(c)))
            .take(2 * Self::MAX_N)
            .collect();
        let Some(&last) = lines.last() else {
            return Err(fault(text, "there is no board: give a letter for each square".into()));
        };
        let is_too_long = |line: &&str| line.len() > 100 * Self::MAX_N;
        if lines.len() > Self::MAX_N + 2 || lines.iter().any(is_too_long) || marks(last).len() > Self::MAX_N {
            return Err(fault(
                lines[0],
                format!("a board may have at most {} rows and columns", Self::MAX_N),
            ));
        }
        let width = marks(last).len();
        let above = lines.len().saturating_sub(width);
        let is_title =
            |line: &&str| marks(line).len() != width || marks(line).iter().any(|mark| mark.len() > 3);
        let has_words = |line: &&str| {
            line.contains(' ') || line.contains(char::is_lowercase) != last.contains(char::is_lowercase)
        };
        if lines[..above].iter().all(|line| is_title(line) || has_words(line) && !last.contains(' '))
            && above <= 2.min(width)
        {
            lines.drain(..above);
        }
        let n = lines.len();
        let (mut names, mut regions) = (Vec::<String>::new(), Vec::new());
        for (row, line) in lines.iter().enumerate() {
            let marks = marks(line);
            if let Some(mark) = marks.iter().find(|mark| mark.contains(char::REPLACEMENT_CHARACTER)) {
                return Err(fault(mark, "this region's name can't be read".into()));
            }
            if marks.len() != n {
                let (rows, squares) = (counted(n, "row"), counted(marks.len(), "square"));
                return Err(fault(
                    line,
                    format!("the board must be square: it has {rows}, but row {row} has {squares}"),
                ));
            }
            let region = |mark| match names.iter().position(|name| name == mark) {
                Some(region) => Ok(region),
                None if names.len() == n => Err(fault(
                    mark,
                    format!("{:?} is one region too many: a board of {n} has {n}", excerpt(mark)),
                )),
                None => {
                    names.push(mark.to_owned());
                    Ok(names.len() - 1)
                }
            };
            regions.push(marks.into_iter().map(region).collect::<Result<_, _>>()?);
        }
        if names.len() < n {
            return Err(fault(
                lines[0],
                format!("a board of {n} needs {n} regions, but this one has {}", names.len()),
            ));
        }
        let given =
            lines.iter().enumerate().filter_map(|(row, line)| Some((row, bracketed(line)?))).collect();
        Ok(Self { names, regions, given })
    }

    /// The same board with its queens given, as in a solution: a column for each row.
    ///
    /// # Errors
    /// If there is not one for each row, or one is off the board.
    pub fn with_queens(mut self, columns: &[usize]) -> Result<Self, ModelError> {
        let n = self.regions.len();
        if columns.len() != n || columns.iter().any(|&column| column >= n) {
            return Err(ModelError::BadArguments(format!(
                "give a column from 0 to {} for each of the {n} rows",
                n - 1
            )));
        }
        self.given.extend(columns.iter().copied().enumerate());
        Ok(self)
    }
}

impl Puzzle for RegionQueens {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let n = self.regions.len();
        let queens = problem.array("queens", &[n], 0..=n as i64 - 1)?;
        problem.constant("n", n as i64);
        problem.law(|| "one queen in each column".to_owned(), permutation(queens.clone()));
        for (row, side) in (1..n).flat_map(|row| [(row, -1), (row, 1)]) {
            let name = || format!("the queens of rows {} and {row} don't touch", row - 1);
            problem.law(name, NotEqual::new(queens[row - 1] + side, queens[row]));
        }
        for &(row, column) in &self.given {
            problem.rule(
                || format!("the queen at row {row}, column {column}"),
                queens[row].equals(column as i64),
            );
        }
        for (region, name) in self.names.iter().enumerate() {
            let squares = self.regions.iter().zip(&queens).flat_map(|(row, queen)| {
                (0..).zip(row).filter(move |&(_, &own)| own == region).map(|(column, _)| queen.equals(column))
            });
            problem
                .rule(|| format!("one queen in region {name}"), count_true(squares.collect::<Vec<_>>(), 1));
        }
        problem.advise([Stage::new(queens).variable_order(DomWdeg::default())]);
        Ok(())
    }

    fn text(&self, queens: &[i64], is_colored: bool) -> Option<String> {
        let width = self.names.iter().map(|name| name.chars().count()).max()?;
        let square = |region: usize, has_queen: bool| {
            if !is_colored {
                // A region may be called Q, so the queen is a pair of brackets.
                let name = format!("{:>width$}", self.names[region]);
                return if has_queen { format!("[{name}]") } else { format!(" {name} ") };
            }
            let channel = |at: usize| u8::from_str_radix(&tint(region)[at..at + 2], 16).unwrap_or(u8::MAX);
            let mark = if has_queen { '♛' } else { '·' };
            format!("\x1b[48;2;{};{};{};38;5;16m {mark} \x1b[0m", channel(1), channel(3), channel(5))
        };
        let line = |(row, &queen): (&Vec<usize>, &i64)| {
            let line: String =
                (0..).zip(row).map(|(column, &region)| square(region, column == queen)).collect();
            format!("{}\n", line.trim_end())
        };
        Some(self.regions.iter().zip(queens).map(line).collect())
    }

    fn picture(&self, queens: Option<&[i64]>) -> Option<Picture> {
        let n = self.regions.len();
        let mut picture = Picture::new(n as f64, n as f64, 40.0);
        for (row, regions) in self.regions.iter().enumerate() {
            regions
                .iter()
                .enumerate()
                .for_each(|(column, &region)| picture.square(row, column, &tint(region)));
        }
        draw_grid(&mut picture, (0, 0), (n, n), |row, column| self.regions[row][column]);
        for (row, column) in queens.into_iter().flatten().enumerate() {
            let crown = "m.25 .76l-.08 -.44l.2 .2l.13 -.3l.13 .3l.2 -.2l-.08 .44z";
            picture.push(format_args!(r##"<path class="queen" d="M{column} {row}{crown}" fill="#222"/>"##));
        }
        Some(picture)
    }

    fn board(&self) -> Option<Board> {
        Some(Board { side: self.regions.len(), letter: b'Q', symbol: '♛' })
    }
}
