//! The standard flags, the output, and the search annotations.

use std::process::Command;

use crate::{Reply, fzn_csp};

pub const JSON: &str = r#"{"variables": {"x": {"type": "int", "domain": [[1, 2], [5, 5]]}, "y": {"type": "int", "domain": [[1, 3]]}, "b": {"type": "bool"}},
 "arrays": {"both": {"a": ["x", "y"]}},
 "constraints": [
  {"id": "int_lt", "args": ["y", "x"]}, {"id": "set_in_reif", "args": ["y", {"set": [[3, 4]]}, "b"], "defines": "b"}],
 "output": ["both", "b"],
 "solve": {"method": "maximize", "objective": "y", "ann": [{"id": "int_search", "args": ["both", "input_order", "indomain_min", "complete"]}]},
 "version": "1.0"}
"#;

const THREE: &str = "var 1..3: x :: output_var;\n";

fn pigeons(count: usize) -> String {
    let pairs = (0..count).flat_map(|a| (0..a).map(move |b| format!("constraint int_ne(p{a},p{b});\n")));
    (0..count).map(|at| format!("var 2..{count}: p{at};\n")).chain(pairs).collect::<String>()
        + "solve satisfy;"
}

#[test]
fn the_number_of_solutions_follows_the_flags() {
    let search = ":: int_search([x],input_order,indomain_min,complete)";
    for (flags, goal, solutions, is_complete) in [
        ("", "satisfy", 1, false),
        ("-a", "satisfy", 3, true),
        ("-n 2", "satisfy", 2, false),
        ("-n 9", "satisfy", 3, true),
        ("", "maximize x", 1, true),
        ("-a", "maximize x", 3, true),
        ("-i", "maximize x", 3, true),
        ("-n 2", "maximize x", 1, true),
    ] {
        let reply = fzn_csp(flags, &format!("{THREE}solve {search} {goal};"));
        assert_eq!(
            (reply.solutions().len(), reply.is_complete()),
            (solutions, is_complete),
            "{flags} {goal}"
        );
    }
}

#[test]
fn every_form_of_the_syntax_is_read_and_printed() {
    let text = "% a comment\r\npredicate p(array [int,int] of int: t);\r\nint: k = 0x10;\nset of int: s = {0o17,16};\nvar bool: _b :: output_var :: mzn_path(\"a;\\\")\");\n\
        var 0..99: x;\nvar int: y :: output_var = x;\narray [1..4] of var int: g :: output_array([0..1,1..2]) = [x,1,k,-2];\n\
        array [1..0] of var bool: e :: output_array([1..0]) = [];\nconstraint set_in(g[1],s);\nconstraint int_lt_reif(y,k,_b);\nconstraint bool_eq(_b,true);\nsolve satisfy;";
    let expected = "_b = true;\ny = 15;\ng = array2d(0..1, 1..2, [15, 1, 16, -2]);\ne = array1d(1..0, []);\n----------\n==========\n";
    assert_eq!(fzn_csp("-a", &format!("\u{feff}{text}")).out, expected);
}

#[test]
fn json_is_read_like_text() {
    let reply = fzn_csp("-a", JSON);
    assert_eq!(reply.solutions().first(), Some(&"both = array1d(1..2, [2, 1]);\nb = false;\n"));
    assert!(reply.out.ends_with("both = array1d(1..2, [5, 3]);\nb = true;\n----------\n==========\n"));
}

#[test]
fn a_hidden_variable_never_repeats_a_solution() {
    let reply = fzn_csp(
        "-a",
        &format!(
            "{THREE}var 1..9: h;\nconstraint int_lt(x,h);\nsolve :: int_search([h,x],input_order,indomain_max,complete) satisfy;"
        ),
    );
    assert_eq!(reply.solutions(), ["x = 3;\n", "x = 2;\n", "x = 1;\n"]);
}

