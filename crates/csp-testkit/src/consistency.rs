//! The three consistencies, by their definitions.

use csp_core::{Atom, Domains, IntVar, Model, Solution, Strength};

use crate::case::assignments;

/// Bounds that enclose more assignments than this are not checked.
const LARGEST_BOX: u64 = 20_000;

/// A value that `strength` would have removed from `domains`, if there is one.
pub(crate) fn unsupported(model: &Model, domains: &Domains, strength: Strength) -> Option<Atom> {
    let span = |x: IntVar| domains.max(x).abs_diff(domains.min(x)) + 1;
    let is_checkable = match strength {
        Strength::Value => model.vars().filter(|&x| !domains.is_fixed(x)).count() <= 1,
        Strength::Bounds => model.vars().map(span).fold(1, u64::saturating_mul) <= LARGEST_BOX,
        Strength::Domain => true,
    };
    if !is_checkable {
        return None;
    }
    let by_bounds = strength == Strength::Bounds;
    let usable = |x: IntVar| {
        if by_bounds { (domains.min(x)..=domains.max(x)).collect() } else { domains.values(x).collect() }
    };
    let satisfies = |candidate: &Solution| {
        model.constraints().all(|id| model.constraint(id).is_satisfied(&candidate.values(model.scope(id))))
    };
    let supports: Vec<Solution> = assignments(model.vars().map(usable))
        .into_iter()
        .map(Solution::from_iter)
        .filter(satisfies)
        .collect();
    let claimed = |x: IntVar| {
        domains
            .values(x)
            .filter(move |&value| !by_bounds || value == domains.min(x) || value == domains.max(x))
            .map(move |value| x.equals(value))
    };
    model.vars().flat_map(claimed).find(|&atom| !supports.iter().any(|support| support.holds(atom)))
}
