//! A search on a thread of its own. Python waits for its events without the GIL, and wakes to look for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use csp_core::Cancel;
use csp_files::{Document, Error, Event, Hint, Job, Question, Registry, Request, Span};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyUserWarning};
use pyo3::prelude::*;

use crate::ModelError;
use crate::callbacks::{Caller, PythonOrder};
use crate::results::{Origin, Report, Solution};
use crate::statement::{Stated, Statement};

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);
/// As much as the command's main thread has, and more for a build that is not optimised.
const STACK_BYTES: usize = 32 << 20;
/// A lazy list runs ahead of its reader by a part in so many of the solutions read, up to a limit. That saves two
/// switches of thread for each solution.
const AHEAD_PARTS: usize = 8;
const MOST_AHEAD: usize = 256;

pub(crate) fn raised(error: &Error) -> PyErr {
    // Without a file, the place is of no use.
    let message = match (error.position(), error.advice()) {
        (Some(_), _) => error.to_string(),
        (None, Some(advice)) => format!("{}; {advice}", error.message()),
        (None, None) => error.message().to_owned(),
    };
    if error.exit_status() == 2 { ModelError::new_err(message) } else { PyRuntimeError::new_err(message) }
}

/// A problem file.
#[pyclass(frozen, module = "_cspsolver.native")]
pub(crate) struct Source(Document);

#[pymethods]
impl Source {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, kind: Option<&str>) -> PyResult<Self> {
        py.detach(|| Registry::standard().open(&path, kind)).map(Self).map_err(|error| raised(&error))
    }

    #[staticmethod]
    fn parse(name: &str, text: &str) -> PyResult<Self> {
        Document::parse(name, text).map(Self).map_err(|error| raised(&error))
    }

    /// A copy with each dotted key set to a TOML value. Paths in those are relative to `folder`.
    fn with_keys(&self, keys: Vec<(String, String)>, folder: Option<PathBuf>) -> PyResult<Self> {
        let mut document = self.0.clone();
        keys.iter().try_for_each(|(key, value)| document.set(key, value)).map_err(|error| raised(&error))?;
        folder.into_iter().for_each(|folder| document.working_folder = folder);
        Ok(Self(document))
    }
}

enum Message {
    Warning(String),
    Event(Origin, Event<'static>),
    Failed(PyErr),
}

/// What the search's thread does.
struct Work {
    registry: Registry,
    document: Document,
    model: u64,
    request: Request,
    hint: Option<String>,
    wants_improvements: bool,
    takes_many: bool,
    caller: Arc<Caller>,
    messages: Sender<Message>,
    /// For a lazy list: how many more solutions are wanted.
    permits: Option<Receiver<usize>>,
}

impl Work {
    fn run(self) -> Result<(), Error> {
        let unwanted = || Error::failure("no more results are wanted");
        let send = |message| self.messages.send(message).map_err(|_| unwanted());
        let mut job = Job::new(&self.registry, self.document)?;
        if job.puzzle_count() > 1 && !self.takes_many {
            return Err(Error::input(format!("this file holds {} puzzles", job.puzzle_count()))
                .hint("use solve_each()"));
        }
        self.hint.iter().try_for_each(|hint| job.start_from(Hint::parse("the hint", hint)?))?;
        job.warnings().iter().try_for_each(|warning| send(Message::Warning(warning.clone())))?;
        let (job, mut permitted) = (Arc::new(job), 1);
        job.run(&self.request, &self.caller.control, &mut |puzzle, event| {
            let event = match event {
                Event::Improvement(solution, standing) if self.wants_improvements => {
                    Event::Improvement(solution, standing)
                }
                Event::Solution(solution) => Event::Solution(solution),
                Event::Finished(report) => Event::Finished(report),
                _ => return Ok(()),
            };
            send(Message::Event(Origin { job: job.clone(), puzzle, model: self.model }, event))?;
            if let Some(permits) = &self.permits {
                permitted -= 1;
                if permitted == 0 {
                    permitted = permits.recv().map_err(|_| unwanted())?;
                }
            }
            Ok(())
        })
    }
}

/// The reader's end of a search.
struct Inbox {
    messages: Receiver<Message>,
    permits: Sender<usize>,
    read: usize,
    permitted: usize,
}

/// A search that is under way. Dropping it ends the search.
#[pyclass(frozen, module = "_cspsolver.native")]
pub(crate) struct Search {
    inbox: Mutex<Inbox>,
    caller: Arc<Caller>,
}

#[pymethods]
impl Search {
    /// `question` is "solve", "list", "each", "explain" or "core". `orders` has functions for the variable order and the
    /// value order named "python".
    #[new]
    fn new(
        source: &Source,
        model: Option<(PyRef<Statement>, Vec<Py<PyAny>>)>,
        question: &str,
        orders: [Option<Py<PyAny>>; 2],
        hint: Option<String>,
        wants_improvements: bool,
    ) -> PyResult<Self> {
        let (mut registry, document, caller) =
            (Registry::standard(), source.0.clone(), Arc::new(Caller::default()));
        let (statement, variables) =
            model.map(|(statement, variables)| (Arc::new(statement.clone()), Arc::new(variables))).unzip();
        let model = statement.as_ref().map_or(0, |statement| statement.number);
        if let Some(statement) = statement {
            let limit = document.get_if_given::<Span>("search.time_limit").map_err(|error| raised(&error))?;
            let control = caller.control.clone();
            let stop = Cancel::when(move || control.reached(limit.map(|span| span.0)).is_some());
            registry.kind(Stated { statement, caller: caller.clone(), stop, seeks_core: question == "core" });
        }
        let [variable_order, value_order] = orders.map(|function| {
            Some(PythonOrder {
                function: Arc::new(function?),
                variables: variables.clone(),
                caller: caller.clone(),
            })
        });
        variable_order.into_iter().for_each(|order| _ = registry.variable_orders.add("python", "", order));
        value_order.into_iter().for_each(|order| _ = registry.value_orders.add("python", "", order));
        let ((sender, messages), (permits, permitted)) = (channel(), channel());
        let work = Work {
            registry,
            document,
            model,
            request: Request {
                question: if question == "explain" { Question::Explain } else { Question::Solve },
                layout: None,
            },
            hint,
            wants_improvements,
            takes_many: question == "each",
            caller: caller.clone(),
            messages: sender.clone(),
            permits: matches!(question, "list" | "each").then_some(permitted),
        };
        std::thread::Builder::new().name("csp".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            let error = match catch_unwind(AssertUnwindSafe(|| work.run())) {
                Ok(Ok(())) => return,
                Ok(Err(error)) => raised(&error),
                Err(_) => PyRuntimeError::new_err(
                    "the search broke off, by a fault in csp; please report it with this model",
                ),
            };
            _ = sender.send(Message::Failed(error));
        })?;
        Ok(Self { inbox: Mutex::new(Inbox { messages, permits, read: 0, permitted: 1 }), caller })
    }

