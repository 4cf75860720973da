//! The statistics of a report.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

const RESAMPLES: usize = 2000;
/// With more pairs than this, the signed-rank test uses the normal approximation.
const MOST_EXACT: usize = 50;
/// Differences this close are tied. The logarithms of equal ratios, such as 42/21 and 10/5, differ by rounding.
const ROUNDING: f64 = 1e-12;

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The value that a `share` of `values` lie below, interpolated linearly. NaN if there are none.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let (values, place) = (sorted(values.iter().copied()), share * values.len().saturating_sub(1) as f64);
    let at = |place: f64| values.get(place as usize).copied().unwrap_or(f64::NAN);
    at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
}

/// The geometric mean of positive `values`.
pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// The 95% percentile-bootstrap interval of the geometric mean of all values. The values of a group are not
/// independent, so they are drawn together. The same groups give the same interval.
pub fn geometric_interval(groups: &[Vec<f64>]) -> (f64, f64) {
    let summed = |group: &Vec<f64>| (group.iter().map(|value| value.ln()).sum::<f64>(), group.len() as f64);
    let (sums, mut random) = (groups.iter().map(summed).collect::<Vec<_>>(), Pcg64Mcg::seed_from_u64(0));
    let resample = |_| {
        let drawn = sums.iter().map(|_| sums[random.random_range(0..sums.len() as u32) as usize]);
        let (logs, count) = drawn.fold((0.0, 0.0), |total, group| (total.0 + group.0, total.1 + group.1));
        (logs / count).exp()
    };
    let means: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    (quantile(&means, 0.025), quantile(&means, 0.975))
}

/// Twice the rank of each difference that is not 0, by its size; and the sum of those for the positive ones.
fn signed_ranks(differences: &[f64]) -> (Vec<usize>, usize) {
    let mut differences: Vec<f64> =
        differences.iter().copied().filter(|difference| difference.abs() > ROUNDING).collect();
    differences.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    // Twice a shared rank is a whole number.
    let mut ranks = Vec::new();
    for tied in differences.chunk_by(|a, b| b.abs() - a.abs() <= ROUNDING) {
        ranks.resize(ranks.len() + tied.len(), 2 * ranks.len() + tied.len() + 1);
    }
    let positive = ranks.iter().zip(&differences).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0).sum();
    (ranks, positive)
}

/// Whether the signed-rank test leans towards the positive differences.
pub(crate) fn leans_positive(differences: &[f64]) -> bool {
    let (ranks, positive) = signed_ranks(differences);
    2 * positive > ranks.iter().sum()
}

/// The two-sided p-value of Wilcoxon's signed-rank test, given the difference within each pair. Zeros are dropped,
/// and ties share a rank. It is exact up to 50 pairs.
pub fn signed_rank_test(differences: &[f64]) -> f64 {
    let (ranks, positive) = signed_ranks(differences);
    let total: usize = ranks.iter().sum();
    let lesser = positive.min(total - positive);
    if ranks.len() > MOST_EXACT {
        let variance = ranks.iter().map(|&rank| (rank as f64).powi(2)).sum::<f64>() / 4.0;
        return libm::erfc((total as f64 / 2.0 - lesser as f64) / (2.0 * variance).sqrt());
    }
    let mut ways = vec![0.0; lesser + 1];
    ways[0] = 1.0;
    for &rank in &ranks {
        (rank..=lesser).rev().for_each(|sum| ways[sum] += ways[sum - rank]);
    }
    (2.0 * ways.iter().sum::<f64>() / 2f64.powi(ranks.len() as i32)).min(1.0)
}

/// Holm's correction of `p_values` for a `family` of so many tests, of which any others are taken to have failed.
pub fn holm(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut greatest) = (vec![0.0; order.len()], 0f64);
    for (place, &test) in order.iter().enumerate() {
        greatest = greatest.max(p_values[test] * (family.max(order.len()) - place) as f64);
        corrected[test] = greatest.min(1.0);
    }
    corrected
}
