//! Bad files and flags get the place, the cause and the cure, and exit status 2.

use crate::{csp, feed, solve};

#[test]
fn an_error_points_to_its_line_and_suggests_the_nearest_name() {
    let ran = solve("kind = \"nqueens\"\nn = 8\n[search]\nvariable_order = \"dom_wdge\"", "");
    let expected = r#"error: unknown variable order "dom_wdge"
 --> <stdin>:5:18
  |
5 | variable_order = "dom_wdge"
  |                  ^^^^^^^^^^ did you mean "dom-wdeg"? `csp list` shows them all
"#;
    assert_eq!((ran.status, &*ran.err), (2, expected));
}

#[test]
fn each_fault_of_a_file_is_named() {
    for (keys, words) in [
        ("n = ", &["TOML", ":3:"][..]),
        ("n\u{a0}= 8", &["no-break space"]),
        ("variant = “classic”", &["curly quotes"]),
        ("", &["problem.n", "missing"]),
        ("n = 0", &["from 1 to", ":3:5"]),
        ("n = 1000000000000", &["from 1 to"]),
        ("n = 8.5", &["problem.n must be a whole number, not 8.5"]),
        ("n = 8\nqeens = []", &["\"queens\"?", ":4:1"]),
        ("n = 8\nconstraint = []", &["\"constraints\"?"]),
        ("n = 8\nqueens = [[0, 0], [1, 8]]", &["[1, 8]", ":4:19"]),
        ("n = 8\nqueens = [[0, 0, 0]]", &["a list of 2"]),
        ("n = 8\n[serach]", &["\"search\"?"]),
        ("n = 8\n[search]\ngoal = 'cuont'", &["\"count\"?"]),
        ("n = 8\n[search]\nvalue_ordr = 'min'", &["\"value_order\"?"]),
        ("n = 8\n[search]\ntime_limit = 10", &["\"90s\""]),
        ("n = 8\n[search]\nrestarts = { name = 'luby', bsae = 2 }", &["\"base\"?"]),
        ("n = 8\n[search]\nrestarts = { name = 'geometric', factor = 0.5 }", &["at least 1"]),
        ("n = 8\n[search]\nbranch_on = ['queens[8]']", &["index 8", ":5:22"]),
        ("n = 8\n[search]\ngoal = 'best'", &["no objective"]),
        ("n = 8\nminimize = 'queens[0]'\n[search]\ngoal = 'best'\nlimit = 2", &["limit"]),
        ("n = 8\n[search]\nlearning = true\nbranching = 'd-way'", &["two-way"]),
        ("n = 8\n[search]\nsimd = 'scalar'\nengine = 'generic'", &["simd"]),
        ("n = 8\nup_to_symmetry = true\nconstraints = ['queens[0] > 1']", &["up_to_symmetry"]),
    ] {
        solve(&format!("kind = 'nqueens'\n{keys}"), "").assert_refused(words);
    }
    solve("kind = 'sudok'", "").assert_refused(&["\"sudoku\"?"]);
    feed("solve -", "").assert_refused(&["problem.kind"]);
    feed("solve -", [0xff, 0, 1, 2]).assert_refused(&["TOML"]);
}

#[test]
fn each_fault_of_the_command_line_is_named() {
    for (arguments, word) in [
        ("solve no-such.toml", "no-such.toml"),
        ("solve no-such.col", "no-such.col"),
        ("solve examples", "examples"),
        ("solve examples/words.txt", "--kind"),
        ("queens -1", "from 1 to"),
        ("queens eight", "eight"),
        ("queens 8 --threads 0", "--threads 0"),
        ("queens 8 --limit 0", "--limit 0"),
        ("queens 8 --format jsno", "\"json\"?"),
        ("queens 8 --all --count", "--count"),
        ("queens 8 --set goal", "TABLE.KEY=VALUE"),
        ("queens 8 --set search.gaol=all", "\"goal\"?"),
        ("queens 8 --set problem.n.x=1", "not a table"),
        ("queens 8 --count --format svg", "no picture"),
        ("solve examples/sudoku.toml --format leetcode", "queens"),
        ("solve examples/zebra.toml --format svg", "no picture"),
    ] {
        csp(arguments).assert_refused(&[word]);
    }
}
