//! The complete method for boards too large for the dedicated ones: the row model, on the generic engine.

use std::sync::Arc;
use std::task::Poll;

use csp_core::{DomWdeg, IntVar, Node, Query, Solution, Solutions, Solver, ValueOrder};

use crate::line_search::MOST_TO_SORT;
use crate::stop::{Stop, Stopped};
use crate::symmetry::Group;
use crate::{Error, Form, Question, RowModel, local_search};

const VALID: &str = "the row model has no mistakes";

fn solver(rows: &RowModel, stop: Stop) -> Solver {
    Solver::new(&rows.model).cancel_on(stop.cancel.cloned().unwrap_or_default())
}

/// The next solution, or `None` if there are no more. It looks at `stop` between the engine's steps.
fn next(search: &mut Solutions, stop: Stop) -> Result<Option<Solution>, Stopped> {
    loop {
        stop.check()?;
        match search.step() {
            Poll::Pending => {}
            Poll::Ready(None) if !search.outcome().complete => return Err(Stopped),
            Poll::Ready(next) => return Ok(next),
        }
    }
}

pub(crate) fn model(question: &Question) -> Result<RowModel, Error> {
    let (n, free) = (question.n, question.n - question.queens.len());
    RowModel::new(question, Form::AllDifferent).map_err(|_| Error::TooLargeToSearch { n, free })
}

pub(crate) fn first(rows: &RowModel, seed: u64, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
    let mut search = solver(rows, stop).seed(seed).start(Query::First).expect(VALID);
    Ok(next(&mut search, stop)?.map(|solution| rows.board(&solution).into()))
}

pub(crate) fn count(rows: &RowModel, threads: usize, stop: Stop) -> Result<u128, Stopped> {
    let solver = solver(rows, stop).variable_order(DomWdeg::default()).threads(threads);
    let mut search = solver.start(Query::Count).expect(VALID);
    while next(&mut search, stop)?.is_some() {}
    Ok(search.finish().count)
}

/// Tries each row's column in a known solution first, so that the search starts among solutions.
#[derive(Clone)]
struct Towards(Arc<[u32]>);

impl ValueOrder for Towards {
    fn rank(&mut self, row: IntVar, column: i64, _: &Node) -> f64 {
        self.0.get(row.index()).map_or(0.0, |&known| f64::from(i64::from(known) != column))
    }
}

/// Every solution: sorted if they are few, and otherwise as they are found.
pub(crate) struct Listing {
    question: Question,
    rows: RowModel,
    solutions: Option<Solutions>,
    /// Last first.
    ready: Vec<Vec<u32>>,
    pub is_lexicographic: bool,
}

impl Listing {
    pub(crate) fn new(question: &Question) -> Result<Self, Error> {
        Ok(Self {
            question: question.clone(),
            rows: model(question)?,
            solutions: None,
            ready: Vec::new(),
            is_lexicographic: true,
        })
    }

    pub(crate) fn next(&mut self, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
        if self.solutions.is_none() {
            let known = local_search::solve(&self.question, 0, stop)?
                .map(|board| Group::of(&self.question).least(board));
            let solver = solver(&self.rows, stop).variable_order(DomWdeg::default());
            let solver = solver.value_order(Towards(known.unwrap_or_default().into()));
            self.solutions = Some(solver.solutions().expect(VALID));
            self.ready = self.take(MOST_TO_SORT + 1, stop)?;
            self.ready.sort_unstable_by(|a, b| b.cmp(a));
            self.is_lexicographic = self.ready.len() <= MOST_TO_SORT;
        } else if self.ready.is_empty() && !self.is_lexicographic {
            self.ready = self.take(1, stop)?;
        }
        Ok(self.ready.pop())
    }

    fn take(&mut self, most: usize, stop: Stop) -> Result<Vec<Vec<u32>>, Stopped> {
        let mut boards = Vec::new();
        while let Some(search) = self.solutions.as_mut().filter(|_| boards.len() < most) {
            let Some(solution) = next(search, stop)? else { break };
            boards.push(self.rows.board(&solution).into());
        }
        Ok(boards)
    }
}
