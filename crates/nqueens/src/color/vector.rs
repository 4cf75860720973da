//! Vectors of 256 bits in memory, and how to transpose them.

use crate::simd::{EightLanes, Lanes};

/// The 32-bit words in a vector.
pub(super) const LANES: usize = 8;
pub(super) const BYTES: usize = 4 * LANES;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Vector(pub [u32; LANES]);

impl Vector {
    #[inline(always)]
    pub(super) fn bytes(&self) -> &[u8; BYTES] {
        bytemuck::cast_ref(&self.0)
    }
}

/// Transposes the first or the second `half` of 32 lines of 32 bytes: vector `i` has byte `16 * half + i` of each.
#[inline(always)]
pub(super) fn transpose_bytes<'a, L: EightLanes>(
    l: L,
    line: impl Fn(usize) -> &'a Vector,
    half: usize,
) -> [L::Narrow; 16] {
    let mut vectors = [l.splat32(0); 16];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector =
            l.load_halves(&line(i).bytes().as_chunks().0[half], &line(i + 16).bytes().as_chunks().0[half]);
    }
    l.transpose_halves(vectors)
}

/// In each lane, transposes a square of 32 by 32 bits: it swaps two quarters, then does so within each quarter.
pub(super) fn transpose_bits<L: Lanes>(l: L, words: &mut [Vector; 32]) {
    l.enable(
        #[inline(always)]
        || {
            for (width, low) in
                [(16, 0xFFFF), (8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)]
            {
                let (low, by) = (l.splat32(low), width as u32);
                for square in words.chunks_exact_mut(2 * width) {
                    let (tops, bottoms) = square.split_at_mut(width);
                    for (Vector(top), Vector(bottom)) in tops.iter_mut().zip(bottoms) {
                        let (a, b) = (l.load32(top), l.load32(bottom));
                        l.store32(l.or32(l.and32(a, low), l.shl32(l.and32(b, low), by)), top);
                        l.store32(l.or32(l.and32(l.shr32(a, by), low), l.and_not32(b, low)), bottom);
                    }
                }
            }
        },
    );
}
