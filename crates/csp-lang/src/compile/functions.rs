//! Calls: of definitions, of the built-in functions, and of the library's constraints.

use std::ops::RangeInclusive;
use std::rc::Rc;

use csp_expr::{Condition, Encoder};
use csp_problem::spelling::{counted, excerpt, nearest, same_name};

use super::scope::{Meaning, Scope};
use super::types::check_number;
use super::value::{Tag, Value};
use super::{Arguments, Compiler};
use crate::Error;
use crate::error::{Result, Span};
use crate::syntax::{Expr, Form};

const ANY_NUMBER: RangeInclusive<usize> = 1..=usize::MAX;
/// Each function, how it is called, and how many arguments it takes.
const FUNCTIONS: [(&str, &str, RangeInclusive<usize>); 10] = [
    ("abs", "abs(number)", 1..=1),
    ("pow", "pow(base, exponent)", 2..=2),
    ("len", "len(list)", 1..=1),
    ("count", "count(list, value)", 2..=2),
    ("sum", "sum(list)", ANY_NUMBER),
    ("product", "product(list)", ANY_NUMBER),
    ("min", "min(list)", ANY_NUMBER),
    ("max", "max(list)", ANY_NUMBER),
    ("all", "all(list)", ANY_NUMBER),
    ("any", "any(list)", ANY_NUMBER),
];

