//! Streams the results of one puzzle, and closes them properly wherever the search ends.

use std::io::{self, Write};

use csp_core::Verdict;
use csp_problem::{Array, Goal, Puzzle};
use nqueens::output::Leetcode;

use super::{Format, Report, json, text};

/// How the user wants results.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) format: Format,
    pub(crate) has_stats: bool,
    pub(crate) is_colored: bool,
    /// What follows "No solution."
    pub(crate) advice: String,
}

pub(crate) struct Printer<'a> {
    layout: &'a Layout,
    out: &'a mut dyn Write,
    /// In text, what comes first.
    heading: String,
    has_begun: bool,
    leetcode: Option<Leetcode>,
    buffer: Vec<u8>,
    /// The solutions of a picture, which can be drawn only when all are in.
    pub(crate) pictured: Vec<Vec<i64>>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(layout: &'a Layout, heading: String, out: &'a mut dyn Write) -> Self {
        Self {
            layout,
            out,
            heading,
            has_begun: false,
            leetcode: None,
            buffer: Vec::new(),
            pictured: Vec::new(),
        }
    }

    /// Writes part of the list of solutions, in which each starts with the format's separator.
    pub(crate) fn write(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        if !self.has_begun {
            bytes = bytes.strip_prefix(self.layout.format.separator()).unwrap_or(bytes);
            self.begin()?;
        }
        self.out.write_all(bytes)
    }

    /// Nothing is written before this, so a run that is refused leaves no half-open list.
    fn begin(&mut self) -> io::Result<()> {
        match (std::mem::replace(&mut self.has_begun, true), self.layout.format) {
            (false, Format::Text) => self.out.write_all(self.heading.as_bytes()),
            (false, Format::Json) => self.out.write_all(json::OPENING),
            (false, Format::Leetcode) => self.out.write_all(b"["),
            _ => Ok(()),
        }
    }

    /// Writes the `values` of `arrays`, of which the first `own` are the puzzle's.
    pub(crate) fn solution(
        &mut self,
        puzzle: &dyn Puzzle,
        arrays: &[Array],
        own: usize,
        values: &[i64],
    ) -> io::Result<()> {
        let own_values = &values[..arrays[..own].iter().map(|array| array.vars.len()).sum()];
        let mut rest = values;
        let by_array =
            arrays.iter().map(|array| (array, rest.split_off(..array.vars.len()).unwrap_or_default()));
        let mut out = std::mem::take(&mut self.buffer);
        out.clear();
        out.extend_from_slice(self.layout.format.separator());
        match self.layout.format {
            Format::Json | Format::Jsonl => {
                json::push_solution(by_array.filter(|(array, _)| array.is_output), &mut out);
                out.extend((self.layout.format == Format::Jsonl).then_some(b'\n'));
            }
            Format::Text => {
                let is_shown = arrays[..own].iter().all(|array| array.is_output);
                let drawing = is_shown.then(|| puzzle.text(own_values, self.layout.is_colored)).flatten();
                let undrawn = by_array.skip(if drawing.is_some() { own } else { 0 });
                let mut lines = drawing.unwrap_or_default();
                for (array, values) in undrawn.filter(|(array, _)| array.is_output) {
                    text::push_array(array, values, &mut lines);
                }
                out.extend_from_slice(lines.as_bytes());
            }
            Format::Leetcode => {
                let columns: Vec<u32> = own_values.iter().map(|&column| column as u32).collect();
                self.leetcode.get_or_insert_with(|| Leetcode::new(columns.len())).push(&columns, &mut out);
            }
            Format::Svg => self.pictured.push(own_values.to_vec()),
        }
        let written = self.write(&out);
        self.buffer = out;
        written
    }

    pub(crate) fn finish(&mut self, puzzle: Option<&dyn Puzzle>, report: &Report) -> io::Result<()> {
        let has_no_list = matches!(report.goal, Goal::Count | Goal::Propagate) || report.conflict.is_some();
        let mut stats = if self.layout.has_stats { text::statistics(report) } else { String::new() };
        match self.layout.format {
            Format::Text => {
                let obstacle =
                    puzzle.filter(|_| report.status == Verdict::Unsatisfiable).and_then(Puzzle::obstacle);
                for block in
                    [text::summary(report, obstacle, &self.layout.advice), std::mem::take(&mut stats)]
                {
                    if !block.is_empty() {
                        self.write(format!("\n{block}").as_bytes())?;
                    }
                }
            }
            Format::Json => {
                stats.clear();
                self.write(&json::closing(report))?;
            }
            Format::Jsonl if has_no_list || report.error.is_some() => {
                self.write(&[json::OPENING, &json::closing(report)].concat())?;
            }
            Format::Leetcode if report.error.is_some() => writeln!(self.out, "null")?,
            Format::Leetcode if has_no_list => writeln!(self.out, "{}", report.count)?,
            Format::Leetcode => self.write(b"]\n")?,
            Format::Jsonl | Format::Svg => {}
        }
        // Among results for programs they would be in the way.
        _ = io::stderr().write_all(stats.as_bytes());
        Ok(())
    }
}
