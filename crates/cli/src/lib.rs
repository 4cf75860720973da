//! The `csp` command as a library: problem files, output formats, and a registry to add your own parts to.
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
//! A problem file is a [`Document`], any key of which can be set. A [`Job`] is a document that has been checked:
//!
//! ```
//! use csp_cli::{Control, Document, Job, Registry};
//!
//! let mut document = Document::parse("queens.toml", "[problem]\nkind = \"nqueens\"\nn = 8")?;
//! document.set("search.goal", "count")?;
//! let job = Job::new(&Registry::standard(), document)?;
//! let reports = job.solve(&Control::new(), &mut std::io::sink())?;
//! assert_eq!(reports[0].count, 92);
//! # Ok::<(), csp_cli::Error>(())
//! ```

// Lowest first.
mod error;

mod input;

mod output;
mod stored;

mod checkpoint;

mod registry;
mod run;

mod kinds;
mod literature;
mod standard;

mod experiment;

mod units;

mod commands;

pub use commands::{flatzinc_main, main};
pub use error::Error;
pub use input::{Document, Input, Key, Text};
pub use output::{Format, Report};
pub use registry::{Catalog, Kind, Registry};
pub use run::{Control, Job, Run};
