//! Chooses the moves. Each step picks a broken cell, or else the cost, and makes the best of a few moves that help it.
//! If that breaks something else, it goes on to mend that (Davies, Didier and Perron, 2024). A chain that gains nothing is
//! taken back, and the cell weighs more from then on (Morris, 1993; Luteberget and Sartor, 2023).
//!
//! With an objective, the walk goes in *rounds* of growing length. In each it also accepts losses, at first large and then
//! ever smaller ones (Kirkpatrick, Gelatt and Vecchi, 1983).

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::network::{Addend, Function, Network};
use super::proposal::{Move, Proposer};
use super::tours::Tour;
use super::translate::{Translation, translate};
use crate::state::Limits;
use crate::{Atom, IntVar, Model, Solution};

/// Each choice is among this many moves, or fewer once so many suggestions have been of no use.
const SAMPLES: usize = 12;
const MOST_MISSES: usize = 4;
/// A move for the cost is chosen among as many as its round says, which is one of these.
const COST_SAMPLES: [usize; 3] = [1, 3, SAMPLES];
/// The longest chains of a round have one of these lengths.
const CHAIN_LENGTHS: [usize; 4] = [2, 3, 4, 8];
/// A round starts by accepting losses of one of these shares of a usual move's cost, and ends this many times colder.
const TEMPERATURES: [f64; 4] = [0.0, 0.1, 0.2, 0.5];
const COOLING: f64 = 15.0;
/// The steps of the first round, for each free cell, and how rounds grow.
const FIRST_ROUND: f64 = 20.0;
const ROUND_GROWTH: f64 = 1.2;
/// A failure raises a weight by this share of a usual move's cost.
const WEIGHT_STEP: f64 = 0.1;
/// After this many steps in a row that break nothing and gain nothing, every weight shrinks by this factor.
const PATIENCE: u32 = 20;
const FORGETTING: f64 = 0.95;

const ABSENT: u32 = u32::MAX;

/// A set of cells with a quick random pick.
struct CellSet {
    members: Vec<u32>,
    places: Vec<u32>,
}

impl CellSet {
    fn new(count: usize) -> Self {
        Self { members: Vec::new(), places: vec![ABSENT; count] }
    }

    fn set(&mut self, cell: u32, is_member: bool) {
        let place = self.places[cell as usize];
        if is_member && place == ABSENT {
            self.places[cell as usize] = self.members.len() as u32;
            self.members.push(cell);
        } else if !is_member && place != ABSENT {
            self.places[self.members[self.members.len() - 1] as usize] = place;
            self.members.swap_remove(place as usize);
            self.places[cell as usize] = ABSENT;
        }
    }
}

struct Round {
    steps: f64,
    steps_left: f64,
    temperature: f64,
    chain_length: usize,
    samples: usize,
}

pub(crate) struct Walk {
    network: Network,
    tours: Vec<Tour>,
    views: Vec<IntVar>,
    sources: Vec<(usize, IntVar)>,
    pub(crate) is_blind: bool,
    random: Pcg64Mcg,
    broken: CellSet,
    cost: Option<IntVar>,
    /// What a violation of each cell's usual size weighs at first.
    units: Vec<f64>,
    /// The weight of a usual move's cost. Raising it is the same as shrinking all the others.
    scale: f64,
    /// How much a move usually changes the cost, if it does.
    usual_change: f64,
    idle_steps: u32,
    round: Round,
    /// The cost to beat, the cells at the best solution, and those that have changed since.
    best_cost: Option<i64>,
    best: Vec<i64>,
    changed: CellSet,
    has_news: bool,
    /// The free cells that the chain has moved.
    moved: Vec<usize>,
}

/// For each cell, about how far one move takes it.
fn usual_steps(network: &Network) -> Vec<f64> {
    let mut steps: Vec<f64> = Vec::with_capacity(network.cells.len());
    for (function, cell) in network.functions.iter().zip(&network.cells) {
        let mean = |parts: &mut dyn Iterator<Item = f64>| {
            let (count, total) = parts
                .filter(|&part| part > 0.0)
                .fold((0.0, 0.0), |(count, total), part| (count + 1.0, total + part));
            if count > 0.0 { total / count } else { 1.0 }
        };
        let of_term = |&(by, addend): &(i64, Addend)| match addend {
            Addend::Value(x) => by.abs() as f64 * steps[x.index()],
            Addend::Truth(_) => by.abs() as f64,
        };
        steps.push(match function {
            _ if steps.is_empty() => 0.0,
            Function::Sum(terms) => mean(&mut terms.iter().map(of_term)),
            Function::Maximum(operands) => mean(&mut operands.iter().map(|x| steps[x.index()])),
            Function::Guarded { test, .. } => steps[test.side.var()].max(1.0),
            Function::Lookup { .. } | Function::Element { .. } | Function::Product(_) => {
                ((cell.high - cell.low) as f64 / 4.0).max(1.0)
            }
            _ => 1.0,
        });
    }
    steps
}

