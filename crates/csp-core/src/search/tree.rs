//! Depth-first search with branch and bound: the loop at the heart of every backtracking solver.

use std::sync::Arc;

use super::stack::{Choice, as_bound};
use super::{Exchange, Guide, Plan, Search, Stack, Stats, Subproblem, Turn};
use crate::engine::Engine;
use crate::state::Cause;
use crate::{Atom, Conflict, RestartPolicy, SearchEvent, Setback, Stop};

/// Nogoods are never dropped, so restarts end once they take this many words (256 MB).
const NOGOOD_BUDGET: usize = 1 << 26;
/// Runs of last branches are folded only below this depth, to keep ordinary trees as they are drawn.
const FOLDING_DEPTH: usize = 1 << 12;

struct Restarts {
    policy: Box<dyn RestartPolicy>,
    failures: u64,
    is_due: bool,
}

pub(crate) struct Tree {
    engine: Engine,
    guide: Guide,
    stack: Stack,
    restarts: Option<Restarts>,
    exchange: Arc<Exchange>,
    /// The cost to beat, and the atom that says so.
    best: i64,
    improvement: Atom,
    stats: Stats,
    /// Whether the engine's domains are those of the stack's path.
    is_in_place: bool,
    has_started: bool,
    pub(crate) node_limit: u64,
    /// Counts solutions without stopping at them.
    pub(crate) is_counting: bool,
}

impl Tree {
    pub(crate) fn new(
        mut engine: Engine,
        plan: Plan,
        restarts: Option<Box<dyn RestartPolicy>>,
        exchange: Arc<Exchange>,
    ) -> Self {
        Self {
            guide: Guide::new(plan, &mut engine),
            engine,
            stack: Stack::default(),
            restarts: restarts.map(|policy| Restarts { policy, failures: 0, is_due: false }),
            exchange,
            best: i64::MAX,
            improvement: Atom::TRUE,
            stats: Stats::default(),
            is_in_place: false,
            has_started: false,
            node_limit: u64::MAX,
            is_counting: false,
        }
    }

    fn explore(&mut self, work_limit: u64) -> Result<Turn, Stop> {
        loop {
            if self.stack.is_leaf_open {
                if self.engine.state.work >= work_limit {
                    return Ok(Turn::Paused);
                }
                if self.restarts.as_ref().is_some_and(|restarts| restarts.is_due) {
                    self.restart()?;
                    continue;
                }
                if !self.open_choice()? {
                    match self.close_solution() {
                        Some(found) => return Ok(found),
                        None => continue,
                    }
                }
            }
            match self.next_branch() {
                Some(_) if self.stats.nodes >= self.node_limit => return Err(Stop::NodeLimit),
                Some(branch) => self.take(branch)?,
                None => return Ok(Turn::Exhausted),
            }
        }
    }

    /// Asks the heuristics for the next choice. `false` means that every variable is assigned.
    #[inline]
    fn open_choice(&mut self) -> Result<bool, Stop> {
        let (mut cursor, depth) =
            self.stack.choices.last().map_or((0, 0), |parent| (parent.cursor, parent.depth + 1));
        let (first, share) = (self.stack.branches.len() as u32, self.stack.leaf_share());
        let Some(x) = self.guide.choose(&mut self.engine, &mut cursor, &mut self.stack.branches) else {
            return Ok(false);
        };
        if self.stats.nodes >= self.node_limit {
            self.stack.branches.truncate(first as usize);
            return Err(Stop::NodeLimit);
        }
        let (end, value_share) =
            (self.stack.branches.len() as u32, share / self.engine.state.domains.size(x) as i64 as f64);
        self.stack.choices.push(Choice {
            first,
            next: first,
            end,
            cursor,
            depth,
            has_survivor: false,
            share,
            value_share,
        });
        Ok(true)
    }

    /// Backtracks to the deepest choice that has a branch left, and returns that branch.
    #[inline]
    fn next_branch(&mut self) -> Option<Atom> {
        loop {
            let (level, choice) = (self.stack.choices.len().checked_sub(1)?, self.stack.choices.last()?);
            if choice.is_open() {
                self.engine.backtrack(level);
                return Some(self.stack.branches[choice.next as usize]);
            }
            self.stats.dead_ends += u64::from(!choice.has_survivor);
            self.stack.truncate(level);
        }
    }

