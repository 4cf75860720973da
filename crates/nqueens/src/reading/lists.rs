//! Boards as lists: of each row's column, or of rows. They may be bare, named, or inside JSON results.

use serde_json::Value;

use super::{Source, drawing, is_prose};
use crate::{Error, Question};

/// `None` if the text does not start with a list.
pub(super) fn read(source: Source) -> Option<Result<Vec<Question>, Error>> {
    // Python quotes with `'`, and MiniZinc ends with `;`. The offsets stay the same.
    let json = source.0.replace('\'', "\"").replace(';', " ");
    let (mut at, mut boards) = (0, Vec::new());
    while let Some(line) = source.0[at..].split_inclusive('\n').next() {
        let is_comment = line.trim_start().starts_with(['#', '%']);
        let value = without_name(line).trim_start();
        let start = at + line.len() - value.len();
        if !is_comment && value.starts_with(['[', '{']) {
            let mut stream = serde_json::Deserializer::from_str(&json[start..]).into_iter();
            match stream.next()?.map(|parsed| collect(&parsed, &mut boards)) {
                Ok(Ok(())) => at = start + stream.byte_offset(),
                // It may be a drawing with each row in brackets.
                _ if boards.is_empty() && is_drawn_row(value, &source.0[at + line.len()..]) => return None,
                Ok(Err(message)) => return Some(Err(source.fault(value, message))),
                Err(_) => {
                    let message = "this list is cut off or mistyped: write it as `[1, 3, 0, 2]`";
                    return Some(Err(source.fault(value, message)));
                }
            }
            continue;
        }
        let is_rule =
            line.trim_matches(|other: char| "-=;".contains(other) || other.is_whitespace()).is_empty();
        if !(is_comment || is_prose(line) || is_rule) {
            match bare_columns(value).map(|columns| from_columns(&columns)) {
                Some(Ok(board)) => boards.push(board),
                Some(Err(message)) => return Some(Err(source.fault(value, message))),
                None if boards.is_empty() => return None,
                None => return Some(Err(source.fault(value, "this is not a list of each row's column"))),
            }
        }
        at += line.len();
    }
    (!boards.is_empty()).then_some(Ok(boards))
}

/// What follows `queens =`, or the whole line.
fn without_name(line: &str) -> &str {
    let is_name = |name: &str| name.trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    line.split_once(['=', ':']).filter(|(name, _)| is_name(name)).map_or(line, |(_, value)| value)
}

fn is_drawn_row(line: &str, later: &str) -> bool {
    let is_drawn = |other: char| drawing::mark(other).is_some() || " \t\r\n,'\"[]".contains(other);
    line.chars().all(is_drawn) && !later.trim().is_empty()
}

/// Numbers without brackets. With only `0` and `1`, or a single number, the line belongs to a drawing.
fn bare_columns(line: &str) -> Option<Vec<i64>> {
    let words = line.split(|other: char| other.is_whitespace() || ",;()".contains(other));
    let columns: Vec<i64> =
        words.filter(|word| !word.is_empty()).map(str::parse).collect::<Result<_, _>>().ok()?;
    (columns.len() > 1 && columns.iter().any(|&column| column > 1)).then_some(columns)
}

fn collect(value: &Value, boards: &mut Vec<Question>) -> Result<(), String> {
    let items = match value {
        Value::Array(items) => items,
        Value::Object(fields) => {
            let inner = ["solutions", "queens", "board", "q"].iter().find_map(|&name| fields.get(name));
            return collect(inner.ok_or("this has no `queens`, `board` or `solutions`")?, boards);
        }
        _ => return Err("a board is a list of each row's column, or a list of rows".into()),
    };
    if items.is_empty() {
        return Ok(());
    }
    if let Some(columns) = items.iter().map(Value::as_i64).collect::<Option<Vec<_>>>() {
        if columns.len() > 2 && columns.iter().all(|column| (0..=1).contains(column)) {
            return Err("this is one row of a table of 0 and 1, not a whole board".into());
        }
        boards.push(from_columns(&columns)?);
    } else if let Some(rows) = items.iter().map(row).collect::<Option<Vec<_>>>() {
        boards.extend(drawing::read(Source(&rows.join("\n"))).map_err(|error| error.to_string())?);
    } else if items.iter().all(|item| item.as_array().is_some_and(|pair| pair.len() == 2 && pair[0].is_i64()))
    {
        return Err(
            "pairs of row and column don't give the board's size: set them as `queens`, with `n`".into()
        );
    } else {
        items.iter().try_for_each(|item| collect(item, boards))?;
    }
    Ok(())
}

/// `".Q.."`, `[".", "Q", ".", "."]` or `[0, 1, 0, 0]`, as a line of a drawing.
fn row(value: &Value) -> Option<String> {
    let square = |square: &Value| match square {
        Value::String(text) => text.parse::<char>().ok(),
        Value::Bool(has_queen) => Some(if *has_queen { 'Q' } else { '.' }),
        _ => ['.', 'Q'].get(usize::try_from(square.as_u64()?).ok()?).copied(),
    };
    value.as_str().map(str::to_owned).or_else(|| value.as_array()?.iter().map(square).collect())
}

/// Columns start at 0, or at 1 if they are exactly 1 to n, which no board from 0 can be.
fn from_columns(columns: &[i64]) -> Result<Question, String> {
    let mut sorted = columns.to_vec();
    sorted.sort_unstable();
    let first = i64::from(sorted.into_iter().eq(1..=columns.len() as i64));
    let mut question = Question::new(columns.len()).map_err(|error| error.to_string())?;
    for (row, column) in (0..).zip(columns) {
        question.place(row, column - first).map_err(|error| error.to_string())?;
    }
    Ok(question)
}
