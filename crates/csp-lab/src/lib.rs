//! What an experiment found, and how it is shown. Nothing here runs a solver or opens a file.
//!
//! A [`Record`] is the stored result of one run. A list of them becomes [`runs_csv`] and a [`Report`], wherever and in
//! whatever order they were run.

mod agreement;
mod record;
mod report;
pub mod statistics;

pub use agreement::disagreements;
pub use record::{Ending, Measured, Record, RunKey, Varied, runs_csv};
pub use report::Report;

/// Text for HTML or SVG, in an element or between double quotes.
fn escape(text: &str) -> String {
    // XML allows no control characters, not even escaped.
    html_escape::encode_double_quoted_attribute(&text.replace(char::is_control, " ")).into_owned()
}
