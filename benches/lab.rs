//! Formulas beside their built-in twins, and the report of a large experiment.

mod measure;

use std::process::{Command, Stdio};

use csp_lab::Record;
use measure::{Run, try_run};

const CSP: &str = env!("CARGO_BIN_EXE_csp");
const REPEATS: usize = 3;

fn csp(folder: &std::path::Path, arguments: &[&str]) -> Run {
    // A run that ends at its node limit has not failed.
    let shell = ["-c", r#""$0" "$@" || [ $? = 3 ]"#, CSP];
    try_run(Command::new("sh").args(shell).args(arguments).current_dir(folder), Stdio::piped())
        .expect("csp failed")
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let random = "kind = 'random-binary'\nvariables = 35\nvalues = 10\ndensity = 0.3\ntightness = 0.36";
    let problems = [
        ("Count 12 queens", "kind = 'nqueens'\nn = 12"),
        ("Count a random binary CSP", random),
        (
            "A quasigroup of 400 variables, to 100,000 nodes",
            "kind = 'random-quasigroup'\nn = 20\nholes = 170",
        ),
    ];
    println!("| Work | Order | Formula | Built in, s | Formula, s | Ratio |\n|---|---|---|--:|--:|--:|");
    for (work, keys) in problems {
        write("p.toml", &format!("[problem]\n{keys}\n[search]\ngoal = 'count'\nthreads = 1"));
        let limit = if keys.contains("quasigroup") { 100_000 } else { i64::MAX };
        let limit = format!("search.node_limit={limit}");
        for (name, formula) in
            [("dom", "size"), ("dom-wdeg", "size / wdeg"), ("brelaz", "size + 1 / (2 + ddeg)")]
        {
            let orders = [name.to_owned(), format!("{{ minimize = '{formula}' }}")];
            let mut fastest = [f64::INFINITY; 2];
            for _ in 0..REPEATS {
                let runs = orders.each_ref().map(|order| {
                    let setting = format!("search.variable_order={order}");
                    csp(
                        folder.path(),
                        &["solve", "p.toml", "--format", "json", "--set", &setting, "--set", &limit],
                    )
                });
                let [own, twin] = runs.each_ref().map(|run| run.output.split("\"seconds\"").next());
                assert_eq!(own, twin, "the twins must search the same tree");
                fastest = [0, 1].map(|at| fastest[at].min(runs[at].cpu));
            }
            let [built_in, written] = fastest;
            println!(
                "| {work} | `{name}` | `{formula}` | {built_in:.3} | {written:.3} | {:.2} |",
                written / built_in
            );
        }
    }

    write(
        "p.toml",
        "[problem]\nkind = 'random-binary'\nvariables = 8\nvalues = 4\ndensity = 0.5\ntightness = 0.4",
    );
    let vary = "'problem.tightness' = [0.2, 0.3, 0.4, 0.5, 0.6]\n'search.variable_order' = ['input', 'dom', 'chs', 'random']";
    write("e.toml", &format!("[experiment]\nproblems = ['p.toml']\nseeds = '1..500'\n[vary]\n{vary}"));
    let [whole, report] = [(); 2].map(|()| csp(folder.path(), &["experiment", "e.toml", "--out", "out"]));
    let results = std::fs::read_to_string(folder.path().join("out/results.jsonl")).unwrap();
    let runs = results.lines().filter(|line| Record::from_line(line).is_ok()).count();
    let megabytes = std::fs::metadata(folder.path().join("out/report.html")).unwrap().len() as f64 / 1e6;
    println!("\n{runs} tiny runs and their report: {:.1} CPU seconds", whole.cpu);
    println!(
        "The report alone, from the saved runs: {:.2} CPU seconds, for a page of {megabytes:.2} MB",
        report.cpu
    );
}
