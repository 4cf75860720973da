//! One run, in a process of its own, so that nothing it does can harm the others.
//!
//! The child is this same program, so it knows the user's own heuristics. It reads a request as a line of JSON,
//! answers with another, and ends as soon as its standard input closes.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use csp_core::{Stop, Verdict};
use csp_files::{Event, Question, Request, Standing};
use csp_lab::{Ending, Measured, Moment, keep_sparse};
use csp_problem::Goal;

use super::clock::cpu_seconds;
use super::{Trial, outside};
use crate::process::{Console, Watchdog, meanwhile, supervise};
use crate::{Control, Error, Job, Registry, Report};

/// How long a run may overstay its time limit, in seconds, before it is ended by force.
const GRACE: f64 = 2.0;
/// The status of a rehearsal whose settings can't run together.
pub(super) const CLASH: &str = "clash";
const MOST_WARNINGS: usize = 10;
const LONGEST_MESSAGE: usize = 2000;

pub(crate) struct Launcher<'a> {
    program: PathBuf,
    folder: &'a Path,
    /// How many runs go at a time, if the user has said.
    pub(super) threads: Option<NonZeroUsize>,
    pub(super) control: &'a Control,
}

impl<'a> Launcher<'a> {
    pub(crate) fn new(
        folder: &'a Path,
        threads: Option<NonZeroUsize>,
        control: &'a Control,
    ) -> Result<Self, Error> {
        Ok(Self { program: crate::process::program().map_err(cant_start)?, folder, threads, control })
    }

    /// The result of `trial`, unless the experiment was cancelled. A rehearsal only states the problem and checks
    /// the settings.
    pub(super) fn run(&self, trial: &Trial, is_rehearsal: bool) -> Result<Option<Measured>, Error> {
        let (mut command, started) = (Command::new(&self.program), Instant::now());
        command.arg("experiment-run").current_dir(self.folder).env("RUST_BACKTRACE", "0");
        // Ctrl-C is for the parent alone; else it would look like a crash.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let pipes = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pipes.spawn().map_err(cant_start)?;
        let (mut leash, (sender, ended)) = (child.stdin.take(), channel());
        let request = serde_json::to_string(&(trial, is_rehearsal)).map_err(Error::failure)? + "\n";
        // A child that is already dead is dealt with below.
        leash.iter_mut().for_each(|pipe| _ = pipe.write_all(request.as_bytes()));
        #[cfg(unix)]
        let group = rustix::process::Pid::from_child(&child);
        std::thread::spawn(move || sender.send(child.wait_with_output()));
        // The child holds an outside solver to its limit, and then needs time to check the answer.
        let limit = trial.time_limit.filter(|_| trial.outside.is_none());
        let is_overdue = || limit.is_some_and(|limit| started.elapsed().as_secs_f64() > limit + GRACE);
        let output = loop {
            match ended.recv_timeout(Duration::from_millis(50)) {
                Ok(output) => break output.map_err(cant_start)?,
                Err(RecvTimeoutError::Timeout) if self.control.is_cancelled() || is_overdue() => leash = None,
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(Error::failure(error)),
            }
        };
        #[cfg(unix)]
        if trial.outside.is_some() && output.status.code().is_none() {
            // The child was killed before it could end its solver.
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        // A heuristic of the user's own may have printed too.
        let answer: Option<Measured> = String::from_utf8_lossy(&output.stdout)
            .lines()
            .last()
            .and_then(|line| serde_json::from_str(line).ok());
        let seconds = started.elapsed().as_secs_f64();
        let found = post_mortem(&output, seconds);
        if answer.is_none() && found.was_killed() && !self.control.is_cancelled() {
            // A scheduler ends each process of a job in turn. If this one is next, the run did not crash.
            std::thread::sleep(Duration::from_secs(1));
        }
        Ok(match answer {
            Some(answer) => Some(answer),
            None if self.control.is_cancelled() => None,
            None if leash.is_none() => {
                Some(Measured::failed(Ending::Timeout, seconds, "it did not stop at its time limit"))
            }
            None => Some(found),
        })
    }
}

fn cant_start(error: io::Error) -> Error {
    Error::failure(format!("can't start a run: {error}"))
}

fn post_mortem(output: &Output, seconds: f64) -> Measured {
    let said = String::from_utf8_lossy(&output.stderr);
    let words: Vec<&str> =
        said.lines().filter(|line| !line.is_empty() && !line.starts_with("note: ")).collect();
    let last_words = words[words.len().saturating_sub(3)..].join(" ");
    let message: String = format!("{} {last_words}", output.status).chars().take(LONGEST_MESSAGE).collect();
    let ending = if said.contains("memory allocation of") { Ending::OutOfMemory } else { Ending::Crashed };
    let is_killed = message.contains("SIGKILL");
    Measured::failed(
        ending,
        seconds,
        if is_killed { "killed, perhaps for want of memory" } else { message.trim() },
    )
}

/// The child's side.
pub(crate) fn serve(registry: &Registry) -> Result<u8, Error> {
    let mut request = String::new();
    io::stdin().read_line(&mut request)?;
    let (trial, is_rehearsal): (Trial, bool) = serde_json::from_str(&request).map_err(Error::input)?;
    let is_outside = trial.outside.is_some();
    std::thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        if is_outside { outside::abandon() } else { std::process::exit(1) }
    });
    trial.memory_limit.filter(|_| !is_outside).map_or(Ok(()), limit_memory)?;
    let control = Control::new();
    let job = trial.document(registry, Path::new("")).and_then(|document| Job::new(registry, document));
    let ran = job.and_then(|job| match &trial.outside {
        Some(solver) => answer(&outside::perform(solver, &trial, &job, is_rehearsal)?),
        None => perform(&job, &trial, is_rehearsal, &control),
    });
    if let Err(error) = ran {
        let message = match is_rehearsal {
            true => error.to_string(),
            false if error.is_clash() => error.message().to_owned(),
            false => error.brief(),
        };
        let mut failed = Measured::failed(Ending::Error, control.elapsed().as_secs_f64(), &message);
        if is_rehearsal && error.is_clash() {
            failed.status = CLASH.to_owned();
        }
        answer(&failed)?;
    }
    Ok(0)
}

