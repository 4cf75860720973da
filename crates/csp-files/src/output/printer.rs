//! Streams results, and closes them properly wherever a search ends.

use std::io::{self, Write};

use csp_core::Verdict;
use csp_problem::{Board, Goal, Picture, Puzzle};

use super::{Chart, Format, Layout, MOST_PICTURES, NO_PICTURE, csv, grid, json, text, xcsp3};
use crate::{Error, Event, Report, Solution};

/// The widest board of the `leetcode` format, which takes a byte for each square.
const WIDEST_LEETCODE: usize = 20_000;

/// Writes the events of a run in a format. [`Job::printer`](crate::Job::printer) makes one.
pub struct Printer<'a, W> {
    layout: Layout,
    /// Those of the file; `None` for one that could not be read.
    puzzles: Vec<Option<&'a dyn Puzzle>>,
    out: W,
    /// Whether anything of the current puzzle has been written.
    has_begun: bool,
    buffer: Vec<u8>,
    /// For each puzzle, the solutions of a picture, which can be drawn only when all are in.
    pictured: Vec<Vec<Vec<i64>>>,
    /// The pictures of puzzles that draw none themselves.
    grids: Vec<Picture>,
    /// The latest solution of the current puzzle, if it has an objective.
    last: Option<Solution>,
    /// The `v` line of the latest solution. That of the last one follows the status.
    held: String,
}

impl<'a, W: Write> Printer<'a, W> {
    pub(crate) fn new(layout: Layout, puzzles: Vec<Option<&'a dyn Puzzle>>, out: W) -> Self {
        let pictured = vec![Vec::new(); if layout.format == Format::Svg { puzzles.len() } else { 0 }];
        Self {
            layout,
            puzzles,
            out,
            has_begun: false,
            buffer: Vec::new(),
            pictured,
            grids: Vec::new(),
            last: None,
            held: String::new(),
        }
    }

    /// A printer for the report of a file that was never read.
    pub fn without_puzzle(layout: Layout, out: W) -> Self {
        Self::new(layout, vec![None], out)
    }

    /// Why the format can't show the answer to `goal`, or an explanation, if it can't.
    pub(crate) fn check(&self, goal: Option<Goal>, is_explaining: bool) -> Result<(), Error> {
        if self.layout.has_improvements
            && (self.layout.format != Format::Jsonl || goal.is_some_and(|goal| goal != Goal::Best))
        {
            return Err(Error::input("--improving needs the format jsonl and the goal best")
                .hint("--log shows better solutions beside any format"));
        }
        let puzzle = self.puzzles.iter().flatten().next();
        let fault = match self.layout.format {
            Format::Text | Format::Json | Format::Jsonl => return Ok(()),
            _ if is_explaining => "this format can't show an explanation".to_owned(),
            _ if goal == Some(Goal::Propagate) => "this format can't show domains".to_owned(),
            Format::Csv if goal == Some(Goal::Count) => "a count has no sheet".to_owned(),
            Format::Csv | Format::Xcsp3 => return Ok(()),
            Format::Leetcode if goal == Some(Goal::Count) => return Ok(()),
            Format::Leetcode => {
                let sides =
                    self.puzzles.iter().flatten().map(|puzzle| puzzle.board().map(|board| board.side));
                match sides.max().flatten() {
                    Some(..=WIDEST_LEETCODE) => return Ok(()),
                    Some(_) => format!("the leetcode format draws boards of at most {WIDEST_LEETCODE}"),
                    None => "the leetcode format is for boards of queens, or of any one piece in each row"
                        .to_owned(),
                }
            }
            Format::Svg if goal == Some(Goal::Count) => "a count has no picture".to_owned(),
            Format::Svg if self.puzzles.len() > MOST_PICTURES => {
                format!("a sheet holds at most {MOST_PICTURES} pictures")
            }
            Format::Svg
                if puzzle.is_none_or(|puzzle| puzzle.board().is_none() || puzzle.svg(&[]).is_some()) =>
            {
                return Ok(());
            }
            Format::Svg => NO_PICTURE.to_owned(),
        };
        Err(Error::input(fault).hint("use text, json or jsonl"))
    }

