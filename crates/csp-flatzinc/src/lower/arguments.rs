//! The arguments of one constraint, checked as they are taken.

use csp_core::{Atom, IntVar, ValueSet};
use csp_expr::Relation;
use csp_problem::spelling::excerpt;

use super::Lowering;
use crate::Error;
use crate::syntax::{Call, Program, Value};

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    program: &'a Program<'a>,
    pub(super) name: &'a str,
    pub(super) values: &'a [Value],
    /// For a reified constraint, the last argument, which `values` then leaves out.
    pub(super) condition: Option<Reification>,
}

#[derive(Clone, Copy)]
pub(super) struct Reification {
    pub(super) value: Value,
    pub(super) is_full: bool,
}

/// `sum(coefficient * value) ? constant`
pub(super) struct Comparison {
    pub(super) terms: Vec<(i64, Value)>,
    pub(super) test: Relation,
    pub(super) constant: i64,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(program: &'a Program<'a>, call: Call<'a>) -> Self {
        let (values, full) = (program.list(call.arguments), call.name.strip_suffix("_reif"));
        // These name their result last, without a suffix.
        let has_result = matches!(
            (call.name, values.len()),
            ("array_bool_and" | "array_bool_or", 2..) | ("bool_and" | "bool_or" | "bool_xor", 3..)
        );
        match (
            full.or(call.name.strip_suffix("_imp")).or(has_result.then_some(call.name)),
            values.split_last(),
        ) {
            (Some(name), Some((&value, values))) => Self {
                program,
                name,
                values,
                condition: Some(Reification { value, is_full: full.is_some() || has_result }),
            },
            _ => Self { program, name: call.name, values, condition: None },
        }
    }

    /// The name of a global constraint, without the prefix of its library.
    pub(super) fn global_name(&self) -> &'a str {
        self.name.strip_prefix("fzn_").or(self.name.strip_prefix("csp_")).unwrap_or(self.name)
    }

    pub(super) fn error(&self, message: impl std::fmt::Display) -> Error {
        self.program.error(self.name, message.to_string())
    }

    /// Checks the number of arguments, before any is taken.
    pub(super) fn expect(&self, count: usize) -> Result<(), Error> {
        let extra = usize::from(self.condition.is_some());
        let form = if extra == 1 { " with a condition" } else { "" };
        match self.values.len() {
            given if given == count => Ok(()),
            given => Err(self.error(format!(
                "{}{form} takes {} arguments, not {}",
                excerpt(self.name),
                count + extra,
                given + extra
            ))),
        }
    }

    fn wrong(&self, at: usize, wanted: &str) -> Error {
        self.error(format!("argument {} of {} must be {wanted}", at + 1, excerpt(self.name)))
    }

    pub(super) fn int(&self, at: usize) -> Result<i64, Error> {
        if let Value::Int(value) = self.values[at] {
            Ok(value)
        } else {
            Err(self.wrong(at, "a constant integer"))
        }
    }

    pub(super) fn set(&self, at: usize) -> Result<&'a ValueSet, Error> {
        if let Value::Set(set) = self.values[at] {
            Ok(&self.program.sets[set as usize])
        } else {
            Err(self.wrong(at, "a constant set"))
        }
    }

    pub(super) fn array(&self, at: usize) -> Result<&'a [Value], Error> {
        if let Value::Array(list) = self.values[at] {
            Ok(self.program.list(list))
        } else {
            Err(self.wrong(at, "an array"))
        }
    }

    pub(super) fn ints(&self, at: usize) -> Result<Vec<i64>, Error> {
        let int = |value: &Value| {
            if let Value::Int(value) = *value {
                Ok(value)
            } else {
                Err(self.wrong(at, "an array of constant integers"))
            }
        };
        self.array(at)?.iter().map(int).collect()
    }

    /// The constraint as a comparison of a sum with a constant, if it is one.
    pub(super) fn comparison(&self) -> Result<Option<Comparison>, Error> {
        let difference = |test| {
            self.expect(2).map(|()| Comparison {
                terms: vec![(1, self.values[0]), (-1, self.values[1])],
                test,
                constant: 0,
            })
        };
        let comparison = match self.name {
            "int_eq" | "bool2int" => difference(Relation::Equal),
            "int_ne" => difference(Relation::NotEqual),
            "int_le" => difference(Relation::AtMost),
            "int_lt" => difference(Relation::Less),
            "int_lin_eq" | "bool_lin_eq" => self.linear(Relation::Equal),
            "int_lin_ne" | "bool_lin_ne" => self.linear(Relation::NotEqual),
            "int_lin_le" | "bool_lin_le" => self.linear(Relation::AtMost),
            "int_lin_lt" | "bool_lin_lt" => self.linear(Relation::Less),
            "int_plus" => self.expect(3).map(|()| Comparison {
                terms: [1, 1, -1].into_iter().zip(self.values.iter().copied()).collect(),
                test: Relation::Equal,
                constant: 0,
            }),
            _ => return Ok(None),
        }?;
        match comparison.terms.iter().all(|term| matches!(term.1, Value::Int(_) | Value::Var(_))) {
            true => Ok(Some(comparison)),
            false => Err(self.error(format!("{} compares integers and variables only", self.name))),
        }
    }

    fn linear(&self, test: Relation) -> Result<Comparison, Error> {
        self.expect(3)?;
        let (coefficients, values) = (self.array(0)?, self.array(1)?);
        if coefficients.len() != values.len() {
            return Err(self.error(format!(
                "{} has {} coefficients for {} variables",
                self.name,
                coefficients.len(),
                values.len()
            )));
        }
        let mut terms = Vec::with_capacity(values.len() + 1);
        for (coefficient, &value) in coefficients.iter().zip(values) {
            let Value::Int(coefficient) = *coefficient else {
                return Err(self.wrong(0, "an array of constant integers"));
            };
            terms.push((coefficient, value));
        }
        let constant = self.int(2).unwrap_or_else(|_| (terms.push((-1, self.values[2])), 0).1);
        Ok(Comparison { terms, test, constant })
    }
}

impl Lowering<'_> {
    pub(super) fn var(&mut self, arguments: &Arguments, at: usize) -> Result<IntVar, Error> {
        self.number(arguments.values[at]).ok_or_else(|| arguments.wrong(at, "an integer or a variable"))
    }

    pub(super) fn vars(&mut self, arguments: &Arguments, at: usize) -> Result<Vec<IntVar>, Error> {
        let vars = arguments.array(at)?.iter().map(|&value| self.number(value));
        vars.collect::<Option<_>>().ok_or_else(|| arguments.wrong(at, "an array of integers or variables"))
    }

    pub(super) fn atom(&self, arguments: &Arguments, at: usize) -> Result<Atom, Error> {
        self.variables.truth(arguments.values[at]).ok_or_else(|| arguments.wrong(at, "a Boolean"))
    }

    pub(super) fn atoms(&self, arguments: &Arguments, at: usize) -> Result<Vec<Atom>, Error> {
        let atoms = arguments.array(at)?.iter().map(|&value| self.variables.truth(value));
        atoms.collect::<Option<_>>().ok_or_else(|| arguments.wrong(at, "an array of Booleans"))
    }

    /// The condition of a reified constraint, and whether it holds both ways.
    pub(super) fn condition(&self, arguments: &Arguments) -> Result<Option<(Atom, bool)>, Error> {
        let atom = |Reification { value, is_full }| Some((self.variables.truth(value)?, is_full));
        arguments
            .condition
            .map(|condition| {
                atom(condition).ok_or_else(|| arguments.wrong(arguments.values.len(), "a Boolean"))
            })
            .transpose()
    }
}
