//! Checks a constraint against its definition, by brute force: no solution lost, none invented, the claimed
//! consistency reached, and every reason valid.
//!
//! ```
//! use csp_core::{NotEqual, Strength};
//! use csp_testkit::Check;
//!
//! Check::new(2).claims(Strength::Domain).run(|x| NotEqual::new(x[0], x[1]))?;
//! # Ok::<(), csp_testkit::Fault>(())
//! ```
//!
//! Each round draws small domains with holes, negative and extreme values, and hands the constraint variables that
//! are shifted, negated, constant or used twice. It then searches, with and without learning, and compares.

mod case;
mod consistency;
mod trial;

use std::ops::RangeInclusive;

use csp_core::{Constraint, IntVar, MAX_VALUE, Strength};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use case::Case;
use trial::Trial;

/// What is wrong with a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// Propagation, or `is_broken`, ruled out an assignment that the definition accepts.
    LostSolution,
    /// Propagation accepted a full assignment that the definition rejects.
    InventedSolution,
    /// Propagation left a value that the claimed consistency removes.
    TooWeak,
    /// A reason does not imply its inference, or was not true at the time.
    FalseReason,
    /// The constraint could not be posted, or a range given to [`Check::over`] can't be drawn from.
    Refused,
}

/// A fault, with the case that shows it.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{kind:?}: {details}")]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub kind: FaultKind,
    /// The domains, the arguments, the decisions, and what went wrong under them.
    pub details: String,
}

impl std::fmt::Debug for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// The settings of a check.
#[derive(Clone, Debug)]
#[must_use]
pub struct Check {
    ranges: Vec<RangeInclusive<i64>>,
    claim: Option<Strength>,
    tries_extremes: bool,
    rounds: usize,
    seed: u64,
}

impl Check {
    /// For a constraint over `arity` variables, with values around 0.
    pub fn new(arity: usize) -> Self {
        Self::over(vec![-4..=4; arity])
    }

    /// For a constraint whose variables are of most interest within these ranges, one for each.
    pub fn over(ranges: impl IntoIterator<Item = RangeInclusive<i64>>) -> Self {
        Self { ranges: ranges.into_iter().collect(), claim: None, tries_extremes: true, rounds: 200, seed: 0 }
    }

    /// Also checks that the constraint, asked for `strength`, reaches it wherever no variable is used twice.
    pub fn claims(self, strength: Strength) -> Self {
        Self { claim: Some(strength), ..self }
    }

    /// Keeps to values near the ranges, for a claim that holds only on narrow domains.
    pub fn without_extremes(self) -> Self {
        Self { tries_extremes: false, ..self }
    }

    /// Sets the number of random cases. The default is 200.
    pub fn rounds(self, rounds: usize) -> Self {
        Self { rounds, ..self }
    }

    /// Sets the seed of the cases. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks the constraint that `make` builds over each case's variables. It can't borrow them, so hand a function
    /// of the library `x.to_vec()`.
    ///
    /// # Errors
    /// The first fault found.
    pub fn run<C: Constraint>(&self, mut make: impl FnMut(&[IntVar]) -> C) -> Result<(), Fault> {
        let is_usable = |range: &&RangeInclusive<i64>| {
            !range.is_empty() && -MAX_VALUE / 2 <= *range.start() && *range.end() <= MAX_VALUE / 2
        };
        if let Some(range) = self.ranges.iter().find(|range| !is_usable(range)) {
            let details =
                format!("the range {range:?} must hold a value, and lie within {} of 0", MAX_VALUE / 2);
            return Err(Fault { kind: FaultKind::Refused, details });
        }
        let mut random = Pcg64Mcg::seed_from_u64(self.seed);
        for round in 0..self.rounds {
            let mut case = Case::draw(&self.ranges, self.tries_extremes, &mut random);
            case.model.post(make(&case.arguments));
            let any =
                [None, Some(Strength::Value), Some(Strength::Bounds), Some(Strength::Domain)][round / 2 % 4];
            let claim = self.claim.filter(|_| round % 2 == 0);
            Trial::new(&case, claim.or(any), claim.filter(|_| !case.repeats_a_variable()))?
                .run(&mut random)?;
        }
        Ok(())
    }
}
