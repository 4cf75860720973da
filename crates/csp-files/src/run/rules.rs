//! The variables, rules and objective that a problem file adds to its puzzle.

use std::fmt;

use csp_core::IntVar;
use csp_lang::{Compiler, Data, Library, Text};
use csp_problem::Problem;
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer};

use crate::input::Part;
use crate::{Document, Error, Input, Key};

/// A value in one of the forms that the language's tables allow.
enum Written {
    Number(i64),
    Truth(bool),
    Formula(String),
    List(Vec<Written>),
    /// It is read a second time, by its key, so that its own keys are checked like any others.
    Table,
}

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Written;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a whole number, a string or a list")
            }

            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok(Written::Number(number))
            }

            fn visit_bool<E>(self, truth: bool) -> Result<Self::Value, E> {
                Ok(Written::Truth(truth))
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Written::Formula(text.to_owned()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose())
                    .collect::<Result<_, _>>()
                    .map(Written::List)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
                Ok(Written::Table)
            }
        }
        from.deserialize_any(Visitor)
    }
}

#[derive(Deserialize)]
struct Lines {
    text: Option<String>,
    file: Option<String>,
}

#[derive(Deserialize)]
struct Variable {
    shape: Option<Written>,
    domain: Written,
}

#[derive(Deserialize)]
struct NamedRule {
    name: Option<String>,
    rule: String,
}

/// All of a file that is in the expression language.
#[derive(Default)]
pub(crate) struct Rules {
    library: Library,
    /// Where each text is, by its origin, and whether it is the key itself.
    origins: Vec<(Key, bool)>,
    names: Vec<(Text, Vec<Text>)>,
    definitions: Vec<(Text, Text)>,
    parameters: Vec<(Text, Data)>,
    variables: Vec<(Text, Vec<Data>, Data)>,
    constraints: Vec<(Option<String>, Text)>,
    minimize: Option<Text>,
    maximize: Option<Text>,
    output: Option<Vec<String>>,
    branch_on: Option<Vec<Text>>,
}

/// Why a problem was not stated.
pub(crate) enum Unstated {
    Error(Error),
    Stopped,
}

impl<E: Into<Error>> From<E> for Unstated {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Rules {
    pub(crate) fn read(library: &Library, document: &Document, input: &Input) -> Result<Self, Error> {
        let mut rules = Self { library: library.clone(), ..Self::default() };
        for (name, members) in document.get::<IndexMap<String, Vec<String>>>("names")? {
            let key = Key::from("names").child(&name);
            let entry = (rules.name(&key, name), rules.texts(&key, members));
            rules.names.push(entry);
        }
        for (head, body) in document.get::<IndexMap<String, String>>("define")? {
            let key = Key::from("define").child(&head);
            let entry = (rules.name(&key, head), rules.text(&key, body));
            rules.definitions.push(entry);
        }
        for (name, value) in document.get::<IndexMap<String, Written>>("parameters")? {
            let key = Key::from("parameters").child(&name);
            let entry = (rules.name(&key, name), rules.data(&key, value, document, input)?);
            rules.parameters.push(entry);
        }
        let hint = |error: Error| {
            error.hint("a variable is written x = { domain = \"1..9\" }, an array with shape = [3, 3]")
        };
        for (name, Variable { shape, domain }) in
            document.get::<IndexMap<String, _>>("variables").map_err(hint)?
        {
            let key = Key::from("variables").child(&name);
            let shape = match shape
                .map(|shape| rules.data(&key.child("shape"), shape, document, input))
                .transpose()?
            {
                Some(Data::List(dimensions)) => dimensions,
                one_or_none => one_or_none.into_iter().collect(),
            };
            let entry =
                (rules.name(&key, name), shape, rules.data(&key.child("domain"), domain, document, input)?);
            rules.variables.push(entry);
        }
        let written: Vec<Written> = document.get_if_given("problem.constraints")?.unwrap_or_default();
        for (index, constraint) in written.into_iter().enumerate() {
            let key = Key::from("problem.constraints").index(index);
            let entry = match constraint {
                Written::Formula(rule) => (None, rules.text(&key, rule)),
                Written::Table => {
                    let NamedRule { name, rule } = document.get(&key)?;
                    (name, rules.text(&key.child("rule"), rule))
                }
                _ => {
                    return Err(
                        input.error(key, "a rule must be a string, or { name = \"...\", rule = \"...\" }")
                    );
                }
            };
            rules.constraints.push(entry);
        }
        let mut text =
            |key: &str| Ok::<_, Error>(document.get_if_given(key)?.map(|text| rules.text(&key.into(), text)));
        (rules.minimize, rules.maximize) = (text("problem.minimize")?, text("problem.maximize")?);
        if rules.minimize.is_some() && rules.maximize.is_some() {
            return Err(input.error("problem.maximize", "give `minimize` or `maximize`, not both"));
        }
        rules.output = document.get_if_given("problem.output")?;
        rules.branch_on = document
            .get_if_given("search.branch_on")?
            .map(|list| rules.texts(&"search.branch_on".into(), list));
        Ok(rules)
    }

