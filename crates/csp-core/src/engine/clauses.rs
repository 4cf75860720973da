//! Clauses, propagated through two watched literals with a blocker (Moskewicz et al., "Chaff", 2001).
//!
//! The model's clauses, the nogoods of restarts and learned clauses all live here.

use smallvec::SmallVec;

use crate::state::{Cause, Literal, State};
use crate::{Atom, Conflict, ConstraintId};

/// A clause is these words in the arena, then its literals. The first two literals are the watched ones.
const LENGTH: usize = 0;
/// For a permanent clause, its constraint. For a learned one, its glue: the number of levels that it spans.
const OWNER_OR_GLUE: usize = 1;
/// For a learned clause, the number of conflicts when it last took part in one; else `PERMANENT`.
const LAST_USE: usize = 2;
/// Where the last search for a new watch ended. Starting there keeps long clauses linear (Gent, 2013).
const RESUME: usize = 3;
const HEADER: usize = 4;

const PERMANENT: u32 = u32::MAX;
const NO_OWNER: u32 = u32::MAX;
/// Marks the watch of a two-literal clause, whose blocker is the whole rest of it.
const BINARY: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
struct Watch {
    blocker: Literal,
    clause: u32,
}

/// How much a learned clause is worth keeping.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quality {
    pub(crate) glue: u32,
    pub(crate) last_use: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Clauses {
    arena: Vec<u32>,
    /// For each literal, the clauses to visit when it becomes false.
    watches: Vec<Vec<Watch>>,
    /// How much of the literal trail has been visited.
    pub(super) visited: usize,
}

