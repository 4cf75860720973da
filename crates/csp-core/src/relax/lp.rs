//! The program and its simplex together. Equations are always in the simplex. An inequality waits outside until a
//! solution breaks it, and leaves again once it has long been loose, which keeps the basis small.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use csp_simplex::{Simplex, Status};

use super::program::{Program, Row};
use super::{Inequality, Quantity, rounding, rows, subtours};
use crate::state::Limits;
use crate::{Domains, IntVar, Model, ModelError};

/// A bound beyond this is cut for the simplex, whose digits it would use up.
const LARGEST_BOUND: i64 = 1 << 36;
/// A row leaves after it has been loose in this many solutions.
const OLDEST: u32 = 30;
/// At least this many rows may join, or must be ready to leave, at a time; and a quarter of those that are in.
const SMALLEST_BATCH: usize = 40;
/// The largest integer multiplier has about this many bits.
const MULTIPLIER_BITS: i32 = 46;

/// A row that is in the simplex.
pub(super) struct Active {
    pub(super) row: Row,
    /// Its place in the program, unless it is a cut.
    origin: Option<usize>,
    age: u32,
}

pub(crate) struct Lp {
    pub(super) program: Program,
    pub(super) simplex: Simplex,
    pub(super) active: Vec<Active>,
    /// The program's rows that are not in the simplex.
    waiting: Vec<usize>,
    /// The variable that the program's cost equals.
    pub(super) cost: Option<IntVar>,
    pub(super) status: Status,
    /// How often it has been solved.
    pub(super) version: i64,
    /// While this is set, the propagator does nothing.
    pub(crate) is_suspended: bool,
    /// The work outside the simplex, and all the work that has been accounted for.
    pub(super) work: u64,
    charged: u64,
}

/// One [`Lp`], which a propagator and a brancher both use, on one thread.
#[derive(Clone)]
pub(crate) struct SharedLp(Arc<Mutex<Lp>>);

