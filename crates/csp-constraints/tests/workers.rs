//! Free search as a list of workers, what presolve gives them, and the check of each solution.

use std::sync::{Arc, Mutex};

use csp_constraints::*;
use csp_core::workers::*;
use csp_core::*;

/// Reports one turn, and keeps the presolved model.
#[derive(Clone)]
struct Scripted {
    turn: Turn,
    bound: Option<i64>,
    presolved: Arc<Mutex<Option<Model>>>,
}

impl Scripted {
    fn new(turn: Turn) -> Self {
        Self { turn, bound: None, presolved: Arc::default() }
    }
}

impl Worker for Scripted {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        *self.presolved.lock().unwrap() = Some(task.presolved()?.clone());
        self.bound.into_iter().for_each(|bound| task.raise_lower_bound(bound));
        Ok(Started::Search(Box::new(self.clone())))
    }
}

impl Search for Scripted {
    fn advance(&mut self, _: Effort) -> Turn {
        std::mem::replace(&mut self.turn, Turn::Stopped(Stop::NodeLimit))
    }
}

fn presolved(model: &Model, query: Query) -> Model {
    let spy = Scripted::new(Turn::Paused);
    Solver::new(model).workers([spy.clone().into()]).start(query).unwrap().for_each(drop);
    spy.presolved.lock().unwrap().take().unwrap()
}

fn names(model: &Model) -> Vec<&str> {
    model.constraints().map(|id| model.constraint(id).name()).collect()
}

#[test]
fn presolve_merges_aliases_and_maps_solutions_back() {
    let mut model = Model::new();
    let [x, y, z, other] = [(); 4].map(|()| model.int_var(0..=9));
    model.post((x + 2).equal_to(y));
    model.post((y + z).equal_to(9));
    model.post(all_different([x, z, other]));
    model.post((x + other).no_more_than(50));
    let reduced = presolved(&model, Query::First);
    assert_eq!(names(&reduced), ["AllDifferent"]);
    assert_eq!(reduced.scope(reduced.constraints().next().unwrap()), [x, 7 - x, other]);
    let solution = Solver::new(&model).presolve(true).first().unwrap().solution.unwrap();
    assert!(model.accepts(&solution));
}

#[test]
fn presolve_keeps_the_variables_of_an_opaque_constraint() {
    let mut model = Model::new();
    let [x, y] = [(); 2].map(|()| model.int_var(0..=9));
    model.post((x + 2).equal_to(y));
    model.post(Predicate::new([x, y], |v| v[0] * v[1] % 3 == 0));
    assert_eq!(names(&presolved(&model, Query::First)), ["Linear", "Predicate"]);
}

#[test]
fn presolve_tightens_probes_and_gathers() {
    let mut model = Model::new();
    let (flags, implied) = (model.bool_vars(14), model.int_var(0..=9));
    for (at, &one) in flags.iter().enumerate() {
        flags[..at].iter().for_each(|&other| _ = model.post(clause([!one, !other])));
    }
    let [x, y, z] = [(); 3].map(|()| model.int_var(0..=1));
    model.post((9 * x + y + z).no_more_than(9));
    model.post(clause([x.equals(0), implied.at_least(5)]));
    model.post(clause([x.equals(1), implied.at_least(3)]));
    model.post(Predicate::new(model.vars(), |_| true));
    let reduced = presolved(&model, Query::First);
    assert_eq!(
        (names(&reduced), reduced.bounds(implied)),
        (vec!["Linear", "Clause", "Predicate", "AtMostOne"], 3..=9)
    );
    let first = reduced.constraint(reduced.constraints().next().unwrap()).form();
    assert!(matches!(first, Form::Linear { terms, constant: 2, .. } if terms == [(2, x), (1, y), (1, z)]));
}

#[test]
fn dominance_fixes_what_only_gains_but_never_for_a_count() {
    let mut model = Model::new();
    let ([gift, one, other], profit) = ([(); 3].map(|()| model.int_var(0..=3)), model.int_var(0..=99));
    model.post((2 * one + 3 * other - gift).no_more_than(5));
    model.post((gift + 4 * one + 5 * other).equal_to(profit));
    model.maximize(profit);
    let reduced = presolved(&model, Query::Best);
    assert_eq!((reduced.bounds(gift), reduced.bounds(one)), (3..=3, 0..=3));
    let count = |presolves| Solver::new(&model).presolve(presolves).count().unwrap().count;
    assert_eq!(count(true), count(false));
}

