//! Plain search: its answers, its tree, and what it leaves when it is stopped.

use csp_core::*;
use rand::Rng;

use crate::for_seeds;
use crate::rules::{brute_force, draw_model, queens};

#[test]
fn plain_search_agrees_with_brute_force() {
    for_seeds(100, |random| {
        let (mut model, _) = draw_model(random);
        let (solutions, vars) = (brute_force(&model), model.vars().collect::<Vec<_>>());
        let branchings: [Box<dyn Branching>; 3] = [Binary.into(), Split.into(), DWay::default().into()];
        let branching = branchings[random.random_range(0..3)].clone();
        let solver = |model: &Model| Solver::new(model).branching(branching.clone());
        assert_eq!(solver(&model).solutions().unwrap().collect::<Vec<_>>(), solutions);
        let restarting = solver(&model).restarts(Luby::new(1)).variable_order(RandomOrder);
        assert_eq!(restarting.count().unwrap().count, solutions.len() as u128);
        model.maximize(vars[4]);
        let best = solver(&model).best().unwrap();
        let optimum = solutions.iter().map(|solution| solution.value(vars[4])).max();
        assert_eq!((best.complete, best.objective), (true, optimum));
    });
}

#[test]
fn a_count_that_is_stopped_at_any_node_resumes_from_what_it_left() {
    for_seeds(60, |random| {
        let (mut model, _) = draw_model(random);
        let shown: Vec<_> = model.vars().take(random.random_range(3..=6)).collect();
        let mut expected: Vec<_> =
            brute_force(&model).iter().map(|solution| solution.values(&shown)).collect();
        expected.dedup();
        model.set_outputs(&shown);
        let (mut left, mut total) = (vec![Subproblem::default()], 0);
        for limit in 0.. {
            let part = Solver::new(&model).within(left).node_limit(limit).count().unwrap();
            assert!(part.stats.nodes == limit || part.complete);
            (left, total) = (part.remaining.unwrap(), total + part.count);
            if left.is_empty() {
                break;
            }
        }
        assert_eq!(total, expected.len() as u128);
    });
}

#[test]
fn the_trees_of_eight_queens_are_those_of_the_literature() {
    let solver = Solver::new(&queens(8)).variable_order(InputOrder);
    let by_values = solver.clone().branching(DWay::default());
    let stats = |solver: Solver| solver.count().unwrap().stats;
    let naive = stats(by_values.clone().propagation(Propagation::None));
    assert_eq!(naive.profile, [1, 8, 42, 140, 344, 568, 550, 312, 92]);
    let checking = stats(by_values.clone().propagation(Propagation::ForwardChecking));
    let trees =
        [naive, checking, stats(solver.clone()), stats(solver.variable_order(SmallestDomain::default()))];
    assert_eq!(
        trees.map(|tree| (tree.nodes, tree.failures)),
        [(15_720, 13_664), (1724, 560), (830, 324), (766, 292)]
    );
    assert_eq!(by_values.first().unwrap().stats.dead_ends, 10);
}

#[test]
fn branch_and_bound_skips_what_cannot_improve() {
    let mut model = Model::new();
    let cost = model.int_var(0..=2);
    model.int_vars(30, 0..=1);
    model.maximize(cost);
    let best = Solver::new(&model).variable_order(InputOrder).node_limit(1000).best().unwrap();
    assert_eq!((best.verdict, best.count, best.bound), (Verdict::Optimal, 3, Some(2)));
}

#[test]
fn a_long_run_of_last_branches_loses_no_value() {
    let mut model = Model::new();
    model.int_var(ValueSet::from_ranges([0..=5000, 6000..=6010]));
    model.int_var(0..=1);
    let solver = Solver::new(&model).variable_order(InputOrder);
    for solver in [solver.clone().value_order(MaxValue), solver] {
        assert_eq!(solver.count().unwrap().count, 2 * 5012);
    }
}
