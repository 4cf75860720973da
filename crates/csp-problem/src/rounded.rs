//! The exact numbers that floats stand for.
//!
//! After arithmetic in binary, a model's 0.3 may come as 0.30000000000000004, and its 1/3 as 0.3333333333333333. To take
//! those as written would lose the solutions that meet a constraint exactly.

use crate::Fraction;

/// A constant of up to this many digits was not rounded.
const MEANT_DIGITS: usize = 12;
/// How far, as a share of a constant, some steps of binary arithmetic may have moved it.
const ROUNDING: f64 = 1e-14;
/// Every number is that close to some fraction. One whose two parts have a smaller product is no coincidence.
const LARGEST_PRODUCT: f64 = 1e11;

/// The decimal of few digits that differs from `value` only by rounding.
fn short_decimal(value: f64) -> Option<Fraction> {
    let rounded = format!("{value:.*e}", MEANT_DIGITS - 1);
    let is_close = (rounded.parse::<f64>().ok()? - value).abs() <= ROUNDING * value.abs();
    Fraction::parse(&rounded).filter(|_| is_close)
}

/// The first convergent of the continued fraction of `value` that differs from it only by rounding.
fn simple_fraction(value: f64) -> Option<Fraction> {
    let (mut earlier, mut latest, mut rest) = ((0.0, 1.0), (1.0, 0.0), value.abs());
    loop {
        let whole = rest.floor();
        (earlier, latest) = (latest, (whole * latest.0 + earlier.0, whole * latest.1 + earlier.1));
        let (above, below): (f64, f64) = latest;
        if !(0.0..LARGEST_PRODUCT).contains(&(above.max(1.0) * below)) {
            return None;
        } else if (above / below - value.abs()).abs() <= ROUNDING * value.abs() {
            return Fraction::new(above.copysign(value) as i128, below as i128);
        }
        rest = 1.0 / (rest - whole);
    }
}

impl Fraction {
    /// The short decimal or the simple fraction that `value` is a rounding of, or else `value` as it prints. `None` if its
    /// numerator or denominator would not fit 64 bits.
    pub fn from_rounded(value: f64) -> Option<Self> {
        let meant = (value.fract() != 0.0).then(|| short_decimal(value).or_else(|| simple_fraction(value)));
        meant.flatten().or_else(|| Self::parse(&format!("{value:e}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_undone_and_nothing_else() {
        for (value, above, below) in [
            (0.1 + 0.2, 3, 10),
            (-0.3333333333333333, -1, 3),
            (1.1 * 1.19, 1309, 1000),
            (22.0 / 7.0, 22, 7),
            (0.333333, 333_333, 1_000_000),
            (1234567.89, 123_456_789, 100),
            (1234567890123456.0, 1_234_567_890_123_456, 1),
            (-0.0, 0, 1),
            (1.732050807568877, 1_732_050_807_568_877, 1_000_000_000_000_000),
        ] {
            assert_eq!(Fraction::from_rounded(value), Fraction::new(above, below), "{value}");
        }
        assert_eq!([1e300, 1e-300, f64::INFINITY, f64::NAN].map(Fraction::from_rounded), [None; 4]);
    }
}
