//! Rotations and reflections.

use std::collections::BTreeSet;

use crate::bits::ones;
use crate::residue::place_in;
use crate::stop::{Stop, Stopped};
use crate::{Question, Square, Variant};

/// One of a square's eight symmetries: a transposition, then a reversal of the rows, of the columns, or of both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Symmetry {
    transposes: bool,
    flips: bool,
    mirrors: bool,
}

impl Symmetry {
    pub(crate) const MIRROR: Self = Self { transposes: false, flips: false, mirrors: true };
    pub(crate) const HALF_TURN: Self = Self { transposes: false, flips: true, mirrors: true };
    const QUARTER_TURN: Self = Self { transposes: true, flips: false, mirrors: true };

    fn apply(self, n: usize, Square { row, column }: Square) -> Square {
        let (row, column) = if self.transposes { (column, row) } else { (row, column) };
        let reversed = |yes: bool, index: u32| if yes { n as u32 - 1 - index } else { index };
        Square { row: reversed(self.flips, row), column: reversed(self.mirrors, column) }
    }

    /// Whether it maps each part of the question to itself.
    pub(crate) fn keeps(self, question: &Question) -> bool {
        let (n, last) = (question.n, question.n as i64 - 1);
        let keeps_all =
            |set: &BTreeSet<Square>| set.iter().all(|&square| set.contains(&self.apply(n, square)));
        // A square on the diagonal shows where the diagonal goes; one reversal swaps sums and differences.
        let keeps_diagonal = |is_sum: bool, row: i64, column: i64| {
            let image = self.apply(n, Square::at(row as usize, column as usize));
            let (row, column) = (i64::from(image.row), i64::from(image.column));
            if is_sum == (self.flips == self.mirrors) {
                question.excluded_sums.contains(&(row + column))
            } else {
                question.excluded_differences.contains(&(row - column))
            }
        };
        keeps_all(&question.queens)
            && keeps_all(&question.blocked)
            && question.excluded_sums().all(|sum| keeps_diagonal(true, sum.min(last), sum - sum.min(last)))
            && question.excluded_differences().all(|by| keeps_diagonal(false, by.max(0), by.max(0) - by))
    }

    /// The columns of a board's image, given its columns and the row of each column.
    fn image<'a>(self, columns: &'a [u32], rows: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        let (source, last) = (if self.transposes { rows } else { columns }, columns.len() - 1);
        (0..=last).map(move |row| {
            let column = source[if self.flips { last - row } else { row }];
            if self.mirrors { last as u32 - column } else { column }
        })
    }
}

/// The symmetries, other than the identity, under which a question's boards are the same.
#[derive(Clone)]
pub(crate) struct Group(Vec<Symmetry>);

impl Group {
    pub(crate) fn of(question: &Question) -> Self {
        let all = (1..8).map(|i| Symmetry { transposes: i & 4 != 0, flips: i & 2 != 0, mirrors: i & 1 != 0 });
        // Every symmetry fixes the one board of one queen. No reflection fixes any other.
        let applies = question.up_to_symmetry && question.n > 1;
        Self(all.filter(|symmetry| applies && symmetry.keeps(question)).collect())
    }

    pub(crate) fn order(&self) -> usize {
        self.0.len() + 1
    }

    pub(crate) fn contains(&self, symmetry: Symmetry) -> bool {
        self.0.contains(&symmetry)
    }

    /// Whether no image of a solution comes before it. `rows` is scratch space.
    #[inline]
    pub(crate) fn is_least(&self, columns: &[u32], rows: &mut Vec<u32>) -> bool {
        self.0.is_empty() || {
            invert(columns, rows);
            self.0.iter().all(|symmetry| symmetry.image(columns, rows).ge(columns.iter().copied()))
        }
    }

    /// Whether the queens placed so far show that some image comes before the board.
    pub(crate) fn has_smaller_image(&self, columns: impl Iterator<Item = Option<i64>>) -> bool {
        let board: Vec<_> = columns.map(|column| column.map(|column| column as u32)).collect();
        self.0.iter().any(|symmetry| {
            let mut image = vec![None; board.len()];
            for (row, &column) in (0..).zip(&board) {
                if let Some(queen) = column.map(|column| symmetry.apply(board.len(), Square { row, column }))
                {
                    // Two queens may share a column here. Keeping the least makes a smaller image stay smaller.
                    let slot: &mut Option<u32> = &mut image[queen.row as usize];
                    *slot = Some(slot.map_or(queen.column, |other| other.min(queen.column)));
                }
            }
            let mut known = image.iter().zip(&board).map_while(|(image, own)| image.zip(*own));
            known.find(|(image, own)| image != own).is_some_and(|(image, own)| image < own)
        })
    }

