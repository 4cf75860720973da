//! Conditions: from numbers, and into atoms or constraints.

use std::sync::Arc;

use csp_constraints::{clause, conditional, member, reify};
use csp_core::{Atom, Constraint, IntVar, ValueSet};

use super::{Encoder, Error, Helper, Result, Target};
use crate::{Condition, Relation, Term};

impl<T: Target> Encoder<T> {
    /// `a` and `b` are so related.
    pub fn compare(&mut self, relation: Relation, a: &Term, b: &Term) -> Result<Condition> {
        if let (Some(a), Some(b)) = (a.constant(), b.constant()) {
            return Ok(Condition::Constant(relation.holds(a, b)));
        }
        Ok(relation.between(self.terms(a)?.sum(), self.terms(b)?.sum()).into())
    }

    /// The absolute value of `a` and `b` are so related. With a constant `b`, that is two linear comparisons, which
    /// prune more than a helper would.
    pub fn compare_abs(&mut self, relation: Relation, a: &Term, b: &Term) -> Result<Condition> {
        if !matches!((a.constant(), b.constant()), (None, Some(1..))) {
            let size = self.abs(a)?;
            return self.compare(relation, &size, b);
        }
        let mirrored = self.sum([(-1, a.clone())])?;
        let sides = [self.compare(relation, a, b)?, self.compare(relation, &mirrored, b)?];
        Ok(Condition::join(sides, matches!(relation, Relation::NotEqual | Relation::Less | Relation::AtMost)))
    }

    /// `item` equals one of `list`.
    pub fn is_among(&mut self, item: &Term, list: &[Term]) -> Result<Condition> {
        if let (None, Some(values)) =
            (item.constant(), list.iter().map(Term::constant).collect::<Option<ValueSet>>())
        {
            return self.var(item).map(|x| self.member(x, &values));
        }
        let equalities = list.iter().map(|other| self.compare(Relation::Equal, item, other));
        equalities.collect::<Result<Vec<_>>>().map(Condition::any)
    }

    /// `x` is one of `values`: an atom, if one will do.
    pub fn member(&self, x: IntVar, values: &ValueSet) -> Condition {
        let domain = self.target.model().domain(x);
        let (inside, outside) = (domain.intersection(values), domain.intersection(&values.complement()));
        Condition::Atom(match (inside.bounds(), outside.bounds()) {
            (None, _) => Atom::FALSE,
            (_, None) => Atom::TRUE,
            (Some((low, high)), _) if low == high => x.equals(low),
            (_, Some((low, high))) if low == high => x.differs(low),
            (Some((low, _)), Some((_, below))) if below < low => x.at_least(low),
            (Some((_, high)), Some((above, _))) if high < above => x.at_most(high),
            _ => return Condition::Member(x, inside),
        })
    }

    /// A number as the condition that it is 1; `None` if it can be anything but 0 and 1.
    pub fn truth(&mut self, term: Term) -> Result<Option<Condition>> {
        Ok(match term {
            Term::Constant(value) => matches!(value, 0 | 1).then_some(Condition::Constant(value == 1)),
            Term::Condition(condition) => Some(Arc::unwrap_or_clone(condition)),
            _ => {
                let x = self.var(&term)?;
                matches!((self.bounds(x).low(), self.bounds(x).high()), (Some(0..), Some(..=1)))
                    .then(|| x.at_least(1).into())
            }
        })
    }

    /// A variable that is 1 where `atom` holds, and else 0.
    pub fn indicator(&mut self, atom: Atom) -> IntVar {
        let x = atom.var();
        let (low, high) = self.target.model().bounds(x).into_inner();
        match (high - low, atom.accepts(low), atom.accepts(high.max(low))) {
            (..=1, false, true) => x - low,
            (..=1, true, false) => high - x,
            (..=1, always, _) => IntVar::constant(always.into()),
            _ => self.helper(Helper::Indicator(atom), (0..=1).into(), |holds| reify(holds.at_least(1), atom)),
        }
    }