    #[inline]
    fn take(&mut self, branch: Atom) -> Result<(), Stop> {
        let level = self.stack.choices.len() - 1;
        let choice = &mut self.stack.choices[level];
        choice.next += 1;
        let (depth, is_last) = (choice.depth, !choice.is_open());
        self.stats.nodes += 1;
        self.guide.notes.depth = depth;
        self.guide.announce(&self.engine, || SearchEvent::Branching(branch));
        if !(level > FOLDING_DEPTH && is_last && self.fold(branch)) {
            self.engine.state.push_level();
        }
        self.guide.notes.depth = depth + 1;
        // Set first, so that a limit reached in mid-propagation leaves this node among the remaining ones.
        self.stack.is_leaf_open = true;
        if self.descend(branch).is_ok() {
            self.stack.choices.last_mut().into_iter().for_each(|choice| choice.has_survivor = true);
            self.stats.note_survivor(depth + 1);
            self.guide.announce(&self.engine, || SearchEvent::Survived(branch));
            return Ok(());
        }
        self.fail(branch)?;
        self.stats.failures += 1;
        if let Some(restarts) = self.restarts.as_mut().filter(|restarts| !restarts.is_due) {
            restarts.failures += 1;
            restarts.is_due = restarts
                .policy
                .should_restart(&Setback { failures: restarts.failures, glue: depth as u32 + 1 });
        }
        Ok(())
    }

    #[cold]
    fn fold(&mut self, branch: Atom) -> bool {
        self.restarts.is_none()
            && as_bound(branch, &self.engine.state.domains).is_some_and(|bound| self.stack.fold(bound))
    }

    #[inline]
    fn descend(&mut self, branch: Atom) -> Result<(), Conflict> {
        self.engine.apply(branch, Cause::Decision)?;
        if self.best != i64::MAX {
            self.engine.apply(self.improvement, Cause::Decision)?;
        }
        self.guide.propagate(&mut self.engine, Some(branch))
    }

    /// Closes the leaf after a conflict, unless that was only a limit.
    #[inline]
    fn fail(&mut self, branch: Atom) -> Result<(), Stop> {
        self.engine.stop.map_or(Ok(()), Err)?;
        self.stack.is_leaf_open = false;
        let engine = &self.engine;
        self.guide.announce(engine, || SearchEvent::Failed { branch, constraint: engine.culprit() });
        Ok(())
    }

    /// Counts the solution at the leaf, and returns it if it is wanted.
    #[inline]
    fn close_solution(&mut self) -> Option<Turn> {
        self.stack.is_leaf_open = false;
        // A textbook policy of the user's own may have tested less than it should.
        if self.guide.notes.branched.is_some()
            && !self.engine.model.accepts(&self.guide.solution(&self.engine))
        {
            return None;
        }
        self.guide.announce(&self.engine, || SearchEvent::Solution);
        self.stack.drop_completion(self.guide.completing_from);
        if self.is_counting {
            self.stats.solutions += 1;
            return None;
        }
        let solution = self.guide.solution(&self.engine);
        // Or thousands of huge solutions would be copied and printed between two looks at the clock.
        self.engine.state.work += solution.0.len() as u64;
        let is_wanted = self.exchange.offer(&solution);
        self.stats.solutions += u64::from(is_wanted);
        self.read_exchange();
        is_wanted.then_some(Turn::Found(solution))
    }

    fn read_exchange(&mut self) {
        if self.exchange.best() < self.best {
            (self.best, self.improvement) = (self.exchange.best(), self.exchange.improvement());
            self.guide.notes.incumbent = self.exchange.incumbent();
        }
    }

    fn restart(&mut self) -> Result<(), Stop> {
        let nogoods = std::mem::take(&mut self.stack).nogoods();
        self.engine.backtrack(0);
        self.stats.restarts += 1;
        self.stats.nogoods += nogoods.len() as u64;
        for nogood in nogoods.into_iter().chain([vec![self.improvement]]) {
            self.engine.state.work += 8 * nogood.len() as u64;
            self.engine.add_clause(nogood);
        }
        let has_room = self.engine.clauses.words() < NOGOOD_BUDGET;
        self.restarts = self.restarts.take().filter(|_| has_room).map(|old| Restarts {
            failures: 0,
            is_due: false,
            ..old
        });
        self.settle_root(SearchEvent::Restarted).map(|_| ())
    }

