//! `csp experiment`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use csp_lab::{Record, Report};
use csp_problem::spelling::counted;

use crate::experiment::{Launcher, Plan, Store, Trial, check_outputs_are_ours};
use crate::process::{Console, signals, with_console};
use crate::stored::replace;
use crate::{Control, Document, Error, Registry};

const MOST_DISAGREEMENTS_TOLD: usize = 10;

#[derive(Args)]
pub(super) struct Command {
    /// A TOML file with [experiment], and [settings.NAME] or [vary]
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
        let plan = Plan::of(registry, &Document::read_from(&*registry.files, &self.file)?)?;
        let open = || Store::open(&self.out, &plan.trials);
        // A plan that is refused leaves no folder behind.
        let earlier = Store::exists(&self.out).then(open).transpose()?;
        let is_missing = |trial: &&Trial| {
            earlier
                .as_ref()
                .and_then(|store| store.get(trial))
                .is_none_or(|record| record.result.was_killed())
        };
        let missing: Vec<&Trial> = plan.trials.iter().filter(is_missing).collect();
        let launcher = Launcher::new(&plan.folder, self.threads, control)?;
        signals::catch(control)?;
        let status = with_console(control, |console| {
            let rehearsal = launcher.rehearse(&self.file.display().to_string(), missing.iter().copied())?;
            if missing.len() == plan.trials.len() {
                rehearsal.any_can_run?;
            }
            rehearsal.warnings.iter().for_each(|warning| console.warn(warning));
            let mut store = earlier.map_or_else(open, Ok)?;
            launcher.run_each(&missing, |_, record| store.save(record))?;
            // Format 1 stored no limit but that of time. The digest vouches that the others were the same.
            let record = |trial: &Trial| {
                let mut record = store.get(trial)?.clone();
                record.setup = record.setup.or_else(|| trial.setup.clone());
                Some(record)
            };
            let records: Vec<Record> = plan.trials.iter().filter_map(record).collect();
            let planned = plan.trials.len();
            conclude(&self.out, &plan.title, &records, planned, planned - missing.len(), console)
        })?;
        Ok(signals::status_or(status))
    }
}

/// Writes the files of `folder` and the summary, and returns the exit status.
pub(super) fn conclude(
    folder: &Path,
    title: &str,
    records: &[Record],
    planned: usize,
    reused: usize,
    mut console: Console,
) -> Result<u8, Error> {
    let disagreements = csp_lab::disagreements(records);
    if !disagreements.is_empty() {
        console
            .tell(format_args!("error: SETTINGS DISAGREE on {}", counted(disagreements.len(), "instance")));
        disagreements
            .iter()
            .take(MOST_DISAGREEMENTS_TOLD)
            .for_each(|line| console.tell(format_args!("  {line}")));
    }
    check_outputs_are_ours(folder)?;
    let mut csv = Vec::new();
    csp_lab::runs_csv(records, &mut csv)?;
    replace(&folder.join("runs.csv"), &csv)?;
    let report = Report::new(title, records, planned);
    report.files().try_for_each(|(name, text)| replace(&folder.join(name), text.as_bytes()))?;

    report.caveats().iter().for_each(|caveat| console.warn(caveat));
    let (done, planned, page) = (records.len(), counted(planned, "run"), folder.join("report.html"));
    let reused = if reused > 0 { format!(" ({reused} from before)") } else { String::new() };
    writeln!(
        console,
        "{}\n{}\n{done} of {planned} done{reused}. See {}",
        report.ranking(),
        report.verdict(),
        page.display()
    )?;
    Ok(u8::from(!disagreements.is_empty()))
}
