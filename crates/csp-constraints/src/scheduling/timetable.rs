//! Time-tabling: a task that must run during some span, wherever it starts, uses the resource then. Tasks that would
//! overload the sum of those parts are pushed off it. Reasons follow Schutt, Feydy, Stuckey and Wallace, 2011.

use csp_core::{
    Builder, Conflict, Context, Event, IntVar, Priority, Propagator, Relaxation, Status, Subscriptions, Why,
    because,
};

use super::{Task, relax_exclusive_pairs};
use crate::LONG_RUN;

pub(super) fn post(mut tasks: Vec<Task>, capacity: IntVar, to: &mut Builder) {
    // With the large demands first, a reason needs fewer tasks.
    tasks.sort_by_key(|task| -to.min(task.demand));
    to.add(Timetable { tasks, capacity, parts: Vec::new(), steps: Vec::new(), profile: Vec::new() });
}

/// A span of time and the load during it.
#[derive(Clone, Copy, Debug)]
struct Block {
    from: i64,
    until: i64,
    height: i64,
}

struct Timetable {
    tasks: Vec<Task>,
    capacity: IntVar,
    /// Each task's compulsory part, which may be empty, and their sum where it is not 0.
    parts: Vec<Block>,
    profile: Vec<Block>,
    steps: Vec<(i64, i64)>,
}

impl Timetable {
    /// Tasks other than `except` that run throughout `from..until` and need at least `height` together.
    fn explain_load(&self, why: &mut Why, Block { from, until, mut height }: Block, except: usize) {
        for (at, (task, part)) in self.tasks.iter().zip(&self.parts).enumerate() {
            if height > 0 && at != except && part.from <= from && until <= part.until && part.height > 0 {
                let duration = why.min(task.duration);
                why.extend([task.start.at_most(from), task.start.at_least(until - duration)]);
                why.extend([task.duration.at_least(duration), task.demand.at_least(part.height)]);
                height -= part.height;
            }
        }
    }

    fn build_profile(&mut self, cx: &mut impl Context) -> Result<i64, Conflict> {
        self.parts.clear();
        self.steps.clear();
        self.profile.clear();
        for task in &self.tasks {
            let part = Block {
                from: cx.max(task.start),
                until: cx.min(task.start) + cx.min(task.duration),
                height: cx.min(task.demand),
            };
            self.parts.push(part);
            if part.from < part.until && part.height > 0 {
                self.steps.extend([(part.from, part.height), (part.until, -part.height)]);
            }
        }
        self.steps.sort_unstable();
        let (mut height, mut peak) = (0, 0);
        for (at, &(from, step)) in self.steps.iter().enumerate() {
            height += step;
            if height > cx.min(self.capacity) && step > 0 {
                let needed = height.min(cx.max(self.capacity) + 1);
                let point = Block { from, until: from + 1, height: needed };
                cx.set_min(self.capacity, needed, because(|why| self.explain_load(why, point, usize::MAX)))?;
            }
            if let Some(&(until, _)) = self.steps.get(at + 1).filter(|next| next.0 > from && height > 0) {
                self.profile.push(Block { from, until, height });
                peak = peak.max(height);
            }
        }
        Ok(peak)
    }

    /// Pushes a task's start later; or, with time mirrored, its end earlier.
    fn push<const MIRRORED: bool>(&self, cx: &mut impl Context, at: usize) -> Result<(), Conflict> {
        let (task, own, capacity) = (self.tasks[at], self.parts[at], cx.max(self.capacity));
        let duration = cx.min(task.duration);
        let start = if MIRRORED { -duration - task.start } else { task.start };
        let flip = |block: Block| {
            if MIRRORED { Block { from: -block.until, until: -block.from, ..block } } else { block }
        };
        let passed = match MIRRORED {
            true => self.profile.len() - self.profile.partition_point(|block| block.from < -cx.min(start)),
            false => self.profile.partition_point(|block| block.until <= cx.min(start)),
        };
        for rank in passed..self.profile.len() {
            let real = self.profile[if MIRRORED { self.profile.len() - 1 - rank } else { rank }];
            let (block, earliest) = (flip(real), cx.min(start));
            if block.from >= earliest + duration {
                break;
            } else if block.until > earliest
                && block.height + own.height > capacity
                && !(own.from <= real.from && real.until <= own.until)
            {
                let from = (block.until - 1).min(earliest + duration - 1);
                let reason = because(|why| {
                    self.explain_load(
                        why,
                        flip(Block { from, until: block.until, height: capacity - own.height + 1 }),
                        at,
                    );
                    why.extend([start.at_least(from + 1 - duration), self.capacity.at_most(capacity)]);
                    why.extend([task.duration.at_least(duration), task.demand.at_least(own.height)]);
                });
                cx.set_min(start, block.until, reason)?;
            }
        }
        Ok(())
    }

    /// A task gets no more than is left during its compulsory part.
    fn limit_demand(&self, cx: &mut impl Context, at: usize) -> Result<(), Conflict> {
        let (task, own, capacity) = (self.tasks[at], self.parts[at], cx.max(self.capacity));
        let later = &self.profile[self.profile.partition_point(|block| block.until <= own.from)..];
        for block in later.iter().take_while(|block| block.from < own.until && own.from < own.until) {
            let (from, others) = (block.from.max(own.from), block.height - own.height);
            let reason = because(|why| {
                self.explain_load(why, Block { from, until: from + 1, height: others }, at);
                why.extend([
                    task.start.at_most(from),
                    task.start.at_least(from + 1 - why.min(task.duration)),
                ]);
                why.extend([task.duration.at_least(why.min(task.duration)), self.capacity.at_most(capacity)]);
            });
            cx.set_max(task.demand, capacity - others, reason)?;
        }
        Ok(())
    }
}

impl Propagator for Timetable {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch(self.capacity, Event::Max);
        for task in &self.tasks {
            to.watch(task.start, Event::Bounds);
            to.watch_all(&[task.duration, task.demand], Event::Min);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let peak = self.build_profile(cx)?;
        let room = cx.max(self.capacity) - peak;
        cx.charge(self.tasks.len() * (8 + self.profile.len().min(64) / 2));
        for (at, task) in self.tasks.iter().enumerate() {
            if self.tasks.len() > LONG_RUN && at % 16 == 0 && cx.should_stop() {
                return Ok(Status::Again);
            }
            let own = self.parts[at];
            if own.height > room && own.height > 0 && !cx.is_fixed(task.start) && cx.min(task.duration) > 0 {
                self.push::<false>(cx, at)?;
                self.push::<true>(cx, at)?;
            }
            if cx.max(task.demand) - own.height > room {
                self.limit_demand(cx, at)?;
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }

    fn relax(&self, to: &mut Relaxation) {
        relax_exclusive_pairs(&self.tasks, to, |to, a, b| {
            to.min(a.demand) + to.min(b.demand) > to.max(self.capacity)
        });
    }
}
