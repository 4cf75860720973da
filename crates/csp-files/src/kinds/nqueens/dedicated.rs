//! Answers by the methods of the crate `nqueens`.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use csp_core::IntVar;
use csp_problem::spelling::same_name;
use csp_problem::{Array, Goal};
use nqueens::output::{self, Leetcode};
use nqueens::{Method, Question, SelfCheck, Simd, Solver};

use super::text_board;
use crate::{Error, Format, Layout, Pieces, Report, Run, Solution};

/// A count that is neither saved nor split tells of its check from this size on. Smaller ones are over at once.
const LARGE_N: usize = 18;
/// The half-board counter's neighbouring pieces share work, much of which a shorter stretch would do again.
const SHORTEST_STRETCH: u64 = 256;

/// `None` if the generic engine should answer after all.
pub(super) fn answer(question: &Question, run: &mut Run) -> Result<Option<Report>, Error> {
    let (cancel, progress) = (run.cancel_flag(), run.progress());
    let progress = |now: nqueens::Progress| progress(now.count, now.fraction);
    let (goal, limit) = (run.goal(), run.limit().map(u128::from));
    let mut solver = Solver::new(question).seed(run.seed()).cancel_on(&cancel).on_progress(&progress);
    solver = run.threads().into_iter().fold(solver, Solver::threads);
    solver = limit.into_iter().fold(solver, Solver::limit);
    if let Some(typed) = run.instruction_set() {
        let chosen = instruction_set(typed).and_then(|simd| solver.simd(simd).map_err(Error::input));
        solver = chosen.map_err(|error| run.blame("search.simd", error))?;
    }
    if run.allows_pieces() {
        let format = run.stored_numbering().unwrap_or(nqueens::Pieces::FORMAT);
        let pieces = solver.pieces_in(format).map_err(|error| run.error("problem.n", error))?;
        // Such a count is a single piece, but the engine can stop anywhere in it.
        return (pieces.method() != Method::Generic).then(|| run.count_pieces(&pieces)).transpose();
    }
    let (mut warning, mut note) = (None, None);
    let (method, count, complete) = if goal == Goal::First {
        let first = solver.first();
        if let Some(board) = &first.board {
            check(question, board.columns(), first.method)?;
            hand_over(question, board.columns(), run)?;
        }
        (first.method, first.board.is_some().into(), first.refuted)
    } else {
        let outcome = if goal == Goal::Count { solver.count().map(Ok) } else { list(question, &solver, run) };
        let outcome =
            outcome.map_err(|error| failure(&error).unwrap_or_else(|| run.error("problem.n", error)))??;
        note = outcome.check.filter(|_| question.n() >= LARGE_N).map(passed);
        warning = outcome.is_out_of_order.then(|| {
            "the lexicographically first boards are out of reach, so these came in another fixed order"
                .to_owned()
        });
        (outcome.method, outcome.count, outcome.complete)
    };
    let mut report = Report::new(goal, method, count, complete);
    let has_enough = if goal == Goal::First { count > 0 } else { Some(count) == limit };
    (report.warning, report.note) = (warning, note);
    report.stop = run.stop().filter(|_| !complete && !has_enough);
    Ok(Some(report))
}

/// The error for what went wrong, unless the question itself is at fault.
fn failure(error: &nqueens::Error) -> Option<Error> {
    let hint = match error {
        nqueens::Error::TooLittleMemory { threads: 1, .. } => "give it more; Slurm's option is --mem",
        nqueens::Error::TooLittleMemory { .. } => "give it more, or fewer --threads",
        nqueens::Error::FailedCheck { .. } => {
            "a machine or csp has miscounted: count again, from the start, and please report it"
        }
        _ => return None,
    };
    Some(Error::failure(error).hint(hint))
}

fn passed(check: SelfCheck) -> String {
    format!("checked: {check}")
}

fn instruction_set(typed: &str) -> Result<Simd, Error> {
    Simd::ALL.iter().copied().find(|simd| same_name(simd.name(), typed)).ok_or_else(|| {
        let names: Vec<_> = ["auto"].into_iter().chain(Simd::ALL.iter().map(|simd| simd.name())).collect();
        Error::unknown("instruction set", typed, &names)
    })
}

