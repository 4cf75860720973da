//! Constraints given by data: an array to look in, a table of rows, an automaton.

mod element;
mod lookup;
mod regular;
mod state_clauses;
mod table;

pub use element::element;
pub use regular::{Automaton, regular};
pub use table::table;
