//! Constraints that compare the items of lists.

use csp_constraints::{
    all_different, all_different_except, lex_less, lex_less_equal, permutation, value_precede_chain,
    with_strength,
};
use csp_core::{IntVar, Strength};
use csp_expr::{Condition, Relation, Term};

use super::{pairs, same_length};
use crate::expression::Test;
use crate::fault::{Result, check_length, ensure};
use crate::reader::Reader;
use crate::xml::Element;

fn columns(rows: &[Vec<IntVar>]) -> Vec<Vec<IntVar>> {
    (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect()
}

impl Reader {
    /// The `<list>`s of `element`, which are of one length.
    fn lists(&mut self, element: &Element) -> Result<Vec<Vec<IntVar>>> {
        let lists =
            element.children("list").iter().map(|list| self.vars(list)).collect::<Result<Vec<_>>>()?;
        lists.iter().try_for_each(|list| same_length(&lists[0], list, "list")).map(|()| lists)
    }

    pub(super) fn all_different(&mut self, element: &Element) -> Result<()> {
        if element.children("list").len() > 1 {
            return self.different_lists(element);
        }
        let lines = match element.child("matrix") {
            Some(matrix) => self.matrix(matrix).map(|rows| [rows.clone(), columns(&rows)].concat())?,
            None => vec![self.vars(element.or_child("list"))?],
        };
        let except = self.exceptions(element)?;
        lines.into_iter().try_for_each(|vars| {
            if !except.is_empty() {
                self.post(all_different_except(vars, except.clone()))
            } else if self.union(&vars).len() == vars.len() as u128 {
                self.post(permutation(vars))
            } else {
                self.post(with_strength(Strength::Bounds, all_different(vars)))
            }
        })
    }

    fn different_lists(&mut self, element: &Element) -> Result<()> {
        let lists = self.lists(element)?;
        let except = element.child("except").map_or(Ok(Vec::new()), |except| self.int_rows(except))?;
        except.iter().try_for_each(|row| same_length(&lists[0], row, "except"))?;
        self.spend_parts(
            lists.len().saturating_mul(lists.len()) / 2,
            lists[0].len().max(1) * (1 + except.len()),
        )?;
        for (first, second) in pairs(&lists) {
            let is_row = |row: &Vec<i64>| {
                Condition::all(first.iter().zip(row).map(|(x, &value)| x.equals(value).into()))
            };
            let mut ways: Vec<Condition> = except.iter().map(is_row).collect();
            for (&x, &y) in first.iter().zip(second) {
                ways.push(self.encoder.compare(Relation::NotEqual, &x.into(), &y.into())?);
            }
            self.require(Condition::any(ways))?;
        }
        Ok(())
    }

    pub(super) fn all_equal(&mut self, element: &Element) -> Result<()> {
        let (terms, except) = (self.terms(element.or_child("list"))?, self.exceptions(element)?);
        if except.is_empty() {
            return self.chain(Relation::Equal, &terms).and_then(|equal| self.require(equal));
        }
        let count = self.different_values(&terms, &except)?;
        self.require_passes(&count, &Test::Compare(Relation::AtMost, 1.into()))
    }

    pub(super) fn ordered(&mut self, element: &Element) -> Result<()> {
        let (terms, relation) = (self.terms(element.needs("list")?)?, self.order(element)?);
        let later = terms.get(1..).unwrap_or_default();
        let lengths = element.child("lengths").map(|lengths| self.terms(lengths)).transpose()?;
        let lengths = lengths.unwrap_or_else(|| vec![Term::Constant(0); later.len()]);
        same_length(later, &lengths, "lengths")?;
        for ((start, length), next) in terms.iter().zip(lengths).zip(later) {
            let end = self.encoder.sum([(1, start.clone()), (1, length)])?;
            self.require_passes(&end, &Test::Compare(relation, next.clone()))?;
        }
        Ok(())
    }

    pub(super) fn lex(&mut self, element: &Element) -> Result<()> {
        let chains = match element.child("matrix") {
            Some(matrix) => self.matrix(matrix).map(|rows| vec![columns(&rows), rows])?,
            None => vec![self.lists(element)?],
        };
        ensure(!chains[0].is_empty(), "<lex> needs lists, or a <matrix>")?;
        let relation = self.order(element)?;
        for pair in chains.iter().flat_map(|lists| lists.windows(2)) {
            let (first, second) = (pair[0].clone(), pair[1].clone());
            match relation {
                Relation::Less => self.post(lex_less(first, second)),
                Relation::AtMost => self.post(lex_less_equal(first, second)),
                Relation::Greater => self.post(lex_less(second, first)),
                _ => self.post(lex_less_equal(second, first)),
            }?;
        }
        Ok(())
    }

    pub(super) fn precedence(&mut self, element: &Element) -> Result<()> {
        let vars = self.vars(element.or_child("list"))?;
        let (values, is_covered) = match element.child("values") {
            Some(values) => (self.ints(values)?, values.setting("covered", false)?),
            None => {
                let all = self.union(&vars);
                check_length(all.len().try_into().unwrap_or(usize::MAX))?;
                (all.values().collect(), false)
            }
        };
        self.spend_parts(vars.len(), values.len())?;
        if let Some(&last) = values.last().filter(|_| is_covered) {
            self.require(Condition::any(vars.iter().map(|x| x.equals(last).into())))?;
        }
        self.post(value_precede_chain(values, vars))
    }
}
