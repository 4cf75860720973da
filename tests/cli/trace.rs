//! The page of `--trace`, as a file. `web/tests` drives it in a browser.

use serde_json::{Value, json};

use crate::folder::Folder;

struct Node {
    parent: Option<usize>,
    outcome: char,
    is_branch: bool,
    atom: String,
    /// Each is a place, a reason, a witness and values.
    removals: Vec<(usize, String, i64, Vec<i64>)>,
    extras: Value,
}

struct Tree {
    header: Value,
    texts: Vec<String>,
    nodes: Vec<Node>,
}

fn values(ends: &[Value]) -> Vec<i64> {
    let end = |end: Option<&Value>| end.unwrap().as_i64().unwrap();
    ends.chunks(2).flat_map(|range| end(range.first())..=end(range.last())).collect()
}

impl Tree {
    fn read(folder: &Folder) -> Self {
        let page = folder.read("tree.html");
        let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
        let data: Value = serde_json::from_str(data).unwrap();
        let (batch, place) = (&data["batch"], |value: &Value| value.as_u64().unwrap() as usize);
        let texts: Vec<String> = serde_json::from_value(batch["texts"].clone()).unwrap();
        let lines =
            batch["details"].as_str().unwrap().lines().zip(batch["outcomes"].as_str().unwrap().chars());
        let node = |(at, (line, outcome)): (usize, (&str, char))| {
            let (line, distance): (Value, _) =
                (serde_json::from_str(line).unwrap(), place(&batch["parents"][at]));
            let removal = |item: &Value| {
                let ends = &item.as_array().unwrap()[3..];
                (place(&item[0]), texts[place(&item[1])].clone(), item[2].as_i64().unwrap(), values(ends))
            };
            let atom = line[2]
                .as_array()
                .map(|atom| format!("{} {}", texts[place(&atom[0])], texts[place(&atom[1])]));
            Node {
                parent: (distance > 0).then(|| at - distance),
                outcome,
                is_branch: line[0] == 1,
                atom: atom.unwrap_or_default(),
                removals: line[3].as_array().unwrap().iter().map(removal).collect(),
                extras: line[4].clone(),
            }
        };
        Self { nodes: lines.enumerate().map(node).collect(), header: data["header"].clone(), texts }
    }

    fn of(file: &str, flags: &str) -> Self {
        let folder = Folder::with(&[("p.toml", file)]);
        let flags: Vec<_> = flags.split_whitespace().flat_map(|key| ["--set", key]).collect();
        folder.run(&[&["solve", "p.toml", "--trace", "tree.html"], &flags[..]].concat(), 0);
        Self::read(&folder)
    }

    fn domains(&self, at: usize) -> Vec<Vec<i64>> {
        let first = |variable: &Value| values(variable["domain"].as_array().unwrap());
        let root = || self.header["variables"].as_array().unwrap().iter().map(first).collect();
        let mut domains: Vec<Vec<i64>> =
            self.nodes[at].parent.map_or_else(root, |parent| self.domains(parent));
        for (place, _, _, lost) in &self.nodes[at].removals {
            assert!(lost.iter().all(|value| domains[*place].contains(value)), "a value goes twice");
            domains[*place].retain(|value| !lost.contains(value));
        }
        domains
    }

    fn count(&self, outcome: char) -> usize {
        self.nodes.iter().filter(|node| node.outcome == outcome).count()
    }
}

#[test]
fn the_tree_has_every_node_of_the_search() {
    let folder = Folder::with(&[]);
    for setting in ["engine=generic", "propagation=none", "backjumping=conflict-directed", "learning=true"] {
        let setting = format!("search.{setting}");
        let run = |more: &[&str]| {
            let arguments =
                [&["queens", "6", "--count", "--format", "json", "--set", &setting], more].concat();
            serde_json::from_str::<Value>(&folder.run(&arguments, 0)).unwrap()["stats"].clone()
        };
        let (traced, tree) = (run(&["--trace", "tree.html"]), Tree::read(&folder));
        let branches = tree.nodes.iter().filter(|node| node.is_branch).count();
        let lessons = tree.nodes.iter().filter(|node| node.extras["lesson"].is_object()).count();
        // A conflict at the root is not counted as a failure.
        let failures = tree.count('x') - usize::from(lessons > 0);
        assert_eq!(
            json!([branches, failures, lessons, tree.count('s')]),
            json!([traced["nodes"], traced["failures"], traced["nogoods"], 4]),
            "{setting}"
        );
        assert_eq!(traced["nodes"], run(&[])["nodes"]);
    }
}

