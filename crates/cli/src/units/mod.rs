//! Work units: a job cut into shares that any process can run, in a folder that holds all they need.

mod cut;
mod folder;
mod numbers;
mod share;
mod slurm;

pub(crate) use cut::{Cut, MOST_UNITS};
pub(crate) use folder::{Folder, Shelf, Work};
pub(crate) use numbers::{Numbers, list};
pub(crate) use share::{Runs, Share};
pub(crate) use slurm::Array;
