//! Puts parts with the same columns into *quartets*: fours that have long diagonals in common.
//!
//! The halves of a quartet's parts all go to one line of the table, so they can be counted together.

use super::parts::{KEY_BITS, LONGEST_FIRST};
use super::vector::LANES;
use crate::bits::low_bits;
use crate::simd::EightLanes;

pub(super) const QUARTET: usize = 4;
/// The most parts that are sorted into quartets together: a set of them is one word.
pub(super) const MOST: usize = 64;

/// Passes each quartet to `found`, as a set of places in `keys`. The last may be short.
pub(super) fn for_each<L: EightLanes>(l: L, keys: &[u32], mut found: impl FnMut(u64)) {
    let mut padded = [0; MOST];
    padded[..keys.len()].copy_from_slice(keys);
    l.enable(
        #[inline(always)]
        || {
            let mut holders = [0; KEY_BITS];
            for (first, keys) in (0..keys.len()).step_by(LANES).zip(padded.as_chunks::<LANES>().0) {
                for (holders, diagonal) in holders.iter_mut().zip(LONGEST_FIRST) {
                    *holders |=
                        u64::from(l.signs32(l.shl32(l.load32(keys), 31 - u32::from(diagonal)))) << first;
                }
            }
            let mut left = low_bits(keys.len());
            while left != 0 {
                // Narrow down to the holders of each diagonal in turn, if that leaves enough.
                let chosen = holders.iter().fold(left, |chosen, holders| {
                    let is_enough = (chosen & holders).count_ones() as usize >= QUARTET;
                    std::hint::select_unpredictable(is_enough, chosen & holders, chosen)
                });
                let others = (0..QUARTET).fold(chosen, |others, _| others & others.wrapping_sub(1));
                found(chosen ^ others);
                left ^= chosen ^ others;
            }
        },
    );
}
