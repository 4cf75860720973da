//! Expressions as Python has built them. They never change, so any number of models and searches can share them.

use std::sync::Arc;

use csp_core::IntVar;
use csp_problem::Fraction;
use pyo3::prelude::*;

use crate::ModelError;

/// A variable or an array of a model.
pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) vars: Vec<IntVar>,
    pub(crate) is_boolean: bool,
    pub(crate) is_output: bool,
}

/// A constraint that is written in Python.
pub(crate) struct Custom {
    pub(crate) name: String,
    pub(crate) check: Py<PyAny>,
    pub(crate) propagate: Option<Py<PyAny>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Plus,
    Minus,
    Times,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    /// With its symbol.
    Compare(&'static str),
    And,
    Or,
    Xor,
    Implies,
}

pub(crate) enum Form {
    Whole(i64),
    Decimal(Fraction),
    Truth(bool),
    Var(IntVar, Arc<Declaration>),
    List,
    Negative,
    Not,
    Abs,
    /// `Plus`, `And` and `Or` take any number of parts, and the others two.
    Infix(Operator),
    /// A name for people, and the operation in the language.
    Call(Box<(String, String)>),
    Custom(Arc<Custom>),
}

pub(crate) struct Node {
    pub(crate) form: Form,
    pub(crate) parts: Vec<Arc<Node>>,
    /// The number of the model whose variables it has, or 0.
    pub(crate) model: u64,
    /// How many variables that model had, up to the last one in here.
    pub(crate) variables: usize,
    pub(crate) is_condition: bool,
}

impl Node {
    pub(crate) fn constant(form: Form) -> Arc<Self> {
        Arc::new(Self {
            is_condition: matches!(form, Form::Truth(_)),
            form,
            parts: Vec::new(),
            model: 0,
            variables: 0,
        })
    }

    pub(crate) fn new(form: Form, parts: Vec<Arc<Self>>, is_condition: bool) -> PyResult<Arc<Self>> {
        let model = parts.iter().map(|part| part.model).max().unwrap_or(0);
        parts.iter().try_for_each(|part| part.check_model(model))?;
        let variables = parts.iter().map(|part| part.variables).max().unwrap_or(0);
        Ok(Arc::new(Self { form, parts, model, variables, is_condition }))
    }

    pub(crate) fn check_model(&self, model: u64) -> PyResult<()> {
        if self.model == 0 || self.model == model {
            return Ok(());
        }
        Err(ModelError::new_err(format!(
            "{self} belongs to another model; make all the variables of a problem with the same Model"
        )))
    }
}

/// The place of `x` among the variables of its model.
pub(crate) fn position(x: IntVar) -> usize {
    x.index().saturating_sub(1)
}

/// Without recursion, since `sum()` of a million items is a million deep.
impl Drop for Node {
    fn drop(&mut self) {
        let mut unvisited = std::mem::take(&mut self.parts);
        while let Some(part) = unvisited.pop() {
            if let Some(mut part) = Arc::into_inner(part) {
                unvisited.append(&mut part.parts);
            }
        }
    }
}
