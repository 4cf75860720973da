//! The files that Sudoku come in: a puzzle on each line, or a row on each line, with or without rules between the boxes,
//! titles, comments, and the sections of SadMan's `.sdk`; spreadsheets, lists of lists, pencil marks, and OpenSudoku's XML.

use std::ops::Range;

use csp_problem::ReadError;
use csp_problem::spelling::{counted, excerpt};

use super::{Alphabet, Sudoku};
use crate::{is_comment, nested_lists, xml};

/// The most lines in a file.
const MOST_LINES: usize = 10_000_000;
/// What lines between boxes are drawn with.
const RULES: &str = "-+=|*!:─━│┃┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬";

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    /// The number of squares on it.
    width: usize,
    is_prose: bool,
    /// Whether it is a row of a sheet with nothing in it.
    is_empty: bool,
    follows_gap: bool,
}

/// The marks of the squares on a line.
fn squares(line: &str) -> Vec<&str> {
    let line = line.split_once(" #").map_or(line, |(squares, _comment)| squares);
    if line.contains('[') && line.matches(',').count() >= 3 && line.contains(']') {
        let list = line[line.find('[').unwrap_or(0)..].trim_end_matches([',', ';', ' ', ']', '}', ')']);
        let items: Vec<&str> =
            list.split(',').map(|item| item.trim_matches(['[', ']', '"', '\'', ' ', '\t'])).collect();
        let is_row = |item: &&str| item.len() == items.len();
        let has_rows = items.iter().all(is_row) && !items.contains(&"null") && !items.contains(&"None");
        return if has_rows {
            items.iter().flat_map(|row| row.split_inclusive(|_| true)).collect()
        } else {
            items
        };
    }
    // A whole puzzle may be followed by its rating, its name or its solution.
    let first = line
        .split([' ', '\t', ',', ';', ':', '#'])
        .find(|word| word.len() >= 80)
        .filter(|word| !word.contains('|'));
    let line = first.unwrap_or(line).trim_matches('"');
    if line.matches([',', ';']).count() >= 3 && !line.contains('[') {
        return line.split([',', ';']).map(|field| field.trim().trim_matches('"')).collect();
    }
    let is_divider = |c: char| c.is_whitespace() || "|!+,[]\"'│┃║".contains(c);
    let words: Vec<&str> = line.split(is_divider).filter(|word| !word.is_empty()).collect();
    if words.len() > 9 && words.iter().all(|word| word.len() <= 2) {
        return words;
    }
    words.into_iter().flat_map(|word| word.split_inclusive(|_| true)).collect()
}

/// A block of a sheet without the empty rows that only make room, where its length shows which those are.
fn without_spacers<'a>(block: &[Line<'a>]) -> Vec<Line<'a>> {
    let is_whole = |rows: usize| rows.is_multiple_of(block[0].width.max(1));
    let above = block.iter().take_while(|line| line.is_empty).count();
    let below = block[above..].iter().rev().take_while(|line| line.is_empty).count();
    let (filled, excess) = (block.iter().filter(|line| !line.is_empty), block.len() % block[0].width.max(1));
    let mut rows: Vec<Line> = match (above, below) {
        _ if excess == 0 && 2 * filled.clone().count() != block.len() => return block.to_vec(),
        _ if is_whole(filled.clone().count()) => filled.copied().collect(),
        _ if above + below == excess => block[above..block.len() - below].to_vec(),
        (_, 0) if above > excess => block[excess..].to_vec(),
        (0, _) if below > excess => block[..block.len() - excess].to_vec(),
        _ => block.to_vec(),
    };
    if let Some(first) = rows.first_mut() {
        first.follows_gap = true;
    }
    rows
}

