//! The two commonest constraints, `x != y` and `x <= y`, as edges that the kernel follows without a propagator.

use crate::Conflict;
use crate::branchless::{ones, passing};
use crate::groups::Groups;
use crate::state::{Cause, State, listen};
use crate::variable::{Side, Test};
use crate::{Atom, ConstraintId, Domains, IntVar};

pub(super) type Pair = (IntVar, IntVar, ConstraintId);

/// All the not-equal edges from one small domain to another. With the source fixed to its bit `i`, the target loses
/// `pattern` rotated left by `i`.
#[derive(Clone, Copy, Debug)]
struct Masked {
    target: u32,
    pattern: u64,
}

/// With the source at `v`, `target` is not (a difference), or is at least (a precedence), `v + shift`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) target: Side,
    pub(super) owner: ConstraintId,
    pub(super) shift: i64,
}

/// An edge that emptied a domain. Merged edges find out whose they were only if asked.
#[derive(Clone, Copy, Debug)]
pub(super) enum FailedEdge {
    Owned(ConstraintId),
    Merged { source: u32, target: u32 },
}

#[derive(Debug, Default)]
pub(super) struct Edges {
    masked: Groups<Masked>,
    /// The edges behind `masked`.
    pub(super) merged: Groups<Edge>,
    pub(super) differences: Groups<Edge>,
    /// By source side.
    pub(super) precedences: Groups<Edge>,
}

/// The edge of `x != y` from the plain variable under `x`.
fn difference(x: IntVar, y: IntVar, owner: ConstraintId) -> (usize, Edge) {
    let (x, y) = if x.side.is_negated() { (-x, -y) } else { (x, y) };
    (x.index(), Edge { target: y.side, owner, shift: x.offset - y.offset })
}

impl Edges {
    pub(super) fn new(differences: &[Pair], precedences: &[Pair], state: &mut State) -> Self {
        let domains = &mut state.domains;
        let count = domains.all.len();
        let span = |var: usize| domains.initial[var].1 - domains.initial[var].0;
        // The spans must fit one word together, so that a rotated pattern never wraps onto the target's values.
        let merges = |(source, edge): &(usize, Edge)| {
            !edge.target.is_negated() && span(*source) + span(edge.target.var()) < 64
        };
        let both_ways =
            differences.iter().flat_map(|&(x, y, id)| [difference(x, y, id), difference(y, x, id)]);
        let merged = Groups::from_pairs(count, both_ways.clone().filter(merges));
        let mut edges = Self {
            masked: merge(&merged, domains),
            merged,
            differences: Groups::from_pairs(count, both_ways.filter(|pair| !merges(pair))),
            precedences: Groups::default(),
        };
        for var in differences.iter().flat_map(|(x, y, _)| [x.index(), y.index()]) {
            let domain = &mut domains.all[var];
            if domain.listeners & listen::DIFFERS == 0 && domain.now.is_fixed() {
                state.fixed.push(var as u32);
            }
            domain.listeners |= listen::DIFFERS;
        }
        if !precedences.is_empty() {
            let edge = |x: IntVar, y: IntVar, owner| {
                (x.side.0 as usize, Edge { target: y.side, owner, shift: x.offset - y.offset })
            };
            let both_ways = precedences.iter().flat_map(|&(x, y, id)| [edge(x, y, id), edge(-y, -x, id)]);
            edges.precedences = Groups::from_pairs(2 * count, both_ways);
            edges.queue_precedences(state);
        }
        edges
    }

    /// Queues every source in topological order, so that the first pass over a chain is also the last.
    fn queue_precedences(&self, state: &mut State) {
        let mut seen = vec![false; 2 * state.domains.all.len()];
        let mut stack = Vec::new();
        for root in 0..seen.len() {
            stack.extend((!std::mem::replace(&mut seen[root], true)).then_some((Side(root as u32), 0)));
            while let Some((side, next)) = stack.pop() {
                if let Some(edge) = self.precedences.get(side.0 as usize).get(next) {
                    stack.push((side, next + 1));
                    stack.extend(
                        (!std::mem::replace(&mut seen[edge.target.0 as usize], true))
                            .then_some((edge.target, 0)),
                    );
                } else if next > 0 {
                    let domain = &mut state.domains.all[side.var()];
                    domain.listeners |= listen::PRECEDES << side.end();
                    domain.pending |= listen::PRECEDES << side.end();
                    state.raised.push_front(side);
                }
            }
        }
    }

