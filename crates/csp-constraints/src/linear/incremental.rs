//! Bounds consistency for a long sum. A run costs as much as what changed, and what may have to be pruned.

use csp_core::{
    Atom, Builder, Cell, CellArray, Conflict, Context, Event, Lazy, Propagator, Relaxation, Status,
    Subscriptions, Why,
};

use super::moved::Moved;
use super::terms::{ABOVE, BELOW, Terms};

/// `sum <= constant`, or with `EQUAL`, `sum == constant`.
pub(super) struct Incremental<const EQUAL: bool> {
    /// Sorted by `widths`: how much each term could vary at the start, the most first.
    terms: Terms<i64>,
    widths: Vec<i64>,
    /// The bounds that `rise` and `fall` account for, two for each term.
    counted: CellArray,
    rise: Cell,
    fall: Cell,
    /// The terms before this one are fixed.
    first_open: Cell,
    /// Kept only under learning: for `BELOW`, and in an equation for `ABOVE`.
    moved: Vec<Moved>,
}

impl<const EQUAL: bool> Incremental<EQUAL> {
    pub(super) fn post(mut terms: Terms<i64>, to: &mut Builder) {
        let width = |coefficient: i64, x| coefficient * (to.max(x) - to.min(x));
        terms.list.sort_by_key(|term| -width(term.coefficient, term.x));
        let widths = terms.list.iter().map(|term| width(term.coefficient, term.x)).collect();
        let bounds: Vec<i64> = terms.list.iter().flat_map(|term| [to.min(term.x), to.max(term.x)]).collect();
        let sum = |end| -> i64 {
            terms
                .list
                .iter()
                .zip(bounds.chunks(2))
                .map(|(term, bounds): (_, &[i64])| term.coefficient * bounds[end as usize])
                .sum()
        };
        let slacks = [terms.constant - sum(BELOW), if EQUAL { sum(ABOVE) - terms.constant } else { 0 }];
        let [rise, fall, first_open] = [slacks[0], slacks[1], 0].map(|value| to.cell(value));
        let sides = if to.is_learning() { 1 + u64::from(EQUAL) } else { 0 };
        let moved = (0..sides).map(|side| Moved::new(&terms, side, slacks[side as usize], to)).collect();
        let counted = to.cells(bounds);
        to.add(Self { terms, widths, counted, rise, fall, first_open, moved });
    }

    /// Brings the two slacks up to date with one term.
    #[inline(always)]
    fn count(&mut self, cx: &mut impl Context, at: usize, (rise, fall): &mut (i64, i64)) {
        let term = &self.terms.list[at];
        let (lower, upper, min, max) =
            (self.counted.at(2 * at), self.counted.at(2 * at + 1), cx.min(term.x), cx.max(term.x));
        if let [below, above @ ..] = &mut self.moved[..] {
            below.note(cx, at, cx.get(lower), min);
            above.iter_mut().for_each(|above| above.note(cx, at, -cx.get(upper), -max));
        }
        *rise -= term.coefficient * (min - cx.get(lower));
        cx.set(lower, min);
        if EQUAL {
            *fall += term.coefficient * (max - cx.get(upper));
            cx.set(upper, max);
        }
    }

    /// The data of a lazy reason with `flags`, about the term `at`.
    #[inline(always)]
    fn data(&self, cx: &impl Context, flags: u64, at: usize) -> u64 {
        self.moved.get((flags & ABOVE) as usize).map_or(flags, |moved| moved.data(cx, flags, at))
    }

    fn prune(&mut self, cx: &mut impl Context, slacks: &mut (i64, i64)) -> Result<Status, Conflict> {
        let tightest = |(rise, fall): (i64, i64)| if EQUAL { rise.min(fall) } else { rise };
        let (mut first_open, before) = (cx.get(self.first_open) as usize, *slacks);
        let (start, mut at) = (first_open, first_open);
        while self.widths.get(at).is_some_and(|&width| width > tightest(*slacks)) && tightest(*slacks) >= 0 {
            let term = self.terms.list[at];
            let (min, max) = (cx.min(term.x), cx.max(term.x));
            let width = term.coefficient * (max - min);
            if width > slacks.0 {
                cx.set_max(
                    term.x,
                    min + if term.coefficient > slacks.0 { 0 } else { term.steps(slacks.0) },
                    Lazy(self.data(cx, BELOW, at)),
                )?;
                self.count(cx, at, slacks);
            } else if EQUAL && width > slacks.1 {
                cx.set_min(
                    term.x,
                    max - if term.coefficient > slacks.1 { 0 } else { term.steps(slacks.1) },
                    Lazy(self.data(cx, ABOVE, at)),
                )?;
                self.count(cx, at, slacks);
            }
            first_open += usize::from(first_open == at && cx.is_fixed(term.x));
            at += 1;
        }
        cx.charge(2 * (at - start));
        if first_open != start {
            cx.set(self.first_open, first_open as i64);
        }
        Ok(if EQUAL && *slacks != before { Status::Again } else { Status::Fixpoint })
    }
}

impl<const EQUAL: bool> Propagator for Incremental<EQUAL> {
    fn subscribe(&self, to: &mut Subscriptions) {
        for (at, term) in self.terms.list.iter().enumerate() {
            to.watch_tagged(term.x, if EQUAL { Event::Bounds } else { Event::Min }, at);
        }
        to.watch_atom(self.terms.when);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut slacks = (cx.get(self.rise), cx.get(self.fall));
        while let Some(at) = cx.next_changed() {
            self.count(cx, at, &mut slacks);
        }
        let mut status = Status::Again;
        // Most equations settle in two passes. One that creeps goes back to the engine, which can see why.
        for _ in 0..3 {
            let settled = self.terms.settle(cx, slacks.0, slacks.1, |cx, flags| self.data(cx, flags, 0));
            status = settled.unwrap_or_else(|| self.prune(cx, &mut slacks))?;
            if status != Status::Again {
                break;
            }
        }
        cx.set(self.rise, slacks.0);
        if EQUAL {
            cx.set(self.fall, slacks.1);
        }
        Ok(status)
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        self.moved[(data & ABOVE) as usize].explain(atom, data, self.terms.when, why);
    }

    fn relax(&self, to: &mut Relaxation) {
        self.terms.relax(to, EQUAL);
    }
}
