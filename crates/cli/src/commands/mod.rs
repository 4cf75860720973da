//! The command line.

mod examples;
mod experiment;
mod flags;
mod flatzinc;
mod generate;
mod merge;
mod minizinc;
mod solve;
mod split;
mod status;
mod submit;
mod trace;
mod work;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use csp_files::Question;
use flags::{File, Flags, Goals};
pub use flatzinc::flatzinc_main;
use solve::Problem;

use crate::process::{exit_status, with_standard_input};
use crate::{Control, Error, Registry};

/// Solves N-Queens and other constraint problems
#[derive(Parser)]
#[command(name = "csp", version, after_help = examples::MAIN, args_override_self = true)]
enum Command {
    /// Solves a problem file or a puzzle file
    #[command(after_help = examples::SOLVE)]
    Solve {
        #[command(flatten)]
        file: File,
        #[command(flatten)]
        goals: Goals,
        #[command(flatten)]
        flags: Flags,
    },
    /// Solves an N-Queens board, without a file
    #[command(after_help = examples::QUEENS)]
    Queens {
        /// The side of the board
        #[arg(allow_negative_numbers = true)]
        n: String,
        #[command(flatten)]
        goals: Goals,
        #[command(flatten)]
        flags: Flags,
    },
    /// Says why a problem has no solution
    #[command(after_help = examples::EXPLAIN)]
    Explain {
        #[command(flatten)]
        file: File,
        #[command(flatten)]
        flags: Flags,
    },
    /// Makes a puzzle with one solution and no clue to spare
    #[command(after_help = examples::GENERATE)]
    Generate(generate::Command),
    /// Compares settings over problems and seeds, and writes a report
    #[command(after_help = examples::EXPERIMENT)]
    Experiment(experiment::Command),
    /// Cuts a count or an experiment into work units
    #[command(after_help = examples::SPLIT)]
    Split(split::Command),
    /// Runs work units
    #[command(after_help = examples::WORK)]
    Work(work::Command),
    /// Sends the unfinished units to Slurm, as a job array
    #[command(after_help = examples::SUBMIT)]
    Submit(submit::Command),
    /// Shows how far a folder of units is, and the time left
    #[command(after_help = examples::STATUS)]
    Status(status::Command),
    /// Adds up the units: prints the count, or writes the experiment's report
    #[command(after_help = examples::MERGE)]
    Merge(merge::Command),
    /// One run of an experiment
    #[command(hide = true)]
    ExperimentRun,
    /// Lists the problem kinds, constraints, heuristics and workers
    List,
    /// Prints a JSON Schema of problem and experiment files, for editors
    Schema,
    /// Prints a script that completes commands and flags in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Connects csp to MiniZinc
    #[command(subcommand)]
    Minizinc(minizinc::Command),
}

/// Runs the `csp` command on the process's arguments, with the kinds, constraints and heuristics of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    exit_status(run(Command::parse(), &with_standard_input(registry))).into()
}

/// Runs the command that a script stands for, inside its interpreter, and returns the exit status. That is `fzn-csp` if
/// `is_flatzinc`, and else `csp`. Other processes, such as an experiment's runs, are started through the `script`.
pub fn main_of_script(script: PathBuf, arguments: Vec<OsString>, is_flatzinc: bool) -> u8 {
    let arguments = [script.clone().into()].into_iter().chain(arguments);
    _ = crate::process::SCRIPT.set(script);
    let status = match is_flatzinc {
        true => flatzinc::run(arguments),
        false => {
            exit_status(run(Command::parse_from(arguments), &with_standard_input(&Registry::standard())))
        }
    };
    // No runtime of Rust's will do this at the exit.
    _ = io::stdout().flush();
    status
}

/// Returns the exit status.
fn run(command: Command, registry: &Registry) -> Result<u8, Error> {
    let control = Control::new();
    let solve = |question, problem, goals: &Goals, flags: &Flags| {
        solve::Command { registry, question, goals, flags, control: &control }.run(problem)
    };
    match command {
        Command::Solve { file, goals, flags } => solve(Question::Solve, Problem::File(file), &goals, &flags),
        Command::Queens { n, goals, flags } => solve(Question::Solve, Problem::Queens(n), &goals, &flags),
        Command::Explain { file, flags } => {
            solve(Question::Explain, Problem::File(file), &Goals::default(), &flags)
        }
        Command::Generate(command) => command.run(registry, &control),
        Command::Experiment(command) => command.run(registry, &control),
        Command::Split(command) => command.run(registry, &control),
        Command::Work(command) => command.run(registry, &control),
        Command::Submit(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Merge(command) => command.run(registry, &control),
        Command::ExperimentRun => crate::experiment::serve(registry),
        Command::List => list(registry),
        Command::Schema => Ok(writeln!(io::stdout(), "{}", registry.schema()).map(|()| 0)?),
        Command::Completions { shell } => completions(shell),
        Command::Minizinc(command) => command.run(),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<u8, Error> {
    // The generators would offer hidden commands too.
    let shown = Command::command()
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .cloned()
        .collect::<Vec<_>>();
    let (mut command, mut script) =
        (clap::Command::new("csp").version(env!("CARGO_PKG_VERSION")).subcommands(shown), Vec::new());
    clap_complete::generate(shell, &mut command, "csp", &mut script);
    Ok(io::stdout().write_all(&script).map(|()| 0)?)
}

fn list(registry: &Registry) -> Result<u8, Error> {
    let mut out = io::stdout().lock();
    for (key, lines) in registry.contents() {
        for (usage, summary) in lines {
            let (name, arguments) = usage.split_at(usage.find('(').unwrap_or(usage.len()));
            let colon = if arguments.is_empty() { "" } else { ": " };
            writeln!(out, "{key:<15} {name:<20} {arguments}{colon}{summary}")?;
        }
    }
    Ok(out.flush().map(|()| 0)?)
}
