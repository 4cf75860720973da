//! What a constraint says, as data. Presolve and workers reason about a model through this.

use crate::{Atom, Constraint, IntVar, ValueSet};

/// How a [`Form::Linear`] compares its sum with its constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
}

/// The kind of a constraint, with its arguments. It must allow exactly what the constraint's definition allows.
///
/// Indices and nodes count from 0. Whoever reads a form treats one that it does not know as [`Opaque`](Self::Opaque).
///
/// ```
/// use csp_core::{Form, Model, NotEqual};
///
/// let mut model = Model::new();
/// let (x, y) = (model.int_var(1..=3), model.int_var(1..=3));
/// let id = model.post(NotEqual::new(x, y + 1));
/// assert!(matches!(model.constraint(id).form(), Form::AllDifferent(vars) if vars == [x, y + 1]));
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line names its fields")]
pub enum Form<'a> {
    /// Known only by its definition.
    Opaque,
    /// At least one of the atoms holds.
    Clause(&'a [Atom]),
    /// At most one of the atoms holds.
    AtMostOne(&'a [Atom]),
    /// An odd number of the atoms hold.
    Parity(&'a [Atom]),
    /// `x` is one of `values`.
    Member { x: IntVar, values: &'a ValueSet },
    /// The sum of `coefficient * variable` over `terms` compares so with `constant`. Each variable is plain, and
    /// occurs once.
    Linear { terms: &'a [(i128, IntVar)], comparison: Comparison, constant: i128 },
    /// `x * y == result`
    Product { x: IntVar, y: IntVar, result: IntVar },
    /// `dividend / divisor == result`, rounded toward zero.
    Quotient { dividend: IntVar, divisor: IntVar, result: IntVar },
    /// `dividend % divisor == result`
    Remainder { dividend: IntVar, divisor: IntVar, result: IntVar },
    /// `base` to the power `exponent` is `result`.
    Power { base: IntVar, exponent: IntVar, result: IntVar },
    /// `result` is the greatest of `vars`. A minimum is the maximum of the negations.
    Maximum { vars: &'a [IntVar], result: IntVar },
    /// `array[index] == result`
    Element { array: &'a [IntVar], index: IntVar, result: IntVar },
    /// `vars` equal one of the rows that lie end to end in `cells`. There is at least one variable.
    Table { vars: &'a [IntVar], cells: &'a [i64] },
    /// `vars` spell a way from the state `start` to an `accepting` one, by `transitions` of (from, symbol, to).
    Regular {
        vars: &'a [IntVar],
        start: usize,
        accepting: &'a [usize],
        transitions: &'a [(usize, i64, usize)],
    },
    /// No two are equal.
    AllDifferent(&'a [IntVar]),
    /// Each variable is the successor of its position, on one cycle through all.
    Circuit(&'a [IntVar]),
    /// `forward[i] == j` exactly when `backward[j] == i`.
    Inverse { forward: &'a [IntVar], backward: &'a [IntVar] },
    /// Exactly `total` of `atoms` hold.
    CountTrue { atoms: &'a [Atom], total: IntVar },
    /// Exactly `total` of `vars` equal `value`.
    Count { vars: &'a [IntVar], value: IntVar, total: IntVar },
    /// `cover[i]` occurs `counts[i]` times in `vars`.
    Cardinality { vars: &'a [IntVar], cover: &'a [i64], counts: &'a [IntVar] },
    /// `vars` take exactly `total` different values.
    ValueCount { vars: &'a [IntVar], total: IntVar },
    /// Each of `values` but the first occurs in `vars` only after the one before it has.
    FirstOccurrences { values: &'a [i64], vars: &'a [IntVar] },
    /// Item `i` goes into `bins[i]`, and each of `loads` is the sum of the `sizes` in its bin.
    Packing { loads: &'a [IntVar], bins: &'a [IntVar], sizes: &'a [i64] },
    /// `first` comes before `second` in dictionary order, or equals it unless `is_strict`.
    Lexicographic { first: &'a [IntVar], second: &'a [IntVar], is_strict: bool },
    /// Tasks, each with one of `starts`, `durations` and `demands`, never need more than `capacity` together.
    Cumulative { starts: &'a [IntVar], durations: &'a [IntVar], demands: &'a [IntVar], capacity: IntVar },
    /// Tasks, each with one of `starts` and `durations`, don't overlap. If `is_strict`, nor do those of no duration.
    Disjunctive { starts: &'a [IntVar], durations: &'a [IntVar], is_strict: bool },
    /// `tasks`, a `Cumulative` or a `Disjunctive`, holds among those whose `present` is 1. The others' is 0.
    AmongPresent { present: &'a [IntVar], tasks: &'a dyn Constraint },
    /// Rectangles, each with one of `xs`, `ys`, `widths` and `heights`, don't overlap.
    Rectangles { xs: &'a [IntVar], ys: &'a [IntVar], widths: &'a [IntVar], heights: &'a [IntVar] },
    /// If `condition` holds, so does `constraint`; and if `is_equivalence`, only then.
    Conditional { condition: Atom, is_equivalence: bool, constraint: &'a dyn Constraint },
}

impl Form<'_> {
    /// The one variable that it states as a function of the others, if it has such a form.
    pub(crate) fn result(&self) -> Option<IntVar> {
        match *self {
            Self::Product { result, .. }
            | Self::Quotient { result, .. }
            | Self::Remainder { result, .. }
            | Self::Maximum { result, .. }
            | Self::Element { result, .. }
            | Self::ValueCount { total: result, .. }
            | Self::CountTrue { total: result, .. }
            | Self::Count { total: result, .. } => Some(result),
            _ => None,
        }
    }

    /// Whether it is opaque, or has something opaque under its conditions.
    pub fn hides_anything(&self) -> bool {
        match self {
            Self::Conditional { constraint, .. } => constraint.form().hides_anything(),
            other => matches!(other, Self::Opaque),
        }
    }
}
