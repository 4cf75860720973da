//! Flattened models are full of conditional inequalities over two or three variables, and most changes of a bound leave
//! them nothing to do. That is seen here in a few instructions, before a propagator is queued.
//!
//! A sum whose condition holds is *in force*, and is looked at whenever a bound rises. One whose condition is open can
//! only refute it, which waits until the bounds have settled.

use crate::groups::Groups;
use crate::propagate::ShortSum;
use crate::state::{Literal, State};
use crate::variable::Side;

/// Below this, no step of [`SumWatcher::slack`] can overflow.
const LARGEST_REACH: i128 = 1 << 61;

/// `when -> own * (the side that rose) + others <= limit`, for the propagator that enforces it.
#[derive(Clone, Copy, Debug)]
pub(super) struct SumWatcher {
    propagator: u32,
    when: Literal,
    own: (u32, Side),
    /// A sum of two has the constant variable here.
    others: [(u32, Side); 2],
    limit: i64,
}

impl SumWatcher {
    /// `None` if the numbers are too large.
    pub(super) fn new(sum: &ShortSum, propagator: u32, state: &mut State) -> Option<Self> {
        let (mut terms, mut limit, mut reach) = ([(0, Side::positive(0)); 3], i128::from(sum.limit), 0);
        for (&(coefficient, x), term) in sum.terms.iter().zip(&mut terms) {
            *term = (coefficient.try_into().ok()?, x.side);
            let (min, max) = state.domains.initial[x.index()];
            limit -= i128::from(coefficient) * i128::from(x.offset);
            reach += i128::from(coefficient) * i128::from(min.abs().max(max.abs()));
        }
        let limit = (reach + limit.abs() < LARGEST_REACH).then_some(limit as i64)?;
        let [own, others @ ..] = terms;
        Some(Self { propagator, when: state.literal(sum.when), own, others, limit })
    }

    /// The same sum, as each of its sides sees it.
    pub(super) fn for_each_side(self) -> impl Iterator<Item = (Side, Self)> + Clone {
        let (a, [b, c]) = (self.own, self.others);
        let turns = [(a, [b, c]), (b, [a, c]), (c, [a, b])].into_iter().filter(|(own, _)| own.1.var() != 0);
        turns.map(move |(own, others)| (own.1, Self { own, others, ..self }))
    }

    /// By how much the sum can still rise, and the most that another term could add to it.
    #[inline(always)]
    fn slack(&self, lower: i64, state: &State) -> (i64, i64) {
        let (mut slack, mut widest) = (self.limit - i64::from(self.own.0) * lower, 0);
        for &(coefficient, side) in &self.others {
            let bounds = &state.domains.all[side.var()].now.lower;
            slack -= i64::from(coefficient) * bounds[side.end()];
            widest = widest.max(i64::from(coefficient) * -(bounds[0] + bounds[1]));
        }
        (slack, widest)
    }
}

#[derive(Default)]
pub(super) struct ShortSums {
    all: Vec<SumWatcher>,
    /// By side: the sums with a condition, and those that are in force and not known to be entailed.
    conditional: Groups<SumWatcher>,
    in_force: Vec<Vec<SumWatcher>>,
    /// The sums that have come into force, with the level at which each did; and for each sum, whether it has.
    trail: Vec<(u32, u32)>,
    is_in_force: Vec<bool>,
    /// The sides whose conditional sums have yet to be looked at.
    waiting: Vec<Side>,
    is_waiting: Vec<bool>,
}

impl ShortSums {
    pub(super) fn new(all: Vec<SumWatcher>, sides: usize) -> Self {
        if all.is_empty() {
            return Self::default();
        }
        let conditional =
            all.iter().filter(|sum| sum.when != Literal::TRUE).flat_map(|sum| sum.for_each_side());
        Self {
            conditional: Groups::from_pairs(sides, conditional.map(|(side, sum)| (side.0 as usize, sum))),
            in_force: vec![Vec::new(); sides],
            is_in_force: vec![false; all.len()],
            is_waiting: vec![false; sides],
            all,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Notes that the propagator of a sum has run, and is not entailed.
    #[inline]
    pub(super) fn note_run(&mut self, at: u32, state: &State) {
        let sum = &self.all[at as usize];
        if !self.is_in_force[at as usize] && state.literals.assignment.is_true(sum.when) {
            self.is_in_force[at as usize] = true;
            self.trail.push((at, state.level() as u32));
            sum.for_each_side().for_each(|(side, sum)| self.in_force[side.0 as usize].push(sum));
        }
    }

    /// Wakes the sums in force that can now narrow a variable. Returns the work.
    #[inline(always)]
    pub(super) fn follow(&mut self, side: Side, state: &State, mut wake: impl FnMut(u32)) -> usize {
        let (at, lower) = (side.0 as usize, state.domains.lower(side));
        for sum in &self.in_force[at] {
            let (slack, widest) = sum.slack(lower, state);
            if widest > slack {
                wake(sum.propagator);
            }
        }
        if !self.is_waiting[at] && !self.conditional.get(at).is_empty() {
            self.is_waiting[at] = true;
            self.waiting.push(side);
        }
        2 + 3 * self.in_force[at].len()
    }

    #[inline]
    pub(super) fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Wakes the sums that can now refute their conditions. Returns the work.
    pub(super) fn check_conditions(&mut self, state: &State, mut wake: impl FnMut(u32)) -> usize {
        let (truth, mut work) = (&state.literals.assignment, 0);
        for side in self.waiting.drain(..) {
            let (sums, lower) = (self.conditional.get(side.0 as usize), state.domains.lower(side));
            self.is_waiting[side.0 as usize] = false;
            work += 2 + 2 * sums.len();
            for sum in sums {
                if (sum.slack(lower, state).0 < 0) & !truth.is_true(!sum.when) {
                    wake(sum.propagator);
                }
            }
        }
        work
    }

    /// Forgets the changes that a failure left unannounced.
    #[inline]
    pub(super) fn drop_waiting(&mut self) {
        self.waiting.drain(..).for_each(|side| self.is_waiting[side.0 as usize] = false);
    }

    #[inline]
    pub(super) fn backtrack(&mut self, level: usize) {
        while let Some((at, _)) = self.trail.pop_if(|entry| entry.1 as usize > level) {
            self.is_in_force[at as usize] = false;
            self.all[at as usize]
                .for_each_side()
                .for_each(|(side, _)| _ = self.in_force[side.0 as usize].pop());
        }
    }
}
