//! The class `Expr`, and the functions that make one.

use std::sync::Arc;

use pyo3::basic::CompareOp;
use pyo3::exceptions::{PyTypeError, PyZeroDivisionError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

use crate::convert::{self, as_condition};
use crate::node::{Custom, Form, Node, Operator};

/// A variable, or a number or a condition that depends on variables.
///
/// Numbers take + - * // % ** abs() and comparisons, with Python's meanings; / is exact, and needs a constant divisor.
/// Conditions take & | ^ ~ and implies(), and are 1 or 0 wherever a number is wanted.
#[pyclass(frozen, module = "cspsolver")]
pub(crate) struct Expr(pub(crate) Arc<Node>);

type Any<'a, 'py> = &'a Bound<'py, PyAny>;
type Object = PyResult<Py<PyAny>>;

fn infix(operator: Operator, left: Arc<Node>, right: Arc<Node>) -> PyResult<Expr> {
    let is_logical = matches!(operator, Operator::And | Operator::Or | Operator::Xor | Operator::Implies);
    let is_zero = matches!(right.form, Form::Whole(0) | Form::Truth(false))
        || matches!(right.form, Form::Decimal(number) if number == 0.into());
    let parts = match operator {
        _ if is_logical => vec![as_condition(left)?, as_condition(right)?],
        Operator::Divide | Operator::FloorDivide | Operator::Modulo if is_zero => {
            return Err(PyZeroDivisionError::new_err("division by zero"));
        }
        Operator::Divide if right.model != 0 => {
            return Err(PyTypeError::new_err(
                "only a constant can divide exactly; write //, or multiply the other side",
            ));
        }
        _ => vec![left, right],
    };
    Node::new(Form::Infix(operator), parts, is_logical || matches!(operator, Operator::Compare(_))).map(Expr)
}

impl Expr {
    /// `method` is Python's name for the operation, by which an array takes over.
    fn with(&self, operator: Operator, other: Any, method: &str, is_reflected: bool) -> Object {
        let py = other.py();
        match convert::scalar(other)? {
            Some(other) if is_reflected => infix(operator, other, self.0.clone())?.into_py_any(py),
            Some(other) => infix(operator, self.0.clone(), other)?.into_py_any(py),
            None if other.hasattr(intern!(py, "ndim"))?
                || other.is_instance_of::<PyList>() && operator != Operator::Times =>
            {
                let array = py.import("cspsolver")?.getattr("Array")?.call1((Self(self.0.clone()),))?;
                Ok(array.call_method1(method, (other,))?.unbind())
            }
            // Python would go on to compare identities, and a rule would silently be False.
            None if matches!(operator, Operator::Compare(_)) => convert::number(other).map(|_| py.None()),
            None => Ok(py.NotImplemented()),
        }
    }

    fn unary(&self, form: Form, is_condition: bool) -> PyResult<Self> {
        Node::new(form, vec![self.0.clone()], is_condition).map(Self)
    }
}

#[pymethods]
impl Expr {
    /// NumPy's operators then leave the work to ours.
    #[classattr]
    #[pyo3(name = "__array_ufunc__")]
    const ARRAY_UFUNC: Option<bool> = None;

    fn __add__(&self, other: Any) -> Object {
        self.with(Operator::Plus, other, "__add__", false)
    }

    fn __radd__(&self, other: Any) -> Object {
        // `sum()` starts from 0.
        if other.is_exact_instance_of::<pyo3::types::PyInt>() && !other.is_truthy()? && !self.0.is_condition {
            return Self(self.0.clone()).into_py_any(other.py());
        }
        self.with(Operator::Plus, other, "__radd__", true)
    }

    fn __sub__(&self, other: Any) -> Object {
        self.with(Operator::Minus, other, "__sub__", false)
    }

    fn __rsub__(&self, other: Any) -> Object {
        self.with(Operator::Minus, other, "__rsub__", true)
    }

    fn __mul__(&self, other: Any) -> Object {
        self.with(Operator::Times, other, "__mul__", false)
    }

    fn __rmul__(&self, other: Any) -> Object {
        self.with(Operator::Times, other, "__rmul__", true)
    }

    fn __truediv__(&self, other: Any) -> Object {
        self.with(Operator::Divide, other, "__truediv__", false)
    }

    fn __rtruediv__(&self, other: Any) -> Object {
        self.with(Operator::Divide, other, "__rtruediv__", true)
    }

    fn __floordiv__(&self, other: Any) -> Object {
        self.with(Operator::FloorDivide, other, "__floordiv__", false)
    }

    fn __rfloordiv__(&self, other: Any) -> Object {
        self.with(Operator::FloorDivide, other, "__rfloordiv__", true)
    }

    fn __mod__(&self, other: Any) -> Object {
        self.with(Operator::Modulo, other, "__mod__", false)
    }

    fn __rmod__(&self, other: Any) -> Object {
        self.with(Operator::Modulo, other, "__rmod__", true)
    }

    fn __pow__(&self, other: Any, modulus: Option<Any>) -> Object {
        if modulus.is_some() {
            Ok(other.py().NotImplemented())
        } else {
            self.with(Operator::Power, other, "__pow__", false)
        }
    }

    fn __rpow__(&self, other: Any, modulus: Option<Any>) -> Object {
        if modulus.is_some() {
            Ok(other.py().NotImplemented())
        } else {
            self.with(Operator::Power, other, "__rpow__", true)
        }
    }

    fn __and__(&self, other: Any) -> Object {
        self.with(Operator::And, other, "__and__", false)
    }

    fn __rand__(&self, other: Any) -> Object {
        self.with(Operator::And, other, "__rand__", true)
    }

    fn __or__(&self, other: Any) -> Object {
        self.with(Operator::Or, other, "__or__", false)
    }

    fn __ror__(&self, other: Any) -> Object {
        self.with(Operator::Or, other, "__ror__", true)
    }

    fn __xor__(&self, other: Any) -> Object {
        self.with(Operator::Xor, other, "__xor__", false)
    }

    fn __rxor__(&self, other: Any) -> Object {
        self.with(Operator::Xor, other, "__rxor__", true)
    }

    fn __richcmp__(&self, other: Any, relation: CompareOp) -> Object {
        let (symbol, method) = match relation {
            CompareOp::Eq => ("==", "__eq__"),
            CompareOp::Ne => ("!=", "__ne__"),
            CompareOp::Lt => ("<", "__lt__"),
            CompareOp::Le => ("<=", "__le__"),
            CompareOp::Gt => (">", "__gt__"),
            CompareOp::Ge => (">=", "__ge__"),
        };
        self.with(Operator::Compare(symbol), other, method, false)
    }

    fn __neg__(&self) -> PyResult<Self> {
        self.unary(Form::Negative, false)
    }

    fn __pos__(&self) -> Self {
        Self(self.0.clone())
    }

    fn __abs__(&self) -> PyResult<Self> {
        self.unary(Form::Abs, false)
    }

    fn __invert__(&self) -> PyResult<Self> {
        as_condition(self.0.clone()).and_then(|_| self.unary(Form::Not, true))
    }

    /// The condition that if this holds, so does `other`.
    fn implies(&self, other: Any) -> PyResult<Self> {
        infix(
            Operator::Implies,
            self.0.clone(),
            convert::scalar(other)?.map_or_else(|| join(other, true).map(|all| all.0), Ok)?,
        )
    }

    fn __bool__(&self) -> PyResult<bool> {
        Err(PyTypeError::new_err(format!(
            "{} has no truth value before the model is solved. For `if`, write a.implies(b) or csp.if_else(a, x, y); \
             for `and`, `or` and `not`, write &, | and ~; for a chained comparison such as 0 < x < 5, write \
             (0 < x) & (x < 5); for `in`, min, max, all and any, write csp.is_in, csp.min, csp.max, csp.all and csp.any. \
             To read a solution, write result[x]",
            self.0
        )))
    }

    fn __index__(&self) -> PyResult<i64> {
        Err(PyTypeError::new_err(format!(
            "{} has no value before the model is solved. To index by it, write csp.Array(items)[x]; to read a solution, \
             write result[x]",
            self.0
        )))
    }

    /// By identity, so that a variable can be a key.
    fn __hash__(slf: &Bound<Self>) -> usize {
        slf.as_ptr().addr().rotate_right(4)
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }
}

/// `value` as an expression, even if it is a constant.
#[pyfunction]
pub(crate) fn expression(value: Any) -> PyResult<Expr> {
    convert::number(value).map(Expr)
}

/// The sum of all the items.
#[pyfunction]
pub(crate) fn total(items: Any) -> PyResult<Expr> {
    match convert::flat(items)? {
        items if items.is_empty() => Ok(Expr(Node::constant(Form::Whole(0)))),
        items => Node::new(Form::Infix(Operator::Plus), items, false).map(Expr),
    }
}

/// That all the items hold, or else that any does.
#[pyfunction]
pub(crate) fn join(items: Any, needs_all: bool) -> PyResult<Expr> {
    let operator = if needs_all { Operator::And } else { Operator::Or };
    match convert::flat(items)?.into_iter().map(as_condition).collect::<PyResult<Vec<_>>>()? {
        items if items.is_empty() => Ok(Expr(Node::constant(Form::Truth(needs_all)))),
        items => Node::new(Form::Infix(operator), items, true).map(Expr),
    }
}

/// Whether `value` is a condition, or a list of nothing else.
#[pyfunction]
pub(crate) fn is_condition(value: Any) -> PyResult<bool> {
    Ok(convert::flat(value)?.iter().all(|item| item.is_condition))
}

/// An `operation` of the language, in which a, b, c and so on stand for the `arguments`.
#[pyfunction]
#[pyo3(signature = (name, operation, is_condition, *arguments))]
pub(crate) fn call(
    name: String,
    operation: String,
    is_condition: bool,
    arguments: &Bound<PyTuple>,
) -> PyResult<Expr> {
    let parts = arguments.iter().map(|argument| convert::nested(&argument)).collect::<PyResult<_>>()?;
    Node::new(Form::Call(Box::new((name, operation))), parts, is_condition).map(Expr)
}

/// A constraint that is written in Python.
#[pyfunction]
pub(crate) fn custom(
    name: String,
    scope: Any,
    check: Py<PyAny>,
    propagate: Option<Py<PyAny>>,
) -> PyResult<Expr> {
    Node::new(Form::Custom(Arc::new(Custom { name, check, propagate })), convert::flat(scope)?, true)
        .map(Expr)
}
