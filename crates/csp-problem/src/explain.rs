//! A minimal set of rules that can't hold together, by deletion with core refinement (Marques-Silva and Lynce, 2011).

use std::collections::HashSet;

use csp_core::{Answer, Atom, Incremental, ModelError, Solver, Stats, Stop, Verdict};

use crate::Problem;
use crate::problem::Blame;

/// Why a problem has no solution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether there is a solution.
    pub verdict: Verdict,
    /// If there is none, rules that can't hold together. Unless `stop` is set, dropping any one leaves a solution.
    pub conflict: Vec<String>,
    /// What ended the search early, if anything did.
    pub stop: Option<Stop>,
    /// What the search did.
    pub stats: Stats,
}

/// Finds a minimal conflict among the rules that `state` adds to a copy of `blank`. `limit` sets the solver's limits.
///
/// ```
/// use csp_core::ModelError;
/// use csp_problem::{Problem, explain};
///
/// let state = |problem: &mut Problem| {
///     let x = problem.array("x", &[], 0..=9)?[0];
///     problem.rule(|| "small".into(), x.at_most(2));
///     problem.rule(|| "not 1".into(), x.differs(1));
///     problem.rule(|| "large".into(), x.at_least(7));
///     Ok::<(), ModelError>(())
/// };
/// assert_eq!(explain(&Problem::new(), state, |solver| solver)?.conflict, ["small", "large"]);
/// # Ok::<(), ModelError>(())
/// ```
///
/// # Errors
/// Those of `state`, or of the model.
pub fn explain<E: From<ModelError>>(
    blank: &Problem,
    state: impl Fn(&mut Problem) -> Result<(), E>,
    limit: impl Fn(Solver) -> Solver,
) -> Result<Explanation, E> {
    let among = |blame: Blame| -> Result<Explanation, E> {
        let mut problem = blank.clone();
        problem.blame = blame;
        state(&mut problem)?;
        let mut search = limit(Solver::new(&problem.model)).incremental()?;
        let switches = problem.suspects.iter().map(|&(_, switch)| switch).collect();
        let (verdict, core, stop) = shrink(&mut search, switches)?;
        let blamed = problem.suspects.into_iter().filter(|(_, switch)| core.contains(switch));
        Ok(Explanation {
            verdict,
            conflict: blamed.map(|(name, _)| name).collect(),
            stop,
            stats: search.stats(),
        })
    };
    let mut explanation = among(Blame::Rules)?;
    if explanation.verdict == Verdict::Unsatisfiable && explanation.conflict.is_empty() {
        explanation = Explanation { verdict: Verdict::Unsatisfiable, ..among(Blame::Laws)? };
        if explanation.conflict.is_empty() {
            explanation.conflict.push("the rules of the puzzle itself".to_owned());
        }
    }
    Ok(explanation)
}

fn shrink(
    search: &mut Incremental,
    switches: Vec<Atom>,
) -> Result<(Verdict, HashSet<Atom>, Option<Stop>), ModelError> {
    let mut untested = match search.solve(&switches)? {
        Answer::Satisfiable(_) => return Ok((Verdict::Satisfiable, HashSet::new(), None)),
        Answer::Unknown(stop) => return Ok((Verdict::Unknown, HashSet::new(), Some(stop))),
        Answer::Unsatisfiable(core) => core,
    };
    let (mut needed, mut stop) = (Vec::new(), None);
    while stop.is_none()
        && let Some(candidate) = untested.pop()
    {
        match search.solve(&[&needed[..], &untested].concat())? {
            Answer::Satisfiable(_) => needed.push(candidate),
            Answer::Unsatisfiable(core) => {
                let core: HashSet<Atom> = core.into_iter().collect();
                untested.retain(|switch| core.contains(switch));
            }
            Answer::Unknown(limit) => {
                untested.push(candidate);
                stop = Some(limit);
            }
        }
    }
    Ok((Verdict::Unsatisfiable, needed.into_iter().chain(untested).collect(), stop))
}
