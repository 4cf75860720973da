//! Branching on the literals that took part in recent conflicts (VSIDS), each with the value that it last had
//! (Pipatsrisawat and Darwiche, 2007).

use crate::state::{Literal, State};

const DECAY: f64 = 0.95;
const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Record {
    score: f64,
    place: u32,
    saved: Literal,
}

/// A binary heap of pairs of literals. Scores rise in place, which the standard heap can't do.
#[derive(Debug)]
pub(super) struct Activity {
    records: Vec<Record>,
    heap: Vec<u32>,
    /// Growing the reward is the same as decaying every score.
    reward: f64,
    /// Set while another order decides. Its conflicts would draw activity to its own variables, and there it would stay.
    pub(super) is_frozen: bool,
}

impl Default for Activity {
    fn default() -> Self {
        Self { records: Vec::new(), heap: Vec::new(), reward: 1.0, is_frozen: false }
    }
}

impl Activity {
    #[inline]
    pub(super) fn bump(&mut self, literal: Literal) {
        if self.is_frozen {
            return;
        }
        while self.records.len() <= literal.pair() {
            self.records.push(Record {
                score: 0.0,
                place: ABSENT,
                saved: Literal::of_pair(self.records.len()),
            });
        }
        let record = &mut self.records[literal.pair()];
        record.score += self.reward;
        // One that is absent is assigned, and goes back in when it is released.
        if record.place != ABSENT {
            let place = record.place as usize;
            self.sift_up(place);
        }
    }

    pub(super) fn decay(&mut self) {
        if self.is_frozen {
            return;
        }
        self.reward /= DECAY;
        if self.reward > 1e100 {
            self.records.iter_mut().for_each(|record| record.score *= 1e-100);
            self.reward *= 1e-100;
        }
    }

    /// Whether the literal has taken part in one of the last few hundred conflicts.
    pub(super) fn is_recent(&self, literal: Literal) -> bool {
        self.records.get(literal.pair()).is_some_and(|record| record.score > 1e-9 * self.reward)
    }

    /// Saves the values of literals that backtracking is about to release.
    #[inline]
    pub(super) fn release(&mut self, literals: &[Literal]) {
        for &literal in literals {
            let Some(record) = self.records.get_mut(literal.pair()) else { continue };
            record.saved = literal;
            if record.place == ABSENT && record.score > 0.0 {
                self.heap.push(literal.pair() as u32);
                self.sift_up(self.heap.len() - 1);
            }
        }
    }

    /// The most active literal that has no value, with the sign that it last had.
    pub(super) fn select(&mut self, state: &mut State) -> Option<Literal> {
        loop {
            let literal = self.records[*self.heap.first()? as usize].saved;
            let (truth, atom) = (&state.literals.assignment, state.literals.atom(literal));
            // A recycled literal stands for a constant.
            if !truth.is_true(literal) && !truth.is_true(!literal) && atom.var().index() != 0 {
                return Some(literal);
            }
            state.work += 16;
            self.records[self.heap.swap_remove(0) as usize].place = ABSENT;
            self.sift_down();
        }
    }

    #[inline]
    fn score(&self, place: usize) -> f64 {
        self.records[self.heap[place] as usize].score
    }

    #[inline]
    fn put(&mut self, place: usize, pair: u32) {
        self.heap[place] = pair;
        self.records[pair as usize].place = place as u32;
    }

    #[inline]
    fn sift_up(&mut self, mut place: usize) {
        let (pair, score) = (self.heap[place], self.score(place));
        while place > 0 && self.score((place - 1) / 2) < score {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, pair);
    }

    fn sift_down(&mut self) {
        let Some(&pair) = self.heap.first() else { return };
        let (score, mut place) = (self.score(0), 0);
        while 2 * place + 1 < self.heap.len() {
            let left = 2 * place + 1;
            let child =
                left + usize::from(left + 1 < self.heap.len() && self.score(left + 1) > self.score(left));
            if self.score(child) <= score {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, pair);
    }
}
