//! `kind = "nqueens"`.

use std::io::{self, Write};

use csp_core::{IntVar, ModelError};
use csp_problem::{Array, Goal, Problem, Puzzle};
use nqueens::output::{self, Leetcode, TextBoard};
use nqueens::{Question, RowModel, Solver, Variant};
use serde::Deserialize;

use crate::{Error, Format, Input, Key, Kind, Report, Run};

pub(crate) struct NQueens;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Keys {
    n: Option<i64>,
    queens: Vec<Given>,
    blocked: Vec<[i64; 2]>,
    board: Option<toml::Value>,
    file: Option<String>,
    excluded_sums: Vec<i64>,
    excluded_differences: Vec<i64>,
    variant: Moves,
    up_to_symmetry: bool,
    model: Option<Form>,
}

/// An item of `queens`.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a queen is a list of 2, [row, column], or the column of its row")]
enum Given {
    Square([i64; 2]),
    Column(i64),
}

#[derive(Default, Deserialize)]
#[serde(rename = "variant", rename_all = "lowercase")]
enum Moves {
    #[default]
    Classic,
    Toroidal,
    Superqueens,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename = "model", rename_all = "kebab-case")]
enum Form {
    AllDifferent,
    Pairs,
}

pub(crate) struct Queens {
    question: Question,
    /// To name one is to ask for the generic engine.
    form: Option<Form>,
}

impl From<Question> for Queens {
    fn from(question: Question) -> Self {
        Self { question, form: None }
    }
}

impl Keys {
    /// The boards that `board`, `file` or the size give: one or more.
    fn boards(&self, input: &Input) -> Result<Vec<Question>, Error> {
        let board = match &self.board {
            Some(toml::Value::String(drawing)) => Some(drawing.clone()),
            Some(list @ toml::Value::Array(_)) if self.file.is_none() => {
                let json = serde_json::to_string(list).map_err(Error::failure)?;
                return Question::read_all(&json).map_err(|error| input.error("problem.board", error));
            }
            Some(toml::Value::Array(_)) => Some(String::new()),
            Some(_) => {
                return Err(input.error("problem.board", "problem.board must be a string or a list of rows"));
            }
            None => None,
        };
        if board.is_none() && self.file.is_none() {
            let missing = || input.error("problem", "the key problem.n is missing: give `n` or `board`");
            let rows = matches!(self.queens[..], [Given::Column(_), ..]).then_some(self.queens.len());
            let n = self.n.map(|n| n.try_into().unwrap_or(0)).or(rows).ok_or_else(missing)?;
            return Ok(vec![Question::new(n).map_err(|error| input.error("problem.n", error))?]);
        }
        let text = input.text_or_file("board", board, self.file.clone())?;
        Question::read_all(&text).map_err(|error| match error {
            nqueens::Error::Drawing { offset, .. } => text.error(offset..offset + 1, error),
            _ => text.error(0..0, error),
        })
    }

    /// Adds the other keys to a board.
    fn complete(&self, mut question: Question, input: &Input) -> Result<Queens, Error> {
        let rows = question.n();
        if let Some(n) = self.n.filter(|&n| n != rows as i64) {
            return Err(input.error("problem.n", format!("n is {n}, but the board has {rows} rows")));
        }
        let columns = self.queens.iter().filter(|queen| matches!(queen, Given::Column(_))).count();
        if columns > 0 && (columns, self.queens.len()) != (rows, rows) {
            let message = format!("a list of columns needs one for each of the {rows} rows, and no pairs");
            let hint = "give fewer queens as pairs: [[row, column], ...]";
            return Err(input.error("problem.queens", message).hint(hint));
        }
        let at = |key: &'static str, index| move |error| input.error(Key::from(key).index(index), error);
        for (index, &queen) in self.queens.iter().enumerate() {
            let [row, column] = match queen {
                Given::Square(square) => square,
                Given::Column(column) => [index as i64, column],
            };
            question.place(row, column).map_err(at("problem.queens", index))?;
        }
        for (index, &[row, column]) in self.blocked.iter().enumerate() {
            question.block(row, column).map_err(at("problem.blocked", index))?;
        }
        for (index, &sum) in self.excluded_sums.iter().enumerate() {
            question.exclude_sum(sum).map_err(at("problem.excluded_sums", index))?;
        }
        for (index, &difference) in self.excluded_differences.iter().enumerate() {
            question.exclude_difference(difference).map_err(at("problem.excluded_differences", index))?;
        }
        question.set_up_to_symmetry(self.up_to_symmetry).set_variant(match self.variant {
            Moves::Classic => Variant::Classic,
            Moves::Toroidal => Variant::Toroidal,
            Moves::Superqueens => Variant::Superqueens,
        });
        Ok(Queens { question, form: self.model })
    }
}

