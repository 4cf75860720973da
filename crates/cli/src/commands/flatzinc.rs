//! `fzn-csp`: the FlatZinc solver, with the standard flags and output.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use csp_core::{Outcome, Solver, Verdict};
use csp_flatzinc::{FlatZinc, write_statistics, write_status};

use super::console::{Console, catch_signals, with_console};
use super::watchdog::watched;
use crate::{Control, Error, Text};

/// Solves a FlatZinc file
#[derive(Parser)]
#[command(
    name = "fzn-csp",
    version,
    args_override_self = true,
    after_help = "Example:\n  fzn-csp -f -s -t 10000 model.fzn"
)]
struct Flags {
    /// Print every solution; when optimising, every improvement
    #[arg(short, long)]
    all_solutions: bool,
    /// Unless optimising, stop after this many solutions; 0 is all
    #[arg(short, long, value_name = "COUNT")]
    num_solutions: Option<u64>,
    /// When optimising, print every improvement
    #[arg(short, long)]
    intermediate: bool,
    /// Treat the search annotations as advice, and use learning where it helps
    #[arg(short, long)]
    free_search: bool,
    /// Print statistics
    #[arg(short, long)]
    statistics: bool,
    /// Log progress to standard error
    #[arg(short, long)]
    verbose: bool,
    /// The number of threads; 0 is all cores
    #[arg(short, long, value_name = "THREADS", default_value_t = 1)]
    parallel: usize,
    /// The seed of every random choice
    #[arg(short, long, value_name = "SEED", default_value_t = 0, allow_negative_numbers = true)]
    random_seed: i128,
    /// Stop after this many milliseconds; 0 is no limit
    #[arg(short, long, value_name = "MILLISECONDS", default_value_t = 0)]
    time_limit: u64,
    /// The file, as text or JSON; `-` is standard input
    file: PathBuf,
}

/// Runs the `fzn-csp` command on the process's arguments.
pub fn flatzinc_main() -> ExitCode {
    super::conclude(Flags::parse().run(&Control::new()))
}

fn read(path: &Path) -> Result<FlatZinc, Error> {
    crate::kinds::flatzinc::parse(&Text::open(path)?, path)
}

impl Flags {
    fn time_limit(&self) -> Option<Duration> {
        NonZeroU64::new(self.time_limit).map(|limit| Duration::from_millis(limit.get()))
    }

    /// A limit or a signal is no error here: MiniZinc reads the outcome from the output.
    fn run(&self, control: &Control) -> Result<u8, Error> {
        let _ = catch_signals(control)?;
        let give_up = |_| Ok(writeln!(io::stdout(), "=====UNKNOWN=====").map(|()| 0)?);
        let flat =
            watched(control, self.time_limit(), give_up, || control.while_loading(|| read(&self.file)))?;
        let reading = control.started.elapsed();
        with_console(control, |mut console| {
            flat.warnings.iter().for_each(|warning| console.tell(format_args!("warning: {warning}")));
            if self.verbose {
                console.tell(format_args!("read {:?} in {reading:.2?}", flat.model));
            }
            let mut outcome = self.solve(&flat, control, console)?;
            let doubt = flat.qualify(&mut outcome);
            let seeks_any = self.wanted() == 1 && flat.model.objective().is_none();
            if let Some(cause) = doubt.filter(|_| !seeks_any || outcome.verdict == Verdict::Unknown) {
                console.tell(format_args!("warning: nothing is proved: {cause}"));
            }
            write_status(&outcome, &mut console)?;
            if self.statistics {
                write_statistics(&flat.model, &outcome, reading, &mut console)?;
            }
            Ok(())
        })?;
        // Freeing a large model takes longer than the system takes to drop it whole.
        std::mem::forget(flat);
        Ok(0)
    }

    /// How many solutions of a satisfaction problem to print.
    fn wanted(&self) -> u64 {
        match self.num_solutions {
            Some(0) => u64::MAX,
            Some(count) => count,
            None if self.all_solutions => u64::MAX,
            None => 1,
        }
    }

    fn solver(&self, flat: &FlatZinc, control: &Control) -> Solver {
        let threads = if self.parallel == 0 {
            std::thread::available_parallelism().map_or(1, usize::from)
        } else {
            self.parallel
        };
        let mut solver = flat
            .solver()
            .free_search(self.free_search || !flat.is_annotated)
            .threads(threads)
            .seed(self.random_seed as u64)
            .cancel_on(control.cancel.clone());
        if let Some(limit) = self.time_limit() {
            solver = solver.time_limit(limit.saturating_sub(control.started.elapsed()));
        }
        // Restarts only slow a listing down.
        let seeks_one = flat.model.objective().is_some() || self.wanted() == 1;
        if let Some(restarts) =
            flat.restarts.clone().filter(|_| seeks_one && !self.free_search && flat.is_annotated)
        {
            solver = solver.restarts(restarts);
        }
        solver
    }

    fn solve(&self, flat: &FlatZinc, control: &Control, mut console: Console) -> Result<Outcome, Error> {
        let (solver, mut text) = (self.solver(flat, control), Vec::new());
        let log = console;
        // One write for each solution, so that a reader never sees half of one.
        let mut print = |solution: &csp_core::Solution| {
            text.clear();
            flat.write_solution(solution, &mut text).and_then(|()| console.write_all(&text))
        };
        let Some(objective) = flat.model.objective() else {
            if self.wanted() == 1 {
                let outcome = solver.first()?;
                outcome.solution.iter().try_for_each(print)?;
                return Ok(outcome);
            }
            let mut solutions = solver.solutions()?;
            (0..self.wanted()).zip(&mut solutions).try_for_each(|(_, solution)| print(&solution))?;
            return Ok(solutions.finish());
        };
        let prints_each = self.all_solutions || self.intermediate;
        let mut improvements = solver.improvements()?;
        for solution in &mut improvements {
            if self.verbose {
                log.tell(format_args!(
                    "objective {} after {:.2?}",
                    solution.value(objective.var()),
                    control.started.elapsed()
                ));
            }
            if prints_each {
                print(&solution)?;
            }
        }
        let outcome = improvements.finish();
        outcome.solution.iter().filter(|_| !prints_each).try_for_each(print)?;
        Ok(outcome)
    }
}
