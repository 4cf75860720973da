//! How csp behaves at its limits: `cargo bench --bench limits [PART]`.
//!
//! The parts are `chain` and `rows` (cost against size), `refusal` (just past each limit) and `stop` (how long after a time limit
//! or Ctrl-C the process has ended).

#[path = "../tests/cli/limits/cases.rs"]
mod cases;
mod measure;

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use measure::Run;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 2] = [100_000, 1_000_000];
/// When the runs are stopped, in milliseconds. Between them, these land in reading, building and searching.
const MOMENTS: [u64; 3] = [200, 1000, 2500];

/// Each neighbour's relation: its name, the greatest value, the rule, and the start and end of the FlatZinc call.
const LINKS: [(&str, usize, &str, &str, &str); 3] = [
    ("less", 2_000_000, "x[i] < x[i+1]", "int_lt(", ")"),
    ("differ", 2, "x[i] != x[i+1]", "int_ne(", ")"),
    ("sum", 9, "x[i] + 2*x[i+1] >= 7", "int_lin_le([-1,-2],[", "],-7)"),
];

/// Writes `NAME-SIZE.toml` and `NAME-SIZE.fzn`, piece by piece: a child's peak memory starts from its parent's.
fn write_chains(folder: &Path) -> io::Result<()> {
    for ((name, max, rule, start, end), n) in LINKS.into_iter().flat_map(|link| SIZES.map(|n| (link, n))) {
        let rules = format!("kind = 'model'\nconstraints = ['all([{rule} for i in 0..{n}-2])']");
        let model = format!("[problem]\n{rules}\n[variables]\nx = {{ shape = {n}, domain = '0..{max}' }}");
        fs::write(folder.join(format!("{name}-{n}.toml")), model)?;
        let mut flat = BufWriter::new(File::create(folder.join(format!("{name}-{n}.fzn")))?);
        (0..n).try_for_each(|at| writeln!(flat, "var 0..{max}: x{at} :: output_var;"))?;
        (1..n).try_for_each(|at| writeln!(flat, "constraint {start}x{},x{at}{end};", at - 1))?;
        writeln!(flat, "solve satisfy;")?;
        flat.flush()?;
    }
    Ok(())
}

/// `line` starts with the program.
fn command(folder: &Path, line: &str) -> Command {
    let mut command = match line.starts_with("fzn-csp") {
        true => Command::new(env!("CARGO_BIN_EXE_fzn-csp")),
        false => Command::new(env!("CARGO_BIN_EXE_csp")),
    };
    command.args(line.split(' ').skip(1)).current_dir(folder);
    command
}

fn chain(folder: &Path) -> Result<()> {
    println!("\n{:<28} {:>8} {:>8} {:>6} {:>6}", "chain, CPU seconds", "100,000", "million", "ratio", "MB");
    for (name, ..) in LINKS {
        for (program, ending) in [("csp solve", "toml"), ("csp solve", "fzn"), ("fzn-csp", "fzn")] {
            let run = |n: usize| {
                let line = format!("{program} {name}-{n}.{ending}");
                measure::try_run(&mut command(folder, &line), Stdio::null()).ok_or(format!("{line} failed"))
            };
            let (small, Run { cpu, megabytes, .. }) = (run(SIZES[0])?.cpu, run(SIZES[1])?);
            let label = format!("{program} {name}.{ending}");
            println!("{label:<28} {small:>8.3} {cpu:>8.3} {:>6.1} {megabytes:>6.0}", cpu / small);
        }
    }
    Ok(())
}

