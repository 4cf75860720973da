//! Tasks that share a resource, and rectangles that share a plane.

mod edge_finding;
mod energy;
mod pairwise;
mod timetable;

use std::sync::Arc;

use csp_core::{Atom, Builder, Constraint, Domains, Form, IntVar, ModelError, Relaxation, Rewrite};

use smallvec::SmallVec;

use crate::{Compare, Linear, Vars, implies, require};

/// A Boolean for the order of each two tasks is what learning does best with, up to this many tasks. Beyond it,
/// no constraint here has a part for each pair.
const MOST_ORDERED_TASKS: usize = 150;
/// A hasty engine keeps more tasks than this apart by a time-table alone.
const MOST_TASKS_IN_HASTE: usize = 40;

fn is_too_many_for_haste(tasks: &[Task], to: &Builder) -> bool {
    to.is_hasty() && tasks.len() > MOST_TASKS_IN_HASTE
}

#[derive(Clone, Copy, Debug)]
struct Task {
    start: IntVar,
    duration: IntVar,
    demand: IntVar,
}

impl Task {
    fn ends_before(self, other: Self) -> Linear {
        (self.start + self.duration).no_more_than(other.start)
    }
}

fn tasks(starts: &[IntVar], durations: &[IntVar], demands: impl IntoIterator<Item = IntVar>) -> Vec<Task> {
    starts
        .iter()
        .zip(durations)
        .zip(demands)
        .map(|((&start, &duration), demand)| Task { start, duration, demand })
        .collect()
}

fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    items.iter().enumerate().flat_map(|(at, &second)| items[..at].iter().map(move |&first| (first, second)))
}

/// Of two tasks that exclude each other, one ends before the other starts.
fn relax_exclusive_pairs(
    tasks: &[Task],
    to: &mut Relaxation,
    excludes: impl Fn(&Domains, Task, Task) -> bool,
) {
    for (a, b) in pairs(&tasks[..tasks.len().min(MOST_ORDERED_TASKS)]) {
        if excludes(to, a, b) && to.min(a.duration) > 0 && to.min(b.duration) > 0 {
            to.one_of([(a, b), (b, a)].map(|(a, b)| ([(1, a.start), (1, a.duration), (-1, b.start)], 0)));
        }
    }
}

/// In at least one of `cases` the first task ends before the second starts, or one of `excuses` holds.
fn post_one_of(cases: &[(Task, Task)], excuses: &[Atom], to: &mut Builder) -> Result<(), ModelError> {
    let is_certain = |&(a, b): &(Task, Task)| to.max(a.start) + to.max(a.duration) <= to.min(b.start);
    let is_possible = |&(a, b): &(Task, Task)| to.min(a.start) + to.min(a.duration) <= to.max(b.start);
    if excuses.iter().any(|&excuse| to.holds(excuse)) || to.is_learning() && cases.iter().any(is_certain) {
        return Ok(());
    }
    let cases: SmallVec<[(Task, Task); 4]> =
        cases.iter().copied().filter(|case| !to.is_learning() || is_possible(case)).collect();
    let mut conditions = SmallVec::<[Atom; 4]>::new();
    if cases.len() == 2 && excuses.iter().all(|&excuse| to.holds(!excuse)) {
        let is_first = to.bool_var().is_true();
        conditions.extend([is_first, !is_first]);
    } else {
        conditions.extend(cases.iter().map(|_| to.bool_var().is_true()));
        to.clause(conditions.iter().chain(excuses).copied());
    }
    conditions
        .into_iter()
        .zip(cases)
        .try_for_each(|(condition, (a, b))| to.post(implies(condition, a.ends_before(b))))
}

/// At any time, the demands of the tasks that are running add up to at most `capacity`. A task runs from its start,
/// for its duration; durations, demands and the capacity are at least 0.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// // Three tasks of length 2, of which two can run at once.
/// let starts = model.int_vars(3, [0, 2]);
/// model.post(cumulative(&starts, [2, 2, 2], [1, 1, 1], 2));
/// assert_eq!(Solver::new(&model).count()?.count, 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn cumulative<S: Vars, D: Vars, R: Vars, C: Into<IntVar>>(
    starts: S,
    durations: D,
    demands: R,
    capacity: C,
) -> impl Constraint + use<S, D, R, C> {
    Cumulative {
        lists: [starts.into_vars(), durations.into_vars(), demands.into_vars()],
        capacity: capacity.into(),
    }
}

struct Cumulative {
    lists: [Vec<IntVar>; 3],
    capacity: IntVar,
}

