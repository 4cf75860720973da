//! A dual simplex for use inside a search (Koberstein, 2005).
//!
//! It minimises a linear cost over columns with finite bounds, subject to rows. After bounds change, or rows come and
//! go, it goes on from the basis that it had. It counts its work instead of reading a clock, so it repeats exactly.
//!
//! It computes in floating point, so what it says is advice. [`Simplex::multipliers`] lets the caller prove the same
//! thing exactly.
//!
//! ```
//! use csp_simplex::{Simplex, Status};
//!
//! // Minimise x + 2y, where x + y >= 3, and both lie from 0 to 2.
//! let mut program = Simplex::new([(1.0, 0.0, 2.0), (2.0, 0.0, 2.0)]);
//! program.add_row([(0, 1.0), (1, 1.0)], 3.0, f64::INFINITY);
//! assert_eq!(program.solve(u64::MAX, f64::INFINITY), Status::Optimal);
//! assert_eq!(program.values(), [2.0, 1.0]);
//! program.set_bounds(0, 0.0, 0.0);
//! assert_eq!(program.solve(u64::MAX, f64::INFINITY), Status::Infeasible);
//! ```

mod basis;
mod factors;
mod pivot;

use factors::Factors;

/// A value may lie this far outside its bounds.
const PRIMAL_TOLERANCE: f64 = 1e-7;
/// A reduced cost may have the wrong sign by this much.
const DUAL_TOLERANCE: f64 = 1e-10;
/// Costs are changed by about this share of the largest, so that ties among reduced costs don't stall the method.
const PERTURBATION: f64 = 1e-7;

/// How a call of [`Simplex::solve`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The values satisfy every row, at the least cost.
    Optimal,
    /// No values do.
    Infeasible,
    /// Whatever satisfies the rows costs more than the cutoff.
    CutOff,
    /// The work ran out. Another call goes on from here.
    Unfinished,
}

/// An index and a coefficient.
type Entry = (u32, f64);

/// A linear program and its basis.
///
/// Its *variables* are the columns, and then a *slack* for each row, which is minus the row's sum. The *basis* is one
/// variable for each row; all the others sit at a bound, and the rows then decide the values of those in the basis.
#[derive(Clone, Debug, Default)]
pub struct Simplex {
    column_count: usize,
    /// Each row is multiplied by its scale, so that its largest coefficient is about 1.
    rows: Vec<Vec<Entry>>,
    row_scales: Vec<f64>,
    /// The same entries by column, end to end.
    by_column: Vec<Entry>,
    column_starts: Vec<u32>,
    cost_scale: f64,
    // These are by variable.
    costs: Vec<f64>,
    lower: Vec<f64>,
    upper: Vec<f64>,
    values: Vec<f64>,
    reduced_costs: Vec<f64>,
    is_basic: Vec<bool>,
    /// For one in the basis, the squared length of its row of the inverse (Forrest and Goldfarb, 1992).
    weights: Vec<f64>,
    basis: Vec<u32>,
    factors: Factors,
    have_rows_changed: bool,
    /// By row: what variables outside the basis have added since those inside last followed.
    pending: Vec<f64>,
    has_pending: bool,
    /// After [`Status::Infeasible`], the multipliers that show it.
    ray: Option<Vec<f64>>,
    scratch: pivot::Scratch,
    work: u64,
}

/// The power of two that brings `size` near 1. Multiplying by it loses no digits.
fn scale_for(size: f64) -> f64 {
    if size > 0.0 { f64::from_bits(size.to_bits() & f64::INFINITY.to_bits()).recip() } else { 1.0 }
}

