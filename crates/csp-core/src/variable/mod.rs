//! The handles that models are written with: variables, facts about them, and sums of them.

mod atom;
mod int_var;
mod sum;
mod value_set;

pub(crate) use atom::Test;
pub use atom::{Atom, Relation};
pub(crate) use int_var::Side;
pub use int_var::{BoolVar, IntVar, MAX_VALUE};
pub use sum::Sum;
pub use value_set::ValueSet;
