//! Values to start a search from, as an earlier result has them.

use std::path::Path;

use csp_core::IntVar;
use csp_problem::spelling::{counted, excerpt};
use csp_problem::{Array, Fraction, Notation};
use serde_json::{Map, Value};

use super::{Files, LARGEST_DATA_FILE, Source};
use crate::Error;
use crate::error::Place;

/// A solution to start from, which may be partial or break rules: a result in the format `json`, `jsonl` or `csv`.
///
/// ```
/// use csp_files::{Control, Document, Hint, Job, Registry};
///
/// let file = Document::parse("queens.toml", "problem = { kind = 'nqueens', n = 4 }\noutput.format = 'jsonl'")?;
/// let (mut job, mut out) = (Job::new(&Registry::standard(), file)?, Vec::new());
/// job.start_from(Hint::parse("earlier.json", r#"{"queens": [2, null, null, null]}"#)?)?;
/// job.solve(&Control::new(), &mut out)?;
/// assert_eq!(out, b"{\"queens\": [2, 0, 3, 1]}\n");
/// # Ok::<(), csp_files::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hint {
    file: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    /// The last object of the file.
    Json(Map<String, Value>),
    /// The names of the columns, and then each row, led by its name.
    Grid(Vec<Vec<String>>),
}

impl Hint {
    /// Reads the file at `path`.
    ///
    /// # Errors
    /// If it can't be read, or is neither JSON nor a grid.
    pub fn read(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        Self::of(Source::read(files, path, LARGEST_DATA_FILE)?)
    }

    /// The same for a `text`, which errors call `name`.
    ///
    /// # Errors
    /// If it is neither JSON nor a grid.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::of(Source::new(name, text.to_owned()))
    }

    fn of(source: Source) -> Result<Self, Error> {
        let content = if source.text.trim_start().starts_with('{') {
            last_object(&source).map(Content::Json)
        } else {
            grid(&source.text).map(Content::Grid)
        };
        let content = content.map_err(|error| error.at(Place::File(source.name.clone())))?;
        Ok(Self { file: source.name, content })
    }

    /// The variables of `arrays` that it gives values to.
    pub(crate) fn values(&self, arrays: &[Array]) -> Result<Vec<(IntVar, i64)>, Error> {
        let mut values = Vec::new();
        let read = match &self.content {
            Content::Json(object) => solution_in(object, arrays).and_then(|solution| {
                solution
                    .iter()
                    .try_for_each(|(name, given)| gather(named(arrays, name)?, 0, 0, given, &mut values))
            }),
            Content::Grid(rows) => gather_grid(arrays, rows, &mut values),
        };
        read.map(|()| values).map_err(|error| error.at(Place::File(self.file.clone())))
    }
}

fn last_object(source: &Source) -> Result<Map<String, Value>, Error> {
    let mut objects = serde_json::Deserializer::from_str(&source.text).into_iter();
    objects.try_fold(Map::new(), |_, object| object).map_err(|error| {
        let lines = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        Error::input(format!("the hint is not valid JSON: {cause}")).at(source.place(at..at))
    })
}

fn grid(text: &str) -> Result<Vec<Vec<String>>, Error> {
    // Spreadsheets save with any of these.
    let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let cells = |row: csv::StringRecord| row.iter().map(str::to_owned).collect::<Vec<_>>();
    let rows = reader.from_reader(text.as_bytes()).into_records().map(|row| row.map(cells));
    let mut rows = rows.collect::<Result<Vec<_>, _>>().map_err(Error::input)?;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    if rows.len() < 2 || rows[0].len() < 2 {
        return Err(
            Error::input("the hint holds no solution").hint("give a result in the format json, jsonl or csv")
        );
    }
    Ok(rows)
}

fn named<'a>(arrays: &'a [Array], name: &str) -> Result<&'a Array, Error> {
    let names = || arrays.iter().map(|array| &*array.name).collect::<Vec<_>>();
    arrays.iter().find(|array| array.name == name).ok_or_else(|| Error::unknown("variable", name, &names()))
}

/// The last solution of a result, that of a line of `--improving`, or `object` itself.
fn solution_in<'a>(
    object: &'a Map<String, Value>,
    arrays: &[Array],
) -> Result<&'a Map<String, Value>, Error> {
    let is_bare =
        !object.is_empty() && object.keys().all(|name| arrays.iter().any(|array| array.name == *name));
    let solution = match (object.get("solutions"), object.get("solution")) {
        (Some(Value::Array(solutions)), _) if !is_bare => solutions.last().and_then(Value::as_object),
        (_, Some(solution)) if !is_bare => solution.as_object(),
        _ => Some(object),
    };
    solution.ok_or_else(|| Error::input("the hint holds no solution"))
}

