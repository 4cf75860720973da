//! The inverse of the basis, as a product of matrices that each differ from the identity in one column.
//!
//! First come the two triangles of an LU factorisation, and then one more factor for each pivot since.

use crate::Entry;

/// Nothing smaller is kept as an entry.
const NEGLIGIBLE: f64 = 1e-13;
/// A column whose entries are all below this depends on the earlier ones.
const SINGULAR: f64 = 1e-9;
/// A pivot is at least this share of the largest entry that its column offers.
const PIVOT_THRESHOLD: f64 = 0.1;
const MOST_UPDATES: usize = 100;

/// Divides the value at `row` by `pivot`, and takes that many times each entry from the entry's own row.
#[derive(Clone, Debug)]
struct Factor {
    row: u32,
    pivot: f64,
    entries: std::ops::Range<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Factors {
    factors: Vec<Factor>,
    entries: Vec<Entry>,
    updates: usize,
    /// The entries right after the factorisation.
    fresh_entries: usize,
    is_doubted: bool,
}

impl Factor {
    fn of<'a>(&self, entries: &'a [Entry]) -> &'a [Entry] {
        &entries[self.entries.start as usize..self.entries.end as usize]
    }
}

impl Factors {
    /// Factorises the square matrix with these columns. Returns, by row, the column whose pivot lies there, and the
    /// work. Where some columns depend on others, rows are left with none, and a unit column stands in.
    pub(crate) fn factorize(&mut self, columns: &[&[Entry]]) -> (Vec<Option<usize>>, u64) {
        *self = Self { entries: std::mem::take(&mut self.entries), ..Self::default() };
        self.entries.clear();
        let (order, row_counts) = pivot_order(columns);
        let (mut column_at, mut upper) = (vec![None; columns.len()], Vec::new());
        let (mut dense, mut touched) = (vec![0.0; columns.len()], Vec::<u32>::new());
        let (mut work, mut first_of_nucleus) = (20 * columns.len() as u64, None);
        for (column, planned_row) in order {
            touched.clear();
            for &(row, value) in columns[column] {
                dense[row as usize] = value;
                touched.push(row);
            }
            // A singleton has no entry in the pivot row of an earlier factor of the lower triangle.
            if planned_row.is_none() {
                let earlier = &self.factors[*first_of_nucleus.get_or_insert(self.factors.len())..];
                work += earlier.len() as u64 + self.eliminate(earlier, &mut dense, &mut touched);
            }
            let entries: Vec<Entry> = touched
                .iter()
                .map(|&row| (row, std::mem::take(&mut dense[row as usize])))
                .filter(|entry| entry.1.abs() > NEGLIGIBLE)
                .collect();
            work += 12 * entries.len() as u64;
            let open = || entries.iter().copied().filter(|entry| column_at[entry.0 as usize].is_none());
            let least =
                SINGULAR.max(PIVOT_THRESHOLD * open().fold(0.0, |largest, entry| entry.1.abs().max(largest)));
            let chosen = match planned_row {
                Some(row) => open().find(|entry| entry.0 == row && entry.1.abs() > SINGULAR),
                None => open()
                    .filter(|entry| entry.1.abs() >= least)
                    .min_by_key(|entry| row_counts[entry.0 as usize]),
            };
            let Some((row, pivot)) = chosen else { continue };
            let below = open().filter(|entry| entry.0 != row).map(|(other, value)| (other, value / pivot));
            let lower = self.factor(row, 1.0, below);
            self.factors.extend(lower);
            upper.extend(self.factor(
                row,
                pivot,
                entries.iter().copied().filter(|entry| column_at[entry.0 as usize].is_some()),
            ));
            column_at[row as usize] = Some(column);
        }
        self.factors.extend(upper.into_iter().rev());
        self.fresh_entries = self.entries.len();
        (column_at, work)
    }

    /// Applies factors of the lower triangle to a column, and notes each row that it may have filled.
    fn eliminate(&self, factors: &[Factor], dense: &mut [f64], touched: &mut Vec<u32>) -> u64 {
        let mut work = 0;
        for factor in factors {
            let times = dense[factor.row as usize];
            for &(row, value) in if times == 0.0 { &[] } else { factor.of(&self.entries) } {
                if dense[row as usize] == 0.0 {
                    touched.push(row);
                }
                dense[row as usize] -= times * value;
                work += 2;
            }
        }
        work
    }

    /// Stores a factor's entries, unless it is the identity.
    fn factor(&mut self, row: u32, pivot: f64, entries: impl Iterator<Item = Entry>) -> Option<Factor> {
        let start = self.entries.len() as u32;
        self.entries.extend(entries);
        let entries = start..self.entries.len() as u32;
        (pivot != 1.0 || !entries.is_empty()).then_some(Factor { row, pivot, entries })
    }

