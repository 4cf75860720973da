//! Arithmetic beyond sums. The result comes last, and nothing wraps: a result out of range is no solution.

mod extremum;
mod power;
mod product;
mod quotient;

pub use extremum::{abs, maximum, minimum};
pub use power::power;
pub use product::times;
pub use quotient::{divide, remainder};

/// A bound worked out in 128 bits. Past 64 it is outside every domain anyway.
fn clamp(bound: i128) -> i64 {
    bound.clamp((-i64::MAX).into(), i64::MAX.into()) as i64
}
