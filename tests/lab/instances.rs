//! The kinds of random instance.

use std::collections::BTreeSet;

use crate::{assert_refused, solve, try_solve};

fn count(keys: &str) -> u128 {
    solve(&format!("{keys}\n[search]\ngoal = 'count'")).count
}

fn binary(variables: u32, values: u32, density: f64, tightness: f64) -> String {
    format!(
        "kind = 'random-binary'\nvariables = {variables}\nvalues = {values}\ndensity = {density}\ntightness = {tightness}"
    )
}

#[test]
fn model_b_has_exact_numbers_of_constraints_and_forbidden_pairs() {
    for seed in 0..20 {
        assert_eq!(count(&format!("{}\nseed = {seed}", binary(2, 10, 1.0, 0.37))), 63);
        // One of the six pairs of variables is constrained, and loses four of its nine pairs of values.
        assert_eq!(count(&format!("{}\nseed = {seed}", binary(4, 3, 0.17, 0.45))), 5 * 9);
    }
    assert_eq!(
        [count(&binary(5, 3, 0.0, 1.0)), count(&binary(5, 3, 1.0, 0.0)), count(&binary(5, 3, 0.1, 1.0))],
        [243, 243, 0]
    );
    // On average, 4^6 * (3/4)^9 assignments are solutions.
    let total: u128 =
        (0..300).map(|seed| count(&format!("{}\nseed = {seed}", binary(6, 4, 0.6, 0.25)))).sum();
    assert!((total as f64 / 300.0 / (4096.0 * 0.75f64.powi(9)) - 1.0).abs() < 0.04, "{total}");
}

#[test]
fn the_seed_is_the_problems_own_or_else_the_searchs() {
    let count = |own: &str, seed| {
        solve(&format!("{}\n{own}\n[search]\ngoal = 'count'\nseed = {seed}", binary(8, 4, 0.5, 0.25))).count
    };
    assert_eq!([count("seed = 7", 1), count("seed = 7", 2)], [count("", 7); 2]);
    assert_ne!(count("", 7), count("", 8));
}

#[test]
fn model_rb_can_force_a_solution() {
    for seed in 0..10 {
        let keys =
            format!("kind = 'random-rb'\nvariables = 12\nalpha = 0.8\nr = 3\ntightness = 0.6\nseed = {seed}");
        assert_eq!([count(&keys), count(&format!("{keys}\nforced = true"))], [0, 1]);
    }
    // Nine variables have three values each.
    assert_eq!(count("kind = 'random-rb'\nvariables = 9\nalpha = 0.5\nr = 1\ntightness = 0"), 3u128.pow(9));
}

#[test]
fn quasigroups_are_latin_squares_of_every_sort() {
    let keys =
        |n, holes, seed| format!("kind = 'random-quasigroup'\nn = {n}\nholes = {holes}\nseed = {seed}");
    assert_eq!([count(&keys(4, 16, 0)), count(&keys(1, 0, 0)), count(&keys(12, 3, 0))], [576, 1, 1]);
    for (n, squares) in [(2, 2), (3, 12)] {
        let square = |seed| try_solve(&keys(n, 0, seed)).unwrap().1["solutions"][0]["grid"].to_string();
        assert_eq!((0..150).map(square).collect::<BTreeSet<_>>().len(), squares);
    }
}

#[test]
fn random_queens_never_attack_each_other() {
    let keys = |placed, seed| format!("kind = 'random-queens'\nn = 8\nplaced = {placed}\nseed = {seed}");
    assert_eq!(count(&keys(0, 0)), 92);
    for seed in 0..10 {
        assert_eq!(count(&keys(8, seed)), 1);
        assert!([4, 8, 12, 14, 16, 18].contains(&count(&keys(1, seed))));
    }
}

#[test]
fn impossible_instances_are_refused() {
    assert_refused(&binary(10, 5, 1.5, 0.5), "density must be from 0 to 1");
    assert_refused(&binary(0, 5, 0.5, 0.5), "variables must be from 1");
    assert_refused(&binary(5000, 500, 0.5, 0.5), "too many pairs");
    assert_refused("kind = 'random-quasigroup'\nn = 3\nholes = 10", "from 0 to 9");
    assert_refused("kind = 'random-queens'\nn = 3\nplaced = 3", "no room");
}
