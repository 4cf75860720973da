//! What the given queens leave of a board.

use crate::attacks::{EMPTY, HeldLines, knights};
use crate::bits::ones;
use crate::stop::{Stop, Stopped};
use crate::{Question, Square, Variant};

/// A board with some of its queens, none attacking another.
#[derive(Clone)]
pub(crate) struct Partial<'a> {
    pub question: &'a Question,
    /// A column for each row, or [`EMPTY`].
    pub board: Vec<u32>,
    pub held: HeldLines,
}

impl<'a> Partial<'a> {
    /// The given queens, which must not conflict.
    pub(crate) fn new(question: &'a Question) -> Self {
        let held = HeldLines::new(question.n, question.variant);
        let mut partial = Self { question, board: vec![EMPTY; question.n], held };
        question.queens().for_each(|queen| partial.place(queen));
        if question.variant != Variant::Toroidal {
            // An excluded diagonal is as good as held, which lets a search skip it 64 squares at a time.
            question.excluded_sums().for_each(|sum| partial.held.sums.toggle(sum as usize));
            let line = |difference: i64| (question.n as i64 + difference) as usize;
            question.excluded_differences().for_each(|by| partial.held.differences.toggle(line(by)));
        }
        partial
    }

    /// Whether a queen may go on this square of an empty row.
    #[inline]
    pub(crate) fn is_open(&self, square: Square) -> bool {
        !self.held.reach(square) && self.is_open_but_for_lines(square)
    }

    #[inline]
    pub(crate) fn is_open_but_for_lines(&self, square: Square) -> bool {
        self.question.allows(square)
            && (self.question.variant != Variant::Superqueens
                || knights(&self.board, square).next().is_none())
    }

    #[inline]
    pub(crate) fn place(&mut self, queen: Square) {
        self.board[queen.row as usize] = queen.column;
        self.held.toggle(queen);
    }

    pub(crate) fn remove(&mut self, queen: Square) {
        self.board[queen.row as usize] = EMPTY;
        self.held.toggle(queen);
    }

    /// Whether some free row or column has no open square, so that there is no solution.
    pub(crate) fn has_dead_line(&self, stop: Stop) -> Result<bool, Stopped> {
        let (rows, columns) = (self.free_rows(), self.free_columns());
        for at in 0..rows.len() {
            stop.check()?;
            let others = (at..rows.len()).chain(0..at);
            let is_open =
                |row: usize, column: usize| self.is_open(Square { row: rows[row], column: columns[column] });
            if !others.clone().any(|other| is_open(at, other))
                || !others.clone().any(|other| is_open(other, at))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn free_rows(&self) -> Vec<u32> {
        (0..).zip(&self.board).filter(|&(_, &column)| column == EMPTY).map(|(row, _)| row).collect()
    }

    pub(crate) fn free_columns(&self) -> Vec<u32> {
        let words = (0..self.board.len()).step_by(64);
        let columns = words.flat_map(|at| ones(!self.held.columns.window(at)).map(move |bit| at + bit));
        columns.take_while(|&column| column < self.board.len()).map(|column| column as u32).collect()
    }
}

/// The rows and columns without a given queen, when they are few enough for a row to be one word.
pub(crate) struct Residue {
    pub n: usize,
    pub variant: Variant,
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// For each of `rows`, its open squares, as a mask over `columns`.
    pub open: Vec<u64>,
    given: Vec<u32>,
}

impl Residue {
    pub(crate) const MAX_ROWS: usize = 64;

    /// `None` if too many rows are free. The given queens must not conflict.
    pub(crate) fn new(question: &Question) -> Option<Self> {
        if question.n - question.queens.len() > Self::MAX_ROWS {
            return None;
        }
        let partial = Partial::new(question);
        let (rows, columns) = (partial.free_rows(), partial.free_columns());
        let open_in = |&row: &u32| {
            (0..)
                .zip(&columns)
                .map(|(bit, &column)| u64::from(partial.is_open(Square { row, column })) << bit)
                .sum()
        };
        let open = rows.iter().map(open_in).collect();
        Some(Self { n: question.n, variant: question.variant, rows, columns, open, given: partial.board })
    }

    /// Whether at most half of the squares are open, where choosing the next line with care beats speed.
    /// Stored pieces depend on it: see [`Pieces::FORMAT`](crate::Pieces::FORMAT).
    pub(crate) fn is_tight(&self) -> bool {
        2 * self.open.iter().map(|row| row.count_ones() as usize).sum::<usize>() <= self.rows.len().pow(2)
    }

    /// The whole board, from an index into `columns` for each of `rows`.
    pub(crate) fn board(&self, choices: &[u8]) -> Vec<u32> {
        let mut board = self.given.clone();
        for (&row, &choice) in self.rows.iter().zip(choices) {
            board[row as usize] = self.columns[usize::from(choice)];
        }
        board
    }

    /// The inverse of [`Residue::board`].
    pub(crate) fn choices(&self, board: &[u32]) -> Vec<u8> {
        self.rows
            .iter()
            .map(|&row| self.columns.partition_point(|&column| column < board[row as usize]) as u8)
            .collect()
    }

    /// For a board of at most 32, each row's open squares or its given queen.
    pub(crate) fn open_by_row(&self) -> [u32; 32] {
        let mut open = [0; 32];
        for (squares, &given) in open.iter_mut().zip(&self.given) {
            *squares = 1u32.checked_shl(given).unwrap_or(0);
        }
        for (&row, &choices) in self.rows.iter().zip(&self.open) {
            open[row as usize] = ones(choices).map(|choice| 1 << self.columns[choice]).sum();
        }
        open
    }
}

/// On a board of at most 32, puts `queen` in its row and closes the squares that it attacks.
pub(crate) fn place_in(open: &mut [u32], variant: Variant, queen: Square) {
    let (n, bit) = (open.len(), 1u32 << queen.column);
    let both_sides = |all: u32, across: u32| all | bit.unbounded_shl(across) | bit.unbounded_shr(across);
    for (row, squares) in open.iter_mut().enumerate() {
        let down = row.abs_diff(queen.row as usize);
        *squares &= if down == 0 { bit } else { !variant.reach(n, down).into_iter().fold(0, both_sides) };
    }
}
