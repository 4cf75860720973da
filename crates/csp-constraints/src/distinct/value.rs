//! All-different at value strength, for many variables: a fixed variable's value leaves the others.

use csp_core::{
    Builder, Cell, Conflict, Context, Event, IntVar, Priority, Propagator, Status, Subscriptions,
};

use crate::LONG_RUN;

pub(super) fn post(vars: &[IntVar], to: &mut Builder) {
    let open = to.cell(vars.len() as i64);
    to.add(ByValue { vars: vars.iter().copied().zip(0..).collect(), place: (0..vars.len()).collect(), open });
}

struct ByValue {
    /// A sparse set: the first `open` have not yet been taken from the others. Each has its tag, which `place` finds.
    vars: Vec<(IntVar, usize)>,
    place: Vec<usize>,
    open: Cell,
}

impl Propagator for ByValue {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.vars.iter().for_each(|&(x, tag)| to.watch_tagged(x, Event::Fixed, tag));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut open = cx.get(self.open) as usize;
        while let Some(tag) = cx.next_changed() {
            let (place, x) = (self.place[tag], self.vars[self.place[tag]].0);
            if let Some(value) = cx.value(x).filter(|_| place < open) {
                open -= 1;
                self.vars.swap(place, open);
                (self.place[self.vars[place].1], self.place[tag]) = (place, open);
                cx.charge(3 * open);
                if open > LONG_RUN && cx.should_stop() {
                    return Ok(Status::Again);
                }
                self.vars[..open].iter().try_for_each(|&(y, _)| cx.remove(y, value, [x.equals(value)]))?;
            }
        }
        cx.set(self.open, open as i64);
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }
}
