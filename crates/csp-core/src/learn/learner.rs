//! The conflict-driven loop: decide, propagate, and on a conflict learn a clause and jump back.

use std::sync::Arc;

use super::activity::Activity;
use super::analysis::{Analysis, Lesson};
use super::forget::Memory;
use super::neighborhood::Neighborhoods;
use super::tactics::Tactics;
use super::{Audit, Tactic};
use crate::engine::{Engine, Quality};
use crate::search::{Exchange, Guide, Plan, Search, Turn};
use crate::state::{Cause, Literal};
use crate::{Atom, IntVar, RestartPolicy, SearchEvent, Setback, Stats, Stop};

/// A tactic that shares the learner gives way after this many conflicts, whatever the restart policy says.
const LONGEST_TURN: u64 = 300;
const NEIGHBORHOOD_CONFLICTS: u64 = 50;
const LONGEST_SHARED_CLAUSE: usize = 8;

/// How a learner differs from others.
pub(crate) struct Manner {
    /// Each tactic with its share of the effort.
    pub(crate) tactics: Vec<(Tactic, f64)>,
    pub(crate) restarts: Box<dyn RestartPolicy>,
    /// Activity picks only the variable, and the first stage says how to branch on it.
    pub(crate) has_value_order: bool,
    /// How many stages hold the variables that a neighbourhood keeps.
    pub(crate) decision_stages: usize,
    /// Its number among learners that share clauses.
    pub(crate) sharing_as: Option<usize>,
    /// Blocks each solution, to find the next.
    pub(crate) enumerates: bool,
}

pub(crate) struct Learner {
    engine: Engine,
    guide: Guide,
    manner: Manner,
    exchange: Arc<Exchange>,
    analysis: Analysis,
    activity: Activity,
    memory: Memory,
    tactics: Tactics,
    neighborhoods: Neighborhoods,
    stats: Stats,
    /// The first decisions, one to a level. If they can't hold together, `failed_assumptions` says which.
    assumptions: Vec<Atom>,
    pub(crate) failed_assumptions: Vec<Atom>,
    /// Decisions to make next where they are still open, and how many have been looked at.
    wishes: Vec<Atom>,
    wishes_read: usize,
    /// The level of the last wish that was granted.
    wish_level: usize,
    /// The guide's cursor at each level.
    cursors: Vec<u32>,
    /// The cost to beat, every value of the solution that set it, and how much better to ask for next.
    best: i64,
    best_values: Vec<i64>,
    stride: i64,
    has_improved: bool,
    /// Over the conflicts under the stages' order: the levels in their clauses, and all the levels.
    levels_blamed: u64,
    levels_seen: u64,
    failures_in_run: u64,
    must_restart: bool,
    /// Whether the root has to be looked after before the next decision.
    is_between_runs: bool,
    clauses_read: usize,
    scratch: (Vec<Atom>, Vec<Literal>),
    pub(crate) node_limit: u64,
}

impl Learner {
    pub(crate) fn new(
        mut engine: Engine,
        plan: Plan,
        manner: Manner,
        exchange: Arc<Exchange>,
        audit: Option<Audit>,
    ) -> Self {
        let (mut analysis, memory) = (Analysis::default(), Memory::new(audit.is_some()));
        analysis.audit = audit.map(Box::new);
        Self {
            guide: Guide::new(plan, &mut engine),
            engine,
            tactics: Tactics::new(&manner.tactics),
            manner,
            exchange,
            analysis,
            activity: Activity::default(),
            memory,
            neighborhoods: Neighborhoods::default(),
            stats: Stats::default(),
            assumptions: Vec::new(),
            failed_assumptions: Vec::new(),
            wishes: Vec::new(),
            wishes_read: 0,
            wish_level: 0,
            cursors: vec![0],
            best: i64::MAX,
            best_values: Vec::new(),
            stride: 0,
            has_improved: false,
            levels_blamed: 0,
            levels_seen: 0,
            failures_in_run: 0,
            must_restart: false,
            is_between_runs: true,
            clauses_read: 0,
            scratch: Default::default(),
            node_limit: u64::MAX,
        }
    }

