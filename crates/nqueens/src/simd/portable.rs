//! Lanes as arrays: the scalar path, and the definition that the other instruction sets must match.

use std::array::from_fn;

use bytemuck::cast;

use super::{EightLanes, Lanes};

/// `W` lanes of 64 bits, or `N` of 32.
#[derive(Clone, Copy)]
pub(crate) struct Portable<const W: usize, const N: usize, const POPCOUNT: bool = false>;

macro_rules! lane_by_lane {
    ($vector:ident: $($name:ident = |$a:ident, $b:ident| $lane:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, a: Self::$vector, b: Self::$vector) -> Self::$vector {
            from_fn(|lane| {
                let ($a, $b) = (a[lane], b[lane]);
                $lane
            })
        }
    )*};
}

impl<const W: usize, const N: usize, const POPCOUNT: bool> Lanes for Portable<W, N, POPCOUNT> {
    type Wide = [u64; W];
    type Narrow = [u32; N];
    /// Where each lane goes. A lane left out is overwritten by the next.
    type Selection = [usize; N];
    const WIDE: usize = W;
    const NARROW: usize = N;
    const HAS_POPCOUNT: bool = POPCOUNT;

    #[inline(never)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    lane_by_lane! { Wide:
        and = |a, b| a & b;
        and_not = |a, b| a & !b;
        or = |a, b| a | b;
        xor = |a, b| a ^ b;
        add = |a, b| a.wrapping_add(b);
    }

    lane_by_lane! { Narrow:
        add32 = |a, b| a.wrapping_add(b);
        and32 = |a, b| a & b;
        and_not32 = |a, b| a & !b;
        or32 = |a, b| a | b;
        sub32 = |a, b| a.wrapping_sub(b);
        min32 = |a, b| a.min(b);
        where_zero32 = |test, a| if test == 0 { a } else { 0 };
    }

    #[inline(always)]
    fn splat(self, word: u64) -> [u64; W] {
        [word; W]
    }

    #[inline(always)]
    fn load(self, from: &[u64]) -> [u64; W] {
        *from.first_chunk().expect("a whole vector")
    }

    #[inline(always)]
    fn store(self, a: [u64; W], to: &mut [u64]) {
        to[..W].copy_from_slice(&a);
    }

    #[inline(always)]
    fn shl(self, a: [u64; W], by: u32) -> [u64; W] {
        from_fn(|lane| a[lane] << by)
    }

    #[inline(always)]
    fn shr(self, a: [u64; W], by: u32) -> [u64; W] {
        from_fn(|lane| a[lane] >> by)
    }

    #[inline(always)]
    fn count_ones(self, a: [u64; W]) -> [u64; W] {
        from_fn(|lane| a[lane].count_ones().into())
    }

    #[inline(always)]
    fn sum(self, a: [u64; W]) -> u64 {
        a.iter().sum()
    }

    #[inline(always)]
    fn keep_where_zero(self, test: [u64; W], values: [u64; W], to: &mut [u64]) -> usize {
        let to = &mut to[..W];
        let mut kept = 0;
        for lane in 0..W {
            to[kept] = values[lane];
            kept += usize::from(test[lane] == 0);
        }
        kept
    }

    #[inline(always)]
    fn splat32(self, word: u32) -> [u32; N] {
        [word; N]
    }

    #[inline(always)]
    fn load32(self, from: &[u32]) -> [u32; N] {
        *from.first_chunk().expect("a whole vector")
    }

    #[inline(always)]
    fn store32(self, a: [u32; N], to: &mut [u32]) {
        to[..N].copy_from_slice(&a);
    }

    #[inline(always)]
    fn shl32(self, a: [u32; N], by: u32) -> [u32; N] {
        from_fn(|lane| a[lane] << by)
    }

    #[inline(always)]
    fn shr32(self, a: [u32; N], by: u32) -> [u32; N] {
        from_fn(|lane| a[lane] >> by)
    }

    #[inline(always)]
    fn bit_index32(self, a: [u32; N]) -> [u32; N] {
        // A float's exponent, since every processor converts whole vectors to floats.
        from_fn(|lane| (((a[lane] as i32 as f32).to_bits() >> 23) + 1) & 31)
    }

    #[inline(always)]
    fn select32(self, a: [u32; N]) -> ([usize; N], usize) {
        let (mut places, mut kept) = ([0; N], 0);
        for lane in 0..N {
            places[lane] = kept;
            kept += usize::from(a[lane] != 0);
        }
        (places, kept)
    }

    #[inline(always)]
    fn select_zero32(self, a: [u32; N]) -> ([usize; N], usize) {
        self.select32(from_fn(|lane| u32::from(a[lane] == 0)))
    }

    #[inline(always)]
    fn compress32(self, places: [usize; N], values: [u32; N], to: &mut [u32]) {
        let to = &mut to[..N];
        for lane in 0..N {
            to[places[lane]] = values[lane];
        }
    }
}

