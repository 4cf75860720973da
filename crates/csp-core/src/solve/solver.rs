//! The settings of a search, and the questions that it can answer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use web_time::Instant;

use super::start::stated_tree;
use super::{Incremental, Method, Outcome, Progress, Pruned, Solutions};
use crate::search::Runner;
use crate::workers::{Schedule, Worker};
use crate::{
    Atom, Branching, Cancel, IntVar, Model, ModelError, Observer, PropagationPolicy, Query, QueueOrder,
    RestartPolicy, Stage, Stats, Subproblem, ValueOrder, VariableOrder,
};

pub(super) type Reporter = Arc<dyn Fn(&Progress) + Send + Sync>;

/// How the search moves through the space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Each branch in turn, to the bottom.
    DepthFirst,
    /// The paths that stray from the first branch 0, 1, 2, ... times (Harvey and Ginsberg, 1995).
    LimitedDiscrepancy,
    /// Local search that moves a variable in conflict to its least conflicting value (Minton et al., 1992). It seeks
    /// one solution, and gives up at the node limit: by default, a million repairs.
    MinConflicts,
}

/// The heuristics that were named. With none, the solver picks its own method.
#[derive(Clone, Debug, Default)]
pub(super) struct Named {
    pub(super) branch_on: Option<Vec<IntVar>>,
    pub(super) variable_order: Option<Box<dyn VariableOrder>>,
    pub(super) value_order: Option<Box<dyn ValueOrder>>,
    pub(super) branching: Option<Box<dyn Branching>>,
    pub(super) propagation: Option<Box<dyn PropagationPolicy>>,
    pub(super) queue: Option<Box<dyn QueueOrder>>,
    pub(super) learning: Option<bool>,
    pub(super) restarts: Option<Box<dyn RestartPolicy>>,
    pub(super) neighborhoods: Option<bool>,
    pub(super) backjumping: Option<bool>,
    pub(super) strategy: Option<Strategy>,
}

impl Named {
    pub(super) fn names_an_order(&self) -> bool {
        self.branch_on.is_some() || self.variable_order.is_some()
    }

    pub(super) fn leaves_depth_first(&self) -> bool {
        self.backjumping == Some(true) || self.strategy == Some(Strategy::LimitedDiscrepancy)
    }

    /// Whether it says how to search, beyond switching techniques off.
    pub(super) fn steers(&self) -> bool {
        self.names_an_order()
            || self.value_order.is_some()
            || self.branching.is_some()
            || self.propagation.is_some()
            || self.queue.is_some()
            || self.restarts.is_some()
            || self.strategy.is_some()
            || self.switches().contains(&Some(true))
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.steers() && self.switches() == [None; 3]
    }

    fn switches(&self) -> [Option<bool>; 3] {
        [self.learning, self.neighborhoods, self.backjumping]
    }
}

/// Searches a [`Model`].
///
/// With no heuristic named, it picks the method for the question. Naming one makes the rest default to input
/// order, the least value, binary branching, the usual strengths, and no learning or restarts.
///
/// ```
/// use csp_core::{Model, NotEqual, SmallestDomain, Solver};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(0..=1), model.int_var(0..=1));
/// model.post(NotEqual::new(x, y));
/// let solver = Solver::new(&model).variable_order(SmallestDomain::default());
/// let pairs: Vec<_> = solver.solutions()?.map(|solution| solution.values([x, y])).collect();
/// assert_eq!(pairs, [[0, 1], [1, 0]]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
///
/// # Errors
/// Every question returns one if the model has a mistake, or the settings can't run together. Each first or best
/// solution is checked against the model's definitions, and one that fails is an error too.
#[derive(Clone)]
#[must_use]
pub struct Solver {
    pub(super) model: Model,
    pub(super) named: Named,
    pub(super) stages: Vec<Stage>,
    pub(super) decisions: Vec<IntVar>,
    pub(super) is_free: bool,
    pub(super) method: Option<Method>,
    pub(super) workers: Option<Vec<Box<dyn Worker>>>,
    pub(super) schedule: Schedule,
    pub(super) presolve: Option<bool>,
    pub(super) gap: Option<f64>,
    pub(super) hint: Vec<(IntVar, i64)>,
    /// `None` is all cores, wherever the answer stays repeatable.
    pub(super) threads: Option<usize>,
    pub(super) seed: u64,
    pub(super) time_limit: Option<Duration>,
    pub(super) node_limit: Option<u64>,
    pub(super) cancel: Vec<Cancel>,
    pub(super) facts: Vec<Atom>,
    pub(super) subproblems: Option<Vec<Subproblem>>,
    pub(super) observer: Option<Arc<Mutex<dyn Observer>>>,
    pub(super) on_progress: Option<Reporter>,
    pub(super) audits: bool,
}

