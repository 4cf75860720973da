//! From text to a tree.

mod lexer;
mod parser;

use std::rc::Rc;

use csp_expr::Relation;
pub(crate) use lexer::is_name;
pub(crate) use parser::{parse, parse_head, parse_loops};

use crate::error::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Plus,
    Minus,
    Times,
    Divide,
    Remainder,
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub(crate) form: Form,
    pub(crate) span: Span,
}

/// Chains of one operator are flat, so only brackets make the tree deep.
#[derive(Debug)]
pub(crate) enum Form {
    Number(i64),
    Decimal(csp_problem::Fraction),
    Character(char),
    Truth(bool),
    Name(Rc<str>),
    Negative(Box<Expr>),
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Range(Box<[Expr; 2]>),
    Compare(Relation, Box<[Expr; 2]>),
    In(Box<[Expr; 2]>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// If all but the last hold, so does the last.
    Implies(Vec<Expr>),
    Index(Box<Expr>, Vec<Expr>),
    Field(Box<Expr>, Rc<str>),
    /// Lists, end to end.
    Join(Vec<Expr>),
    /// A condition, and the values with and without it.
    IfElse(Box<[Expr; 3]>),
    Call(Rc<str>, Vec<Rc<Expr>>),
    List(Vec<Expr>),
    Comprehension(Box<Expr>, Vec<Clause>),
}

#[derive(Debug)]
pub(crate) enum Clause {
    /// Several names take the items of each item.
    For(Vec<Rc<str>>, Expr),
    If(Expr),
}

impl Expr {
    /// Adds the names that it uses to `free`, apart from those that are `bound`.
    pub(crate) fn free_names(&self, bound: &mut Vec<Rc<str>>, free: &mut Vec<Rc<str>>) {
        if let Form::Name(name) | Form::Call(name, _) = &self.form {
            free.extend((!bound.contains(name)).then(|| name.clone()));
        }
        let outer = bound.len();
        let parts: Vec<&Expr> = match &self.form {
            Form::Number(_) | Form::Decimal(_) | Form::Character(_) | Form::Truth(_) | Form::Name(_) => {
                Vec::new()
            }
            Form::Negative(inner) | Form::Not(inner) | Form::Field(inner, _) => vec![inner],
            Form::Arithmetic(first, rest) => {
                rest.iter().map(|(_, operand)| operand).chain([&**first]).collect()
            }
            Form::Range(pair) | Form::Compare(_, pair) | Form::In(pair) => pair.iter().collect(),
            Form::And(items)
            | Form::Or(items)
            | Form::Implies(items)
            | Form::List(items)
            | Form::Join(items) => items.iter().collect(),
            Form::IfElse(parts) => parts.iter().collect(),
            Form::Index(list, indices) => indices.iter().chain([&**list]).collect(),
            Form::Call(_, arguments) => arguments.iter().map(|argument| &**argument).collect(),
            Form::Comprehension(body, clauses) => {
                for clause in clauses {
                    let (Clause::For(_, inner) | Clause::If(inner)) = clause;
                    inner.free_names(bound, free);
                    if let Clause::For(names, _) = clause {
                        bound.extend(names.iter().cloned());
                    }
                }
                vec![body]
            }
        };
        parts.into_iter().for_each(|part| part.free_names(bound, free));
        bound.truncate(outer);
    }
}
