//! Depth-first search with branch and bound: the loop at the heart of every backtracking solver.
//!
//! At each node, choose a variable and cut its domain into branches. Take a branch and propagate. If a domain becomes
//! empty, backtrack to the deepest choice that has a branch left. The choices are on a stack of their own, and not on
//! the call stack, so the search can pause at any node.

use super::Tree;
use crate::search::Turn;
use crate::state::Cause;
use crate::{Atom, Conflict, Stop};

impl Tree {
    /// Searches until it finds a solution, has seen the whole tree, or is due to pause.
    #[inline]
    pub(super) fn depth_first(&mut self) -> Result<Turn, Stop> {
        loop {
            if self.stack.is_leaf_open {
                if self.engine.state.work >= self.pause_at {
                    return Ok(Turn::Paused);
                } else if !self.open_choice()?
                    && let Some(solution) = self.close_solution()
                {
                    return Ok(Turn::Found(solution));
                }
            }
            let Some(branch) = self.backtrack_to_open_branch() else {
                return Ok(Turn::Exhausted);
            };
            self.push_level(branch)?;
            match self.decide(branch) {
                Ok(()) => self.note_survival(branch),
                Err(_) => self.note_failure(branch)?,
            }
        }
    }

    /// Undoes every level above the deepest choice that has a branch left, and returns that branch.
    #[inline]
    fn backtrack_to_open_branch(&mut self) -> Option<Atom> {
        while let Some(choice) = self.stack.choices.last() {
            let level = self.stack.choices.len() - 1;
            if choice.is_open() {
                self.engine.backtrack(level);
                return Some(self.stack.branches[choice.next as usize]);
            }
            self.stats.dead_ends += u64::from(!choice.has_survivor);
            self.stack.truncate(level);
        }
        None
    }

    /// Makes `branch` true, asks for a better solution than the best so far, and propagates both.
    #[inline]
    pub(super) fn decide(&mut self, branch: Atom) -> Result<(), Conflict> {
        self.engine.apply(branch, Cause::Decision)?;
        if let Some(improvement) = self.improvement {
            self.engine.apply(improvement, Cause::Unrecorded)?;
        }
        self.guide.propagate(&mut self.engine, Some(branch))
    }
}
