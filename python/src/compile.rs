//! Hands nodes to the expression language, from the leaves up and without recursion.

use std::sync::{Arc, LazyLock};

use csp_core::IntVar;
use csp_lang::{Compiler, Error, Library, Operand, Operation};
use csp_problem::Problem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::callbacks::{Caller, PythonConstraint};
use crate::node::{Form, Node, Operator, position};

static LIBRARY: LazyLock<Library> = LazyLock::new(Library::standard);

/// Python's `%` has the sign of the divisor, where the language's has that of the dividend.
const MODULO: &str = "(a % b + b) % b";
const FLOOR_DIVIDE: &str = "(a - (a % b + b) % b) / b";

pub(crate) struct Walk<'a> {
    pub(crate) compiler: Compiler<'a>,
    caller: Arc<Caller>,
    /// If a solution is being read: the value of each variable.
    values: Option<&'a [i64]>,
    operations: FxHashMap<String, Operation>,
    /// What was made of each node that may be met again.
    known: FxHashMap<*const Node, Operand>,
}

/// A node, and what it needs first: its operands, each with a factor if it is a sum.
struct Step<'n> {
    node: &'n Arc<Node>,
    needed: Vec<(i64, &'n Arc<Node>)>,
    done: Vec<Operand>,
}

fn is_shared(node: &Arc<Node>) -> bool {
    Arc::strong_count(node) > 1
}

/// For a sum or a constant multiple, its parts with their factors, times `factor`.
fn summands(node: &Node, factor: i64) -> Option<impl DoubleEndedIterator<Item = (i64, &Arc<Node>)>> {
    let (first, rest, parts) = match (&node.form, &node.parts[..]) {
        (Form::Infix(Operator::Plus), parts) => (factor, factor, parts),
        (Form::Infix(Operator::Minus), parts) => (factor, factor.checked_neg()?, parts),
        (Form::Negative, parts) => (factor.checked_neg()?, 0, parts),
        (Form::Infix(Operator::Times), parts @ [a, b]) => match (&a.form, &b.form) {
            (&Form::Whole(number), _) => (factor.checked_mul(number)?, 0, &parts[1..]),
            (_, &Form::Whole(number)) => (factor.checked_mul(number)?, 0, &parts[..1]),
            _ => return None,
        },
        _ => return None,
    };
    Some(parts.iter().enumerate().map(move |(at, part)| (if at == 0 { first } else { rest }, part)))
}

