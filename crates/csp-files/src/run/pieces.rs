//! A count by a dedicated method that can be resumed and split.

use std::ops::Range;

use csp_problem::Goal;
use web_time::Instant;

use super::resume::{MOST_PARTS, OTHER_GOAL, PARTS_PER_UNIT};
use super::{Progress, Run};
use crate::saved::{Effort, Entry, PieceCount, State};
use crate::{Error, Report};

/// A count as pieces, numbered from 0, that can be run apart and in any order. Each has a *tally*, which depends only
/// on the puzzle, the piece's number and the numbering.
pub trait Pieces: Sync {
    /// It is stored beside the tallies, and must change whenever the meaning of a piece's number does.
    fn numbering(&self) -> u32;

    /// The number of pieces: at least one.
    fn total(&self) -> u64;

    /// The name of what counts them.
    fn engine(&self) -> String;

    /// If neighbouring pieces share work, how many should stay together when the count is split.
    fn shortest_stretch(&self) -> u64 {
        1
    }

    /// An estimate of the share of the work that is in some pieces, from 0 to 1.
    fn share(&self, pieces: Range<u64>) -> f64 {
        (pieces.end - pieces.start) as f64 / self.total() as f64
    }

    /// Called before `ranges` are run.
    ///
    /// # Errors
    /// If they can't be, as for lack of memory.
    fn prepare(&self, _ranges: &[Range<u64>]) -> Result<(), Error> {
        Ok(())
    }

    /// Tests the sum of every piece's tally, and says what test it has passed, if there is one.
    ///
    /// # Errors
    /// If the sum is wrong.
    fn check(&self, _tally: u128) -> Result<Option<String>, Error> {
        Ok(None)
    }

    /// The count, from the sum of every piece's tally. From fewer pieces, a lower bound.
    fn solutions(&self, tally: u128) -> u128 {
        tally
    }

    /// Runs the pieces in `ranges`, until the run must [stop](Run::stop). `done` gets each finished stretch of them,
    /// which lies within one of the ranges, with the sum of its tallies.
    fn run(&self, ranges: Vec<Range<u64>>, done: &mut (dyn FnMut(Range<u64>, u128) + Send));
}

impl Run<'_> {
    /// Whether it is a count that must be resumable, which a dedicated method can [count in pieces](Self::count_pieces).
    pub fn allows_pieces(&self) -> bool {
        // The generic engine must end what it began.
        let is_tree = self.stored(|entry| matches!(entry.state, State::Tree(_))) == Some(true);
        self.keeper().is_some() && self.goal() == Goal::Count && self.leaves_the_method_open() && !is_tree
    }

    /// The [numbering](Pieces::numbering) of the stored count, if one was begun in pieces. It must be ended under that.
    pub fn stored_numbering(&self) -> Option<u32> {
        self.stored(
            |entry| if let State::Pieces(count) = &entry.state { Some(count.numbering) } else { None },
        )?
    }

    /// Runs those of `pieces` that are left, and records each as it ends.
    ///
    /// # Errors
    /// If the run does not [allow pieces](Self::allows_pieces), or its stored progress is of other ones.
    pub fn count_pieces(&self, pieces: &dyn Pieces) -> Result<Report, Error> {
        let keeper =
            self.keeper().ok_or_else(|| Error::failure("only a resumable count is run in pieces"))?;
        let (total, started) = (pieces.total(), Instant::now());
        let (mut count, earlier) = match self.stored(Entry::clone) {
            None => {
                let (numbering, left) = (pieces.numbering(), stretches(pieces, keeper.units));
                (PieceCount { numbering, pieces: total, left, tally: 0, counted: 0 }, Effort::default())
            }
            Some(Entry { state: State::Pieces(count), effort }) => (count, effort),
            Some(_) => return Err(keeper.refusal(OTHER_GOAL)),
        };
        if (count.numbering, count.pieces) != (pieces.numbering(), total) {
            return Err(keeper.refusal("it numbers the pieces of the count in another way"));
        }
        let mut effort = earlier.clone();
        let entry = |count: &PieceCount, effort: &Effort| Entry {
            state: State::Pieces(count.clone()),
            effort: effort.clone(),
        };
        let share_done = |count: &PieceCount| {
            1.0 - count.left.iter().map(|range| pieces.share(range.clone())).sum::<f64>()
        };
        let head_start = share_done(&count);
        if keeper.units.is_none() {
            pieces.prepare(&count.left)?;
        }
        if !self.has_stored() {
            keeper.record(self.index, entry(&count, &effort));
        }
        if keeper.units.is_none() {
            let (index, control) = (self.index, self.control);
            pieces.run(count.left.clone(), &mut |done, tally| {
                count.add(done, tally);
                effort.seconds = earlier.seconds + started.elapsed().as_secs_f64();
                let entry = entry(&count, &effort);
                let (count, fraction) = (pieces.solutions(count.tally), Some(share_done(&count)));
                control.publish(Progress { count, fraction, head_start, ..Progress::default() });
                keeper.record(index, entry);
            });
        }
        let complete = count.left.is_empty();
        let report = Report::new(Goal::Count, pieces.engine(), pieces.solutions(count.tally), complete);
        // A unit's tally is only part of the sum.
        let note = if complete && count.counted == total { pieces.check(count.tally)? } else { None };
        Ok(Report { note, stats: effort.stats(), stop: self.stop().filter(|_| !complete), ..report })
    }
}

/// All the pieces, in as many ranges of about equal work for each of `units`.
fn stretches(pieces: &dyn Pieces, units: Option<usize>) -> Vec<Range<u64>> {
    let total = pieces.total();
    let shortest = pieces.shortest_stretch().max(1);
    let count = units.map_or(1, |units| {
        let most = PARTS_PER_UNIT.min(MOST_PARTS / units) as u64;
        (units as u64 * (total / shortest / units as u64).clamp(1, most)).min(total)
    });
    let mut edges = vec![0];
    for at in 1..count {
        // The first piece by which enough work is done. Each range gets one at least.
        let mut candidates = edges[edges.len() - 1] + 1..total - (count - at);
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            let is_enough = pieces.share(0..middle) >= at as f64 / count as f64;
            candidates = if is_enough { candidates.start..middle } else { middle + 1..candidates.end };
        }
        edges.push(candidates.start);
    }
    edges.push(total);
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
