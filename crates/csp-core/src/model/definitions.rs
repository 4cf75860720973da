//! Which variables only name a function of others, as `total` does in `total == x + y`. The rest are the real choices.

use super::KeyedTable;
use crate::{Atom, Comparison, ConstraintId, Form, IntVar, Model};

/// A constraint for each variable that is a function of others. No variable depends on itself.
pub(crate) struct Definitions {
    by_var: Vec<Option<ConstraintId>>,
    /// The defined variables, each after those that it depends on.
    pub(crate) order: Vec<usize>,
}

impl Definitions {
    pub(crate) fn new(model: &Model) -> Self {
        let mut is_open: Vec<bool> = model.0.domains.iter().map(|values| values.len() > 1).collect();
        let mut by_var = vec![None; is_open.len()];
        for id in model.constraints() {
            if let Form::Circuit(next) = model.constraint(id).form() {
                next.iter().for_each(|x| is_open[x.index()] = false);
            }
        }
        let mut equations = Vec::new();
        for id in model.constraints() {
            let form = model.constraint(id).form();
            if let Form::Linear { terms, comparison: Comparison::Equal, .. } = form {
                equations.push((id, terms));
            }
            let results =
                Some(results(form, model)).filter(|results| are_apart_from_inputs(results, model.scope(id)));
            for x in results.unwrap_or_default() {
                if std::mem::take(&mut is_open[x.index()]) {
                    by_var[x.index()] = Some(id);
                }
            }
        }
        // An equation with one candidate goes first, so that one with a choice can't take it away.
        let cost = model.objective().map(|objective| objective.var().index());
        for most_candidates in [1, usize::MAX] {
            equations.retain(|&(id, terms)| {
                let size = |x: IntVar| model.0.domains[x.index()].len();
                let candidates = terms.iter().filter(|&&(coefficient, x)| {
                    coefficient.abs() == 1 && is_open[x.index()] && (size(x) > 2 || terms.len() == 2)
                });
                let widest =
                    candidates.clone().map(|term| term.1).max_by_key(|&x| (Some(x.index()) == cost, size(x)));
                let Some(x) = widest.filter(|_| candidates.count() <= most_candidates) else { return true };
                (is_open[x.index()], by_var[x.index()]) = (false, Some(id));
                false
            });
        }
        let mut definitions = Self { by_var, order: Vec::new() };
        definitions.sort(model);
        definitions
    }

    pub(crate) fn of(&self, var: usize) -> Option<ConstraintId> {
        self.by_var[var]
    }

    /// Fills `order` by a depth-first search. A variable that closes a cycle loses its definition.
    fn sort(&mut self, model: &Model) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Due,
            Open,
            Done,
        }
        let (mut visits, mut stack) = (vec![Visit::Due; self.by_var.len()], Vec::new());
        for first in 1..visits.len() {
            stack.extend((visits[first] == Visit::Due).then_some((first, 0)));
            while let Some((var, read)) = stack.pop() {
                visits[var] = Visit::Open;
                let id = self.by_var[var];
                let scope = id.map_or(&[][..], |id| model.scope(id));
                let is_waiting = |x: &IntVar| {
                    let input = self.by_var[x.index()];
                    input.is_some() && input != id && visits[x.index()] != Visit::Done
                };
                match scope[read.min(scope.len())..].iter().position(is_waiting).map(|at| read + at) {
                    Some(at) if visits[scope[at].index()] == Visit::Due => {
                        stack.extend([(var, at + 1), (scope[at].index(), 0)]);
                        continue;
                    }
                    Some(_) => self.by_var[var] = None,
                    None => self.order.extend(id.map(|_| var)),
                }
                visits[var] = Visit::Done;
            }
        }
    }
}

/// The variables that `form` gives a value, once its others have theirs.
fn results(form: Form, model: &Model) -> Vec<IntVar> {
    let switch = |atom: Atom| {
        let (min, max) = model.bounds(atom.var()).into_inner();
        Vec::from_iter((max - min == 1 && atom.accepts(min) != atom.accepts(max)).then_some(atom.var()))
    };
    match form {
        Form::Cardinality { counts, .. } => counts.to_vec(),
        Form::Packing { loads, .. } => loads.to_vec(),
        Form::Table { vars: vars @ &[.., last], cells } => {
            Vec::from_iter(KeyedTable::new(vars, cells, model).map(|_| last))
        }
        Form::Parity(&[.., last]) => switch(last),
        Form::Conditional { condition, is_equivalence: true, .. } => switch(condition),
        other => Vec::from_iter(other.result()),
    }
}

/// Whether no result occurs twice in the scope.
fn are_apart_from_inputs(results: &[IntVar], scope: &[IntVar]) -> bool {
    let mut own: smallvec::SmallVec<[usize; 1]> =
        results.iter().map(|x| x.index()).filter(|&var| var != 0).collect();
    own.sort_unstable();
    own.dedup();
    scope.iter().filter(|x| own.binary_search(&x.index()).is_ok()).count() == own.len()
}
