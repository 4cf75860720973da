//! `csp work`.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use csp_files::{Event, Keeper, Progress, Request, Saved};

use super::flags::{set_flags, set_keys};
use crate::checkpoint::Saver;
use crate::experiment::{Launcher, Trial};
use crate::process::{CUT_SHORT, Console, Watchdog, exit_status, signals, supervise, with_console};
use crate::stored::{Unread, probe};
use crate::units::{Folder, Numbers, Runs, Share, Shelf, Work};
use crate::{Control, Document, Error, Job, Registry};

/// How often to look whether other workers have finished their units, or died.
const PATIENCE: Duration = Duration::from_millis(200);
/// An experiment's unit is saved after each run, unless they come faster than this.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Args)]
pub(super) struct Command {
    /// A folder that `csp split` made
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Runs this unit, or a list such as 0-9,12 [default: all that are unfinished]
    #[arg(long, value_name = "I")]
    unit: Option<Numbers>,
    /// Uses this many threads; in an experiment, each does one run [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Saves a count and stops after this long, such as 90s or 2h
    #[arg(long, value_name = "DURATION")]
    time_limit: Option<String>,
    /// Sets a key of a count's search, such as search.checkpoint_every=5m
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    set: Vec<String>,
}

/// The count of `folder`, with the keys that `adjust` sets.
pub(super) fn open_count(
    registry: &Registry,
    folder: &Folder,
    adjust: impl FnOnce(&mut Document) -> Result<(), Error>,
) -> Result<Job, Error> {
    let mut document = Document::read(&folder.problem())?;
    adjust(&mut document)?;
    let (job, portable) = Job::portable(registry, document)?;
    match folder.work() {
        Work::Count { problem } if problem.matches(&portable.identity()?) => Ok(job),
        _ => Err(folder.altered(&folder.problem())),
    }
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        let folder = Folder::open(&self.folder)?;
        let todo = match &self.unit {
            Some(numbers) => Vec::from_iter(numbers.iter().collect::<BTreeSet<_>>()),
            None => folder.unfinished()?,
        };
        if let Some(unit) = todo.last().filter(|&&unit| unit >= folder.units()) {
            let last = folder.units() - 1;
            return Err(Error::input(format!("there is no unit {unit}: the units are 0 to {last}")));
        }
        let job = self.job(registry, &folder)?;
        signals::catch(control)?;
        // Among many units, the progress within one would only flicker.
        let inner = if todo.len() == 1 { control.clone() } else { control.unwatched() };
        let mut worker = Worker { folder: &folder, job, threads: self.threads, control: &inner };
        with_console(control, |_| self.run_units(&mut worker, todo, control)).map(signals::status_or)
    }

    fn run_units(&self, worker: &mut Worker, todo: Vec<usize>, control: &Control) -> Result<u8, Error> {
        let (total, mut status) = (todo.len(), 0);
        // Units that other workers hold go to the back, and are looked at again after a pause.
        let (mut todo, mut passed_over) = (VecDeque::from(todo), 0);
        while let Some(unit) = todo.pop_front() {
            // A unit that was asked for is run anyway: its holder may be on a node that has been given up.
            match worker.attempt(unit, self.unit.is_some())? {
                Attempt::Done => {}
                Attempt::Damaged(error) => status = exit_status(Err(error)),
                Attempt::Held => {
                    todo.push_back(unit);
                    passed_over += 1;
                }
                Attempt::Stopped => {
                    Console
                        .tell(format_args!("Stopped at unit {unit}; the same command goes on from there."));
                    return Ok(CUT_SHORT);
                }
            }
            let puzzles = Some((total - todo.len(), total));
            control.publish(Progress { puzzles, noun: Some("units"), ..Progress::default() });
            if !todo.is_empty() && passed_over >= todo.len() {
                passed_over = 0;
                std::thread::sleep(PATIENCE);
            }
        }
        Ok(status)
    }

    /// `None` for an experiment.
    fn job(&self, registry: &Registry, folder: &Folder) -> Result<Option<Job>, Error> {
        if let Work::Experiment { .. } = folder.work() {
            let refusal =
                Error::input("--time-limit and --set are for a count: an experiment's file sets its runs");
            return if self.time_limit.is_none() && self.set.is_empty() { Ok(None) } else { Err(refusal) };
        }
        let is_of_search = |setting: &&String| {
            let key = setting.split('=').next().unwrap_or_default().to_lowercase();
            key.strip_prefix("search.").is_some_and(|name| !["goal", "seed"].contains(&name.trim()))
        };
        if let Some(setting) = self.set.iter().find(|setting| !is_of_search(setting)) {
            return Err(Error::input(format!(
                "can't set {setting:?}: only the keys of [search] may change now, and not `goal` or `seed`"
            )));
        }
        let job = open_count(registry, folder, |document| {
            set_keys(document, &self.set)?;
            let threads = self.threads.map(|threads| threads.to_string());
            let limit = &self.time_limit;
            set_flags(
                document,
                &[("--threads", "search.threads", &threads), ("--time-limit", "search.time_limit", limit)],
            )
        });
        job.map(Some)
    }
}

