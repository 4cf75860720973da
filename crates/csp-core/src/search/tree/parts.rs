//! Parts of a tree: taking one up, cutting one in two, and handing some to other threads or to a checkpoint.

use super::Tree;
use crate::search::{Stack, Subproblem};
use crate::{Atom, SearchEvent, Stop};

impl Tree {
    /// Brings the engine to the end of the stack's path. The branches on the way were counted by whoever took them.
    pub(super) fn replay(&mut self) -> Result<(), Stop> {
        self.engine.backtrack(0);
        let is_whole_space = self.stack.is_leaf_open && self.stack.choices.is_empty();
        if !std::mem::replace(&mut self.has_started, true)
            && self.settle_root(SearchEvent::Started)?
            && is_whole_space
        {
            self.stats.note_survivor(0);
        }
        if self.engine.is_refuted {
            self.stack.truncate(0);
            self.stack.is_leaf_open = false;
        }
        for level in 0..self.stack.choices.len().saturating_sub(usize::from(!self.stack.is_leaf_open)) {
            let branch = self.stack.taken(&self.stack.choices[level]);
            self.engine.state.push_level();
            self.guide.notes.depth = self.stack.choices[level].depth + 1;
            if self.decide(branch).is_err() {
                self.close_leaf(branch)?;
                self.stack.truncate(level + 1);
                break;
            }
        }
        Ok(())
    }

    /// Searches `stack` from now on.
    pub(crate) fn resume(&mut self, stack: Stack) {
        (self.stack, self.is_in_place) = (stack, false);
    }

    /// The atoms that halve the next variable's domain under `part`: none if it fails, and `None` if it holds one
    /// solution at most.
    pub(crate) fn halves(&mut self, part: &Subproblem) -> Result<Option<Vec<Atom>>, Stop> {
        self.stack = Stack::of(part, &self.engine.model);
        self.replay()?;
        if !self.stack.is_leaf_open {
            return Ok(Some(Vec::new()));
        }
        let mut cursor = 0;
        let chosen = self.guide.choose(&mut self.engine, &mut cursor, &mut Vec::new());
        Ok(chosen.filter(|_| cursor < self.guide.completing_from).map(|x| {
            let (min, max) = (self.engine.state.domains.min(x), self.engine.state.domains.max(x));
            let lower = x.at_most(min + (max - min) / 2);
            if min == max { vec![x.equals(min)] } else { vec![lower, !lower] }
        }))
    }

    /// Gives away open choices: all of them in search order, or only the shallowest.
    pub(crate) fn share(&mut self, all: bool) -> Vec<Stack> {
        match all {
            true => self.stack.detach_all(self.guide.completing_from),
            false => self.stack.detach_shallowest(self.guide.completing_from).into_iter().collect(),
        }
    }

    /// What is left to search. A solution that was being completed starts over.
    pub(crate) fn unexplored(&self) -> Stack {
        let mut stack = self.stack.clone();
        stack.drop_completion(self.guide.completing_from);
        stack.is_leaf_open |= stack.choices.len() < self.stack.choices.len();
        stack
    }
}
