//! The tables `[search]` and `[output]`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use csp_core::workers::{Schedule, Worker};
use csp_core::{Branching, PropagationPolicy, QueueOrder, RestartPolicy, Solver, ValueOrder, VariableOrder};
use csp_problem::Goal;
use csp_problem::spelling::same_name;
use serde::Deserialize;
use serde::de::{self, IgnoredAny};

use crate::{Document, Error, Format, Key, Registry};

const MOST_THREADS: usize = 4096;
/// The keys of `[search]` that choose a heuristic from the registry.
const NAMED: &[&str] = &["variable_order", "value_order", "branching", "propagation", "queue", "restarts"];
/// The other keys that no dedicated method could follow, whatever their values.
const GENERIC_ONLY: &[&str] = &[
    "workers",
    "schedule",
    "presolve",
    "learning",
    "neighborhood_search",
    "backjumping",
    "node_limit",
    "decisions",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Engine {
    #[default]
    Auto,
    Generic,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Backjumping {
    None,
    ConflictDirected,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Strategy {
    DepthFirst,
    LimitedDiscrepancy,
    MinConflicts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    #[default]
    Auto,
    Plain,
    Learning,
    Free,
}

/// A duration with its unit: `"100ms"`, `"90s"`, `"2h"`.
#[derive(Clone, Copy, Debug)]
pub struct Span(pub Duration);

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "a duration with its unit, such as \"100ms\", \"90s\" or \"2h\"";
        struct Visitor;
        impl de::Visitor<'_> for Visitor {
            type Value = Span;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(EXPECTED)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Span, E> {
                let duration = humantime::parse_duration(&text.trim().to_lowercase());
                duration.map(Span).map_err(|_| E::invalid_value(de::Unexpected::Str(text), &EXPECTED))
            }
        }
        from.deserialize_str(Visitor)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Search {
    pub(crate) goal: Option<Goal>,
    pub(crate) limit: Option<NonZeroU64>,
    #[serde(default)]
    engine: Engine,
    #[serde(default)]
    method: Method,
    presolve: Option<bool>,
    pub(crate) gap: Option<f64>,
    schedule: Option<Schedule>,
    pub(crate) branch_on: Option<Vec<String>>,
    #[allow(dead_code, reason = "it is read with the rules")]
    decisions: Option<Vec<String>>,
    backjumping: Option<Backjumping>,
    strategy: Option<Strategy>,
    learning: Option<bool>,
    neighborhood_search: Option<bool>,
    pub(crate) simd: Option<String>,
    pub(crate) threads: Option<NonZeroUsize>,
    #[serde(default)]
    pub(crate) seed: u64,
    pub(crate) time_limit: Option<Span>,
    pub(crate) node_limit: Option<u64>,
    pub(crate) checkpoint_every: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Output {
    pub(crate) format: Format,
    pub(crate) stats: bool,
}

pub(crate) struct Settings {
    pub(crate) search: Search,
    pub(crate) output: Output,
    /// Whether it steers the search. To switch a technique off does not: that leaves the rest as it is.
    pub(crate) names_a_heuristic: bool,
    /// Whether any key is set that only the generic engine has.
    pub(crate) needs_generic_engine: bool,
    workers: Option<Vec<Box<dyn Worker>>>,
    variable_order: Option<Box<dyn VariableOrder>>,
    value_order: Option<Box<dyn ValueOrder>>,
    branching: Option<Box<dyn Branching>>,
    propagation: Option<Box<dyn PropagationPolicy>>,
    queue: Option<Box<dyn QueueOrder>>,
    restarts: Option<Box<dyn RestartPolicy>>,
}

impl Settings {
    pub(crate) fn read(registry: &Registry, document: &Document) -> Result<Self, Error> {
        let mut search: Search = document.get_except(&"search".into(), &[NAMED, &["workers"]].concat())?;
        if search.limit.is_some() {
            let goal = *search.goal.get_or_insert(Goal::All);
            if matches!(goal, Goal::Best | Goal::Propagate) {
                let error = Error::input(
                    "`limit` counts solutions, so it can't go with the goals best and propagate",
                )
                .hint("drop it, or use time_limit or node_limit");
                return Err(document.blame("search.limit", error));
            }
        }
        if search.threads.is_some_and(|threads| threads.get() > MOST_THREADS) {
            let error = Error::input(format!("the number of threads must be from 1 to {MOST_THREADS}"));
            return Err(document.blame("search.threads", error));
        }
        if search.gap.is_some_and(|gap| !(0.0..).contains(&gap)) {
            return Err(
                document.blame("search.gap", Error::input("the gap must be 0 or more").hint("0.05 is 5%"))
            );
        }
        if search.checkpoint_every.is_some_and(|span| span.0 < Duration::from_millis(1)) {
            let error = Error::input("checkpoint_every must be at least \"1ms\"");
            return Err(document.blame("search.checkpoint_every", error));
        }
        search.simd.take_if(|name| same_name(name, "auto"));
        let names_a_heuristic = NAMED.iter().any(|key| document.has(&*format!("search.{key}")))
            || search.branch_on.is_some()
            || matches!(search.backjumping, Some(Backjumping::ConflictDirected))
            || search.strategy.is_some()
            || [search.learning, search.neighborhood_search].contains(&Some(true));
        let needs_generic_engine = names_a_heuristic
            || search.engine == Engine::Generic
            || search.method != Method::Auto
            || GENERIC_ONLY.iter().any(|key| document.has(Key::from("search").child(key)));
        Ok(Self {
            output: document.get("output")?,
            names_a_heuristic,
            needs_generic_engine,
            workers: workers(registry, document)?,
            variable_order: super::orders::read(
                &registry.variable_orders,
                document,
                &"search.variable_order".into(),
            )?,
            value_order: registry.value_orders.chosen(document, "search.value_order")?,
            branching: registry.branchings.chosen(document, "search.branching")?,
            propagation: registry.propagations.chosen(document, "search.propagation")?,
            queue: registry.queues.chosen(document, "search.queue")?,
            restarts: registry.restarts.chosen(document, "search.restarts")?,
            search,
        })
    }

    /// Whether free search is asked for, so that a puzzle's own search is only advice.
    pub(crate) fn asks_for_free_search(&self) -> bool {
        self.search.method == Method::Free || self.workers.is_some()
    }

    /// Gives `solver` the method and the heuristics that were named.
    pub(crate) fn steer(&self, mut solver: Solver) -> Solver {
        fn with<T: Clone>(solver: Solver, setting: &Option<T>, set: fn(Solver, T) -> Solver) -> Solver {
            setting.iter().cloned().fold(solver, set)
        }
        let method = match self.search.method {
            Method::Auto => None,
            Method::Plain => Some(csp_core::Method::Plain),
            Method::Learning => Some(csp_core::Method::Learning),
            Method::Free => Some(csp_core::Method::Free),
        };
        solver = with(solver, &method, Solver::method);
        solver = with(solver, &self.asks_for_free_search().then_some(true), Solver::free_search);
        solver = with(solver, &self.workers, Solver::workers);
        solver = with(solver, &self.search.schedule, Solver::schedule);
        solver = with(solver, &self.search.presolve, Solver::presolve);
        solver = with(solver, &self.variable_order, Solver::variable_order);
        solver = with(solver, &self.value_order, Solver::value_order);
        solver = with(solver, &self.branching, Solver::branching);
        solver = with(solver, &self.propagation, Solver::propagation);
        solver = with(solver, &self.queue, Solver::queue);
        solver = with(solver, &self.restarts, Solver::restarts);
        solver = with(solver, &self.search.neighborhood_search, Solver::neighborhood_search);
        let jumps = self.search.backjumping.map(|kind| matches!(kind, Backjumping::ConflictDirected));
        let strategy = self.search.strategy.map(|strategy| match strategy {
            Strategy::DepthFirst => csp_core::Strategy::DepthFirst,
            Strategy::LimitedDiscrepancy => csp_core::Strategy::LimitedDiscrepancy,
            Strategy::MinConflicts => csp_core::Strategy::MinConflicts,
        });
        solver = with(solver, &jumps, Solver::backjumping);
        solver = with(solver, &strategy, Solver::strategy);
        with(solver, &self.search.learning, Solver::learning)
    }
}

/// The list of `search.workers`, if there is one. A single worker needs no brackets.
fn workers(registry: &Registry, document: &Document) -> Result<Option<Vec<Box<dyn Worker>>>, Error> {
    let key = Key::from("search.workers");
    let keys = match document.get::<Vec<IgnoredAny>>(&key) {
        Ok(items) if items.is_empty() => {
            return Err(document.blame(key, Error::input("the list of workers is empty; name at least one")));
        }
        Ok(items) => (0..items.len()).map(|at| key.index(at)).collect(),
        Err(_) => vec![key],
    };
    keys.into_iter().map(|key| registry.workers.chosen(document, key)).collect()
}

/// Refuses a table that no problem file has.
pub(crate) fn check_tables(document: &Document) -> Result<(), Error> {
    #[derive(Deserialize)]
    #[allow(dead_code, reason = "each is read on its own")]
    struct Tables {
        problem: Option<IgnoredAny>,
        search: Option<IgnoredAny>,
        output: Option<IgnoredAny>,
        data: Option<IgnoredAny>,
        parameters: Option<IgnoredAny>,
        variables: Option<IgnoredAny>,
        names: Option<IgnoredAny>,
        define: Option<IgnoredAny>,
    }
    document.get_briefly::<Tables>(crate::Key::default()).map(drop)
}
