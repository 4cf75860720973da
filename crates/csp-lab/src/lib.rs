//! What an experiment found, and how it is shown. Nothing here runs a solver or opens a file.
//!
//! A [`Record`] is the stored result of one run. A list of them becomes [`runs_csv`] and a [`Report`], wherever and in
//! whatever order they were run.

mod agreement;
mod progress;
mod record;
mod report;
mod sheet;
pub mod statistics;

pub use agreement::disagreements;
pub use progress::{Moment, keep_sparse};
pub use record::{Ending, Measured, Record, RunKey, Setup, Varied};
pub use report::Report;
pub use sheet::runs_csv;

/// Text for HTML or SVG, in an element or between double quotes.
fn escape(text: &str) -> String {
    // XML allows no control characters, not even escaped.
    html_escape::encode_double_quoted_attribute(&text.replace(char::is_control, " ")).into_owned()
}
