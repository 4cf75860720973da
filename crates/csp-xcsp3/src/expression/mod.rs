//! Expressions such as `eq(add(x,y),z)`, and conditions such as `(le,10)`.

mod operator;
mod tabulate;

use csp_constraints::{all_different, parity};
use csp_expr::{Condition, Relation, Term};
pub(crate) use operator::Operator;
pub(crate) use tabulate::MOST_TRIALS;

use crate::fault::{Fault, Result, refuse};
use crate::reader::Reader;
use crate::syntax::{Item, value_set};
use crate::xml::Element;

/// What a `<condition>` asks of a number.
#[derive(Clone)]
pub(crate) enum Test {
    Compare(Relation, Term),
    Member(csp_core::ValueSet),
}

impl Reader {
    /// Requires that `item` is true.
    pub(crate) fn intension(&mut self, item: &Item) -> Result<()> {
        if let Item::Call(Operator::And, parts) = item {
            return parts.iter().try_for_each(|part| self.intension(part));
        } else if self.tabulate(item)? {
            return Ok(());
        }
        let is_test = |item: &Item| matches!(item, Item::Call(operator, _) if operator.is_test());
        if let Item::Call(operator @ (Operator::Iff | Operator::Compare(Relation::Equal)), sides) = item
            && let [a, b] = &sides[..]
            && (*operator == Operator::Iff || is_test(a) || is_test(b))
            && let (Some(a), Some(b)) = (self.truth(a)?, self.truth(b)?)
        {
            // One side gets no helper of its own.
            let (a, b) = if matches!(b, Condition::Atom(_)) { (b, a) } else { (a, b) };
            let atom = self.encoder.atom(a)?;
            return Ok(self.encoder.require_iff(atom, b)?);
        }
        let condition = self.condition(item)?;
        self.require(condition)
    }

    /// `item` as a truth value, unless it may be a number other than 0 and 1.
    fn truth(&mut self, item: &Item) -> Result<Option<Condition>> {
        let term = self.term(item)?;
        Ok(self.encoder.truth(term)?)
    }

    pub(crate) fn condition(&mut self, item: &Item) -> Result<Condition> {
        self.truth(item)?
            .ok_or_else(|| Fault::new("a truth value is expected, but this may be other than 0 and 1"))
    }

    fn all_terms(&mut self, items: &[Item]) -> Result<Vec<Term>> {
        items.iter().map(|item| self.term(item)).collect()
    }

    pub(crate) fn term(&mut self, item: &Item) -> Result<Term> {
        match item {
            Item::Int(value) => Ok((*value).into()),
            Item::Var(x) => Ok((*x).into()),
            Item::Call(Operator::If, operands) => self.choice(operands),
            Item::Call(operator, operands) if operator.is_connective() => {
                self.connective(*operator, operands).map(Term::from)
            }
            Item::Call(operator, operands) if operator.is_test() => {
                let mark = self.encoder.provisos.len();
                let condition = self.comparison(*operator, operands)?;
                Ok(self.encoder.defined(mark, condition).into())
            }
            Item::Call(operator, operands) => {
                let terms = self.all_terms(operands)?;
                self.arithmetic(*operator, &terms)
            }
            _ => refuse("a number, a variable or an expression is expected here"),
        }
    }

    pub(crate) fn arithmetic(&mut self, operator: Operator, terms: &[Term]) -> Result<Term> {
        let encoder = &mut self.encoder;
        Ok(match (operator, terms) {
            (Operator::Neg, [a]) => encoder.sum([(-1, a.clone())]),
            (Operator::Abs, [a]) => encoder.abs(a),
            (Operator::Sqr, [a]) => encoder.abs(a).and_then(|size| encoder.multiply(&size, &size)),
            (Operator::Sub, [a, b]) => encoder.sum([(1, a.clone()), (-1, b.clone())]),
            (Operator::Dist, [a, b]) => {
                encoder.sum([(1, a.clone()), (-1, b.clone())]).and_then(|gap| encoder.abs(&gap))
            }
            (Operator::Div, [a, b]) => encoder.divide(a, b),
            (Operator::Mod, [a, b]) => encoder.remainder(a, b),
            (Operator::Pow, [a, b]) => encoder.power(a, b),
            (Operator::Add, _) => encoder.sum(terms.iter().map(|term| (1, term.clone()))),
            (Operator::Mul, [first, rest @ ..]) => {
                rest.iter().try_fold(first.clone(), |product, factor| encoder.multiply(&product, factor))
            }
            (Operator::Min, [_, ..]) => encoder.minimum(terms),
            (Operator::Max, [_, ..]) => encoder.maximum(terms),
            _ => return refuse("this needs at least one item"),
        }?)
    }

    /// `if(test, a, b)`. Only the branch that is taken needs to be defined.
    fn choice(&mut self, operands: &[Item]) -> Result<Term> {
        let test = self.condition(&operands[0])?;
        let test = self.encoder.atom(test)?;
        let mut options = Vec::new();
        for (branch, is_passed_over) in [(&operands[2], test), (&operands[1], !test)] {
            let mark = self.encoder.provisos.len();
            options.push(self.term(branch)?);
            if self.encoder.provisos.len() > mark {
                let defined = self.encoder.defined(mark, Condition::Constant(true));
                self.encoder.provisos.push(Condition::any([is_passed_over.into(), defined]));
            }
        }
        let index = self.encoder.indicator(test).into();
        Ok(match options[..] {
            [Term::Constant(b), Term::Constant(a)] => {
                let step = a.checked_sub(b).ok_or(csp_expr::Error::Overflow)?;
                self.encoder.sum([(step, index), (1, b.into())])?
            }
            _ => self.encoder.element(&options, &index)?,
        })
    }

