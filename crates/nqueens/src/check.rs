//! Checks a board, or the given queens, in one pass.

use crate::attacks::HeldLines;
use crate::{Question, Square};

/// A rule that a board breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Violation {
    #[error("the board has {rows} rows, not {n}")]
    WrongSize { rows: usize, n: usize },
    #[error("the queen at {0} is off the board")]
    OffBoard(Square),
    #[error("the queens at {0} and {1} attack each other")]
    Attack(Square, Square),
    #[error("the queen at {0} is on a blocked square")]
    Blocked(Square),
    #[error("the queen at {0} is on an excluded diagonal")]
    Excluded(Square),
    #[error("the given queen at {0} is missing")]
    Missing(Square),
}

impl Question {
    /// Checks a column for each row against the rules, in linear time. Any board of a symmetry class passes.
    ///
    /// ```
    /// let question = nqueens::Question::new(4)?;
    /// assert_eq!(question.check(&[1, 3, 0, 2]), Ok(()));
    /// assert!(matches!(question.check(&[0, 1, 2, 3]), Err(nqueens::Violation::Attack(..))));
    /// # Ok::<(), nqueens::Error>(())
    /// ```
    pub fn check(&self, columns: &[u32]) -> Result<(), Violation> {
        if columns.len() != self.n {
            return Err(Violation::WrongSize { rows: columns.len(), n: self.n });
        }
        self.check_queens((0..).zip(columns).map(|(row, &column)| Square { row, column }))?;
        match self.queens().find(|queen| columns[queen.row as usize] != queen.column) {
            Some(queen) => Err(Violation::Missing(queen)),
            None => Ok(()),
        }
    }

    /// A rule that the given queens already break, so that there is no solution.
    pub fn conflict(&self) -> Option<Violation> {
        self.check_queens(self.queens()).err()
    }

    /// `queens` are in order of rows.
    fn check_queens(&self, queens: impl Iterator<Item = Square> + Clone) -> Result<(), Violation> {
        let mut held = HeldLines::new(self.n, self.variant);
        // Attacks along a row or by a knight's move can come only from the last two.
        let mut recent = [None; 2];
        for queen in queens.clone() {
            if queen.column as usize >= self.n {
                return Err(Violation::OffBoard(queen));
            }
            if !self.allows(queen) {
                let blocked = self.blocked.contains(&queen);
                return Err(if blocked { Violation::Blocked(queen) } else { Violation::Excluded(queen) });
            }
            let attacks = |other: &Square| self.variant.attacks(self.n, *other, queen);
            if held.reach(queen) || recent.iter().flatten().any(attacks) {
                let attacker = queens.clone().find(attacks).expect("an earlier queen attacks it");
                return Err(Violation::Attack(attacker, queen));
            }
            held.toggle(queen);
            recent = [recent[1], Some(queen)];
        }
        Ok(())
    }
}
