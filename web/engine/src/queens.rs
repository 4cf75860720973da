//! The questions of the first screen, answered by the dedicated N-Queens methods.

use nqueens::{Error, Question, Solver};
use serde_json::json;

use crate::post;

/// A square is `row * n + column`.
#[derive(Clone, serde::Deserialize)]
pub(crate) struct Board {
    n: usize,
    queens: Vec<usize>,
    blocked: Vec<usize>,
}

impl Board {
    fn question(&self) -> Result<Question, Error> {
        let mut question = Question::new(self.n)?;
        let coordinates = |&square: &usize| ((square / self.n) as i64, (square % self.n) as i64);
        for (row, column) in self.queens.iter().map(coordinates) {
            question.place(row, column)?;
        }
        for (row, column) in self.blocked.iter().map(coordinates) {
            question.block(row, column)?;
        }
        Ok(question)
    }

    fn squares(&self, board: &nqueens::Board) -> Vec<usize> {
        board.columns().iter().enumerate().map(|(row, &column)| row * self.n + column as usize).collect()
    }

    fn completion(&self) -> Result<Option<Vec<usize>>, Error> {
        Ok(Solver::new(&self.question()?).threads(1).first().board.map(|board| self.squares(&board)))
    }

    fn without(&self, square: usize) -> Self {
        let others = |squares: &[usize]| squares.iter().copied().filter(|&other| other != square).collect();
        Self { n: self.n, queens: others(&self.queens), blocked: others(&self.blocked) }
    }

    /// The part of a board without a completion that still has none, and from which nothing more can be taken.
    fn culprits(&self) -> Result<Self, Error> {
        // Two queens that attack each other are the plainest conflict.
        if let Some(nqueens::Violation::Attack(a, b)) = self.question()?.conflict() {
            let queens = [a, b].map(|at| at.row as usize * self.n + at.column as usize).into();
            return Ok(Self { n: self.n, queens, blocked: Vec::new() });
        }
        self.blocked.iter().chain(&self.queens).try_fold(self.clone(), |kept, &square| {
            let fewer = kept.without(square);
            Ok(if fewer.completion()?.is_none() { fewer } else { kept })
        })
    }

    /// Posts the squares that are part of some completion, and the first `solutions` of those; or else who is to blame.
    pub(crate) fn survey(&self, solutions: usize) -> Result<(), Error> {
        if self.completion()?.is_none() {
            let Self { queens, blocked, .. } = self.culprits()?;
            post(&json!({ "kind": "blame", "queens": queens, "blocked": blocked }));
            return Ok(());
        }
        let (question, mut leads) = (self.question()?, vec![false; self.n * self.n]);
        for square in 0..leads.len() {
            if !leads[square] {
                let with_queen = Self { queens: [&self.queens[..], &[square]].concat(), ..self.clone() };
                with_queen.completion()?.into_iter().flatten().for_each(|used| leads[used] = true);
            }
        }
        let solver = Solver::new(&question).threads(1);
        let solutions: Vec<_> = solver.boards()?.take(solutions).map(|board| self.squares(&board)).collect();
        post(&json!({ "kind": "survey", "leads": leads, "solutions": solutions }));
        Ok(())
    }

    pub(crate) fn count(&self) -> Result<(), Error> {
        let outcome = Solver::new(&self.question()?).threads(1).count()?;
        post(&json!({ "kind": "count", "count": outcome.count.to_string() }));
        Ok(())
    }
}
