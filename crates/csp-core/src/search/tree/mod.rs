//! A depth-first search. Read `depth_first` first: the other files keep bookkeeping, restarts and sharing out of it.

mod depth_first;
mod nodes;
mod parts;
mod restarts;

use std::sync::Arc;

use super::{ExactCover, Exchange, Guide, Plan, Runner, Stack, Stats, Subproblem, Turn};
use crate::domain::SPARE;
use crate::engine::Engine;
use crate::{Atom, Domains, RestartPolicy, SearchEvent, Stop};
use restarts::Restarts;

pub(crate) struct Tree {
    engine: Engine,
    guide: Guide,
    stack: Stack,
    restarts: Option<Restarts>,
    exchange: Arc<Exchange>,
    /// The cost to beat, and once there is one, the atom that says so.
    best: i64,
    improvement: Option<Atom>,
    stats: Stats,
    /// The work at which the search pauses.
    pause_at: u64,
    /// Whether the engine's domains are those of the stack's path.
    is_in_place: bool,
    has_started: bool,
    pub(crate) node_limit: u64,
    /// Counts solutions without stopping at them.
    pub(crate) is_counting: bool,
    /// What counts whole subtrees, if the model is an exact cover.
    pub(crate) cover: Option<Box<ExactCover>>,
}

impl Tree {
    pub(crate) fn new(
        mut engine: Engine,
        plan: Plan,
        restarts: Option<Box<dyn RestartPolicy>>,
        exchange: Arc<Exchange>,
    ) -> Self {
        let (depth, mut stack) = (engine.state.domains.all.len() + SPARE, Stack::default());
        engine.state.reserve_levels(depth);
        stack.choices.reserve(depth);
        stack.branches.reserve(2 * depth);
        Self {
            guide: Guide::new(plan, &mut engine),
            engine,
            stack,
            restarts: restarts.map(Restarts::new),
            exchange,
            best: i64::MAX,
            improvement: None,
            stats: Stats::default(),
            pause_at: 0,
            is_in_place: false,
            has_started: false,
            node_limit: u64::MAX,
            is_counting: false,
            cover: None,
        }
    }

    /// Searches for about `work`. A solution has yet to pass the exchange.
    pub(crate) fn search(&mut self, work: u64) -> Turn {
        if self.exchange.best() < self.best {
            (self.best, self.improvement) = (self.exchange.best(), Some(self.exchange.improvement()));
            self.guide.notes.incumbent = self.exchange.incumbent();
        }
        self.search_with_restarts(work).unwrap_or_else(Turn::Stopped)
    }

    fn search_with_restarts(&mut self, work: u64) -> Result<Turn, Stop> {
        if !std::mem::replace(&mut self.is_in_place, true) {
            self.replay()?;
        }
        let end = self.work().saturating_add(work);
        loop {
            let is_restart_due = self.restarts.as_ref().is_some_and(|restarts| restarts.is_due);
            self.pause_at = if is_restart_due { 0 } else { end };
            match self.depth_first()? {
                Turn::Paused if self.work() < end => self.restart()?,
                turn => return Ok(turn),
            }
        }
    }

    /// Propagates the root, and returns whether it survives.
    fn settle_root(&mut self, event: SearchEvent) -> Result<bool, Stop> {
        self.guide.notes.depth = 0;
        if self.guide.propagate(&mut self.engine, None).is_err() {
            self.close_leaf(Atom::TRUE)?;
            self.stack.truncate(0);
            return Ok(false);
        }
        if let Some(cost) = self.exchange.cost {
            self.exchange.raise_lower_bound(self.engine.state.domains.min(cost));
        }
        self.guide.announce(&self.engine, || event);
        Ok(true)
    }

    /// The domains after the root has been propagated, unless that fails.
    pub(crate) fn root(&mut self) -> Result<Option<&Domains>, Stop> {
        Ok(self.settle_root(SearchEvent::Started)?.then_some(&self.engine.state.domains))
    }

    /// As `State::effort`.
    pub(crate) fn effort(&self) -> u64 {
        self.engine.state.effort()
    }

    pub(crate) fn work(&self) -> u64 {
        self.engine.state.work
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.stats.nodes
    }

    /// Whether it is still on its way down from the root, and has never had to backtrack.
    pub(crate) fn is_on_first_dive(&self) -> bool {
        self.stats.failures == 0 && self.stats.solutions == 0
    }

    pub(crate) fn model_size(&self) -> u64 {
        self.engine.size
    }
}

impl Runner for Tree {
    fn advance(&mut self, work: u64) -> Turn {
        let turn = self.search(work);
        self.exchange.receive(turn)
    }

    fn stats(&self) -> Stats {
        self.guide.complete(&self.stats, &self.engine)
    }

    fn share_left(&self) -> Option<f64> {
        (self.stats.restarts == 0).then(|| self.stack.share_left())
    }

    fn remaining(&self) -> Option<Vec<Subproblem>> {
        (self.is_counting && self.stats.restarts == 0).then(|| Vec::from_iter(self.unexplored().subproblem()))
    }
}
