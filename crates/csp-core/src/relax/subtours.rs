//! Cuts for `circuit`: a set of nodes that is not all of them holds fewer arcs than nodes (Dantzig, Fulkerson and
//! Johnson, 1954). The sets that the solution nearly cuts off are found as by Stoer and Wagner (1997).

use super::Lp;
use super::program::{Arc, Expression, Row};

/// A tour crosses the border of a set twice. A set is worth a cut if the solution does so less often than this.
const FEWEST_CROSSINGS: f64 = 1.98;

pub(super) fn add_cuts(lp: &mut Lp) -> bool {
    let (values, mut cuts) = (lp.simplex.values(), Vec::new());
    for (nodes, arcs) in &lp.program.circuits {
        let share = |Arc { is_taken, .. }: &Arc| {
            is_taken.terms.iter().map(|&(column, sign)| sign as f64 * values[column as usize]).sum::<f64>()
                + is_taken.constant as f64
        };
        let used = arcs
            .iter()
            .map(|arc| (arc.from, arc.to, share(arc)))
            .filter(|arc| arc.2 > 1e-6 && arc.0 != arc.1);
        let (sets, work) = thin_sets(*nodes, &Vec::from_iter(used));
        lp.work += work + (8 + 2 * sets.len() as u64) * arcs.len() as u64;
        for mut is_inside in sets {
            // Either side gives the same cut, and the smaller has fewer arcs.
            if 2 * is_inside.iter().filter(|&&inside| inside).count() > *nodes {
                is_inside.iter_mut().for_each(|inside| *inside = !*inside);
            }
            let size = is_inside.iter().filter(|&&inside| inside).count() as i64;
            let within = arcs.iter().filter(|arc| is_inside[arc.from] && is_inside[arc.to]);
            let cut = Row::new(
                within.fold(Expression::constant(1 - size), |sum, arc| sum.plus(1, &arc.is_taken)),
                false,
            );
            cuts.extend(cut.filter(|cut| cut.violation(values).is_some() && !cuts.contains(cut)));
        }
    }
    let has_cuts = !cuts.is_empty();
    cuts.into_iter().for_each(|cut| lp.activate(cut, None));
    has_cuts
}

/// Sets of nodes, neither empty nor all, whose border `arcs` cross too little; and the work of finding them.
fn thin_sets(nodes: usize, arcs: &[(usize, usize, f64)]) -> (Vec<Vec<bool>>, u64) {
    // The two ends of an arc that is taken in full are on one side of some thinnest border.
    let mut group: Vec<usize> = (0..nodes).collect();
    for &(from, to, _) in arcs.iter().filter(|arc| arc.2 > 1.0 - 1e-6) {
        let (kept, merged) = (group[from], group[to]);
        group.iter_mut().filter(|own| **own == merged).for_each(|own| *own = kept);
    }
    let mut left: Vec<usize> = (0..nodes).filter(|&node| group[node] == node).collect();
    let (count, place) = (left.len(), |node: usize| left.partition_point(|&other| other < group[node]));
    let mut weights = vec![vec![0.0; count]; count];
    for &(from, to, share) in arcs {
        weights[place(from)][place(to)] += share;
        weights[place(to)][place(from)] += share;
    }
    let (mut group, mut sets): (Vec<usize>, _) = ((0..nodes).map(place).collect(), Vec::new());
    left = (0..count).collect();
    while left.len() > 1 {
        // Grow a set by whichever group is most tightly joined to it. The last to join has only its own border left.
        let mut pull = vec![0.0; count];
        for grown in 1..left.len() {
            let newest = left[grown - 1];
            left[grown..].iter().for_each(|&other| pull[other] += weights[newest][other]);
            let tightest =
                (grown..left.len()).max_by(|&a, &b| f64::total_cmp(&pull[left[a]], &pull[left[b]]));
            left.swap(grown, tightest.unwrap_or(grown));
        }
        let [.., kept, last] = left[..] else { break };
        if pull[last] < FEWEST_CROSSINGS {
            sets.push(group.iter().map(|&own| own == last).collect());
        }
        left.pop();
        group.iter_mut().filter(|own| **own == last).for_each(|own| *own = kept);
        for &other in &left {
            weights[kept][other] += weights[last][other];
            weights[other][kept] = weights[kept][other];
        }
    }
    (sets, (count.pow(3) + nodes * nodes / 4) as u64)
}
