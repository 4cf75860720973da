//! The fixpoint is exactly that of the rules, and propagators run exactly when they asked to.

use std::sync::{Arc, Mutex};

use csp_core::Probe;
use csp_core::*;
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::for_seeds;
use crate::rules::{Rule, draw_atom, draw_model};

/// The values left to each variable, by its index.
type Store = Vec<Vec<i64>>;

fn seen_as(x: IntVar, value: i64) -> i64 {
    x.parts().0 * value + x.parts().2
}

/// Whether `rule` can hold with the first variables of its scope at `chosen`.
fn has_support(rule: &Rule, chosen: Vec<i64>, scope: &[IntVar], values: &[Vec<i64>]) -> bool {
    let Some(&x) = scope.get(chosen.len()) else { return rule.is_satisfied(&chosen) };
    let extended = |&value: &i64| [&chosen[..], &[seen_as(x, value)]].concat();
    values[chosen.len()].iter().any(|value| has_support(rule, extended(value), scope, values))
}

/// Removes the values with no support. For these rules, that is also what bounds reasoning removes.
fn prune(rule: &Rule, store: &mut Store) {
    let scope = rule.scope();
    for (at, x) in scope.iter().enumerate() {
        let mut values: Store = scope.iter().map(|y| store[y.index()].clone()).collect();
        store[x.index()].retain(|&value| {
            values[at] = vec![value];
            has_support(rule, Vec::new(), &scope, &values)
        });
    }
}

fn fixpoint(rules: &[Rule], mut store: Store) -> Option<Store> {
    loop {
        let before = store.clone();
        rules.iter().for_each(|rule| prune(rule, &mut store));
        if store.iter().any(Vec::is_empty) {
            return None;
        } else if store == before {
            return Some(store);
        }
    }
}

#[test]
fn edges_clauses_and_propagators_reach_the_fixpoint_of_their_definitions() {
    for_seeds(100, |random| {
        let (drawn, mut rules) = draw_model(random);
        rules.retain(|rule| !matches!(rule, Rule::OnlyIf(..)));
        rules.truncate(12);
        let mut model = drawn.without_constraints();
        rules.iter().for_each(|rule| _ = model.post(rule.clone()));
        let vars = || [IntVar::constant(0)].into_iter().chain(model.vars());
        let read =
            |probe: &Probe| probe.status().ok().map(|()| vars().map(|x| probe.values(x).collect()).collect());
        let start = if random.random() { Probe::new } else { Probe::recording };
        let mut probe = start(&model, None).unwrap();
        let mut history =
            vec![fixpoint(&rules, vars().map(|x| model.domain(x).values().collect()).collect())];
        for _ in 0..12 {
            assert_eq!(&read(&probe), history.last().unwrap());
            match history.last().unwrap().clone().filter(|_| random.random_bool(0.8)) {
                Some(mut store) => {
                    let atom = draw_atom(model.vars().choose(random).unwrap(), random);
                    store[atom.var().index()].retain(|&value| atom.accepts(value));
                    history.push(fixpoint(&rules, store));
                    _ = probe.decide(atom);
                }
                None if history.len() > 1 => (history.pop(), probe.undo()).1,
                None => {}
            }
        }
    });
}

/// For each run: the tags that it was given, and how many runs its cell remembers.
type Runs = Arc<Mutex<Vec<(Vec<usize>, i64)>>>;

#[derive(Clone)]
struct Listener {
    watched: Vec<(IntVar, Event)>,
    atom: Atom,
    status: Status,
    runs: Runs,
}

impl Constraint for Listener {
    fn scope(&self) -> Vec<IntVar> {
        self.watched.iter().map(|watch| watch.0).collect()
    }

    fn is_satisfied(&self, _: &[i64]) -> bool {
        true
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let cell = to.cells([-1, 0]).at(1);
        to.add(Listening(self.clone(), cell));
        Ok(())
    }
}

struct Listening(Listener, Cell);

