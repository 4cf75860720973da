//! Ends the process when a time limit or a signal comes during loading.
//!
//! A parser, a blocked pipe or a user's own kind can't be asked to stop. But until the search starts nothing has been
//! found or written, so nothing is lost by leaving them behind.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use csp_core::Stop;
use csp_problem::Goal;

use super::console::ERASE_LINE;
use crate::output::{Layout, Printer};
use crate::run::{Question, Span};
use crate::{Control, Document, Error, Report};

/// How often the limits are looked at. Loading that ends within this long of one is left to stop by itself.
const POLL: Duration = Duration::from_millis(100);

/// Runs `work`. If it is [loading](Control::while_loading) when it should have stopped, the process exits with the
/// status that `give_up` returns.
pub(super) fn watched<T>(
    control: &Control,
    time_limit: Option<Duration>,
    give_up: impl Fn(Stop) -> Result<u8, Error> + Send,
    work: impl FnOnce() -> T,
) -> T {
    std::thread::scope(|scope| {
        let (_is_working, work_ended) = channel::<()>();
        scope.spawn(move || {
            let mut overdue = None;
            while work_ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                // Holding the lock keeps the work from going on to write.
                let is_loading = control.is_loading();
                if let (true, Some(stop)) = (*is_loading, overdue) {
                    if io::stderr().is_terminal() {
                        _ = io::stderr().write_all(ERASE_LINE.as_bytes());
                    }
                    std::process::exit(super::exit_status(give_up(stop)).into());
                }
                overdue = control.reached(time_limit);
            }
        });
        work()
    })
}

/// What a run that never started says, as far as a problem file is known. Faults in it are for the job to report.
pub(super) struct Unanswered {
    pub(super) time_limit: Option<Duration>,
    question: Question,
    goal: Goal,
    layout: Layout,
}

impl Unanswered {
    pub(super) fn new(document: &Document, question: Question) -> Self {
        let format = document.get("output.format").unwrap_or_default();
        Self {
            time_limit: document.get("search.time_limit").ok().map(|Span(limit)| limit),
            question,
            goal: document.get("search.goal").unwrap_or(Goal::First),
            layout: Layout { format, ..Layout::default() },
        }
    }

    pub(super) fn write(&self, stop: Stop) -> Result<(), Error> {
        let conflict = (self.question == Question::Explain).then(Vec::new);
        let report = Report { stop: Some(stop), conflict, ..Report::new(self.goal, "none", 0, false) };
        let mut out = io::stdout().lock();
        Printer::new(&self.layout, String::new(), &mut out).finish(None, &report)?;
        Ok(out.flush()?)
    }
}
