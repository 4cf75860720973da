//! Local search: every variable has a value all the time, and moves change a few so as to break less and cost less.
//!
//! `network` keeps each constraint's distance from being satisfied up to date, and `translate` builds it from the model.
//! `proposal` and `tours` suggest moves, and `walk` chooses among them.

mod distance;
mod network;
mod proposal;
mod tours;
mod translate;
mod walk;

pub(crate) use walk::Walk;
