//! Neighbourhoods of a schedule (Godard, Laborie and Nuijten, 2005). The tasks that are not set free keep their sizes and
//! their order on each resource, so they can still make room, or close a gap.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use super::{Kind, part_of};
use crate::{Atom, Form, IntVar, Model, Solution};

#[derive(Clone, Copy)]
struct Task {
    start: IntVar,
    duration: IntVar,
    demand: IntVar,
    present: IntVar,
}

impl Task {
    fn is_felt(&self, solution: &Solution) -> bool {
        [self.duration, self.demand, self.present].iter().all(|&x| solution.value(x) > 0)
    }
}

struct Resource {
    tasks: Vec<Task>,
    capacity: IntVar,
}

pub(crate) struct Tasks {
    resources: Vec<Resource>,
    /// One for each variable that is the start of a task.
    pub(crate) starts: Vec<IntVar>,
}

const ONE: IntVar = IntVar::constant(1);

fn resource(form: Form, present: &[IntVar]) -> Option<Resource> {
    let (starts, durations, demands, capacity) = match form {
        Form::Cumulative { starts, durations, demands, capacity } => (starts, durations, demands, capacity),
        Form::Disjunctive { starts, durations, .. } => (starts, durations, &[][..], ONE),
        Form::AmongPresent { present, tasks } => return resource(tasks.form(), present),
        _ => return None,
    };
    let or_one = |list: &[IntVar], at: usize| list.get(at).copied().unwrap_or(ONE);
    let task = |at: usize| Task {
        start: starts[at],
        duration: durations[at],
        demand: or_one(demands, at),
        present: or_one(present, at),
    };
    Some(Resource { tasks: (0..starts.len()).map(task).collect(), capacity })
}

impl Tasks {
    pub(crate) fn new(model: &Model) -> Self {
        let resources: Vec<_> =
            model.constraints().filter_map(|id| resource(model.constraint(id).form(), &[])).collect();
        let (starts, mut seen) = (
            resources.iter().flat_map(|resource| &resource.tasks).map(|task| task.start),
            FxHashSet::default(),
        );
        let starts =
            starts.filter(|x| model.0.domains[x.index()].len() > 1 && seen.insert(x.index())).collect();
        Self { resources, starts }
    }

    /// The facts to keep, and pairs of an end and a start that stay in that order.
    pub(super) fn keep(
        &self,
        kind: Kind,
        share: f64,
        solution: &Solution,
        random: &mut Pcg64Mcg,
    ) -> (Vec<Atom>, Vec<(IntVar, IntVar)>) {
        let felt = |resource: &Resource| {
            Vec::from_iter(resource.tasks.iter().filter(|task| task.is_felt(solution)).map(|task| task.start))
        };
        let (mut starts, mut seen) =
            (Vec::from_iter(self.resources.iter().flat_map(felt)), FxHashSet::default());
        starts.retain(|x| x.index() != 0 && seen.insert(x.index()));
        let count = part_of(starts.len(), share);
        starts.shuffle(random);
        if kind != Kind::AnyTasks {
            starts.sort_by_key(|&x| solution.value(x));
        }
        let (mut freed, mut wanted) = (FxHashSet::default(), count);
        // A span may reach over either end, or the first and the last tasks would seldom be free.
        let middle = random.random_range(0..starts.len().max(1));
        if kind == Kind::Resource {
            let time = starts.get(middle).map_or(0, |&x| solution.value(x));
            for resource in self.resources.choose_multiple(random, self.resources.len()) {
                let mut own = felt(resource);
                own.sort_by_key(|&x| solution.value(x).abs_diff(time));
                own.truncate(wanted.min(count.div_ceil(2)));
                wanted -= own.len();
                freed.extend(own.iter().map(|x| x.index()));
            }
        } else {
            let first = middle.saturating_sub(count / 2).min(starts.len() - count);
            freed.extend(starts[first..][..count].iter().map(|x| x.index()));
        }

        let (mut facts, mut order) = (Vec::new(), Vec::new());
        for Resource { tasks, capacity } in &self.resources {
            let mut kept: Vec<Task> = tasks
                .iter()
                .filter(|task| task.is_felt(solution) && !freed.contains(&task.start.index()))
                .copied()
                .collect();
            let sizes = kept.iter().flat_map(|task| [task.duration, task.demand, task.present]);
            facts.extend(sizes.filter(|x| x.index() != 0).map(|x| x.equals(solution.value(x))));
            kept.sort_by_key(|task| solution.value(task.start));
            chain(&kept, solution.value(*capacity), solution, &mut order);
        }
        order.retain(|(end, start)| end.index() != start.index());
        order.sort_by_key(|&(_, start)| solution.value(start));
        (facts, order)
    }
}

/// Hands the capacity on from task to task, by rising start, and notes who waits for whom (Policella, Smith, Cesta and
/// Oddi, 2004). In any schedule with that order, the tasks fit. Each takes what has been lying idle for the shortest time.
fn chain(tasks: &[Task], capacity: i64, solution: &Solution, order: &mut Vec<(IntVar, IntVar)>) {
    // When each lot is free again, by which end, and how much it is. They stay sorted.
    let mut lots: Vec<(i64, Option<IntVar>, i64)> = vec![(i64::MIN, None, capacity)];
    for task in tasks {
        let (start, demand) = (solution.value(task.start), solution.value(task.demand));
        let (mut place, mut needed) = (lots.partition_point(|lot| lot.0 <= start), demand);
        while needed > 0 && place > 0 {
            place -= 1;
            let (_, end, amount) = &mut lots[place];
            order.extend(end.map(|end| (end, task.start)));
            let taken = needed.min(*amount);
            (needed, *amount) = (needed - taken, *amount - taken);
            if *amount == 0 {
                lots.remove(place);
            }
        }
        let end = task.start + solution.value(task.duration);
        lots.insert(
            lots.partition_point(|lot| lot.0 <= solution.value(end)),
            (solution.value(end), Some(end), demand),
        );
    }
}
