//! A large `global_cardinality`, in memory that is linear in its size.
//!
//! It counts the fixed variables, so a value that has reached its most leaves the others. It looks for the variables
//! that could still take a value only while that value is short of its least.

use csp_core::{
    Atom, Builder, Cell, CellArray, Conflict, Context, Event, IntVar, Lazy, Priority, Propagator, Status,
    Subscriptions, Why,
};

use crate::LONG_RUN;

/// Each of `counts` is a value, and how often it occurs.
pub(super) fn post(vars: &[IntVar], mut counts: Vec<(i64, IntVar)>, to: &mut Builder) {
    counts.sort_by_key(|count| count.0);
    let (hits, is_full) = (to.cells(vec![0; counts.len()]), to.cells(vec![0; counts.len()]));
    let open = to.cell(vars.len() as i64);
    to.add(Occurrences { vars: vars.to_vec(), open, counts, hits, is_full });
}

struct Occurrences {
    /// A sparse set: the first `open` have not been counted.
    vars: Vec<IntVar>,
    open: Cell,
    /// By value.
    counts: Vec<(i64, IntVar)>,
    hits: CellArray,
    /// Whether the value has been taken from the open variables.
    is_full: CellArray,
}

/// A lazy reason's data is the position in `counts`, with two flags: it rests on the variables that lack the value,
/// rather than those that have it; and on the count too.
const MISSES: u64 = 1 << 32;
const FORCED: u64 = 1 << 33;

impl Occurrences {
    /// Counts the variables that have become fixed, and returns how many are left.
    fn count_fixed(&mut self, cx: &mut impl Context) -> usize {
        let mut open = cx.get(self.open) as usize;
        for place in (0..open).rev() {
            let Some(value) = cx.value(self.vars[place]) else { continue };
            open -= 1;
            self.vars.swap(place, open);
            let first = self.counts.partition_point(|count| count.0 < value);
            for at in (first..self.counts.len()).take_while(|&at| self.counts[at].0 == value) {
                cx.set(self.hits.at(at), cx.get(self.hits.at(at)) + 1);
            }
        }
        cx.set(self.open, open as i64);
        open
    }

    /// Prunes for one value, and returns the steps that it took.
    fn prune(&self, cx: &mut impl Context, at: usize, open: &[IntVar]) -> Result<usize, Conflict> {
        let ((value, total), hits, data) = (self.counts[at], cx.get(self.hits.at(at)), at as u64);
        cx.set_min(total, hits, Lazy(data))?;
        if cx.max(total) == hits {
            if cx.get(self.is_full.at(at)) == 1 {
                return Ok(1);
            }
            cx.set(self.is_full.at(at), 1);
            for &x in open {
                // One that has just become fixed is counted by the next run.
                if !cx.is_fixed(x) {
                    cx.remove(x, value, Lazy(data | FORCED))?;
                }
            }
            return Ok(open.len());
        }
        let short = (cx.min(total) - hits) as usize;
        if short == 0 && !open.is_empty() {
            return Ok(1);
        }
        let (mut takers, mut steps) = (0, 0);
        while takers <= short && steps < open.len() {
            takers += usize::from(cx.contains(open[steps], value));
            steps += 1;
        }
        if takers <= short {
            cx.set_max(total, hits + takers as i64, Lazy(data | MISSES))?;
            for &x in open {
                if cx.contains(x, value) {
                    cx.fix(x, value, Lazy(data | MISSES | FORCED))?;
                }
            }
        }
        Ok(steps)
    }
}

impl Propagator for Occurrences {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.vars, Event::Domain);
        self.counts.iter().for_each(|count| to.watch(count.1, Event::Bounds));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let open = self.count_fixed(cx);
        for at in 0..self.counts.len() {
            let steps = self.prune(cx, at, &self.vars[..open])?;
            cx.charge(4 * steps);
            if steps > LONG_RUN && cx.should_stop() {
                break;
            }
        }
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }

    fn explain(&mut self, inferred: Atom, data: u64, why: &mut Why) {
        let (value, total) = self.counts[data as u32 as usize];
        // Counting the misses is the same constraint, mirrored.
        let counts_misses = data & MISSES != 0;
        let total = if counts_misses { self.vars.len() as i64 - total } else { total };
        let needed = if data & FORCED == 0 { inferred.value_for(total) } else { why.max(total) };
        let counted =
            self.vars.iter().map(|x| if counts_misses { x.differs(value) } else { x.equals(value) });
        let counted: Vec<Atom> = counted.filter(|&atom| why.holds(atom)).take(needed as usize).collect();
        why.extend(counted.into_iter().chain((data & FORCED != 0).then(|| total.at_most(needed))));
    }
}

#[cfg(test)]
mod tests {
    use csp_core::{Constraint, Form, ModelError};
    use csp_testkit::Check;

    use super::*;
    use crate::global_cardinality;

    /// A cardinality constraint that is posted as a large one would be.
    struct AsIfLarge<C>(C);

    impl<C: Constraint> Constraint for AsIfLarge<C> {
        fn scope(&self) -> Vec<IntVar> {
            self.0.scope()
        }

        fn is_satisfied(&self, values: &[i64]) -> bool {
            self.0.is_satisfied(values)
        }

        fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
            let Form::Cardinality { vars, cover, counts } = self.0.form() else { unreachable!() };
            post(vars, cover.iter().copied().zip(counts.iter().copied()).collect(), to);
            Ok(())
        }
    }

    #[test]
    fn it_keeps_to_the_definition() {
        for cover in [[0, 1, 2], [2, 1, 1]] {
            let check = Check::over(vec![0..=2; 7]).rounds(400);
            check.run(|x| AsIfLarge(global_cardinality(x[3..].to_vec(), cover, x[..3].to_vec()))).unwrap();
        }
    }
}
