//! Working out the values and the reduced costs from the basis, afresh or after a change.

use crate::{DUAL_TOLERANCE, Entry, Simplex};

impl Simplex {
    /// The entries of a column, or else of a slack, whose one entry is made in `unit`.
    #[inline]
    pub(crate) fn entries<'a>(
        by_column: &'a [Entry],
        starts: &[u32],
        var: usize,
        unit: &'a mut [Entry; 1],
    ) -> &'a [Entry] {
        match starts.get(var + 1) {
            Some(&end) => &by_column[starts[var] as usize..end as usize],
            None => {
                *unit = [((var + 1 - starts.len()) as u32, 1.0)];
                unit
            }
        }
    }

    /// Moves a variable outside the basis. Those inside follow later, all at once.
    #[inline]
    pub(crate) fn move_to(&mut self, var: usize, value: f64) {
        let step = value - std::mem::replace(&mut self.values[var], value);
        if step != 0.0 && !self.have_rows_changed {
            let mut unit = [(0, 0.0)];
            let entries = Self::entries(&self.by_column, &self.column_starts, var, &mut unit);
            entries.iter().for_each(|&(row, entry)| self.pending[row as usize] += step * entry);
            self.work += 4 + entries.len() as u64;
            self.has_pending = true;
        }
    }

    pub(crate) fn follow_pending(&mut self) {
        if std::mem::take(&mut self.has_pending) {
            self.work += self.factors.solve(&mut self.pending) + self.basis.len() as u64;
            for (&var, step) in self.basis.iter().zip(&mut self.pending) {
                self.values[var as usize] -= std::mem::take(step);
            }
        }
    }

    pub(crate) fn duals(&mut self) -> Vec<f64> {
        let mut duals: Vec<f64> = self.basis.iter().map(|&var| self.costs[var as usize]).collect();
        if self.have_rows_changed {
            duals.fill(0.0);
        } else {
            self.work += self.factors.solve_transposed(&mut duals);
        }
        duals
    }

    fn index_by_column(&mut self) {
        self.column_starts.clear();
        self.column_starts.resize(self.column_count + 2, 0);
        self.rows.iter().flatten().for_each(|entry| self.column_starts[entry.0 as usize + 2] += 1);
        (2..self.column_starts.len()).for_each(|at| self.column_starts[at] += self.column_starts[at - 1]);
        self.by_column.resize(self.column_starts[self.column_count + 1] as usize, (0, 0.0));
        for (entries, row) in self.rows.iter().zip(0..) {
            for &(column, entry) in entries {
                let next = &mut self.column_starts[column as usize + 1];
                self.by_column[*next as usize] = (row, entry);
                *next += 1;
            }
        }
        self.column_starts.pop();
        self.work += (3 * self.by_column.len() + self.column_count) as u64;
    }

    /// Factorises the basis, and works everything out again, which sheds the rounding errors.
    pub(crate) fn refactor(&mut self) {
        if std::mem::take(&mut self.have_rows_changed) {
            self.index_by_column();
        }
        let mut units = vec![[(0, 0.0)]; self.basis.len()];
        let of_var = |(&var, unit)| Self::entries(&self.by_column, &self.column_starts, var as usize, unit);
        let columns: Vec<&[Entry]> = self.basis.iter().zip(&mut units).map(of_var).collect();
        let (column_at, work) = self.factors.factorize(&columns);
        self.basis.iter().for_each(|&var| self.is_basic[var as usize] = false);
        let var_at = |(row, column): (usize, Option<usize>)| {
            column.map_or((self.column_count + row) as u32, |at| self.basis[at])
        };
        self.basis = column_at.into_iter().enumerate().map(var_at).collect();
        self.basis.iter().for_each(|&var| self.is_basic[var as usize] = true);
        self.work += work + (2 * self.by_column.len() + 4 * self.costs.len()) as u64;
        self.price();
        self.pending.clear();
        let sum = |entries: &Vec<Entry>| {
            entries.iter().map(|&(column, entry)| self.values[column as usize] * entry).sum::<f64>()
        };
        let sums =
            self.rows.iter().map(sum).zip(&self.values[self.column_count..]).map(|(sum, slack)| sum + slack);
        self.pending.extend(sums);
        self.has_pending = true;
    }

    /// Works out the reduced costs, and puts each variable outside the basis at the bound that its own favours.
    fn price(&mut self) {
        let duals = self.duals();
        self.reduced_costs.clone_from(&self.costs);
        for (row, &dual) in duals.iter().enumerate().filter(|(_, dual)| **dual != 0.0) {
            self.rows[row]
                .iter()
                .for_each(|&(column, entry)| self.reduced_costs[column as usize] -= dual * entry);
            self.reduced_costs[self.column_count + row] -= dual;
        }
        for var in 0..self.costs.len() {
            let (reduced, lower, upper) = (self.reduced_costs[var], self.lower[var], self.upper[var]);
            if self.is_basic[var] {
                self.reduced_costs[var] = 0.0;
                continue;
            }
            let wants_upper = if reduced.abs() > 100.0 * DUAL_TOLERANCE {
                reduced < 0.0
            } else {
                self.values[var] == upper
            };
            let is_upper = if wants_upper { upper.is_finite() } else { lower.is_infinite() };
            self.values[var] = if is_upper { upper } else { lower };
            if lower < upper && is_upper != (reduced < 0.0) {
                // It can't follow its reduced cost, or that is only noise, so the cost gives way.
                self.costs[var] -= std::mem::take(&mut self.reduced_costs[var]);
            }
        }
    }
}
