//! The terms of a linear constraint, and the reasons that all its bounds propagators share.

use std::ops::{AddAssign, Neg, SubAssign};

use csp_core::{Atom, Conflict, Context, IntVar, Lazy, Relaxation, Status, Why};
use num_integer::Integer;
use smallvec::SmallVec;

use super::Linear;

/// The type that sums are worked out in. Posting picks one in which nothing can wrap.
pub(super) trait Number:
    Integer + Copy + Send + 'static + From<i64> + Into<i128> + Neg<Output = Self> + AddAssign + SubAssign
{
    fn from_wide(number: i128) -> Self;

    /// For a number known to fit.
    #[inline]
    fn narrow(self) -> i64 {
        self.into() as i64
    }
}

impl Number for i64 {
    fn from_wide(number: i128) -> Self {
        number as i64
    }
}

impl Number for i128 {
    fn from_wide(number: i128) -> Self {
        number
    }
}

/// `coefficient * x`, with a positive coefficient.
#[derive(Clone, Copy, Debug)]
pub(super) struct Term<N> {
    pub(super) coefficient: N,
    pub(super) x: IntVar,
}

impl<N: Number> Term<N> {
    /// The whole steps of `x` that fit into `slack`. Most coefficients are 1, and division is slow.
    #[inline]
    pub(super) fn steps(&self, slack: N) -> N {
        if self.coefficient.is_one() { slack } else { slack / self.coefficient }
    }

    /// Adds its lower bound `min` to a reason, weakened or left out as far as `excess` can pay for.
    #[inline(always)]
    pub(super) fn blame(self, min: i64, excess: &mut N, why: &mut Why) {
        let Self { coefficient, x } = self;
        let gained = coefficient * N::from(min - why.root_min(x));
        if gained <= *excess {
            *excess -= gained;
        } else {
            let steps = if *excess < coefficient { N::zero() } else { *excess / coefficient };
            *excess -= steps * coefficient;
            why.push(x.at_least(min - steps.narrow()));
        }
    }
}

/// A lazy reason's data: which side of an equation it is about, and whether a term was pruned or the sum refuted.
pub(super) const BELOW: u64 = 0;
pub(super) const ABOVE: u64 = 1;
pub(super) const REFUTED: u64 = 2;

/// If `when` holds, the sum of `list` is compared with `constant`.
#[derive(Clone, Debug)]
pub(super) struct Terms<N> {
    pub(super) list: SmallVec<[Term<N>; 3]>,
    pub(super) constant: N,
    pub(super) when: Atom,
}

impl<N: Number> Terms<N> {
    pub(super) fn new(simple: &Linear, when: Atom) -> Self {
        let list = simple
            .terms
            .iter()
            .map(|&(coefficient, x)| Term { coefficient: N::from_wide(coefficient), x })
            .collect();
        Self { list, constant: N::from_wide(simple.constant.unwrap_or_default()), when }
    }

    /// Given how far the sum may rise from its least and fall from its greatest value, settles the constraint if that
    /// or its condition is enough to. `None` means that it is time to prune. `data` completes a lazy reason's flags.
    #[inline(always)]
    pub(super) fn settle<C: Context>(
        &self,
        cx: &mut C,
        rise: N,
        fall: N,
        data: impl Fn(&C, u64) -> u64,
    ) -> Option<Result<Status, Conflict>> {
        if rise < N::zero() || fall < N::zero() {
            let side = if rise < N::zero() { BELOW } else { ABOVE };
            let reason = Lazy(data(cx, side | REFUTED));
            return Some(cx.infer(!self.when, reason).map(|()| Status::Entailed));
        }
        (!cx.holds(self.when))
            .then(|| Ok(if cx.holds(!self.when) { Status::Entailed } else { Status::Fixpoint }))
    }

    /// The other terms' lower bounds, weakened as far as the sum's excess allows.
    pub(super) fn explain(&self, atom: Atom, data: u64, why: &mut Why) {
        let oriented = |term: &Term<N>| (term.coefficient, if data & ABOVE == 0 { term.x } else { -term.x });
        let is_pruned = |x: IntVar| data & REFUTED == 0 && x.index() == atom.var().index();
        let mut excess = if data & ABOVE == 0 { -self.constant } else { self.constant } - N::one();
        for (coefficient, x) in self.list.iter().map(oriented) {
            excess += coefficient * N::from(if is_pruned(x) { atom.value_for(x) + 1 } else { why.min(x) });
        }
        // Small terms come last, and dropping them first shortens the reason most.
        for (coefficient, x) in self.list.iter().rev().map(oriented).filter(|&(_, x)| !is_pruned(x)) {
            Term { coefficient, x }.blame(why.min(x), &mut excess, why);
        }
        why.extend((data & REFUTED == 0 && self.when != Atom::TRUE).then_some(self.when));
    }

    pub(super) fn relax(&self, to: &mut Relaxation, is_equation: bool) {
        for sign in [1, -1].into_iter().filter(|&sign| sign == 1 || is_equation) {
            if to.holds(self.when) {
                to.at_most(
                    self.list.iter().map(|term| (sign * term.coefficient.into(), term.x)),
                    sign * self.constant.into(),
                );
            }
        }
    }
}
