use std::collections::BTreeSet;

use crate::{Error, Square};

/// How the queens move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// As in chess.
    #[default]
    Classic,
    /// Diagonals wrap around the edges.
    Toroidal,
    /// Queens also move as knights.
    Superqueens,
}

impl Variant {
    /// Every variant.
    pub const ALL: &[Variant] = &[Variant::Classic, Variant::Toroidal, Variant::Superqueens];

    /// The name in problem files.
    pub fn name(self) -> &'static str {
        match self {
            Variant::Classic => "classic",
            Variant::Toroidal => "toroidal",
            Variant::Superqueens => "superqueens",
        }
    }
}

/// A board and its rules. The rules add up, in any order; stating one twice changes nothing.
///
/// ```
/// use nqueens::{Question, Solver, Variant};
///
/// let mut question = Question::new(5)?;
/// question.set_variant(Variant::Toroidal).place(0, 0)?;
/// assert_eq!(Solver::new(&question).count()?.count, 2);
/// assert!(question.place(5, 0).is_err());
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
/// A size past the limit, or a square or diagonal that is off the board, is refused when it is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub(crate) n: usize,
    pub(crate) queens: BTreeSet<Square>,
    pub(crate) blocked: BTreeSet<Square>,
    pub(crate) excluded_sums: BTreeSet<i64>,
    pub(crate) excluded_differences: BTreeSet<i64>,
    pub(crate) variant: Variant,
    pub(crate) up_to_symmetry: bool,
}

impl Question {
    /// The largest board.
    pub const MAX_N: usize = 100_000_000;

    /// The classic puzzle on an empty board of `n` by `n`.
    pub fn new(n: usize) -> Result<Self, Error> {
        if !(1..=Self::MAX_N).contains(&n) {
            return Err(Error::Size);
        }
        Ok(Self {
            n,
            queens: BTreeSet::new(),
            blocked: BTreeSet::new(),
            excluded_sums: BTreeSet::new(),
            excluded_differences: BTreeSet::new(),
            variant: Variant::Classic,
            up_to_symmetry: false,
        })
    }

    /// Gives a queen that every solution must have.
    pub fn place(&mut self, row: i64, column: i64) -> Result<&mut Self, Error> {
        self.queens.insert(self.square(row, column)?);
        Ok(self)
    }

    /// Keeps queens off a square. They still attack across it.
    pub fn block(&mut self, row: i64, column: i64) -> Result<&mut Self, Error> {
        self.blocked.insert(self.square(row, column)?);
        Ok(self)
    }

    /// Keeps queens off the diagonal where row + column is `sum`. It never wraps.
    pub fn exclude_sum(&mut self, sum: i64) -> Result<&mut Self, Error> {
        if !(0..=2 * self.last()).contains(&sum) {
            return Err(Error::NoSuchSum { sum, n: self.n });
        }
        self.excluded_sums.insert(sum);
        Ok(self)
    }

    /// Keeps queens off the diagonal where row - column is `difference`. It never wraps.
    pub fn exclude_difference(&mut self, difference: i64) -> Result<&mut Self, Error> {
        if !(-self.last()..=self.last()).contains(&difference) {
            return Err(Error::NoSuchDifference { difference, n: self.n });
        }
        self.excluded_differences.insert(difference);
        Ok(self)
    }

    /// Chooses how the queens move.
    pub fn set_variant(&mut self, variant: Variant) -> &mut Self {
        self.variant = variant;
        self
    }

    /// Asks for only the lexicographically least board of each class, under the rotations and reflections
    /// that keep the given queens, the blocked squares and the excluded diagonals as they are.
    pub fn set_up_to_symmetry(&mut self, up_to_symmetry: bool) -> &mut Self {
        self.up_to_symmetry = up_to_symmetry;
        self
    }

    /// The side of the board.
    pub fn n(&self) -> usize {
        self.n
    }

    /// How the queens move.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Whether one board stands for each class.
    pub fn is_up_to_symmetry(&self) -> bool {
        self.up_to_symmetry
    }

    /// The given queens, in order.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.queens.iter().copied()
    }

    /// The blocked squares, in order.
    pub fn blocked(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.blocked.iter().copied()
    }

    /// The excluded values of row + column, in order.
    pub fn excluded_sums(&self) -> impl ExactSizeIterator<Item = i64> + Clone {
        self.excluded_sums.iter().copied()
    }

    /// The excluded values of row - column, in order.
    pub fn excluded_differences(&self) -> impl ExactSizeIterator<Item = i64> + Clone {
        self.excluded_differences.iter().copied()
    }

    /// Whether a square is neither blocked nor on an excluded diagonal.
    #[inline]
    pub fn allows(&self, square: Square) -> bool {
        let (row, column) = (i64::from(square.row), i64::from(square.column));
        !self.forbids_squares()
            || !(self.blocked.contains(&square)
                || self.excluded_sums.contains(&(row + column))
                || self.excluded_differences.contains(&(row - column)))
    }

    #[inline]
    pub(crate) fn forbids_squares(&self) -> bool {
        !(self.blocked.is_empty() && self.excluded_sums.is_empty() && self.excluded_differences.is_empty())
    }

    pub(crate) fn is_empty_board(&self) -> bool {
        self.queens.is_empty() && !self.forbids_squares()
    }

    /// Whether it is plain, without any search, that there is no solution.
    pub(crate) fn is_refuted(&self) -> bool {
        // Pólya (1918): a torus holds n queens only if n is prime to 6.
        let no_torus =
            self.variant == Variant::Toroidal && (self.n.is_multiple_of(2) || self.n.is_multiple_of(3));
        let too_few_diagonals = self.excluded_sums.len().max(self.excluded_differences.len()) >= self.n;
        no_torus || too_few_diagonals || self.conflict().is_some()
    }

    fn last(&self) -> i64 {
        self.n as i64 - 1
    }

    fn square(&self, row: i64, column: i64) -> Result<Square, Error> {
        if [row, column].iter().all(|index| (0..=self.last()).contains(index)) {
            Ok(Square::at(row as usize, column as usize))
        } else {
            Err(Error::OffBoard { row, column, n: self.n })
        }
    }
}