impl Constraint for Cumulative {
    fn scope(&self) -> Vec<IntVar> {
        self.lists.iter().flatten().copied().chain([self.capacity]).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let count = self.lists[0].len();
        let (starts, durations, demands) = (&values[..count], &values[count..], &values[2 * count..]);
        // At one moment, ends sort before starts.
        let mut steps: Vec<(i64, i64)> = (0..count)
            .flat_map(|at| [(starts[at], demands[at]), (starts[at] + durations[at], -demands[at])])
            .collect();
        steps.sort_unstable();
        let mut load = 0i128;
        values[count..].iter().all(|&value| value >= 0)
            && steps.iter().all(|&(_, step)| {
                load += i128::from(step);
                load <= values[3 * count].into()
            })
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(
            self.lists.iter().all(|list| list.len() == self.lists[0].len()),
            "cumulative needs a duration and a demand for each start",
        )
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let [starts, durations, demands] = &self.lists;
        durations.iter().chain(demands).chain([&self.capacity]).for_each(|x| to.clause([x.at_least(0)]));
        let mut tasks = tasks(starts, durations, demands.iter().copied());
        tasks.retain(|task| to.max(task.duration) > 0 && to.max(task.demand) > 0);
        for task in &tasks {
            to.post(implies(task.duration.at_least(1), task.demand.no_more_than(self.capacity)))?;
        }
        // Tasks that each need more than half can't overlap, which is worth knowing before they have compulsory parts.
        let heavy: Vec<Task> =
            tasks.iter().copied().filter(|task| 2 * to.min(task.demand) > to.max(self.capacity)).collect();
        if !is_too_many_for_haste(&heavy, to) {
            edge_finding::post(&heavy, to);
        }
        energy::post(&tasks, self.capacity, to);
        timetable::post(tasks, self.capacity, to);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        let [starts, durations, demands] = &self.lists;
        Form::Cumulative { starts, durations, demands, capacity: self.capacity }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self {
            lists: self.lists.each_ref().map(|list| by.vars(list)),
            capacity: by.var(self.capacity),
        }))
    }
}

/// No two tasks overlap. Durations are at least 0, and a task of duration 0 may be anywhere.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let starts = model.int_vars(2, 0..=3);
/// model.post(disjunctive(&starts, [2, 3]));
/// assert_eq!(Solver::new(&model).count()?.count, 4);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn disjunctive<S: Vars, D: Vars>(starts: S, durations: D) -> impl Constraint + use<S, D> {
    Disjunctive { starts: starts.into_vars(), durations: durations.into_vars(), is_strict: false }
}

/// Like [`disjunctive`], but a task of duration 0 may not lie strictly inside another.
pub fn disjunctive_strict<S: Vars, D: Vars>(starts: S, durations: D) -> impl Constraint + use<S, D> {
    Disjunctive { starts: starts.into_vars(), durations: durations.into_vars(), is_strict: true }
}

struct Disjunctive {
    starts: Vec<IntVar>,
    durations: Vec<IntVar>,
    is_strict: bool,
}

impl Constraint for Disjunctive {
    fn scope(&self) -> Vec<IntVar> {
        [&self.starts[..], &self.durations].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let (starts, durations) = values.split_at(self.starts.len());
        let mut spans: Vec<(i64, i64)> = starts
            .iter()
            .zip(durations)
            .filter(|task| self.is_strict || *task.1 != 0)
            .map(|(start, duration)| (*start, start + duration))
            .collect();
        spans.sort_unstable();
        durations.iter().all(|&duration| duration >= 0) && spans.windows(2).all(|pair| pair[0].1 <= pair[1].0)
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(self.starts.len() == self.durations.len(), "disjunctive needs a duration for each start")
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        self.durations.iter().for_each(|duration| to.clause([duration.at_least(0)]));
        let tasks = tasks(&self.starts, &self.durations, std::iter::repeat(IntVar::constant(1)));
        if is_too_many_for_haste(&tasks, to) {
            energy::post(&tasks, IntVar::constant(1), to);
        } else {
            edge_finding::post(&tasks, to);
        }
        if tasks.len() > MOST_ORDERED_TASKS || is_too_many_for_haste(&tasks, to) {
            // A time-table does not see a task of no duration.
            if self.is_strict && tasks.iter().any(|task| to.min(task.duration) <= 0) {
                pairwise::post(tasks.iter().map(|&task| [task]).collect(), to);
            }
            timetable::post(tasks, IntVar::constant(1), to);
            return Ok(());
        }
        let orders_all = to.is_learning();
        // Edge finding enforces a pair whose durations are known and not 0.
        let is_loose =
            |to: &Builder, task: &Task| to.value(task.duration).is_none_or(|duration| duration == 0);
        if !orders_all && !tasks.iter().any(|task| is_loose(to, task)) {
            return Ok(());
        }
        for (a, b) in pairs(&tasks) {
            if orders_all || is_loose(to, &a) || is_loose(to, &b) {
                let excuses =
                    [a, b].map(|task| if self.is_strict { Atom::FALSE } else { task.duration.at_most(0) });
                post_one_of(&[(a, b), (b, a)], &excuses, to)?;
            }
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Disjunctive { starts: &self.starts, durations: &self.durations, is_strict: self.is_strict }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { starts: by.vars(&self.starts), durations: by.vars(&self.durations), ..*self }))
    }
}

