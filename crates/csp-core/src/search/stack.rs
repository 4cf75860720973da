//! The open choices of a search, as data. So depth is not limited by the call stack, and any part of the remaining
//! tree can be handed to another thread or saved.

use rustc_hash::FxHashMap;

use super::Subproblem;
use crate::variable::Test;
use crate::{Atom, Model};

/// A choice point. Its branches are `first..end` of the stack's atoms, and those from `next` on are still open.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) first: u32,
    pub(super) next: u32,
    pub(super) end: u32,
    pub(super) cursor: u32,
    pub(super) depth: usize,
    pub(super) has_survivor: bool,
    /// The share of the whole space that lies under this choice, and under one value of its variable.
    pub(super) share: f64,
    pub(super) value_share: f64,
}

impl Choice {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.next < self.end
    }

    #[inline]
    pub(super) fn share_of(&self, branch: Atom) -> f64 {
        [0.5 * self.share, self.value_share, self.share - self.value_share][branch.test as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stack {
    pub(super) choices: Vec<Choice>,
    pub(super) branches: Vec<Atom>,
    /// Whether the node under the last branch taken has yet to be explored.
    pub(super) is_leaf_open: bool,
}

impl Default for Stack {
    /// The whole space.
    fn default() -> Self {
        Self { choices: Vec::new(), branches: Vec::new(), is_leaf_open: true }
    }
}

impl Stack {
    /// The shares are estimated from the model's domains and the path alone, as nothing has been propagated.
    pub(crate) fn of(subproblem: &Subproblem, model: &Model) -> Self {
        let (mut stack, mut forks) = (Self::default(), subproblem.forks().iter().peekable());
        let mut sizes = FxHashMap::default();
        for (depth, &taken) in subproblem.atoms().iter().enumerate() {
            let (first, share) = (stack.branches.len() as u32, stack.leaf_share());
            stack.branches.push(taken);
            stack.branches.extend(std::iter::from_fn(|| Some(forks.next_if(|fork| fork.0 == depth)?.1)));
            let size = sizes.entry(taken.var()).or_insert_with(|| {
                let bounds = model.bounds(taken.var());
                (bounds.end() - bounds.start() + 1) as f64
            });
            stack.choices.push(Choice {
                first,
                next: first + 1,
                end: stack.branches.len() as u32,
                cursor: 0,
                depth,
                has_survivor: true,
                share,
                value_share: share / size.max(1.0),
            });
            *size = if taken.test == Test::AtLeast { *size / 2.0 } else { *size - 1.0 };
        }
        stack
    }

    #[inline]
    pub(super) fn taken(&self, choice: &Choice) -> Atom {
        self.branches[choice.next as usize - 1]
    }

    fn open(&self, choice: &Choice) -> &[Atom] {
        &self.branches[choice.next as usize..choice.end as usize]
    }

    #[inline]
    pub(super) fn truncate(&mut self, len: usize) {
        if let Some(dropped) = self.choices.get(len) {
            self.branches.truncate(dropped.first as usize);
            self.choices.truncate(len);
        }
    }

    /// Drops the choices that only complete a solution.
    #[inline]
    pub(super) fn drop_completion(&mut self, completing_from: u32) {
        while self.choices.last().is_some_and(|choice| choice.cursor >= completing_from) {
            self.truncate(self.choices.len() - 1);
        }
    }

    /// Folds the top choice into its parent if both are on their last branch, and `x != v` is followed by a later
    /// `x != w`. Without this, stepping through a billion values would take a billion choices.
    pub(super) fn fold(&mut self, replacement: Atom) -> bool {
        let [.., parent, top] = self.choices[..] else { return false };
        let folds = !parent.is_open() && replacement.implies(self.taken(&parent));
        if folds {
            self.truncate(self.choices.len() - 2);
            let (first, share) = (parent.first, 2.0 * top.share);
            self.branches.push(replacement);
            self.choices.push(Choice {
                first,
                next: first + 1,
                end: first + 1,
                has_survivor: true,
                share,
                ..top
            });
        }
        folds
    }

    #[inline]
    pub(super) fn leaf_share(&self) -> f64 {
        self.choices.last().map_or(1.0, |choice| choice.share_of(self.taken(choice)))
    }

    /// The estimated share of the whole space that this stack has yet to search.
    pub(crate) fn share_left(&self) -> f64 {
        let open = self
            .choices
            .iter()
            .flat_map(|choice| self.open(choice).iter().map(|&atom| choice.share_of(atom)));
        open.sum::<f64>() + if self.is_leaf_open { self.leaf_share() } else { 0.0 }
    }

    /// The open branches of `choices`, as a stack of their own. They are closed here.
    fn detach(&mut self, choices: std::ops::Range<usize>) -> Self {
        let branches = self.branches[..self.choices[choices.end - 1].end as usize].to_vec();
        let mut piece = Self { choices: self.choices[..choices.end].to_vec(), branches, is_leaf_open: false };
        let close = |choice: &mut Choice| choice.end = choice.next;
        piece.choices[..choices.start].iter_mut().for_each(close);
        self.choices[choices].iter_mut().for_each(close);
        piece
    }

    /// Gives away the shallowest open choice, which is likely the largest.
    pub(super) fn detach_shallowest(&mut self, completing_from: u32) -> Option<Self> {
        let at =
            self.choices.iter().position(|choice| choice.is_open() && choice.cursor < completing_from)?;
        Some(self.detach(at..at + 1))
    }

    /// Gives away every open choice, in search order. The pieces that come soon are small, to be shared finely.
    pub(super) fn detach_all(&mut self, completing_from: u32) -> Vec<Self> {
        let is_shared = |&at: &usize| self.choices[at].is_open() && self.choices[at].cursor < completing_from;
        let mut open: Vec<usize> = (0..self.choices.len()).filter(is_shared).collect();
        let mut pieces = Vec::new();
        while let Some(&deepest) = open.last() {
            let kept = open.len().saturating_sub(1 << (pieces.len() / 3));
            pieces.push(self.detach(open[kept]..deepest + 1));
            open.truncate(kept);
        }
        pieces
    }

    /// What is left to search, if anything is.
    pub(crate) fn subproblem(&self) -> Option<Subproblem> {
        let mut path: Vec<Atom> = self.choices.iter().map(|choice| self.taken(choice)).collect();
        let forks_at = |(depth, choice)| self.open(choice).iter().map(move |&atom| (depth, atom));
        let mut forks: Vec<(usize, Atom)> = self.choices.iter().enumerate().flat_map(forks_at).collect();
        if !self.is_leaf_open {
            let deepest = forks.last()?.0;
            let (_, next) = forks.remove(forks.partition_point(|&(depth, _)| depth < deepest));
            path.truncate(deepest);
            path.push(next);
        }
        Some(path.into_iter().collect::<Subproblem>().with_forks(forks))
    }

    /// Clauses that exclude every finished subtree (Lecoutre, Sais, Tabary and Vidal, 2007).
    pub(super) fn nogoods(&self) -> Vec<Vec<Atom>> {
        let (mut prefix, mut nogoods) = (Vec::new(), Vec::new());
        for choice in &self.choices {
            let finished = &self.branches[choice.first as usize..choice.next as usize - 1];
            nogoods.extend(finished.iter().map(|&atom| prefix.iter().copied().chain([!atom]).collect()));
            // A last branch follows from the nogoods of its siblings.
            if choice.is_open() {
                prefix.push(!self.taken(choice));
            }
        }
        nogoods
    }
}

/// `x != v` as a bound, if `v` is at one end of the domain.
pub(super) fn as_bound(branch: Atom, domains: &crate::Domains) -> Option<Atom> {
    let x = branch.var();
    match branch.test {
        Test::NotEqual if branch.value == domains.min(x) => Some(x.at_least(branch.value + 1)),
        Test::NotEqual if branch.value == domains.max(x) => Some(x.at_most(branch.value - 1)),
        _ => None,
    }
}
