//! One step of the dual simplex. A variable of the basis that is outside its bounds leaves, and the one whose reduced
//! cost first reaches 0 on the way takes its place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{DUAL_TOLERANCE, PRIMAL_TOLERANCE, Simplex};

/// A smaller entry of the pivot row may be a rounding error.
const SMALLEST_PIVOT: f64 = 1e-9;
const LEAST_WEIGHT: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    /// The leaving variable's row of the inverse.
    inverse_row: Vec<f64>,
    /// The pivot row by variable, and the variables outside the basis where it is not 0.
    pivot_row: Vec<f64>,
    touched: Vec<u32>,
    /// The entering variable's column, times the inverse.
    column: Vec<f64>,
    /// Candidates to enter, each after the bits of its ratio.
    breakpoints: Vec<Reverse<(u64, u32)>>,
    flipped: Vec<u32>,
}

impl Simplex {
    /// How far a variable lies above its upper bound, or minus how far below its lower.
    #[inline]
    fn excess(&self, var: usize) -> f64 {
        let value = self.values[var];
        (value - self.upper[var]).max(0.0) + (value - self.lower[var]).min(0.0)
    }

    /// The position in the basis with the steepest edge, among those outside their bounds.
    pub(crate) fn choose_leaving(&mut self) -> Option<usize> {
        self.work += 2 * self.basis.len() as u64 + 20;
        let mut best = (0.0, None);
        for (position, &var) in self.basis.iter().enumerate() {
            let (excess, weight) = (self.excess(var as usize), self.weights[var as usize]);
            if excess.abs() > PRIMAL_TOLERANCE && excess * excess > best.0 * weight {
                best = (excess * excess / weight, Some(position));
            }
        }
        best.1
    }

    /// Returns `false` if the variable at `position` can't be brought within its bounds.
    pub(crate) fn pivot(&mut self, position: usize) -> bool {
        let mut scratch = std::mem::take(&mut self.scratch);
        let excess = self.excess(self.basis[position] as usize);
        self.find_pivot_row(position, &mut scratch);
        let is_feasible = match self.choose_entering(excess, &mut scratch) {
            Some(entering) => {
                self.exchange(position, entering, excess, &mut scratch);
                true
            }
            None => {
                self.ray = Some(scratch.inverse_row.iter().map(|entry| excess.signum() * entry).collect());
                false
            }
        };
        scratch.touched.drain(..).for_each(|var| scratch.pivot_row[var as usize] = 0.0);
        self.scratch = scratch;
        is_feasible
    }

    fn find_pivot_row(
        &mut self,
        position: usize,
        Scratch { inverse_row, pivot_row, touched, .. }: &mut Scratch,
    ) {
        inverse_row.clear();
        inverse_row.resize(self.basis.len(), 0.0);
        inverse_row[position] = 1.0;
        self.work += self.factors.solve_transposed(inverse_row) + self.basis.len() as u64;
        pivot_row.resize(self.costs.len(), 0.0);
        for (row, &times) in inverse_row.iter().enumerate().filter(|(_, times)| times.abs() > 1e-12) {
            let slack = [((self.column_count + row) as u32, 1.0)];
            for &(var, entry) in self.rows[row].iter().chain(&slack) {
                let sum = &mut pivot_row[var as usize];
                if *sum == 0.0 {
                    touched.push(var);
                }
                // Never exactly 0 again, so that it is listed once.
                *sum = *sum + times * entry + f64::MIN_POSITIVE;
            }
            self.work += 2 * self.rows[row].len() as u64;
        }
        self.work += 5 * touched.len() as u64;
    }

