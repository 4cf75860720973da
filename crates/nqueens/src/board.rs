use std::fmt;

/// A square. Row 0 is at the top, and column 0 at the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Square {
    pub row: u32,
    pub column: u32,
}

impl Square {
    pub(crate) fn at(row: usize, column: usize) -> Self {
        Self { row: row as u32, column: column as u32 }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "[{}, {}]", self.row, self.column)
    }
}

/// A queen in each row. Boards compare in lexicographic order of columns, and print as rows of `Q` and `.`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board(Vec<u32>);

impl Board {
    /// The column of each row's queen.
    pub fn columns(&self) -> &[u32] {
        &self.0
    }
}

impl From<Vec<u32>> for Board {
    fn from(columns: Vec<u32>) -> Self {
        Self(columns)
    }
}

impl From<Board> for Vec<u32> {
    fn from(board: Board) -> Self {
        board.0
    }
}

impl AsRef<[u32]> for Board {
    fn as_ref(&self) -> &[u32] {
        &self.0
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for &queen in &self.0 {
            (0..self.0.len() as u32)
                .try_for_each(|column| f.write_str(if column == queen { "Q" } else { "." }))?;
            f.write_str("\n")?;
        }
        Ok(())
    }
}