/// Runs `job`, and answers after its last puzzle.
fn perform(job: &Job, trial: &Trial, is_rehearsal: bool, control: &Control) -> Result<(), Error> {
    let cpu = || trial.is_cpu_timed().then(|| cpu_seconds(false)).flatten();
    let now = || cpu().unwrap_or_else(|| control.elapsed().as_secs_f64());
    let (mut reports, mut progress) = (Vec::new(), Vec::<Moment>::new());
    let mut sink = |_, event: Event| {
        let standing = match &event {
            Event::Improvement(_, standing) | Event::Bound(standing) => *standing,
            Event::Finished(report) => report.standing(),
            _ => return Ok(()),
        };
        if job.puzzle_count() == 1 {
            note(&mut progress, &standing, now());
        }
        let Event::Finished(report) = event else { return Ok(()) };
        reports.push(*report);
        if reports.len() < job.puzzle_count() {
            return Ok(());
        }
        let mut measured = measure(job, &reports)?;
        // The search's own clock starts once the problem has been read.
        let unclocked = if cpu().is_some() { 0.0 } else { (now() - measured.seconds).max(0.0) };
        measured.seconds = cpu().unwrap_or(measured.seconds);
        let on_its_clock = |moment: &Moment| Moment {
            seconds: (moment.seconds - unclocked).clamp(0.0, measured.seconds),
            ..*moment
        };
        measured.progress = progress.iter().map(on_its_clock).collect();
        answer(&measured)
    };
    let question = if is_rehearsal { Question::Rehearse } else { Question::Solve };
    let request = Request { question, layout: Some(job.layout()) };
    if job.puzzle_count() == 0 {
        Err(Error::input("the file holds no puzzle"))
    } else if is_rehearsal {
        control.cancel();
        job.run(&request, control, &mut sink)
    } else {
        // Several threads use up their CPU time before the clock does.
        let hold_to_limit = || {
            if cpu().zip(trial.time_limit).is_some_and(|(used, limit)| used >= limit) {
                control.cancel();
            }
        };
        let run = || supervise(job, &request, Watchdog::new(control, job.time_limit()), sink).map(drop);
        if trial.threads() > 1 { meanwhile(Duration::from_millis(10), hold_to_limit, run) } else { run() }
    }
}