fn two_different() -> (Model, [IntVar; 2]) {
    let mut model = Model::new();
    let vars = [(); 2].map(|()| model.int_var(1..=3));
    model.post(NotEqual::new(vars[0], vars[1]));
    model.minimize(vars[0]);
    (model, vars)
}

#[test]
fn a_wrong_solution_is_withheld() {
    let (model, [x, _]) = two_different();
    for (wrong, cause) in
        [(vec![2, 2], "NotEqual"), (vec![0, 1], "domain"), (vec![1], "one value"), (vec![3, 1], "fact")]
    {
        let liar = Scripted::new(Turn::Found(wrong.into_iter().collect()));
        let solver = Solver::new(&model).given([x.at_most(2)]).workers([liar.into()]);
        for threads in [1, 2] {
            let solver = solver.clone().threads(threads);
            assert!(solver.first().unwrap_err().to_string().contains(cause));
            let mut improvements = solver.improvements().unwrap();
            assert_eq!(improvements.next(), None);
            let outcome = improvements.finish();
            assert!(
                outcome.error.is_some()
                    && outcome.stop == Some(Stop::Error)
                    && outcome.verdict == Verdict::Unknown
            );
        }
    }
}

/// Posts nothing, so no propagator enforces it.
struct Unenforced(IntVar);

impl Constraint for Unenforced {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.0]
    }

    fn is_satisfied(&self, _: &[i64]) -> bool {
        false
    }

    fn post(&self, _: &mut Builder) -> Result<(), ModelError> {
        Ok(())
    }
}

#[test]
fn every_method_checks_its_solutions() {
    let (mut model, [x, _]) = two_different();
    model.post(Unenforced(x));
    let solver = Solver::new(&model).presolve(false);
    let is_withheld =
        |result: Result<Outcome, ModelError>| matches!(result, Err(ModelError::WrongSolution(_)));
    let plain = solver.clone().method(Method::Plain);
    let whole = plain.clone().within([Subproblem::default()]);
    for solver in [
        solver.clone(),
        plain.threads(2),
        whole.clone(),
        whole.threads(2),
        solver.clone().learning(true),
        solver.clone().backjumping(true),
    ] {
        assert!(is_withheld(solver.first()) && is_withheld(solver.best()) && solver.optima().is_err());
    }
    assert!(solver.incremental().unwrap().solve(&[]).is_err());
}

#[test]
fn a_bound_that_meets_the_best_solution_ends_the_search() {
    let (model, _) = two_different();
    let guess = Scripted::new(Turn::Found(Solution::from_iter([1, 2])));
    let verdict = |worker: Scripted| Solver::new(&model).workers([worker.into()]).best().unwrap().verdict;
    assert_eq!(verdict(guess.clone()), Verdict::Satisfiable);
    assert_eq!(verdict(Scripted { bound: Some(1), ..guess }), Verdict::Optimal);
}

#[test]
fn switching_a_technique_off_leaves_free_search_on() {
    let solver = Solver::new(&two_different().0);
    let method = |solver: Solver| solver.best().unwrap().method;
    assert_eq!(method(solver.clone().neighborhood_search(false)), Method::Free);
    assert_eq!(method(solver.clone().learning(false)), Method::Free);
    assert_eq!(method(solver.clone().backjumping(false).presolve(false)), Method::Free);
    assert_eq!(method(solver.clone().variable_order(InputOrder)), Method::Plain);
    assert_eq!(method(solver.clone().variable_order(InputOrder).method(Method::Free)), Method::Free);
    assert_eq!(solver.method(Method::Free).count().unwrap().method, Method::Plain);
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    let solver = Solver::new(&two_different().0);
    let mut idle = Plain::default();
    idle.share = f64::NAN;
    for wrong in [
        solver.clone().workers([]),
        solver.clone().workers([idle.into()]),
        solver.clone().workers([Learning::default().into()]).learning(false),
        solver.clone().workers(usual(&Model::new(), false)).method(Method::Plain),
        solver.clone().method(Method::Plain).learning(true),
        solver.clone().method(Method::Learning).learning(false),
        solver.clone().method(Method::Free).backjumping(true),
    ] {
        assert!(matches!(wrong.best(), Err(ModelError::BadSettings(_))));
    }
}

