//! Experiments, in parts that know little of each other: the plan of runs, one run, many, and the stored results.

mod batch;
mod clock;
mod digest;
mod outside;
mod plan;
mod process;
mod settings;
mod store;

pub(crate) use plan::{Plan, Trial};
pub(crate) use process::{Launcher, serve};
pub(crate) use store::{MANIFEST, OUTPUTS, Store, check_outputs_are_ours};
