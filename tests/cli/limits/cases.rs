//! An input past each limit of docs/limits.md. The tests check the refusals, and `benches/limits.rs` times them.

use std::fs::{self, File};
use std::path::Path;

pub struct Case {
    pub limit: &'static str,
    /// The arguments of `csp`, to run in the folder.
    pub arguments: String,
    /// Part of the refusal.
    pub words: &'static str,
}

/// Writes the inputs into `folder`.
pub fn write_all(folder: &Path) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |limit, command: &str, ending: &str, text: String, words| {
        let name = format!("{}.{ending}", cases.len());
        fs::write(folder.join(&name), text).unwrap();
        cases.push(Case { limit, arguments: format!("{command} {name}"), words });
    };
    for (limit, keys, words) in problems() {
        add(limit, "solve", "toml", format!("[problem]\n{keys}"), words);
    }
    let square = |n: usize| format!("{}\n", "A".repeat(n)).repeat(n);
    let deep = format!("solve :: {} satisfy;", "seq_search([".repeat(101));
    for (limit, kind, text, words) in [
        ("drawing", "nqueens", ".\n".repeat(20_001), "at most 20000 rows"),
        ("Sudoku", "sudoku", ".".repeat(81 * 81), "up to 4096"),
        ("Sudoku lines", "sudoku", "\n".repeat(10_000_001), "10000000 lines"),
        ("regions", "region-queens", square(201), "at most 200 rows"),
        ("nonogram width", "nonogram", "width 301".to_owned(), "1 to 300"),
        ("nonogram rows", "nonogram", format!("rows\n{}", "1\n".repeat(301)), "1 to 300"),
        ("nonogram runs", "nonogram", format!("rows\n{}", "1 ".repeat(301)), "1 to 300"),
        ("vertices", "coloring", "p edge 1000001 1\ne 1 0".to_owned(), "1 to 1000000"),
        ("FlatZinc nesting", "flatzinc", deep, "at most 200 deep"),
        (
            "FlatZinc values",
            "flatzinc",
            format!("var {0}..{0}: x; solve satisfy;", (1i64 << 61) + 1),
            "the limit",
        ),
        ("FlatZinc array", "flatzinc", "array [1..10000001] of var int: x;".to_owned(), "10000000 variables"),
    ] {
        add(limit, &format!("solve --kind {kind}"), "txt", text, words);
    }
    let runs = "[experiment]\nproblems = ['0.toml']\nseeds = '0..1000000'".to_owned();
    add("runs", "experiment --out results", "toml", runs, "1000000 runs");
    for (limit, name, megabytes, words) in
        [("TOML file", "huge.toml", 32, "32 MB"), ("data file", "huge.fzn", 512, "512 MB")]
    {
        File::create(folder.join(name)).unwrap().set_len((megabytes << 20) + 1).unwrap();
        cases.push(Case { limit, arguments: format!("solve {name}"), words });
    }
    cases
}

/// The limit, the keys of `[problem]`, and part of the refusal.
fn problems() -> Vec<(&'static str, String, &'static str)> {
    let queens = |keys: &str| format!("kind = 'nqueens'\n{keys}");
    let variable = |keys: &str| format!("kind = 'model'\n[variables]\nx = {{ {keys} }}");
    let rule = |rule: &str| {
        format!("kind = 'model'\nconstraints = ['{rule}']\n[variables]\nx = {{ shape = 2, domain = '0..9' }}")
    };
    let definitions: String = (1..=401).map(|level| format!("d{level} = 'd{} + 1'\n", level - 1)).collect();
    let formula = format!("n = 8\n[search]\nvariable_order = {{ minimize = '{}1' }}", "1+".repeat(200));
    vec![
        ("board", queens("n = 100000001"), "1 to 100000000"),
        ("board to count", queens("n = 5001\n[search]\ngoal = 'count'"), "too large"),
        ("generic board", queens("n = 5001\nmodel = 'all-different'"), "up to n = 5000"),
        ("board of pairs", queens("n = 1001\nmodel = 'pairs'"), "up to n = 1000"),
        ("leetcode board", queens("n = 20001\n[output]\nformat = 'leetcode'"), "at most 20000"),
        ("picture", queens("n = 1001\n[output]\nformat = 'svg'"), "too large"),
        ("threads", queens("n = 8\n[search]\nthreads = 4097"), "1 to 4096"),
        ("formula", queens(&formula), "200 terms"),
        ("random queens", "kind = 'random-queens'\nn = 5001\nplaced = 1".to_owned(), "5000"),
        ("random quasigroup", "kind = 'random-quasigroup'\nn = 101\nholes = 1".to_owned(), "100"),
        (
            "random tables",
            "kind = 'random-binary'\nvariables = 65\nvalues = 100\ndensity = 1\ntightness = 0.5".to_owned(),
            "too many pairs",
        ),
        ("variables", variable("shape = 10000001, domain = 'bool'"), "10000000 variables"),
        ("domain", variable("domain = '0..2305843009213693953'"), "narrow its domain"),
        (
            "sum",
            format!(
                "{}\ny = {{ shape = 40, domain = '-{1}..{1}' }}",
                rule("sum([(9223372036854775807 - i) * y[i] for i in 0..39]) == 1"),
                1i64 << 61
            ),
            "128 bits",
        ),
        ("TOML nesting", variable(&format!("domain = {}{}", "[".repeat(81), "]".repeat(81))), "recurs"),
        ("TOML key", format!("{}a = 1", "a.".repeat(100_000)), "recurs"),
        ("nesting", rule(&format!("{}true{}", "(".repeat(101), ")".repeat(101))), "at most 100 deep"),
        (
            "definitions",
            format!("kind = 'model'\nminimize = 'd401'\n[define]\nd0 = '1'\n{definitions}"),
            "400",
        ),
        ("expression", rule(&"1".repeat((10 << 20) + 1)), "10 MB"),
        ("range", rule("sum([i for i in 0..20000000]) > 0"), "20000000 list items"),
        (
            "loops",
            rule("all([x[0] != x[1] + i + j for i in 0..4999 for j in 0..4999])"),
            "20000000 list items",
        ),
        (
            "lists of lists",
            rule("sum([[x[0] for i in 0..99999] for j in 0..99999]) > 0"),
            "20000000 list items",
        ),
        ("constraints", rule("all([x[0] != x[1] + i for i in 0..18000000])"), "5000000 constraints"),
    ]
}
