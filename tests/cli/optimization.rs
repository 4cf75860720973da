//! Bounds, gaps, the log of an optimisation, and hints.

use serde_json::{Value, json};

use crate::{Ran, feed, solve};

/// Eight queens with a cost, which plain search improves many times.
fn costed(sense: &str) -> String {
    let sign = if sense == "minimize" { "" } else { "-" };
    format!(
        "kind = 'nqueens'\nn = 8\n{sense} = '{sign}sum([abs(queens[i] - i) * (i + 1) for i in 0..7])'\n[search]\nthreads = 1\n"
    )
}

fn cost(board: &Value) -> i64 {
    (0..8).map(|row| (board["queens"][row as usize].as_i64().unwrap() - row).abs() * (row + 1)).sum()
}

fn least_cost() -> i64 {
    solve("kind = 'nqueens'\nn = 8", "--all").json()["solutions"]
        .as_array()
        .unwrap()
        .iter()
        .map(cost)
        .min()
        .unwrap()
}

#[test]
fn no_solution_beats_the_bound_and_the_gap_follows_from_it() {
    let least = least_cost();
    for (sense, sign) in [("minimize", 1), ("maximize", -1)] {
        let done = solve(&costed(sense), "").json();
        assert_eq!(
            json!([done["objective"], done["bound"], done["gap"]]),
            json!([sign * least, sign * least, 0])
        );
        let limited = format!("{}variable_order = 'input'\nnode_limit = 60", costed(sense));
        let stopped = solve(&limited, "").lines().remove(0);
        let [objective, bound] = ["objective", "bound"].map(|field| sign * stopped[field].as_i64().unwrap());
        assert!(bound <= least && least < objective, "{stopped}");
        assert!(
            (stopped["gap"].as_f64().unwrap() - (objective - bound) as f64 / objective as f64).abs() < 1e-12
        );
        assert!(
            solve(&limited, "--format text")
                .out
                .contains(&format!("No solution is better than {}, so", sign * bound))
        );
    }
    for flags in ["--count", "--first"] {
        let result = solve(&costed("minimize"), flags).json();
        assert_eq!(json!([result["bound"], result["gap"]]), json!([null, null]));
    }
}

#[test]
fn a_gap_that_is_small_enough_is_an_answer_also_after_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let (problem, saved) = (
        costed("minimize") + "variable_order = 'input'\n",
        format!("--checkpoint {}/c", folder.path().display()),
    );
    for flags in ["", &saved, &format!("{saved} --set search.node_limit=0")] {
        let near = solve(&format!("{problem}gap = 1"), flags).json();
        assert!(
            near["status"] == "satisfiable"
                && near["gap"].as_f64().unwrap() <= 1.0
                && near["objective"] != least_cost()
        );
    }
    assert_eq!(solve(&format!("{problem}gap = 0"), &saved).json()["status"], "optimal");
    solve(&format!("{problem}gap = -0.1"), "").assert_refused(&["0 or more"]);
}

#[test]
fn a_bound_that_rests_on_the_cut_of_an_unbounded_variable_is_not_given() {
    let ran = feed(
        "solve - --kind flatzinc --format json --log --set search.gap=1",
        "var int: x :: output_var; solve maximize x;",
    );
    assert!(ran.status == 3 && ran.lines()[0]["bound"].is_null() && !ran.err.contains(", bound"), "{ran:?}");
}

#[test]
fn each_better_solution_is_printed_and_logged() {
    let (problem, least) = (costed("minimize") + "variable_order = 'input'", least_cost());
    let ran = solve(&problem, "--format jsonl --improving --log");
    let costs: Vec<i64> = ran.lines().iter().map(|line| cost(&line["solution"])).collect();
    assert!(costs.len() > 2 && costs.is_sorted_by(|a, b| a > b) && costs.last() == Some(&least), "{ran:?}");
    for (line, cost) in ran.lines().iter().zip(costs) {
        assert!(
            line["objective"] == cost && line["bound"].as_i64().unwrap() <= least && line["seconds"].is_f64()
        );
        assert!(ran.err.contains(&format!("s: best {cost}, bound ")), "{}", ran.err);
    }
    assert!(ran.err.ends_with(&format!("best {least}, bound {least}, gap 0%\n")), "{}", ran.err);
    for flags in ["--improving", "--format jsonl --improving --all"] {
        solve(&problem, flags).assert_refused(&["jsonl and the goal best"]);
    }
}

