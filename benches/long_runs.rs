//! What checkpoints and work units cost, and what the large counts would.
//!
//! Sections: `checkpoints`, `units`, `estimates`.

mod measure;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use measure::{Run, try_run};
use nqueens::{Question, Solver};

const CSP: &str = env!("CARGO_BIN_EXE_csp");
const UNITS: usize = 1000;
const USUAL_INTERVAL: f64 = 60.0;

fn csp(folder: &Path, arguments: &str) -> Run {
    try_run(Command::new(CSP).args(arguments.split_whitespace()).current_dir(folder), Stdio::piped())
        .expect("csp failed")
}

/// Runs both at once, so that whatever else loads the machine slows them alike.
fn side_by_side<A: Send, B>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (one, other) = (scope.spawn(one), other());
        (one.join().unwrap(), other)
    })
}

fn checkpoints(folder: &Path) {
    println!(
        "| Count | Every | Plain, s | With checkpoints, s | Cost | Cost if every 60 s |\n|---|---|--:|--:|--:|--:|"
    );
    for (problem, every) in [
        ("20", USUAL_INTERVAL),
        ("19", 0.1),
        ("16 --set search.engine=generic", USUAL_INTERVAL),
        ("15 --set search.engine=generic", 0.1),
    ] {
        let plain = format!("queens {problem} --count --threads 1");
        let saving = format!("{plain} --checkpoint saved.json --set search.checkpoint_every={every}s");
        let (plain, saving) = side_by_side(|| csp(folder, &plain), || csp(folder, &saving));
        assert_eq!(plain.output, saving.output);
        std::fs::remove_file(folder.join("saved.json")).unwrap();
        let cost = 100.0 * (saving.cpu / plain.cpu - 1.0);
        let (plain, saving, scaled) = (plain.cpu, saving.cpu, cost * every / USUAL_INTERVAL);
        println!("| {problem} | {every} s | {plain:.2} | {saving:.2} | {cost:.1}% | {scaled:.3}% |");
    }
}

fn units(folder: &Path) {
    std::fs::write(folder.join("p.toml"), "[problem]\nkind = 'nqueens'\nn = 21").unwrap();
    let split = csp(folder, &format!("split p.toml --units {UNITS} --out job"));
    let work = |unit| csp(folder, &format!("work job --unit {unit} --threads 1")).cpu;
    let (whole, times) = side_by_side(
        || csp(folder, "solve p.toml --count --threads 1"),
        || Vec::from_iter((0..UNITS).map(work)),
    );
    let merge = csp(folder, "merge job");
    assert_eq!(merge.output, whole.output);
    let (worked, slowest) = (times.iter().sum::<f64>(), times.iter().copied().fold(0.0, f64::max));
    let total = split.cpu + worked + merge.cpu;
    println!(
        "21 queens take {:.1} s whole, and {total:.1} s in {UNITS} units, a process each: {:.2}x. \
         The slowest unit takes {:.2}x the mean.",
        whole.cpu,
        total / whole.cpu,
        slowest * UNITS as f64 / worked
    );
}

/// Prints the estimated seconds of the whole count, their standard error, the number of pieces sampled, and the
/// megabytes that one thread and sixteen ask for.
fn sample(n: usize) {
    let question = Question::new(n).unwrap();
    let pieces = Solver::new(&question).threads(1).pieces().unwrap();
    let samples = [24, 16, 12, 8, 5][n.saturating_sub(24)];
    // Evenly spread over the expected work, each sample stands for as much of it.
    let estimate = |sample: u32| {
        let share = (f64::from(sample) + 0.5) / f64::from(samples);
        let start = (0..pieces.len()).find(|&piece| pieces.share(0..piece) >= share).unwrap();
        // The first piece grows the trees, which a whole count does once for hundreds. The second is timed.
        let mut ends = Vec::new();
        pieces.run([start..start + 1, start + 1..start + 2], |_, _| ends.push(Instant::now()));
        (ends[1] - ends[0]).as_secs_f64() / pieces.share(start + 1..start + 2)
    };
    let (estimates, count) = (Vec::from_iter((0..samples).map(estimate)), f64::from(samples));
    let mean = estimates.iter().sum::<f64>() / count;
    let variance = estimates.iter().map(|estimate| (estimate - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let [one, sixteen] = [1, 16].map(|threads| {
        let pieces = Solver::new(&question).threads(threads).pieces().unwrap();
        pieces.memory(std::slice::from_ref(&(0..pieces.len()))).unwrap() >> 20
    });
    println!("{mean} {} {count} {one} {sixteen}", (variance / count).sqrt());
}

fn estimates(folder: &Path) {
    let estimate = |n: usize| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let run = try_run(command.args(["sample", &n.to_string()]), Stdio::piped()).unwrap();
        let numbers: Vec<f64> = run.output.split_whitespace().map(|number| number.parse().unwrap()).collect();
        // The samples are timed by the clock, which also runs while others have the processor.
        let (seconds, error) = (numbers[0] * run.cpu / run.wall, 100.0 * numbers[1] / numbers[0]);
        let (hours, [samples, one, sixteen]) = (seconds / 3600.0, [2, 3, 4].map(|at| numbers[at]));
        println!("| {n} | {hours:.3} | {error:.0}% | {samples} | {:.0} | {one} | {sixteen} |", run.megabytes);
        seconds
    };
    println!(
        "| n | Core-hours | Standard error | Samples | Their MB | MB for 1 thread | For 16 |\n|--:|--:|--:|--:|--:|--:|--:|"
    );
    let (whole, estimated) = side_by_side(
        || csp(folder, "queens 20 --count --threads 1"),
        || [20, 23, 24, 25, 26, 27, 28].map(estimate)[0],
    );
    let error = 100.0 * (estimated / whole.cpu - 1.0);
    println!("20 queens were estimated at {estimated:.1} s, and took {:.1} s: {error:+.0}%.", whole.cpu);
}

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if let [word, n] = &named[..]
        && word == "sample"
    {
        return sample(n.parse().unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    for (name, section) in
        [("checkpoints", checkpoints as fn(&Path)), ("units", units), ("estimates", estimates)]
    {
        if named.is_empty() || named.iter().any(|word| word == name) {
            section(folder.path());
        }
    }
}
