//! Runs pieces on threads.

use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use csp_threads::Pool;
use web_time::Instant;

use super::colors::{Colors, HALF_TURNS, QUARTER_TURNS};
use super::{Cut, Pieces};
use crate::color::{self, SharedTrees};
use crate::counter::Counter;
use crate::line_search::LineSearch;
use crate::residue::place_in;
use crate::simd::{EightLaneKernel, EightLanes, Kernel, Lanes};
use crate::stop::Stopped;
use crate::symmetry::FixedBoards;
use crate::vector_search::{Grid, VectorSearch};
use crate::{Solver, Square, generic};

impl Pieces<'_> {
    /// Runs the pieces in `ranges` on the solver's threads. Numbers past the last are left out.
    ///
    /// `done` gets each finished stretch of them with its tally, in no set order: about every ten milliseconds
    /// from each thread, one call at a time. Returns false if the solver was stopped before the last.
    pub fn run(
        &self,
        ranges: impl IntoIterator<Item = Range<u64>>,
        mut done: impl FnMut(Range<u64>, u128) + Send,
    ) -> bool {
        let mut todo: Vec<_> =
            ranges.into_iter().map(|range| range.start..range.end.min(self.len())).collect();
        todo.retain(|range| !range.is_empty());
        todo.reverse();
        let threads = self.threads_for(&todo);
        let colors = if let Cut::Colors(colors, _) = &self.cut { Some(&**colors) } else { None };
        let teams = colors.map_or(1, |colors| colors.teams_and_memory(&todo, threads).0);
        let queue = Mutex::new(Queue { todo, colors, begun: vec![Vec::new(); teams], done: &mut done });
        let trees = SharedTrees::default();
        let work = |thread: usize| {
            let worker = Worker { pieces: self, queue: &queue, team: thread % teams };
            match colors {
                Some(colors) => self.solver.simd.run_eight(ColorWorker { worker, colors, trees: &trees }),
                None => self.solver.simd.run(worker),
            }
        };
        Pool::new(threads).for_each(0..threads, work).is_ok()
    }

    pub(super) fn threads_for(&self, ranges: &[Range<u64>]) -> usize {
        let pieces: u64 = ranges.iter().map(|range| range.end.saturating_sub(range.start)).sum();
        let is_tiny = self.solver.question.n <= 10;
        if is_tiny { 1 } else { pieces.clamp(1, self.solver.threads as u64) as usize }
    }
}

/// Threads work in teams. A team keeps to one batch of the colour counter, so that no tree is grown twice.
/// Other methods have one team.
struct Queue<'a> {
    /// Last first.
    todo: Vec<Range<u64>>,
    colors: Option<&'a Colors>,
    /// What each team has left of its batch, last first.
    begun: Vec<Vec<Range<u64>>>,
    done: &'a mut (dyn FnMut(Range<u64>, u128) + Send),
}

/// Takes the last of `ranges`, up to the number that `end` gives for its start.
fn take_last(ranges: &mut Vec<Range<u64>>, end: impl Fn(u64) -> u64) -> Option<Range<u64>> {
    let range = ranges.pop()?;
    let end = range.end.min(end(range.start));
    ranges.extend((end < range.end).then_some(end..range.end));
    Some(range.start..end)
}

impl Queue<'_> {
    fn take(&mut self, team: usize, most: u64) -> Option<Range<u64>> {
        if self.begun[team].is_empty() {
            let end_of_batch = |piece| self.colors.map_or(u64::MAX, |colors| colors.end_of_batch(piece));
            self.begun[team].extend(take_last(&mut self.todo, end_of_batch));
        }
        // With no batch left to begin, it helps the next team.
        let (earlier, later) = self.begun.split_at_mut(team);
        later.iter_mut().chain(earlier).find_map(|ranges| take_last(ranges, |start| start + most))
    }
}

struct Worker<'a, 'b> {
    pieces: &'a Pieces<'a>,
    queue: &'a Mutex<Queue<'b>>,
    team: usize,
}

struct ColorWorker<'a, 'b> {
    worker: Worker<'a, 'b>,
    colors: &'a Colors,
    trees: &'a SharedTrees,
}

