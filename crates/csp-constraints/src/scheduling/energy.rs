//! Energy reasoning (Erschler and Lopez, 1990): the work that must be done within a span of time has to fit into it.
//! The spans are those from a task's earliest start to another's latest end, and only tasks that start within count.

use csp_core::{
    Builder, Conflict, Context, Event, IntVar, Priority, Propagator, Status, Subscriptions, because,
};

use super::Task;

/// A run is quadratic, so it takes no more tasks than this.
const MOST_TASKS: usize = 4000;
/// After a run that finds nothing, it sits out one for each so many tasks.
const TASKS_PER_REST: usize = 100;
/// After each so many such runs, it sits out one more, up to one for each task.
const RUNS_PER_STEP: usize = 8;

/// It only adds to what a time-table does, and pays only where its reasons are learned from.
pub(super) fn post(tasks: &[Task], capacity: IntVar, to: &mut Builder) {
    if to.is_learning() && (3..=MOST_TASKS).contains(&tasks.len()) {
        to.add(Energy { tasks: tasks.to_vec(), capacity, windows: Vec::new(), rest: 0, rest_left: 0 });
    }
}

struct Window {
    task: Task,
    earliest: i64,
    latest: i64,
    length: i64,
    height: i64,
}

impl Window {
    /// How long it runs before `end`, however late it starts.
    fn length_before(&self, end: i64) -> i64 {
        (end - self.latest).clamp(0, self.length)
    }
}

struct Energy {
    tasks: Vec<Task>,
    capacity: IntVar,
    /// The latest to be released first.
    windows: Vec<Window>,
    rest: usize,
    rest_left: usize,
}

impl Energy {
    /// The span that needs the most capacity, if that is more than `capacity`: the need, its start and its end.
    fn fullest_span(&self, mut capacity: i128) -> Option<(i128, i64, i64)> {
        let mut fullest = None;
        for end in self.windows.iter().map(|window| window.latest + window.length) {
            let mut energy = 0i128;
            for window in self.windows.iter().filter(|window| window.latest < end) {
                energy =
                    energy.saturating_add(i128::from(window.length_before(end)) * i128::from(window.height));
                let span = i128::from(end - window.earliest);
                if energy > capacity.saturating_mul(span) {
                    capacity = (energy - 1) / span + 1;
                    fullest = Some((capacity, window.earliest, end));
                }
            }
        }
        fullest
    }
}

impl Propagator for Energy {
    fn subscribe(&self, to: &mut Subscriptions) {
        for task in &self.tasks {
            to.watch(task.start, Event::Bounds);
            to.watch_all(&[task.duration, task.demand], Event::Min);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if self.rest_left > 0 {
            self.rest_left -= 1;
            return Ok(Status::Fixpoint);
        }
        let window = |&task: &Task| Window {
            task,
            earliest: cx.min(task.start),
            latest: cx.max(task.start),
            length: cx.min(task.duration),
            height: cx.min(task.demand),
        };
        self.windows.clear();
        self.windows
            .extend(self.tasks.iter().map(window).filter(|window| window.length > 0 && window.height > 0));
        self.windows.sort_unstable_by_key(|window| -window.earliest);
        cx.charge(2 * self.windows.len().pow(2));
        let Some((need, start, end)) = self.fullest_span(cx.min(self.capacity).into()) else {
            self.rest = (self.rest + 1).min(self.tasks.len() * RUNS_PER_STEP);
            self.rest_left = self.rest / RUNS_PER_STEP + self.tasks.len() / TASKS_PER_REST;
            return Ok(Status::Fixpoint);
        };
        self.rest /= 2;
        let reason = because(|why| {
            for window in self.windows.iter().filter(|window| window.earliest >= start && window.latest < end)
            {
                let (Task { start: own, duration, demand }, length) =
                    (window.task, window.length_before(end));
                why.extend([
                    own.at_least(start),
                    own.at_most(end - length),
                    duration.at_least(length),
                    demand.at_least(window.height),
                ]);
            }
        });
        cx.set_min(self.capacity, need.min(i128::from(cx.max(self.capacity)) + 1) as i64, reason)?;
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}
