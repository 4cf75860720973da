//! The terms of a long sum whose least values have risen. A reason reads only those, which are often a few of thousands.

use csp_core::{Atom, Builder, Cell, Context, IntVar, Why};

use super::terms::{ABOVE, REFUTED, Term, Terms};

/// Above its flags, a lazy reason's data holds the position of the pruned term, and then how many terms had moved.
const TERM_SHIFT: u32 = 2;
const COUNT_SHIFT: u32 = 33;

#[derive(Clone, Copy)]
struct Start {
    coefficient: i64,
    x: IntVar,
    min: i64,
    has_two_values: bool,
}

/// One inequality: a sum, or the negation of one, is at most a constant.
pub(super) struct Moved {
    starts: Vec<Start>,
    /// By how much the sum could rise at the start.
    slack: i64,
    /// The first `count` are the positions of the terms that have moved, the earliest first.
    order: Vec<u32>,
    count: Cell,
    /// Scratch: the terms that a reason may weaken, with their bounds.
    loose: Vec<(u32, i64)>,
}

impl Moved {
    pub(super) fn new(terms: &Terms<i64>, side: u64, slack: i64, to: &mut Builder) -> Self {
        let start = |coefficient, x| Start {
            coefficient,
            x,
            min: to.min(x),
            has_two_values: to.max(x) - to.min(x) == 1,
        };
        let oriented = |x: IntVar| if side == ABOVE { -x } else { x };
        let starts: Vec<Start> =
            terms.list.iter().map(|term| start(term.coefficient, oriented(term.x))).collect();
        Self { order: vec![0; starts.len()], starts, slack, count: to.cell(0), loose: Vec::new() }
    }

    /// Notes that the least value of a term's variable went from `old` to `new`.
    #[inline(always)]
    pub(super) fn note(&mut self, cx: &mut impl Context, at: usize, old: i64, new: i64) {
        if old != new && old == self.starts[at].min {
            let count = cx.get(self.count);
            self.order[count as usize] = at as u32;
            cx.set(self.count, count + 1);
        }
    }

    #[inline(always)]
    pub(super) fn data(&self, cx: &impl Context, flags: u64, at: usize) -> u64 {
        flags | (at as u64) << TERM_SHIFT | (cx.get(self.count) as u64) << COUNT_SHIFT
    }

    /// The other terms' lower bounds, weakened as far as the sum's excess allows.
    pub(super) fn explain(&mut self, atom: Atom, data: u64, when: Atom, why: &mut Why) {
        let pruned = (data & REFUTED == 0).then_some(((data % (1 << COUNT_SHIFT)) >> TERM_SHIFT) as u32);
        let moved = &self.order[..(data >> COUNT_SHIFT) as usize];
        why.charge(8 + 6 * moved.len());
        let mut excess = -self.slack - 1;
        if let Some(start) = pruned.map(|at| &self.starts[at as usize]) {
            excess += start.coefficient * (atom.value_for(start.x) + 1 - start.min);
            why.extend((when != Atom::TRUE).then_some(when));
        }
        self.loose.clear();
        for &at in moved.iter().filter(|&&at| Some(at) != pruned) {
            let start = &self.starts[at as usize];
            let min = if start.has_two_values { start.min + 1 } else { why.min(start.x) };
            excess += start.coefficient * (min - start.min);
            self.loose.push((at, min));
        }
        self.loose.retain(|&(at, min)| {
            let Start { coefficient, x, .. } = self.starts[at as usize];
            let is_needed = min > why.root_min(x);
            why.extend((is_needed && coefficient > excess).then(|| x.at_least(min)));
            is_needed && coefficient <= excess
        });
        // Small terms come last, and dropping them first shortens the reason most.
        self.loose.sort_unstable();
        for &(at, min) in self.loose.iter().rev() {
            let Start { coefficient, x, .. } = self.starts[at as usize];
            Term { coefficient, x }.blame(min, &mut excess, why);
        }
    }
}