impl Solver {
    /// A solver with the default settings, on one thread.
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            named: Named::default(),
            stages: Vec::new(),
            decisions: Vec::new(),
            is_free: false,
            method: None,
            workers: None,
            schedule: Schedule::default(),
            presolve: None,
            gap: None,
            hint: Vec::new(),
            threads: Some(1),
            seed: 0,
            time_limit: None,
            node_limit: None,
            cancel: Vec::new(),
            facts: Vec::new(),
            subproblems: None,
            observer: None,
            on_progress: None,
            audits: false,
        }
    }

    /// The model that it solves.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Sets the method, which is otherwise picked for the question. Free search seeks one solution or a best one; to
    /// count, to list, or under an observer, plain search stands in for it.
    pub fn method(mut self, method: Method) -> Self {
        self.method = Some(method);
        self
    }

    /// Asks for free search, with these members in place of the [usual](crate::workers::usual) ones.
    pub fn workers(mut self, workers: impl IntoIterator<Item = Box<dyn Worker>>) -> Self {
        self.workers = Some(workers.into_iter().collect());
        self
    }

    /// Sets how workers share the effort.
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.schedule = schedule;
        self
    }

    /// Turns presolve on or off for every method. By default only free search uses it, once the problem has proved
    /// not to be easy. It never runs where it could change what is shown: under a textbook propagation or an
    /// observer, on subproblems, or on a list in any but input order.
    pub fn presolve(mut self, is_on: bool) -> Self {
        self.presolve = Some(is_on);
        self
    }

    /// Puts `vars` first, in this order, for input order and for ties. The rest come after.
    pub fn branch_on(mut self, vars: impl IntoIterator<Item = impl Into<IntVar>>) -> Self {
        self.named.branch_on = Some(vars.into_iter().map(Into::into).collect());
        self
    }

    /// Names the decision variables. A variable order picks only among them, until all have a value. That is no
    /// heuristic, so it does not change the method.
    pub fn decisions(mut self, vars: impl IntoIterator<Item = impl Into<IntVar>>) -> Self {
        self.decisions = vars.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the variable order.
    pub fn variable_order(mut self, order: impl Into<Box<dyn VariableOrder>>) -> Self {
        self.named.variable_order = Some(order.into());
        self
    }

    /// Sets the value order.
    pub fn value_order(mut self, order: impl Into<Box<dyn ValueOrder>>) -> Self {
        self.named.value_order = Some(order.into());
        self
    }

    /// Sets the branching.
    pub fn branching(mut self, branching: impl Into<Box<dyn Branching>>) -> Self {
        self.named.branching = Some(branching.into());
        self
    }

    /// Sets how much is pruned after each branch.
    pub fn propagation(mut self, policy: impl Into<Box<dyn PropagationPolicy>>) -> Self {
        self.named.propagation = Some(policy.into());
        self
    }

    /// Sets the order in which propagators run.
    pub fn queue(mut self, order: impl Into<Box<dyn QueueOrder>>) -> Self {
        self.named.queue = Some(order.into());
        self
    }

    /// Turns clause learning on or off. With it on, the order defaults to activity, and restarts to quality-driven.
    /// With it off, free search goes on with its other workers.
    pub fn learning(mut self, learns: bool) -> Self {
        self.named.learning = Some(learns);
        self
    }

    /// Sets when to restart.
    pub fn restarts(mut self, policy: impl Into<Box<dyn RestartPolicy>>) -> Self {
        self.named.restarts = Some(policy.into());
        self
    }

    /// Turns large neighbourhood search on or off. On, it needs an objective, and turns learning on. Off, free
    /// search goes on with its other workers.
    pub fn neighborhood_search(mut self, is_on: bool) -> Self {
        self.named.neighborhoods = Some(is_on);
        self
    }

    /// Turns conflict-directed backjumping on or off (Prosser, 1993). It goes with neither learning nor restarts.
    pub fn backjumping(mut self, jumps: bool) -> Self {
        self.named.backjumping = Some(jumps);
        self
    }

    /// Sets how the search moves. Any but depth-first runs on one thread, without learning or restarts.
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.named.strategy = Some(strategy);
        self
    }

    /// The model's own search strategy. It is followed unless `branch_on` or a variable order is named; a named
    /// value order or branching replaces that of each stage.
    pub fn stages(mut self, stages: impl IntoIterator<Item = Stage>) -> Self {
        self.stages = stages.into_iter().collect();
        self
    }

    /// Lets `first` and `best` treat the stages as advice, and mix them with the engine's own methods.
    /// Without stages or named heuristics, they always do so.
    pub fn free_search(mut self, is_free: bool) -> Self {
        self.is_free = is_free;
        self
    }

    /// Uses up to `count` threads. Plain search shares its tree among them; free search and learning run their workers
    /// on each for `first` and `best`, whose answer may then differ between runs. They take no more threads than there are
    /// cores, unless audited. An observer, a node limit, and otherwise learning or restarts keep a search on one thread.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// Uses all cores wherever that gives the same answer, in the same order, as one thread.
    pub fn auto_threads(mut self) -> Self {
        self.threads = None;
        self
    }

    /// Seeds every random choice. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Stops this long after a question is asked.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Stops the search for a best solution once its [gap](Outcome::gap) is at most this.
    pub fn gap(mut self, gap: f64) -> Self {
        self.gap = Some(gap);
        self
    }

    /// Starts the search for a first or a best solution from these values. They may leave variables out, and may break
    /// rules: the earlier ones are kept as far as they can be. A search with an observer takes no hint.
    ///
    /// ```
    /// # use csp_core::*;
    /// let mut model = Model::new();
    /// let [x, y, z] = [(); 3].map(|()| model.int_var(1..=9));
    /// model.post(NotEqual::new(x, y));
    /// let solution = Solver::new(&model).hint([(x, 5), (y, 5), (z, 7)]).first()?.solution.unwrap();
    /// assert_eq!(solution.values([x, z]), [5, 7]);
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    pub fn hint(mut self, values: impl IntoIterator<Item = (IntVar, i64)>) -> Self {
        self.hint = values.into_iter().collect();
        self
    }

    /// Stops after this many branches.
    pub fn node_limit(mut self, limit: u64) -> Self {
        self.node_limit = Some(limit);
        self
    }

    /// Stops when `flag` is raised. Several flags may be given.
    pub fn cancel_on(mut self, flag: Cancel) -> Self {
        self.cancel.push(flag);
        self
    }

    /// Considers only the solutions that satisfy `atoms`, and any given before.
    pub fn given(mut self, atoms: impl IntoIterator<Item = Atom>) -> Self {
        self.facts.extend(atoms);
        self
    }

    /// Searches only `subproblems`, in order, by plain search without restarts. They must share no solution, and name
    /// only variables that make a solution.
    ///
    /// ```
    /// # use csp_core::*;
    /// let mut model = Model::new();
    /// model.int_vars(3, 0..=9);
    /// let stopped = Solver::new(&model).node_limit(100).count()?;
    /// let rest = Solver::new(&model).within(stopped.remaining.unwrap()).count()?;
    /// assert_eq!((stopped.complete, stopped.count + rest.count), (false, 1000));
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    pub fn within(mut self, subproblems: impl IntoIterator<Item = Subproblem>) -> Self {
        self.subproblems = Some(subproblems.into_iter().collect());
        self
    }

    /// Reports each event to `observer`. Keep a clone of the handle to read it afterwards.
    pub fn observe(mut self, observer: Arc<Mutex<dyn Observer>>) -> Self {
        self.observer = Some(observer);
        self
    }

    /// Calls `report` about ten times a second, on the thread that asked the question.
    pub fn on_progress(mut self, report: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }

    /// The debug mode: takes turns and looks at the limits far more often, searches for a counterexample to each reason used and each clause learned, and
    /// panics if there is one. Only for small models.
    pub fn audit(mut self, audits: bool) -> Self {
        self.audits = audits;
        self
    }

    /// Starts on `query`, and searches only as the result is read. See [`Solutions::step`] for a bounded step.
    pub fn start(&self, query: Query) -> Result<Solutions, ModelError> {
        Solutions::start(self, query)
    }

    /// Every solution, lazily. The objective is ignored. Threads keep the order if no heuristic has history.
    pub fn solutions(&self) -> Result<Solutions, ModelError> {
        self.start(Query::All)
    }

    /// Any one solution. The objective is ignored.
    pub fn first(&self) -> Result<Outcome, ModelError> {
        self.start(Query::First)?.run_out()
    }

    /// The number of solutions. The objective is ignored.
    pub fn count(&self) -> Result<Outcome, ModelError> {
        self.start(Query::Count)?.run_out()
    }

    /// Ever better solutions, lazily. The last is optimal if the search completes.
    pub fn improvements(&self) -> Result<Solutions, ModelError> {
        self.start(Query::Best)
    }

    /// A best solution.
    ///
    /// ```
    /// # use csp_core::*;
    /// let mut model = Model::new();
    /// let (x, y) = (model.int_var(1..=5), model.int_var([5]));
    /// model.post(NotEqual::new(x, y));
    /// model.maximize(x);
    /// let outcome = Solver::new(&model).best()?;
    /// assert_eq!((outcome.verdict, outcome.objective), (Verdict::Optimal, Some(4)));
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    pub fn best(&self) -> Result<Outcome, ModelError> {
        self.improvements()?.run_out()
    }

    /// Every optimal solution. This call finds the optimum; the solutions then come lazily. If a limit comes before
    /// the proof, only the best one found comes.
    pub fn optima(&self) -> Result<Solutions, ModelError> {
        self.start(Query::AllBest)?.with_optimum_known()
    }

    /// Prunes at the root, without searching, and returns what is left of `vars`.
    ///
    /// ```
    /// # use csp_core::*;
    /// let mut model = Model::new();
    /// let x = model.int_var(1..=3);
    /// model.post(NotEqual::new(x, 2));
    /// assert_eq!(Solver::new(&model).propagate(&[x])?.domains, Some(vec![[1, 3].into()]));
    /// # Ok::<(), csp_core::ModelError>(())
    /// ```
    pub fn propagate(&self, vars: &[IntVar]) -> Result<Pruned, ModelError> {
        let started = Instant::now();
        vars.iter().try_for_each(|&x| self.model.check_var(x))?;
        let mut tree = match stated_tree(self, Query::All, started)? {
            Ok(tree) => tree,
            Err(stop) => return Ok(Pruned { domains: None, stop: Some(stop), stats: Stats::default() }),
        };
        let root = tree
            .root()
            .map(|domains| domains.map(|domains| vars.iter().map(|&x| domains.value_set(x)).collect()));
        let stats = Stats { elapsed: started.elapsed(), ..tree.stats() };
        Ok(Pruned { stop: root.as_ref().err().copied(), domains: root.ok().flatten(), stats })
    }

    /// A learning search that answers many questions under assumptions. The objective is ignored.
    pub fn incremental(&self) -> Result<Incremental, ModelError> {
        Incremental::new(self)
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Solver")
            .field("model", &self.model)
            .field("named", &self.named)
            .field("threads", &self.threads)
            .field("seed", &self.seed)
            .field("time_limit", &self.time_limit)
            .field("node_limit", &self.node_limit)
            .finish_non_exhaustive()
    }
}
