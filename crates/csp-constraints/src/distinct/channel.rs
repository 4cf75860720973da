//! A long `inverse`: when `forward[i]` loses `j`, `backward[j]` loses `i`. It prunes as two clauses for each pair
//! would, with a bit for each pair.

use csp_core::{
    Builder, CellArray, Conflict, Context, Event, IntVar, ModelError, Propagator, Status, Subscriptions, ones,
};

use crate::LONG_RUN;

/// `vars` is the forward list, then the backward one.
pub(super) fn post(vars: Vec<IntVar>, to: &mut Builder) -> Result<(), ModelError> {
    let length = vars.len() / 2;
    let mut seen = Vec::with_capacity(vars.len());
    for _ in &vars {
        to.check_limits()?;
        seen.push(
            to.cells((0..length).step_by(64).map(|from| (u64::MAX >> (64 - (length - from).min(64))) as i64)),
        );
    }
    to.add(Channel { vars, seen, pending: Vec::new() });
    Ok(())
}

struct Channel {
    vars: Vec<IntVar>,
    /// For each variable, a bit for each value whose loss has not been passed on.
    seen: Vec<CellArray>,
    pending: Vec<usize>,
}

impl Channel {
    /// Tells the other list what has happened to the variable at `at`.
    fn pass_on(&mut self, cx: &mut impl Context, at: usize) -> Result<(), Conflict> {
        let (x, length) = (self.vars[at], self.vars.len() / 2);
        let (own, others) = ((at % length) as i64, if at < length { length } else { 0 });
        if let Some(value) = cx.value(x).filter(|value| (0..length as i64).contains(value)) {
            let partner = others + value as usize;
            if cx.value(self.vars[partner]) != Some(own) {
                cx.fix(self.vars[partner], own, [x.equals(value)])?;
                self.pending.push(partner);
            }
        }
        for word in 0..length.div_ceil(64) {
            let cell = self.seen[at].at(word);
            let lost = cx.get(cell) as u64 & !cx.bits(x, 64 * word as i64);
            cx.charge(4 + 8 * lost.count_ones() as usize);
            if lost != 0 {
                cx.set(cell, cx.get(cell) & !lost as i64);
            }
            for value in ones(lost).map(|bit| 64 * word + bit) {
                let y = self.vars[others + value];
                if cx.contains(y, own) {
                    cx.remove(y, own, [x.differs(value as i64)])?;
                    self.pending.extend(cx.is_fixed(y).then_some(others + value));
                }
            }
        }
        Ok(())
    }
}

impl Propagator for Channel {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.vars.iter().enumerate().for_each(|(at, &x)| to.watch_tagged(x, Event::Domain, at));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        self.pending.clear();
        self.pending.extend(std::iter::from_fn(|| cx.next_changed()));
        while let Some(at) = self.pending.pop() {
            if self.vars.len() > LONG_RUN && cx.should_stop() {
                return Ok(Status::Again);
            }
            self.pass_on(cx, at)?;
        }
        Ok(Status::Fixpoint)
    }
}
