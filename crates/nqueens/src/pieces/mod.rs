//! A count as numbered pieces: the unit for threads, progress, checkpoints and clusters.

mod colors;
mod run;
mod split;

use std::ops::Range;

pub use colors::SelfCheck;
use colors::{Colors, Tally};
use split::Split;

use crate::bits::ones;
use crate::counter::{self, Layout};
use crate::residue::Residue;
use crate::symmetry::{Group, Symmetry};
use crate::vector_search::{self, Grid};
use crate::{Error, Method, RowModel, Solver, Variant, color, generic, memory};

/// With fewer rows to fill, the other methods are as fast.
const FEWEST_ROWS_FOR_COLORS: usize = 15;

/// The count of a question, cut into pieces numbered from 0.
///
/// Each piece has a *tally*, which depends only on the question, the piece's number and the [format](Pieces::format):
/// never on the threads, the instruction set or the order of work. [`Pieces::solutions`] turns the sum of all
/// the tallies into the count. Neighbouring pieces share work, so they are best run in ranges. Ranges with
/// the same [share](Pieces::share) make units of similar size.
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
    Colors(Box<Colors>, Grid),
    Halves(Box<Layout>, Grid),
    Rows(Split, Grid),
    Lines(Split, Residue),
    Whole(RowModel),
}

impl<'a> Solver<'a> {
    /// The count as pieces that can be run apart. They ignore the limit, and report no progress.
    pub fn pieces(&self) -> Result<Pieces<'a>, Error> {
        self.pieces_in(Pieces::FORMAT)
    }

    /// The pieces as they were under an earlier [format](Pieces::format), to finish a count that was stored.
    pub fn pieces_in(&self, format: u32) -> Result<Pieces<'a>, Error> {
        let group = Group::of(self.question);
        Ok(Pieces { solver: *self, cut: self.cut(format, &group)?, group })
    }

    fn cut(&self, format: u32, group: &Group) -> Result<Cut, Error> {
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
        if format >= 2 && variant == Variant::Classic && suits_colors(n, &residue) {
            let has_turns = question.is_empty_board() || group.contains(Symmetry::HALF_TURN);
            let colors = Colors::new(&grid.open[..n], if has_turns { n as u64 } else { 0 });
            return Ok(Cut::Colors(Box::new(colors), grid));
        }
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

/// Whether the colour counter is the fastest method for a classic board. Stored pieces depend on it.
fn suits_colors(n: usize, residue: &Residue) -> bool {
    let (rows, open) =
        (residue.rows.len(), residue.open.iter().map(|row| row.count_ones() as usize).sum::<usize>());
    // Closed squares cut a search down faster than they thin out the halves. The two were measured to be level with
    // four fifths of the squares open in 17 rows, and each further row is worth a fortieth.
    n <= color::MAX_N && rows >= FEWEST_ROWS_FOR_COLORS && 40 * open >= (49 - rows) * rows * rows
}

impl Pieces<'_> {
    /// The newest [format](Pieces::format).
    pub const FORMAT: u32 = 2;

    /// The oldest format under which the pieces have these numbers and tallies. Store it beside any tallies, and
    /// resume with [`Solver::pieces_in`]. Format 2 added the colour counter.
    pub fn format(&self) -> u32 {
        if matches!(self.cut, Cut::Colors(..)) { 2 } else { 1 }
    }

    /// The number of pieces: at least one. Many may be empty.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> u64 {
        (self.plain_len() + self.rotated().map_or(0, |grid| grid.n as u64)).max(1)
    }

    fn plain_len(&self) -> u64 {
        match &self.cut {
            Cut::Nothing | Cut::Whole(_) => 1,
            Cut::Colors(colors, _) => colors.plan.len(),
            Cut::Halves(layout, _) => layout.len(),
            Cut::Rows(split, _) | Cut::Lines(split, _) => split.len(),
        }
    }

    /// Up to symmetry, or for a check, a last piece for each column counts the boards that a rotation fixes.
    fn rotated(&self) -> Option<&Grid> {
        match &self.cut {
            Cut::Colors(_, grid) if self.solver.question.is_empty_board() => Some(grid),
            Cut::Colors(_, grid) | Cut::Halves(_, grid) | Cut::Rows(_, grid)
                if self.group.contains(Symmetry::HALF_TURN) =>
            {
                Some(grid)
            }
            _ => None,
        }
    }

    /// What counts them.
    pub fn method(&self) -> Method {
        match self.cut {
            Cut::Nothing => Method::Inspection,
            Cut::Colors(..) => Method::ColorCounter(self.solver.simd.with_eight_lanes()),
            Cut::Halves(..) => Method::Counter(self.solver.simd),
            Cut::Rows(..) => Method::VectorSearch(self.solver.simd),
            Cut::Lines(..) => Method::LineSearch,
            Cut::Whole(_) => Method::Generic,
        }
    }

    /// The count, from the sum of every piece's tally. From fewer pieces, it is a lower bound.
    pub fn solutions(&self, tally: u128) -> u128 {
        // Burnside's lemma: each board counts once for each symmetry that fixes it.
        let fixed = match (&self.cut, Tally::unpack(tally)) {
            (Cut::Colors(..), sums) if self.group.contains(Symmetry::HALF_TURN) => {
                sums.solutions() + sums.half_turns + 2 * sums.quarter_turns
            }
            (Cut::Colors(..), sums) => sums.solutions(),
            _ => tally,
        };
        fixed / self.group.order() as u128
    }

    /// An estimate of the share of the work that is in these pieces, from 0 to 1.
    pub fn share(&self, pieces: Range<u64>) -> f64 {
        let before = |piece: u64| match &self.cut {
            Cut::Colors(colors, _) => colors.share_before(piece),
            _ => piece.min(self.len()) as f64 / self.len() as f64,
        };
        before(pieces.end) - before(pieces.start)
    }

    /// Tests the sum of every piece's tally, if the method has a test for this question: the colour counter has one
    /// for empty boards.
    ///
    /// # Errors
    /// If the sum is wrong: a piece was lost, run twice or miscounted. Not every such fault shows.
    pub fn check(&self, tally: u128) -> Result<Option<SelfCheck>, Error> {
        let has_test = matches!(self.cut, Cut::Colors(..)) && self.solver.question.is_empty_board();
        has_test.then(|| Tally::unpack(tally).check()).transpose()
    }

    /// An estimate of the most bytes that the solver's threads need to run these pieces, if that can be much.
    pub fn memory(&self, ranges: &[Range<u64>]) -> Option<u64> {
        let Cut::Colors(colors, _) = &self.cut else { return None };
        Some(colors.teams_and_memory(ranges, self.threads_for(ranges)).1)
    }

    /// Tests whether this process can get that [memory](Pieces::memory).
    ///
    /// # Errors
    /// If it can't.
    pub fn check_memory(&self, ranges: &[Range<u64>]) -> Result<(), Error> {
        /// Less is not worth asking the system about.
        const LITTLE: u64 = 32 << 20;
        match self.memory(ranges) {
            Some(bytes) if bytes > LITTLE && !memory::has_room(bytes) => {
                Err(Error::TooLittleMemory { megabytes: bytes >> 20, threads: self.threads_for(ranges) })
            }
            _ => Ok(()),
        }
    }
}
