//! Rules and the objective.

use csp_core::{IntVar, Objective};
use csp_expr::{Condition, Term};
use csp_problem::spelling::same_name;

use super::Compiler;
use super::scope::{Meaning, Scope};
use super::value::Value;
use crate::Text;
use crate::error::{Result, Span};
use crate::syntax::{Clause, Expr, Form, parse};

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Compiler<'_> {
    /// Adds a rule. An explanation calls it by its `name`, or else by its text, and names each instance of an `all`.
    pub fn rule(&mut self, name: Option<&str>, rule: &Text) -> Result<()> {
        let label = if self.problem().wants_names() {
            name.map_or_else(|| on_one_line(&rule.text), str::to_owned)
        } else {
            String::new()
        };
        self.require(&parse(rule)?, &Scope::default(), &label, false)?;
        self.check_model(rule.whole())
    }

    /// Posts `expr`, one instance at a time. Inside an `all`, it `may_be_list`.
    fn require(&mut self, expr: &Expr, scope: &Scope, label: &str, may_be_list: bool) -> Result<()> {
        let (at, mark) = (expr.span, self.encoder.provisos.len());
        let meaning = match &expr.form {
            Form::Name(name) | Form::Call(name, _) => self.meaning(name, scope).cloned(),
            _ => None,
        };
        self.descend(at, |this| match (&expr.form, meaning) {
            (Form::Name(_), Some(Meaning::Deferred(deferred))) => {
                this.expand(1, at)?;
                this.require(&deferred.expr, &deferred.scope, label, may_be_list)
            }
            (Form::Call(_, arguments), Some(Meaning::Definition(definition)))
                if definition.parameters.len() == arguments.len() =>
            {
                this.expand(1, at)?;
                this.require(&definition.body, &definition.bind(arguments, scope), label, may_be_list)
            }
            (Form::Call(name, arguments), None) if arguments.len() == 1 && same_name(name, "all") => {
                this.require(&arguments[0], scope, label, true)
            }
            (Form::List(items), _) if may_be_list => {
                (0..).zip(items).try_for_each(|(index, item): (usize, _)| {
                    this.require(item, scope, &this.instance(label, |_| format!("item {index}")), true)
                })
            }
            (Form::Comprehension(body, clauses), _) if may_be_list => {
                let loops = clauses.iter().filter(|clause| matches!(clause, Clause::For(..))).count();
                this.for_each(clauses, scope, at, &mut |this, scope| {
                    this.require(
                        body,
                        scope,
                        &this.instance(label, |this| this.bindings(scope, loops).join(", ")),
                        true,
                    )
                })
            }
            _ => {
                let condition = this.defined(|this| {
                    let (value, mut items) = (this.value(expr, scope)?, Vec::new());
                    if !may_be_list || !value.is_list() {
                        return this.truth(value, at);
                    }
                    this.flatten(value, &mut items, at)?;
                    items
                        .into_iter()
                        .map(|item| this.truth(item, at))
                        .collect::<Result<Vec<_>>>()
                        .map(Condition::all)
                })?;
                this.post_rule(condition, label, at)
            }
        })?;
        self.require_defined(mark, label, at)
    }

    fn instance(&self, label: &str, detail: impl FnOnce(&Self) -> String) -> String {
        if self.problem().wants_names() { format!("{label}, {}", detail(self)) } else { String::new() }
    }

    fn post_rule(&mut self, condition: Condition, label: &str, at: Span) -> Result<()> {
        if matches!(condition, Condition::Constant(true)) {
            return Ok(());
        }
        self.encoder.target.switch = self.problem_mut().switch(|| label.to_owned());
        self.encode(at, |encoder| encoder.require(condition))
    }

    /// Posts the provisos since `mark`, which no condition took up.
    fn require_defined(&mut self, mark: usize, label: &str, at: Span) -> Result<()> {
        let condition = Condition::all(self.encoder.provisos.drain(mark..));
        self.post_rule(condition, label, at)
    }

    /// Makes smaller values of `objective` better. Where it is undefined, there is no solution.
    pub fn minimize(&mut self, objective: &Text) -> Result<()> {
        self.objective(objective, Objective::Minimize)
    }

    /// Makes larger values of `objective` better. Where it is undefined, there is no solution.
    pub fn maximize(&mut self, objective: &Text) -> Result<()> {
        self.objective(objective, Objective::Maximize)
    }

    fn objective(&mut self, text: &Text, sense: fn(IntVar) -> Objective) -> Result<()> {
        let value = self.amount(&parse(text)?, &Scope::default())?;
        let x = self.var(&value, text.whole())?;
        self.require_defined(0, "the objective is defined", text.whole())?;
        self.problem_mut().model.set_objective(Some(sense(x)));
        self.check_model(text.whole())
    }

    /// The variables that `text` names: one, an array, a row, or a list of those.
    pub fn variables(&mut self, text: &Text) -> Result<Vec<IntVar>> {
        let (at, known, mut items) = (text.whole(), self.problem().model.vars().len(), Vec::new());
        let value = self.value(&parse(text)?, &Scope::default())?;
        self.flatten(value, &mut items, at)?;
        let variable = |item: Value| match item {
            Value::Term(Term::Var(x), _) if x.index() <= known && self.encoder.provisos.is_empty() => Ok(x),
            _ => Err(at.error("this must name variables").with_hint("as in \"q\" or \"q[3]\"")),
        };
        items.into_iter().map(variable).collect()
    }
}
