//! The constraints that need no library: an atom, not-equal, and any closure.

use std::sync::Arc;

use crate::{Atom, Builder, Constraint, Form, IntVar, ModelError, Rewrite};

impl Constraint for Atom {
    fn scope(&self) -> Vec<IntVar> {
        vec![self.var()]
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.accepts(values[0])
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.clause([*self]);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Clause(std::slice::from_ref(self))
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(by.atom(*self)))
    }
}

/// Two variables differ.
#[derive(Clone, Copy, Debug)]
pub struct NotEqual([IntVar; 2]);

impl NotEqual {
    /// `x != y`.
    pub fn new(x: impl Into<IntVar>, y: impl Into<IntVar>) -> Self {
        Self([x.into(), y.into()])
    }
}

impl Constraint for NotEqual {
    fn scope(&self) -> Vec<IntVar> {
        self.0.to_vec()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[0] != values[1]
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.not_equal(self.0[0], self.0[1]);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::AllDifferent(&self.0)
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(self.0.map(|x| by.var(x)))))
    }
}

/// Any rule over a few variables, written as a closure. The engine prunes by trying values.
///
/// ```
/// use csp_core::{Model, Predicate, Solver};
///
/// let mut model = Model::new();
/// let sides = model.int_vars(3, 1..=5);
/// model.post(Predicate::new(&sides, |v| v[0] * v[0] + v[1] * v[1] == v[2] * v[2]));
/// assert_eq!(Solver::new(&model).count()?.count, 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Predicate<F> {
    vars: Vec<IntVar>,
    rule: F,
}

impl<F: Fn(&[i64]) -> bool + Send + Sync + 'static> Predicate<F> {
    /// Holds when `rule` accepts the values of `vars`.
    pub fn new(vars: impl IntoIterator<Item = impl Into<IntVar>>, rule: F) -> Self {
        Self { vars: vars.into_iter().map(Into::into).collect(), rule }
    }
}

impl<F: Fn(&[i64]) -> bool + Send + Sync + 'static> Constraint for Predicate<F> {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        (self.rule)(values)
    }
}
