//! Lists boards in lexicographic order of columns.

use std::ops::ControlFlow;
use std::sync::Mutex;

use csp_threads::Pool;

use crate::line_search::InOrder;
use crate::residue::Residue;
use crate::stop::{Stop, Stopped};
use crate::symmetry::Group;
use crate::vector_search::{self, Grid, Prefix, Prefixes, VectorSearch};
use crate::{Board, Error, Method, Outcome, Progress, Question, Simd, Solver, generic};

/// More would only fill buffers while they wait for the one thread that writes.
const MOST_THREADS: usize = 32;

/// The boards of a question, lazily, in lexicographic order of columns, on the calling thread.
#[must_use = "nothing is searched until a board is asked for"]
pub struct Boards<'a> {
    source: Source,
    group: Group,
    stop: Stop<'a>,
    stopped: bool,
}

impl std::fmt::Debug for Boards<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Boards").field("method", &self.method()).finish_non_exhaustive()
    }
}

enum Source {
    Nothing,
    Vector {
        simd: Simd,
        grid: Box<Grid>,
        prefixes: Box<Prefixes>,
        search: VectorSearch,
        ready: Vec<Vec<u32>>,
    },
    Lines(Box<InOrder>),
    Generic(Box<generic::Listing>),
}

impl<'a> Boards<'a> {
    pub(crate) fn new(question: &Question, simd: Simd, stop: Stop<'a>) -> Result<Self, Error> {
        let (n, group) = (question.n, Group::of(question));
        let source = if question.is_refuted() {
            Source::Nothing
        } else if let Some(residue) = Residue::new(question) {
            if n <= vector_search::MAX_N && !residue.is_tight() {
                let mut grid = Grid { n, variant: question.variant, open: residue.open_by_row() };
                group.narrow_first_row(n, &mut grid.open[0]);
                let (prefixes, search) = (Box::new(Prefixes::new(grid.clone())), VectorSearch::new(simd, n));
                Source::Vector { simd, grid: Box::new(grid), prefixes, search, ready: Vec::new() }
            } else {
                Source::Lines(Box::new(InOrder::new(residue, group.clone())))
            }
        } else {
            Source::Generic(Box::new(generic::Listing::new(question)?))
        };
        Ok(Self { source, group, stop, stopped: false })
    }

    /// What finds them.
    pub fn method(&self) -> Method {
        match self.source {
            Source::Nothing => Method::Inspection,
            Source::Vector { simd, .. } => Method::VectorSearch(simd),
            Source::Lines(_) => Method::LineSearch,
            Source::Generic(_) => Method::Generic,
        }
    }

    /// Whether the order is lexicographic, which is settled when the first board comes. It always is with at most
    /// 32 rows to fill, or at most 512 solutions. Beyond that its first board may be out of reach, and the boards
    /// then come in another fixed order.
    pub fn is_lexicographic(&self) -> bool {
        match &self.source {
            Source::Nothing | Source::Vector { .. } => true,
            Source::Lines(lines) => lines.is_lexicographic,
            Source::Generic(listing) => listing.is_lexicographic,
        }
    }

    /// Whether the list ended because the solver was told to stop.
    pub fn was_stopped(&self) -> bool {
        self.stopped
    }

    fn next_of_any_class(&mut self) -> Result<Option<Vec<u32>>, Stopped> {
        self.stop.check()?;
        match &mut self.source {
            Source::Nothing => Ok(None),
            Source::Lines(lines) => lines.next(self.stop),
            Source::Generic(listing) => listing.next(self.stop),
            Source::Vector { grid, prefixes, search, ready, .. } => {
                while ready.is_empty() {
                    self.stop.check()?;
                    let Some(batch) = prefixes.next() else { break };
                    batch
                        .iter()
                        .for_each(|prefix| search.list(grid, prefix, |board| ready.push(board.to_vec())));
                    ready.reverse();
                }
                Ok(ready.pop())
            }
        }
    }
}

impl Iterator for Boards<'_> {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        while !self.stopped {
            match self.next_of_any_class() {
                Ok(Some(board)) if !self.group.is_least(&board, &mut Vec::new()) => {}
                Ok(board) => return board.map(Board::from),
                Err(Stopped) => self.stopped = true,
            }
        }
        None
    }
}

