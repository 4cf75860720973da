//! Lazy clause generation (Ohrimenko, Stuckey and Codish, 2009): each conflict becomes a clause that prevents it
//! from happening again. Plain search does not depend on anything here.

mod activity;
mod analysis;
mod audit;
mod forget;
mod learner;
mod neighborhood;
mod tactics;

pub(crate) use audit::Audit;
pub(crate) use learner::{Learner, Manner};
pub(crate) use tactics::Tactic;
