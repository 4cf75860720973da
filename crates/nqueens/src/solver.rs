//! Picks a method for a question.

use std::fmt;

use csp_core::Cancel;

use crate::line_search::LineSearch;
use crate::residue::{Partial, Residue};
use crate::stop::{Stop, Stopped};
use crate::symmetry::Group;
use crate::{Board, Error, Pieces, Question, SelfCheck, Simd, Variant, generic, local_search};

/// What answered a question. It prints as a name, with the instruction set if it has one: `counter (avx2)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// No search: the given queens conflict, a line has no open square, or no torus of this size has a solution.
    Inspection,
    /// Splitting the board by the colour of its squares: large counts of classic boards.
    ColorCounter(Simd),
    /// Joining half-boards: counts of empty classic boards that are small, or too large for the colour counter.
    Counter(Simd),
    /// Row-by-row search in vectors: other counts, and lists.
    VectorSearch(Simd),
    /// Search that fills the tightest row or column first: crowded boards, and first solutions of small ones.
    LineSearch,
    /// Greedy placement and repair: first solutions of large boards.
    LocalSearch,
    /// A formula for the torus.
    Lattice,
    /// The row model on the generic engine.
    Generic,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Method::Inspection => f.write_str("inspection"),
            Method::ColorCounter(simd) => write!(f, "color-counter ({simd})"),
            Method::Counter(simd) => write!(f, "counter ({simd})"),
            Method::VectorSearch(simd) => write!(f, "vector-search ({simd})"),
            Method::LineSearch => f.write_str("line-search"),
            Method::LocalSearch => f.write_str("local-search"),
            Method::Lattice => f.write_str("lattice"),
            Method::Generic => f.write_str("generic"),
        }
    }
}

/// The end of a count or a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The solutions found: all of them if `complete`.
    pub count: u128,
    /// Whether the whole space was searched.
    pub complete: bool,
    /// What ran.
    pub method: Method,
    /// Whether a list had to give up lexicographic order: see [`Boards::is_lexicographic`](crate::Boards::is_lexicographic).
    pub is_out_of_order: bool,
    /// The test that a complete count has passed, if it has one.
    pub check: Option<SelfCheck>,
}

/// The end of a search for one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct First {
    /// The solution, if one was found.
    pub board: Option<Board>,
    /// Whether it is proven that there is none. With neither, the search was stopped, or the board is too large
    /// for a complete method.
    pub refuted: bool,
    /// What ran last.
    pub method: Method,
}

/// How far a count or a list has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The solutions so far.
    pub count: u128,
    /// An estimate of the share of the work that is done, from 0 to 1.
    pub fraction: f64,
}

/// Answers a [`Question`]. No answer depends on the threads or the instruction set.
///
/// ```
/// use nqueens::{Question, Solver};
///
/// let question = Question::new(12)?;
/// let outcome = Solver::new(&question).threads(2).limit(100).count()?;
/// assert_eq!((outcome.count, outcome.complete), (100, false));
/// # Ok::<(), nqueens::Error>(())
/// ```
///
/// # Errors
/// A list or a count is refused if the board is too large for any complete method. A count is also refused if it
/// needs more memory than there is, and withheld if it fails its [check](Pieces::check).
#[derive(Clone, Copy)]
#[must_use]
pub struct Solver<'a> {
    pub(crate) question: &'a Question,
    pub(crate) threads: usize,
    pub(crate) simd: Simd,
    pub(crate) limit: Option<u128>,
    pub(crate) stop: Stop<'a>,
    pub(crate) progress: &'a (dyn Fn(Progress) + Sync),
    seed: u64,
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { question, threads, simd, limit, seed, .. } = self;
        f.debug_struct("Solver")
            .field("question", question)
            .field("threads", threads)
            .field("simd", simd)
            .field("limit", limit)
            .field("seed", seed)
            .finish_non_exhaustive()
    }
}

impl<'a> Solver<'a> {
    /// On all cores, with the best instruction set, seed 0 and no limit.
    pub fn new(question: &'a Question) -> Self {
        let threads = csp_threads::cores();
        Self {
            question,
            threads,
            simd: Simd::best(),
            limit: None,
            stop: Stop::NEVER,
            progress: &|_| {},
            seed: 0,
        }
    }

