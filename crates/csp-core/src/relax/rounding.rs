//! Cuts by mixed-integer rounding (Marchand and Wolsey, 2001), from single rows and, as Gomory's are, from rows of the
//! tableau. Floats choose which rows to combine and what to divide by; the cut itself is worked out in integers.

use super::Lp;
use super::lp::to_integers;
use super::program::{Expression, Row};

/// The most rows of the tableau that one round tries, and the most cuts that it adds.
const MOST_TRIED: usize = 60;
const MOST_CUTS: usize = 30;
/// A cut's coefficients are rounded to this many steps for each unit, which keeps cuts of cuts small.
const STEPS: i128 = 64;
const LARGEST_COEFFICIENT: i64 = 1 << 22;
/// A cut has at most this many terms, and a fifth of the open columns. A denser one slows every pivot.
const LEAST_DENSITY: usize = 100;
/// A cut must put the solution at least this far outside.
const LEAST_VIOLATION: f64 = 1e-3;

/// One term of an inequality, over a distance that is a whole number and at least 0: of a column from one of its
/// bounds, or of a row's sum from its limit.
struct Term {
    coefficient: i128,
    of: Distance,
    value: f64,
    most: Option<i128>,
}

#[derive(Clone, Copy)]
enum Distance {
    /// `sign * (column - bound)`
    Column {
        column: u32,
        sign: i128,
        bound: i64,
    },
    Slack(usize),
}

/// The terms add up to at most `limit`.
struct Base {
    terms: Vec<Term>,
    limit: i128,
}

impl Base {
    /// Measures each column from its nearer bound. `None` if a number overflows.
    fn new(columns: impl Iterator<Item = (u32, i128)>, mut limit: i128, lp: &Lp) -> Option<Self> {
        let mut terms = Vec::new();
        for (column, coefficient) in columns.filter(|term| term.1 != 0) {
            let ((min, max), value) =
                (lp.program.bounds[column as usize], lp.simplex.values()[column as usize]);
            let (sign, bound) = if value - min as f64 <= max as f64 - value { (1, min) } else { (-1, max) };
            limit = limit.checked_sub(coefficient.checked_mul(bound.into())?)?;
            let (of, value) = (Distance::Column { column, sign, bound }, (value - bound as f64).abs());
            terms.extend((min < max).then_some(Term {
                coefficient: sign * coefficient,
                of,
                value,
                most: Some((max - min).into()),
            }));
        }
        Some(Self { terms, limit })
    }

    /// Divides by `divisor` and rounds.
    fn cut(&self, divisor: i128, lp: &Lp) -> Option<Row> {
        let remainder = self.limit.rem_euclid(divisor);
        let rest = divisor - remainder;
        if 50 * remainder < divisor || 50 * rest < divisor {
            return None;
        }
        let steps = rest.min(STEPS);
        let limit = self.limit.div_euclid(divisor).checked_mul(steps)?;
        // Rounding a coefficient up is sound while all that it adds to the sum stays below 1.
        let mut allowance = rest - 1;
        let mut coefficients = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            let fraction = (term.coefficient.rem_euclid(divisor) - remainder).max(0) * steps;
            let added = term.most.and_then(|most| (rest - fraction % rest).checked_mul(most));
            let added = added.filter(|&added| fraction % rest != 0 && added <= allowance / 64);
            allowance -= added.unwrap_or(0);
            let whole = term.coefficient.div_euclid(divisor).checked_mul(steps)?;
            coefficients.push(whole.checked_add(fraction / rest + i128::from(added.is_some()))?);
        }
        let sum: f64 = self
            .terms
            .iter()
            .zip(&coefficients)
            .map(|(term, &coefficient)| coefficient as f64 * term.value)
            .sum();
        if sum <= limit as f64 + LEAST_VIOLATION {
            return None;
        }
        let mut cut = Expression::default().shifted(-limit);
        for (term, coefficient) in self.terms.iter().zip(coefficients).filter(|pair| pair.1 != 0) {
            cut = match term.of {
                Distance::Column { column, sign, bound } => {
                    cut.plus(sign * coefficient, &Expression::column(column).shifted(-bound))
                }
                Distance::Slack(at) => {
                    let row = &lp.active[at].row;
                    let mut slack = Expression::constant(row.limit);
                    slack.terms.extend(row.terms.iter().map(|&(column, own)| (column, -i128::from(own))));
                    cut.plus(coefficient, &slack)
                }
            };
        }
        Row::new(cut, false)
    }
}

