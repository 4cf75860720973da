//! Tree searches that leave the depth-first order: conflict-directed backjumping (Prosser, 1993) and limited
//! discrepancy search (Harvey and Ginsberg, 1995). They have a loop of their own, so plain search pays nothing.

use std::sync::Arc;

use super::{Exchange, Guide, Plan, Runner, Stats, Turn};
use crate::engine::{ConflictSet, Engine, RemovalCauses};
use crate::state::Cause;
use crate::{Atom, IntVar, Relation, SearchEvent, Stop};

/// A deeper path would take gigabytes.
const DEEPEST: usize = 1 << 22;

struct Choice {
    x: IntVar,
    branches: Vec<Atom>,
    taken: usize,
    cursor: u32,
    /// On the path to this choice.
    discrepancies: u64,
    /// The earlier choices that share the blame for the branches taken.
    blamed: ConflictSet,
    has_survivor: bool,
}

pub(crate) struct Backjumping {
    engine: Engine,
    guide: Guide,
    exchange: Arc<Exchange>,
    /// The choice at index `i` makes level `i + 1`.
    path: Vec<Choice>,
    has_started: bool,
    is_leaf_open: bool,
    /// Whether this pass has left out a branch for its discrepancies.
    has_cut: bool,
    stats: Stats,
    jumps: bool,
    /// The discrepancies that this pass allows, if they are limited.
    pub(crate) allowance: Option<u64>,
    pub(crate) node_limit: u64,
    pub(crate) enumerates: bool,
    pub(crate) is_counting: bool,
}

impl Backjumping {
    pub(crate) fn new(mut engine: Engine, plan: Plan, exchange: Arc<Exchange>, jumps: bool) -> Self {
        let mut guide = Guide::new(plan, &mut engine);
        guide.notes.removal_causes = (jumps && !engine.is_learning).then(RemovalCauses::default);
        Self {
            engine,
            guide,
            exchange,
            path: Vec::new(),
            has_started: false,
            is_leaf_open: false,
            has_cut: false,
            stats: Stats::default(),
            jumps,
            allowance: None,
            node_limit: u64::MAX,
            enumerates: false,
            is_counting: false,
        }
    }

