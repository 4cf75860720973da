//! The row model on the generic engine: published search trees, and agreement with everything else.

mod reference;

use csp_core::{
    Binary, Branching, CheapestFirst, DWay, DomWdeg, Fifo, InputOrder, MaxValue, MiddleValue, MinValue,
    Propagation, QueueOrder, RandomOrder, RandomValue, SmallestDomain, Solver, Split, ValueOrder,
    VariableOrder,
};
use nqueens::{Error, Form, Method, Question, RowModel};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reference::{Rules, listed};

const KNOWN: [u128; 12] = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200];
const LEVELS: [Propagation; 6] = [
    Propagation::None,
    Propagation::ForwardChecking,
    Propagation::Value,
    Propagation::Bounds,
    Propagation::Domain,
    Propagation::Singleton,
];

fn solver(n: usize, form: Form) -> Solver {
    Solver::new(&RowModel::new(&Question::new(n).unwrap(), form).unwrap().model)
}

fn order(name: &str) -> Box<dyn VariableOrder> {
    match name {
        "input" => InputOrder.into(),
        "dom" => SmallestDomain::default().into(),
        "dom-wdeg" => DomWdeg::default().into(),
        _ => RandomOrder.into(),
    }
}

fn branching(name: &str) -> Box<dyn Branching> {
    match name {
        "binary" => Binary.into(),
        "d-way" => DWay::default().into(),
        _ => Split.into(),
    }
}

#[test]
fn the_trees_of_eight_queens_are_those_of_the_literature() {
    let trees = [
        ("input", "d-way", Propagation::None, 15_720, 13_664),
        ("input", "d-way", Propagation::ForwardChecking, 1724, 560),
        ("dom", "d-way", Propagation::ForwardChecking, 1360, 292),
        ("input", "binary", Propagation::Value, 830, 324),
        ("dom", "binary", Propagation::Value, 766, 292),
    ];
    for &form in Form::ALL {
        for (variables, branches, level, nodes, failures) in trees {
            let solver = solver(8, form).variable_order(order(variables)).branching(branching(branches));
            let stats = solver.propagation(level).count().unwrap().stats;
            assert_eq!(
                (stats.nodes, stats.failures),
                (nodes, failures),
                "{form:?} {variables} {branches} {level:?}"
            );
            if matches!(level, Propagation::None) {
                assert_eq!(stats.profile, [1, 8, 42, 140, 344, 568, 550, 312, 92], "Knuth's profile");
            }
        }
    }
}

#[test]
fn first_boards_cost_the_dead_ends_of_the_eclipse_tutorial() {
    for &form in Form::ALL {
        for (variables, dead_ends) in [("input", [10, 15, 103, 542]), ("dom", [10, 16, 11, 3])] {
            let found = [8, 12, 14, 16].map(|n| {
                let solver = solver(n, form).variable_order(order(variables)).branching(DWay::default());
                solver.propagation(Propagation::Value).first().unwrap().stats.dead_ends
            });
            assert_eq!(found, dead_ends, "{form:?} {variables}");
        }
    }
}

#[test]
fn generic_counts_match_the_oeis() {
    for (n, known) in (1..).zip(KNOWN) {
        for (&form, threads) in Form::ALL.iter().flat_map(|form| [(form, 1), (form, 3)]) {
            assert_eq!(solver(n, form).threads(threads).count().unwrap().count, known, "n = {n}, {form:?}");
        }
    }
}

fn check_every_combination(form: Form, largest: usize) {
    let values: [Box<dyn ValueOrder>; 4] =
        [MinValue.into(), MaxValue.into(), MiddleValue.into(), RandomValue.into()];
    let queues: [Box<dyn QueueOrder>; 2] = [CheapestFirst::default().into(), Fifo::default().into()];
    for (n, known) in (1..=largest).zip(KNOWN) {
        let mut solvers = vec![solver(n, form)];
        let mut vary = |options: usize, set: &dyn Fn(Solver, usize) -> Solver| {
            solvers =
                solvers.iter().flat_map(|solver| (0..options).map(|i| set(solver.clone(), i))).collect();
        };
        vary(4, &|solver, i| solver.variable_order(order(["input", "dom", "dom-wdeg", "random"][i])));
        vary(4, &|solver, i| solver.value_order(values[i].clone()));
        vary(3, &|solver, i| solver.branching(branching(["binary", "d-way", "split"][i])));
        // The two weakest levels have no queue.
        vary(10, &|solver, i| match i.checked_sub(2) {
            None => solver.propagation(LEVELS[i]),
            Some(i) => solver.propagation(LEVELS[2 + i / 2]).queue(queues[i % 2].clone()),
        });
        for (combination, solver) in solvers.iter().enumerate() {
            assert_eq!(solver.count().unwrap().count, known, "n = {n}, combination {combination}");
        }
    }
}