#[test]
fn annotations_pick_the_variable_and_the_value() {
    // Whichever variable is branched on first gets the 5.
    let model = "var {5,6,7}: a :: output_var;\nvar {5,9}: b :: output_var;\nvar {5,6,7,8,20}: c :: output_var;\nconstraint fzn_all_different_int([a,b,c]);\n";
    let first = |order: &str, vars: &str, values: &str| {
        fzn_csp("", &format!("{model}solve :: int_search({vars},{order},{values},complete) satisfy;")).out
    };
    for (order, winner) in [
        ("input_order", "a"),
        ("first_fail", "b"),
        ("anti_first_fail", "c"),
        ("largest", "c"),
        ("max_regret", "b"),
        ("most_constrained", "b"),
        ("impact", "b"),
    ] {
        assert!(first(order, "[a,b,c]", "indomain_min").contains(&format!("{winner} = 5;")), "{order}");
    }
    let values = [
        ("indomain", 5),
        ("indomain_max", 20),
        ("indomain_middle", 8),
        ("indomain_median", 7),
        ("indomain_split", 5),
        ("indomain_reverse_split", 20),
        ("indomain_interval", 5),
        ("outdomain_min", 20),
    ];
    for (choice, value) in values {
        assert!(first("input_order", "[c]", choice).contains(&format!("c = {value};")), "{choice}");
    }
    assert!(first("input_order", "[b]", "indomain_median").contains("b = 5;"));
    for search in ["mystery(x)", "int_search([x],input_order,indomain_min,mystery)"] {
        let reply = fzn_csp("", &format!("{THREE}solve :: {search} satisfy;"));
        assert!(reply.err.contains("mystery is not supported"), "{search}");
    }
}

#[test]
fn a_limit_gives_unknown_and_statistics() {
    let reply = fzn_csp("-s -t 200", &pigeons(30));
    assert!(
        reply.status == Some(0)
            && reply.out.starts_with("=====UNKNOWN=====\n")
            && reply.out.ends_with("%%%mzn-stat-end\n")
    );
    assert_eq!(reply.statistic("variables"), Some("30"));
}

#[test]
fn free_search_repeats_exactly_on_one_thread() {
    let [first, second] = [(); 2].map(|()| fzn_csp("-f -s -r 7", &pigeons(10)));
    assert!(first.is_unsatisfiable() && first.statistic("nogoods") != Some("0"));
    for name in ["nodes", "failures", "nogoods", "work"] {
        assert_eq!(first.statistic(name), second.statistic(name));
    }
}

#[test]
fn csp_solves_and_explains_flatzinc() {
    let folder = tempfile::tempdir().unwrap();
    let run = |command: &str, text: &str| {
        let path = folder.path().join("model.fzn");
        std::fs::write(&path, text).unwrap();
        let reply = Reply::of(
            Command::new(env!("CARGO_BIN_EXE_csp")).arg(command).arg(path).args(["--format", "json"]),
            "",
        );
        serde_json::from_str::<serde_json::Value>(&reply.out).unwrap()
    };
    assert_eq!(run("solve", JSON)["solutions"], serde_json::json!([{"both": [5, 3], "b": true}]));
    let clash = format!(
        "{THREE}constraint int_le(x,1);\nconstraint int_ne(x,2);\nconstraint int_lt(2,x);\nsolve satisfy;"
    );
    assert_eq!(
        run("explain", &clash)["conflict"],
        serde_json::json!(["the constraint on line 2", "the constraint on line 4"])
    );
}

#[test]
fn sets_may_run_to_infinity() {
    for (set, count) in
        [("3..infinity", 3), ("-infinity..1", 2), ("-infinity..0 union 2..2 union 5..+infinity", 3)]
    {
        for text in [
            format!("var 0..5: x :: output_var; constraint set_in_reif(x,{set},true); solve satisfy;"),
            format!("var {set}: x :: output_var; constraint set_in(x,0..5); solve satisfy;"),
        ] {
            let reply = fzn_csp("-a", &text);
            assert_eq!(
                (reply.solutions().len(), reply.is_complete()),
                (count, true),
                "{text}: {}",
                reply.err
            );
        }
    }
}

#[test]
fn an_annotation_may_hold_sets_of_floats() {
    for set in ["0.0..1.0", "{0.5,1.5}", "[0.0..1.0,2.0..infinity]", "-infinity..1e3", "{1.0} union 2.0..3.0"]
    {
        let reply = fzn_csp("", &format!("{THREE}solve :: hint({set}, 2.5) satisfy;"));
        assert_eq!(reply.solutions(), ["x = 1;\n"], "{set}: {}", reply.err);
    }
    let json = JSON.replace(r#""ann": ["#, r#""ann": [{"id": "hint", "args": [{"set": [[0.0, 1.0]]}]}, "#);
    assert_eq!(fzn_csp("", &json).out, fzn_csp("", JSON).out);
}

#[test]
fn a_name_in_json_may_have_escapes() {
    for (name, escaped) in [("x", "\\u0078"), ("both", "b\\u006fth"), ("b", "\\u0062")] {
        for times in 1..=3 {
            let json = JSON.replacen(&format!("\"{name}\""), &format!("\"{escaped}\""), times);
            assert_eq!(fzn_csp("-a", &json).out, fzn_csp("-a", JSON).out, "{json}");
        }
    }
}