fn from_tableau(column: usize, lp: &mut Lp) -> Option<Row> {
    let (scale, times) = to_integers(&lp.simplex.tableau_row(column)?, 1.0)?;
    let combined = lp.combine(&times);
    let rows = || {
        lp.active
            .iter()
            .map(|active| &active.row)
            .zip(times.iter().copied())
            .enumerate()
            .filter(|(_, pair)| pair.1 != 0)
    };
    let limit =
        rows().try_fold(0i128, |sum, (_, (row, times))| sum.checked_add(times * i128::from(row.limit)))?;
    let mut base = Base::new((0..).zip(combined), limit, lp)?;
    for (at, (row, coefficient)) in rows().filter(|(_, (row, _))| !row.is_equation) {
        let value = row.limit as f64 - row.sum(lp.simplex.values());
        base.terms.push(Term { coefficient, of: Distance::Slack(at), value, most: None });
    }
    lp.work += 60 * base.terms.len() as u64;
    base.cut(scale, lp)
}

/// The best cut from dividing one row by the coefficient of one of its columns that lies between its bounds.
fn from_row(row: &Row, lp: &Lp) -> Option<(f64, Row)> {
    const MOST_DIVISORS: usize = 4;
    let base = Base::new(
        row.terms.iter().map(|&(column, coefficient)| (column, coefficient.into())),
        row.limit.into(),
        lp,
    )?;
    let divisors = base
        .terms
        .iter()
        .filter(|term| term.value > 1e-3 && term.coefficient.abs() > 1)
        .map(|term| term.coefficient.abs());
    let cuts = divisors.take(MOST_DIVISORS).filter_map(|divisor| base.cut(divisor, lp));
    cuts.filter_map(|cut| Some((cut.violation(lp.simplex.values())?, cut))).max_by(|a, b| a.0.total_cmp(&b.0))
}

pub(super) fn add_cuts(lp: &mut Lp) -> bool {
    let tight = (0..lp.active.len()).filter(|&at| !lp.simplex.is_loose(at)).map(|at| &lp.active[at].row);
    let mut cuts: Vec<(f64, Row)> = tight.clone().filter_map(|row| from_row(row, lp)).collect();
    lp.work += 60 * tight.map(|row| row.terms.len() as u64).sum::<u64>();
    let fractions = lp.simplex.values().iter().map(|value| (value - value.round()).abs());
    let mut fractional: Vec<(usize, f64)> =
        fractions.enumerate().filter(|&(_, fraction)| fraction > 0.02).collect();
    fractional.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (column, _) in fractional.into_iter().take(MOST_TRIED) {
        cuts.extend(
            from_tableau(column, lp).and_then(|cut| Some((cut.violation(lp.simplex.values())?, cut))),
        );
    }
    let longest = LEAST_DENSITY + lp.program.bounds.iter().filter(|(min, max)| min < max).count() / 5;
    let is_tame = |cut: &Row| {
        cut.terms.len() <= longest && cut.terms.iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT)
    };
    cuts.retain(|(distance, cut)| *distance > LEAST_VIOLATION && is_tame(cut));
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    cuts.dedup_by(|a, b| a.1 == b.1);
    let has_cuts = !cuts.is_empty();
    cuts.into_iter().take(MOST_CUTS).for_each(|(_, cut)| lp.activate(cut, None));
    has_cuts
}
