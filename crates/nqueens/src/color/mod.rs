//! Counts classic boards by splitting them into their white and their black squares.
//!
//! A diagonal has one colour throughout, so queens on different colours meet only in rows and columns. The queens
//! of one colour are a *half* of a solution. Halves are far fewer than solutions, and no solution is ever visited.
//! `docs/ladder.md` works through a small board.
//!
//! - [`identity`] gets the count from two tables of halves. Start there.
//! - [`symmetries`] leaves out seven terms of that sum in eight, and weighs the rest.
//! - [`plan`] cuts the sum into numbered pieces, and [`estimate`] says what they need.
//! - [`parts`] lists the queens of a half that are in even rows, or in odd rows.
//! - [`join`] finds the pairs of parts that make a half, with the help of [`tree`] and [`sieve`].
//! - [`table`] counts those halves.
//!
//! The identity is from Sergey Chere's `colorsplit-nqueens` and Peter Allen Webb's `pnqueens`. Weighing by
//! transposition is Chere's; the two tables and their dot product are Webb's. Splitting lists on diagonals and
//! matching bit slices are Evgeny Kluev's.

mod cluster;
mod estimate;
mod identity;
mod join;
mod list;
mod parts;
mod plan;
mod quartets;
mod sieve;
mod symmetries;
mod table;
mod tree;
mod vector;

pub(crate) use identity::{Counter, SharedTrees};
pub(crate) use plan::Plan;
pub(crate) use symmetries::UNIT;

/// Past this, one thread's list of parts takes gigabytes.
pub(crate) const MAX_N: usize = 28;

#[cfg(test)]
mod tests;