fn wrong_count(name: &str, given: usize, usage: &str, at: Span) -> Error {
    at.error(format!("`{}` does not take {}", excerpt(name), counted(given, "argument")))
        .with_hint(format!("write {usage}"))
}

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Rc<Expr>],
        scope: &Scope,
        at: Span,
    ) -> Result<Value> {
        match self.meaning(name, scope).cloned() {
            Some(Meaning::Definition(definition)) if definition.parameters.len() == arguments.len() => {
                self.expand(1, at)?;
                self.value(&definition.body, &definition.bind(arguments, scope))
            }
            Some(Meaning::Definition(definition)) => Err(wrong_count(
                name,
                arguments.len(),
                &format!("{name}({})", definition.parameters.join(", ")),
                at,
            )),
            Some(Meaning::Deferred(deferred)) if arguments.is_empty() => self.force(&deferred, at),
            _ => match FUNCTIONS
                .iter()
                .find(|(function, _, takes)| takes.contains(&arguments.len()) && same_name(function, name))
            {
                Some((function, ..)) => self.function(function, arguments, scope, at),
                None => self.defined(|this| this.global(name, arguments, scope, at)).map(Value::from),
            },
        }
    }

    fn function(&mut self, name: &str, arguments: &[Rc<Expr>], scope: &Scope, at: Span) -> Result<Value> {
        let first = &*arguments[0];
        match name {
            "abs" => {
                let value = self.amount(first, scope)?;
                self.scaled(&[value], Tag::Number, at, |encoder, terms| encoder.abs(&terms[0]))
            }
            "pow" => {
                let (base, exponent) = (self.amount(first, scope)?, self.amount(&arguments[1], scope)?);
                if let Value::Constant(..0, _) = exponent {
                    return Err(at.error("an exponent can't be negative").undefined());
                }
                self.apply([&base, &exponent], at, Encoder::power).map(Value::from)
            }
            "len" => self.value(first, scope).and_then(|list| self.length(list, first.span)),
            "count" => {
                let (items, value) =
                    (self.items(&arguments[..1], scope)?, self.number(&arguments[1], scope)?);
                items.iter().try_for_each(|item| self.check_alike(item.tag(), value.tag(), at))?;
                let (terms, _) = self.aligned(&[vec![value], items].concat(), at)?;
                self.encode(at, |encoder| encoder.count(&terms[1..], &terms[0])).map(Value::from)
            }
            "all" | "any" => {
                let join = |this: &mut Self| {
                    let mut parts = Vec::new();
                    arguments.iter().try_for_each(|argument| this.conditions(argument, scope, &mut parts))?;
                    Ok(Condition::join(parts, name == "all"))
                };
                self.defined(join).map(Value::from)
            }
            _ => {
                let items = self.items(arguments, scope)?;
                if matches!(name, "sum" | "product") {
                    items.iter().try_for_each(|item| check_number(item, at))?;
                }
                match name {
                    "sum" => self.add(items.into_iter().map(|item| (1, item)).collect(), at),
                    "product" => items
                        .into_iter()
                        .try_fold(Value::number(1), |product, item| self.multiply(&product, &item, at)),
                    _ => self.extreme(&items, name == "max", at),
                }
            }
        }
    }

    /// All the numbers in `arguments`.
    fn items(&mut self, arguments: &[Rc<Expr>], scope: &Scope) -> Result<Vec<Value>> {
        let mut items = Vec::new();
        for argument in arguments {
            let value = self.value(argument, scope)?;
            self.flatten(value, &mut items, argument.span)?;
        }
        Ok(items)
    }

    /// Adds the conditions in `expr` to `parts`. Each item that is written out takes up its own provisos.
    fn conditions(&mut self, expr: &Expr, scope: &Scope, parts: &mut Vec<Condition>) -> Result<()> {
        let at = expr.span;
        self.descend(at, |this| match &expr.form {
            Form::List(items) => items.iter().try_for_each(|item| this.conditions(item, scope, parts)),
            Form::Comprehension(body, clauses) => {
                this.for_each(clauses, scope, at, &mut |this, scope| this.conditions(body, scope, parts))
            }
            _ => {
                let (mark, mut items) = (this.encoder.provisos.len(), Vec::new());
                let value = this.value(expr, scope)?;
                let own = if value.is_list() { Vec::new() } else { this.encoder.provisos.split_off(mark) };
                this.flatten(value, &mut items, at)?;
                for item in items {
                    let truth = this.truth(item, at)?;
                    parts.push(if own.is_empty() {
                        truth
                    } else {
                        Condition::all(own.iter().cloned().chain([truth]))
                    });
                }
                Ok(())
            }
        })
    }

    /// The greatest or the least of `items`.
    fn extreme(&mut self, items: &[Value], is_greatest: bool, at: Span) -> Result<Value> {
        if items.is_empty() {
            return Err(at.error("an empty list has no least or greatest item"));
        }
        self.check_all_alike(items, at)?;
        self.scaled(items, Tag::common(items.iter().map(Value::tag)), at, |encoder, terms| {
            if is_greatest { encoder.maximum(terms) } else { encoder.minimum(terms) }
        })
    }

    fn global(&mut self, name: &str, arguments: &[Rc<Expr>], scope: &Scope, at: Span) -> Result<Condition> {
        let Some(entry) = self.library.find(name, arguments.len()) else {
            return Err(self.bad_call(name, arguments.len(), scope, at));
        };
        let values = arguments
            .iter()
            .map(|argument| Ok((self.value(argument, scope)?, argument.span)))
            .collect::<Result<_>>()?;
        let mut arguments = Arguments { compiler: self, values, call: at };
        arguments.check_characters()?;
        let constraint = (entry.make)(&mut arguments)?;
        constraint.validate().map_err(|error| at.error(error).with_hint(format!("write {}", entry.usage)))?;
        Ok(Condition::Global(constraint, true))
    }

    fn bad_call(&self, name: &str, given: usize, scope: &Scope, at: Span) -> Error {
        let built_in =
            || FUNCTIONS.iter().map(|&(name, usage, _)| (name, usage)).chain(self.library.usages());
        let usages: Vec<&str> =
            built_in().filter(|(known, _)| same_name(known, name)).map(|(_, usage)| usage).collect();
        if !usages.is_empty() {
            return wrong_count(name, given, &usages.join(" or "), at);
        }
        let at = Span { end: at.start + name.len(), ..at };
        if self.meaning(name, scope).is_some() {
            return at
                .error(format!("`{}` is not a function", excerpt(name)))
                .with_hint("an index goes in [...]");
        }
        let mut defined: Vec<&str> = self.uses.keys().map(|name| &**name).collect();
        defined.sort_unstable();
        let hint = match nearest(name, built_in().map(|(name, _)| name).chain(defined)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`csp list` shows the constraints".to_owned(),
        };
        at.error(format!("unknown function `{}`", excerpt(name))).with_hint(hint)
    }
}
