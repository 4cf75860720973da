//! Soft rules, and the objective: one goal, or several in order of importance.

use csp_core::{IntVar, Objective};
use csp_expr::{Condition, Term};
use csp_problem::{Rank, SoftRule};

use super::Compiler;
use super::scope::Scope;
use super::value::Value;
use crate::Text;
use crate::error::{Result, Span};
use crate::syntax::{Expr, parse};

impl Compiler<'_> {
    pub(super) fn soft_rule(&mut self, rule: &Expr, cost: &Expr, scope: &Scope, name: String) -> Result<()> {
        let holds = self.condition(rule, scope)?;
        let is_broken = !self.encode(rule.span, |encoder| encoder.atom(holds))?;
        let (at, mark) = (cost.span, self.encoder.provisos.len());
        let cost = self.amount(cost, scope)?;
        // The cost needs to be defined only where it is paid.
        if self.encoder.provisos.len() > mark {
            let is_defined = self.encoder.defined(mark, Condition::Constant(true));
            self.encoder.provisos.push(Condition::any([(!is_broken).into(), is_defined]));
            self.require_defined(mark, &name, at)?;
        }
        let indicator = Term::from(self.encoder.indicator(is_broken)).into();
        let paid = self.multiply(&cost, &indicator, at)?;
        self.costs.push(paid);
        let (numerator, denominator) = self.ratio(&cost, at)?;
        let cost = (self.encode(at, |encoder| encoder.var(&numerator))?, denominator);
        self.problem_mut().soft_rules.push(SoftRule { name, is_broken, cost });
        Ok(())
    }

    /// Makes smaller values of `objective` better. Where it is undefined, there is no solution.
    pub fn minimize(&mut self, objective: &Text) -> Result<()> {
        self.optimize(std::slice::from_ref(objective), false)
    }

    /// Makes larger values of `objective` better. Where it is undefined, there is no solution.
    pub fn maximize(&mut self, objective: &Text) -> Result<()> {
        self.optimize(std::slice::from_ref(objective), true)
    }

    /// Sets ranked `goals`, the most important first: each matters only between solutions that tie on those before.
    /// The costs of the soft rules count against the first.
    pub fn optimize(&mut self, goals: &[Text], is_maximized: bool) -> Result<()> {
        let goals = goals.iter().map(|goal| Ok((parse(goal)?, Scope::default())));
        self.set_goals(&goals.collect::<Result<Vec<_>>>()?, is_maximized)
    }

    pub(super) fn set_goals(&mut self, goals: &[(Expr, Scope)], is_maximized: bool) -> Result<()> {
        let Some(at) = goals.first().map(|(goal, _)| goal.span) else { return Ok(()) };
        let (mut vars, mut denominators) = (Vec::new(), Vec::new());
        for (goal, scope) in goals {
            let mut value = self.amount(goal, scope)?;
            if !self.costs.is_empty() {
                let costs = self.costs.drain(..).map(|cost| (if is_maximized { -1 } else { 1 }, cost));
                let parts: Vec<(i64, Value)> = costs.chain([(1, value)]).collect();
                value = self.add(parts, at)?;
            }
            let (numerator, denominator) = self.ratio(&value, goal.span)?;
            vars.push(self.encode(goal.span, |encoder| encoder.var(&numerator))?);
            denominators.push(denominator);
            self.require_defined(0, "the objective is defined", goal.span)?;
        }
        let (x, ranks) = match vars[..] {
            [x] => (x, vec![Rank { weight: 1, base: 0, denominator: denominators[0] }]),
            _ => self.ranked(&vars, &denominators, at)?,
        };
        let problem = self.problem_mut();
        problem.ranks = ranks;
        problem.model.set_objective(Some(if is_maximized {
            Objective::Maximize(x)
        } else {
            Objective::Minimize(x)
        }));
        self.check_model(at)
    }

    /// One variable that orders solutions as `goals` do in turn.
    fn ranked(&mut self, goals: &[IntVar], denominators: &[i64], at: Span) -> Result<(IntVar, Vec<Rank>)> {
        let (mut weight, mut ranks, mut parts) = (1i64, Vec::new(), Vec::new());
        for (&x, &denominator) in goals.iter().zip(denominators).rev() {
            let (base, most) = self.problem().model.bounds(x).into_inner();
            ranks.insert(0, Rank { weight, base, denominator });
            parts.push((weight, Term::from(x - base)));
            weight = weight
                .checked_mul((most - base).max(0) + 1)
                .filter(|&values| values <= csp_core::MAX_VALUE)
                .ok_or_else(|| {
                    at.error("these goals have more than 2^61 combinations of values")
                        .with_hint("use fewer goals, or fewer decimals")
                })?;
        }
        let total = self.encode(at, |encoder| encoder.sum(parts).and_then(|total| encoder.var(&total)))?;
        Ok((total, ranks))
    }
}