impl Clauses {
    #[inline]
    pub(crate) fn literals(&self, clause: u32) -> impl ExactSizeIterator<Item = Literal> + '_ {
        let at = clause as usize;
        self.arena[at + HEADER..][..self.arena[at + LENGTH] as usize].iter().map(|&literal| Literal(literal))
    }

    pub(super) fn owner(&self, clause: u32) -> Option<ConstraintId> {
        let owner = self.arena[clause as usize + OWNER_OR_GLUE];
        (self.quality(clause).is_none() && owner != NO_OWNER).then_some(ConstraintId(owner))
    }

    /// `None` for a permanent clause.
    #[inline]
    pub(crate) fn quality(&self, clause: u32) -> Option<Quality> {
        let header = &self.arena[clause as usize..][..HEADER];
        (header[LAST_USE] != PERMANENT)
            .then(|| Quality { glue: header[OWNER_OR_GLUE], last_use: header[LAST_USE] })
    }

    pub(crate) fn set_quality(&mut self, clause: u32, quality: Quality) {
        self.arena[clause as usize + OWNER_OR_GLUE] = quality.glue;
        self.arena[clause as usize + LAST_USE] = quality.last_use.min(PERMANENT - 1);
    }

    /// The memory that the clauses take, in words.
    pub(crate) fn words(&self) -> usize {
        self.arena.len()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = u32> + '_ {
        let after = |&clause: &u32| Some(clause + HEADER as u32 + self.arena.get(clause as usize + LENGTH)?);
        std::iter::successors(Some(0), after).take_while(|&clause| (clause as usize) < self.arena.len())
    }

    /// Stores a permanent clause of two literals or more, and watches the first two.
    pub(crate) fn attach(&mut self, literals: &[Literal], owner: Option<ConstraintId>) -> u32 {
        let clause = self.arena.len() as u32;
        self.arena.extend([literals.len() as u32, owner.map_or(NO_OWNER, |id| id.0), PERMANENT, 2]);
        self.arena.extend(literals.iter().map(|literal| literal.0));
        let needed = literals.iter().fold(0, |most, literal| most.max((literal.index() | 1) + 1));
        self.watches.resize_with(needed.max(self.watches.len()), Vec::new);
        let marked = if literals.len() == 2 { clause | BINARY } else { clause };
        self.watches[literals[0].index()].push(Watch { blocker: literals[1], clause: marked });
        self.watches[literals[1].index()].push(Watch { blocker: literals[0], clause: marked });
        clause
    }

    /// Adds a permanent clause at the root. Returns its number, unless it was settled on the spot.
    pub(crate) fn add_at_root<const LEARN: bool>(
        &mut self,
        atoms: impl IntoIterator<Item = Atom>,
        owner: Option<ConstraintId>,
        state: &mut State,
    ) -> Result<Option<u32>, Conflict> {
        let mut open = SmallVec::<[Atom; 8]>::new();
        for atom in atoms {
            if state.domains.holds(atom) {
                return Ok(None);
            } else if !state.domains.holds(!atom) {
                open.push(atom);
            }
        }
        if open.len() > 1 {
            let mut literals: SmallVec<[Literal; 8]> = open.iter().map(|&atom| state.literal(atom)).collect();
            literals.sort_unstable();
            literals.dedup();
            if literals.len() > 1 {
                let is_trivial = literals.windows(2).any(|pair| pair[0] == !pair[1]);
                return Ok((!is_trivial).then(|| self.attach(&literals, owner)));
            }
        }
        state.apply::<LEARN>(open.first().copied().unwrap_or(Atom::FALSE), Cause::Unrecorded).map(|()| None)
    }

    /// At a root fixpoint, drops the clauses that are satisfied or that `keep` rejects. Clause numbers change.
    pub(crate) fn compact(&mut self, state: &State, mut keep: impl FnMut(u32) -> bool) {
        let watches = std::mem::take(&mut self.watches);
        let old = std::mem::replace(self, Self { watches, visited: self.visited, arena: Vec::new() });
        for list in &mut self.watches {
            list.shrink_to(2 * list.len());
            list.clear();
        }
        let (truth, mut open) = (&state.literals.assignment, Vec::new());
        for clause in old.all().filter(|&clause| keep(clause)) {
            if !old.literals(clause).any(|literal| truth.is_true(literal)) {
                open.clear();
                open.extend(old.literals(clause).filter(|&literal| !truth.is_true(!literal)));
                // A learned clause that watched a literal made late may have become unit unnoticed.
                if open.len() > 1 {
                    let moved = self.attach(&open, old.owner(clause));
                    old.quality(clause).into_iter().for_each(|quality| self.set_quality(moved, quality));
                }
            }
        }
    }

    /// Drops the clauses that were stored after the first `words`.
    pub(crate) fn truncate(&mut self, words: usize) {
        let mut clause = words;
        while clause < self.arena.len() {
            for &literal in &self.arena[clause + HEADER..][..2] {
                self.watches[literal as usize].retain(|watch| ((watch.clause & !BINARY) as usize) < words);
            }
            clause += HEADER + self.arena[clause + LENGTH] as usize;
        }
        self.arena.truncate(words);
    }

    /// Visits the clauses of each literal that has become false. On a conflict, returns the clause.
    #[inline]
    pub(super) fn propagate<const LEARN: bool>(&mut self, state: &mut State) -> Result<(), u32> {
        self.propagate_telling::<LEARN>(state, |_, _, _, _| {})
    }

    /// The same, and tells `on_unit` of each clause that has one atom left, just before that is made true.
    #[inline]
    pub(super) fn propagate_telling<const LEARN: bool>(
        &mut self,
        state: &mut State,
        on_unit: impl Fn(u32, Atom, &Self, &State) + Copy,
    ) -> Result<(), u32> {
        while let Some(&literal) = state.literals.assignment.trail.get(self.visited) {
            self.visited += 1;
            let Some(list) = self.watches.get_mut((!literal).index()).filter(|list| !list.is_empty()) else {
                continue;
            };
            let mut list = std::mem::take(list);
            state.work += 2 + list.len() as u64;
            let result = self.visit::<LEARN>(!literal, &mut list, state, on_unit);
            self.watches[(!literal).index()] = list;
            result?;
        }
        Ok(())
    }

    fn visit<const LEARN: bool>(
        &mut self,
        falsified: Literal,
        list: &mut Vec<Watch>,
        state: &mut State,
        on_unit: impl Fn(u32, Atom, &Self, &State),
    ) -> Result<(), u32> {
        let (mut kept, mut result) = (0, Ok(()));
        let mut next = 0;
        while next < list.len() {
            let mut watch = list[next];
            next += 1;
            if !state.literals.assignment.is_true(watch.blocker) {
                if watch.clause & BINARY == 0 && self.move_watch(falsified, &mut watch, state) {
                    continue;
                }
                if !state.literals.assignment.is_true(watch.blocker) {
                    let clause = watch.clause & !BINARY;
                    state.work += 8;
                    let atom = state.literals.atom(watch.blocker);
                    on_unit(clause, atom, self, state);
                    if state.change::<LEARN>(atom, Cause::Clause(clause)).is_err() {
                        (next, result) = (next - 1, Err(clause));
                        break;
                    }
                }
            }
            list[kept] = watch;
            kept += 1;
        }
        list.drain(kept..next);
        result
    }

    /// Tries to watch another literal than `falsified`. If not, leaves the other watched literal as the blocker.
    #[inline]
    fn move_watch(&mut self, falsified: Literal, watch: &mut Watch, state: &mut State) -> bool {
        let truth = &state.literals.assignment;
        let (header, rest) = self.arena[watch.clause as usize..].split_at_mut(HEADER);
        let literals = &mut rest[..header[LENGTH] as usize];
        watch.blocker = Literal(literals[0] ^ literals[1] ^ falsified.0);
        state.work += 4;
        if truth.is_true(watch.blocker) {
            return false;
        }
        let is_open = |&literal: &u32| !truth.is_true(!Literal(literal));
        let resume = header[RESUME] as usize;
        let found = literals[resume..].iter().position(is_open).map(|at| resume + at);
        let Some(at) = found.or_else(|| literals[2..resume].iter().position(is_open).map(|at| 2 + at)) else {
            return false;
        };
        header[RESUME] = at as u32;
        (literals[0], literals[1], literals[at]) = (watch.blocker.0, literals[at], falsified.0);
        self.watches[literals[1] as usize].push(*watch);
        true
    }
}
