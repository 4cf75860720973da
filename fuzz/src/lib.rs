//! What every parser owes its caller, beyond not panicking.

use std::ops::Range;

use csp_problem::{Problem, Puzzle, ReadError};

/// However long the input, no message is longer than this.
pub const LONGEST_MESSAGE: usize = 2000;
/// Larger puzzles are read, but not stated: that takes longer than it teaches.
const LONGEST_STATED: usize = 1000;

/// A fault has a short message, and a place in the text.
pub fn check_fault(text: &str, span: Range<usize>, message: &str) {
    assert!(span.start <= span.end && span.end <= text.len(), "{span:?} is outside the text");
    assert!((1..=LONGEST_MESSAGE).contains(&message.len()), "{message}");
}

/// A puzzle that was read can be stated as a model.
pub fn check_puzzle(text: &str, read: Result<impl Puzzle, ReadError>) {
    match read {
        Err(fault) => check_fault(text, fault.span, &fault.message),
        Ok(puzzle) if text.len() <= LONGEST_STATED => {
            puzzle.obstacle();
            puzzle.state(&mut Problem::for_goal(csp_problem::Goal::First)).unwrap();
        }
        Ok(_) => {}
    }
}
