//! What is optimised, and the sum behind it.

use super::Definitions;
use crate::{Comparison, ConstraintId, Form, IntVar, MAX_VALUE, Model};

/// What makes one solution better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objective {
    /// Smaller values of the variable are better.
    Minimize(IntVar),
    /// Larger values of the variable are better.
    Maximize(IntVar),
}

impl Objective {
    /// The variable that is optimised.
    pub fn var(self) -> IntVar {
        let (Self::Minimize(x) | Self::Maximize(x)) = self;
        x
    }

    /// The same objective as something to minimise: the variable, or its negation.
    pub fn cost(self) -> IntVar {
        match self {
            Self::Minimize(x) => x,
            Self::Maximize(x) => -x,
        }
    }
}

/// An objective's [cost](Objective::cost) as a weighted sum and a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectiveTerms {
    /// Each coefficient, with its plain variable.
    pub terms: Vec<(i128, IntVar)>,
    /// What is added to them.
    pub constant: i128,
    /// The equation that makes the cost equal to this sum. With none, the one term is the objective's own variable.
    pub equation: Option<ConstraintId>,
}

impl Model {
    /// A number that divides the difference between any two solutions' costs.
    pub(crate) fn cost_step(&self) -> i64 {
        let terms = self.objective_terms().into_iter().flat_map(|sum| sum.terms);
        let open = terms.filter(|term| self.0.domains[term.1.index()].len() > 1);
        let divisor = open.fold(0, |divisor, term| num_integer::gcd(divisor, term.0));
        divisor.try_into().ok().filter(|step| (1..=MAX_VALUE).contains(step)).unwrap_or(1)
    }

    /// The terms of the objective, with each subtotal replaced by its own terms.
    pub(crate) fn expanded_objective_terms(&self, definitions: &Definitions) -> Option<ObjectiveTerms> {
        let mut sum = self.objective_terms()?;
        let mut weights = vec![0; self.0.domains.len()];
        sum.terms.iter().for_each(|&(weight, x)| weights[x.index()] = weight);
        for &var in definitions.order.iter().rev() {
            let id = definitions.of(var).filter(|&id| weights[var] != 0 && Some(id) != sum.equation);
            if let Some(Form::Linear { terms, constant, .. }) = id.map(|id| self.constraint(id).form()) {
                // Its own coefficient is 1 or -1, so it drops out.
                let factor = weights[var].checked_mul(terms.iter().find(|term| term.1.index() == var)?.0)?;
                for &(coefficient, x) in terms {
                    weights[x.index()] = weights[x.index()].checked_sub(factor.checked_mul(coefficient)?)?;
                }
                sum.constant = sum.constant.checked_add(factor.checked_mul(constant)?)?;
            }
        }
        let terms = weights.into_iter().enumerate().map(|(var, weight)| (weight, IntVar::at(var)));
        Some(ObjectiveTerms { terms: terms.filter(|term| term.0 != 0).collect(), ..sum })
    }

    /// Those of these terms that can change, each with its weight, and turned so that less is better.
    pub(crate) fn open_cost_terms(&self, definitions: &Definitions) -> Vec<(f64, IntVar)> {
        let terms = self.expanded_objective_terms(definitions).into_iter().flat_map(|sum| sum.terms);
        let open = terms.filter(|term| self.0.domains[term.1.index()].len() > 1);
        open.map(|(weight, x)| (weight.unsigned_abs() as f64, if weight > 0 { x } else { -x })).collect()
    }

    /// The terms of the objective, if there is one. Every front end states a sum to optimise as a variable and a
    /// linear equation, so they are read from there: from the longest equation, if several give the variable a value.
    pub fn objective_terms(&self) -> Option<ObjectiveTerms> {
        let (sign, plain, offset) = self.objective()?.cost().parts();
        let (sign, offset) = (i128::from(sign), i128::from(offset));
        let solved_for_cost = |&id: &ConstraintId| {
            let Form::Linear { terms, comparison: Comparison::Equal, constant } = self.constraint(id).form()
            else {
                return None;
            };
            let factor = sign * terms.iter().find(|&&(own, x)| x == plain && own.abs() == 1)?.0;
            let others = terms.iter().filter(|term| term.1 != plain);
            let terms = others.map(|&(coefficient, x)| (-factor * coefficient, x)).collect();
            Some(ObjectiveTerms {
                terms,
                constant: (factor * constant).checked_add(offset)?,
                equation: Some(id),
            })
        };
        let longest =
            self.constraints_on(plain).iter().filter_map(solved_for_cost).max_by_key(|sum| sum.terms.len());
        Some(longest.unwrap_or(ObjectiveTerms {
            terms: vec![(sign, plain)],
            constant: offset,
            equation: None,
        }))
    }
}
