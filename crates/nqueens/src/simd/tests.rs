use std::array::from_fn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{EightLaneKernel, EightLanes, Kernel, Lanes, Simd, on_every_width};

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
    check(l.add32(x, y), &u32::wrapping_add);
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

struct EveryByteOperation;

impl EightLaneKernel for EveryByteOperation {
    type Output = ();

    fn run<L: EightLanes>(self, l: L) {
        let mut random = Pcg64Mcg::seed_from_u64(2);
        let load = |bytes: &[u8; 32]| l.load_halves(&bytes.as_chunks().0[0], &bytes.as_chunks().0[1]);
        let words = |vector| {
            let mut words = [0u32; 8];
            l.store32(vector, &mut words);
            words
        };
        let bytes = |vector| -> [u8; 32] { bytemuck::cast(words(vector)) };
        for _ in 0..200 {
            let lines: [[u8; 32]; 16] = random.random();
            let (a, b) = (lines[0], from_fn(|at| lines[usize::from(lines[2][at] % 2)][at]));
            let (x, y) = (load(&a), load(&b));
            let check =
                |vector, byte: fn(u8, u8) -> u8| assert_eq!(bytes(vector), from_fn(|at| byte(a[at], b[at])));
            check(l.saturating_add8(x, y), u8::saturating_add);
            check(l.wrapping_add8(x, y), u8::wrapping_add);
            check(l.max8(x, y), u8::max);
            check(l.count_nibbles(x)[0], |a, _| (a % 16).count_ones() as u8);
            check(l.count_nibbles(x)[1], |a, _| (a / 16).count_ones() as u8);
            assert_eq!(l.equal8(x, y), (0..32).map(|at| u32::from(a[at] == b[at]) << at).sum::<u32>());
            assert_eq!(l.signs32(x), (0..8).map(|lane| ((words(x)[lane] >> 31) as u8) << lane).sum::<u8>());
            let product = |at: usize| u32::from(a[at]) * u32::from(b[at]);
            assert_eq!(
                words(l.multiply8(x, y)),
                from_fn(|lane| (4 * lane..4 * lane + 4).map(product).sum::<u32>())
            );
            let transposed = l.transpose_halves(lines.each_ref().map(load)).map(bytes);
            assert_eq!(transposed, from_fn(|line| from_fn(|at| lines[at % 16][at / 16 * 16 + line])));
        }
    }
}

#[test]
fn every_operation_on_bytes_matches_integer_arithmetic() {
    Simd::available().for_each(|simd| simd.run_eight(EveryByteOperation));
}
