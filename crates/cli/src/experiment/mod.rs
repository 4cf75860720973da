//! Experiments, in three parts that know little of each other: the plan of runs, one run, and the stored results.

mod plan;
mod process;
mod store;

pub(crate) use plan::{Plan, Trial};
pub(crate) use process::{Launcher, serve};
pub(crate) use store::Store;
