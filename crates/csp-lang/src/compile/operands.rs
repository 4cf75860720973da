//! The language for a front end that has its expressions as values, such as Python's.
//!
//! It hands them over from the leaves up, one operation at a time, so they may nest to any depth and share their parts.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use csp_core::{Constraint, IntVar};
use csp_expr::{Condition, Term};
use csp_problem::Fraction;

use super::Compiler;
use super::scope::{Deferred, Meaning, Scope};
use super::value::{Tag, Value};
use crate::error::{Result, Span};
use crate::syntax::{Expr, Form, parse};

/// There is no text for an error to point into.
const NOWHERE: Span = Span { origin: 0, start: 0, end: 0 };
/// A condition that nests deeper, or a proviso with more parts, gets a Boolean variable.
const LARGEST_CONDITION: usize = 8;

/// A number, a condition or a list that a [`Compiler`] has worked out.
///
/// ```
/// use csp_lang::{Compiler, Library, Operand, Operation};
/// use csp_problem::Problem;
///
/// let (library, mut problem) = (Library::standard(), Problem::new());
/// let x = problem.array("x", &[], 0..=9)?[0];
/// let mut compiler = Compiler::new(&library, &mut problem);
/// let divides = compiler.evaluate(&Operation::parse("a % b == 0")?, vec![6.into(), x.into()])?;
/// compiler.require_operand(String::new, divides)?;
/// assert_eq!(problem.solver().count()?.count, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Operand {
    value: Value,
    /// What must hold for it to be defined.
    provisos: Vec<Condition>,
}

/// An expression of the language, in which `a`, `b`, `c` and so on stand for operands.
#[derive(Clone, Debug)]
pub struct Operation(Rc<Expr>);

impl Operation {
    /// # Errors
    /// If `text` is no expression.
    pub fn parse(text: &str) -> Result<Self> {
        parse(&text.into()).map(|expr| Self(expr.into()))
    }
}

impl Operand {
    fn of(value: Value) -> Self {
        Self { value, provisos: Vec::new() }
    }

    /// A number that is defined nowhere.
    pub fn undefined() -> Self {
        Self { value: Value::number(0), provisos: vec![Condition::Constant(false)] }
    }

    /// Whether it has decimals, even if they are all 0.
    pub fn has_decimals(&self) -> bool {
        matches!(self.value, Value::Fraction(..))
    }

    /// Its value, if it is a defined constant.
    pub fn constant(&self) -> Option<Fraction> {
        match self.value {
            _ if !self.provisos.is_empty() => None,
            Value::Constant(number, _) => Some(number.into()),
            Value::Fraction(Term::Constant(above), below) => Fraction::new(above.into(), below.into()),
            _ => None,
        }
    }

    /// An expression, and a scope in which that means this operand.
    fn into_expression(self) -> (Expr, Scope) {
        (Expr { form: Form::Name("a".into()), span: NOWHERE }, bind(vec![self]))
    }
}

fn bind(operands: Vec<Operand>) -> Scope {
    ('a'..='z').zip(operands).fold(Scope::default(), |scope, (letter, Operand { value, provisos })| {
        let meaning = if provisos.is_empty() {
            Meaning::Value(value)
        } else {
            // With its result known, the expression is never read.
            let expr = Expr { form: Form::Truth(false), span: NOWHERE }.into();
            Meaning::Deferred(
                Deferred { expr, scope: Scope::default(), result: OnceCell::from((value, provisos)) }.into(),
            )
        };
        scope.with(&Rc::from(&*letter.encode_utf8(&mut [0; 4])), meaning)
    })
}

impl From<i64> for Operand {
    fn from(number: i64) -> Self {
        Self::of(Value::number(number))
    }
}

impl From<Fraction> for Operand {
    fn from(number: Fraction) -> Self {
        Self::of(number.into())
    }
}

impl From<IntVar> for Operand {
    fn from(x: IntVar) -> Self {
        Self::of(Value::Term(x.into(), Tag::Number))
    }
}

/// A list, which is defined where all its items are.
impl FromIterator<Operand> for Operand {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        let mut provisos = Vec::new();
        let value = items.into_iter().map(|item| (provisos.extend(item.provisos), item.value).1).collect();
        Self { value, provisos }
    }
}

impl std::fmt::Debug for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Operand").field("constant", &self.constant()).finish_non_exhaustive()
    }
}