/// The nine lists of candidates on a line, if that is what it holds.
fn pencil_marks(line: &str) -> Option<Vec<&str>> {
    let is_divider = |c: char| c.is_whitespace() || "|!:│┃║".contains(c);
    let words: Vec<&str> = line.split(is_divider).filter(|word| !word.is_empty()).take(10).collect();
    let is_list = |word: &&str| {
        word.bytes().all(|byte| matches!(byte, b'1'..=b'9')) && word.bytes().is_sorted_by(|a, b| a < b)
    };
    (words.len() == 9 && words.iter().all(is_list)).then_some(words)
}

/// The cells of a line that was copied from a spreadsheet, with the empty ones.
fn cells(line: &str) -> Option<Vec<&str>> {
    let cells = line.split('\t').take(2 * Sudoku::MAX_N).map(|cell| cell.trim().trim_matches('"'));
    cells.map(|cell| (cell.len() <= 2 && !cell.starts_with(['|', '#', '+'])).then_some(cell)).collect()
}

fn value(mark: &str, n: usize) -> Option<u8> {
    Alphabet::Usual.value(mark, n)
}

fn square_root(number: usize) -> Option<usize> {
    Some(number.isqrt()).filter(|root| root * root == number)
}

struct Reader<'a> {
    text: &'a str,
    boxes: Option<(usize, usize)>,
    /// If the file has tabs between its squares, the columns that hold the grid.
    columns: Option<Range<usize>>,
    has_pencil_marks: bool,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, boxes: Option<(usize, usize)>) -> Self {
        let sample = || text.lines().take(4 * Sudoku::MAX_N);
        // One such line is more likely a row with a space missing.
        let pencilled =
            sample().filter_map(pencil_marks).filter(|lists| lists.iter().any(|list| list.len() > 1));
        let mut reader = Self { text, boxes, columns: None, has_pencil_marks: pencilled.count() > 1 };
        let rows: Vec<Vec<&str>> = sample().filter_map(cells).filter(|cells| cells.len() > 3).collect();
        let filled = || rows.iter().flat_map(|row| (0..row.len()).filter(|&at| !row[at].is_empty()));
        let used = filled().min().unwrap_or(0)..filled().max().map_or(1, |last| last + 1);
        let widest = rows.iter().map(Vec::len).max().unwrap_or(0);
        let from_the_edge = (used.end..=widest).find(|&n| reader.is_row(n)).map(|n| 0..n);
        reader.columns = from_the_edge.or(Some(used).filter(|used| widest > 0 && reader.is_row(used.len())));
        reader
    }

    /// The marks of the squares on a line.
    fn marks(&self, line: &'a str) -> Vec<&'a str> {
        let in_columns = |columns: Range<usize>| {
            let cells =
                cells(line).filter(|cells| cells.iter().skip(columns.end).all(|cell| cell.is_empty()))?;
            // An editor may have dropped the tabs at the end.
            Some(columns.map(|at| cells.get(at).copied().unwrap_or(&line[..0])).collect())
        };
        let pencilled = || pencil_marks(line).filter(|_| self.has_pencil_marks);
        self.columns.clone().and_then(in_columns).or_else(pencilled).unwrap_or_else(|| squares(line.trim()))
    }

    /// The boxes of a grid of `n`, if there is such a grid.
    fn boxes(&self, n: usize) -> Option<(usize, usize)> {
        let square = square_root(n).map(|side| (side, side)).filter(|_| (4..=Sudoku::MAX_N).contains(&n));
        self.boxes.or(square).filter(|(height, width)| height * width == n)
    }

    fn is_row(&self, width: usize) -> bool {
        self.boxes(width).is_some()
    }

    fn is_whole(&self, width: usize) -> bool {
        square_root(width).is_some_and(|n| self.is_row(n))
    }

    fn lines(&self) -> Vec<Line<'a>> {
        let is_heading = |line: &str| {
            line.starts_with('[') && line[1..].starts_with(char::is_alphabetic) && line.ends_with(']')
        };
        let has_dashed_blanks = self.text.lines().any(|line| {
            !is_comment(line)
                && line.contains('-')
                && !line.contains('.')
                && (line.contains(char::is_numeric) && !line.contains('0')
                    || line.contains(char::is_alphanumeric)
                        && line.matches('-').count() > 3
                        && self.is_row(squares(line).len()))
        });
        let (mut lines, mut is_wanted, mut follows_gap) = (Vec::<Line>::new(), true, true);
        let pieces = self.text.lines().flat_map(|line| {
            let is_whole = line.contains("]]") && line.contains("[[") && !is_comment(line);
            is_whole.then(|| nested_lists(line)).into_iter().flatten().chain((!is_whole).then_some(line))
        });
        for whole in pieces {
            let (text, is_sheet_row) =
                (whole.trim(), self.columns.is_some() && whole.matches('\t').count() > 2);
            // In a sheet with semicolons, a row starts with one if its first square is empty.
            let is_remark = is_comment(text)
                && (text.matches(';').count() < 3 || text.split(';').any(|cell| cell.trim().len() > 2));
            if is_heading(text) {
                is_wanted = text.eq_ignore_ascii_case("[puzzle]");
            }
            if text.is_empty() && !is_sheet_row || is_heading(text) || is_remark || !is_wanted {
                follows_gap = true;
                continue;
            }
            // No grid is this long, so the rest need not be looked at.
            let text = if self.columns.is_some() { whole } else { text };
            let text = text.char_indices().nth(1 << 15).map_or(text, |(end, _)| &text[..end]);
            let marks = self.marks(text);
            let width = marks.len();
            let corners = if text.contains("-----") { ".'" } else { "" };
            let is_rule = text.chars().all(|c| c.is_whitespace() || RULES.contains(c) || corners.contains(c));
            if is_rule
                && !is_sheet_row
                && !(has_dashed_blanks
                    && !text.contains(['+', '=', '.'])
                    && (self.is_row(width) || self.is_whole(width)))
            {
                continue;
            }
            let n = if self.is_row(width) {
                width
            } else {
                square_root(width).filter(|&n| self.is_row(n)).unwrap_or(9)
            };
            let is_special =
                Alphabet::is_lettered(&marks, n) || self.has_pencil_marks && pencil_marks(text).is_some();
            let readable = marks.iter().filter(|mark| is_special || value(mark, n).is_some()).count();
            let starts_with_word =
                text.chars().take(4).all(char::is_alphabetic) && text.contains(' ') && n <= 9;
            let is_prose =
                4 * readable < 3 * width && (2 * readable < width || starts_with_word || n > 9) || width == 0;
            follows_gap |= !is_prose && lines.last().is_some_and(|last| last.is_prose);
            let is_empty = marks.iter().all(|mark| mark.is_empty());
            lines.push(Line {
                text,
                width,
                is_prose,
                is_empty,
                follows_gap: std::mem::take(&mut follows_gap),
            });
        }
        if !lines.iter().any(|line| line.is_empty) {
            return lines;
        }
        lines.chunk_by(|_, next| !next.is_prose && !next.follows_gap).flat_map(without_spacers).collect()
    }

    /// Sixteen squares are a row of a large grid, or the whole of a small one, whose numbers are low and repeat.
    fn are_small_grids(&self, lines: &[Line<'a>]) -> bool {
        let lines: Vec<_> = lines.iter().take_while(|line| !line.is_prose).take(16).collect();
        let numbers = |line: &Line<'a>| {
            self.marks(line.text)
                .iter()
                .filter_map(|mark| value(mark, 16))
                .filter(|&v| v > 0)
                .collect::<Vec<_>>()
        };
        let high = lines.iter().filter(|line| numbers(line).iter().any(|&number| number > 4)).count();
        let repeats = |line: &&Line<'a>| {
            (1..=4).any(|number| numbers(line).iter().filter(|&&own| own == number).count() > 1)
        };
        2 * high <= lines.len() && (lines.len() < 16 && high <= 1 || lines.iter().any(repeats))
    }

    /// The side of the grid that starts with `lines`, and how many of them it takes.
    fn extent(&self, lines: &[Line<'a>]) -> (Option<usize>, usize) {
        let before_prose = |most: usize| lines.iter().take(most).take_while(|line| !line.is_prose);
        let run = |from: usize, most: usize| {
            1 + before_prose(from + most).skip(from + 1).take_while(|line| !line.follows_gap).count()
        };
        let own = lines[0].width;
        if self.is_whole(own) && !self.is_row(own) {
            return (square_root(own), 1);
        }
        // The first line may be the faulty one, so its neighbours have a say.
        let widths: Vec<usize> =
            before_prose(5).map(|line| line.width).filter(|&w| self.is_row(w) || self.is_whole(w)).collect();
        let usual =
            widths.iter().rev().max_by_key(|&width| widths.iter().filter(|&other| other == width).count());
        match usual {
            Some(&width) if self.is_whole(width) && (!self.is_row(width) || self.are_small_grids(lines)) => {
                (square_root(width), 1)
            }
            Some(&n) if own < 4 * n => {
                // Where blank lines set grids apart, a row too few or too many spoils only its own.
                let rows = before_prose(n).count();
                let next_grid = (1..rows).find(|&at| lines[at].follows_gap && run(at, n + 1) == n);
                let has_empty_rows = before_prose(2 * n).any(|line| line.is_empty);
                let unbroken = Some(run(0, 2 * n)).filter(|&length| {
                    lines[0].follows_gap
                        && n < length
                        && length < if has_empty_rows { 2 * n } else { n + n / 2 }
                });
                (Some(n), next_grid.or(unbroken).unwrap_or(rows))
            }
            _ if own > Sudoku::MAX_N => (None, 1),
            _ => {
                let rows = before_prose(Sudoku::MAX_N).take_while(|line| line.width <= Sudoku::MAX_N).count();
                (None, rows)
            }
        }
    }

    fn grid(&self, side: Option<usize>, lines: &[Line<'a>]) -> Result<Sudoku, ReadError> {
        let fault = |part, message: String| ReadError::at(self.text, part, message);
        let marks: Vec<&str> = lines.iter().flat_map(|line| self.marks(line.text)).collect();
        let Some((n, boxes)) = side.or(square_root(marks.len())).and_then(|n| Some((n, self.boxes(n)?)))
        else {
            let found = counted(marks.len(), "square");
            return Err(fault(
                lines[0].text,
                match (self.boxes, square_root(marks.len())) {
                    (Some((height, width)), _) => {
                        format!("this grid has {found}, but its boxes call for {}", (height * width).pow(2))
                    }
                    (None, Some(n @ 6..=Sudoku::MAX_N)) => {
                        format!("a grid of {n} by {n} has no square boxes; set `box = [rows, columns]`")
                    }
                    _ => format!("this grid has {found}; a Sudoku has 81, or 16, 256, 625, ... up to 4096"),
                },
            ));
        };
        match lines {
            [line] if line.width != n * n && line.width != n => {
                return Err(fault(
                    line.text,
                    format!("this puzzle has {}, not {}", counted(line.width, "square"), n * n),
                ));
            }
            _ if side.is_none() || lines.len() == 1 && marks.len() == n * n => {}
            _ => {
                if let Some(line) = lines.iter().find(|line| line.width != n) {
                    return Err(fault(
                        line.text,
                        format!("this row has {}, not {n}", counted(line.width, "square")),
                    ));
                } else if lines.len() != n {
                    return Err(fault(
                        lines[0].text,
                        format!("this grid has {}, not {n}", counted(lines.len(), "row")),
                    ));
                }
            }
        }
        self.filled(&marks, boxes)
    }

    /// The puzzle with a mark for each square.
    fn filled(&self, marks: &[&str], boxes: (usize, usize)) -> Result<Sudoku, ReadError> {
        let (n, fault) = (boxes.0 * boxes.1, |part, message: String| ReadError::at(self.text, part, message));
        let Some(alphabet) = Alphabet::of(marks, n) else {
            let zero = marks.iter().find(|&&mark| mark == "0").unwrap_or(&marks[0]);
            let message = format!(
                "this 0 may be a number or an empty square; use 1 to {n}, and one mark for empty squares"
            );
            return Err(fault(zero, message));
        };
        let mut candidates = Vec::new();
        let given = |(square, &mark): (usize, &&str)| {
            if self.has_pencil_marks
                && n == 9
                && mark.len() > 1
                && mark.bytes().all(|byte| byte.is_ascii_digit())
            {
                candidates.push((square, mark.bytes().map(|digit| i64::from(digit - b'0')).collect()));
                return Ok(0);
            }
            alphabet.value(mark, n).ok_or_else(|| {
                let (first, last) = (alphabet.mark(1), alphabet.mark(n as i64));
                let message = format!(
                    "{:?} is not a number from {first} to {last}; write `.` for an empty square",
                    excerpt(mark)
                );
                ReadError::at(self.text, mark, message)
            })
        };
        let givens = marks.iter().enumerate().map(given).collect::<Result<_, _>>()?;
        Ok(Sudoku { boxes, givens, candidates, alphabet, has_diagonals: false, cages: Vec::new() })
    }

    /// The puzzles of an OpenSudoku file.
    fn games(&self, elements: &[xml::Element<'a>]) -> Vec<Result<Sudoku, ReadError>> {
        let games = elements
            .iter()
            .filter(|element| element.name == "game")
            .filter_map(|game| game.attribute("data"));
        let read = |text| {
            let width = squares(text).len();
            self.grid(None, &[Line { text, width, is_prose: false, is_empty: false, follows_gap: true }])
        };
        let mut puzzles: Vec<_> = games.map(read).collect();
        if puzzles.is_empty() {
            let message = "this XML has no `<game data=\"...\">`; of XML formats, only OpenSudoku's is read";
            puzzles.push(Err(ReadError::at(self.text, &self.text[..0], message)));
        }
        puzzles
    }
}

impl Sudoku {
    /// Reads each puzzle of a file, or says what is wrong with it. There is always at least one result. `boxes` is the
    /// height and width of a box, where those differ.
    pub fn read_all(text: &str, boxes: Option<(usize, usize)>) -> Vec<Result<Self, ReadError>> {
        if boxes.is_some_and(|(height, width)| !(1..=Self::MAX_N).contains(&height.saturating_mul(width))) {
            return vec![Err(ReadError::at(
                text,
                &text[..0],
                format!("a box must have from 1 to {} squares", Self::MAX_N),
            ))];
        }
        if let Some(line) = text.lines().nth(MOST_LINES) {
            let message = format!("this file is past the limit of {MOST_LINES} lines; split it");
            return vec![Err(ReadError::at(text, line, message))];
        }
        let reader = Reader::new(text, boxes);
        if let Some(elements) = xml::elements(text) {
            return elements.map_or_else(|error| vec![Err(error)], |elements| reader.games(&elements));
        }
        let lines = reader.lines();
        let is_titled_throughout = 2 * lines.iter().filter(|line| line.is_prose).count() >= lines.len();
        let (mut puzzles, mut rest, mut is_one_per_line) = (Vec::new(), &lines[..], false);
        while let Some(first) = rest.first() {
            let mut taken = 1;
            if !first.is_prose {
                let side;
                (side, taken) = reader.extent(rest);
                puzzles.push(reader.grid(side, &rest[..taken]));
                is_one_per_line = taken == 1;
            } else if is_one_per_line && !first.follows_gap && !is_titled_throughout
                || first.width == 81 && !first.text.contains(' ')
            {
                puzzles.push(Err(ReadError::at(
                    text,
                    first.text,
                    "this is not a puzzle; start a comment with `#`",
                )));
            }
            rest = &rest[taken..];
        }
        if puzzles.is_empty() {
            let place = lines.first().map_or(&text[..0], |line| line.text);
            puzzles.push(Err(ReadError::at(
                text,
                place,
                "there is no Sudoku here: write a number or `.` for each square",
            )));
        }
        puzzles
    }
}
