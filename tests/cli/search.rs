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
