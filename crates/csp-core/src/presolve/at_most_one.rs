//! Finds sets of atoms of which each two exclude each other by a clause, and states each set as one constraint.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Draft;
use crate::{
    Atom, Builder, Conflict, Constraint, Context, Form, IntVar, ModelError, Priority, Propagator, Status,
    Subscriptions,
};

/// A smaller set propagates faster as clauses. The debug mode takes any, so that small models have some.
const SMALLEST_SET: usize = 12;
/// The search for sets looks at each clause about this often, which keeps it linear.
const LOOKS_PER_CLAUSE: usize = 8;

pub(super) fn gather(draft: &mut Draft) -> Result<(), ModelError> {
    let smallest = if draft.limits.is_vigilant { 3 } else { SMALLEST_SET };
    // For each two atoms that exclude each other, the clause that says so and is in no set yet.
    let mut clause_between = FxHashMap::<(Atom, Atom), usize>::default();
    let ordered = |a: Atom, b: Atom| (a.min(b), a.max(b));
    let mut arcs = Vec::new();
    for (at, constraint) in draft.constraints.iter().enumerate() {
        draft.check_limits(at)?;
        if let Form::Clause(&[a, b]) = constraint.form()
            && a != b
            && clause_between.insert(ordered(!a, !b), at).is_none()
        {
            arcs.extend([(!a, !b), (!b, !a)]);
        }
    }
    arcs.sort_unstable();
    let (mut looks_left, mut sets) = (LOOKS_PER_CLAUSE * clause_between.len(), Vec::new());
    let mut is_replaced = vec![false; draft.constraints.len()];
    for (at, around) in
        arcs.chunk_by(|a, b| a.0 == b.0).filter(|around| around.len() + 1 >= smallest).enumerate()
    {
        draft.check_limits(at)?;
        let mut rivals: Vec<Atom> = around.iter().map(|arc| arc.1).collect();
        // An atom is often in several sets, such as a row and a column.
        while rivals.len() + 1 >= smallest && looks_left > 0 {
            let mut set = vec![around[0].0];
            rivals.retain(|&rival| {
                let met = set
                    .iter()
                    .take_while(|&&member| clause_between.contains_key(&ordered(member, rival)))
                    .count();
                looks_left = looks_left.saturating_sub(met + 1);
                let joins = met == set.len();
                set.extend(joins.then_some(rival));
                met > 0 && !joins
            });
            if set.len() >= smallest {
                let pairs =
                    set.iter().enumerate().flat_map(|(at, &a)| set[..at].iter().map(move |&b| ordered(a, b)));
                pairs
                    .filter_map(|pair| clause_between.remove(&pair))
                    .for_each(|clause| is_replaced[clause] = true);
                sets.push(Arc::new(AtMostOne(set)) as Arc<dyn Constraint>);
            }
        }
    }
    let mut is_replaced = is_replaced.into_iter();
    draft.constraints.retain(|_| is_replaced.next() != Some(true));
    draft.constraints.append(&mut sets);
    Ok(())
}

#[derive(Clone)]
struct AtMostOne(Vec<Atom>);

impl Constraint for AtMostOne {
    fn scope(&self) -> Vec<IntVar> {
        self.0.iter().map(|atom| atom.var()).collect()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        self.0.iter().zip(values).filter(|(atom, value)| atom.accepts(**value)).count() <= 1
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::AtMostOne(&self.0)
    }
}

impl Propagator for AtMostOne {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.0.iter().enumerate().for_each(|(at, &atom)| to.watch_atom_tagged(atom, at));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        while let Some(at) = cx.next_changed() {
            let chosen = self.0[at];
            if cx.holds(chosen) {
                cx.charge(2 * self.0.len());
                self.0
                    .iter()
                    .filter(|&&other| other != chosen)
                    .try_for_each(|&other| cx.infer(!other, [chosen]))?;
                return Ok(Status::Entailed);
            }
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }
}
