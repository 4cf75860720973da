use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::list::List;
use super::parts::Rows;
use super::plan::Batch;
use super::sieve::Sieve;
use super::symmetries::{EVEN, ODD, Term};
use super::table::{Shape, Table};
use super::tree::{Block, SLOTS};
use super::vector::Vector;
use super::{Counter, Plan, SharedTrees, UNIT};
use crate::bits::{low_bits, ones};
use crate::simd::{EightLaneKernel, EightLanes, Simd};
use crate::stop::Stop;

const KNOWN: [u128; 14] = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200, 73_712, 365_596];

fn empty_board(n: usize) -> Vec<u32> {
    vec![low_bits(n) as u32; n]
}

/// The sum of some pieces, and whether a counter wrapped in the last.
#[derive(Clone)]
struct Sum<'a>(&'a Plan, std::ops::Range<u64>);

impl EightLaneKernel for Sum<'_> {
    type Output = (u128, bool);

    fn run<L: EightLanes>(self, lanes: L) -> (u128, bool) {
        let trees = SharedTrees::default();
        let mut counter = Counter::new(lanes, self.0, &trees, Stop::NEVER);
        (self.1.map(|piece| counter.count(piece).unwrap()).sum(), counter.has_wrapped())
    }
}

fn on_each_path<K: EightLaneKernel + Clone>(kernel: K) -> [K::Output; 2] {
    [Simd::Scalar, Simd::best()].map(|simd| simd.run_eight(kernel.clone()))
}

#[test]
fn each_path_gives_the_known_counts() {
    for (n, known) in (1..).zip(KNOWN) {
        let plan = Plan::new(&empty_board(n));
        assert_eq!(
            on_each_path(Sum(&plan, 0..plan.len())),
            [(known * u128::from(UNIT), false); 2],
            "n = {n}"
        );
    }
}

/// Backtracking that shares nothing with the counter. Each row comes with its open squares.
fn plain_search(rows: &[(usize, u32)], columns: u32, sums: u64, differences: u64) -> u128 {
    let Some((&(row, open), later)) = rows.split_first() else { return 1 };
    let attacked = (sums >> row | differences >> (31 - row)) as u32;
    let place = |column: usize| {
        plain_search(
            later,
            columns ^ 1 << column,
            sums | 1 << (row + column),
            differences | 1 << (column + 31 - row),
        )
    };
    ones(open & columns & !attacked).map(place).sum()
}

#[test]
fn boards_with_closed_squares_match_plain_search() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for round in 0..200 {
        let (n, mut open) = (1 + round % 12, empty_board(1 + round % 12));
        for _ in 0..random.random_range(1..=3 * n) {
            open[random.random_range(0..n)] &= !(1 << random.random_range(0..n));
        }
        // A given queen leaves its row one square.
        for _ in 0..round % 5 / 2 {
            open[random.random_range(0..n)] = 1 << random.random_range(0..n);
        }
        let expected = plain_search(&Vec::from_iter(open.iter().copied().enumerate()), u32::MAX, 0, 0);
        let plan = Plan::new(&open);
        let sums = on_each_path(Sum(&plan, 0..plan.len())).map(|(sum, _)| sum);
        assert_eq!(sums, [expected * u128::from(UNIT); 2], "{open:?}");
    }
}

/// Plain backtracking for every half of one colour in some rows, counted by its even and its odd columns.
struct Halves {
    n: usize,
    color: usize,
    /// By parity and set of columns, the place of a listed set that has it as a subset.
    places: [Vec<Option<usize>>; 2],
    counts: Vec<Vec<u32>>,
}

impl Halves {
    fn count(n: usize, color: usize, rows: [u32; 2], columns: [&[u32]; 2]) -> Vec<Vec<u32>> {
        let own =
            |set: u32, parity: usize| if color == 0 { set } else { !set % (1 << ((n + 1 - parity) / 2)) };
        let places = [EVEN, ODD].map(|parity| {
            let mut places = vec![None; 1 << n.div_ceil(2)];
            for (place, set) in columns[parity].iter().map(|&set| own(set, parity)).enumerate() {
                (0..=set)
                    .filter(|subset| subset & set == *subset)
                    .for_each(|subset| places[subset as usize] = Some(place));
            }
            places
        });
        let mut rows: Vec<usize> =
            (0..n).filter(|row| own(rows[row % 2], row % 2) >> (row / 2) & 1 == 1).collect();
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(n));
        let mut halves =
            Self { n, color, places, counts: vec![vec![0; columns[ODD].len()]; columns[EVEN].len()] };
        halves.extend(&rows, [0; 2], 0, 0, 0);
        halves.counts
    }

    fn extend(&mut self, rows: &[usize], sets: [usize; 2], columns: u64, sums: u64, differences: u64) {
        let [Some(even), Some(odd)] = [self.places[EVEN][sets[EVEN]], self.places[ODD][sets[ODD]]] else {
            return;
        };
        let Some((&row, later)) = rows.split_first() else { return self.counts[even][odd] += 1 };
        let squares = (0x5555_5555 << ((row + self.color) % 2)) & low_bits(self.n);
        for column in ones(squares & !(columns | sums >> row | differences >> (31 - row))) {
            let mut sets = sets;
            sets[column % 2] |= 1 << (column / 2);
            let (sums, differences) = (sums | 1 << (row + column), differences | 1 << (column + 31 - row));
            self.extend(later, sets, columns | 1 << column, sums, differences);
        }
    }
}

