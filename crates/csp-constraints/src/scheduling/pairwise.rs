//! Many boxes that may not overlap, with no memory for each pair. A box is a task along each axis.
//!
//! Of two boxes, one ends before the other starts along some axis. Where only one such way is left, it is enforced.
//! Two boxes are compared only once one of them is anchored: along each axis, it has a fixed start or a span that it
//! must cover.

use csp_core::{
    Builder, Conflict, Context, Domains, Event, Priority, Propagator, Status, Subscriptions, Why, because,
};

use super::Task;
use crate::LONG_RUN;

pub(super) fn post<const AXES: usize>(boxes: Vec<[Task; AXES]>, to: &mut Builder) {
    to.add(Pairwise { boxes, anchored: Vec::new() });
}

struct Pairwise<const AXES: usize> {
    boxes: Vec<[Task; AXES]>,
    anchored: Vec<usize>,
}

fn is_anchored(domains: &Domains, tasks: &[Task]) -> bool {
    tasks
        .iter()
        .all(|task| domains.max(task.start) - domains.min(task.start) < domains.min(task.duration).max(1))
}

fn keep_apart(cx: &mut impl Context, one: &[Task], other: &[Task]) -> Result<(), Conflict> {
    let ways = one.iter().zip(other).flat_map(|(&a, &b)| [(a, b), (b, a)]);
    let mut open = ways.filter(|(a, b)| cx.min(a.start) + cx.min(a.duration) <= cx.max(b.start));
    let (only, None) = (open.next(), open.next()) else { return Ok(()) };
    let reason = because(|why: &mut Why| {
        for task in one.iter().chain(other) {
            why.push_bounds(task.start);
            why.push_min(task.duration);
        }
    });
    let Some((first, second)) = only else { return Err(cx.fail(reason)) };
    cx.set_min(second.start, cx.min(first.start) + cx.min(first.duration), reason)?;
    cx.set_max(first.start, cx.max(second.start) - cx.min(first.duration), reason)?;
    cx.set_max(first.duration, cx.max(second.start) - cx.min(first.start), reason)
}

impl<const AXES: usize> Propagator for Pairwise<AXES> {
    fn subscribe(&self, to: &mut Subscriptions) {
        for (at, tasks) in self.boxes.iter().enumerate() {
            for task in tasks {
                to.watch_tagged(task.start, Event::Bounds, at);
                to.watch_tagged(task.duration, Event::Min, at);
            }
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let boxes = &self.boxes;
        self.anchored.clear();
        self.anchored.extend((0..boxes.len()).filter(|&at| is_anchored(cx, &boxes[at])));
        cx.charge(4 * boxes.len());
        while let Some(at) = cx.next_changed() {
            if boxes.len() > LONG_RUN && cx.should_stop() {
                break;
            }
            let meets_all = is_anchored(cx, &boxes[at]);
            let others = if meets_all { boxes.len() } else { self.anchored.len() };
            cx.charge(6 * AXES * others);
            for other in (0..others).map(|place| if meets_all { place } else { self.anchored[place] }) {
                if other != at {
                    keep_apart(cx, &boxes[at], &boxes[other])?;
                }
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }
}
