//! From Python's values to nodes.

use std::sync::Arc;

use csp_core::MAX_VALUE;
use csp_problem::Fraction;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::ModelError;
use crate::expr::Expr;
use crate::node::{Form, Node};

const DEEPEST_LIST: usize = 32;

/// An integer within the limits.
pub(crate) fn whole(value: &Bound<PyAny>) -> PyResult<i64> {
    match value.extract::<i64>() {
        Ok(number) if number.unsigned_abs() <= MAX_VALUE as u64 => Ok(number),
        Err(error) if !error.is_instance_of::<PyOverflowError>(value.py()) => Err(error),
        _ => Err(PyOverflowError::new_err(
            "this integer is past the limit: values must lie between -2**61 and 2**61, so use a tighter bound or a larger unit",
        )),
    }
}

fn decimal(value: &Bound<PyAny>, exact: Option<Fraction>) -> PyResult<Form> {
    exact.map(Form::Decimal).ok_or_else(|| {
        ModelError::new_err(format!(
            "{value} can't be used exactly: a number must be finite, with at most 18 digits; round it"
        ))
    })
}

/// `None` for anything but an expression or a single number.
pub(crate) fn scalar(value: &Bound<PyAny>) -> PyResult<Option<Arc<Node>>> {
    let py = value.py();
    let form = if let Ok(expr) = value.cast_exact::<Expr>() {
        return Ok(Some(expr.get().0.clone()));
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        Form::Truth(truth.is_true())
    } else if value.is_instance_of::<PyInt>() {
        Form::Whole(whole(value)?)
    } else if value.is_instance_of::<PyFloat>() {
        decimal(value, Fraction::from_rounded(value.extract()?))?
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        return Ok(None);
    } else if let Some(dimensions) = value.getattr_opt(intern!(py, "ndim"))? {
        // One of NumPy's scalars, or an array.
        if dimensions.is_truthy()? {
            return Ok(None);
        }
        let plain = value.call_method0(intern!(py, "tolist"))?;
        return if plain.hasattr(intern!(py, "ndim"))? { Ok(None) } else { scalar(&plain) };
    } else if let Some(ratio) = value.getattr_opt(intern!(py, "as_integer_ratio"))? {
        let parts = ratio.call0().and_then(|parts| parts.extract::<(i64, i64)>());
        decimal(value, parts.ok().and_then(|(above, below)| Fraction::new(above.into(), below.into())))?
    } else {
        return Ok(None);
    };
    Ok(Some(Node::constant(form)))
}

fn wrong(value: &Bound<PyAny>, wanted: &str) -> PyErr {
    let found = value.get_type().name().map_or_else(|_| "this".to_owned(), |name| name.to_string());
    PyTypeError::new_err(format!("expected {wanted}, not {found}"))
}

pub(crate) fn number(value: &Bound<PyAny>) -> PyResult<Arc<Node>> {
    scalar(value)?.ok_or_else(|| wrong(value, "a number or an expression"))
}

pub(crate) fn as_condition(node: Arc<Node>) -> PyResult<Arc<Node>> {
    if node.is_condition {
        return Ok(node);
    }
    Err(PyTypeError::new_err(format!(
        "{node} is a number, where a condition belongs. Compare it with something, and put comparisons in brackets \
         beside &, | and ~, as in (x == 1) & (y < 2)"
    )))
}

pub(crate) fn condition(value: &Bound<PyAny>) -> PyResult<Arc<Node>> {
    as_condition(scalar(value)?.ok_or_else(|| wrong(value, "a condition, such as x == 1"))?)
}

/// A number, an expression, or any iterable of those as a list.
pub(crate) fn nested(value: &Bound<PyAny>) -> PyResult<Arc<Node>> {
    nested_within(value, DEEPEST_LIST)
}

fn nested_within(value: &Bound<PyAny>, depth: usize) -> PyResult<Arc<Node>> {
    if let Some(node) = scalar(value)? {
        return Ok(node);
    } else if value.is_instance_of::<PyDict>() {
        return Err(PyTypeError::new_err("expected a list, not a dict; pass its .values()"));
    } else if depth == 0 {
        return Err(ModelError::new_err(format!("lists may nest at most {DEEPEST_LIST} deep")));
    }
    let list = value.getattr_opt(intern!(value.py(), "tolist"))?.map(|make| make.call0()).transpose()?;
    let is_text = value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>();
    let items = list.as_ref().unwrap_or(value).try_iter().ok().filter(|_| !is_text);
    let items = items.ok_or_else(|| wrong(value, "a number, an expression or a list of those"))?;
    let part = |item: PyResult<Bound<PyAny>>| {
        value.py().check_signals().and_then(|()| nested_within(&item?, depth - 1))
    };
    Node::new(Form::List, items.map(part).collect::<PyResult<_>>()?, false)
}

/// The items of `value`, however its lists nest.
pub(crate) fn flat(value: &Bound<PyAny>) -> PyResult<Vec<Arc<Node>>> {
    fn gather(node: &Arc<Node>, items: &mut Vec<Arc<Node>>) {
        match node.form {
            Form::List => node.parts.iter().for_each(|part| gather(part, items)),
            _ => items.push(node.clone()),
        }
    }
    let mut items = Vec::new();
    gather(&nested(value)?, &mut items);
    Ok(items)
}
