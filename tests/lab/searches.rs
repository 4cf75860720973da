//! Whole searches from problem files: against the textbook's algorithms, and formulas against their twins.

use std::collections::BTreeSet;

use csp_core::{DWay, Model, Predicate, Propagation, Solver};
use rand::{Rng, SeedableRng};

use crate::{Folder, assert_refused, solve, try_solve};

type Allows = dyn Fn([usize; 2], [i64; 2]) -> bool + Send + Sync;

/// Prosser's CBJ and FC-CBJ for all solutions, written from their definitions.
struct Textbook<'a> {
    allows: &'a Allows,
    looks_ahead: bool,
    past: Vec<i64>,
    /// Solutions, nodes and checks.
    tally: [u64; 3],
}

impl Textbook<'_> {
    fn check(&mut self, vars: [usize; 2], values: [i64; 2]) -> bool {
        self.tally[2] += 1;
        (self.allows)(vars, values)
    }

    /// Takes each variable's values, and the variables that pruned them. Returns the conflict set.
    fn search(&mut self, domains: &[(Vec<i64>, BTreeSet<usize>)]) -> BTreeSet<usize> {
        let current = self.past.len();
        let Some((values, pruners)) = domains.get(current) else {
            self.tally[0] += 1;
            return (0..current).collect();
        };
        let mut blamed = pruners.clone();
        for &value in values {
            self.tally[1] += 1;
            let mut next = domains.to_vec();
            let conflict = if self.looks_ahead {
                (current + 1..domains.len()).find_map(|future| {
                    next[future].0.retain(|&other| self.check([current, future], [value, other]));
                    if next[future].0.len() < domains[future].0.len() {
                        next[future].1.insert(current);
                    }
                    next[future].0.is_empty().then(|| next[future].1.clone())
                })
            } else {
                let culprit =
                    (0..current).find(|&past| !self.check([past, current], [self.past[past], value]));
                culprit.map(|culprit| [culprit, current].into())
            };
            self.past.push(value);
            let mut conflict = conflict.unwrap_or_else(|| self.search(&next));
            self.past.pop();
            if !conflict.remove(&current) {
                return conflict;
            }
            blamed.extend(conflict);
        }
        blamed
    }
}

fn textbook(n: usize, d: i64, looks_ahead: bool, allows: &Allows) -> [u64; 3] {
    let mut search = Textbook { allows, looks_ahead, past: Vec::new(), tally: [0; 3] };
    search.search(&vec![((0..d).collect(), BTreeSet::new()); n]);
    search.tally
}

#[test]
fn backjumping_visits_the_textbooks_nodes_with_its_checks() {
    for seed in 0..60 {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        let table: Vec<bool> = (0..32 * 32).map(|_| random.random_bool(0.75)).collect();
        let allows =
            move |[a, b]: [usize; 2], [v, w]: [i64; 2]| table[(a * 4 + v as usize) * 32 + b * 4 + w as usize];
        let mut model = Model::new();
        let x = model.int_vars(8, 0..=3);
        for (a, b) in (0..8).flat_map(|a| (a + 1..8).map(move |b| (a, b))) {
            let allows = allows.clone();
            model.post(Predicate::new([x[a], x[b]], move |values| allows([a, b], [values[0], values[1]])));
        }
        for (looks_ahead, propagation) in [(false, Propagation::None), (true, Propagation::ForwardChecking)] {
            let solver =
                Solver::new(&model).branching(DWay::default()).propagation(propagation).backjumping(true);
            let stats = solver.count().unwrap().stats;
            assert_eq!(
                [stats.solutions, stats.nodes, stats.checks],
                textbook(8, 4, looks_ahead, &allows),
                "{seed}"
            );
        }
    }
}

