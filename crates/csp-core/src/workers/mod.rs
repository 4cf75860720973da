//! The workers of free search: ways to search that share one query, its best solution and its bounds.
//!
//! A [`Worker`] is a description with named parameters. Started, it is a [`Search`] with a state of its own, or a
//! [`Driver`] that steers the thread's learning loop. A scheduler gives them turns by their [`Role`].
//!
//! ```
//! use csp_core::workers::{Backjump, Driver, Learning, Run, Started, Task, Worker};
//! use csp_core::{Model, ModelError, Node, NotEqual, Solver};
//!
//! /// Tries each variable at its greatest value.
//! #[derive(Clone)]
//! struct Greedy;
//!
//! impl Worker for Greedy {
//!     fn start(&self, _: &Task) -> Result<Started, ModelError> {
//!         Ok(Started::Driver(Box::new(Greedy)))
//!     }
//! }
//!
//! impl Driver for Greedy {
//!     fn plan(&mut self, root: &Node, run: &mut Run) {
//!         run.preferences.extend(root.model().vars().map(|x| x.at_least(root.max(x))));
//!     }
//!
//!     fn should_restart(&mut self, backjump: &Backjump) -> bool {
//!         backjump.setback.failures >= 100
//!     }
//! }
//!
//! let mut model = Model::new();
//! let (x, y) = (model.int_var(1..=3), model.int_var(1..=3));
//! model.post(NotEqual::new(x, y));
//! let outcome = Solver::new(&model).workers([Greedy.into(), Learning::default().into()]).first()?;
//! assert_eq!(outcome.solution.unwrap().values([x, y]), [3, 1]);
//! # Ok::<(), ModelError>(())
//! ```

mod cores;
mod dive;
mod learning;
mod linear;
mod local;
mod merit;
mod min_conflicts;
mod neighborhoods;
mod plain;
mod schedule;
mod scheduler;
mod soft_neighborhoods;
mod task;
mod threads;
mod wandering;

pub use crate::learn::{Backjump, Driver, Order, Run, Standing};
pub use crate::search::Turn;
use crate::{Model, ModelError, Stats};
pub use cores::Cores;
pub use learning::Learning;
pub use linear::LinearRelaxation;
pub(crate) use linear::RelaxedSearch;
pub use local::Local;
pub(crate) use min_conflicts::MinConflicts;
pub use neighborhoods::Neighborhoods;
pub use plain::{Plain, PlainOrder};
pub use schedule::{Role, Schedule};
pub use task::Task;
pub(crate) use task::{Brief, Instance, Presolve};
pub(crate) use threads::{PATIENCE, SLICE, join, start_workers};

boxable!(Worker);

/// A member of free search. It must be `Clone`, since each thread starts its own.
pub trait Worker: dyn_clone::DynClone + Send + Sync + 'static {
    /// Called on each thread that the worker runs on, when its first turn comes.
    ///
    /// # Errors
    /// If it can't work on this model, which ends the whole search with that error.
    fn start(&self, task: &Task) -> Result<Started, ModelError>;

    /// When it joins, and how much of the effort it gets.
    fn role(&self) -> Role {
        Role::default()
    }

    /// Checks its parameters before any search begins.
    ///
    /// # Errors
    /// [`ModelError::BadSettings`], if one is out of range.
    fn validate(&self) -> Result<(), ModelError> {
        Ok(())
    }

    /// A short name for messages. By default, the type's.
    fn name(&self) -> &str {
        crate::propagate::short_type_name::<Self>()
    }
}

/// A worker at work.
#[non_exhaustive]
pub enum Started {
    /// It searches by itself.
    Search(Box<dyn Search>),
    /// It steers the thread's learning loop.
    Driver(Box<dyn Driver>),
}

/// An amount of searching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Rough machine steps, which stand in for time so that runs repeat. Half a million take about a millisecond.
    pub work: u64,
    /// Branches, or the moves of a local search.
    pub nodes: u64,
}

/// A search that can be run a little at a time, so that several can share a thread.
pub trait Search: Send {
    /// Searches until it has something to report, or has done the work of `budget`. If the nodes of `budget` run out
    /// first, it stops with [`Stop::NodeLimit`](crate::Stop::NodeLimit).
    ///
    /// A solution is checked before anyone sees it. [`Turn::Exhausted`] is believed.
    fn advance(&mut self, budget: Effort) -> Turn;

    /// All that it has done. If it does not say, each turn counts as one node and the whole of its work.
    fn effort(&self) -> Option<Effort> {
        None
    }

    /// Its counters. By default, only its effort.
    fn stats(&self) -> Stats {
        let Effort { work, nodes } = self.effort().unwrap_or_default();
        Stats { work, nodes, ..Stats::default() }
    }

    /// How promising it looks. After each turn, its share is multiplied by this.
    fn merit(&mut self, standing: &Standing) -> f64 {
        let _ = standing;
        1.0
    }

    /// Whether it has met no setback yet. While that lasts, no worker with a delay joins its thread.
    fn is_on_course(&self) -> bool {
        false
    }
}

/// Free search as it is by default on `model`. `has_own_order` tells whether the model says how to search it.
///
/// ```
/// let workers = csp_core::workers::usual(&csp_core::Model::new(), false);
/// let names: Vec<_> = workers.iter().map(|worker| worker.name()).collect();
/// assert_eq!(names[..5], ["plain", "plain", "plain", "local", "learning"]);
/// ```
pub fn usual(model: &Model, has_own_order: bool) -> Vec<Box<dyn Worker>> {
    // A model's own order is usually the better guess. The shares were tuned on the MiniZinc benchmarks.
    let (first, second) = if has_own_order { (1.9, 0.2) } else { (1.15, 0.9) };
    let mut linear = LinearRelaxation::default();
    if model.objective().is_some() && model.is_linear() {
        linear.delay = 0.5;
    }
    vec![
        Plain { share: first, ..Plain::default() }.into(),
        Plain { order: PlainOrder::Earliest, share: 20.0, delay: 1.0 }.into(),
        Plain { order: PlainOrder::Cheapest, share: 20.0, delay: 1.0 }.into(),
        Local::default().into(),
        Learning::default().into(),
        Learning { order: Order::Model, share: 0.5, delay: 3.0, ..Learning::default() }.into(),
        Plain { order: PlainOrder::Other, share: second, delay: 6.0 }.into(),
        Neighborhoods::default().into(),
        linear.into(),
        Cores::default().into(),
        Neighborhoods::soft().into(),
    ]
}

/// Refuses a parameter of `owner` that is not within `range`.
pub(crate) fn require_within(
    owner: &str,
    parameter: &str,
    value: f64,
    range: std::ops::RangeInclusive<f64>,
) -> Result<(), ModelError> {
    let complaint = || {
        format!("{parameter} of {owner} is {value}, but must be from {} to {}", range.start(), range.end())
    };
    if range.contains(&value) { Ok(()) } else { Err(ModelError::BadSettings(complaint())) }
}
