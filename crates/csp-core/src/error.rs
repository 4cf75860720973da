//! Why a model or a mix of settings can't be solved.

use crate::{MAX_VALUE, MAX_VARIABLES, Stop};

/// A model or a mix of settings that can't be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A variable, with its offset, could pass [`MAX_VALUE`].
    #[error("a variable's values must lie between -{MAX_VALUE} and {MAX_VALUE}; narrow its domain")]
    ValueOutOfRange,
    /// A sum could pass 128 bits.
    #[error("a sum could pass 128 bits; use smaller coefficients or narrower domains")]
    Overflow,
    /// The model has more than [`MAX_VARIABLES`] variables.
    #[error("a model holds at most {MAX_VARIABLES} variables")]
    TooManyVariables,
    /// A variable was not made by this model.
    #[error("a variable belongs to another model")]
    ForeignVariable,
    /// A constraint's arguments don't fit together; the text says how.
    #[error("{0}")]
    BadArguments(String),
    /// The search settings don't fit each other or the question; the text says how.
    #[error("{0}")]
    BadSettings(String),
    /// A solution breaks what the text names, by the model's own definitions.
    #[error(
        "a solution that the search found breaks {0}, so it was withheld; a propagator or a worker has a fault"
    )]
    WrongSolution(String),
    /// A limit was reached while the model was being posted. Pass it on with `?`: the solver reports it as an
    /// [`Outcome`](crate::Outcome) that was stopped, and never as an error.
    #[error("a limit was reached before the search began")]
    Stopped(Stop),
}
