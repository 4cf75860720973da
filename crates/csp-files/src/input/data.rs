//! The files of `[data]`: sheets as CSV or TSV, and JSON.

use csp_lang::Data;
use csp_problem::Fraction;
use csp_problem::spelling::{counted, excerpt};
use serde_json::Value;

use super::Text;
use crate::Error;

/// The rows that decide which character separates cells.
const SAMPLED_ROWS: usize = 50;

/// A number, which has decimals only if it needs them.
pub(crate) fn number(value: Fraction) -> Data {
    if let (whole, 1) = value.parts() { Data::Number(whole) } else { Data::Decimal(value) }
}

/// What the file at `path` holds.
pub(crate) fn read(text: &Text, path: &str) -> Result<Data, Error> {
    if [".xlsx", ".xls", ".ods"].iter().any(|ending| path.to_lowercase().ends_with(ending)) {
        return Err(text
            .error(0..0, "this is a spreadsheet program's own format")
            .hint("save the sheet as CSV, in UTF-8"));
    }
    text.check_characters()?;
    if !text.trim_start().starts_with(['{', '[']) && !path.to_lowercase().ends_with(".json") {
        return Sheet::new(text)?.data();
    }
    let value = serde_json::from_str(text).map_err(|error| {
        let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line + error.column().saturating_sub(1);
        text.error(at..at, format!("this is not valid JSON: {error}"))
    })?;
    json(value).map_err(|number| text.error(0..0, format!("the number {number} has more than 18 digits")))
}

fn json(value: Value) -> Result<Data, String> {
    Ok(match value {
        Value::Null => Data::Word(String::new(), 0),
        Value::Bool(truth) => Data::Word(truth.to_string(), 0),
        Value::String(text) => Data::Word(text, 0),
        Value::Number(written) => {
            let value = Fraction::parse(&written.to_string()).ok_or(written.to_string())?;
            if written.is_f64() { Data::Decimal(value) } else { number(value) }
        }
        Value::Array(items) => Data::List(items.into_iter().map(json).collect::<Result<_, _>>()?),
        Value::Object(entries) => Data::Record(
            entries.into_iter().map(|(key, value)| Ok((key, json(value)?))).collect::<Result<_, String>>()?,
        ),
    })
}

/// The number that `cell` is if `point` marks its decimals. The other mark, or a space, may group thousands.
fn read_number(cell: &str, point: char) -> Option<Fraction> {
    let cell = cell.replace('\u{2212}', "-");
    let (whole, places) = cell.split_once(point).unwrap_or((&cell, ""));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let first = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{}{}{places}", groups.concat(), if places.is_empty() { "" } else { "." });
    Fraction::parse(&plain).filter(|_| groups.len() == 1 || is_grouped)
}

struct Row {
    /// Where it starts in the text.
    at: usize,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    reader.into_records().flatten().filter_map(|record| {
        let start = record.position()?.byte() as usize;
        let at = text.len() - text[start..].trim_start_matches('\n').len();
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { at, cells })
    })
}

struct Sheet<'a> {
    text: &'a Text<'a>,
    /// Without empty ones, and without the empty columns before the first.
    rows: Vec<Row>,
    /// What marks decimals, if the sheet shows it.
    point: Option<char>,
}