impl Walk {
    /// `None` if the model's numbers are too large, or it plainly has no solution, or a limit has come first.
    pub(crate) fn new(
        model: &Model,
        facts: &[Atom],
        cost: Option<IntVar>,
        seed: u64,
        limits: &Limits,
    ) -> Option<Self> {
        let Translation { network, tours, views, sources, is_blind } = translate(model, facts, limits)?;
        let (count, steps) = (network.cells.len(), FIRST_ROUND * (sources.len() + 1) as f64);
        let mut walk = Self {
            units: usual_steps(&network).into_iter().map(|step| 1.0 / step.max(1.0)).collect(),
            best: network.cells.iter().map(|cell| cell.value).collect(),
            cost: cost.map(|cost| cost.restated_for(views[cost.index()])),
            network,
            tours,
            views,
            sources,
            is_blind,
            random: Pcg64Mcg::seed_from_u64(seed),
            broken: CellSet::new(count),
            scale: 1.0,
            usual_change: 0.0,
            idle_steps: 0,
            round: Round { steps, steps_left: steps, temperature: 0.0, chain_length: 3, samples: SAMPLES },
            best_cost: None,
            changed: CellSet::new(count),
            has_news: false,
            moved: Vec::new(),
        };
        walk.reset_weights();
        (0..count).for_each(|at| walk.broken.set(at as u32, walk.network.cells[at].violation() > 0));
        walk.commit();
        Some(walk)
    }

    pub(crate) fn work(&self) -> u64 {
        self.network.work
    }

    /// Whether it has a solution that beats all that it has been told of.
    pub(crate) fn has_news(&self) -> bool {
        self.has_news
    }

    pub(crate) fn best_cost(&self) -> Option<i64> {
        self.best_cost
    }

    pub(crate) fn take_solution(&mut self) -> Solution {
        self.has_news = false;
        self.network.work += 2 * self.views.len() as u64;
        Solution(self.views.iter().map(|x| x.side.orient(self.best[x.index()]) + x.offset).collect())
    }

    /// From now on, only a lower cost is news.
    pub(crate) fn note_cost(&mut self, cost: i64) {
        if self.best_cost.is_none_or(|own| cost < own) {
            (self.best_cost, self.has_news) = (Some(cost), false);
        }
    }

    pub(crate) fn is_round_over(&self) -> bool {
        self.round.steps_left <= 0.0
    }

    /// Half of the rounds start from the best solution that any search has found.
    pub(crate) fn begin_round(&mut self, best: Option<&Solution>) {
        let steps = self.round.steps * ROUND_GROWTH;
        let temperature =
            TEMPERATURES.choose(&mut self.random).copied().filter(|_| best.is_some()).unwrap_or(0.0);
        let chain_length = CHAIN_LENGTHS.choose(&mut self.random).copied().unwrap_or(1);
        let samples = COST_SAMPLES.choose(&mut self.random).copied().unwrap_or(SAMPLES);
        self.round = Round { steps, steps_left: steps, temperature, chain_length, samples };
        if self.random.random() {
            self.reset_weights();
            best.into_iter().for_each(|best| self.go_to(best));
        }
    }

    /// Presolve may have ruled out some of the solution's values. Those cells stay as they are.
    pub(crate) fn go_to(&mut self, solution: &Solution) {
        let is_allowed = |&(at, value): &(usize, i64)| match &self.network.functions[at] {
            Function::Free(values) => values.contains(value),
            _ => true,
        };
        let changes: Vec<_> =
            self.sources.iter().map(|&(at, x)| (at, solution.value(x))).filter(is_allowed).collect();
        self.network.apply(&changes);
        self.commit();
    }

    fn reset_weights(&mut self) {
        self.network.work += self.units.len() as u64;
        self.network.cells.iter_mut().zip(&self.units).for_each(|(cell, &unit)| cell.weight = unit);
        self.scale = 1.0;
    }

