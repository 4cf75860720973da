//! Lists of units as people and scripts write them: `3`, or `0-9,12`.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::MOST_UNITS;

#[derive(Clone)]
pub(crate) struct Numbers(Vec<RangeInclusive<usize>>);

impl Numbers {
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().cloned().flatten()
    }
}

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok().filter(|&number| number < MOST_UNITS);
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())
        };
        let ranges = text.split(',').map(range).collect::<Option<_>>();
        ranges.map(Self).ok_or_else(|| "write a unit's number, or a list such as 0-9,12".to_owned())
    }
}

/// Ascending numbers, with each run of them as a range.
pub(crate) fn list(units: &[usize]) -> Vec<String> {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    units.chunk_by(|a, b| a + 1 == *b).map(range).collect()
}
