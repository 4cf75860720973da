//! Dictionary order on two lists (Frisch, Hnich, Kiziltan, Miguel and Walsh, 2002).

use std::sync::Arc;

use csp_core::{
    Builder, Cell, Conflict, Constraint, Context, Event, Form, IntVar, ModelError, Propagator, Relaxation,
    Rewrite, Status, Subscriptions, Why, because,
};

use crate::Vars;

/// `first` comes strictly before `second` in dictionary order. A proper prefix comes first.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// let digits = model.int_vars(2, 0..=9);
/// model.post(lex_less(&digits, [4, 2]));
/// assert_eq!(Solver::new(&model).count()?.count, 42);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn lex_less<A: Vars, B: Vars>(first: A, second: B) -> impl Constraint + use<A, B> {
    Lex { first: first.into_vars(), second: second.into_vars(), is_strict: true }
}

/// `first` comes before `second` in dictionary order, or equals it.
pub fn lex_less_equal<A: Vars, B: Vars>(first: A, second: B) -> impl Constraint + use<A, B> {
    Lex { first: first.into_vars(), second: second.into_vars(), is_strict: false }
}

struct Lex {
    first: Vec<IntVar>,
    second: Vec<IntVar>,
    is_strict: bool,
}

impl Constraint for Lex {
    fn scope(&self) -> Vec<IntVar> {
        [&self.first[..], &self.second].concat()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let (first, second) = values.split_at(self.first.len());
        first < second || !self.is_strict && first == second
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let pairs =
            self.first.iter().copied().zip(self.second.iter().copied()).filter(|(x, y)| x != y).collect();
        let must_differ = self.first.len() + usize::from(self.is_strict) > self.second.len();
        let tied = to.cell(0);
        to.add(Order { pairs, must_differ, tied });
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        Form::Lexicographic { first: &self.first, second: &self.second, is_strict: self.is_strict }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(Self { first: by.vars(&self.first), second: by.vars(&self.second), ..*self }))
    }
}

struct Order {
    pairs: Vec<(IntVar, IntVar)>,
    /// Whether a tie in every pair breaks the order.
    must_differ: bool,
    /// The pairs before this one are equal.
    tied: Cell,
}

impl Order {
    /// In none of these pairs can the first be less.
    fn explain_no_less(&self, why: &mut Why, pairs: std::ops::Range<usize>) {
        for &(x, y) in &self.pairs[pairs] {
            why.push_min(x);
            why.push_max(y);
        }
    }
}

impl Propagator for Order {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.pairs.iter().for_each(|&(x, y)| to.watch_all(&[x, -y], Event::Min));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let mut untied = Some(0);
        for at in cx.get(self.tied) as usize..self.pairs.len() {
            let (x, y) = self.pairs[at];
            if cx.max(x) < cx.min(y) {
                return Ok(Status::Entailed);
            }
            // If a tie here would lose on the rest, this pair must decide.
            if untied.is_some_and(|later| later <= at) {
                untied = (at + 1..self.pairs.len())
                    .find(|&later| cx.min(self.pairs[later].0) != cx.max(self.pairs[later].1));
            }
            let must_decide = untied
                .map_or(self.must_differ, |later| cx.min(self.pairs[later].0) > cx.max(self.pairs[later].1));
            let end = if must_decide { untied.map_or(self.pairs.len(), |later| later + 1) } else { at + 1 };
            for (x, y) in [(x, y), (-y, -x)] {
                let reason = because(|why| {
                    self.explain_no_less(why, 0..at);
                    self.explain_no_less(why, at + 1..end);
                    why.push_min(x);
                });
                cx.set_min(y, cx.min(x) + i64::from(must_decide), reason)?;
            }
            if must_decide || cx.min(x) < cx.max(y) {
                return Ok(Status::Fixpoint);
            } else if !cx.is_fixed(x) || cx.value(x) != cx.value(y) {
                return Ok(Status::Again);
            }
            cx.set(self.tied, at as i64 + 1);
        }
        if self.must_differ {
            Err(cx.fail(because(|why| self.explain_no_less(why, 0..self.pairs.len()))))
        } else {
            Ok(Status::Entailed)
        }
    }

    fn relax(&self, to: &mut Relaxation) {
        let is_tied = |&&(x, y): &&(IntVar, IntVar)| to.min(x) >= to.max(y);
        let mut open = self.pairs.iter().skip_while(is_tied);
        let Some(&(x, y)) = open.next() else { return };
        let later = open.find(|&&(x, y)| to.min(x) != to.max(y));
        let must_decide = later.map_or(self.must_differ, |&(x, y)| to.min(x) > to.max(y));
        to.less_equal(x + i64::from(must_decide), y);
    }
}
