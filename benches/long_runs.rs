//! What checkpoints and work units cost, and what the large counts would.
//!
//! Sections: `checkpoints`, `units`, `estimates`.

mod measure;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use measure::{Run, try_run};
use nqueens::{Question, Solver};
use rand::{Rng, SeedableRng};

const CSP: &str = env!("CARGO_BIN_EXE_csp");
const UNITS: usize = 1000;
const SECONDS_OF_SAMPLES: f64 = 20.0;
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
    std::fs::write(folder.join("p.toml"), "[problem]\nkind = 'nqueens'\nn = 20").unwrap();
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
        "20 queens take {:.1} s whole, and {total:.1} s in {UNITS} units, a process each: {:.2}x. \
         The slowest unit takes {:.2}x the mean.",
        whole.cpu,
        total / whole.cpu,
        slowest * UNITS as f64 / worked
    );
}

/// Prints the estimated seconds of the whole count, their standard error, and the number of units sampled.
fn sample(n: usize) {
    let question = Question::new(n).unwrap();
    let is_over = AtomicBool::new(false);
    let stop = || is_over.load(Ordering::Relaxed);
    let pieces = Solver::new(&question).threads(1).stop_when(&stop).pieces().unwrap();
    // Long enough to share work between neighbours where they do, and short enough to sample many.
    let length = if n <= 23 { 1 << (25 - n) } else { 4 };
    let (mut random, mut times) = (rand_pcg::Pcg64Mcg::seed_from_u64(n as u64), Vec::<f64>::new());
    let starts: Vec<u64> = (0..100_000).map(|_| random.random_range(0..pieces.len() - length)).collect();
    let started = Instant::now();
    // One run for all the samples keeps its buffers, as a real unit does.
    let (mut last, mut done) = (started, 0);
    pieces.run(starts.iter().map(|&start| start..start + length), |range, _| {
        done += range.end - range.start;
        if done == length {
            times.push(last.elapsed().as_secs_f64());
            (last, done) = (Instant::now(), 0);
            is_over.store(started.elapsed().as_secs_f64() > SECONDS_OF_SAMPLES, Ordering::Relaxed);
        }
    });
    let (count, scale) = (times.len() as f64, pieces.len() as f64 / length as f64);
    let mean = times.iter().sum::<f64>() / count;
    let variance = times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0);
    println!("{} {} {count}", mean * scale, (variance / count).sqrt() * scale);
}

fn estimates(folder: &Path) {
    let estimate = |n: usize| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let run = try_run(command.args(["sample", &n.to_string()]), Stdio::piped()).unwrap();
        let numbers: Vec<f64> = run.output.split_whitespace().map(|number| number.parse().unwrap()).collect();
        // The samples are timed by the clock, which also runs while others have the processor.
        let (seconds, error) = (numbers[0] * run.cpu / run.wall, 100.0 * numbers[1] / numbers[0]);
        println!("| {n} | {:.3} | {error:.0}% | {} | {:.0} |", seconds / 3600.0, numbers[2], run.megabytes);
        seconds
    };
    println!("| n | Core-hours | Standard error | Units sampled | MB a thread |\n|--:|--:|--:|--:|--:|");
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
