//! Decisions that follow the relaxation's solution.

use csp_simplex::Status;

use super::{Lp, Quantity, SharedLp};
use crate::{Atom, Node};

/// A value this near a whole number counts as one.
const INTEGRALITY: f64 = 1e-5;

/// How to pick among the columns whose values are fractions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tactic {
    /// Round the one that is nearest to being chosen, to reach a solution soon.
    Dive,
    /// Branch where both ways have raised the cost most so far, by *pseudo-costs* (Benichou et al., 1971).
    Prove,
}

/// The mean rise of the cost, for each unit that a column was pushed.
#[derive(Clone, Copy, Debug, Default)]
struct PseudoCost {
    total: f64,
    count: f64,
}

/// A branch whose effect on the cost has yet to be seen.
#[derive(Clone, Copy)]
struct Trial {
    column: usize,
    is_up: bool,
    distance: f64,
    cost: f64,
    /// The rise that would refute it.
    room: f64,
}

pub(crate) struct Brancher {
    lp: SharedLp,
    pub(crate) tactic: Tactic,
    /// By column, down and then up; and over all columns.
    pseudo_costs: Vec<[PseudoCost; 2]>,
    overall: PseudoCost,
    trial: Option<Trial>,
    /// The solution that `planned` follows, and the decisions still to make from it, the next last.
    version: i64,
    planned: Vec<Atom>,
}

impl Brancher {
    pub(crate) fn new(lp: SharedLp) -> Self {
        let pseudo_costs = vec![Default::default(); lp.lock().program.columns.len()];
        let (overall, planned) = Default::default();
        Self { lp, tactic: Tactic::Dive, pseudo_costs, overall, trial: None, version: -1, planned }
    }

    /// Begins a run at the root.
    pub(crate) fn restart(&mut self, tactic: Tactic) {
        (self.tactic, self.trial, self.version) = (tactic, None, -1);
    }

    pub(crate) fn note_conflict(&mut self) {
        self.note_rise(|trial| trial.room);
        self.version = -1;
    }

    fn note_rise(&mut self, rise: impl FnOnce(&Trial) -> f64) {
        let Some(trial) = self.trial.take() else { return };
        let rise = rise(&trial).clamp(0.0, trial.room) / trial.distance;
        for record in [&mut self.pseudo_costs[trial.column][usize::from(trial.is_up)], &mut self.overall] {
            (record.total, record.count) = (record.total + rise, record.count + 1.0);
        }
    }

    /// Until a column has a record of its own, the others' stands in.
    fn expected_rise(&self, column: usize, is_up: bool) -> f64 {
        let (own, usual) = (
            self.pseudo_costs[column][usize::from(is_up)],
            (self.overall.total + 1.0) / (self.overall.count + 1.0),
        );
        (own.total + usual) / (own.count + 1.0)
    }

    pub(crate) fn decide(&mut self, node: &Node) -> Option<Atom> {
        let shared = self.lp.clone();
        let mut lp = shared.lock();
        if std::mem::take(&mut lp.is_suspended) {
            lp.solve_at(node);
        }
        if std::mem::replace(&mut self.version, lp.version) != lp.version {
            self.planned.clear();
            if lp.status != Status::Infeasible {
                self.plan(&mut lp, node);
            }
        }
        std::iter::from_fn(|| self.planned.pop()).find(|&atom| !node.holds(atom) && !node.holds(!atom))
    }

    fn plan(&mut self, lp: &mut Lp, node: &Node) {
        let cost = if lp.cost.is_some() { lp.value() } else { 0.0 };
        self.note_rise(|trial| cost - trial.cost);
        lp.work += 2 * lp.program.columns.len() as u64;
        let columns =
            || lp.program.columns.iter().copied().zip(lp.simplex.values().iter().copied()).enumerate();
        let is_open = |atom: Atom| !node.holds(atom) && !node.holds(!atom);
        let fractional = columns().filter(|&(_, (quantity, value))| {
            (value - value.round()).abs() > INTEGRALITY && is_open(quantity.at_most(value.floor() as i64))
        });
        let score = |&(column, (quantity, value)): &(usize, (Quantity, f64))| {
            let (down, up) = (value - value.floor(), value.ceil() - value);
            match (self.tactic, quantity) {
                (Tactic::Prove, _) => {
                    down * self.expected_rise(column, false) * up * self.expected_rise(column, true)
                }
                (Tactic::Dive, Quantity::Int(_)) => -down.min(up) - 1.0,
                (Tactic::Dive, _) => -up,
            }
        };
        let Some((_, (column, (quantity, value)))) =
            fractional.map(|entry| (score(&entry), entry)).max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            // What is 1 comes first, since propagation then sets most of the rest to 0.
            let (mut chosen, mut others) = (Vec::new(), Vec::new());
            for (_, (quantity, value)) in columns() {
                let (value, (min, max)) = (value.round() as i64, quantity.bounds(node));
                chosen.extend((value > min).then(|| !quantity.at_most(value - 1)));
                others.extend((value < max).then(|| quantity.at_most(value)));
            }
            self.planned.extend(others.into_iter().chain(chosen));
            return;
        };
        let (down, fraction) = (quantity.at_most(value.floor() as i64), value - value.floor());
        let is_up = fraction > 0.5 || matches!(quantity, Quantity::Indicator(_));
        self.planned.push(if is_up { !down } else { down });
        if let Some(highest) = lp.cost.filter(|_| node.best_solution().is_some()).map(|x| node.max(x) as f64)
        {
            let distance = if is_up { 1.0 - fraction } else { fraction };
            self.trial = Some(Trial {
                column,
                is_up,
                distance: distance.max(0.01),
                cost,
                room: (highest - cost).max(0.0),
            });
        }
    }

    /// At the root: the facts on which the relaxation's solution and the best solution agree (Danna, Rothberg and Le
    /// Pape, 2005). With no best solution, those that the relaxation's own makes whole.
    pub(crate) fn agreement(&self, root: &Node) -> Vec<Atom> {
        let (lp, mut atoms) = (self.lp.lock(), Vec::new());
        for (&quantity, &value) in lp.program.columns.iter().zip(lp.simplex.values()) {
            if (value - value.round()).abs() <= INTEGRALITY {
                let facts =
                    [quantity.at_most(value.round() as i64), !quantity.at_most(value.round() as i64 - 1)];
                if root.best_solution().is_none_or(|best| facts.iter().all(|&atom| best.holds(atom))) {
                    atoms.extend(facts.into_iter().filter(|&atom| !root.holds(atom)));
                }
            }
        }
        atoms
    }
}
