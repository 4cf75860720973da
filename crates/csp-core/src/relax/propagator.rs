//! The relaxation as a propagator. At each node it solves the program, and propagates the one exact inequality that
//! this proves. That bounds the cost, and cuts each variable whose reduced cost is too high.

use csp_simplex::Status as Solved;

use super::{Inequality, Lp, SharedLp};
use crate::groups::Groups;
use crate::{
    Atom, Builder, Cell, Conflict, Constraint, Context, Domains, Event, IntVar, ModelError, Priority,
    Propagator, Status, Subscriptions, Why,
};

/// One node gets this much work, and so much for each column. What the simplex has by then is a bound too.
const NODE_WORK: u64 = 1 << 22;
const NODE_WORK_PER_COLUMN: u64 = 2000;
/// The inequalities that one branch keeps for their reasons have at most this many terms (100 MB).
const MOST_KEPT_TERMS: usize = 1 << 21;

/// A constraint that every solution satisfies, and that brings the relaxation into an engine.
pub(crate) struct Relaxed(pub(crate) SharedLp);

impl Constraint for Relaxed {
    fn scope(&self) -> Vec<IntVar> {
        Vec::new()
    }

    fn is_satisfied(&self, _: &[i64]) -> bool {
        true
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let lp = self.0.lock();
        let pairs =
            lp.program.columns.iter().zip(0..).map(|(quantity, column)| (quantity.var().index(), column));
        let (columns_of, vars, cost) = (Groups::from_pairs(to.all.len(), pairs), to.all.len(), lp.cost);
        let (version, kept_count) = (to.cell(-1), to.cell(0));
        to.add(Bounding {
            lp: self.0.clone(),
            columns_of,
            vars,
            cost,
            version,
            kept: Vec::new(),
            kept_count,
        });
        Ok(())
    }
}

struct Bounding {
    lp: SharedLp,
    /// By variable, of which there are `vars`.
    columns_of: Groups<u32>,
    vars: usize,
    cost: Option<IntVar>,
    /// The last solution on the path to this node.
    version: Cell,
    /// The inequalities that have pruned on this path, each with the number of terms up to it, and how many they are.
    kept: Vec<(Inequality, usize)>,
    kept_count: Cell,
}

/// The tag of the cost's upper bound. The others are variables, and variable 0 never changes.
const COST: usize = 0;

impl Lp {
    pub(super) fn solve_at(&mut self, domains: &Domains) {
        self.load_bounds(domains);
        let work = NODE_WORK + NODE_WORK_PER_COLUMN * self.program.columns.len().min(20_000) as u64;
        self.solve(work, self.cost.map(|cost| domains.max(cost)));
    }

    fn still_allows(&self, column: usize, domains: &Domains) -> bool {
        let ((min, max), value) =
            (self.program.columns[column].bounds(domains), self.simplex.values()[column]);
        min as f64 - 1e-6 <= value && value <= max as f64 + 1e-6
    }
}

impl Propagator for Bounding {
    fn subscribe(&self, to: &mut Subscriptions) {
        for var in (1..self.vars).filter(|&var| !self.columns_of.get(var).is_empty()) {
            to.watch_tagged(IntVar::at(var), Event::Domain, var);
        }
        if let Some(cost) = self.cost {
            to.watch_tagged(cost, Event::Max, COST);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut lp = self.lp.lock();
        if lp.is_suspended {
            return Ok(Status::Fixpoint);
        }
        let mut is_solved = cx.get(self.version) == lp.version && lp.status == Solved::Optimal;
        while is_solved && let Some(var) = cx.next_changed() {
            let columns = self.columns_of.get(var);
            cx.charge(4 * columns.len());
            is_solved = var != COST && columns.iter().all(|&column| lp.still_allows(column as usize, cx));
        }
        if is_solved {
            return Ok(Status::Fixpoint);
        }
        lp.solve_at(cx);
        cx.set(self.version, lp.version);
        let proof = lp.proof();
        cx.charge(lp.take_work() as usize + 8 * proof.as_ref().map_or(0, Inequality::len));
        let Some((slack, proof)) = proof.and_then(|proof| Some((proof.slack(cx)?, proof))) else {
            return Ok(Status::Fixpoint);
        };
        let number = cx.get(self.kept_count) as usize;
        self.kept.truncate(number);
        let terms = self.kept.last().map_or(0, |last| last.1) + proof.len();
        if terms <= MOST_KEPT_TERMS || slack < 0 {
            // Nothing asks for the reason of what holds at the root.
            cx.set(self.kept_count, (number + usize::from(!cx.is_at_root())) as i64);
            self.kept.push((proof, terms));
            self.kept[number].0.prune(slack, number as u32, cx)?;
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Expensive
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        self.kept[(data >> 32) as usize].0.explain(atom, data as u32, why);
    }
}
