//! The worker `neighborhoods`: large neighbourhood search (Shaw, 1998). It keeps most of a good solution, and searches the
//! rest for a while, which is one *visit*. The kinds of neighbourhood that pay get more visits (Ropke and Pisinger, 2006).
//!
//! It has a learning search of its own, since it also moves to solutions that are no better than the best.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::soft_neighborhoods::Picker;
use super::task::ENGINE_WORK_PER_SIZE;
use super::wandering::Wandering;
use super::{
    Backjump, Driver, Effort, Order, Role, Run, Search, Standing, Started, Task, Turn, Worker, require_within,
};
use crate::learn::{Confined, Learner, Stride};
use crate::neighborhood::{Kind, Structure};
use crate::{
    Atom, ConstraintId, DomWdeg, IntVar, ModelError, Node, SmallestValue, Solution, Stage, Stats, Stop,
};

/// The share of the variables that is set free stays within these.
pub(super) const FREED: std::ops::RangeInclusive<f64> = 0.0001..=0.95;
/// A kind's size changes by this fraction after its first visit, and then by less and less, down to `adaptation`.
const FIRST_ADAPTATION: f64 = 0.5;
/// A visit restarts after this many conflicts, and each solution counts as so many.
const CONFLICTS_PER_RUN: u64 = 30;
const CONFLICTS_PER_SOLUTION: u64 = 3;
/// It proves nothing, so in the end it gives up.
const MOST_IDLE: u64 = 1 << 20;
/// An option that never pays keeps this much of the share of one that always does.
const LEAST_SUCCESS: f64 = 0.03;
const SUCCESS_SMOOTHING: f64 = 0.08;

/// Large neighbourhood search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Neighborhoods {
    /// Whether the kept values may give way. It then steers the thread's learning loop, and has no search of its own.
    pub soft: bool,
    /// The share of the variables that the first neighbourhood of each kind sets free.
    pub freed: f64,
    /// That share grows by this fraction after a neighbourhood was searched to its end, and else shrinks by it.
    pub adaptation: f64,
    /// The conflicts allowed in each neighbourhood, at first.
    pub conflicts: u64,
    /// See [`Role::share`].
    pub share: f64,
    /// See [`Role::reward`].
    pub reward: f64,
    /// See [`Role::delay`].
    pub delay: f64,
}

impl Default for Neighborhoods {
    fn default() -> Self {
        Self {
            soft: false,
            freed: 0.15,
            adaptation: 0.08,
            conflicts: 50,
            share: 0.5,
            reward: 4.0,
            delay: 4.0,
        }
    }
}

impl Neighborhoods {
    /// With `soft`, and a small share: it earns more by finding better solutions.
    pub(crate) fn soft() -> Self {
        Self { soft: true, freed: 0.3, share: 0.08, reward: 2.0, delay: 1.0, ..Self::default() }
    }
}

impl Worker for Neighborhoods {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        // With no other worker left to find a first solution, only the soft form can.
        if self.soft || task.best_cost().is_none() {
            return Ok(Started::Driver(Box::new(Picker::new(self.clone(), task.instance(true)?))));
        }
        let mut instance = task.instance(true)?.clone();
        let structure = Structure::new(&instance.model, &instance.plan);
        if !instance.plan.has_own_order {
            let starts = &structure.tasks.starts;
            let is_start = rustc_hash::FxHashSet::from_iter(starts.iter().map(|x| x.index()));
            let is_narrow = |x: IntVar| starts.is_empty() || instance.model.domain(x).len() <= 2;
            let others =
                structure.choices().iter().filter(|&&x| !is_start.contains(&x.index()) && is_narrow(x));
            instance.plan.put_first(Stage::new(starts).variable_order(SmallestValue::default()));
            instance.plan.put_first(Stage::new(others).variable_order(DomWdeg::default()));
        }
        instance.setup.is_hasty = true;
        let precedences = instance.model.post(structure.precedences.clone());
        let search = Confined::new(Learner::new(instance.engine(true)?, task.plan(&instance), None));
        let sized = |kind| Size { kind, freed: self.freed, visits: 0.0 };
        let styles = [Style::Activity, Style::Model, Style::Greedy];
        Ok(Started::Search(Box::new(Visiting {
            kinds: Options::new(structure.kinds().into_iter().map(sized)),
            styles: Options::new(styles.into_iter().take(2 + usize::from(structure.cost_terms().len() > 1))),
            parameters: self.clone(),
            task: task.clone(),
            cost: task.cost().unwrap_or(IntVar::constant(0)),
            setup_work: ENGINE_WORK_PER_SIZE * instance.model.size(),
            random: Pcg64Mcg::seed_from_u64(task.seed()),
            search,
            structure,
            precedences,
            current: None,
            best_cost: i64::MAX,
            news: None,
            visit: None,
            wandering: Wandering::default(),
        })))
    }

    fn role(&self) -> Role {
        let Self { share, reward, delay, .. } = *self;
        Role { share, reward, delay, needs_cost: true, needs_solution: true, learns: true, ..Role::default() }
    }

    fn validate(&self) -> Result<(), ModelError> {
        require_within("the worker neighborhoods", "freed", self.freed, FREED)?;
        require_within("the worker neighborhoods", "adaptation", self.adaptation, 0.0..=0.9)
    }

    fn name(&self) -> &str {
        "neighborhoods"
    }
}

