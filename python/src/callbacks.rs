//! Propagators and heuristics that are written in Python. They get copies of the domains, which are safe to keep.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use csp_core::{
    Builder, Constraint, Context, Domains, Event, IntVar, Priority, Propagator, Status, Subscriptions,
    Unexplained, ValueOrder, ValueSet, VariableOrder,
};
use csp_files::Control;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyRange};

use crate::ModelError;
use crate::convert::whole;
use crate::node::{Custom, position};

/// What a call into Python counts as, in the engine's rough machine steps.
const WORK_OF_A_CALL: usize = 1000;
/// More values than this are left in a domain until the next run, so that the limits are looked at in between.
const MOST_REMOVED: usize = 1 << 16;

pyo3::create_exception!(
    cspsolver,
    Conflict,
    PyException,
    "Raised in a propagator to say that no solution is left."
);

/// Calls Python from the threads of one search, until a call raises.
#[derive(Default)]
pub(crate) struct Caller {
    pub(crate) control: Control,
    raised: Mutex<Option<PyErr>>,
    /// Nothing that the search finds from now on will be read.
    is_abandoned: AtomicBool,
}

impl Caller {
    pub(crate) fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::SeqCst);
        self.control.cancel();
    }

    /// The first exception of a call. Once there is one, the search's results mean nothing.
    pub(crate) fn check(&self) -> PyResult<()> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    fn call<T>(&self, work: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.is_abandoned.load(Ordering::SeqCst) {
            return None;
        }
        let keep = |error| {
            self.raised.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            self.abandon();
        };
        Python::try_attach(|py| work(py).map_err(keep).ok()).flatten()
    }
}

/// The values that a variable has left. It takes len(), `in` and iteration, from the least value up.
///
/// Only in a propagator does narrowing it have an effect. Taking its last value raises Conflict.
#[pyclass(module = "cspsolver")]
pub(crate) struct Domain {
    /// In a heuristic, the variable's place in the order of declaration; in a propagator, its place in the scope.
    #[pyo3(get)]
    index: usize,
    /// In a heuristic on a Model, the variable; else None.
    #[pyo3(get)]
    variable: Option<Py<PyAny>>,
    values: ValueSet,
}

impl Domain {
    fn narrow(&mut self, kept: &ValueSet) -> PyResult<()> {
        self.values = self.values.intersection(kept);
        if self.values.is_empty() { Err(Conflict::new_err(())) } else { Ok(()) }
    }

    fn bounds(&self) -> PyResult<(i64, i64)> {
        self.values.bounds().ok_or_else(|| Conflict::new_err(()))
    }
}

#[pymethods]
impl Domain {
    /// The least value.
    #[getter]
    fn min(&self) -> PyResult<i64> {
        Ok(self.bounds()?.0)
    }

    /// The greatest value.
    #[getter]
    fn max(&self) -> PyResult<i64> {
        Ok(self.bounds()?.1)
    }

    /// The one value that is left, or None if there are more.
    #[getter]
    fn value(&self) -> Option<i64> {
        self.values.bounds().filter(|(min, max)| min == max).map(|(min, _)| min)
    }

    /// Removes the values below `value`.
    fn set_min(&mut self, value: i64) -> PyResult<()> {
        self.narrow(&(value..=i64::MAX).into())
    }

    /// Removes the values above `value`.
    fn set_max(&mut self, value: i64) -> PyResult<()> {
        self.narrow(&(i64::MIN..=value).into())
    }

    /// Removes `value`, if it is there.
    fn remove(&mut self, value: i64) -> PyResult<()> {
        self.narrow(&ValueSet::from([value]).complement())
    }

    /// Removes all but `values`.
    fn keep(slf: &Bound<Self>, values: &Bound<PyAny>) -> PyResult<()> {
        // They may be drawn from this very domain, so it is borrowed only afterwards.
        let kept: ValueSet =
            values.try_iter()?.map(|value| value?.extract::<i64>()).collect::<PyResult<_>>()?;
        slf.try_borrow_mut()?.narrow(&kept)
    }

    fn __len__(&self) -> usize {
        self.values.len() as usize
    }

    fn __contains__(&self, value: &Bound<PyAny>) -> bool {
        value.extract().is_ok_and(|value| self.values.contains(value))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let ranges = self
            .values
            .ranges()
            .map(|range| py.get_type::<PyRange>().call1((range.start(), range.end() + 1)));
        let chain = py.import("itertools")?.getattr("chain")?;
        chain.call_method1("from_iterable", (ranges.collect::<PyResult<Vec<_>>>()?,))
    }

    fn __repr__(&self) -> String {
        let show = |range: std::ops::RangeInclusive<i64>| match range.into_inner() {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low}..{high}"),
        };
        format!("Domain({})", self.values.ranges().map(show).collect::<Vec<_>>().join(", "))
    }
}

#[derive(Clone)]
pub(crate) struct PythonConstraint {
    pub(crate) scope: Vec<IntVar>,
    pub(crate) custom: Arc<Custom>,
    pub(crate) caller: Arc<Caller>,
}

