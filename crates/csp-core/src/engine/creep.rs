//! Stops bounds that creep. Under `x < y` and `y < x`, propagation alone takes one value off a billion in each round.
//!
//! When one fixpoint runs long, the propagators state linear inequalities over the variables that are still moving,
//! and Fourier-Motzkin elimination, rounding to integers, looks for a contradiction among them.

use std::collections::BTreeMap;

use num_integer::gcd;

use super::{Culprit, Engine};
use crate::propagate::Row;
use crate::state::Cause;
use crate::variable::Side;
use crate::{Atom, Conflict, Domains, IntVar, Relaxation};

/// A narrower domain is emptied sooner by letting it creep.
const NARROWEST: i64 = 4096;

/// Watches one fixpoint.
pub(super) struct CreepWatch {
    started: u64,
    next_look: u64,
    bounds: Vec<[i64; 2]>,
}

impl CreepWatch {
    #[inline]
    pub(super) fn new(engine: &Engine) -> Self {
        let started = engine.state.work;
        Self { started, next_look: started + 16 * engine.size + (1 << 17), bounds: Vec::new() }
    }

    /// Looks each time the work has doubled, and spends a fraction of it.
    #[cold]
    pub(super) fn check(&mut self, engine: &mut Engine) -> Result<(), Conflict> {
        let work = engine.state.work;
        if work < self.next_look {
            return Ok(());
        }
        self.next_look = work + (work - self.started);
        // One that the creeping keeps waiting, such as a circuit's, may see the contradiction at once.
        engine.agenda.queue.promote_all();
        let domains = &engine.state.domains;
        let before =
            std::mem::replace(&mut self.bounds, domains.all.iter().map(|domain| domain.now.lower).collect());
        let has_moved =
            |side: &Side| before.get(side.var()).is_some_and(|old| old[side.end()] != domains.lower(*side));
        let moving: Vec<Side> = wide_sides(domains, NARROWEST).filter(has_moved).collect();
        let reasoning = Reasoning::new(engine, &moving, (work - self.started) / 128);
        if reasoning.refutes(None) {
            return Err(engine.fail_by_path());
        }
        // The bounds may be creeping towards a solution far away. Then they can skip most of the way there.
        for &side in moving.iter().take(4) {
            let (lower, upper) =
                (engine.state.domains.lower(side), -engine.state.domains.lower(side.opposite()));
            let targets = [upper - NARROWEST / 2, upper - (upper - lower) / 2];
            if let Some(passed) =
                targets.into_iter().find(|&target| reasoning.refutes(Some(at_most(side, target))))
            {
                return engine.apply(Atom::bound(side, passed + 1), Cause::Path);
            }
        }
        Ok(())
    }
}

impl Engine {
    /// Looks once at all the very wide variables. Search can creep too, by refuting one value at a time.
    #[cold]
    pub(super) fn look_for_cycles(&mut self) -> Result<(), Conflict> {
        let wide: Vec<Side> = wide_sides(&self.state.domains, NARROWEST << 8).collect();
        if Reasoning::new(self, &wide, 1 << 14).refutes(None) { Err(self.fail_by_path()) } else { Ok(()) }
    }

    fn fail_by_path(&mut self) -> Conflict {
        _ = self.state.fail::<true>(Cause::Path, None);
        self.blame(Culprit::Constraint(None))
    }
}

fn wide_sides(domains: &Domains, span: i64) -> impl Iterator<Item = Side> + '_ {
    (0..2 * domains.all.len() as u32)
        .map(Side)
        .filter(move |&side| -(domains.lower(side) + domains.lower(side.opposite())) > span)
}

fn at_most(side: Side, bound: i64) -> Row {
    Row { terms: vec![(side.var(), side.orient(1).into())], bound: bound.into() }
}

/// What is known of some variables: rows that hold, and groups of which one row holds.
struct Reasoning {
    rows: Vec<Row>,
    cases: Vec<Vec<Row>>,
    budget: u64,
}

impl Reasoning {
    fn new(engine: &Engine, sides: &[Side], budget: u64) -> Self {
        let domains = &engine.state.domains;
        if sides.is_empty() || sides.len() as u64 > budget {
            return Self { rows: Vec::new(), cases: Vec::new(), budget: 0 };
        }
        let mut is_creeping = vec![false; domains.all.len()];
        sides.iter().for_each(|side| is_creeping[side.var()] = true);
        let (single, cases): (Vec<_>, Vec<_>) =
            gather(engine, &is_creeping, budget).into_iter().partition(|group| group.len() == 1);
        let bounds = sides
            .iter()
            .flat_map(|&side| [side, side.opposite()])
            .map(|side| at_most(side.opposite(), -domains.lower(side)));
        Self { rows: single.into_iter().flatten().chain(bounds).collect(), cases, budget }
    }

