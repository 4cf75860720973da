//! The walk over an expression.

use csp_expr::Condition;
use csp_problem::spelling::{excerpt, nearest};

use super::Compiler;
use super::scope::{Deferred, Meaning, Scope};
use super::types::{check_number, check_sum};
use super::value::{List, Tag, Value};
use crate::error::{Result, Span};
use crate::syntax::{Expr, Form, Operator};
use crate::{Error, MAX_NESTING};

/// How deep the walk may go, through definitions and the parts of comprehensions too.
const DEEPEST: usize = 4 * MAX_NESTING;

impl Compiler<'_> {
    /// Runs `work` one level further down.
    pub(super) fn descend<T>(&mut self, at: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.step(at)?;
        if self.depth == DEEPEST {
            return Err(
                at.error(format!("with its definitions written out, this nests past the limit of {DEEPEST}"))
            );
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub(super) fn value(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let at = expr.span;
        self.descend(at, |this| match &expr.form {
            Form::Number(number) => Ok(Value::number(*number)),
            Form::Decimal(number) => Ok((*number).into()),
            Form::Character(character) => Ok(Value::Constant(*character as i64, Tag::Character)),
            Form::Truth(truth) => Ok(Condition::Constant(*truth).into()),
            Form::Name(name) => this.name(name, scope, at),
            Form::Negative(inner) => {
                let inner = this.amount(inner, scope)?;
                this.add(vec![(-1, inner)], at)
            }
            Form::Arithmetic(first, rest) => this.arithmetic(first, rest, scope, at),
            Form::Range(ends) => this.range(ends, scope, at),
            Form::Index(list, indices) => indices.iter().try_fold(this.value(list, scope)?, |list, index| {
                match this.value(index, scope)? {
                    positions if positions.is_list() => this.slice(&list, positions, index.span),
                    position => this.index(list, position, index.span),
                }
            }),
            Form::Field(list, key) => this.value(list, scope).and_then(|list| this.field(list, key, at)),
            Form::Join(lists) => this.join(lists, scope),
            Form::IfElse(parts) => this.if_else(parts, scope, at),
            Form::Call(name, arguments) => this.call(name, arguments, scope, at),
            Form::List(items) => {
                this.expand(items.len() as u64, at)?;
                items.iter().map(|item| this.value(item, scope)).collect()
            }
            Form::Comprehension(body, clauses) => {
                let mut items = Vec::new();
                this.for_each(clauses, scope, at, &mut |this, scope| {
                    this.value(body, scope).map(|item| items.push(item))
                })?;
                Ok(Value::List(List::Items(items.into(), this.axis_of(clauses, scope)?)))
            }
            Form::Compare(..)
            | Form::In(_)
            | Form::Not(_)
            | Form::And(_)
            | Form::Or(_)
            | Form::Implies(_) => this.condition(expr, scope).map(Value::from),
        })
    }

    /// Anything but a list.
    pub(super) fn number(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let value = self.value(expr, scope)?;
        if value.is_list() { Err(not_a_number(expr.span)) } else { Ok(value) }
    }

    /// A number to calculate with.
    pub(super) fn amount(&mut self, expr: &Expr, scope: &Scope) -> Result<Value> {
        self.number(expr, scope).and_then(|value| check_number(&value, expr.span).map(|()| value))
    }

    pub(super) fn meaning<'s>(&'s self, name: &str, scope: &'s Scope) -> Option<&'s Meaning> {
        scope
            .iter()
            .find(|(bound, _)| *bound == name)
            .map(|(_, meaning)| meaning)
            .or_else(|| self.globals.get(name))
    }

    fn name(&mut self, name: &str, scope: &Scope, at: Span) -> Result<Value> {
        match self.meaning(name, scope).cloned() {
            Some(Meaning::Value(value)) => Ok(value),
            Some(Meaning::Deferred(deferred)) => self.force(&deferred, at),
            Some(Meaning::Definition(definition)) => Err(at
                .error(format!("`{}` needs its arguments", excerpt(name)))
                .with_hint(excerpt(&format!("write {name}({})", definition.parameters.join(", "))))),
            None => {
                let mut globals: Vec<&str> = self.globals.keys().map(|name| &**name).collect();
                globals.sort_unstable();
                let hint = match nearest(name, scope.iter().map(|(name, _)| name).chain(globals)) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "declare it in [variables], [parameters], [names] or [define]".to_owned(),
                };
                Err(at.error(format!("unknown name `{}`", excerpt(name))).with_hint(hint))
            }
        }
    }

    pub(super) fn force(&mut self, deferred: &Deferred, at: Span) -> Result<Value> {
        let (value, provisos) = match deferred.result.get() {
            Some(known) => known,
            None => {
                let mark = self.encoder.provisos.len();
                let value = self.value(&deferred.expr, &deferred.scope)?;
                deferred.result.get_or_init(|| (value, self.encoder.provisos.split_off(mark)))
            }
        };
        self.expand(provisos.len() as u64, at)?;
        self.encoder.provisos.extend_from_slice(provisos);
        Ok(value.clone())
    }

    fn arithmetic(
        &mut self,
        first: &Expr,
        rest: &[(Operator, Expr)],
        scope: &Scope,
        at: Span,
    ) -> Result<Value> {
        let first = self.number(first, scope)?;
        if !matches!(rest[0].0, Operator::Plus | Operator::Minus) {
            check_number(&first, at)?;
            return rest.iter().try_fold(first, |left, (operator, operand)| {
                match (operator, self.amount(operand, scope)?) {
                    (Operator::Times, right) => self.multiply(&left, &right, at),
                    (_, Value::Constant(0, _) | Value::Fraction(csp_expr::Term::Constant(0), _)) => {
                        Err(operand.span.error("division by zero").undefined())
                    }
                    (Operator::Divide, right) => self.divide(&left, &right, at),
                    (_, right) => self.scaled(&[left, right], Tag::Number, at, |encoder, terms| {
                        encoder.remainder(&terms[0], &terms[1])
                    }),
                }
            });
        }
        let mut parts = Vec::with_capacity(1 + rest.len());
        parts.push((1, first));
        for (operator, operand) in rest {
            parts.push((if *operator == Operator::Plus { 1 } else { -1 }, self.number(operand, scope)?));
        }
        check_sum(&parts, at)?;
        self.add(parts, at)
    }

    fn join(&mut self, lists: &[Expr], scope: &Scope) -> Result<Value> {
        let mut items = Vec::new();
        for expr in lists {
            let list = self.value(expr, scope).and_then(|list| self.list(list, expr.span))?;
            self.expand(list.len(), expr.span)?;
            items.extend(list.iter());
        }
        Ok(items.into_iter().collect())
    }

    /// Only the branch that is taken needs to be defined.
    fn if_else(&mut self, [test, then, otherwise]: &[Expr; 3], scope: &Scope, at: Span) -> Result<Value> {
        let test = match self.condition(test, scope)? {
            Condition::Constant(truth) => return self.value(if truth { then } else { otherwise }, scope),
            test => self.encode(at, |encoder| encoder.atom(test))?,
        };
        let mut options = Vec::new();
        for (branch, is_taken) in [(otherwise, !test), (then, test)] {
            let mark = self.encoder.provisos.len();
            options.push(self.value(branch, scope)?);
            if self.encoder.provisos.len() > mark {
                let is_defined = self.encoder.defined(mark, Condition::Constant(true));
                self.encoder.provisos.push(Condition::any([(!is_taken).into(), is_defined]));
            }
        }
        if options.iter().all(|option| matches!(option, Value::Term(csp_expr::Term::Condition(_), _))) {
            let cases = [test, !test]
                .into_iter()
                .zip(options)
                .map(|(unless, option)| Ok(Condition::any([unless.into(), self.truth(option, at)?])));
            return cases.collect::<Result<Vec<_>>>().map(|cases| Condition::all(cases).into());
        }
        if !options.iter().any(Value::is_list) {
            self.check_all_alike(&options, at)?;
        }
        let index = self.encoder.indicator(test);
        self.select(options, index, at)
    }

    fn range(&mut self, [low, high]: &[Expr; 2], scope: &Scope, at: Span) -> Result<Value> {
        let mut end = |expr: &Expr| {
            let value = self.number(expr, scope)?;
            let fault = "the ends of a range must be constant, but this depends on a variable";
            value.whole_constant(expr.span, fault).map(|number| (number, value.tag()))
        };
        let ((low, tag), (high, other)) = (end(low)?, end(high)?);
        self.check_alike(tag, other, at)?;
        Ok(Value::List(List::Range(low, high, Tag::common([tag, other]))))
    }

    /// Adds the items of `value` to `flat`, however its lists nest. A number is its own one item.
    pub(super) fn flatten(&mut self, value: Value, flat: &mut Vec<Value>, at: Span) -> Result<()> {
        if !value.is_list() {
            flat.push(value);
            return Ok(());
        }
        let list = self.list(value, at)?;
        self.expand(list.len(), at)?;
        self.descend(at, |this| list.iter().try_for_each(|item| this.flatten(item, flat, at)))
    }
}

pub(super) fn not_a_number(at: Span) -> Error {
    at.error("this is a list, where a number belongs")
        .with_hint("pick an item with [...], or use sum(...), min(...) or max(...)")
}