/// Rows of four whole numbers and a price, as a sheet and as a parameter.
fn rows(folder: &Path) -> Result<()> {
    println!("\n{:<28} {:>8} {:>8} {:>6} {:>12}", "rows", "file, MB", "CPU, s", "MB", "of the file");
    let model = "[problem]\nkind = 'model'\noutput = ['len(t)']\n";
    fs::write(folder.join("sheet.toml"), format!("{model}[data]\nt = 'rows.csv'"))?;
    let list = format!("{model}[parameters]\nt = [");
    for (name, problem, [head, start, separator, end, foot]) in [
        ("rows.csv", "sheet.toml", ["a,b,c,d,price", "", ",", "", ""]),
        ("rows.toml", "rows.toml", [&list, "[", ", ", "],", "]"]),
    ] {
        for n in SIZES {
            let mut file = BufWriter::new(File::create(folder.join(name))?);
            writeln!(file, "{head}")?;
            for row in 0..n {
                let cells = [7, 11, 13, 17, 19].map(|step| (row * step % 1000).to_string());
                writeln!(file, "{start}{}.{:02}{end}", cells.join(separator), row % 100)?;
            }
            writeln!(file, "{foot}")?;
            let size = file.into_inner()?.metadata()?.len() as f64 / f64::from(1 << 20);
            let run = measure::try_run(&mut command(folder, &format!("csp solve {problem}")), Stdio::null());
            let (Run { cpu, megabytes, .. }, label) =
                (run.ok_or("the rows were not read")?, format!("{n} in {name}"));
            println!("{label:<28} {size:>8.1} {cpu:>8.3} {megabytes:>6.0} {:>11.0}x", megabytes / size);
        }
    }
    Ok(())
}

fn refusal(folder: &Path) -> Result<()> {
    println!("\n{:<28} {:>8} {:>6}", "refusal", "seconds", "MB");
    for case in cases::write_all(folder) {
        let (start, mut command) = (Instant::now(), command(folder, &format!("csp {}", case.arguments)));
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let message = io::read_to_string(child.stderr.take().ok_or("no pipe")?)?;
        let run = measure::finish(child, start).ok_or("csp can't be waited for")?;
        assert!(message.contains(case.words), "{}: {message}", case.limit);
        println!("{:<28} {:>8.3} {:>6.0}", case.limit, run.wall, run.megabytes);
    }
    Ok(())
}

/// The seconds from `moment` to the end of a run that is stopped then; 0 if it ended sooner.
fn delay(folder: &Path, line: &str, moment: u64, by_signal: bool) -> Result<f64> {
    let line = match (by_signal, line.starts_with("fzn-csp")) {
        (true, _) => line.to_owned(),
        (false, true) => format!("{line} -t {moment}"),
        (false, false) => format!("{line} --time-limit {moment}ms"),
    };
    let (start, moment) = (Instant::now(), Duration::from_millis(moment));
    let child = command(folder, &line).stdout(Stdio::null()).spawn()?;
    if by_signal {
        std::thread::sleep(moment);
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status()?;
    }
    let run = measure::finish(child, start).ok_or("csp can't be waited for")?;
    Ok((run.wall - moment.as_secs_f64()).max(0.0))
}

fn stop(folder: &Path) -> Result<()> {
    println!("\n{:<48} {:>10} {:>8}", "longest delay, seconds", "time limit", "Ctrl-C");
    for (name, rule) in [
        ("circuit", "circuit(x)"),
        ("cumulative", "cumulative(x, [2 for i in x], [1 for i in x], 3)"),
        ("disjunctive", "disjunctive(x, [1 for i in x])"),
    ] {
        let variables = "[variables]\nx = { shape = 30000, domain = '0..29999' }";
        fs::write(
            folder.join(format!("{name}.toml")),
            format!("[problem]\nkind = 'model'\nconstraints = ['{rule}']\n{variables}"),
        )?;
    }
    for line in [
        "csp solve circuit.toml",
        "csp solve cumulative.toml",
        "csp solve disjunctive.toml",
        "csp solve sum-1000000.toml --count",
        "csp solve sum-1000000.fzn --count",
        "fzn-csp sum-1000000.fzn -a",
    ] {
        let longest = |by_signal| {
            let longer = |longest: f64, &moment| Ok(longest.max(delay(folder, line, moment, by_signal)?));
            MOMENTS.iter().try_fold(0.0, longer) as Result<f64>
        };
        println!("{line:<48} {:>10.3} {:>8.3}", longest(false)?, longest(true)?);
    }
    Ok(())
}

fn main() -> Result<()> {
    let part = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let folder = tempfile::tempdir()?;
    write_chains(folder.path())?;
    for (name, measure) in
        [("chain", chain as fn(&Path) -> Result<()>), ("rows", rows), ("stop", stop), ("refusal", refusal)]
    {
        if part.as_deref().is_none_or(|part| part == name) {
            measure(folder.path())?;
        }
    }
    Ok(())
}
