//! `csp experiment`.

use crate::{Folder, solve};

const QUEENS: &str = "[problem]\nkind = 'nqueens'\nn = 7\n[search]\ngoal = 'count'\n";
const PLAN: &str = "[experiment]\nproblems = ['q.toml', 'graphs/*.col']\nseeds = [1, 2]\ntime_limit = '20s'
[vary]\n'search.variable_order' = ['random', { minimize = 'size' }]\nsearch.propagation = ['forward-checking', 'domain']";

fn folder(plan: &str) -> Folder {
    let triangle = "p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n";
    Folder::with(&[
        ("e.toml", plan),
        ("q.toml", QUEENS),
        ("graphs/a.col", triangle),
        ("graphs/b.col", triangle),
    ])
}

#[test]
fn every_combination_gets_a_row_that_solve_repeats() {
    let folder = folder(PLAN);
    assert!(folder.experiment(0).contains("24 of 24 runs done"));
    let rows = folder.rows();
    let header = "problem,seed,search.variable_order,search.propagation,status,count,objective,nodes,failures,seconds,";
    assert!(folder.read("out/runs.csv").starts_with(header));
    for row in &rows[..8] {
        let order = row["search.variable_order"].replace("random", "'random'");
        let search = format!(
            "seed = {}\nvariable_order = {order}\npropagation = '{}'",
            row["seed"], row["search.propagation"]
        );
        let alone = solve(&format!("{}{search}", &QUEENS["[problem]".len()..])).stats;
        assert_eq!(
            [&row["count"], &row["nodes"], &row["failures"]],
            [&40, &alone.nodes, &alone.failures].map(u64::to_string).each_ref()
        );
    }
    assert_ne!(rows[0]["nodes"], rows[1]["nodes"]);
    assert_eq!(
        [&rows[23]["problem"], &rows[23]["status"], &rows[23]["objective"]],
        ["graphs/b.col", "optimal", "3"]
    );
    for file in ["report.html", "ranking.md", "ranking.tex", "cactus-seconds.svg", "distribution-nodes.svg"] {
        assert!(folder.read(&format!("out/{file}")).contains("random, domain"), "{file}");
    }
}

#[test]
fn a_second_call_does_only_what_is_missing() {
    let folder = folder(PLAN);
    folder.experiment(0);
    let (table, results) = (folder.read("out/runs.csv"), folder.read("out/results.jsonl"));
    folder.write("q.toml", &format!("# A comment changes nothing.\n{QUEENS}"));
    assert!(folder.experiment(0).contains("(24 from before)"));
    assert_eq!(folder.read("out/runs.csv"), table);

    folder.write("out/results.jsonl", &results[..results.len() - 30]);
    assert!(folder.experiment(0).contains("24 of 24 runs done (23 from before)"));
    folder.write("e.toml", &PLAN.replace("[1, 2]", "'1..3'"));
    assert!(folder.experiment(0).contains("36 of 36 runs done (24 from before)"));
}

#[test]
fn another_jobs_folder_is_refused_and_left_alone() {
    let folder = folder(PLAN);
    folder.experiment(0);
    let results = folder.read("out/results.jsonl");
    for (file, changed) in [
        ("q.toml", QUEENS.replace('7', "6")),
        ("graphs/a.col", "p edge 3 1\ne 1 2\n".to_owned()),
        ("e.toml", PLAN.replace("20s", "30s")),
        ("e.toml", PLAN.replace("domain", "value")),
    ] {
        let original = folder.read(file);
        folder.write(file, &changed);
        assert!(folder.experiment(2).contains("another job's work"), "{file}");
        folder.write(file, &original);
    }
    assert_eq!(folder.read("out/results.jsonl"), results);
    folder.write("mine/runs.csv", "mine");
    folder.run(&["experiment", "e.toml", "--out", "mine"], 2);
    assert_eq!(folder.read("mine/runs.csv"), "mine");
}

