//! The declared bounds of floats, as bounds of integers.

use std::ops::RangeInclusive;

use csp_problem::Fraction;

/// A bound of more digits than 12 was derived by MiniZinc, which rounded on the way: it may give 1e-17 for 0. Such a
/// bound is widened by this share of a step, and this share of itself.
const SLACK: (f64, f64) = (1e-6, 1e-14);

/// The greatest whole number `k` for which `k / scale` is at most `bound`.
fn most_steps(bound: f64, scale: i64) -> i64 {
    let short = format!("{bound:.11e}");
    let steps = match Fraction::parse(&short).filter(|_| short.parse() == Ok(bound)).map(Fraction::parts) {
        Some((above, below)) => (i128::from(above) * i128::from(scale)).div_euclid(below.into()),
        None => {
            let steps = (bound * scale as f64).clamp(f64::MIN, f64::MAX);
            (steps + SLACK.0 + steps.abs() * SLACK.1).floor() as i128
        }
    };
    steps.clamp((-i64::MAX).into(), i64::MAX.into()) as i64
}

/// The whole numbers `k` for which `k / scale` lies in `range`.
pub(super) fn steps_within(range: &RangeInclusive<f64>, scale: i64) -> RangeInclusive<i64> {
    -most_steps(-range.start(), scale)..=most_steps(*range.end(), scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_bound_loses_no_value() {
        assert_eq!(steps_within(&(2.775557561562891e-17..=16.099999999999994), 10), 0..=161);
        assert_eq!(steps_within(&(-0.25..=0.9999999), 10), -2..=9);
        assert_eq!(steps_within(&(f64::NEG_INFINITY..=1e300), 10), -i64::MAX..=i64::MAX);
    }
}
