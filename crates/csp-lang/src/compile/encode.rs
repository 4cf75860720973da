//! The way to the expression layer, which does all the calculating. What passes counts against the language's limits.

use std::sync::Arc;

use csp_core::{Atom, Constraint, IntVar, Model};
use csp_expr::{Encoder, Target, Term};
use csp_problem::Problem;

use super::Compiler;
use super::value::Value;
use crate::Error;
use crate::error::{Result, Span};

/// How many steps pass between looks at whether to stop.
const STEPS_BETWEEN_LOOKS: u32 = 1 << 12;

/// A problem that takes rules.
pub(super) struct Rules<'a> {
    pub(super) problem: &'a mut Problem,
    /// What turns on the rule at hand.
    pub(super) switch: Atom,
    pub(super) should_stop: &'a dyn Fn() -> bool,
    steps: u32,
}

impl<'a> Rules<'a> {
    pub(super) fn encoder(problem: &'a mut Problem) -> Encoder<Self> {
        let mut encoder =
            Encoder::new(Self { problem, switch: Atom::TRUE, should_stop: &|| false, steps: 0 });
        // Search branches on hidden variables too, so sharing them would change the node counts of the textbook modes.
        encoder.shares_conditions = false;
        encoder
    }

    /// Counts a step, and says whether it is time to look at the limits.
    pub(super) fn is_look_due(&mut self) -> bool {
        self.steps = (self.steps + 1) % STEPS_BETWEEN_LOOKS;
        self.steps == 0
    }
}

impl Target for Rules<'_> {
    fn model(&self) -> &Model {
        &self.problem.model
    }

    fn model_mut(&mut self) -> &mut Model {
        &mut self.problem.model
    }

    fn post_required(&mut self, constraint: Arc<dyn Constraint>) {
        self.problem.post_if(self.switch, constraint);
    }

    fn should_stop(&mut self) -> bool {
        self.is_look_due() && (self.should_stop)()
    }
}

impl<'a> Compiler<'a> {
    /// Runs `work`, and blames its failure on `at`.
    pub(super) fn encode<T>(
        &mut self,
        at: Span,
        work: impl FnOnce(&mut Encoder<Rules<'a>>) -> std::result::Result<T, csp_expr::Error>,
    ) -> Result<T> {
        work(&mut self.encoder).map_err(|error| match error {
            csp_expr::Error::Stopped => Error::stop(at),
            _ => at.error(error).with_hint("use smaller numbers or narrower domains"),
        })
    }

    /// A number that is about to be used, which copies its parts.
    pub(super) fn term(&mut self, value: &Value, at: Span) -> Result<Term> {
        let term = value.term(at)?;
        let free = if matches!(term, Term::Sum(_)) { 2 } else { 1 };
        self.expand(term.size().saturating_sub(free) as u64, at)?;
        Ok(term)
    }

    /// A number as one variable.
    pub(super) fn var(&mut self, value: &Value, at: Span) -> Result<IntVar> {
        let term = self.term(value, at)?;
        self.encode(at, |encoder| encoder.var(&term))
    }

    /// A function of two numbers.
    pub(super) fn apply<T>(
        &mut self,
        [left, right]: [&Value; 2],
        at: Span,
        function: impl FnOnce(&mut Encoder<Rules<'a>>, &Term, &Term) -> std::result::Result<T, csp_expr::Error>,
    ) -> Result<T> {
        let (left, right) = (self.term(left, at)?, self.term(right, at)?);
        self.encode(at, |encoder| function(encoder, &left, &right))
    }
}
