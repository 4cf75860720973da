//! The `csp` command as a library, to which you can add your own parts.
//!
//! ```no_run
//! use csp_cli::Registry;
//! use csp_core::MaxValue;
//!
//! fn main() -> std::process::ExitCode {
//!     let mut registry = Registry::standard();
//!     registry.value_orders.add("greedy", "The greatest value first", MaxValue);
//!     csp_cli::main(&registry)
//! }
//! ```
//!
//! Problem files themselves are read and run by [`csp_files`]. This crate adds what needs a machine: the terminal,
//! signals, stored files and other processes. It exports what a program with a kind of its own needs.

// Lowest first.
mod lock;
mod stored;

mod checkpoint;
mod process;

mod experiment;

mod units;

mod commands;

pub use commands::{flatzinc_main, main, main_of_script};
pub use csp_files::{
    Catalog, Control, Document, Error, Format, Input, Job, Key, Kind, Registry, Report, Run, Text,
};
