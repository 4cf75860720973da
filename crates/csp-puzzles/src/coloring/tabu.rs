//! Tabu search for a colouring with one colour fewer (Hertz and de Werra, 1987; Galinier and Hao, 1999).

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// The steps that all attempts on one graph may take together: about a tenth of a second.
const EFFORT: usize = 60_000_000;
/// An attempt gives up after this many moves for each vertex.
const MOVES_PER_VERTEX: usize = 100;

/// Takes colours from `coloring`, which uses 0, 1, 2, ..., while that is easy and more than `enough` are left.
pub(super) fn improve(neighbours: &[Vec<u32>], mut coloring: Vec<usize>, enough: usize) -> Vec<usize> {
    let mut search = Tabu { neighbours, rng: Pcg64Mcg::seed_from_u64(0), effort: 0 };
    while let Some(fewer) = coloring.iter().copied().max().filter(|&fewer| fewer >= enough.max(1))
        && let Some(better) = search.attempt(&coloring, fewer)
    {
        coloring = better;
    }
    coloring
}

struct Tabu<'a> {
    neighbours: &'a [Vec<u32>],
    rng: Pcg64Mcg,
    effort: usize,
}

impl Tabu<'_> {
    fn attempt(&mut self, start: &[usize], colors: usize) -> Option<Vec<usize>> {
        let n = start.len();
        self.effort += 8 * n * colors + self.neighbours.iter().map(Vec::len).sum::<usize>();
        if self.effort > EFFORT {
            return None;
        }
        let mut coloring: Vec<usize> = start
            .iter()
            .map(|&color| if color < colors { color } else { self.rng.random_range(0..colors) })
            .collect();
        // For each vertex and colour: the neighbours that have it, and the move until which it is forbidden.
        let (mut clashes, mut tabu) = (vec![0i32; n * colors], vec![0; n * colors]);
        for (around, &color) in self.neighbours.iter().zip(&coloring) {
            around.iter().for_each(|&other| clashes[other as usize * colors + color] += 1);
        }
        for step in 0..MOVES_PER_VERTEX * n {
            let (mut best, mut ties, mut troubled) = (None, 0, 0);
            for (vertex, row) in
                clashes.chunks(colors).enumerate().filter(|(vertex, row)| row[coloring[*vertex]] > 0)
            {
                troubled += 1;
                for color in (0..colors)
                    .filter(|&color| color != coloring[vertex] && tabu[vertex * colors + color] <= step)
                {
                    let change = row[color] - row[coloring[vertex]];
                    ties = match best {
                        Some((least, _, _)) if change > least => continue,
                        Some((least, _, _)) if change == least => ties + 1,
                        _ => 1,
                    };
                    if self.rng.random_ratio(1, ties) {
                        best = Some((change, vertex, color));
                    }
                }
            }
            self.effort += n + troubled * colors;
            if troubled == 0 || self.effort > EFFORT {
                return (troubled == 0).then_some(coloring);
            }
            let Some((_, vertex, color)) = best else { continue };
            let old = std::mem::replace(&mut coloring[vertex], color);
            tabu[vertex * colors + old] = step + self.rng.random_range(1..=10) + troubled * 3 / 5;
            for &other in &self.neighbours[vertex] {
                clashes[other as usize * colors + old] -= 1;
                clashes[other as usize * colors + color] += 1;
            }
        }
        None
    }
}