/// Adds what is `given` for the part of `array` at `position` among those that `depth` indices pick.
fn gather(
    array: &Array,
    depth: usize,
    position: usize,
    given: &Value,
    values: &mut Vec<(IntVar, i64)>,
) -> Result<(), Error> {
    let refuse = |needed: &str| {
        let (name, given) = (array.name_at(depth, position), excerpt(&given.to_string()));
        Error::input(format!("the hint for {name} must be {needed}, not {given}"))
    };
    let value = match (array.shape.get(depth), given) {
        (_, Value::Null) => return Ok(()),
        (Some(&length), Value::Array(items)) if items.len() <= length => {
            let mut items = items.iter().enumerate();
            return items
                .try_for_each(|(at, item)| gather(array, depth + 1, position * length + at, item, values));
        }
        (Some(&length), _) => return Err(refuse(&format!("a list of at most {}", counted(length, "item")))),
        (None, Value::String(word)) => value_of(&array.notation, word),
        (None, &Value::Bool(truth)) => Some(truth.into()),
        (None, other) if matches!(array.notation, Notation::Decimal(_)) => {
            value_of(&array.notation, &other.to_string())
        }
        (None, other) => other.as_i64(),
    };
    values.push((array.vars[position], value.ok_or_else(|| refuse(expected(&array.notation)))?));
    Ok(())
}

fn gather_grid(arrays: &[Array], rows: &[Vec<String>], values: &mut Vec<(IntVar, i64)>) -> Result<(), Error> {
    let tables = || arrays.iter().filter(|array| array.shape.len() == 2);
    let array = match (
        tables().find(|array| array.name == rows[0][0]),
        &tables().filter(|array| array.is_output).collect::<Vec<_>>()[..],
    ) {
        (Some(array), _) | (None, &[array]) => array,
        _ => {
            return Err(Error::input("a hint in CSV is for one array of two dimensions")
                .hint("name that in the first cell, or give a result in JSON"));
        }
    };
    let index = |axis: usize, label: Option<&String>| {
        let label = label.map_or("", String::as_str);
        let index = value_of(&array.axes[axis], label).and_then(|index| usize::try_from(index).ok());
        let missing = || {
            Error::input(format!("{} has no {} {:?}", array.name, ["row", "column"][axis], excerpt(label)))
        };
        index.filter(|&index| index < array.shape[axis]).ok_or_else(missing)
    };
    let columns: Vec<_> = rows[0].iter().map(|label| index(1, Some(label))).collect();
    for row in &rows[1..] {
        let start = index(0, row.first())? * array.shape[1];
        for (at, cell) in row.iter().enumerate().skip(1).filter(|(_, cell)| !cell.is_empty()) {
            let column = columns.get(at).cloned().unwrap_or_else(|| index(1, None))?;
            gather(array, 2, start + column, &cell.as_str().into(), values)?;
        }
    }
    Ok(())
}

/// The value that people write as `word`.
fn value_of(notation: &Notation, word: &str) -> Option<i64> {
    let value = match notation {
        Notation::Names(names) => names.iter().position(|name| name == word).map(|at| at as i64),
        Notation::Character => word.parse::<char>().ok().map(|letter| u32::from(letter).into()),
        Notation::Boolean => {
            word.to_lowercase().parse::<bool>().map(i64::from).ok().or_else(|| word.parse().ok())
        }
        // A result has thirds and the like rounded.
        &Notation::Decimal(scale) => {
            Fraction::parse(word).map(|value| (value.to_f64() * scale as f64).round() as i64)
        }
        _ => word.parse().ok(),
    };
    // In CSV, an apostrophe keeps a spreadsheet from taking text for a formula.
    value.or_else(|| value_of(notation, word.strip_prefix('\'').filter(|rest| !rest.starts_with('\''))?))
}

fn expected(notation: &Notation) -> &'static str {
    match notation {
        Notation::Names(_) => "one of its names",
        Notation::Character => "one character",
        Notation::Boolean => "true or false",
        Notation::Decimal(_) => "a number",
        _ => "a whole number",
    }
}
