//! Counting: how many atoms hold, how often a value occurs, and global cardinality.

use csp_core::{
    Atom, Builder, Cell, Conflict, Constraint, Context, Event, IntVar, Lazy, ModelError, Propagator, Status,
    Subscriptions, Sum, Why,
};

use crate::{Atoms, Compare, Vars, reify, require};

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
        let atoms: Vec<Atom> = self.atoms.iter().copied().filter(|&atom| !to.holds(!atom)).collect();
        let (order, place) = ((0..atoms.len()).collect(), (0..atoms.len()).collect());
        let (open, hits) = (to.cell(atoms.len() as i64), to.cell(0));
        to.add(Tally {
            is_hit: vec![false; atoms.len()],
            atoms,
            total: self.total,
            order,
            place,
            open,
            hits,
        });
        Ok(())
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
        self.cover
            .iter()
            .zip(counts)
            .any(|(&covered, &total)| miscounts(values.iter().map(|&value| Some(value? == covered)), total))
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(
            self.cover.len() == self.counts.len(),
            "global_cardinality needs one count for each covered value",
        )
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        for (&value, &total) in self.cover.iter().zip(&self.counts) {
            CountTrue { atoms: self.vars.iter().map(|x| x.equals(value)).collect(), total }.post(to)?;
        }
        // The counts compete for the same variables, which no single one of them can see.
        let distinct: std::collections::BTreeMap<i64, IntVar> =
            self.cover.iter().copied().zip(self.counts.iter().copied()).collect();
        let is_covered = |&&x: &&IntVar| {
            to.size(x) <= distinct.len() as u64 && to.values(x).all(|value| distinct.contains_key(&value))
        };
        let (covered, all) = (self.vars.iter().filter(is_covered).count() as i64, self.vars.len() as i64);
        let sum: Sum = distinct.values().sum();
        if covered == all {
            return to.preferring(csp_core::Strength::Bounds, |to| to.post(sum.equal_to(all)));
        }
        to.post(sum.clone().no_less_than(covered))?;
        to.post(sum.no_more_than(all))
    }
}

struct Tally {
    atoms: Vec<Atom>,
    total: IntVar,
    /// A sparse set: the first `open` of `order` are the atoms not yet counted, and `place` is its inverse.
    order: Vec<usize>,
    place: Vec<usize>,
    /// For each atom that has been counted, whether it holds.
    is_hit: Vec<bool>,
    open: Cell,
    hits: Cell,
}

/// A lazy reason's data is the number of open atoms, with two flags: it rests on the atoms that don't hold, rather
/// than those that do; and on the total too.
const MISSES: u64 = 1 << 32;
const FORCED: u64 = 1 << 33;

impl Propagator for Tally {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch(self.total, Event::Bounds);
        for (at, &atom) in self.atoms.iter().enumerate() {
            to.watch_atom_tagged(atom, 2 * at + 1);
            to.watch_atom_tagged(!atom, 2 * at);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut open, mut hits) = (cx.get(self.open) as usize, cx.get(self.hits));
        while let Some(tag) = cx.next_changed() {
            let (at, is_hit, place) = (tag / 2, tag % 2 == 1, self.place[tag / 2]);
            cx.charge(8);
            if place < open && cx.holds(if is_hit { self.atoms[at] } else { !self.atoms[at] }) {
                (open, hits) = (open - 1, hits + i64::from(is_hit));
                self.order.swap(place, open);
                self.is_hit[at] = is_hit;
                (self.place[self.order[place]], self.place[at]) = (place, open);
            }
        }
        cx.set(self.open, open as i64);
        cx.set(self.hits, hits);
        cx.set_min(self.total, hits, Lazy(open as u64))?;
        cx.set_max(self.total, hits + open as i64, Lazy(open as u64 | MISSES))?;
        let (is_full, is_starved) = (cx.max(self.total) == hits, cx.min(self.total) == hits + open as i64);
        if !is_full && !is_starved {
            return Ok(Status::Again);
        }
        for atom in self.order[..open].iter().map(|&at| self.atoms[at]) {
            cx.infer(
                if is_full { !atom } else { atom },
                Lazy(open as u64 | FORCED | if is_full { 0 } else { MISSES }),
            )?;
        }
        Ok(Status::Entailed)
    }

    fn explain(&mut self, inferred: Atom, data: u64, why: &mut Why) {
        // Counting the misses is the same constraint, mirrored.
        let (total, flips) = if data & MISSES == 0 {
            (self.total, false)
        } else {
            (self.atoms.len() as i64 - self.total, true)
        };
        let needed = if data & FORCED == 0 { inferred.value_for(total) } else { why.max(total) };
        why.extend((data & FORCED != 0).then(|| total.at_most(needed)));
        // The atoms counted by then are still at the end of the order, the earliest last.
        let counted = self.order[data as u32 as usize..].iter().rev().filter(|&&at| self.is_hit[at] != flips);
        why.extend(
            counted.take(needed as usize).map(|&at| if flips { !self.atoms[at] } else { self.atoms[at] }),
        );
    }
}
