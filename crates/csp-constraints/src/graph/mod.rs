//! Constraints on graphs.

mod connected;
mod subcircuit;

pub use connected::{connected, grid_edges};
pub use subcircuit::subcircuit;
