//! A FlatZinc file with its names resolved, whichever form it came in.
//!
//! Both parsers keep each item's place, so that a later fault, such as an unknown predicate, can name its line.

pub(crate) mod json;
mod lexer;
pub(crate) mod text;

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use csp_core::{Strength, ValueSet};

use crate::Error;

/// Annotations may nest this deep.
const DEEPEST_NESTING: usize = 200;
const NO_SET_VARIABLES: &str = "set variables are not supported in FlatZinc; flatten with `minizinc --solver csp`, which turns them into Booleans";

/// A range of `Program::values`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List {
    start: u32,
    end: u32,
}

/// Booleans are 0 and 1.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Int(i64),
    Var(u32),
    Set(u32),
    Array(List),
    /// An annotation, by its place in `Program::calls`.
    Call(u32),
    Float(f64),
    /// This occurs only in annotations.
    Text,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call<'a> {
    pub(crate) name: &'a str,
    pub(crate) arguments: List,
}

#[derive(Debug)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) domain: Option<ValueSet>,
}

#[derive(Debug)]
pub(crate) struct Printed<'a> {
    pub(crate) name: &'a str,
    /// The name without its escapes.
    pub(crate) label: std::borrow::Cow<'a, str>,
    pub(crate) value: Value,
    /// The `output_array` annotation's list of index sets.
    pub(crate) index_sets: Option<Value>,
    pub(crate) is_boolean: bool,
    /// For floats, once they are integers: what to divide those by.
    pub(crate) scale: Option<i64>,
}

/// The ranges that a float may lie in.
pub(crate) type FloatDomain = Vec<RangeInclusive<f64>>;

#[derive(Debug, Default)]
pub(crate) struct Program<'a> {
    /// Every name is a slice of this.
    text: &'a str,
    values: Vec<Value>,
    pub(crate) sets: Vec<ValueSet>,
    pub(crate) calls: Vec<Call<'a>>,
    pub(crate) variables: Vec<Variable<'a>>,
    pub(crate) constraints: Vec<(Call<'a>, Option<Strength>)>,
    pub(crate) outputs: Vec<Printed<'a>>,
    /// What is optimised, and whether upwards.
    pub(crate) objective: Option<(Value, bool)>,
    pub(crate) search: Vec<Value>,
    /// Set when a constant lies outside the domain that it is declared with.
    pub(crate) is_contradictory: bool,
    /// Whether there is a float outside the annotations.
    pub(crate) has_floats: bool,
    /// The variables that are floats, each with all the domains that it is declared with.
    pub(crate) floats: BTreeMap<u32, Vec<FloatDomain>>,
    /// Once floats are integers: the part of the text that each constraint came from, and the scale of the objective.
    pub(crate) sources: Vec<&'a str>,
    pub(crate) objective_scale: Option<i64>,
}

impl<'a> Program<'a> {
    #[inline]
    pub(crate) fn list(&self, list: List) -> &[Value] {
        &self.values[list.start as usize..list.end as usize]
    }

    pub(crate) fn add_list(&mut self, values: impl IntoIterator<Item = Value>) -> List {
        let start = self.values.len() as u32;
        self.values.extend(values);
        List { start, end: self.values.len() as u32 }
    }

    fn add_set(&mut self, set: ValueSet) -> Value {
        self.sets.push(set);
        Value::Set(self.sets.len() as u32 - 1)
    }

    fn add_call(&mut self, name: &'a str, arguments: List) -> Value {
        self.calls.push(Call { name, arguments });
        Value::Call(self.calls.len() as u32 - 1)
    }

    /// Declares a variable, or with `same_as` another name for a value. `None` if that is no number or variable.
    fn declare(&mut self, name: &'a str, domain: Option<&ValueSet>, same_as: Option<Value>) -> Option<Value> {
        match (same_as, domain) {
            (None, _) => {
                self.variables.push(Variable { name, domain: domain.cloned() });
                return Some(Value::Var(self.variables.len() as u32 - 1));
            }
            (Some(Value::Var(var)), _) if self.floats.contains_key(&var) => return None,
            (Some(Value::Int(value)), Some(domain)) => self.is_contradictory |= !domain.contains(value),
            (Some(Value::Var(var)), Some(domain)) => {
                let own = &mut self.variables[var as usize].domain;
                *own = Some(own.as_ref().map_or_else(|| domain.clone(), |own| own.intersection(domain)));
            }
            (Some(Value::Int(_) | Value::Var(_)), None) => {}
            _ => return None,
        }
        same_as
    }

    /// Like [`declare`](Self::declare), for a float.
    fn declare_float(
        &mut self,
        name: &'a str,
        domain: Option<&FloatDomain>,
        same_as: Option<Value>,
    ) -> Option<Value> {
        self.has_floats = true;
        let value = same_as.or_else(|| self.declare(name, None, None))?;
        match value {
            Value::Var(var) if same_as.is_none() || self.floats.contains_key(&var) => {
                self.floats.entry(var).or_default().extend(domain.cloned())
            }
            Value::Int(whole) => return self.declare_float(name, domain, Some(Value::Float(whole as f64))),
            Value::Float(constant) => {
                self.is_contradictory |=
                    domain.is_some_and(|ranges| !ranges.iter().any(|range| range.contains(&constant)))
            }
            _ => return None,
        }
        Some(value)
    }

    /// Whether `value` is a float, or an array with one.
    pub(crate) fn holds_float(&self, value: &Value) -> bool {
        match *value {
            Value::Float(_) => true,
            Value::Var(var) => self.floats.contains_key(&var),
            Value::Array(list) => self.list(list).iter().any(|item| self.holds_float(item)),
            _ => false,
        }
    }

    pub(crate) fn span(&self, part: &str) -> Range<usize> {
        let start = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize).min(self.text.len());
        start..(start + part.len()).min(self.text.len())
    }

    /// An error at `part`, which is a slice of the text.
    pub(crate) fn error(&self, part: &str, message: impl Into<String>) -> Error {
        Error { message: message.into(), span: self.span(part) }
    }
}

fn strength_of(annotation: &str) -> Option<Strength> {
    match annotation {
        "domain" | "domain_propagation" => Some(Strength::Domain),
        "bounds" | "bounds_propagation" | "boundsZ" | "boundsR" | "boundsD" => Some(Strength::Bounds),
        "val" | "value_propagation" => Some(Strength::Value),
        _ => None,
    }
}
