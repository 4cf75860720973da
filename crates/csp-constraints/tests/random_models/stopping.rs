//! Stops every kind of search at every point where it looks at its limits. Whatever it then says must be true.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use csp_constraints::*;
use csp_core::workers::*;
use csp_core::*;

use crate::generator::Generator;

/// Calls `check` with a solver that is cancelled at its first look, then at its second, and so on until one ends by
/// itself. Past `exact` looks, the steps grow.
fn at_every_look(solver: &Solver, exact: u64, check: impl Fn(&Solver)) {
    let mut allowed = 0;
    loop {
        let looks = Arc::new(AtomicU64::new(0));
        let counted = looks.clone();
        let cancel = Cancel::when(move || counted.fetch_add(1, Ordering::Relaxed) >= allowed);
        check(&solver.clone().audit(true).cancel_on(cancel));
        if looks.load(Ordering::Relaxed) <= allowed {
            return;
        }
        allowed += 1 + allowed / exact * (allowed / 8);
    }
}

fn assert_true_of_optimum(outcome: &Outcome, model: &Model, optimum: Option<i64>) {
    let objective = model.objective().unwrap();
    let sign = if objective.cost() == objective.var() { 1 } else { -1 };
    assert!(outcome.solution.as_ref().is_none_or(|solution| model.accepts(solution)));
    assert!(outcome.bound.zip(optimum).is_none_or(|(bound, optimum)| sign * bound <= optimum));
    assert_eq!(outcome.complete, outcome.stop.is_none());
    if outcome.complete {
        assert_eq!(outcome.objective.map(|value| sign * value), optimum);
    }
}

/// Its learning engines have variables of their own, made late in the assembly, and share clauses about them.
fn job_shop() -> Model {
    let mut model = Model::new();
    let durations = [[3, 2, 2], [2, 1, 4], [4, 3, 1]];
    let (starts, end) = ([(); 3].map(|()| model.int_vars(3, 0..=30)), model.int_var(0..=30));
    for job in 0..3 {
        for step in 0..3 {
            let next = starts[job].get(step + 1).unwrap_or(&end);
            model.post((starts[job][step] + durations[job][step]).no_more_than(next));
        }
    }
    for machine in 0..3 {
        let steps = [0, 1, 2].map(|job| (job, (machine + job * job) % 3));
        model.post(disjunctive(
            steps.map(|(job, step)| starts[job][step]),
            steps.map(|(job, step)| durations[job][step]),
        ));
    }
    model.minimize(end);
    model
}

#[test]
fn each_worker_can_be_stopped_anywhere() {
    let model = job_shop();
    let optimum = Solver::new(&model).method(Method::Plain).best().unwrap().objective;
    let mut local = Local::default();
    local.moves = 10;
    let lists: [Vec<Box<dyn Worker>>; 7] = [
        vec![Plain::default().into()],
        vec![Learning::default().into()],
        vec![Neighborhoods::default().into()],
        vec![local.into()],
        vec![LinearRelaxation::default().into()],
        vec![Cores::default().into()],
        usual(&model, false),
    ];
    for (workers, threads) in lists.iter().flat_map(|workers| [(workers, 1), (workers, 3)]) {
        let solver = Solver::new(&model).workers(workers.clone()).threads(threads);
        at_every_look(&solver, 300, |solver| {
            assert_true_of_optimum(&solver.best().unwrap(), &model, optimum)
        });
    }
}

#[test]
fn a_search_of_any_model_can_be_stopped_anywhere() {
    for seed in 0..std::env::var("CSP_ROUNDS").map_or(30, |text| text.parse().unwrap()) {
        let mut generator = Generator::new(seed);
        let (cost, solutions) = generator.finish(25);
        let (model, optimum) =
            (generator.model.clone(), solutions.iter().map(|solution| solution.value(cost)).min());
        at_every_look(&generator.solver(), 40, |solver| {
            assert_true_of_optimum(&solver.best().unwrap(), &model, optimum)
        });
        at_every_look(&generator.solver(), 40, |solver| {
            let stopped = solver.count().unwrap();
            let rest =
                stopped.remaining.map(|parts| Solver::new(&model).within(parts).count().unwrap().count);
            match rest.or(stopped.complete.then_some(0)) {
                Some(rest) => assert_eq!(stopped.count + rest, solutions.len() as u128, "seed {seed}"),
                None => assert!(stopped.count <= solutions.len() as u128, "seed {seed}"),
            }
        });
        at_every_look(&generator.solver(), 40, |solver| {
            let mut optima = solver.optima().unwrap();
            let listed: BTreeSet<_> = optima.by_ref().collect();
            let expected =
                solutions.iter().filter(|solution| Some(solution.value(cost)) == optimum).cloned().collect();
            assert!(listed.iter().all(|solution| model.accepts(solution)), "seed {seed}");
            assert!(!optima.finish().complete || listed == expected, "seed {seed}");
        });
        at_every_look(&Solver::new(&model), 40, |solver| {
            match solver.incremental().unwrap().solve(&[]).unwrap() {
                Answer::Satisfiable(solution) => assert!(model.accepts(&solution)),
                Answer::Unsatisfiable(_) => assert!(solutions.is_empty(), "seed {seed}"),
                Answer::Unknown(_) => {}
            }
        });
    }
}

#[test]
fn a_huge_constraint_is_stopped_while_it_is_built() {
    let mut model = Model::new();
    let (forward, backward) = (model.int_vars(3000, 0..=2999), model.int_vars(3000, 0..=2999));
    model.post(inverse(&forward, &backward));
    let looks = AtomicU64::new(0);
    let solver =
        Solver::new(&model).cancel_on(Cancel::when(move || looks.fetch_add(1, Ordering::Relaxed) >= 10));
    let outcome = solver.count().unwrap();
    assert_eq!((outcome.stop, outcome.stats.propagators), (Some(Stop::Cancelled), 0));
    assert_eq!(outcome.remaining, Some(vec![Subproblem::default()]));
}