    /// Searches under `assumptions` from now on, keeping what was learned.
    pub(crate) fn assume(&mut self, assumptions: &[Atom]) {
        self.end_run();
        self.assumptions = assumptions.to_vec();
        self.failed_assumptions.clear();
    }

    fn search(&mut self, work_limit: u64) -> Result<Turn, Stop> {
        let mut branch = Atom::TRUE;
        loop {
            let propagated = self.engine.fixpoint();
            self.guide.notes.depth = self.engine.state.level();
            let taken = std::mem::replace(&mut branch, Atom::TRUE);
            if propagated.is_err() {
                self.engine.stop.map_or(Ok(()), Err)?;
                let engine = &self.engine;
                self.guide
                    .announce(engine, || SearchEvent::Failed { branch: taken, constraint: engine.culprit() });
                if self.engine.is_refuted || !self.resolve_conflict() {
                    self.engine.is_refuted = true;
                    return Ok(Turn::Exhausted);
                }
                continue;
            }
            if taken != Atom::TRUE {
                self.stats.note_survivor(self.engine.state.level());
                self.guide.announce(&self.engine, || SearchEvent::Survived(taken));
            }
            if self.engine.state.work >= work_limit {
                return Ok(Turn::Paused);
            } else if self.is_between_runs {
                self.begin_run();
            } else if self.must_restart {
                self.stats.restarts += 1;
                self.end_run();
            } else if let Some(decision) = self.next_decision() {
                if self.engine.state.domains.holds(!decision) {
                    self.blame_assumptions(decision);
                    return Ok(Turn::Exhausted);
                } else if self.stats.nodes >= self.node_limit {
                    return Err(Stop::NodeLimit);
                }
                self.decide(decision);
                branch = decision;
            } else if let Some(found) = self.close_solution() {
                return Ok(found);
            }
        }
    }

    fn resolve_conflict(&mut self) -> bool {
        self.stats.failures += 1;
        match self.analysis.learn(&mut self.engine, &mut self.activity) {
            Lesson::Nogood => {}
            Lesson::Refuted => return false,
            Lesson::Interrupted => {
                self.end_run();
                return true;
            }
        }
        let (glue, backjump) = (self.analysis.nogood.glue, self.analysis.nogood.backjump);
        let literals = &mut self.scratch.1;
        literals.clear();
        for &atom in &self.analysis.nogood.atoms {
            let known = self.engine.state.literals.len();
            literals.push(self.engine.state.literal(!atom));
            if self.engine.state.literals.len() > known {
                self.activity.bump(literals[literals.len() - 1]);
            }
        }
        self.activity.decay();
        if self.tactics.current() == Tactic::Stages {
            self.levels_blamed += u64::from(glue);
            self.levels_seen += self.engine.state.level() as u64;
        }
        self.backtrack(backjump);
        let cause = match self.scratch.1.len() {
            1 => Cause::Decision,
            length => {
                let clause = self.engine.clauses.attach(&self.scratch.1, None);
                self.keep(clause, length, glue);
                Cause::Clause(clause)
            }
        };
        let nogood = &self.analysis.nogood.atoms;
        // The atom was open at this level, so this can't fail.
        _ = self.engine.apply(!nogood[0], cause);
        if let Some(author) =
            self.manner.sharing_as.filter(|_| glue <= 3 && nogood.len() <= LONGEST_SHARED_CLAUSE)
        {
            self.exchange.publish(author, nogood.iter().map(|&atom| !atom).collect());
        }
        self.stats.nogoods += 1;
        self.failures_in_run += 1;
        self.tactics.note_clause(glue);
        self.must_restart = self.must_restart || self.is_run_over(glue) || self.memory.is_full();
        true
    }

    fn keep(&mut self, clause: u32, length: usize, glue: u32) {
        self.engine.clauses.set_quality(clause, Quality { glue, last_use: self.analysis.conflicts });
        self.memory.note_clause(length);
    }