    /// The ratio test. While the leaving variable would still be outside its bounds, a candidate can instead flip to
    /// its other bound, and the step goes on past it (Maros, 2003).
    fn choose_entering(&mut self, excess: f64, scratch: &mut Scratch) -> Option<usize> {
        let Scratch { pivot_row, touched, breakpoints, flipped, .. } = scratch;
        flipped.clear();
        breakpoints.clear();
        for &var in touched.iter() {
            let (at, entry) = (var as usize, pivot_row[var as usize]);
            if self.is_basic[at] || self.lower[at] == self.upper[at] {
                continue;
            }
            let direction = if self.values[at] == self.lower[at] { 1.0 } else { -1.0 };
            if excess.signum() * direction * entry > SMALLEST_PIVOT {
                let ratio = (direction * self.reduced_costs[at]).max(0.0).abs() / entry.abs();
                breakpoints.push(Reverse((ratio.to_bits(), var)));
            }
        }
        let mut nearest = BinaryHeap::from(std::mem::take(breakpoints));
        let (mut left, size) = (excess.abs(), |var: u32| pivot_row[var as usize].abs());
        let mut entering = None;
        while let Some(Reverse((ratio, var))) = nearest.pop() {
            left -= size(var) * (self.upper[var as usize] - self.lower[var as usize]);
            if left > PRIMAL_TOLERANCE {
                flipped.push(var);
                continue;
            }
            // Of those that tie, the largest entry is the safest to divide by (Harris, 1973).
            let (mut chosen, mut limit) = (var, f64::from_bits(ratio) + DUAL_TOLERANCE / size(var));
            while let Some(Reverse((ratio, other))) =
                nearest.pop().filter(|next| f64::from_bits(next.0.0) <= limit)
            {
                limit = limit.min(f64::from_bits(ratio) + DUAL_TOLERANCE / size(other));
                chosen = if size(other) > size(chosen) { other } else { chosen };
                self.work += 20;
            }
            entering = Some(chosen as usize);
            break;
        }
        self.work += 20 * flipped.len() as u64;
        *breakpoints = nearest.into_vec();
        entering
    }

    fn exchange(&mut self, position: usize, entering: usize, excess: f64, scratch: &mut Scratch) {
        let Scratch { inverse_row, pivot_row, touched, column, flipped, .. } = scratch;
        column.clear();
        column.resize(self.basis.len(), 0.0);
        for &(row, entry) in Self::entries(&self.by_column, &self.column_starts, entering, &mut [(0, 0.0)]) {
            column[row as usize] = entry;
        }
        self.work += self.factors.solve(column) + 6 * column.len() as u64;
        let (leaving, pivot) = (self.basis[position] as usize, pivot_row[entering]);
        if (column[position] - pivot).abs() > 1e-6 * pivot.abs() && self.factors.doubt() {
            return;
        }
        column[position] = pivot;

        let dual_step = self.reduced_costs[entering] / pivot;
        if dual_step * excess < 0.0 {
            self.costs[entering] -= self.reduced_costs[entering];
        } else {
            for var in touched.iter().map(|&var| var as usize).filter(|&var| !self.is_basic[var]) {
                self.reduced_costs[var] -= dual_step * pivot_row[var];
            }
            self.reduced_costs[leaving] = -dual_step;
        }
        self.reduced_costs[entering] = 0.0;

        for var in flipped.iter().map(|&var| var as usize) {
            self.move_to(
                var,
                if self.values[var] == self.lower[var] { self.upper[var] } else { self.lower[var] },
            );
        }
        self.follow_pending();
        let bound = if excess > 0.0 { self.upper[leaving] } else { self.lower[leaving] };
        let step = (self.values[leaving] - bound) / pivot;
        let leaving_weight: f64 = inverse_row.iter().map(|entry| entry * entry).sum();
        self.work += self.factors.solve(inverse_row);
        for ((&var, &entry), &product) in self.basis.iter().zip(&*column).zip(&*inverse_row) {
            if entry != 0.0 {
                let (ratio, weight) = (entry / pivot, &mut self.weights[var as usize]);
                *weight = (*weight + ratio * (ratio * leaving_weight - 2.0 * product)).max(LEAST_WEIGHT);
                self.values[var as usize] -= step * entry;
            }
        }
        self.weights[entering] = (leaving_weight / (pivot * pivot)).max(LEAST_WEIGHT);
        (self.values[leaving], self.values[entering]) = (bound, self.values[entering] + step);
        (self.is_basic[leaving], self.is_basic[entering], self.basis[position]) =
            (false, true, entering as u32);
        self.factors.update(position, column);
    }
}
