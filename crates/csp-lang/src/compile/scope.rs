//! What names stand for.

use std::cell::OnceCell;
use std::rc::Rc;

use csp_expr::Condition;

use super::value::Value;
use crate::syntax::Expr;

#[derive(Clone)]
pub(super) enum Meaning {
    Value(Value),
    /// An argument of a definition, or a definition with none.
    Deferred(Rc<Deferred>),
    Definition(Rc<Definition>),
}

/// An expression that is evaluated where it is first used. So a definition means just what its text would in its
/// place, short-circuits and undefined values included.
pub(super) struct Deferred {
    pub(super) expr: Rc<Expr>,
    pub(super) scope: Scope,
    /// The value, and what must hold for it to be defined.
    pub(super) result: OnceCell<(Value, Vec<Condition>)>,
}

impl Meaning {
    pub(super) fn deferred(expr: &Rc<Expr>, scope: &Scope) -> Self {
        Self::Deferred(Deferred { expr: expr.clone(), scope: scope.clone(), result: OnceCell::new() }.into())
    }
}

pub(super) struct Definition {
    pub(super) parameters: Vec<Rc<str>>,
    pub(super) body: Rc<Expr>,
}

impl Definition {
    /// The scope of its body in a call.
    pub(super) fn bind(&self, arguments: &[Rc<Expr>], caller: &Scope) -> Scope {
        let pairs = self.parameters.iter().zip(arguments);
        pairs.fold(Scope::default(), |scope, (name, argument)| {
            scope.with(name, Meaning::deferred(argument, caller))
        })
    }
}

/// The names that comprehensions and calls have bound, the innermost first.
#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<(Rc<str>, Meaning, Scope)>>);

impl Scope {
    pub(super) fn with(&self, name: &Rc<str>, meaning: Meaning) -> Self {
        Self(Some((name.clone(), meaning, self.clone()).into()))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Meaning)> {
        std::iter::successors(self.0.as_deref(), |link| link.2.0.as_deref()).map(|link| (&*link.0, &link.1))
    }
}
