//! `fzn-csp`: the FlatZinc solver. Its standard flags set the keys of a job, whose events it prints in the standard way.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use csp_core::{Model, Verdict};
use csp_files::{Event, FlatProblem, Question, Request};
use csp_problem::Goal;

use crate::process::{Console, Watchdog, exit_status, signals, supervise, with_console, with_standard_input};
use crate::{Control, Document, Error, Job, Registry, Report};

/// Solves a FlatZinc file
#[derive(Parser)]
#[command(
    name = "fzn-csp",
    version,
    args_override_self = true,
    after_help = "Example:\n  fzn-csp -f -s -t 10000 model.fzn"
)]
struct Flags {
    /// Print every solution; when optimising, every improvement
    #[arg(short, long)]
    all_solutions: bool,
    /// Unless optimising, stop after this many solutions; 0 is all
    #[arg(short, long, value_name = "COUNT")]
    num_solutions: Option<u64>,
    /// When optimising, print every improvement
    #[arg(short, long)]
    intermediate: bool,
    /// Treat the search annotations as advice, and use learning where it helps
    #[arg(short, long)]
    free_search: bool,
    /// Print statistics
    #[arg(short, long)]
    statistics: bool,
    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,
    /// The number of threads; 0 is all cores
    #[arg(short, long, value_name = "THREADS", default_value_t = 1)]
    parallel: usize,
    /// The seed of every random choice
    #[arg(short, long, value_name = "SEED", default_value_t = 0, allow_negative_numbers = true)]
    random_seed: i128,
    /// Stop after this many milliseconds; 0 is no limit
    #[arg(short, long, value_name = "MILLISECONDS", default_value_t = 0)]
    time_limit: u64,
    /// The file, as text or JSON; `-` is standard input
    file: PathBuf,
}

/// Runs the `fzn-csp` command on the process's arguments.
pub fn flatzinc_main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// Returns the exit status.
pub(super) fn run(arguments: impl Iterator<Item = std::ffi::OsString>) -> u8 {
    exit_status(
        Flags::parse_from(arguments).run(&with_standard_input(&Registry::standard()), &Control::new()),
    )
}

impl Flags {
    fn time_limit(&self) -> Option<Duration> {
        NonZeroU64::new(self.time_limit).map(|limit| Duration::from_millis(limit.get()))
    }

    /// The problem file that the flags stand for.
    fn document(&self, registry: &Registry) -> Result<Document, Error> {
        let mut document = registry.open_puzzle(&self.file, "flatzinc")?;
        let wanted = self.num_solutions.unwrap_or((!self.all_solutions).into());
        let threads = if self.parallel == 0 { csp_threads::cores() } else { self.parallel };
        // TOML has no larger numbers.
        let (limit, seed) = (wanted.min(i64::MAX as u64), self.random_seed as u64 & i64::MAX as u64);
        let keys = [
            ("-n", "search.goal", &Some(if wanted == 1 { "first" } else { "all" }.to_owned())),
            ("-n", "search.limit", &(wanted > 1).then(|| limit.to_string())),
            ("-f", "search.method", &self.free_search.then(|| "free".to_owned())),
            ("-p", "search.threads", &Some(threads.to_string())),
            ("-r", "search.seed", &Some(seed.to_string())),
            ("-t", "search.time_limit", &self.time_limit().map(|limit| format!("{}ms", limit.as_millis()))),
        ];
        super::flags::set_flags(&mut document, &keys).map(|()| document)
    }

    fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        signals::catch(control)?;
        // A limit or a signal is no error here: MiniZinc reads the outcome from the output.
        let watchdog = Watchdog { status: |_| 0, ..Watchdog::new(control, self.time_limit()) };
        let give_up = |_| Some(Console.write_all(b"=====UNKNOWN=====\n").map(|()| 0).map_err(Error::from));
        let job = watchdog.watch(give_up, || Job::new(registry, self.document(registry)?))?;
        // Freeing a large model takes longer than the system takes to drop it whole.
        let (job, reading) = (std::mem::ManuallyDrop::new(job), control.elapsed());
        let FlatProblem { flat, .. } =
            job.puzzle(0).ok_or_else(|| Error::failure("the file was not read as FlatZinc"))?;
        job.warnings().iter().for_each(|warning| Console.warn(warning));
        if self.verbose {
            Console.tell(format_args!("read {:?} in {reading:.2?}", flat.model));
        }
        let prints_improvements =
            flat.model.objective().is_some() && (self.all_solutions || self.intermediate);
        let mut text = Vec::new();
        let sink = |_, event: Event| {
            if self.verbose {
                Console.log(&event);
            }
            // One write for each event, so that a reader never sees half of a solution.
            text.clear();
            match event {
                Event::Improvement(solution, _) if prints_improvements => {
                    flat.write_values(solution.own_values(), &mut text)?
                }
                Event::Solution(solution) if !prints_improvements => {
                    flat.write_values(solution.own_values(), &mut text)?
                }
                Event::Finished(report) => {
                    report
                        .doubt
                        .iter()
                        .for_each(|cause| Console.warn(format_args!("nothing is proved: {cause}")));
                    text.extend_from_slice(status_line(&report).as_bytes());
                    if self.statistics {
                        write_statistics(&flat.model, &report, reading, &mut text)?;
                    }
                }
                _ => {}
            }
            Ok(Console.write_all(&text)?)
        };
        let request = Request { question: Question::OptimizeOrSolve, layout: None };
        with_console(control, |_| supervise(&job, &request, watchdog, sink))
    }
}

/// The line that says how the search ended, if one is due.
fn status_line(report: &Report) -> &'static str {
    match report.status {
        Verdict::Unsatisfiable => "=====UNSATISFIABLE=====\n",
        Verdict::Unknown => "=====UNKNOWN=====\n",
        _ if report.complete => "==========\n",
        _ => "",
    }
}

/// Writes the `%%%mzn-stat` lines of a search of `model`, which took `reading` to load.
fn write_statistics(
    model: &Model,
    report: &Report,
    reading: Duration,
    out: &mut impl Write,
) -> io::Result<()> {
    let stats = &report.stats;
    let booleans = model.vars().filter(|&x| model.bounds(x) == (0..=1)).count() as u64;
    let counts = [
        ("variables", model.vars().len() as u64),
        ("intVariables", model.vars().len() as u64 - booleans),
        ("boolVariables", booleans),
        ("propagators", stats.propagators),
        ("propagations", stats.propagations),
        ("solutions", stats.solutions),
        ("nodes", stats.nodes),
        ("failures", stats.failures),
        ("restarts", stats.restarts),
        ("nogoods", stats.nogoods),
        ("peakDepth", stats.profile.len().saturating_sub(1) as u64),
        ("work", stats.work),
    ];
    for (name, count) in counts {
        writeln!(out, "%%%mzn-stat: {name}={count}")?;
    }
    for (name, value) in ["objective", "objectiveBound"].into_iter().zip(report.standing().shown()) {
        if let (Goal::Best, Some(value)) = (report.goal, value) {
            writeln!(out, "%%%mzn-stat: {name}={value}")?;
        }
    }
    for (name, time) in [("initTime", reading), ("solveTime", stats.elapsed)] {
        writeln!(out, "%%%mzn-stat: {name}={:.6}", time.as_secs_f64())?;
    }
    writeln!(out, "%%%mzn-stat-end")
}