#[test]
fn every_combination_of_heuristics_counts_right_with_all_different() {
    check_every_combination(Form::AllDifferent, 8);
}

#[test]
fn every_combination_of_heuristics_counts_right_with_pairs() {
    check_every_combination(Form::Pairs, 6);
}

#[test]
#[ignore = "takes a quarter of a minute"]
fn every_combination_of_heuristics_counts_eight_queens_with_pairs() {
    check_every_combination(Form::Pairs, 8);
}

#[test]
fn the_model_agrees_with_brute_force_and_the_dedicated_methods_on_every_key() {
    let mut random = Pcg64Mcg::seed_from_u64(6);
    for round in 0..600 {
        let rules = Rules::random(&mut random, 1..=if round % 20 == 0 { 10 } else { 7 });
        let (question, expected) = (rules.question(), rules.solutions());
        assert_eq!(listed(&nqueens::Solver::new(&question), question.n()).0, expected, "{rules:?}");
        for &form in Form::ALL {
            let rows = RowModel::new(&question, form).unwrap();
            let solver = Solver::new(&rows.model)
                .propagation(LEVELS[random.random_range(if rules.n > 7 { 1..3 } else { 0..6 })]);
            let boards: Vec<Vec<u32>> =
                solver.solutions().unwrap().map(|solution| rows.board(&solution).into()).collect();
            assert_eq!(boards, expected, "{form:?} {rules:?}");
            if rules.n <= 7 {
                let learned = Solver::new(&rows.model).learning(true).count().unwrap().count;
                assert_eq!(learned, expected.len() as u128, "{form:?} {rules:?}");
            }
        }
    }
}

/// A board of 70 with a solution's squares open, and a few more that let pairs of its queens trade columns.
fn sparse_board() -> Rules {
    let mut rules = Rules { n: 70, ..Rules::default() };
    let mut board = Vec::from(nqueens::Solver::new(&rules.question()).first().board.unwrap());
    let mut open: reference::Squares = (0..).zip(board.iter().map(|&column| column.into())).collect();
    for (a, b) in (0..70).flat_map(|a| (0..a).map(move |b| (a, b))) {
        board.swap(a, b);
        if open.len() < 80 && rules.accepts(&board) {
            open.extend([(a as i64, board[a].into()), (b as i64, board[b].into())]);
        }
        board.swap(a, b);
    }
    rules.blocked = (0..4900).map(|at| (at / 70, at % 70)).filter(|square| !open.contains(square)).collect();
    rules
}

#[test]
fn the_generic_engine_takes_the_boards_that_are_too_large_for_the_rest() {
    let rules = sparse_board();
    let (question, expected) = (rules.question(), rules.solutions());
    let solver = nqueens::Solver::new(&question);
    let (boards, outcome) = listed(&solver, 70);
    assert!(expected.len() > 1 && outcome.complete && !outcome.is_out_of_order);
    assert_eq!((boards, outcome.method), (expected.clone(), Method::Generic));
    assert_eq!(solver.count().unwrap().count, expected.len() as u128);
}

#[test]
fn only_a_complete_method_says_that_a_large_board_has_no_solution() {
    // Three rows share two columns.
    let blocked = (0..3).flat_map(|row| (0..70).map(move |column| (row, column)));
    let rules = Rules {
        n: 70,
        blocked: blocked.filter(|&(_, column)| column % 40 != 5).collect(),
        ..Rules::default()
    };
    let first = nqueens::Solver::new(&rules.question()).first();
    assert_eq!((first.board, first.refuted, first.method), (None, true, Method::Generic));

    let mut question = Question::new(20_000).unwrap();
    (1..20_000).for_each(|column| _ = question.block(0, column).unwrap().block(7, column).unwrap());
    let first = nqueens::Solver::new(&question).first();
    assert_eq!((first.board, first.refuted, first.method), (None, false, Method::LocalSearch));
    let first = nqueens::Solver::new(question.block(0, 0).unwrap()).first();
    assert_eq!((first.refuted, first.method), (true, Method::Inspection));
}

#[test]
fn a_few_boards_of_a_large_size_can_be_listed_and_counted() {
    let rules = Rules { n: 100, up_to_symmetry: true, ..Rules::default() };
    let question = rules.question();
    let solver = nqueens::Solver::new(&question).limit(600);
    let (boards, outcome) = listed(&solver, 100);
    assert!(outcome.is_out_of_order && !outcome.complete && boards.iter().all(|board| rules.accepts(board)));
    assert_eq!(boards.iter().collect::<std::collections::BTreeSet<_>>().len(), 600);
    assert_eq!(solver.count().unwrap().count, 600);
}

#[test]
fn a_board_too_large_to_model_is_refused() {
    let refused = RowModel::new(&Question::new(1001).unwrap(), Form::Pairs).unwrap_err();
    assert_eq!(refused, Error::TooLargeToModel { n: 1001, form: Form::Pairs });
}
