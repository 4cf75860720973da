//! Min-conflicts over partial boards: a queen takes a square that few others attack, and those leave the board.

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use crate::attacks::{EMPTY, knights};
use crate::residue::Partial;
use crate::stop::{Stop, Stopped};
use crate::{Question, Square, Variant};

/// The most squares of a row or column that one move weighs.
const SAMPLE: usize = 1024;
/// The squares to look at, since the board was last at its fullest, before giving up: about a second's worth.
const PATIENCE: usize = 20_000_000;

struct Walk<'a> {
    /// Only the given queens.
    given: Partial<'a>,
    board: Vec<u32>,
    /// For each column, sum and difference, one more than the row of the movable queen on it, or zero.
    holders: [Vec<u32>; 3],
}

impl Walk<'_> {
    fn lines_through(&self, square: Square) -> [usize; 3] {
        self.given.question.variant.lines_through(self.board.len(), square)
    }

    fn set(&mut self, queen: Square, is_there: bool) {
        self.board[queen.row as usize] = if is_there { queen.column } else { EMPTY };
        for (kind, line) in self.lines_through(queen).into_iter().enumerate() {
            self.holders[kind][line] = if is_there { queen.row + 1 } else { 0 };
        }
    }

    /// The rows of the queens that attack a square that the given ones leave open.
    fn attackers(&self, square: Square) -> SmallVec<[u32; 8]> {
        let lines = self.lines_through(square).into_iter().zip(&self.holders);
        let mut rows: SmallVec<_> =
            lines.filter_map(|(line, holders)| holders[line].checked_sub(1)).collect();
        if self.board[square.row as usize] != EMPTY {
            rows.push(square.row);
        }
        if self.given.question.variant == Variant::Superqueens {
            rows.extend(knights(&self.board, square).map(|row| row as u32));
        }
        rows
    }
}

/// Tries to fill the empty rows of `board`.
pub(super) fn finish(
    question: &Question,
    board: Vec<u32>,
    random: &mut Pcg64Mcg,
    stop: Stop,
) -> Result<Option<Vec<u32>>, Stopped> {
    let given = Partial::new(question);
    let (rows, columns) = (given.free_rows(), given.free_columns());
    let mut walk = Walk { given, board, holders: [1, 2, 2].map(|times| vec![0; times * question.n]) };
    for &row in &rows {
        let column = walk.board[row as usize];
        if column != EMPTY {
            walk.set(Square { row, column }, true);
        }
    }
    let mut empty_rows: Vec<_> =
        rows.iter().copied().filter(|&row| walk.board[row as usize] == EMPTY).collect();
    let mut empty_columns: Vec<_> =
        columns.iter().copied().filter(|&c| walk.holders[0][c as usize] == 0).collect();
    let (size, mut last_left, mut looked_at) = (rows.len(), None, 0);
    let (mut missing, mut fewest_missing) = (empty_rows.len(), empty_rows.len());
    while looked_at < PATIENCE {
        stop.check()?;
        // The lists may hold lines that have been filled since.
        let row = pick(&mut empty_rows, random, |row| walk.board[row as usize] == EMPTY);
        let column = pick(&mut empty_columns, random, |column| walk.holders[0][column as usize] == 0);
        let (Some(row), Some(column)) = (row, column) else { break };
        let (along_row, start) = (random.random::<bool>(), random.random_range(0..size as u32) as usize);
        let line = (start..size).chain(0..start).map(|at| match along_row {
            true => Square { row, column: columns[at] },
            false => Square { row: rows[at], column },
        });
        let line = line.inspect(|_| looked_at += 1);
        let open =
            line.filter(|&square| Some(square) != last_left && walk.given.is_open(square)).take(SAMPLE);
        let corner = Some(Square { row, column }).filter(|&square| walk.given.is_open(square));
        let corner = corner.filter(|&square| walk.attackers(square).is_empty());
        let Some(queen) = corner.or_else(|| open.min_by_key(|&square| walk.attackers(square).len())) else {
            last_left = None;
            continue;
        };
        let attackers = walk.attackers(queen);
        // Moves that lose ground are rare, or the board would empty faster than it fills.
        if attackers.len() > 1 && !random.random_ratio(1, 16) {
            continue;
        }
        missing = missing + attackers.len() - 1;
        if missing < fewest_missing {
            (fewest_missing, looked_at) = (missing, 0);
        }
        for row in attackers {
            let leaver = Square { row, column: walk.board[row as usize] };
            walk.set(leaver, false);
            empty_rows.push(leaver.row);
            empty_columns.push(leaver.column);
            last_left = Some(leaver);
        }
        walk.set(queen, true);
    }
    Ok((!walk.board.contains(&EMPTY)).then_some(walk.board))
}

fn pick(lines: &mut Vec<u32>, random: &mut Pcg64Mcg, is_empty: impl Fn(u32) -> bool) -> Option<u32> {
    while !lines.is_empty() {
        let at = random.random_range(0..lines.len() as u32) as usize;
        if is_empty(lines[at]) {
            return Some(lines[at]);
        }
        lines.swap_remove(at);
    }
    None
}
