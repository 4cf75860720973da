//! `fzn-csp` beside its peers, on one thread, as ratios of CPU time with reading included.
//!
//! `cargo bench --bench flatzinc` runs the corpus in `../shared`, by its annotations and by free search. It needs
//! `xz` and `fzn-gecode`. Chuffed's recorded times are scaled by how fast Gecode runs here.
//!
//! `cargo bench --bench flatzinc -- FOLDER` runs free search on each `FOLDER/NAME.fzn`, beside `fzn-chuffed` on
//! `FOLDER/chuffed/NAME.fzn`.

mod measure;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use measure::{Run, try_run};

const CSP: &str = env!("CARGO_BIN_EXE_fzn-csp");
/// An unsolved instance counts as this many seconds, and none counts as less than the floor.
const LIMIT: f64 = 10.0;
const FLOOR: f64 = 0.05;

/// The recorded seconds are those of Gecode, Chuffed, and Chuffed's free search.
struct Instance {
    name: String,
    recorded: [Option<f64>; 3],
}

/// The faster of two runs, or one if it is long; `None` if it did not solve the instance.
fn solve(program: &str, flags: &[&str], file: &Path) -> Option<Run> {
    let is_satisfaction =
        std::fs::read_to_string(file).expect("the instance").trim_end().ends_with("satisfy;");
    let run = || {
        let mut command = Command::new(program);
        command.args(flags).args(["-s", "-t", &(1000.0 * LIMIT).to_string()]).arg(file).stderr(Stdio::null());
        try_run(&mut command, Stdio::piped()).unwrap_or_else(|| panic!("{command:?} failed"))
    };
    let first = run();
    let has = |line: &str| first.output.contains(line);
    if !(has("==========") || has("=UNSATISFIABLE=") || is_satisfaction && has("----------")) {
        return None;
    }
    (first.cpu < 1.0).then(run).into_iter().chain([first]).min_by(|a, b| a.cpu.total_cmp(&b.cpu))
}

fn failures(run: &Option<Run>) -> &str {
    let lines = run.iter().flat_map(|run| run.output.lines());
    lines.filter_map(|line| line.strip_prefix("%%%mzn-stat: failures=")).next_back().unwrap_or("-")
}

fn seconds(run: &Option<Run>) -> f64 {
    run.as_ref().map_or(LIMIT, |run| run.cpu)
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

fn summarise(what: &str, ratios: &[f64]) {
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!(
        "{what}: {:.2}x by geometric mean over {}, and {least:.2}x at least",
        geometric_mean(ratios),
        ratios.len()
    );
}

fn unpack(folder: &Path, name: &str) -> PathBuf {
    let text =
        try_run(Command::new("xz").arg("-dc").arg(folder.join(format!("{name}.fzn.xz"))), Stdio::piped());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("instance.fzn");
    std::fs::write(&path, text.expect("xz unpacks the instance").output).expect("room for the instance");
    path
}

/// Returns how many times its recorded time Gecode takes here.
fn annotated(corpus: &Path, instances: &[Instance]) -> f64 {
    let (mut ratios, mut scales) = (Vec::new(), Vec::new());
    println!(
        "| Annotated search | csp | Gecode | Ratio | csp failures | Gecode failures |\n|---|---|---|---|---|---|"
    );
    for Instance { name, recorded } in instances {
        let Some(recorded) = recorded[0].filter(|&seconds| seconds >= 0.2) else { continue };
        let file = unpack(corpus, name);
        if std::fs::read_to_string(&file).expect("the instance").contains("\nsolve ::") {
            let ours = solve(CSP, &[], &file);
            let theirs = solve("fzn-gecode", &[], &unpack(&corpus.join("gecode"), name));
            let (csp, gecode) = (seconds(&ours), seconds(&theirs));
            println!(
                "| {name} | {csp:.2} | {gecode:.2} | {:.2}x | {} | {} |",
                gecode / csp,
                failures(&ours),
                failures(&theirs)
            );
            ratios.push(gecode / csp);
            scales.push(gecode / recorded);
        }
    }
    summarise("\nBeside Gecode", &ratios);
    geometric_mean(&scales)
}

fn free(corpus: &Path, instances: &[Instance], scale: f64) {
    let (mut to_chuffed, mut to_best, mut solved) = (Vec::new(), Vec::new(), 0);
    println!(
        "\nRecorded times are scaled by {scale:.2}.\n\n| Free search | csp | Chuffed -f | Ratio | Best peer | Ratio |\n|---|---|---|---|---|---|"
    );
    for Instance { name, recorded } in instances {
        let ours = solve(CSP, &["-f"], &unpack(corpus, name));
        let peers =
            recorded.map(|seconds| seconds.map_or(LIMIT, |seconds| (scale * seconds).clamp(FLOOR, LIMIT)));
        let (csp, chuffed, best) =
            (seconds(&ours).max(FLOOR), peers[2], peers.into_iter().fold(LIMIT, f64::min));
        println!(
            "| {name} | {csp:.2} | {chuffed:.2} | {:.2}x | {best:.2} | {:.2}x |",
            chuffed / csp,
            best / csp
        );
        to_chuffed.push(chuffed / csp);
        to_best.push(best / csp);
        solved += usize::from(ours.is_some());
    }
    println!("\nSolved {solved} of {}", instances.len());
    summarise("Beside Chuffed's free search", &to_chuffed);
    summarise("Beside the best peer of each instance", &to_best);
}

fn others(folder: &Path) {
    let mut names: Vec<_> = std::fs::read_dir(folder.join("chuffed"))
        .expect("the folder")
        .flatten()
        .map(|entry| entry.file_name())
        .collect();
    names.sort();
    let (mut ratios, mut solved) = (Vec::new(), [0; 2]);
    println!("| Free search | csp | Chuffed -f | Ratio |\n|---|---|---|---|");
    for name in names {
        let runs = [
            solve(CSP, &["-f"], &folder.join(&name)),
            solve("fzn-chuffed", &["-f"], &folder.join("chuffed").join(&name)),
        ];
        let [csp, chuffed] = runs.each_ref().map(|run| seconds(run).max(FLOOR));
        println!("| {} | {csp:.2} | {chuffed:.2} | {:.2}x |", name.display(), chuffed / csp);
        ratios.push(chuffed / csp);
        solved.iter_mut().zip(runs).for_each(|(count, run)| *count += usize::from(run.is_some()));
    }
    println!("\nSolved: csp {}, Chuffed {}", solved[0], solved[1]);
    summarise("Beside Chuffed's free search", &ratios);
}

fn main() {
    if let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        return others(Path::new(&folder));
    }
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/flatzinc/corpus");
    let table = std::fs::read_to_string(corpus.join("expected.tsv")).expect("the corpus in ../shared");
    let instance = |row: &str| {
        let cells: Vec<&str> = row.split('\t').collect();
        Instance { name: cells[0].to_owned(), recorded: [4, 7, 8].map(|column| cells[column].parse().ok()) }
    };
    let instances: Vec<Instance> = table.lines().skip(1).map(instance).collect();
    let scale = annotated(&corpus, &instances);
    free(&corpus, &instances, scale);
}
