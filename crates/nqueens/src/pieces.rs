//! A count as numbered pieces: the unit for threads, progress, checkpoints and clusters.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::bits::ones;
use crate::counter::{self, Counter, Layout};
use crate::line_search::LineSearch;
use crate::residue::{Residue, place_in};
use crate::simd::{Kernel, Lanes};
use crate::stop::Stopped;
use crate::symmetry::{FixedBoards, Group, Symmetry};
use crate::vector_search::{self, Grid, VectorSearch};
use crate::{Error, Method, RowModel, Solver, Square, Variant, generic};

/// The count of a question, cut into pieces numbered from 0.
///
/// Each piece has a *tally*, which depends only on the question, the piece's number and [`Pieces::FORMAT`]:
/// never on the threads, the instruction set or the order of work. [`Pieces::solutions`] turns the sum of all
/// the tallies into the count. Neighbouring pieces share work, so they are best run in ranges; the pieces
/// that stand for a symmetry class are scattered, so equal ranges make units of similar size.
///
/// ```
/// # use nqueens::{Question, Solver};
/// let question = Question::new(12)?;
/// let pieces = Solver::new(&question).pieces()?;
/// let (half, mut tally) = (pieces.len() / 2, 0);
/// pieces.run([half..pieces.len()], |_, more| tally += more);
/// pieces.run([0..half], |_, more| tally += more);
/// assert_eq!(pieces.solutions(tally), 14_200);
/// # Ok::<(), nqueens::Error>(())
/// ```
pub struct Pieces<'a> {
    solver: Solver<'a>,
    group: Group,
    cut: Cut,
}

impl std::fmt::Debug for Pieces<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Pieces").field("len", &self.len()).field("method", &self.method()).finish()
    }
}

enum Cut {
    Nothing,
    Halves(Box<Layout>, Grid),
    Rows(Split, Grid),
    Lines(Split, Residue),
    Whole(RowModel),
}

/// Pieces that each fix the queens of a few rows. The constants here are part of the format.
struct Split {
    /// Each row's choices; the first is the most significant digit of a piece's number.
    rows: Vec<(usize, Vec<usize>)>,
    /// How many solutions each one stands for, by the choice in the first of those rows.
    weights: Vec<u32>,
}

impl Split {
    /// Takes two rows or more in the order given, until there are `enough` pieces or what is left of each is small.
    fn new(rows: impl Iterator<Item = (usize, u64)> + Clone, enough: u64) -> Self {
        const SMALL: u64 = 1 << 52;
        let (mut split, mut rest) = (Self { rows: Vec::new(), weights: Vec::new() }, rows);
        let size = |size: u64, (_, open): (usize, u64)| size.saturating_mul(open.count_ones().into());
        while split.rows.len() < 2 || split.len() < enough && rest.clone().fold(1, size) > SMALL {
            let Some((row, open)) = rest.next() else { break };
            split.rows.push((row, ones(open).collect()));
        }
        split
    }

    fn len(&self) -> u64 {
        self.rows.iter().map(|(_, choices)| choices.len() as u64).product()
    }

    /// Passes each row and its choice to `fix`, and returns the piece's weight.
    fn decode(&self, mut number: u64, mut fix: impl FnMut(usize, usize)) -> u128 {
        let mut digit = 0;
        for (row, choices) in self.rows.iter().rev() {
            (number, digit) = (number / choices.len() as u64, (number % choices.len() as u64) as usize);
            fix(*row, choices[digit]);
        }
        self.weights.get(digit).map_or(1, |&weight| weight.into())
    }
}

impl<'a> Solver<'a> {
    /// The count as pieces that can be run apart. They ignore the limit, and report no progress.
    pub fn pieces(&self) -> Result<Pieces<'a>, Error> {
        Ok(Pieces { solver: *self, group: Group::of(self.question), cut: self.cut()? })
    }

    fn cut(&self) -> Result<Cut, Error> {
        let (question, n, variant) = (self.question, self.question.n, self.question.variant);
        if question.is_refuted() {
            return Ok(Cut::Nothing);
        }
        let Some(residue) = Residue::new(question) else { return generic::model(question).map(Cut::Whole) };
        if residue.open.contains(&0) {
            return Ok(Cut::Nothing);
        }
        if n > vector_search::MAX_N || residue.is_tight() {
            let mut rows: Vec<_> = residue.open.iter().copied().enumerate().collect();
            rows.sort_by_key(|&(_, open)| open.count_ones());
            // A fixed split overrides the search's own choice of lines, which a tight board depends on.
            let enough = if residue.is_tight() { 1 << 4 } else { 1 << 16 };
            return Ok(Cut::Lines(Split::new(rows.into_iter(), enough), residue));
        }
        let grid = Grid { n, variant, open: residue.open_by_row() };
        if variant == Variant::Classic && question.is_empty_board() && n <= counter::MAX_N {
            return Ok(Cut::Halves(Box::new(Layout::new(n)), grid));
        }
        let mut open = grid.open.map(u64::from);
        let first = residue.rows[0] as usize;
        let mut weights = Vec::new();
        if variant == Variant::Toroidal && question.is_empty_board() && n > 1 {
            // Slide the first queen to the corner, and mirror about it if the second is in the right half.
            (open[0], open[1], weights) = (1, (1 << n.div_ceil(2)) - 1, vec![2 * n as u32]);
        } else if Symmetry::MIRROR.keeps(question) {
            open[first] &= (1 << n.div_ceil(2)) - 1;
            weights = ones(open[first]).map(|column| if 2 * column + 1 == n { 1 } else { 2 }).collect();
        }
        let rows = residue.rows.iter().map(|&row| (row as usize, open[row as usize]));
        Ok(Cut::Rows(Split { weights, ..Split::new(rows, 1 << 18) }, grid))
    }
}

