//! Constraints that are made of others, and get their reasons from those.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use csp_core::{Atom, Builder, Constraint, Form, IntVar, ModelError, Rewrite, Sum};

use crate::{Compare, Vars, count_true, cumulative, disjunctive, implies, reify, require};

/// A constraint has a part for each variable and value only up to this many.
const MOST_PARTS: u64 = 10_000_000;

type Definition = dyn Fn(&[i64]) -> bool + Send + Sync;
type Parts = dyn Fn(&[IntVar], &mut Builder) -> Result<(), ModelError> + Send + Sync;

type Maker = dyn Fn(&[IntVar]) -> Arc<dyn Constraint> + Send + Sync;

/// What a form needs besides the scope.
#[derive(Clone)]
enum Shape {
    Opaque,
    ValueCount,
    ValueOrder(Arc<[i64]>),
    Packing(Arc<[i64]>),
    /// The constraint over the first `count` variables of the scope, and how to make it over others.
    AmongPresent {
        count: usize,
        tasks: Arc<dyn Constraint>,
        make: Arc<Maker>,
    },
}

#[derive(Clone)]
struct Composed {
    name: &'static str,
    scope: Vec<IntVar>,
    shape: Shape,
    validity: Result<(), ModelError>,
    definition: Arc<Definition>,
    parts: Arc<Parts>,
}

impl Constraint for Composed {
    fn scope(&self) -> Vec<IntVar> {
        self.scope.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        (self.definition)(values)
    }

    fn validate(&self) -> Result<(), ModelError> {
        self.validity.clone()
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        (self.parts)(&self.scope, to)
    }

    fn name(&self) -> &str {
        self.name
    }

    fn form(&self) -> Form<'_> {
        match &self.shape {
            Shape::ValueCount => Form::ValueCount { vars: &self.scope[1..], total: self.scope[0] },
            Shape::ValueOrder(values) => Form::FirstOccurrences { values, vars: &self.scope },
            Shape::Packing(sizes) if self.validity.is_ok() => {
                let (loads, bins) = self.scope.split_at(self.scope.len() - sizes.len());
                Form::Packing { loads, bins, sizes }
            }
            Shape::AmongPresent { count, tasks, .. } => {
                Form::AmongPresent { present: &self.scope[*count..], tasks: &**tasks }
            }
            _ => Form::Opaque,
        }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        let mut new = Self { scope: by.vars(&self.scope), ..self.clone() };
        if let Shape::AmongPresent { count, tasks, make } = &mut new.shape {
            *tasks = make(&new.scope[..*count]);
        }
        Some(Arc::new(new))
    }
}

fn composed(
    name: &'static str,
    scope: Vec<IntVar>,
    definition: impl Fn(&[i64]) -> bool + Send + Sync + 'static,
    parts: impl Fn(&[IntVar], &mut Builder) -> Result<(), ModelError> + Send + Sync + 'static,
) -> Composed {
    Composed {
        name,
        scope,
        shape: Shape::Opaque,
        validity: Ok(()),
        definition: Arc::new(definition),
        parts: Arc::new(parts),
    }
}

/// For each value, the facts that one of `vars` takes it; `None` if those are too many.
fn takers(vars: &[IntVar], to: &Builder) -> Option<BTreeMap<i64, Vec<Atom>>> {
    if vars.iter().map(|&x| to.size(x)).fold(0, u64::saturating_add) > MOST_PARTS {
        return None;
    }
    let mut takers = BTreeMap::<_, Vec<_>>::new();
    vars.iter()
        .for_each(|&x| to.values(x).for_each(|value| takers.entry(value).or_default().push(x.equals(value))));
    Some(takers)
}