    fn text(&mut self, key: &Key, text: String) -> Text {
        self.origins.push((key.clone(), false));
        Text { origin: self.origins.len() - 1, text }
    }

    fn texts(&mut self, key: &Key, texts: Vec<String>) -> Vec<Text> {
        texts.into_iter().enumerate().map(|(index, text)| self.text(&key.index(index), text)).collect()
    }

    fn name(&mut self, key: &Key, text: String) -> Text {
        self.origins.push((key.clone(), true));
        Text { origin: self.origins.len() - 1, text }
    }

    fn data(&mut self, key: &Key, value: Written, document: &Document, input: &Input) -> Result<Data, Error> {
        Ok(match value {
            Written::Number(number) => Data::Number(number),
            Written::Truth(truth) => Data::Formula(self.text(key, truth.to_string())),
            Written::Formula(text) => Data::Formula(self.text(key, text)),
            Written::List(items) => {
                let item = |(index, item)| self.data(&key.index(index), item, document, input);
                Data::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
            }
            Written::Table => Data::Lines(match document.get(key)? {
                Lines { text: Some(text), file: None } => text,
                Lines { text: None, file: Some(path) } => {
                    input.file(key.child("file"), &path)?.characters()?
                }
                _ => return Err(input.error(key, "give either `text` or `file`")),
            }),
        })
    }

    /// Whether they change what a solution is.
    pub(crate) fn extend_the_puzzle(&self) -> bool {
        !(self.constraints.is_empty() && self.variables.is_empty())
            || self.minimize.is_some()
            || self.maximize.is_some()
            || self.output.is_some()
    }

    /// Adds them to `problem`, and returns the variables of `branch_on`.
    pub(crate) fn apply(
        &self,
        problem: &mut Problem,
        document: &Document,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<IntVar>>, Unstated> {
        let is_empty = self.origins.is_empty() && self.branch_on.is_none();
        let compiled = if is_empty {
            Ok(None)
        } else {
            self.compile(Compiler::new(&self.library, problem).stop_when(should_stop))
        };
        let branch_on = compiled.map_err(|fault| {
            if fault.is_stop() {
                return Unstated::Stopped;
            }
            let error = fault.hint().into_iter().fold(Error::input(&fault), Error::hint);
            let (key, is_name) = &self.origins[fault.origin()];
            document.point(error, key, if *is_name { Part::Name } else { Part::Inside(fault.span()) }).into()
        })?;
        if let Some(output) = &self.output {
            let known: Vec<&str> = problem.arrays.iter().map(|array| &*array.name).collect();
            if let Some(index) = output.iter().position(|name| !known.contains(&&**name)) {
                let error = Error::unknown("variable", &output[index], &known);
                return Err(document.blame(Key::from("problem.output").index(index), error).into());
            }
            problem.arrays.iter_mut().for_each(|array| array.is_output = output.contains(&array.name));
        }
        Ok(branch_on)
    }

    fn compile(&self, mut compiler: Compiler) -> Result<Option<Vec<IntVar>>, csp_lang::Error> {
        self.names.iter().try_for_each(|(name, members)| compiler.names(name, members))?;
        self.definitions.iter().try_for_each(|(head, body)| compiler.define(head, body))?;
        self.parameters.iter().try_for_each(|(name, data)| compiler.parameter(name, data))?;
        self.variables.iter().try_for_each(|(name, shape, domain)| compiler.variable(name, shape, domain))?;
        self.constraints.iter().try_for_each(|(name, rule)| compiler.rule(name.as_deref(), rule))?;
        self.minimize.iter().try_for_each(|objective| compiler.minimize(objective))?;
        self.maximize.iter().try_for_each(|objective| compiler.maximize(objective))?;
        let variables = |texts: &Vec<Text>| {
            texts.iter().map(|text| compiler.variables(text)).collect::<Result<Vec<_>, _>>()
        };
        Ok(self.branch_on.as_ref().map(variables).transpose()?.map(|lists| lists.concat()))
    }
}
