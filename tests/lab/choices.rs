//! Each heuristic on a case that is small enough to work out by hand.

use std::sync::{Arc, Mutex};

use csp_core::*;
use csp_heuristics::*;

/// What an order chose at one node, and its score for each variable of the model.
type Opinion = (IntVar, Vec<Option<f64>>);

/// Branches by a script, if it has one, and notes what the order under test would have done.
#[derive(Clone)]
struct Spy {
    order: Box<dyn VariableOrder>,
    script: Vec<IntVar>,
    opinions: Arc<Mutex<Vec<Opinion>>>,
}

impl VariableOrder for Spy {
    fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
        let chosen = self.order.select(vars, node)?;
        let scores = node.model().vars().map(|x| self.order.score(x, node)).collect();
        self.opinions.lock().unwrap().push((chosen, scores));
        self.script
            .iter()
            .copied()
            .find(|&x| !node.is_assigned(x))
            .or(self.script.is_empty().then_some(chosen))
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        self.order.notify(event, node);
    }
}

fn opinions(solver: Solver, script: &[IntVar], order: impl Into<Box<dyn VariableOrder>>) -> Vec<Opinion> {
    let spy = Spy { order: order.into(), script: script.to_vec(), opinions: Arc::default() };
    solver.variable_order(spy.clone()).node_limit(100).count().unwrap();
    spy.opinions.lock().unwrap().clone()
}

fn link(model: &mut Model, x: IntVar, y: IntVar) {
    model.post(Predicate::new([x, y], |_| true));
}

#[track_caller]
fn assert_scores(opinion: &Opinion, expected: &[(IntVar, f64)]) {
    for (x, expected) in expected {
        let score = opinion.1[x.index() - 1].unwrap();
        assert!((score / expected - 1.0).abs() < 1e-9, "{x:?} scores {score}, not {expected}");
    }
}

#[test]
fn the_orders_without_history_pick_by_their_definitions() {
    //        size  degree  ddeg  size/degree  size/ddeg
    //  a       2      1      1       2           2
    //  b       2      2      2       1           1
    //  c       3      7      1      3/7          3
    //  d       4      5      5      4/5         4/5
    //  e      20      9      9     20/9        20/9
    //  f       3      0      0
    let mut model = Model::new();
    let (a, b, c) = (model.int_var(1..=2), model.int_var([1, 9]), model.int_var(1..=3));
    let (d, e, f, fixed) =
        (model.int_var(-1..=2), model.int_var(0..=19), model.int_var(30..=32), model.int_var(5..=5));
    for (x, y, times) in [(a, e, 1), (b, e, 2), (c, e, 1), (c, fixed, 6), (d, e, 5)] {
        (0..times).for_each(|_| link(&mut model, x, y));
    }
    let formula = |text| Formula::minimize(text).unwrap().into();
    let dom = || SmallestDomain::default().into();
    let cases: [(Box<dyn VariableOrder>, IntVar); 16] = [
        (dom(), a),
        (Brelaz::default().into(), b),
        (DomDeg::default().into(), c),
        (DomDdeg::default().into(), d),
        (LargestDegree::default().into(), e),
        (LargestDomain::default().into(), e),
        (SmallestValue::default().into(), d),
        (LargestValue::default().into(), f),
        (MaxRegret::default().into(), b),
        (TieBreak::new([dom(), LargestDegree::default().into()]).into(), b),
        (TieBreak::new([dom(), InputOrder.into()]).into(), a),
        (formula("abs(index - 2.75)"), d),
        (formula("0 / ddeg - 1 / size ^ -1"), e),
        (formula("-2^2 * size"), e),
        (formula("max(min, 2) - min(max, 3e-0) + log(exp(sqrt(depth)))"), b),
        (Formula::maximize("1 / ddeg").unwrap().into(), f),
    ];
    for (case, (order, expected)) in cases.into_iter().enumerate() {
        assert_eq!(opinions(Solver::new(&model), &[], order)[0].0, expected, "case {case}");
    }
    let at_random =
        |seed| opinions(Solver::new(&model).seed(seed), &[], TieBreak::new([dom(), RandomOrder.into()]))[0].0;
    let picked: std::collections::BTreeSet<_> = (0..30).map(|seed| at_random(seed).index()).collect();
    assert_eq!(picked, [a.index(), b.index()].into());
}

