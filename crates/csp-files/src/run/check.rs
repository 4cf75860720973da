//! Holds the solutions of other solvers against a problem.

use std::collections::HashSet;
use std::time::Duration;

use csp_core::{IntVar, MAX_VALUE, Objective, Solver, Verdict};
use csp_problem::spelling::excerpt;
use csp_problem::{Array, Fraction, Goal, Notation, Problem, Rank};
use csp_xcsp3::Instantiation;

use super::Job;
use super::rules::Unstated;
use crate::Error;

/// How long the search for the variables that a solution does not print may take.
const LONGEST_CHECK: Duration = Duration::from_secs(60);

/// Why a solution was not accepted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// It could not be read or checked.
    Unclear(String),
    /// It is none, or has another objective than it claims.
    Wrong(String),
}

/// A stated problem. [`Job::checker`] makes one.
#[derive(Debug)]
pub struct Checker {
    problem: Problem,
    goal: Goal,
}

impl Job {
    /// States its problem, to check solutions from elsewhere.
    ///
    /// # Errors
    /// If its rules are at fault, or it has not exactly one puzzle.
    pub fn checker(&self) -> Result<Checker, Error> {
        let [Ok(instance)] = &self.instances[..] else {
            return Err(Error::input("another solver's answer can be checked only for a file of one puzzle"));
        };
        // As if it were extended, so that it rules out no mirror images.
        let mut problem = Problem::for_file(self.goal(), true);
        instance.puzzle().state(&mut problem).map_err(|error| self.blame(error))?;
        if let Err(Unstated::Error(error)) = self.rules.apply(&mut problem, &self.document, &|| false) {
            return Err(error);
        }
        let goal =
            self.goal().unwrap_or(if problem.model.objective().is_some() { Goal::Best } else { Goal::First });
        Ok(Checker { problem, goal })
    }
}

/// The value of a variable of `array` that FlatZinc prints as `word`.
fn flatzinc_value(word: &str, array: &Array) -> Option<i64> {
    match (word, &array.notation) {
        ("true" | "false", _) => Some((word == "true").into()),
        (_, &Notation::Decimal(scale)) => {
            let (above, below) = Fraction::from_rounded(word.parse().ok()?)?.parts();
            (scale % below == 0).then(|| above.checked_mul(scale / below))?
        }
        _ => word.parse().ok(),
    }
}

impl Checker {
    /// What is asked of the problem.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// Which way its objective is optimised, if it has one.
    pub fn is_maximized(&self) -> Option<bool> {
        self.problem.model.objective().map(|objective| matches!(objective, Objective::Maximize(_)))
    }

    /// Turns an objective into the user's first goal.
    pub fn rank(&self) -> Rank {
        self.problem.ranks.first().copied().unwrap_or_default()
    }

    /// Checks a solution in FlatZinc's form, such as `x = array1d(1..2, [4, 5]);`, and returns its objective.
    ///
    /// # Errors
    /// If it is not accepted.
    pub fn flatzinc(&self, text: &str) -> Result<Option<i64>, Rejection> {
        let arrays: std::collections::HashMap<&str, &Array> =
            self.problem.arrays.iter().map(|array| (&*array.name, array)).collect();
        let mut values = Vec::new();
        for (name, written) in text.split(';').filter_map(|statement| statement.split_once('=')) {
            // The solver's own copy of the problem may print more.
            let Some(array) = arrays.get(name.trim()) else { continue };
            let list =
                written.split_once('[').map_or(written, |(_, rest)| rest.split(']').next().unwrap_or(rest));
            let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
            let own: Option<Vec<i64>> = words.map(|word| flatzinc_value(word, array)).collect();
            let own = own.filter(|own| own.len() == array.vars.len());
            let unfit = || {
                Rejection::Unclear(format!("its values of {} don't fit the problem", excerpt(&array.name)))
            };
            values.extend(array.vars.iter().copied().zip(own.ok_or_else(unfit)?));
        }
        self.complete(&values)
    }

    /// Checks an `<instantiation>` of XCSP3, and returns its objective.
    ///
    /// # Errors
    /// If it is not accepted.
    pub fn xcsp3(&self, text: &str) -> Result<Option<i64>, Rejection> {
        let read = Instantiation::read(text, &self.problem.arrays);
        let Instantiation { values, cost, .. } =
            read.map_err(|fault| Rejection::Unclear(format!("its solution can't be read: {fault}")))?;
        let objective = self.complete(&values)?;
        match cost.zip(objective.map(|value| self.rank().show(value))) {
            Some((claimed, real)) if real != claimed.into() => Err(Rejection::Wrong(format!(
                "it claims the objective {claimed} for a solution that has {real}"
            ))),
            _ => Ok(objective),
        }
    }

    /// Searches for the other variables, and returns the best objective that `values` allow.
    fn complete(&self, values: &[(IntVar, i64)]) -> Result<Option<i64>, Rejection> {
        let model = &self.problem.model;
        let name = |x| self.problem.arrays.iter().find_map(|array| array.name_of(x)).unwrap_or_default();
        let given: HashSet<usize> = values.iter().map(|(x, _)| x.index()).collect();
        let matters = |x: IntVar| {
            let is_objective =
                model.objective().is_some_and(|objective| objective.var().index() == x.index());
            model.domain(x).len() > 1 && (is_objective || !model.constraints_on(x).is_empty())
        };
        if let Some(x) = self.problem.outputs().find(|&x| !given.contains(&x.index()) && matters(x)) {
            return Err(Rejection::Unclear(format!("its solution has no value for {}", name(x))));
        }
        let is_outside = |&&(x, value): &&(IntVar, i64)| {
            !(-MAX_VALUE..=MAX_VALUE).contains(&value) || !model.domain(x).contains(value)
        };
        if let Some(&(x, value)) = values.iter().find(is_outside) {
            return Err(Rejection::Wrong(format!(
                "its solution has {} = {value}, which the problem does not allow",
                name(x)
            )));
        }
        let solver = Solver::new(model)
            .given(values.iter().map(|(x, value)| x.equals(*value)))
            .time_limit(LONGEST_CHECK);
        let is_optimized = self.goal == Goal::Best && model.objective().is_some();
        let outcome = if is_optimized { solver.best() } else { solver.first() };
        let outcome = outcome.map_err(|error| Rejection::Unclear(error.to_string()))?;
        match outcome.verdict {
            Verdict::Unsatisfiable => Err(Rejection::Wrong("its solution breaks a constraint".to_owned())),
            Verdict::Unknown => {
                Err(Rejection::Unclear("its solution could not be checked in a minute".to_owned()))
            }
            _ => Ok(outcome.objective.filter(|_| is_optimized)),
        }
    }
}