/// No two rectangles overlap: of each two, one lies wholly left of, right of, below or above the other.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// // Two dominoes, lying flat in a box of 2 by 2.
/// let ys = model.int_vars(2, 0..=1);
/// model.post(diffn([0, 0], &ys, [2, 2], [1, 1]));
/// assert_eq!(Solver::new(&model).count()?.count, 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn diffn<X: Vars, Y: Vars, W: Vars, H: Vars>(
    xs: X,
    ys: Y,
    widths: W,
    heights: H,
) -> impl Constraint + use<X, Y, W, H> {
    Diffn([xs.into_vars(), ys.into_vars(), widths.into_vars(), heights.into_vars()])
}

struct Diffn([Vec<IntVar>; 4]);

/// The largest sets of rectangles that must cross one line along the first axis, as tasks along the second.
fn stacks(along: &[Task], across: &[Task], domains: &Domains) -> Vec<Vec<Task>> {
    let part = |task: &Task| domains.max(task.start)..domains.min(task.start) + domains.min(task.duration);
    let parts: Vec<_> = along.iter().map(part).collect();
    let mut lines: Vec<i64> = parts.iter().filter(|part| !part.is_empty()).map(|part| part.start).collect();
    lines.sort_unstable();
    lines.dedup();
    // A set is part of the next line's, unless one of its members ends before that.
    let is_largest = |at: &usize| {
        parts.iter().any(|part| {
            part.contains(&lines[*at]) && lines.get(at + 1).is_none_or(|next| !part.contains(next))
        })
    };
    let stack = |at: usize| {
        Vec::from_iter(
            parts.iter().zip(across).filter(|pair| pair.0.contains(&lines[at])).map(|pair| *pair.1),
        )
    };
    (0..lines.len()).filter(is_largest).map(stack).filter(|stack| stack.len() > 2).collect()
}

impl Constraint for Diffn {
    fn scope(&self) -> Vec<IntVar> {
        self.0.concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let count = self.0[0].len();
        let precedes = |a: usize, b: usize| {
            [0, count].iter().any(|axis| values[axis + a] + values[axis + 2 * count + a] <= values[axis + b])
        };
        let mut from_left: Vec<usize> = (0..count).collect();
        from_left.sort_unstable_by_key(|&at| values[at]);
        from_left.iter().enumerate().all(|(place, &a)| {
            let right = values[a] + values[2 * count + a];
            let mut beside = from_left[place + 1..].iter().take_while(|&&b| values[b] < right);
            beside.all(|&b| precedes(a, b) || precedes(b, a))
        })
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(
            self.0.iter().all(|list| list.len() == self.0[0].len()),
            "diffn needs four lists of one length",
        )
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let [xs, ys, widths, heights] = &self.0;
        let (across, up) =
            (tasks(xs, widths, heights.iter().copied()), tasks(ys, heights, widths.iter().copied()));
        if xs.len() > MOST_ORDERED_TASKS {
            pairwise::post(across.iter().zip(&up).map(|(&across, &up)| [across, up]).collect(), to);
        } else {
            for ((a, b), (c, d)) in pairs(&across).zip(pairs(&up)) {
                post_one_of(&[(a, b), (b, a), (c, d), (d, c)], &[], to)?;
            }
        }
        // Seen along one axis, the rectangles are tasks that share the extent of the other.
        if widths.iter().chain(heights).all(|&size| to.min(size) >= 0) && xs.len() > 1 {
            for (tasks, other) in [(&across, &up), (&up, &across)] {
                let low = other.iter().map(|task| to.min(task.start)).min().unwrap_or(0);
                let high =
                    other.iter().map(|task| to.max(task.start) + to.max(task.duration)).max().unwrap_or(0);
                if to.is_learning() && xs.len() <= MOST_ORDERED_TASKS {
                    stacks(tasks, other, to).iter().for_each(|stack| edge_finding::post(stack, to));
                }
                if high - low <= csp_core::MAX_VALUE {
                    energy::post(tasks, IntVar::constant(high - low), to);
                    timetable::post(tasks.clone(), IntVar::constant(high - low), to);
                }
            }
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        let [xs, ys, widths, heights] = &self.0;
        Form::Rectangles { xs, ys, widths, heights }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(self.0.each_ref().map(|list| by.vars(list)))))
    }
}