impl Compiler<'_> {
    /// The result of `work` with its provisos. Both stay small enough to be copied for each use.
    fn operand(&mut self, work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Operand> {
        let (value, mut provisos) = (work(self), std::mem::take(&mut self.encoder.provisos));
        let mut value = value?;
        if let Value::Term(Term::Condition(condition), _) = &value {
            if let Some(truth) = decided(condition) {
                value = Condition::Constant(truth).into();
            } else if condition.depth() > LARGEST_CONDITION {
                value = self.named((**condition).clone())?.into();
            }
        }
        if provisos.len() > LARGEST_CONDITION {
            provisos = vec![self.named(Condition::all(provisos))?];
        }
        Ok(Operand { value, provisos })
    }

    fn named(&mut self, condition: Condition) -> Result<Condition> {
        match condition {
            Condition::Constant(_) => Ok(condition),
            _ => self.encode(NOWHERE, |encoder| encoder.atom(condition)).map(Condition::Atom),
        }
    }

    fn open(&mut self, operand: Operand) -> Value {
        self.encoder.provisos.extend(operand.provisos);
        operand.value
    }

    /// Works out `operation` on `operands`.
    pub fn evaluate(&mut self, operation: &Operation, operands: Vec<Operand>) -> Result<Operand> {
        self.operand(|this| this.value(&operation.0, &bind(operands)))
    }

    /// The sum of `factor * operand` over `parts`.
    pub fn weighted_sum(&mut self, parts: impl IntoIterator<Item = (i64, Operand)>) -> Result<Operand> {
        self.operand(|this| {
            this.step(NOWHERE)?;
            let parts = parts.into_iter().map(|(factor, operand)| (factor, this.open(operand))).collect();
            this.add(parts, NOWHERE)
        })
    }

    /// The condition that the constraint holds which `make` states over the items of `list`.
    pub fn holds(
        &mut self,
        list: Operand,
        make: impl FnOnce(Vec<IntVar>) -> Arc<dyn Constraint>,
    ) -> Result<Operand> {
        let condition = |this: &mut Self| {
            let (list, mut items) = (this.open(list), Vec::new());
            this.flatten(list, &mut items, NOWHERE)?;
            let vars = items.iter().map(|item| this.var(item, NOWHERE)).collect::<Result<_>>()?;
            Ok(Condition::Global(make(vars), true))
        };
        self.operand(|this| this.defined(condition).map(Value::from))
    }

    /// The least value that the bounds of its variables allow `number`, in the smallest unit that it has.
    pub fn least(&mut self, number: &Operand) -> Result<i64> {
        let (numerator, _) = self.ratio(&number.value, NOWHERE)?;
        let x = self.encode(NOWHERE, |encoder| encoder.var(&numerator))?;
        Ok(*self.problem().model.bounds(x).start())
    }

    fn condition_of(&mut self, operand: Operand) -> Result<Condition> {
        self.defined(|this| {
            let value = this.open(operand);
            this.truth(value, NOWHERE)
        })
    }

    /// `operand` as a condition, which is false where it is undefined.
    pub fn truth_of(&mut self, operand: Operand) -> Result<Operand> {
        self.condition_of(operand).map(|condition| Operand::of(condition.into()))
    }

    /// An atom that holds exactly when `condition` does.
    pub fn atom(&mut self, condition: Operand) -> Result<csp_core::Atom> {
        let condition = self.condition_of(condition)?;
        self.encode(NOWHERE, |encoder| encoder.atom(condition))
    }

    /// Adds a rule. `name` is called only for an explanation.
    pub fn require_operand(&mut self, name: impl FnOnce() -> String, condition: Operand) -> Result<()> {
        let name = if self.problem().wants_names() { name() } else { String::new() };
        let condition = self.condition_of(condition)?;
        self.post_rule(condition, &name, NOWHERE)?;
        self.check_model(NOWHERE)
    }

    /// Adds a rule that may be broken at a `cost`, which counts in the objective that comes after.
    pub fn prefer_operand(&mut self, name: String, condition: Operand, cost: Operand) -> Result<()> {
        let [rule, price] = ["a", "b"].map(|letter| Expr { form: Form::Name(letter.into()), span: NOWHERE });
        self.soft_rule(&rule, &price, &bind(vec![condition, cost]), name)
    }

    /// Like [`optimize`](Self::optimize), for operands.
    pub fn optimize_operands(&mut self, goals: Vec<Operand>, is_maximized: bool) -> Result<()> {
        self.set_goals(&goals.into_iter().map(Operand::into_expression).collect::<Vec<_>>(), is_maximized)
    }
}

/// The truth of a constraint over constants alone.
fn decided(condition: &Condition) -> Option<bool> {
    let Condition::Global(constraint, holds) = condition else { return None };
    let values = constraint.scope().into_iter().map(|x| (x.index() == 0).then(|| x.parts().2));
    Some(constraint.is_satisfied(&values.collect::<Option<Vec<_>>>()?) == *holds)
}
