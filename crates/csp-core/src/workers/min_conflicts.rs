//! The strategy `min-conflicts` (Minton, Johnston, Philips and Laird, 1992), on the constraints' definitions alone.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Effort, Search, Started, Task, Turn, Worker};
use crate::engine::Engine;
use crate::propagate::write_value;
use crate::{ConstraintId, IntVar, ModelError, Stats, Stop};

/// A wider domain is sampled.
const MOST_TRIED: u64 = 1 << 12;
/// The share of moves that pick any value, to get out of local minima.
const NOISE: f64 = 0.02;
/// It can't prove that there is no solution, so it gives up after this many moves, unless there is a node limit.
const MOST_MOVES: u64 = 1_000_000;

/// Local search that moves a variable in conflict to its least conflicting value.
#[derive(Clone)]
pub(crate) struct MinConflicts;

impl Worker for MinConflicts {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        let engine = task.instance(true)?.engine(false)?;
        let mut values = vec![None; engine.model.0.domains.len()];
        values[0] = Some(0);
        let suspects: Vec<_> = engine.model.constraints().collect();
        Ok(Started::Search(Box::new(Repairing {
            engine,
            random: Pcg64Mcg::seed_from_u64(task.seed()),
            values,
            started: 1,
            is_suspect: vec![true; suspects.len()],
            suspects,
            stats: Stats::default(),
            moves: task.node_limit().unwrap_or(MOST_MOVES),
        })))
    }
}

struct Repairing {
    engine: Engine,
    random: Pcg64Mcg,
    /// By variable; `None` until the greedy start has reached it.
    values: Vec<Option<i64>>,
    started: usize,
    /// The constraints that are broken, and perhaps some that no longer are.
    suspects: Vec<ConstraintId>,
    is_suspect: Vec<bool>,
    stats: Stats,
    moves: u64,
}

impl Repairing {
    fn is_broken(&mut self, id: ConstraintId, values: &[Option<i64>]) -> Result<bool, Stop> {
        self.stats.checks += 1;
        self.engine.state.work += 8 + 4 * values.len() as u64;
        self.engine.check_limits()?;
        Ok(self.engine.model.constraint(id).is_broken(values))
    }

    fn current(&self, id: ConstraintId) -> Vec<Option<i64>> {
        let value = |x: &IntVar| self.values[x.index()].map(|value| x.side.orient(value) + x.offset);
        self.engine.model.scope(id).iter().map(value).collect()
    }

    /// Splits a constraint's variables, but for `except`, into a random largest set whose values get along, and
    /// the rest, which are in conflict. That gives a slope to climb even inside one large all-different.
    fn sift(&mut self, id: ConstraintId, except: usize) -> Result<(Vec<Option<i64>>, Vec<IntVar>), Stop> {
        let model = self.engine.model.clone();
        let (scope, mut vars) = (model.scope(id), model.distinct_scope(id).to_vec());
        let (mut kept, mut in_conflict) = (self.current(id), Vec::new());
        write_value(&mut kept, scope, IntVar::at(except), (except == 0).then_some(0));
        if except == 0 || vars.len() > 2 && self.is_broken(id, &kept)? {
            vars.shuffle(&mut self.random);
            kept = scope.iter().map(|x| (x.index() == 0).then_some(x.offset)).collect();
            for y in vars.iter().map(|&var| IntVar::at(var as usize)).filter(|y| y.index() != except) {
                write_value(&mut kept, scope, y, self.values[y.index()]);
                if self.is_broken(id, &kept)? {
                    write_value(&mut kept, scope, y, None);
                    in_conflict.push(y);
                }
            }
        }
        Ok((kept, in_conflict))
    }

    /// Gives `x` the value that breaks the fewest constraints, with ties broken at random.
    fn assign(&mut self, x: IntVar, is_noisy: bool) -> Result<(), Stop> {
        let (model, domains) = (self.engine.model.clone(), &self.engine.state.domains);
        let size = domains.size(x);
        let mut candidates: Vec<(u32, i64)> = if is_noisy || size > MOST_TRIED {
            let draws = (0..if is_noisy { 1 } else { MOST_TRIED }).map(|_| self.random.random_range(0..size));
            draws.filter_map(|draw| domains.nth_value(x, draw)).map(|value| (0, value)).collect()
        } else {
            domains.values(x).map(|value| (0, value)).collect()
        };
        for &id in model.constraints_on(x) {
            let (mut values, _) = self.sift(id, x.index())?;
            for (conflicts, value) in &mut candidates {
                write_value(&mut values, model.scope(id), x, Some(*value));
                *conflicts += u32::from(self.is_broken(id, &values)?);
            }
            if !std::mem::replace(&mut self.is_suspect[id.index()], true) {
                self.suspects.push(id);
            }
        }
        candidates.shuffle(&mut self.random);
        self.values[x.index()] = candidates.iter().min_by_key(|candidate| candidate.0).map(|best| best.1);
        Ok(())
    }

    /// A random broken constraint.
    fn broken(&mut self) -> Result<Option<ConstraintId>, Stop> {
        while !self.suspects.is_empty() {
            let at = self.random.random_range(0..self.suspects.len() as u32) as usize;
            let id = self.suspects[at];
            if self.is_broken(id, &self.current(id))? {
                return Ok(Some(id));
            }
            self.is_suspect[self.suspects.swap_remove(at).index()] = false;
        }
        Ok(None)
    }

    fn walk(&mut self, work_limit: u64, node_limit: u64) -> Result<Turn, Stop> {
        if self.engine.fixpoint().is_err() {
            return self.engine.check_not_stopped().map(|()| Turn::Exhausted);
        }
        while self.engine.state.work < work_limit {
            if self.started < self.values.len() {
                self.assign(IntVar::at(self.started), false)?;
                self.started += 1;
                continue;
            }
            let Some(id) = self.broken()? else {
                self.stats.solutions += 1;
                return Ok(Turn::Found(self.values[1..].iter().flatten().copied().collect()));
            };
            if self.stats.nodes >= node_limit {
                return Err(Stop::NodeLimit);
            }
            self.stats.nodes += 1;
            if let Some(x) = self.sift(id, 0)?.1.pop() {
                let is_noisy = self.random.random_bool(NOISE);
                self.assign(x, is_noisy)?;
            }
        }
        Ok(Turn::Paused)
    }
}

impl Search for Repairing {
    fn advance(&mut self, budget: Effort) -> Turn {
        let node_limit = self.stats.nodes.saturating_add(budget.nodes).min(self.moves);
        self.walk(self.engine.state.work.saturating_add(budget.work), node_limit)
            .unwrap_or_else(Turn::Stopped)
    }

    fn effort(&self) -> Option<Effort> {
        Some(Effort { work: self.engine.state.work, nodes: self.stats.nodes })
    }

    fn stats(&self) -> Stats {
        Stats { work: self.engine.state.work, propagations: self.engine.propagations, ..self.stats.clone() }
    }
}
