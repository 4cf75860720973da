//! `kind = "nqueens"`.

mod dedicated;
mod random;

use csp_core::{IntVar, Model, ModelError};
use csp_problem::{Array, Board, Problem, Puzzle};
use nqueens::output::{self, TextBoard};
use nqueens::{Question, RowModel, Variant};
pub(crate) use random::QueensCompletion;
use serde::Deserialize;

use crate::{Error, Input, Key, Kind, Report, Run};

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
    const NAME_KEYS: &[&str] = &["variant", "model"];
    const SETTING_KEYS: &[&str] = &["model"];
    type Keys = Keys;
    type Puzzle = Queens;

    fn read(&self, keys: Keys, input: &Input) -> Result<Queens, Error> {
        keys.complete(keys.boards(input)?.swap_remove(0), input)
    }

    fn read_all(&self, keys: Keys, input: &Input) -> Result<Vec<Result<Queens, Error>>, Error> {
        keys.boards(input)?.into_iter().map(|board| keys.complete(board, input).map(Ok)).collect()
    }

    fn answer(&self, puzzle: &Queens, run: &mut Run) -> Result<Option<Report>, Error> {
        if puzzle.question.is_up_to_symmetry() && run.has_extra_rules() {
            let message = "`up_to_symmetry` can't be combined with rules of your own, which may tell the boards of a class apart";
            return Err(run.error("problem.up_to_symmetry", message));
        }
        let is_open = puzzle.form.is_none() && (run.allows_dedicated_method() || run.allows_pieces());
        if is_open { dedicated::answer(&puzzle.question, run) } else { Ok(None) }
    }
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

/// States the row model as it is, with a name for each constraint.
fn name_constraints(model: &Model, question: &Question, problem: &mut Problem) {
    problem.model = model.without_constraints();
    let mut givens = question.queens();
    let mut lines = ["column", "rising diagonal", "falling diagonal"].into_iter();
    for constraint in model.constraints().map(|id| model.constraint(id)) {
        let switch = problem.switch(|| match constraint.name() {
            _ if givens.len() > 0 => givens
                .next()
                .map(|at| format!("queen at row {}, column {}", at.row, at.column))
                .unwrap_or_default(),
            "AllDifferent" => format!("no two queens share a {}", lines.next().unwrap_or("line")),
            "LeastOfClass" => "no turn or mirror image of the board comes before it".to_owned(),
            _ => "no two queens attack each other".to_owned(),
        });
        problem.post_if(switch, constraint.clone());
    }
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
                match problem.wants_names() {
                    true => name_constraints(&rows.model, &self.question, problem),
                    false => problem.model = rows.model,
                }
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

    fn board(&self) -> Option<Board> {
        Some(Board { side: self.question.n(), letter: b'Q', symbol: '♛' })
    }

    fn obstacle(&self) -> Option<String> {
        self.question.conflict().map(|violation| violation.to_string())
    }
}