/// Options that share the work by their recent success.
struct Options<T> {
    /// Each with its success, and the work that it has done, divided by that.
    all: Vec<(T, f64, f64)>,
    current: usize,
}

impl<T> Options<T> {
    fn new(options: impl Iterator<Item = T>) -> Self {
        Self { all: options.map(|option| (option, 0.5, 0.0)).collect(), current: 0 }
    }

    fn choose(&mut self) -> &T {
        self.current =
            (0..self.all.len()).min_by(|&a, &b| self.all[a].2.total_cmp(&self.all[b].2)).unwrap_or(0);
        &self.all[self.current].0
    }

    /// `success` is from 0 to 1.
    fn charge(&mut self, work: u64, success: f64) -> &mut T {
        let (option, usual, charged) = &mut self.all[self.current];
        *usual += (success - *usual) * SUCCESS_SMOOTHING;
        *charged += work as f64 / (LEAST_SUCCESS + *usual);
        option
    }
}

struct Size {
    kind: Kind,
    freed: f64,
    visits: f64,
}

/// What decides within a neighbourhood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    Activity,
    Model,
    /// The first run gives the terms of the cost their best values, those first that would lose most otherwise.
    Greedy,
}

struct Visit {
    style: Style,
    cost: IntVar,
    greedy_order: Vec<IntVar>,
    conflicts_left: u64,
    /// The work when it began, and up to which it goes on whatever its conflicts, so that entering it was worth while.
    began_at: u64,
    lasts_until: u64,
    first_cost: i64,
    stride: Stride,
    has_just_found: bool,
    has_escaped: bool,
}

impl Driver for Visit {
    fn plan(&mut self, root: &Node, run: &mut Run) {
        run.order = if self.style == Style::Model { Order::Model } else { Order::Activity };
        run.preferences.extend(self.stride.next_target(
            self.cost,
            std::mem::take(&mut self.has_just_found),
            root,
        ));
    }

    fn decide(&mut self, node: &Node) -> Option<Atom> {
        std::iter::from_fn(|| self.greedy_order.pop())
            .find(|&x| !node.is_fixed(x))
            .map(|x| x.at_most(node.min(x)))
    }

    fn should_restart(&mut self, backjump: &Backjump) -> bool {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
        backjump.setback.failures >= CONFLICTS_PER_RUN || self.conflicts_left == 1
    }
}

struct Visiting {
    parameters: Neighborhoods,
    task: Task,
    cost: IntVar,
    search: Confined,
    setup_work: u64,
    structure: Structure,
    precedences: ConstraintId,
    random: Pcg64Mcg,
    kinds: Options<Size>,
    styles: Options<Style>,
    /// The solution whose neighbourhoods are searched; the best cost that it knows of; and a solution yet to be reported.
    current: Option<Solution>,
    best_cost: i64,
    news: Option<Solution>,
    visit: Option<Visit>,
    wandering: Wandering,
}

impl Visiting {
    /// Takes up the best solution if it is another worker's, or if this one has strayed for long enough.
    fn catch_up(&mut self) {
        let best = self.task.best_cost().unwrap_or(i64::MAX);
        let has_strayed = self.current.as_ref().is_some_and(|current| current.value(self.cost) > best);
        if best < self.best_cost {
            self.wandering.reset();
        }
        if best < self.best_cost || has_strayed && self.wandering.is_new_stage() {
            (self.current, self.best_cost) = (self.task.best_solution(), best);
        }
    }

