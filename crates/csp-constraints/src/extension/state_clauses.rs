//! A small automaton as clauses over a variable for each of its states along the word. They prune a little less than
//! its graph does, but learned clauses can then speak of states, and so are far shorter.

use csp_core::{Atom, Builder, IntVar, ModelError};

/// From a state, by a symbol, to a state.
pub(super) type Transition = (usize, i64, usize);

/// Past so many transitions, for one variable and in all, the graph is faster and smaller.
const WIDEST_LAYER: usize = 64;
const MOST_TRANSITIONS: usize = 20_000;

pub(super) fn suits(layers: &[Vec<Transition>]) -> bool {
    let widths = layers.iter().map(Vec::len);
    widths.clone().all(|width| width <= WIDEST_LAYER) && widths.sum::<usize>() <= MOST_TRANSITIONS
}

/// `layers` has for each of `vars` the transitions that lie on some path from the start to an accepting state.
pub(super) fn post(vars: &[IntVar], layers: &[Vec<Transition>], to: &mut Builder) -> Result<(), ModelError> {
    let (mut before, mut sources) = (IntVar::constant(0), vec![layers[0][0].0]);
    for (at, (&x, transitions)) in vars.iter().zip(layers).enumerate() {
        let targets = distinct(transitions.iter().map(|transition| transition.2));
        // The last states all accept, so nothing asks which it is.
        let count = if at + 1 == vars.len() { 1 } else { targets.len() as i64 };
        let after = if count == 1 { IntVar::constant(0) } else { to.int_var(0..=count - 1)? };
        let state = |of: IntVar, states: &[usize], state: usize| {
            of.equals(if of.index() == 0 { 0 } else { states.partition_point(|&other| other < state) as i64 })
        };
        let edges: Vec<[Atom; 3]> = transitions
            .iter()
            .map(|&(from, symbol, target)| {
                [state(before, &sources, from), x.equals(symbol), state(after, &targets, target)]
            })
            .collect();
        let symbols = distinct(transitions.iter().map(|transition| transition.1));
        to.restrict(x, &symbols[..].into());
        for (own, other) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
            post_supports(&edges, own, other, to);
        }
        post_steps(&edges, to);
        (before, sources) = (after, targets);
    }
    Ok(())
}

/// Each atom at the place `own` of an edge needs the atom at `other` of one of its edges.
fn post_supports(edges: &[[Atom; 3]], own: usize, other: usize, to: &mut Builder) {
    let pairs = distinct(edges.iter().map(|edge| (edge[own], edge[other])));
    let all = distinct(edges.iter().map(|edge| edge[other])).len();
    for group in pairs.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() < all) {
        to.clause(group.iter().map(|pair| pair.1).chain([!group[0].0]));
    }
}

/// A state and a symbol give the next state. Where the supports say as much, that needs no clause.
fn post_steps(edges: &[[Atom; 3]], to: &mut Builder) {
    for &edge in edges {
        let is_settled_by =
            |place: usize| edges.iter().all(|other| other[place] != edge[place] || other[2] == edge[2]);
        if !is_settled_by(0) && !is_settled_by(1) {
            to.clause([!edge[0], !edge[1], edge[2]]);
        }
    }
}

pub(super) fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
