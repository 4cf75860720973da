//! `csp experiment`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use csp_lab::{Ending, Measured, Record, Report};
use csp_problem::spelling::counted;

use super::console::{Console, catch_signals, with_console};
use crate::experiment::{Launcher, Plan, Store, Trial};
use crate::run::Status;
use crate::{Control, Error, Registry};

const MOST_DISAGREEMENTS_TOLD: usize = 10;

#[derive(Args)]
pub(super) struct Command {
    /// A TOML file with [experiment] and [vary]
    file: PathBuf,
    /// The folder for runs.csv, report.html and the plots. A second call does only what is missing there
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Does this many runs at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        let plan = Plan::read(registry, &self.file)?;
        let open = || Store::open(&self.out, &plan.trials);
        // A plan that is refused leaves no folder behind.
        let earlier = Store::exists(&self.out).then(open).transpose()?;
        let is_missing = |trial: &&Trial| earlier.as_ref().is_none_or(|store| store.get(trial).is_none());
        let missing: Vec<&Trial> = plan.trials.iter().filter(is_missing).collect();
        let (launcher, signal_status) = (Launcher::new(&plan.folder, control)?, catch_signals(control)?);
        let status = with_console(control, |console| {
            let groups =
                missing.chunk_by(|a, b| (&a.key.problem, &a.key.varied) == (&b.key.problem, &b.key.varied));
            let firsts: Vec<&Trial> = groups.map(|seeds| seeds[0]).collect();
            self.run_each(&launcher, &firsts, true, control, |trial, result| match result.outcome {
                Ending::Error => Err(self.refusal(trial, &result.message)),
                _ => Ok(()),
            })?;
            let (mut store, machine) = (earlier.map_or_else(open, Ok)?, machine());
            self.run_each(&launcher, &missing, false, control, |trial, result| {
                store.save(Record::new(trial.key.clone(), trial.time_limit, result, &machine))
            })?;
            self.conclude(&plan, &store, plan.trials.len() - missing.len(), console)
        })?;
        Ok(signal_status().unwrap_or(status))
    }

    fn refusal(&self, trial: &Trial, message: &str) -> Error {
        let varied: String =
            trial.key.varied.iter().map(|varied| format!(", {} = {}", varied.key, varied.value)).collect();
        Error::input(format!(
            "{message}\nNothing was run: {} plans {}{varied}",
            self.file.display(),
            trial.key.problem
        ))
    }

    /// Hands each result to `accept` as it comes. An error calls off the rest.
    fn run_each(
        &self,
        launcher: &Launcher,
        trials: &[&Trial],
        is_rehearsal: bool,
        control: &Control,
        mut accept: impl FnMut(&Trial, Measured) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let threads =
            self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        let (next, (sender, results)) = (&AtomicUsize::new(0), std::sync::mpsc::channel());
        let noun = if is_rehearsal { "settings checked" } else { "runs" };
        let show = |done| {
            control.publish(Status {
                puzzles: Some((done, trials.len().max(1))),
                noun: Some(noun),
                ..Status::default()
            })
        };
        std::thread::scope(|scope| {
            for sender in vec![sender; threads.min(trials.len())] {
                scope.spawn(move || {
                    while !control.cancel.is_cancelled()
                        && let Some(&trial) = trials.get(next.fetch_add(1, Ordering::Relaxed))
                    {
                        _ = sender.send((trial, launcher.run(trial, is_rehearsal)));
                    }
                });
            }
            show(0);
            let accepted = results.iter().zip(1..).try_for_each(|((trial, result), done)| {
                show(done);
                result?.map_or(Ok(()), |result| accept(trial, result))
            });
            accepted.inspect_err(|_| control.cancel())
        })
    }

    /// Writes the folder's files and the summary, and returns the exit status.
    fn conclude(&self, plan: &Plan, store: &Store, reused: usize, mut console: Console) -> Result<u8, Error> {
        let records: Vec<Record> = plan.trials.iter().filter_map(|trial| store.get(trial).cloned()).collect();
        let disagreements = csp_lab::disagreements(&records);
        if !disagreements.is_empty() {
            console.tell(format_args!(
                "error: SETTINGS DISAGREE on {}",
                counted(disagreements.len(), "instance")
            ));
            disagreements
                .iter()
                .take(MOST_DISAGREEMENTS_TOLD)
                .for_each(|line| console.tell(format_args!("  {line}")));
        }
        let (mut csv, title) = (Vec::new(), self.file.file_name().unwrap_or_default().to_string_lossy());
        csp_lab::runs_csv(&records, &mut csv)?;
        store.publish("runs.csv", &csv)?;
        let report = Report::new(&title, &records, plan.trials.len());
        report.files().try_for_each(|(name, text)| store.publish(name, text.as_bytes()))?;

        for ending in [Ending::Crashed, Ending::Error, Ending::OutOfMemory] {
            let mut failed = records.iter().filter(|record| record.result.outcome == ending);
            if let Some(first) = failed.next() {
                let runs = counted(1 + failed.count(), "run");
                console.tell(format_args!(
                    "warning: {}: {runs}; the first says: {}",
                    ending.name(),
                    first.result.message
                ));
            }
        }
        let (done, planned, page) =
            (records.len(), counted(plan.trials.len(), "run"), self.out.join("report.html"));
        let reused = if reused > 0 { format!(" ({reused} from before)") } else { String::new() };
        writeln!(console, "{}\n{done} of {planned} done{reused}. See {}", report.ranking(), page.display())?;
        Ok(u8::from(!disagreements.is_empty()))
    }
}

fn machine() -> String {
    use std::env::consts::{ARCH, OS};
    let cores = counted(std::thread::available_parallelism().map_or(1, usize::from), "core");
    let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = facts.lines().filter_map(|line| line.strip_prefix("model name")?.split_once(':')).next();
    format!("{}{cores}, {ARCH} {OS}", model.map(|(_, name)| format!("{}, ", name.trim())).unwrap_or_default())
}