    /// Takes the value of a newly fixed variable from its neighbours.
    #[inline(never)]
    pub(super) fn follow_fixed<const LEARN: bool>(
        &self,
        source: u32,
        state: &mut State,
    ) -> Result<(), FailedEdge> {
        let domain = &state.domains.all[source as usize];
        let (value, bit) = (domain.now.min(), domain.now.bits.trailing_zeros());
        let (masked, differences) = (self.masked.get(source as usize), self.differences.get(source as usize));
        state.work += 4 + 2 * (masked.len() + differences.len()) as u64;
        for chunk in masked.chunks(64) {
            // Which edges bite is close to random, so that is found first, without a branch.
            let all = &state.domains.all[..];
            for at in ones(passing(chunk, |edge| {
                all[edge.target as usize].now.bits & edge.pattern.rotate_left(bit) != 0
            })) {
                let Masked { target, pattern } = chunk[at];
                Self::remove_bits::<LEARN>(target as usize, pattern.rotate_left(bit), source, state)
                    .map_err(|_| FailedEdge::Merged { source, target })?;
            }
        }
        if differences.is_empty() {
            Ok(())
        } else {
            Self::follow_differences::<LEARN>(differences, source, value, state)
        }
    }

    #[inline(never)]
    fn follow_differences<const LEARN: bool>(
        edges: &[Edge],
        source: u32,
        value: i64,
        state: &mut State,
    ) -> Result<(), FailedEdge> {
        let lost = |edge: &Edge| edge.target.orient(value + edge.shift);
        for chunk in edges.chunks(64) {
            for at in ones(passing(chunk, |edge| state.domains.has(edge.target.var(), lost(edge)))) {
                let atom =
                    Atom::new(Side::positive(chunk[at].target.var()), Test::NotEqual, lost(&chunk[at]));
                state
                    .apply::<LEARN>(atom, Cause::Fixed(source))
                    .map_err(|_| FailedEdge::Owned(chunk[at].owner))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn remove_bits<const LEARN: bool>(
        target: usize,
        bits: u64,
        source: u32,
        state: &mut State,
    ) -> Result<(), Conflict> {
        let domain = &state.domains.all[target];
        if !LEARN {
            return state.narrow(target, domain.now.bits & !bits);
        }
        let base = domain.base;
        let removal = |bit: usize| Atom::new(Side::positive(target), Test::NotEqual, base + bit as i64);
        ones(domain.now.bits & bits)
            .try_for_each(|bit| state.change::<true>(removal(bit), Cause::Fixed(source)))
    }

    /// Passes a raised bound on to the sides that it precedes.
    #[inline]
    pub(super) fn follow_raised<const LEARN: bool>(
        &self,
        from: Side,
        state: &mut State,
    ) -> Result<(), FailedEdge> {
        state.domains.all[from.var()].pending &= !(listen::PRECEDES << from.end());
        let (lower, edges) = (state.domains.lower(from), self.precedences.get(from.0 as usize));
        state.work += 4 + 2 * edges.len() as u64;
        for edge in edges {
            if lower + edge.shift > state.domains.lower(edge.target) {
                let cause = Cause::Shifted { from, by: edge.shift };
                state
                    .raise::<LEARN>(edge.target, lower + edge.shift, cause)
                    .map_err(|_| FailedEdge::Owned(edge.owner))?;
            }
        }
        Ok(())
    }

    /// The constraint behind a failure, while the domains are still as it left them.
    pub(super) fn owner(&self, failed: FailedEdge, domains: &Domains) -> Option<ConstraintId> {
        match failed {
            FailedEdge::Owned(owner) => Some(owner),
            FailedEdge::Merged { source, target } => {
                let value = domains.all[source as usize].now.min();
                let bites = |edge: &&Edge| {
                    edge.target.var() == target as usize && domains.has(target as usize, value + edge.shift)
                };
                self.merged.get(source as usize).iter().find(bites).map(|edge| edge.owner)
            }
        }
    }
}

fn merge(edges: &Groups<Edge>, domains: &Domains) -> Groups<Masked> {
    let (mut masked, mut list) = (Groups::default(), Vec::<Masked>::new());
    let mut place_of = vec![0; domains.all.len()];
    for source in 0..domains.all.len() {
        for edge in edges.get(source) {
            let target = edge.target.var();
            if list.get(place_of[target]).is_none_or(|found| found.target as usize != target) {
                place_of[target] = list.len();
                list.push(Masked { target: target as u32, pattern: 0 });
            }
            let distance = domains.all[source].base + edge.shift - domains.all[target].base;
            list[place_of[target]].pattern |= 1 << distance.rem_euclid(64);
        }
        masked.push(list.drain(..));
    }
    masked
}
