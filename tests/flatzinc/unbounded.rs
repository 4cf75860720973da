//! Variables without bounds: what is claimed of them holds of all integers.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Reply, fzn_csp};

/// `items` are constraints and then the goal, over `x`, `y` and `z`, which have no bounds, and `k` and `p`.
fn model(items: &str) -> String {
    let (constraints, goal) = items.rsplit_once("; ").unwrap_or(("", items));
    let constraints = constraints.split_terminator("; ").map(|call| format!("constraint {call};\n"));
    let used = ["x", "y", "z"]
        .into_iter()
        .filter(|name| items.split(|c: char| !c.is_alphabetic()).any(|word| word == *name));
    let vars: String = used.map(|name| format!("var int: {name} :: output_var;\n")).collect();
    format!("{vars}var 0..3: k;\nvar bool: p;\n{}solve {goal};", constraints.collect::<String>())
}

fn csp(arguments: &str, text: &str) -> (Option<i32>, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_csp"));
    let reply =
        Reply::of(command.args(arguments.split(' ')).args(["-", "--kind=flatzinc", "--format=json"]), text);
    (reply.status, serde_json::from_str(&reply.out).unwrap_or_default())
}

/// Each has solutions, or better ones, beyond any cut.
const BEYOND: &[&str] = &[
    "int_le(1100000000,x); int_times(x,x,y); satisfy",
    "int_lin_le([-1],[x],-4000000000000000000); satisfy",
    "int_le(2000,x); int_lin_eq([1000000000,-1],[x,y],0); int_lin_eq([1000000000,-1],[y,z],0); satisfy",
    "int_le(70,x); int_pow(2,x,y); satisfy",
    "maximize x",
    "int_le(x,y); minimize y",
    "int_lin_eq([1,-4000000000000000000],[x,k],0); maximize k",
    "int_lin_eq([1,-1000000000000000000],[x,k],0); maximize k",
];

#[test]
fn no_claim_rests_on_the_cut() {
    for text in BEYOND.iter().map(|items| model(items)) {
        for flags in ["-s", "-f -p 2"] {
            let reply = fzn_csp(flags, &text);
            assert!(
                !reply.is_complete() && reply.err.contains("has no bounds"),
                "{text}: {}{}",
                reply.out,
                reply.err
            );
            assert_eq!(reply.statistic("objectiveBound"), None);
        }
        let (status, result) = csp("solve", &text);
        assert!(matches!(result["status"].as_str(), Some("unknown" | "satisfiable")), "{text}: {result}");
        assert_eq!((status, &result["complete"]), (Some(3), &json!(false)), "{text}");
        assert_eq!(csp("explain", &text).1["conflict"], json!([]), "{text}");
        assert_eq!(csp("solve --set search.goal=propagate", &text).0, Some(2));
    }
    let few_within = model("int_le(1,x); int_lin_eq([500000000000000000,-1],[x,y],0); satisfy");
    let reply = fzn_csp("-a", &few_within);
    assert_eq!((reply.solutions().len(), reply.is_complete()), (2, false));
    let folder = tempfile::tempdir().unwrap();
    let resumed = format!("solve --count --checkpoint {}", folder.path().join("saved").display());
    for arguments in ["solve --count", "solve --all", &resumed, &resumed] {
        let (status, result) = csp(arguments, &few_within);
        assert_eq!(json!([status, result["count"], result["complete"]]), json!([3, 2, false]), "{arguments}");
    }
    let (_, result) = csp("solve --set problem.maximize=x", &model("int_le(0,x); satisfy"));
    assert_eq!(result["status"], "satisfiable");
}

#[test]
fn a_proof_that_needs_no_cut_stands_without_a_warning() {
    for (items, answer) in [
        ("int_lin_eq([1,-5000000000],[x,k],0); maximize x", "x = 15000000000;"),
        ("int_lin_le([-1,2],[x,k],-7); minimize x", "x = 7;"),
        ("int_lin_eq([1,1],[x,y],10); int_lt(x,y); minimize y", "y = 6;"),
        ("int_le(3,x); int_times(x,x,y); minimize y", "y = 9;"),
        ("int_times(x,y,6); maximize x", "x = 6;"),
        ("int_lt(x,y); int_lt(y,x); satisfy", "UNSATISFIABLE"),
        ("int_lin_eq([2,4],[x,y],7); satisfy", "UNSATISFIABLE"),
    ] {
        let reply = fzn_csp("", &model(items));
        assert!(
            reply.is_complete() && reply.out.contains(answer) && reply.err.is_empty(),
            "{items}: {}{}",
            reply.out,
            reply.err
        );
    }
    for (items, count) in [
        ("fzn_table_int([x,y],[1,0,0,1,-1,0,0,-1]); satisfy", 4),
        ("fzn_circuit([x,y,z]); satisfy", 2),
        ("fzn_inverse([x,y],[z,k]); satisfy", 2),
        ("fzn_regular([x,y],1,2,[1,1],1,{1}); satisfy", 4),
        ("fzn_global_cardinality_closed([x,y],[5,9],[z,k]); satisfy", 4),
        ("int_times(x,x,49); satisfy", 2),
        ("int_div(x,3,2); satisfy", 3),
        ("int_max(x,y,1); int_min(x,y,0); satisfy", 2),
        ("set_in_reif(x,{-4,1000000},p); bool_clause([p],[]); satisfy", 2),
    ] {
        let reply = fzn_csp("-a", &model(items));
        assert_eq!((reply.solutions().len(), reply.is_complete(), &*reply.err), (count, true, ""), "{items}");
        assert_eq!(csp("solve --count", &model(items)).1["complete"], true, "{items}");
    }
}

#[test]
fn small_values_come_first() {
    for items in [
        "int_lin_eq([1,1],[x,y],10); int_lt(x,y); satisfy",
        "int_lt(x,y); int_lt(y,-20); satisfy",
        "int_lin_le([3,-2,1],[x,y,z],-5); int_ne(x,z); satisfy",
        "int_lt(x,y); :: int_search([x,y],input_order,indomain_min,complete) satisfy",
        "int_le(0,x); :: int_search([x],input_order,indomain_max,complete) satisfy",
        "int_lt(x,y); maximize k",
    ] {
        let solution = csp("solve", &model(items)).1["solutions"][0].clone();
        assert!(
            solution.as_object().unwrap().values().all(|value| value.as_i64().unwrap().abs() < 200),
            "{solution}"
        );
        for flags in ["", "-f", "-n 5"] {
            let reply = fzn_csp(flags, &model(items));
            let is_small = |line: &str| !line.contains(" = ") || line.len() <= "x = -200;".len();
            assert!(
                !reply.solutions().is_empty() && reply.out.lines().all(is_small),
                "{items} {flags}: {}",
                reply.out
            );
        }
    }
}

#[test]
fn an_explanation_names_the_constraints_that_give_the_bounds() {
    let text = model("int_le(5,x); int_le(k,2); int_lt(x,y); int_le(y,6); int_ne(x,5); satisfy");
    let lines = [5, 7, 8, 9].map(|line| format!("the constraint on line {line}"));
    assert_eq!(csp("explain", &text).1["conflict"], json!(lines));
}
