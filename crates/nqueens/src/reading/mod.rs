//! Reads boards as people save them, and as [`output`](crate::output) writes them.

mod drawing;
mod lists;
mod picture;

use crate::{Error, Question};

/// The whole text, so that a fault in any slice of it can say where it is.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl Source<'_> {
    /// A fault at the start of `part`, which is a slice of the text.
    fn fault(self, part: &str, message: impl Into<String>) -> Error {
        Error::Drawing { offset: part.as_ptr() as usize - self.0.as_ptr() as usize, message: message.into() }
    }
}

impl Question {
    /// Reads a square drawing: `Q` for a given queen, `x` for a blocked square and `.` for the rest.
    /// Case, spaces or commas between the squares, blank lines, a title and lines of `#` comments don't matter.
    /// It also reads one board in any other form that [`Question::read_all`] takes.
    ///
    /// ```
    /// let question = nqueens::Question::from_drawing(".Q..\n....\n....\nx...")?;
    /// assert_eq!(nqueens::Solver::new(&question).first().board.unwrap().columns(), [1, 3, 0, 2]);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is not one square board, or has a character that is no square.
    pub fn from_drawing(drawing: &str) -> Result<Self, Error> {
        match <[Self; 1]>::try_from(Self::read_all(drawing)?) {
            Ok([question]) => Ok(question),
            Err(all) => {
                Err(Source(drawing).fault(drawing, format!("there are {} boards, not one", all.len())))
            }
        }
    }

    /// Reads one board or more: drawings, tables of `0` and `1`, lists of each row's column, or anything that
    /// [`output`](crate::output) writes.
    ///
    /// ```
    /// use nqueens::Question;
    ///
    /// let boards = Question::read_all("[1, 3, 0, 2]\n[2, 0, 3, 1]")?;
    /// assert_eq!(boards[1], Question::from_drawing("0 0 1 0\n1 0 0 0\n0 0 0 1\n0 1 0 0")?);
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no board, or one can't be read.
    pub fn read_all(text: &str) -> Result<Vec<Self>, Error> {
        let source = Source(text);
        let boards = picture::read(source).or_else(|| lists::read(source));
        let boards = boards.unwrap_or_else(|| drawing::read(source))?;
        if boards.is_empty() {
            return Err(source.fault(text, "the board is empty: draw a row of `Q`, `.` and `x` on each line"));
        }
        Ok(boards)
    }
}

/// A line that says something about the boards, as `92 solutions` and `engine: generic` do.
fn is_prose(line: &str) -> bool {
    let is_plain_letter = |letter: char| letter.is_alphabetic() && drawing::mark(letter).is_none();
    let mut words = line.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| word.chars().filter(|&letter| is_plain_letter(letter)).count() >= 4)
}
