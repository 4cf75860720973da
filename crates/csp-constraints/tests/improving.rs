//! The workers that only seek solutions, each without a prover beside it, on models whose optimum is known another way.

use csp_constraints::*;
use csp_core::workers::*;
use csp_core::*;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Reports the first solution of plain search, and then gives up.
#[derive(Clone)]
struct Starter(Option<Solution>);

impl Worker for Starter {
    fn start(&self, _: &Task) -> Result<Started, ModelError> {
        Ok(Started::Search(Box::new(self.clone())))
    }
}

impl Search for Starter {
    fn advance(&mut self, _: Effort) -> Turn {
        self.0.take().map_or(Turn::Stopped(Stop::NodeLimit), Turn::Found)
    }
}

fn reaches(model: &Model, worker: impl Worker, optimum: i64) -> bool {
    let first = Solver::new(model).method(Method::Plain).first().unwrap().solution.unwrap();
    let cost = model.objective().unwrap().var();
    assert!(first.value(cost) > optimum);
    let solver = Solver::new(model).workers([Starter(Some(first)).into(), worker.into()]).node_limit(300_000);
    let mut improvements = solver.improvements().unwrap();
    improvements.any(|solution| solution.value(cost) == optimum) && improvements.finish().error.is_none()
}

fn minimize(model: &mut Model, sum: Sum) {
    let cost = model.int_var(0..=100_000);
    model.post(sum.equal_to(cost));
    model.minimize(cost);
}

/// Stops on a line, in a random order. The shortest tour goes to the far end and back.
fn tour(count: i64) -> (Model, i64) {
    let (mut model, mut random) = (Model::new(), Pcg64Mcg::seed_from_u64(1));
    let stops: Vec<i64> = (0..count).map(|_| random.random_range(0..1000)).collect();
    let (next, legs) = (model.int_vars(stops.len(), 0..count), model.int_vars(stops.len(), 0..1000));
    model.post(circuit(&next));
    for (at, from) in stops.iter().enumerate() {
        model.post(element(stops.iter().map(|to| (to - from).abs()), next[at], legs[at]));
    }
    minimize(&mut model, legs.iter().sum());
    (model, 2 * (stops.iter().max().unwrap() - stops.iter().min().unwrap()))
}

#[test]
fn both_find_the_shortest_tour() {
    let (model, optimum) = tour(30);
    assert!(reaches(&model, Local::default(), optimum));
    assert!(reaches(&model, Neighborhoods::default(), optimum));
}

#[test]
fn both_find_the_cheapest_assignment() {
    // By the rearrangement inequality, the heaviest weight takes the least value.
    let mut model = Model::new();
    let values = model.int_vars(20, 0..20);
    model.post(all_different(&values));
    minimize(&mut model, Sum::weighted((1..).zip(&values)));
    let optimum = (1..=20).map(|weight| weight * (20 - weight)).sum();
    assert!(reaches(&model, Local::default(), optimum));
    assert!(reaches(&model, Neighborhoods::default(), optimum));
}

#[test]
fn neighborhoods_reorder_a_schedule() {
    // On one machine, the sum of the starts is least with the shortest task first.
    for is_optional in [false, true] {
        let (mut model, lengths) = (Model::new(), Vec::from_iter((1..=12).rev()));
        let starts = model.int_vars(12, 0..100);
        match is_optional {
            true => model.post(optional_cumulative(&starts, lengths, [2; 12], 3, [1; 12])),
            false => model.post(disjunctive(&starts, lengths)),
        };
        minimize(&mut model, starts.iter().sum());
        assert!(reaches(
            &model,
            Neighborhoods::default(),
            (1..12).map(|length| length * (12 - length)).sum()
        ));
    }
}

