//! The files that Sudoku come in: a puzzle on each line, or a row on each line, with or without rules between the boxes,
//! titles, comments, and the sections of SadMan's `.sdk`.

use csp_problem::ReadError;
use csp_problem::spelling::{counted, excerpt};

use super::Sudoku;
use crate::is_comment;

/// The most lines in a file.
const MOST_LINES: usize = 10_000_000;
const BLANKS: &str = ".0_*xX?-·";
/// What lines between boxes are drawn with.
const RULES: &str = "-+=|*!:─━│┃┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬";

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    /// The number of squares on it.
    width: usize,
    is_prose: bool,
    follows_gap: bool,
}

/// The marks of the squares on a line.
fn squares(line: &str) -> Vec<&str> {
    let line = line.split_once(" #").map_or(line, |(squares, _comment)| squares);
    // A whole puzzle may be followed by its rating, its name or its solution.
    let first = line
        .split([' ', '\t', ',', ';', ':', '#'])
        .find(|word| word.len() >= 80)
        .filter(|word| !word.contains('|'));
    let line = first.unwrap_or(line).trim_matches('"');
    if line.matches([',', ';']).count() >= 3 && !line.contains('[') {
        return line.split([',', ';']).map(|field| field.trim().trim_matches('"')).collect();
    }
    let is_divider = |c: char| c.is_whitespace() || "|!+,[]│┃║".contains(c);
    let words: Vec<&str> = line.split(is_divider).filter(|word| !word.is_empty()).collect();
    if words.len() > 9 && words.iter().all(|word| word.len() <= 2) {
        return words;
    }
    words.into_iter().flat_map(|word| word.split_inclusive(|_| true)).collect()
}

/// What a mark stands for in a grid of `n`; 0 is an empty square.
fn value(mark: &str, n: usize) -> Option<u8> {
    let letter = u8::from_str_radix(mark, 36).ok().filter(|_| mark.len() == 1);
    let number = mark.parse().ok().or(letter).filter(|&number| usize::from(number) <= n);
    number.or_else(|| {
        (mark.chars().count() <= 1 && BLANKS.contains(mark) || mark == ".." || mark == "--").then_some(0)
    })
}

fn square_root(number: usize) -> Option<usize> {
    Some(number.isqrt()).filter(|root| root * root == number)
}

struct Reader<'a> {
    text: &'a str,
    boxes: Option<(usize, usize)>,
}

impl<'a> Reader<'a> {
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
                && line.contains(char::is_numeric)
                && !line.contains(['.', '0'])
        });
        let (mut lines, mut is_wanted, mut follows_gap) = (Vec::<Line>::new(), true, true);
        for text in self.text.lines().map(str::trim) {
            if is_heading(text) {
                is_wanted = text.eq_ignore_ascii_case("[puzzle]");
            }
            if text.is_empty() || is_heading(text) || is_comment(text) || !is_wanted {
                follows_gap = true;
                continue;
            }
            // No grid is this long, so the rest need not be looked at.
            let text = text.char_indices().nth(1 << 15).map_or(text, |(end, _)| &text[..end]);
            let marks = squares(text);
            let width = marks.len();
            let is_rule = text.chars().all(|c| c.is_whitespace() || RULES.contains(c));
            if is_rule
                && !(has_dashed_blanks
                    && !text.contains(['+', '='])
                    && (self.is_row(width) || self.is_whole(width)))
            {
                continue;
            }
            let n = if self.is_row(width) {
                width
            } else {
                square_root(width).filter(|&n| self.is_row(n)).unwrap_or(9)
            };
            let readable = marks.iter().filter(|mark| value(mark, n).is_some()).count();
            let starts_with_word =
                text.chars().take(4).all(char::is_alphabetic) && text.contains(' ') && n <= 9;
            let is_prose =
                4 * readable < 3 * width && (2 * readable < width || starts_with_word || n > 9) || width == 0;
            lines.push(Line { text, width, is_prose, follows_gap: std::mem::take(&mut follows_gap) });
        }
        lines
    }

    /// Sixteen squares are a row of a large grid, or the whole of a small one, whose numbers are low and repeat.
    fn are_small_grids(&self, lines: &[Line]) -> bool {
        let lines: Vec<_> = lines.iter().take_while(|line| !line.is_prose).take(16).collect();
        let numbers = |line: &Line| {
            squares(line.text)
                .iter()
                .filter_map(|mark| value(mark, 16))
                .filter(|&v| v > 0)
                .collect::<Vec<_>>()
        };
        let high = lines.iter().filter(|line| numbers(line).iter().any(|&number| number > 4)).count();
        let repeats = |line: &&Line| {
            (1..=4).any(|number| numbers(line).iter().filter(|&&own| own == number).count() > 1)
        };
        2 * high <= lines.len() && (lines.len() < 16 && high <= 1 || lines.iter().any(repeats))
    }

    /// The side of the grid that starts with `lines`, and how many of them it takes.
    fn extent(&self, lines: &[Line]) -> (Option<usize>, usize) {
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
                let unbroken = Some(run(0, 2 * n))
                    .filter(|&length| lines[0].follows_gap && n < length && length < n + n / 2);
                (Some(n), next_grid.or(unbroken).unwrap_or(rows))
            }
            _ if own > Sudoku::MAX_N => (None, 1),
            _ => {
                let rows = before_prose(Sudoku::MAX_N).take_while(|line| line.width <= Sudoku::MAX_N).count();
                (None, rows)
            }
        }
    }

    fn grid(&self, side: Option<usize>, lines: &[Line]) -> Result<Sudoku, ReadError> {
        let fault = |part, message: String| ReadError::at(self.text, part, message);
        let marks: Vec<&str> = lines.iter().flat_map(|line| squares(line.text)).collect();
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
        if let Some(zero) = marks.iter().find(|&&mark| mark == "0").filter(|_| n > 9 && marks.contains(&"."))
        {
            return Err(fault(
                zero,
                format!("with `.` for an empty square, 0 seems to be a number; use 1 to {n}, with A for 10"),
            ));
        }
        let given = |mark| {
            value(mark, n).ok_or_else(|| {
                fault(
                    mark,
                    format!(
                        "{:?} is not a number from 1 to {n}; write `.` or 0 for an empty square",
                        excerpt(mark)
                    ),
                )
            })
        };
        let givens = marks.into_iter().map(given).collect::<Result<_, _>>()?;
        Ok(Sudoku { boxes, givens, has_diagonals: false, cages: Vec::new() })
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
        let reader = Reader { text, boxes };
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
