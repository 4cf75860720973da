//! A schedule as a Gantt chart: a lane for each resource, and a bar for each task.

use std::collections::{BTreeSet, HashMap};

use csp_core::{Atom, Form, IntVar, Solution};
use csp_problem::spelling::excerpt;
use csp_problem::{Array, Picture, Problem};

use super::grid::{COLORS, LETTER, TEXT, room};

const MOST_TASKS: usize = 40_000;
/// The width of the time axis, in the height of a bar. It grows between these until the labels fit.
const WIDTHS: [f64; 2] = [24.0, 48.0];
const BAR_TEXT: f64 = 0.8;

/// A task, with variables or with their values.
#[derive(Clone, Debug)]
struct Task<T> {
    name: String,
    /// The name without its array's, which a bar has room for.
    label: String,
    /// The first index of its start, which is usually its job.
    group: usize,
    start: T,
    duration: T,
    demand: T,
}

/// The tasks of one `disjunctive` or `cumulative`.
#[derive(Clone, Debug)]
pub(crate) struct Lane<T> {
    name: String,
    tasks: Vec<Task<T>>,
    /// Of a `cumulative`.
    capacity: Option<T>,
}

/// The resources of a problem.
#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// Each with the conditions under which it, and each of its tasks, counts.
    lanes: Vec<(Lane<IntVar>, Vec<Atom>, Vec<Atom>)>,
    /// The arrays whose variables are starts.
    charted: BTreeSet<usize>,
}

impl Schedule {
    /// Empty if `problem` has no tasks, or too many.
    pub(crate) fn of(problem: &Problem) -> Self {
        let mut schedule = Self::default();
        let names: HashMap<_, _> = problem.rule_names().collect();
        for id in problem.model.constraints() {
            let name = names.get(&id).map(|name| excerpt(name));
            schedule.add(problem.model.constraint(id).form(), name, Vec::new(), &[]);
        }
        match schedule.lanes.iter().map(|(lane, ..)| lane.tasks.len()).sum() {
            1..=MOST_TASKS => schedule.name_tasks(&problem.arrays),
            _ => schedule.lanes.clear(),
        }
        schedule
    }

    fn add(&mut self, form: Form, name: Option<String>, mut conditions: Vec<Atom>, present: &[IntVar]) {
        let (starts, durations, demands, capacity) = match form {
            Form::Disjunctive { starts, durations, .. } => (starts, durations, &[][..], None),
            Form::Cumulative { starts, durations, demands, capacity } => {
                (starts, durations, demands, Some(capacity))
            }
            Form::Conditional { condition, constraint, .. } => {
                conditions.push(condition);
                return self.add(constraint.form(), name, conditions, present);
            }
            Form::AmongPresent { present, tasks } => {
                return self.add(tasks.form(), name, conditions, present);
            }
            _ => return,
        };
        let task = |at: usize| Task {
            name: format!("task {at}"),
            label: at.to_string(),
            group: at,
            start: starts[at],
            duration: durations[at],
            demand: demands.get(at).copied().unwrap_or(IntVar::constant(1)),
        };
        let name = name.unwrap_or_else(|| format!("resource {}", self.lanes.len()));
        let presences = (0..starts.len()).map(|at| present.get(at).map_or(Atom::TRUE, |x| x.equals(1)));
        let lane = Lane { name, tasks: (0..starts.len()).map(task).collect(), capacity };
        self.lanes.push((lane, conditions, presences.collect()));
    }

    /// Calls each task after the variable of its start, if that has a name.
    fn name_tasks(&mut self, arrays: &[Array]) {
        let mut places = HashMap::new();
        for (index, array) in arrays.iter().enumerate().rev() {
            places.extend(array.vars.iter().enumerate().map(|(at, x)| (x.index(), (index, at))));
        }
        // A constant is no variable of its own.
        places.remove(&0);
        let tasks = self.lanes.iter().flat_map(|(lane, ..)| &lane.tasks);
        self.charted = tasks.filter_map(|task| Some(places.get(&task.start.index())?.0)).collect();
        for task in self.lanes.iter_mut().flat_map(|(lane, ..)| &mut lane.tasks) {
            let Some(&(index, at)) = places.get(&task.start.index()) else { continue };
            let array = &arrays[index];
            task.name = array.name_at(array.shape.len(), at);
            task.group = index + at / array.shape.iter().skip(1).product::<usize>();
            task.label = match task.name[array.name.len()..].strip_prefix('[') {
                Some(indices) if self.charted.len() == 1 => indices[..indices.len() - 1].replace("][", ","),
                _ => task.name.clone(),
            };
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    /// The tasks that take place in `solution`.
    pub(crate) fn chart(&self, solution: &Solution) -> Option<Chart> {
        let solved = |task: &Task<IntVar>| Task {
            name: task.name.clone(),
            label: task.label.clone(),
            group: task.group,
            start: solution.value(task.start),
            duration: solution.value(task.duration),
            demand: solution.value(task.demand),
        };
        let in_force = self.lanes.iter().filter(|lane| lane.1.iter().all(|&atom| solution.holds(atom)));
        let lanes = in_force.map(|(lane, _, presences)| {
            let present = lane.tasks.iter().zip(presences).filter(|task| solution.holds(*task.1));
            let mut tasks: Vec<_> =
                present.map(|task| solved(task.0)).filter(|task| task.demand > 0).collect();
            tasks.sort_by_key(|task| (task.start, task.duration));
            Lane { name: lane.name.clone(), tasks, capacity: lane.capacity.map(|x| solution.value(x)) }
        });
        (!self.is_empty()).then(|| Chart { lanes: lanes.collect(), charted: self.charted.clone() })
    }
}

/// A solved schedule.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    lanes: Vec<Lane<i64>>,
    charted: BTreeSet<usize>,
}

impl Task<i64> {
    fn end(&self) -> i64 {
        self.start + self.duration
    }
}

impl Lane<i64> {
    fn title(&self) -> String {
        self.capacity.map_or_else(|| self.name.clone(), |most| format!("{} (capacity {most})", self.name))
    }

