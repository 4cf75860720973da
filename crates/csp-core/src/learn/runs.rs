//! What happens at the root, between two runs of the learning loop: taking in what other searches have found,
//! forgetting clauses, and asking a driver how to go on.

use std::sync::Arc;

use super::analysis::Nogood;
use super::learner::Halt;
use super::stride::Stride;
use super::{Driver, Learner, Order, Run};
use crate::search::{Exchange, Turn};
use crate::state::Cause;
use crate::{Atom, ConstraintId, Domains, IntVar, SearchEvent, Solution, Stats, Stop};

/// Only short clauses over few levels are worth another learner's attention.
const LONGEST_SHARED_CLAUSE: usize = 8;
const HIGHEST_SHARED_GLUE: u32 = 3;
/// Another search's solution ends a run only after this many conflicts, or a stream of small gains would end every dive.
const SHELTERED_CONFLICTS: u64 = 30;

pub(crate) struct Runs {
    learner: Learner,
    exchange: Arc<Exchange>,
    /// Its number among the learners that share clauses.
    author: usize,
    /// A variable from here on may mean something else to another learner.
    first_unshared: usize,
    clauses_read: usize,
    /// Blocks each solution, to find the next.
    pub(crate) enumerates: bool,
    is_mid_run: bool,
    /// The cost to beat.
    best: i64,
    /// The cost of the last solution found here, until the next run begins.
    own_cost: Option<i64>,
    stride: Stride,
    /// After [`Turn::Exhausted`], assumptions that can't hold together.
    pub(crate) failed_assumptions: Vec<Atom>,
}

impl Runs {
    pub(crate) fn new(learner: Learner, exchange: Arc<Exchange>, first_unshared: usize) -> Self {
        Self {
            learner,
            author: exchange.new_author(),
            exchange,
            first_unshared,
            clauses_read: 0,
            enumerates: false,
            is_mid_run: false,
            best: i64::MAX,
            own_cost: None,
            stride: Stride::default(),
            failed_assumptions: Vec::new(),
        }
    }

    /// Searches under `assumptions` from now on, keeping what was learned.
    pub(crate) fn assume(&mut self, assumptions: &[Atom]) {
        self.end_run();
        self.learner.decisions.assumptions = assumptions.to_vec();
        self.failed_assumptions.clear();
    }

    /// Whether a run is paused, and only its driver may go on.
    pub(crate) fn is_mid_run(&self) -> bool {
        self.is_mid_run
    }

    /// Goes on with the run, or begins one, for at most `work` and `nodes`. A solution has yet to pass the exchange.
    pub(crate) fn advance(&mut self, driver: &mut dyn Driver, work: u64, nodes: u64) -> Result<Turn, Stop> {
        let work_limit = self.learner.engine.state.work.saturating_add(work);
        self.learner.node_limit = self.nodes().saturating_add(nodes);
        if self.exchange.best() < self.best && self.learner.conflicts_in_run >= SHELTERED_CONFLICTS {
            self.end_run();
        }
        if !self.is_mid_run && !self.begin_run(driver)? {
            return Ok(Turn::Exhausted);
        }
        let (exchange, author, first_unshared) = (&self.exchange, self.author, self.first_unshared);
        let halt = self.learner.search(work_limit, driver, |nogood| {
            if is_worth_sharing(nogood) && are_all_before(first_unshared, &nogood.atoms) {
                exchange.publish(author, nogood.atoms.iter().map(|&atom| !atom).collect());
            }
        })?;
        Ok(match halt {
            Halt::Paused => Turn::Paused,
            Halt::Restart => {
                self.learner.stats.restarts += 1;
                self.end_run();
                Turn::Paused
            }
            Halt::Solution => Turn::Found(self.close_solution()),
            Halt::Refuted => Turn::Exhausted,
            Halt::FailedAssumption(last) => {
                let Learner { analysis, engine, decisions, .. } = &mut self.learner;
                let levels = analysis.decisions_behind(!last, engine);
                let earlier = levels.iter().rev().map(|level| decisions.assumptions[level - 1]);
                self.failed_assumptions = earlier.chain([last]).collect();
                Turn::Exhausted
            }
        })
    }

    fn end_run(&mut self) {
        self.learner.return_to_root();
        self.is_mid_run = false;
    }

