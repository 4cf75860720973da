//! Lanes as arrays: the scalar path, and the definition that the other instruction sets must match.

use std::array::from_fn;

use super::Lanes;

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
