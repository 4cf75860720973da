//! The keys of `[search]`.

use serde_json::{Value, json};

use crate::{csp, solve};

fn queens(n: usize, search: &str) -> Value {
    solve(&format!("kind = 'nqueens'\nn = {n}\n[search]\n{}", search.replace("; ", "\n")), "").json()
}

#[test]
fn the_trees_of_the_literature_come_out_exactly() {
    for (order, branching, propagation, nodes, failures) in [
        ("input", "d-way", "none", 15_720, 13_664),
        ("input", "d-way", "forward-checking", 1724, 560),
        ("dom", "d-way", "forward-checking", 1360, 292),
        ("input", "binary", "value", 830, 324),
        ("dom", "binary", "value", 766, 292),
    ] {
        let search = format!(
            "[search]\nvariable_order = '{order}'\nbranching = '{branching}'\npropagation = '{propagation}'"
        );
        let pairs = "kind = 'model'
constraints = ['all([q[i] != q[j] and abs(q[i] - q[j]) != j - i for i in 0..7 for j in i+1..7])']
[variables]
q = { shape = [8], domain = '0..7' }";
        for problem in ["kind = 'nqueens'\nn = 8", pairs] {
            let stats = &solve(&format!("{problem}\n{search}"), "--all").json()["stats"];
            assert_eq!(
                json!([stats["nodes"], stats["failures"]]),
                json!([nodes, failures]),
                "{problem}\n{search}"
            );
        }
    }
}

#[test]
fn every_listed_heuristic_keeps_the_count() {
    let list = csp("list").out;
    let heuristics = list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let heuristics = heuristics.filter(|words| words[1] != "min-conflicts");
    for words in heuristics.filter(|words| !["kind", "constraint", "feature"].contains(&words[0])) {
        let result = queens(7, &format!("goal = 'count'; {} = '{}'", words[0], words[1]));
        assert_eq!(json!([result["count"], result["engine"]]), json!([40, "generic"]), "{words:?}");
    }
}

#[test]
fn built_in_names_ignore_case_and_dashes() {
    let result =
        solve("kind = 'N-Queens'\nn = 6\n[search]\ngoal = 'COUNT'\nVariable-Order = 'Dom_Wdeg'", "").json();
    assert_eq!(result["count"], 4);
}

#[test]
fn branch_on_leads_the_input_order() {
    let first = queens(8, "branch_on = ['queens[7]', 'queens[6]', 'queens']");
    assert_eq!(
        json!([first["solutions"][0]["queens"][7], first["solutions"][0]["queens"][6]]),
        json!([0, 4])
    );
}

#[test]
fn a_heuristic_takes_parameters_from_a_table() {
    let restarts = |policy: &str| {
        queens(8, &format!("goal = 'count'; restarts = {policy}"))["stats"]["restarts"].as_u64()
    };
    assert!(restarts("{ name = 'luby', base = 1 }") > restarts("'luby'"));
}

#[test]
fn a_seed_fixes_the_answer() {
    let first = |seed| {
        queens(20, &format!("value_order = 'random'; variable_order = 'dom'; seed = {seed}"))["solutions"]
            .clone()
    };
    assert_eq!(first(1), first(1));
    assert_ne!(first(1), first(2));
}

#[test]
fn learning_is_on_only_when_asked_for() {
    let nogoods =
        |learns| queens(8, &format!("goal = 'count'; learning = {learns}"))["stats"]["nogoods"].as_u64();
    assert!(nogoods(false) == Some(0) && nogoods(true) > Some(0));
}

#[test]
fn optimising_on_threads_ends_with_the_optimum_of_one() {
    for file in ["threads-panic.toml", "threads-shop.fzn"] {
        let best = |flags: &str| {
            let result = csp(&format!(
                "solve tests/files/search/{file} --format json --set search.method=free {flags}"
            ))
            .json();
            (result["status"].clone(), result["objective"].clone())
        };
        let alone = best("--threads 1");
        (2..=8).for_each(|threads| {
            assert_eq!(best(&format!("--threads {threads} --set search.seed={threads}")), alone)
        });
    }
}

#[test]
fn forward_checking_fills_an_easy_sudoku_with_one_branch_for_each_square() {
    let search = "--set search.propagation=forward-checking --set search.variable_order=dom --set search.branching=d-way";
    let grid = "003020600900305001001806400008102900700000008006708200002609500800203009005010300";
    let result = solve(&format!("kind = 'sudoku'\ngrid = '{grid}'"), search).json();
    assert_eq!(result["stats"]["nodes"], 81);
}

#[test]
fn least_constraining_lists_a_model_with_wide_helpers() {
    let count = |flags| {
        csp(&format!("solve tests/files/search/least_constraining_wide.toml --format json {flags}")).json()["count"].clone()
    };
    assert_eq!(count("--set search.value_order=least-constraining"), count(""));
}

/// Search alone needs many millions of nodes for each.
#[test]
fn what_a_person_settles_by_adding_up_is_proved() {
    for (file, status, objective) in [
        ("distinct_sum", "optimal", json!(1134)),
        ("min_capacity_small", "optimal", json!(5)),
        ("understaffed", "unsatisfiable", Value::Null),
    ] {
        let result = csp(&format!(
            "solve tests/files/search/{file}.toml --format json --set search.node_limit=1000000"
        ))
        .lines()
        .remove(0);
        assert_eq!((&result["status"], &result["objective"]), (&json!(status), &objective), "{file}");
    }
    let explanation = csp("explain tests/files/search/understaffed.toml --time-limit 120s");
    assert!(["cover", "two days off"].iter().all(|rule| explanation.out.contains(rule)), "{explanation:?}");
}
