//! The search tree and the report, as files and in a browser.

use serde_json::{Value, json};

use crate::Folder;

const HOSTILE: &str = "=1+1<img src=x>";

fn tree(folder: &Folder) -> Vec<Value> {
    let page = folder.read("tree.html");
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()["nodes"].as_array().unwrap().clone()
}

#[test]
fn the_tree_has_every_node_of_the_search() {
    let folder = Folder::with(&[]);
    for setting in
        ["search.engine=generic", "search.propagation=none", "search.backjumping=conflict-directed"]
    {
        let run = |more: &[&str]| {
            let arguments =
                [&["queens", "6", "--count", "--format", "json", "--set", setting], more].concat();
            serde_json::from_str::<Value>(&folder.run(&arguments, 0)).unwrap()["stats"].clone()
        };
        let (traced, nodes) = (run(&["--trace", "tree.html"]), tree(&folder));
        let count = |test: fn(&&Value) -> bool| nodes.iter().filter(test).count();
        let drawn = json!([
            nodes.len() - 1,
            count(|node| node["failure"].is_string()),
            count(|node| node["is_solution"] == true)
        ]);
        assert_eq!(drawn, json!([traced["nodes"], traced["failures"], 4]));
        assert_eq!(traced["nodes"], run(&[])["nodes"]);
    }
    folder.run(&["queens", "6", "--trace", "tree.html", "--set", "search.learning=true"], 0);
    assert_eq!(tree(&folder).last().unwrap()["is_solution"], true);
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
        let solutions: Vec<_> =
            tree(&folder).into_iter().filter(|node| node["is_solution"] == true).collect();
        let (page, is_stopped) = (folder.read("tree.html"), output.status.code() == Some(3));
        assert!(page.contains(&format!("\"count\":\"{}\"", result["count"])));
        assert!(
            solutions.len() == result["count"] || page.contains("The tree is cut"),
            "{arguments:?}: {}",
            solutions.len()
        );
        assert!(solutions.iter().all(|node| node["failure"].is_null()), "{arguments:?}");
        assert_eq!(page.contains("unfinished: the node limit came first"), is_stopped, "{arguments:?}");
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
    assert!(tree(&folder).len() == 10_000 && folder.read("tree.html").contains("the first 10000 of"));
    folder.run(&["solve", "q.toml", "--trace", "./q.toml"], 2);
    folder.run(&["solve", "q.toml", "--trace", "missing/tree.html"], 1);
}

/// Has a hostile name for a file, a rule and a varied value.
fn hostile_folder() -> Folder {
    let rule = format!("{{ name = '{HOSTILE}</script>', rule = 'all_different(x)' }}");
    let problem = format!(
        "[problem]\nkind = 'model'\nconstraints = [{rule}]\n[variables]\nx = {{ shape = [3], domain = '0..1' }}"
    );
    let plan = format!(
        "[experiment]\nproblems = ['=*']\nseeds = [1, 2]\nnode_limit = 1\n[vary]\n'parameters.k' = [-1, 2]
        'search.value_order' = ['min', 'max']\n'problem.constraints' = [[{rule}]]"
    );
    let (file, folder) = (format!("{HOSTILE}.toml"), Folder::with(&[("e.toml", &plan)]));
    folder.write(&file, &problem);
    folder.experiment(0);
    folder.run(&["solve", &file, "--trace", "tree.html", "--set", "search.propagation=value"], 0);
    folder
}

#[test]
#[cfg(unix)]
fn hostile_names_stay_text_in_the_files() {
    let folder = hostile_folder();
    let row = &folder.rows()[0];
    assert_eq!([&row["problem"], &row["parameters.k"]], [&format!("'{HOSTILE}.toml"), "-1"]);
    assert!(["tree.html", "out/report.html"].iter().all(|page| !folder.read(page).contains("<img")));
}

/// Opens `page`, runs the body of a function in it, and returns its result. The console must stay silent.
fn browse(folder: &Folder, page: &str, script: &str) -> Value {
    let driver = format!(
        "<script>onload = () => {{
            const all = (selector) => [...document.querySelectorAll(selector)];
            const text = (selector) => all(selector)[0].textContent, click = (selector) => all(selector)[0].click();
            document.title = 'RESULT' + escape(JSON.stringify((() => {{ {script} }})())) + 'END';
        }};</script>"
    );
    folder.write("driven.html", &(folder.read(page) + &driver));
    let mut browser = std::process::Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--enable-logging=stderr",
    ]);
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = browser.arg("--dump-dom").arg(folder.path().join("driven.html")).output().unwrap();
    let (page, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(!log.contains(":CONSOLE"), "{log}");
    let escaped =
        page.split_once("<title>RESULT").and_then(|(_, rest)| rest.split_once("END</title>")).expect(&log).0;
    let mut parts = escaped.split('%');
    let start = parts.next().unwrap().to_owned();
    let letter =
        |part: &str| format!("{}{}", char::from(u8::from_str_radix(&part[..2], 16).unwrap()), &part[2..]);
    serde_json::from_str(&(start + &parts.map(letter).collect::<String>())).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn the_tree_folds_steps_and_draws_the_board() {
    let folder = Folder::with(&[]);
    folder.run(&["queens", "4", "--all", "--trace", "tree.html", "--set", "search.propagation=value"], 0);
    let script = "const seen = [all('.row').length];
        click('.row button'); seen.push(all('.row').length);
        click('#next'); seen.push(text('#decision'), all('#domains tr')[1].innerText, all('#board .pruned').length);
        document.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' })); seen.push(text('#outcome').slice(0, 30));
        click('#solution'); seen.push(all('#board div').flatMap((square, at) => square.textContent ? [at % 4] : []));
        click('#fold'); seen.push(all('.row').length); click('#unfold'); seen.push(all('.row').length);
        return seen;";
    let nodes = tree(&folder).len();
    let (first, failed) = ("Node 1, depth 1: queens[0] == 0", "Failed: AllDifferent(queens[0]");
    let expected = json!([nodes, 1, first, "queens[1]\t2, 3\t0, 1", 9, failed, [1, 3, 0, 2], 1, nodes]);
    assert_eq!(browse(&folder, "tree.html", script), expected);
}

#[test]
#[ignore = "needs chromium"]
fn both_pages_show_hostile_names_as_text_and_load_nothing() {
    let folder = hostile_folder();
    let others = "all('img').length + performance.getEntriesByType('resource').length";
    let seen = browse(
        &folder,
        "tree.html",
        &format!("click('#next'); return [text('h1'), text('#outcome'), {others}];"),
    );
    let failure = format!("Failed: {HOSTILE}</script>: AllDifferent(x[0], x[1], x[2])");
    assert_eq!(seen, json!([format!("Search tree of {HOSTILE}.toml"), failure, 0]));
    let plots =
        "all('svg').filter((plot) => plot.getBBox().width > 0 && !plot.outerHTML.includes('NaN')).length";
    let script = format!("return [document.body.innerText.includes('{HOSTILE}.toml'), {plots}, {others}];");
    assert_eq!(browse(&folder, "out/report.html", &script), json!([true, 8, 0]));
}
