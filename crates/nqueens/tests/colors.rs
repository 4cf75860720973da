//! The colour counter, as a user of the crate sees it. The counts are those of OEIS A000170 and A002562.

use std::ops::Range;

use nqueens::{Error, Method, Pieces, Question, Simd, Solver};

fn tally(pieces: &Pieces, range: Range<u64>) -> u128 {
    let mut tally = 0;
    assert!(pieces.run([range], |_, more| tally += more));
    tally
}

#[test]
fn a_large_count_is_by_colors_and_checks_itself() {
    for (n, all, classes, half_turns) in [(15, 2_279_184, 285_053, 1240), (16, 14_772_512, 1_846_955, 3000)] {
        for (up_to_symmetry, threads, expected) in [(false, 1, all), (true, 3, classes)] {
            let mut question = Question::new(n).unwrap();
            let outcome =
                Solver::new(question.set_up_to_symmetry(up_to_symmetry)).threads(threads).count().unwrap();
            assert!(matches!(outcome.method, Method::ColorCounter(_)) && outcome.complete);
            let check = outcome.check.unwrap();
            assert_eq!((outcome.count, check.solutions, check.half_turns), (expected, all, half_turns));
        }
    }
}

#[test]
fn the_check_notices_many_a_piece_that_is_lost() {
    let question = Question::new(16).unwrap();
    let pieces = Solver::new(&question).pieces().unwrap();
    let whole = tally(&pieces, 0..pieces.len());
    let is_noticed = |&piece: &u64| {
        matches!(pieces.check(whole - tally(&pieces, piece..piece + 1)), Err(Error::FailedCheck { .. }))
    };
    assert!((0..pieces.len()).step_by(pieces.len() as usize / 20).filter(is_noticed).count() >= 10);
}

#[test]
fn given_queens_and_closed_squares_are_counted_as_a_search_counts_them() {
    let board = |n, change: fn(&mut Question) -> Result<&mut Question, Error>| {
        change(&mut Question::new(n).unwrap()).unwrap().clone()
    };
    for question in [
        board(15, |question| question.block(0, 3)?.block(7, 8)?.exclude_sum(4)),
        board(15, |question| question.set_up_to_symmetry(true).block(7, 7)),
        board(15, |question| question.set_up_to_symmetry(true).block(0, 1)?.block(14, 13)),
        board(15, |question| question.set_up_to_symmetry(true).block(0, 1)?.block(0, 13)),
        board(16, |question| question.place(0, 5)),
    ] {
        let solver = Solver::new(&question);
        let (outcome, search) = (solver.count().unwrap(), solver.pieces_in(1).unwrap());
        assert!(matches!(
            (outcome.method, search.method()),
            (Method::ColorCounter(_), Method::VectorSearch(_))
        ));
        assert_eq!((outcome.count, outcome.check), (search.solutions(tally(&search, 0..search.len())), None));
    }
}

#[test]
fn more_threads_than_there_is_memory_for_are_refused_at_once() {
    let question = Question::new(28).unwrap();
    let solver = Solver::new(&question).threads(1 << 20);
    assert!(matches!(solver.count(), Err(Error::TooLittleMemory { .. })));
    assert_eq!(solver.pieces().unwrap().check_memory(&[]), Ok(()));
}

/// Stored tallies depend on these. If this test must change, so must `Pieces::FORMAT`.
#[test]
fn pieces_of_format_2_keep_their_meaning() {
    let mut completion = Question::new(17).unwrap();
    completion.place(5, 5).unwrap();
    let questions: Vec<_> = (15..=28).map(|n| Question::new(n).unwrap()).chain([completion]).collect();
    let sample = |question: &Question| {
        let pieces = Solver::new(question).pieces().unwrap();
        assert_eq!(pieces.format(), 2);
        let third = pieces.len() / 3;
        (pieces.len(), if question.n() <= 22 { tally(&pieces, third..third + 2) } else { 0 })
    };
    let pinned = [
        (269, 122_316),
        (307, 243_828),
        (981, 597_336),
        (912, 10_188),
        (3118, 4896),
        (6160, 4_908_300),
        (46_816, 0),
        (23_958, 3_195_328_988),
        (109_370, 0),
        (108_930, 0),
        (888_277, 0),
        (876_840, 0),
        (4_463_650, 0),
        (4_443_887, 0),
        (774, 97_332),
    ];
    assert_eq!(questions.iter().map(sample).collect::<Vec<_>>(), pinned);
}

#[test]
#[ignore = "takes a minute"]
fn slow_counts_are_right_on_each_path() {
    for (n, known) in [(17, 95_815_104), (18, 666_090_624), (19, 4_968_057_848), (20, 39_029_188_884)] {
        let question = Question::new(n).unwrap();
        for simd in [Simd::Scalar, Simd::best()].into_iter().skip(usize::from(n == 20)) {
            assert_eq!(
                Solver::new(&question).simd(simd).unwrap().count().unwrap().count,
                known,
                "{n}, {simd}"
            );
        }
    }
}
