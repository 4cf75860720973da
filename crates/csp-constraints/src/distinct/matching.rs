//! All-different at domain strength (Regin, 1994), on rows of bits.
//!
//! Match each variable to a value. The values that a variable can reach, by taking one from its holder who then takes
//! another, form a Hall set unless one of them is free. A variable outside a Hall set loses the set's values.

use csp_core::{
    Builder, Conflict, Context, Domains, Event, IntVar, Priority, Propagator, Status, Subscriptions, Why,
    because,
};

use crate::LONG_RUN;

const NOBODY: usize = usize::MAX;

pub(super) fn post(vars: &[IntVar], to: &mut Builder) {
    to.add(Matching { vars: vars.to_vec(), last_match: vec![i64::MIN; vars.len()], ..Matching::default() });
}

#[derive(Default)]
struct Matching {
    vars: Vec<IntVar>,
    /// Most of the last matching is still good.
    last_match: Vec<i64>,
    /// The open variables that could be in a Hall set, and the other open ones. Fixed ones are the edges' job.
    small: Vec<usize>,
    large: Vec<usize>,
    /// Bit `i` of a row stands for `base + i`; or, where values lie far apart, for `listed[i]`.
    base: i64,
    listed: Vec<i64>,
    width: usize,
    rows: Vec<u64>,
    reach: Vec<u64>,
    matched: Vec<usize>,
    holder: Vec<usize>,
    /// Scratch: a set of values, and the steps of a search for an augmenting path.
    marked: Vec<u64>,
    path: Vec<usize>,
    confined: Vec<usize>,
}

#[inline]
fn has(row: &[u64], bit: usize) -> bool {
    row[bit / 64] >> (bit % 64) & 1 == 1
}

#[inline]
fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(at, word)| csp_core::ones(word).map(move |bit| 64 * at + bit))
}

/// Whether a limit has cut short a run over rows of `width` words.
#[inline(always)]
fn is_cut_short(cx: &mut impl Context, width: usize) -> bool {
    64 * width > LONG_RUN && cx.should_stop()
}

impl Matching {
    #[inline]
    fn value(&self, bit: usize) -> i64 {
        self.listed.get(bit).copied().unwrap_or_else(|| self.base + bit as i64)
    }

    fn bit(&self, value: i64) -> Option<usize> {
        match self.listed.is_empty() {
            true => usize::try_from(value.checked_sub(self.base)?).ok().filter(|&bit| bit < 64 * self.width),
            false => self.listed.binary_search(&value).ok(),
        }
    }

    /// `None`, here and below, means that a limit was reached.
    fn load(&mut self, cx: &mut impl Context) -> Option<()> {
        let domains: &Domains = cx;
        let open = self.vars.iter().filter(|&&x| !domains.is_fixed(x)).count() as u64;
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        self.small.clear();
        self.large.clear();
        for (at, &x) in self.vars.iter().enumerate().filter(|&(_, &x)| !domains.is_fixed(x)) {
            if domains.size(x) < open {
                self.small.push(at);
                (low, high) = (low.min(domains.min(x)), high.max(domains.max(x)));
            } else {
                self.large.push(at);
            }
        }
        self.listed.clear();
        self.rows.clear();
        let small = self.small.iter().map(|&at| self.vars[at]);
        if high.saturating_sub(low) < 64 + 4 * self.vars.len() as i64 {
            (self.base, self.width) = (low, high.saturating_sub(low).max(0) as usize / 64 + 1);
            for x in small {
                self.rows.extend((0..self.width as i64).map(|word| domains.bits(x, low + 64 * word)));
            }
            return Some(());
        }
        self.listed.extend(small.clone().flat_map(|x| domains.values(x)));
        self.listed.sort_unstable();
        self.listed.dedup();
        self.width = self.listed.len().div_ceil(64);
        for x in small {
            if is_cut_short(cx, self.width) {
                return None;
            }
            let word = |values: &[i64]| {
                values.iter().rev().fold(0, |word, &value| word << 1 | u64::from(cx.contains(x, value)))
            };
            self.rows.extend(self.listed.chunks(64).map(word));
        }
        Some(())
    }

    /// Finds `start` a value by depth-first search. If there is none, `marked` is a set with too many takers.
    #[inline(always)]
    fn augment(&mut self, start: usize, width: usize) -> bool {
        self.marked.fill(0);
        self.path.clear();
        self.path.push(start);
        while let Some(&taker) = self.path.last() {
            let unseen = || {
                ones(
                    self.rows[taker * width..][..width]
                        .iter()
                        .zip(&self.marked)
                        .map(|(row, seen)| row & !seen),
                )
            };
            let Some(mut bit) = unseen().find(|&bit| self.holder[bit] == NOBODY).or_else(|| unseen().next())
            else {
                self.path.pop();
                continue;
            };
            self.marked[bit / 64] |= 1 << (bit % 64);
            if self.holder[bit] != NOBODY {
                self.path.push(self.holder[bit]);
                continue;
            }
            for &taker in self.path.iter().rev() {
                self.holder[bit] = taker;
                self.last_match[self.small[taker]] = self.value(bit);
                bit = std::mem::replace(&mut self.matched[taker], bit);
            }
            return true;
        }
        false
    }

