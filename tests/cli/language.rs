//! The expression language, in problem files.

use serde_json::json;

use crate::{Ran, csp, solve};

const DECLARATIONS: &str = r#"
[names]
colour = ["red", "green", "deep blue"]
[parameters]
n = 3
rows = [[1, 2, 3], [4]]
likes = ["green", "deep blue"]
plan = { text = "ab \n\nc\n" }
[variables]
x = { shape = ["n"], domain = "0..n-1" }
[define]
"safe(d, q)" = "d == 0 or q == 2"
last = "x[n-1]"
"#;

fn with_rule(rule: &str, flags: &str) -> Ran {
    solve(&format!("kind = 'model'\nconstraints = ['''{rule} ''']{DECLARATIONS}"), flags)
}

#[test]
fn each_rule_has_the_solutions_that_it_should() {
    for (rule, count) in [
        ("7 / -2 == -3 and -7 % 2 == -1 and 2 + 3 * 4 == 14 and 10 - 3 - 2 == 5", 27),
        ("false -> false -> false", 27),
        ("all([]) and not any([]) and len(0..-1) == 0 and sum([]) == 0 and product([]) == 1", 27),
        (
            "sum(rows) == 10 and len(rows[1]) == 1 and likes[1] == 2 and green in likes and len(colour) == 3",
            27,
        ),
        ("plan[1][0] == 'c' and len(plan) == 2 and len(plan[0]) == 2 and 'a' == 97", 27),
        ("all([i == 0 or x[i-1] < x[i] for i in 0..n-1])", 1),
        ("x[0] == 0 or x[1] / x[0] == 2", 12),
        ("safe(x[0], x[1] / x[0])", 12),
        ("not (2 / last == 1)", 18),
        ("rows[x[0]][x[1]] > 0", 12),
        ("x[x[0] + 1] == 0", 6),
        ("sum([v > 0 for v in x]) == 2", 12),
        ("count(x, 1) == 1", 12),
        ("AllDifferent(x)", 6),
        ("not all_different(x)", 21),
        ("all_equal(x)", 3),
        ("increasing(x)", 10),
        ("strictly_decreasing(x) and x[0] == 2", 1),
        ("circuit(x)", 2),
        ("inverse(x, x)", 4),
        ("table(x, [[0, 1, 2], [2, 2, 9], [1, 1, 1]])", 2),
        ("regular(x, 2, 3, [[0, 1, -1], [0, -1, -1]], 0, [0, 1])", 5),
        ("regular(x, 1, 1..2, [[0, -1]], 0, [0]) and x[0] == 1", 1),
        ("cumulative(x, [1, 1, 1], [1, 1, 1], 2)", 24),
        ("disjunctive(x, [1, 1, 2])", 2),
        ("diffn(x, [0, 0, 1], [1, 1, 1], [1, 1, 1])", 18),
        ("global_cardinality(x, [0, 1], [2, 0])", 3),
        ("lex_less(x, [1, 0, 0])", 9),
        ("lex_greatereq(x, [2, 2, 1])", 2),
        ("element(x[0], [2, 0, 7], x[1])", 6),
        ("maximum(1, x) and minimum(0, x) and count(x, 0, 1)", 3),
    ] {
        assert_eq!(with_rule(rule, "--count").json()["count"], count, "{rule}");
    }
}

