//! The loops of a comprehension.

use csp_expr::{Condition, Term};

use super::Compiler;
use super::scope::{Meaning, Scope};
use super::value::{List, Tag, Value};
use crate::MAX_EXPANSION;
use crate::error::{Result, Span};
use crate::syntax::{Clause, Expr, Form};

/// A loop whose first round, times its length, comes to this many times the limit is refused there and then.
const HOPELESS: u64 = 20;
/// So is one that, after one part in `SAMPLE` of its rounds, is on course for `MARGIN` times the limit of constraints.
const SAMPLE: u64 = 64;
const MARGIN: usize = 3;

type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Compiler<'a>, &Scope) -> Result<()>;

impl<'a> Compiler<'a> {
    /// Calls `visit` with the scope of each item of a comprehension.
    pub(super) fn for_each(
        &mut self,
        clauses: &[Clause],
        scope: &Scope,
        at: Span,
        visit: Visit<'_, 'a>,
    ) -> Result<()> {
        // Sizing the innermost loop first refuses too large a product before any item is made.
        let innermost = clauses.iter().rposition(|clause| matches!(clause, Clause::For(..))).unwrap_or(0);
        if let (1.., Clause::For(_, list)) = (innermost, &clauses[innermost]) {
            let (expansion, provisos) = (self.expansion, self.encoder.provisos.len());
            self.walk(&clauses[..innermost], scope, at, &mut |this, scope| {
                let length = this.loop_list(list, scope)?.len();
                this.expand(length, at)
            })?;
            self.expansion = expansion;
            self.encoder.provisos.truncate(provisos);
        }
        self.walk(clauses, scope, at, visit)
    }

    /// The type of a comprehension's indices: a set of names if it has just an item for each.
    pub(super) fn axis_of(&mut self, clauses: &[Clause], scope: &Scope) -> Result<Tag> {
        let [Clause::For(_, list @ Expr { form: Form::Name(_), .. })] = clauses else {
            return Ok(Tag::Number);
        };
        Ok(match self.value(list, scope)? {
            Value::List(List::Range(0, _, tag @ Tag::Name(_))) => tag,
            other => other.axis(),
        })
    }

    /// `scope` with one name for `item`, or several for its items.
    fn bind(&mut self, names: &[std::rc::Rc<str>], item: Value, scope: &Scope, at: Span) -> Result<Scope> {
        if let [name] = names {
            return Ok(scope.with(name, Meaning::Value(item)));
        }
        let parts = self.list(item, at)?;
        if parts.len() != names.len() as u64 {
            return Err(at.error(format!(
                "this `for` has {} names, but an item has {} parts",
                names.len(),
                parts.len()
            )));
        }
        Ok(names
            .iter()
            .zip(parts.iter())
            .fold(scope.clone(), |scope, (name, part)| scope.with(name, Meaning::Value(part))))
    }

    fn loop_list(&mut self, expr: &Expr, scope: &Scope) -> Result<List> {
        let list = self.value(expr, scope)?;
        self.list(list, expr.span)
    }

    fn walk(&mut self, clauses: &[Clause], scope: &Scope, at: Span, visit: Visit<'_, 'a>) -> Result<()> {
        match clauses.split_first() {
            None => visit(self, scope),
            Some((Clause::If(test), rest)) => match self.condition(test, scope)? {
                Condition::Constant(true) => self.descend(at, |this| this.walk(rest, scope, at, visit)),
                Condition::Constant(false) => Ok(()),
                _ => Err(test
                    .span
                    .error("the `if` of a comprehension must be constant, but this depends on a variable")
                    .with_hint("write `condition -> rule`, or in a sum, `(condition) * term`")),
            },
            Some((Clause::For(names, list), rest)) => {
                let list = self.loop_list(list, scope)?;
                self.expand(list.len(), at)?;
                let (before, posted_before) = (self.expansion, self.problem().model.constraints().len());
                for (round, item) in list.iter().enumerate() {
                    let inner = self.bind(names, item, scope, at)?;
                    self.descend(at, |this| this.walk(rest, &inner, at, visit)).map_err(
                        |error| match self.bindings(&inner, usize::MAX) {
                            bindings if bindings.is_empty() => error,
                            bindings => error.with_hint(format!("where {}", bindings.join(", "))),
                        },
                    )?;
                    let forecast = (self.expansion - before).saturating_mul(list.len());
                    if round == 0 && forecast > HOPELESS * MAX_EXPANSION {
                        self.check_room(forecast, at)?;
                    }
                    if (round as u64 + 1) == list.len() / SAMPLE {
                        let posted = self.problem().model.constraints().len() - posted_before;
                        self.check_constraints(posted * SAMPLE as usize / MARGIN, at)?;
                    }
                }
                Ok(())
            }
        }
    }

    /// The innermost `count` loop variables, outermost first: `d = sat`.
    pub(super) fn bindings(&self, scope: &Scope, count: usize) -> Vec<String> {
        let known = scope.iter().take(count).filter_map(|(name, meaning)| match meaning {
            Meaning::Value(value) => Some(format!("{name} = {}", self.describe(value, 2))),
            _ => None,
        });
        known.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// A value in the user's words, to `depth` levels of lists.
    fn describe(&self, value: &Value, depth: usize) -> String {
        const MOST_ITEMS: usize = 8;
        match value {
            Value::Constant(number, tag) => self.notation(*tag).show(*number).into_owned(),
            Value::Fraction(Term::Constant(numerator), denominator) => {
                csp_problem::Fraction::new((*numerator).into(), (*denominator).into())
                    .map(|number| number.to_string())
                    .unwrap_or_default()
            }
            Value::Word(word) => csp_problem::spelling::excerpt(&word.text),
            Value::List(list) if depth > 0 => {
                let items: Vec<_> =
                    list.iter().take(MOST_ITEMS).map(|item| self.describe(&item, depth - 1)).collect();
                format!("[{}{}]", items.join(", "), if list.len() > MOST_ITEMS as u64 { ", ..." } else { "" })
            }
            Value::Term(Term::Var(x), _) => {
                self.problem().arrays.iter().find_map(|array| array.name_of(*x)).unwrap_or("...".to_owned())
            }
            _ => "...".to_owned(),
        }
    }
}
