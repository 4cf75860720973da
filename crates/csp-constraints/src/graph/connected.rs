//! The chosen nodes hang together. One depth-first search from a chosen node finds the nodes that it can't reach, and
//! those without which it could not reach another (Hopcroft and Tarjan, 1973).

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Priority, Propagator, Status,
    Subscriptions, because,
};

use crate::{Vars, require};

const UNSEEN: usize = usize::MAX;

/// The `nodes` that are 1 are joined through `edges` between such nodes, or there are none. The others are 0.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let cells = model.bool_vars(4 * 4);
/// model.post(connected(&cells, grid_edges(4, 4)));
/// assert_eq!(Solver::new(&model).count()?.count, 11_507);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn connected<X: Vars>(nodes: X, edges: Vec<[usize; 2]>) -> impl Constraint + use<X> {
    let nodes = nodes.into_vars();
    let (mut neighbours, is_valid) =
        (vec![Vec::new(); nodes.len()], edges.iter().flatten().all(|&node| node < nodes.len()));
    for [a, b] in edges.into_iter().filter(|_| is_valid) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    Connected { nodes, neighbours: neighbours.into(), is_valid }
}

/// The pairs of cells that share a side, in a grid whose rows lie end to end.
pub fn grid_edges(height: usize, width: usize) -> Vec<[usize; 2]> {
    let across = (0..height * width).filter(|cell| cell % width > 0).map(|cell| [cell - 1, cell]);
    across.chain((width..height * width).map(|cell| [cell - width, cell])).collect()
}

#[derive(Clone)]
struct Connected {
    nodes: Vec<IntVar>,
    neighbours: Arc<[Vec<usize>]>,
    is_valid: bool,
}

impl Constraint for Connected {
    fn scope(&self) -> Vec<IntVar> {
        self.nodes.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let (mut left, mut unvisited) =
            (values.to_vec(), Vec::from_iter(values.iter().position(|&value| value == 1)));
        while let Some(node) = unvisited.pop() {
            if left[node] == 1 {
                left[node] = 0;
                unvisited.extend(&self.neighbours[node]);
            }
        }
        left.iter().all(|&value| value == 0)
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(self.is_valid, "each edge of connected must join two of its nodes, counting from 0")
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        self.nodes.iter().for_each(|&x| to.restrict(x, &(0..=1).into()));
        to.add(Search {
            graph: self.clone(),
            number: Vec::new(),
            visited: Vec::new(),
            stack: Vec::new(),
            cuts: Vec::new(),
        });
        Ok(())
    }
}

struct Visit {
    node: usize,
    tried: usize,
    /// The lowest number that the node's subtree has an edge to.
    low: usize,
    /// A chosen node in the subtree.
    chosen: Option<usize>,
}

/// Some nodes, as a range of numbers, whose only neighbour that is not ruled out is `gate`, if any.
struct Cut {
    numbers: std::ops::Range<usize>,
    gate: Option<usize>,
    chosen: Option<usize>,
}

struct Search {
    graph: Connected,
    /// Each node's number in the order of the search, and the nodes in that order.
    number: Vec<usize>,
    visited: Vec<usize>,
    stack: Vec<Visit>,
    cuts: Vec<Cut>,
}

impl Search {
    fn is_chosen(&self, node: usize) -> Atom {
        self.graph.nodes[node].at_least(1)
    }

    fn enter(&mut self, node: usize, cx: &impl Context) {
        self.number[node] = self.visited.len();
        self.visited.push(node);
        let chosen = cx.holds(self.is_chosen(node)).then_some(node);
        self.stack.push(Visit { node, tried: 0, low: self.number[node], chosen });
    }

    /// Visits what `start` reaches. Unless that is the root, all of it is cut off.
    fn explore(&mut self, start: usize, is_root: bool, cx: &impl Context) {
        self.enter(start, cx);
        while let Some(visit) = self.stack.last_mut() {
            if let Some(&next) = self.graph.neighbours[visit.node].get(visit.tried) {
                visit.tried += 1;
                if self.number[next] != UNSEEN {
                    visit.low = visit.low.min(self.number[next]);
                } else if cx.max(self.graph.nodes[next]) > 0 {
                    self.enter(next, cx);
                }
            } else if let Some(Visit { node, low, chosen, .. }) = self.stack.pop() {
                let numbers = self.number[node]..self.visited.len();
                let Some(parent) = self.stack.last_mut() else {
                    return self.cuts.extend((!is_root).then_some(Cut { numbers, gate: None, chosen }));
                };
                if is_root && chosen.is_some() && low >= self.number[parent.node] {
                    self.cuts.push(Cut { numbers, gate: Some(parent.node), chosen });
                }
                (parent.low, parent.chosen) = (parent.low.min(low), parent.chosen.or(chosen));
            }
        }
    }

    /// That the nodes around `cut` are ruled out.
    fn walls(&self, cut: &Cut) -> impl Iterator<Item = Atom> {
        let around = self.visited[cut.numbers.clone()].iter().flat_map(|&node| &self.graph.neighbours[node]);
        around.filter(|&&node| self.number[node] == UNSEEN).map(|&node| !self.is_chosen(node))
    }
}

impl Propagator for Search {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.graph.nodes, Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let count = self.graph.nodes.len();
        let Some(root) = (0..count).find(|&node| cx.holds(self.is_chosen(node))) else {
            return Ok(Status::Again);
        };
        self.number.clear();
        self.number.resize(count, UNSEEN);
        self.visited.clear();
        self.cuts.clear();
        for start in [root].into_iter().chain(0..count) {
            if self.number[start] == UNSEEN && cx.max(self.graph.nodes[start]) > 0 {
                self.explore(start, start == root, cx);
            }
        }
        cx.charge(16 * count);
        for cut in &self.cuts {
            let known = [root].into_iter().chain(cut.chosen).map(|node| self.is_chosen(node));
            let reason = || because(|why| why.extend(known.clone().chain(self.walls(cut))));
            match (cut.gate, cut.chosen) {
                (Some(gate), _) => cx.infer(self.is_chosen(gate), reason())?,
                (None, Some(_)) => return Err(cx.fail(reason())),
                (None, None) => {
                    for &node in &self.visited[cut.numbers.clone()] {
                        cx.infer(!self.is_chosen(node), reason())?;
                    }
                }
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }
}
