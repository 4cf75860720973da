//! The objective in its user's terms: decimals, ranked goals and the costs of soft rules. The model has one integer.

use csp_core::{Atom, IntVar, Solution};

/// An exact fraction. It is shown as a decimal, to at most 18 places.
///
/// ```
/// use csp_problem::Fraction;
///
/// assert_eq!(Fraction::parse("-12.50").unwrap().to_string(), "-12.5");
/// assert_eq!(Fraction::parse("2e-3"), Fraction::new(1, 500));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    numerator: i64,
    denominator: i64,
}

impl Fraction {
    /// In lowest terms; `None` if those don't fit 64 bits, or `denominator` is 0.
    pub fn new(numerator: i128, denominator: i128) -> Option<Self> {
        let divisor = num_integer::gcd(numerator, denominator) * denominator.signum();
        Some(Self {
            numerator: numerator.checked_div(divisor)?.try_into().ok()?,
            denominator: (denominator / divisor).try_into().ok()?,
        })
    }

    /// Reads a number such as `-7.25` or `1.5e3`, exactly.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, places) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(places.len().try_into().ok()?)?;
        let digits: i128 =
            format!("{whole}{places}").parse().ok().filter(|_| places.bytes().all(|c| c.is_ascii_digit()))?;
        let power = 10i128.checked_pow(exponent.unsigned_abs())?;
        if digits.unsigned_abs() > 1 << 120 {
            None
        } else if exponent < 0 {
            Self::new(digits, power)
        } else {
            Self::new(digits.checked_mul(power)?, 1)
        }
    }

    /// The nearest floating-point number, or one next to that.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// The numerator, and the denominator, which is positive.
    pub fn parts(self) -> (i64, i64) {
        (self.numerator, self.denominator)
    }
}

impl From<i64> for Fraction {
    fn from(numerator: i64) -> Self {
        Self { numerator, denominator: 1 }
    }
}

impl std::fmt::Display for Fraction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (size, denominator) = (u128::from(self.numerator.unsigned_abs()), self.denominator as u128);
        let places = format!(".{:018}", size % denominator * 10u128.pow(18) / denominator);
        let sign = if self.numerator < 0 { "-" } else { "" };
        write!(f, "{sign}{}{}", size / denominator, places.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// One of the ranked goals. The model's objective is the sum of `weight * (value - base)` over them all, where one step
/// of a goal outweighs all the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank {
    /// What one step is worth.
    pub weight: i64,
    /// Its least value; for a goal that is alone, 0.
    pub base: i64,
    /// How many steps make one of the user's units.
    pub denominator: i64,
}

impl Default for Rank {
    /// The objective as it is.
    fn default() -> Self {
        Self { weight: 1, base: 0, denominator: 1 }
    }
}

impl Rank {
    /// The value of this goal, where the model's objective, less the earlier goals, is `value`.
    pub fn show(self, value: i64) -> Fraction {
        let steps = value.div_euclid(self.weight).saturating_add(self.base);
        Fraction::new(steps.into(), self.denominator.into()).unwrap_or(steps.into())
    }

    /// The value of each of `ranks`, where the model's objective is `value`.
    pub fn show_all(ranks: &[Self], mut value: i64) -> Vec<Fraction> {
        let goal = |rank: &Self| {
            let later = value.rem_euclid(rank.weight);
            rank.show(std::mem::replace(&mut value, later))
        };
        ranks.iter().map(goal).collect()
    }
}

/// A rule that may be broken, at a cost.
#[derive(Clone, Debug)]
pub struct SoftRule {
    /// What the user calls it.
    pub name: String,
    /// That it is broken.
    pub is_broken: Atom,
    /// The numerator and the denominator of what that costs.
    pub cost: (IntVar, i64),
}

impl SoftRule {
    /// What it costs in `solution`, if it is broken there.
    pub fn cost_in(&self, solution: &Solution) -> Option<Fraction> {
        Fraction::new(solution.value(self.cost.0).into(), self.cost.1.into())
            .filter(|_| solution.holds(self.is_broken))
    }
}
