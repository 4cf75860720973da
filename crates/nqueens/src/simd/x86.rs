//! Lanes for AVX2 and AVX-512.
//!
//! Safety: [`Avx2`] and [`Avx512`] are made only by their `detect`, so a method that has `self` may use
//! their instructions. Every load and store goes through a slice cut to the vector's width.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{EightLanes, Lanes};

macro_rules! methods {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) $(-> $result)? {
            // SAFETY: see the module's invariant.
            unsafe { $body }
        }
    )*};
}

#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        found.then_some(Self(()))
    }
}

#[repr(align(32))]
struct Permutations<const MASKS: usize>([[u32; 8]; MASKS]);

/// For each mask of lanes, the permutation of 32-bit words that packs those lanes; AVX2 has no compress.
const fn packings<const MASKS: usize>(inverted: bool) -> Permutations<MASKS> {
    let words_per_lane = 8 / MASKS.ilog2();
    let mut table = [[0; 8]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let (mut word, mut kept) = (0, 0);
        while word < 8 {
            if (mask >> (word / words_per_lane) & 1 == 1) != inverted {
                table[mask][kept] = word;
                kept += 1;
            }
            word += 1;
        }
        mask += 1;
    }
    Permutations(table)
}

static PACK_SET_64: Permutations<16> = packings(false);
static PACK_SET_32: Permutations<256> = packings(false);
static PACK_CLEAR_32: Permutations<256> = packings(true);
static NIBBLE_ONES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

/// As the intrinsic, which the optimiser moves onto both operands of a preceding OR: twice the slowest instruction.
#[target_feature(enable = "avx2")]
#[inline]
fn permute(values: __m256i, order: __m256i) -> __m256i {
    let permuted;
    // SAFETY: one AVX2 instruction, on registers.
    unsafe {
        std::arch::asm!(
            "vpermd {}, {}, {}",
            lateout(ymm_reg) permuted,
            in(ymm_reg) order,
            in(ymm_reg) values,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    permuted
}

impl Lanes for Avx2 {
    type Wide = __m256i;
    type Narrow = __m256i;
    type Selection = __m256i;
    const WIDE: usize = 4;
    const NARROW: usize = 8;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `detect` found these features.
        unsafe { enabled(kernel) }
    }

    methods! {
        fn splat(word: u64) -> __m256i { _mm256_set1_epi64x(word as i64) }
        fn load(from: &[u64]) -> __m256i { _mm256_loadu_si256(from[..4].as_ptr().cast()) }
        fn store(a: __m256i, to: &mut [u64]) { _mm256_storeu_si256(to[..4].as_mut_ptr().cast(), a) }
        fn and(a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn and_not(a: __m256i, b: __m256i) -> __m256i { _mm256_andnot_si256(b, a) }
        fn or(a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn xor(a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        fn add(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi64(a, b) }
        fn shl(a: __m256i, by: u32) -> __m256i { _mm256_sllv_epi64(a, _mm256_set1_epi64x(by.into())) }
        fn shr(a: __m256i, by: u32) -> __m256i { _mm256_srlv_epi64(a, _mm256_set1_epi64x(by.into())) }
        fn count_ones(a: __m256i) -> __m256i {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(NIBBLE_ONES.as_ptr().cast()));
            let nibble = _mm256_set1_epi8(15);
            let low = _mm256_shuffle_epi8(table, _mm256_and_si256(a, nibble));
            let high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(a, 4), nibble));
            _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256())
        }
        fn sum(a: __m256i) -> u64 { std::mem::transmute::<__m256i, [u64; 4]>(a).iter().sum() }
        fn keep_where_zero(test: __m256i, values: __m256i, to: &mut [u64]) -> usize {
            let zero = _mm256_cmpeq_epi64(test, _mm256_setzero_si256());
            let mask = _mm256_movemask_pd(_mm256_castsi256_pd(zero)) as usize;
            let packing = _mm256_loadu_si256(PACK_SET_64.0[mask].as_ptr().cast());
            _mm256_storeu_si256(to[..4].as_mut_ptr().cast(), permute(values, packing));
            mask.count_ones() as usize
        }

        fn splat32(word: u32) -> __m256i { _mm256_set1_epi32(word as i32) }
        fn load32(from: &[u32]) -> __m256i { _mm256_loadu_si256(from[..8].as_ptr().cast()) }
        fn store32(a: __m256i, to: &mut [u32]) { _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), a) }
        fn add32(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi32(a, b) }
        fn and32(a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn and_not32(a: __m256i, b: __m256i) -> __m256i { _mm256_andnot_si256(b, a) }
        fn or32(a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn sub32(a: __m256i, b: __m256i) -> __m256i { _mm256_sub_epi32(a, b) }
        fn min32(a: __m256i, b: __m256i) -> __m256i { _mm256_min_epu32(a, b) }
        fn shl32(a: __m256i, by: u32) -> __m256i { _mm256_sllv_epi32(a, _mm256_set1_epi32(by as i32)) }
        fn shr32(a: __m256i, by: u32) -> __m256i { _mm256_srlv_epi32(a, _mm256_set1_epi32(by as i32)) }
        fn where_zero32(test: __m256i, a: __m256i) -> __m256i {
            _mm256_and_si256(_mm256_cmpeq_epi32(test, _mm256_setzero_si256()), a)
        }
        fn bit_index32(a: __m256i) -> __m256i {
            let exponent = _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(a)), 23);
            _mm256_and_si256(_mm256_add_epi32(exponent, _mm256_set1_epi32(1)), _mm256_set1_epi32(31))
        }
        fn select32(a: __m256i) -> (__m256i, usize) {
            let zero = _mm256_cmpeq_epi32(a, _mm256_setzero_si256());
            let mask = _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as usize;
            (_mm256_loadu_si256(PACK_CLEAR_32.0[mask].as_ptr().cast()), 8 - mask.count_ones() as usize)
        }
        fn select_zero32(a: __m256i) -> (__m256i, usize) {
            let zero = _mm256_cmpeq_epi32(a, _mm256_setzero_si256());
            let mask = _mm256_movemask_ps(_mm256_castsi256_ps(zero)) as usize;
            (_mm256_loadu_si256(PACK_SET_32.0[mask].as_ptr().cast()), mask.count_ones() as usize)
        }
        fn compress32(packing: __m256i, values: __m256i, to: &mut [u32]) {
            _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), permute(values, packing));
        }
    }
}

