//! Limits, stopping, pieces, huge boards and bad questions.

mod reference;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use nqueens::{Error, Method, Question, Simd, Solver, Square, Variant, Violation};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reference::{Rules, listed};

fn question(n: usize, variant: Variant, up_to_symmetry: bool) -> Question {
    Question::new(n).unwrap().set_variant(variant).set_up_to_symmetry(up_to_symmetry).clone()
}

#[test]
fn counts_match_the_oeis() {
    let count = |n, variant, classes| Solver::new(&question(n, variant, classes)).count().unwrap().count;
    let unique = [1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45_752];
    let toroidal = [1, 0, 0, 0, 10, 0, 28, 0, 0, 0, 88, 0, 4524, 0];
    let superqueens = [1, 0, 0, 0, 0, 0, 0, 0, 0, 4, 44, 156, 1876, 5180];
    for n in 1..=14 {
        assert_eq!(count(n, Variant::Classic, true), unique[n - 1], "n = {n}");
        assert_eq!(count(n, Variant::Toroidal, false), toroidal[n - 1], "n = {n}");
        assert_eq!(count(n, Variant::Superqueens, false), superqueens[n - 1], "n = {n}");
    }
}

#[test]
fn a_limit_cuts_a_list_and_a_count() {
    let question = Question::new(13).unwrap();
    let all: Vec<Vec<u32>> = nqueens::boards(13).unwrap().take(9000).map(Vec::from).collect();
    for (limit, threads) in [(0, 1), (1, 1), (7, 2), (9000, 3)] {
        let solver = Solver::new(&question).limit(limit).threads(threads);
        let (boards, outcome) = listed(&solver, 13);
        assert_eq!((&boards[..], outcome.count, outcome.complete), (&all[..limit as usize], limit, false));
        assert_eq!(solver.count().map(|outcome| (outcome.count, outcome.complete)), Ok((limit, false)));
    }
    assert!(Solver::new(&question).limit(73_713).count().unwrap().complete);
}

#[test]
fn a_write_error_ends_a_list() {
    let question = Question::new(20).unwrap();
    let result = Solver::new(&question).threads(3).list(|_, out| out.push(0), |_| Err("full"));
    assert_eq!(result, Ok(Err("full")));
}

/// None of these would end by itself.
#[test]
fn every_method_stops_when_told_and_claims_nothing() {
    for (n, variant) in
        [(22, Variant::Classic), (32, Variant::Classic), (31, Variant::Toroidal), (50, Variant::Classic)]
    {
        let (question, asked) = (question(n, variant, false), AtomicUsize::new(0));
        let stop = || asked.fetch_add(1, Relaxed) > 50;
        let solver = Solver::new(&question).threads(2).stop_when(&stop);
        assert!(!solver.count().unwrap().complete);
        asked.store(0, Relaxed);
        assert!(!listed(&solver, n).1.complete);
    }
    let question = Question::new(1_000_000).unwrap();
    let first = Solver::new(&question).stop_when(&|| true).first();
    assert_eq!((first.board, first.refuted), (None, false));
}

#[test]
fn a_count_stopped_again_and_again_resumes_exactly() {
    let mut completion = Question::new(13).unwrap();
    completion.block(3, 4).unwrap();
    let mut by_colors = Question::new(15).unwrap();
    (0..15).for_each(|row| _ = by_colors.block(row, row * 4 % 15).unwrap());
    let classes = [question(13, Variant::Classic, true), question(14, Variant::Superqueens, true)];
    for question in classes.into_iter().chain([completion, by_colors]) {
        let whole = Solver::new(&question).pieces().unwrap();
        let (mut finished, mut tally, asked) = (vec![false; whole.len() as usize], 0, AtomicUsize::new(0));
        for round in 0.. {
            asked.store(0, Relaxed);
            let stop = || asked.fetch_add(1, Relaxed) > 3 << round;
            let simd = Simd::available().nth(round % Simd::available().count()).unwrap();
            let solver = Solver::new(&question).threads(1 + round % 3).simd(simd).unwrap().stop_when(&stop);
            let todo: Vec<_> =
                (0..whole.len()).filter(|&i| !finished[i as usize]).map(|i| i..i + 1).collect();
            let done = |numbers: std::ops::Range<u64>, more| {
                numbers.for_each(|i| assert!(!std::mem::replace(&mut finished[i as usize], true)));
                tally += more;
            };
            if solver.pieces().unwrap().run(todo, done) {
                assert!(round > 0);
                break;
            }
        }
        assert_eq!(whole.solutions(tally), listed(&Solver::new(&question), question.n()).1.count);
    }
}

#[test]
fn large_boards_are_valid_and_differ_by_seed() {
    for (n, variant) in
        [65, 97, 1001, 2003].into_iter().flat_map(|n| Variant::ALL.iter().map(move |&v| (n, v)))
    {
        let rules = Rules { n, variant, ..Rules::default() };
        let question = rules.question();
        let board = |seed| Solver::new(&question).seed(seed).first().board.unwrap();
        assert!((0..3).all(|seed| rules.accepts(board(seed).columns())), "{rules:?}");
        assert_eq!(board(1), board(1));
        assert_ne!(board(1), board(2));
    }
}

