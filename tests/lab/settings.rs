//! The tables `[settings.NAME]`, with csp's own search.

use crate::Folder;

const PLAN: &str = "[experiment]\nproblems = ['g.xml']\ntime_limit = '60s'
[settings.default]
[settings.mine]\nvariable_order = { minimize = 'size / (1 + vsids)' }\nlearning = true
[settings.pair]\nworkers = ['learning', 'cores']\nthreads = 2\n";

fn folder(plan: &str) -> Folder {
    Folder::with(&[("e.toml", plan), ("g.xml", include_str!("../../examples/golomb.xml"))])
}

#[test]
fn each_setting_has_its_rows_and_vary_multiplies_them() {
    let folder = folder(&format!("{PLAN}[vary]\n'search.value_order' = ['min', 'max']"));
    folder.experiment(0);
    let rows = folder.rows();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["setting"])),
        ["default", "default", "mine", "mine", "pair", "pair"]
    );
    for row in &rows {
        let seconds = |column: &str| row[column].parse::<f64>().unwrap();
        assert!(
            row["objective"] == "6"
                && row["bound"] == "6"
                && seconds("seconds_to_best") <= seconds("seconds")
        );
    }
    let page = folder.read("out/report.html");
    assert!(
        ["mine, max", "search.learning = true", "CPU time", "60 s"].iter().all(|words| page.contains(words))
    );
    assert!(folder.experiment(0).contains("(6 from before)"));
}

#[test]
fn a_setting_may_be_added_but_not_changed() {
    let folder = folder(PLAN);
    folder.experiment(0);
    folder.write("e.toml", &format!("{PLAN}[settings.plain]\nmethod = 'plain'"));
    assert!(folder.experiment(0).contains("4 of 4 runs done (3 from before)"));
    folder.write("e.toml", &format!("{PLAN}[settings.plain]\nmethod = 'learning'"));
    assert!(folder.experiment(2).contains("another job's work"));
}

#[test]
fn settings_that_clash_are_reported_and_the_others_run() {
    let folder = folder(&format!("{PLAN}[settings.odd]\nlearning = true\nbranching = 'd-way'"));
    for _ in 0..2 {
        let said = folder.experiment(0);
        assert!(
            said.contains("warning: the setting odd could not run, and is left out: learning needs two-way"),
            "{said}"
        );
    }
    assert_eq!(
        Vec::from_iter(folder.rows().iter().map(|row| row["outcome"].clone())),
        ["solved", "solved", "solved", "error"]
    );
    assert!(!folder.read("out/ranking.md").contains("odd"));
}

#[test]
fn a_mistake_in_a_setting_stops_everything() {
    for (more, words) in [
        ("[settings.x]\nlerning = true", "did you mean \"learning\""),
        ("[settings.x]\nseed = 1", "under [experiment]"),
        ("[vary]\n'search.learning' = [true]", "under [vary] too"),
        ("[settings.x]\ncommand = 'solver {file}'", "a list of words"),
        ("[settings.x]\ncommand = ['true']\nlearning = true", "not both"),
        ("[settings.x]\ncommand = ['true', '{megabytes}']", "no such limit"),
        (
            "[settings.x]\ncommand = ['true']\n[vary]\n'problem.constraints' = [[]]",
            "not what this command is given",
        ),
    ] {
        let folder = folder(&format!("{PLAN}{more}"));
        let said = folder.experiment(2);
        assert!(said.contains(words) && !folder.path().join("out").exists(), "{said}");
    }
}

#[test]
fn units_keep_the_settings_apart() {
    let folder =
        folder("[experiment]\nproblems = ['g.xml']\n[settings.short]\nnode_limit = 1\n[settings.whole]");
    folder.run(&["split", "e.toml", "--units", "1", "--out", "out"], 0);
    folder.run(&["work", "out"], 0);
    folder.run(&["merge", "out"], 0);
    assert_eq!(
        Vec::from_iter(folder.rows().iter().map(|row| row["outcome"].clone())),
        ["node-limit", "solved"]
    );
}

#[test]
fn a_changed_sheet_is_another_problem() {
    let problem =
        "[problem]\nkind = 'model'\n[data]\nsheet = 'sheet.csv'\n[variables]\nx = { domain = '0..1' }";
    let folder = Folder::with(&[
        ("e.toml", "[experiment]\nproblems = ['p.toml']"),
        ("p.toml", problem),
        ("sheet.csv", "1,2\n"),
    ]);
    folder.experiment(0);
    folder.write("sheet.csv", "1,3\n");
    assert!(folder.experiment(2).contains("another job's work"));
}

/// The folder was made by the first release, with one seed.
#[test]
fn an_experiment_of_the_first_release_goes_on() {
    let stored = |name: &str| std::fs::read_to_string(format!("tests/lab/format-1/{name}")).unwrap();
    let names = [
        "e.toml",
        "q.toml",
        "out/results.jsonl",
        "out/runs.csv",
        "out/ranking.md",
        "out/ranking.tex",
        "out/report.html",
        "out/cactus-nodes.svg",
    ];
    let folder = Folder::with(&[]);
    names.iter().for_each(|name| folder.write(name, &stored(name)));
    folder.write("e.toml", &stored("e.toml").replace("[1]", "[1, 2]"));
    assert!(folder.experiment(0).contains("4 of 4 runs done (2 from before)"));
    assert!(folder.read("out/results.jsonl").starts_with(&stored("out/results.jsonl")));
    let page = folder.read("out/report.html");
    assert!(page.contains("1000 nodes") && !page.contains("not recorded"));
}