impl EightLanes for Avx2 {
    methods! {
        fn signs32(a: __m256i) -> u8 { _mm256_movemask_ps(_mm256_castsi256_ps(a)) as u8 }
        fn count_nibbles(a: __m256i) -> [__m256i; 2] {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(NIBBLE_ONES.as_ptr().cast()));
            let nibble = _mm256_set1_epi8(15);
            let low = _mm256_shuffle_epi8(table, _mm256_and_si256(a, nibble));
            [low, _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(a, 4), nibble))]
        }
        fn saturating_add8(a: __m256i, b: __m256i) -> __m256i { _mm256_adds_epu8(a, b) }
        fn wrapping_add8(a: __m256i, b: __m256i) -> __m256i { _mm256_add_epi8(a, b) }
        fn max8(a: __m256i, b: __m256i) -> __m256i { _mm256_max_epu8(a, b) }
        fn equal8(a: __m256i, b: __m256i) -> u32 { _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)) as u32 }
        fn multiply8(a: __m256i, b: __m256i) -> __m256i {
            let low = _mm256_set1_epi16(255);
            let even = _mm256_madd_epi16(_mm256_and_si256(a, low), _mm256_and_si256(b, low));
            _mm256_add_epi32(even, _mm256_madd_epi16(_mm256_srli_epi16(a, 8), _mm256_srli_epi16(b, 8)))
        }
        fn load_halves(low: &[u8; 16], high: &[u8; 16]) -> __m256i {
            _mm256_loadu2_m128i(high.as_ptr().cast(), low.as_ptr().cast())
        }
        fn transpose_halves(lines: [__m256i; 16]) -> [__m256i; 16] {
            // Four perfect shuffles swap the four bits of a byte's line with those of its place.
            let mut lines = lines;
            for _ in 0..4 {
                let before = lines;
                for i in 0..8 {
                    lines[2 * i] = _mm256_unpacklo_epi8(before[i], before[i + 8]);
                    lines[2 * i + 1] = _mm256_unpackhi_epi8(before[i], before[i + 8]);
                }
            }
            lines
        }
    }
}

/// Skylake and Cascade Lake servers have AVX-512 without `POPCOUNT`.
#[derive(Clone, Copy)]
pub(super) struct Avx512<const POPCOUNT: bool>(());

impl<const POPCOUNT: bool> Avx512<POPCOUNT> {
    pub(super) fn detect() -> Option<Self> {
        let found = Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && (!POPCOUNT || is_x86_feature_detected!("avx512vpopcntdq"));
        found.then_some(Self(()))
    }
}

impl<const POPCOUNT: bool> Lanes for Avx512<POPCOUNT> {
    type Wide = __m512i;
    type Narrow = __m512i;
    type Selection = __mmask16;
    const WIDE: usize = 8;
    const NARROW: usize = 16;
    const HAS_POPCOUNT: bool = POPCOUNT;

