//! One cycle through some of the nodes (Francis and Stuckey, 2014).

use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Propagator, Status, Subscriptions,
    because,
};

use crate::{Vars, all_different};

/// The nodes with `successors[i] != i` form one cycle, or there are none.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let next = model.int_vars(4, 0..=3);
/// model.post(subcircuit(&next));
/// assert_eq!(Solver::new(&model).count()?.count, 1 + 6 + 8 + 6);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn subcircuit<X: Vars>(successors: X) -> impl Constraint + use<X> {
    Subcircuit(successors.into_vars())
}

struct Subcircuit(Vec<IntVar>);

impl Constraint for Subcircuit {
    fn scope(&self) -> Vec<IntVar> {
        self.0.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let members: Vec<usize> = (0..values.len()).filter(|&node| values[node] != node as i64).collect();
        let Some(&start) = members.first() else { return true };
        let walk = std::iter::successors(values.get(start), |&&node| values.get(usize::try_from(node).ok()?));
        walk.take(members.len()).position(|&node| node == start as i64) == Some(members.len() - 1)
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        self.0.iter().for_each(|&x| to.restrict(x, &(0..self.0.len() as i64).into()));
        to.add(Paths {
            successors: self.0.clone(),
            is_entered: Vec::new(),
            path_of: Vec::new(),
            path: Vec::new(),
        });
        to.post(all_different(self.0.clone()))
    }
}

/// A cycle leaves every other node out. So a path may not close while a node outside it must be on the cycle.
struct Paths {
    successors: Vec<IntVar>,
    is_entered: Vec<bool>,
    /// The first node of the path that each node is on.
    path_of: Vec<Option<usize>>,
    path: Vec<usize>,
}

impl Propagator for Paths {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.successors, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let Self { successors, is_entered, path_of, path } = self;
        let count = successors.len();
        let arc = |node: usize| {
            cx.value(successors[node]).map(|next| next as usize).filter(|&next| next < count && next != node)
        };
        let next: Vec<Option<usize>> = (0..count).map(arc).collect();
        let members: Vec<usize> =
            (0..count).filter(|&node| !cx.contains(successors[node], node as i64)).collect();
        (*is_entered, *path_of) = (vec![false; count], vec![None; count]);
        next.iter().flatten().for_each(|&node| is_entered[node] = true);
        // Paths first. What is then left of the fixed arcs lies on cycles.
        for start in
            (0..count).filter(|&node| !is_entered[node]).chain(0..count).filter(|&node| next[node].is_some())
        {
            path.clear();
            let mut at = Some(start);
            while let Some(node) = at.filter(|&node| path_of[node].is_none()) {
                (path_of[node], at) = (Some(start), next[node]);
                path.push(node);
            }
            let is_outside = |node: &usize| path_of[*node] != Some(start);
            let arcs = path.iter().filter_map(|&node| Some(successors[node].equals(next[node]? as i64)));
            match (path.last(), at) {
                (Some(&end), None) => {
                    if let Some(member) = members.iter().copied().find(is_outside) {
                        let known = arcs.chain([successors[member].differs(member as i64)]);
                        cx.remove(successors[end], start as i64, because(|why| why.extend(known)))?;
                    }
                }
                (Some(_), Some(back)) if back == start => {
                    for node in (0..count).filter(is_outside) {
                        cx.fix(successors[node], node as i64, because(|why| why.extend(arcs.clone())))?;
                    }
                }
                _ => {}
            }
        }
        Ok(Status::Again)
    }
}
