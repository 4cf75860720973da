//! Linear inequalities that propagators offer when bounds creep.

use std::ops::Deref;

use crate::{Domains, IntVar};

/// `sum(coefficient * variable) <= bound`, with the terms sorted by variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Row {
    pub(crate) terms: Vec<(usize, i128)>,
    pub(crate) bound: i128,
}

/// Collects inequalities for [`Propagator::relax`](crate::Propagator::relax). It also shows the domains.
#[derive(Debug)]
pub struct Relaxation<'a> {
    pub(crate) domains: &'a Domains,
    pub(crate) is_creeping: &'a [bool],
    /// In each group, at least one row holds.
    pub(crate) groups: Vec<Vec<Row>>,
    /// How many more statements it looks at. A propagator may offer one for each pair of its variables.
    pub(crate) room: u64,
}

impl Relaxation<'_> {
    /// States that the sum of `coefficient * variable` is at most `bound`.
    pub fn at_most(&mut self, terms: impl IntoIterator<Item = (i128, IntVar)>, bound: i128) {
        self.one_of([(terms, bound)]);
    }

    /// States that `x <= y`.
    pub fn less_equal(&mut self, x: IntVar, y: IntVar) {
        self.at_most([(1, x), (-1, y)], 0);
    }

    /// States that at least one of several inequalities, each as for [`at_most`](Self::at_most), holds.
    pub fn one_of<T: IntoIterator<Item = (i128, IntVar)>>(
        &mut self,
        cases: impl IntoIterator<Item = (T, i128)>,
    ) {
        if self.room == 0 {
            return;
        }
        self.room -= 1;
        let rows: Option<Vec<Row>> = cases.into_iter().map(|(terms, bound)| self.row(terms, bound)).collect();
        let Some(mut rows) = rows else { return };
        rows.retain(|row| self.least(row).is_none_or(|least| least <= row.bound));
        if rows.iter().any(|row| row.terms.len() > 1) && rows.iter().all(|row| !row.terms.is_empty()) {
            self.groups.push(rows);
        }
    }

    fn least_term(&self, var: usize, coefficient: i128) -> Option<i128> {
        let x = IntVar::at(var);
        coefficient.checked_mul(if coefficient > 0 { self.min(x) } else { self.max(x) }.into())
    }

    fn least(&self, row: &Row) -> Option<i128> {
        row.terms
            .iter()
            .try_fold(0i128, |sum, &(var, coefficient)| sum.checked_add(self.least_term(var, coefficient)?))
    }

    /// The inequality over the creeping variables alone, with the others at their most generous bound.
    fn row(&self, terms: impl IntoIterator<Item = (i128, IntVar)>, mut bound: i128) -> Option<Row> {
        let mut merged = std::collections::BTreeMap::<usize, i128>::new();
        for (coefficient, x) in terms {
            bound = bound.checked_sub(coefficient.checked_mul(x.offset.into())?)?;
            let total = merged.entry(x.index()).or_default();
            *total = total.checked_add(coefficient.checked_mul(x.side.orient(1).into())?)?;
        }
        let mut terms = Vec::new();
        for (var, coefficient) in merged {
            if self.is_creeping[var] && coefficient != 0 {
                terms.push((var, coefficient));
            } else {
                bound = bound.checked_sub(self.least_term(var, coefficient)?)?;
            }
        }
        Some(Row { terms, bound })
    }
}

impl Deref for Relaxation<'_> {
    type Target = Domains;
    fn deref(&self) -> &Domains {
        self.domains
    }
}