#[test]
fn an_error_points_into_the_rule() {
    for (rule, words) in [
        ("x[0] == gren", &["`gren`", "`green`?", ":3:27"][..]),
        ("all([x[i + 1] > 0 for i in 0..n-1])", &["index 3", "0..2", "where i = 2", ":3:26"]),
        ("x + 1 == 2", &["list, where a number belongs", ":3:19"]),
        ("x[0] < x[1] < x[2]", &["`and`"]),
        ("x[0] = 1", &["`==`"]),
        ("x[0] + 1", &["condition"]),
        ("[v > 0 for v in x]", &["all(...)"]),
        ("all_diferent(x)", &["`all_different`?"]),
        ("all_different(x[0], x[1])", &["all_different(x)"]),
        ("sum([v for v in x if v > 0]) == 1", &["constant"]),
        ("x[0] / (n - 3) == 1", &["division by zero"]),
        ("x[0][1] == 1", &["index too many"]),
        ("(x[0] == 1", &["`)`"]),
        ("9223372036854775807 + n > 0", &["overflow"]),
        ("disjunctive(x, [1])", &["disjunctive(starts, durations)"]),
        ("table(x, [[1, 2]])", &["row 0 has 2"]),
        ("safe(1)", &["safe(d, q)"]),
    ] {
        with_rule(rule, "").assert_refused(words);
    }
    let escaped = "kind = 'model'\nconstraints = [\"\"\"\n  1 \\u003c 2 \\\n  and oops\"\"\"]";
    solve(escaped, "").assert_refused(&[":5:7"]);
}

#[test]
fn a_bad_declaration_is_named() {
    for (tables, word) in [
        ("[define]\n'f(a)' = 'g(a)'\n'g(a)' = 'f(a)'", "recursive"),
        ("[parameters]\nx = 1\n[variables]\nx = { domain = 'bool' }", "already taken"),
        ("[parameters]\nx = 1.5", "whole number"),
        ("[parameters]\nx = { fiel = 'a' }", "\"file\"?"),
        ("[parameters]\nx = { file = 'no-such.txt' }", "no-such.txt"),
        ("[variables]\nx = { shape = [2] }", "domain"),
        ("[variables]\nx = { shape = [-1], domain = 'bool' }", "-1"),
        ("[variables]\nx = { domain = '0..9223372036854775807' }", "between"),
        ("output = ['y']\n[variables]\nx = { domain = 'bool' }", "unknown variable"),
    ] {
        solve(&format!("kind = 'model'\n{tables}"), "").assert_refused(&[word]);
    }
}

#[test]
fn a_long_flat_sum_is_no_deep_nesting() {
    assert_eq!(
        with_rule(&format!("x[0]{} == 50001", " + x[0]".repeat(50_000)), "--count").json()["count"],
        9
    );
}

#[test]
fn values_print_as_they_were_written_and_in_the_files_order() {
    let keys = r#"kind = "model"
        constraints = ["z == green", "a[0][1] and not a[0][0]", "c > 'y'", "k > 4"]
        [names]
        colour = ["red", "green", "say \"hi\""]
        [variables]
        z = { domain = "colour" }
        a = { shape = [1, 2], domain = "bool" }
        c = { domain = "'a'..'z'" }
        k = { domain = [2, 3, 5] }
        q = { domain = ["say \"hi\""] }
        none = { shape = [2, 0], domain = "bool" }"#;
    let expected =
        r#"{"z": "green", "a": [[false, true]], "c": "z", "k": 5, "q": "say \"hi\"", "none": [[], []]}"#;
    assert_eq!(solve(keys, "--all --format jsonl").out.trim(), expected);
}

#[test]
fn only_the_output_variables_make_a_solution() {
    let keys = "kind = 'model'\noutput = ['a']\nconstraints = ['a < b']\n[variables]\nb = { domain = '0..3' }\na = { domain = '0..3' }";
    assert_eq!(solve(keys, "--all").json()["solutions"], json!([{"a": 0}, {"a": 1}, {"a": 2}]));
    assert_eq!(solve(keys, "--count").json()["count"], 3);
}

#[test]
fn a_puzzle_with_a_rule_of_its_own_is_still_drawn() {
    let ran = csp("queens 4 --all --set problem.constraints=['queens[0]<queens[n-1]']");
    assert_eq!(ran.out, ". Q . .\n. . . Q\nQ . . .\n. . Q .\n\n1 solution\n");
}
