//! The command line.

mod console;
mod examples;
mod experiment;
mod flags;
mod flatzinc;
mod merge;
mod minizinc;
mod schema;
mod solve;
mod split;
mod status;
mod submit;
mod trace;
mod watchdog;
mod work;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use flags::{File, Flags, Goals};
pub use flatzinc::flatzinc_main;

use crate::run::Question;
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
    /// Lists the problem kinds, constraints and heuristics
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
    conclude(run(Command::parse(), registry))
}

fn conclude(status: Result<u8, Error>) -> ExitCode {
    exit_status(status).into()
}

/// Reports the error, if there is one.
fn exit_status(status: Result<u8, Error>) -> u8 {
    status.unwrap_or_else(|error| {
        if error.exit_status() != 0 {
            _ = writeln!(io::stderr(), "error: {error}");
        }
        error.exit_status()
    })
}

/// Returns the exit status.
fn run(command: Command, registry: &Registry) -> Result<u8, Error> {
    let control = Control::new();
    let ask = |question, document, file: Option<File>, goals: Goals, flags: Flags| {
        solve::run(registry, document, question, file.map(|file| file.words()), (&goals, &flags), &control)
    };
    match command {
        Command::Solve { file, goals, flags } => {
            let document = solve::open(registry, &file, Question::Solve, (&goals, &flags), &control)?;
            ask(Question::Solve, document, Some(file), goals, flags)
        }
        Command::Queens { n, goals, flags } => ask(Question::Solve, solve::queens(&n)?, None, goals, flags),
        Command::Explain { file, flags } => {
            let document =
                solve::open(registry, &file, Question::Explain, (&Goals::default(), &flags), &control)?;
            ask(Question::Explain, document, None, Goals::default(), flags)
        }
        Command::Experiment(command) => command.run(registry, &control),
        Command::Split(command) => command.run(registry, &control),
        Command::Work(command) => command.run(registry, &control),
        Command::Submit(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Merge(command) => command.run(registry, &control),
        Command::ExperimentRun => crate::experiment::serve(registry),
        Command::List => list(registry),
        Command::Schema => Ok(writeln!(io::stdout(), "{:#}", schema::schema(registry)).map(|()| 0)?),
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
    for (key, lines) in registry.contents().into_iter().chain(crate::literature::fixed_choices()) {
        for (usage, summary) in lines {
            let (name, arguments) = usage.split_at(usage.find('(').unwrap_or(usage.len()));
            let colon = if arguments.is_empty() { "" } else { ": " };
            writeln!(out, "{key:<15} {name:<20} {arguments}{colon}{summary}")?;
        }
    }
    Ok(out.flush().map(|()| 0)?)
}
