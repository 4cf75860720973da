//! `csp status`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use csp_problem::spelling::counted;

use super::merge::named;
use crate::Error;
use crate::process::clock;
use crate::stored::Unread;
use crate::units::{Folder, Shelf};

#[derive(Args)]
pub(super) struct Command {
    /// A folder that `csp split` made
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Command {
    /// Returns the exit status.
    pub(super) fn run(&self) -> Result<u8, Error> {
        let folder = Folder::open(&self.folder)?;
        let (mut done, mut begun, mut seconds) = (0, 0.0, 0.0);
        let (mut running, mut damaged) = (Vec::new(), Vec::new());
        for unit in 0..folder.units() {
            match folder.result(unit)? {
                Ok(result) => {
                    (done, seconds) = (done + 1, seconds + result.seconds());
                    continue;
                }
                Err(Unread::Damaged(_)) => damaged.push(unit),
                Err(_) => {}
            }
            running.extend(folder.is_running(unit).then_some(unit));
            if let Ok(saved) = folder.read(Shelf::Checkpoints, unit) {
                begun += (1.0 - saved.left() as f64 / folder.share(unit)?.left().max(1) as f64).max(0.0);
                seconds += saved.seconds();
            }
        }
        let (mut out, fraction) = (io::stdout().lock(), (done as f64 + begun) / folder.units() as f64);
        // Rounded down, so that 100% means done.
        let percent = (1000.0 * fraction).floor() / 10.0;
        writeln!(out, "{done} of {} done ({percent}% of the work)", counted(folder.units(), "unit"))?;
        for (label, units) in [("Running", &running), ("Damaged results, to be run again", &damaged)] {
            if !units.is_empty() {
                writeln!(out, "{label}: {}", named(units))?;
            }
        }
        let left = seconds * (1.0 - fraction) / fraction;
        match running.len() {
            _ if done == folder.units() => {
                writeln!(out, "Time spent: {}. Ready for `csp merge`.", clock(seconds))
            }
            _ if fraction == 0.0 => writeln!(out, "Time left: unknown until some work is saved"),
            ..=1 => writeln!(
                out,
                "Time spent: {}. Time left: about {} for one worker",
                clock(seconds),
                clock(left)
            ),
            workers => {
                let left = clock(left / workers as f64);
                writeln!(out, "Time spent: {}. Time left: about {left} for {workers} workers", clock(seconds))
            }
        }?;
        Ok(0)
    }
}