    /// The next solution or report. `None` after the last, or once `patience` seconds have passed.
    #[pyo3(signature = (patience = None))]
    fn next(&self, py: Python, patience: Option<f64>) -> PyResult<Option<Py<PyAny>>> {
        let started = Instant::now();
        loop {
            let received = py.detach(|| self.receive());
            self.caller.check()?;
            match received {
                Ok(Message::Warning(warning)) => {
                    py.import("warnings")?
                        .call_method1("warn", (warning, py.get_type::<PyUserWarning>(), 3))?;
                }
                Ok(Message::Event(origin, event)) => return wrap(py, origin, event).map(Some),
                Ok(Message::Failed(error)) => return Err(error),
                Err(RecvTimeoutError::Timeout)
                    if patience.is_none_or(|most| started.elapsed().as_secs_f64() < most) =>
                {
                    py.check_signals()?
                }
                Err(_) => return Ok(None),
            }
        }
    }

    /// Asks the search to end, and to report what it has found.
    fn stop(&self) {
        self.caller.control.cancel();
    }

    /// Ends the search, with no further call into Python.
    fn close(&self, py: Python) {
        self.caller.abandon();
        py.detach(|| self.inbox.lock().unwrap_or_else(PoisonError::into_inner).permits = channel().0);
    }
}

impl Search {
    fn receive(&self) -> Result<Message, RecvTimeoutError> {
        let mut inbox = self.inbox.lock().unwrap_or_else(PoisonError::into_inner);
        if inbox.read == inbox.permitted {
            let more = (inbox.read / AHEAD_PARTS).clamp(1, MOST_AHEAD);
            inbox.permitted += more;
            _ = inbox.permits.send(more);
        }
        let message = inbox.messages.recv_timeout(SIGNAL_PERIOD)?;
        inbox.read += usize::from(matches!(message, Message::Event(..)));
        Ok(message)
    }
}

fn wrap(py: Python, origin: Origin, event: Event<'static>) -> PyResult<Py<PyAny>> {
    match event {
        Event::Improvement(solution, standing) => {
            Solution::new(origin, solution, Some(standing)).into_py_any(py)
        }
        Event::Solution(solution) => Solution::new(origin, solution, None).into_py_any(py),
        Event::Finished(report) => Report { origin, report }.into_py_any(py),
        _ => Ok(py.None()),
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.caller.abandon();
    }
}
