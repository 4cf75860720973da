//! Conditions.

use csp_expr::{Condition, Relation, Term};
use csp_problem::spelling::same_name;

use super::Compiler;
use super::scope::Scope;
use super::value::{List, Tag, Value};
use crate::error::{Result, Span};
use crate::syntax::{Expr, Form};

impl Compiler<'_> {
    /// The condition that `make` builds, and that all in it is defined.
    pub(super) fn defined(&mut self, make: impl FnOnce(&mut Self) -> Result<Condition>) -> Result<Condition> {
        let mark = self.encoder.provisos.len();
        make(self).map(|condition| self.encoder.defined(mark, condition))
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
        if value.is_list() {
            return Err(at
                .error("this is a list, where a condition belongs")
                .with_hint("put it in all(...) or any(...)"));
        }
        let term: Term = self.term(&value, at)?;
        // With no other owner, a condition is moved rather than copied.
        drop(value);
        self.encode(at, |encoder| encoder.truth(term))?.ok_or_else(|| {
            at.error("this is a number, where a condition belongs").with_hint("compare it with something")
        })
    }

    fn comparison(
        &mut self,
        relation: Relation,
        [left, right]: &[Expr; 2],
        scope: &Scope,
        at: Span,
    ) -> Result<Condition> {
        if let Form::Call(name, arguments) = &left.form
            && let [inner] = &arguments[..]
            && same_name(name, "abs")
            && self.meaning(name, scope).is_none()
        {
            let (inner, right) = (self.amount(inner, scope)?, self.number(right, scope)?);
            self.check_alike(Tag::Number, right.tag(), at)?;
            let (sides, _) = self.aligned(&[inner, right], at)?;
            return self.encode(at, |encoder| encoder.compare_abs(relation, &sides[0], &sides[1]));
        }
        let (left, right) = (self.number(left, scope)?, self.number(right, scope)?);
        self.compare(relation, &left, &right, at)
    }

    fn compare(&mut self, relation: Relation, left: &Value, right: &Value, at: Span) -> Result<Condition> {
        self.check_alike(left.tag(), right.tag(), at)?;
        match (left, right, relation) {
            (Value::Word(a), Value::Word(b), Relation::Equal | Relation::NotEqual) => {
                let is_same = super::tables::folded(&a.text) == super::tables::folded(&b.text);
                Ok(Condition::Constant(is_same == (relation == Relation::Equal)))
            }
            (Value::Fraction(..), ..) | (_, Value::Fraction(..), _) => {
                let (sides, _) = self.aligned(&[left.clone(), right.clone()], at)?;
                self.encode(at, |encoder| encoder.compare(relation, &sides[0], &sides[1]))
            }
            _ => self.apply([left, right], at, |encoder, a, b| encoder.compare(relation, a, b)),
        }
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
                    flat.iter().try_for_each(|other| self.check_alike(item.tag(), other.tag(), at))?;
                    flat.insert(0, item);
                    let (terms, _) = self.aligned(&flat, at)?;
                    let (item, flat) = (&terms[0], &terms[1..]);
                    // Each comparison with a variable copies the item.
                    let copies =
                        if flat.iter().all(|other| other.constant().is_some()) { 0 } else { flat.len() };
                    self.expand(item.size().saturating_sub(2).saturating_mul(copies) as u64, at)?;
                    return self.encode(at, |encoder| encoder.is_among(item, flat));
                }
            },
        };
        let above = self.compare(Relation::AtLeast, &item, &low, at)?;
        Ok(Condition::all([above, self.compare(Relation::AtMost, &item, &high, at)?]))
    }
}