    #[inline(always)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn without_popcount<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        #[target_feature(enable = "avx512f,avx512bw,avx512vpopcntdq,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn with_popcount<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `detect` found these features.
        unsafe { if POPCOUNT { with_popcount(kernel) } else { without_popcount(kernel) } }
    }

    // Compressing goes through a register: straight to memory it is very slow on Zen 4.
    methods! {
        fn splat(word: u64) -> __m512i { _mm512_set1_epi64(word as i64) }
        fn load(from: &[u64]) -> __m512i { _mm512_loadu_si512(from[..8].as_ptr().cast()) }
        fn store(a: __m512i, to: &mut [u64]) { _mm512_storeu_si512(to[..8].as_mut_ptr().cast(), a) }
        fn and(a: __m512i, b: __m512i) -> __m512i { _mm512_and_si512(a, b) }
        fn and_not(a: __m512i, b: __m512i) -> __m512i { _mm512_andnot_si512(b, a) }
        fn or(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn xor(a: __m512i, b: __m512i) -> __m512i { _mm512_xor_si512(a, b) }
        fn add(a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi64(a, b) }
        fn shl(a: __m512i, by: u32) -> __m512i { _mm512_sllv_epi64(a, _mm512_set1_epi64(by.into())) }
        fn shr(a: __m512i, by: u32) -> __m512i { _mm512_srlv_epi64(a, _mm512_set1_epi64(by.into())) }
        fn count_ones(a: __m512i) -> __m512i {
            if POPCOUNT {
                return _mm512_popcnt_epi64(a);
            }
            let table = _mm512_broadcast_i32x4(_mm_loadu_si128(NIBBLE_ONES.as_ptr().cast()));
            let nibble = _mm512_set1_epi8(15);
            let low = _mm512_shuffle_epi8(table, _mm512_and_si512(a, nibble));
            let high = _mm512_shuffle_epi8(table, _mm512_and_si512(_mm512_srli_epi16(a, 4), nibble));
            _mm512_sad_epu8(_mm512_add_epi8(low, high), _mm512_setzero_si512())
        }
        fn sum(a: __m512i) -> u64 { _mm512_reduce_add_epi64(a) as u64 }
        fn keep_where_zero(test: __m512i, values: __m512i, to: &mut [u64]) -> usize {
            let mask = _mm512_testn_epi64_mask(test, test);
            _mm512_storeu_si512(to[..8].as_mut_ptr().cast(), _mm512_maskz_compress_epi64(mask, values));
            mask.count_ones() as usize
        }

        fn splat32(word: u32) -> __m512i { _mm512_set1_epi32(word as i32) }
        fn load32(from: &[u32]) -> __m512i { _mm512_loadu_si512(from[..16].as_ptr().cast()) }
        fn store32(a: __m512i, to: &mut [u32]) { _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), a) }
        fn add32(a: __m512i, b: __m512i) -> __m512i { _mm512_add_epi32(a, b) }
        fn and32(a: __m512i, b: __m512i) -> __m512i { _mm512_and_si512(a, b) }
        fn and_not32(a: __m512i, b: __m512i) -> __m512i { _mm512_andnot_si512(b, a) }
        fn or32(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn sub32(a: __m512i, b: __m512i) -> __m512i { _mm512_sub_epi32(a, b) }
        fn min32(a: __m512i, b: __m512i) -> __m512i { _mm512_min_epu32(a, b) }
        fn shl32(a: __m512i, by: u32) -> __m512i { _mm512_sllv_epi32(a, _mm512_set1_epi32(by as i32)) }
        fn shr32(a: __m512i, by: u32) -> __m512i { _mm512_srlv_epi32(a, _mm512_set1_epi32(by as i32)) }
        fn where_zero32(test: __m512i, a: __m512i) -> __m512i {
            _mm512_maskz_mov_epi32(_mm512_testn_epi32_mask(test, test), a)
        }
        fn bit_index32(a: __m512i) -> __m512i {
            let exponent = _mm512_srli_epi32(_mm512_castps_si512(_mm512_cvtepi32_ps(a)), 23);
            _mm512_and_si512(_mm512_add_epi32(exponent, _mm512_set1_epi32(1)), _mm512_set1_epi32(31))
        }
        fn select32(a: __m512i) -> (__mmask16, usize) {
            let mask = _mm512_test_epi32_mask(a, a);
            (mask, mask.count_ones() as usize)
        }
        fn select_zero32(a: __m512i) -> (__mmask16, usize) {
            let mask = _mm512_testn_epi32_mask(a, a);
            (mask, mask.count_ones() as usize)
        }
        fn compress32(mask: __mmask16, values: __m512i, to: &mut [u32]) {
            _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), _mm512_maskz_compress_epi32(mask, values));
        }
    }
}
