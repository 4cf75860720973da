//! `<variables>`: the declared names.

use std::sync::Arc;

use csp_core::{IntVar, MAX_VARIABLES, Model, ValueSet};
use csp_problem::spelling::excerpt;
use csp_problem::{Array, Notation};
use rustc_hash::FxHashMap;

use crate::fault::{Fault, Result, ensure, refuse};
use crate::syntax::{integer, positions, split_reference};
use crate::xml::Element;

#[derive(Default)]
pub(crate) struct Variables {
    arrays: Vec<Array>,
    by_name: FxHashMap<String, usize>,
    /// The values of all symbolic variables. Each stands for its position.
    symbols: Vec<String>,
    by_symbol: FxHashMap<String, i64>,
    /// The positions of the symbolic arrays.
    symbolic: Vec<usize>,
    /// The cells of all arrays, holes included.
    cells: usize,
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn shape_of(element: &Element) -> Result<Vec<usize>> {
    if element.name == "var" {
        return Ok(Vec::new());
    }
    let size = element.attribute("size").unwrap_or(element.name);
    let lengths = split_reference(size).ok().filter(|(name, _)| name.is_empty()).map(|(_, lengths)| lengths);
    let length = |text: &&str| text.parse().ok().filter(|&length| length > 0);
    let shape = lengths.and_then(|lengths| lengths.iter().map(length).collect::<Option<Vec<_>>>());
    let shape = shape.filter(|shape| (1..=crate::DEEPEST).contains(&shape.len()));
    shape.ok_or_else(|| Fault::new("an array needs a size such as \"[4][5]\"").at(size))
}

impl Variables {
    pub(crate) fn array(&self, name: &str) -> Option<&Array> {
        self.by_name.get(name).map(|&at| &self.arrays[at])
    }

    pub(crate) fn symbol(&self, name: &str) -> Option<i64> {
        self.by_symbol.get(name).copied()
    }

    pub(crate) fn into_arrays(mut self) -> Vec<Array> {
        let names: Arc<[String]> = self.symbols.into();
        self.symbolic.iter().for_each(|&at| self.arrays[at].notation = Notation::Names(names.clone()));
        self.arrays
    }

    fn domain(&mut self, text: &str, is_symbolic: bool) -> Result<ValueSet> {
        let mut ranges = Vec::new();
        for word in text.split_whitespace() {
            ranges.push(if is_symbolic {
                ensure(is_identifier(word), "a symbol is expected here").map_err(|fault| fault.at(word))?;
                let value = *self.by_symbol.entry(word.to_owned()).or_insert_with(|| {
                    self.symbols.push(word.to_owned());
                    self.symbols.len() as i64 - 1
                });
                value..=value
            } else {
                let (low, high) = word.split_once("..").unwrap_or((word, word));
                integer(low)?..=integer(high)?
            });
        }
        let values = ValueSet::from_ranges(ranges);
        ensure(!values.is_empty(), "a domain needs at least one value").map(|()| values)
    }

    /// The variable of each cell of an array whose parts have a `<domain>` each.
    fn mixed(
        &mut self,
        element: &Element,
        name: &str,
        shape: &[usize],
        is_symbolic: bool,
        model: &mut Model,
    ) -> Result<Vec<Option<IntVar>>> {
        let (mut domains, mut picks) = (Vec::new(), vec![None; shape.iter().product()]);
        let mut others = None;
        for part in element.children("domain") {
            let pick = Some(domains.len());
            domains.push(self.domain(part.text(), is_symbolic).map_err(|fault| fault.at(part.name))?);
            let cells =
                part.attribute("for").ok_or_else(|| part.fault("<domain> needs the attribute for"))?;
            for word in cells.split_whitespace() {
                let (own, indices) = split_reference(word)?;
                if word == "others" {
                    others = pick;
                } else if own != name {
                    return Err(Fault::new("this is no part of the array").at(word));
                } else if positions(word, &indices, shape)?
                    .iter()
                    .any(|&at| picks[at].replace(domains.len() - 1).is_some())
                {
                    return Err(Fault::new("a variable here already has a domain").at(word));
                }
            }
        }
        Ok(picks.into_iter().map(|pick| Some(model.int_var(domains[pick.or(others)?].clone()))).collect())
    }

    /// Adds a `<var>` or an `<array>`.
    pub(crate) fn declare(&mut self, element: &Element, model: &mut Model) -> Result<()> {
        if !matches!(element.name, "var" | "array") {
            return Err(element.unsupported());
        }
        let name = element.attribute("id").filter(|id| is_identifier(id));
        let name =
            name.ok_or_else(|| Fault::new("this needs an id: a letter, then letters, digits and _"))?;
        ensure(self.array(name).is_none(), "this id is taken").map_err(|fault| fault.at(name))?;
        let mut is_symbolic = match element.attribute("type") {
            None | Some("integer") => false,
            Some("symbolic") => true,
            Some(other) => {
                return refuse(format!("variables of the type {} are not supported", excerpt(other)));
            }
        };
        let shape = shape_of(element)?;
        let count = shape.iter().fold(1usize, |count, &length| count.saturating_mul(length));
        self.cells = self.cells.saturating_add(count);
        ensure(self.cells <= MAX_VARIABLES, "a file may have at most 50 million variables")?;
        let cells: Vec<Option<IntVar>> = if let Some(other) = element.attribute("as") {
            let like = self
                .by_name
                .get(other)
                .copied()
                .filter(|&at| [1, count].contains(&self.arrays[at].vars.len()));
            let like = like.ok_or_else(|| {
                Fault::new("no earlier variable or array of this size has this id").at(other)
            })?;
            is_symbolic = self.symbolic.binary_search(&like).is_ok();
            let Array { vars, holes, .. } = &self.arrays[like];
            let copy = |at| holes.binary_search(&at).is_err().then(|| model.int_var(model.domain(vars[at])));
            (0..count).map(|at| at % vars.len()).map(copy).collect()
        } else if element.name == "array" && element.child("domain").is_some() {
            self.mixed(element, name, &shape, is_symbolic, model)?
        } else {
            model.int_vars(count, self.domain(element.text(), is_symbolic)?).into_iter().map(Some).collect()
        };
        model.check()?;
        let mut array = Array::new(name, &shape, cells.iter().map(|cell| cell.unwrap_or(0.into())).collect());
        array.holes = (0..count).filter(|&at| cells[at].is_none()).collect();
        self.symbolic.extend(is_symbolic.then_some(self.arrays.len()));
        self.by_name.insert(name.to_owned(), self.arrays.len());
        self.arrays.push(array);
        element.check_all_used()
    }
}
