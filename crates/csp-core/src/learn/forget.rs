//! Keeps memory and propagation bounded by dropping the learned clauses and literals that are of least use.

use super::activity::Activity;
use crate::engine::{Engine, Quality};
use crate::state::Literal;

const FIRST_CAPACITY: usize = 4_000;
const GROWTH: usize = 500;
const LARGEST_CAPACITY: usize = 100_000;
/// Learned clauses take at most this many literals (64 MB), however few they are.
const MOST_LITERALS: usize = 1 << 24;

#[derive(Debug)]
pub(super) struct Memory {
    clauses: usize,
    literals: usize,
    capacity: usize,
    growth: usize,
}

impl Memory {
    /// The debug mode forgets every few clauses, so that small models too are made to.
    pub(super) fn new(is_audited: bool) -> Self {
        let (capacity, growth) = if is_audited { (2, 2) } else { (FIRST_CAPACITY, GROWTH) };
        Self { clauses: 0, literals: 0, capacity, growth }
    }

    pub(super) fn note_clause(&mut self, length: usize) {
        self.clauses += 1;
        self.literals += length;
    }

    /// Notes that every learned clause has been dropped.
    pub(super) fn clear(&mut self) {
        (self.clauses, self.literals) = (0, 0);
    }

    pub(super) fn is_full(&self) -> bool {
        self.clauses > self.capacity || self.literals > MOST_LITERALS
    }

    /// At a root fixpoint, keeps the better half: clauses of low glue (Audemard and Simon, 2009) and of recent use.
    pub(super) fn forget(&mut self, engine: &mut Engine, activity: &Activity, conflicts: u32) {
        let clauses = &engine.clauses;
        let badness = |Quality { glue, last_use }| {
            (u64::from(conflicts.wrapping_sub(last_use)) + 100) * u64::from(glue.min(16)).pow(2)
        };
        let mut learned: Vec<(u64, u32)> =
            clauses.all().filter_map(|id| Some((badness(clauses.quality(id)?), id))).collect();
        learned.sort_unstable();
        *self = Self {
            clauses: 0,
            literals: 0,
            capacity: (self.capacity + self.growth).min(LARGEST_CAPACITY),
            ..*self
        };
        for &(_, id) in &learned[..learned.len() / 2] {
            if self.literals < MOST_LITERALS / 2 {
                self.note_clause(clauses.literals(id).len());
            }
        }
        let mut dropped: Vec<u32> = learned[self.clauses..].iter().map(|entry| entry.1).collect();
        dropped.sort_unstable();
        engine.state.work += 4 * clauses.words() as u64;
        engine.clauses.compact(&engine.state, |id| dropped.binary_search(&id).is_err());

        let mut is_used = vec![false; engine.state.literals.len() / 2];
        engine
            .clauses
            .all()
            .flat_map(|id| engine.clauses.literals(id))
            .for_each(|literal| is_used[literal.pair()] = true);
        let is_kept = |literal: Literal| {
            literal.index() < engine.model_literals || is_used[literal.pair()] || activity.is_recent(literal)
        };
        engine.state.literals.recycle(is_kept);
        engine.skip_literal_trail();
    }
}