    /// Uses at most this many threads, and at least one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Uses this instruction set, if the processor has it.
    pub fn simd(self, simd: Simd) -> Result<Self, Error> {
        if simd.is_available() { Ok(Self { simd, ..self }) } else { Err(Error::SimdUnavailable(simd)) }
    }

    /// Fixes which solution [`Solver::first`] gives.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Ends [`Solver::count`] and [`Solver::list`] at this many solutions.
    pub fn limit(self, solutions: u128) -> Self {
        Self { limit: Some(solutions), ..self }
    }

    /// Gives up soon after `stop` returns true. Every thread asks it very often, so it should only read an
    /// atomic flag or the clock.
    pub fn stop_when(self, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { stop: Stop { condition: stop, ..self.stop }, ..self }
    }

    /// Gives up soon after `cancel` is raised. Unlike [`Solver::stop_when`], it also cuts short the building of the
    /// generic engine, which takes seconds for thousands of rows.
    pub fn cancel_on(self, cancel: &'a Cancel) -> Self {
        Self { stop: Stop { cancel: Some(cancel), ..self.stop }, ..self }
    }

    /// Reports the progress of counts and lists: very often, and from any thread.
    pub fn on_progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Finds any one solution.
    pub fn first(&self) -> First {
        let mut method = Method::Inspection;
        let found = self.find(&mut method);
        let refuted = matches!(found, Ok(None)) && method != Method::LocalSearch;
        let board = found.ok().flatten().map(|board| Group::of(self.question).least(board).into());
        First { board, refuted, method }
    }

    fn find(&self, method: &mut Method) -> Result<Option<Vec<u32>>, Stopped> {
        let Self { question, seed, stop, .. } = *self;
        if question.is_refuted() {
            return Ok(None);
        }
        if question.variant == Variant::Toroidal {
            *method = Method::Lattice;
            if let Some(board) = local_search::lattice(question, seed, stop)? {
                return Ok(Some(board));
            }
        }
        if let Some(residue) = Residue::new(question) {
            *method = Method::LineSearch;
            return LineSearch::first(&residue, seed, stop);
        }
        *method = Method::LocalSearch;
        if let Some(board) = local_search::solve(question, seed, stop)? {
            return Ok(Some(board));
        }
        if Partial::new(question).has_dead_line(stop)? {
            *method = Method::Inspection;
            return Ok(None);
        }
        let Ok(rows) = generic::model(question) else { return Ok(None) };
        *method = Method::Generic;
        generic::first(&rows, seed, stop)
    }

    /// Counts the solutions. If stopped, the count is a lower bound.
    pub fn count(&self) -> Result<Outcome, Error> {
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

        let has_enough = AtomicBool::new(false);
        let stop = || has_enough.load(Relaxed) || (self.stop.condition)();
        // Without the colour counter a large board is slower as a whole, but gives its first billions sooner.
        let wants_few = self.question.n > 22 && self.limit.is_some_and(|limit| limit < 1 << 32);
        let pieces = self.stop_when(&stop).pieces_in(if wants_few { 1 } else { Pieces::FORMAT })?;
        if self.limit.is_some() && matches!(pieces.method(), Method::LineSearch | Method::Generic) {
            // One of their pieces may hold more solutions than can ever be counted.
            let Ok(outcome) = self.list(|_, _| {}, |_| Ok::<_, std::convert::Infallible>(()))?;
            return Ok(Outcome { is_out_of_order: false, ..outcome });
        }
        let (all, mut done, mut tally) = (0..pieces.len(), 0, 0);
        pieces.check_memory(std::slice::from_ref(&all))?;
        let mut share = 0.0;
        let finished = pieces.run([all], |numbers, more| {
            (done, tally) = (done + (numbers.end - numbers.start), tally + more);
            share = if done == pieces.len() { 1.0 } else { (share + pieces.share(numbers)).min(1.0) };
            let count = pieces.solutions(tally);
            has_enough.store(self.limit.is_some_and(|limit| count >= limit), Relaxed);
            (self.progress)(Progress { count, fraction: share });
        });
        let count = pieces.solutions(tally).min(self.limit.unwrap_or(u128::MAX));
        Ok(Outcome {
            count,
            complete: finished && Some(count) != self.limit,
            method: pieces.method(),
            is_out_of_order: false,
            check: if finished { pieces.check(tally)? } else { None },
        })
    }
}
