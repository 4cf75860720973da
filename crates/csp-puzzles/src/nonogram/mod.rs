//! Nonograms: each row and column is a word that an automaton of its clue accepts.

mod reader;

use csp_constraints::{Automaton, regular};
use csp_core::{DomWdeg, MaxValue, ModelError, Stage};
use csp_problem::spelling::counted;
use csp_problem::{Picture, Problem, Puzzle};

use crate::draw_grid;

/// The lengths of the runs of filled squares in one line.
type Clue = Vec<u32>;

/// The clues of a black-and-white nonogram.
///
/// ```
/// # use csp_problem::{Problem, Puzzle};
/// let corner = csp_puzzles::Nonogram::new(vec![vec![2], vec![1]], vec![vec![2], vec![1]])?;
/// let mut problem = Problem::new();
/// corner.state(&mut problem)?;
/// let solution = problem.solver().first()?.solution.unwrap();
/// assert_eq!(solution.values(problem.outputs()), [1, 1, 1, 0]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Nonogram {
    rows: Vec<Clue>,
    columns: Vec<Clue>,
}

impl Nonogram {
    /// The most rows, and the most columns.
    pub const MAX_SIDE: usize = 300;

    fn size_limit() -> String {
        format!("a nonogram must have from 1 to {} rows, and columns", Self::MAX_SIDE)
    }

    /// The puzzle with these clues. Runs of 0 are dropped.
    ///
    /// # Errors
    /// If there are no rows or no columns, or too many.
    pub fn new(mut rows: Vec<Vec<u32>>, mut columns: Vec<Vec<u32>>) -> Result<Self, ModelError> {
        if [&rows, &columns].iter().any(|lines| !(1..=Self::MAX_SIDE).contains(&lines.len())) {
            return Err(ModelError::BadArguments(Self::size_limit()));
        }
        rows.iter_mut().chain(&mut columns).for_each(|clue| clue.retain(|&run| run > 0));
        Ok(Self { rows, columns })
    }

    /// Each line's noun, number, clue and length.
    fn lines(&self) -> impl Iterator<Item = (&str, usize, &Clue, usize)> {
        let rows = self.rows.iter().enumerate().map(|(at, clue)| ("row", at, clue, self.columns.len()));
        rows.chain(self.columns.iter().enumerate().map(|(at, clue)| ("column", at, clue, self.rows.len())))
    }
}

/// The squares that a clue needs at the least.
fn span(clue: &Clue) -> u64 {
    clue.iter().map(|&run| u64::from(run) + 1).sum::<u64>().saturating_sub(1)
}

/// A state for each square of the tightest layout. The states in a gap loop on an empty square.
fn automaton(clue: &Clue) -> Automaton {
    let (mut state, mut transitions) = (0, vec![(0, 0, 0)]);
    for &run in clue {
        transitions.extend((state..state + run as usize).map(|from| (from, 1, from + 1)));
        state += run as usize + 1;
        transitions.extend([(state - 1, 0, state), (state, 0, state)]);
    }
    Automaton::new(0, [state.saturating_sub(1), state], transitions)
}

fn spelled(clue: &Clue) -> String {
    if clue.is_empty() {
        "0".to_owned()
    } else {
        clue.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")
    }
}

impl Puzzle for Nonogram {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let (height, width) = (self.rows.len(), self.columns.len());
        let grid = problem.array("grid", &[height, width], 0..=1)?;
        for (name, size) in [("n", height), ("height", height), ("width", width)] {
            problem.constant(name, size as i64);
        }
        for (noun, at, clue, length) in self.lines() {
            let (first, step) = if noun == "row" { (at * width, 1) } else { (at, width) };
            let name = || format!("{noun} {at} has the clue {}", spelled(clue));
            if span(clue) > length as u64 {
                problem.rule(name, csp_core::Atom::FALSE);
            } else {
                problem.rule(name, regular(grid[first..].iter().step_by(step).take(length), automaton(clue)));
            }
        }
        // Search would take for ever to find this out.
        if !problem.is_explaining() && self.obstacle().is_some() {
            problem.model.post(csp_core::Atom::FALSE);
        }
        problem.advise([Stage::new(grid).variable_order(DomWdeg::default()).value_order(MaxValue)]);
        Ok(())
    }

    fn text(&self, grid: &[i64], is_colored: bool) -> Option<String> {
        let marks = if is_colored { ["· ", "██"] } else { [".", "#"] };
        let line =
            |row: &[i64]| row.iter().map(|&square| marks[square as usize]).chain(["\n"]).collect::<String>();
        Some(grid.chunks(self.columns.len()).map(line).collect())
    }

    fn picture(&self, grid: Option<&[i64]>) -> Option<Picture> {
        let (height, width) = (self.rows.len(), self.columns.len());
        let longest = |clues: &[Clue]| clues.iter().map(Vec::len).max().unwrap_or(0);
        let (top, left) = (longest(&self.columns), longest(&self.rows));
        let mut picture = Picture::new((left + width) as f64, (top + height) as f64, 20.0);
        for (noun, at, clue, _) in self.lines() {
            for (back, run) in clue.iter().rev().enumerate() {
                let (x, y) =
                    if noun == "row" { (left - 1 - back, top + at) } else { (left + at, top - 1 - back) };
                picture.label((x as f64 + 0.5, y as f64 + 0.5), 0.6, "#222", &run.to_string());
            }
        }
        for (at, _) in grid.into_iter().flatten().enumerate().filter(|&(_, &square)| square == 1) {
            picture.square(top + at / width, left + at % width, "#27374d");
        }
        draw_grid(&mut picture, (top, left), (height, width), |row, column| (row / 5, column / 5));
        Some(picture)
    }

    fn obstacle(&self) -> Option<String> {
        if let Some((noun, at, clue, length)) =
            self.lines().find(|&(_, _, clue, length)| span(clue) > length as u64)
        {
            return Some(format!(
                "the clue of {noun} {at} needs {} squares, and there are {length}",
                span(clue)
            ));
        }
        let [by_rows, by_columns] =
            [&self.rows, &self.columns].map(|clues| clues.iter().flatten().sum::<u32>());
        (by_rows != by_columns)
            .then(|| format!("the rows fill {}, and the columns {by_columns}", counted(by_rows, "square")))
    }
}