#[inline(always)]
fn byte_by_byte(a: [u32; 8], b: [u32; 8], operation: impl Fn(u8, u8) -> u8) -> [u32; 8] {
    let (mut a, b): ([u8; 32], [u8; 32]) = (cast(a), cast(b));
    a.iter_mut().zip(b).for_each(|(a, b)| *a = operation(*a, b));
    cast(a)
}

impl EightLanes for Portable<4, 8> {
    #[inline(always)]
    fn signs32(self, a: [u32; 8]) -> u8 {
        (0..8).map(|lane| (a[lane] >> 31) << lane).sum::<u32>() as u8
    }

    #[inline(always)]
    fn count_nibbles(self, a: [u32; 8]) -> [[u32; 8]; 2] {
        let pairs: [u32; 8] = from_fn(|lane| a[lane] - (a[lane] >> 1 & 0x5555_5555));
        let nibbles: [u32; 8] =
            from_fn(|lane| (pairs[lane] & 0x3333_3333) + (pairs[lane] >> 2 & 0x3333_3333));
        [from_fn(|lane| nibbles[lane] & 0x0F0F_0F0F), from_fn(|lane| nibbles[lane] >> 4 & 0x0F0F_0F0F)]
    }

    #[inline(always)]
    fn saturating_add8(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        byte_by_byte(a, b, u8::saturating_add)
    }

    #[inline(always)]
    fn wrapping_add8(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        byte_by_byte(a, b, u8::wrapping_add)
    }

    #[inline(always)]
    fn max8(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        byte_by_byte(a, b, u8::max)
    }

    #[inline(always)]
    fn equal8(self, a: [u32; 8], b: [u32; 8]) -> u32 {
        if a == b {
            return u32::MAX;
        }
        let (a, b): ([u8; 32], [u8; 32]) = (cast(a), cast(b));
        (0..32).map(|byte| u32::from(a[byte] == b[byte]) << byte).sum()
    }

    #[inline(always)]
    fn multiply8(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        let product = |lane: usize, shift: u32| (a[lane] >> shift & 255) * (b[lane] >> shift & 255);
        from_fn(|lane| product(lane, 0) + product(lane, 8) + product(lane, 16) + product(lane, 24))
    }

    #[inline(always)]
    fn load_halves(self, low: &[u8; 16], high: &[u8; 16]) -> [u32; 8] {
        cast([*low, *high])
    }

    #[inline(always)]
    fn transpose_halves(self, lines: [[u32; 8]; 16]) -> [[u32; 8]; 16] {
        // Four perfect shuffles swap the four bits of a byte's line with those of its place. Compilers know them.
        let mut lines: [[[u8; 16]; 2]; 16] = cast(lines);
        for _ in 0..4 {
            let before = lines;
            for (i, half) in (0..8).flat_map(|i| [(i, 0), (i, 1)]) {
                let mut shuffled = [0; 32];
                for (at, pair) in shuffled.as_chunks_mut().0.iter_mut().enumerate() {
                    *pair = [before[i][half][at], before[i + 8][half][at]];
                }
                [lines[2 * i][half], lines[2 * i + 1][half]] = cast(shuffled);
            }
        }
        cast(lines)
    }
}
