//! Draws the variables of one round.

use std::ops::RangeInclusive;

use csp_core::{IntVar, MAX_VALUE, Model, ValueSet};
use rand::Rng;
use rand::seq::IndexedRandom;

/// Domains are thinned until brute force has at most this many assignments to try.
const MOST_ASSIGNMENTS: usize = 2000;
/// Values at which words, domain kinds and machine integers end.
const EXTREMES: [i64; 8] = [63, 64, 200, 70_000, 1 << 31, 1 << 32, 3_037_000_500, MAX_VALUE - 8];

pub(crate) struct Case {
    pub(crate) model: Model,
    pub(crate) arguments: Vec<IntVar>,
    pub(crate) has_extremes: bool,
}

impl Case {
    pub(crate) fn draw(ranges: &[RangeInclusive<i64>], tries_extremes: bool, random: &mut impl Rng) -> Self {
        let (has_extremes, has_repeats, has_views) =
            (tries_extremes && random.random_bool(0.2), random.random_bool(0.25), random.random_bool(0.5));
        let mut domains: Vec<Vec<i64>> =
            ranges.iter().map(|range| draw_values(range, has_extremes, random)).collect();
        while domains.iter().fold(1, |product, values| values.len().saturating_mul(product))
            > MOST_ASSIGNMENTS
        {
            let values = &mut domains[random.random_range(0..ranges.len())];
            if values.len() > 1 {
                values.remove(
                    [0, values.len() - 1, random.random_range(0..values.len())][random.random_range(0..3)],
                );
            }
        }
        let (mut model, mut arguments) = (Model::new(), Vec::<IntVar>::new());
        for values in domains {
            let (negates, offset) =
                if has_views { (random.random_bool(0.4), random.random_range(-2..=2)) } else { (false, 0) };
            let earlier = arguments
                .choose(random)
                .map(|x| x.parts().1)
                .filter(|_| has_repeats && random.random_bool(0.4));
            let plain = ValueSet::from(&values[..])
                .transformed(1, -offset)
                .transformed(if negates { -1 } else { 1 }, 0);
            let x = earlier.unwrap_or_else(|| match plain.bounds() {
                Some((min, max)) if min == max && random.random() => IntVar::constant(min),
                _ => model.int_var(plain),
            });
            arguments.push(if negates { offset - x } else { x + offset });
        }
        Self { model, arguments, has_extremes }
    }

    pub(crate) fn repeats_a_variable(&self) -> bool {
        self.model.vars().any(|var| self.arguments.iter().filter(|x| x.index() == var.index()).count() > 1)
    }
}

fn draw_values(range: &RangeInclusive<i64>, has_extremes: bool, random: &mut impl Rng) -> Vec<i64> {
    let (low, high) = (*range.start().min(range.end()), *range.end().max(range.start()));
    let anchor = random.random_range(low..=high);
    let mut values: Vec<i64> = match random.random_range(0..10) {
        0 => Vec::new(),
        1..4 => (low.max(anchor - 32)..=high.min(anchor + 32)).collect(),
        4..6 => (anchor - 1..=anchor + random.random_range(0..3)).collect(),
        _ => (0..(high - low).min(8) + 1).map(|_| random.random_range(low..=high)).collect(),
    };
    values.push(anchor);
    while has_extremes && random.random_bool(0.5) {
        let extreme = EXTREMES[random.random_range(0..EXTREMES.len())] + random.random_range(-1..=1);
        values.push(if random.random_bool(0.3) { -extreme } else { extreme });
    }
    values.sort_unstable();
    values.dedup();
    values
}

/// Every way of taking one value from each list.
pub(crate) fn assignments(lists: impl IntoIterator<Item = Vec<i64>>) -> Vec<Vec<i64>> {
    lists.into_iter().fold(vec![Vec::new()], |heads, list| {
        heads.iter().flat_map(|head| list.iter().map(move |&value| [&head[..], &[value]].concat())).collect()
    })
}
