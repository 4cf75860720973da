//! Pólya's solutions of the torus: column = slope × row + offset, modulo n.

use num_integer::gcd;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::stop::{Stop, Stopped};
use crate::{Question, Square};

/// Looks for one that has the given queens and avoids the forbidden squares.
pub(crate) fn lattice(question: &Question, seed: u64, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
    const BOARDS_TO_TRY: usize = 64;
    let (n, mut random) = (question.n as u64, Pcg64Mcg::seed_from_u64(seed));
    let (first_slope, mut tried) = (random.random_range(0..n), 0);
    for slope in (first_slope..n).chain(0..first_slope) {
        if slope % 1024 == 0 {
            stop.check()?;
        }
        let through = |queen: Square| (u64::from(queen.column) + (n - slope) * u64::from(queen.row)) % n;
        let offset = question.queens().next().map_or_else(|| random.random_range(0..n), through);
        // Columns, sums and differences step by these, so none repeats if each is prime to n.
        let is_valid = || [slope, slope + 1, slope + n - 1].iter().all(|&step| gcd(step, n) == 1);
        if question.queens().all(|queen| through(queen) == offset) && is_valid() {
            stop.check()?;
            let queens = (0..n).map(|row| Square::at(row as usize, ((slope * row + offset) % n) as usize));
            if queens.clone().all(|queen| question.allows(queen)) {
                return Ok(Some(queens.map(|queen| queen.column).collect()));
            }
            tried += 1;
            if tried == BOARDS_TO_TRY {
                break;
            }
        }
    }
    Ok(None)
}
