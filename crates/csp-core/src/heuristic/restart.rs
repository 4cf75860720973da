//! When to give up on the current branch and start again from the root. Nothing already searched is searched again.

/// What a [`RestartPolicy`] learns at each failure.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Setback {
    /// Failures since the last restart, this one included.
    pub failures: u64,
    /// The number of decision levels in the learned clause; without learning, the depth. Lower is better.
    pub glue: u32,
}

boxable!(RestartPolicy);

/// Decides when to restart.
///
/// It must be `Clone`, since each thread works with its own copy.
///
/// ```
/// # use csp_core::*;
/// #[derive(Clone)]
/// struct EveryTen;
///
/// impl RestartPolicy for EveryTen {
///     fn should_restart(&mut self, setback: &Setback) -> bool {
///         setback.failures >= 10
///     }
/// }
///
/// let mut model = Model::new();
/// let pigeons = model.int_vars(6, 1..=5);
/// for (at, &x) in pigeons.iter().enumerate() {
///     pigeons[..at].iter().for_each(|&y| _ = model.post(NotEqual::new(x, y)));
/// }
/// let outcome = Solver::new(&model).restarts(EveryTen).first()?;
/// assert!(outcome.verdict == Verdict::Unsatisfiable && outcome.stats.restarts > 0);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait RestartPolicy: dyn_clone::DynClone + Send + Sync + 'static {
    /// Called at each failure. After `true`, the next call belongs to a new run.
    fn should_restart(&mut self, setback: &Setback) -> bool;

    /// `false` promises that it never restarts, which lets threads share the tree.
    fn ever_restarts(&self) -> bool {
        true
    }
}

/// Never restarts.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoRestarts;

impl RestartPolicy for NoRestarts {
    fn should_restart(&mut self, _: &Setback) -> bool {
        false
    }

    fn ever_restarts(&self) -> bool {
        false
    }
}

/// Runs of 1, 1, 2, 1, 1, 2, 4, ... times a base number of failures (Luby, Sinclair and Zuckerman, 1993).
#[derive(Clone, Copy, Debug)]
pub struct Luby {
    base: u64,
    /// Knuth's "reluctant doubling" pair; the second number is the sequence.
    pair: (u64, u64),
}

impl Luby {
    /// The shortest run has `base` failures.
    pub fn new(base: u64) -> Self {
        Self { base, pair: (1, 1) }
    }
}

impl Default for Luby {
    fn default() -> Self {
        Self::new(100)
    }
}

impl RestartPolicy for Luby {
    fn should_restart(&mut self, setback: &Setback) -> bool {
        let (count, length) = self.pair;
        let is_due = setback.failures >= length.saturating_mul(self.base);
        if is_due {
            self.pair =
                if count & count.wrapping_neg() == length { (count + 1, 1) } else { (count, 2 * length) };
        }
        is_due
    }
}

/// Each run is longer than the last by a factor (Walsh, 1999).
#[derive(Clone, Copy, Debug)]
pub struct Geometric {
    cutoff: f64,
    factor: f64,
}

impl Geometric {
    /// The first run has `base` failures. A factor of 1 gives runs of one length.
    pub fn new(base: u64, factor: f64) -> Self {
        Self { cutoff: base as f64, factor }
    }
}

impl Default for Geometric {
    fn default() -> Self {
        Self::new(100, 1.5)
    }
}

impl RestartPolicy for Geometric {
    fn should_restart(&mut self, setback: &Setback) -> bool {
        let is_due = setback.failures as f64 >= self.cutoff;
        self.cutoff *= if is_due { self.factor } else { 1.0 };
        is_due
    }
}

/// Restarts when recent clauses are worse than the long-run average (Audemard and Simon, 2012).
#[derive(Clone, Copy, Debug, Default)]
pub struct QualityDriven {
    recent: f64,
    usual: f64,
    seen: f64,
}

impl RestartPolicy for QualityDriven {
    fn should_restart(&mut self, setback: &Setback) -> bool {
        self.seen += 1.0;
        self.recent += (f64::from(setback.glue) - self.recent) / self.seen.min(32.0);
        self.usual += (f64::from(setback.glue) - self.usual) / self.seen.min(4096.0);
        setback.failures >= 25 && self.recent > 1.1 * self.usual
    }
}
