//! Constraints that tie values to positions.

use csp_constraints::{circuit, element as element_at, inverse, subcircuit};
use csp_core::IntVar;
use csp_expr::{Condition, Relation, Term};
use csp_problem::spelling::excerpt;

use super::start_index;
use crate::expression::{Operator, Test};
use crate::fault::{Fault, Result, ensure, refuse};
use crate::reader::Reader;
use crate::syntax::Item;
use crate::xml::Element;

fn shifted(vars: Vec<IntVar>, start: i64) -> Vec<IntVar> {
    vars.into_iter().map(|x| x - start).collect()
}

impl Reader {
    /// Requires that the item of `vars` at `index` passes `test`.
    fn pick(&mut self, vars: &[IntVar], index: IntVar, test: &Test) -> Result<()> {
        self.require(self.encoder.member(index, &(0..vars.len() as i64).into()))?;
        if vars.is_empty() {
            return Ok(());
        }
        let item = match test {
            Test::Compare(Relation::Equal, value) => self.encoder.var(value)?,
            _ => {
                let values = self.union(vars);
                let item = self.model().int_var(values);
                self.require_passes(&item.into(), test).map(|()| item)?
            }
        };
        self.post(element_at(vars.to_vec(), index, item))
    }

    /// The same, where the attribute `rank` of `ranked` may ask for the first or the last such item.
    fn pick_ranked(&mut self, vars: &[IntVar], index: IntVar, test: &Test, ranked: &Element) -> Result<()> {
        self.pick(vars, index, test)?;
        let is_first = match ranked.attribute("rank").unwrap_or("any") {
            "any" => return Ok(()),
            "first" => true,
            "last" => false,
            other => {
                return Err(
                    Fault::new(format!("the rank is any, first or last, not {}", excerpt(other))).at(other)
                );
            }
        };
        for (at, &x) in (0..).zip(vars) {
            let passes = self.passes(&x.into(), test)?;
            self.encoder
                .require_if(if is_first { index.at_least(at + 1) } else { index.at_most(at - 1) }, !passes)?;
        }
        Ok(())
    }

    pub(super) fn element(&mut self, element: &Element) -> Result<()> {
        let test = match element.child("value") {
            Some(value) => Test::Compare(Relation::Equal, self.var(value)?.into()),
            None => self.test(element.needs("condition")?)?,
        };
        if let Some(matrix) = element.child("matrix") {
            let (rows, indices) = (self.matrix(matrix)?, self.vars(element.needs("index")?)?);
            let [row, column] = indices[..] else {
                return refuse("the <index> of a matrix is a row and a column");
            };
            let (row, column) =
                (row - start_index(matrix, "startRowIndex")?, column - start_index(matrix, "startColIndex")?);
            let cell = self.encoder.cell(row, column, (rows.len(), rows[0].len()))?;
            return self.pick(&rows.concat(), cell, &test);
        }
        let list = element.needs("list")?;
        let (vars, start) = (self.vars(list)?, start_index(list, "startIndex")?);
        if let Some(index) = element.child("index") {
            let position = self.var(index)? - start;
            return self.pick_ranked(&vars, position, &test, index);
        }
        let is_present =
            Condition::any(vars.iter().map(|&x| self.passes(&x.into(), &test)).collect::<Result<Vec<_>>>()?);
        let Some(name) = element.attribute("reifiedBy") else { return self.require(is_present) };
        let truth = self.named(name).and_then(|item: Item| self.condition(&item))?;
        let truth = self.encoder.atom(truth)?;
        Ok(self.encoder.require_iff(truth, is_present)?)
    }

    /// The variables of the list of `element`, the number of the first, and their least or greatest.
    fn extreme(&mut self, element: &Element, operator: Operator) -> Result<(Vec<IntVar>, i64, Term)> {
        let list = element.needs("list")?;
        let vars = self.vars(list)?;
        let extreme = self.arithmetic(operator, &Vec::from_iter(vars.iter().map(|&x| x.into())))?;
        Ok((vars, start_index(list, "startIndex")?, extreme))
    }

    pub(super) fn extremum(&mut self, element: &Element, operator: Operator) -> Result<()> {
        let (vars, start, extreme) = self.extreme(element, operator)?;
        if let Some(index) = element.child("index") {
            let position = self.var(index)? - start;
            self.pick_ranked(&vars, position, &Test::Compare(Relation::Equal, extreme.clone()), index)?;
            if element.child("condition").is_none() {
                return Ok(());
            }
        }
        self.meet(&extreme, element)
    }

    pub(super) fn extremum_position(&mut self, element: &Element, operator: Operator) -> Result<()> {
        let (vars, start, extreme) = self.extreme(element, operator)?;
        let position = self.model().int_var(0..vars.len() as i64);
        self.pick_ranked(&vars, position, &Test::Compare(Relation::Equal, extreme), element)?;
        self.meet(&(position + start).into(), element)
    }

    pub(super) fn channel(&mut self, element: &Element) -> Result<()> {
        let first = element.or_child("list");
        let (vars, start) = (self.vars(first)?, start_index(first, "startIndex")?);
        if let Some(value) = element.child("value") {
            let position = self.var(value)? - start;
            self.require(self.encoder.member(position, &(0..vars.len() as i64).into()))?;
            for (at, x) in (0..).zip(vars) {
                self.encoder.require_iff(x.equals(1), position.equals(at).into())?;
            }
            return Ok(());
        }
        let (others, other_start) = match element.children("list")[..] {
            [] | [_] => (vars.clone(), start),
            [_, second] => (self.vars(second)?, start_index(second, "startIndex")?),
            _ => return refuse("<channel> takes one list or two"),
        };
        let (forward, backward) = (shifted(vars, other_start), shifted(others, start));
        ensure(
            forward.len() <= backward.len(),
            "the first list of a <channel> may not be longer than the second",
        )?;
        if forward.len() == backward.len() {
            return self.post(inverse(forward, backward));
        }
        self.spend_parts(forward.len(), backward.len())?;
        for (at, x) in (0..).zip(forward) {
            self.pick(&backward, x, &Test::Compare(Relation::Equal, at.into()))?;
        }
        Ok(())
    }

    /// A node that is its own successor is left out, but not all may be.
    pub(super) fn circuit(&mut self, element: &Element) -> Result<()> {
        let list = element.or_child("list");
        let successors = shifted(self.vars(list)?, start_index(list, "startIndex")?);
        let are_visited: Vec<Condition> =
            (0..).zip(&successors).map(|(at, x)| x.differs(at).into()).collect();
        if let Some(size) = element.child("size") {
            let (size, visited) = (self.var(size)?, self.how_many(are_visited.clone())?);
            self.require_passes(&visited, &Test::Compare(Relation::Equal, size.into()))?;
        }
        self.require(Condition::any(are_visited))?;
        match (0..).zip(&successors).any(|(at, &x)| self.domain(x).contains(at)) {
            true => self.post(subcircuit(successors)),
            false => self.post(circuit(successors)),
        }
    }
}
