//! Words as small sets.

/// The positions of the set bits, lowest first.
pub(crate) fn ones(word: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    csp_core::ones(word.into())
}

/// The lowest `count` bits, for `count` up to 64.
pub(crate) fn low_bits(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}