    fn explore(&mut self, work_limit: u64) -> Result<Turn, Stop> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.start_pass(SearchEvent::Started)?;
        }
        while self.engine.state.work < work_limit {
            if std::mem::take(&mut self.is_leaf_open) {
                if let Some(found) = self.expand()? {
                    return Ok(found);
                }
            } else if !self.path.is_empty() {
                self.step()?;
            } else if std::mem::take(&mut self.has_cut) {
                self.allowance = self.allowance.map(|allowance| allowance + 1);
                self.stats.restarts += 1;
                self.start_pass(SearchEvent::Restarted)?;
            } else {
                return Ok(Turn::Exhausted);
            }
        }
        Ok(Turn::Paused)
    }

    fn start_pass(&mut self, event: SearchEvent) -> Result<(), Stop> {
        self.backtrack(0);
        self.is_leaf_open = event == SearchEvent::Restarted || self.settle(None)?;
        if self.is_leaf_open {
            self.stats.note_survivor(0);
            self.guide.announce(&self.engine, || event);
        }
        Ok(())
    }

    fn backtrack(&mut self, level: usize) {
        self.engine.backtrack(level);
        self.guide.notes.depth = level;
        if let Some(removal_causes) = &mut self.guide.notes.removal_causes {
            removal_causes.backtrack(level);
        }
    }

    /// Applies and propagates `branch`, or the root. Returns whether the node survives.
    fn settle(&mut self, branch: Option<Atom>) -> Result<bool, Stop> {
        let bound = (self.exchange.best() != i64::MAX).then(|| self.exchange.improvement());
        let applied =
            branch.into_iter().chain(bound).try_for_each(|atom| self.engine.apply(atom, Cause::Decision));
        if applied.and_then(|()| self.guide.propagate(&mut self.engine, branch)).is_ok() {
            return Ok(true);
        }
        self.engine.check_not_stopped()?;
        let (engine, branch) = (&self.engine, branch.unwrap_or(Atom::TRUE));
        self.guide.announce(engine, || SearchEvent::Failed { branch, constraint: engine.culprit() });
        Ok(false)
    }

    /// The discrepancies on the path through the branch of `choice` at `index`. Completing a solution is free.
    fn discrepancies(&self, choice: &Choice, index: usize) -> u64 {
        choice.discrepancies + u64::from(index > 0 && choice.cursor < self.guide.completing_from)
    }

    /// Opens a choice under the leaf, or closes the solution there.
    fn expand(&mut self) -> Result<Option<Turn>, Stop> {
        let (mut cursor, discrepancies) =
            self.path.last().map_or((0, 0), |last| (last.cursor, self.discrepancies(last, last.taken - 1)));
        let mut branches = Vec::new();
        if let Some(x) = self.guide.choose(&mut self.engine, &mut cursor, &mut branches) {
            let blamed = ConflictSet::default();
            self.path.push(Choice {
                x,
                branches,
                taken: 0,
                cursor,
                discrepancies,
                blamed,
                has_survivor: false,
            });
            return if self.path.len() > DEEPEST { Err(Stop::MemoryLimit) } else { Ok(None) };
        }
        let solution = self.guide.solution(&self.engine);
        let is_solution = self.guide.notes.branched.is_none() || self.engine.model.accepts(&solution);
        if is_solution {
            self.guide.announce(&self.engine, || SearchEvent::Solution);
            while self.path.pop_if(|choice| choice.cursor >= self.guide.completing_from).is_some() {}
        }
        self.retreat(ConflictSet::up_to(self.path.len()));
        // An earlier pass has found those with fewer discrepancies.
        let is_repeat = self.enumerates && self.allowance.is_some_and(|allowance| discrepancies < allowance);
        if !is_solution || is_repeat {
            return Ok(None);
        }
        self.stats.solutions += 1;
        let turn = (!self.is_counting).then(|| self.exchange.receive(Turn::Found(solution)));
        self.guide.notes.incumbent = self.exchange.incumbent();
        Ok(turn)
    }

    /// Takes the next branch of the deepest choice, or gives that choice up.
    fn step(&mut self) -> Result<(), Stop> {
        let depth = self.path.len() - 1;
        self.backtrack(depth);
        let choice = &self.path[depth];
        let Some(&branch) = choice.branches.get(choice.taken) else {
            self.give_up();
            return Ok(());
        };
        if self.allowance.is_some_and(|allowance| self.discrepancies(choice, choice.taken) > allowance) {
            self.has_cut = true;
            self.retreat(ConflictSet::up_to(depth));
            return Ok(());
        }
        if self.stats.nodes >= self.node_limit {
            return Err(Stop::NodeLimit);
        }
        self.path[depth].taken += 1;
        self.stats.nodes += 1;
        self.guide.announce(&self.engine, || SearchEvent::Branching(branch));
        self.engine.state.push_level();
        self.guide.notes.depth = depth + 1;
        if let Some(removal_causes) =
            self.guide.notes.removal_causes.as_mut().filter(|_| branch.relation() != Relation::Equal)
        {
            removal_causes.note_removal(depth + 1, branch.var(), [depth + 1].into_iter().collect());
        }
        if self.settle(Some(branch))? {
            (self.path[depth].has_survivor, self.is_leaf_open) = (true, true);
            self.stats.note_survivor(depth + 1);
            self.guide.announce(&self.engine, || SearchEvent::Survived(branch));
            return Ok(());
        }
        self.stats.failures += 1;
        let blamed = match &mut self.guide.notes.removal_causes {
            Some(removal_causes) => removal_causes.conflict.take(),
            None => self.jumps.then(|| ConflictSet::of_conflict(&mut self.engine)),
        };
        self.retreat(blamed.unwrap_or_else(|| ConflictSet::up_to(depth + 1)));
        Ok(())
    }

    /// Leaves the deepest choice, all of whose branches are done.
    fn give_up(&mut self) {
        let Some(Choice { x, branches, mut blamed, has_survivor, .. }) = self.path.pop() else { return };
        self.stats.dead_ends += u64::from(!has_survivor);
        // Unless the branches cover every value there is, whatever removed the others shares the blame.
        if !matches!(branches[..], [first, second] if first == !second) {
            blamed.add(&match &self.guide.notes.removal_causes {
                Some(removal_causes) => removal_causes.of_domain(x),
                None if self.jumps => ConflictSet::of_domain(x, &mut self.engine),
                None => ConflictSet::up_to(self.path.len()),
            });
        }
        self.retreat(blamed);
    }

    /// Jumps to the deepest choice that is to blame, which inherits the rest of the blame.
    fn retreat(&mut self, mut blamed: ConflictSet) {
        self.path.truncate(blamed.deepest());
        let level = self.path.len();
        if let Some(choice) = self.path.last_mut() {
            blamed.keep_below(level);
            choice.blamed.add(&blamed);
        }
    }
}

impl Runner for Backjumping {
    fn advance(&mut self, work: u64) -> Turn {
        self.explore(self.engine.state.work.saturating_add(work)).unwrap_or_else(Turn::Stopped)
    }

    fn stats(&self) -> Stats {
        self.guide.complete(&self.stats, &self.engine)
    }
}
