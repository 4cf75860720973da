//! `csp work`.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;

use super::console::{Console, catch_signals, with_console};
use super::flags::set_keys;
use super::solve::CUT_SHORT;
use crate::checkpoint::{Keeper, Progress};
use crate::experiment::{Launcher, Trial};
use crate::run::Status;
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
        let mut todo = match &self.unit {
            Some(numbers) => Vec::from_iter(numbers.iter().collect::<BTreeSet<_>>()),
            None => folder.unfinished()?,
        };
        if let Some(unit) = todo.last().filter(|&&unit| unit >= folder.units()) {
            let last = folder.units() - 1;
            return Err(Error::input(format!("there is no unit {unit}: the units are 0 to {last}")));
        }
        let (job, signal_status) = (self.job(registry, &folder)?, catch_signals(control)?);
        let total = todo.len();
        let status = with_console(control, |console| {
            // Among many units, the progress within one would only flicker.
            let inner = if total == 1 { control.clone() } else { control.unwatched() };
            let mut worker = Worker { folder: &folder, job, threads: self.threads, control: &inner, console };
            let (mut done, mut status) = (0, 0);
            let stopped = |unit| {
                console.tell(format_args!("Stopped at unit {unit}; the same command goes on from there."));
                Ok(CUT_SHORT)
            };
            while !todo.is_empty() {
                for unit in std::mem::take(&mut todo) {
                    let claim = folder.claim(unit);
                    if control.cancel.is_cancelled() || worker.is_out_of_time() && !folder.is_done(unit)? {
                        return stopped(unit);
                    } else if !folder.is_done(unit)? {
                        // A unit that was asked for is run anyway: its holder may be on a node that has been given up.
                        if claim.is_none() && self.unit.is_none() {
                            todo.push(unit);
                            continue;
                        } else if let Err(damaged) = folder.share(unit) {
                            console.tell(format_args!("error: {damaged}"));
                            status = damaged.exit_status();
                        } else if !worker.run(unit)? {
                            return stopped(unit);
                        }
                    }
                    done += 1;
                    control.publish(Status {
                        puzzles: Some((done, total)),
                        noun: Some("units"),
                        ..Status::default()
                    });
                }
                if !todo.is_empty() {
                    std::thread::sleep(PATIENCE);
                }
            }
            Ok(status)
        })?;
        Ok(signal_status().unwrap_or(status))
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
            for (flag, key, value) in [
                ("--threads", "search.threads", &threads),
                ("--time-limit", "search.time_limit", &self.time_limit),
            ] {
                value
                    .iter()
                    .try_for_each(|value| document.set_from(&format!("{flag} {value}"), key, value))?;
            }
            Ok(())
        });
        job.map(Some)
    }
}

struct Worker<'a> {
    folder: &'a Folder,
    job: Option<Job>,
    threads: Option<NonZeroUsize>,
    control: &'a Control,
    console: Console<'a>,
}

impl Worker<'_> {
    fn is_out_of_time(&self) -> bool {
        self.job.as_ref().is_some_and(|job| self.control.reached(job.time_limit()).is_some())
    }

    /// Runs `unit` from its checkpoint, and says whether it came to the end.
    fn run(&mut self, unit: usize) -> Result<bool, Error> {
        let share = match self.folder.read(Shelf::Checkpoints, unit) {
            Ok(share) => share,
            Err(Unread::Missing) => self.folder.share(unit)?,
            Err(unread) => {
                let error = unread.error(&self.folder.file(Shelf::Checkpoints, unit));
                if let Unread::Newer(_) = unread {
                    return Err(error);
                }
                self.console.tell(format_args!("warning: {error}; unit {unit} starts over"));
                self.folder.share(unit)?
            }
        };
        if share.left() == 0 {
            return self.folder.save(unit, share).map(|()| true);
        }
        probe(&self.folder.prepared(Shelf::Results, unit)?)?;
        match share {
            Share::Count(progress) => self.count(unit, progress),
            Share::Runs(runs) => self.experiment(unit, runs),
        }
    }

    fn count(&mut self, unit: usize, progress: Progress) -> Result<bool, Error> {
        let (folder, console) = (self.folder, self.console);
        let job = self.job.as_mut().ok_or_else(|| folder.altered(&folder.file(Shelf::Units, unit)))?;
        job.select(progress.keys().copied());
        let keeper =
            Arc::new(Keeper::new(progress, &folder.file(Shelf::Units, unit), job.checkpoint_every()));
        job.keeper = Some(keeper.clone());
        let (reports, saved) = keeper.guard(
            |progress| folder.save(unit, Share::Count(progress)),
            |error| console.tell(format_args!("warning: {error}; the work goes on")),
            || job.solve(self.control, &mut io::sink()),
        );
        let warnings = reports.iter().flatten().filter_map(|report| report.warning);
        warnings.take(1).for_each(|warning| console.tell(format_args!("warning: {warning}")));
        reports.and(saved).map(|()| Share::Count(keeper.progress()).left() == 0)
    }

    fn experiment(&self, unit: usize, runs: Runs) -> Result<bool, Error> {
        runs.inputs.iter().try_for_each(|name| self.folder.check_input(name))?;
        let (input, mut records) = (self.folder.input(), HashMap::new());
        let share = |records: &HashMap<usize, csp_lab::Record>| {
            let mut now = Runs { left: Vec::new(), ..runs.clone() };
            for (at, (place, trial)) in runs.left.iter().enumerate() {
                match records.get(&at) {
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
                self.folder.save(unit, share(&records))?;
                saved = Instant::now();
            }
            Ok(())
        });
        self.folder.save(unit, share(&records)).and(ran).map(|()| records.len() == trials.len())
    }
}
