//! Starts a solver, holds it to its limits, and leaves none of its processes behind.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use csp_files::{Disk, uncompressed_name};
use csp_lab::{Ending, Measured};
use csp_problem::Goal;
use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use tempfile::TempDir;

use super::transcript::{LONGEST_SOLUTION, Transcript};
use super::{Outside, family, judge};
use crate::experiment::Trial;
use crate::{Error, Job, Text};

/// How long a solver has to print its best solution, once it is told to stop.
const GRACE: Duration = Duration::from_secs(1);
/// The processes are looked at this often at first, and less often as the run goes on.
const POLLS: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(100));
/// The bytes that are kept from the end of standard error.
const LAST_WORDS: usize = 600;
const LARGEST_FILE: u64 = 512;

/// The folder with the unpacked copy of the problem. It is locked while the solver is being started.
static SCRATCH: Mutex<Option<TempDir>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends any solver, and this process.
pub(in crate::experiment) fn abandon() -> ! {
    let mut scratch = lock(&SCRATCH);
    family::end();
    scratch.take();
    std::process::exit(1)
}

/// How the solver's processes came to their end.
pub(super) struct End {
    /// The limit that stopped them, if one did.
    pub(super) limit: Option<Ending>,
    /// That of the first process, if it ended by itself.
    pub(super) status: Option<ExitStatus>,
    pub(super) seconds: f64,
    pub(super) last_words: String,
}

/// Runs the solver, and judges its answer. A rehearsal only looks for the program.
pub(in crate::experiment) fn perform(
    outside: &Outside,
    trial: &Trial,
    job: &Job,
    is_rehearsal: bool,
) -> Result<Measured, Error> {
    let (checker, program) = (job.checker()?, find_program(outside)?);
    let mut measured = if is_rehearsal {
        Measured::default()
    } else {
        let (transcript, end) = watch(start(outside, &program, trial)?, trial, checker.goal() == Goal::First);
        lock(&SCRATCH).take();
        judge::judge(&checker, transcript, &end, trial.time_limit)
    };
    (measured.engine, measured.is_drawn) = (outside.words[0].clone(), job.is_drawn());
    let has_place = |name: &str| outside.words.iter().any(|word| word.contains(name));
    if !["{file}", "{stem}", "{name}"].into_iter().any(has_place) {
        measured
            .warnings
            .push(format!("the command {} is not given the problem; add \"{{file}}\"", outside.words[0]));
    }
    if trial.setup.as_ref().is_some_and(|setup| setup.node_limit.is_some()) && !has_place("{nodes}") {
        measured
            .warnings
            .push(format!("the command {} has no node limit; give it \"{{nodes}}\"", outside.words[0]));
    }
    Ok(measured)
}

fn find_program(outside: &Outside) -> Result<PathBuf, Error> {
    let name = outside.fill(&outside.words[0], &outside.file);
    let folders: Vec<PathBuf> = match name.contains('/') {
        true => vec![PathBuf::new()],
        false => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect(),
    };
    let runs = |path: &PathBuf| {
        path.metadata().is_ok_and(|facts| facts.is_file() && facts.permissions().mode() & 0o111 != 0)
    };
    folders.iter().map(|folder| outside.folder.join(folder).join(&name)).find(runs).ok_or_else(|| {
        Error::input(format!("there is no program {name:?} to run"))
            .hint("the first word of a command is a name on the PATH, or a path from the experiment's file")
    })
}