    pub(crate) fn step(&mut self) {
        self.round.steps_left -=
            if self.broken.members.is_empty() { self.round.samples as f64 / SAMPLES as f64 } else { 1.0 };
        self.network.work += 40;
        let first = self.broken.members.choose(&mut self.random).map(|&at| at as usize);
        let cooled = COOLING.powf(self.round.steps_left / self.round.steps - 1.0);
        let bearable = self.scale * self.round.temperature * cooled * -self.random.random::<f64>().ln();
        let (mut focus, mut loss, mut has_gone_on) = (first, 0.0, false);
        self.moved.clear();
        for _ in 0..self.round.chain_length {
            let Some((chosen, change)) = self.best_move(focus) else { break };
            self.network.apply(&chosen);
            self.moved.extend(chosen.iter().map(|&(at, _)| at));
            loss += change;
            focus = self.newly_broken();
            if loss <= bearable || focus.is_none() {
                break;
            }
            has_gone_on = true;
            self.tours.iter_mut().for_each(|tour| tour.is_stale = true);
        }
        if loss <= bearable {
            self.commit();
        } else {
            self.network.undo(0);
            self.tours.iter_mut().for_each(|tour| tour.is_stale |= has_gone_on);
        }
        match first {
            _ if loss < 0.0 => self.idle_steps = 0,
            Some(at) => self.network.cells[at].weight += self.units[at] * self.scale * self.weight_step(),
            None if self.idle_steps < PATIENCE => self.idle_steps += 1,
            None => self.forget(),
        }
    }

    fn weight_step(&self) -> f64 {
        if self.best_cost.is_some() { WEIGHT_STEP } else { 1.0 }
    }

    fn forget(&mut self) {
        (self.scale, self.idle_steps) = (self.scale / FORGETTING, 0);
        if self.scale > 1e30 {
            self.network.cells.iter_mut().for_each(|cell| cell.weight /= self.scale);
            self.scale = 1.0;
        }
    }

    /// The best of a few moves that help the cell, or else the cost, with what it loses.
    fn best_move(&mut self, focus: Option<usize>) -> Option<(Move, f64)> {
        let wish = match focus {
            Some(at) => (at, self.network.cells[at].seen()),
            None => self.cost.map(|cost| (cost.index(), cost.side.orient(-i64::MAX)))?,
        };
        let samples = if focus.is_some() { SAMPLES } else { self.round.samples };
        self.tours.iter_mut().for_each(|tour| tour.refresh(&mut self.network));
        let (mut tried, mut misses, mut best) =
            (smallvec::SmallVec::<[_; SAMPLES]>::new(), 0, None::<(Move, f64)>);
        while tried.len() < samples && misses < MOST_MISSES {
            let mut proposer =
                Proposer { network: &self.network, tours: &self.tours, random: &mut self.random, work: 0 };
            let proposal = proposer.propose(wish);
            self.network.work += proposer.work;
            let is_new = |changes: &Move| !self.moved.contains(&changes[0].0) && !tried.contains(&changes[0]);
            let Some(changes) = proposal.filter(is_new) else {
                misses += 1;
                continue;
            };
            tried.push(changes[0]);
            let loss = self.loss(&changes);
            if best.as_ref().is_none_or(|best| loss < best.1) {
                best = Some((changes, loss));
            }
        }
        best
    }

    fn loss(&mut self, changes: &Move) -> f64 {
        let cost = |walk: &Self| walk.cost.map_or(0, |cost| walk.network.value(cost));
        let (kept, before) = (self.network.trail.len(), cost(self));
        let (growth, rise) = (self.network.apply(changes), (cost(self) - before) as f64);
        self.network.undo(kept);
        if rise == 0.0 {
            return growth;
        }
        // Until there is a solution, the cost only breaks ties, and its usual change is measured.
        let (pace, weight) = if self.best_cost.is_some() { (1e-5, self.scale) } else { (1e-2, 1e-3) };
        self.usual_change +=
            (rise.abs() - self.usual_change) * if self.usual_change == 0.0 { 1.0 } else { pace };
        growth + weight * rise / self.usual_change
    }

    /// One of the cells that the chain has made worse and left broken, the heavier the likelier.
    fn newly_broken(&mut self) -> Option<usize> {
        let (cells, mut heaviest) = (&self.network.cells, (0.0, None));
        for &(at, before) in &self.network.trail {
            let cell = &cells[at as usize];
            let growth = cell.violation() - cell.violation_at(before);
            if growth > 0 {
                let draw = cell.weight * growth as f64 * self.random.random::<f64>();
                heaviest = if draw >= heaviest.0 { (draw, Some(at as usize)) } else { heaviest };
            }
        }
        heaviest.1
    }

    fn commit(&mut self) {
        for (at, _) in self.network.trail.drain(..) {
            self.broken.set(at, self.network.cells[at as usize].violation() > 0);
            self.changed.set(at, true);
        }
        self.tours.iter_mut().for_each(|tour| tour.is_stale = true);
        let cost = self.cost.map_or(0, |cost| self.network.value(cost));
        if self.broken.members.is_empty() && self.best_cost.is_none_or(|best| cost < best) {
            (self.best_cost, self.has_news) = (Some(cost), true);
            while let Some(&at) = self.changed.members.last() {
                self.best[at as usize] = self.network.cells[at as usize].value;
                self.changed.set(at, false);
            }
        }
    }
}
