//! The bookkeeping at each node of depth-first search: the stack of choices, the counters, and telling heuristics and
//! observers what happened.

use super::Tree;
use crate::search::stack::{Choice, as_bound};
use crate::{Atom, IntVar, SearchEvent, Solution, Stop};

/// Runs of last branches are folded only below this depth, to keep ordinary trees as they are drawn.
const FOLDING_DEPTH: usize = 1 << 12;

impl Tree {
    /// Asks the heuristics for the next choice. `false` means that every variable is assigned, and the solution yet to be counted.
    #[inline]
    pub(super) fn open_choice(&mut self) -> Result<bool, Stop> {
        let (mut cursor, depth) =
            self.stack.choices.last().map_or((0, 0), |parent| (parent.cursor, parent.depth + 1));
        let (first, share) = (self.stack.branches.len() as u32, self.stack.leaf_share());
        let chosen = match self.cover {
            None => self.guide.choose(&mut self.engine, &mut cursor, &mut self.stack.branches),
            Some(_) => self.count_covers(),
        };
        let Some(x) = chosen else { return Ok(self.cover.is_some()) };
        if self.stats.nodes >= self.node_limit {
            self.stack.branches.truncate(first as usize);
            return Err(Stop::NodeLimit);
        }
        let (end, value_share) =
            (self.stack.branches.len() as u32, share / self.engine.state.domains.size(x) as i64 as f64);
        self.stack.choices.push(Choice {
            first,
            next: first,
            end,
            cursor,
            depth,
            has_survivor: false,
            share,
            value_share,
        });
        Ok(true)
    }

    /// Counts all the solutions below the leaf and closes it, or else appends two branches and returns their variable.
    #[cold]
    fn count_covers(&mut self) -> Option<IntVar> {
        let cover = self.cover.as_mut()?;
        let counted = cover.count(&self.engine.state.domains);
        self.engine.state.work += cover.work;
        self.stats.nodes += cover.nodes;
        match counted {
            Ok(count) => {
                (self.stats.solutions, self.stack.is_leaf_open) = (self.stats.solutions + count, false)
            }
            Err(option) => self.stack.branches.extend([option, !option]),
        }
        counted.err().map(Atom::var)
    }

    /// Steps down to `branch`, the next of the deepest choice, and marks the place that backtracking returns to.
    #[inline]
    pub(super) fn push_level(&mut self, branch: Atom) -> Result<(), Stop> {
        if self.stats.nodes >= self.node_limit {
            return Err(Stop::NodeLimit);
        }
        let level = self.stack.choices.len() - 1;
        let choice = &mut self.stack.choices[level];
        choice.next += 1;
        let (depth, is_last) = (choice.depth, !choice.is_open());
        self.stats.nodes += 1;
        self.guide.notes.depth = depth;
        self.guide.announce(&self.engine, || SearchEvent::Branching(branch));
        if !(level > FOLDING_DEPTH && is_last && self.fold(branch)) {
            self.engine.state.push_level();
        }
        self.guide.notes.depth = depth + 1;
        // Set now, so that a limit reached in mid-propagation leaves this node among the remaining ones.
        self.stack.is_leaf_open = true;
        Ok(())
    }

    #[cold]
    fn fold(&mut self, branch: Atom) -> bool {
        self.restarts.is_none()
            && as_bound(branch, &self.engine.state.domains).is_some_and(|bound| self.stack.fold(bound))
    }

    #[inline]
    pub(super) fn note_survival(&mut self, branch: Atom) {
        if let Some(choice) = self.stack.choices.last_mut() {
            choice.has_survivor = true;
        }
        self.stats.note_survivor(self.guide.notes.depth);
        self.guide.announce(&self.engine, || SearchEvent::Survived(branch));
    }

    #[inline]
    pub(super) fn note_failure(&mut self, branch: Atom) -> Result<(), Stop> {
        self.close_leaf(branch)?;
        self.stats.failures += 1;
        if let Some(restarts) = &mut self.restarts
            && restarts.is_due_after_failure(self.guide.notes.depth)
        {
            self.pause_at = 0;
        }
        Ok(())
    }

    /// Closes the leaf after a conflict, unless that was only a limit.
    #[inline]
    pub(super) fn close_leaf(&mut self, branch: Atom) -> Result<(), Stop> {
        self.engine.check_not_stopped()?;
        self.stack.is_leaf_open = false;
        let engine = &self.engine;
        self.guide.announce(engine, || SearchEvent::Failed { branch, constraint: engine.culprit() });
        Ok(())
    }

    /// Counts the solution at the leaf, and returns it unless only the count is wanted.
    #[inline]
    pub(super) fn close_solution(&mut self) -> Option<Solution> {
        self.stack.is_leaf_open = false;
        // A textbook policy of the user's own may have tested less than it should.
        if self.guide.notes.branched.is_some()
            && !self.engine.model.accepts(&self.guide.solution(&self.engine))
        {
            return None;
        }
        self.guide.announce(&self.engine, || SearchEvent::Solution);
        self.stack.drop_completion(self.guide.completing_from);
        self.stats.solutions += 1;
        if self.is_counting {
            return None;
        }
        let solution = self.guide.solution(&self.engine);
        // Or thousands of huge solutions would be copied and printed between two looks at the clock.
        self.engine.state.work += solution.0.len() as u64;
        Some(solution)
    }
}
