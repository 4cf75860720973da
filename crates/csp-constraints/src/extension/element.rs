//! `array[index] == result`, where the array holds variables.

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Conflict, Constraint, Context, Event, Form, IntVar, Lazy, ModelError, Propagator,
    Relation, Relaxation, Rewrite, Status, Strength, Subscriptions, Why, because,
};

use super::lookup;
use crate::Vars;
use crate::supports::{Supports, equate, explain_disjoint};

/// Comparing each entry with the result value by value stops paying beyond this span.
const WIDEST_BY_VALUE: i64 = 512;

/// `array[index] == result`. An index outside the array is no solution. It usually has [`Strength::Domain`].
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let index = model.int_var(0..=9);
/// model.post(element([10, 20, 30], index, 30));
/// assert_eq!(Solver::new(&model).first()?.solution.unwrap().value(index), 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn element<A: Vars, I: Into<IntVar>, R: Into<IntVar>>(
    array: A,
    index: I,
    result: R,
) -> impl Constraint + use<A, I, R> {
    Element { array: array.into_vars(), index: index.into(), result: result.into() }
}

#[derive(Clone)]
struct Element {
    array: Vec<IntVar>,
    index: IntVar,
    result: IntVar,
}

impl Constraint for Element {
    fn scope(&self) -> Vec<IntVar> {
        [&[self.index, self.result], &self.array[..]].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        usize::try_from(values[0]).is_ok_and(|at| values[2..].get(at) == Some(&values[1]))
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.restrict(self.index, &(0..=self.array.len() as i64 - 1).into());
        let reachable = self.array.iter().zip(0..).filter(|&(_, at)| to.contains(self.index, at));
        match reachable.clone().map(|(&x, at)| Some((to.value(x)?, at))).collect() {
            Some(entries) => lookup::post(entries, self.index, self.result, to),
            None => {
                let positions = reachable.map(|(_, at)| at).collect();
                let by_value = to.strength().is_none_or(|strength| strength == Strength::Domain);
                to.add(Selection { of: self.clone(), positions, by_value, supports: Supports::default() });
            }
        }
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Element { array: &self.array, index: self.index, result: self.result }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(element(by.vars(&self.array), by.var(self.index), by.var(self.result))))
    }
}

struct Selection {
    of: Element,
    /// Where the index could point at the start.
    positions: Vec<i64>,
    by_value: bool,
    supports: Supports,
}

impl Propagator for Selection {
    fn subscribe(&self, to: &mut Subscriptions) {
        let event = if self.by_value { Event::Domain } else { Event::Bounds };
        self.positions.iter().for_each(|&at| to.watch_tagged(self.of.array[at as usize], event, at as usize));
        to.watch_tagged(self.of.index, Event::Domain, self.of.array.len());
        to.watch_tagged(self.of.result, event, self.of.array.len());
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (array, index, result) = (&self.of.array, self.of.index, self.of.result);
        // An entry that the index has left behind no longer matters.
        let mut matters = false;
        while !matters && let Some(at) = cx.next_changed() {
            matters = at == array.len() || cx.contains(index, at as i64);
        }
        if !matters || cx.min(index) < 0 || cx.max(index) >= array.len() as i64 {
            return Ok(Status::Fixpoint);
        } else if let Some(at) = cx.value(index) {
            equate(cx, array[at as usize], result, index.equals(at), self.by_value)?;
            return Ok(if cx.is_fixed(result) && cx.value(array[at as usize]) == cx.value(result) {
                Status::Entailed
            } else {
                Status::Again
            });
        }
        cx.charge(8 * cx.size(index) as usize);
        let apart = |at: i64| because(move |why: &mut Why| explain_disjoint(why, array[at as usize], result));
        let (min, max) = (cx.min(result), cx.max(result));
        if self.by_value && max - min < WIDEST_BY_VALUE {
            self.supports.reset(cx, result);
            cx.retain(
                index,
                |domains, at| self.supports.add_common(domains, result, array[at as usize]),
                apart,
            )?;
            let (least, greatest) = self.supports.bounds().unwrap_or((min, max));
            cx.set_min(result, least, Lazy(0))?;
            cx.set_max(result, greatest, Lazy(0))?;
            self.supports.prune(cx, result, |_| Lazy(0))?;
            return Ok(if cx.is_fixed(index) { self.finish(cx)? } else { Status::Fixpoint });
        }
        let (mut least, mut greatest) = (i64::MAX, i64::MIN);
        let overlaps = |domains: &csp_core::Domains, at: i64| {
            let (low, high) = (domains.min(array[at as usize]), domains.max(array[at as usize]));
            let overlaps =
                if low == high { domains.contains(result, low) } else { low <= max && min <= high };
            (least, greatest) =
                if overlaps { (least.min(low), greatest.max(high)) } else { (least, greatest) };
            overlaps
        };
        cx.retain(index, overlaps, apart)?;
        cx.set_min(result, least, Lazy(0))?;
        cx.set_max(result, greatest, Lazy(0))?;
        Ok(Status::Again)
    }

    /// Each entry was either not indexed, or could not give the result what it lost.
    fn explain(&mut self, atom: Atom, _: u64, why: &mut Why) {
        let Element { array, index, result } = &self.of;
        let (value, is_lower) =
            (atom.value_for(*result), (atom.relation() == Relation::AtLeast) == (result.parts().0 == 1));
        for &at in &self.positions {
            let (x, is_left) = (array[at as usize], index.differs(at));
            let same = if atom.relation() == Relation::NotEqual {
                x.differs(value)
            } else if is_lower {
                x.at_least(value)
            } else {
                x.at_most(value)
            };
            if why.holds(same) {
                why.push(same);
            } else if why.holds(is_left) {
                why.push(is_left);
            } else {
                // The entry's values beyond the bound are all missing from the result.
                let (x, result, bound) = if is_lower { (x, *result, value) } else { (-x, -*result, -value) };
                let low = why.min(x).max(why.min(result));
                why.push(if why.min(x) == low { x } else { result }.at_least(low));
                (low..bound).for_each(|value| {
                    why.push(if why.holds(x.differs(value)) { x } else { result }.differs(value))
                });
            }
        }
    }

    fn relax(&self, to: &mut Relaxation) {
        let open: Vec<i64> =
            self.positions.iter().copied().filter(|&at| to.contains(self.of.index, at)).collect();
        for sign in [1, -1] {
            to.one_of(
                open.iter().map(|&at| ([(sign, self.of.result), (-sign, self.of.array[at as usize])], 0)),
            );
        }
    }
}

impl Selection {
    /// The index has just been fixed, so its entry gets the result's values.
    fn finish(&self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let at = cx.min(self.of.index);
        equate(cx, self.of.array[at as usize], self.of.result, self.of.index.equals(at), true)
            .map(|()| Status::Again)
    }
}
