//! The complete method for boards too large for the dedicated ones: the row model, on the generic engine.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use csp_core::{Cancel, DomWdeg, IntVar, Node, Solutions, ValueOrder, Verdict};

use crate::line_search::MOST_TO_SORT;
use crate::stop::{Stop, Stopped};
use crate::symmetry::Group;
use crate::{Error, Form, Question, RowModel, local_search};

const VALID: &str = "the row model has no mistakes";

/// Runs `search`, and raises `cancel` if `stop` says so meanwhile.
fn watched<T>(stop: Stop, cancel: &Cancel, search: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_searching, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout) {
                stop.check().unwrap_or_else(|Stopped| cancel.cancel());
            }
        });
        search()
    })
}

pub(crate) fn model(question: &Question) -> Result<RowModel, Error> {
    let (n, free) = (question.n, question.n - question.queens.len());
    RowModel::new(question, Form::AllDifferent).map_err(|_| Error::TooLargeToSearch { n, free })
}

pub(crate) fn first(rows: &RowModel, seed: u64, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
    let cancel = Cancel::new();
    let solver = csp_core::Solver::new(&rows.model).seed(seed).cancel_on(cancel.clone());
    let outcome = watched(stop, &cancel, || solver.first()).expect(VALID);
    if outcome.verdict == Verdict::Unknown {
        return Err(Stopped);
    }
    Ok(outcome.solution.map(|solution| rows.board(&solution).into()))
}

pub(crate) fn count(rows: &RowModel, threads: usize, stop: Stop) -> Result<u128, Stopped> {
    let cancel = Cancel::new();
    let solver = csp_core::Solver::new(&rows.model).variable_order(DomWdeg::default());
    let solver = solver.threads(threads).cancel_on(cancel.clone());
    let outcome = watched(stop, &cancel, || solver.count()).expect(VALID);
    if outcome.complete { Ok(outcome.count) } else { Err(Stopped) }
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
    cancel: Cancel,
    solutions: Option<Solutions>,
    /// Last first.
    ready: Vec<Vec<u32>>,
    pub is_lexicographic: bool,
}

impl Listing {
    pub(crate) fn new(question: &Question) -> Result<Self, Error> {
        let (rows, cancel) = (model(question)?, Cancel::new());
        Ok(Self {
            question: question.clone(),
            rows,
            cancel,
            solutions: None,
            ready: Vec::new(),
            is_lexicographic: true,
        })
    }

    pub(crate) fn next(&mut self, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
        if self.solutions.is_none() {
            let known = local_search::solve(&self.question, 0, stop)?
                .map(|board| Group::of(&self.question).least(board));
            let solver = csp_core::Solver::new(&self.rows.model).variable_order(DomWdeg::default());
            let solver =
                solver.value_order(Towards(known.unwrap_or_default().into())).cancel_on(self.cancel.clone());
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
        let boards =
            self.solutions.iter_mut().flatten().take(most).map(|solution| self.rows.board(&solution).into());
        let boards = watched(stop, &self.cancel, || boards.collect());
        if self.cancel.is_cancelled() { Err(Stopped) } else { Ok(boards) }
    }
}