    fn is_run_over(&mut self, glue: u32) -> bool {
        let failures = self.failures_in_run;
        if self.tactics.current() == Tactic::Neighborhood {
            let is_exhausted = self.engine.state.level() < self.wish_level && failures >= 5;
            let is_over = is_exhausted || failures >= NEIGHBORHOOD_CONFLICTS;
            if is_over {
                self.neighborhoods.adapt(is_exhausted);
            }
            return is_over;
        }
        self.manner.restarts.should_restart(&Setback { failures, glue })
            || self.tactics.has_choice() && failures >= LONGEST_TURN
    }

    fn backtrack(&mut self, level: usize) {
        if level < self.engine.state.level() {
            let released = self.engine.state.literals_above(level);
            self.activity.release(released);
            self.engine.state.work += 4 * released.len() as u64;
            self.engine.backtrack(level);
            self.cursors.truncate(level + 1);
            self.wishes_read = if level < self.wish_level { 0 } else { self.wishes_read };
        }
    }

    /// Returns to the root, and takes in what other searches have found.
    fn end_run(&mut self) {
        self.backtrack(0);
        (self.is_between_runs, self.must_restart, self.failures_in_run) = (true, false, 0);
        // Read before the bound, since they may rest on it.
        let shared =
            self.manner.sharing_as.map(|reader| self.exchange.collect(reader, &mut self.clauses_read));
        if self.exchange.best() < self.best {
            self.best = self.exchange.best();
            self.guide.notes.incumbent = self.exchange.incumbent();
            let incumbent = self.guide.notes.incumbent.iter().flat_map(|solution| solution.0.iter().copied());
            if !self.has_improved {
                self.best_values = incumbent.collect();
            }
            self.add_fact(vec![self.exchange.improvement()]);
        }
        for clause in shared.into_iter().flatten() {
            let length = clause.len();
            self.engine.add_clause(clause).into_iter().for_each(|id| self.keep(id, length, length as u32));
        }
    }

    /// Adds a clause that does not follow from the model.
    fn add_fact(&mut self, clause: Vec<Atom>) {
        self.analysis.audit.iter_mut().for_each(|audit| _ = audit.engine.add_clause(clause.clone()));
        self.engine.add_clause(clause);
    }

    /// At a root fixpoint, prepares the next run.
    fn begin_run(&mut self) {
        self.is_between_runs = false;
        if self.memory.is_full() {
            self.memory.forget(&mut self.engine, &self.activity, self.analysis.conflicts);
        }
        let is_first = self.stats.profile.is_empty();
        self.stats.profile.extend(is_first.then_some(1));
        self.guide
            .announce(&self.engine, || if is_first { SearchEvent::Started } else { SearchEvent::Restarted });
        let has_improved = std::mem::take(&mut self.has_improved);
        if !is_first {
            self.tactics.rotate(self.engine.state.work, has_improved, self.guide.notes.incumbent.is_some());
        }
        (self.wishes_read, self.wish_level) = (0, 0);
        self.wishes.clear();
        let node = self.guide.node(&self.engine);
        let Some(cost) = self.exchange.cost else { return };
        self.exchange.raise_floor(node.min(cost));
        let Some(best) = node.best_solution() else { return };
        // While solutions keep coming, ask for ever more, so that a wide objective is not walked one step at a time.
        self.stride = if has_improved {
            (2 * self.stride + 1).min((node.max(cost) - node.min(cost)) / 2)
        } else {
            self.stride / 4
        };
        if self.tactics.current() != Tactic::Stages && self.stride > 3 {
            self.wishes.push(cost.at_most(node.max(cost) - self.stride / 2));
        }
        if self.tactics.current() == Tactic::Neighborhood {
            self.wishes.extend(self.neighborhoods.pick(
                self.guide.leading_vars(self.manner.decision_stages),
                best,
                &node,
            ));
        }
    }

