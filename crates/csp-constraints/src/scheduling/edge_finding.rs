//! Tasks that may not overlap: overload checking, edge finding (Carlier and Pinson, 1994) and detectable precedences
//! (Vilim, 2004), in their quadratic forms. A task is taken at its least duration.

use csp_core::{
    Builder, Conflict, Context, Event, IntVar, Priority, Propagator, Relaxation, Status, Subscriptions, Why,
    because,
};

use super::{Task, relax_exclusive_pairs};
use crate::LONG_RUN;

/// A run is quadratic. Over more tasks than the first number it runs once only, and past the second never; the
/// constraint's time-table does the rest.
const MOST_AT_EVERY_NODE: usize = 300;
const MOST_AT_THE_ROOT: usize = 4000;

pub(super) fn post(tasks: &[Task], to: &mut Builder) {
    if (2..=MOST_AT_THE_ROOT).contains(&tasks.len()) {
        to.add(EdgeFinding { tasks: tasks.to_vec(), windows: Vec::new(), work_from: Vec::new() });
    }
}

/// A task as it stood at the start of a sweep. With time mirrored, `start` is minus its end.
#[derive(Clone, Copy)]
struct Window {
    start: IntVar,
    duration: IntVar,
    length: i64,
    release: i64,
    deadline: i64,
}

struct EdgeFinding {
    tasks: Vec<Task>,
    /// By release.
    windows: Vec<Window>,
    /// For each window, the total length of the chosen tasks from it on.
    work_from: Vec<i64>,
}

/// The tasks released from `release` on for which there is a `latest_start` start between those two.
fn explain_set(
    why: &mut Why,
    windows: &[Window],
    release: i64,
    latest_start: impl Fn(&Window) -> Option<i64>,
) {
    for window in windows.iter().filter(|window| window.release >= release) {
        if let Some(latest) = latest_start(window) {
            why.extend([
                window.start.at_least(release),
                window.start.at_most(latest),
                window.duration.at_least(window.length),
            ]);
        }
    }
}

impl EdgeFinding {
    /// Fills `work_from`. Returns the earliest time by which the chosen tasks can all be done, and the release of the
    /// subset that sets it.
    #[inline]
    fn completion(&mut self, is_chosen: impl Fn(usize, &Window) -> bool) -> (i64, i64) {
        let (mut work, mut latest) = (0i64, (i64::MIN, 0));
        for (at, window) in self.windows.iter().enumerate().rev() {
            if is_chosen(at, window) {
                work = work.saturating_add(window.length);
                latest = latest.max((window.release.saturating_add(work), window.release));
            }
            self.work_from[at] = work;
        }
        latest
    }

    fn find_edges(&mut self, cx: &mut impl Context, deadline: i64) -> Result<(), Conflict> {
        let within = |window: &Window| (window.deadline <= deadline).then(|| deadline - window.length);
        let (done, critical) = self.completion(|_, window| window.deadline <= deadline);
        if done > deadline {
            return Err(cx.fail(because(|why| explain_set(why, &self.windows, critical, within))));
        }
        // The fullest subset so far that a later task would have to join.
        let mut fullest = (i64::MIN, 0);
        for (window, &work) in
            self.windows.iter().zip(&self.work_from).take_while(|(window, _)| window.release < done)
        {
            let joined = fullest.max((window.release + work, window.release));
            if window.deadline <= deadline {
                fullest = joined;
            } else if joined.0 + window.length > deadline && work + (fullest.0 > i64::MIN) as i64 > 0 {
                // It can't end by the deadline, so it comes after every task that does.
                let reason = because(|why| {
                    explain_set(why, &self.windows, joined.1.min(critical), within);
                    for release in [joined.1, critical] {
                        let members = self
                            .windows
                            .iter()
                            .filter(|other| other.release >= release && other.deadline <= deadline);
                        why.extend(members.map(|other| other.start.at_least(release)));
                    }
                    why.extend([window.start.at_least(joined.1), window.duration.at_least(window.length)]);
                });
                cx.set_min(window.start, done, reason)?;
            }
        }
        Ok(())
    }

    /// A task comes after each one that must start before it can end.
    fn detect_precedences(&mut self, cx: &mut impl Context, at: usize) -> Result<(), Conflict> {
        let own = self.windows[at];
        let end = own.release + own.length;
        let (done, critical) =
            self.completion(|other, window| other != at && window.deadline - window.length < end);
        let reason = because(|why| {
            let precedes = |window: &Window| (window.deadline - window.length < end).then_some(end - 1);
            [&self.windows[..at], &self.windows[at + 1..]]
                .into_iter()
                .for_each(|others| explain_set(why, others, critical, precedes));
            why.extend([own.start.at_least(own.release), own.duration.at_least(own.length)]);
        });
        cx.set_min(own.start, done, reason)
    }
}

impl Propagator for EdgeFinding {
    fn subscribe(&self, to: &mut Subscriptions) {
        for task in &self.tasks {
            to.watch(task.start, Event::Bounds);
            to.watch(task.duration, Event::Min);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        for is_mirrored in [false, true] {
            self.windows.clear();
            for task in self.tasks.iter().filter(|task| cx.min(task.duration) > 0) {
                let length = cx.min(task.duration);
                let start = if is_mirrored { -length - task.start } else { task.start };
                self.windows.push(Window {
                    start,
                    duration: task.duration,
                    length,
                    release: cx.min(start),
                    deadline: cx.max(start) + length,
                });
            }
            self.windows.sort_unstable_by_key(|window| window.release);
            self.work_from.resize(self.windows.len(), 0);
            cx.charge(5 * self.windows.len().pow(2));
            for at in 0..self.windows.len() {
                if self.windows.len() > LONG_RUN && cx.should_stop() {
                    return Ok(Status::Again);
                }
                self.find_edges(cx, self.windows[at].deadline)?;
                self.detect_precedences(cx, at)?;
            }
        }
        Ok(if self.tasks.len() > MOST_AT_EVERY_NODE { Status::Entailed } else { Status::Again })
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }

    fn relax(&self, to: &mut Relaxation) {
        relax_exclusive_pairs(&self.tasks, to, |_, _, _| true);
    }
}
