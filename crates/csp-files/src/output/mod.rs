//! Results, in each format.

mod csv;
mod gantt;
mod grid;
mod json;
mod printer;
mod text;
mod xcsp3;

pub(crate) use gantt::{Chart, Schedule};
pub(crate) use grid::{NO_PICTURE, is_pictured};
pub use printer::Printer;

/// The most pictures on a sheet.
pub const MOST_PICTURES: usize = 1000;

/// How results are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// For people: boards are drawn.
    #[default]
    Text,
    /// One object on one line for each problem.
    Json,
    /// A solution on each line.
    Jsonl,
    /// A sheet for each solution.
    Csv,
    /// One array of boards, each an array of strings.
    Leetcode,
    /// A picture.
    Svg,
    /// The lines of the XCSP3 competition.
    Xcsp3,
}

impl Format {
    /// What stands between two solutions.
    pub fn separator(self) -> &'static [u8] {
        match self {
            Self::Text | Self::Csv => b"\n",
            Self::Json => b", ",
            Self::Leetcode => b",",
            Self::Jsonl | Self::Svg | Self::Xcsp3 => b"",
        }
    }
}

/// How the user wants results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Layout {
    /// Their format.
    pub format: Format,
    /// Whether `text` has the statistics. `json` always has.
    pub has_stats: bool,
    /// Whether `text` may use a terminal's colours.
    pub is_colored: bool,
    /// Whether `jsonl` has a line for each better solution, in place of one for the best.
    pub has_improvements: bool,
    /// What follows "No solution."
    pub advice: String,
}
