//! Finds the variable with the lowest score: by a scan when there are few, by a tournament tree when there are many.

use super::{Changes, Node};
use crate::IntVar;
use crate::groups::Groups;

const LONGEST_SCAN: usize = 1000;
/// Up to this many variables, a count and a position fit one number.
const SHORT_LIST: u64 = 128;

/// Selects by score, for use in a [`VariableOrder`](super::VariableOrder).
///
/// Among many variables it scores again only those whose domains have changed. If a score changes for another
/// reason, call [`rescore`](Self::rescore).
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone, Default)]
/// struct NarrowestSpan(Ranking);
///
/// impl VariableOrder for NarrowestSpan {
///     fn select(&mut self, vars: &[IntVar], node: &Node) -> Option<IntVar> {
///         self.0.lowest(vars, node, |x| (node.max(x) - node.min(x)) as f64)
///     }
/// }
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var([1, 9]), model.int_var(1..=3));
/// model.post(NotEqual::new(x, y));
/// let first = Solver::new(&model).variable_order(NarrowestSpan::default()).first()?;
/// assert_eq!(first.solution.unwrap().values([x, y]), [9, 1]);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    vars: Vec<IntVar>,
    /// The positions in `vars` of each variable.
    positions: Groups<u32>,
    /// Leaves hold a score and its position; each inner node holds the lesser of its two children.
    tree: Vec<(f64, u32)>,
    stale: Vec<u32>,
    changes: Changes,
}

const ASSIGNED: (f64, u32) = (f64::INFINITY, u32::MAX);

impl Ranking {
    /// The unassigned variable with the lowest score, and the earliest of those. `vars` is what `select` was given.
    #[inline]
    pub fn lowest(
        &mut self,
        vars: &[IntVar],
        node: &Node,
        mut score: impl FnMut(IntVar) -> f64,
    ) -> Option<IntVar> {
        if vars.len() > LONGEST_SCAN || !self.vars.is_empty() {
            return self.lowest_of_many(vars, node, &mut score);
        }
        let mut best = (f64::INFINITY, None);
        for &x in vars.iter().rev().filter(|&&x| !node.is_assigned(x)) {
            let score = score(x).min(f64::INFINITY);
            best = if score <= best.0 { (score, Some(x)) } else { best };
        }
        best.1
    }

    /// Like [`lowest`](Self::lowest), and faster, for a score that is a whole number. The scan ends early at a
    /// variable that scores `unbeatable`.
    #[inline]
    pub fn lowest_count(
        &mut self,
        vars: &[IntVar],
        node: &Node,
        unbeatable: u64,
        count: impl Fn(IntVar) -> u64,
    ) -> Option<IntVar> {
        let mut least = u64::MAX;
        for (&x, at) in vars.iter().zip(0..SHORT_LIST) {
            // One number for being assigned, the count and the position keeps the comparison free of branches.
            let key = count(x).min(u64::MAX >> 8) | u64::from(node.is_assigned(x)) << 56;
            if key == unbeatable {
                return Some(x);
            }
            least = least.min(key * SHORT_LIST + at);
        }
        if vars.len() as u64 <= SHORT_LIST {
            return vars.get((least % SHORT_LIST) as usize).copied();
        }
        self.lowest(vars, node, |x| count(x) as i64 as f64)
    }

    /// Notes that the score of `x` has changed although its domain has not.
    #[inline]
    pub fn rescore(&mut self, x: IntVar) {
        if self.stale.len() < self.vars.len() {
            self.stale.extend(self.positions.get(x.index()));
        }
    }

    /// Notes that any score may have changed.
    pub fn rescore_all(&mut self) {
        self.changes = Changes::default();
    }

    fn lowest_of_many(
        &mut self,
        vars: &[IntVar],
        node: &Node,
        score: &mut dyn FnMut(IntVar) -> f64,
    ) -> Option<IntVar> {
        // `vars` is always the tail of one list, so the longest tail seen covers the others.
        if vars.len() > self.vars.len() {
            let positions = vars.iter().zip(0..).map(|(x, position)| (x.index(), position));
            *self = Self {
                vars: vars.to_vec(),
                positions: Groups::from_pairs(node.all.len(), positions),
                ..Self::default()
            };
        }
        let count = self.vars.len();
        let is_known =
            node.changes(&mut self.changes).map(|changed| changed.for_each(|x| self.rescore(x))).is_some();
        let mut leaf = |x: IntVar, position: u32| {
            if node.is_assigned(x) { ASSIGNED } else { (score(x).min(f64::INFINITY), position) }
        };
        let lesser =
            |tree: &[(f64, u32)], at: usize| tree[2 * at + usize::from(tree[2 * at + 1] < tree[2 * at])];
        if is_known && self.stale.len() < count {
            for &position in &self.stale {
                let (mut at, mut winner) =
                    (count + position as usize, leaf(self.vars[position as usize], position));
                while std::mem::replace(&mut self.tree[at], winner) != winner && at > 1 {
                    at /= 2;
                    winner = lesser(&self.tree, at);
                }
            }
        } else {
            self.tree.clear();
            self.tree.resize(count, ASSIGNED);
            self.tree.extend(self.vars.iter().zip(0..).map(|(&x, position)| leaf(x, position)));
            (1..count).rev().for_each(|at| self.tree[at] = lesser(&self.tree, at));
        }
        self.stale.clear();
        self.vars.get(self.tree[1].1 as usize).copied()
    }
}
