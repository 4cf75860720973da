//! The greatest of several values. The least, and an absolute value, are the same thing through negated variables.

use std::sync::Arc;

use csp_core::{
    Atom, Builder, Conflict, Constraint, Context, Event, Form, IntVar, Lazy, ModelError, Priority,
    Propagator, Relaxation, Rewrite, Status, Subscriptions, Why,
};
use smallvec::SmallVec;

use crate::{Vars, require};

/// `result` is the greatest of `vars`, of which there is at least one.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let dice = model.int_vars(2, 1..=6);
/// model.post(maximum(&dice, 3));
/// assert_eq!(Solver::new(&model).count()?.count, 5);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn maximum<X: Vars, R: Into<IntVar>>(vars: X, result: R) -> impl Constraint + use<X, R> {
    Extremum { vars: vars.into_vars().into(), result: result.into() }
}

/// `result` is the least of `vars`, of which there is at least one.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let dice = model.int_vars(2, 1..=6);
/// model.post(minimum(&dice, 3));
/// assert_eq!(Solver::new(&model).count()?.count, 7);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn minimum<X: Vars, R: Into<IntVar>>(vars: X, result: R) -> impl Constraint + use<X, R> {
    Extremum { vars: vars.into_iter().map(|x| -x.into()).collect(), result: -result.into() }
}

/// `result` is the absolute value of `x`.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let x = model.int_var(-9..=9);
/// model.post(abs(x - 1, 4));
/// assert_eq!(Solver::new(&model).count()?.count, 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn abs<X: Into<IntVar>, R: Into<IntVar>>(x: X, result: R) -> impl Constraint + use<X, R> {
    let x = x.into();
    Extremum { vars: [x, -x].into(), result: result.into() }
}

#[derive(Clone)]
struct Extremum {
    vars: SmallVec<[IntVar; 2]>,
    result: IntVar,
}

impl Constraint for Extremum {
    fn scope(&self) -> Vec<IntVar> {
        [&[self.result], &self.vars[..]].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        values[1..].iter().max() == Some(&values[0])
    }

    fn validate(&self) -> Result<(), ModelError> {
        require(!self.vars.is_empty(), "an empty list has no minimum or maximum")
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        self.vars.iter().for_each(|&x| to.less_equal(x, self.result));
        if matches!(self.vars[..], [x, y] if x == -y) {
            to.clause([self.result.at_least(0)]);
        }
        let mut reached = self.clone();
        reached.vars.dedup();
        to.add(reached);
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Maximum { vars: &self.vars, result: self.result }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { vars: by.vars(&self.vars).into(), result: by.var(self.result) }))
    }
}

/// A lazy reason's data is the position of the only variable that can reach the result, or this.
const NONE_REACHES: u64 = u64::MAX;

/// The kernel's edges keep the result above each variable. This is the other half: some variable reaches it.
impl Propagator for Extremum {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.vars, Event::Max);
        to.watch(self.result, Event::Min);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut highest, mut second, mut at) = (i64::MIN, i64::MIN, 0);
        for (position, max) in self.vars.iter().map(|&x| cx.max(x)).enumerate() {
            at = if max > highest { position } else { at };
            (highest, second) = (highest.max(max), second.max(highest.min(max)));
        }
        cx.set_max(self.result, highest, Lazy(NONE_REACHES))?;
        if second < cx.min(self.result) {
            cx.set_min(self.vars[at], cx.min(self.result), Lazy(at as u64))?;
        }
        Ok(if cx.max(self.result) <= cx.min(self.vars[at]) { Status::Entailed } else { Status::Fixpoint })
    }

    fn priority(&self) -> Priority {
        if self.vars.len() <= 2 { Priority::Constant } else { Priority::Linear }
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        let others = self.vars.iter().zip(0..).filter(|&(_, at)| at != data).map(|(&x, _)| x);
        let Some(&only) = self.vars.get(data as usize) else {
            return why.extend(others.map(|x| x.at_most(atom.value_for(self.result))));
        };
        let level = others.clone().map(|x| why.max(x) + 1).fold(atom.value_for(only), i64::max);
        why.extend(others.map(|x| x.at_most(level - 1)).chain([self.result.at_least(level)]));
    }

    fn relax(&self, to: &mut Relaxation) {
        to.one_of(self.vars.iter().map(|&x| ([(1, self.result), (-1, x)], 0)));
    }
}