fn start(outside: &Outside, program: &Path, trial: &Trial) -> Result<Child, Error> {
    let cant_start = |error| Error::failure(format!("can't start {}: {error}", program.display()));
    let (mut scratch, mut file) = (lock(&SCRATCH), outside.file.clone());
    let plain = uncompressed_name(file.as_ref());
    // Few solvers read every kind of compressed file.
    if plain != Path::new(&file) && outside.words.iter().any(|word| word.contains("{file}")) {
        let text = Text::read(&Disk, &outside.folder.join(&file), LARGEST_FILE)?;
        let copy = scratch
            .insert(tempfile::tempdir().map_err(cant_start)?)
            .path()
            .join(plain.file_name().unwrap_or_default());
        std::fs::write(&copy, &*text).map_err(cant_start)?;
        file = copy.to_string_lossy().into_owned();
    }
    family::adopt_orphans().map_err(cant_start)?;
    let mut command = Command::new(program);
    command
        .args(outside.words[1..].iter().map(|word| outside.fill(word, &file)))
        .current_dir(&outside.folder);
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = child.inspect_err(|_| _ = scratch.take()).map_err(cant_start)?;
    // Should csp's own processes all be killed, the kernel still ends a solver that keeps working.
    let most = trial.time_limit.map(|limit| (2.0 * limit) as u64 + 60);
    _ = prlimit(Some(Pid::from_child(&child)), Resource::Cpu, Rlimit { current: most, maximum: most });
    Ok(child)
}

/// Reads standard output to its end, and rings at the first solution and at the end.
fn listen(output: impl Read, heard: &Mutex<(Transcript, f64)>, bell: &Sender<()>) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while output
        .by_ref()
        .take(LONGEST_SOLUTION as u64)
        .read_until(b'\n', &mut line)
        .is_ok_and(|length| length > 0)
    {
        let (transcript, seconds) = &mut *lock(heard);
        let had_none = transcript.count == 0;
        // The clock was last read a moment ago.
        transcript.hear(&String::from_utf8_lossy(&line), *seconds + family::tick());
        if had_none && transcript.count > 0 {
            _ = bell.send(());
        }
        line.clear();
    }
    _ = bell.send(());
}

fn last_words(errors: impl Read) -> String {
    let mut kept = VecDeque::new();
    for byte in BufReader::new(errors).bytes().map_while(Result::ok) {
        kept.push_back(byte);
        kept.drain(..kept.len().saturating_sub(LAST_WORDS));
    }
    String::from_utf8_lossy(kept.make_contiguous()).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Waits until the solver ends, or reaches a limit, or has given the one solution that `is_one_enough`.
fn watch(mut child: Child, trial: &Trial, is_one_enough: bool) -> (Transcript, End) {
    let (leader, started, heard) =
        (Pid::from_child(&child), Instant::now(), Mutex::<(Transcript, f64)>::default());
    let (output, errors, (bell, rung)) = (child.stdout.take(), child.stderr.take(), channel());
    let end = std::thread::scope(|scope| {
        scope.spawn(|| output.map(|output| listen(output, &heard, &bell)));
        let said = scope.spawn(|| errors.map(last_words));
        // When it was told to stop, and its CPU seconds then.
        let (mut limit, mut stopped) = (None, None::<(Instant, f64)>);
        let status = loop {
            _ = rung.recv_timeout((started.elapsed() / 50).clamp(POLLS.0, POLLS.1));
            let (status, (seconds, bytes)) = (family::reap(leader), family::usage());
            let (transcript, clock) = &mut *lock(&heard);
            *clock = clock.max(seconds);
            match stopped {
                None if status.is_some() => break status,
                // A script may end at once, while the solver that it started still prints.
                Some((since, _)) if since.elapsed() > GRACE || family::is_gone() => break None,
                Some(_) => continue,
                None => {}
            }
            let is_answered = is_one_enough && transcript.count > 0;
            if trial.memory_limit.is_some_and(|most| bytes > most) && !is_answered {
                (limit, transcript.is_late) = (Some(Ending::OutOfMemory), true);
                break None;
            } else if is_answered
                || trial.time_limit.is_some_and(|most| clock.max(started.elapsed().as_secs_f64()) >= most)
            {
                (limit, transcript.is_late) = ((!is_answered).then_some(Ending::Timeout), true);
                stopped = Some((Instant::now(), *clock));
                family::signal(Signal::TERM);
            }
        };
        family::end();
        // The total is exact only now. What the solver used after it was told to stop does not count.
        let total = family::usage().0;
        let seconds = stopped.map_or(total, |(_, then)| total.min(then + 2.0 * family::tick()));
        End { limit, status, seconds, last_words: said.join().ok().flatten().unwrap_or_default() }
    });
    (heard.into_inner().unwrap_or_else(PoisonError::into_inner).0, end)
}
