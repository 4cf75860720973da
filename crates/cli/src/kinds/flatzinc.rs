//! `kind = "flatzinc"`.

use csp_core::ModelError;
use csp_flatzinc::FlatZinc;
use csp_problem::{Array, Notation, Problem, Puzzle};
use serde::Deserialize;

use crate::{Error, Input, Kind};

pub(crate) struct Flat;

#[derive(Deserialize)]
pub(crate) struct Keys {
    file: String,
}

/// A file, and how an explanation names each of its constraints.
pub(crate) struct FlatProblem {
    flat: FlatZinc,
    lines: Vec<u32>,
}

impl Kind for Flat {
    const NAME: &'static str = "flatzinc";
    const SUMMARY: &'static str = "A FlatZinc file, as text or JSON";
    const EXTENSIONS: &'static [&'static str] = &["fzn"];
    type Keys = Keys;
    type Puzzle = FlatProblem;

    fn read(&self, keys: Keys, input: &Input) -> Result<FlatProblem, Error> {
        let text = input.file("problem.file", &keys.file)?;
        let flat = FlatZinc::read(&text).map_err(|error| text.error(error.span, error.message))?;
        flat.warnings.iter().chain(&flat.range_warning).for_each(|warning| input.warn(warning));
        let line_of = |id| flat.origin(id).map_or(0, |at| text.line_of(at) as u32);
        Ok(FlatProblem { lines: flat.model.constraints().map(line_of).collect(), flat })
    }
}

impl Puzzle for FlatProblem {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let model = &self.flat.model;
        if problem.is_explaining() {
            problem.model = model.without_constraints();
            let ids: Vec<_> = model.constraints().collect();
            for item in ids.chunk_by(|a, b| self.lines[a.index()] == self.lines[b.index()]) {
                let switch = match self.lines[item[0].index()] {
                    0 => csp_core::Atom::TRUE,
                    line => problem.switch(|| format!("the constraint on line {line}")),
                };
                item.iter().for_each(|&id| problem.post_if(switch, model.constraint(id).clone()));
            }
        } else {
            problem.model = model.clone();
        }
        for output in &self.flat.outputs {
            let shape: Vec<usize> = output.indices.iter().map(|range| range.clone().count()).collect();
            let notation = if output.is_boolean { Notation::Boolean } else { Notation::Number };
            problem.arrays.push(Array::new(&output.name, &shape, output.vars.clone()).written_as(notation));
        }
        problem.prescribe(self.flat.stages.clone());
        Ok(())
    }
}
