//! Conditions: from expressions, and into constraints or atoms.

use std::sync::Arc;

use csp_constraints::{Compare, clause, implies, member, reify};
use csp_core::{Atom, Builder, Constraint, IntVar, ModelError, ValueSet};
use csp_problem::spelling::same_name;

use super::scope::Scope;
use super::value::{Condition, List, Value};
use super::{Compiler, Helper};
use crate::error::{Result, Span};
use crate::syntax::{Comparison, Expr, Form};

impl Compiler<'_> {
    /// The condition that `make` builds, and that all in it is defined.
    pub(super) fn defined(&mut self, make: impl FnOnce(&mut Self) -> Result<Condition>) -> Result<Condition> {
        let mark = self.provisos.len();
        let condition = make(self)?;
        Ok(if self.provisos.len() == mark {
            condition
        } else {
            Condition::all(self.provisos.drain(mark..).chain([condition]))
        })
    }

    pub(super) fn condition(&mut self, expr: &Expr, scope: &Scope) -> Result<Condition> {
        let at = expr.span;
        self.defined(|this| match &expr.form {
            Form::Not(inner) => this.descend(at, |this| Ok(!this.condition(inner, scope)?)),
            Form::And(parts) => this.connect(parts, 0, true, scope),
            Form::Or(parts) => this.connect(parts, 0, false, scope),
            Form::Implies(parts) => this.connect(parts, parts.len() - 1, false, scope),
            Form::Compare(comparison, sides) => this.comparison(*comparison, sides, scope, at),
            Form::In(sides) => this.membership(sides, scope, at),
            _ => {
                let value = this.value(expr, scope)?;
                this.truth(value, at)
            }
        })
    }

    /// Joins `parts`, of which the first `negated` are negated. A constant that decides it ends the evaluation.
    fn connect(&mut self, parts: &[Expr], negated: usize, neutral: bool, scope: &Scope) -> Result<Condition> {
        let mut conditions = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            let condition = self.descend(part.span, |this| this.condition(part, scope))?;
            conditions.push(if index < negated { !condition } else { condition });
            if matches!(conditions[index], Condition::Constant(truth) if truth != neutral) {
                break;
            }
        }
        Ok(Condition::join(conditions, neutral))
    }

    /// A value as a condition. A number will do if it can only be 0 or 1.
    pub(super) fn truth(&mut self, value: Value, at: Span) -> Result<Condition> {
        let not_a_condition =
            || at.error("this is a number, where a condition belongs").with_hint("compare it with something");
        match value {
            Value::Constant(number @ (0 | 1), _) => Ok(Condition::Constant(number == 1)),
            Value::Constant(..) => Err(not_a_condition()),
            Value::Condition(condition) => {
                self.expand(condition.size() - 1, at)?;
                Ok(std::rc::Rc::unwrap_or_clone(condition))
            }
            Value::List(_) | Value::Choice(_) => Err(at
                .error("this is a list, where a condition belongs")
                .with_hint("put it in all(...) or any(...)")),
            _ => {
                let x = self.var(&value, at)?;
                if let (0.., ..=1) = self.bounds(x) {
                    Ok(Condition::Atom(x.at_least(1)))
                } else {
                    Err(not_a_condition())
                }
            }
        }
    }

    fn comparison(
        &mut self,
        comparison: Comparison,
        [left, right]: &[Expr; 2],
        scope: &Scope,
        at: Span,
    ) -> Result<Condition> {
        let Form::Call(name, arguments) = &left.form else {
            return self.plain_comparison(comparison, left, right, scope, at);
        };
        if !same_name(name, "abs") || arguments.len() != 1 || self.meaning(name, scope).is_some() {
            return self.plain_comparison(comparison, left, right, scope, at);
        }
        // A distance compared with a constant is two linear comparisons, which prune more than a helper would.
        let (inner, right) = (self.amount(&arguments[0], scope)?, self.number(right, scope)?);
        if !matches!(right, Value::Constant(1.., _)) || matches!(inner, Value::Constant(..)) {
            let left = self.abs(inner, at)?;
            return self.compare(comparison, &left, &right, at);
        }
        let mirrored = self.add([(-1, inner.clone())], at)?;
        let sides =
            [self.compare(comparison, &inner, &right, at)?, self.compare(comparison, &mirrored, &right, at)?];
        Ok(Condition::join(
            sides,
            matches!(comparison, Comparison::NotEqual | Comparison::Less | Comparison::AtMost),
        ))
    }

    fn plain_comparison(
        &mut self,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
        scope: &Scope,
        at: Span,
    ) -> Result<Condition> {
        let (left, right) = (self.number(left, scope)?, self.number(right, scope)?);
        self.compare(comparison, &left, &right, at)
    }

    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: &Value,
        right: &Value,
        at: Span,
    ) -> Result<Condition> {
        self.check_alike(left.tag(), right.tag(), at)?;
        if let (Value::Constant(a, _), Value::Constant(b, _)) = (left, right) {
            return Ok(Condition::Constant(match comparison {
                Comparison::Equal => a == b,
                Comparison::NotEqual => a != b,
                Comparison::Less => a < b,
                Comparison::AtMost => a <= b,
                Comparison::Greater => a > b,
                Comparison::AtLeast => a >= b,
            }));
        }
        let (a, b) = (self.terms(left, at)?.sum(), self.terms(right, at)?.sum());
        Ok(Condition::from(match comparison {
            Comparison::Equal => a.equal_to(b),
            Comparison::NotEqual => a.differs_from(b),
            Comparison::Less => a.less_than(b),
            Comparison::AtMost => a.no_more_than(b),
            Comparison::Greater => a.greater_than(b),
            Comparison::AtLeast => a.no_less_than(b),
        }))
    }

    fn membership(&mut self, [item, list]: &[Expr; 2], scope: &Scope, at: Span) -> Result<Condition> {
        let item = self.number(item, scope)?;
        let (low, high) = match &list.form {
            // Only here may the ends of a range be variables.
            Form::Range(ends) => (self.number(&ends[0], scope)?, self.number(&ends[1], scope)?),
            _ => match self.value(list, scope).and_then(|value| self.list(value, list.span))? {
                List::Range(low, high, tag) => (Value::Constant(low, tag), Value::Constant(high, tag)),
                items => {
                    let mut flat = Vec::new();
                    self.flatten(Value::List(items), &mut flat, list.span)?;
                    return self.is_among(&item, &flat, at);
                }
            },
        };
        let above = self.compare(Comparison::AtLeast, &item, &low, at)?;
        Ok(Condition::all([above, self.compare(Comparison::AtMost, &item, &high, at)?]))
    }

    fn is_among(&mut self, item: &Value, list: &[Value], at: Span) -> Result<Condition> {
        list.iter().try_for_each(|other| self.check_alike(item.tag(), other.tag(), at))?;
        let constant =
            |value: &Value| if let Value::Constant(number, _) = *value { Some(number) } else { None };
        if let (None, Some(values)) =
            (constant(item), list.iter().map(constant).collect::<Option<ValueSet>>())
        {
            let x = self.var(item, at)?;
            return Ok(self.member(x, &values));
        }
        let equalities = list.iter().map(|other| self.compare(Comparison::Equal, item, other, at));
        Ok(Condition::any(equalities.collect::<Result<Vec<_>>>()?))
    }

    /// `x` is one of `values`, as an atom if one will do.
    pub(super) fn member(&self, x: IntVar, values: &ValueSet) -> Condition {
        let domain = self.problem.model.domain(x);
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

    /// An atom that holds exactly when `condition` does.
    pub(super) fn atom(&mut self, condition: Condition, at: Span) -> Result<Atom> {
        self.descend(at, |this| {
            Ok(match condition {
                Condition::Constant(truth) => truth.into(),
                Condition::Atom(atom) => atom,
                Condition::Linear(linear) => this.reified(linear),
                Condition::Member(x, values) => this.reified(member(x, values)),
                Condition::Global(constraint, true) => this.reified(Shared(constraint)),
                Condition::Global(_, false) | Condition::All(_) => !this.atom(!condition, at)?,
                Condition::Any(parts) => {
                    let atoms = this.atoms(parts, at)?;
                    this.reified(clause(atoms))
                }
            })
        })
    }

    fn atoms(&mut self, conditions: Vec<Condition>, at: Span) -> Result<Vec<Atom>> {
        conditions.into_iter().map(|condition| self.atom(condition, at)).collect()
    }

    fn reified(&mut self, constraint: impl Constraint) -> Atom {
        let holds = self.problem.model.bool_var();
        self.problem.model.post(reify(holds, constraint));
        holds.is_true()
    }

    /// A variable that is 1 where `condition` holds, and else 0.
    pub(super) fn indicator(&mut self, condition: &Condition, at: Span) -> Result<IntVar> {
        self.expand(condition.size() - 1, at)?;
        let atom = self.atom(condition.clone(), at)?;
        let (x, (low, high)) = (atom.var(), self.bounds(atom.var()));
        let (low, high) = (low as i64, high as i64);
        Ok(match (high - low, atom.accepts(low), atom.accepts(high)) {
            (0 | 1, false, true) => x - low,
            (0 | 1, true, false) => high - x,
            (0 | 1, always, _) => IntVar::constant(always.into()),
            _ => self.helper(Helper::Indicator(atom), (0..=1).into(), |holds| reify(holds.at_least(1), atom)),
        })
    }

    /// Posts that `condition` holds wherever `guard` does, as part of the rule that `switch` turns on.
    pub(super) fn enforce(
        &mut self,
        condition: Condition,
        guard: Atom,
        switch: Atom,
        at: Span,
    ) -> Result<()> {
        self.descend(at, |this| {
            match condition {
                Condition::Constant(true) | Condition::Atom(Atom::TRUE) => {}
                Condition::All(parts) => {
                    parts.into_iter().try_for_each(|part| this.enforce(part, guard, switch, at))?
                }
                Condition::Linear(linear) => this.post(linear, guard, switch),
                Condition::Member(x, values) => this.post(member(x, values), guard, switch),
                Condition::Global(constraint, true) => this.post(Shared(constraint), guard, switch),
                Condition::Any(mut parts) => {
                    // `atom -> rule` needs no helper.
                    parts.sort_by_key(|part| !matches!(part, Condition::Atom(_)));
                    match (guard, <[Condition; 2]>::try_from(parts)) {
                        (Atom::TRUE, Ok([Condition::Atom(unless), rule])) => {
                            this.enforce(rule, !unless, switch, at)?
                        }
                        (_, parts) => {
                            let atoms = this.atoms(parts.map_or_else(|parts| parts, Vec::from), at)?;
                            this.post_clause(atoms, guard, switch);
                        }
                    }
                }
                _ => {
                    let atom = this.atom(condition, at)?;
                    this.post_clause(vec![atom], guard, switch);
                }
            }
            Ok(())
        })
    }

    fn post_clause(&mut self, mut atoms: Vec<Atom>, guard: Atom, switch: Atom) {
        atoms.extend((guard != Atom::TRUE).then_some(!guard));
        self.problem.post_if(switch, Arc::new(clause(atoms)));
    }

    fn post(&mut self, constraint: impl Constraint, guard: Atom, switch: Atom) {
        let guarded: Arc<dyn Constraint> = match guard {
            Atom::TRUE => Arc::new(constraint),
            _ => Arc::new(implies(guard, constraint)),
        };
        self.problem.post_if(switch, guarded);
    }
}

/// A constraint behind a pointer, for functions that take one by value.
struct Shared(Arc<dyn Constraint>);

impl Constraint for Shared {
    fn scope(&self) -> Vec<IntVar> {
        self.0.scope()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.0.is_satisfied(values)
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        self.0.is_broken(values)
    }

    fn post(&self, to: &mut Builder) -> std::result::Result<(), ModelError> {
        to.post_shared(self.0.clone())
    }

    fn name(&self) -> &str {
        self.0.name()
    }
}
