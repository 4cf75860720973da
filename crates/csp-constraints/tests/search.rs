//! Searches that are large enough to start threads, take turns, forget clauses and meet limits.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use csp_constraints::{Compare, all_different, divide, remainder};
use csp_core::*;

fn queens(n: i64) -> Model {
    let mut model = Model::new();
    let rows = model.int_vars(n as usize, 0..=n - 1);
    for slope in -1..=1 {
        model.post(all_different(rows.iter().zip(0..).map(|(&queen, row)| queen + slope * row)));
    }
    model
}

/// Marks with all their distances different, as short as can be. `scale` widens the domains.
fn golomb_ruler(marks: usize, scale: i64) -> Model {
    let mut model = Model::new();
    let at = model.int_vars(marks, 0..=scale);
    let mut distances = Vec::new();
    for (later, earlier) in (0..marks).flat_map(|later| (0..later).map(move |earlier| (later, earlier))) {
        distances.push(model.int_var(1..=scale));
        model.post((at[later] - at[earlier]).equal_to(distances[distances.len() - 1]));
    }
    model.post(at[0].equals(0));
    model.post(all_different(distances));
    model.minimize(at[marks - 1]);
    model
}

#[test]
fn threads_search_the_same_tree_in_the_same_order() {
    let solver = Solver::new(&queens(11)).variable_order(SmallestDomain::default());
    let run = |threads| {
        let mut solutions = solver.clone().threads(threads).solutions().unwrap();
        let listed: Vec<Solution> = solutions.by_ref().collect();
        let [listing, counting] = [solutions.finish(), solver.clone().threads(threads).count().unwrap()];
        (
            listed,
            [listing, counting].map(|Outcome { count, stats, .. }| {
                (count, stats.nodes, stats.failures, stats.dead_ends, stats.profile)
            }),
        )
    };
    let alone = run(1);
    assert_eq!(alone.0.len(), 2680);
    assert!(run(2) == alone && run(5) == alone);
}

#[test]
fn a_full_buffer_holds_threads_back_without_losing_order() {
    let mut model = Model::new();
    let digits = model.int_vars(6, 0..=9);
    model.int_vars(20, 0..=0);
    let numbers = Solver::new(&model)
        .threads(4)
        .solutions()
        .unwrap()
        .map(|solution| solution.values(&digits).iter().fold(0, |number, digit| 10 * number + digit));
    assert!(numbers.take(400_000).eq(0..400_000));
}

#[test]
fn a_stopped_count_resumes_from_what_it_left() {
    let (solver, mut left, mut total, mut rounds) =
        (Solver::new(&queens(11)), vec![Subproblem::default()], 0, 0);
    while !left.is_empty() {
        let part = solver.clone().within(left);
        let outcome = if rounds % 2 == 0 {
            part.node_limit(3001)
        } else {
            part.threads(3).time_limit(Duration::from_millis(3))
        }
        .count()
        .unwrap();
        (left, total, rounds) = (outcome.remaining.unwrap(), total + outcome.count, rounds + 1);
    }
    assert!(total == 2680 && rounds > 2, "{total} in {rounds} rounds");
}

#[test]
fn every_method_proves_the_shortest_golomb_ruler() {
    for scale in [40, 100_000] {
        let solver = Solver::new(&golomb_ruler(8, scale));
        let plain = solver.clone().method(Method::Plain);
        let learning = solver.clone().learning(true);
        let methods = [
            solver.clone().threads(3),
            plain.clone().threads(3),
            plain.restarts(Luby::new(20)),
            learning.clone().threads(2),
            learning.neighborhood_search(true),
            solver,
        ];
        for (at, method) in methods.into_iter().enumerate() {
            let outcome = method.best().unwrap();
            assert_eq!(
                (outcome.verdict, outcome.objective, outcome.bound),
                (Verdict::Optimal, Some(34), Some(34)),
                "{at}"
            );
            assert!(outcome.stats.failures > 4000, "method {at} finishes too soon to forget a clause");
        }
    }
}

#[test]
fn restarts_and_learning_never_repeat_a_solution() {
    let solver = Solver::new(&queens(9)).restarts(Geometric::new(3, 1.0));
    for solver in [solver.clone().variable_order(RandomOrder), solver.learning(true)] {
        let outcome = solver.count().unwrap();
        assert!(outcome.count == 352 && outcome.stats.restarts > 100);
    }
}

/// Division has variables of its own, here a million wide, which the order must not try value by value.
#[test]
fn a_named_value_order_under_learning_keeps_to_the_models_variables() {
    let mut model = Model::new();
    let (x, y, z) = (model.int_var(0..=2), model.int_var(0..=2), model.int_var([1, 2, 1 << 20]));
    model.post(divide(y, z, x));
    model.post(remainder(z, z, y));
    let outcome = Solver::new(&model).learning(true).value_order(MaxValue).node_limit(2000).count().unwrap();
    assert_eq!((outcome.complete, outcome.count), (true, 3));
}

