//! Conflict analysis: its clauses follow from the model, and are as strong as they should be.

use std::sync::{Arc, Mutex};

use csp_core::Probe;
use csp_core::*;
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::for_seeds;
use crate::rules::{Rule, brute_force, draw_atom, draw_model, queens};

#[test]
fn learning_agrees_with_brute_force_and_passes_its_audit() {
    for_seeds(40, |random| {
        let (mut model, _) = draw_model(random);
        let (solutions, cost) = (brute_force(&model), model.vars().choose(random).unwrap());
        model.minimize(cost);
        let mut solver = Solver::new(&model).learning(true).audit(true);
        if random.random() {
            solver = solver.variable_order(RandomOrder).value_order(RandomValue).restarts(Luby::new(2));
        }
        let mut listed: Vec<_> = solver.solutions().unwrap().take(solutions.len() + 1).collect();
        listed.sort();
        assert_eq!(listed, solutions);
        assert_eq!(solver.best().unwrap().objective, solutions.iter().map(|found| found.value(cost)).min());

        let mut search = solver.incremental().unwrap();
        let is_possible =
            |atoms: &[Atom]| solutions.iter().any(|found| atoms.iter().all(|&atom| found.holds(atom)));
        for _ in 0..4 {
            let assumed: Vec<Atom> = model.vars().take(4).map(|x| draw_atom(x, random)).collect();
            match search.solve(&assumed).unwrap() {
                Answer::Unsatisfiable(core) => {
                    assert!(!is_possible(&core) && core.iter().all(|atom| assumed.contains(atom)))
                }
                answer => assert!(matches!(answer, Answer::Satisfiable(_)) && is_possible(&assumed)),
            }
        }
    });
}

#[test]
fn learning_counts_seven_queens_under_audit() {
    assert_eq!(Solver::new(&queens(7)).learning(true).audit(true).count().unwrap().count, 40);
}

fn core_of(model: &Model, assumptions: &[Atom]) -> Answer {
    Solver::new(model).incremental().unwrap().solve(assumptions).unwrap()
}

#[test]
fn a_variable_that_one_bound_fixes_is_blamed() {
    for (end, sign) in [(3, 1), (3, -1), (900, 1), (900, -1)] {
        let mut model = Model::new();
        let [x, y] = [(); 2].map(|()| model.int_var(-end..=end));
        model.post(NotEqual::new(x, y));
        let assumptions = [x, y].map(|x| if sign > 0 { x } else { -x }.at_least(end));
        assert_eq!(core_of(&model, &assumptions), Answer::Unsatisfiable(assumptions.to_vec()));
    }
}

#[test]
fn minimisation_does_not_follow_a_long_chain_down_the_stack() {
    let mut model = Model::new();
    let chain = model.int_vars(50_000, 0..=1);
    chain.windows(2).for_each(|pair| _ = model.post(Rule::Precede(pair[0], pair[1])));
    let (y, z) = (model.int_var(0..=1), model.int_var(0..=1));
    for value in [0, 1] {
        model.post(Rule::Clause(vec![chain[chain.len() - 1].equals(0), y.equals(0), z.equals(value)]));
    }
    let assumptions = [chain[0].equals(1), y.equals(1)];
    assert_eq!(core_of(&model, &assumptions), Answer::Unsatisfiable(assumptions.to_vec()));
}

/// `y != x`, whose lazy reason reads the value from the atom that it is asked about.
#[derive(Clone, Copy)]
struct LazyDiffer(IntVar, IntVar);

impl Constraint for LazyDiffer {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.0, self.1]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0] != values[1]
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(*self);
        Ok(())
    }
}

impl Propagator for LazyDiffer {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.0, self.1], Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        cx.value(self.0).map_or(Ok(()), |value| cx.remove(self.1, value, Lazy(0)))?;
        Ok(Status::Fixpoint)
    }

    fn explain(&mut self, atom: Atom, _: u64, why: &mut Why) {
        assert_eq!(atom.relation(), Relation::NotEqual);
        why.push(self.0.equals(atom.value()));
    }
}

#[test]
fn a_lazy_reason_is_asked_about_the_atom_as_it_was_spelt() {
    let mut model = Model::new();
    let (x, y) = (model.int_var(0..=5), model.int_var(0..=5));
    model.post(LazyDiffer(x, y));
    for value in [0, 2, 5] {
        let mut probe = Probe::recording(&model, None).unwrap();
        probe.decide(x.equals(value)).unwrap();
        assert_eq!(probe.inferences()[0].reason, [x.equals(value)]);
    }
}

#[derive(Default)]
struct Events(Vec<SearchEvent>);

impl Observer for Events {
    fn notify(&mut self, event: &SearchEvent, _: &Node) {
        self.0.push(*event);
    }
}

#[test]
fn after_a_restart_activity_leads_to_where_the_conflicts_were() {
    let mut model = Model::new();
    let bystanders = model.int_vars(3, 0..=1);
    let pigeons = model.int_vars(6, 1..=5);
    for (at, &x) in pigeons.iter().enumerate() {
        pigeons[..at].iter().for_each(|&y| _ = model.post(NotEqual::new(x, y)));
    }
    let events = Arc::new(Mutex::new(Events::default()));
    let solver = Solver::new(&model).learning(true).restarts(Luby::new(3)).observe(events.clone());
    assert_eq!(solver.first().unwrap().verdict, Verdict::Unsatisfiable);
    let events = &events.lock().unwrap().0;
    let is_on = |event: &SearchEvent, vars: &[IntVar]| matches!(event, SearchEvent::Branching(atom) if vars.contains(&atom.var()));
    let restart = events.iter().position(|event| *event == SearchEvent::Restarted).unwrap();
    assert!(is_on(&events[1], &bystanders) && is_on(&events[restart + 1], &pigeons));
}
