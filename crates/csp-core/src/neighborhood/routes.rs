//! Neighbourhoods of a `circuit`: a few stretches of the tour are set free, and all other nodes keep their successors.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use super::part_of;
use crate::{Atom, Form, IntVar, Model, Solution};

pub(super) struct Routes {
    model: Model,
    circuits: Vec<Vec<IntVar>>,
}

impl Routes {
    pub(super) fn new(model: &Model) -> Self {
        let successors = |id| {
            if let Form::Circuit(next) = model.constraint(id).form() { Some(next.to_vec()) } else { None }
        };
        let circuits = model.constraints().filter_map(successors).filter(|next| next.len() > 3).collect();
        Self { model: model.clone(), circuits }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.circuits.is_empty()
    }

    /// The nodes, with those first that are cheapest to go to by `successor`, if a table of constants says so.
    fn by_nearness(&self, successor: IntVar, count: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
        let distances = self.model.constraints_on(successor).iter().find_map(|&id| {
            match self.model.constraint(id).form() {
                Form::Element { array, index, .. }
                    if index.side == successor.side && array.iter().all(|x| x.index() == 0) =>
                {
                    Some((array, index.offset - successor.offset))
                }
                _ => None,
            }
        });
        let mut nodes: Vec<usize> = (0..count).collect();
        nodes.sort_by_cached_key(|&node| match distances {
            Some((array, shift)) => usize::try_from(node as i64 + shift)
                .ok()
                .and_then(|at| array.get(at))
                .map_or(i64::MAX, |x| x.offset),
            None => random.random(),
        });
        nodes
    }

    /// Each stretch lies around a node that is near one and the same other (Christiaens and Vanden Berghe, 2020).
    pub(super) fn keep(&self, share: f64, solution: &Solution, random: &mut Pcg64Mcg) -> Vec<Atom> {
        let Some(next) = self.circuits.choose(random) else { return Vec::new() };
        let after: Vec<usize> = next.iter().map(|&x| solution.value(x) as usize).collect();
        let mut before = vec![0; next.len()];
        after.iter().enumerate().for_each(|(node, &successor)| before[successor] = node);
        let (mut is_free, mut wanted) = (vec![false; next.len()], part_of(next.len(), share).max(3));
        let longest = random.random_range(2..=wanted.div_ceil(2));
        for middle in self.by_nearness(next[random.random_range(0..next.len())], next.len(), random) {
            if wanted > 0 && !is_free[middle] {
                let length = random.random_range(2..=longest).min(wanted);
                let first = (0..random.random_range(0..length)).fold(middle, |node, _| before[node]);
                std::iter::successors(Some(first), |&node| Some(after[node]))
                    .take(length)
                    .for_each(|node| is_free[node] = true);
                wanted -= length;
            }
        }
        let others = self
            .circuits
            .iter()
            .filter(|other| !std::ptr::eq(*other, next) && other.len() != next.len())
            .flatten();
        let kept = next.iter().zip(is_free).filter(|pair| !pair.1).map(|pair| pair.0);
        kept.chain(others).map(|&x| x.equals(solution.value(x))).collect()
    }
}
