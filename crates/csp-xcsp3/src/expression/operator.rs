//! The operators, and their values on numbers.

use csp_expr::Relation;

use crate::fault::{Result, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Neg,
    Abs,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Sqr,
    Pow,
    Min,
    Max,
    Dist,
    Compare(Relation),
    In,
    NotIn,
    Not,
    And,
    Or,
    Xor,
    Iff,
    Imp,
    If,
}

const MANY: usize = usize::MAX;

/// Each one's name, and its fewest and most operands.
const OPERATORS: [(&str, Operator, usize, usize); 27] = {
    use Operator::*;
    [
        ("neg", Neg, 1, 1),
        ("abs", Abs, 1, 1),
        ("add", Add, 1, MANY),
        ("sub", Sub, 2, 2),
        ("mul", Mul, 1, MANY),
        ("div", Div, 2, 2),
        ("mod", Mod, 2, 2),
        ("sqr", Sqr, 1, 1),
        ("pow", Pow, 2, 2),
        ("min", Min, 1, MANY),
        ("max", Max, 1, MANY),
        ("dist", Dist, 2, 2),
        ("lt", Compare(Relation::Less), 2, MANY),
        ("le", Compare(Relation::AtMost), 2, MANY),
        ("ge", Compare(Relation::AtLeast), 2, MANY),
        ("gt", Compare(Relation::Greater), 2, MANY),
        ("ne", Compare(Relation::NotEqual), 2, MANY),
        ("eq", Compare(Relation::Equal), 2, MANY),
        ("in", In, 2, 2),
        ("notin", NotIn, 2, 2),
        ("not", Not, 1, 1),
        ("and", And, 1, MANY),
        ("or", Or, 1, MANY),
        ("xor", Xor, 1, MANY),
        ("iff", Iff, 2, MANY),
        ("imp", Imp, 2, 2),
        ("if", If, 3, 3),
    ]
};

impl Operator {
    pub(crate) fn named(name: &str) -> Option<Self> {
        OPERATORS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub(crate) fn check(self, operands: usize) -> Result<()> {
        match OPERATORS.iter().find(|entry| entry.1 == self) {
            Some(&(name, _, fewest, most)) if !(fewest..=most).contains(&operands) => {
                let more = if most == MANY { " or more" } else { "" };
                refuse(format!("{name} takes {fewest}{more} operands, not {operands}"))
            }
            _ => Ok(()),
        }
    }

    /// Whether its value is a truth value.
    pub(super) fn is_test(self) -> bool {
        matches!(self, Self::Compare(_) | Self::In | Self::NotIn) || self.is_connective()
    }

    /// Whether its operands are truth values too.
    pub(super) fn is_connective(self) -> bool {
        matches!(self, Self::Not | Self::And | Self::Or | Self::Xor | Self::Iff | Self::Imp)
    }

    /// Its value, where the set of `in` follows the first operand. `None` if that is undefined or overflows.
    pub(super) fn apply(self, values: &[i64]) -> Option<i64> {
        let is_truth = |value: &i64| matches!(value, 0 | 1);
        if self.is_connective() && !values.iter().all(is_truth) {
            return None;
        }
        let mut all = values.iter().copied();
        match (self, values) {
            (Self::Neg, [a]) => a.checked_neg(),
            (Self::Abs, [a]) => a.checked_abs(),
            (Self::Add, _) => all.try_fold(0, i64::checked_add),
            (Self::Sub, &[a, b]) => a.checked_sub(b),
            (Self::Mul, _) => all.try_fold(1, i64::checked_mul),
            (Self::Div, &[a, b]) => a.checked_div(b),
            (Self::Mod, &[a, b]) => a.checked_rem(b),
            (Self::Sqr, &[a]) => a.checked_mul(a),
            (Self::Pow, &[a, b]) => a.checked_pow(b.try_into().ok()?),
            (Self::Min | Self::And, _) => all.min(),
            (Self::Max | Self::Or, _) => all.max(),
            (Self::Dist, &[a, b]) => a.checked_sub(b)?.checked_abs(),
            (Self::Compare(Relation::NotEqual), _) => {
                Some((0..values.len()).all(|at| !values[..at].contains(&values[at])).into())
            }
            (Self::Compare(relation), _) => Some(values.is_sorted_by(|&a, &b| relation.holds(a, b)).into()),
            (Self::In | Self::NotIn, [a, set @ ..]) => Some((set.contains(a) == (self == Self::In)).into()),
            (Self::Not, [a]) => Some(1 - a),
            (Self::Xor, _) => Some(all.sum::<i64>() % 2),
            (Self::Iff, _) => Some(values.is_sorted_by(|a, b| a == b).into()),
            (Self::Imp, [a, b]) => Some((a <= b).into()),
            (Self::If, &[test, a, b]) if is_truth(&test) => Some(if test == 1 { a } else { b }),
            _ => None,
        }
    }
}
