//! Bounds consistency for a short sum, by adding it up in each run (Harvey and Schimpf, 2002).

use csp_core::{
    Atom, Conflict, Context, Event, Lazy, Priority, Propagator, Relaxation, Status, Subscriptions, Why,
};

use super::terms::{ABOVE, BELOW, Number, Terms};

/// `sum <= constant`, or with `EQUAL`, `sum == constant`.
pub(super) struct Scanning<N, const EQUAL: bool>(pub(super) Terms<N>);

impl<N: Number, const EQUAL: bool> Propagator for Scanning<N, EQUAL> {
    fn subscribe(&self, to: &mut Subscriptions) {
        let Terms { list, constant, when } = &self.0;
        if !EQUAL && size_of::<N>() == size_of::<i64>() {
            let terms = list.iter().map(|term| (term.coefficient.narrow(), term.x));
            return to.watch_sum(*when, terms, constant.narrow());
        }
        list.iter().for_each(|term| to.watch(term.x, if EQUAL { Event::Bounds } else { Event::Min }));
        to.watch_atom(*when);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let terms = &self.0;
        let (mut rise, mut fall, mut widest) = (terms.constant, -terms.constant, N::zero());
        for term in terms.list.iter() {
            let (least, greatest) =
                (term.coefficient * cx.min(term.x).into(), term.coefficient * cx.max(term.x).into());
            (rise, fall, widest) = (rise - least, fall + greatest, widest.max(greatest - least));
        }
        if !EQUAL && fall <= N::zero() {
            return Ok(Status::Entailed);
        } else if let Some(settled) = terms.settle(cx, rise, fall, |_, flags| flags) {
            return settled;
        } else if widest <= rise && (!EQUAL || widest <= fall) {
            return Ok(Status::Fixpoint);
        }
        // One pass is enough, unless rounding or a hole takes a bound further than the slack asked for.
        let mut is_exact = true;
        for term in terms.list.iter() {
            let (x, mut min, mut max) = (term.x, cx.min(term.x), cx.max(term.x));
            if term.coefficient * (max - min).into() > rise {
                cx.set_max(x, min + term.steps(rise).narrow(), Lazy(BELOW))?;
                fall -= term.coefficient * (max - cx.max(x)).into();
                max = cx.max(x);
                is_exact &= term.coefficient * (max - min).into() == rise;
            }
            if EQUAL && term.coefficient * (max - min).into() > fall {
                if fall < N::zero() {
                    return Ok(Status::Again);
                }
                cx.set_min(x, max - term.steps(fall).narrow(), Lazy(ABOVE))?;
                rise -= term.coefficient * (cx.min(x) - min).into();
                min = cx.min(x);
                is_exact &= term.coefficient * (max - min).into() == fall;
            }
        }
        Ok(if is_exact || !EQUAL { Status::Fixpoint } else { Status::Again })
    }

    fn priority(&self) -> Priority {
        if self.0.list.len() <= 3 { Priority::Constant } else { Priority::Linear }
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        self.0.explain(atom, data, why);
    }

    fn relax(&self, to: &mut Relaxation) {
        self.0.relax(to, EQUAL);
    }
}
