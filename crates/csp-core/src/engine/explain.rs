//! Turns the implication graph's compact causes into the atoms that they stand for.

use super::Engine;
use crate::state::Cause;
use crate::variable::Test;
use crate::{Atom, IntVar, Why};

impl Engine {
    /// Appends true atoms that imply `atom`, which follows from the implication graph's entry at `position` and is of its kind.
    #[inline]
    pub(crate) fn explain(&mut self, position: usize, atom: Atom, out: &mut Vec<Atom>) {
        self.expand(self.state.graph.entries[position].cause, position, atom, out);
    }

    /// Appends true atoms that can't hold together.
    pub(crate) fn explain_conflict(&mut self, out: &mut Vec<Atom>) {
        let (cause, atom) = self.state.graph.failure;
        self.expand(cause, self.state.graph.entries.len(), atom.unwrap_or(Atom::FALSE), out);
        out.extend(atom.filter(|_| !matches!(cause, Cause::Clause(_))).map(|atom| !atom));
    }

    #[inline]
    fn expand(&mut self, cause: Cause, position: usize, atom: Atom, out: &mut Vec<Atom>) {
        let (state, graph) = (&self.state, &self.state.graph);
        match cause {
            Cause::Decision | Cause::Unrecorded => {}
            Cause::Clause(clause) => {
                let falsified = self
                    .clauses
                    .literals(clause)
                    .filter(|&literal| state.literals.assignment.is_true(!literal));
                out.extend(falsified.map(|literal| state.literals.atom(!literal)));
            }
            Cause::Fixed(var) => {
                let x = IntVar::at(var as usize);
                out.push(x.equals(state.domains.min(x)));
            }
            Cause::Shifted { from, by } => out.push(Atom::bound(from, atom.value - by)),
            Cause::Met => out
                .extend([Atom::bound(atom.side, atom.value), Atom::bound(atom.side.opposite(), -atom.value)]),
            Cause::Skipped => {
                let skipped = graph.entries[position].old_bound..atom.value;
                out.push(Atom::bound(atom.side, skipped.start));
                let holes = graph.removals_before(atom.side.var(), position);
                let holes = holes.filter(|hole| skipped.contains(&atom.side.orient(hole.value)));
                out.extend(holes.take(skipped.end.abs_diff(skipped.start) as usize));
            }
            Cause::Path => {
                let decisions =
                    graph.entries[..position].iter().filter(|entry| matches!(entry.cause, Cause::Decision));
                out.extend(decisions.map(|entry| entry.atom));
            }
            Cause::Atoms { propagator, start, end } => {
                out.extend_from_slice(&graph.reasons[start as usize..end as usize]);
                out.extend_from_slice(self.agenda.slots[propagator as usize].guard_atoms());
            }
            Cause::Lazy { propagator, data } => {
                let slot = &mut self.agenda.slots[propagator as usize];
                let mut why = Why::new(state, position, out);
                slot.propagator.explain(atom, data, &mut why);
                let Why { blames_scope, work, .. } = why;
                self.state.work += if work == 0 { 6 * u64::from(slot.arity) } else { work };
                match blames_scope {
                    true => self.blame_scope(propagator, position, out),
                    false => out.extend_from_slice(slot.guard_atoms()),
                }
            }
            Cause::Unexplained { propagator } => self.blame_scope(propagator, position, out),
        }
    }

    /// The reason of last resort: all that the propagator could have read, as it was then.
    fn blame_scope(&self, propagator: u32, position: usize, out: &mut Vec<Atom>) {
        let slot = &self.agenda.slots[propagator as usize];
        let scope = self.model.scope(self.agenda.tickets[propagator as usize].constraint);
        let mut vars: Vec<usize> =
            slot.subscriptions().vars().chain(scope.iter().map(|x| x.index())).collect();
        vars.sort_unstable();
        vars.dedup();
        let mut why = Why::new(&self.state, position, out);
        vars.into_iter().for_each(|var| why.push_domain(IntVar::at(var)));
        out.extend_from_slice(slot.guard_atoms());
    }

    /// The weakest atom of the same kind as the entry at `position` that still implies `needed`.
    #[inline]
    pub(crate) fn in_entry_terms(&self, position: usize, needed: Atom) -> Atom {
        let logged = self.state.graph.entries[position].atom;
        match (logged.test, needed.test) {
            (Test::AtLeast, Test::AtLeast) => needed,
            (Test::AtLeast, Test::NotEqual) => Atom::bound(logged.side, logged.side.orient(needed.value) + 1),
            (Test::AtLeast, Test::Equal) => Atom::bound(logged.side, logged.side.orient(needed.value)),
            _ => logged,
        }
    }
}
