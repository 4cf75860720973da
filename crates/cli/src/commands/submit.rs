//! `csp submit`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use csp_problem::spelling::counted;

use crate::Error;
use crate::units::{Array, Folder};

#[derive(Args)]
pub(super) struct Command {
    /// A folder that `csp split` made, which every node can see
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Prints the batch script, and submits nothing
    #[arg(long, alias = "dry-run")]
    print: bool,
    /// Makes at most this many tasks, each of several units [default: what the cluster allows]
    #[arg(long, value_name = "N")]
    tasks: Option<NonZeroUsize>,
    /// Runs at most this many tasks at a time
    #[arg(long, value_name = "N")]
    at_once: Option<NonZeroUsize>,
    /// Where the nodes find csp [default: where this one is]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Options for sbatch, such as --partition=long --cpus-per-task=8
    #[arg(last = true, value_name = "SBATCH_OPTIONS")]
    options: Vec<String>,
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self) -> Result<u8, Error> {
        let folder = Folder::open(&self.folder)?;
        Array::check(&self.options)?;
        let units = folder.unfinished()?;
        if units.is_empty() {
            _ = writeln!(io::stderr(), "Every unit is done, so there is nothing to submit.");
            return Ok(0);
        }
        let program =
            self.program.clone().map_or_else(crate::process::program, Ok).map_err(Error::failure)?;
        let array = Array::new(
            &folder,
            &units,
            &program,
            self.tasks.map(usize::from),
            self.at_once.map(usize::from),
            &self.options,
        )?;
        if self.print {
            io::stdout().write_all(array.script(&self.options)?.as_bytes())?;
            return Ok(0);
        }
        let said = array.submit(&self.options)?;
        _ = io::stderr().write_all(&said.stderr);
        _ = writeln!(io::stderr(), "{} in {}", counted(units.len(), "unit"), counted(array.tasks(), "task"));
        // Only Slurm's own words, which scripts read for the job's number.
        io::stdout().write_all(&said.stdout)?;
        Ok(0)
    }
}