impl EightLaneKernel for ColorWorker<'_, '_> {
    type Output = Result<(), Stopped>;

    fn run<L: EightLanes>(self, lanes: L) -> Self::Output {
        let Self { worker, colors: Colors { plan, .. }, trees } = self;
        let mut counter = color::Counter::new(lanes, plan, trees, worker.pieces.solver.stop);
        worker.drain(|number| if number < plan.len() { counter.count(number) } else { Ok(0) })
    }
}

impl Kernel for Worker<'_, '_> {
    type Output = Result<(), Stopped>;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        let Pieces { solver: Solver { stop, simd, threads, .. }, group, cut } = self.pieces;
        match cut {
            Cut::Nothing => self.drain(|_| Ok(0)),
            Cut::Colors(..) => unreachable!("it has a worker of its own"),
            Cut::Whole(rows) => {
                self.drain(|_| Ok(generic::count(rows, *threads, *stop)? * group.order() as u128))
            }
            Cut::Halves(layout, _) => {
                let mut counter = Counter::new(lanes, layout, *stop);
                self.drain(|number| counter.count(number))
            }
            Cut::Rows(split, grid) => {
                let mut search = VectorSearch::new(*simd, grid.n);
                self.drain(|number| {
                    let mut grid = grid.clone();
                    let open = &mut grid.open[..grid.n];
                    let weight =
                        split.decode(number, |row, at| place_in(open, grid.variant, Square::at(row, at)));
                    if open.contains(&0) { Ok(0) } else { Ok(weight * search.count(&grid, *stop)?) }
                })
            }
            Cut::Lines(split, residue) => {
                let (mut search, mut scratch) = (LineSearch::new(residue), Vec::new());
                self.drain(|number| {
                    let (mut open, mut classes) = (residue.open.clone(), 0);
                    split.decode(number, |row, choice| open[row] = 1 << choice);
                    search.for_each(residue, &open, *stop, |choices| {
                        classes += u128::from(
                            group.order() == 1 || group.is_least(&residue.board(choices), &mut scratch),
                        );
                    })?;
                    Ok(classes * group.order() as u128)
                })
            }
        }
    }
}

impl Worker<'_, '_> {
    /// Takes stretches of pieces, sized to last a few milliseconds, until none is left.
    fn drain(&self, mut plain: impl FnMut(u64) -> Result<u128, Stopped>) -> Result<(), Stopped> {
        const PERIOD: Duration = Duration::from_millis(10);
        let (Pieces { solver, group, .. }, plain_len) = (self.pieces, self.pieces.plain_len());
        // Burnside's lemma counts a board once for the half turn, and twice more for the two quarter turns.
        let is_packed = matches!(self.pieces.cut, Cut::Colors(..));
        let weights = if is_packed { [1 << HALF_TURNS, 1 << QUARTER_TURNS] } else { [1, 2] };
        let mut tally_of = |number: u64| match (number.checked_sub(plain_len), self.pieces.rotated()) {
            (Some(column), Some(&Grid { n, variant, open })) => {
                FixedBoards { n, variant, group, weights, stop: solver.stop }.count(open, column as usize)
            }
            _ => plain(number),
        };
        let queue = || self.queue.lock().map_err(|_| Stopped);
        let mut most = 1;
        loop {
            let Some(range) = queue()?.take(self.team, most) else { return Ok(()) };
            let (began, mut end, mut tally, mut result) = (Instant::now(), range.start, 0, Ok(()));
            while end < range.end && result.is_ok() {
                result = solver.stop.check().and_then(|()| tally_of(end)).map(|more| {
                    (end, tally) = (end + 1, tally + more);
                });
                // Empty pieces can be followed by long ones, which other threads should share.
                if began.elapsed() > 2 * PERIOD {
                    break;
                }
            }
            let mut queue = queue()?;
            queue.begun[self.team].extend((end < range.end).then_some(end..range.end));
            if end > range.start {
                (queue.done)(range.start..end, tally);
            }
            result?;
            most = (end - range.start) << u32::from(began.elapsed() < PERIOD);
        }
    }
}