impl<'a> Sheet<'a> {
    fn new(text: &'a Text<'a>) -> Result<Self, Error> {
        // The separator that cuts the most rows alike. In a tie, a comma marks decimals.
        let evenness = |&separator: &u8| {
            let widths: Vec<usize> =
                rows(text, separator).take(SAMPLED_ROWS).map(|row| row.cells.len()).collect();
            let is_used_throughout = 2 * widths.iter().filter(|&&width| width > 1).count() >= widths.len();
            let alike = widths
                .iter()
                .filter(|&&width| width > 1)
                .map(|width| widths.iter().filter(|&other| other == width).count());
            alike.max().filter(|_| is_used_throughout).map(|alike| (separator != b',' && alike > 1, alike))
        };
        let separator = [b',', b';', b'\t']
            .into_iter()
            .filter(|separator| evenness(separator).is_some())
            .max_by_key(evenness)
            .unwrap_or(b',');
        let mut rows: Vec<Row> =
            rows(text, separator).filter(|row| !row.cells[0].starts_with("sep=")).collect();
        if let Some(row) = rows.last().filter(|row| {
            text[row.at..].matches('"').count() % 2 == 1 && row.cells.iter().any(|cell| cell.contains('\n'))
        }) {
            return Err(text.error(row.at..row.at, "a quote in this row is never closed"));
        }
        let indent = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
        let margin = rows.iter().map(indent).min().ok_or_else(|| text.error(0..0, "this sheet is empty"))?;
        rows.iter_mut().for_each(|row| _ = row.cells.drain(..margin));
        let shows = |point: char, other: char| {
            let only_so =
                |cell: &&String| read_number(cell, point).is_some() && read_number(cell, other).is_none();
            rows.iter()
                .flat_map(Row::filled)
                .filter(|cell| cell.contains(['.', ',']))
                .any(|cell| only_so(&cell))
        };
        let point = match (shows('.', ','), shows(',', '.')) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (false, false)
                if separator == b','
                    && !rows
                        .iter()
                        .flat_map(Row::filled)
                        .any(|cell| cell.contains(',') && read_number(cell, ',').is_some()) =>
            {
                Some('.')
            }
            _ => None,
        };
        Ok(Self { text, rows, point })
    }

    fn error(&self, row: &Row, message: String) -> Error {
        self.text.error(row.at..row.at, message)
    }

    fn cell(&self, row: &Row, column: usize) -> Result<Data, Error> {
        let cell = row.cells.get(column).map_or("", |cell| &**cell);
        let value = match (self.point, cell.parse::<i64>()) {
            (_, Ok(whole)) => Some(whole.into()),
            (Some(point), _) => read_number(cell, point),
            (None, _) => match (read_number(cell, '.'), read_number(cell, ',')) {
                (Some(a), Some(b)) if a != b => {
                    let message = format!("{:?} could be {a} or {b}", excerpt(cell));
                    return Err(self
                        .error(row, message)
                        .hint("write it without a mark for thousands, or with a fourth decimal"));
                }
                (a, b) => a.or(b),
            },
        };
        Ok(value.map_or_else(|| Data::Word(cell.to_owned(), self.text.line_of(row.at)), number))
    }

    /// The cells of the rows from `start`, with `width` of them in each if that is given. Each row is freed once it is read.
    fn cells(mut self, start: usize, width: Option<usize>) -> Result<Vec<Vec<Data>>, Error> {
        let rows = std::mem::take(&mut self.rows).into_iter().skip(start);
        let read = |row: Row| {
            let mut cells = Vec::with_capacity(width.unwrap_or(row.cells.len()));
            for column in 0..width.unwrap_or(row.cells.len()) {
                cells.push(self.cell(&row, column)?);
            }
            Ok(cells)
        };
        let mut cells: Vec<Vec<Data>> = rows.map(read).collect::<Result<_, Error>>()?;
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).for_each(|column| make_alike(&mut cells, column));
        Ok(cells)
    }

    fn data(self) -> Result<Data, Error> {
        let is_number = |cell: &String| read_number(cell, '.').or(read_number(cell, ',')).is_some();
        // A title is text that does not fill its row, as a header does; a grid's header may lack its corner.
        let width = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let is_title = |(at, row): (usize, &Row)| {
            let is_remark = row.cells[0].starts_with("# ") && at + 1 < self.rows.len();
            is_remark
                || row.cells.len() < width
                    && row.filled().count() <= 2
                    && !row.filled().any(is_number)
                    && self
                        .rows
                        .get(at + 1)
                        .is_some_and(|next| row.cells.len() == 1 || !next.filled().any(is_number))
        };
        let start = self.rows.iter().enumerate().position(|row| !is_title(row)).unwrap_or(0);
        let (header, body) = (&self.rows[start], &self.rows[start + 1..]);
        if header.cells.iter().all(is_number) {
            return Ok(self.cells(start, None)?.into_iter().map(Data::from_iter).collect());
        }
        let numbers: Vec<Option<i64>> =
            header.cells.iter().filter(|cell| is_number(cell)).map(|cell| cell.parse().ok()).collect();
        if numbers.len() == 1
            || numbers
                .windows(2)
                .any(|pair| pair[0].is_none() || pair[0].map(|number| number.saturating_add(1)) != pair[1])
        {
            let message = "this row has both text and numbers, so it is no header".to_owned();
            return Err(self.error(header, message).hint("name the columns in a row above it"));
        }
        let width = header.cells.len();
        if let Some(row) = body.iter().find(|row| row.cells.len() > width) {
            let message =
                format!("this row has {}, but the header has {width}", counted(row.cells.len(), "cell"));
            return Err(self.error(row, message).hint("put a cell that holds the separator in quotes"));
        }
        let is_total = |row: &&Row| {
            ["total", "totals", "sum", "grand total"]
                .contains(&row.cells[0].to_lowercase().trim_end_matches(':'))
        };
        if let Some(row) = body.last().filter(is_total).or(body.iter().find(|row| row.cells == header.cells))
        {
            return Err(self
                .error(row, "this row is a total or a second header, not data".to_owned())
                .hint("delete it"));
        }
        Ok(Data::Sheet(header.cells.clone(), self.cells(start + 1, Some(width))?))
    }
}

/// If one number of a column has decimals, all do, so that they all divide alike.
fn make_alike(rows: &mut [Vec<Data>], column: usize) {
    if rows.iter().any(|row| matches!(row.get(column), Some(Data::Decimal(_)))) {
        for cell in rows.iter_mut().filter_map(|row| row.get_mut(column)) {
            if let Data::Number(whole) = *cell {
                *cell = Data::Decimal(whole.into());
            }
        }
    }
}
