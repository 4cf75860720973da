//! N-Queens beside its peers, through the `csp` binary, as ratios of CPU time.
//!
//! `cargo bench --bench queens [-- SECTION...]`; the sections are `count`, `colors`, `threads`, `generic`, `list`, `huge`
//! and `instances`. It needs `cc` and `c++`; a section whose peer is missing says so and is skipped.

mod measure;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use measure::{Run, try_run};
use nqueens::Simd;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The fastest of up to five runs, as many as start within six seconds.
fn fastest(command: &mut Command, output: fn() -> Stdio) -> Run {
    let start = Instant::now();
    let runs = (0..5).take_while(|&run| run == 0 || start.elapsed().as_secs() < 6);
    let runs = runs.map(|_| try_run(command, output()).unwrap_or_else(|| panic!("{command:?} failed")));
    runs.min_by(|a, b| a.cpu.total_cmp(&b.cpu)).expect("one run")
}

fn csp(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_csp"));
    command.args(arguments.split(' '));
    command
}

fn peer(file: &str) -> PathBuf {
    Path::new(ROOT).join("benches/peers").join(file)
}

fn report(work: &str, ours: f64, theirs: f64, target: &str, megabytes: f64) {
    println!("| {work} | {ours:.3} | {theirs:.3} | {:.2}x | {target} | {megabytes:.0} |", theirs / ours);
}

/// Counts with three bitmasks, in C.
fn baseline(n: usize) -> Run {
    fastest(measure::queens_baseline().arg(n.to_string()), Stdio::piped)
}

fn count() {
    for (n, [scalar, avx2]) in [(16, ["12x", "50x"]), (17, ["25x", "100x"])] {
        let theirs = baseline(n);
        // With AVX-512, the colour counter runs as with AVX2.
        for simd in Simd::available().take(2) {
            let arguments =
                format!("queens {n} --count --threads 1 --format leetcode --set search.simd={simd}");
            let ours = fastest(&mut csp(&arguments), Stdio::piped);
            assert_eq!(ours.output.trim(), theirs.output.trim());
            let target = if simd == Simd::Scalar { scalar } else { avx2 };
            report(&format!("Count {n}, {simd}; baseline.c"), ours.cpu, theirs.cpu, target, ours.megabytes);
        }
    }
}

/// Beside a counter by square colour that picks out each half.
fn colors() {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("queens-yardstick");
    let mut compile = Command::new("c++");
    compile.args(["-O3", "-march=native", "-o"]).arg(&program).arg(peer("colour-yardstick.cpp"));
    if try_run(&mut compile, Stdio::inherit()).is_none() {
        return eprintln!("skipped the colour counter: needs c++ and AVX2");
    }
    for n in 18..=20 {
        let theirs = fastest(Command::new(&program).arg(n.to_string()), Stdio::piped);
        let ours =
            fastest(&mut csp(&format!("queens {n} --count --threads 1 --format leetcode")), Stdio::piped);
        assert!(theirs.output.contains(&format!("Q={} ", ours.output.trim())));
        report(
            &format!("Count {n}; colour-yardstick.cpp"),
            ours.cpu,
            theirs.cpu,
            "1.5x, 256 MB",
            ours.megabytes,
        );
    }
}

fn threads() {
    for simd in Simd::available().take(2) {
        let arguments = format!("queens 19 --count --format leetcode --set search.simd={simd} --threads");
        let [one, two] =
            [1, 2].map(|threads| fastest(&mut csp(&format!("{arguments} {threads}")), Stdio::piped));
        assert_eq!(one.output, two.output);
        let work = format!("Count 19, {simd}, two threads; one thread (wall time)");
        report(&work, two.wall, one.wall, "1.8x, 256 MB", two.megabytes);
    }
}

