//! Counts of exact covers, which have a counter of their own.

use csp_constraints::*;
use csp_core::*;
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Each item from `required` on may also stay uncovered.
fn cover(options: &[Vec<usize>], required: usize) -> (Model, Vec<BoolVar>) {
    let mut model = Model::new();
    let chosen = model.bool_vars(options.len());
    for item in 0..options.iter().flatten().max().map_or(0, |last| last + 1).max(required) {
        let sum: Sum =
            chosen.iter().zip(options).filter(|pair| pair.1.contains(&item)).map(|pair| pair.0).sum();
        model.post(if item < required { sum.equal_to(1) } else { sum.no_more_than(1) });
    }
    (model, chosen)
}

fn dominoes(height: usize, width: usize) -> Model {
    let across = (0..height * width).filter(|cell| cell % width + 1 < width).map(|cell| vec![cell, cell + 1]);
    let down = (0..(height - 1) * width).map(|cell| vec![cell, cell + width]);
    cover(&Vec::from_iter(across.chain(down)), height * width).0
}

#[test]
fn random_covers_agree_with_brute_force() {
    let mut solvable = 0;
    for seed in 0..300 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let (items, required) = (random.random_range(4..8), random.random_range(2..5));
        let option = |_| {
            let size = random.random_range(1..4);
            (0..items).choose_multiple(&mut random, size)
        };
        let options: Vec<Vec<usize>> = (0..11).map(option).collect();
        let (mut model, chosen) = cover(&options, required);
        let clue = seed % 3;
        if clue < 2 {
            model.post(chosen[0].as_int().equals(clue as i64));
        }
        let is_cover = |set: &u64| {
            let times =
                |item| (0..11).filter(|&at| set >> at & 1 == 1 && options[at].contains(&item)).count();
            (clue == 2 || set & 1 == clue)
                && (0..items).all(|item| times(item) == 1 || item >= required && times(item) == 0)
        };
        let expected = (0..1 << 11).filter(is_cover).count();
        assert_eq!(Solver::new(&model).count().unwrap().count, expected as u128, "seed {seed}");
        solvable += usize::from(expected > 0);
    }
    assert!(solvable > 100);
}

#[test]
fn domino_tilings_have_their_published_counts() {
    // OEIS A099390. The second is too large for one subtree.
    for (height, width, count) in [(6, 6, 6728), (7, 8, 1_292_697)] {
        let outcome = Solver::new(&dominoes(height, width)).threads(2).count().unwrap();
        assert!(outcome.count == count && outcome.stats.propagations < count as u64 / 10);
    }
}

#[test]
fn items_past_one_mask_are_kept_apart() {
    // Seventy forced pairs, and three parts with two covers each: a ring of eight, and two pairs that can split.
    let mut options: Vec<Vec<usize>> = (0..70).map(|pair| vec![2 * pair, 2 * pair + 1]).collect();
    options.extend((0..8).map(|at| vec![140 + at, 140 + (at + 1) % 8]));
    // Items 20 and 148 share a bit, as do 21 and 149.
    options.extend([vec![148, 149], vec![148], vec![149], vec![20], vec![21]]);
    assert_eq!(Solver::new(&cover(&options, 150).0).count().unwrap().count, 8);
}

#[test]
fn the_parts_of_a_cover_add_up() {
    let solver = Solver::new(&dominoes(6, 6));
    let counts = solver
        .divide(7)
        .unwrap()
        .into_iter()
        .map(|part| solver.clone().within([part]).count().unwrap().count);
    assert_eq!(counts.sum::<u128>(), 6728);
}