#[test]
fn the_tree_has_the_solutions_that_the_command_counts_in_every_mode() {
    let queens = "[problem]\nkind = 'nqueens'\nn = 6";
    let hidden = "[problem]\nkind = 'model'\noutput = ['x']\nconstraints = ['sum(x) + y == 4']\nmaximize = 'x[0] + x[1]'\n\
        [variables]\nx = { shape = 3, domain = '0..2' }\ny = { domain = '0..3' }";
    let folder = Folder::with(&[
        ("q.toml", &format!("{queens}\nminimize = 'abs(queens[2] - 2) % 2'")),
        ("h.toml", hidden),
        ("8.toml", &queens.replace('6', "8")),
    ]);
    let modes = [
        "engine=generic",
        "propagation=none",
        "propagation=forward-checking",
        "propagation=singleton",
        "branching=d-way",
        "learning=true",
        "restarts={name='luby',base=1}",
        "backjumping=conflict-directed",
        "strategy=limited-discrepancy",
    ];
    let goals =
        ["goal=first", "goal=all", "goal=count", "limit=3", "goal=best", "goal=all-best", "node_limit=4"];
    let small = ["q.toml", "h.toml"]
        .into_iter()
        .flat_map(|file| modes.map(|mode| goals.map(|goal| [file, mode, goal])))
        .flatten();
    for [file, mode, goal] in
        small.chain(["goal=first", "goal=count"].map(|goal| ["8.toml", "learning=true", goal]))
    {
        let (mode, goal) = (format!("search.{mode}"), format!("search.{goal}"));
        let arguments =
            ["solve", file, "--format", "json", "--trace", "tree.html", "--set", &mode, "--set", &goal];
        let output = folder.command(&arguments).output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        let (tree, page) = (Tree::read(&folder), folder.read("tree.html"));
        assert!(page.contains(&format!("<p id=\"summary\">{} solution", result["count"])));
        assert_eq!(page.contains("unfinished: the node limit came first"), output.status.code() == Some(3));
        // The answers are the listed solutions, or else the last that was better.
        let with = |outcome| {
            (0..tree.nodes.len()).filter(|&at| tree.nodes[at].outcome == outcome).collect::<Vec<_>>()
        };
        let answers = if tree.count('s') > 0 { with('s') } else { with('b').pop().into_iter().collect() };
        assert_eq!(answers.len(), result["count"], "{arguments:?}");
        for (&at, solution) in answers.iter().zip(result["solutions"].as_array().unwrap()) {
            let printed = solution.as_object().unwrap().values().next().unwrap().as_array().unwrap();
            let domains: Vec<_> = printed.iter().map(|value| [value]).collect();
            assert_eq!(json!(tree.domains(at)[..printed.len()]), json!(domains), "{arguments:?}");
        }
        let reasons = tree.nodes.iter().flat_map(|node| &node.removals).map(|removal| &removal.1);
        assert!(reasons.into_iter().all(|reason| !reason.contains("several rules")), "{arguments:?}");
    }
}

#[test]
fn each_square_is_taken_by_a_queen_that_attacks_it_along_the_named_line() {
    for propagation in ["none", "forward-checking", "value"] {
        let tree = Tree::of(
            "problem = { kind = 'nqueens', n = 6 }",
            &format!("search.goal=count search.propagation={propagation}"),
        );
        let assert_attacks = |[(a, x), (b, y)]: [(usize, i64); 2], reason: &str| {
            let down = b as i64 - a as i64;
            let lines = [(0, "column"), (-down, "rising diagonal"), (down, "falling diagonal")];
            let line = lines.iter().find(|line| line.0 == y - x).expect("no attack").1;
            assert_eq!(reason, format!("“no two queens share a {line}”"));
        };
        for (at, node) in tree.nodes.iter().enumerate() {
            let domains = tree.domains(at);
            let queen = |row: i64| (row as usize, domains[row as usize][0]);
            for (row, reason, witness, lost) in
                node.removals.iter().filter(|removal| removal.1 != "the choice")
            {
                // A forced queen may lose its square after it has attacked.
                if !domains[*witness as usize].is_empty() {
                    lost.iter().for_each(|&column| assert_attacks([queen(*witness), (*row, column)], reason));
                }
            }
            let failure = &node.extras["failure"];
            if let Some(row) = failure["emptied"].as_u64() {
                assert!(domains[row as usize].is_empty());
            } else if node.outcome == 'x' {
                let pair: [i64; 2] = serde_json::from_value(failure["clash"].clone()).unwrap();
                assert_attacks(pair.map(queen), &tree.texts[failure["reason"].as_u64().unwrap() as usize]);
            }
        }
        assert!(tree.count('x') > 0);
    }
}