    fn settle_root(&mut self, event: SearchEvent) -> Result<bool, Stop> {
        self.guide.notes.depth = 0;
        if self.guide.propagate(&mut self.engine, None).is_err() {
            self.fail(Atom::TRUE)?;
            self.stack.truncate(0);
            return Ok(false);
        }
        self.exchange.cost.inspect(|&cost| self.exchange.raise_floor(self.engine.state.domains.min(cost)));
        self.guide.announce(&self.engine, || event);
        Ok(true)
    }

    /// Brings the engine to the end of the stack's path. The branches on the way were counted by whoever took them.
    fn replay(&mut self) -> Result<(), Stop> {
        self.engine.backtrack(0);
        let is_whole_space = self.stack.is_leaf_open && self.stack.choices.is_empty();
        if !std::mem::replace(&mut self.has_started, true)
            && self.settle_root(SearchEvent::Started)?
            && is_whole_space
        {
            self.stats.note_survivor(0);
        }
        if self.engine.is_refuted {
            self.stack.truncate(0);
            self.stack.is_leaf_open = false;
        }
        for level in 0..self.stack.choices.len().saturating_sub(usize::from(!self.stack.is_leaf_open)) {
            let branch = self.stack.taken(&self.stack.choices[level]);
            self.engine.state.push_level();
            self.guide.notes.depth = self.stack.choices[level].depth + 1;
            if self.descend(branch).is_err() {
                self.fail(branch)?;
                self.stack.truncate(level + 1);
                break;
            }
        }
        Ok(())
    }

    /// Searches `stack` from now on.
    pub(crate) fn resume(&mut self, stack: Stack) {
        (self.stack, self.is_in_place) = (stack, false);
    }

    /// The atoms that halve the next variable's domain under `part`: none if it fails, and `None` if it holds one
    /// solution at most.
    pub(crate) fn halves(&mut self, part: &Subproblem) -> Result<Option<Vec<Atom>>, Stop> {
        self.stack = Stack::of(part, &self.engine.model);
        self.replay()?;
        if !self.stack.is_leaf_open {
            return Ok(Some(Vec::new()));
        }
        let mut cursor = 0;
        let chosen = self.guide.choose(&mut self.engine, &mut cursor, &mut Vec::new());
        Ok(chosen.filter(|_| cursor < self.guide.completing_from).map(|x| {
            let (min, max) = (self.engine.state.domains.min(x), self.engine.state.domains.max(x));
            let lower = x.at_most(min + (max - min) / 2);
            if min == max { vec![x.equals(min)] } else { vec![lower, !lower] }
        }))
    }

    /// Gives away open choices: all of them in search order, or only the shallowest.
    pub(crate) fn share(&mut self, all: bool) -> Vec<Stack> {
        match all {
            true => self.stack.detach_all(self.guide.completing_from),
            false => self.stack.detach_shallowest(self.guide.completing_from).into_iter().collect(),
        }
    }

    /// What is left to search. A solution that was being completed starts over.
    pub(crate) fn unexplored(&self) -> Stack {
        let mut stack = self.stack.clone();
        stack.drop_completion(self.guide.completing_from);
        stack.is_leaf_open |= stack.choices.len() < self.stack.choices.len();
        stack
    }

    pub(crate) fn work(&self) -> u64 {
        self.engine.state.work
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.stats.nodes
    }

    pub(crate) fn model_size(&self) -> u64 {
        self.engine.size
    }

    /// The domains after the root has been propagated, unless that fails.
    pub(crate) fn root(&mut self) -> Result<Option<&crate::Domains>, Stop> {
        Ok(self.settle_root(SearchEvent::Started)?.then_some(&self.engine.state.domains))
    }
}

impl Search for Tree {
    fn advance(&mut self, work: u64) -> Turn {
        self.read_exchange();
        let placed = if std::mem::replace(&mut self.is_in_place, true) { Ok(()) } else { self.replay() };
        placed.and_then(|()| self.explore(self.work().saturating_add(work))).unwrap_or_else(Turn::Stopped)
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
