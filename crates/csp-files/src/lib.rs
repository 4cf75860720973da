//! Problem files as a library: text in, results out as values. It uses no terminal, signal or process, and builds for
//! WebAssembly.
//!
//! A problem file is a [`Document`], any key of which can be set. A [`Registry`] holds all that it can name. A [`Job`]
//! is a document that has been checked, and running it gives [`Event`]s:
//!
//! ```
//! use csp_files::{Control, Document, Event, Job, Registry, Request};
//!
//! let mut document = Document::parse("queens.toml", "[problem]\nkind = \"nqueens\"\nn = 4")?;
//! document.set("search.goal", "all")?;
//! let job = Job::new(&Registry::standard(), document)?;
//! let mut boards = Vec::new();
//! job.run(&Request::default(), &Control::new(), &mut |_puzzle, event| {
//!     match event {
//!         Event::Solution(solution) => boards.extend(solution.get("queens").map(<[i64]>::to_vec)),
//!         Event::Finished(report) => assert!(report.complete),
//!         _ => {}
//!     }
//!     Ok(())
//! })?;
//! assert_eq!(boards, [[1, 3, 0, 2], [2, 0, 3, 1]]);
//! # Ok::<(), csp_files::Error>(())
//! ```
//!
//! A [`Printer`] turns events into the text of each [`Format`]; [`Job::solve`] does both at once. [`Steps`] runs a job
//! a little at a time. The files that a document names come from the registry's [`Files`].

// Lowest first.
mod error;

mod input;

mod results;
mod saved;

mod output;

mod registry;
mod run;

mod kinds;
mod literature;
mod standard;

pub use error::Error;
pub use input::{
    Disk, Document, Files, Hint, Identity, Input, Key, Portable, Text, digest, name_by_content,
    uncompressed_name,
};
pub use kinds::FlatProblem;
pub use output::{Format, Layout, MOST_PICTURES, Printer};
pub use registry::{Catalog, Kind, Registry};
pub use results::{Event, Report, Solution, Standing};
pub use run::{
    Checker, Control, Generated, Job, Pieces, Progress, Question, Rejection, Request, Run, Span, Steps,
};
pub use saved::{Keeper, Saved};
