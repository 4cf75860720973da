//! Sudoku of any box size, with diagonals and killer cages.

mod alphabet;
mod drawing;
mod reader;

use std::sync::Arc;

use csp_constraints::{Compare, all_different, member, permutation, with_strength};
use csp_core::{DomWdeg, ModelError, Stage, Strength, Sum};
use csp_problem::{Picture, Problem, Puzzle};

use alphabet::Alphabet;

/// A grid of `n` by `n`, to be filled with the numbers from 1 to `n`.
///
/// ```
/// # use csp_problem::{Problem, Puzzle};
/// let sudoku = csp_puzzles::Sudoku::read_all("1234\n....\n....\n....", None).remove(0)?;
/// let mut problem = Problem::new();
/// sudoku.state(&mut problem)?;
/// assert_eq!(problem.solver().count()?.count, 12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sudoku {
    /// The height and the width of a box.
    boxes: (usize, usize),
    /// Row by row; 0 is an empty square.
    givens: Vec<u8>,
    /// Each square that has pencil marks, and the numbers that they leave.
    candidates: Vec<(usize, Vec<i64>)>,
    alphabet: Alphabet,
    has_diagonals: bool,
    /// Each cage's sum and squares.
    cages: Vec<(i64, Vec<usize>)>,
}

/// Squares that hold each number once.
struct House {
    noun: &'static str,
    number: usize,
    squares: Vec<usize>,
}

impl Sudoku {
    /// The side of the largest grid.
    pub const MAX_N: usize = 64;

    fn n(&self) -> usize {
        self.boxes.0 * self.boxes.1
    }

    /// Makes the two long diagonals hold each number once, too.
    pub fn add_diagonals(&mut self) {
        self.has_diagonals = true;
    }

    /// Adds a killer cage: its `cells`, each a row and a column, hold different numbers that add up to `sum`.
    ///
    /// # Errors
    /// If it has no cell, or one twice, or one off the grid.
    pub fn add_cage(&mut self, sum: i64, cells: &[[i64; 2]]) -> Result<(), ModelError> {
        let (n, mut squares) = (self.n() as i64, Vec::new());
        let refuse = |message| Err(ModelError::BadArguments(message));
        for &[row, column] in cells {
            if !(0..n).contains(&row) || !(0..n).contains(&column) {
                return refuse(format!(
                    "the cell [{row}, {column}] is off the grid: rows and columns go from 0 to {}",
                    n - 1
                ));
            } else if squares.contains(&((row * n + column) as usize)) {
                return refuse(format!("the cell [{row}, {column}] is in this cage twice"));
            }
            squares.push((row * n + column) as usize);
        }
        if squares.is_empty() {
            return refuse("a cage needs at least one cell".to_owned());
        }
        self.cages.push((sum, squares));
        Ok(())
    }

    fn houses(&self) -> impl Iterator<Item = House> {
        let (n, (height, width)) = (self.n(), self.boxes);
        let sorts =
            [("row", n), ("column", n), ("box", n), ("diagonal", if self.has_diagonals { 2 } else { 0 })];
        sorts.into_iter().flat_map(move |(noun, count)| {
            (0..count).map(move |number| {
                let square = |at: usize| match noun {
                    "row" => number * n + at,
                    "column" => at * n + number,
                    "box" => {
                        (number / height * height + at / width) * n + number % height * width + at % width
                    }
                    _ => at * n + if number == 0 { at } else { n - 1 - at },
                };
                House { noun, number, squares: (0..n).map(square).collect() }
            })
        })
    }

    /// A house with the same given in two of its squares.
    fn clash(&self) -> Option<(House, [usize; 2])> {
        self.houses().find_map(|house| {
            let mut filled: Vec<usize> =
                house.squares.iter().copied().filter(|&square| self.givens[square] > 0).collect();
            filled.sort_by_key(|&square| self.givens[square]);
            let pair = filled.windows(2).find(|pair| self.givens[pair[0]] == self.givens[pair[1]])?;
            Some((house, [pair[0], pair[1]]))
        })
    }

    fn place(&self, square: usize) -> String {
        format!("row {}, column {}", square / self.n(), square % self.n())
    }
}

impl Puzzle for Sudoku {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let n = self.n() as i64;
        let grid = problem.array("grid", &[self.n(), self.n()], 1..=n)?;
        problem.constant("n", n);
        // Two equal givens are the plainest conflict, so an explanation leaves the others out.
        let clash = problem.is_explaining().then(|| self.clash()).flatten();
        let is_stated =
            |square| self.givens[square] > 0 && clash.as_ref().is_none_or(|(_, pair)| pair.contains(&square));
        for (square, &given) in self.givens.iter().enumerate().filter(|&(square, _)| is_stated(square)) {
            let name = || format!("{} at {}", self.alphabet.mark(given.into()), self.place(square));
            problem.rule(name, grid[square].equals(given.into()));
        }
        for (square, numbers) in &self.candidates {
            problem.rule(
                || format!("the pencil marks at {}", self.place(*square)),
                member(grid[*square], &numbers[..]),
            );
        }
        for House { noun, number, squares } in self.houses() {
            let name = || format!("{noun} {number} holds each number once");
            let house = permutation(squares.iter().map(|&square| grid[square]));
            if noun == "diagonal" { problem.rule(name, house) } else { problem.law(name, house) }
        }
        for (sum, squares) in &self.cages {
            let switch =
                problem.switch(|| format!("the cage at {} adds up to {sum}", self.place(squares[0])));
            let vars = || squares.iter().map(|&square| grid[square]);
            problem.post_if(switch, Arc::new(all_different(vars())));
            problem.post_if(
                switch,
                Arc::new(with_strength(Strength::Domain, vars().sum::<Sum>().equal_to(*sum))),
            );
        }
        problem.advise([Stage::new(grid).variable_order(DomWdeg::default())]);
        Ok(())
    }

    fn text(&self, grid: &[i64], is_colored: bool) -> Option<String> {
        Some(drawing::text(self, grid, is_colored))
    }

    fn picture(&self, grid: Option<&[i64]>) -> Option<Picture> {
        Some(drawing::picture(self, grid))
    }

    fn with_clues(&self, clues: &[Option<i64>]) -> Option<(&'static str, String)> {
        let mark = |(clue, &given): (&Option<i64>, &u8)| {
            clue.or((given > 0).then_some(given.into())).map_or(".".to_owned(), |number| number.to_string())
        };
        let marks: Vec<String> = clues.iter().zip(&self.givens).map(mark).collect();
        let is_classic = self.boxes == (3, 3) && self.candidates.is_empty();
        is_classic.then(|| ("grid", marks.chunks(9).map(|row| row.concat() + "\n").collect()))
    }

    fn obstacle(&self) -> Option<String> {
        let (House { noun, number, .. }, [square, _]) = self.clash()?;
        Some(format!("{noun} {number} has two {}s", self.alphabet.mark(self.givens[square].into())))
    }
}
