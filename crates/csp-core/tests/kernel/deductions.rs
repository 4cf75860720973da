//! The log of deductions: it accounts for every value that goes, blames rightly, and leaves the search as it is.

use std::sync::{Arc, Mutex};

use csp_core::*;

use crate::for_seeds;
use crate::rules::{brute_force, draw_model, queens};

/// Follows the domains of a depth-first search from the log alone.
struct Bookkeeper {
    model: Model,
    /// For each depth, the values of each variable by its index.
    path: Vec<Vec<Vec<i64>>>,
    removals: usize,
}

impl Bookkeeper {
    fn new(model: &Model) -> Self {
        let vars = [IntVar::constant(0)].into_iter().chain(model.vars());
        let root = vars.map(|x| model.domain(x).values().collect()).collect();
        Self { model: model.clone(), path: vec![root], removals: 0 }
    }

    /// Whether the constraint can hold with `var` at `value`, by trying every assignment of its other variables.
    fn supports(&self, id: ConstraintId, var: IntVar, value: i64) -> bool {
        let scope = self.model.scope(id);
        let mut rows = vec![vec![(var.index(), value)]];
        for x in scope {
            if rows.first().is_some_and(|row| row.iter().all(|cell| cell.0 != x.index())) {
                let values = &self.path.last().unwrap()[x.index()];
                let longer = |row: &Vec<_>| {
                    values.iter().map(|&value| [&row[..], &[(x.index(), value)]].concat()).collect::<Vec<_>>()
                };
                rows = rows.iter().flat_map(longer).collect();
            }
        }
        rows.iter().any(|row| {
            let value_of = |x: &IntVar| {
                x.parts().0 * row.iter().find(|cell| cell.0 == x.index()).unwrap().1 + x.parts().2
            };
            self.model.constraint(id).is_satisfied(&scope.iter().map(value_of).collect::<Vec<_>>())
        })
    }
}

impl Observer for Bookkeeper {
    fn wants_deductions(&self) -> bool {
        true
    }

    fn deduce(&mut self, deduction: Deduction) {
        let Deduction::Removed { var, values, by, .. } = deduction else { return };
        for value in self.path.last().unwrap()[var.index()].clone() {
            if let (Remover::Constraint(id), true) = (&by, values.contains(value)) {
                assert!(!self.supports(*id, var, value), "{id:?} allows {var:?} == {value}");
                self.removals += 1;
            }
        }
        self.path.last_mut().unwrap()[var.index()].retain(|&value| !values.contains(value));
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        match event {
            SearchEvent::Branching(atom) => {
                self.path.truncate(node.depth() + 1);
                let mut domains = self.path[node.depth()].clone();
                domains[atom.var().index()].retain(|&value| atom.accepts(value));
                self.path.push(domains);
            }
            SearchEvent::Started | SearchEvent::Survived(_) => {
                for x in self.model.vars() {
                    assert_eq!(self.path.last().unwrap()[x.index()], node.values(x).collect::<Vec<_>>());
                }
            }
            _ => {}
        }
    }
}

/// Returns how many removals it has checked.
fn keep_books(model: &Model, propagation: Propagation) -> usize {
    let books = Arc::new(Mutex::new(Bookkeeper::new(model)));
    let solver = Solver::new(model).propagation(propagation).threads(1).node_limit(300);
    let [watched, alone] =
        [solver.clone().observe(books.clone()), solver].map(|solver| solver.count().unwrap().stats);
    assert_eq!((watched.nodes, watched.work), (alone.nodes, alone.work));
    books.lock().unwrap().removals
}

#[test]
fn each_value_that_goes_is_logged_with_a_constraint_that_forbids_it() {
    const STRENGTHS: [Propagation; 3] =
        [Propagation::Usual, Propagation::ForwardChecking, Propagation::Singleton];
    assert!(STRENGTHS.iter().all(|&propagation| keep_books(&queens(6), propagation) > 0));
    for_seeds(60, |random| {
        let (model, _) = draw_model(random);
        STRENGTHS.iter().for_each(|&propagation| _ = keep_books(&model, propagation));
    });
}

#[derive(Default)]
struct Lessons(Vec<(Vec<Atom>, Vec<Atom>)>);

impl Observer for Lessons {
    fn wants_deductions(&self) -> bool {
        true
    }

    fn deduce(&mut self, deduction: Deduction) {
        if let Deduction::Learned { conflict, clause, .. } = deduction {
            self.0.push((conflict, clause));
        }
    }

    fn notify(&mut self, _: &SearchEvent, _: &Node) {}
}

#[test]
fn each_logged_clause_holds_in_every_solution_and_no_conflict_does() {
    let (model, lessons) = (queens(6), Arc::new(Mutex::new(Lessons::default())));
    let solver = Solver::new(&model).learning(true);
    let [watched, alone] =
        [solver.clone().observe(lessons.clone()), solver].map(|solver| solver.first().unwrap().stats);
    assert_eq!((watched.nodes, watched.work), (alone.nodes, alone.work));
    let lessons = &lessons.lock().unwrap().0;
    assert!(!lessons.is_empty() && lessons.len() as u64 == alone.nogoods);
    for solution in brute_force(&model) {
        for (conflict, clause) in lessons {
            assert!(clause.iter().any(|&atom| solution.holds(atom)));
            assert!(!conflict.iter().all(|&atom| solution.holds(atom)));
        }
    }
}