#[test]
fn eight_queens_takes_the_published_checks() {
    let stats = |model: &str, propagation: &str, backjumping: &str| {
        let search = format!(
            "goal = 'count'\nbranching = 'd-way'\npropagation = '{propagation}'\nbackjumping = '{backjumping}'"
        );
        solve(&format!("kind = 'nqueens'\nn = 8\nmodel = '{model}'\n[search]\n{search}")).stats
    };
    assert_eq!(stats("pairs", "none", "none").checks, 46_752);
    assert_eq!(stats("pairs", "forward-checking", "none").checks, 13_024);
    let allows = |[a, b]: [usize; 2], [v, w]: [i64; 2]| v != w && v.abs_diff(w) != (b - a) as u64;
    for (looks_ahead, propagation) in [(false, "none"), (true, "forward-checking")] {
        let found = stats("pairs", propagation, "conflict-directed");
        assert_eq!([found.solutions, found.nodes, found.checks], textbook(8, 8, looks_ahead, &allows));
    }
    // Inside an all-different too, the blame goes to the earliest queen.
    assert_eq!(stats("all-different", "none", "conflict-directed").nodes, textbook(8, 8, false, &allows)[1]);
}

const RANDOM: &str = "kind = 'random-binary'\nvariables = 14\nvalues = 5\ndensity = 0.4\ntightness = 0.32";

#[test]
fn a_formula_searches_the_tree_of_its_twin() {
    let twins = [
        ("input", "minimize = 'index'"),
        ("dom", "minimize = 'size'"),
        ("degree", "maximize = 'degree'"),
        ("dom-deg", "minimize = 'size / degree'"),
        ("dom-ddeg", "minimize = 'size / ddeg'"),
        ("brelaz", "minimize = 'size - ddeg / 1000'"),
        ("wdeg", "maximize = 'wdeg'"),
        ("dom-wdeg", "minimize = 'size / wdeg'"),
        ("chs", "minimize = 'size / chs'"),
        ("failure-rate", "minimize = 'size / failure_rate'"),
        ("impact", "minimize = 'size - impact'"),
        ("activity", "minimize = 'size / activity'"),
        ("largest-domain", "maximize = 'size'"),
        ("smallest", "minimize = 'min'"),
        ("largest", "maximize = 'max'"),
        ("max-regret", "maximize = 'regret'"),
        ("frba-dom", "minimize = 'size / frba'"),
        ("vsids", "maximize = 'vsids'"),
    ];
    // The second has enough variables for scores to be kept in a tree.
    let large = "kind = 'random-quasigroup'\nn = 33\nholes = 500";
    let mut trees = BTreeSet::new();
    for (problem, search) in
        [(RANDOM, "goal = 'count'"), (RANDOM, "goal = 'count'\nlearning = true"), (large, "node_limit = 300")]
    {
        for (name, formula) in twins {
            let tree = |order: String| {
                let stats = solve(&format!("{problem}\n[search]\n{search}\nvariable_order = {order}")).stats;
                (stats.nodes, stats.failures, stats.profile)
            };
            let built_in = tree(format!("'{name}'"));
            assert_eq!(built_in, tree(format!("{{ {formula} }}")), "{name}");
            trees.insert(built_in);
        }
    }
    assert!(trees.len() > twins.len(), "the orders must differ for this to test anything");
}

#[test]
fn every_listed_heuristic_keeps_counts_and_optima() {
    let list = Folder::with(&[]).run(&["list"], 0);
    let named = list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let named = named.filter(|words| {
        !["kind", "constraint", "feature"].contains(&words[0]) && words[1] != "min-conflicts"
    });
    let mut settings: Vec<String> = named.map(|words| format!("{} = '{}'", words[0], words[1])).collect();
    assert!(settings.len() > 40);
    settings.extend(
        [
            "variable_order = ['dom', { maximize = 'wdeg' }, 'random']",
            "variable_order = { name = 'last-conflict', order = ['brelaz', 'random'] }",
            "variable_order = { name = 'conflict-ordering', order = { name = 'activity', decay = 0.5 } }",
            "variable_order = { minimize = 'size + random - depth' }",
            "propagation = { name = 'adaptive', window = 100 }",
            "variable_order = { name = 'last-conflict', count = 2, order = { name = 'wdeg', weights = 'cacd' } }",
            "variable_order = { maximize = '(vsids + cacd) / size' }\nlearning = true",
            "decisions = ['x[4]', 'x[2]']",
            "decisions = ['x[4]', 'x[2]']\nvariable_order = 'dom'\nbranch_on = ['x[2]', 'x[7]']",
        ]
        .map(String::from),
    );
    for seed in 0..4 {
        let problem = format!(
            "{}\nseed = {seed}\nminimize = 'x[0] + 2 * x[5] - x[8]'\n[search]",
            RANDOM.replace("14", "9")
        );
        let answer = |setting: &str| {
            (
                solve(&format!("{problem}\ngoal = 'count'\n{setting}")).count,
                solve(&format!("{problem}\n{setting}")).objective,
            )
        };
        let expected = answer("");
        assert!(expected.0 > 0);
        settings.iter().for_each(|setting| assert_eq!(answer(setting), expected, "{setting}"));
    }
}

