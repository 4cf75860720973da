//! Constant sets of integers, as sorted ranges.

use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;

/// A set of integers: a variable's first domain, or the right side of a membership.
///
/// ```
/// # use csp_core::ValueSet;
/// let set = ValueSet::from([5, 1, 2]);
/// assert_eq!(set.ranges().collect::<Vec<_>>(), [1..=2, 5..=5]);
/// assert_eq!(set.intersection(&(0..5).into()), vec![1, 2].into());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ValueSet {
    /// Sorted, with a gap between any two.
    ranges: SmallVec<[(i64, i64); 1]>,
}

impl ValueSet {
    /// The union of `ranges`.
    pub fn from_ranges(ranges: impl IntoIterator<Item = RangeInclusive<i64>>) -> Self {
        let mut ranges: SmallVec<[(i64, i64); 1]> =
            ranges.into_iter().filter(|range| !range.is_empty()).map(RangeInclusive::into_inner).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self { ranges }
    }

    /// The maximal ranges, in increasing order.
    pub fn ranges(&self) -> impl DoubleEndedIterator<Item = RangeInclusive<i64>> + Clone + '_ {
        self.ranges.iter().map(|&(low, high)| low..=high)
    }

    /// The missing ranges between the least and the greatest value.
    pub fn gaps(&self) -> impl Iterator<Item = RangeInclusive<i64>> + '_ {
        self.ranges.windows(2).map(|pair| pair[0].1 + 1..=pair[1].0 - 1)
    }

    /// The values, in increasing order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = i64> + '_ {
        self.ranges().flatten()
    }

    /// The least and the greatest value, unless the set is empty.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        Some((self.ranges.first()?.0, self.ranges.last()?.1))
    }

    /// The number of values.
    pub fn len(&self) -> u128 {
        self.ranges.iter().map(|&(low, high)| u128::from(high.abs_diff(low)) + 1).sum()
    }

    /// Whether the set has no value.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Whether `value` is in the set.
    pub fn contains(&self, value: i64) -> bool {
        self.range_from(value).is_some_and(|range| *range.start() <= value)
    }

    /// The first maximal range that ends at or after `value`.
    pub fn range_from(&self, value: i64) -> Option<RangeInclusive<i64>> {
        self.ranges.get(self.ranges.partition_point(|range| range.1 < value)).map(|&(low, high)| low..=high)
    }

    /// Every `i64` that is not in the set.
    #[must_use]
    pub fn complement(&self) -> Self {
        let Some((least, greatest)) = self.bounds() else { return (i64::MIN..=i64::MAX).into() };
        let below = least.checked_sub(1).map(|end| i64::MIN..=end);
        let above = greatest.checked_add(1).map(|start| start..=i64::MAX);
        Self::from_ranges(self.gaps().chain(below).chain(above))
    }

    /// The values that are in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self::from_ranges(self.ranges.iter().flat_map(|&(low, high)| {
            let overlapping = &other.ranges[other.ranges.partition_point(|range| range.1 < low)..];
            overlapping
                .iter()
                .take_while(move |range| range.0 <= high)
                .map(move |r| r.0.max(low)..=r.1.min(high))
        }))
    }

    /// `sign * value + offset` for each value, where `sign` is 1 or -1. Results past 64 bits are dropped.
    #[must_use]
    pub fn transformed(&self, sign: i64, offset: i64) -> Self {
        let map = |value: i64| i128::from(sign.signum()) * i128::from(value) + i128::from(offset);
        Self::from_ranges(self.ranges.iter().filter_map(|&(low, high)| {
            let (low, high) = (map(low).min(map(high)), map(low).max(map(high)));
            Some(
                i64::try_from(low.max(i64::MIN.into())).ok()?
                    ..=i64::try_from(high.min(i64::MAX.into())).ok()?,
            )
        }))
    }
}

impl From<RangeInclusive<i64>> for ValueSet {
    fn from(range: RangeInclusive<i64>) -> Self {
        Self::from_ranges([range])
    }
}

impl From<Range<i64>> for ValueSet {
    fn from(range: Range<i64>) -> Self {
        Self::from_ranges(range.end.checked_sub(1).map(|last| range.start..=last))
    }
}

impl From<Vec<i64>> for ValueSet {
    fn from(values: Vec<i64>) -> Self {
        values.into_iter().collect()
    }
}

impl FromIterator<i64> for ValueSet {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self::from_ranges(values.into_iter().map(|value| value..=value))
    }
}

impl<const N: usize> From<[i64; N]> for ValueSet {
    fn from(values: [i64; N]) -> Self {
        values.into_iter().collect()
    }
}

impl From<&[i64]> for ValueSet {
    fn from(values: &[i64]) -> Self {
        values.iter().copied().collect()
    }
}
