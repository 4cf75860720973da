//! The rules written out again, as plainly as possible, sharing no code with the crate.
#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::BTreeSet;

use nqueens::{Question, Solver, Variant};
use rand::Rng;
use rand::seq::IndexedRandom;

pub type Squares = BTreeSet<(i64, i64)>;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub n: i64,
    pub variant: Variant,
    pub queens: Squares,
    pub blocked: Squares,
    pub sums: BTreeSet<i64>,
    pub differences: BTreeSet<i64>,
    pub up_to_symmetry: bool,
}

pub fn attack(n: i64, variant: Variant, a: (i64, i64), b: (i64, i64)) -> bool {
    let (down, across) = (a.0 - b.0, a.1 - b.1);
    let diagonal = match variant {
        Variant::Toroidal => (down + across) % n == 0 || (down - across) % n == 0,
        _ => down.abs() == across.abs(),
    };
    down == 0 || across == 0 || diagonal || variant == Variant::Superqueens && (down * across).abs() == 2
}

/// The image of some squares after `k % 4` quarter turns, mirrored first if `k >= 4`.
pub fn image(n: i64, k: usize, squares: &Squares) -> Squares {
    let mirror = |(row, column)| (row, if k >= 4 { n - 1 - column } else { column });
    squares
        .iter()
        .map(|&square| (0..k % 4).fold(mirror(square), |(row, column), _| (column, n - 1 - row)))
        .collect()
}

impl Rules {
    pub fn question(&self) -> Question {
        let mut question = Question::new(self.n as usize).unwrap();
        question.set_variant(self.variant).set_up_to_symmetry(self.up_to_symmetry);
        self.queens.iter().for_each(|&(row, column)| _ = question.place(row, column).unwrap());
        self.blocked.iter().for_each(|&(row, column)| _ = question.block(row, column).unwrap());
        self.sums.iter().for_each(|&sum| _ = question.exclude_sum(sum).unwrap());
        self.differences.iter().for_each(|&by| _ = question.exclude_difference(by).unwrap());
        question
    }

    /// A mix of every key, often made symmetric, since chance alone would hardly ever do so.
    pub fn random(random: &mut impl Rng, sizes: std::ops::RangeInclusive<i64>) -> Self {
        let variant = *[Variant::Classic, Variant::Classic, Variant::Toroidal, Variant::Superqueens]
            .choose(random)
            .unwrap();
        let n = match variant {
            Variant::Toroidal if random.random() => *[5, 7, 11].choose(random).unwrap(),
            Variant::Superqueens if random.random() => *sizes.end(),
            _ => random.random_range(sizes),
        };
        let mut rules = Self { n, variant, up_to_symmetry: random.random(), ..Self::default() };
        let group: &[usize] = [
            &[0][..],
            &[0],
            &[0, 2],
            &[0, 4],
            &[0, 6],
            &[0, 5],
            &[0, 7],
            &[0, 1, 2, 3],
            &[0, 2, 4, 6],
            &[0, 2, 5, 7],
        ]
        .choose(random)
        .unwrap();
        let mut squares = |most: i64| -> Squares {
            let count = if random.random() { 0 } else { random.random_range(0..=most) };
            let some = (0..count).map(|_| (random.random_range(0..n), random.random_range(0..n))).collect();
            group.iter().flat_map(|&k| image(n, k, &some)).collect()
        };
        rules.queens = squares(2 / group.len() as i64);
        rules.blocked = squares(n * n / 2 / group.len() as i64);
        rules.sums = squares(1).iter().map(|(row, column)| row + column).collect();
        rules.differences = squares(1).iter().map(|(row, column)| row - column).collect();
        rules
    }

    pub fn allows(&self, (row, column): (i64, i64)) -> bool {
        !self.blocked.contains(&(row, column))
            && !self.sums.contains(&(row + column))
            && !self.differences.contains(&(row - column))
            && self.queens.range((row, 0)..(row + 1, 0)).all(|queen| queen.1 == column)
    }

    /// Quadratic in n.
    pub fn accepts(&self, board: &[u32]) -> bool {
        let queens: Vec<_> = (0..).zip(board.iter().map(|&column| i64::from(column))).collect();
        queens.len() as i64 == self.n
            && queens.iter().enumerate().all(|(row, &queen)| self.fits(&queens[..row], queen))
    }

    fn fits(&self, earlier: &[(i64, i64)], queen: (i64, i64)) -> bool {
        queen.1 < self.n
            && !earlier.iter().any(|&other| attack(self.n, self.variant, other, queen))
            && self.allows(queen)
    }

    /// In lexicographic order.
    pub fn solutions(&self) -> Vec<Vec<u32>> {
        let mut boards = Vec::new();
        self.extend(&mut Vec::new(), &mut boards);
        if self.up_to_symmetry {
            let group: Vec<_> = (0..8).filter(|&k| self.is_kept_by(k)).collect();
            boards.retain(|board| group.iter().all(|&k| image(self.n, k, board) >= *board));
        }
        boards.iter().map(|board| board.iter().map(|queen| queen.1 as u32).collect()).collect()
    }

    fn extend(&self, queens: &mut Vec<(i64, i64)>, boards: &mut Vec<Squares>) {
        if queens.len() as i64 == self.n {
            return boards.push(queens.iter().copied().collect());
        }
        for column in 0..self.n {
            let queen = (queens.len() as i64, column);
            if self.fits(queens, queen) {
                queens.push(queen);
                self.extend(queens, boards);
                queens.pop();
            }
        }
    }

    fn is_kept_by(&self, k: usize) -> bool {
        // Diagonals run one square past the edge, so that a corner's has a direction.
        let line = |sign: i64, value: i64| -> Squares {
            (-3 * self.n..3 * self.n)
                .map(|row| (row, sign * (value - row)))
                .filter(|&square| self.is_near(square))
                .collect()
        };
        let sums = self.sums.iter().map(|&sum| line(1, sum));
        let lines: BTreeSet<_> = sums.chain(self.differences.iter().map(|&by| line(-1, by))).collect();
        image(self.n, k, &self.queens) == self.queens
            && image(self.n, k, &self.blocked) == self.blocked
            && lines.iter().all(|line| lines.contains(&image(self.n, k, line)))
    }

    fn is_near(&self, (row, column): (i64, i64)) -> bool {
        (-1..=self.n).contains(&row) && (-1..=self.n).contains(&column)
    }
}

/// What [`Solver::list`] writes.
pub fn listed(solver: &Solver, n: usize) -> (Vec<Vec<u32>>, nqueens::Outcome) {
    let mut bytes = Vec::new();
    let render =
        |board: &[u32], out: &mut Vec<u8>| out.extend(board.iter().flat_map(|column| column.to_le_bytes()));
    let outcome = solver.list(render, |more| std::io::Write::write_all(&mut bytes, more)).unwrap().unwrap();
    let columns: Vec<_> = bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    (columns.chunks(n).map(<[u32]>::to_vec).collect(), outcome)
}