    /// The least image of a solution.
    pub(crate) fn least(&self, columns: Vec<u32>) -> Vec<u32> {
        if self.0.is_empty() {
            return columns;
        }
        let mut rows = Vec::new();
        invert(&columns, &mut rows);
        let image = |symmetry: &Symmetry| symmetry.image(&columns, &rows);
        let least = self.0.iter().min_by(|a, b| image(a).cmp(image(b)));
        let smaller =
            least.filter(|least| image(least).lt(columns.iter().copied())).map(|s| image(s).collect());
        smaller.unwrap_or(columns)
    }

    /// Closes squares of an empty first row that no least board uses: those that mirroring moves left.
    pub(crate) fn narrow_first_row(&self, n: usize, squares: &mut u32) {
        if self.contains(Symmetry::MIRROR) {
            *squares &= (1 << n.div_ceil(2)) - 1;
        }
    }
}

fn invert(columns: &[u32], rows: &mut Vec<u32>) {
    rows.resize(columns.len(), 0);
    (0..).zip(columns).for_each(|(row, &column)| rows[column as usize] = row);
}

/// Counts the boards that a rotation fixes.
pub(crate) struct FixedBoards<'a> {
    pub n: usize,
    pub variant: Variant,
    pub group: &'a Group,
    /// What a board adds if the half turn fixes it, and what more if the group has a quarter turn that does.
    pub weights: [u128; 2],
    pub stop: Stop<'a>,
}

impl FixedBoards<'_> {
    /// Those with the first row's queen in `column`. The half turn must keep the question.
    pub(crate) fn count(&self, mut open: [u32; 32], column: usize) -> Result<u128, Stopped> {
        let (n, middle) = (self.n, self.n / 2);
        if n % 2 == 1 {
            if open[middle] >> middle & 1 == 0 {
                return Ok(0);
            }
            place_in(&mut open[..n], self.variant, Square::at(middle, middle));
        }
        open[0] &= 1 << column;
        // Only the top half is searched. A queen on a long diagonal would attack its own image; on a torus or
        // by a knight's move others do too.
        for (row, squares) in open[..middle].iter_mut().enumerate() {
            let attacks_image = |&column: &usize| {
                let queen = Square::at(row, column);
                self.variant.attacks(n, queen, Symmetry::HALF_TURN.apply(n, queen))
            };
            *squares &= !ones(*squares).filter(attacks_image).map(|column| 1 << column).sum::<u32>();
        }
        // What a queen and its image leave of the top half.
        let leaves = |square: usize| {
            let queen = Square::at(square / n, square % n);
            let mut left = [u32::MAX; 32];
            place_in(&mut left[..n], self.variant, queen);
            place_in(&mut left[..n], self.variant, Symmetry::HALF_TURN.apply(n, queen));
            std::array::from_fn(|row| left[row])
        };
        let leaves: Vec<[u32; 16]> = (0..middle * n).map(leaves).collect();
        self.extend(&leaves, &std::array::from_fn(|row| open[row]), 0)
    }

    fn extend(&self, leaves: &[[u32; 16]], open: &[u32; 16], row: usize) -> Result<u128, Stopped> {
        let (n, middle) = (self.n, self.n / 2);
        if row == middle {
            let [half, quarter] = self.weights;
            return Ok(half + if self.survives_quarter_turn(&open[..middle]) { quarter } else { 0 });
        }
        if middle - row > 6 {
            self.stop.check()?;
        }
        let mut total = 0;
        for column in ones(open[row]) {
            let left = &leaves[row * n + column];
            total += self.extend(leaves, &std::array::from_fn(|row| open[row] & left[row]), row + 1)?;
        }
        Ok(total)
    }

    fn survives_quarter_turn(&self, top: &[u32]) -> bool {
        let is_queen = |square: Square| top.get(square.row as usize) == Some(&(1 << square.column));
        self.group.contains(Symmetry::QUARTER_TURN)
            && top.iter().enumerate().all(|(row, queen)| {
                let image = Symmetry::QUARTER_TURN.apply(self.n, Square::at(row, queen.ilog2() as usize));
                is_queen(image) || is_queen(Symmetry::HALF_TURN.apply(self.n, image))
            })
    }
}
