//! Generated puzzles are unique and minimal, by counts that share no code with the solver.

use std::collections::BTreeSet;

use crate::{csp, feed};

/// The solutions of a Sudoku, up to 2.
fn completions(grid: &mut [u32]) -> usize {
    let options = |at: usize| {
        let sees = |other: &usize| {
            at / 9 == other / 9 || at % 9 == other % 9 || (at / 27, at % 9 / 3) == (other / 27, other % 9 / 3)
        };
        (0..81).filter(sees).fold(0x3fe_u32, |left, other| left & !(1 << grid[other]))
    };
    let tightest = (0..81)
        .filter(|&at| grid[at] == 0)
        .map(|at| (at, options(at)))
        .min_by_key(|(_, left)| left.count_ones());
    let (Some((at, left)), mut count) = (tightest, 0) else { return 1 };
    for digit in (1..=9).filter(|digit| left >> digit & 1 == 1) {
        grid[at] = digit;
        count += if count < 2 { completions(grid) } else { 0 };
    }
    grid[at] = 0;
    count.min(2)
}

#[test]
fn a_sudoku_is_unique_and_minimal() {
    let files = [1, 2, 1].map(|seed| csp(&format!("generate --kind sudoku --seed {seed}")).out);
    assert_eq!(files[0], files[2]);
    let solved = |file: &String| feed("solve - --all --format jsonl", file).json();
    assert_ne!(solved(&files[0]), solved(&files[1]));
    for file in &files[..2] {
        let marks = file.split_once("grid").unwrap().1.chars().filter(|&c| c == '.' || c.is_ascii_digit());
        let mut grid: Vec<u32> = marks.map(|c| c.to_digit(10).unwrap_or(0)).collect();
        assert_eq!((grid.len(), completions(&mut grid)), (81, 1));
        for at in 0..81 {
            let clue = std::mem::take(&mut grid[at]);
            assert!(clue == 0 || completions(&mut grid) == 2, "{file}");
            grid[at] = clue;
        }
    }
}

const STEPS: &str = "[problem]\nkind = 'model'\noutput = ['x']\n\
    constraints = ['increasing(x)', { for = 'i in 0..3', rule = 'y[i] == x[i] + 1' }]\n\
    [variables]\nx = { shape = [4], domain = '0..3' }\ny = { shape = [4], domain = '1..4' }\nz.domain = 'bool'";

#[test]
fn any_model_gives_a_puzzle() {
    let words =
        (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3)).filter(|word| word.is_sorted());
    let mut different = BTreeSet::new();
    for (seed, (name, offset)) in (0..8).zip([("x", 0), ("y", 1)].into_iter().cycle()) {
        let made = feed(&format!("generate - --clues {name} --seed {seed} --format json"), STEPS).json();
        let clues: Vec<String> = serde_json::from_value(made["clues"].clone()).unwrap();
        let count = |skipped: usize| {
            let fits = |word: &[i32; 4]| {
                let holds =
                    |clue: &String| (0..4).any(|i| *clue == format!("{name}[{i}] == {}", word[i] + offset));
                clues.iter().enumerate().all(|(at, clue)| at == skipped || holds(clue))
            };
            words.clone().filter(fits).count()
        };
        assert!(count(usize::MAX) == 1 && (0..clues.len()).all(|at| count(at) > 1), "{clues:?}");
        different
            .insert(feed("solve - --all --format jsonl", made["file"].as_str().unwrap()).json().to_string());
    }
    assert!(different.len() > 2);
}

#[test]
fn what_can_be_no_puzzle_is_refused() {
    feed("generate - --clues z", STEPS).assert_refused(&["several solutions"]);
    feed("generate - --clues w", STEPS).assert_refused(&["unknown variable"]);
    feed("generate -", STEPS.replace("output = ['x']", "")).assert_refused(&["--clues"]);
    csp("generate examples/knapsack.toml").assert_refused(&["objective"]);
    csp("generate --kind nqueens --set problem.n=3").assert_refused(&["no solution"]);
}
