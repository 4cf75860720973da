//! Inequalities between starts that change from one neighbourhood to the next, as a constraint. Its reasons take them
//! for granted, which is sound in a search that forgets its clauses each time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::groups::Groups;
use crate::{
    Builder, Conflict, Constraint, Context, Event, IntVar, ModelError, Priority, Propagator, Status,
    Subscriptions,
};

#[derive(Default)]
struct Current {
    /// Each `x <= y` from the earliest on, and then each as `-y <= -x` from the latest on.
    pairs: Vec<(IntVar, IntVar)>,
    by_side: Groups<(IntVar, IntVar)>,
    is_new: bool,
}

#[derive(Clone)]
pub(crate) struct Precedences {
    starts: Vec<IntVar>,
    current: Arc<Mutex<Current>>,
}

impl Precedences {
    pub(super) fn new(starts: Vec<IntVar>) -> Self {
        Self { starts, current: Arc::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the inequalities. The propagator must then be woken, above the root.
    pub(super) fn set(&self, mut pairs: Vec<(IntVar, IntVar)>) {
        let mirrored: Vec<_> = pairs.iter().rev().map(|&(x, y)| (-y, -x)).collect();
        pairs.extend(mirrored);
        let sided = pairs.iter().map(|&pair| (pair.0.side.0 as usize, pair));
        let by_side = Groups::from_pairs(sided.clone().map(|entry| entry.0 + 1).max().unwrap_or(0), sided);
        *self.lock() = Current { pairs, by_side, is_new: true };
    }
}

impl Constraint for Precedences {
    fn scope(&self) -> Vec<IntVar> {
        Vec::new()
    }

    fn is_satisfied(&self, _: &[i64]) -> bool {
        true
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for Precedences {
    fn subscribe(&self, to: &mut Subscriptions) {
        for side in self.starts.iter().flat_map(|&x| [x, -x]) {
            to.watch_tagged(side, Event::Min, side.side.0 as usize);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        fn follow(pairs: &[(IntVar, IntVar)], cx: &mut impl Context) -> Result<(), Conflict> {
            cx.charge(2 + 6 * pairs.len());
            pairs.iter().try_for_each(|&(x, y)| cx.set_min(y, cx.min(x), [x.at_least(cx.min(x))]))
        }
        let mut current = self.lock();
        if !cx.is_at_root() {
            if std::mem::take(&mut current.is_new) {
                follow(&current.pairs, cx)?;
            }
            while let Some(side) = cx.next_changed() {
                follow(current.by_side.get(side), cx)?;
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Constant
    }
}
