//! All-different at bounds strength (Puget, 1998; Lopez-Ortiz, Quimper, Tromp and van Beek, 2003).
//!
//! Take the variables by increasing maximum, and give each the least free value from its minimum on. When that fills
//! a run of values up to the variable's maximum, the run is a Hall interval: every later variable must avoid it.

use csp_core::{
    Builder, Conflict, Context, Event, IntVar, Priority, Propagator, Status, Subscriptions, Why, because,
};

pub(super) fn post(vars: &[IntVar], to: &mut Builder) {
    let order: Vec<usize> = (0..vars.len()).collect();
    let bounds = vec![(0, 0); vars.len()];
    let (buckets, halls, bucket_of) = (Vec::new(), Vec::new(), vec![0; vars.len()]);
    to.add(HallIntervals {
        vars: vars.to_vec(),
        by_min: order.clone(),
        by_max: order,
        bounds,
        buckets,
        bucket_of,
        halls,
    });
}

/// The values from one variable's minimum up to the next larger minimum.
#[derive(Clone, Copy)]
struct Bucket {
    free: i64,
    /// Where the run of taken values that ends at `free` starts.
    run_start: i64,
    /// Itself while it has a free value; else a later bucket.
    next: usize,
}

struct HallIntervals {
    vars: Vec<IntVar>,
    /// Kept between runs, since they change little.
    by_min: Vec<usize>,
    by_max: Vec<usize>,
    bounds: Vec<(i64, i64)>,
    buckets: Vec<Bucket>,
    bucket_of: Vec<usize>,
    halls: Vec<(i64, i64)>,
}

fn first_with_room(buckets: &mut [Bucket], mut at: usize) -> usize {
    while buckets[at].next != at {
        buckets[at].next = buckets[buckets[at].next].next;
        at = buckets[at].next;
    }
    at
}

/// The variables that lie within `low..=high`.
fn explain_interval(why: &mut Why, vars: impl Iterator<Item = IntVar>, low: i64, high: i64) {
    for x in vars {
        if why.min(x) >= low && why.max(x) <= high {
            why.extend([x.at_least(low), x.at_most(high)]);
        }
    }
}

impl HallIntervals {
    /// Raises the minima of the variables, or if `MIRRORED` of their negations.
    fn sweep<const MIRRORED: bool>(&mut self, cx: &mut impl Context) -> Result<(), Conflict> {
        let Self { vars, by_min, by_max, bounds, buckets, bucket_of, halls } = self;
        let view = |at: usize| if MIRRORED { -vars[at] } else { vars[at] };
        let bounds = |at: usize| if MIRRORED { (-bounds[at].1, -bounds[at].0) } else { bounds[at] };
        let nth = |up: &[usize], down: &[usize], rank: usize| {
            if MIRRORED { down[down.len() - 1 - rank] } else { up[rank] }
        };
        buckets.clear();
        halls.clear();
        for at in (0..vars.len()).map(|rank| nth(by_min, by_max, rank)) {
            if buckets.last().is_none_or(|last| last.free < bounds(at).0) {
                buckets.push(Bucket { free: bounds(at).0, run_start: bounds(at).0, next: buckets.len() });
            }
            bucket_of[at] = buckets.len() - 1;
        }
        for at in (0..vars.len()).map(|rank| nth(by_max, by_min, rank)) {
            let (x, (min, max)) = (view(at), bounds(at));
            let mut bucket = first_with_room(buckets, bucket_of[at]);
            let Bucket { free, run_start, .. } = buckets[bucket];
            if free > max {
                return Err(
                    cx.fail(because(|why| explain_interval(why, (0..vars.len()).map(view), run_start, max)))
                );
            }
            if let Some(&(low, high)) =
                halls.get(halls.partition_point(|hall| hall.1 < min)).filter(|hall| hall.0 <= min)
            {
                let reason = because(|why| {
                    explain_interval(why, (0..vars.len()).filter(|&other| other != at).map(view), low, high);
                    why.push(x.at_least(low));
                });
                cx.set_min(x, high + 1, reason)?;
            }
            buckets[bucket].free += 1;
            // The next run starts where its first bucket does, since no run has yet reached it from here.
            if bucket + 1 < buckets.len() {
                let later = first_with_room(buckets, bucket + 1);
                if buckets[later].run_start == free + 1 {
                    (buckets[bucket].next, buckets[later].run_start) = (later, run_start);
                    bucket = later;
                }
            }
            if buckets[bucket].free > max {
                halls.truncate(halls.partition_point(|hall| hall.0 < run_start));
                halls.push((run_start, max));
            }
        }
        Ok(())
    }
}

impl Propagator for HallIntervals {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.vars, Event::Bounds);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        cx.charge(30 * self.vars.len());
        self.bounds.iter_mut().zip(&self.vars).for_each(|(bounds, &x)| *bounds = (cx.min(x), cx.max(x)));
        self.by_min.sort_by_key(|&at| self.bounds[at].0);
        self.by_max.sort_by_key(|&at| self.bounds[at].1);
        self.sweep::<false>(cx)?;
        self.sweep::<true>(cx)?;
        Ok(Status::Again)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }
}