impl Kind for NQueens {
    const NAME: &str = "nqueens";
    const SUMMARY: &str = "n queens on a board of n by n, no two attacking each other";
    type Keys = Keys;
    type Puzzle = Queens;

    fn read(&self, keys: Keys, input: &Input) -> Result<Queens, Error> {
        keys.complete(keys.boards(input)?.swap_remove(0), input)
    }

    fn read_all(&self, keys: Keys, input: &Input) -> Result<Vec<Result<Queens, Error>>, Error> {
        keys.boards(input)?.into_iter().map(|board| keys.complete(board, input).map(Ok)).collect()
    }

    fn answer(&self, puzzle: &Queens, run: &mut Run) -> Result<Report, Error> {
        if puzzle.question.is_up_to_symmetry() && run.has_extra_rules() {
            let message = "`up_to_symmetry` can't be combined with rules of your own, which may tell the boards of a class apart";
            return Err(run.error("problem.up_to_symmetry", message));
        }
        if run.leaves_the_method_open() && puzzle.form.is_none() && !run.resumes_a_tree() {
            dedicated(puzzle, run)
        } else {
            run.generic(puzzle)
        }
    }
}

fn dedicated(puzzle: &Queens, run: &mut Run) -> Result<Report, Error> {
    let (question, stop, progress) = (&puzzle.question, run.stopper(), run.progress());
    let progress = |now: nqueens::Progress| progress(now.count, now.fraction);
    let mut solver = Solver::new(question).seed(run.seed()).stop_when(&stop).on_progress(&progress);
    solver = run.threads().into_iter().fold(solver, Solver::threads);
    solver = run.limit().map(u128::from).into_iter().fold(solver, Solver::limit);
    solver = run.simd().into_iter().try_fold(solver, Solver::simd).map_err(Error::input)?;
    let (goal, limit) = (run.goal(), run.limit().map(u128::from));
    if let Some(keeper) = run.keeper() {
        run.check_resumable(goal)?;
        let pieces = solver.pieces().map_err(|error| run.error("problem.n", error))?;
        // Such a count is a single piece, but the engine can stop anywhere in it.
        let is_whole = pieces.method() == nqueens::Method::Generic;
        return if is_whole { run.generic(puzzle) } else { run.count_pieces(keeper, &pieces) };
    }
    let mut warning = None;
    let (method, count, complete) = if goal == Goal::First {
        let first = solver.first();
        if let Some(board) = &first.board {
            check(question, board.columns(), first.method)?;
            write_board(question, board.columns(), run)?;
        }
        (first.method, first.board.is_some().into(), first.refuted)
    } else {
        let outcome = if goal == Goal::Count { solver.count().map(Ok) } else { list(question, &solver, run) };
        let outcome = outcome.map_err(|error| run.error("problem.n", error))??;
        warning = outcome.is_out_of_order.then_some(
            "the lexicographically first boards are out of reach, so these came in another fixed order",
        );
        (outcome.method, outcome.count, outcome.complete)
    };
    let mut report = Report { warning, ..Report::new(goal, method, count, complete) };
    let has_enough = if goal == Goal::First { count > 0 } else { Some(count) == limit };
    report.stop = run.stop().filter(|_| !complete && !has_enough);
    Ok(report)
}

/// Keeps a fault in one of the methods from reaching the user as an answer.
fn check(question: &Question, columns: &[u32], method: nqueens::Method) -> Result<(), Error> {
    question.check(columns).map_err(|violation| {
        Error::failure(format!("{method} found a board that is no solution: {violation}"))
            .hint("this is a fault in csp; please report it")
    })
}

fn list(
    question: &Question,
    solver: &Solver,
    run: &mut Run,
) -> Result<io::Result<nqueens::Outcome>, nqueens::Error> {
    if run.format() != Format::Svg {
        return solver.list(renderer(question, run), |bytes| run.write_all(bytes));
    }
    solver.list(
        |columns, out| out.extend(columns.iter().flat_map(|column| column.to_le_bytes())),
        |bytes| {
            for board in bytes.as_chunks().0.chunks(question.n()) {
                run.picture_solution(board.iter().map(|&column| u32::from_le_bytes(column).into()).collect());
            }
            Ok(())
        },
    )
}

