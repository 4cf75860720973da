//! The domains of the variables that the viewer shows, along the path to the current node.

use csp_core::{ConstraintId, Form, IntVar, Node, ValueSet};
use csp_problem::Problem;
use rustc_hash::FxHashMap;

use crate::format::Removal;
use crate::header::placed;

/// A failure is traced to single variables only in a scope up to this size, and only if it needs few of them.
const WIDEST_SEARCHED_SCOPE: usize = 256;
const LARGEST_CLASH: usize = 6;
/// More values than these are not told apart by who took them.
const MOST_WITNESSED_VALUES: u128 = 64;

struct Slot {
    /// Plain.
    var: IntVar,
    domain: ValueSet,
    /// Each place that shows it, with the shift or negation that is there.
    places: Vec<(usize, IntVar)>,
    /// Where its latest removals are in their node's list.
    latest: usize,
}

pub(crate) struct Shown {
    slots: Vec<Slot>,
    /// By the index of the variable.
    slot_of: FxHashMap<usize, usize>,
    /// Each slot that was narrowed, with its domain before.
    trail: Vec<(usize, ValueSet)>,
}

impl Shown {
    pub(crate) fn new(problem: &Problem) -> Self {
        let (mut slots, mut slot_of) = (Vec::new(), FxHashMap::default());
        let vars = placed(problem).map(|(array, at)| array.vars[at]);
        for (place, x) in vars.enumerate().filter(|(_, x)| x.index() != 0) {
            let var = x.parts().1;
            let slot = *slot_of.entry(var.index()).or_insert_with(|| {
                slots.push(Slot { var, domain: problem.model.domain(var), places: Vec::new(), latest: 0 });
                slots.len() - 1
            });
            slots[slot].places.push((place, x));
        }
        Self { slots, slot_of, trail: Vec::new() }
    }

    fn slot(&self, x: IntVar) -> Option<&Slot> {
        self.slot_of.get(&x.index()).map(|&slot| &self.slots[slot])
    }

    pub(crate) fn place(&self, x: IntVar) -> Option<usize> {
        Some(self.slot(x)?.places[0].0)
    }

    pub(crate) fn domain(&self, var: IntVar) -> Option<&ValueSet> {
        Some(&self.slot(var)?.domain)
    }

    fn value(&self, x: IntVar) -> Option<i64> {
        let (low, high) = self.domain(x)?.bounds()?;
        (low == high).then(|| x.parts().1.equals(low).value_for(x))
    }

    pub(crate) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(crate) fn undo(&mut self, mark: usize) {
        for (slot, domain) in self.trail.drain(mark..).rev() {
            self.slots[slot].domain = domain;
        }
    }

    /// Takes `values` from the plain `var`, and appends what that removes from each place.
    pub(crate) fn remove(
        &mut self,
        var: IntVar,
        values: &ValueSet,
        reason: u32,
        witness: Option<usize>,
        to: &mut Vec<Removal>,
    ) {
        let Some(&index) = self.slot_of.get(&var.index()) else { return };
        let slot = &mut self.slots[index];
        let lost = slot.domain.intersection(values);
        if lost.is_empty() {
            return;
        }
        let left = slot.domain.intersection(&lost.complement());
        self.trail.push((index, std::mem::replace(&mut slot.domain, left)));
        // A rule may nibble at a bound thousands of times in one node, which is one removal to a reader.
        let is_same =
            |last: &Removal| (last.place, last.reason, last.witness) == (slot.places[0].0, reason, witness);
        if !to.get(slot.latest).is_some_and(is_same) {
            slot.latest = to.len();
            let blank = |&(place, _): &(usize, IntVar)| Removal {
                place,
                reason,
                witness,
                values: ValueSet::default(),
            };
            to.extend(slot.places.iter().map(blank));
        }
        for (removal, (_, x)) in to[slot.latest..].iter_mut().zip(&slot.places) {
            let more = lost.transformed(x.parts().0, x.parts().2);
            removal.values = ValueSet::from_ranges(removal.values.ranges().chain(more.ranges()));
        }
    }

    /// The variables that have fewer values at `node` than are known to have gone.
    pub(crate) fn out_of_date(&self, node: &Node) -> Vec<IntVar> {
        let stale = self.slots.iter().filter(|slot| u128::from(node.size(slot.var)) < slot.domain.len());
        stale.map(|slot| slot.var).collect()
    }

    /// Cuts the `values` that `id` takes from `var` into parts, each with the place of the variable whose value rules it
    /// out, if one alone does; under a rule on `var` alone, its own. Where several would do, that is the `latest` one branched on.
    pub(crate) fn witnesses(
        &self,
        var: IntVar,
        values: ValueSet,
        id: ConstraintId,
        latest: Option<IntVar>,
        node: &Node,
    ) -> Vec<(ValueSet, Option<usize>)> {
        let scope = node.model().scope(id);
        let others = || scope.iter().copied().filter(|x| x.index() != var.index() && x.index() != 0);
        let is_distinct = matches!(node.model().constraint(id).form(), Form::AllDifferent(_));
        if others().next().is_none() {
            return vec![(values, self.place(var))];
        } else if !is_distinct || values.len() > MOST_WITNESSED_VALUES {
            let only = others().next().filter(|first| others().all(|x| x.index() == first.index()));
            return vec![(values, only.filter(|&x| self.value(x).is_some()).and_then(|x| self.place(x)))];
        }
        let holder = |value: i64| {
            let own = scope.iter().filter(|x| x.index() == var.index());
            let taken = own.map(|&x| var.equals(value).value_for(x));
            let is_holder =
                |&x: &IntVar| self.value(x).is_some_and(|held| taken.clone().any(|own| own == held));
            let branched = others().filter(|x| latest.is_some_and(|latest| latest.index() == x.index()));
            branched.chain(others()).find(is_holder).and_then(|x| self.place(x))
        };
        let mut held: Vec<_> = values.values().map(|value| (holder(value), value)).collect();
        held.sort_unstable();
        held.chunk_by(|a, b| a.0 == b.0)
            .map(|part| (part.iter().map(|item| item.1).collect(), part[0].0))
            .collect()
    }

    /// The places of a few variables whose values alone break `id` at `node`, if there are such.
    pub(crate) fn clash(&self, id: ConstraintId, node: &Node) -> Vec<usize> {
        let (scope, constraint) = (node.model().scope(id), node.model().constraint(id));
        let mut values: Vec<_> =
            scope.iter().map(|&x| node.value(x).filter(|_| node.is_assigned(x))).collect();
        if scope.len() > WIDEST_SEARCHED_SCOPE || !constraint.is_broken(&values) {
            return Vec::new();
        }
        let mut places = Vec::new();
        for (at, &x) in scope.iter().enumerate().rev().filter(|(_, x)| x.index() != 0) {
            let Some(value) = values[at].take() else { continue };
            if !constraint.is_broken(&values) {
                values[at] = Some(value);
                let Some(place) = self.place(x) else { return Vec::new() };
                places.push(place);
            }
        }
        places.sort_unstable();
        places.dedup();
        if places.len() > LARGEST_CLASH { Vec::new() } else { places }
    }
}