/// No two of `vars` are equal, unless their value is one of `except`.
pub fn all_different_except<X: Vars>(vars: X, except: Vec<i64>) -> impl Constraint + use<X> {
    let except = Arc::new(BTreeSet::from_iter(except));
    let free = except.clone();
    let definition = move |values: &[i64]| {
        let mut seen = BTreeSet::new();
        values.iter().all(|value| free.contains(value) || seen.insert(value))
    };
    composed("AllDifferentExcept", vars.into_vars(), definition, move |vars, to| {
        let Some(takers) = takers(vars, to) else {
            to.by_definition();
            return Ok(());
        };
        for (_, atoms) in
            takers.into_iter().filter(|(value, atoms)| atoms.len() > 1 && !except.contains(value))
        {
            let total = to.int_var(0..=1)?;
            to.post(count_true(atoms, total))?;
        }
        Ok(())
    })
}

/// `vars` take exactly `count` different values.
pub fn nvalue<N: Into<IntVar>, X: Vars>(count: N, vars: X) -> impl Constraint + use<N, X> {
    let definition = |values: &[i64]| values[0] == BTreeSet::from_iter(&values[1..]).len() as i64;
    let counting =
        composed("NValue", [vec![count.into()], vars.into_vars()].concat(), definition, |scope, to| {
            let Some(takers) = takers(&scope[1..], to) else {
                to.by_definition();
                return Ok(());
            };
            let mut used = Vec::new();
            for atoms in takers.into_values() {
                used.push(to.bool_var().is_true());
                to.post(reify(used[used.len() - 1], crate::clause(atoms)))?;
            }
            to.clause([scope[0].at_most(scope.len() as i64 - 1)]);
            to.post(count_true(used, scope[0]))
        });
    Composed { shape: Shape::ValueCount, ..counting }
}

/// Each of `values` but the first occurs in `vars` only after the one before it has.
pub fn value_precede_chain<X: Vars>(values: Vec<i64>, vars: X) -> impl Constraint + use<X> {
    let pairs: Arc<[[i64; 2]]> = values.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    let chain = pairs.clone();
    let definition = move |word: &[i64]| {
        let first = |value: i64| word.iter().position(|&own| own == value);
        chain.iter().all(|&[a, b]| first(b).is_none_or(|b| first(a).is_some_and(|a| a < b)))
    };
    let ordering = composed("ValuePrecedeChain", vars.into_vars(), definition, move |vars, to| {
        for &[earlier, later] in pairs.iter() {
            to.check_limits()?;
            let mut has_occurred = Atom::FALSE;
            for x in vars {
                to.clause([has_occurred, x.differs(later)]);
                let before = std::mem::replace(&mut has_occurred, to.bool_var().is_true());
                to.post(reify(has_occurred, crate::clause([before, x.equals(earlier)])))?;
            }
        }
        Ok(())
    });
    Composed { shape: Shape::ValueOrder(values.into()), ..ordering }
}

/// Item `i` has `sizes[i]` and goes into `bins[i]`, from 0; `loads` are what each bin then holds.
pub fn bin_packing_load<L: Vars, B: Vars>(loads: L, bins: B, sizes: Vec<i64>) -> impl Constraint + use<L, B> {
    let (loads, bins, sizes) = (loads.into_vars(), bins.into_vars(), Arc::<[i64]>::from(sizes));
    let validity = require(bins.len() == sizes.len(), "bin_packing_load needs a size for each item");
    let (count, weights, shape) = (loads.len(), sizes.clone(), Shape::Packing(sizes.clone()));
    let definition = move |values: &[i64]| {
        let mut left: Vec<i128> = values[..count].iter().map(|&load| load.into()).collect();
        let mut put = |bin: i64, size: i64| {
            left.get_mut(usize::try_from(bin).ok()?).map(|left| *left -= i128::from(size))
        };
        let are_placed = values[count..].iter().zip(&*weights).all(|(&bin, &size)| put(bin, size).is_some());
        are_placed && left.iter().all(|&left| left == 0)
    };
    let packing = composed("BinPackingLoad", [loads, bins].concat(), definition, move |scope, to| {
        let (loads, bins) = scope.split_at(count);
        bins.iter().for_each(|&bin| to.restrict(bin, &(0..count as i64).into()));
        for (number, &load) in (0..).zip(loads) {
            to.check_limits()?;
            let mut terms = Vec::new();
            for (&bin, &size) in bins.iter().zip(&*sizes) {
                if to.contains(bin, number) {
                    let is_in = to.bool_var();
                    to.post(reify(is_in, bin.equals(number)))?;
                    terms.push((size, is_in));
                }
            }
            to.post(Sum::weighted(terms).equal_to(load))?;
        }
        to.post(loads.iter().sum::<Sum>().equal_to(sizes.iter().copied().sum::<Sum>()))
    });
    Composed { validity, shape, ..packing }
}