/// Appends a board in the run's format, led by the separator.
fn renderer(question: &Question, run: &Run) -> impl Fn(&[u32], &mut Vec<u8>) + Sync + use<> {
    let format = run.format();
    let text = (format == Format::Text).then(|| text_board(question, run.is_colored()));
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

/// Writes one board. The text of a huge one is never held in memory.
fn write_board(question: &Question, columns: &[u32], run: &mut Run) -> io::Result<()> {
    let (start, end) = match run.format() {
        Format::Json => (r#"{"queens": "#, "}"),
        Format::Jsonl => (r#"{"queens": "#, "}\n"),
        Format::Text if question.n() > output::MAX_TEXT_N => ("", "\n"),
        Format::Svg => {
            run.picture_solution(columns.iter().map(|&column| column.into()).collect());
            return Ok(());
        }
        _ => {
            let mut bytes = Vec::new();
            renderer(question, run)(columns, &mut bytes);
            return run.write_all(&bytes);
        }
    };
    run.write_all(start.as_bytes())?;
    output::write_columns(columns, run)?;
    run.write_all(end.as_bytes())
}

fn text_board(question: &Question, is_colored: bool) -> TextBoard {
    if is_colored { TextBoard::colored(question) } else { TextBoard::plain(question) }
}

fn columns(values: &[i64]) -> Vec<u32> {
    values.iter().map(|&column| column as u32).collect()
}

/// States the empty board as laws, and each thing on it as a rule that an explanation can name.
fn state_with_names(question: &Question, problem: &mut Problem) -> Result<Vec<IntVar>, nqueens::Error> {
    let (mut empty, conflict) = (Question::new(question.n())?, question.conflict());
    let RowModel { model, queens, .. } =
        RowModel::new(empty.set_variant(question.variant()), nqueens::Form::default())?;
    problem.model = model.without_constraints();
    let switch = problem.law_switch(|| {
        format!("{0} queens on a board of {0} by {0}, no two attacking each other", question.n())
    });
    model.constraints().for_each(|id| problem.post_if(switch, model.constraint(id).clone()));
    // Two queens that attack each other are the plainest conflict, so the others are left out.
    let is_suspect = |queen: &nqueens::Square| match conflict {
        Some(nqueens::Violation::Attack(a, b)) => [a, b].contains(queen),
        _ => true,
    };
    for nqueens::Square { row, column } in question.queens().filter(is_suspect) {
        problem.rule(
            || format!("queen at row {row}, column {column}"),
            queens[row as usize].equals(column.into()),
        );
    }
    for nqueens::Square { row, column } in question.blocked() {
        let name = || format!("blocked square at row {row}, column {column}");
        problem.rule(name, queens[row as usize].differs(column.into()));
    }
    let sums = question.excluded_sums().map(|sum| ('+', sum));
    for (sign, value) in sums.chain(question.excluded_differences().map(|difference| ('-', difference))) {
        let switch = problem.switch(|| format!("excluded diagonal row {sign} column = {value}"));
        for (row, queen) in (0..).zip(&queens) {
            let column = if sign == '+' { value - row } else { row - value };
            problem.post_if(switch, std::sync::Arc::new(queen.differs(column)));
        }
    }
    Ok(queens)
}

impl Puzzle for Queens {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let form = if matches!(self.form, Some(Form::Pairs)) {
            nqueens::Form::Pairs
        } else {
            nqueens::Form::AllDifferent
        };
        let queens = if problem.is_explaining() {
            state_with_names(&self.question, problem)
        } else {
            RowModel::new(&self.question, form).map(|rows| {
                problem.model = rows.model;
                rows.queens
            })
        };
        let queens = queens.map_err(|error| ModelError::BadArguments(error.to_string()))?;
        problem.constant("n", queens.len() as i64);
        problem.arrays.push(Array::new("queens", &[queens.len()], queens));
        Ok(())
    }

    fn text(&self, values: &[i64], is_colored: bool) -> Option<String> {
        let mut text = Vec::new();
        text_board(&self.question, is_colored).push(&columns(values), &mut text);
        String::from_utf8(text).ok()
    }

    fn svg(&self, solutions: &[Vec<i64>]) -> Option<String> {
        let (boards, mut svg) =
            (solutions.iter().map(|values| columns(values)).collect::<Vec<_>>(), Vec::new());
        (self.question.n() <= output::MAX_SVG_N)
            .then(|| output::svg(&self.question, &boards, &mut svg))?
            .ok()?;
        String::from_utf8(svg).ok()
    }

    fn rows_of_queens(&self) -> Option<usize> {
        Some(self.question.n())
    }

    fn obstacle(&self) -> Option<String> {
        self.question.conflict().map(|violation| violation.to_string())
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