    fn begin_visit(&mut self, current: &Solution) -> Result<Visit, Stop> {
        let (began_at, first_cost) = (self.search.work(), current.value(self.cost));
        let (&Size { kind, freed, .. }, &style) = (self.kinds.choose(), self.styles.choose());
        let facts = self.structure.keep(kind, freed, current, &mut self.random);
        self.search.charge(
            30 * (self.structure.choices().len() + facts.len()) as u64 + self.task.model().size() / 2,
        );
        let (survives, step) = (self.search.confine(&facts, self.precedences)?, self.task.exchange().step);
        let ceiling = self.wandering.ceiling(first_cost, self.best_cost, step, &mut self.random);
        self.search.require(survives.then_some(self.cost.at_most(ceiling)));
        if ceiling >= first_cost {
            self.search.require(self.structure.choices().iter().map(|&x| x.differs(current.value(x))));
        }
        self.search.stay_near(Some(current).filter(|_| self.random.random()));
        let node = self.search.node();
        let open = self
            .structure
            .cost_terms()
            .iter()
            .filter(|term| style == Style::Greedy && !node.is_fixed(term.1));
        let regret = |&(weight, x): &(f64, IntVar)| {
            let step = node.next_value(x, node.min(x)).map_or(0, |second| second - node.min(x));
            (weight * step as f64 * self.random.random_range(1.0..3.0), x)
        };
        let mut regrets: Vec<_> = open.map(regret).collect();
        regrets.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Visit {
            style,
            cost: self.cost,
            greedy_order: regrets.into_iter().map(|entry| entry.1).collect(),
            conflicts_left: self.wandering.conflicts(self.parameters.conflicts),
            began_at,
            lasts_until: 2 * self.search.work() - began_at,
            first_cost,
            stride: Stride::default(),
            has_just_found: false,
            has_escaped: false,
        })
    }

    fn end_visit(&mut self, visit: &Visit, is_exhausted: bool) {
        let gain =
            self.current.as_ref().map_or(0, |current| visit.first_cost - current.value(self.cost)).max(0)
                as f64;
        let (work, success) = (self.search.work() - visit.began_at, self.wandering.count_visit(gain));
        self.styles.charge(work, success);
        let size = self.kinds.charge(work, success);
        size.visits += 1.0;
        let change = (FIRST_ADAPTATION / size.visits.sqrt()).max(self.parameters.adaptation);
        let factor = if visit.has_escaped { 1.0 } else { 1.0 + change };
        size.freed = if is_exhausted { size.freed * factor } else { size.freed / factor }
            .clamp(*FREED.start(), *FREED.end());
    }

    fn accept(&mut self, solution: Solution, visit: &mut Visit) {
        let cost = solution.value(self.cost);
        self.search.require([self.cost.at_most(cost - self.task.exchange().step)]);
        self.search.stay_near(Some(&solution));
        self.search.charge(solution.0.len() as u64);
        visit.conflicts_left = visit.conflicts_left.saturating_sub(CONFLICTS_PER_SOLUTION);
        visit.has_just_found = true;
        if cost < self.best_cost {
            (self.best_cost, self.news) = (cost, Some(solution.clone()));
            self.wandering.reset();
        }
        // Going on would only lead back to where it came from.
        visit.has_escaped = cost > visit.first_cost;
        self.current = Some(solution);
    }

    fn search(&mut self, budget: Effort) -> Result<(), Stop> {
        let (work_limit, node_limit) = (
            self.search.work().saturating_add(budget.work),
            self.search.nodes().saturating_add(budget.nodes),
        );
        loop {
            let mut visit = match self.visit.take() {
                Some(visit) => visit,
                None => {
                    self.catch_up();
                    if self.wandering.idle_visits >= MOST_IDLE || self.search.nodes() >= node_limit {
                        return Err(Stop::NodeLimit);
                    }
                    // With no solution to start from, or none at all, it has nothing to offer.
                    let is_possible = self.search.release()?;
                    let current = self.current.clone().filter(|_| is_possible).ok_or(Stop::NodeLimit)?;
                    self.begin_visit(&current)?
                }
            };
            let (work, nodes) =
                (work_limit.saturating_sub(self.search.work()), node_limit - self.search.nodes());
            let turn = self.search.advance(&mut visit, work.max(1), nodes)?;
            let is_exhausted = turn == Turn::Exhausted;
            if let Turn::Found(solution) = turn {
                self.accept(solution, &mut visit);
            }
            let is_spent = visit.conflicts_left <= 1 && self.search.work() >= visit.lasts_until;
            if is_exhausted || visit.has_escaped || is_spent && !self.search.is_mid_run() {
                self.end_visit(&visit, is_exhausted);
            } else {
                self.visit = Some(visit);
            }
            if self.search.work() >= work_limit {
                return Ok(());
            }
        }
    }
}

impl Search for Visiting {
    fn advance(&mut self, budget: Effort) -> Turn {
        let end = self.search(budget).map_or_else(Turn::Stopped, |()| Turn::Paused);
        self.news.take().map_or(end, Turn::Found)
    }

    fn effort(&self) -> Option<Effort> {
        Some(Effort { work: self.setup_work + self.search.work(), nodes: self.search.nodes() })
    }

    fn merit(&mut self, standing: &Standing) -> f64 {
        standing.hope()
    }

    fn stats(&self) -> Stats {
        Stats { work: self.setup_work + self.search.work(), ..self.search.stats() }
    }
}
