//! A tour through all nodes: no subtour may close (Caseau and Laburthe, 1997), and the graph must stay strongly
//! connected (Francis and Stuckey, 2014).

use std::sync::Arc;

use csp_core::{
    Builder, Conflict, Constraint, Context, Domains, Event, Form, IntVar, ModelError, Priority, Propagator,
    Rewrite, Status, Subscriptions, Why, because,
};

use super::all_different;
use crate::Vars;

/// A hasty engine does not check a larger graph for being connected.
const MOST_NODES_IN_HASTE: usize = 20;

/// `successors[i]` is the node after `i` on one cycle through all the nodes. No node follows itself.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let next = model.int_vars(4, 0..=3);
/// model.post(circuit(&next));
/// assert_eq!(Solver::new(&model).count()?.count, 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn circuit<X: Vars>(successors: X) -> impl Constraint + use<X> {
    Circuit(successors.into_vars())
}

struct Circuit(Vec<IntVar>);

impl Constraint for Circuit {
    fn scope(&self) -> Vec<IntVar> {
        self.0.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let walk = std::iter::successors(values.first(), |&&node| values.get(usize::try_from(node).ok()?));
        values.is_empty()
            || values.len() > 1
                && walk.take(values.len()).position(|&node| node == 0) == Some(values.len() - 1)
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let nodes = (0..=self.0.len() as i64 - 1).into();
        for (&x, node) in self.0.iter().zip(0..) {
            to.restrict(x, &nodes);
            to.clause([x.differs(node)]);
        }
        if self.0.len() > 3 {
            to.add(NoSubtour { successors: self.0.clone(), is_entered: Vec::new(), is_on_path: Vec::new() });
            if !to.is_hasty() || self.0.len() <= MOST_NODES_IN_HASTE {
                to.add(Connected { successors: self.0.clone(), ..Connected::default() });
            }
        }
        to.post(all_different(self.0.clone()))
    }

    fn form(&self) -> Form<'_> {
        Form::Circuit(&self.0)
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self(by.vars(&self.0))))
    }
}

/// The node after `node`, if it is fixed.
fn next(domains: &Domains, successors: &[IntVar], node: usize) -> Option<usize> {
    domains.value(successors[node]).map(|next| next as usize).filter(|&next| next < successors.len())
}

/// The first `length` arcs from `start` on.
fn explain_path(why: &mut Why, successors: &[IntVar], start: usize, length: usize) {
    (0..length).fold(start, |node, _| {
        why.push_bounds(successors[node]);
        why.min(successors[node]) as usize
    });
}

/// The end of a path may not lead back to its start.
struct NoSubtour {
    successors: Vec<IntVar>,
    is_entered: Vec<bool>,
    is_on_path: Vec<bool>,
}

impl Propagator for NoSubtour {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.successors, Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (successors, count) = (&self.successors, self.successors.len());
        self.is_entered.clear();
        self.is_entered.resize(count, false);
        (0..count)
            .filter_map(|node| next(cx, successors, node))
            .for_each(|node| self.is_entered[node] = true);
        self.is_on_path.clear();
        self.is_on_path.resize(count, false);
        for start in (0..count).filter(|&node| !self.is_entered[node]) {
            let path = std::iter::successors(Some(start), |&node| next(cx, successors, node));
            let path = path.inspect(|&node| self.is_on_path[node] = true);
            let (length, end) = path.take(count).enumerate().last().unwrap_or((0, start));
            if length > 0 && length + 1 < count {
                let reason = because(|why| explain_path(why, successors, start, length));
                cx.remove(successors[end], start as i64, reason)?;
            }
        }
        // Arcs that were fixed all at once may have closed a cycle already.
        if let Some(start) = self.is_on_path.iter().position(|&is_on_path| !is_on_path) {
            let onward =
                std::iter::successors(next(cx, successors, start), |&node| next(cx, successors, node));
            if let Some(length) = onward.take(count - 1).position(|node| node == start) {
                return Err(cx.fail(because(|why| explain_path(why, successors, start, length + 1))));
            }
        }
        Ok(Status::Again)
    }
}