#[test]
fn the_whole_plan_is_checked_before_the_first_run() {
    for (from, to, words) in [
        ("'domain'", "'domian'", "did you mean \"domain\""),
        ("'size'", "'sise'", "did you mean \"size\""),
        ("[vary]", "[vary]\n'search.branching' = ['d-way']\n'search.learning' = [true]", "learning needs"),
        ("[vary]", "[vary]\n'problem.constraints' = [[], ['nothing > 0']]", "nothing"),
        ("[vary]", "[vary]\n'search.seed' = [1]", "under [experiment]"),
        ("[vary]", "[vary]\n'search.branching' = 'split'", "e.toml:6"),
        ("*.col", "*.cnf", "no file matches"),
        ("[1, 2]", "[1, 1]", "twice"),
        ("[1, 2]", "'0..9999999999'", "at most"),
        ("seeds", "seed", "did you mean \"seeds\""),
    ] {
        let folder = folder(&PLAN.replace(from, to));
        let said = folder.experiment(2);
        assert!(said.contains(words) && !folder.path().join("out").exists(), "{said}");
    }
}

#[test]
fn a_disagreement_comes_first_and_fails_the_command() {
    let folder = folder(PLAN);
    folder.experiment(0);
    folder.write(
        "out/results.jsonl",
        &folder.read("out/results.jsonl").replacen("\"count\":40", "\"count\":39", 1),
    );
    assert!(folder.experiment(1).starts_with("error: SETTINGS DISAGREE on 1 instance\n  q.toml, seed"));
    assert!(folder.read("out/report.html").contains("<body>\n<section class=\"alarm\""));
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_and_a_want_of_memory_are_rows() {
    let start = "[experiment]\nproblems = ['q.toml']\n";
    for (limit, n, outcome) in
        [("time_limit = '500ms'", 30, "timeout"), ("memory_limit = '30MB'", 1000, "out-of-memory")]
    {
        let folder =
            folder(&format!("{start}{limit}\n[vary]\n'problem.n' = [{n}, 6]\n'problem.model' = ['pairs']"));
        folder.experiment(0);
        let rows = folder.rows();
        assert_eq!([&rows[0]["outcome"], &rows[1]["outcome"], &rows[1]["count"]], [outcome, "solved", "4"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_crash_is_a_row_and_ctrl_c_keeps_what_is_done() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = folder("[experiment]\nproblems = ['q.toml']\n[vary]\n'problem.n' = [6, 24, 5, 25]");
    let mut command = folder.command(&["experiment", "e.toml", "--out", "out", "--threads", "1"]);
    let mut parent =
        command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    let id = parent.id();
    let child_after = |saved: usize| {
        let children = || {
            let results = std::fs::read_to_string(folder.path().join("out/results.jsonl")).ok();
            results.filter(|results| results.lines().count() == saved)?;
            let mut threads = std::fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
            threads.find_map(|thread| {
                std::fs::read_to_string(thread.path().join("children")).ok()?.trim().parse().ok()
            })
        };
        let mut looks = (0..6000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        Pid::from_raw(looks.find_map(|_| children()).unwrap()).unwrap()
    };
    kill_process(child_after(1), Signal::USR1).unwrap();
    let last = child_after(3);
    kill_process(Pid::from_child(&parent), Signal::INT).unwrap();
    assert_eq!(parent.wait().unwrap().code(), Some(130));
    assert!(rustix::process::test_kill_process(last).is_err());
    assert_eq!(
        folder.rows().iter().map(|row| &row["outcome"]).collect::<Vec<_>>(),
        ["solved", "crashed", "solved"]
    );
}

fn example(name: &str) -> Vec<std::collections::HashMap<String, String>> {
    let (folder, file) =
        (Folder::with(&[]), std::fs::canonicalize(format!("examples/experiments/{name}.toml")).unwrap());
    folder.run(&["experiment", file.to_str().unwrap(), "--out", "out"], 0);
    folder.rows()
}

#[test]
#[ignore = "needs a minute"]
fn slow_the_examples_show_what_they_promise() {
    let nodes = |rows: &[std::collections::HashMap<String, String>], key: &str, value: &str| -> Vec<u64> {
        rows.iter().filter(|row| row[key] == value).map(|row| row["nodes"].parse().unwrap()).collect()
    };
    let rows = example("queens");
    let total = |order| nodes(&rows, "search.variable_order", order).iter().sum::<u64>();
    assert!(total("input") > 10 * total("dom"));

    let rows = example("phase-transition");
    let total = |tightness| nodes(&rows, "problem.tightness", tightness).iter().sum::<u64>();
    assert!(total("0.36") > 3 * total("0.2").max(total("0.6")));

    let rows = example("heavy-tails");
    let worst = |restarts| nodes(&rows, "search.restarts", restarts).into_iter().max().unwrap();
    assert!(worst("none") > 10 * worst("luby"));
}

#[test]
fn seeds_count_only_if_they_change_the_problem_or_the_search() {
    let plan = "[experiment]\nproblems = ['q.toml']\nseeds = '1..7'\n[vary]\n'search.variable_order' = ['input', 'dom']";
    for (problem, instances) in [
        (QUEENS, "on 1 instance."),
        ("[problem]\nkind = 'random-queens'\nn = 8\nplaced = 0", "on 7 instances."),
    ] {
        let folder = Folder::with(&[("e.toml", plan), ("q.toml", problem)]);
        folder.experiment(0);
        assert!(folder.read("out/report.html").contains(instances), "{problem}");
    }
}

#[test]
fn warnings_about_an_input_reach_the_user_each_time() {
    let model =
        "var 1..3: x :: output_var; solve :: int_search([x], no_such_order, indomain_min, complete) satisfy;";
    let folder =
        Folder::with(&[("e.toml", "[experiment]\nproblems = ['m.fzn']\nseeds = [1, 2]"), ("m.fzn", model)]);
    for said in [
        folder.experiment(0),
        folder.experiment(0),
        folder.run(&["split", "e.toml", "--units", "1", "--out", "job"], 0),
    ] {
        assert!(said.starts_with("warning: ") && said.matches("no_such_order").count() == 1, "{said}");
    }
    assert!(
        folder.read("out/report.html").contains("no_such_order")
            && folder.rows()[0]["warnings"].contains("no_such_order")
    );
}

#[test]
fn files_of_the_user_are_never_replaced() {
    let plan = "[experiment]\nproblems = ['q.toml']";
    for name in ["cactus-nodes.svg", "curve-1-seconds.svg", "results.jsonl"] {
        let (folder, name) = (folder(plan), format!("out/{name}"));
        folder.write(&name, "<svg>mine</svg>");
        folder.experiment(2);
        assert_eq!(folder.read(&name), "<svg>mine</svg>");
    }
    let folder = folder(plan);
    folder.write("out/holiday.svg", "mine");
    folder.experiment(0);
    folder.write("out/report.html", "mine");
    assert!(folder.experiment(2).contains("csp did not write") && folder.read("out/report.html") == "mine");
}

#[test]
fn a_stored_run_that_was_killed_is_run_again_and_a_crash_is_not() {
    for (message, outcome) in [
        ("killed, perhaps for want of memory", "solved"),
        ("signal: 15 (SIGTERM)", "solved"),
        ("signal: 11 (SIGSEGV)", "crashed"),
    ] {
        let folder = folder("[experiment]\nproblems = ['q.toml']");
        folder.experiment(0);
        let line = folder.read("out/results.jsonl").replace("\"solved\"", "\"crashed\"");
        // As an editor might save it, without the last line break.
        folder.write(
            "out/results.jsonl",
            line.replace("\"message\":\"", &format!("\"message\":\"{message}")).trim_end(),
        );
        folder.experiment(0);
        assert_eq!(folder.rows()[0]["outcome"], outcome);
        assert!(folder.experiment(0).contains("(1 from before)"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_is_killed_gets_a_second_try() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = folder("[experiment]\nproblems = ['q.toml']\ntime_limit = '3s'\n[vary]\n'problem.n' = [25]");
    let mut parent = folder
        .command(&["experiment", "e.toml", "--out", "out"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let children = format!("/proc/{0}/task/{0}/children", parent.id());
    let child = || {
        std::thread::sleep(std::time::Duration::from_millis(10));
        // The folder is made after the rehearsal.
        folder
            .path()
            .join("out/results.jsonl")
            .exists()
            .then(|| std::fs::read_to_string(&children).ok()?.trim().parse().ok())?
    };
    kill_process(Pid::from_raw((0..6000).find_map(|_| child()).unwrap()).unwrap(), Signal::KILL).unwrap();
    assert!(parent.wait().unwrap().success());
    assert_eq!(
        (folder.read("out/results.jsonl").lines().count(), &*folder.rows()[0]["outcome"]),
        (2, "timeout")
    );
}
