//! Reads a drawn board.

use crate::{Error, Question};

impl Question {
    /// Reads a square drawing: `Q` for a given queen, `x` for a blocked square and `.` for the rest.
    /// Case, spaces and blank lines don't matter.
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
        let fault = |offset, message| Error::Drawing { offset, message };
        let mut rows = Vec::new();
        let mut start = 0;
        for line in drawing.split_inclusive('\n') {
            if !line.trim().is_empty() {
                rows.push((start + line.len() - line.trim_start().len(), line.trim()));
            }
            start += line.len();
        }
        let n = rows.len();
        if n == 0 {
            return Err(fault(0, "the board is empty: draw a row of `Q`, `.` and `x` on each line".into()));
        }
        let mut question = Question::new(n)?;
        for (row, &(start, line)) in rows.iter().enumerate() {
            let squares = line.char_indices().filter(|(_, mark)| !mark.is_whitespace());
            if let Some((at, mark)) = squares.clone().find(|&(_, mark)| !"QqXx.".contains(mark)) {
                let message = format!(
                    "row {row} has {mark:?}: draw a queen as `Q`, a blocked square as `x`, others as `.`"
                );
                return Err(fault(start + at, message));
            }
            let width = squares.clone().count();
            if width != n {
                let message =
                    format!("the board must be square: it has {n} rows, but row {row} is {width} wide");
                return Err(fault(start, message));
            }
            for (column, (_, mark)) in (0..).zip(squares) {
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
