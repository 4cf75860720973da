//! Every method but the colour counter, whose boards are too large, against brute force, on random mixes of every key.

mod reference;

use std::collections::BTreeMap;

use nqueens::{Question, Simd, Solver, Variant};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reference::{Rules, listed};

/// Returns the name of the method that counted, if there was anything to count.
fn agrees_with(rules: &Rules, expected: &[Vec<u32>], seed: u64) -> Option<String> {
    let question = rules.question();
    for simd in Simd::available() {
        let solver = Solver::new(&question).simd(simd).unwrap().threads(1 + seed as usize % 3);
        let counted = solver.count().unwrap();
        assert_eq!((counted.count, counted.complete), (expected.len() as u128, true), "{rules:?}");
        let (boards, outcome) = listed(&solver, question.n());
        assert_eq!(boards, expected, "{rules:?}");
        assert_eq!((outcome.count, outcome.complete), (expected.len() as u128, true), "{rules:?}");
    }
    let solver = Solver::new(&question).seed(seed);
    assert_eq!(solver.boards().unwrap().map(Vec::from).collect::<Vec<_>>(), expected, "{rules:?}");
    let first = solver.first();
    assert_eq!(first.refuted, expected.is_empty(), "{rules:?}");
    assert_eq!(
        first.board.map(|board| expected.contains(&board.into())),
        expected.first().map(|_| true),
        "{rules:?}"
    );
    let method = solver.pieces().unwrap().method().to_string();
    expected.first().map(|_| method.split(' ').next().unwrap().to_string())
}

#[test]
fn random_mixes_of_every_key() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut methods = BTreeMap::new();
    for seed in 0..1500 {
        let rules = Rules::random(&mut random, 1..=if seed % 10 == 0 { 11 } else { 8 });
        *methods.entry(agrees_with(&rules, &rules.solutions(), seed)).or_insert(0) += 1;
    }
    for method in ["counter", "vector-search", "line-search"] {
        assert!(methods[&Some(method.to_string())] >= 10, "{methods:?}");
    }
}

/// Eleven queens are taken from a solution.
#[test]
fn crowded_boards_of_every_width() {
    let mut random = Pcg64Mcg::seed_from_u64(2);
    for (seed, n) in (0..).zip([13, 16, 20, 25, 31, 32, 33, 47, 64, 65, 200]) {
        for &variant in Variant::ALL {
            let mut rules = Rules { n, variant, up_to_symmetry: seed % 2 == 0, ..Rules::default() };
            let Some(board) = Solver::new(&rules.question()).seed(seed).first().board else { continue };
            let mut queens: Vec<_> =
                (0..).zip(board.columns().iter().map(|&column| i64::from(column))).collect();
            queens.shuffle(&mut random);
            rules.queens = queens[11..].iter().copied().collect();
            let mut squares: Vec<_> = (0..n * n).map(|at| (at / n, at % n)).collect();
            squares.retain(|&square| {
                rules
                    .queens
                    .iter()
                    .any(|&queen| queen != square && reference::attack(n, variant, queen, square))
            });
            // Blocking what the givens attack changes nothing, and lets brute force finish.
            let pruned = Rules { blocked: squares.into_iter().collect(), ..rules.clone() };
            assert!(agrees_with(&rules, &pruned.solutions(), seed).is_some());
        }
    }
}

/// Past twelve rows a list has prefixes, and threads.
#[test]
fn lists_with_prefixes_keep_their_order() {
    for (&variant, up_to_symmetry) in Variant::ALL.iter().zip([true, false, true]) {
        let mut rules = Rules { n: 13, variant, up_to_symmetry, ..Rules::default() };
        rules.blocked = (0..13).flat_map(|i| [(i, 2), (i, 10)]).filter(|&(row, _)| row < 8).collect();
        rules.queens.insert((2, 6));
        assert_eq!(agrees_with(&rules, &rules.solutions(), 2).unwrap(), "vector-search");
    }
}

/// The first boards of the widest rows, where shifts drop bits off the word.
#[test]
fn the_widest_vector_search_starts_as_brute_force_does() {
    for (n, variant) in
        [(32, Variant::Classic), (32, Variant::Superqueens), (31, Variant::Toroidal), (21, Variant::Classic)]
    {
        let mut rules = Rules { n, variant, ..Rules::default() };
        let board = Solver::new(&rules.question()).first().board.unwrap();
        // Blocked squares, not given queens, so that the board does not count as tight.
        let pinned = 0..n / 2 - 1;
        let others = |row: i64| (0..n).map(move |column| (row, column));
        rules.blocked = pinned.flat_map(others).collect();
        rules.blocked.retain(|&(row, column)| i64::from(board.columns()[row as usize]) != column);
        let question = rules.question();
        let (boards, outcome) = listed(&Solver::new(&question).limit(40), n as usize);
        assert!(matches!(outcome.method, nqueens::Method::VectorSearch(_)), "n = {n}");
        let shared =
            (0..n as usize).take_while(|&row| boards.iter().all(|b| b[row] == boards[0][row])).count();
        rules.queens = (0..shared).map(|row| (row as i64, boards[0][row].into())).collect();
        let expected = rules.solutions();
        assert_eq!(boards, expected[..expected.len().min(40)], "n = {n}");
    }
}

#[test]
fn the_checker_accepts_exactly_the_solutions() {
    let mut random = Pcg64Mcg::seed_from_u64(3);
    let (mut accepted, mut rejected) = (0, 0);
    for _ in 0..400 {
        let rules = Rules::random(&mut random, 4..=10);
        let (question, n) = (rules.question(), rules.n as usize);
        let classic = Question::new(n).unwrap();
        for mut board in Solver::new(&classic).boards().unwrap().take(100).map(Vec::from) {
            match random.random_range(0..8) {
                0 => board.swap(random.random_range(0..n), random.random_range(0..n)),
                1 => board[random.random_range(0..n)] = random.random_range(0..=n as u32),
                2 => _ = board.pop(),
                _ => {}
            }
            let is_valid = rules.accepts(&board);
            assert_eq!(question.check(&board).is_ok(), is_valid, "{board:?} {rules:?}");
            *(if is_valid { &mut accepted } else { &mut rejected }) += 1;
        }
    }
    assert!(accepted > 500 && rejected > 500);
}
