//! Goals and formats.

use serde_json::json;

use crate::{csp, solve};

/// Each test runs on the dedicated methods and on the generic engine.
const ENGINES: [&str; 2] = ["--set search.engine=auto", "--set search.engine=generic"];

#[test]
fn leetcode_lists_boards_in_order() {
    for engine in ENGINES {
        let out = |arguments: &str| csp(&format!("queens {arguments} --format leetcode {engine}")).out;
        assert_eq!(
            out("4 --all"),
            "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"],[\"..Q.\",\"Q...\",\"...Q\",\".Q..\"]]\n"
        );
        assert_eq!(
            [out("1"), out("2 --all"), out("3"), out("8 --count")],
            ["[[\"Q\"]]\n", "[]\n", "[]\n", "92\n"]
        );
    }
}

#[test]
fn both_engines_write_the_same_bytes_on_any_number_of_threads() {
    for format in ["text", "jsonl", "leetcode", "svg"] {
        let out = |flags: &str| csp(&format!("queens 9 --all --format {format} {flags}")).out;
        let expected = out(ENGINES[0]);
        assert!(expected.len() > 352 * 9);
        for threads in [1, 3] {
            assert_eq!(out(&format!("{} --threads {threads}", ENGINES[1])), expected, "{format}");
        }
    }
}

#[test]
fn json_has_every_field_for_every_goal() {
    let cases = [
        ("6 --first", json!(["satisfiable", false, 1, null]), 1),
        ("6 --all", json!(["satisfiable", true, 4, null]), 4),
        ("6 --count", json!(["satisfiable", true, 4, null]), 0),
        ("6 --limit 3", json!(["satisfiable", false, 3, null]), 3),
        ("6 --limit 9", json!(["satisfiable", true, 4, null]), 4),
        ("10 --count --limit 7", json!(["satisfiable", false, 7, null]), 0),
        ("3", json!(["unsatisfiable", true, 0, null]), 0),
        ("6 --set problem.maximize=queens[0]", json!(["optimal", true, 1, 4]), 1),
        ("8 --set problem.minimize=queens[0] --set search.goal=all-best", json!(["optimal", true, 4, 0]), 4),
    ];
    for (engine, (arguments, expected, solutions)) in
        ENGINES.iter().flat_map(|engine| cases.iter().map(move |case| (engine, case)))
    {
        let result = csp(&format!("queens {arguments} --format json {engine}")).json();
        assert_eq!(
            &json!([result["status"], result["complete"], result["count"], result["objective"]]),
            expected,
            "{arguments}"
        );
        assert_eq!(result["solutions"].as_array().unwrap().len(), *solutions, "{arguments}");
        assert_eq!(result.as_object().unwrap().len(), 12);
        for field in ["nodes", "failures", "dead_ends", "profile", "propagations", "seconds"] {
            assert!(!result["stats"][field].is_null(), "{field}");
        }
    }
}

#[test]
fn jsonl_counts_as_the_json_object_and_keeps_statistics_apart() {
    assert_eq!(csp("queens 8 --count --format jsonl").json()["count"], 92);
    let ran = csp("queens 4 --all --format jsonl --stats");
    assert_eq!(ran.lines(), [json!({"queens": [1, 3, 0, 2]}), json!({"queens": [2, 0, 3, 1]})]);
    assert!(ran.err.contains("nodes: "));
}

#[test]
fn a_limit_leaves_valid_json_and_exit_status_3() {
    for flags in
        ["--time-limit 100ms", "--time-limit 0s --set search.engine=generic", "--set search.node_limit=500"]
    {
        for goal in ["--all", "--count"] {
            let ran = csp(&format!("queens 24 {goal} --format json {flags}"));
            let result = &ran.lines()[0];
            assert_eq!((ran.status, &result["complete"]), (3, &json!(false)), "{flags}");
            assert!(goal == "--count" || result["count"] == result["solutions"].as_array().unwrap().len());
        }
    }
}

#[test]
fn propagate_prints_the_domains_that_are_left() {
    let keys = "kind = 'nqueens'\nn = 5\nqueens = [[0, 2]]\n[search]\ngoal = 'propagate'";
    let expected = json!([[[2, 2]], [[0, 0], [4, 4]], [[1, 1], [3, 3]], [[0, 1], [3, 4]], [[0, 1], [3, 4]]]);
    assert_eq!(solve(keys, "").json()["domains"]["queens"], expected);
    assert_eq!(solve(keys, "--set problem.blocked=[[0,2]]").json()["status"], "unsatisfiable");
}

#[test]
fn flags_override_the_file() {
    let keys = "kind = 'nqueens'\nn = 6\n[search]\ngoal = 'first'\n[output]\nformat = 'text'";
    assert_eq!(solve(keys, "--count --set problem.n=7").json()["count"], 40);
    assert_eq!(solve(keys, "--limit 2").json()["count"], 2);
}

#[test]
fn list_has_a_line_for_each_kind_constraint_and_heuristic() {
    let out = csp("list").out;
    for (key, name) in
        [("kind", "sudoku"), ("constraint", "cumulative"), ("variable_order", "dom-wdeg"), ("queue", "fifo")]
    {
        assert!(out.lines().any(|line| line.split_whitespace().take(2).eq([key, name])), "{name}");
    }
}

#[test]
fn a_list_that_is_not_in_lexicographic_order_says_so() {
    let ran = csp("queens 60 --limit 600 --format jsonl");
    let boards: Vec<Vec<u64>> =
        ran.lines().into_iter().map(|line| serde_json::from_value(line["queens"].clone()).unwrap()).collect();
    assert!(boards.len() == 600 && !boards.is_sorted() && ran.err.starts_with("warning: "), "{}", ran.err);
    assert_eq!(csp("queens 12 --limit 600 --format jsonl").err, "");
}
