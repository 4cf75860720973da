//! Finds one solution of a large board. It can fail to, but never shows that there is none.
//!
//! After Sosic and Gu: place nearly all the queens greedily, then repair by swaps. Crowded boards go on to
//! [`walk`], and a torus is tried as a [`lattice`].

mod lattice;
mod walk;

pub(crate) use lattice::lattice;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::attacks::{Bits, EMPTY};
use crate::bits::ones;
use crate::residue::Partial;
use crate::stop::{Stop, Stopped};
use crate::{Question, Square, Variant};

/// The given queens must not conflict.
pub(crate) fn solve(question: &Question, seed: u64, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut partial = Partial::new(question);
    if question.variant != Variant::Toroidal {
        let mut empty_rows = Bits::new(question.n);
        (0..question.n).filter(|&row| partial.board[row] == EMPTY).for_each(|row| empty_rows.toggle(row));
        let movable = empty_rows.clone();
        place_greedily(&mut partial, &mut empty_rows, &mut random, stop)?;
        if repair(&mut partial, &movable, &mut random, stop)? {
            return Ok(Some(partial.board));
        }
    }
    walk::finish(question, partial.board, &mut random, stop)
}

/// The numbers below `n` in a random order, without a table: a keyed bijection on the next power of two.
fn shuffled(n: usize, random: &mut Pcg64Mcg) -> impl Iterator<Item = usize> + use<> {
    let (size, keys) = (n.next_power_of_two().max(4) as u32, random.random::<[[u32; 2]; 3]>());
    let round = move |x: u32, [add, times]: [u32; 2]| {
        let x = x.wrapping_add(add).wrapping_mul(times | 1) & (size - 1);
        x ^ x >> (size.ilog2() / 2)
    };
    (0..size).map(move |x| keys.into_iter().fold(x, round) as usize).filter(move |&x| x < n)
}

/// Gives each column, in a random order, the first row where it is safe.
///
/// Columns come in clusters that share cache lines of each bit set, and a batch of clusters is read ahead so that
/// its cache misses overlap. That keeps the time for a queen the same when the sets outgrow the cache.
fn place_greedily(
    partial: &mut Partial,
    empty_rows: &mut Bits,
    random: &mut Pcg64Mcg,
    stop: Stop,
) -> Result<(), Stopped> {
    const BATCH: usize = 16;
    /// A cluster is every `STRIDE`th column of a `RUN`.
    const RUN: usize = 256;
    const STRIDE: usize = 16;
    /// A row that so many columns could not fill is left for the repair.
    const PATIENCE: usize = 4096;
    let n = partial.board.len();
    let mut clusters = shuffled(n.div_ceil(RUN) * STRIDE, random).map(|at| at / STRIDE * RUN + at % STRIDE);
    let (mut start, mut waited, mut batch) = (0, 0, Vec::new());
    loop {
        batch.clear();
        batch.extend(clusters.by_ref().take(BATCH));
        if batch.is_empty() {
            return Ok(());
        }
        let (held, last) = (&partial.held, n - 1);
        let touch = |row: usize, column: usize| held.reach(Square::at(row.min(last), column.min(last)));
        let ahead = |&first: &usize| {
            touch(start, first) | touch(start + RUN, first + RUN) | touch(start + RUN, first)
        };
        std::hint::black_box(batch.iter().map(ahead).fold(false, |a, b| a | b));

        for &first in &batch {
            stop.check()?;
            for column in (first..n.min(first + RUN)).step_by(STRIDE) {
                if partial.held.columns.contains(column) {
                    continue;
                }
                if let Some(queen) = first_safe_square(partial, empty_rows, start, column) {
                    partial.place(queen);
                    empty_rows.toggle(queen.row as usize);
                }
                let before = start;
                start += usize::from(waited == PATIENCE && start < n);
                while start < n && empty_rows.window(start) == 0 {
                    start = n.min(start + 64);
                }
                start += empty_rows.window(start).trailing_zeros() as usize % 64;
                waited = (waited + 1) * usize::from(start == before);
            }
        }
    }
}

/// Tests 64 rows at a time.
#[inline]
fn first_safe_square(
    partial: &Partial,
    empty_rows: &Bits,
    mut start: usize,
    column: usize,
) -> Option<Square> {
    let (n, held) = (partial.board.len(), &partial.held);
    while start < n {
        let attacked = held.sums.window(start + column) | held.differences.window(start + n - column);
        for square in ones(empty_rows.window(start) & !attacked).map(|bit| Square::at(start + bit, column)) {
            if partial.is_open_but_for_lines(square) {
                return Some(square);
            }
        }
        start += 64;
    }
    None
}

/// Fills each empty row and column by trading with a random queen: hers go to the row, and to the column.
fn repair(partial: &mut Partial, movable: &Bits, random: &mut Pcg64Mcg, stop: Stop) -> Result<bool, Stopped> {
    let (n, mut columns) = (partial.board.len(), partial.free_columns());
    let mut tries = 0;
    for row in partial.free_rows() {
        stop.check()?;
        // A row that fails does not use up the next rows' share, unless many do.
        tries = (tries + 2_000).max(20_000);
        loop {
            if tries == 0 {
                return Ok(false);
            }
            tries -= 1;
            let (other, at) =
                (random.random_range(0..n as u32), random.random_range(0..columns.len() as u32));
            if movable.contains(other as usize) && trade(partial, row, columns[at as usize], other) {
                columns.swap_remove(at as usize);
                break;
            }
        }
    }
    Ok(true)
}

fn trade(partial: &mut Partial, row: u32, column: u32, other: u32) -> bool {
    let old = Square { row: other, column: partial.board[other as usize] };
    let (first, second) = (Square { row: other, column }, Square { row, column: old.column });
    if old.column == EMPTY || !partial.is_open(first) {
        return false;
    }
    partial.remove(old);
    partial.place(first);
    let fits = partial.is_open(second);
    if !fits {
        partial.remove(first);
    }
    partial.place(if fits { second } else { old });
    fits
}
