use crate::{Form, Question, Simd};

/// A question that cannot be asked, or cannot be answered here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum Error {
    #[error("n must be from 1 to {}", Question::MAX_N)]
    Size,
    #[error("the square [{row}, {column}] is off the board: rows and columns go from 0 to {}", n - 1)]
    OffBoard { row: i64, column: i64, n: usize },
    #[error("no diagonal has the sum {sum}: row + column goes from 0 to {}", 2 * (n - 1))]
    NoSuchSum { sum: i64, n: usize },
    #[error("no diagonal has the difference {difference}: row - column goes from {} to {}", 1 - *n as i64, n - 1)]
    NoSuchDifference { difference: i64, n: usize },
    /// `offset` is the byte of the drawing at which the fault is.
    #[error("{message}")]
    Drawing { offset: usize, message: String },
    #[error("this processor does not have {0}; the best that it has is {best}", best = Simd::best())]
    SimdUnavailable(Simd),
    #[error(
        "a board of {n} with {free} rows to fill is too large to list or count; ask for the first solution"
    )]
    TooLargeToSearch { n: usize, free: usize },
    #[error(
        "this count needs about {megabytes} MB of memory with threads = {threads}, and can't get that much"
    )]
    TooLittleMemory { megabytes: u64, threads: usize },
    #[error(
        "the count failed its check: the parts add up to {solutions} boards, which is no whole number or differs \
         modulo 8 from the {half_turns} that a half turn fixes"
    )]
    FailedCheck { solutions: u128, half_turns: u128 },
    #[error("the generic engine takes the {} model up to n = {}, not {n}", form.name(), form.max_n())]
    TooLargeToModel { n: usize, form: Form },
}
