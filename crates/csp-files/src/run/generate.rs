//! Makes puzzles: a random solution, less every clue that the others imply.

use csp_core::{Atom, Query, Solution, Solver};
use csp_problem::{Array, Claim, Goal, Notation, Problem, Puzzle};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use super::rules::Unstated;
use super::{Control, Job};
use crate::{Document, Error, Registry};

/// A puzzle with exactly one solution, from which no clue can be dropped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// Each clue as a rule, such as `x[0][2] == 5`.
    pub clues: Vec<String>,
    /// The problem file with them.
    pub file: String,
}

impl Generated {
    /// Adds clues about the array `clues` to the problem of `document`, at random by its seed. That array is by default
    /// a built-in kind's own, or the only output. Returns `None` if it was stopped.
    ///
    /// # Errors
    /// Bad input, or if no clues about that array leave exactly one solution.
    pub fn new(
        registry: &Registry,
        document: Document,
        clues: Option<&str>,
        control: &Control,
    ) -> Result<Option<Self>, Error> {
        let (job, portable) = Job::portable(registry, document)?;
        let [Ok(instance)] = &job.instances[..] else {
            return Err(Error::input("a puzzle is made from one problem, and this file holds several"));
        };
        let (puzzle, mut problem) = (instance.puzzle(), Problem::for_file(Some(Goal::All), true));
        puzzle.state(&mut problem).map_err(|error| job.blame(error))?;
        let own = problem.arrays.len();
        let should_stop = || control.reached(job.time_limit()).is_some();
        let made = job.rules.apply(&mut problem, &job.document, &should_stop).and_then(|_| {
            check(puzzle, &problem)?;
            let (position, solver) =
                (clue_array(&problem.arrays, own, clues)?, problem.solver_for_file(false));
            let maker = Maker { job: &job, control, solver };
            Ok((position, maker.clues(&problem, &problem.arrays[position])?))
        });
        let (position, values) = match made {
            Ok(made) => made,
            Err(Unstated::Stopped) => return Ok(None),
            Err(Unstated::Error(error)) => return Err(error),
        };
        let given = values.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?)));
        let clues: Vec<String> =
            given.map(|(at, value)| rule(&problem.arrays[position], at, value)).collect();
        let file = match puzzle.with_clues(&values).filter(|_| position == 0 && own > 0) {
            Some(entry) => portable.with(Some(entry), &[]),
            None => portable.with(None, &clues),
        };
        Ok(Some(Self { clues, file: file? }))
    }
}

fn check(puzzle: &dyn Puzzle, problem: &Problem) -> Result<(), Error> {
    if problem.model.objective().is_some() {
        return Err(Error::input("a puzzle has one solution, so it can't have an objective or soft rules"));
    }
    let doubt = puzzle.doubt(&Claim { count: 1, optimum: None, is_extended: true });
    doubt.map_or(Ok(()), |cause| {
        Err(Error::input(format!("no solution could be proved the only one: {cause}")))
    })
}

/// The position of the array that clues are about. The first `own` arrays are the kind's.
fn clue_array(arrays: &[Array], own: usize, name: Option<&str>) -> Result<usize, Error> {
    let names: Vec<&str> = arrays.iter().map(|array| &*array.name).collect();
    let outputs: Vec<usize> = (0..arrays.len()).filter(|&at| arrays[at].is_output).collect();
    match (name, &outputs[..]) {
        (Some(name), _) => {
            names.iter().position(|&own| own == name).ok_or_else(|| Error::unknown("variable", name, &names))
        }
        (None, _) if own == 1 => Ok(0),
        (None, &[only]) => Ok(only),
        _ => {
            Err(Error::input("it is not clear which array the clues are about").hint("name it with --clues"))
        }
    }
}

/// That an item of `array` has `value`, in the language. Names are given by their numbers, which any text survives.
fn rule(array: &Array, position: usize, value: i64) -> String {
    let index =
        |axis: usize| position / array.shape[axis + 1..].iter().product::<usize>() % array.shape[axis];
    let indices: String = (0..array.shape.len()).map(|axis| format!("[{}]", index(axis))).collect();
    let is_plain = |word: &str| {
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let name = if is_plain(&array.name) { array.name.clone() } else { format!("({})", array.name) };
    let value = match array.notation {
        Notation::Boolean => (value == 1).to_string(),
        Notation::Decimal(scale) => format!("{value}.0 / {scale}"),
        _ => value.to_string(),
    };
    format!("{name}{indices} == {value}")
}

struct Maker<'a> {
    job: &'a Job,
    control: &'a Control,
    solver: Solver,
}

impl Maker<'_> {
    /// Up to `most` solutions; fewer only if there are no more.
    fn solutions(&self, solver: Solver, most: usize) -> Result<Vec<Solution>, Unstated> {
        let left = self.job.time_limit().map(|limit| limit.saturating_sub(self.control.elapsed()));
        let solver = left
            .into_iter()
            .fold(solver.threads(1).cancel_on(self.control.cancel.clone()), Solver::time_limit);
        let query = if most == 1 { Query::First } else { Query::All };
        let mut search = solver.start(query).map_err(|error| self.job.blame(error))?;
        let found: Vec<Solution> = search.by_ref().take(most).collect();
        let outcome = search.finish();
        match outcome.error {
            Some(error) => Err(self.job.blame(error).into()),
            None if found.len() < most && !outcome.complete => Err(Unstated::Stopped),
            None => Ok(found),
        }
    }

    /// The clue about each item of `array`, if it has one.
    fn clues(&self, problem: &Problem, array: &Array) -> Result<Vec<Option<i64>>, Unstated> {
        let seed = self.job.settings.search.seed;
        let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
        let wishes: Vec<_> =
            problem.outputs().map(|x| (x, random.random_range(problem.model.bounds(x)))).collect();
        let found = self.solutions(self.solver.clone().seed(seed).hint(wishes), 1)?;
        let solution = found
            .first()
            .ok_or_else(|| Error::input("this problem has no solution").hint("csp explain says why"))?;
        let mut clues: Vec<Option<i64>> = array.vars.iter().map(|&x| Some(solution.value(x))).collect();
        let given = |clues: &[Option<i64>], more: Option<Atom>| {
            let facts = array.vars.iter().zip(clues).filter_map(|(x, value)| Some(x.equals((*value)?)));
            self.solver.clone().given(facts.chain(more))
        };
        if self.solutions(given(&clues, None), 2)?.len() > 1 {
            let message = format!("even with all of `{}` given, there are several solutions", array.name);
            return Err(Error::input(message)
                .hint("choose another array, another seed, or fewer outputs")
                .into());
        }
        let mut order: Vec<usize> = (0..clues.len()).collect();
        order.shuffle(&mut random);
        // Fewer clues leave no fewer solutions, so a clue that is needed once stays needed.
        for at in order {
            let (x, value) = (array.vars[at], clues[at].take());
            let is_needed = match value.filter(|_| array.is_output) {
                Some(value) => !self.solutions(given(&clues, Some(x.differs(value))), 1)?.is_empty(),
                None => self.solutions(given(&clues, None), 2)?.len() > 1,
            };
            clues[at] = value.filter(|_| is_needed);
        }
        Ok(clues)
    }
}
