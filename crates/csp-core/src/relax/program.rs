//! A linear program in integers, and the sums that its rows are built from.

use super::Quantity;

/// A row with a larger coefficient is left out: floats could not serve it, and combining it could overflow.
pub(super) const LARGEST_COEFFICIENT: i128 = 1 << 36;
const LARGEST_SIDE: i128 = 1 << 62;

/// A sum of columns and a constant.
#[derive(Clone, Debug, Default)]
pub(super) struct Expression {
    pub(super) terms: Vec<(u32, i128)>,
    pub(super) constant: i128,
    has_overflowed: bool,
}

impl Expression {
    pub(super) fn constant(constant: impl Into<i128>) -> Self {
        Self { constant: constant.into(), ..Self::default() }
    }

    pub(super) fn column(column: u32) -> Self {
        Self { terms: vec![(column, 1)], ..Self::default() }
    }

    /// `self + factor * other`
    #[must_use]
    pub(super) fn plus(mut self, factor: impl Into<i128>, other: &Self) -> Self {
        // Below this, the sum of all the terms that memory holds still fits.
        const ROOMY: u128 = 1 << 90;
        let factor = factor.into();
        let mut fits = !self.has_overflowed && !other.has_overflowed;
        let mut scaled = |number: i128| {
            let product = number.checked_mul(factor).filter(|product| product.unsigned_abs() < ROOMY);
            fits &= product.is_some();
            product.unwrap_or_default()
        };
        self.constant += scaled(other.constant);
        self.terms.extend(other.terms.iter().map(|&(column, coefficient)| (column, scaled(coefficient))));
        Self { has_overflowed: !fits, ..self }
    }

    /// `self + constant`
    #[must_use]
    pub(super) fn shifted(self, constant: impl Into<i128>) -> Self {
        self.plus(constant, &Self::constant(1))
    }

    /// With each column once, unless a number is too large.
    pub(super) fn merged(mut self) -> Option<Self> {
        self.terms.sort_unstable_by_key(|term| term.0);
        self.terms.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        self.terms.retain(|term| term.1 != 0);
        let fits = self.terms.iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT)
            && self.constant.abs() <= LARGEST_SIDE;
        (fits && !self.has_overflowed).then_some(self)
    }

    /// The greatest value of a merged expression, where the columns have these bounds.
    pub(super) fn greatest(&self, bounds: &[(i64, i64)]) -> i128 {
        let term = |&(column, coefficient): &(u32, i128)| {
            let (min, max) = bounds[column as usize];
            coefficient * i128::from(if coefficient > 0 { max } else { min })
        };
        self.terms.iter().map(term).fold(self.constant, i128::saturating_add)
    }
}

/// A sum of columns that is at most `limit`, or equals it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub(super) terms: Vec<(u32, i64)>,
    pub(super) limit: i64,
    pub(super) is_equation: bool,
}

impl Row {
    /// `expression <= 0`, or `== 0`, in lowest terms.
    pub(super) fn new(expression: Expression, is_equation: bool) -> Option<Self> {
        let Expression { terms, constant, .. } = expression.merged()?;
        let mut divisor =
            terms.iter().fold(0, |divisor, term| num_integer::gcd(divisor, term.1 as i64)).max(1);
        if is_equation && constant as i64 % divisor != 0 {
            divisor = 1;
        }
        let terms =
            terms.into_iter().map(|(column, coefficient)| (column, coefficient as i64 / divisor)).collect();
        Some(Self { terms, limit: (-constant as i64).div_euclid(divisor), is_equation })
    }

    pub(super) fn sum(&self, values: &[f64]) -> f64 {
        self.terms.iter().map(|&(column, coefficient)| coefficient as f64 * values[column as usize]).sum()
    }

    /// How far `values` lie beyond the row, as a distance, if they do by more than rounding.
    pub(super) fn violation(&self, values: &[f64]) -> Option<f64> {
        const LEAST_DISTANCE: f64 = 1e-5;
        let excess = self.sum(values) - self.limit as f64;
        let length = || self.terms.iter().map(|term| (term.1 as f64).powi(2)).sum::<f64>().sqrt();
        (excess > LEAST_DISTANCE).then(|| excess / length()).filter(|&distance| distance > LEAST_DISTANCE)
    }
}

/// An arc of a circuit, and 1 if it is taken.
#[derive(Clone, Debug)]
pub(super) struct Arc {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) is_taken: Expression,
}

/// Every solution of the model, with each column at the value of its quantity, satisfies every row.
#[derive(Debug, Default)]
pub(super) struct Program {
    pub(super) columns: Vec<Quantity>,
    /// The bounds of each column at the root.
    pub(super) bounds: Vec<(i64, i64)>,
    pub(super) rows: Vec<Row>,
    /// What the cost equals, if there is one and it fits.
    pub(super) cost: Option<Expression>,
    /// For each circuit, its number of nodes and its arcs.
    pub(super) circuits: Vec<(usize, Vec<Arc>)>,
}

impl Program {
    pub(super) fn add_column(&mut self, quantity: Quantity, bounds: (i64, i64)) -> u32 {
        self.columns.push(quantity);
        self.bounds.push(bounds);
        self.columns.len() as u32 - 1
    }

    /// Adds `expression == 0`.
    pub(super) fn add_equation(&mut self, expression: Expression) {
        self.rows.extend(Row::new(expression, true).filter(|row| !row.terms.is_empty()));
    }

    /// Adds `expression <= 0`, which need not hold where `excuse`, a sum of 0s and 1s, is above 0.
    pub(super) fn add_inequality(&mut self, expression: Expression, excuse: &Expression) {
        let Some(expression) = expression.merged() else { return };
        let most = expression.greatest(&self.bounds);
        if most > 0 {
            self.rows
                .extend(Row::new(expression.plus(-most, excuse), false).filter(|row| !row.terms.is_empty()));
        }
    }

    /// In `3x + 4y <= 9 * open`, a closed depot serves nobody, but the row lets one that is a third open serve `x` in
    /// full. So for each row with one such switch, adds `x <= open` and `y <= open`.
    pub(super) fn add_implied_bounds(&mut self) {
        for at in 0..self.rows.len() {
            let row = &self.rows[at];
            // Each term as its weight, how far its column lies from the lightest end, and the most that this can be.
            let load = |&(column, coefficient): &(u32, i64)| {
                let ((min, max), x) = (self.bounds[column as usize], Expression::column(column));
                let distance =
                    if coefficient > 0 { x.shifted(-min) } else { Expression::constant(max).plus(-1, &x) };
                (i128::from(coefficient.abs()), distance, max - min)
            };
            let is_switch = |term: &&(u32, i64)| self.bounds[term.0 as usize] == (0, 1);
            let Some(switch) = row.terms.iter().filter(is_switch).max_by_key(|term| term.1.abs()) else {
                continue;
            };
            let negated =
                row.terms.iter().map(|&(column, coefficient)| (column, -i128::from(coefficient))).collect();
            let slack =
                Expression { terms: negated, ..Expression::constant(row.limit) }.greatest(&self.bounds);
            let (weight, is_on, _) = load(switch);
            let is_excluded = |term: &&(u32, i64)| {
                term.1.abs() < switch.1.abs() && weight + i128::from(term.1.abs()) > slack
            };
            let implied = row.terms.iter().filter(is_excluded).map(load);
            let implied: Vec<_> =
                implied.map(|(_, distance, span)| distance.plus(span, &is_on).shifted(-span)).collect();
            implied
                .into_iter()
                .for_each(|expression| self.add_inequality(expression, &Expression::default()));
        }
    }
}