    fn refutes(&self, supposed: Option<Row>) -> bool {
        let mut rows: Vec<Row> = self.rows.iter().cloned().chain(supposed).collect();
        refutes_every_case(&mut rows, &self.cases, &mut self.budget.clone())
    }
}

fn gather(engine: &Engine, is_creeping: &[bool], budget: u64) -> Vec<Vec<Row>> {
    let domains = &engine.state.domains;
    let mut relaxation =
        Relaxation { domains, is_creeping, groups: Vec::new(), room: budget / 4 + engine.size };
    for side in (0..2 * is_creeping.len() as u32).map(Side).filter(|side| is_creeping[side.var()]) {
        for edge in
            engine.edges.precedences.get(side.0 as usize).iter().filter(|edge| side.var() < edge.target.var())
        {
            relaxation
                .less_equal(IntVar { side, offset: edge.shift }, IntVar { side: edge.target, offset: 0 });
        }
    }
    for source in (0..is_creeping.len()).filter(|&var| is_creeping[var]) {
        for edge in engine.edges.differences.get(source).iter().filter(|edge| source < edge.target.var()) {
            let (x, y) = (IntVar::at(source) + edge.shift, IntVar { side: edge.target, offset: 0 });
            relaxation.one_of([([(1, x), (-1, y)], -1), ([(1, y), (-1, x)], -1)]);
        }
    }
    for slot in
        engine.agenda.slots.iter().filter(|slot| slot.guard_atoms().iter().all(|&atom| domains.holds(atom)))
    {
        slot.propagator.relax(&mut relaxation);
    }
    relaxation.groups
}

fn refutes_every_case(rows: &mut Vec<Row>, cases: &[Vec<Row>], budget: &mut u64) -> bool {
    const DEEPEST: usize = 200;
    if is_contradictory(rows, budget) == Some(true) {
        return true;
    }
    let Some((group, rest)) = cases[..cases.len().min(DEEPEST)].split_first().filter(|_| *budget > 0) else {
        return false;
    };
    group.iter().all(|row| {
        rows.push(row.clone());
        let is_refuted = refutes_every_case(rows, rest, budget);
        rows.pop();
        is_refuted
    })
}

/// Inequalities by their first variable, each left side once with its tightest bound.
type System = BTreeMap<Vec<(usize, i128)>, i128>;

/// `None` when the budget runs out.
fn is_contradictory(rows: &[Row], budget: &mut u64) -> Option<bool> {
    let mut system = System::new();
    let mut add = |row: Row, system: &mut System| {
        *budget = budget.saturating_sub(1 + row.terms.len() as u64);
        let divisor = row.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.unsigned_abs())) as i128;
        if divisor > 0 {
            let terms = row.terms.iter().map(|&(var, coefficient)| (var, coefficient / divisor)).collect();
            let bound = system.entry(terms).or_insert(i128::MAX);
            *bound = row.bound.div_euclid(divisor).min(*bound);
        }
        (*budget > 0).then_some(row.terms.is_empty() && row.bound < 0)
    };
    for row in rows {
        if add(row.clone(), &mut system)? {
            return Some(true);
        }
    }
    while let Some((terms, _)) = system.first_key_value() {
        let later = system.split_off(&vec![(terms[0].0 + 1, i128::MIN)]);
        let leading =
            std::mem::replace(&mut system, later).into_iter().map(|(terms, bound)| Row { terms, bound });
        let (upper, lower): (Vec<Row>, Vec<Row>) = leading.partition(|row| row.terms[0].1 > 0);
        for row in upper.iter().flat_map(|upper| lower.iter().filter_map(|lower| cancel_first(upper, lower)))
        {
            if add(row, &mut system)? {
                return Some(true);
            }
        }
    }
    Some(false)
}

/// The combination of two rows in which their common first variable cancels, unless it overflows.
fn cancel_first(upper: &Row, lower: &Row) -> Option<Row> {
    let mut terms = BTreeMap::<usize, i128>::new();
    let mut bound = 0i128;
    for (row, factor) in [(upper, lower.terms[0].1.checked_neg()?), (lower, upper.terms[0].1)] {
        bound = bound.checked_add(row.bound.checked_mul(factor)?)?;
        for &(var, coefficient) in &row.terms[1..] {
            let total = terms.entry(var).or_default();
            *total = total.checked_add(coefficient.checked_mul(factor)?)?;
        }
    }
    Some(Row { terms: terms.into_iter().filter(|term| term.1 != 0).collect(), bound })
}