    /// `None` at a solution. Only an assumption can be false already.
    fn next_decision(&mut self) -> Option<Atom> {
        let (level, domains) = (self.engine.state.level(), &self.engine.state.domains);
        if let Some(&assumption) = self.assumptions.get(level) {
            return Some(assumption);
        }
        while let Some(&wish) = self.wishes.get(self.wishes_read) {
            self.wishes_read += 1;
            if !domains.holds(wish) && !domains.holds(!wish) {
                self.wish_level = level + 1;
                return Some(wish);
            }
        }
        let branches = &mut self.scratch.0;
        branches.clear();
        match (self.tactics.current() != Tactic::Stages)
            .then(|| self.activity.select(&mut self.engine.state))
            .flatten()
        {
            Some(literal) => {
                let atom = self.engine.state.literals.atom(literal);
                // Staying near the best solution finds better ones, and saved phases prove more, so they alternate.
                match self.best_values.get(atom.side.var()).filter(|_| self.stats.restarts % 4 < 2) {
                    // A constraint's own variable may be far too wide to try value by value.
                    _ if self.manner.has_value_order
                        && atom.side.var() < self.engine.model.0.domains.len() =>
                    {
                        self.guide.branch_on(atom.var(), 0, &self.engine, branches)
                    }
                    Some(&value) if !atom.accepts(value) => branches.push(!atom),
                    _ => branches.push(atom),
                }
            }
            None => _ = self.guide.choose(&mut self.engine, &mut self.cursors[level], branches),
        }
        branches.first().copied()
    }

    fn decide(&mut self, decision: Atom) {
        self.stats.nodes += 1;
        self.guide.announce(&self.engine, || SearchEvent::Branching(decision));
        self.cursors.push(self.cursors[self.engine.state.level()]);
        self.engine.state.push_level();
        // The decision is not false, so this can't fail.
        _ = self.engine.apply(decision, Cause::Decision);
    }

    fn blame_assumptions(&mut self, refuted: Atom) {
        let levels = self.analysis.decisions_behind(!refuted, &mut self.engine);
        self.failed_assumptions =
            levels.iter().rev().map(|level| self.assumptions[level - 1]).chain([refuted]).collect();
    }

    fn close_solution(&mut self) -> Option<Turn> {
        self.guide.announce(&self.engine, || SearchEvent::Solution);
        let solution = self.guide.solution(&self.engine);
        let is_wanted = self.exchange.offer(&solution);
        self.stats.solutions += u64::from(is_wanted);
        if is_wanted && self.exchange.cost.is_some() {
            self.best_values = self.engine.state.domains.all.iter().map(|domain| domain.now.min()).collect();
            self.has_improved = true;
        }
        let blocked = self.manner.enumerates.then(|| self.blocking_clause());
        self.end_run();
        blocked.into_iter().for_each(|clause| self.add_fact(clause));
        is_wanted.then_some(Turn::Found(solution))
    }

    /// Excludes the solution at hand, and any that differs from it only in variables that make no solution.
    fn blocking_clause(&self) -> Vec<Atom> {
        let (model, state) = (&self.engine.model, &self.engine.state);
        let decisions = state
            .log
            .entries
            .iter()
            .filter(|entry| matches!(entry.cause, Cause::Decision))
            .map(|entry| !entry.atom);
        let differs = |x: IntVar| x.differs(state.domains.min(x));
        match model.outputs() {
            Some(outputs) => outputs.iter().copied().map(differs).collect(),
            None if decisions.clone().all(|atom| atom.side.var() < model.0.domains.len()) => {
                decisions.collect()
            }
            None => model.vars().map(differs).collect(),
        }
    }

    /// The share of the decisions that a clause usually rests on. Near 1, a clause says no more than plain search knows.
    pub(crate) fn blamed_share(&self) -> f64 {
        (self.levels_blamed as f64 + 50.0) / (self.levels_seen as f64 + 100.0)
    }

    pub(crate) fn work(&self) -> u64 {
        self.engine.state.work
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.stats.nodes
    }
}

impl Search for Learner {
    fn advance(&mut self, work: u64) -> Turn {
        if self.exchange.best() < self.best && !self.engine.is_refuted {
            self.end_run();
        }
        self.search(self.work().saturating_add(work)).unwrap_or_else(Turn::Stopped)
    }

    fn stats(&self) -> Stats {
        self.guide.complete(&self.stats, &self.engine)
    }
}
