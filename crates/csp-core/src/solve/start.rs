//! Builds the search that a configuration asks for.

use web_time::Instant;

use super::configuration::Configuration;
use super::hint::Hinted;
use super::shared_tree::SharedTree;
use super::{Method, Solver, Strategy};
use crate::search::{Backjumping, Runner, Tree, Turn};
use crate::workers::{Task, start_workers};
use crate::{ModelError, Query, Stats, Stop, Subproblem};

pub(super) struct Running {
    pub(super) task: Task,
    pub(super) method: Method,
    pub(super) runner: Box<dyn Runner>,
}

pub(super) fn start(
    solver: &Solver,
    query: Query,
    started: Instant,
    is_checked: bool,
) -> Result<Running, ModelError> {
    let configuration = Configuration::new(solver, query)?;
    let (method, is_one_tree) = (configuration.method, configuration.is_one_tree());
    let workers = (method != Method::Plain).then(|| configuration.workers());
    let task = configuration.into_task(started, is_checked);
    let built = match workers {
        Some(workers) => start_workers(&task, &workers),
        None => plain(solver, &task),
    };
    let takes_hint = !solver.hint.is_empty()
        && query.seeks_one()
        && solver.observer.is_none()
        && solver.subproblems.is_none();
    let built = match built {
        Ok(runner) if takes_hint => {
            Hinted::new(&task, &solver.hint, runner).map(|hinted| Box::new(hinted) as _)
        }
        other => other,
    };
    let runner = match built {
        Err(ModelError::Stopped(stop)) => {
            let everything = solver.subproblems.clone().unwrap_or(vec![Subproblem::default()]);
            let remaining = (is_one_tree && query == Query::Count).then_some(everything);
            Box::new(Absent { end: Turn::Stopped(stop), stats: Stats::default(), remaining })
        }
        other => other?,
    };
    Ok(Running { task, method, runner })
}

fn plain(solver: &Solver, task: &Task) -> Result<Box<dyn Runner>, ModelError> {
    let named = &solver.named;
    if named.leaves_depth_first() {
        let (instance, jumps) = (task.instance(false)?, named.backjumping == Some(true));
        let engine = instance.engine(jumps && !instance.setup.is_textbook)?;
        let mut search = Backjumping::new(engine, task.plan(instance), task.brief.exchange.clone(), jumps);
        search.allowance = (named.strategy == Some(Strategy::LimitedDiscrepancy)).then_some(0);
        search.enumerates = !task.brief.query.seeks_one();
        search.is_counting = task.brief.query == Query::Count;
        search.node_limit = task.node_limit().unwrap_or(u64::MAX);
        Ok(Box::new(search))
    } else if task.brief.threads > 1 || solver.subproblems.is_some() {
        Ok(Box::new(SharedTree::new(task.clone(), solver.subproblems.as_deref())?))
    } else {
        Ok(Box::new(task.tree()?))
    }
}

/// One plain tree over the model as it was stated, or the limit that came before it was built.
pub(super) fn stated_tree(
    solver: &Solver,
    query: Query,
    started: Instant,
) -> Result<Result<Tree, Stop>, ModelError> {
    let solver = solver.clone().presolve(false);
    match Configuration::new(&solver, query)?.into_task(started, false).tree() {
        Err(ModelError::Stopped(stop)) => Ok(Err(stop)),
        other => other.map(Ok),
    }
}

impl Running {
    /// Ends the search and frees its memory, which whoever takes a huge solution may need.
    pub(super) fn release(&mut self) {
        self.runner.halt();
        self.runner = Box::new(Absent { end: Turn::Paused, stats: self.runner.stats(), remaining: None });
    }
}

/// Stands in for a search that a limit kept from being built, or that is no longer needed.
struct Absent {
    end: Turn,
    stats: Stats,
    remaining: Option<Vec<Subproblem>>,
}

impl Runner for Absent {
    fn advance(&mut self, _: u64) -> Turn {
        self.end.clone()
    }

    fn stats(&self) -> Stats {
        self.stats.clone()
    }

    fn remaining(&self) -> Option<Vec<Subproblem>> {
        self.remaining.clone()
    }
}
