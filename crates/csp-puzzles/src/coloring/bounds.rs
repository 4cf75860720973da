//! Quick bounds on the number of colours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

/// The steps after which no further clique is tried.
const CLIQUE_EFFORT: usize = 20_000_000;

/// A large clique. From each vertex in turn, it adds the candidate with the most neighbours among the candidates.
pub(super) fn clique(neighbours: &[Vec<u32>]) -> Vec<usize> {
    let mut starts: Vec<usize> = (0..neighbours.len()).collect();
    starts.sort_by_key(|&vertex| Reverse(neighbours[vertex].len()));
    let (mut best, mut effort, mut is_candidate) =
        (Vec::new(), 0, FixedBitSet::with_capacity(neighbours.len()));
    for start in starts {
        if effort > CLIQUE_EFFORT || neighbours[start].len() < best.len() {
            break;
        }
        let (mut clique, mut candidates) = (vec![start], neighbours[start].clone());
        while !candidates.is_empty() && clique.len() + candidates.len() > best.len() {
            is_candidate.extend(candidates.iter().map(|&vertex| vertex as usize));
            let links = |&&vertex: &&u32| {
                let around = &neighbours[vertex as usize];
                effort += around.len();
                if effort > CLIQUE_EFFORT {
                    around.len()
                } else {
                    around.iter().filter(|&&other| is_candidate[other as usize]).count()
                }
            };
            let next = candidates.iter().max_by_key(links).map_or(start, |&vertex| vertex as usize);
            candidates.iter().for_each(|&vertex| is_candidate.remove(vertex as usize));
            candidates.retain(|vertex| neighbours[next].binary_search(vertex).is_ok());
            clique.push(next);
        }
        if clique.len() > best.len() {
            best = clique;
        }
    }
    best
}

/// A colouring that takes, each time, the vertex whose neighbours show the most colours (Brélaz, 1979).
pub(super) fn greedy_coloring(neighbours: &[Vec<u32>]) -> Vec<usize> {
    let mut seen = vec![FixedBitSet::new(); neighbours.len()];
    let mut is_colored = FixedBitSet::with_capacity(neighbours.len());
    let mut queue: BinaryHeap<_> =
        neighbours.iter().enumerate().map(|(vertex, around)| (0, around.len(), vertex)).collect();
    let mut coloring = vec![0; neighbours.len()];
    while let Some((_, _, vertex)) = queue.pop() {
        if is_colored.put(vertex) {
            continue;
        }
        let color = seen[vertex].zeroes().next().unwrap_or(seen[vertex].len());
        coloring[vertex] = color;
        for other in neighbours[vertex].iter().map(|&other| other as usize) {
            if !is_colored[other] && !seen[other].contains(color) {
                seen[other].grow_and_insert(color);
                queue.push((seen[other].count_ones(..), neighbours[other].len(), other));
            }
        }
    }
    coloring
}