/// Adds `standing` to `progress`, if it is news.
fn note(progress: &mut Vec<Moment>, standing: &Standing, seconds: f64) {
    let [objective, bound] = standing.shown().map(|value| value.map(|value| value.to_f64()));
    if progress.last().map_or((None, None), |last| (last.objective, last.bound)) != (objective, bound) {
        keep_sparse(progress, Moment { seconds, objective, bound }, |moment| moment.seconds);
    }
}

pub(super) fn goal_name(goal: Goal) -> String {
    if goal == Goal::AllBest { "all-best".to_owned() } else { format!("{goal:?}").to_lowercase() }
}

fn answer(measured: &Measured) -> Result<(), Error> {
    writeln!(Console, "\n{}", serde_json::to_string(measured).map_err(Error::failure)?)?;
    Ok(Console.flush()?)
}

#[cfg(unix)]
fn limit_memory(bytes: u64) -> Result<(), Error> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let lower = |resource, bytes: u64| {
        let maximum = getrlimit(resource).maximum;
        setrlimit(resource, Rlimit { current: Some(bytes.min(maximum.unwrap_or(u64::MAX))), maximum })
    };
    let lowered = lower(Resource::Core, 0).and_then(|()| lower(Resource::Data, bytes));
    lowered.map_err(|error| Error::failure(format!("can't limit memory: {error}")))
}

#[cfg(not(unix))]
fn limit_memory(_: u64) -> Result<(), Error> {
    Err(Error::input("memory_limit needs a Unix system"))
}

/// A file of many puzzles is one run: their numbers add up, and the least settled one gives the status.
fn measure(job: &Job, reports: &[Report]) -> Result<Measured, Error> {
    reports.iter().find_map(|report| report.error.clone()).map_or(Ok(()), Err)?;
    let order = [Verdict::Unknown, Verdict::Satisfiable, Verdict::Unsatisfiable, Verdict::Optimal];
    let weakest = order.iter().find_map(|&status| reports.iter().find(|report| report.status == status));
    let weakest = weakest.ok_or_else(|| Error::input("the file holds no puzzle"))?;
    let total = |counter: fn(&Report) -> u64| Some(reports.iter().map(counter).sum());
    let mut measured = Measured::default();
    measured.outcome = match reports.iter().find(|report| !report.is_answered()).map(|report| report.stop) {
        None => Ending::Solved,
        Some(Some(Stop::NodeLimit)) => Ending::NodeLimit,
        Some(Some(Stop::MemoryLimit)) => Ending::OutOfMemory,
        Some(_) => Ending::Timeout,
    };
    (measured.goal, measured.status, measured.engine) =
        (goal_name(weakest.goal), weakest.status.to_string(), weakest.engine.clone());
    measured.complete = reports.iter().all(|report| report.complete);
    measured.count = Some(reports.iter().map(|report| report.count).sum());
    measured.objective = reports.iter().try_fold(0i64, |sum, report| sum.checked_add(report.objective?));
    measured.bound = reports.iter().try_fold(0i64, |sum, report| sum.checked_add(report.bound?));
    let shown = |value: Option<i64>| {
        value
            .filter(|_| weakest.rank != csp_problem::Rank::default())
            .map(|value| weakest.rank.show(value).to_string())
    };
    (measured.first_goal, measured.first_bound) = (shown(measured.objective), shown(measured.bound));
    measured.is_maximized = weakest.is_maximized;
    measured.nodes = total(|report| report.stats.nodes);
    measured.failures = total(|report| report.stats.failures);
    measured.checks = total(|report| report.stats.checks);
    measured.propagations = total(|report| report.stats.propagations);
    measured.restarts = total(|report| report.stats.restarts);
    measured.seconds = reports.iter().map(|report| report.stats.elapsed.as_secs_f64()).sum();
    let of_results = reports.iter().flat_map(|report| report.warning.iter().chain(&report.doubt));
    let warnings: BTreeSet<&String> = job.warnings().iter().chain(of_results).collect();
    (measured.warnings, measured.is_drawn) =
        (warnings.into_iter().take(MOST_WARNINGS).cloned().collect(), job.is_drawn());
    Ok(measured)
}
