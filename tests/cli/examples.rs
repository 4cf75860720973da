//! The problem files in `examples/`. The Rust programs there are run with the manual.

use serde_json::{Value, json};

use crate::csp;

fn example(name: &str, flags: &str) -> Value {
    csp(&format!("solve examples/{name}.toml --format json {flags}")).json()
}

#[test]
fn every_problem_file_has_a_solution() {
    let names =
        std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<String> = names.filter_map(|name| Some(name.strip_suffix(".toml")?.to_owned())).collect();
    assert!(names.len() >= 16);
    names.iter().for_each(|name| assert!(example(name, "")["count"].as_u64() > Some(0), "{name}"));
}

#[test]
fn the_counts_are_the_known_ones() {
    let unique = ["send-more-money", "zebra", "kenken", "sudoku"].map(|name| (name, 1));
    let queens =
        [("queens-all", 4), ("queens-count", 14_200), ("queens-heuristic", 92), ("queens-model", 92)];
    for (name, count) in [&unique[..], &queens, &[("map-coloring", 18), ("magic-square", 7040)]].concat() {
        assert_eq!(example(name, "--count")["count"], count, "{name}");
    }
}

#[test]
fn the_optima_are_the_known_ones() {
    for (name, objective) in [("job-shop", 55), ("knapsack", 45), ("rota", 1)] {
        let result = example(name, "");
        assert_eq!(json!([result["status"], result["objective"]]), json!(["optimal", objective]), "{name}");
    }
}

#[test]
fn the_norwegian_drinks_water() {
    let solution = &example("zebra", "")["solutions"][0];
    assert_eq!(json!([solution["drinks_water"], solution["owns_zebra"]]), json!(["Norwegian", "Japanese"]));
}

#[test]
fn the_crossword_holds_six_different_words_of_the_list() {
    let (grid, list) = (
        &example("crossword", "")["solutions"][0]["grid"],
        std::fs::read_to_string("examples/words.txt").unwrap(),
    );
    let word = |line: usize, is_across: bool| -> String {
        (0..5).map(|at| if is_across { &grid[line][at] } else { &grid[at][line] }.as_str().unwrap()).collect()
    };
    let words: Vec<String> =
        [0, 2, 4].iter().flat_map(|&line| [word(line, true), word(line, false)]).collect();
    assert_eq!(list.lines().filter(|listed| words.iter().any(|word| word == listed)).count(), 6, "{words:?}");
}
