//! Parts of the search space, in a form that can be stored and handed to another process.

use crate::Atom;

/// A part of the search space: the solutions that satisfy all the atoms of a path, and those of each fork off it.
///
/// A fork `(depth, atom)` stands for the first `depth` atoms of the path, and then `atom`. So all that a depth-first
/// search has left is one subproblem, whose size grows only with the depth.
///
/// ```
/// use csp_core::{Model, Solver, Subproblem};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(0..=9), model.int_var(0..=9));
/// let path: Subproblem = [x.equals(3), y.at_least(8)].into_iter().collect();
/// let part = path.with_forks([(0, x.equals(4))]);
/// assert_eq!(Solver::new(&model).within([part]).count()?.count, 2 + 10);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subproblem {
    path: Vec<Atom>,
    /// Shallowest first.
    forks: Vec<(usize, Atom)>,
}

impl Subproblem {
    /// The atoms of the path, from the root down.
    pub fn atoms(&self) -> &[Atom] {
        &self.path
    }

    /// The forks, shallowest first.
    pub fn forks(&self) -> &[(usize, Atom)] {
        &self.forks
    }

    /// Adds forks. Each stands in for an atom of the path, and must share no solution with it or its other forks.
    #[must_use]
    pub fn with_forks(mut self, forks: impl IntoIterator<Item = (usize, Atom)>) -> Self {
        self.forks.extend(forks);
        self.forks.sort_by_key(|&(depth, _)| depth);
        self
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        self.forks.last().is_none_or(|&(depth, _)| depth < self.path.len())
    }

    pub(crate) fn all_atoms(&self) -> impl Iterator<Item = Atom> {
        self.path.iter().copied().chain(self.forks.iter().map(|&(_, atom)| atom))
    }
}

impl FromIterator<Atom> for Subproblem {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        Self { path: atoms.into_iter().collect(), forks: Vec::new() }
    }
}