#[test]
fn the_orders_that_learn_turn_to_a_failure() {
    // u == 0 fails in the constraint on u and v. After u != 0, each variable has three values and one constraint.
    let mut model = Model::new();
    let ([p, q, v], u) = ([(); 3].map(|()| model.int_var(0..=2)), model.int_var(0..=3));
    link(&mut model, p, q);
    model.post(Predicate::new([u, v], |values| values[0] != 0));
    type Case<'a> = (Box<dyn VariableOrder>, IntVar, &'a [(IntVar, f64)]);
    let cases: [Case; 8] = [
        // One failure has come since p's start, and none since u's own.
        (Frba::default().into(), u, &[(p, 3.0 / (0.5 + 0.5)), (u, 3.0 / (1.5 / 2.0 + 1.0))]),
        (Wdeg::default().into(), v, &[(p, -1.0), (v, -2.0)]),
        (DomWdeg::default().into(), v, &[(p, 3.0), (v, 1.5)]),
        // The first conflict has a reward of 1, and the average moves 0.4 of the way there.
        (ConflictHistory::new(0.4).into(), v, &[(p, 3.0 / 0.0001), (v, 3.0 / 0.4001)]),
        (FailureRate::default().into(), u, &[(p, 3.0 / 0.5), (u, 3.0 / (1.5 / 2.0))]),
        // At two nodes, p fades twice. u is fixed at the first, and narrowed at both.
        (Activity::new(0.5).into(), u, &[(p, 3.0 / 0.25), (u, 3.0 / ((1.0 + 1.0) * 0.5 + 1.0))]),
        (LastConflict::new(InputOrder).into(), u, &[]),
        (ConflictOrdering::new(InputOrder).into(), u, &[]),
    ];
    for (case, (order, expected, scores)) in cases.into_iter().enumerate() {
        let opinions = opinions(Solver::new(&model), &[u], order);
        assert_eq!([opinions[0].0, opinions[1].0], [p, expected], "case {case}");
        assert_scores(&opinions[1], scores);
    }
}

#[test]
fn last_conflict_forgets_and_conflict_ordering_remembers() {
    // Under top == 0, u == 0 fails and u == 1 holds. The last choice but two is the first under top == 1.
    let mut model = Model::new();
    let [top, p, u] = [(); 3].map(|()| model.int_var(0..=1));
    model.post(Predicate::new([top, u, p], |values| values[..2] != [0, 0]));
    let choice = |order: Box<dyn VariableOrder>| opinions(Solver::new(&model), &[top, u], order)[3].0;
    assert_eq!(choice(LastConflict::new(InputOrder).into()), p);
    assert_eq!(choice(ConflictOrdering::new(InputOrder).into()), u);
}

#[test]
fn impact_sums_the_space_that_each_value_leaves() {
    // Each value of x takes the space from 3 * 3 * 2 to 2 * 2. Each of y, and of z, halves what is left.
    let mut model = Model::new();
    let (top, z, x, y) =
        (model.int_var(0..=1), model.int_var(0..=1), model.int_var(0..=2), model.int_var(0..=2));
    model.post(NotEqual::new(x, y));
    let opinions = opinions(Solver::new(&model).branching(DWay::default()), &[top, x, y], Impact::default());
    let (before, after) = (&opinions[1], &opinions[2 + 3 * 3]);
    assert_eq!([before.0, after.0], [z, x]);
    assert_scores(after, &[(x, 3.0 * 4.0 / 18.0), (y, 1.5), (z, 1.0)]);
}

