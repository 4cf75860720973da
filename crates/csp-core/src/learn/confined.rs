//! The learning loop, confined for a while to where some facts hold.
//!
//! The facts make one level, the *floor*, that learning treats as the root. So they cost no reasons and are in no clause.
//! In return, the clauses are true only there, and go when the facts do.

use super::learner::Halt;
use super::{Driver, Learner, Run};
use crate::search::Turn;
use crate::state::Cause;
use crate::{Atom, ConstraintId, Node, SearchEvent, Solution, Stats, Stop};

pub(crate) struct Confined {
    learner: Learner,
    /// The words of the clauses that hold everywhere.
    lasting_words: usize,
    /// The number of literals at which unused ones are recycled.
    most_literals: usize,
    is_mid_run: bool,
}

impl Confined {
    pub(crate) fn new(learner: Learner) -> Self {
        Self { learner, lasting_words: 0, most_literals: 0, is_mid_run: false }
    }

    /// Goes back to the root. Returns whether that survives.
    pub(crate) fn release(&mut self) -> Result<bool, Stop> {
        let learner = &mut self.learner;
        if learner.engine.state.graph.floor > 0 {
            learner.return_to_root();
            let narrowed: Vec<u32> = learner.engine.state.domains.narrowed_since(0).collect();
            learner.backtrack(0);
            learner.engine.state.lower_floor(&narrowed);
            learner.engine.clauses.truncate(self.lasting_words);
            learner.memory.clear();
            (learner.engine.is_refuted, self.is_mid_run) = (false, false);
        }
        if !learner.propagate()? {
            return Ok(false);
        }
        if learner.engine.state.literals.len() > self.most_literals {
            learner.memory.forget(&mut learner.engine, &learner.activity, learner.analysis.conflicts);
            self.most_literals = 2 * learner.engine.state.literals.len();
        }
        self.lasting_words = learner.engine.clauses.words();
        Ok(true)
    }

    /// From the root, makes those of `facts` true that are not plainly false, and has the last propagator run if it
    /// serves `constraint`. Returns whether that survives.
    pub(crate) fn confine(&mut self, facts: &[Atom], constraint: ConstraintId) -> Result<bool, Stop> {
        let Learner { engine, decisions, stats, .. } = &mut self.learner;
        stats.nodes += 1;
        decisions.push_level();
        engine.state.raise_floor();
        for &fact in facts {
            if !engine.state.domains.holds(!fact) {
                _ = engine.apply(fact, Cause::Unrecorded);
            }
        }
        engine.wake_last(constraint);
        self.learner.propagate()
    }

    /// Adds a clause until the next release, and ends the run.
    pub(crate) fn require(&mut self, clause: impl IntoIterator<Item = Atom>) {
        self.end_run();
        let engine = &mut self.learner.engine;
        let open: Vec<Atom> = clause.into_iter().filter(|&atom| !engine.state.domains.holds(!atom)).collect();
        engine.is_refuted |= open.is_empty();
        engine.add_clause(open);
    }

    /// Activity prefers these values from now on, or with `None`, the last that it has seen.
    pub(crate) fn stay_near(&mut self, solution: Option<&Solution>) {
        let values = &mut self.learner.decisions.best_values;
        values.clear();
        values.extend(solution.iter().flat_map(|solution| &solution.0));
    }

    fn end_run(&mut self) {
        self.learner.return_to_root();
        self.is_mid_run = false;
    }

    /// As [`Runs::advance`](super::Runs::advance). [`Turn::Exhausted`] speaks only of where the facts hold.
    pub(crate) fn advance(&mut self, driver: &mut dyn Driver, work: u64, nodes: u64) -> Result<Turn, Stop> {
        let (work_limit, learner) = (self.work().saturating_add(work), &mut self.learner);
        learner.node_limit = learner.stats.nodes.saturating_add(nodes);
        if !std::mem::replace(&mut self.is_mid_run, true) {
            if !learner.propagate()? {
                return Ok(Turn::Exhausted);
            }
            let is_first = learner.stats.profile.is_empty();
            learner.stats.profile.extend(is_first.then_some(1));
            learner.guide.announce(&learner.engine, || {
                if is_first { SearchEvent::Started } else { SearchEvent::Restarted }
            });
            let mut run = Run::default();
            driver.plan(&learner.guide.node(&learner.engine), &mut run);
            learner.decisions.begin(run);
        }
        Ok(match learner.search(work_limit, driver, |_| {})? {
            Halt::Paused => Turn::Paused,
            Halt::Restart => {
                learner.stats.restarts += 1;
                learner.memory.clear();
                self.end_run();
                Turn::Paused
            }
            Halt::Solution => Turn::Found(learner.guide.solution(&learner.engine)),
            Halt::Refuted | Halt::FailedAssumption(_) => Turn::Exhausted,
        })
    }

    pub(crate) fn is_mid_run(&self) -> bool {
        self.is_mid_run
    }

    pub(crate) fn node(&self) -> Node<'_> {
        self.learner.guide.node(&self.learner.engine)
    }

    pub(crate) fn work(&self) -> u64 {
        self.learner.engine.state.work
    }

    pub(crate) fn charge(&mut self, work: u64) {
        self.learner.engine.state.work += work;
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.learner.stats.nodes
    }

    pub(crate) fn stats(&self) -> Stats {
        self.learner.guide.complete(&self.learner.stats, &self.learner.engine)
    }
}