impl Simplex {
    /// A program with no rows. Each column is its cost, its lower bound and its upper bound, all finite.
    pub fn new(columns: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let cost_scale = scale_for(columns.iter().fold(0.0, |largest, column| column.0.abs().max(largest)));
        let mut program =
            Self { column_count: columns.len(), cost_scale, have_rows_changed: true, ..Self::default() };
        for (&(cost, lower, upper), at) in columns.iter().zip(1u64..) {
            let spread = 1.0 + (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as f64 / f64::from(1 << 20);
            let nudge = (PERTURBATION * spread / (upper - lower).clamp(1.0, 1e3)).copysign(cost);
            program.add_variable(cost * cost_scale + nudge, lower, upper, false);
        }
        program
    }

    fn add_variable(&mut self, cost: f64, lower: f64, upper: f64, is_basic: bool) {
        self.costs.push(cost);
        self.lower.push(lower);
        self.upper.push(upper);
        self.values.push(if is_basic { 0.0 } else { lower });
        self.reduced_costs.push(cost);
        self.is_basic.push(is_basic);
        self.weights.push(1.0);
    }

    /// Asks that the sum of `coefficient * column` over `terms` lie within two bounds, of which one may be infinite.
    /// No column may occur twice.
    pub fn add_row(&mut self, terms: impl IntoIterator<Item = (usize, f64)>, lower: f64, upper: f64) {
        let mut row: Vec<Entry> =
            terms.into_iter().map(|(column, coefficient)| (column as u32, coefficient)).collect();
        let scale = scale_for(row.iter().fold(0.0, |largest, entry| entry.1.abs().max(largest)));
        row.iter_mut().for_each(|entry| entry.1 *= scale);
        self.basis.push(self.costs.len() as u32);
        self.add_variable(0.0, -upper * scale, -lower * scale, true);
        self.rows.push(row);
        self.row_scales.push(scale);
        self.have_rows_changed = true;
    }

    /// Whether the row's slack is in the basis. If so, the solution would be the same without the row.
    pub fn is_loose(&self, row: usize) -> bool {
        self.is_basic[self.column_count + row]
    }

    /// Drops each row whose place in `is_kept` is false. The rest keep their order.
    ///
    /// # Panics
    /// If a dropped row is not [loose](Self::is_loose), or `is_kept` is too short.
    pub fn retain_rows(&mut self, is_kept: &[bool]) {
        assert!(
            (0..self.rows.len()).all(|row| is_kept[row] || self.is_loose(row)),
            "only a loose row can go"
        );
        fn retain<T>(list: &mut Vec<T>, first_row: usize, is_kept: &[bool]) {
            let mut stays = std::iter::repeat_n(true, first_row).chain(is_kept.iter().copied());
            list.retain(|_| stays.next() == Some(true));
        }
        let Self { costs, lower, upper, values, reduced_costs, weights, column_count, .. } = self;
        [costs, lower, upper, values, reduced_costs, weights]
            .into_iter()
            .for_each(|list| retain(list, *column_count, is_kept));
        retain(&mut self.is_basic, self.column_count, is_kept);
        retain(&mut self.rows, 0, is_kept);
        retain(&mut self.row_scales, 0, is_kept);
        self.basis = (0..self.is_basic.len() as u32).filter(|&var| self.is_basic[var as usize]).collect();
        self.have_rows_changed = true;
    }

    /// Gives a column new finite bounds, with `lower <= upper`.
    #[inline]
    pub fn set_bounds(&mut self, column: usize, lower: f64, upper: f64) {
        if (self.lower[column], self.upper[column]) != (lower, upper) {
            (self.lower[column], self.upper[column]) = (lower, upper);
            if !self.is_basic[column] {
                self.move_to(column, if self.reduced_costs[column] < 0.0 { upper } else { lower });
            }
        }
    }

    /// Pivots until it knows the answer, has done about `work`, or has shown that the cost is above `cutoff`.
    pub fn solve(&mut self, work: u64, cutoff: f64) -> Status {
        const PIVOTS_PER_LOOK: u32 = 8;
        let end = self.work.saturating_add(work);
        self.ray = None;
        for pivots in 1u32.. {
            if self.have_rows_changed || self.factors.is_worn() {
                self.refactor();
            }
            self.follow_pending();
            let Some(position) = self.choose_leaving() else { return Status::Optimal };
            if cutoff.is_finite() && pivots.is_multiple_of(PIVOTS_PER_LOOK) && self.cost() > cutoff {
                return Status::CutOff;
            } else if self.work >= end && pivots > 1 {
                break;
            } else if !self.pivot(position) {
                return Status::Infeasible;
            }
        }
        Status::Unfinished
    }

    /// The value of each column.
    pub fn values(&self) -> &[f64] {
        &self.values[..self.column_count]
    }

    /// The cost of the values. Unless the program is infeasible, nothing that satisfies the rows costs less.
    pub fn cost(&mut self) -> f64 {
        self.work += self.costs.len() as u64 / 2;
        self.costs.iter().zip(&self.values).map(|(cost, value)| cost * value).sum::<f64>() / self.cost_scale
    }

    /// A multiplier for each row, as of the last [`solve`](Self::solve): positive where its lower bound matters, and
    /// negative where its upper one does.
    ///
    /// After [`Status::Infeasible`], the rows so combined can't be satisfied within the columns' bounds. Otherwise,
    /// taking them from the cost leaves something whose least value within the bounds is [`cost`](Self::cost).
    pub fn multipliers(&mut self) -> Vec<f64> {
        let multipliers = self.ray.clone().unwrap_or_else(|| self.duals());
        multipliers.iter().zip(&self.row_scales).map(|(dual, scale)| dual * scale / self.cost_scale).collect()
    }

    /// For a column in the basis, multipliers of the rows under which it has the coefficient 1, and the other columns
    /// in the basis have 0. Cutting planes start from this.
    pub fn tableau_row(&mut self, column: usize) -> Option<Vec<f64>> {
        let position =
            self.basis.iter().position(|&var| var as usize == column).filter(|_| !self.have_rows_changed)?;
        let mut row = vec![0.0; self.rows.len()];
        row[position] = 1.0;
        self.work += self.factors.solve_transposed(&mut row);
        Some(row.iter().zip(&self.row_scales).map(|(multiplier, scale)| multiplier * scale).collect())
    }

    /// All the work so far, in rough machine steps.
    pub fn work(&self) -> u64 {
        self.work
    }
}
