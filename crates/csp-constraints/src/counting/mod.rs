//! Counting: how many atoms hold, how often a value occurs, and global cardinality.

mod occurrences;
mod tally;

use std::collections::BTreeMap;
use std::sync::Arc;

use csp_core::{Atom, Builder, Constraint, Form, IntVar, ModelError, Rewrite, Sum, ValueSet};

use crate::{Atoms, Compare, MOST_PAIRS, Vars, reify, require};

/// Exactly `total` of `atoms` hold.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let dice = model.int_vars(2, 1..=6);
/// model.post(count_true(dice.iter().map(|die| die.at_least(5)), 1));
/// assert_eq!(Solver::new(&model).count()?.count, 16);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn count_true<A: Atoms, T: Into<IntVar>>(atoms: A, total: T) -> impl Constraint + use<A, T> {
    CountTrue { atoms: atoms.into_atoms(), total: total.into() }
}

/// Exactly `total` of `vars` equal `value`.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let bits = model.int_vars(5, 0..=1);
/// model.post(count(&bits, 1, 2));
/// assert_eq!(Solver::new(&model).count()?.count, 10);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn count<X: Vars, V: Into<IntVar>, T: Into<IntVar>>(
    vars: X,
    value: V,
    total: T,
) -> impl Constraint + use<X, V, T> {
    Count { vars: vars.into_vars(), value: value.into(), total: total.into() }
}

/// Each value `cover[i]` occurs `counts[i]` times in `vars`. Other values are free.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let shifts = model.int_vars(4, 0..=2);
/// model.post(global_cardinality(&shifts, [0, 1], [2, 1]));
/// assert_eq!(Solver::new(&model).count()?.count, 12);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn global_cardinality<X: Vars, V: IntoIterator<Item = i64>, C: Vars>(
    vars: X,
    cover: V,
    counts: C,
) -> impl Constraint + use<X, V, C> {
    GlobalCardinality {
        vars: vars.into_vars(),
        cover: cover.into_iter().collect(),
        counts: counts.into_vars(),
    }
}

/// Whether the values known so far already give too many or too few hits for `total`.
fn miscounts(hits: impl Iterator<Item = Option<bool>>, total: Option<i64>) -> bool {
    let (least, most) = hits.fold((0, 0), |(least, most), hit| {
        (least + i64::from(hit == Some(true)), most + i64::from(hit != Some(false)))
    });
    total.is_some_and(|total| total < least || total > most)
}

fn all_known(values: &[i64]) -> Vec<Option<i64>> {
    values.iter().copied().map(Some).collect()
}

struct CountTrue {
    atoms: Vec<Atom>,
    total: IntVar,
}

impl Constraint for CountTrue {
    fn scope(&self) -> Vec<IntVar> {
        self.atoms.iter().map(|atom| atom.var()).chain([self.total]).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        !self.is_broken(&all_known(values))
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        miscounts(
            self.atoms.iter().zip(values).map(|(atom, value)| value.map(|value| atom.accepts(value))),
            values[self.atoms.len()],
        )
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        tally::post(self.atoms.iter().copied(), self.total, to);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::CountTrue { atoms: &self.atoms, total: self.total }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(count_true(by.atoms(&self.atoms), by.var(self.total))))
    }
}

struct Count {
    vars: Vec<IntVar>,
    value: IntVar,
    total: IntVar,
}

impl Constraint for Count {
    fn scope(&self) -> Vec<IntVar> {
        [&[self.value, self.total], &self.vars[..]].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        !self.is_broken(&all_known(values))
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        miscounts(values[2..].iter().map(|&value| Some(value? == values[0]?)), values[1])
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let mut is_hit = |x: IntVar| match (to.value(x), to.value(self.value)) {
            (_, Some(value)) => Ok(x.equals(value)),
            (Some(value), _) => Ok(self.value.equals(value)),
            _ => {
                let hit = to.bool_var().is_true();
                to.post(reify(hit, x.equal_to(self.value))).map(|()| hit)
            }
        };
        let atoms = self.vars.iter().map(|&x| is_hit(x)).collect::<Result<_, _>>()?;
        CountTrue { atoms, total: self.total }.post(to)
    }

    fn form(&self) -> Form<'_> {
        Form::Count { vars: &self.vars, value: self.value, total: self.total }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(count(by.vars(&self.vars), by.var(self.value), by.var(self.total))))
    }
}

struct GlobalCardinality {
    vars: Vec<IntVar>,
    cover: Vec<i64>,
    counts: Vec<IntVar>,
}

impl Constraint for GlobalCardinality {
    fn scope(&self) -> Vec<IntVar> {
        [&self.vars[..], &self.counts].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        !self.is_broken(&all_known(values))
    }

    fn is_broken(&self, values: &[Option<i64>]) -> bool {
        let (values, counts) = values.split_at(self.vars.len());
        let mut known: Vec<i64> = values.iter().flatten().copied().collect();
        known.sort_unstable();
        let unknown = (values.len() - known.len()) as i64;
        self.cover.iter().zip(counts).any(|(&covered, total)| {
            let hits = (known.partition_point(|&value| value <= covered)
                - known.partition_point(|&value| value < covered)) as i64;
            total.is_some_and(|total| total < hits || total > hits + unknown)
        })
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(
            self.cover.len() == self.counts.len(),
            "global_cardinality needs one count for each covered value",
        )
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let counts = self.cover.iter().copied().zip(self.counts.iter().copied());
        let pairs: u64 = self.vars.iter().map(|&x| to.size(x).min(self.cover.len() as u64)).sum();
        // A pair costs two watches here, which is far less than a clause or a propagator.
        if pairs > 4 * MOST_PAIRS as u64 {
            occurrences::post(&self.vars, counts.clone().collect(), to);
        } else {
            for (value, total) in counts.clone() {
                to.check_limits()?;
                tally::post(self.vars.iter().map(|x| x.equals(value)), total, to);
            }
        }
        // The counts compete for the same variables, which no single one of them can see.
        let distinct: BTreeMap<i64, IntVar> = counts.collect();
        let cover: ValueSet = self.cover[..].into();
        let is_covered = |&&x: &&IntVar| to.value_set(x).intersection(&cover).len() == to.size(x).into();
        let (covered, all) = (self.vars.iter().filter(is_covered).count() as i64, self.vars.len() as i64);
        let sum: Sum = distinct.values().sum();
        if covered == all {
            return to.preferring(csp_core::Strength::Bounds, |to| to.post(sum.equal_to(all)));
        }
        to.post(sum.clone().no_less_than(covered))?;
        to.post(sum.no_more_than(all))
    }

    fn form(&self) -> Form<'_> {
        Form::Cardinality { vars: &self.vars, cover: &self.cover, counts: &self.counts }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(global_cardinality(by.vars(&self.vars), self.cover.clone(), by.vars(&self.counts))))
    }
}