fn generic() {
    let mut gecode = Command::new("fzn-gecode");
    if try_run(gecode.arg("-a").arg(peer("gecode-13.fzn")), Stdio::null()).is_none() {
        return eprintln!("skipped the generic engine: needs fzn-gecode (Debian's flatzinc)");
    }
    let search = ["variable_order=dom", "value_order=min", "branching=binary", "propagation=value"];
    let search = search.map(|key| format!("--set search.{key}")).join(" ");
    // Gecode's model has no output variables, so it does the work of the first row.
    for (goal, work) in [("count", "all of 13"), ("all", "all of 13, printed")] {
        let mut command = csp(&format!("queens 13 --{goal} --threads 1 --format jsonl {search}"));
        let (ours, theirs) = (fastest(&mut command, Stdio::piped), fastest(&mut gecode, Stdio::piped));
        let boards = theirs.output.matches("----------").count();
        assert!(
            ours.output.lines().count() == boards || ours.output.contains(&format!("\"count\": {boards},"))
        );
        report(&format!("Generic engine, {work}; Gecode"), ours.cpu, theirs.cpu, "6x", ours.megabytes);
    }
}

fn list() {
    let theirs = baseline(15);
    for simd in Simd::available() {
        let arguments = format!("queens 15 --all --threads 1 --format leetcode --set search.simd={simd}");
        let ours = fastest(&mut csp(&arguments), Stdio::null);
        let work = format!("List 15 as leetcode, {simd}; baseline.c counting 15");
        report(&work, ours.cpu, theirs.cpu, "1x, 64 MB", ours.megabytes);
    }
}

fn huge() {
    let [million, ten, hundred] = [1, 10, 100].map(|millions| {
        fastest(&mut csp(&format!("queens {millions}000000 --threads 1 --format jsonl")), Stdio::null)
    });
    report(
        "One board of 10 million; baseline.c counting 16",
        ten.cpu,
        baseline(16).cpu,
        "3x, 160 MB",
        ten.megabytes,
    );
    report("One board of 1 million; of 10 million", million.cpu, ten.cpu, "about 10x", million.megabytes);
    report(
        "One board of 100 million; ten of 10 million",
        hundred.cpu,
        10.0 * ten.cpu,
        "about 1x",
        hundred.megabytes,
    );
}

/// CSPLib's blocked boards and excluded diagonals. CP-SAT takes about five minutes.
fn instances() {
    let folder = Path::new(ROOT).join("../shared/queens");
    let Ok(answers) = std::fs::read_to_string(folder.join("answers.tsv")) else {
        return eprintln!("skipped the instances: needs ../shared/queens");
    };
    let rows = answers.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let (files, statuses): (Vec<_>, Vec<_>) = rows.map(|row| (folder.join(row[0]), row[1])).unzip();
    let Some(cpsat) =
        try_run(Command::new("python3").arg(peer("queens_cpsat.py")).args(&files), Stdio::piped())
    else {
        return eprintln!("skipped the instances: needs python3 with ortools");
    };
    assert_eq!(cpsat.output.lines().count(), files.len());
    let (mut ours, mut theirs, mut slowest, mut megabytes) = (0.0, 0.0, 0.0f64, 0.0f64);
    for ((file, status), line) in files.iter().zip(statuses).zip(cpsat.output.lines()) {
        let run =
            try_run(csp("solve --threads 1 --format json").arg(file), Stdio::piped()).expect("csp solves it");
        let [_, their_status, seconds] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        assert!(
            run.output.contains(&format!("\"{status}\"")) && their_status == status,
            "{}",
            file.display()
        );
        (ours, theirs) = (ours + run.cpu, theirs + seconds.parse::<f64>().expect("seconds"));
        (slowest, megabytes) = (slowest.max(run.cpu), megabytes.max(run.megabytes));
    }
    let work = format!("{} hard instances, the slowest {slowest:.2} s; CP-SAT", files.len());
    report(&work, ours, theirs, "10x, each 10 s", megabytes);
}

fn main() {
    let sections: [(&str, fn()); 7] = [
        ("count", count),
        ("colors", colors),
        ("threads", threads),
        ("list", list),
        ("huge", huge),
        ("instances", instances),
        // Last, because a child's peak memory is at least ours, and this one holds its output.
        ("generic", generic),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names = sections.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    println!("| Work; peer | csp, s | Peer, s | Ratio | Target | csp, MB |\n|---|--:|--:|--:|---|--:|");
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section();
        }
    }
}