    /// Returns whether the root survives.
    fn begin_run(&mut self, driver: &mut dyn Driver) -> Result<bool, Stop> {
        let has_improved = self.read_exchange();
        let learner = &mut self.learner;
        if !learner.propagate()? {
            return Ok(false);
        }
        if learner.memory.is_full() {
            learner.memory.forget(&mut learner.engine, &learner.activity, learner.analysis.conflicts);
        }
        let is_first = learner.stats.profile.is_empty();
        learner.stats.profile.extend(is_first.then_some(1));
        let event = if is_first { SearchEvent::Started } else { SearchEvent::Restarted };
        learner.guide.announce(&learner.engine, || event);

        let (root, mut run) = (learner.guide.node(&learner.engine), Run::default());
        driver.plan(&root, &mut run);
        if let Some(cost) = self.exchange.cost {
            self.exchange.raise_lower_bound(root.min(cost));
            let target =
                root.best_solution().and_then(|_| self.stride.next_target(cost, has_improved, &root));
            run.preferences.splice(..0, target.filter(|_| run.order == Order::Activity));
        }
        learner.engine.state.work += 8 + run.preferences.len() as u64;
        learner.activity.is_frozen = run.order == Order::Model;
        learner.decisions.begin(run);
        self.is_mid_run = true;
        Ok(true)
    }

    /// Takes in the others' clauses and bounds. Returns whether the last run found a solution, and so beat
    /// the best that it knew of, even if another thread has since beaten that.
    fn read_exchange(&mut self) -> bool {
        // Read before the bounds, since they may rest on them.
        let shared = self.exchange.collect(self.author, &mut self.clauses_read);
        if let Some((cost, bound)) = self.exchange.cost.zip(self.exchange.lower_bound()) {
            self.add_fact(vec![cost.at_least(bound)]);
        }
        let best = self.exchange.best();
        let own_cost = self.own_cost.take();
        if best < self.best {
            self.best = best;
            let incumbent = self.exchange.incumbent();
            if own_cost != Some(best) {
                self.learner.decisions.best_values =
                    incumbent.clone().map(|solution| solution.0).unwrap_or_default();
            }
            self.learner.guide.notes.incumbent = incumbent;
            self.add_fact(vec![self.exchange.improvement()]);
        }
        for clause in shared.into_iter().filter(|clause| are_all_before(self.first_unshared, clause)) {
            let length = clause.len();
            if let Some(stored) = self.learner.engine.add_clause(clause) {
                self.learner.mark_forgettable(stored, length, length as u32);
            }
        }
        own_cost.is_some()
    }

    /// Adds a clause that does not follow from the model.
    fn add_fact(&mut self, clause: Vec<Atom>) {
        if let Some(audit) = &mut self.learner.analysis.audit {
            audit.engine.add_clause(clause.clone());
        }
        self.learner.engine.add_clause(clause);
    }

    fn close_solution(&mut self) -> Solution {
        let learner = &mut self.learner;
        learner.guide.announce(&learner.engine, || SearchEvent::Solution);
        learner.stats.solutions += 1;
        let solution = learner.guide.solution(&learner.engine);
        if let Some(cost) = self.exchange.cost {
            // These include the constraints' own variables, which a solution lacks.
            let domains = &learner.engine.state.domains;
            learner.decisions.best_values = domains.all.iter().map(|domain| domain.now.min()).collect();
            self.own_cost = Some(solution.value(cost));
        }
        let blocking_clause = self.enumerates.then(|| self.blocking_clause());
        self.end_run();
        if let Some(clause) = blocking_clause {
            self.add_fact(clause);
        }
        solution
    }

    /// Excludes the solution at hand, and any that differs from it only in variables that make no solution.
    fn blocking_clause(&self) -> Vec<Atom> {
        let (model, state) = (&self.learner.engine.model, &self.learner.engine.state);
        let decisions = state.graph.entries.iter().filter(|entry| matches!(entry.cause, Cause::Decision));
        let undone = decisions.map(|entry| !entry.atom);
        let differs = |x: IntVar| x.differs(state.domains.min(x));
        match model.outputs() {
            Some(outputs) => outputs.iter().copied().map(differs).collect(),
            None if undone.clone().all(|atom| atom.side.var() < model.0.domains.len()) => undone.collect(),
            None => model.vars().map(differs).collect(),
        }
    }

    /// Between runs, these are the root's.
    pub(crate) fn domains(&self) -> &Domains {
        &self.learner.engine.state.domains
    }

    /// Has the last propagator run again, if it serves `constraint`.
    pub(crate) fn wake(&mut self, constraint: ConstraintId) {
        self.learner.engine.wake_last(constraint);
    }

    pub(crate) fn work(&self) -> u64 {
        self.learner.engine.state.effort()
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.learner.stats.nodes
    }

    pub(crate) fn stats(&self) -> Stats {
        self.learner.guide.complete(&self.learner.stats, &self.learner.engine)
    }
}

fn is_worth_sharing(nogood: &Nogood) -> bool {
    nogood.glue <= HIGHEST_SHARED_GLUE && nogood.atoms.len() <= LONGEST_SHARED_CLAUSE
}

fn are_all_before(first_unshared: usize, atoms: &[Atom]) -> bool {
    atoms.iter().all(|atom| atom.side.var() < first_unshared)
}
