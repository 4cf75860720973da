//! A value for every variable.

use crate::{Atom, IntVar};

/// A value for every variable of a model.
///
/// It is collected from values in the order of [`Model::vars`](crate::Model::vars), which is how to restore a
/// stored one; [`Model::accepts`](crate::Model::accepts) then checks it.
///
/// ```
/// use csp_core::{Model, NotEqual, Solution};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=3), model.int_var(1..=3));
/// model.post(NotEqual::new(x, y));
/// let stored = Solution::from_iter([3, 1]);
/// assert!(model.accepts(&stored) && stored.holds(x.at_least(2)));
/// assert_eq!(stored.values([x, y + 10]), [3, 11]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Solution(pub(crate) Vec<i64>);

impl Solution {
    /// The value of a variable of the solved model.
    ///
    /// # Panics
    /// If the solution has no value for it.
    #[inline]
    pub fn value(&self, x: impl Into<IntVar>) -> i64 {
        let x = x.into();
        x.side.orient(self.0[x.index()]) + x.offset
    }

    /// The values of several variables.
    pub fn values(&self, vars: impl IntoIterator<Item = impl Into<IntVar>>) -> Vec<i64> {
        vars.into_iter().map(|x| self.value(x)).collect()
    }

    /// Whether an atom, or a Boolean variable, is true.
    pub fn holds(&self, atom: impl Into<Atom>) -> bool {
        let atom = atom.into();
        atom.accepts(self.value(atom.var()))
    }
}

impl FromIterator<i64> for Solution {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self([0].into_iter().chain(values).collect())
    }
}