/// Fails when some nodes have no arc to the rest, and fixes the arc when they have only one. It finds such sets as
/// the subtrees of a depth-first search.
#[derive(Default)]
struct Connected {
    successors: Vec<IntVar>,
    /// Each node's number in the order of the search, and the nodes in that order.
    number: Vec<usize>,
    visited: Vec<usize>,
    stack: Vec<Visit>,
    /// The subtrees, as ranges of numbers, that have fewer than two ways out.
    tight: Vec<(std::ops::Range<usize>, Exit)>,
}

/// An arc, as the number of its target and its source node.
type Exit = (usize, usize);

struct Visit {
    node: usize,
    tried: i64,
    /// The two arcs from the subtree to the earliest nodes.
    exits: [Exit; 2],
}

const UNSEEN: usize = usize::MAX;

impl Visit {
    fn offer(&mut self, exit: Exit) {
        self.exits = [self.exits[0].min(exit), self.exits[1].min(self.exits[0].max(exit))];
    }
}

impl Connected {
    fn enter(&mut self, node: usize) {
        self.number[node] = self.visited.len();
        self.visited.push(node);
        self.stack.push(Visit { node, tried: -1, exits: [(UNSEEN, 0); 2] });
    }

    /// Returns the number of arcs, unless a limit came first.
    fn search(&mut self, cx: &mut impl Context) -> Option<usize> {
        let (count, mut arcs) = (self.successors.len(), 0);
        self.number.clear();
        self.number.resize(count, UNSEEN);
        self.visited.clear();
        self.tight.clear();
        self.enter((0..count).find(|&node| !cx.is_fixed(self.successors[node])).unwrap_or(0));
        while let Some(visit) = self.stack.last_mut() {
            arcs += 1;
            if arcs % (1 << 20) == 0 && cx.should_stop() {
                self.stack.clear();
                return None;
            }
            if let Some(target) =
                cx.next_value(self.successors[visit.node], visit.tried).filter(|&node| node < count as i64)
            {
                visit.tried = target;
                match self.number[target as usize] {
                    UNSEEN => self.enter(target as usize),
                    number => visit.offer((number, visit.node)),
                }
            } else if let Some(Visit { node, exits, .. }) = self.stack.pop() {
                let subtree = self.number[node]..self.visited.len();
                if exits[1].0 >= subtree.start && subtree.len() < count {
                    self.tight.push((subtree, exits[0]));
                }
                self.stack
                    .last_mut()
                    .into_iter()
                    .for_each(|parent| exits.into_iter().for_each(|exit| parent.offer(exit)));
            }
        }
        Some(arcs)
    }
}

impl Propagator for Connected {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.successors, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Some(arcs) = self.search(cx) else { return Ok(Status::Again) };
        cx.charge(8 * arcs);
        for (subtree, (target, source)) in self.tight.iter().cloned() {
            let only =
                (target < subtree.start).then(|| self.successors[source].equals(self.visited[target] as i64));
            let reason = because(|why| {
                let outside = || (0..self.number.len()).filter(|&node| !subtree.contains(&self.number[node]));
                for x in self.visited[subtree.clone()].iter().map(|&node| self.successors[node]) {
                    match why.min(x) == why.max(x) {
                        true => why.push_bounds(x),
                        false => why.extend(
                            outside().map(|node| x.differs(node as i64)).filter(|&arc| Some(!arc) != only),
                        ),
                    }
                }
            });
            // An arc that an earlier inference has just removed is for the next run to deal with.
            if only.is_none_or(|arc| !cx.holds(!arc)) {
                cx.infer(only.unwrap_or(csp_core::Atom::FALSE), reason)?;
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}