/// What came of trying a unit.
enum Attempt {
    Done,
    /// Another worker is running it.
    Held,
    Damaged(Error),
    Stopped,
}

struct Worker<'a> {
    folder: &'a Folder,
    job: Option<Job>,
    threads: Option<NonZeroUsize>,
    control: &'a Control,
}

impl Worker<'_> {
    /// Runs `unit` from its checkpoint, unless it is done, or held by another worker and not `is_forced`.
    fn attempt(&mut self, unit: usize, is_forced: bool) -> Result<Attempt, Error> {
        let claim = self.folder.claim(unit);
        if self.folder.is_done(unit)? {
            return Ok(Attempt::Done);
        } else if self.control.reached(self.job.as_ref().and_then(Job::time_limit)).is_some() {
            return Ok(Attempt::Stopped);
        } else if claim.is_none() && !is_forced {
            return Ok(Attempt::Held);
        }
        let whole = match self.folder.share(unit) {
            Ok(share) => share,
            Err(damaged) => return Ok(Attempt::Damaged(damaged)),
        };
        let share = self.checkpoint(unit)?.unwrap_or(whole);
        if share.left() == 0 {
            return self.folder.save(unit, share).map(|()| Attempt::Done);
        }
        probe(&self.folder.prepared(Shelf::Results, unit)?)?;
        let is_done = match share {
            Share::Count(saved) => self.count(unit, saved)?,
            Share::Runs(runs) => self.experiment(unit, runs)?,
        };
        Ok(if is_done { Attempt::Done } else { Attempt::Stopped })
    }

    fn checkpoint(&self, unit: usize) -> Result<Option<Share>, Error> {
        let error = |unread: Unread| unread.error(&self.folder.file(Shelf::Checkpoints, unit));
        match self.folder.read(Shelf::Checkpoints, unit) {
            Ok(share) => return Ok(Some(share)),
            Err(Unread::Missing) => {}
            Err(newer @ Unread::Newer(_)) => return Err(error(newer)),
            Err(damaged) => Console.warn(format_args!("{}; unit {unit} starts over", error(damaged))),
        }
        Ok(None)
    }

    fn count(&mut self, unit: usize, saved: Saved) -> Result<bool, Error> {
        let (folder, file) = (self.folder, self.folder.file(Shelf::Units, unit));
        let job = self.job.as_mut().ok_or_else(|| folder.altered(&file))?;
        job.select(saved.puzzles());
        let keeper = Arc::new(Keeper::new(file.display(), saved));
        job.resume(keeper.clone());
        let saver = Saver::new(&keeper, |saved| folder.save(unit, Share::Count(saved)));
        // Even if this unit is done when the watchdog ends the process, others may be left.
        let status = |_| signals::status_or(CUT_SHORT);
        let watchdog =
            Watchdog { control: self.control, time_limit: job.time_limit(), save: &|| saver.save(), status };
        let warn = |_, event: Event| {
            if let Event::Finished(report) = event {
                report.warning.iter().for_each(|warning| Console.warn(warning));
            }
            Ok(())
        };
        saver.during(job.checkpoint_every(), || supervise(job, &Request::default(), watchdog, warn))?;
        Ok(keeper.saved().left() == 0)
    }

    fn experiment(&self, unit: usize, runs: Runs) -> Result<bool, Error> {
        runs.inputs.iter().try_for_each(|name| self.folder.check_input(name))?;
        let (input, mut records) = (self.folder.input(), HashMap::new());
        // A run that was killed stays to be done, until it has had its second try.
        let share = |records: &HashMap<usize, csp_lab::Record>, has_retried: bool| {
            let mut now = Runs { left: Vec::new(), ..runs.clone() };
            for (at, (place, trial)) in runs.left.iter().enumerate() {
                match records.get(&at).filter(|record| has_retried || !record.result.was_killed()) {
                    Some(record) => now.done.push((*place, record.clone())),
                    None => now.left.push((*place, trial.clone())),
                }
            }
            Share::Runs(now)
        };
        let (trials, mut saved): (Vec<&Trial>, _) =
            (runs.left.iter().map(|(_, trial)| trial).collect(), Instant::now());
        let launcher = Launcher::new(&input, self.threads, self.control)?;
        // A program that lacks the user's own heuristics must not store each run as an error.
        launcher.rehearse(&format!("unit {unit}"), trials.iter().copied())?;
        let ran = launcher.run_each(&trials, |at, record| {
            records.insert(at, record);
            if saved.elapsed() >= SHORTEST_INTERVAL {
                self.folder.save(unit, share(&records, false))?;
                saved = Instant::now();
            }
            Ok(())
        });
        let share = share(&records, ran.is_ok() && !self.control.is_cancelled());
        let is_done = share.left() == 0;
        self.folder.save(unit, share).and(ran).map(|()| is_done)
    }
}