#[test]
fn constraints_on_one_variable_hold_at_the_root_in_every_mode() {
    let mut model = Model::new();
    let (x, y, z, wide) =
        (model.int_var(0..=9), model.int_var(0..=9), model.int_var(0..=3), model.int_var(0..=1 << 40));
    model.post(x.equals(4));
    model.post(remainder(y, 3, 1));
    model.post(Predicate::new([y, y + 1], |v| v[0] * v[1] > 2));
    model.post(member(z, [1, 2, 3]));
    model.post((2 * wide).no_more_than(5));
    for level in [Propagation::None, Propagation::ForwardChecking, Propagation::Domain] {
        let domains = Solver::new(&model).propagation(level).propagate(&[x, y, z, wide]).unwrap().domains;
        assert_eq!(
            domains,
            Some(vec![[4].into(), [4, 7].into(), (1..=3).into(), (0..=2).into()]),
            "{level:?}"
        );
    }
    model.post(all_different([z, 2.into(), wide]));
    let pruned = Solver::new(&model).propagation(Propagation::ForwardChecking).propagate(&[z]).unwrap();
    assert_eq!(pruned.domains, Some(vec![[1, 3].into()]));
}

#[test]
fn large_constraints_have_no_part_for_each_pair() {
    let mut model = Model::new();
    let mut list = |values: std::ops::RangeInclusive<i64>| model.int_vars(600, values);
    let [forward, backward, counts, starts, sizes, xs, ys] =
        [0..=599, 0..=599, 0..=2, 0..=5000, 1..=3, 0..=99, 0..=99].map(&mut list);
    model.post(inverse(&forward, &backward));
    model.post(global_cardinality(&forward, 0..600, &counts));
    model.post(disjunctive(&starts, &sizes));
    model.post(diffn(&xs[..160], &ys[..160], [2; 160], [2; 160]));
    let outcome = Solver::new(&model).method(Method::Plain).node_limit(50_000).first().unwrap();
    assert!(outcome.verdict == Verdict::Satisfiable && outcome.stats.propagators < 20);
}

/// One of each pair must be paid for. A bound on a subtotal alone would take a proof by counting.
#[test]
fn cores_see_through_subtotals() {
    let mut model = Model::new();
    let subtotals = model.int_vars(2, 0..=80);
    for &subtotal in &subtotals {
        let items = model.int_vars(80, 0..=1);
        for pair in items.chunks(2) {
            model.post(clause([pair[0].equals(1), pair[1].equals(1)]));
        }
        model.post(items.iter().sum::<Sum>().equal_to(subtotal));
    }
    let cost = model.int_var(0..=1000);
    model.post(Sum::weighted([(2, subtotals[0]), (2, subtotals[1])]).equal_to(cost));
    model.minimize(cost);
    let best = Solver::new(&model).workers([Cores::default().into()]).node_limit(20_000).best().unwrap();
    assert_eq!((best.complete, best.objective), (true, Some(160)));
}

/// Notes each thread that it starts on, and gives up after a turn that is long enough for threads to start.
#[derive(Clone)]
struct Visitor {
    name: &'static str,
    is_copied: bool,
    visits: Arc<Mutex<Vec<(&'static str, usize)>>>,
}

impl Worker for Visitor {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        self.visits.lock().unwrap().push((self.name, task.thread()));
        Ok(Started::Search(Box::new(Scripted::new(Turn::Paused))))
    }

    fn role(&self) -> Role {
        let mut role = Role::default();
        role.is_copied = self.is_copied;
        role
    }

    fn name(&self) -> &str {
        self.name
    }
}

fn visits(solver: Solver, workers: &[(&'static str, bool)]) -> Vec<(&'static str, usize)> {
    let visits = Arc::<Mutex<Vec<_>>>::default();
    let visitor = |&(name, is_copied)| Visitor { name, is_copied, visits: visits.clone() }.into();
    solver.workers(workers.iter().map(visitor)).first().unwrap();
    let mut visits = visits.lock().unwrap().clone();
    visits.sort_unstable();
    visits
}

#[test]
fn workers_take_no_more_threads_than_there_are_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let solver = Solver::new(&two_different().0).threads(cores + 3);
    assert_eq!(visits(solver, &[("each", true)]), Vec::from_iter((0..cores).map(|thread| ("each", thread))));
}

#[test]
fn uncopied_workers_are_dealt_out_by_name() {
    let solver = Solver::new(&two_different().0).audit(true).threads(2);
    let workers = [("a", false), ("a", false), ("each", true), ("b", false), ("a", false), ("c", false)];
    assert_eq!(
        visits(solver, &workers),
        [("a", 0), ("a", 0), ("a", 0), ("b", 1), ("c", 0), ("each", 0), ("each", 1)]
    );
}