    /// Writes what `event` adds to the results of the puzzle at `index`.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn print(&mut self, index: usize, event: &Event) -> io::Result<()> {
        match event {
            Event::Improvement(solution, standing) if self.layout.has_improvements => {
                self.write(index, &json::improvement(solution, standing))
            }
            Event::Improvement(solution, _) if self.layout.format == Format::Xcsp3 => {
                self.write(index, xcsp3::improvement(solution).as_bytes())
            }
            Event::Improvement(..) | Event::Bound(_) => Ok(()),
            // The last improvement was that solution.
            Event::Solution(solution) if self.layout.has_improvements && solution.objective.is_some() => {
                Ok(())
            }
            Event::Solution(solution) => self.solution(index, solution),
            Event::Text(bytes) => self.write(index, bytes),
            Event::Finished(report) => self.finish(index, report).map(|()| self.has_begun = false),
        }
    }

    /// Writes part of the list of solutions, in which each starts with the format's separator. Nothing is written
    /// before, so a run that is refused leaves no half-open list.
    fn write(&mut self, index: usize, mut bytes: &[u8]) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_begun, true) {
            bytes = bytes.strip_prefix(self.layout.format.separator()).unwrap_or(bytes);
            match self.layout.format {
                Format::Text if self.puzzles.len() > 1 => {
                    writeln!(self.out, "{}Puzzle {}", if index > 0 { "\n" } else { "" }, index + 1)?;
                }
                Format::Csv if index > 0 => writeln!(self.out)?,
                Format::Json => self.out.write_all(json::OPENING)?,
                Format::Leetcode => self.out.write_all(b"[")?,
                _ => {}
            }
        }
        self.out.write_all(bytes)
    }

    fn solution(&mut self, index: usize, solution: &Solution) -> io::Result<()> {
        let (puzzle, mut out) = (self.puzzles[index], std::mem::take(&mut self.buffer));
        self.last = solution.objective.map(|_| solution.clone());
        let outputs = || solution.arrays().filter(|(array, _)| array.is_output);
        out.clear();
        out.extend_from_slice(self.layout.format.separator());
        match self.layout.format {
            Format::Json | Format::Jsonl => {
                json::push_solution(outputs(), &mut out);
                out.extend((self.layout.format == Format::Jsonl).then_some(b'\n'));
            }
            Format::Text => {
                let shown =
                    puzzle.filter(|_| solution.arrays[..solution.own].iter().all(|array| array.is_output));
                let drawing =
                    shown.and_then(|puzzle| puzzle.text(solution.own_values(), self.layout.is_colored));
                let undrawn = solution.arrays().skip(if drawing.is_some() { solution.own } else { 0 });
                let mut lines = drawing.unwrap_or_default();
                for (array, values) in undrawn.filter(|(array, _)| array.is_output) {
                    text::push_array(array, values, &mut lines);
                }
                lines.extend(
                    solution.broken.iter().map(|(name, cost)| format!("Broken: {name} (cost {cost})\n")),
                );
                out.extend_from_slice(lines.as_bytes());
            }
            Format::Xcsp3 => out.extend(std::mem::replace(&mut self.held, xcsp3::values(solution)).bytes()),
            Format::Csv => csv::push_solution(&outputs().collect::<Vec<_>>(), &mut out),
            Format::Svg if puzzle.is_some_and(|puzzle| puzzle.svg(&[]).is_none()) => {
                let chart = solution.chart.as_deref();
                self.grids.extend(chart.map(Chart::picture));
                for (at, (array, values)) in solution.arrays().enumerate() {
                    if grid::is_pictured(array) && chart.is_none_or(|chart| !chart.shows(at)) {
                        self.grids.push(grid::picture(array, values));
                    }
                }
            }
            Format::Leetcode => {
                if let Some(board) = puzzle.and_then(Puzzle::board) {
                    push_rows(board, solution.own_values(), &mut out);
                }
            }
            Format::Svg => self.pictured[index].push(solution.own_values().to_vec()),
        }
        let written = self.write(index, &out);
        self.buffer = out;
        written
    }

    fn finish(&mut self, index: usize, report: &Report) -> io::Result<()> {
        let last = self.last.take();
        let has_no_list = matches!(report.goal, Goal::Count | Goal::Propagate) || report.conflict.is_some();
        match self.layout.format {
            Format::Text => {
                let refuted = self.puzzles[index].filter(|_| report.status == Verdict::Unsatisfiable);
                let summary = text::summary(
                    report,
                    last.as_ref(),
                    refuted.and_then(Puzzle::obstacle),
                    &self.layout.advice,
                );
                let blocks = [summary].into_iter().chain(self.layout.has_stats.then(|| report.statistics()));
                blocks
                    .filter(|block| !block.is_empty())
                    .try_for_each(|block| self.write(index, format!("\n{block}").as_bytes()))
            }
            Format::Xcsp3 => {
                let lines = xcsp3::status(report) + &std::mem::take(&mut self.held);
                self.write(index, lines.as_bytes())
            }
            Format::Json => self.write(index, &json::closing(report, last.as_ref())),
            Format::Jsonl if has_no_list || report.error.is_some() => {
                self.write(index, &[json::OPENING, &json::closing(report, None)].concat())
            }
            Format::Leetcode if report.error.is_some() => writeln!(self.out, "null"),
            Format::Leetcode if has_no_list => writeln!(self.out, "{}", report.count),
            Format::Leetcode => self.write(index, b"]\n"),
            Format::Svg if index + 1 == self.puzzles.len() => self.out.write_all(self.sheet().as_bytes()),
            Format::Jsonl | Format::Csv | Format::Svg => Ok(()),
        }
    }

    fn sheet(&self) -> String {
        let read = self
            .puzzles
            .iter()
            .zip(&self.pictured)
            .filter_map(|(puzzle, solutions)| Some(((*puzzle)?, solutions)));
        match &read.collect::<Vec<_>>()[..] {
            _ if !self.grids.is_empty() => Picture::sheet(&self.grids),
            [] => String::new(),
            [(puzzle, solutions)] => puzzle.svg(solutions).unwrap_or_default(),
            many => {
                let pictures = many.iter().flat_map(|(puzzle, solutions)| {
                    let unsolved = solutions.is_empty().then_some(None);
                    let shown = solutions.iter().map(|values| Some(&values[..])).chain(unsolved);
                    shown.filter_map(|values| puzzle.picture(values))
                });
                Picture::sheet(&pictures.collect::<Vec<_>>())
            }
        }
    }
}

/// A JSON array with a string for each row: `[".Q..","...Q","Q...","..Q."]`.
fn push_rows(board: Board, columns: &[i64], out: &mut Vec<u8>) {
    for (row, &column) in columns.iter().enumerate() {
        out.extend_from_slice(if row == 0 { b"[\"" } else { b",\"" });
        out.extend((0..board.side as i64).map(|at| if at == column { board.letter } else { b'.' }));
        out.push(b'"');
    }
    out.push(b']');
}

impl<W> std::fmt::Debug for Printer<'_, W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Printer").field("layout", &self.layout).finish_non_exhaustive()
    }
}
