use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::layout::Piece;
use super::{Counter, Layout};
use crate::bits::ones;
use crate::simd::{Kernel, Lanes, Simd, on_every_width};
use crate::stop::Stop;

const KNOWN: [u128; 15] = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200, 73_712, 365_596, 2_279_184];

#[derive(Clone)]
struct Sum<'a>(&'a Layout, std::ops::Range<u64>);

impl Kernel for Sum<'_> {
    type Output = u128;

    fn run<L: Lanes>(self, lanes: L) -> u128 {
        let mut counter = Counter::new(lanes, self.0, Stop::NEVER);
        self.1.map(|number| counter.count(number).unwrap()).sum()
    }
}

#[test]
fn every_width_gives_the_known_counts() {
    for (n, known) in (1..=14).zip(KNOWN) {
        let layout = Layout::new(n);
        assert!(on_every_width(Sum(&layout, 0..layout.len())).iter().all(|&count| count == known), "n = {n}");
    }
}

/// The largest boards are cut this way, but cannot be run whole.
#[test]
fn fixing_a_band_of_rows_changes_no_count() {
    for (n, known) in (1..=11).zip(KNOWN) {
        for free in (n / 2usize).saturating_sub(2)..n / 2 {
            let layout = Layout::with_free_rows(n, free);
            assert_eq!(Simd::best().run(Sum(&layout, 0..layout.len())), known, "n = {n}, {free} free rows");
        }
    }
}

/// Backtracking that shares nothing with the counter: the row with the fewest squares goes next.
fn plain_search(rows: &[(u32, u32)]) -> u128 {
    let Some(&(row, squares)) = rows.iter().min_by_key(|(_, squares)| squares.count_ones()) else { return 1 };
    let below = |column: usize| {
        let (queen, mut rest, mut len) = (1u32 << column, [(0, 0); 24], 0);
        for &(other, squares) in rows.iter().filter(|&&(other, _)| other != row) {
            rest[len] =
                (other, squares & !(queen | queen << other.abs_diff(row) | queen >> other.abs_diff(row)));
            len += 1;
        }
        plain_search(&rest[..len])
    };
    ones(squares).map(below).sum()
}

fn search_piece(layout: &Layout, piece: &Piece) -> u128 {
    let halves = layout.free_rows().into_iter().zip([piece.top_columns, piece.bottom_columns]);
    let rows =
        halves.flat_map(|(rows, columns)| rows.into_iter().map(move |r| (r as u32, piece.open[r] & columns)));
    plain_search(&rows.collect::<Vec<_>>()) * u128::from(piece.weight)
}

/// Checks random pieces until `wanted` of them had solutions.
fn check_pieces(layout: &Layout, seed: u64, wanted: usize, count: impl Fn(Sum) -> Vec<u128>) {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut with_solutions = 0;
    while with_solutions < wanted {
        let number = random.random_range(0..layout.len());
        let Some(piece) = layout.piece(number) else { continue };
        let expected = search_piece(layout, &piece);
        assert!(
            count(Sum(layout, number..number + 1)).iter().all(|&count| count == expected),
            "piece {number}"
        );
        with_solutions += usize::from(expected > 0);
    }
}

#[test]
fn small_pieces_of_large_boards_match_plain_search() {
    for n in 20..=32 {
        // As few free rows as leave the number of pieces within 64 bits.
        let layout = Layout::with_free_rows(n, if n < 30 { n / 2 - 4 } else { 12 }.max(8));
        check_pieces(&layout, n as u64, 1, |sum| {
            if n < 28 { on_every_width(sum) } else { vec![Simd::best().run(sum)] }
        });
    }
}

#[test]
#[ignore = "takes minutes"]
fn slow_real_pieces_of_large_boards_match_plain_search() {
    for n in 20..=32 {
        check_pieces(&Layout::new(n), 100 + n as u64, 1, |sum| on_every_width(sum));
    }
}