#[test]
fn what_a_helper_removes_is_put_down_to_its_rule() {
    let file = "[problem]\nkind = 'model'\nmaximize = '0.5 * max(x, z)'\nconstraints = [
          { name = 'area', rule = 'x * y + z <= 7' }, { name = 'wish', rule = 'x * z == 3', cost = '2' }]
        [variables]\nx = { domain = '1..9' }\ny = { domain = '2..9' }\nz = { domain = '1..9' }";
    let tree = Tree::of(file, "");
    let reasons: Vec<_> = tree.nodes[0].removals.iter().map(|removal| &*removal.1).collect();
    assert!(reasons.len() >= 3 && reasons.iter().all(|&reason| reason == "“area”"), "{reasons:?}");
    assert_eq!(tree.nodes.last().unwrap().extras["best"], "1.5");
    let knapsack = Tree::of(&std::fs::read_to_string("examples/knapsack.toml").unwrap(), "");
    let mut removals = knapsack.nodes.iter().flat_map(|node| &node.removals);
    assert!(removals.any(|removal| removal.1 == "the bound on the objective"));
    // Forward checking branches on helpers too.
    let atoms: Vec<_> = Tree::of(file, "search.propagation=forward-checking")
        .nodes
        .into_iter()
        .map(|node| node.atom)
        .collect();
    for atom in ["x * y = 2", "max(x, z) = 3", "(x * z ≠ 3) = false"] {
        assert!(atoms.iter().any(|own| own == atom), "no {atom}");
    }
}

#[test]
fn the_clauses_of_a_job_shop_speak_of_its_starts() {
    let tree = Tree::of(&std::fs::read_to_string("examples/job-shop.toml").unwrap(), "search.learning=true");
    let atoms: Vec<_> =
        tree.nodes.iter().filter_map(|node| node.extras["lesson"]["clause"].as_array()).flatten().collect();
    assert!(!atoms.is_empty());
    for atom in atoms.iter().map(|atom| atom.as_str().unwrap()) {
        assert!(atom.starts_with("start[") || atom.starts_with("objective "), "{atom}");
    }
}

#[test]
fn no_format_loses_its_objective_by_being_traced() {
    let folder = Folder::with(&[("model.fzn", "var 1..3: x :: output_var; solve maximize x;")]);
    folder.write("golomb.xml", &std::fs::read_to_string("examples/golomb.xml").unwrap());
    for (file, optimum) in [("model.fzn", 3), ("golomb.xml", 6)] {
        let said = folder.run(&["solve", file, "--trace", "tree.html"], 0);
        assert!(said.contains(&format!("Objective {optimum} (optimal)")), "{said}");
    }
}

#[test]
fn a_page_replaces_only_a_page() {
    let problem = "[problem]\nkind = 'coloring'\nfile = 'graph.txt'";
    let files = [("p.toml", problem), ("graph.txt", "p edge 2 1\ne 1 2\n"), ("mine.html", "<!doctype html>")];
    let folder = Folder::with(&files);
    for (name, text) in files {
        assert!(
            folder.run(&["solve", "p.toml", "--trace", name], 2).contains("would overwrite")
                && folder.read(name) == text
        );
    }
    for flag in ["--trace", "--checkpoint"] {
        assert!(
            folder.run(&["solve", "p.toml", flag, "-"], 2).contains("./-")
                && !folder.path().join("-").exists()
        );
    }
    (0..2).for_each(|_| _ = folder.run(&["solve", "p.toml", "--trace", "tree.html"], 0));
}

#[test]
fn a_large_tree_is_cut_and_says_so() {
    let folder = Folder::with(&[("q.toml", "[problem]\nkind = 'nqueens'\nn = 10")]);
    let said = folder.run(&["solve", "q.toml", "--count", "--trace", "tree.html"], 0);
    assert!(said.contains("the tree is cut") && said.contains("724"), "{said}");
    assert_eq!(Tree::read(&folder).nodes.len(), 10_000);
    folder.run(&["solve", "q.toml", "--trace", "./q.toml"], 2);
    folder.run(&["solve", "q.toml", "--trace", "missing/tree.html"], 1);
}

#[test]
#[cfg(unix)]
fn names_stay_text() {
    let file = "[problem]\nkind = 'model'\nconstraints = [{ name = '</script><img>', rule = 'all_different(x)' }]\n\
        [variables]\nx = { shape = [3], domain = '0..2' }";
    let folder = Folder::with(&[("<img>.toml", file)]);
    folder.run(&["solve", "<img>.toml", "--trace", "tree.html"], 0);
    assert!(!folder.read("tree.html").contains("<img"));
    assert!(Tree::read(&folder).texts.contains(&"“</script><img>”".to_owned()));
}
