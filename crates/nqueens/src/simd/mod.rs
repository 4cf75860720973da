//! Instruction sets, and the lane operations that the kernels are written over.
//!
//! A kernel is generic over [`Lanes`] and is compiled once for each instruction set.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

pub(crate) use portable::Portable;

/// An instruction set for the counter and for vector search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Plain Rust, for any processor.
    Scalar,
    /// 256-bit vectors.
    Avx2,
    /// 512-bit vectors, counting bits by table look-up.
    Avx512,
    /// 512-bit vectors with a vector population count.
    Avx512Popcnt,
}

impl Simd {
    /// Every instruction set, slowest first, whether or not this processor has it.
    pub const ALL: &[Simd] = &[Simd::Scalar, Simd::Avx2, Simd::Avx512, Simd::Avx512Popcnt];

    /// The instruction sets of this processor, slowest first.
    pub fn available() -> impl Iterator<Item = Simd> {
        Self::ALL.iter().copied().filter(|simd| simd.is_available())
    }

    /// The fastest instruction set of this processor.
    pub fn best() -> Simd {
        Self::available().last().unwrap_or(Simd::Scalar)
    }

    /// Whether this processor has it.
    pub fn is_available(self) -> bool {
        struct Nothing;
        impl Kernel for Nothing {
            type Output = ();
            fn run<L: Lanes>(self, _: L) {}
        }
        self.try_run(Nothing).is_some()
    }

    /// The name in problem files and results.
    pub fn name(self) -> &'static str {
        match self {
            Simd::Scalar => "scalar",
            Simd::Avx2 => "avx2",
            Simd::Avx512 => "avx512",
            Simd::Avx512Popcnt => "avx512-popcnt",
        }
    }

    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        self.try_run(kernel).expect("the solver accepts only instruction sets that the processor has")
    }

    /// What [`Simd::run_eight`] uses.
    pub(crate) fn with_eight_lanes(self) -> Simd {
        if self == Simd::Scalar { self } else { Simd::Avx2 }
    }

    pub(crate) fn run_eight<K: EightLaneKernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(lanes) = x86::Avx2::detect().filter(|_| self != Simd::Scalar) {
            return kernel.run(lanes);
        }
        kernel.run(Portable::<4, 8>)
    }

    fn try_run<K: Kernel>(self, kernel: K) -> Option<K::Output> {
        match self {
            Simd::Scalar => Some(kernel.run(Portable::<2, 4>)),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2 => x86::Avx2::detect().map(|lanes| kernel.run(lanes)),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512 => x86::Avx512::<false>::detect().map(|lanes| kernel.run(lanes)),
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512Popcnt => x86::Avx512::<true>::detect().map(|lanes| kernel.run(lanes)),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A closure that is generic over the lane type.
pub(crate) trait Kernel {
    type Output;
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Vector operations. A value of the type is proof that the processor has them.
pub(crate) trait Lanes: Copy {
    /// A vector of 64-bit words.
    type Wide: Copy;
    /// A vector of 32-bit words.
    type Narrow: Copy;
    /// A set of the lanes of a `Narrow`, ready for [`Lanes::compress32`].
    type Selection: Copy;
    const WIDE: usize;
    const NARROW: usize;
    /// Whether [`Lanes::count_ones`] is one instruction.
    const HAS_POPCOUNT: bool = false;

    /// Runs `kernel`, which must be `#[inline(always)]` throughout, compiled for this instruction set.
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R;

    fn splat(self, word: u64) -> Self::Wide;
    fn load(self, from: &[u64]) -> Self::Wide;
    fn store(self, a: Self::Wide, to: &mut [u64]);
    fn and(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    /// `a & !b`
    fn and_not(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn or(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn xor(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn add(self, a: Self::Wide, b: Self::Wide) -> Self::Wide;
    fn shl(self, a: Self::Wide, by: u32) -> Self::Wide;
    fn shr(self, a: Self::Wide, by: u32) -> Self::Wide;
    fn count_ones(self, a: Self::Wide) -> Self::Wide;
    fn sum(self, a: Self::Wide) -> u64;
    /// Packs the `values` whose `test` is zero at the start of `to`, and says how many they are.
    /// It may overwrite a whole vector's width.
    fn keep_where_zero(self, test: Self::Wide, values: Self::Wide, to: &mut [u64]) -> usize;

    fn splat32(self, word: u32) -> Self::Narrow;
    fn load32(self, from: &[u32]) -> Self::Narrow;
    fn store32(self, a: Self::Narrow, to: &mut [u32]);
    fn add32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn and32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    /// `a & !b`
    fn and_not32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn or32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn sub32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn min32(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    /// Shifts by less than 32.
    fn shl32(self, a: Self::Narrow, by: u32) -> Self::Narrow;
    fn shr32(self, a: Self::Narrow, by: u32) -> Self::Narrow;
    /// `a` where `test` is zero, and zero elsewhere.
    fn where_zero32(self, test: Self::Narrow, a: Self::Narrow) -> Self::Narrow;
    /// The position of each lane's only set bit. Where none is set, anything below 32.
    fn bit_index32(self, a: Self::Narrow) -> Self::Narrow;
    /// The lanes that are not zero, and their number.
    fn select32(self, a: Self::Narrow) -> (Self::Selection, usize);
    /// The lanes that are zero, and their number.
    fn select_zero32(self, a: Self::Narrow) -> (Self::Selection, usize);
    /// Packs the selected `values` at the start of `to`. It may overwrite a whole vector's width.
    fn compress32(self, selection: Self::Selection, values: Self::Narrow, to: &mut [u32]);
}

/// What the colour counter needs besides. It is written for vectors of eight words.
pub(crate) trait EightLanes: Lanes {
    /// The top bit of each lane.
    fn signs32(self, a: Self::Narrow) -> u8;
    /// In each byte, the number of bits set in its low nibble; and the same for its high nibble.
    fn count_nibbles(self, a: Self::Narrow) -> [Self::Narrow; 2];
    /// Byte by byte, stopping at 255.
    fn saturating_add8(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn wrapping_add8(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn max8(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    /// A bit for each byte that is the same in both.
    fn equal8(self, a: Self::Narrow, b: Self::Narrow) -> u32;
    /// In each lane, the sum of the products of its four bytes.
    fn multiply8(self, a: Self::Narrow, b: Self::Narrow) -> Self::Narrow;
    fn load_halves(self, low: &[u8; 16], high: &[u8; 16]) -> Self::Narrow;
    /// Transposes the low halves as a square of bytes, and the high halves as another.
    fn transpose_halves(self, lines: [Self::Narrow; 16]) -> [Self::Narrow; 16];
}

/// A closure that is generic over [`EightLanes`].
pub(crate) trait EightLaneKernel {
    type Output;
    fn run<L: EightLanes>(self, lanes: L) -> Self::Output;
}

/// Runs a kernel on every instruction set of this processor, and at every width in plain Rust.
#[cfg(test)]
pub(crate) fn on_every_width<K: Kernel + Clone>(kernel: K) -> Vec<K::Output> {
    let mut outputs: Vec<_> = Simd::available().map(|simd| simd.run(kernel.clone())).collect();
    outputs.push(kernel.clone().run(Portable::<8, 16>));
    outputs.push(kernel.run(Portable::<8, 16, true>));
    outputs
}

#[cfg(test)]
mod tests;
