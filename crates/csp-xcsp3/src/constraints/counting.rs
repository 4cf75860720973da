//! Constraints that add up or count.

use std::collections::{BTreeMap, BTreeSet};

use csp_constraints::{count, count_true, global_cardinality, nvalue};
use csp_core::{IntVar, ValueSet};
use csp_expr::{Condition, Relation, Term};

use super::same_length;
use crate::expression::{Operator, Test};
use crate::fault::{Result, ensure};
use crate::reader::Reader;
use crate::syntax::Item;
use crate::xml::Element;

impl Reader {
    /// The items of `list`, each times its coefficient.
    pub(crate) fn weighted(&mut self, list: &Element, coefficients: Option<&Element>) -> Result<Vec<Term>> {
        let terms = self.terms(list)?;
        let Some(coefficients) = coefficients else { return Ok(terms) };
        let factors = self.terms(coefficients)?;
        same_length(&terms, &factors, coefficients.name)?;
        terms.iter().zip(&factors).map(|(term, factor)| Ok(self.encoder.multiply(term, factor)?)).collect()
    }

    fn total(&mut self, element: &Element, coefficients: Option<&Element>) -> Result<Term> {
        let terms = self.weighted(element.needs("list")?, coefficients)?;
        self.arithmetic(Operator::Add, &terms)
    }

    pub(super) fn sum(&mut self, element: &Element) -> Result<()> {
        let total = self.total(element, element.child("coeffs"))?;
        self.meet(&total, element)
    }

    pub(super) fn knapsack(&mut self, element: &Element) -> Result<()> {
        let mut tests = Vec::new();
        if let Some(limit) = element.child("limit") {
            tests.push(Test::Compare(Relation::AtMost, self.var(limit)?.into()));
        }
        for condition in element.children("condition") {
            tests.push(self.test(condition)?);
        }
        ensure(tests.len() == 2, "<knapsack> needs a <condition> on the weights, and one on the profits")?;
        for (name, test) in ["weights", "profits"].into_iter().zip(&tests) {
            let total = self.total(element, Some(element.needs(name)?))?;
            self.require_passes(&total, test)?;
        }
        Ok(())
    }

    /// At each node, what leaves less what comes in is its balance.
    pub(super) fn flow(&mut self, element: &Element) -> Result<()> {
        let (amounts, arcs) = (self.terms(element.needs("list")?)?, self.int_rows(element.needs("arcs")?)?);
        same_length(&amounts, &arcs, "arcs")?;
        let mut nodes = BTreeMap::<i64, Vec<(i64, Term)>>::new();
        for (amount, arc) in amounts.iter().zip(&arcs) {
            ensure(arc.len() == 2, "an arc is a pair of nodes")?;
            for (&node, sign) in arc.iter().zip([1, -1]) {
                nodes.entry(node).or_default().push((sign, amount.clone()));
            }
        }
        let (nodes, balances) = (Vec::from_iter(nodes.into_values()), self.terms(element.needs("balance")?)?);
        same_length(&nodes, &balances, "balance")?;
        for (parts, balance) in nodes.into_iter().zip(balances) {
            let net = self.encoder.sum(parts)?;
            self.require_passes(&net, &Test::Compare(Relation::Equal, balance))?;
        }
        let Some(weights) = element.child("weights") else { return Ok(()) };
        let cost = self.total(element, Some(weights))?;
        self.meet(&cost, element)
    }

    /// How many of `conditions` hold.
    pub(super) fn how_many(&mut self, conditions: Vec<Condition>) -> Result<Term> {
        let atoms = conditions.into_iter().map(|condition| Ok(self.encoder.atom(condition)?));
        let atoms = atoms.collect::<Result<Vec<_>>>()?;
        let total = self.model().int_var(0..=atoms.len() as i64);
        self.model().post(count_true(atoms, total));
        Ok(total.into())
    }

    pub(super) fn count(&mut self, element: &Element) -> Result<()> {
        let (terms, values) = (self.terms(element.needs("list")?)?, self.terms(element.needs("values")?)?);
        let test = self.test(element.needs("condition")?)?;
        let fixed: Option<ValueSet> = values.iter().map(Term::constant).collect();
        self.spend_parts(terms.len(), if fixed.is_some() { 0 } else { values.len() })?;
        let is_counted = |term: &Term| match (term, &fixed) {
            (Term::Condition(condition), Some(fixed)) if *fixed == [1].into() => Ok((**condition).clone()),
            (_, Some(fixed)) => self.passes(term, &Test::Member(fixed.clone())),
            (_, None) => Ok(self.encoder.is_among(term, &values)?),
        };
        let conditions = terms.iter().map(is_counted).collect::<Result<Vec<_>>>()?;
        if let Test::Compare(Relation::AtLeast, Term::Constant(1))
        | Test::Compare(Relation::Greater, Term::Constant(0)) = test
        {
            return self.require(Condition::any(conditions));
        }
        let total = self.how_many(conditions)?;
        self.require_passes(&total, &test)
    }

    /// How many different values `terms` take, apart from `except`.
    pub(crate) fn different_values(&mut self, terms: &[Term], except: &[i64]) -> Result<Term> {
        // With the exceptions in the list, they count whether they are taken or not.
        let except = BTreeSet::from_iter(except.iter().copied());
        let mut vars = self.encoder.vars(terms)?;
        vars.extend(except.iter().map(|&value| IntVar::constant(value)));
        let most = self.union(&vars).len().min(vars.len() as u128) as i64;
        let total = self.model().int_var(most.min(1).max(except.len() as i64)..=most);
        self.model().post(nvalue(total, vars));
        Ok((total - except.len() as i64).into())
    }

    pub(super) fn n_values(&mut self, element: &Element) -> Result<()> {
        let (terms, except) = (self.terms(element.needs("list")?)?, self.exceptions(element)?);
        let total = self.different_values(&terms, &except)?;
        self.meet(&total, element)
    }

    pub(super) fn cardinality(&mut self, element: &Element) -> Result<()> {
        let (vars, listed) = (self.vars(element.needs("list")?)?, element.needs("values")?);
        let (values, occurs) = (self.terms(listed)?, self.items(element.needs("occurs")?)?);
        same_length(&values, &occurs, "occurs")?;
        let mut totals = Vec::new();
        for item in &occurs {
            totals.push(if let Item::Range(low, high) = *item {
                let total = self.model().int_var(0..=vars.len() as i64);
                self.require(self.encoder.member(total, &(low..=high).into()))?;
                total
            } else {
                self.var_of(item)?
            });
        }
        let fixed: Option<Vec<i64>> = values.iter().map(Term::constant).collect();
        self.spend_parts(vars.len(), if fixed.is_some() { 0 } else { values.len() })?;
        if listed.setting("closed", false)? {
            self.spend(vars.len().saturating_mul(values.len()))?;
            for &x in &vars {
                let is_listed = self.encoder.is_among(&x.into(), &values)?;
                self.require(is_listed)?;
            }
        }
        if let Some(fixed) = fixed {
            return self.post(global_cardinality(vars, fixed, totals));
        }
        let values = self.encoder.vars(&values)?;
        values
            .into_iter()
            .zip(totals)
            .try_for_each(|(value, total)| self.post(count(vars.clone(), value, total)))
    }
}