impl Propagator for Listening {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.0.watched.iter().zip(0..).for_each(|(&(x, event), tag)| to.watch_tagged(x, event, tag));
        to.watch_atom_tagged(self.0.atom, self.0.watched.len());
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut tags: Vec<usize> = std::iter::from_fn(|| cx.next_changed()).collect();
        tags.sort_unstable();
        tags.dedup();
        self.0.runs.lock().unwrap().push((tags, cx.get(self.1)));
        cx.set(self.1, cx.get(self.1) + 1);
        Ok(if cx.is_fixed(self.0.atom.var()) { self.0.status } else { Status::Fixpoint })
    }
}

#[test]
fn each_event_wakes_only_its_subscribers_and_cells_come_back() {
    for (width, is_negated) in [(9, false), (9, true), (999, false), (1 << 40, true)] {
        let (mut model, runs) = (Model::new(), Runs::default());
        let (plain, other) = (model.int_var(0..=width), model.int_var(0..=9));
        let x = if is_negated { width - plain } else { plain };
        let events = [Event::Min, Event::Max, Event::Bounds, Event::Fixed, Event::Domain];
        let watched = events.map(|event| (x, event)).to_vec();
        model.post(Listener { watched, atom: x.differs(4), status: Status::Fixpoint, runs: runs.clone() });
        let mut probe = Probe::new(&model, None).unwrap();
        let taken = || std::mem::take(&mut *runs.lock().unwrap());
        assert_eq!(taken(), [(vec![0, 1, 2, 3, 4, 5], 0)]);
        for (atom, tags) in [
            (x.at_least(1), vec![0, 2, 4]),
            (x.at_most(7), vec![1, 2, 4]),
            (x.differs(3), vec![4]),
            (x.differs(4), vec![4, 5]),
            (x.at_least(5), vec![0, 2, 4, 5]),
            (x.equals(0), vec![1, 2, 3, 4, 5]),
        ] {
            [atom, other.equals(1)].into_iter().for_each(|atom| probe.decide(atom).unwrap());
            assert_eq!(taken(), [(tags, 1)], "{atom:?}");
            (0..2).for_each(|_| probe.undo());
        }
    }
}

#[test]
fn an_entailed_propagator_sleeps_until_backtracking() {
    let (mut model, runs) = (Model::new(), Runs::default());
    let (x, y) = (model.int_var(0..=9), model.int_var(0..=9));
    let watched = vec![(x, Event::Domain)];
    model.post(Listener { watched, atom: y.equals(1), status: Status::Entailed, runs: runs.clone() });
    let mut probe = Probe::new(&model, None).unwrap();
    [y.equals(1), x.differs(1), x.differs(2)].into_iter().for_each(|atom| probe.decide(atom).unwrap());
    (0..2).for_each(|_| probe.undo());
    probe.decide(x.differs(3)).unwrap();
    assert_eq!(runs.lock().unwrap().len(), 2);
    (0..2).for_each(|_| probe.undo());
    probe.decide(x.differs(1)).unwrap();
    assert_eq!(runs.lock().unwrap()[2..], [(vec![0], 1)]);
}

#[test]
fn a_failure_names_a_constraint_that_is_broken() {
    for_seeds(150, |random| {
        let (model, rules) = draw_model(random);
        let mut probe = Probe::new(&model, None).unwrap();
        for x in model.vars() {
            if let Err(failure) = probe.status() {
                let rule = &rules[failure.constraint.expect("no decision was false").index()];
                // Not-equal edges between two variables act as one, so any that takes part may be named.
                if let Rule::Differ(x, y) = *rule {
                    let bites = |x, y| probe.value(x).is_some_and(|value| probe.contains(y, value));
                    return assert!(bites(x, y) || bites(y, x), "{rule:?}");
                }
                let scope = rule.scope();
                let values: Store = scope.iter().map(|y| probe.values(y.parts().1).collect()).collect();
                return assert!(!has_support(rule, Vec::new(), &scope, &values), "{rule:?}");
            }
            _ = probe.decide(x.equals(probe.values(x).choose(random).unwrap()));
        }
    });
}
