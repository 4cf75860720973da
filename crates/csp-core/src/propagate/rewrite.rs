//! What presolve has found out, for a constraint to restate itself with.

use std::ops::RangeInclusive;

use crate::{Atom, IntVar, Relation, ValueSet};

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
        let stand_in = self.stand_ins[x.index()];
        (if x.side.is_negated() { -stand_in } else { stand_in }) + x.offset
    }

    /// What stands for each of `vars`.
    pub fn vars(&self, vars: &[IntVar]) -> Vec<IntVar> {
        vars.iter().map(|&x| self.var(x)).collect()
    }

    /// The same fact, about what stands for its variable.
    pub fn atom(&self, atom: Atom) -> Atom {
        let (x, value) = (self.var(atom.var()), atom.value());
        match atom.relation() {
            Relation::Equal => x.equals(value),
            Relation::NotEqual => x.differs(value),
            Relation::AtLeast => x.at_least(value),
            Relation::AtMost => x.at_most(value),
        }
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