#[test]
fn large_completions_keep_every_rule() {
    let mut random = Pcg64Mcg::seed_from_u64(4);
    for (n, given, blocked) in
        [(100, 0.2, 0.3), (300, 0.5, 0.1), (1000, 0.7, 0.0), (500, 0.0, 0.8), (2000, 0.85, 0.0)]
    {
        for variant in [Variant::Classic, Variant::Superqueens] {
            let mut rules = Rules { n, variant, up_to_symmetry: true, ..Rules::default() };
            let hidden = Solver::new(&rules.question()).seed(99).first().board.unwrap();
            let queens: reference::Squares =
                (0..).zip(hidden.columns().iter().map(|&c| i64::from(c))).collect();
            rules.queens = queens.iter().copied().filter(|_| random.random_bool(given)).collect();
            let squares = (0..n * n)
                .filter(|_| blocked > 0.0 && random.random_bool(blocked))
                .map(|at| (at / n, at % n));
            rules.blocked = squares.filter(|square| !queens.contains(square)).collect();
            rules.sums =
                (n..2 * n - 1).filter(|&sum| queens.iter().all(|q| q.0 + q.1 != sum)).take(5).collect();
            let first = Solver::new(&rules.question()).first();
            assert_eq!(first.method, Method::LocalSearch, "n = {n}");
            assert!(rules.accepts(first.board.unwrap().columns()), "n = {n}");
        }
    }
}

#[test]
fn a_full_board_of_a_million_is_checked() {
    let mut question = Question::new(1_000_000).unwrap();
    let mut columns = Vec::from(Solver::new(&question).first().board.unwrap());
    assert_eq!(question.check(&columns), Ok(()));
    columns[999_999] = columns[0];
    assert!(matches!(question.check(&columns), Err(Violation::Attack(_, Square { row: 999_999, .. }))));
    question.place(0, 5).unwrap().place(999_994, 999_999).unwrap();
    assert!(Solver::new(&question).first().refuted);
}

#[test]
fn given_queens_that_attack_are_named() {
    let conflict = |variant, queens: &[(i64, i64)]| {
        let rules = Rules { n: 7, variant, queens: queens.iter().copied().collect(), ..Rules::default() };
        rules.question().conflict().map(|conflict| conflict.to_string())
    };
    let named = |a: &str, b: &str| Some(format!("the queens at {a} and {b} attack each other"));
    assert_eq!(conflict(Variant::Classic, &[(0, 0), (1, 2), (2, 4), (5, 5)]), named("[0, 0]", "[5, 5]"));
    assert_eq!(conflict(Variant::Classic, &[(3, 1), (3, 6)]), named("[3, 1]", "[3, 6]"));
    assert_eq!(conflict(Variant::Classic, &[(0, 6), (1, 0), (2, 2)]), None);
    assert_eq!(conflict(Variant::Toroidal, &[(0, 6), (1, 0)]), named("[0, 6]", "[1, 0]"));
    assert_eq!(conflict(Variant::Superqueens, &[(0, 0), (1, 5), (2, 1)]), named("[0, 0]", "[2, 1]"));
}

#[test]
fn bad_questions_say_what_is_wrong() {
    assert_eq!(Question::new(0), Err(Error::Size));
    assert_eq!(Question::new(Question::MAX_N + 1), Err(Error::Size));
    let mut question = Question::new(8).unwrap();
    let off = "the square [2, 8] is off the board: rows and columns go from 0 to 7";
    assert_eq!(question.place(2, 8).unwrap_err().to_string(), off);
    assert!(question.block(-1, 0).is_err() && question.block(i64::MIN, i64::MAX).is_err());
    assert!(question.exclude_sum(15).is_err() && question.exclude_sum(14).is_ok());
    assert!(question.exclude_difference(-8).is_err() && question.exclude_difference(-7).is_ok());
    assert!(matches!(nqueens::count(1_000_000), Err(Error::TooLargeToSearch { .. })));
}

#[test]
fn a_drawing_is_read_however_it_is_spaced() {
    let mut expected = Question::new(3).unwrap();
    expected.place(0, 1).unwrap().block(2, 0).unwrap();
    for drawing in [".Q.\n...\nx..", "\r\n  . q .  \r\n\r\n\t. . .\r\n  X . .\r\n\r\n"] {
        assert_eq!(Question::from_drawing(drawing), Ok(expected.clone()));
    }
    for (drawing, at, says) in [("", 0, "empty"), ("..\n ...\n", 4, "row 1 is 3 wide"), ("..\n.♜", 4, "'♜'")]
    {
        let Err(Error::Drawing { offset, message }) = Question::from_drawing(drawing) else {
            panic!("{drawing:?}")
        };
        assert!(offset == at && message.contains(says), "{offset}: {message}");
    }
}

/// Stored tallies depend on these.
#[test]
fn pieces_of_format_1_keep_their_meaning() {
    let mut completion = Question::new(14).unwrap();
    completion.place(5, 5).unwrap();
    let mut crowded = Question::new(16).unwrap();
    (0..256).filter(|at| at * at % 23 < 9).for_each(|at| _ = crowded.block(at / 16, at % 16).unwrap());
    let classic = |n| question(n, Variant::Classic, false);
    let questions = [
        classic(12),
        classic(13),
        classic(27),
        question(12, Variant::Classic, true),
        question(13, Variant::Toroidal, false),
        question(15, Variant::Superqueens, false),
        completion,
        crowded,
    ];
    let sample = |question: &Question| {
        let pieces = Solver::new(question).pieces_in(1).unwrap();
        assert_eq!(pieces.format(), 1);
        let (start, mut tally) = (pieces.len() / 3, 0);
        let length = if question.n() < 20 { pieces.len() / 2 } else { 2 };
        pieces.run(std::iter::once(start..start + length), |_, more| tally += more);
        (pieces.len(), tally)
    };
    let pinned = [
        (924, 8554),
        (3234, 55_832),
        (12_303_909_800, 18_953_928),
        (936, 8934),
        (7, 2262),
        (120, 20_166),
        (121, 13_297),
        (30, 26),
    ];
    assert_eq!(questions.each_ref().map(sample), pinned);
}
