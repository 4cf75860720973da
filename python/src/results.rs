//! Solutions and reports. All but the values of expressions reach Python through the library's own formats.

use std::sync::Arc;

use csp_files::{Event, Format, Job, Layout, Request};
use csp_problem::{Fraction, Goal, Problem};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::callbacks::Caller;
use crate::compile::Walk;
use crate::node::{Form, Node, position};
use crate::search::raised;
use crate::{ModelError, convert};

/// The puzzle that an event is about.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) job: Arc<Job>,
    pub(crate) puzzle: usize,
    /// The number of the model, or 0 for a file.
    pub(crate) model: u64,
}

impl Origin {
    fn render(&self, format: &str, events: impl IntoIterator<Item = Event<'static>>) -> PyResult<String> {
        let format = Format::deserialize(StrDeserializer::<Error>::new(format));
        let mut layout = Layout::default();
        layout.format =
            format.map_err(|error| ModelError::new_err(format!("there is no such format: {error}")))?;
        let (request, mut text) = (Request { layout: Some(layout), ..Request::default() }, Vec::new());
        let mut printer = self.job.printer(&request, &mut text).map_err(|error| raised(&error))?;
        events.into_iter().try_for_each(|event| printer.print(self.puzzle, &event))?;
        drop(printer);
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

/// An `int`, or with decimals a `float`.
fn number(py: Python, value: Fraction) -> PyResult<Py<PyAny>> {
    match value.parts() {
        (whole, 1) => whole.into_py_any(py),
        (above, below) => Ok(above.into_pyobject(py)?.div(below)?.unbind()),
    }
}

#[pyclass(frozen, module = "_cspsolver.native")]
pub(crate) struct Solution {
    origin: Origin,
    solution: csp_files::Solution,
    /// Of a model: the value of each variable.
    values: Vec<i64>,
    /// For a better solution: the bound and the seconds when it was found.
    standing: Option<csp_files::Standing>,
}

impl Solution {
    pub(crate) fn new(
        origin: Origin,
        solution: csp_files::Solution,
        standing: Option<csp_files::Standing>,
    ) -> Self {
        let values = if origin.model == 0 { Vec::new() } else { solution.own_values().to_vec() };
        Self { origin, solution, values, standing }
    }

    fn read(&self, py: Python, node: &Arc<Node>) -> PyResult<Py<PyAny>> {
        let value = match node.form {
            Form::List => {
                let items =
                    node.parts.iter().map(|part| self.read(py, part)).collect::<PyResult<Vec<_>>>()?;
                return PyList::new(py, items)?.into_py_any(py);
            }
            Form::Var(x, _) => Some(self.values[position(x)].into()),
            _ => {
                let (mut problem, caller) = (Problem::new(), Arc::new(Caller::default()));
                let operand =
                    Walk::new(&mut problem, caller.clone(), Some(&self.values), &|| false).operand(node);
                caller.check()?;
                operand.map_err(|error| ModelError::new_err(format!("{error}\nin {node}")))?.constant()
            }
        };
        match value {
            _ if node.is_condition => (value == Some(1.into())).into_py_any(py),
            Some(value) => number(py, value),
            None => Err(ModelError::new_err(format!(
                "{node} has no value in this solution: it divides by zero, or indexes outside a list"
            ))),
        }
    }
}

#[pymethods]
impl Solution {
    /// The value of an expression, or nested lists of values.
    fn value(&self, expression: &Bound<PyAny>) -> PyResult<Py<PyAny>> {
        let node = convert::nested(expression)?;
        node.check_model(self.origin.model)?;
        if node.variables > self.values.len() {
            return Err(ModelError::new_err(format!(
                "{node} was declared after this solution was found; solve again"
            )));
        }
        self.read(expression.py(), &node)
    }

    fn goals(&self, py: Python) -> PyResult<Vec<Py<PyAny>>> {
        self.solution.goals().into_iter().map(|goal| number(py, goal)).collect()
    }

    fn broken(&self, py: Python) -> PyResult<Vec<(String, Py<PyAny>)>> {
        self.solution.broken().iter().map(|(name, cost)| Ok((name.clone(), number(py, *cost)?))).collect()
    }

    fn bound(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        self.standing.and_then(|standing| standing.shown()[1]).map(|bound| number(py, bound)).transpose()
    }

    fn seconds(&self) -> Option<f64> {
        self.standing.map(|standing| standing.elapsed.as_secs_f64())
    }

    fn is_improvement(&self) -> bool {
        self.standing.is_some()
    }

    /// It alone, in one of the command's formats.
    fn render(&self, format: &str) -> PyResult<String> {
        let end = Event::Finished(Box::new(csp_files::Report::new(Goal::First, "", 1, false)));
        self.origin.render(format, [Event::Solution(self.solution.clone()), end])
    }
}

#[pyclass(frozen, module = "_cspsolver.native")]
pub(crate) struct Report {
    pub(crate) origin: Origin,
    pub(crate) report: Box<csp_files::Report>,
}

#[pymethods]
impl Report {
    /// It after `solutions`, in one of the command's formats.
    fn render(&self, format: &str, solutions: Vec<Bound<Solution>>) -> PyResult<String> {
        let solutions = solutions.iter().map(|found| Event::Solution(found.get().solution.clone()));
        self.origin.render(format, solutions.chain([Event::Finished(self.report.clone())]))
    }

    /// Why the question was not answered, if it was not.
    fn cause(&self) -> Option<&str> {
        (!self.report.is_answered()).then(|| self.report.cause())
    }

    fn warning(&self) -> Option<&str> {
        self.report.warning.as_deref()
    }
}
