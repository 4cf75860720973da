//! Merges variables that an equation ties together, as `x == y + 3` or `x + y == 1` does. One of each group stays, and
//! the others become shifts or negations of it.

use super::Draft;
use crate::{Comparison, Form, IntVar, ModelError, Query, Rewrite};

/// A larger shift is left as an equation, so that shifts of shifts can't overflow.
const LARGEST_SHIFT: u64 = 1 << 60;

pub(super) fn merge(draft: &mut Draft, query: Query) -> Result<(), ModelError> {
    let stated = draft.stated;
    let pairs: Vec<(IntVar, IntVar)> = stated
        .constraints()
        .filter_map(|id| equal_pair(stated.constraint(id).form(), &draft.rewrite()))
        .collect();
    if pairs.is_empty() {
        return Ok(());
    }
    let must_stay = unmovable(draft, &pairs)?;
    // What is left of a stopped count is stored in terms of the outputs, so only an output may stand for one.
    let mut is_output = vec![stated.outputs().is_none() || query.seeks_one(); must_stay.len()];
    stated.outputs().into_iter().flatten().for_each(|x| is_output[x.index()] = true);
    let may_replace = |old: IntVar, new: IntVar| {
        !must_stay[old.index()] && is_output[old.index()] <= is_output[new.index()]
    };
    for (at, (x, y)) in pairs.into_iter().enumerate() {
        draft.check_limits(at)?;
        let (x, y) = (find(&mut draft.stand_ins, x), find(&mut draft.stand_ins, y));
        let (earlier, later) = if x.index() < y.index() { (x, y) } else { (y, x) };
        let choice =
            [(later, earlier), (earlier, later)].into_iter().find(|&(old, new)| may_replace(old, new));
        if let Some((old, new)) = choice.filter(|_| x.index() != y.index()) {
            replace(draft, old, new);
        }
    }
    for var in 0..must_stay.len() {
        find(&mut draft.stand_ins, IntVar::at(var));
    }
    Ok(())
}

/// The two things that `form` makes equal, if that is all that it says once its fixed variables are put in.
fn equal_pair(form: Form, known: &Rewrite) -> Option<(IntVar, IntVar)> {
    let Form::Linear { terms, comparison: Comparison::Equal, mut constant } = form else { return None };
    let mut open = smallvec::SmallVec::<[_; 2]>::new();
    for &(coefficient, x) in terms {
        match known.bounds(x).into_inner() {
            (min, max) if min == max => {
                constant = constant.checked_sub(coefficient.checked_mul(min.into())?)?
            }
            _ if open.len() == 2 => return None,
            _ => open.push((coefficient, x)),
        }
    }
    let [(a, x), (b, y)] = open[..] else { return None };
    let shift = (a != 0 && a.abs() == b.abs() && constant % a == 0).then(|| constant / a)?;
    let shift = i64::try_from(shift).ok().filter(|shift| shift.unsigned_abs() <= LARGEST_SHIFT)?;
    Some((x, if a == b { shift - y } else { shift + y }))
}

/// By variable, whether it is the objective or is in a constraint that can't be rewritten.
fn unmovable(draft: &Draft, pairs: &[(IntVar, IntVar)]) -> Result<Vec<bool>, ModelError> {
    let stated = draft.stated;
    let (mut is_paired, mut must_stay) = (vec![false; draft.domains.len()], vec![false; draft.domains.len()]);
    pairs.iter().flat_map(|&(x, y)| [x, y]).for_each(|x| is_paired[x.index()] = true);
    for id in stated.constraints() {
        draft.check_limits(id.index())?;
        let scope = stated.scope(id);
        if scope.iter().any(|x| is_paired[x.index()])
            && stated.constraint(id).rewritten(&draft.rewrite()).is_none()
        {
            scope.iter().for_each(|x| must_stay[x.index()] = true);
        }
    }
    if let Some(objective) = stated.objective() {
        must_stay[objective.var().index()] = true;
    }
    Ok(must_stay)
}

/// `x` in terms of the variable that stays for its group. Each variable on the way is pointed straight at that one.
fn find(stand_ins: &mut [IntVar], x: IntVar) -> IntVar {
    let parent = |&var: &usize| Some(stand_ins[var].index()).filter(|&parent| parent != var);
    let path: smallvec::SmallVec<[usize; 8]> = std::iter::successors(Some(x.index()), parent).collect();
    for &var in path.iter().rev().skip(2) {
        stand_ins[var] = Rewrite { stand_ins, domains: &[] }.var(stand_ins[var]);
    }
    Rewrite { stand_ins, domains: &[] }.var(x)
}

/// Lets the variable of `new` stand for that of `old`, which are equal, and gives it only the values that both allow.
fn replace(draft: &mut Draft, old: IntVar, new: IntVar) {
    let (old_sign, _, old_offset) = old.parts();
    let stand_in = if old_sign > 0 { new - old_offset } else { old_offset - new };
    let (sign, _, offset) = stand_in.parts();
    if offset.unsigned_abs() <= LARGEST_SHIFT {
        let allowed = draft.domains[old.index()].transformed(sign, -sign * offset);
        let common = draft.domains[new.index()].intersection(&allowed);
        // With no value in common, the equation stays, and search refutes it.
        if !common.is_empty() {
            (draft.domains[new.index()], draft.stand_ins[old.index()]) = (common, stand_in);
        }
    }
}