/// Neighbouring boards as bytes.
#[derive(Default)]
struct Rendered {
    bytes: Vec<u8>,
    /// Where each board ends.
    ends: Vec<usize>,
    /// How far through the list the last one is, roughly.
    fraction: f64,
}

impl Rendered {
    fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    #[inline]
    fn push(&mut self, board: &[u32], render: &impl Fn(&[u32], &mut Vec<u8>)) {
        render(board, &mut self.bytes);
        if self.ends.is_empty() {
            self.fraction =
                board.iter().take(6).rfold(0.0, |rest, &c| (f64::from(c) + rest) / board.len() as f64);
        }
        self.ends.push(self.bytes.len());
    }
}

impl<'a> Solver<'a> {
    /// The boards as an iterator. It ignores the limit; [`Solver::list`] is faster.
    pub fn boards(&self) -> Result<Boards<'a>, Error> {
        Boards::new(self.question, self.simd, self.stop)
    }

    /// Lists the boards in lexicographic order of columns, on all cores and in constant memory.
    ///
    /// The worker threads `render` each board by appending to a buffer. The calling thread is given those
    /// bytes, for one or more whole boards at a time, to `write`; its first error ends the list.
    ///
    /// ```
    /// # use nqueens::{Question, Solver};
    /// use std::io::Write;
    ///
    /// let mut text = Vec::new();
    /// let render = |columns: &[u32], out: &mut Vec<u8>| out.extend(format!("{columns:?}").bytes());
    /// let outcome = Solver::new(&Question::new(4)?).list(render, |bytes| text.write_all(bytes))??;
    /// assert_eq!((outcome.count, &text[..]), (2, &b"[1, 3, 0, 2][2, 0, 3, 1]"[..]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn list<E>(
        &self,
        render: impl Fn(&[u32], &mut Vec<u8>) + Sync,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Result<Outcome, E>, Error> {
        let mut boards = self.boards()?;
        let (method, mut count) = (boards.method(), 0);
        let mut consume = |rendered: &Rendered| {
            let room = self.limit.map_or(u128::MAX, |limit| limit - count);
            let ends = &rendered.ends[..room.min(rendered.ends.len() as u128) as usize];
            if let Some(&end) = ends.last() {
                if let Err(error) = write(&rendered.bytes[..end]) {
                    return ControlFlow::Break(Some(error));
                }
                count += ends.len() as u128;
                (self.progress)(Progress { count, fraction: rendered.fraction });
            }
            let goes_on = self.limit != Some(count) && self.stop.check().is_ok();
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(None) }
        };
        let end = if let Source::Vector { simd, grid, prefixes, .. } = &mut boards.source {
            let (simd, grid, group, render) = (*simd, &**grid, &boards.group, &render);
            // Results are reused, to keep their buffers.
            let spare = &Mutex::new(Vec::<Rendered>::new());
            let worker = || {
                let (mut search, mut scratch) = (VectorSearch::new(simd, grid.n), Vec::new());
                move |batch: Vec<Prefix>, send: &mut dyn FnMut(Rendered) -> _| {
                    let mut rendered =
                        spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
                    rendered.clear();
                    for prefix in &batch {
                        search.list(grid, prefix, |board| {
                            if group.is_least(board, &mut scratch) {
                                rendered.push(board, render);
                            }
                        });
                    }
                    send(rendered)
                }
            };
            let accept = |rendered| {
                let end = consume(&rendered).break_value();
                _ = spare.lock().map(|mut spare| spare.push(rendered));
                end.map_or(Ok(()), Err)
            };
            let pool = Pool::new(if grid.n > 12 { self.threads.min(MOST_THREADS) } else { 1 });
            pool.stream(prefixes, worker, accept).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        } else {
            let mut rendered = Rendered::default();
            boards.try_for_each(|board| {
                rendered.clear();
                rendered.push(board.columns(), &render);
                consume(&rendered)
            })
        };
        Ok(match end {
            ControlFlow::Break(Some(error)) => Err(error),
            end => Ok(Outcome {
                count,
                complete: end.is_continue() && !boards.stopped,
                method,
                is_out_of_order: !boards.is_lexicographic(),
                check: None,
            }),
        })
    }
}