fn listed(solver: Solver, vars: &[IntVar]) -> Vec<Vec<i64>> {
    solver.solutions().unwrap().map(|solution| solution.values(vars)).collect()
}

#[test]
fn the_value_orders_try_what_they_say() {
    let mut model = Model::new();
    let x = model.int_var([1, 2, 3, 50, 90]);
    assert_eq!(listed(Solver::new(&model).value_order(MedianValue), &[x])[0], [3]);

    // x = 0, 1 and 2 rule out two, none and one of the values of y.
    let mut model = Model::new();
    let [x, y] = [(); 2].map(|()| model.int_var(0..=2));
    model.post(Predicate::new([x, y], |values| values[1] >= [2, 0, 1][values[0] as usize]));
    let solver = Solver::new(&model).value_order(LeastConstraining).branching(DWay::default());
    assert_eq!(listed(solver, &[x]).concat(), [1, 1, 1, 2, 2, 0]);

    // y ends at 1 under x == 0, so it starts there under x == 1.
    let mut model = Model::new();
    let [x, y] = [(); 2].map(|()| model.int_var(0..=1));
    assert_eq!(
        listed(Solver::new(&model).value_order(SavedPhase::default()), &[x, y]),
        [[0, 0], [0, 1], [1, 1], [1, 0]]
    );

    // The first solution needs y == 1, and the better one keeps that, where the least value would not.
    model.post(Predicate::new([x, y], |values| values != [0, 0]));
    model.maximize(x);
    let best =
        |order: Box<dyn ValueOrder>| Solver::new(&model).branch_on([x]).value_order(order).best().unwrap();
    let ends = [BestSolution.into(), MinValue.into()].map(|order| best(order).solution.unwrap().value(y));
    assert_eq!(ends, [1, 0]);
}

#[test]
fn a_costly_value_order_does_not_outlast_a_stop() {
    let (mut model, cancel, tests) = (Model::new(), Cancel::new(), Arc::new(Mutex::new(0)));
    let (vars, flag, counter) = (model.int_vars(30, 0..=9), cancel.clone(), tests.clone());
    // Only the value order gets as far as testing a whole pair.
    model.post(Predicate::new([vars[0], vars[1]], move |_| {
        flag.cancel();
        *counter.lock().unwrap() += 1;
        true
    }));
    let outcome = Solver::new(&model).value_order(LeastConstraining).cancel_on(cancel).first().unwrap();
    assert_eq!((outcome.stop, outcome.stats.nodes, *tests.lock().unwrap()), (Some(Stop::Cancelled), 1, 10));
}

#[test]
fn the_adaptive_policy_shaves_only_after_a_failure() {
    // Only x == 4 holds, which propagation sees once x is fixed. After x == 0 fails, shaving removes 1, 2 and 3.
    let mut model = Model::new();
    let (x, y) = (model.int_var(0..=4), model.int_var(0..=1));
    model.post(Predicate::new([x, y], |values| values[0] == 4));
    let failures =
        |window| Solver::new(&model).propagation(Adaptive::new(window)).count().unwrap().stats.failures;
    assert_eq!([failures(0), failures(1)], [4, 1]);
}

#[test]
fn a_stack_runs_the_newest_propagator_first() {
    let (mut model, runs) = (Model::new(), Arc::new(Mutex::new(Vec::new())));
    let x = model.int_var(0..=0);
    for number in 0..3 {
        let runs = runs.clone();
        model.post(Predicate::new([x], move |_| {
            runs.lock().unwrap().push(number);
            true
        }));
    }
    Solver::new(&model).queue(Lifo::default()).propagate(&[x]).unwrap();
    runs.lock().unwrap().dedup();
    assert_eq!(*runs.lock().unwrap(), [2, 1, 0]);
}