const ROTA: &str = "kind = 'model'\nconstraints = ['all([all_different(shift[d]) for d in day])']\n\
    [names]\nday = ['mon', 'tue']\nperson = ['Ann', 'Bo']\nduty = ['early', 'late', 'off']\n\
    [variables]\nshift = { shape = ['day', 'person'], domain = 'duty' }\nspare = { domain = 'bool' }";

fn hinted(problem: &str, hint: &str, flags: &str) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, hint).unwrap();
    solve(problem, &format!("--hint {} {flags}", file.path().display()))
}

#[test]
fn a_hint_is_kept_as_far_as_the_rules_allow() {
    let wanted = json!({"shift": [["off", "late"], ["late", "off"]], "spare": true});
    for hint in [
        format!("{wanted}\n"),
        format!("\u{feff}{:#}", json!({"solutions": [{}, wanted], "status": "satisfiable"}))
            .replace('\n', "\r\n"),
        format!("{{}}\n{}\n", json!({"solution": wanted, "objective": 1})),
    ] {
        assert_eq!(hinted(ROTA, &hint, "").json()["solutions"][0], wanted, "{hint}");
    }
    for hint in [
        ",Ann,Bo\nmon,off,late\ntue,late,off\n",
        "\u{feff}shift;Bo;Ann\r\n\"tue\"; off;late;\r\nmon;late;off\r\n;;\r\n",
    ] {
        assert_eq!(hinted(ROTA, hint, "").json()["solutions"][0]["shift"], wanted["shift"], "{hint}");
    }
    let shift =
        hinted(ROTA, r#"{"shift": [["off", "off"], [null, "late"]], "spare": 9223372036854775807}"#, "")
            .json()["solutions"][0]["shift"]
            .take();
    assert!(shift[0][0] == "off" && shift[0][1] != "off" && shift[1][1] == "late", "{shift}");

    let best = solve(&costed("minimize"), "");
    let again = hinted(&costed("minimize"), &best.out, "--format jsonl --improving");
    assert_eq!(again.json()["solution"], best.json()["solutions"][0]);
}

#[test]
fn a_malformed_hint_is_refused_with_its_cause() {
    for (hint, words) in [
        ("", "holds no solution"),
        ("shift = 3", "holds no solution"),
        (r#"{"solutions": [], "status": "unknown"}"#, "holds no solution"),
        ("{\n\"shift\": [[off]]}", ":2:12"),
        (r#"{"shfit": []}"#, "did you mean \"shift\""),
        (r#"{"shift": [[], [], []]}"#, "at most 2 items"),
        (r#"{"shift": [["off", "sick"]]}"#, "shift[mon][Bo] must be one of its names"),
        (r#"{"spare": 0.5}"#, "true or false"),
        (",Ann,Cy\nmon,off,late", "no column \"Cy\""),
        (",Ann\nwed,off", "no row \"wed\""),
        (",Ann\nmon,off,late", "no column"),
    ] {
        hinted(ROTA, hint, "").assert_refused(&[words]);
    }
    hinted(ROTA, "{}", "--count").assert_refused(&["goals first, best"]);
}

#[test]
fn a_warm_start_is_the_first_solution() {
    let model = "var 1..9: x :: output_var; var 1..9: y :: output_var; var bool: b :: output_var; constraint int_lt(x, y);
        solve :: warm_start_array([warm_start([x, y], [4, 7]), warm_start([b], [true])]) satisfy;";
    let ran = feed("solve - --kind flatzinc --format jsonl", model);
    assert_eq!((ran.json(), &*ran.err), (json!({"x": 4, "y": 7, "b": true}), ""));
}
