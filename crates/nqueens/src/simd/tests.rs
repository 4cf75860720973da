use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Kernel, Lanes, on_every_width};

/// Checks each operation against integer arithmetic, on words that are often zero.
#[derive(Clone)]
struct EveryOperation;

impl Kernel for EveryOperation {
    type Output = ();

    fn run<L: Lanes>(self, l: L) {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for _ in 0..500 {
            let by = random.random_range(0..32);
            let mut words = |len| -> Vec<u64> {
                (0..len).map(|_| if random.random() { random.random() } else { 0 }).collect()
            };
            check_wide(l, &words(L::WIDE), &words(L::WIDE), by);
            let mut narrow = || words(L::NARROW).iter().map(|&word| word as u32).collect::<Vec<_>>();
            check_narrow(l, &narrow(), &narrow(), by);
        }
    }
}

fn check_wide<L: Lanes>(l: L, a: &[u64], b: &[u64], by: u32) {
    let kept = |test, values| {
        let mut to = vec![0; L::WIDE];
        let len = l.keep_where_zero(test, values, &mut to);
        to[..len].to_vec()
    };
    let check = |vector, lane: &dyn Fn(u64, u64) -> u64| {
        let expected: Vec<_> = a.iter().zip(b).map(|(&a, &b)| lane(a, b)).collect();
        let mut found = vec![0; L::WIDE];
        l.store(vector, &mut found);
        assert_eq!(found, expected);
    };
    let (x, y) = (l.load(a), l.load(b));
    check(l.and(x, y), &|a, b| a & b);
    check(l.and_not(x, y), &|a, b| a & !b);
    check(l.or(x, y), &|a, b| a | b);
    check(l.xor(x, y), &|a, b| a ^ b);
    check(l.add(x, y), &u64::wrapping_add);
    check(l.shl(x, by), &|a, _| a << by);
    check(l.shr(x, by), &|a, _| a >> by);
    check(l.count_ones(x), &|a, _| a.count_ones().into());
    assert_eq!(l.sum(l.shr(x, 8)), a.iter().map(|a| a >> 8).sum::<u64>());
    assert_eq!(kept(x, y), (0..L::WIDE).filter(|&i| a[i] == 0).map(|i| b[i]).collect::<Vec<_>>());
}

fn check_narrow<L: Lanes>(l: L, a: &[u32], b: &[u32], by: u32) {
    let kept = |test, values| {
        let mut to = vec![0; L::NARROW];
        let (selection, len) = l.select32(test);
        l.compress32(selection, values, &mut to);
        to[..len].to_vec()
    };
    let check = |vector, lane: &dyn Fn(u32, u32) -> u32| {
        let expected: Vec<_> = a.iter().zip(b).map(|(&a, &b)| lane(a, b)).collect();
        assert_eq!(kept(l.splat32(1), vector), expected);
    };
    let (x, y) = (l.load32(a), l.load32(b));
    check(l.and32(x, y), &|a, b| a & b);
    check(l.and_not32(x, y), &|a, b| a & !b);
    check(l.or32(x, y), &|a, b| a | b);
    check(l.sub32(x, y), &u32::wrapping_sub);
    check(l.min32(x, y), &u32::min);
    check(l.shl32(x, by), &|a, _| a << by);
    check(l.shr32(x, by), &|a, _| a >> by);
    check(l.where_zero32(x, y), &|a, b| if a == 0 { b } else { 0 });
    let zero = l.select_zero32(x);
    let mut to = vec![0; L::NARROW];
    l.compress32(zero.0, y, &mut to);
    assert!(to[..zero.1].iter().eq((0..L::NARROW).filter(|&i| a[i] == 0).map(|i| &b[i])));
    check(l.bit_index32(l.splat32(1 << by)), &|_, _| by);
    assert_eq!(kept(x, y), (0..L::NARROW).filter(|&i| a[i] != 0).map(|i| b[i]).collect::<Vec<_>>());
}

#[test]
fn every_operation_matches_integer_arithmetic() {
    on_every_width(EveryOperation);
}
