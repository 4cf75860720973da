//! `csp merge`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use csp_files::{Keeper, Question, Saved};
use csp_problem::spelling::counted;

use super::experiment::conclude;
use super::flags::{Display, Goals};
use super::solve::answer;
use super::work::open_count;
use crate::process::{Watchdog, with_console};
use crate::stored::Unread;
use crate::units::{Folder, Share, Shelf, Work, list};
use crate::{Control, Error, Registry};

/// A message names no more units, or ranges of them, than this.
const MOST_NAMED: usize = 100;

#[derive(Args)]
pub(super) struct Command {
    /// A folder that `csp split` made
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    display: Display,
}

/// Names units one by one if they are few, and else as ranges.
pub(super) fn named(units: &[usize]) -> String {
    let mut names =
        if units.len() <= MOST_NAMED { units.iter().map(usize::to_string).collect() } else { list(units) };
    if names.len() > MOST_NAMED {
        names.splice(MOST_NAMED.., ["...".to_owned()]);
    }
    names.join(", ")
}

/// Every unit's result, or an error that names those that have none.
fn results(folder: &Folder) -> Result<Vec<Share>, Error> {
    let (mut shares, mut missing, mut faults) = (Vec::new(), Vec::new(), String::new());
    for unit in 0..folder.units() {
        match folder.result(unit)? {
            Ok(share) => shares.push(share),
            Err(unread) => {
                missing.push(unit);
                if matches!(unread, Unread::Damaged(_)) && faults.lines().count() <= MOST_NAMED {
                    faults += &format!("\n{}", unread.error(&folder.file(Shelf::Results, unit)));
                }
            }
        }
    }
    if missing.is_empty() {
        return Ok(shares);
    }
    let message =
        format!("there is no result for {}: {}{faults}", counted(missing.len(), "unit"), named(&missing));
    Err(Error::failure(message).hint("`csp work` or `csp submit` runs them"))
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        let folder = Folder::open(&self.folder)?;
        let (mut counts, mut records) = (Saved::default(), Vec::new());
        for share in results(&folder)? {
            match share {
                Share::Count(progress) => counts.add(progress)?,
                Share::Runs(runs) => records.extend(runs.done),
            }
        }
        if let Work::Experiment { title, runs } = folder.work() {
            if self.display.is_set() {
                return Err(Error::input(
                    "--format and --stats are for a count; an experiment writes its files",
                ));
            }
            records.sort_by_key(|(place, _)| *place);
            let records: Vec<_> = records.into_iter().map(|(_, record)| record).collect();
            return with_console(control, |console| {
                conclude(&folder.path, title, &records, *runs, 0, console)
            });
        }
        let mut job = open_count(registry, &folder, |document| {
            // Nothing is searched, so this processor need not have the instruction set.
            document.set("search.simd", "auto")?;
            self.display.apply(document)
        })?;
        // As a finished checkpoint does, the sum answers at once.
        job.resume(Arc::new(Keeper::new(folder.path.display(), counts)));
        let file = Some(super::flags::argument(&folder.problem()));
        answer(job, Question::Solve, file, &Goals::default(), Watchdog::new(control, None), None)
    }
}