    /// The variables that have only values of `set`.
    fn explain_hall_set(&self, why: &mut Why, set: &[u64]) {
        let values = || ones(set.iter().copied()).map(|bit| self.value(bit));
        let (low, high) = (values().next().unwrap_or(0), values().last().unwrap_or(0));
        for (&at, row) in self.small.iter().zip(self.rows.chunks(self.width)) {
            let x = self.vars[at];
            if row.iter().zip(set).any(|(row, set)| row & !set != 0) {
            } else if self.listed.is_empty() {
                why.extend([x.at_least(low), x.at_most(high)]);
                why.extend(
                    (low..high)
                        .filter(|value| !has(set, (value - self.base) as usize))
                        .map(|value| x.differs(value)),
                );
            } else {
                why.push_domain(x);
            }
        }
    }

    /// Leaves in `confined` the variables that can reach no free value, and in `reach` what each can.
    #[inline(always)]
    fn find_hall_sets(&mut self, cx: &mut impl Context, width: usize) -> Option<()> {
        self.marked.fill(0);
        self.matched.iter().for_each(|&bit| self.marked[bit / 64] |= 1 << (bit % 64));
        self.confined.clear();
        self.confined.extend(0..self.small.len());
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, self.confined.len()) != self.confined.len() {
            if is_cut_short(cx, width) {
                return None;
            }
            self.confined.retain(|&taker| {
                let is_confined = self.rows[taker * width..][..width]
                    .iter()
                    .zip(&self.marked)
                    .all(|(row, held)| row & !held == 0);
                self.marked[self.matched[taker] / 64] &=
                    !(u64::from(!is_confined) << (self.matched[taker] % 64));
                is_confined
            });
        }
        self.reach.clone_from(&self.rows);
        for &via in &self.confined {
            if is_cut_short(cx, width) {
                return None;
            }
            for &from in &self.confined {
                let takes = u64::from(has(&self.reach[from * width..], self.matched[via])).wrapping_neg();
                (0..width).for_each(|word| {
                    self.reach[from * width + word] |= takes & self.reach[via * width + word]
                });
            }
        }
        Some(())
    }

    #[inline(always)]
    fn filter(&mut self, cx: &mut impl Context, width: usize) -> Result<Status, Conflict> {
        self.marked.resize(width, 0);
        self.holder.clear();
        self.holder.resize(64 * width, NOBODY);
        self.matched.clear();
        for (taker, &at) in self.small.iter().enumerate() {
            let kept = self
                .bit(self.last_match[at])
                .filter(|&bit| has(&self.rows[taker * width..], bit) && self.holder[bit] == NOBODY);
            kept.into_iter().for_each(|bit| self.holder[bit] = taker);
            self.matched.push(kept.unwrap_or(NOBODY));
        }
        for taker in 0..self.small.len() {
            if is_cut_short(cx, width) {
                return Ok(Status::Again);
            } else if self.matched[taker] == NOBODY && !self.augment(taker, width) {
                return Err(cx.fail(because(|why| self.explain_hall_set(why, &self.marked))));
            }
        }
        if self.find_hall_sets(cx, width).is_none() {
            return Ok(Status::Again);
        }
        cx.charge(width * (20 * self.small.len() + 2 * self.confined.len().pow(2)));
        // What a confined variable reaches is a Hall set, and holds that variable's own value.
        for &holder in &self.confined {
            if is_cut_short(cx, width) {
                return Ok(Status::Again);
            }
            let (bit, set) = (self.matched[holder], &self.reach[holder * width..][..width]);
            let outside = (0..self.small.len())
                .filter(|&taker| has(&self.rows[taker * width..], bit) & !has(set, self.matched[taker]));
            for at in outside.map(|taker| self.small[taker]).chain(self.large.iter().copied()) {
                cx.remove(self.vars[at], self.value(bit), because(|why| self.explain_hall_set(why, set)))?;
            }
        }
        // A variable that has shrunk may now be small enough to count.
        Ok(if self.large.is_empty() { Status::Fixpoint } else { Status::Again })
    }
}

impl Propagator for Matching {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.vars, Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if self.load(cx).is_none() {
            return Ok(Status::Again);
        }
        // One word is by far the commonest width, and gets code of its own.
        match self.width {
            _ if self.small.len() < 2 => Ok(Status::Fixpoint),
            1 => self.filter(cx, 1),
            width => self.filter(cx, width),
        }
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }
}
