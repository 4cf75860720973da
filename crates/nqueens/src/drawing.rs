//! Reads a drawn board.

use crate::{Error, Question};

/// The most rows of a drawing.
const MOST_ROWS: usize = 20_000;
const MOST_TITLE_LINES: usize = 2;

/// The marks of a row, each with its offset.
fn squares(line: &str) -> impl Iterator<Item = (usize, char)> {
    line.char_indices().filter(|&(_, mark)| !mark.is_whitespace() && !matches!(mark, ',' | ';' | '|'))
}

/// The first mark that is no square.
fn stray_mark(line: &str) -> Option<(usize, char)> {
    squares(line).find(|(_, mark)| !matches!(mark, 'Q' | 'q' | 'X' | 'x' | '.'))
}

/// A row that is drawn with `#` for a blocked square is a mistake to point out, not a comment.
fn is_comment(line: &str) -> bool {
    line.starts_with('#') && !(line.contains('.') && line.split('#').all(|part| stray_mark(part).is_none()))
}

impl Question {
    /// Reads a square drawing: `Q` for a given queen, `x` for a blocked square and `.` for the rest.
    /// Case, spaces or commas between the squares, blank lines, a title and lines of `#` comments don't matter.
    ///
    /// ```
    /// let question = nqueens::Question::from_drawing(".Q..\n....\n....\nx...")?;
    /// assert_eq!(nqueens::Solver::new(&question).first().board.unwrap().columns(), [1, 3, 0, 2]);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is not square, or has another character.
    pub fn from_drawing(drawing: &str) -> Result<Self, Error> {
        let fault = |line: &str, at: usize, message| Error::Drawing {
            offset: line.as_ptr() as usize - drawing.as_ptr() as usize + at,
            message,
        };
        let lines = drawing.lines().map(str::trim);
        let lines = lines.filter(|line| squares(line).next().is_some() && !is_comment(line));
        let mut rows: Vec<&str> = lines.take(MOST_ROWS + MOST_TITLE_LINES + 1).collect();
        let Some(last) = rows.last() else {
            let message = "the board is empty: draw a row of `Q`, `.` and `x` on each line";
            return Err(fault(drawing, 0, message.into()));
        };
        let above = rows.len().saturating_sub(squares(last).take(rows.len()).count());
        if above <= MOST_TITLE_LINES && rows[..above].iter().all(|line| stray_mark(line).is_some()) {
            rows.drain(..above);
        }
        if let Some(line) = rows.get(MOST_ROWS) {
            let message = format!("a drawing may have at most {MOST_ROWS} rows; list `queens` and `blocked`");
            return Err(fault(line, 0, message));
        }
        let n = rows.len();
        let mut question = Question::new(n)?;
        for (row, line) in rows.into_iter().enumerate() {
            if let Some((at, mark)) = stray_mark(line) {
                let message = format!(
                    "row {row} has {mark:?}: draw a queen as `Q`, a blocked square as `x`, others as `.`"
                );
                return Err(fault(line, at, message));
            }
            let width = squares(line).count();
            if width != n {
                let message =
                    format!("the board must be square: it has {n} rows, but row {row} is {width} wide");
                return Err(fault(line, 0, message));
            }
            for (column, (_, mark)) in (0..).zip(squares(line)) {
                match mark {
                    'Q' | 'q' => question.place(row as i64, column)?,
                    'X' | 'x' => question.block(row as i64, column)?,
                    _ => continue,
                };
            }
        }
        Ok(question)
    }
}
