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

/// Gives each column, in a random order, the first row where it is safe, testing 64 rows at a time.
fn place_greedily(
    partial: &mut Partial,
    empty_rows: &mut Bits,
    random: &mut Pcg64Mcg,
    stop: Stop,
) -> Result<(), Stopped> {
    const BATCH: usize = 256;
    /// A row that so many batches could not fill is left for the repair.
    const PATIENCE: usize = 16;
    let n = partial.board.len();
    // Columns come sixteen at a time from a run of 256, so that they share cache lines in each bit set.
    let cluster = |number: usize| (0..16).map(move |i| number / 16 * 256 + number % 16 + 16 * i);
    let mut columns =
        shuffled(n.next_multiple_of(256) / 16, random).flat_map(cluster).filter(|&column| column < n);
    let mut batch = Vec::with_capacity(BATCH);
    let (mut start, mut waited) = (0, 0);
    loop {
        stop.check()?;
        batch.clear();
        batch.extend(columns.by_ref().take(BATCH));
        if batch.is_empty() {
            return Ok(());
        }
        // Reading ahead lets the batch's cache misses overlap.
        let held = &partial.held;
        let ahead = |&c: &usize| {
            held.columns.window(c) ^ held.sums.window(start + c) ^ held.differences.window(start + n - c)
        };
        std::hint::black_box(batch.iter().map(ahead).fold(0, |a, b| a ^ b));
        batch.retain(|&column| !partial.held.columns.contains(column));
        waited += usize::from(!batch.is_empty());
        for &column in &batch {
            let safe_from = |at: usize| {
                let attacked =
                    partial.held.sums.window(at + column) | partial.held.differences.window(at + n - column);
                ones(empty_rows.window(at) & !attacked).map(move |bit| Square::at(at + bit, column))
            };
            let first_from = |at| safe_from(at).find(|&square| partial.is_open_but_for_lines(square));
            if let Some(queen) = (start..n).step_by(64).find_map(first_from) {
                partial.place(queen);
                empty_rows.toggle(queen.row as usize);
            }
            if waited > PATIENCE {
                start = n.min(start + 1);
                waited = 0;
            }
            let before = start;
            loop {
                let filled = empty_rows.window(start).trailing_zeros() as usize;
                start = n.min(start + filled);
                if filled < 64 || start == n {
                    break;
                }
            }
            waited *= usize::from(start == before);
        }
    }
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