    fn label(&self, task: &Task<i64>) -> String {
        if self.capacity.is_some() { format!("{} ×{}", task.label, task.demand) } else { task.label.clone() }
    }

    /// For each task, the first row that is free when it starts.
    fn rows(&self) -> Vec<usize> {
        let (mut free, mut busy) = (BTreeSet::new(), BTreeSet::new());
        let row = |task: &Task<i64>| {
            while busy.first().is_some_and(|&(end, _)| end <= task.start) {
                free.extend(busy.pop_first().map(|(_, row)| row));
            }
            let row = free.pop_first().unwrap_or(busy.len());
            busy.insert((task.end(), row));
            row
        };
        self.tasks.iter().map(row).collect()
    }
}

/// Round times in `first..=last`, at most `most` steps apart in all.
fn ticks(first: i64, last: i64, most: i64) -> impl Iterator<Item = i64> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let step = steps.find(|step| (last - first) / step <= most).unwrap_or(i64::MAX);
    let lowest = first + (-first).rem_euclid(step);
    std::iter::successors(Some(lowest), move |time| time.checked_add(step))
        .take_while(move |&time| time <= last)
}

impl Chart {
    /// Whether it shows the solution's array at `index`.
    pub(super) fn shows(&self, index: usize) -> bool {
        self.charted.contains(&index)
    }

    pub(super) fn picture(&self) -> Picture {
        let tasks = || self.lanes.iter().flat_map(|lane| lane.tasks.iter().map(move |task| (lane, task)));
        let first = tasks().map(|(_, task)| task.start).min().unwrap_or(0);
        let last = tasks().map(|(_, task)| task.end()).max().unwrap_or(0).max(first + 1);
        let span = (last - first) as f64;
        let text_width = |text: &str| text.chars().count() as f64 * LETTER * BAR_TEXT + 0.1;
        let needs =
            tasks().map(|(lane, task)| text_width(&lane.label(task)) * span / task.duration.max(1) as f64);
        let width = needs.fold(0.0, f64::max).clamp(WIDTHS[0], WIDTHS[1]);
        let titles: Vec<_> = self.lanes.iter().map(Lane::title).collect();
        let (left, tick_room) = (room(&titles), room(&[first.to_string(), last.to_string()]));
        let x = |time: i64| left + (time - first) as f64 / span * width;

        let rows: Vec<_> = self.lanes.iter().map(Lane::rows).collect();
        let heights: Vec<_> =
            rows.iter().map(|rows| rows.iter().max().map_or(1, |row| row + 1) as f64).collect();
        let bottom = 1.0 + heights.iter().map(|height| height + 0.2).sum::<f64>();
        let mut picture = Picture::new(left + width + tick_room / 2.0, bottom + 1.0, 32.0);
        for time in ticks(first, last, (width / (tick_room + 0.6)) as i64) {
            picture.label((x(time), 0.5), TEXT, "#555", &time.to_string());
            picture.push(format_args!(
                r##"<path d="M{:.3} 1V{bottom:.1}" stroke="#ddd" stroke-width="0.03"/>"##,
                x(time)
            ));
        }
        picture.push(format_args!(
            r##"<path d="M{:.3} 1V{bottom:.1}" stroke="#333" stroke-width="0.04"/>"##,
            x(last)
        ));
        picture.label((x(last), bottom + 0.5), TEXT, "black", &last.to_string());

        let mut top = 1.0;
        for (((lane, title), rows), height) in self.lanes.iter().zip(&titles).zip(rows).zip(heights) {
            picture.push(format_args!(
                r##"<path d="M0 {top:.1}H{:.3}" stroke="#bbb" stroke-width="0.03"/>"##,
                x(last)
            ));
            picture.label((left / 2.0, top + 0.1 + height / 2.0), TEXT, "#555", title);
            for (task, row) in lane.tasks.iter().zip(rows) {
                let (start, y, label) = (x(task.start), top + 0.15 + row as f64, lane.label(task));
                // A task of no duration is still seen.
                let length = (x(task.end()) - start).max(0.06);
                let color = COLORS[1 + task.group % (COLORS.len() - 1)];
                picture.tooltip(&format!("{}: from {} to {}", task.name, task.start, task.end()), |picture| {
                    picture.push(format_args!(
                        r##"<rect x="{start:.3}" y="{y:.2}" width="{length:.3}" height="0.9" fill="{color}" stroke="#333" stroke-width="0.03"/>"##
                    ));
                    if text_width(&label) <= length + 1e-6 {
                        picture.label((start + length / 2.0, y + 0.45), TEXT * BAR_TEXT, "black", &label);
                    }
                });
            }
            top += height + 0.2;
        }
        picture
    }
}
