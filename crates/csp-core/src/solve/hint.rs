//! Before the search proper, a short learning search around the values that the user has suggested.

use crate::engine::{Engine, Setup};
use crate::learn::{Backjump, Driver, Learner, Run, Runs};
use crate::search::{Plan, Runner, Turn};
use crate::workers::Task;
use crate::{Atom, IntVar, ModelError, Node, Propagation, Stats, Stop};

/// A hint that takes more conflicts than this to repair or to complete is given up.
const MOST_CONFLICTS: u64 = 5000;

struct Keeping {
    values: Vec<Atom>,
    conflicts: u64,
}

impl Driver for Keeping {
    fn plan(&mut self, _: &Node, run: &mut Run) {
        run.preferences.clone_from(&self.values);
    }

    fn should_restart(&mut self, _: &Backjump) -> bool {
        self.conflicts += 1;
        self.conflicts >= MOST_CONFLICTS
    }
}

pub(super) struct Hinted {
    task: Task,
    /// Until it has found a solution, or has given up.
    learner: Option<Runs>,
    driver: Keeping,
    spent: Stats,
    then: Box<dyn Runner>,
}

impl Hinted {
    pub(super) fn new(
        task: &Task,
        hint: &[(IntVar, i64)],
        then: Box<dyn Runner>,
    ) -> Result<Self, ModelError> {
        let stated = &task.brief.stated;
        let engine = Engine::new(
            &stated.model,
            Setup { is_learning: true, is_textbook: false, ..stated.setup.clone() },
        )?;
        let mut plan =
            Plan { policy: Propagation::Usual.into(), has_value_order: false, ..stated.plan.clone() };
        // Learning takes one branch and its negation, whatever the search proper does.
        plan.stages
            .iter_mut()
            .filter(|stage| !stage.branching.is_two_way())
            .for_each(|stage| stage.branching = crate::Binary.into());
        let learner = Some(Runs::new(Learner::new(engine, plan, None), task.brief.exchange.clone(), 0));
        let driver =
            Keeping { values: hint.iter().map(|&(x, value)| x.equals(value)).collect(), conflicts: 0 };
        Ok(Self { task: task.clone(), learner, driver, spent: Stats::default(), then })
    }
}

impl Runner for Hinted {
    fn advance(&mut self, work: u64) -> Turn {
        let Some(learner) = &mut self.learner else { return self.then.advance(work) };
        let turn = learner.advance(&mut self.driver, work, u64::MAX).unwrap_or_else(Turn::Stopped);
        if turn != Turn::Paused || self.driver.conflicts >= MOST_CONFLICTS {
            self.spent = learner.stats();
            self.learner = None;
        }
        if turn == Turn::Stopped(Stop::MemoryLimit) {
            Turn::Paused
        } else {
            self.task.exchange().receive(turn)
        }
    }

    fn stats(&self) -> Stats {
        let mut total = self.then.stats();
        total.add(&self.learner.as_ref().map_or_else(|| self.spent.clone(), Runs::stats));
        total
    }

    fn halt(&mut self) {
        self.then.halt();
    }

    fn share_left(&self) -> Option<f64> {
        self.then.share_left()
    }
}