/// Compares a piece with plain search. Returns whether it had solutions, and a counter that wrapped.
fn check_piece(plan: &Plan, piece: u64) -> bool {
    let (n, batch) = (plan.open.len(), &plan.batches[plan.batch_of(piece)]);
    let (layer, odd_rows) = (&plan.layers[batch.layer], (piece - batch.pieces.start) as usize);
    let mut expected = 0;
    for &even_rows in &batch.even_rows {
        let rows = [layer.rows[EVEN][even_rows], layer.rows[ODD][odd_rows]];
        let columns = layer.columns.each_ref().map(Vec::as_slice);
        let [white, black] = [0, 1].map(|color| Halves::count(n, color, rows, columns));
        for (even_columns, (white, black)) in white.iter().zip(&black).enumerate() {
            for (odd_columns, (&white, &black)) in white.iter().zip(black).enumerate() {
                let weight = layer.weight(Term { even_rows, even_columns, odd_rows, odd_columns });
                expected += u128::from(weight) * u128::from(white) * u128::from(black);
            }
        }
    }
    let [(scalar, _), (best, has_wrapped)] = on_each_path(Sum(plan, piece..piece + 1));
    assert_eq!([scalar, best], [expected; 2], "n = {n}, piece {piece}");
    expected > 0 && has_wrapped
}

#[test]
fn a_few_terms_of_large_boards_match_plain_search() {
    let wraps = [23, 24].map(|n| {
        // The sets with the highest numbers have the most halves.
        let mut plan = Plan::new(&empty_board(n));
        let layer = &mut plan.layers[n / 4];
        layer
            .rows
            .iter_mut()
            .chain(&mut layer.columns)
            .for_each(|sets| *sets = sets.split_off(sets.len() - 6));
        plan.batches = vec![Batch { layer: n / 4, even_rows: vec![2, 4], pieces: 0..6 }];
        (0..6).filter(|&piece| check_piece(&plan, piece)).count()
    });
    assert!(wraps.iter().sum::<usize>() > 0, "{wraps:?}");
}

#[test]
#[ignore = "takes minutes"]
fn slow_random_pieces_of_large_boards_match_plain_search() {
    let wraps = (20..=27).map(|n| {
        let mut plan = Plan::new(&empty_board(n));
        let mut random = Pcg64Mcg::seed_from_u64(n as u64);
        let pieces: Vec<u64> =
            (0..if n < 23 { 4 } else { 1 }).map(|_| random.random_range(0..plan.len())).collect();
        if n > 25 {
            // A whole batch would take the plain search too long.
            plan.batches.iter_mut().for_each(|batch| batch.even_rows = vec![batch.last()]);
        }
        pieces.into_iter().filter(|&piece| check_piece(&plan, piece)).count()
    });
    assert!(wraps.sum::<usize>() > 0);
}

/// No real block has this many halves: every part of the list fits every part of the block.
#[derive(Clone)]
struct Crowd;

impl EightLaneKernel for Crowd {
    type Output = usize;

    fn run<L: EightLanes>(self, lanes: L) -> usize {
        let (open, all) = (empty_board(8), [Vector([u32::MAX; 8]); 2]);
        let (mut list, mut table) = (List::default(), Table::default());
        list.resize(1001, false);
        table.clear(Shape::new(1, 1, 1));
        let block = Block { all, free: vec![all; 16], lines: [0; SLOTS] };
        Sieve::new(lanes).run(&block, &Rows::new(&open, ODD, 0b11, ODD), &list, &mut table, 0..1);
        usize::from(table.counter(0)) + 256 * table.wraps.len()
    }
}

#[test]
fn sums_that_overflow_a_byte_are_exact() {
    assert_eq!(on_each_path(Crowd), [1001 * 4 * SLOTS; 2]);
}
