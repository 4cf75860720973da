//! From a problem file to its results.
//!
//! A [`Job`] runs each puzzle through [`Run::begin`]: its kind may answer by a dedicated method; else the puzzle is
//! stated as a model, and the generic engine searches it.

mod check;
mod control;
mod generate;
mod generic;
mod job;
mod listing;
mod optimize;
mod orders;
mod pieces;
mod puzzle;
mod resume;
mod rules;
mod settings;
mod steps;
mod written;

pub use check::{Checker, Rejection};
pub use control::{Control, Progress};
pub use generate::Generated;
pub use job::{Job, Question, Request};
pub(crate) use orders::WRAPPERS;
pub use pieces::Pieces;
pub use puzzle::Run;
pub use settings::Span;
pub use steps::Steps;