impl<'n> Step<'n> {
    /// Chains of sums, conjunctions and disjunctions are taken whole, so one that was built an item at a time takes
    /// linear time. A shared part of a chain is followed only once; met again, it is worked out on its own.
    fn new(node: &'n Arc<Node>) -> Self {
        let (mut needed, mut followed) = (Vec::new(), FxHashSet::default());
        let mut unvisited = vec![(1, node)];
        match node.form {
            _ if summands(node, 1).is_some() => {
                while let Some((factor, part)) = unvisited.pop() {
                    match summands(part, factor)
                        .filter(|_| !is_shared(part) || followed.insert(Arc::as_ptr(part)))
                    {
                        Some(parts) => unvisited.extend(parts.rev()),
                        None => needed.push((factor, part)),
                    }
                }
            }
            Form::Infix(operator @ (Operator::And | Operator::Or)) => {
                while let Some((_, part)) = unvisited.pop() {
                    match part.form {
                        Form::Infix(own) if own == operator => {
                            let is_new = followed.insert(Arc::as_ptr(part));
                            unvisited
                                .extend(part.parts.iter().rev().filter(|_| is_new).map(|part| (1, part)));
                        }
                        _ => needed.push((1, part)),
                    }
                }
            }
            Form::Infix(Operator::Compare(_)) if matches!(node.parts[0].form, Form::Abs) => {
                needed = vec![(1, &node.parts[0].parts[0]), (1, &node.parts[1])];
            }
            _ => needed.extend(node.parts.iter().map(|part| (1, part))),
        }
        Self { node, done: Vec::with_capacity(needed.len()), needed }
    }
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        problem: &'a mut Problem,
        caller: Arc<Caller>,
        values: Option<&'a [i64]>,
        should_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let compiler = Compiler::new(&LIBRARY, problem).stop_when(should_stop);
        Self { compiler, caller, values, operations: FxHashMap::default(), known: FxHashMap::default() }
    }

    fn variable(&self, x: IntVar) -> Operand {
        match self.values {
            None => x.into(),
            Some(values) => values[position(x)].into(),
        }
    }

    fn at_hand(&self, node: &Arc<Node>) -> Option<Operand> {
        match node.form {
            Form::Whole(number) => Some(number.into()),
            Form::Decimal(number) => Some(number.into()),
            Form::Truth(truth) => Some(i64::from(truth).into()),
            Form::Var(x, _) => Some(self.variable(x)),
            _ => self.known.get(&Arc::as_ptr(node)).cloned(),
        }
    }

    /// The caller keeps `root` alive for as long as this walk, since nodes are known by their addresses.
    pub(crate) fn operand(&mut self, root: &Arc<Node>) -> Result<Operand, Error> {
        if let Some(operand) = self.at_hand(root) {
            return Ok(operand);
        }
        let (mut step, mut waiting) = (Step::new(root), Vec::new());
        loop {
            if let Some(&(_, next)) = step.needed.get(step.done.len()) {
                match self.at_hand(next) {
                    Some(operand) => step.done.push(operand),
                    None => waiting.push(std::mem::replace(&mut step, Step::new(next))),
                }
                continue;
            }
            let (node, operand) = (step.node, self.finish(step)?);
            let Some(outer) = waiting.pop() else { return Ok(operand) };
            if is_shared(node) {
                self.known.insert(Arc::as_ptr(node), operand.clone());
            }
            step = outer;
            step.done.push(operand);
        }
    }

    fn apply(&mut self, text: &str, operands: Vec<Operand>) -> Result<Operand, Error> {
        if let Some(operation) = self.operations.get(text) {
            return self.compiler.evaluate(operation, operands);
        }
        self.operations.insert(text.to_owned(), Operation::parse(text)?);
        self.apply(text, operands)
    }

    fn finish(&mut self, Step { node, needed, done }: Step) -> Result<Operand, Error> {
        let compared;
        let text = match &node.form {
            _ if summands(node, 1).is_some() => {
                return self.compiler.weighted_sum(needed.iter().map(|&(factor, _)| factor).zip(done));
            }
            Form::Custom(custom) => {
                let (custom, caller) = (custom.clone(), self.caller.clone());
                let make = |scope| Arc::new(PythonConstraint { scope, custom, caller }) as _;
                return self.compiler.holds(done.into_iter().collect(), make);
            }
            Form::Infix(operator @ (Operator::And | Operator::Or)) => {
                let parts =
                    done.into_iter().map(|part| self.compiler.truth_of(part)).collect::<Result<_, _>>()?;
                return self.apply(if *operator == Operator::And { "all(a)" } else { "any(a)" }, vec![parts]);
            }
            Form::Infix(Operator::Compare(symbol)) => {
                compared =
                    [if matches!(node.parts[0].form, Form::Abs) { "abs(a)" } else { "a" }, symbol, "b"]
                        .concat();
                &compared
            }
            Form::Infix(operator @ (Operator::FloorDivide | Operator::Modulo)) => {
                let is_positive = self.compiler.least(&done[0])? >= 0 && self.compiler.least(&done[1])? >= 0;
                match operator {
                    Operator::Modulo if is_positive => "a % b",
                    Operator::Modulo => MODULO,
                    // The language divides decimals exactly, and only by a constant.
                    _ if is_positive && !done.iter().any(Operand::has_decimals) => "a / b",
                    _ => FLOOR_DIVIDE,
                }
            }
            Form::Infix(Operator::Divide) => "a * 1.0 / b",
            Form::Infix(Operator::Power) => "pow(a, b)",
            Form::Infix(Operator::Xor) => "(not a) != (not b)",
            Form::Infix(Operator::Implies) => "a -> b",
            Form::Infix(_) => "a * b",
            Form::Not => "not a",
            Form::Abs => "abs(a)",
            Form::Call(call) => &call.1,
            _ => return Ok(done.into_iter().collect()),
        };
        match self.apply(text, done) {
            // A constant divisor of 0 is a mistake in a model, but in a solution it only leaves this undefined.
            Err(error) if self.values.is_some() && error.is_undefined() => Ok(Operand::undefined()),
            other => other,
        }
    }
}
