//! Conflict analysis: its clauses follow from the model, and are as strong as they should be.

use csp_core::*;
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::for_seeds;
use crate::rules::{brute_force, draw_atom, draw_model, queens};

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
