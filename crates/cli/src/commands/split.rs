//! `csp split`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use csp_problem::spelling::counted;

use super::flags::{File, set_keys};
use crate::experiment::{Launcher, Plan};
use crate::process::with_console;
use crate::units::{Cut, Folder, MOST_UNITS};
use crate::{Control, Error, Registry};

#[derive(Args)]
pub(super) struct Command {
    #[command(flatten)]
    file: File,
    /// Makes this many units, numbered from 0
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..=MOST_UNITS as u64))]
    units: u64,
    /// The folder for the units, with all that they need
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Counts the solutions, whatever the file's goal
    #[arg(long)]
    count: bool,
    /// Sets any key of the problem file, such as problem.n=22
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    set: Vec<String>,
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        let (mut document, units) = (self.file.read(registry)?, self.units as usize);
        with_console(control, |mut console| {
            let (cut, work) = if document.has("experiment") {
                if self.count || !self.set.is_empty() {
                    return Err(Error::input(
                        "--count and --set are for a problem file, and this is an experiment",
                    )
                    .hint("set keys under [vary]"));
                }
                let plan = Plan::of(registry, &document)?;
                let rehearsal =
                    Launcher::new(&plan.folder, None, control)?.rehearse(&plan.title, plan.trials.iter())?;
                rehearsal.any_can_run?;
                rehearsal.warnings.iter().for_each(|warning| console.warn(warning));
                (Cut::experiment(registry, &plan, units)?, counted(plan.trials.len(), "run"))
            } else {
                set_keys(&mut document, &self.set)?;
                let is_asked = self.count || document.has("search.goal");
                if self.count || !is_asked {
                    document.set_from("--count", "search.goal", "count")?;
                }
                (Cut::count(registry, document, is_asked, units, control)?, "the count".to_owned())
            };
            cut.warnings.iter().for_each(|warning| console.warn(warning));
            if let empty @ 1.. = cut.empty_units() {
                console.tell(format_args!("warning: {empty} of the units have nothing to do"));
            }
            Folder::create(&self.out, cut)?;
            writeln!(console, "Cut {work} into {} in {}", counted(units, "unit"), self.out.display())?;
            Ok(0)
        })
    }
}
