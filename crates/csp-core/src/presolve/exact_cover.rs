//! Recognises a model that is nothing but an exact cover: Booleans, and sums of them that are 1, or at most 1.

use crate::groups::Groups;
use crate::search::ExactCover;
use crate::{Atom, Comparison, Form, IntVar, Model};

/// The counter looks at every item at each node, and recurses once for each chosen option.
const MOST_ITEMS: usize = 2000;

/// The Booleans that `form` sums, and whether one of them must be true.
fn as_item(form: Form, model: &Model) -> Option<(Vec<IntVar>, bool)> {
    let booleans = |atoms: &[Atom]| {
        atoms
            .iter()
            .map(|atom| (atom.accepts(1) && !atom.accepts(0)).then_some(atom.var()))
            .collect::<Option<_>>()
    };
    match form {
        Form::Linear { terms, comparison, constant } if terms.iter().all(|term| term.0 == constant) => {
            let is_required = comparison == Comparison::Equal && constant != 0;
            (is_required || comparison == Comparison::AtMost && constant > 0)
                .then(|| (terms.iter().map(|term| term.1).collect(), is_required))
        }
        Form::CountTrue { atoms, total } if model.bounds(total) == (1..=1) => Some((booleans(atoms)?, true)),
        Form::AtMostOne(atoms) => Some((booleans(atoms)?, false)),
        _ => None,
    }
}

pub(crate) fn exact_cover(model: &Model) -> Option<ExactCover> {
    let is_boolean = |x: IntVar| model.bounds(x).start() >= &0 && model.bounds(x).end() <= &1;
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for id in model.constraints() {
        match as_item(model.constraint(id).form(), model) {
            Some((vars, is_required)) if vars.iter().all(|&x| x.index() != 0 && is_boolean(x)) => {
                if is_required { &mut required } else { &mut optional }.push(vars);
            }
            // A clue has done its work at the root.
            _ if model.scope(id).len() <= 1 => {}
            _ => return None,
        }
        if required.len() + optional.len() > MOST_ITEMS {
            return None;
        }
    }
    let pairs = required
        .iter()
        .chain(&optional)
        .zip(0..)
        .flat_map(|(vars, item)| vars.iter().map(move |x| (x.index() - 1, item)));
    let items_of: Groups<u32> = Groups::from_pairs(model.vars().len(), pairs);
    let mut is_output = vec![model.outputs().is_none(); model.0.domains.len()];
    model.outputs().into_iter().flatten().for_each(|x| is_output[x.index()] = true);
    let is_option = |x: IntVar| {
        let items = items_of.get(x.index() - 1);
        let is_needed = items.first().is_some_and(|&item| (item as usize) < required.len());
        items.is_sorted_by(|a, b| a < b) && (is_needed && is_output[x.index()] || model.domain(x).len() == 1)
    };
    (!required.is_empty() && model.vars().all(is_option)).then(|| {
        let options = model.vars().map(|x| x.at_least(1)).collect();
        ExactCover::new(options, items_of.clone(), required.len(), required.len() + optional.len())
    })
}
