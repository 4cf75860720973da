//! `kind = "model"`: a puzzle with no rules of its own, so that the file's rules are all there is.

use csp_core::ModelError;
use csp_problem::{Problem, Puzzle};

use crate::{Error, Input, Kind};

#[derive(serde::Deserialize)]
pub(crate) struct Model {}

impl Kind for Model {
    const NAME: &str = "model";
    const SUMMARY: &str = "Your own variables and rules, in the expression language";
    type Keys = Self;
    type Puzzle = Self;

    fn read(&self, keys: Self, _: &Input) -> Result<Self, Error> {
        Ok(keys)
    }
}

impl Puzzle for Model {
    fn state(&self, _: &mut Problem) -> Result<(), ModelError> {
        Ok(())
    }
}
