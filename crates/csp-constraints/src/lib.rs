//! The constraint library. Each constraint has a definition, a propagator and reasons, and sees only the public side
//! of the engine, so any of them can serve as a model for your own.
//!
//! ```
//! use csp_constraints::{Compare, all_different};
//! use csp_core::{Model, Solver};
//!
//! // TO + GO = OUT
//! let mut model = Model::new();
//! let [t, g, o] = [(); 3].map(|()| model.int_var(1..=9));
//! let u = model.int_var(0..=9);
//! model.post(all_different([t, g, o, u]));
//! model.post((10 * t + o + 10 * g + o).equal_to(100 * o + 10 * u + t));
//! let solution = Solver::new(&model).first()?.solution.unwrap();
//! assert_eq!(solution.values([t, o, g, u]), [2, 1, 8, 0]);
//! # Ok::<(), csp_core::ModelError>(())
//! ```
//!
//! Indices, nodes and states count from 0. Wherever a variable is wanted, a constant or a Boolean variable will do.
//! Arguments that don't fit together, such as lists of different lengths, are an error when the model is solved.

mod arithmetic;
mod composed;
mod counting;
mod distinct;
mod extension;
mod graph;
mod lex;
mod linear;
mod logic;
mod scheduling;
mod supports;

pub use arithmetic::{abs, divide, maximum, minimum, power, remainder, times};
pub use composed::{
    all_different_except, bin_packing_load, nvalue, optional_cumulative, optional_disjunctive,
    value_precede_chain,
};
pub use counting::{count, count_true, global_cardinality};
pub use distinct::{all_different, circuit, inverse, permutation};
pub use extension::{Automaton, element, regular, table};
pub use graph::{connected, grid_edges, subcircuit};
pub use lex::{lex_less, lex_less_equal};
pub use linear::{Compare, Linear};
pub use logic::{clause, conditional, implies, member, parity, reify, shared_with_strength, with_strength};
pub use scheduling::{cumulative, diffn, disjunctive, disjunctive_strict};

use csp_core::{Atom, IntVar, ModelError};

/// Any list of variables, Boolean variables or constants.
pub trait Vars: IntoIterator<Item: Into<IntVar>> + Sized {
    /// The list as integer variables.
    fn into_vars(self) -> Vec<IntVar> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<T: IntoIterator<Item: Into<IntVar>>> Vars for T {}

/// Any list of atoms or Boolean variables.
pub trait Atoms: IntoIterator<Item: Into<Atom>> + Sized {
    /// The list as atoms.
    fn into_atoms(self) -> Vec<Atom> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<T: IntoIterator<Item: Into<Atom>>> Atoms for T {}

fn require(is_met: bool, complaint: &str) -> Result<(), ModelError> {
    if is_met { Ok(()) } else { Err(ModelError::BadArguments(complaint.to_owned())) }
}

/// A constraint that would need more parts than this, one for each pair of something, gets one propagator instead.
/// Parts learn better, but each takes hundreds of bytes.
const MOST_PAIRS: usize = 1 << 16;

/// A quadratic propagator over more variables than this looks at the limits as it goes.
const LONG_RUN: usize = 1000;