#[test]
fn min_conflicts_repairs_a_board_and_never_claims_a_proof() {
    for model in ["pairs", "all-different"] {
        let keys =
            format!("kind = 'nqueens'\nn = 40\nmodel = '{model}'\n[search]\nstrategy = 'min-conflicts'");
        let (report, json) = try_solve(&keys).unwrap();
        let queens: Vec<i64> = serde_json::from_value(json["solutions"][0]["queens"].clone()).unwrap();
        for slope in -1..=1 {
            let lines: BTreeSet<i64> =
                queens.iter().zip(0..).map(|(column, row)| column + slope * row).collect();
            assert_eq!(lines.len(), 40);
        }
        // A blind walk would never end; the paper needs about fifty repairs.
        assert!(report.stats.nodes < 2000, "{}", report.stats.nodes);
    }
    let report = solve("kind = 'nqueens'\nn = 3\n[search]\nstrategy = 'min-conflicts'\nnode_limit = 500");
    assert_eq!((report.status, report.stats.nodes), (csp_core::Verdict::Unknown, 500));
}

#[test]
fn bad_heuristics_and_mixes_are_refused() {
    let deep = format!("variable_order = {{ minimize = '{}' }}", "(".repeat(100_000));
    for (setting, words) in [
        ("variable_order = { minimize = 'size / wdge' }", "did you mean \"wdeg\""),
        ("variable_order = { minimize = 'size / (1 + wdeg' }", "test.toml:5:48"),
        ("variable_order = { minimize = 'size é' }", "an operator"),
        ("variable_order = { minimize = '' }", "needs a number"),
        ("variable_order = { minimize = '1.2.3' }", "not a number"),
        ("variable_order = { minimize = 'size', maximize = 'size' }", "one of"),
        ("variable_order = { minimise = 'size' }", "did you mean \"minimize\""),
        (&deep, "200 terms"),
        ("variable_order = []", "empty"),
        ("variable_order = { name = 'last-conflict', ordre = 'dom' }", "did you mean \"order\""),
        ("variable_order = { name = 'activity', decay = 2 }", "at most 1"),
        ("backjumping = 'conflict-directed'\nlearning = true", "without learning"),
        ("strategy = 'limited-discrepancy'\nrestarts = 'luby'", "without learning and restarts"),
        ("strategy = 'limited-discrepancy'\nvalue_order = 'random'\ngoal = 'count'", "the same tree"),
        ("strategy = 'min-conflicts'\ngoal = 'count'", "any one solution"),
        ("strategy = 'min-conflicts'\nvariable_order = 'dom'", "no other heuristic"),
    ] {
        assert_refused(&format!("kind = 'nqueens'\nn = 6\n[search]\n{setting}"), words);
    }
}

#[test]
fn an_order_picks_among_the_decisions_first() {
    let problem = "kind = 'model'\nconstraints = ['x + y >= 9', 'y + z >= 2']\n[variables]
        x = { domain = '0..9' }\ny = { domain = '0..5' }\nz = { domain = '0..2' }\n[search]\nvariable_order = 'dom'";
    for method in ["plain", "learning"] {
        let first = |keys: &str| {
            try_solve(&format!("{problem}\nmethod = '{method}'\n{keys}")).unwrap().1["solutions"][0].clone()
        };
        assert_eq!(first(""), serde_json::json!({ "x": 7, "y": 2, "z": 0 }));
        assert_eq!(first("decisions = ['x']"), serde_json::json!({ "x": 4, "y": 5, "z": 0 }));
    }
    assert_refused(&format!("{problem}\ndecisions = ['w']"), "w");
}
