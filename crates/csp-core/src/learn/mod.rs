//! Lazy clause generation (Ohrimenko, Stuckey and Codish, 2009): each conflict becomes a clause that prevents it
//! from happening again. Plain search does not depend on anything here.
//!
//! `learner` is the loop, and `analysis` derives each clause. `runs` does what happens at the root between restarts,
//! where a [`Driver`] says what to try next.

mod activity;
mod analysis;
mod audit;
mod confined;
mod decisions;
mod driver;
mod forget;
mod learner;
mod minimization;
mod runs;
mod stride;

pub(crate) use audit::Audit;
pub(crate) use confined::Confined;
pub use driver::{Backjump, Driver, Order, Run, Standing};
pub(crate) use learner::Learner;
pub(crate) use runs::Runs;
pub(crate) use stride::Stride;
