//! `csp explain`, for each kind.

use serde_json::json;

use crate::{csp, feed};

fn conflict(keys: &str) -> Vec<String> {
    let result = feed("explain - --format json", format!("[problem]\n{keys}")).json();
    let conflict: Vec<String> = serde_json::from_value(result["conflict"].clone()).unwrap();
    assert_eq!(result["status"], if conflict.is_empty() { "satisfiable" } else { "unsatisfiable" });
    conflict
}

#[test]
fn givens_are_named_in_the_users_words() {
    let queens = "kind = 'nqueens'\nn = 8\nqueens = [[0, 0], [1, 4], [5, 5]]";
    assert_eq!(conflict(queens), ["queen at row 0, column 0", "queen at row 5, column 5"]);
    let sudoku = format!("kind = 'sudoku'\ngrid = '12{}7....7{}'", ".".repeat(25), ".".repeat(48));
    assert_eq!(conflict(&sudoku), ["7 at row 3, column 0", "7 at row 3, column 5"]);
    assert!(feed("explain -", format!("[problem]\n{sudoku}")).out.contains("row 3 has two 7s"));
    let regions = "kind = 'region-queens'\ngrid = ['ABCC', 'CCCC', 'DDDD', 'DDDD']";
    assert_eq!(conflict(regions), ["one queen in region A"]);
    let nonogram = "kind = 'nonogram'\nrows = [[2], [0]]\ncolumns = [[1], []]";
    assert_eq!(conflict(nonogram), ["row 0 has the clue 2", "column 1 has the clue 0"]);
}

#[test]
fn a_plain_clash_is_preferred_to_a_subtler_conflict() {
    let queens = "kind = 'nqueens'\nn = 8\nqueens = [[0, 0], [1, 2], [2, 4], [3, 1], [6, 3], [7, 3]]";
    assert_eq!(conflict(queens), ["queen at row 6, column 3", "queen at row 7, column 3"]);
    let sudoku = format!("kind = 'sudoku'\ngrid = '12345678.........9{}77'", ".".repeat(61));
    assert_eq!(conflict(&sudoku), ["7 at row 8, column 7", "7 at row 8, column 8"]);
}

#[test]
fn an_odd_cycle_or_a_clique_explains_a_graph() {
    let cycle = "kind = 'coloring'\nvertices = 6\nedges = [[0, 1], [1, 2], [2, 3], [3, 4], [4, 0], [4, 5]]";
    assert_eq!(conflict(&format!("{cycle}\ncolors = 2")).len(), 5);
    assert_eq!(conflict(&format!("{cycle}\ncolors = 3")).len(), 0);
    let edges: Vec<[usize; 2]> = (0..14).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    assert_eq!(
        conflict(&format!("kind = 'coloring'\nvertices = 14\nedges = {edges:?}\ncolors = 12")).len(),
        13 * 12 / 2
    );
}

#[test]
fn a_puzzle_that_is_impossible_in_itself_blames_its_own_rules() {
    assert_eq!(
        conflict("kind = 'nqueens'\nn = 3\nqueens = [[0, 0]]"),
        ["3 queens on a board of 3 by 3, no two attacking each other"]
    );
    assert_eq!(
        conflict("kind = 'model'\n[variables]\nx = { domain = '1..0' }"),
        ["the domain of x is empty"]
    );
}

#[test]
fn a_rule_is_named_with_the_instances_that_matter() {
    let keys = r#"kind = "model"
        constraints = [
          { name = "demand", rule = "all([staff[d] >= need[d] for d in day])" },
          "staff[fri] >= 1",
          "staff[sat]  <= 2",
        ]
        [names]
        day = ["fri", "sat", "sun"]
        [parameters]
        need = [1, 3, 1]
        [variables]
        staff = { shape = ["day"], domain = "0..5" }"#;
    assert_eq!(conflict(keys), ["demand, d = sat", "staff[sat] <= 2"]);
}

#[test]
fn rules_and_givens_mix() {
    let keys =
        "kind = 'nqueens'\nn = 8\nqueens = [[0, 3]]\nconstraints = ['queens[1] > 1', 'queens[0] % 2 == 0']";
    assert_eq!(conflict(keys), ["queen at row 0, column 3", "queens[0] % 2 == 0"]);
}

#[test]
fn solve_points_to_it() {
    assert!(
        csp("solve examples/queens-8.toml --set problem.n=3")
            .out
            .contains("csp explain examples/queens-8.toml")
    );
}

#[test]
fn under_a_limit_it_prints_the_smallest_set_so_far_and_says_so() {
    let keys =
        "[problem]\nkind = 'model'\nconstraints = ['all([x[i] != x[j] for i in 0..5 for j in 0..i-1])']
        [variables]\nx = { shape = [6], domain = '1..5' }";
    let nodes = feed("explain - --format json", keys).json()["stats"]["nodes"].as_u64().unwrap();
    let ran = feed(&format!("explain - --set search.node_limit={}", nodes - 5), keys);
    assert!(
        ran.status == 3 && ran.out.contains("smallest set so far") && ran.out.contains("i = 1, j = 0"),
        "{ran:?}"
    );
    let ran = feed("explain - --format json --time-limit 0s", keys);
    assert_eq!((ran.status, &ran.lines()[0]["status"]), (3, &json!("unknown")));
}
