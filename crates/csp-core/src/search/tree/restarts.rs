//! Restarts of depth-first search. Each finished subtree becomes a nogood, so nothing is searched twice.

use super::Tree;
use crate::{RestartPolicy, SearchEvent, Setback, Stop};

/// Nogoods are never dropped, so restarts end once they take this many words (256 MB).
const NOGOOD_BUDGET: usize = 1 << 26;

pub(super) struct Restarts {
    policy: Box<dyn RestartPolicy>,
    failures: u64,
    pub(super) is_due: bool,
}

impl Restarts {
    pub(super) fn new(policy: Box<dyn RestartPolicy>) -> Self {
        Self { policy, failures: 0, is_due: false }
    }

    pub(super) fn is_due_after_failure(&mut self, depth: usize) -> bool {
        if !self.is_due {
            self.failures += 1;
            self.is_due =
                self.policy.should_restart(&Setback { failures: self.failures, glue: depth as u32 });
        }
        self.is_due
    }
}

impl Tree {
    pub(super) fn restart(&mut self) -> Result<(), Stop> {
        let nogoods = std::mem::take(&mut self.stack).nogoods();
        self.engine.backtrack(0);
        self.stats.restarts += 1;
        self.stats.nogoods += nogoods.len() as u64;
        for nogood in nogoods.into_iter().chain(self.improvement.map(|atom| vec![atom])) {
            self.engine.state.work += 8 * nogood.len() as u64;
            self.engine.add_clause(nogood);
        }
        let has_room = self.engine.clauses.words() < NOGOOD_BUDGET;
        self.restarts = self.restarts.take().filter(|_| has_room).map(|old| Restarts::new(old.policy));
        self.settle_root(SearchEvent::Restarted).map(|_| ())
    }
}
