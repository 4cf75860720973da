//! A constraint of your own, with a propagator, which rules can then call:
//! `cargo run --example own_propagator -- queens 8 --count --set 'problem.constraints=["apart(queens[0], queens[1], 4)"]'`.

use csp_cli::Registry;
use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, MAX_VALUE, ModelError, Propagator, Status,
    Subscriptions,
};

/// Two variables differ by `gap` or more.
#[derive(Clone, Copy)]
struct Apart {
    pair: [IntVar; 2],
    gap: i64,
}

impl Constraint for Apart {
    fn scope(&self) -> Vec<IntVar> {
        self.pair.to_vec()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        (values[0] - values[1]).abs() >= self.gap
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(*self);
        Ok(())
    }
}

impl Propagator for Apart {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.pair, Event::Bounds);
    }

    /// Where there is no room for `y` below `x`, it must be above. The reason lets the engine learn from failures.
    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let [a, b] = self.pair;
        for (x, y) in [(a, b), (b, a), (-a, -b), (-b, -a)] {
            let (low, high) = (cx.min(x), cx.max(x));
            if cx.min(y) > high - self.gap {
                let reason = [x.at_least(low), x.at_most(high), y.at_least(high - self.gap + 1)];
                cx.set_min(y, low + self.gap, reason)?;
            }
        }
        Ok(Status::Again)
    }
}

fn main() -> std::process::ExitCode {
    let mut registry = Registry::standard();
    registry.constraints.add("apart(x, y, gap)", "x and y differ by gap or more", |args| {
        Ok(Apart { pair: [args.var(0)?, args.var(1)?], gap: args.constant(2)?.clamp(0, MAX_VALUE) })
    });
    csp_cli::main(&registry)
}