impl Constraint for PythonConstraint {
    fn scope(&self) -> Vec<IntVar> {
        self.scope.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let check = |py: Python| match self.custom.check.bind(py).call1((values,))? {
            nothing if nothing.is_none() => Err(PyTypeError::new_err(format!(
                "the check of {} returned None; return True or False",
                self.custom.name
            ))),
            answer => answer.is_truthy(),
        };
        self.caller.call(check).unwrap_or(false)
    }

    fn post(&self, to: &mut Builder) -> Result<(), csp_core::ModelError> {
        if self.custom.propagate.is_some() {
            to.add(self.clone());
        } else {
            to.by_definition();
        }
        Ok(())
    }

    fn name(&self) -> &str {
        &self.custom.name
    }
}

impl PythonConstraint {
    /// What Python leaves of each domain; `None` if it finds a conflict.
    fn narrowed(&self, py: Python, domains: &Domains) -> PyResult<Option<Vec<ValueSet>>> {
        let copy =
            |(index, &x)| Bound::new(py, Domain { index, variable: None, values: domains.value_set(x) });
        let copies: Vec<_> = self.scope.iter().enumerate().map(copy).collect::<PyResult<_>>()?;
        let list = PyList::new(py, &copies)?;
        match self.custom.propagate.iter().try_for_each(|propagate| propagate.call1(py, (&list,)).map(drop)) {
            Ok(()) => copies.iter().map(|copy| Ok(Some(copy.try_borrow()?.values.clone()))).collect(),
            Err(error) if error.is_instance_of::<Conflict>(py) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Propagator for PythonConstraint {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.scope, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, csp_core::Conflict> {
        cx.charge(WORK_OF_A_CALL);
        if cx.should_stop() {
            return Ok(Status::Again);
        } else if let Some(values) = self.scope.iter().map(|&x| cx.value(x)).collect::<Option<Vec<_>>>() {
            return if self.is_satisfied(&values) { Ok(Status::Entailed) } else { Err(cx.fail(Unexplained)) };
        }
        let Some(narrowed) = self.caller.call(|py| self.narrowed(py, cx)).flatten() else {
            return Err(cx.fail(Unexplained));
        };
        for (&x, kept) in self.scope.iter().zip(narrowed) {
            let Some((min, max)) = kept.bounds() else { return Err(cx.fail(Unexplained)) };
            cx.set_min(x, min, Unexplained)?;
            cx.set_max(x, max, Unexplained)?;
            let removed = cx.value_set(x).intersection(&kept.complement());
            removed.values().take(MOST_REMOVED).try_for_each(|value| cx.remove(x, value, Unexplained))?;
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}

/// A variable order or a value order.
#[derive(Clone)]
pub(crate) struct PythonOrder {
    pub(crate) function: Arc<Py<PyAny>>,
    /// Those of a `Model`. Python is not asked about the hidden ones after them.
    pub(crate) variables: Option<Arc<Vec<Py<PyAny>>>>,
    pub(crate) caller: Arc<Caller>,
}

impl PythonOrder {
    fn is_shown(&self, x: IntVar) -> bool {
        self.variables.as_ref().is_none_or(|variables| position(x) < variables.len())
    }

    fn domain<'py>(&self, py: Python<'py>, x: IntVar, domains: &Domains) -> PyResult<Bound<'py, Domain>> {
        let variable = self.variables.as_ref().map(|variables| variables[position(x)].clone_ref(py));
        Bound::new(py, Domain { index: position(x), variable, values: domains.value_set(x) })
    }
}

impl VariableOrder for PythonOrder {
    fn select(&mut self, vars: &[IntVar], node: &csp_core::Node) -> Option<IntVar> {
        let open: Vec<IntVar> =
            vars.iter().copied().filter(|&x| !node.is_assigned(x) && self.is_shown(x)).collect();
        if open.is_empty() || node.should_stop() {
            return None;
        }
        self.caller.call(|py| {
            let domains: Vec<_> = open.iter().map(|&x| self.domain(py, x, node)).collect::<PyResult<_>>()?;
            let chosen = self.function.bind(py).call1((&domains,))?;
            let at = domains.iter().position(|domain| domain.is(&chosen));
            at.map(|at| open[at]).ok_or_else(|| {
                PyTypeError::new_err(format!(
                    "a variable order must return one of the domains that it is given, not {chosen}"
                ))
            })
        })
    }
}

impl ValueOrder for PythonOrder {
    fn rank(&mut self, x: IntVar, value: i64, node: &csp_core::Node) -> f64 {
        f64::from(u8::from(value != ValueOrder::select(self, x, node)))
    }

    fn select(&mut self, x: IntVar, node: &csp_core::Node) -> i64 {
        let ask = |py: Python| {
            let domain = self.domain(py, x, node)?;
            let chosen = self.function.bind(py).call1((&domain,))?;
            whole(&chosen).ok().filter(|&value| node.contains(x, value)).ok_or_else(|| {
                ModelError::new_err(format!(
                    "a value order must return one of the values in {}, not {chosen}",
                    domain.as_any()
                ))
            })
        };
        (self.is_shown(x) && !node.should_stop())
            .then(|| self.caller.call(ask))
            .flatten()
            .unwrap_or(node.min(x))
    }
}
