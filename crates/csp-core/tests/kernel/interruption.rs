//! A search stops in the middle of a step that would take long.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use csp_core::*;

const LENGTH: usize = 100_000;

/// The first variable at 0 sets each next one to 0 in turn, and the two ends can't both be 0. Asked for a reason, it
/// cancels the search.
#[derive(Clone)]
struct Dominoes {
    vars: Vec<IntVar>,
    reasons_given: Arc<AtomicUsize>,
    cancel: Cancel,
}

impl Constraint for Dominoes {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0] != 0
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for Dominoes {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch(self.vars[0], Event::Max);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if cx.max(self.vars[0]) == 0 {
            (1..LENGTH).try_for_each(|at| cx.set_max(self.vars[at], 0, Lazy(at as u64)).map(drop))?;
            cx.set_min(self.vars[0], 1, [self.vars[LENGTH - 1].at_most(0)])?;
        }
        Ok(Status::Fixpoint)
    }

    fn explain(&mut self, _: Atom, at: u64, why: &mut Why) {
        self.cancel.cancel();
        self.reasons_given.fetch_add(1, Ordering::Relaxed);
        why.push(self.vars[at as usize - 1].at_most(0));
    }
}

#[test]
fn a_long_conflict_analysis_is_cut_short_and_proves_nothing() {
    let mut model = Model::new();
    let vars = model.int_vars(LENGTH, 0..=1);
    let dominoes = Dominoes { vars, reasons_given: Arc::default(), cancel: Cancel::new() };
    model.post(dominoes.clone());
    let solver = Solver::new(&model).learning(true).variable_order(InputOrder).value_order(MinValue);
    let reasons_given = || dominoes.reasons_given.swap(0, Ordering::Relaxed);

    let outcome = solver.clone().cancel_on(dominoes.cancel.clone()).first().unwrap();
    assert_eq!((outcome.verdict, outcome.stop), (Verdict::Unknown, Some(Stop::Cancelled)));
    assert!((1..LENGTH / 10).contains(&reasons_given()));

    assert_eq!(solver.first().unwrap().verdict, Verdict::Satisfiable);
    assert!(reasons_given() >= LENGTH - 1);
}

/// A list of atoms for each part would take 80 GB.
#[test]
fn a_count_that_is_stopped_deep_down_says_what_remains() {
    let mut model = Model::new();
    model.int_vars(LENGTH, 0..=1);
    let outcome =
        Solver::new(&model).variable_order(InputOrder).node_limit(LENGTH as u64 - 1).count().unwrap();
    let remaining = outcome.remaining.unwrap();
    assert!(remaining[0].atoms().len() >= LENGTH - 1 && remaining[0].forks().len() >= LENGTH - 2);
}

#[test]
fn a_listing_of_huge_solutions_stops_within_a_few() {
    let (mut model, cancel) = (Model::new(), Cancel::new());
    model.int_vars(LENGTH, 0..=1);
    let solver = Solver::new(&model).variable_order(InputOrder).cancel_on(cancel.clone());
    let mut solutions = solver.solutions().unwrap();
    assert!(solutions.next().is_some());
    cancel.cancel();
    assert!(solutions.take(3).count() < 3);
}
