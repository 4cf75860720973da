//! Rules and the objective.

use csp_core::IntVar;
use csp_expr::{Condition, Term};
use csp_problem::spelling::same_name;
use csp_problem::{Array, Notation};

use super::Compiler;
use super::scope::{Meaning, Scope};
use super::value::{Tag, Value};
use crate::Text;
use crate::error::{Result, Span};
use crate::syntax::{Clause, Expr, Form, parse, parse_loops};

/// A rule as a file gives it.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// What explanations call it; by default, its text.
    pub name: Option<String>,
    /// The condition.
    pub rule: Text,
    /// Loops such as `d in day`, which make it a family with a rule for each item.
    pub each: Option<Text>,
    /// What breaking it costs, if it may be broken.
    pub cost: Option<Text>,
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Compiler<'_> {
    /// Adds a rule. An explanation calls it by its `name`, or else by its text, and names each instance of an `all`.
    pub fn rule(&mut self, name: Option<&str>, rule: &Text) -> Result<()> {
        self.rules(&Rule { name: name.map(str::to_owned), rule: rule.clone(), ..Rule::default() })
    }

    /// Adds a rule, or a family of them. The costs of soft ones count in the objective, which must come after.
    pub fn rules(&mut self, Rule { name, rule, each, cost }: &Rule) -> Result<()> {
        let (expr, cost) = (parse(rule)?, cost.as_ref().map(parse).transpose()?);
        let is_named = cost.is_some() || self.problem().wants_names();
        let name =
            if is_named { name.clone().unwrap_or_else(|| on_one_line(&rule.text)) } else { String::new() };
        let mut add = |this: &mut Self, scope: &Scope| {
            let label = match each {
                Some(_) if is_named => format!("{name}, for {}", this.bindings(scope, usize::MAX).join(", ")),
                _ => name.clone(),
            };
            match &cost {
                Some(cost) => this.soft_rule(&expr, cost, scope, label),
                None => this.require(&expr, scope, &label, false),
            }
        };
        match each {
            Some(each) => {
                self.for_each(&parse_loops(each)?, &Scope::default(), each.whole(), &mut add)?;
                self.require_defined(0, &name, each.whole())?;
            }
            None => add(self, &Scope::default())?,
        }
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
                let loops = clauses
                    .iter()
                    .map(|clause| if let Clause::For(names, _) = clause { names.len() } else { 0 })
                    .sum();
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

    pub(super) fn post_rule(&mut self, condition: Condition, label: &str, at: Span) -> Result<()> {
        if matches!(condition, Condition::Constant(true)) {
            return Ok(());
        }
        self.encoder.target.switch = self.problem_mut().switch(|| label.to_owned());
        self.encode(at, |encoder| encoder.require(condition))
    }

    /// Posts the provisos since `mark`, which no condition took up.
    pub(super) fn require_defined(&mut self, mark: usize, label: &str, at: Span) -> Result<()> {
        let condition = Condition::all(self.encoder.provisos.drain(mark..));
        self.post_rule(condition, label, at)
    }

    /// Adds an array that prints the value of `text`, which is a number or a rectangular list, unless an array has that name.
    pub fn output(&mut self, text: &Text) -> Result<()> {
        if self.problem().arrays.iter().any(|array| array.name == text.text) {
            return Ok(());
        }
        let (at, value) = (text.whole(), self.value(&parse(text)?, &Scope::default())?);
        let (mut level, mut shape, mut axes) = (vec![value], Vec::new(), Vec::new());
        while !level.is_empty() && level.iter().all(Value::is_list) {
            axes.push(self.notation(Tag::common(level.iter().map(Value::axis))));
            let lists: Vec<_> = level.into_iter().map(|list| self.list(list, at)).collect::<Result<_>>()?;
            if lists.iter().any(|list| list.len() != lists[0].len()) {
                return Err(at.error("the rows of an output must be equally long"));
            }
            self.expand(lists[0].len().saturating_mul(lists.len() as u64), at)?;
            shape.push(lists[0].len() as usize);
            level = lists.iter().flat_map(|list| list.iter()).collect();
        }
        let tag = |item: &Value| {
            if let Value::Term(Term::Condition(_), _) = item { Tag::Boolean } else { item.tag() }
        };
        let (numerators, denominator) = self.aligned(&level, at)?;
        let vars = self.encode(at, |encoder| encoder.vars(&numerators))?;
        let notation =
            denominator.map_or_else(|| self.notation(Tag::common(level.iter().map(tag))), Notation::Decimal);
        let mut array = Array::new(&text.text, &shape, vars).written_as(notation);
        array.axes = axes;
        self.problem_mut().arrays.push(array);
        self.require_defined(0, "the output is defined", at)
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