impl SharedLp {
    pub(crate) fn new(lp: Lp) -> Self {
        Self(Arc::new(Mutex::new(lp)))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Lp> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn as_floats((min, max): (i64, i64)) -> (f64, f64) {
    (min.max(max.min(0) - LARGEST_BOUND) as f64, max.min(min.max(0) + LARGEST_BOUND) as f64)
}

impl Lp {
    pub(crate) fn new(model: &Model, cost: Option<IntVar>, limits: &Limits) -> Result<Self, ModelError> {
        let program = rows::relax(model, cost, limits)?;
        let mut costs = vec![0.0; program.columns.len()];
        program
            .cost
            .iter()
            .flat_map(|sum| &sum.terms)
            .for_each(|&(column, weight)| costs[column as usize] = weight as f64);
        let columns = costs.into_iter().zip(program.bounds.iter().copied().map(as_floats));
        let (equations, waiting): (Vec<_>, _) =
            (0..program.rows.len()).partition(|&at| program.rows[at].is_equation);
        let mut lp = Self {
            simplex: Simplex::new(columns.map(|(cost, (lower, upper))| (cost, lower, upper))),
            cost: cost.filter(|_| program.cost.is_some()),
            work: 40 * (model.size() + program.rows.iter().map(|row| row.terms.len() as u64).sum::<u64>()),
            program,
            active: Vec::new(),
            waiting,
            status: Status::Unfinished,
            version: 0,
            is_suspended: false,
            charged: 0,
        };
        equations.into_iter().for_each(|at| lp.activate(lp.program.rows[at].clone(), Some(at)));
        Ok(lp)
    }

    pub(super) fn activate(&mut self, row: Row, origin: Option<usize>) {
        let terms = row.terms.iter().map(|&(column, coefficient)| (column as usize, coefficient as f64));
        let limit = row.limit as f64;
        self.simplex.add_row(terms, if row.is_equation { limit } else { f64::NEG_INFINITY }, limit);
        self.active.push(Active { row, origin, age: 0 });
    }

    /// The work done since this was last asked.
    pub(crate) fn take_work(&mut self) -> u64 {
        let total = self.work + self.simplex.work();
        total - std::mem::replace(&mut self.charged, total)
    }

    pub(crate) fn load_bounds(&mut self, domains: &Domains) {
        self.work += 4 * self.program.columns.len() as u64;
        for (column, quantity) in self.program.columns.iter().enumerate() {
            let bounds = quantity.bounds(domains);
            if domains.is_at_root() {
                self.program.bounds[column] = bounds;
            }
            let (lower, upper) = as_floats(bounds);
            self.simplex.set_bounds(column, lower, upper);
        }
    }

    /// Solves for about `work`, or until it sees that the cost is above `highest_cost`. Returns whether it has finished.
    pub(crate) fn solve(&mut self, work: u64, highest_cost: Option<i64>) -> bool {
        let constant = self.program.cost.as_ref().map(|sum| sum.constant as f64);
        let cutoff = highest_cost
            .zip(constant)
            .map_or(f64::INFINITY, |(highest, constant)| highest as f64 - constant + 0.5);
        let spent = |lp: &Self| lp.work + lp.simplex.work();
        let end = spent(self).saturating_add(work);
        self.version += 1;
        if self.status != Status::Unfinished {
            self.drop_old_rows();
        }
        loop {
            self.status = self.simplex.solve(end.saturating_sub(spent(self)), cutoff);
            let is_beyond = self.status == Status::Optimal && self.simplex.cost() > cutoff;
            if self.status != Status::Optimal
                || is_beyond
                || !(self.add_broken_rows() || subtours::add_cuts(self))
            {
                return self.status != Status::Unfinished;
            }
        }
    }

    /// The cost of the simplex's values: in floats, what no solution beats.
    pub(crate) fn value(&mut self) -> f64 {
        match &self.program.cost {
            _ if self.status == Status::Infeasible => f64::INFINITY,
            Some(sum) => self.simplex.cost() + sum.constant as f64,
            None => f64::NEG_INFINITY,
        }
    }

    /// Adds cuts that hold everywhere. Call it at the root, after solving. Returns whether there were any.
    pub(crate) fn add_cuts(&mut self) -> bool {
        self.status == Status::Optimal && rounding::add_cuts(self)
    }

    fn batch(&self) -> usize {
        SMALLEST_BATCH.max(self.active.len() / 4)
    }

    fn add_broken_rows(&mut self) -> bool {
        let (rows, values, mut broken) = (&self.program.rows, self.simplex.values(), Vec::new());
        for (place, &at) in self.waiting.iter().enumerate() {
            self.work += 3 + rows[at].terms.len() as u64;
            broken.extend(rows[at].violation(values).map(|distance| (distance, place)));
        }
        broken.sort_by(|a, b| b.0.total_cmp(&a.0));
        broken.truncate(self.batch());
        broken.sort_unstable_by_key(|&(_, place)| std::cmp::Reverse(place));
        for &(_, place) in &broken {
            let at = self.waiting.swap_remove(place);
            self.activate(self.program.rows[at].clone(), Some(at));
        }
        !broken.is_empty()
    }

    fn drop_old_rows(&mut self) {
        self.work += self.active.len() as u64;
        for (at, active) in self.active.iter_mut().enumerate() {
            active.age =
                if self.simplex.is_loose(at) && !active.row.is_equation { active.age + 1 } else { 0 };
        }
        let is_old = |active: &Active| active.age > OLDEST;
        if self.active.iter().filter(|active| is_old(active)).count() >= self.batch() / 2 {
            self.simplex.retain_rows(&Vec::from_iter(self.active.iter().map(|active| !is_old(active))));
            self.waiting.extend(
                self.active.extract_if(.., |active| is_old(active)).filter_map(|active| active.origin),
            );
        }
    }

    /// The coefficient of each column in the sum of the active rows, each taken its multiplier's times.
    pub(super) fn combine(&mut self, multipliers: &[i128]) -> Vec<i128> {
        let mut combined = vec![0; self.program.columns.len()];
        for (Active { row, .. }, &times) in self.active.iter().zip(multipliers).filter(|pair| *pair.1 != 0) {
            self.work += 2 * row.terms.len() as u64;
            for &(column, coefficient) in &row.terms {
                combined[column as usize] += i128::from(times as i64) * i128::from(coefficient);
            }
        }
        self.work += 3 * combined.len() as u64;
        combined
    }

    /// What the last solution proves, exactly: a bound on the cost, or that the rows can't be satisfied.
    pub(super) fn proof(&mut self) -> Option<Inequality> {
        let is_refutation = self.status == Status::Infeasible;
        let cost = self.cost.filter(|_| !is_refutation);
        let floats = (is_refutation || cost.is_some()).then(|| self.simplex.multipliers())?;
        let (scale, mut times) = to_integers(&floats, if is_refutation { 0.0 } else { 1.0 })?;
        // An upper limit has a negative multiplier, and an inequality may only be added, never taken away.
        for (times, active) in times.iter_mut().zip(&self.active) {
            *times = if active.row.is_equation { -*times } else { (-*times).max(0) };
        }
        let mut combined = self.combine(&times);
        let limits =
            self.active.iter().zip(&times).map(|(active, times)| times * i128::from(active.row.limit));
        let mut limit = limits.into_iter().try_fold(0, i128::checked_add)?;
        if let Some(sum) = self.program.cost.as_ref().filter(|_| cost.is_some()) {
            sum.terms.iter().for_each(|&(column, weight)| combined[column as usize] += scale * weight);
            limit = limit.checked_sub(scale * sum.constant)?;
        }
        // What the root has fixed stays so, and would only lengthen every pass over the inequality.
        for (coefficient, &(min, max)) in combined.iter_mut().zip(&self.program.bounds) {
            if min == max {
                limit = limit.checked_sub(std::mem::take(coefficient).checked_mul(min.into())?)?;
            }
        }
        let terms = combined.into_iter().zip(self.program.columns.iter().copied());
        Inequality::new(terms.chain(cost.map(|cost| (-scale, Quantity::Int(cost)))), limit)
    }
}

/// A power of two, and the multipliers times that, rounded. `weight` is one more multiplier that must fit, or 0.
pub(super) fn to_integers(multipliers: &[f64], weight: f64) -> Option<(i128, Vec<i128>)> {
    let largest = multipliers.iter().fold(weight, |largest, multiplier| multiplier.abs().max(largest));
    let exponent = MULTIPLIER_BITS - ((largest.to_bits() >> 52) as i32 - 1023);
    let is_sane = multipliers.iter().all(|multiplier| multiplier.is_finite()) && (0..100).contains(&exponent);
    let scale = is_sane.then(|| 1i128 << exponent)?;
    let factor = scale as f64;
    Some((
        scale,
        multipliers.iter().map(|multiplier| ((multiplier * factor).round() as i64).into()).collect(),
    ))
}