#[test]
fn limits_stop_each_method_without_a_claim() {
    let mut model = Model::new();
    let pigeons = model.int_vars(40, 0..=38);
    pigeons
        .iter()
        .enumerate()
        .for_each(|(at, &x)| pigeons[..at].iter().for_each(|&y| _ = model.post(NotEqual::new(x, y))));
    let (solver, cancelled) = (Solver::new(&model), Cancel::new());
    cancelled.cancel();
    for solver in [
        solver.clone().learning(true),
        solver.clone().method(Method::Plain).threads(2),
        solver.clone().threads(2),
        solver,
    ] {
        let limited = [
            solver.clone().node_limit(50_000),
            solver.clone().time_limit(Duration::from_millis(30)),
            solver.cancel_on(cancelled.clone()),
        ];
        for (solver, stop) in limited.into_iter().zip([Stop::NodeLimit, Stop::TimeLimit, Stop::Cancelled]) {
            let outcome = solver.first().unwrap();
            assert_eq!(
                (outcome.verdict, outcome.complete, outcome.stop),
                (Verdict::Unknown, false, Some(stop))
            );
            assert!(stop != Stop::NodeLimit || outcome.stats.nodes == 50_000);
        }
    }
}

#[test]
fn depth_and_width_are_not_limited_by_the_stack() {
    let mut chain = Model::new();
    let links = chain.int_vars(100_000, 0..=2);
    links.windows(2).for_each(|pair| _ = chain.post(NotEqual::new(pair[0], pair[1])));
    for solver in [
        Solver::new(&chain),
        Solver::new(&chain).variable_order(SmallestDomain::default()),
        Solver::new(&chain).learning(true),
    ] {
        assert!(chain.accepts(&solver.first().unwrap().solution.unwrap()));
    }
    let mut wide = Model::new();
    wide.int_var(ValueSet::from_ranges([0..=150_000, 1 << 40..=(1 << 40) + 9]));
    wide.int_var(0..=1);
    let solver = Solver::new(&wide).variable_order(InputOrder);
    for solver in
        [solver.clone().threads(2), solver.clone().value_order(MaxValue), solver.branching(DWay::default())]
    {
        assert_eq!(solver.count().unwrap().count, 300_022);
    }
}

/// Holds the ranking's choice among many variables against a scan, at each node.
#[derive(Clone, Default)]
struct Compared(Ranking, Arc<Mutex<usize>>);

impl VariableOrder for Compared {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        let ranked = self.0.lowest(vars, node, |x| node.size(x) as f64);
        assert_eq!(
            ranked,
            vars.iter().copied().filter(|&x| !node.is_assigned(x)).min_by_key(|&x| node.size(x))
        );
        *self.1.lock().unwrap() += 1;
        ranked
    }
}

#[test]
fn the_ranking_follows_backtracking_restarts_and_backjumps() {
    let mut model = queens(9);
    model.int_vars(1200, 0..=20);
    model.post(model.vars().take(9).sum::<Sum>().differs_from(36));
    for learns in [false, true] {
        let order = Compared::default();
        let outcome = Solver::new(&model)
            .learning(learns)
            .restarts(Luby::new(30))
            .variable_order(order.clone())
            .first()
            .unwrap();
        assert!(outcome.verdict == Verdict::Unsatisfiable && *order.1.lock().unwrap() > 500);
    }
}

#[test]
fn a_seed_gives_the_same_stream_in_every_release() {
    let mut model = Model::new();
    let x = model.int_vars(3, 0..=999);
    let solution = Solver::new(&model).value_order(RandomValue).seed(1).first().unwrap().solution.unwrap();
    assert_eq!(solution.values(&x), [856, 137, 470]);
}

#[test]
fn a_panic_on_another_thread_reaches_the_caller() {
    let mut model = queens(11);
    model.post(Predicate::new(model.vars().take(2), |v| v != [9, 3] || panic!("a user's fault")));
    let solver = Solver::new(&model).variable_order(InputOrder).threads(2);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| solver.count())).is_err());
}

#[test]
fn mistakes_are_errors() {
    let mut model = Model::new();
    let x = model.int_var(0..=9);
    let solver = Solver::new(&model);
    let learning = solver.clone().learning(true);
    for solver in [
        learning.clone().propagation(Propagation::Singleton),
        learning.branching(DWay::default()),
        solver.clone().threads(0),
    ] {
        assert!(matches!(solver.first(), Err(ModelError::BadSettings(_))));
    }
    assert!(matches!(solver.best(), Err(ModelError::BadSettings(_))));
    let mut other = Model::new();
    other.post(NotEqual::new(x, 1));
    assert_eq!(other.check(), Err(ModelError::ForeignVariable));
    model.post(NotEqual::new(x + i64::MAX + 5 - i64::MAX, 1));
    assert_eq!(model.check(), Err(ModelError::ValueOutOfRange));
}

/// Raises its flag when it runs.
#[derive(Clone)]
struct Alarm(Cancel);

impl Constraint for Alarm {
    fn scope(&self) -> Vec<IntVar> {
        Vec::new()
    }

    fn is_satisfied(&self, _: &[i64]) -> bool {
        true
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for Alarm {
    fn subscribe(&self, _: &mut Subscriptions) {}

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        assert!(!cx.should_stop());
        self.0.cancel();
        assert!(cx.should_stop());
        Ok(Status::Again)
    }
}

#[test]
fn a_propagator_that_stops_early_ends_the_search() {
    // Were the search to go on, it would find a solution at once.
    let (mut model, alarm) = (Model::new(), Alarm(Cancel::new()));
    model.int_var(0..=1);
    model.post(alarm.clone());
    let outcome = Solver::new(&model).learning(false).cancel_on(alarm.0).first().unwrap();
    assert_eq!((outcome.verdict, outcome.stop), (Verdict::Unknown, Some(Stop::Cancelled)));
}
