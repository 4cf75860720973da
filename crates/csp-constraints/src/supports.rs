//! What propagators of domain strength share: marking supported values, and reasoning about two domains at once.

use csp_core::{Atom, Conflict, Context, Domains, IntVar, Reason, Why, because};

/// Over a wider span than this, domain strength falls back on bounds.
pub(crate) const WIDEST_SPAN: i64 = 1 << 14;

pub(crate) fn is_narrow(domains: &Domains, x: IntVar) -> bool {
    domains.max(x) - domains.min(x) < WIDEST_SPAN
}

/// The values of one narrow variable that have been found a support.
#[derive(Debug, Default)]
pub(crate) struct Supports {
    from: i64,
    words: Vec<u64>,
}

impl Supports {
    #[inline]
    pub(crate) fn reset(&mut self, domains: &Domains, x: IntVar) {
        self.from = domains.min(x);
        self.words.clear();
        self.words.resize((domains.max(x) - self.from) as usize / 64 + 1, 0);
    }

    /// Marks a value that is within the bounds given to `reset`.
    #[inline]
    pub(crate) fn add(&mut self, value: i64) {
        let at = (value - self.from) as usize;
        self.words[at / 64] |= 1 << (at % 64);
    }

    /// Marks the values that `x`, the variable given to `reset`, shares with `other`. Returns whether there are any.
    #[inline]
    pub(crate) fn add_common(&mut self, domains: &Domains, x: IntVar, other: IntVar) -> bool {
        let (mut from, mut any) = (self.from, 0);
        for word in &mut self.words {
            let common = domains.bits(x, from) & domains.bits(other, from);
            *word |= common;
            (any, from) = (any | common, from + 64);
        }
        any != 0
    }

    /// The least and the greatest marked value.
    #[inline]
    pub(crate) fn bounds(&self) -> Option<(i64, i64)> {
        let (first, last) =
            (self.words.iter().position(|&word| word != 0)?, self.words.iter().rposition(|&word| word != 0)?);
        let value = |word: usize, bit: u32| self.from + 64 * word as i64 + i64::from(bit);
        Some((value(first, self.words[first].trailing_zeros()), value(last, self.words[last].ilog2())))
    }

    /// Removes the values that are not marked.
    #[inline]
    pub(crate) fn prune<R: Reason>(
        &self,
        cx: &mut impl Context,
        x: IntVar,
        mut reason: impl FnMut(i64) -> R,
    ) -> Result<(), Conflict> {
        self.words
            .iter()
            .zip(0..)
            .try_for_each(|(word, at)| cx.remove_bits(x, self.from + 64 * at, !word, &mut reason))
    }
}

/// Gives `x` and `y` the same bounds, and if `by_value` the same values, because `condition` holds.
#[inline]
pub(crate) fn equate(
    cx: &mut impl Context,
    x: IntVar,
    y: IntVar,
    condition: Atom,
    by_value: bool,
) -> Result<(), Conflict> {
    for (x, y) in [(x, y), (y, x)] {
        if let Some(value) = cx.value(x) {
            return cx.fix(y, value, [condition, x.equals(value)]);
        }
    }
    for (x, y) in [(x, y), (y, x), (-x, -y), (-y, -x)] {
        cx.set_min(y, cx.min(x), because(|why| why.extend([condition, x.at_least(why.min(x))])))?;
    }
    if by_value && is_narrow(cx, x) {
        for from in (cx.min(x)..=cx.max(x)).step_by(64) {
            for (x, y) in [(x, y), (y, x)] {
                cx.remove_bits(y, from, !cx.bits(x, from), |value| [condition, x.differs(value)])?;
            }
        }
    }
    Ok(())
}

/// The reason that `x` could not take `value`: the weakest bound that excludes it, or else its hole.
#[inline]
pub(crate) fn excluded(why: &Why, x: IntVar, value: i64) -> Atom {
    if value < why.min(x) {
        x.at_least(value + 1)
    } else if value > why.max(x) {
        x.at_most(value - 1)
    } else {
        x.differs(value)
    }
}

/// The reason that `x` and `y` had no value in common.
pub(crate) fn explain_disjoint(why: &mut Why, x: IntVar, y: IntVar) {
    for (x, y) in [(x, y), (y, x)] {
        if why.max(x) < why.min(y) {
            // Of the values between the two, cut where one side needs no atom, if there is such a place.
            let cut = why.root_min(y).max(why.max(x) + 1);
            return why.extend([x.at_most(cut - 1), y.at_least(cut)]);
        } else if why.min(x) == why.max(x) && why.min(y) <= why.min(x) && why.min(x) <= why.max(y) {
            return why.extend([x.equals(why.min(x)), y.differs(why.min(x))]);
        }
    }
    let (low, high) = (why.min(x).max(why.min(y)), why.max(x).min(why.max(y)));
    why.push(if why.min(x) == low { x } else { y }.at_least(low));
    why.push(if why.max(x) == high { x } else { y }.at_most(high));
    for value in low..=high {
        why.push(if why.holds(x.differs(value)) { x } else { y }.differs(value));
    }
}