    /// An atom that holds exactly when `condition` does.
    pub fn atom(&mut self, condition: Condition) -> Result<Atom> {
        let key = self.shares_conditions;
        Ok(match condition {
            _ if self.target.should_stop() => return Err(Error::Stopped),
            Condition::Constant(truth) => truth.into(),
            Condition::Atom(atom) => atom,
            Condition::Linear(linear) => {
                self.reified(key.then(|| Helper::Linear(linear.clone())), Arc::new(linear))
            }
            Condition::Member(x, values) => {
                self.reified(key.then(|| Helper::Member(x, values.clone())), Arc::new(member(x, values)))
            }
            Condition::Global(constraint, true) => self.reified(None, constraint),
            Condition::Global(_, false) | Condition::All(_) => !self.atom(!condition)?,
            Condition::Any(parts) => {
                let atoms = self.atoms(parts)?;
                self.reified(key.then(|| Helper::Any(atoms.clone())), Arc::new(clause(atoms)))
            }
        })
    }

    fn atoms(&mut self, conditions: Vec<Condition>) -> Result<Vec<Atom>> {
        conditions.into_iter().map(|condition| self.atom(condition)).collect()
    }

    /// A Boolean for `constraint`. One with a `key` is shared.
    fn reified(&mut self, key: Option<Helper>, constraint: Arc<dyn Constraint>) -> Atom {
        let define = |holds: IntVar| conditional(holds.at_least(1), true, constraint);
        if let Some(key) = key {
            return self.helper(key, (0..=1).into(), define).at_least(1);
        }
        let holds = self.target.model_mut().bool_var();
        self.target.model_mut().post(define(holds.into()));
        holds.is_true()
    }

    /// Posts that `condition` holds.
    pub fn require(&mut self, condition: Condition) -> Result<()> {
        self.require_if(Atom::TRUE, condition)
    }

    /// Half reification: posts that `condition` holds wherever `guard` does.
    pub fn require_if(&mut self, guard: Atom, condition: Condition) -> Result<()> {
        match condition {
            _ if self.target.should_stop() => return Err(Error::Stopped),
            Condition::Constant(true) | Condition::Atom(Atom::TRUE) => {}
            Condition::All(parts) => parts.into_iter().try_for_each(|part| self.require_if(guard, part))?,
            Condition::Linear(linear) => self.post_if(guard, Arc::new(linear)),
            Condition::Member(x, values) => self.post_if(guard, Arc::new(member(x, values))),
            Condition::Global(constraint, true) => self.post_if(guard, constraint),
            Condition::Any(mut parts) => {
                // `atom -> rule` needs no helper.
                parts.sort_by_key(|part| !matches!(part, Condition::Atom(_)));
                match (guard, <[Condition; 2]>::try_from(parts)) {
                    (Atom::TRUE, Ok([Condition::Atom(unless), rule])) => self.require_if(!unless, rule)?,
                    (_, parts) => self.post_clause(guard, parts.map_or_else(|parts| parts, Vec::from))?,
                }
            }
            _ => self.post_clause(guard, vec![condition])?,
        }
        Ok(())
    }

    /// Full reification: posts that `condition` holds exactly where `atom` does.
    pub fn require_iff(&mut self, atom: Atom, condition: Condition) -> Result<()> {
        let constraint: Arc<dyn Constraint> = match condition {
            _ if atom == Atom::TRUE => return self.require(condition),
            Condition::Constant(truth) => Arc::new(Atom::from(truth)),
            Condition::Atom(other) => Arc::new(other),
            Condition::Linear(linear) => Arc::new(linear),
            Condition::Member(x, values) => Arc::new(member(x, values)),
            Condition::Global(constraint, true) => constraint,
            Condition::Global(_, false) | Condition::All(_) => return self.require_iff(!atom, !condition),
            Condition::Any(parts) => Arc::new(clause(self.atoms(parts)?)),
        };
        self.target.post_required(Arc::new(conditional(atom, true, constraint)));
        Ok(())
    }

    fn post_clause(&mut self, guard: Atom, parts: Vec<Condition>) -> Result<()> {
        let mut atoms = self.atoms(parts)?;
        atoms.extend((guard != Atom::TRUE).then_some(!guard));
        self.target.post_required(Arc::new(clause(atoms)));
        Ok(())
    }

    fn post_if(&mut self, guard: Atom, constraint: Arc<dyn Constraint>) {
        self.target.post_required(match guard {
            Atom::TRUE => constraint,
            _ => Arc::new(conditional(guard, false, constraint)),
        });
    }
}
