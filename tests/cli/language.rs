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
        ("[parameters]\nx = nan", "finite"),
        ("[parameters]\nx = { fiel = 'a' }", "\"file\"?"),
        ("[parameters]\nx = { file = 'no-such.txt' }", "no-such.txt"),
        ("[variables]\nx = { shape = [2] }", "domain"),
        ("[variables]\nx = { shape = [-1], domain = 'bool' }", "-1"),
        ("[variables]\nx = { domain = '0..9223372036854775807' }", "between"),
        ("output = ['y']\n[variables]\nx = { domain = 'bool' }", "unknown name"),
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

#[test]
fn a_name_from_the_wrong_set_is_an_error() {
    let rota = std::fs::read_to_string("examples/rota.toml").unwrap();
    let with = |rule: &str| {
        crate::feed("solve - --first --format json", rota.replace("shift[Ada][fri] == off", rule))
    };
    for rule in [
        "shift[tue][Di] == off",
        "shift[Ada][fri] == mon",
        "mon < shift[Ada][fri]",
        "all([shift[d][p] == off for p in [Ada] for d in [mon]])",
        "on(Ada)[Bo] == off",
        "on(mon)[tue] == off",
        "shift[shift[Ada][mon]][tue] == off",
        "shift[Ada][shift[Bo][mon] + 0] == Cy",
        "shift[shift[Ada][mon] + 0][Cy] == off",
        "count(shift[Ada], mon) == 2",
        "count(shift[Ada], mon, 2)",
        "shift[Ada][fri] in [off, tue]",
        "shift[Ada][fri] in person",
        "shift[Ada][fri] in mon..tue",
        "len(mon..Di) > 0",
        "max(shift[Ada]) == tue",
        "all_different([shift[Ada][fri], mon])",
        "global_cardinality(shift[Ada], [mon], [2])",
        "table([shift[Ada][fri], 1], [[off, 1], [tue, 1]])",
        "element(Bo, shift[Ada], off)",
        "lex_less(on(mon), [Ada, Bo])",
        "regular(shift[Ada], 1, [mon, tue], [[0, 0]], 0, [0])",
    ] {
        with(rule).assert_refused(&["a name from `", "<stdin>:"]);
    }
    for rule in
        ["shift[0][4] == 0", "shift[Ada][thu + 1] == mon + 0", "table([shift[Ada][fri], Bo], [[off, Bo]])"]
    {
        assert_eq!(with(rule).json()["solutions"][0]["shift"][0][4], "off", "{rule}");
    }
    solve("kind = 'model'\n[names]\na = ['p']\nb = ['q']\n[variables]\nx = { domain = ['p', 'q'] }", "")
        .assert_refused(&["mixes"]);
}

#[test]
fn the_digits_of_a_text_are_not_taken_for_their_codes() {
    csp("solve tests/files/saved/numbers_as_text.toml").assert_refused(&["character", "subtract '0'"]);
    let with = |rule: &str| {
        let tables = "[parameters]\ng = { text = \"12\\n21\" }\n[variables]\nx = { shape = [2], domain = '0..2' }\nc = { shape = [2], domain = \"'0'..'2'\" }";
        solve(&format!("kind = 'model'\nconstraints = [\"{rule}\"]\n{tables}"), "--count")
    };
    for rule in [
        "x[0] == g[0][1]",
        "g[x[0]][x[1]] > 1",
        "x[0] * g[0][0] < 2",
        "g[0][0] + g[0][1] > x[0]",
        "max(g[x[0]]) > 1",
        "x[0] in g[0]",
        "count(g[0], 1) == x[0]",
        "x[g[0][0]] == 0",
        "table(x, g)",
        "disjunctive(x, g[0])",
    ] {
        with(rule).assert_refused(&["character"]);
    }
    for (rule, count) in [
        ("x[0] == g[0][1] - '0'", 27),
        ("g[x[0]][x[1]] - 48 > 1", 18),
        ("c[0] == g[0][0]", 27),
        ("table(c, g)", 18),
    ] {
        assert_eq!(with(rule).json()["count"], count, "{rule}");
    }
}
