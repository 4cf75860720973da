//! Which terms of the [identity](super::identity) are computed, and how many terms each stands for.
//!
//! A term is named by the four sets of lines that white fills: even rows, even columns, odd rows and odd columns.
//! A rotation or reflection turns it into a term of the same value. So the sets are numbered, and the terms that are
//! kept are those whose even rows have the highest number. That discards sets of columns before any work is done.
//!
//! A set is a word with bit `i` for line `2i`, or for line `2i + 1` if it is a set of odd lines.

use std::ops::Range;

use crate::bits::{low_bits, ones};

/// A weight of one. On an even board, a weight may be 8/3.
pub(crate) const UNIT: u64 = 3;

pub(super) const EVEN: usize = 0;
pub(super) const ODD: usize = 1;

/// How many of a board's rows, or of its columns, have this parity.
pub(super) fn lines(n: usize, parity: usize) -> usize {
    (n + 1 - parity) / 2
}

/// The four sets of a term, as places in the lists of its [`Layer`].
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub even_rows: usize,
    pub even_columns: usize,
    pub odd_rows: usize,
    pub odd_columns: usize,
}

#[derive(Clone, Copy)]
enum Reduction {
    /// Given queens and closed squares break the symmetries.
    None,
    /// Reversing the rows, or the columns, keeps each line's parity. Transposing swaps rows and columns.
    OddBoard,
    /// The half turn and the two transpositions bring any of the four sets to the even rows. A mirror swaps the
    /// colours, and so each set with its complement. Where those have one size they are `twins`, side by side.
    EvenBoard { twins: usize },
}

/// The terms in which white has one number of queens. Its lists of sets are by parity.
pub(super) struct Layer {
    pub rows: [Vec<u32>; 2],
    pub columns: [Vec<u32>; 2],
    reduction: Reduction,
    even_lines: usize,
}

/// The layers of an empty board.
pub(super) fn reduced_layers(n: usize) -> Vec<Layer> {
    if n % 2 == 1 {
        (0..=n / 2).map(|size| Layer::of_odd_board(n, size)).collect()
    } else {
        (0..=n / 4).map(|size| Layer::of_even_board(n, size)).collect()
    }
}

/// The layers of a board with these open squares in each row.
pub(super) fn whole_layers(open: &[u32]) -> Vec<Layer> {
    let n = open.len();
    let is_open = |row: usize, column: usize| open[row] >> column & 1 == 1;
    // Each line of a set needs an open white square, and each other line a black one.
    let sets = |parity: usize, size: usize, is_open: &dyn Fn(usize, usize) -> bool| {
        let has_room =
            |line: usize, color: usize| (0..n).any(|at| (line + at) % 2 == color && is_open(line, at));
        let without_room = |color| -> u32 {
            (0..lines(n, parity)).filter(|i| !has_room(2 * i + parity, color)).map(|i| 1 << i).sum()
        };
        let (never, always) = (without_room(0), without_room(1));
        subsets(lines(n, parity), size).filter(|set| set & never == 0 && set & always == always).collect()
    };
    let layer = |size: usize| {
        let both = |is_open: &dyn Fn(usize, usize) -> bool| {
            [sets(EVEN, size + n % 2, is_open), sets(ODD, size, is_open)]
        };
        let columns = both(&|column, row| is_open(row, column));
        Layer { rows: both(&is_open), columns, reduction: Reduction::None, even_lines: lines(n, EVEN) }
    };
    let layers = (0..=n / 2).map(layer);
    layers.filter(|layer| layer.rows.iter().chain(&layer.columns).all(|sets| !sets.is_empty())).collect()
}

fn subsets(lines: usize, size: usize) -> impl Iterator<Item = u32> {
    (0..1u32 << lines).filter(move |set| set.count_ones() as usize == size)
}

fn reversed(set: u32, lines: usize) -> u32 {
    set.reverse_bits() >> (32 - lines)
}

pub(super) fn complement(set: u32, lines: usize) -> u32 {
    set ^ low_bits(lines) as u32
}

