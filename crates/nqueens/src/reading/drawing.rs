//! Boards that are drawn, a row on each line.

use super::{Source, is_prose};
use crate::{Error, Question};

/// The most rows of a drawing.
const MOST_ROWS: usize = 20_000;
const MOST_TITLE_LINES: usize = 2;
const DELIMITERS: [char; 5] = [',', ';', '|', '│', '\t'];
/// The characters that a square takes on a terminal's coloured board.
const COLORED_WIDTH: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Queen,
    Blocked,
    Empty,
}

pub(super) fn mark(character: char) -> Option<Mark> {
    match character {
        'Q' | 'q' | '1' | '*' | '♛' | '♕' => Some(Mark::Queen),
        'X' | 'x' | '✕' => Some(Mark::Blocked),
        '.' | '0' | '-' | '_' | '·' => Some(Mark::Empty),
        _ => None,
    }
}

/// How a line is cut into squares.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Every square has a mark, and what stands between them doesn't matter.
    Marks,
    /// A spreadsheet or a ruled table, whose empty squares are blank.
    Cells(char),
    /// Copied from a terminal, where only the colour tells empty squares apart.
    Colored,
}

impl Style {
    fn of(lines: &[&str]) -> Self {
        let characters = || lines.iter().filter(|line| !is_prose(line)).flat_map(|line| visible(line));
        let has = |wanted| characters().any(|(_, character)| mark(character) == Some(wanted));
        if has(Mark::Empty) {
            Self::Marks
        } else if let Some((_, delimiter)) = characters().find(|(_, other)| DELIMITERS.contains(other)) {
            Self::Cells(delimiter)
        } else if characters().any(|(_, character)| matches!(character, '♛' | '✕')) {
            Self::Colored
        } else {
            Self::Marks
        }
    }

    /// The text of each square of a row. A blank one is empty.
    fn squares(self, line: &str) -> Vec<&str> {
        let text = |(at, character): (usize, char)| &line[at..at + character.len_utf8()];
        match self {
            Self::Marks => visible(line).filter(|&(_, other)| !is_spacing(other)).map(text).collect(),
            Self::Cells(bar @ ('|' | '│')) if line.contains(bar) => {
                let inside = line.trim().strip_prefix(bar).and_then(|rest| rest.strip_suffix(bar));
                inside.unwrap_or(line).split(bar).map(str::trim).collect()
            }
            Self::Cells(_) if line.trim_matches(' ').is_empty() => Vec::new(),
            Self::Cells(delimiter) => {
                line.split(delimiter).map(|cell| cell.trim_matches(is_spacing)).collect()
            }
            Self::Colored => {
                let characters: Vec<&str> = visible(line).map(text).collect();
                let cells = characters.chunks(COLORED_WIDTH);
                cells.map(|cell| cell.iter().map(|text| text.trim()).max().unwrap_or(line)).collect()
            }
        }
    }
}

fn is_spacing(character: char) -> bool {
    character.is_whitespace() || DELIMITERS.contains(&character) || "[]\"'".contains(character)
}

/// The characters of a line with their offsets, but for a terminal's colour codes.
fn visible(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_in_code = false;
    line.char_indices().filter(move |&(_, character)| {
        let is_hidden = is_in_code || character == '\x1b';
        is_in_code = is_hidden && character != 'm';
        !is_hidden
    })
}

fn square_mark(square: &str) -> Option<Mark> {
    if square.is_empty() { Some(Mark::Empty) } else { square.parse().ok().and_then(mark) }
}

/// A row that is drawn with `#` for a blocked square is a mistake to point out, not a comment.
fn is_comment(line: &str) -> bool {
    let is_drawn = |character| character == '#' || is_spacing(character) || mark(character).is_some();
    line.trim_start().starts_with('#') && !(line.contains('.') && line.chars().all(is_drawn))
}

/// A line of a table's frame, such as `+---+---+`. Without a frame, `----` is a row of empty squares.
fn is_rule(line: &str, has_frame: bool) -> bool {
    let is_stroke = |character| "+-=|: ".contains(character) || ('─'..='╿').contains(&character);
    let is_level = line.contains("--") && has_frame || line.contains(['+', '=', '─', '═']);
    is_level && line.chars().all(is_stroke)
}

/// Boards of one size, with a blank line between each two.
pub(super) fn read(source: Source) -> Result<Vec<Question>, Error> {
    let has_frame = source.0.contains('|');
    let mut lines: Vec<&str> =
        source.0.lines().filter(|line| !is_comment(line) && !is_rule(line, has_frame)).collect();
    let last_row = lines.iter().rposition(|line| !line.trim_matches(' ').is_empty() && !is_prose(line));
    lines.truncate(last_row.map_or(0, |last| last + 1));
    let style = Style::of(&lines);
    // Each row, and whether a blank line is above it.
    let mut rows: Vec<(&str, bool)> = Vec::new();
    let mut is_after_gap = false;
    for line in lines {
        let is_gap = style.squares(line).is_empty();
        rows.extend((!is_gap).then_some((line, is_after_gap)));
        is_after_gap = is_gap;
    }
    let Some(&(last, _)) = rows.last() else { return Ok(Vec::new()) };
    let width = style.squares(last).len();
    let is_title = |line: &str| match line.trim().parse::<usize>() {
        Ok(number) if width == number && width > 1 => true,
        _ => style.squares(line).into_iter().any(|square| square_mark(square).is_none()),
    };
    let titles = rows.iter().take(MOST_TITLE_LINES).take_while(|(line, _)| is_title(line)).count();
    // A faulty first row is no title, unless the board is whole without it.
    let fits = |&above: &usize| is_prose(rows[above - 1].0) || (rows.len() - above).is_multiple_of(width);
    rows.drain(..(1..=titles).rfind(fits).unwrap_or(0));

    let n = match style {
        Style::Colored => (1..rows.len()).find(|&row| rows[row].1).unwrap_or(rows.len()),
        _ => width,
    };
    let are_several =
        rows.len().is_multiple_of(n.max(1)) && rows.iter().step_by(n.max(1)).skip(1).all(|row| row.1);
    let lines: Vec<&str> = rows.into_iter().map(|(line, _)| line).collect();
    let height = if are_several { n } else { lines.len() };
    lines.chunks(height.max(1)).map(|rows| board(source, style, rows)).collect()
}

fn board(source: Source, style: Style, rows: &[&str]) -> Result<Question, Error> {
    if let Some(line) = rows.get(MOST_ROWS) {
        let message = format!("a drawing may have at most {MOST_ROWS} rows; list `queens` and `blocked`");
        return Err(source.fault(line, message));
    }
    let n = rows.len();
    let mut question = Question::new(n)?;
    for (row, line) in (0..).zip(rows) {
        let squares = style.squares(line);
        if let Some(stray) = squares.iter().find(|square| square_mark(square).is_none()) {
            let shown: String = stray.chars().take(20).flat_map(char::escape_debug).collect();
            let message = format!(
                "row {row} has '{shown}': draw a queen as `Q`, a blocked square as `x`, others as `.`"
            );
            return Err(source.fault(stray, message));
        }
        // Copying from a terminal drops the blanks at the end of a line.
        let width = squares.len();
        if width > n || width < n && style != Style::Colored {
            let message = format!("the board must be square: it has {n} rows, but row {row} is {width} wide");
            return Err(source.fault(line.trim_start(), message));
        }
        for (column, square) in (0..).zip(squares) {
            match square_mark(square) {
                Some(Mark::Queen) => question.place(row, column)?,
                Some(Mark::Blocked) => question.block(row, column)?,
                _ => continue,
            };
        }
    }
    Ok(question)
}
