//! What presolve has found out, for a constraint to restate itself with.

use std::ops::RangeInclusive;

use crate::{Atom, IntVar, ValueSet};

/// Says what stands for each variable once aliases are merged. See [`Constraint::rewritten`](crate::Constraint::rewritten).
#[derive(Clone, Copy, Debug)]
pub struct Rewrite<'a> {
    /// By variable: itself, or the shift or negation of another that it equals.
    pub(crate) stand_ins: &'a [IntVar],
    pub(crate) domains: &'a [ValueSet],
}

impl Rewrite<'_> {
    /// What stands for `x`.
    pub fn var(&self, x: IntVar) -> IntVar {
        x.restated_for(self.stand_ins[x.index()])
    }

    /// What stands for each of `vars`.
    pub fn vars(&self, vars: &[IntVar]) -> Vec<IntVar> {
        vars.iter().map(|&x| self.var(x)).collect()
    }

    /// The same fact, about what stands for its variable.
    pub fn atom(&self, atom: Atom) -> Atom {
        atom.restated_for(self.var(atom.var()))
    }

    /// The same for each of `atoms`.
    pub fn atoms(&self, atoms: &[Atom]) -> Vec<Atom> {
        atoms.iter().map(|&atom| self.atom(atom)).collect()
    }

    /// The least and the greatest value that `x` has left.
    pub fn bounds(&self, x: IntVar) -> RangeInclusive<i64> {
        let x = self.var(x);
        let (min, max) = self.domains[x.index()].bounds().unwrap_or_default();
        let (min, max) = if x.side.is_negated() { (-max, -min) } else { (min, max) };
        min + x.offset..=max + x.offset
    }
}