    fn connective(&mut self, operator: Operator, operands: &[Item]) -> Result<Condition> {
        let mark = self.encoder.provisos.len();
        let mut parts = operands.iter().map(|item| self.condition(item)).collect::<Result<Vec<_>>>()?;
        let condition = match operator {
            Operator::And => Condition::all(parts),
            Operator::Or => Condition::any(parts),
            Operator::Not => !parts.remove(0),
            Operator::Imp => Condition::any([!parts.remove(0), parts.remove(0)]),
            Operator::Xor if parts.len() != 2 => {
                let atoms = parts.into_iter().map(|part| self.encoder.atom(part));
                Condition::of(parity(atoms.collect::<std::result::Result<Vec<_>, _>>()?))
            }
            _ => {
                let terms: Vec<Term> = parts.into_iter().map(Term::from).collect();
                self.chain(
                    if operator == Operator::Xor { Relation::NotEqual } else { Relation::Equal },
                    &terms,
                )?
            }
        };
        Ok(self.encoder.defined(mark, condition))
    }

    /// Each of `terms` is so related to the next.
    pub(crate) fn chain(&mut self, relation: Relation, terms: &[Term]) -> Result<Condition> {
        let pairs = terms.windows(2).map(|pair| self.encoder.compare(relation, &pair[0], &pair[1]));
        Ok(Condition::all(pairs.collect::<std::result::Result<Vec<_>, _>>()?))
    }

    fn comparison(&mut self, operator: Operator, operands: &[Item]) -> Result<Condition> {
        match (operator, operands) {
            (Operator::Compare(Relation::NotEqual), [_, _, _, ..]) => {
                let terms = self.all_terms(operands)?;
                Ok(Condition::of(all_different(self.encoder.vars(&terms)?)))
            }
            (Operator::Compare(relation), [Item::Call(Operator::Dist, ends), limit]) => {
                let (ends, limit) = (self.all_terms(ends)?, self.term(limit)?);
                let gap = self.arithmetic(Operator::Sub, &ends)?;
                Ok(self.encoder.compare_abs(relation, &gap, &limit)?)
            }
            (Operator::Compare(relation), _) => {
                let terms = self.all_terms(operands)?;
                self.chain(relation, &terms)
            }
            (_, [item, Item::Set(set)]) if value_set(set).is_err() => {
                let (item, set) = (self.term(item)?, self.all_terms(set)?);
                let is_among = self.encoder.is_among(&item, &set)?;
                Ok(if operator == Operator::In { is_among } else { !is_among })
            }
            _ => {
                let (item, test) = (self.term(&operands[0])?, self.test_of(operator, &operands[1])?);
                self.passes(&item, &test)
            }
        }
    }

    fn test_of(&mut self, operator: Operator, operand: &Item) -> Result<Test> {
        let values = match (operator, operand) {
            (Operator::Compare(relation), _) => return Ok(Test::Compare(relation, self.term(operand)?)),
            (Operator::In | Operator::NotIn, Item::Set(items)) => value_set(items)?,
            (Operator::In | Operator::NotIn, &Item::Range(low, high)) => (low..=high).into(),
            _ => {
                return refuse(
                    "a condition compares with a number, or has in or notin with a set or a range",
                );
            }
        };
        Ok(Test::Member(if operator == Operator::In { values } else { values.complement() }))
    }

    pub(crate) fn tests(&mut self, element: &Element) -> Result<Vec<Test>> {
        let items = self.items(element)?;
        let test = |item: &Item| {
            if let Item::Tuple(pair) = item
                && let [Item::Operator(operator), operand] = &pair[..]
            {
                return self.test_of(*operator, operand);
            }
            Err(element.fault("a condition is expected, such as (le,10)"))
        };
        items.iter().map(test).collect()
    }

    pub(crate) fn test(&mut self, element: &Element) -> Result<Test> {
        let only = <[Test; 1]>::try_from(self.tests(element)?);
        only.map(|[test]| test).map_err(|_| element.fault("one condition is expected, such as (le,10)"))
    }

    pub(crate) fn passes(&mut self, term: &Term, test: &Test) -> Result<Condition> {
        match test {
            Test::Compare(relation, other) => Ok(self.encoder.compare(*relation, term, other)?),
            Test::Member(values) => {
                let x = self.encoder.var(term)?;
                Ok(self.encoder.member(x, values))
            }
        }
    }

    pub(crate) fn require_passes(&mut self, term: &Term, test: &Test) -> Result<()> {
        let condition = self.passes(term, test)?;
        self.require(condition)
    }

    /// Requires that `term` meets the `<condition>` of `element`.
    pub(crate) fn meet(&mut self, term: &Term, element: &Element) -> Result<()> {
        let test = self.test(element.needs("condition")?)?;
        self.require_passes(term, &test)
    }
}
