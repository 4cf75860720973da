//! `kind = "random-queens"`.

use nqueens::Question;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::{NQueens, Queens};
use crate::kinds::random::{generator, within};
use crate::{Error, Input, Kind, Report, Run};

/// Gent, Jefferson and Nightingale, 2017.
pub(crate) struct QueensCompletion;

#[derive(Deserialize)]
pub(crate) struct CompletionKeys {
    n: usize,
    placed: usize,
    seed: Option<u64>,
}

/// Each queen goes on a free square of a random row. `None` if the squares run out.
fn scatter_queens(n: usize, count: usize, random: &mut Pcg64Mcg) -> Option<Vec<(usize, usize)>> {
    let (mut rows, mut queens, mut is_taken) = ((0..n).collect::<Vec<_>>(), Vec::new(), vec![false; 5 * n]);
    let lines = |row: usize, column: usize| [column, n + row + column, 4 * n + row - column];
    rows.shuffle(random);
    while queens.len() < count {
        let row = rows.pop()?;
        let free: Vec<_> =
            (0..n).filter(|&column| lines(row, column).iter().all(|&line| !is_taken[line])).collect();
        if let Some(&column) = free.choose(random) {
            lines(row, column).iter().for_each(|&line| is_taken[line] = true);
            queens.push((row, column));
        }
    }
    Some(queens)
}

impl Kind for QueensCompletion {
    const NAME: &str = "random-queens";
    const SUMMARY: &str = "N-Queens with some queens placed at random, no two attacking each other";
    type Keys = CompletionKeys;
    type Puzzle = Queens;

    fn read(&self, keys: CompletionKeys, input: &Input) -> Result<Queens, Error> {
        let (n, mut random) = (within(input, "n", keys.n, 1..=5000)?, generator(keys.seed, input));
        let placed = within(input, "placed", keys.placed, 0..=n)?;
        let tries = (200_000_000 / (n * n)).min(100_000);
        let queens = (0..tries).find_map(|_| scatter_queens(n, placed, &mut random)).ok_or_else(|| {
            input.error(
                "problem.placed",
                format!("{tries} tries found no room for {placed} queens; place fewer"),
            )
        })?;
        let mut question = Question::new(n).map_err(Error::input)?;
        for (row, column) in queens {
            question.place(row as i64, column as i64).map_err(Error::input)?;
        }
        Ok(question.into())
    }

    fn answer(&self, puzzle: &Queens, run: &mut Run) -> Result<Option<Report>, Error> {
        NQueens.answer(puzzle, run)
    }
}
