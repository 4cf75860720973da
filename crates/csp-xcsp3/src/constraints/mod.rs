//! The constraints, in the families of the format's specification.

mod automata;
mod comparing;
mod connecting;
mod counting;
mod packing;
mod tables;

use csp_expr::{Condition, Relation};
pub(crate) use tables::Rows;

use crate::expression::Operator;
use crate::fault::{Result, ensure};
use crate::reader::Reader;
use crate::syntax::Item;
use crate::xml::Element;

fn same_length<A, B>(first: &[A], second: &[B], what: &str) -> Result<()> {
    if first.len() == second.len() {
        return Ok(());
    }
    crate::fault::refuse(format!("<{what}> needs {} items, not {}", first.len(), second.len()))
}

/// Each two of `items`.
fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(|(at, second)| items[..at].iter().map(move |first| (first, second)))
}

/// The number of the first item of `list`, by the attribute `name`.
fn start_index(list: &Element, name: &str) -> Result<i64> {
    list.setting(name, 0i32).map(i64::from)
}

impl Reader {
    pub(crate) fn constraint(&mut self, element: &Element) -> Result<()> {
        match element.name {
            "intension" => self.item(element.or_child("function")).and_then(|item| self.intension(&item)),
            "extension" => self.extension(element),
            "regular" => self.regular(element),
            "mdd" => self.mdd(element),
            "stretch" => self.stretch(element),
            "allDifferent" => self.all_different(element),
            "allEqual" => self.all_equal(element),
            "ordered" => self.ordered(element),
            "lex" => self.lex(element),
            "precedence" => self.precedence(element),
            "sum" => self.sum(element),
            "count" => self.count(element),
            "nValues" => self.n_values(element),
            "cardinality" => self.cardinality(element),
            "minimum" => self.extremum(element, Operator::Min),
            "maximum" => self.extremum(element, Operator::Max),
            "minimumArg" => self.extremum_position(element, Operator::Min),
            "maximumArg" => self.extremum_position(element, Operator::Max),
            "element" => self.element(element),
            "channel" => self.channel(element),
            "circuit" => self.circuit(element),
            "noOverlap" => self.no_overlap(element),
            "cumulative" => self.cumulative(element),
            "binPacking" => self.bin_packing(element),
            "knapsack" => self.knapsack(element),
            "flow" => self.flow(element),
            "instantiation" => self.instantiation(element),
            "clause" => self.clause(element),
            _ => Err(element.unsupported()),
        }
    }

    fn instantiation(&mut self, element: &Element) -> Result<()> {
        let (vars, values) = (self.vars(element.needs("list")?)?, self.ints(element.needs("values")?)?);
        same_length(&vars, &values, "values")?;
        self.require(Condition::all(vars.iter().zip(values).map(|(x, value)| x.equals(value).into())))
    }

    fn clause(&mut self, element: &Element) -> Result<()> {
        let items = self.items(element.or_child("list"))?;
        let literals = items.iter().map(|item| self.condition(item)).collect::<Result<Vec<_>>>()?;
        self.require(Condition::any(literals))
    }

    /// The `<operator>` of an ordering.
    fn order(&mut self, element: &Element) -> Result<Relation> {
        let operator = element.needs("operator")?;
        let Item::Operator(Operator::Compare(relation)) = self.item(operator)? else {
            return Err(operator.fault("the operator is one of lt, le, ge and gt"));
        };
        let is_order = !matches!(relation, Relation::Equal | Relation::NotEqual);
        ensure(is_order, "the operator is one of lt, le, ge and gt").map(|()| relation)
    }

    /// The values of `<except>`, if there is one.
    fn exceptions(&mut self, element: &Element) -> Result<Vec<i64>> {
        element.child("except").map_or(Ok(Vec::new()), |except| self.ints(except))
    }
}