/// Any order would be right. This one, by how far apart the lines left out are, gives the join the least to do.
fn numbered(sets: impl Iterator<Item = u32>, lines: usize) -> Vec<u32> {
    let mut sets: Vec<u32> = sets.collect();
    sets.sort_by_cached_key(|&set| {
        let others = ones(complement(set, lines));
        others.clone().flat_map(|a| others.clone().map(move |b| a.abs_diff(b))).sum::<usize>()
    });
    sets
}

impl Layer {
    fn of_odd_board(n: usize, size: usize) -> Self {
        let even_lines = lines(n, EVEN);
        let even = subsets(even_lines, size + 1).filter(|&set| set <= reversed(set, even_lines));
        let sets = [numbered(even, even_lines), subsets(lines(n, ODD), size).collect()];
        Self { rows: sets.clone(), columns: sets, reduction: Reduction::OddBoard, even_lines }
    }

    fn of_even_board(n: usize, size: usize) -> Self {
        let lines = n / 2;
        let twins = if 2 * size == lines { 2 } else { 1 };
        let firsts = subsets(lines, size).filter(|&set| twins == 1 || set < complement(set, lines));
        let with_twin = |set| [set, complement(set, lines)].into_iter().take(twins);
        let even: Vec<u32> = numbered(firsts, lines).into_iter().flat_map(with_twin).collect();
        // The half turn reads odd lines from the far edge.
        let odd = even.iter().map(|&set| reversed(set, lines)).collect();
        let sets = [even, odd];
        Self {
            rows: sets.clone(),
            columns: sets,
            reduction: Reduction::EvenBoard { twins },
            even_lines: lines,
        }
    }

    /// The sets that serve as the even rows: of two twins, only the first.
    pub(super) fn even_rows(&self) -> Vec<usize> {
        let step = if let Reduction::EvenBoard { twins } = self.reduction { twins } else { 1 };
        (0..self.rows[EVEN].len()).step_by(step).collect()
    }

    /// How many sets of columns of each parity, from the first, are in a term with these even rows.
    pub(super) fn columns_with(&self, even_rows: usize) -> [usize; 2] {
        match self.reduction {
            Reduction::None => [self.columns[EVEN].len(), self.columns[ODD].len()],
            Reduction::OddBoard => [even_rows + 1, self.columns[ODD].len()],
            Reduction::EvenBoard { twins } => [even_rows + twins; 2],
        }
    }

    /// The same for the odd rows.
    pub(super) fn odd_rows_with(&self, even_rows: usize) -> usize {
        match self.reduction {
            Reduction::EvenBoard { twins } => even_rows + twins,
            _ => self.rows[ODD].len(),
        }
    }

    /// The sets of odd columns that change a term's weight. With any before them, it is the same.
    pub(super) fn tied_odd_columns(&self, even_rows: usize) -> Range<usize> {
        match self.reduction {
            Reduction::EvenBoard { twins } => even_rows..even_rows + twins,
            _ => 0..0,
        }
    }

    /// How many terms this one stands for, in [`UNIT`]s: none if it is left out.
    #[inline]
    pub(super) fn weight(&self, term: Term) -> u64 {
        let Term { even_rows, even_columns, odd_rows, odd_columns } = term;
        match self.reduction {
            Reduction::None => UNIT,
            Reduction::OddBoard if even_columns > even_rows => 0,
            Reduction::OddBoard => {
                let has_reversal = |set: u32| set != reversed(set, self.even_lines);
                let doublings = u32::from(has_reversal(self.rows[EVEN][even_rows]))
                    + u32::from(has_reversal(self.columns[EVEN][even_columns]))
                    + u32::from(even_columns < even_rows);
                UNIT << doublings
            }
            Reduction::EvenBoard { twins } => {
                let others = [even_columns, odd_rows, odd_columns];
                if others.iter().any(|&set| set >= even_rows + twins) {
                    return 0;
                }
                // Each set that ties for the highest number brings the term here once more.
                let ties = others.iter().filter(|&&set| set >= even_rows).count();
                [8 * UNIT, 8 * UNIT / 2, 8 * UNIT / 3, 8 * UNIT / 4][ties]
            }
        }
    }
}