/// The constraint that `make` states over `own`, where from `first` on, each variable counts as 0 unless its task is
/// `present`.
fn among_present<C: Constraint>(
    name: &'static str,
    own: Vec<IntVar>,
    (first, present): (usize, Vec<IntVar>),
    make: impl Fn(&[IntVar]) -> C + Send + Sync + 'static,
) -> Composed {
    let make: Arc<Maker> = Arc::new(move |vars| Arc::new(make(vars)));
    let (count, whole) = (own.len(), make(&own));
    let shape = Shape::AmongPresent { count, tasks: whole.clone(), make: make.clone() };
    let definition = move |values: &[i64]| {
        let (mut own, present) = (values[..count].to_vec(), &values[count..]);
        own[first..]
            .iter_mut()
            .zip(present)
            .for_each(|(value, &is_present)| *value *= i64::from(is_present == 1));
        present.iter().all(|value| (0..=1).contains(value)) && whole.is_satisfied(&own)
    };
    let optional = composed(name, [own, present].concat(), definition, move |scope, to| {
        let mut own = scope[..count].to_vec();
        for (x, &is_present) in own[first..].iter_mut().zip(&scope[count..]) {
            to.restrict(is_present, &(0..=1).into());
            if to.value(is_present) != Some(1) {
                let values = csp_core::ValueSet::from_ranges([0..=0, to.min(*x)..=to.max(*x)]);
                let counted = to.int_var(values)?;
                to.clause([is_present.at_least(1), counted.equals(0)]);
                to.post(implies(is_present.at_least(1), counted.equal_to(*x)))?;
                *x = counted;
            }
        }
        to.post_shared(make(&own))
    });
    Composed { shape, ..optional }
}

fn same_lengths(lists: &[&Vec<IntVar>]) -> Result<usize, ModelError> {
    let is_even = lists.iter().all(|list| list.len() == lists[0].len());
    require(is_even, "each list needs one item for each task").map(|()| lists[0].len())
}

fn invalid(error: ModelError) -> Composed {
    Composed { validity: Err(error), ..composed("Invalid", Vec::new(), |_| false, |_, _| Ok(())) }
}

/// [`cumulative`], among the tasks whose `present` is 1.
pub fn optional_cumulative<S: Vars, D: Vars, R: Vars, C: Into<IntVar>, P: Vars>(
    starts: S,
    durations: D,
    demands: R,
    capacity: C,
    present: P,
) -> impl Constraint + use<S, D, R, C, P> {
    let (starts, durations, demands, present) =
        (starts.into_vars(), durations.into_vars(), demands.into_vars(), present.into_vars());
    same_lengths(&[&starts, &durations, &demands, &present]).map_or_else(invalid, |n| {
        let own = [starts, durations, demands, vec![capacity.into()]].concat();
        among_present("Cumulative", own, (2 * n, present), move |x| {
            cumulative(x[..n].to_vec(), x[n..2 * n].to_vec(), x[2 * n..3 * n].to_vec(), x[3 * n])
        })
    })
}

/// [`disjunctive`], among the tasks whose `present` is 1.
pub fn optional_disjunctive<S: Vars, D: Vars, P: Vars>(
    starts: S,
    durations: D,
    present: P,
) -> impl Constraint + use<S, D, P> {
    let (starts, durations, present) = (starts.into_vars(), durations.into_vars(), present.into_vars());
    same_lengths(&[&starts, &durations, &present]).map_or_else(invalid, |n| {
        among_present("Disjunctive", [starts, durations].concat(), (n, present), move |x| {
            disjunctive(x[..n].to_vec(), x[n..].to_vec())
        })
    })
}
