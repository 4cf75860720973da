//! Runs a job under a watchdog, and keeps what is needed to end its results at any moment.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use csp_core::Stop;
use csp_files::{Event, Question, Request, Solution, Standing};
use csp_problem::Goal;
use csp_problem::Rank;

use super::{CUT_SHORT, Console, Watchdog};
use crate::{Control, Error, Job, Report};

/// The report of a puzzle that was stopped before anything was known.
pub(crate) fn unanswered(goal: Option<Goal>, question: Question, stop: Stop) -> Report {
    let mut report = Report::new(goal.unwrap_or(Goal::First), "none", 0, false);
    (report.stop, report.conflict) = (Some(stop), (question == Question::Explain).then(Vec::new));
    report
}

/// What has come of the current puzzle.
#[derive(Default)]
struct Current {
    solutions: u128,
    /// The objective of the latest solution or improvement.
    objective: Option<i64>,
    rank: Rank,
    /// The best solution, until it is part of the answer.
    best: Option<Solution>,
    /// Set once it is known to be an optimisation.
    standing: Option<Standing>,
    /// A dedicated method is writing its solutions, and may be in the middle of one.
    is_writing: bool,
}

struct Results<Sink> {
    sink: Sink,
    finished: usize,
    current: Current,
    status: u8,
    /// The watchdog has ended them.
    is_closed: bool,
}

impl<Sink: FnMut(usize, Event) -> Result<(), Error>> Results<Sink> {
    fn accept(&mut self, index: usize, event: Event) -> Result<(), Error> {
        let current = &mut self.current;
        match &event {
            Event::Improvement(_, standing) | Event::Bound(standing) => current.rank = standing.rank,
            Event::Solution(solution) => current.rank = solution.rank(),
            _ => {}
        }
        match &event {
            Event::Improvement(solution, standing) => {
                (current.best, current.standing) = (Some(solution.clone()), Some(*standing))
            }
            Event::Bound(standing) => current.standing = Some(*standing),
            Event::Solution(solution) => {
                (current.solutions, current.objective, current.best) =
                    (current.solutions + 1, solution.objective(), None);
            }
            Event::Finished(report) => {
                self.status = match self.status {
                    _ if report.error.is_some() => 2,
                    0 if !report.is_answered() => CUT_SHORT,
                    status => status,
                };
                (self.finished, self.current) = (self.finished + 1, Current::default());
            }
            _ => current.is_writing = true,
        }
        (self.sink)(index, event)
    }

    /// Ends each puzzle that is left with what is known of it.
    fn close(&mut self, job: &Job, question: Question, control: &Control, stop: Stop) -> Result<u8, Error> {
        self.is_closed = true;
        let mut progress = control.progress();
        for &index in &job.selected()[self.finished..] {
            if let Some(best) = self.current.best.take() {
                self.accept(index, Event::Solution(best))?;
            }
            let (current, progress) = (&self.current, std::mem::take(&mut progress));
            let mut report = unanswered(job.goal(), question, stop);
            if current.standing.is_some() && report.goal != Goal::AllBest {
                report.goal = Goal::Best;
            }
            let count = if report.goal == Goal::Count { progress.count } else { current.solutions };
            if count > 0 {
                report = Report::new(report.goal, "generic", count, false);
                report.stop = (report.goal != Goal::First).then_some(stop);
                report.objective = current.objective.filter(|_| report.goal != Goal::All);
                report.stats.nodes = progress.nodes;
            }
            report.rank = current.rank;
            report.bound = current.standing.and_then(|standing| standing.bound);
            report.stats.elapsed = control.elapsed();
            self.accept(index, Event::Finished(Box::new(report)))?;
        }
        Ok(self.status)
    }
}

/// Runs `job`, gives each event to `sink`, saves, and returns the exit status.
pub(crate) fn supervise(
    job: &Job,
    request: &Request,
    watchdog: Watchdog,
    sink: impl FnMut(usize, Event) -> Result<(), Error> + Send,
) -> Result<u8, Error> {
    let results =
        Mutex::new(Results { sink, finished: 0, current: Current::default(), status: 0, is_closed: false });
    let lock = || results.lock().unwrap_or_else(PoisonError::into_inner);
    let conclude = |stop| {
        let mut results = lock();
        (!results.current.is_writing).then(|| results.close(job, request.question, watchdog.control, stop))
    };
    watchdog.watch(conclude, || {
        let ran = job.run(request, watchdog.control, &mut |index, event| {
            let mut results = lock();
            if results.is_closed {
                Err(Error::failure("the run was given up"))
            } else {
                results.accept(index, event)
            }
        });
        let (saved, flushed) = ((watchdog.save)(), Console.flush());
        saved.and(ran).and(flushed.map_err(Error::from)).map(|()| (watchdog.status)(lock().status))
    })
}