impl Pieces<'_> {
    /// Changes whenever the meaning of a piece's number does. Store it beside any tallies.
    pub const FORMAT: u32 = 1;

    /// The number of pieces: at least one. Many may be empty.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> u64 {
        self.plain_len() + self.rotated().map_or(0, |grid| grid.n as u64)
    }

    fn plain_len(&self) -> u64 {
        match &self.cut {
            Cut::Nothing | Cut::Whole(_) => 1,
            Cut::Halves(layout, _) => layout.len(),
            Cut::Rows(split, _) | Cut::Lines(split, _) => split.len(),
        }
    }

    /// Up to symmetry, a last piece for each column counts the boards that a rotation fixes.
    fn rotated(&self) -> Option<&Grid> {
        match &self.cut {
            Cut::Halves(_, grid) | Cut::Rows(_, grid) if self.group.contains(Symmetry::HALF_TURN) => {
                Some(grid)
            }
            _ => None,
        }
    }

    /// What counts them.
    pub fn method(&self) -> Method {
        match self.cut {
            Cut::Nothing => Method::Inspection,
            Cut::Halves(..) => Method::Counter(self.solver.simd),
            Cut::Rows(..) => Method::VectorSearch(self.solver.simd),
            Cut::Lines(..) => Method::LineSearch,
            Cut::Whole(_) => Method::Generic,
        }
    }

    /// The count, from the sum of every piece's tally. From fewer pieces, it is a lower bound.
    pub fn solutions(&self, tally: u128) -> u128 {
        // Burnside's lemma.
        tally / self.group.order() as u128
    }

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
        let pieces: u64 = todo.iter().map(|range| range.end - range.start).sum();
        let is_tiny = self.solver.question.n <= 10;
        let threads = if is_tiny { 1 } else { pieces.min(self.solver.threads as u64) };
        let queue = Mutex::new(Queue { todo, done: &mut done });
        let work = || self.solver.simd.run(Worker { pieces: self, queue: &queue });
        std::thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..threads).map_while(spawn).collect();
            let mut finished = work().is_ok();
            for other in others {
                finished &= other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).is_ok();
            }
            finished
        })
    }
}

struct Queue<'a> {
    /// Last first.
    todo: Vec<Range<u64>>,
    done: &'a mut (dyn FnMut(Range<u64>, u128) + Send),
}

impl Queue<'_> {
    fn take(&mut self, most: u64) -> Option<Range<u64>> {
        let range = self.todo.pop()?;
        let end = range.end.min(range.start + most);
        self.todo.extend((end < range.end).then_some(end..range.end));
        Some(range.start..end)
    }
}

struct Worker<'a, 'b> {
    pieces: &'a Pieces<'a>,
    queue: &'a Mutex<Queue<'b>>,
}

impl Kernel for Worker<'_, '_> {
    type Output = Result<(), Stopped>;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        let Pieces { solver: Solver { stop, simd, threads, .. }, group, cut } = self.pieces;
        match cut {
            Cut::Nothing => self.drain(|_| Ok(0)),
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
        let mut tally_of = |number: u64| match (number.checked_sub(plain_len), self.pieces.rotated()) {
            (Some(column), Some(&Grid { n, variant, open })) => {
                FixedBoards { n, variant, group, stop: solver.stop }.count(open, column as usize)
            }
            _ => plain(number),
        };
        let queue = || self.queue.lock().map_err(|_| Stopped);
        let mut most = 1;
        loop {
            let Some(range) = queue()?.take(most) else { return Ok(()) };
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
            queue.todo.extend((end < range.end).then_some(end..range.end));
            if end > range.start {
                (queue.done)(range.start..end, tally);
            }
            result?;
            most = (end - range.start) << u32::from(began.elapsed() < PERIOD);
        }
    }
}
