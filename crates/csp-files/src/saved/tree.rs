//! A count on the generic engine, stored in the problem's own terms.
//!
//! A stored fact names a variable by its place in a solution, so it means the same however the rules are compiled
//! and whichever heuristics go on with it.

use std::collections::HashMap;

use csp_core::{Atom, IntVar, Relation, Subproblem};
use csp_problem::{Array, Problem};
use serde::{Deserialize, Serialize};

/// The name and the dimensions of each array.
pub(crate) type Shape = Vec<(String, Vec<usize>)>;

pub(crate) fn shape_of<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> Shape {
    arrays.into_iter().map(|array| (array.name.clone(), array.shape.clone())).collect()
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TreeCount {
    pub(crate) variables: Shape,
    pub(crate) left: Vec<Part>,
    /// The solutions outside of what is left.
    pub(crate) count: u128,
}

/// A [`Subproblem`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Part {
    path: Vec<Fact>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    forks: Vec<(usize, Fact)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Fact(usize, Test, i64);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Test {
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    NotEqual,
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "<=")]
    AtMost,
}

/// The variables that make a solution. It translates between the engine's atoms and stored facts.
pub(crate) struct Outputs {
    pub(crate) shape: Shape,
    vars: Vec<IntVar>,
    /// The first place of each of the model's variables, by its index.
    places: HashMap<usize, usize>,
}

impl Outputs {
    pub(crate) fn of(problem: &Problem) -> Self {
        let vars: Vec<IntVar> = problem.outputs().collect();
        let places = vars.iter().enumerate().rev().map(|(place, x)| (x.index(), place)).collect();
        Self { shape: shape_of(problem.arrays.iter().filter(|array| array.is_output)), vars, places }
    }

    /// `None` if a branching of the user's own has branched on a hidden variable.
    pub(crate) fn store(&self, left: &[Subproblem]) -> Option<Vec<Part>> {
        let part = |subproblem: &Subproblem| {
            let path = subproblem.atoms().iter().map(|&atom| self.fact(atom));
            let forks = subproblem.forks().iter().map(|&(depth, atom)| Some((depth, self.fact(atom)?)));
            Some(Part { path: path.collect::<Option<_>>()?, forks: forks.collect::<Option<_>>()? })
        };
        left.iter().map(part).collect()
    }

    /// `None` if `count` is of other variables.
    pub(crate) fn restore(&self, count: &TreeCount) -> Option<Vec<Subproblem>> {
        let subproblem = |part: &Part| {
            let path: Subproblem = part.path.iter().map(|&fact| self.atom(fact)).collect::<Option<_>>()?;
            let forks = part.forks.iter().map(|&(depth, fact)| Some((depth, self.atom(fact)?)));
            Some(path.with_forks(forks.collect::<Option<Vec<_>>>()?))
        };
        (count.variables == self.shape).then(|| count.left.iter().map(subproblem).collect())?
    }

    fn fact(&self, atom: Atom) -> Option<Fact> {
        let place = *self.places.get(&atom.var().index())?;
        let is_negated = self.vars[place].parts().0 < 0;
        let test = match (atom.relation(), is_negated) {
            (Relation::Equal, _) => Test::Equal,
            (Relation::NotEqual, _) => Test::NotEqual,
            (Relation::AtLeast, false) | (Relation::AtMost, true) => Test::AtLeast,
            (Relation::AtMost, false) | (Relation::AtLeast, true) => Test::AtMost,
        };
        Some(Fact(place, test, atom.value_for(self.vars[place])))
    }

    fn atom(&self, Fact(place, test, value): Fact) -> Option<Atom> {
        self.vars.get(place).map(|x| match test {
            Test::Equal => x.equals(value),
            Test::NotEqual => x.differs(value),
            Test::AtLeast => x.at_least(value),
            Test::AtMost => x.at_most(value),
        })
    }
}