#[test]
fn discrepancy_search_lists_by_the_number_of_discrepancies() {
    let mut model = Model::new();
    let bits = model.int_vars(3, 0..=1);
    let found = listed(Solver::new(&model).strategy(Strategy::LimitedDiscrepancy), &bits);
    assert_eq!(
        found,
        [[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]]
    );
}

#[test]
fn backjumping_skips_the_choices_that_are_not_to_blame() {
    // Three pigeons in two holes, after ten choices that don't matter: each pigeon's value is tried once, not 1024 times.
    let mut model = Model::new();
    let pigeons = model.int_vars(13, 0..=1).split_off(10);
    [(0, 1), (1, 2), (0, 2)].iter().for_each(|&(a, b)| _ = model.post(NotEqual::new(pigeons[a], pigeons[b])));
    let nodes = |jumps| Solver::new(&model).backjumping(jumps).count().unwrap().stats.nodes;
    assert_eq!([nodes(true), nodes(false)], [10 + 2, 2046 + 2 * 1024]);
}

#[test]
fn cacd_shares_a_failure_by_arity_and_domain_size() {
    // u == 0 fails when v has three values and w has four.
    let mut model = Model::new();
    let (u, v, w) = (model.int_var(0..=2), model.int_var(0..=2), model.int_var(0..=3));
    model.post(FailsAtZero([u, v, w]));
    let second = &opinions(Solver::new(&model), &[u], Cacd::default())[1];
    assert_eq!((second.0, second.1[0]), (v, Some(0.0)));
    assert_scores(second, &[(v, -1.0 / 6.0), (w, -1.0 / 8.0)]);
}

/// Fails once its first variable is 0, and prunes nothing.
#[derive(Clone)]
struct FailsAtZero([IntVar; 3]);

impl Constraint for FailsAtZero {
    fn scope(&self) -> Vec<IntVar> {
        self.0.to_vec()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0] != 0
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for FailsAtZero {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch(self.0[0], Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if cx.value(self.0[0]) == Some(0) {
            cx.remove(self.0[0], 0, Unexplained)?;
        }
        Ok(Status::Fixpoint)
    }
}

#[test]
fn vsids_counts_the_variables_of_a_learned_clause() {
    // Under a == 0 and b == 0, u == 0 fails for a reason that has only u.
    let mut model = Model::new();
    let [a, b, u] = [(); 3].map(|()| model.int_var(0..=2));
    model.post(FailsAtZero([u, u, u]));
    let opinions = opinions(Solver::new(&model).learning(true), &[a, b, u], Vsids::default());
    assert_eq!((opinions[2].0, opinions[3].0), (u, u));
    assert_eq!(opinions[3].1, [0.0, 0.0, -1.0].map(Some));
}

#[test]
fn last_conflict_with_two_places_keeps_the_variable_that_was_to_blame() {
    // While blamed is 0, both values of u fail. Its next value lets u be, and then it is asked for before p.
    let mut model = Model::new();
    let (p, blamed, u) = (model.int_var(0..=1), model.int_var(0..=2), model.int_var(0..=1));
    let others = [(); 2].map(|()| model.int_var(0..=1));
    for (x, y) in [(u, others[0]), (u, others[1]), (others[0], others[1])] {
        model.post(csp_constraints::implies(blamed.equals(0), NotEqual::new(x, y)));
    }
    for (count, expected) in [(1, p), (2, blamed)] {
        let order = LastConflict::new(Opening(vec![u, blamed])).remembering(count);
        let chosen: Vec<_> =
            opinions(Solver::new(&model), &[], order).iter().map(|opinion| opinion.0).collect();
        assert_eq!(chosen[..4], [blamed, u, u, expected]);
    }
}

/// Picks the last of its variables, each once, and then in input order.
#[derive(Clone)]
struct Opening(Vec<IntVar>);

impl VariableOrder for Opening {
    fn select(&mut self, vars: &[IntVar], _: &Node) -> Option<IntVar> {
        self.0.pop().or(vars.first().copied())
    }
}
