//! A job that runs a little at a time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;

use web_time::Instant;

use super::puzzle::{Begun, Search};
use super::{Control, Job, Request, Run};
use crate::{Error, Event};

/// The run of a job, for a caller that must stay responsive, or wants its solutions lazily. Dropping it ends the run.
///
/// It takes the puzzles one after another, on the generic engine. A step is about a millisecond of search. These are
/// one step each, however long they take within the time limit: stating a puzzle, building an engine, the goal
/// `propagate`, and a count that [resumes](Job::resume).
///
/// ```
/// use std::task::Poll;
/// use csp_files::{Control, Document, Event, Job, Registry, Steps};
///
/// let file = Document::parse("queens.toml", "problem = { kind = 'nqueens', n = 9 }\nsearch.goal = 'count'")?;
/// let mut steps = Steps::new(Job::new(&Registry::standard(), file)?, Control::new());
/// loop {
///     match steps.step()? {
///         Poll::Pending => { /* Draw, or look for a click on Stop. */ }
///         Poll::Ready(Some((_, Event::Finished(report)))) => assert_eq!(report.count, 352),
///         Poll::Ready(Some(_)) => {}
///         Poll::Ready(None) => break,
///     }
/// }
/// # Ok::<(), csp_files::Error>(())
/// ```
pub struct Steps {
    job: Arc<Job>,
    control: Control,
    /// How many of the selected puzzles have ended.
    finished: usize,
    /// The search of the next one, if it has begun, and when it did.
    current: Option<(Box<dyn Search>, Instant)>,
    waiting: VecDeque<Result<(usize, Event<'static>), Error>>,
}

impl Steps {
    /// Nothing runs until the first step. `control` shows the progress, and can stop the run.
    pub fn new(job: impl Into<Arc<Job>>, control: Control) -> Self {
        Self { job: job.into(), control, finished: 0, current: None, waiting: VecDeque::new() }
    }

    /// The next event with the position of its puzzle, or `None` after the last; or [`Poll::Pending`] if this step
    /// brought none.
    ///
    /// # Errors
    /// If the rules or settings can't run, or a solution fails its check. That ends the run.
    pub fn step(&mut self) -> Result<Poll<Option<(usize, Event<'static>)>>, Error> {
        if self.waiting.is_empty() {
            let Some(&index) = self.job.selected().get(self.finished) else { return Ok(Poll::Ready(None)) };
            match self.advance(index) {
                Ok(has_ended) => self.finished += usize::from(has_ended),
                Err(error) => {
                    self.finished = usize::MAX;
                    self.waiting.push_back(Err(error));
                }
            }
        }
        Ok(self.waiting.pop_front().transpose()?.map_or(Poll::Pending, |event| Poll::Ready(Some(event))))
    }

    /// Says whether the puzzle has ended.
    fn advance(&mut self, index: usize) -> Result<bool, Error> {
        let emit = &mut |event: Event| {
            self.waiting.push_back(Ok((index, event.into_owned())));
            Ok(())
        };
        let (job, request, control) = (&*self.job, &Request::default(), &self.control);
        let mut run = Run { job, request, control, index, is_stepped: true, emit };
        let (next, started) = match self.current.take() {
            None => {
                let started = Instant::now();
                (run.begin()?, started)
            }
            Some((mut search, started)) => {
                (search.step(&mut run)?.map_or(Begun::Searching(search), Begun::from), started)
            }
        };
        match next {
            Begun::Answered(report) => run.finish(*report, started)?,
            Begun::Searching(search) => self.current = Some((search, started)),
        }
        Ok(self.current.is_none())
    }
}

impl std::fmt::Debug for Steps {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Steps")
            .field("job", &self.job)
            .field("finished", &self.finished)
            .finish_non_exhaustive()
    }
}