#[test]
fn local_search_places_many_queens() {
    let mut model = Model::new();
    let queens = model.int_vars(300, 0..300);
    for slope in [0, 1, -1] {
        model.post(all_different((0..).zip(&queens).map(|(row, &queen)| queen + slope * row)));
    }
    let outcome = Solver::new(&model).workers([Local::default().into()]).node_limit(20_000).first().unwrap();
    assert_eq!(outcome.verdict, Verdict::Satisfiable);
}

#[test]
fn local_search_gives_up_without_a_claim() {
    let (mut model, mut local) = (Model::new(), Local::default());
    let pigeons = model.int_vars(6, 0..5);
    model.post(all_different(pigeons));
    local.moves = 100;
    let outcome = Solver::new(&model).workers([local.into()]).presolve(false).first().unwrap();
    assert_eq!((outcome.verdict, outcome.stats.nodes), (Verdict::Unknown, 100));
}

#[test]
fn local_search_follows_tables_of_distances() {
    // A chain of things on a line is shortest in its own order.
    let mut model = Model::new();
    let (places, lengths) = (model.int_vars(10, 0..10), model.int_vars(9, 1..10));
    let pairs = (0..10i64).flat_map(|a| (0..10).map(move |b| (a, b))).filter(|(a, b)| a != b);
    let rows = Vec::from_iter(pairs.map(|(a, b)| [a, b, (a - b).abs()]));
    model.post(all_different(&places));
    for (link, &length) in lengths.iter().enumerate() {
        model.post(table([places[3 * link % 10], places[3 * (link + 1) % 10], length], rows.clone()));
    }
    minimize(&mut model, lengths.iter().sum());
    assert!(reaches(&model, Local::default(), 9));
}

fn greedy_objective(model: &Model) -> Option<i64> {
    let mut cheapest = Plain::default();
    cheapest.order = PlainOrder::Cheapest;
    Solver::new(model).workers([cheapest.into()]).best().unwrap().objective
}

#[test]
fn the_greedy_dive_takes_the_cheapest_pairs() {
    let (n, mut random, mut model) = (30, Pcg64Mcg::seed_from_u64(3), Model::new());
    let prices: Vec<i64> = (0..n * n).map(|_| random.random_range(0..1_000_000)).collect();
    let takes = model.int_vars(n * n, 0..=1);
    for line in 0..n {
        model.post(takes[n * line..][..n].iter().sum::<Sum>().equal_to(1));
        model.post(takes[line..].iter().step_by(n).sum::<Sum>().equal_to(1));
    }
    let cost = model.int_var(0..=100_000_000);
    model.post(Sum::weighted(prices.iter().copied().zip(takes)).equal_to(cost));
    model.minimize(cost);

    let (mut open, mut total) = (Vec::from_iter(0..n * n), 0);
    while let Some(&taken) = open.iter().min_by_key(|&&pair| prices[pair]) {
        total += prices[taken];
        open.retain(|pair| pair / n != taken / n && pair % n != taken % n);
    }
    assert_eq!(greedy_objective(&model), Some(total));
}

#[test]
fn the_greedy_dive_packs_by_worth_for_the_weight() {
    let (mut random, mut model) = (Pcg64Mcg::seed_from_u64(4), Model::new());
    let mut items: Vec<[i64; 2]> =
        (0..200).map(|_| [(); 2].map(|()| random.random_range(1..10_000))).collect();
    let (takes, worth, mut room) = (model.int_vars(200, 0..=1), model.int_var(0..=2_000_000), 300_000);
    let sum = |part: usize| Sum::weighted(items.iter().map(|item| item[part]).zip(takes.iter().copied()));
    model.post(sum(0).less_than(room + 1));
    model.post(sum(1).equal_to(worth));
    model.maximize(worth);

    items.sort_by(|a, b| (a[0] * b[1]).cmp(&(b[0] * a[1])));
    let mut total = 0;
    for [weight, worth] in items {
        if weight <= room {
            (room, total) = (room - weight, total + worth);
        }
    }
    assert_eq!(greedy_objective(&model), Some(total));
}
