//! A search that is recorded for the viewer, a little at a time.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::task::Poll;
use std::time::Duration;

use csp_files::{Control, Error, Event, Job, Solution, Steps};
use csp_trace::{Batch, Header, Room, Trace};
use serde_json::json;

use crate::post;
use crate::problem::Problem;
use crate::solving::summary;

/// The page keeps all the text of a recording, so there is a limit to that.
const MOST_BYTES: usize = 256 << 20;
/// A batch ends with either, so that the page reads it between two frames.
const LARGEST_BATCH: usize = 4000;
const LONGEST_BATCH: Duration = Duration::from_millis(50);

#[derive(serde::Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Reply<'a> {
    Header { header: &'a Header },
    Batch { batch: Batch },
}

pub(crate) struct Recording {
    job: Arc<Job>,
    steps: Steps,
    trace: Arc<OnceLock<Arc<Mutex<Trace>>>>,
    has_sent_header: bool,
    last: Option<Solution>,
}

impl Recording {
    pub(crate) fn start(problem: Problem, nodes: usize) -> Result<Self, Error> {
        // The search waits for its viewer, so the time that passes says nothing.
        let mut job = problem.set("search.time_limit", "1year").set("output.stats", "false").load()?;
        if job.puzzle_count() > 1 {
            return Err(Error::input("one puzzle can be watched at a time, and this file holds several"));
        }
        let (trace, room) = (Arc::new(OnceLock::new()), Room { nodes, bytes: MOST_BYTES });
        let slot = Arc::clone(&trace);
        job.observe(move |puzzle, problem, goal| {
            slot.get_or_init(|| Arc::new(Mutex::new(Trace::new(problem, goal, puzzle.board(), room)))).clone()
        });
        let job = Arc::new(job);
        Ok(Self {
            steps: Steps::new(job.clone(), Control::new()),
            job,
            trace,
            has_sent_header: false,
            last: None,
        })
    }

    /// Searches for one batch, and posts that.
    pub(crate) fn advance(&mut self) -> Result<(), Error> {
        let (clock, mut report) = (Control::new(), None);
        let trace = || self.trace.get().map(|trace| trace.lock().unwrap_or_else(PoisonError::into_inner));
        let is_full = || trace().is_some_and(|trace| trace.batch().node_count() >= LARGEST_BATCH);
        while report.is_none() && clock.elapsed() < LONGEST_BATCH && !is_full() {
            match self.steps.step()? {
                Poll::Ready(Some((_, Event::Finished(finished)))) => report = Some(finished),
                Poll::Ready(Some((_, Event::Solution(solution)))) => self.last = Some(solution),
                Poll::Ready(None) => break,
                _ => {}
            }
        }
        if let Some(mut trace) = trace() {
            if !std::mem::replace(&mut self.has_sent_header, true) {
                post(&Reply::Header { header: trace.header() });
            }
            if report.is_some() {
                trace.finish();
            }
            post(&Reply::Batch { batch: trace.take_batch() });
        }
        if let Some(mut report) = report {
            // The viewer shows the domains.
            let summary =
                report.domains.take().is_none().then(|| summary(&self.job, 0, self.last.take(), &report));
            post(&json!({
                "kind": "totals",
                "summary": summary.unwrap_or_default(),
                "count": report.count.to_string(),
                "nodes": report.stats.nodes,
                "failures": report.stats.failures,
            }));
        }
        Ok(())
    }
}
