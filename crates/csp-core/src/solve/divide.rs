//! Cuts a count into many parts, as in embarrassingly parallel search (Régin, Rezgui and Malapert, 2013).

use std::collections::VecDeque;

use web_time::Instant;

use super::Solver;
use super::start::stated_tree;
use crate::{ModelError, Query, Subproblem};

/// Reaching a part takes a step for each atom, so a tree that is all trunk is not followed to its end.
const DEEPEST: usize = 256;
/// How many parts may be tried for each that is wanted, where most of them fail.
const TRIES: usize = 16;

impl Solver {
    /// Cuts the search space into about `parts` subproblems that share no solution, and together hold them all.
    /// There are fewer if the tree is small, or a limit comes first. [`within`](Self::within) searches them.
    ///
    /// ```
    /// use csp_core::{Model, Solver};
    ///
    /// let mut model = Model::new();
    /// model.int_vars(3, 0..=9);
    /// let (solver, mut total) = (Solver::new(&model), 0);
    /// for part in solver.divide(8)? {
    ///     total += solver.clone().within([part]).count()?.count;
    /// }
    /// assert_eq!(total, 1000);
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`count`](Self::count) under [`within`](Self::within).
    pub fn divide(&self, parts: usize) -> Result<Vec<Subproblem>, ModelError> {
        let mut open = VecDeque::from(self.subproblems.clone().unwrap_or(vec![Subproblem::default()]));
        let Ok(mut tree) = stated_tree(&self.clone().within(open.clone()), Query::Count, Instant::now())?
        else {
            return Ok(open.into());
        };
        let mut whole = Vec::new();
        for _ in 0..parts.saturating_mul(TRIES).max(2 * DEEPEST) {
            let is_short = whole.len() + open.len() < parts;
            let Some(part) = is_short.then(|| open.pop_front()).flatten() else { break };
            let is_divisible = part.atoms().len() < DEEPEST && part.forks().is_empty();
            match if is_divisible { tree.halves(&part) } else { Ok(None) } {
                Ok(Some(halves)) => open.extend(
                    halves.into_iter().map(|half| part.atoms().iter().copied().chain([half]).collect()),
                ),
                Ok(None) => whole.push(part),
                Err(_) => {
                    whole.push(part);
                    break;
                }
            }
        }
        whole.extend(open);
        Ok(whole)
    }
}