    /// Replaces the basis's column at `position` by the one that [`solve`](Self::solve) has turned into `solved`.
    pub(crate) fn update(&mut self, position: usize, solved: &[f64]) {
        let entries = (0..)
            .zip(solved.iter().copied())
            .filter(|&(row, value)| value.abs() > NEGLIGIBLE && row as usize != position);
        let factor = self.factor(position as u32, solved[position], entries);
        self.factors.extend(factor);
        self.updates += 1;
    }

    /// Whether it is time to factorise afresh, for speed or for accuracy.
    pub(crate) fn is_worn(&self) -> bool {
        self.is_doubted
            || self.updates >= MOST_UPDATES
            || self.updates > 20 && self.entries.len() > 8 * self.fresh_entries + 2000
    }

    /// Notes that rounding errors have shown. Returns whether a fresh factorisation could help.
    pub(crate) fn doubt(&mut self) -> bool {
        self.is_doubted = self.updates > 0;
        self.is_doubted
    }

    /// Multiplies a column by the inverse, and returns the work.
    pub(crate) fn solve(&self, column: &mut [f64]) -> u64 {
        let mut work = self.factors.len();
        for factor in &self.factors {
            let value = &mut column[factor.row as usize];
            if value.abs() > NEGLIGIBLE {
                *value /= factor.pivot;
                let (times, entries) = (*value, factor.of(&self.entries));
                entries.iter().for_each(|&(row, entry)| column[row as usize] -= times * entry);
                work += 4 + entries.len();
            }
        }
        work as u64
    }

    /// Multiplies a row by the inverse, and returns the work.
    pub(crate) fn solve_transposed(&self, row: &mut [f64]) -> u64 {
        for factor in self.factors.iter().rev() {
            let taken: f64 =
                factor.of(&self.entries).iter().map(|&(other, entry)| row[other as usize] * entry).sum();
            let value = &mut row[factor.row as usize];
            *value = (*value - taken) / factor.pivot;
        }
        (3 * self.factors.len() + self.entries.len()) as u64
    }
}

/// The order in which to eliminate the columns, and how many of the last ones each row is in.
///
/// Most of a basis is triangular. First come the columns with one entry left, then the rows with one entry left, each
/// with the row of its pivot. What remains, the nucleus, comes shortest first.
fn pivot_order(columns: &[&[Entry]]) -> (Vec<(usize, Option<u32>)>, Vec<u32>) {
    let size = columns.len();
    // The sum of the indices that are left names the last one.
    let (mut row_counts, mut row_sums) = (vec![0u32; size], vec![0usize; size]);
    for (column, entries) in columns.iter().enumerate() {
        for &(row, _) in *entries {
            row_counts[row as usize] += 1;
            row_sums[row as usize] = row_sums[row as usize].wrapping_add(column);
        }
    }
    let mut ends: Vec<usize> = row_counts
        .iter()
        .scan(0, |start, &count| Some(std::mem::replace(start, *start + count as usize)))
        .collect();
    let (starts, mut by_row) = (ends.clone(), vec![0u32; row_counts.iter().sum::<u32>() as usize]);
    for (column, entries) in columns.iter().enumerate() {
        for &(row, _) in *entries {
            by_row[ends[row as usize]] = column as u32;
            ends[row as usize] += 1;
        }
    }
    let mut column_counts: Vec<usize> = columns.iter().map(|entries| entries.len()).collect();
    let (mut order, mut is_row_done, mut is_column_done) =
        (Vec::with_capacity(size), vec![false; size], vec![false; size]);
    let mut ready: Vec<usize> = (0..size).filter(|&column| column_counts[column] == 1).collect();
    while let Some(column) = ready.pop() {
        let Some(&(row, _)) = columns[column].iter().find(|entry| !is_row_done[entry.0 as usize]) else {
            continue;
        };
        (is_row_done[row as usize], is_column_done[column]) = (true, true);
        order.push((column, Some(row)));
        for &other in &by_row[starts[row as usize]..ends[row as usize]] {
            column_counts[other as usize] -= 1;
            ready.extend((column_counts[other as usize] == 1).then_some(other as usize));
        }
    }
    // The columns that are done have no entry in a row that is not.
    ready.extend((0..size).filter(|&row| !is_row_done[row] && row_counts[row] == 1));
    while let Some(row) = ready.pop() {
        if row_counts[row] != 1 {
            continue;
        }
        let column = row_sums[row];
        (is_row_done[row], is_column_done[column]) = (true, true);
        order.push((column, Some(row as u32)));
        for other in columns[column].iter().map(|entry| entry.0 as usize).filter(|&other| !is_row_done[other])
        {
            row_counts[other] -= 1;
            row_sums[other] = row_sums[other].wrapping_sub(column);
            ready.extend((row_counts[other] == 1).then_some(other));
        }
    }
    let mut nucleus: Vec<usize> = (0..size).filter(|&column| !is_column_done[column]).collect();
    nucleus.sort_by_key(|&column| column_counts[column]);
    order.extend(nucleus.into_iter().map(|column| (column, None)));
    (order, row_counts)
}
