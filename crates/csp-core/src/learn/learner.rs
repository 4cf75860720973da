//! Conflict-driven clause learning: decide, propagate, and on a conflict learn a clause and jump back to where that
//! clause first applies (Marques-Silva and Sakallah, 1996).

use super::activity::Activity;
use super::analysis::{Analysis, Nogood};
use super::decisions::Decisions;
use super::forget::Memory;
use super::{Audit, Backjump, Driver};
use crate::engine::{Engine, Quality};
use crate::search::{Guide, Plan};
use crate::state::{Cause, Literal};
use crate::{Atom, SearchEvent, Setback, Stats, Stop};

/// Why the loop has returned.
pub(super) enum Halt {
    Paused,
    Restart,
    Solution,
    /// There is no solution at all.
    Refuted,
    /// There is none in which this assumption holds beside the earlier ones.
    FailedAssumption(Atom),
}

pub(crate) struct Learner {
    pub(super) engine: Engine,
    pub(super) guide: Guide,
    pub(super) analysis: Analysis,
    pub(super) activity: Activity,
    pub(super) memory: Memory,
    pub(super) decisions: Decisions,
    pub(super) stats: Stats,
    pub(super) node_limit: u64,
    /// The decision that has yet to be propagated.
    pending: Option<Atom>,
    pub(super) conflicts_in_run: u64,
    is_restart_due: bool,
    literals: Vec<Literal>,
}

impl Learner {
    /// Searches until the engine has done `work_limit`. `on_nogood` hears of each that is learned.
    pub(super) fn search(
        &mut self,
        work_limit: u64,
        driver: &mut dyn Driver,
        on_nogood: impl Fn(&Nogood),
    ) -> Result<Halt, Stop> {
        loop {
            if !self.propagate()? {
                let Some(backjump) = self.learn_and_backjump()? else { return Ok(Halt::Refuted) };
                on_nogood(&self.analysis.nogood);
                self.is_restart_due =
                    self.is_restart_due || driver.should_restart(&backjump) || self.memory.is_full();
            } else if self.engine.state.work >= work_limit {
                return Ok(Halt::Paused);
            } else if self.is_restart_due {
                return Ok(Halt::Restart);
            } else {
                match self.next_decision(driver) {
                    None => return Ok(Halt::Solution),
                    Some(atom) if self.engine.state.domains.holds(!atom) => {
                        return Ok(Halt::FailedAssumption(atom));
                    }
                    Some(atom) => self.decide(atom)?,
                }
            }
        }
    }

    /// Turns the conflict into a clause, jumps back, and makes the clause's one open literal true. `None` means that
    /// the conflict needs no decision at all.
    fn learn_and_backjump(&mut self) -> Result<Option<Backjump>, Stop> {
        self.stats.failures += u64::from(!self.engine.is_refuted);
        if self.engine.is_refuted || !self.analysis.analyze(&mut self.engine, &mut self.activity)? {
            self.engine.is_refuted = true;
            return Ok(None);
        }
        let Nogood { backjump_level, glue, .. } = self.analysis.nogood;
        let from_level = self.engine.state.level();
        if self.engine.log.is_some() {
            self.engine.log_lesson(&self.analysis.nogood.atoms, backjump_level);
        }
        std::mem::swap(&mut self.guide.notes.nogood, &mut self.analysis.nogood.atoms);
        self.guide.announce(&self.engine, || SearchEvent::Learned);
        std::mem::swap(&mut self.guide.notes.nogood, &mut self.analysis.nogood.atoms);
        self.make_literals();
        self.backtrack(backjump_level);
        let cause = self.store_clause(glue);
        // The atom is open at this level, so this can't fail.
        _ = self.engine.apply(!self.analysis.nogood.atoms[0], cause);
        self.stats.nogoods += 1;
        self.conflicts_in_run += 1;
        let setback = Setback { failures: self.conflicts_in_run, glue };
        Ok(Some(Backjump {
            setback,
            from_level,
            undid_preference: self.decisions.has_undone_preference(backjump_level),
        }))
    }

    /// Returns whether the node survives.
    pub(super) fn propagate(&mut self) -> Result<bool, Stop> {
        let survives = self.engine.fixpoint().is_ok();
        self.engine.check_not_stopped()?;
        let engine = &self.engine;
        self.guide.notes.depth = engine.state.level();
        match self.pending.take() {
            Some(decision) if survives => {
                self.stats.note_survivor(engine.state.level());
                self.guide.announce(engine, || SearchEvent::Survived(decision));
            }
            None if survives => {}
            decision => self.guide.announce(engine, || SearchEvent::Failed {
                branch: decision.unwrap_or(Atom::TRUE),
                constraint: engine.culprit(),
            }),
        }
        Ok(survives)
    }

    fn decide(&mut self, decision: Atom) -> Result<(), Stop> {
        if self.stats.nodes >= self.node_limit {
            return Err(Stop::NodeLimit);
        }
        self.stats.nodes += 1;
        self.guide.announce(&self.engine, || SearchEvent::Branching(decision));
        self.decisions.push_level();
        self.engine.state.push_level();
        // The decision is not false, so this can't fail.
        _ = self.engine.apply(decision, Cause::Decision);
        self.pending = Some(decision).filter(|&atom| atom != Atom::TRUE);
        Ok(())
    }

    /// The clause is the negation of the nogood. A literal that is new starts as an active one.
    fn make_literals(&mut self) {
        self.literals.clear();
        for &atom in &self.analysis.nogood.atoms {
            let known = self.engine.state.literals.len();
            let literal = self.engine.state.literal(!atom);
            if self.engine.state.literals.len() > known {
                self.activity.bump(literal);
            }
            self.literals.push(literal);
        }
        self.activity.decay();
    }

    /// A clause of one literal holds at the root, and needs no storing.
    fn store_clause(&mut self, glue: u32) -> Cause {
        if self.literals.len() == 1 {
            return Cause::Unrecorded;
        }
        let clause = self.engine.clauses.attach(&self.literals, None);
        self.mark_forgettable(clause, self.literals.len(), glue);
        Cause::Clause(clause)
    }

    pub(super) fn mark_forgettable(&mut self, clause: u32, length: usize, glue: u32) {
        self.engine.clauses.set_quality(clause, Quality { glue, last_use: self.analysis.conflicts });
        self.memory.note_clause(length);
    }

    pub(super) fn backtrack(&mut self, level: usize) {
        if level < self.engine.state.level() {
            let released = self.engine.state.literals_above(level);
            self.activity.release(released);
            self.engine.state.work += 4 * released.len() as u64;
            self.engine.backtrack(level);
            self.decisions.backtrack(level);
        }
    }

    pub(super) fn return_to_root(&mut self) {
        self.backtrack(self.engine.state.graph.floor);
        (self.is_restart_due, self.conflicts_in_run) = (false, 0);
    }

    pub(crate) fn new(mut engine: Engine, plan: Plan, audit: Option<Audit>) -> Self {
        Self {
            decisions: Decisions::new(plan.has_value_order),
            guide: Guide::new(plan, &mut engine),
            engine,
            memory: Memory::new(audit.is_some()),
            analysis: Analysis::new(audit),
            activity: Activity::default(),
            stats: Stats::default(),
            node_limit: u64::MAX,
            pending: None,
            conflicts_in_run: 0,
            is_restart_due: false,
            literals: Vec::new(),
        }
    }
}
