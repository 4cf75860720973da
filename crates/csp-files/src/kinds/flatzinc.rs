//! `kind = "flatzinc"`.

use std::path::Path;

use csp_core::{IntVar, ModelError, RestartPolicy};
use csp_flatzinc::FlatZinc;
use csp_problem::{Array, Claim, Goal, Notation, Problem, Puzzle, Rank};
use serde::Deserialize;

use crate::{Error, Input, Kind, Text};

pub(crate) struct Flat;

#[derive(Deserialize)]
pub(crate) struct Keys {
    file: String,
}

/// The puzzle of a FlatZinc file. Its arrays are the file's outputs.
#[derive(Debug)]
pub struct FlatProblem {
    /// The file.
    pub flat: FlatZinc,
    /// The line by which an explanation names each constraint.
    lines: Vec<u32>,
}

/// Reads the `text` of the file at `path`.
fn parse(text: &Text, path: &Path) -> Result<FlatZinc, Error> {
    let has_ending = |ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    FlatZinc::read(text).map_err(|error| {
        if !has_ending("mzn") && !has_ending("dzn") {
            return text.error(error.span, error.message);
        }
        let (name, model) = (path.to_string_lossy(), if has_ending("dzn") { "MODEL.mzn " } else { "" });
        let name = shlex::try_quote(&name).unwrap_or_default();
        Error::input(format!("{name} is in MiniZinc, which csp solves through the program `minizinc`"))
            .hint(format!("run `csp minizinc install` once, then `minizinc --solver csp {model}{name}`"))
    })
}

impl Kind for Flat {
    const NAME: &'static str = "flatzinc";
    const SUMMARY: &'static str = "A FlatZinc file, as text or JSON";
    const EXTENSIONS: &'static [&'static str] = &["fzn", "mzn", "dzn"];
    type Keys = Keys;
    type Puzzle = FlatProblem;

    fn read(&self, keys: Keys, input: &Input) -> Result<FlatProblem, Error> {
        let text = input.file("problem.file", &keys.file)?;
        let flat = parse(&text, keys.file.as_ref())?;
        flat.warnings.iter().for_each(|warning| input.warn(warning));
        let line_of = |id| flat.origin(id).map_or(0, |at| text.line_of(at) as u32);
        Ok(FlatProblem { lines: flat.model.constraints().map(line_of).collect(), flat })
    }

    fn hint(&self, puzzle: &FlatProblem) -> Vec<(IntVar, i64)> {
        puzzle.flat.hint.clone()
    }

    fn restarts(&self, FlatProblem { flat, .. }: &FlatProblem) -> Option<Box<dyn RestartPolicy>> {
        flat.restarts.clone().filter(|_| flat.is_annotated)
    }
}

impl Puzzle for FlatProblem {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let model = &self.flat.model;
        if problem.goal() == Some(Goal::Propagate)
            && let Some(cause) = self.doubt(&Claim { is_extended: true, ..Claim::default() })
        {
            return Err(ModelError::BadArguments(format!(
                "the domains would not be true: {cause}; declare bounds"
            )));
        }
        if problem.is_explaining() {
            problem.model = self.flat.without_constraints();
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
            let notation = match output.scale {
                Some(scale) => Notation::Decimal(scale),
                None if output.is_boolean => Notation::Boolean,
                None => Notation::Number,
            };
            problem.arrays.push(Array::new(&output.name, &shape, output.vars.clone()).written_as(notation));
        }
        problem.ranks = vec![Rank { denominator: self.flat.objective_scale, ..Rank::default() }];
        let stages = self.flat.stages.clone();
        if self.flat.is_annotated {
            problem.prescribe(stages)
        } else {
            problem.advise(stages)
        }
        Ok(())
    }

    fn doubt(&self, claim: &Claim) -> Option<String> {
        self.flat.doubt(claim)
    }
}