impl Pieces for nqueens::Pieces<'_> {
    fn numbering(&self) -> u32 {
        self.format()
    }

    fn total(&self) -> u64 {
        self.len()
    }

    fn engine(&self) -> String {
        self.method().to_string()
    }

    fn shortest_stretch(&self) -> u64 {
        match self.method() {
            // Each stretch grows its trees again, and the shares are good enough for one to make a unit.
            Method::ColorCounter(_) => u64::MAX,
            Method::Counter(_) => SHORTEST_STRETCH,
            _ => 1,
        }
    }

    fn share(&self, pieces: Range<u64>) -> f64 {
        Self::share(self, pieces)
    }

    fn prepare(&self, ranges: &[Range<u64>]) -> Result<(), Error> {
        self.check_memory(ranges).map_err(|error| failure(&error).unwrap_or_else(|| Error::failure(error)))
    }

    fn check(&self, tally: u128) -> Result<Option<String>, Error> {
        let check = Self::check(self, tally)
            .map_err(|error| failure(&error).unwrap_or_else(|| Error::failure(error)));
        Ok(check?.map(passed))
    }

    fn solutions(&self, tally: u128) -> u128 {
        Self::solutions(self, tally)
    }

    fn run(&self, ranges: Vec<Range<u64>>, done: &mut (dyn FnMut(Range<u64>, u128) + Send)) {
        Self::run(self, ranges, done);
    }
}

/// Keeps a fault in one of the methods from reaching the user as an answer.
fn check(question: &Question, columns: &[u32], method: nqueens::Method) -> Result<(), Error> {
    question.check(columns).map_err(|violation| {
        Error::failure(format!("{method} found a board that is no solution: {violation}"))
            .hint("this is a fault in csp; please report it")
    })
}

/// The layout, if boards can be handed over as its text.
fn as_text<'a>(run: &Run<'a>) -> Option<&'a Layout> {
    run.layout().filter(|layout| !matches!(layout.format, Format::Svg | Format::Csv | Format::Xcsp3))
}

/// The one array of a solution. No model is stated, so constants stand for its variables.
fn arrays(question: &Question) -> Arc<[Array]> {
    [Array::new("queens", &[question.n()], vec![IntVar::constant(0); question.n()])].into()
}

fn list(
    question: &Question,
    solver: &Solver,
    run: &mut Run,
) -> Result<Result<nqueens::Outcome, Error>, nqueens::Error> {
    if let Some(layout) = as_text(run) {
        return solver.list(renderer(question, layout), |bytes| run.write(bytes));
    }
    let arrays = arrays(question);
    solver.list(
        |columns, out| out.extend(columns.iter().flat_map(|column| column.to_le_bytes())),
        |bytes| {
            bytes.as_chunks().0.chunks(question.n()).try_for_each(|board| {
                let columns = board.iter().map(|&column| u32::from_le_bytes(column).into());
                run.solution(Solution::new(arrays.clone(), columns.collect()))
            })
        },
    )
}

/// Appends a board in the layout's format, led by the separator.
fn renderer(question: &Question, layout: &Layout) -> impl Fn(&[u32], &mut Vec<u8>) + Sync + use<> {
    let format = layout.format;
    let text = (format == Format::Text).then(|| text_board(question, layout.is_colored));
    let leetcode = (format == Format::Leetcode).then(|| Leetcode::new(question.n()));
    move |columns, out| {
        out.extend_from_slice(format.separator());
        match (&text, &leetcode) {
            (Some(text), _) => text.push(columns, out),
            (_, Some(leetcode)) => leetcode.push(columns, out),
            _ => {
                out.extend_from_slice(br#"{"queens": "#);
                output::push_columns(columns, out);
                out.extend_from_slice(if format == Format::Jsonl { b"}\n" } else { b"}" });
            }
        }
    }
}

/// Hands over one board. The text of a huge one is never held in memory.
fn hand_over(question: &Question, columns: &[u32], run: &mut Run) -> Result<(), Error> {
    let Some(layout) = as_text(run) else {
        return run.solution(Solution::new(
            arrays(question),
            columns.iter().map(|&column| column.into()).collect(),
        ));
    };
    let (start, end) = match layout.format {
        Format::Json => (r#"{"queens": "#, "}"),
        Format::Jsonl => (r#"{"queens": "#, "}\n"),
        Format::Text if question.n() > output::MAX_TEXT_N => ("", "\n"),
        _ => {
            let mut bytes = Vec::new();
            renderer(question, layout)(columns, &mut bytes);
            return run.write(&bytes);
        }
    };
    run.write(start.as_bytes())?;
    output::write_columns(columns, &mut Chunks(run))
        .map_err(|error| error.downcast::<Error>().unwrap_or_else(Error::from))?;
    run.write(end.as_bytes())
}

struct Chunks<'r, 'a>(&'r mut Run<'a>);

impl Write for Chunks<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wrong_board_is_a_failure() {
        let question = nqueens::Question::new(4).unwrap();
        let check = |columns| super::check(&question, columns, nqueens::Method::LocalSearch);
        assert!(check(&[1, 3, 0, 2]).is_ok());
        assert_eq!(check(&[0, 1, 2, 3]).unwrap_err().exit_status(), 1);
    }
}
