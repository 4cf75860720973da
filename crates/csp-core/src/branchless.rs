//! Whether a domain is saved already, or a propagator queued already, is close to random, and a branch on it is
//! mispredicted often enough to cost more than the work that it skips.

/// Pushes `item` if `is_wanted`, without a branch.
#[inline(always)]
pub(crate) fn push_if<T: Copy>(list: &mut Vec<T>, item: T, is_wanted: bool) {
    list.push(item);
    list.truncate(list.len() - usize::from(!is_wanted));
}

/// The positions of the set bits, lowest first, as in a word from [`Domains::bits`](crate::Domains::bits).
///
/// ```
/// assert!(csp_core::ones(0b1010).eq([1, 3]));
/// ```
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A bit for each of at most 64 `items` that passes `test`.
#[inline(always)]
pub(crate) fn passing<T>(items: &[T], test: impl Fn(&T) -> bool) -> u64 {
    items.iter().rev().fold(0, |passed, item| passed << 1 | u64::from(test(item)))
}
