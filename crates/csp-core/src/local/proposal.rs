//! Suggests a move that brings a cell nearer to a value. It asks one of the cell's operands for the value that would do
//! that, and so on down to a free cell (Niemetz, Preiner and Biere, 2016).

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use smallvec::{SmallVec, smallvec};

use super::network::{Addend, Function, Network};
use super::tours::Tour;
use crate::variable::Test;
use crate::{Atom, IntVar};

/// Free cells, each with a new value.
pub(super) type Move = SmallVec<[(usize, i64); 3]>;

/// A cell, and the value that it is asked for.
type Wish = (usize, i64);

/// An element's index is chosen among this many positions.
const POSITIONS_SAMPLED: usize = 4;
/// A look-up that is asked to fall may also rise to one of its best few entries.
const FAVORITES: usize = 6;

pub(super) struct Proposer<'a> {
    pub(super) network: &'a Network,
    pub(super) tours: &'a [Tour],
    pub(super) random: &'a mut Pcg64Mcg,
    pub(super) work: u64,
}

fn wish(x: IntVar, value: i64) -> Wish {
    (x.index(), x.side.orient(value.saturating_sub(x.offset)))
}

impl Proposer<'_> {
    pub(super) fn propose(&mut self, (mut at, mut wanted): Wish) -> Option<Move> {
        loop {
            self.work += 20;
            let cell = &self.network.cells[at];
            wanted = wanted.clamp(cell.low, cell.high);
            (at, wanted) = match &self.network.functions[at] {
                _ if wanted == cell.value => return None,
                Function::Free(values) => {
                    let above = values.range_from(wanted).map(|range| wanted.max(*range.start()));
                    let below = || values.ranges().rev().map(|range| *range.end()).find(|&end| end < wanted);
                    let value =
                        above.filter(|&value| value == wanted || wanted > cell.value).or_else(below)?;
                    return Some(smallvec![(at, value)]);
                }
                &Function::Successor { tour, node } => {
                    return self.tours[tour].join(node, wanted as usize, self.random);
                }
                function => self.pass_down(function, at, wanted)?,
            };
        }
    }

    fn pass_down(&mut self, function: &Function, at: usize, wanted: i64) -> Option<Wish> {
        let (network, now) = (self.network, self.network.cells[at].value);
        match function {
            Function::Sum(terms) => {
                self.find(terms, |this, &(by, addend)| this.shift(by, addend, wanted - now))
            }
            &Function::Tally { census } => {
                let census = &network.censuses[census];
                if wanted > now {
                    return self.find(&census.members, |this, x| {
                        this.make_true(x.equals(census.least + (at - census.first) as i64))
                    });
                }
                let x = self.find(&census.members, |_, &x| {
                    (census.cell(network.value(x)) == at && x.index() != 0).then_some(x)
                })?;
                let (low, high) = network.bounds(x);
                let start = self.random.random_range(low..=high);
                let unused = (start..=high)
                    .chain(low..start)
                    .inspect(|_| self.work += 2)
                    .find(|&value| network.cells[census.cell(value)].value == 0);
                Some(wish(x, unused.filter(|_| self.random.random_bool(0.7)).unwrap_or(start)))
            }
            Function::Maximum(operands) => self.find(operands, |_, &x| {
                let can_help = if wanted < now { network.value(x) == now } else { network.bounds(x).1 > now };
                can_help.then(|| wish(x, wanted))
            }),
            Function::Lookup { index, entries, ranked } => {
                let rank = |value: i64| ranked.partition_point(|&at| entries[at as usize] < value);
                let exact =
                    ranked.get(rank(wanted)..rank(wanted + 1)).and_then(|equal| equal.choose(self.random));
                let better = if wanted < now { rank(now) } else { ranked.len() - rank(now + 1) };
                let drawn = (self.random.random::<f64>().powi(2)
                    * better.max(FAVORITES).min(ranked.len()) as f64) as usize;
                let any =
                    ranked.get(if wanted < now { drawn } else { ranked.len().checked_sub(drawn + 1)? });
                Some(wish(*index, (*exact.filter(|_| self.random.random_bool(0.3)).or(any)?).into()))
            }
            Function::Element { index, array } => {
                let ((low, high), chosen) = (network.bounds(*index), array[network.value(*index) as usize]);
                if chosen.index() != 0 && (low == high || self.random.random()) {
                    return Some(wish(chosen, wanted));
                }
                let positions = (0..POSITIONS_SAMPLED).map(|_| self.random.random_range(low..=high));
                Some(wish(
                    *index,
                    positions.min_by_key(|&at| network.value(array[at as usize]).abs_diff(wanted))?,
                ))
            }
            &Function::Product([x, y]) => {
                let (x, y) = if self.random.random() { (x, y) } else { (y, x) };
                wanted.checked_div(network.value(y)).map(|value| wish(x, value)).or_else(|| self.any_other(y))
            }
            &Function::Quotient([x, y]) if y.index() == 0 => Some(wish(x, wanted.saturating_mul(y.offset))),
            &Function::Remainder([x, y]) if y.index() == 0 => {
                let turn = if self.random.random() { 0 } else { (now - wanted).signum() * y.offset.abs() };
                Some(wish(x, network.value(x) + wanted - now + turn))
            }
            &Function::Guarded { condition, test } => {
                let atom = if self.random.random() { !condition } else { test };
                self.make_true(atom)
            }
            Function::Outside(x, values) if wanted == 0 => {
                let (low, high) = network.bounds(*x);
                let start = if self.random.random() {
                    network.value(*x)
                } else {
                    self.random.random_range(low..=high)
                };
                let next = values.range_from(start).map(|range| start.max(*range.start()));
                Some(wish(*x, next.or(values.bounds().map(|ends| ends.1))?))
            }
            Function::Outside(x, _) => self.any_other(*x),
            Function::Quotient(operands) | Function::Remainder(operands) => {
                self.find(operands, |this, &x| this.any_other(x))
            }
            Function::Keyed(_, scope) | Function::Distance(_, scope) => {
                self.find(scope, |this, &x| this.any_other(x))
            }
            Function::Free(_) | Function::Successor { .. } => None,
        }
    }

    /// The first that `attempt` gives, going round `items` from a random place.
    fn find<T, R>(&mut self, items: &[T], mut attempt: impl FnMut(&mut Self, &T) -> Option<R>) -> Option<R> {
        let (before, after) = items.split_at(self.random.random_range(0..items.len().max(1) as u32) as usize);
        after.iter().chain(before).find_map(|item| {
            self.work += 4;
            attempt(self, item)
        })
    }

    /// Asks one term to change its sum by `need`, or half of the time by less, unless it can't go that way.
    fn shift(&mut self, by: i64, addend: Addend, need: i64) -> Option<Wish> {
        let is_up = (need > 0) == (by > 0);
        match addend {
            _ if by == 0 => None,
            Addend::Truth(atom) => self.make_true(if is_up { atom } else { !atom }),
            Addend::Value(x) => {
                let x = if is_up { x } else { -x };
                let (value, high) = (self.network.value(x), self.network.bounds(x).1);
                if value == high {
                    return None;
                }
                let whole = (need.unsigned_abs().div_ceil(by.unsigned_abs()) as i64).clamp(1, high - value);
                let is_whole = whole == 1 || self.random.random();
                Some(wish(x, value + if is_whole { whole } else { self.at_any_scale(whole) }))
            }
        }
    }

    /// A number from 1 to `most`, with each number of digits as likely as any other.
    fn at_any_scale(&mut self, most: i64) -> i64 {
        let limit = most >> self.random.random_range(0..=most.ilog2());
        self.random.random_range(1..=limit)
    }

    fn make_true(&mut self, atom: Atom) -> Option<Wish> {
        let (x, value) = (atom.var(), atom.value());
        let (low, high) = self.network.bounds(x);
        match atom.test {
            _ if self.network.holds(atom) => None,
            Test::NotEqual => self.any_other(x),
            _ => (low..=high).contains(&value).then_some((x.index(), value)),
        }
    }

    fn any_other(&mut self, x: IntVar) -> Option<Wish> {
        let ((low, high), now) = (self.network.bounds(x), self.network.value(x));
        let drawn = (low < high).then(|| self.random.random_range(low..high))?;
        Some(wish(x, drawn + i64::from(drawn >= now)))
    }
}
