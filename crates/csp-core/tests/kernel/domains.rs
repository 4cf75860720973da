//! Each form of domain, narrowed and restored, against a plain set.

use std::collections::BTreeSet;

use csp_core::Probe;
use csp_core::{Domains, IntVar, Model, ValueSet};
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::{Random, for_seeds};

type Set = BTreeSet<i64>;

/// One word, a span just either side of a word, bits for the holes, or sparse ranges for them.
fn draw_values(random: &mut Random) -> Set {
    let start = random.random_range(-100..100);
    let (span, far) =
        [(9, 0), (63, 0), (64, 0), (200, 0), (90, 700), (90, 1 << 40)][random.random_range(0..6)];
    let density = [1.0, 1.0, 0.9, 0.3][random.random_range(0..4)];
    let values = (0..=span).chain(far..=far + span).filter(|_| random.random_bool(density));
    values.chain([0, span]).map(|value| start + value).collect()
}

fn near(set: &Set, random: &mut Random) -> i64 {
    let ends = [set.first(), set.last()].into_iter().flatten();
    let member = if random.random_bool(0.3) { ends.choose(random) } else { set.iter().choose(random) };
    member.unwrap() + [0, 0, 0, 0, 0, 1, -1, 63, -63, 64, -64][random.random_range(0..11)]
}

fn assert_same(domains: &Domains, x: IntVar, set: &Set, random: &mut Random) {
    let (min, max) = (*set.first().unwrap(), *set.last().unwrap());
    assert_eq!((domains.min(x), domains.max(x), domains.size(x)), (min, max, set.len() as u64));
    assert_eq!((domains.is_fixed(x), domains.value(x)), (min == max, (min == max).then_some(min)));
    assert!(domains.values(x).take(set.len() + 1).eq(set.iter().copied()));
    assert_eq!(domains.value_set(x), set.iter().copied().collect());
    let smaller = random.random_range(0..=set.len());
    assert_eq!(domains.nth_value(x, smaller as u64), set.iter().copied().nth(smaller));
    for value in [(); 4].map(|()| near(set, random)) {
        assert_eq!(domains.contains(x, value), set.contains(&value));
        assert_eq!(domains.next_value(x, value), set.range(value + 1..).next().copied());
        assert_eq!(domains.previous_value(x, value), set.range(..value).next_back().copied());
        assert_eq!(domains.bits(x, value), set.range(value..value + 64).map(|at| 1 << (at - value)).sum());
        let atoms = [x.equals(value), x.differs(value), x.at_least(value), x.at_most(value)];
        let expected = [min == value && max == value, !set.contains(&value), min >= value, max <= value];
        assert_eq!(atoms.map(|atom| domains.holds(atom)), expected);
    }
}

#[test]
fn domains_narrow_and_come_back_as_plain_sets_do() {
    for_seeds(80, |random| {
        let mut model = Model::new();
        let mut sets = [(); 2].map(|()| draw_values(random));
        let views = sets.each_mut().map(|set| {
            let x = model.int_var(set.iter().copied().collect::<ValueSet>());
            let (view, sign, offset) = [(x, 1, 0), (x + 7, 1, 7), (3 - x, -1, 3)][random.random_range(0..3)];
            *set = set.iter().map(|value| sign * value + offset).collect();
            view
        });
        let start = if random.random() { Probe::new } else { Probe::recording };
        let (mut probe, mut history) = (start(&model, None).unwrap(), vec![sets]);
        for _ in 0..40 {
            let (mut sets, which) = (history.last().unwrap().clone(), random.random_range(0..2));
            let (x, set) = (views[which], &mut sets[which]);
            let value = near(set, random);
            let (atom, kept) = match random.random_range(0..12) {
                0 => (x.equals(value), value..=value),
                1 | 2 => (x.at_least(value), value..=i64::MAX),
                3 | 4 => (x.at_most(value), i64::MIN..=value),
                _ => (set.remove(&value), (x.differs(value), i64::MIN..=i64::MAX)).1,
            };
            set.retain(|value| kept.contains(value));
            let survives = !set.is_empty();
            assert_eq!(probe.decide(atom).is_ok(), survives);
            history.push(sets);
            let undone = if survives { [0, 0, 0, 0, 1, 3][random.random_range(0..6)] } else { 1 };
            for _ in 0..undone.min(history.len() - 1) {
                probe.undo();
                history.pop();
            }
            for (&x, set) in views.iter().zip(history.last().unwrap()) {
                assert_same(&probe, x, set, random);
            }
        }
    });
}
