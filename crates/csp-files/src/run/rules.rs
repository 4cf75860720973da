//! The variables, rules and objective that a problem file adds to its puzzle.

use csp_core::IntVar;
use csp_lang::{Compiler, Data, Library, Rule, Table, Text};
use csp_problem::spelling::nearest;
use csp_problem::{Fraction, Problem};
use indexmap::IndexMap;
use serde::Deserialize;

use super::written::Written;
use crate::input::{Part, data};
use crate::{Document, Error, Input, Key};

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
    #[serde(rename = "for")]
    each: Option<String>,
    cost: Option<Written>,
}

/// Whether a table is `{ text = ... }` or `{ file = ... }`, maybe misspelt, rather than values by name.
fn means_lines(table: &IndexMap<String, Written>) -> bool {
    let is_like = |(key, value): (&String, &Written)| {
        matches!(value, Written::Formula(_)) && nearest(key, ["text", "file"]).is_some()
    };
    table.iter().all(is_like)
}

/// All of a file that is in the expression language.
#[derive(Default)]
pub(crate) struct Rules {
    library: Library,
    /// Where each text is, by its origin, and whether it is the key itself.
    origins: Vec<(Key, bool)>,
    names: Vec<(Text, Vec<Text>)>,
    tables: Vec<Table>,
    /// The sets of names that are taken from the tables.
    listed_names: Vec<(Text, Text)>,
    definitions: Vec<(Text, Text)>,
    parameters: Vec<(Text, Data)>,
    variables: Vec<(Text, Vec<Data>, Data)>,
    constraints: Vec<Rule>,
    goals: Vec<Text>,
    is_maximized: bool,
    output: Option<Vec<Text>>,
    branch_on: Option<Vec<Text>>,
    decisions: Option<Vec<Text>>,
    /// Whether the value being read may be a table with keys of its own, as only a parameter may.
    allows_keys: bool,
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
        for (name, file) in document.get::<IndexMap<String, String>>("data")? {
            let key = Key::from("data").child(&name);
            let data = data::read(&input.file(&key, &file)?, &file)?;
            let table = Table { name: rules.name(&key, name), file, data };
            rules.tables.push(table);
        }
        for (name, members) in document.get::<IndexMap<String, Written>>("names")? {
            let key = Key::from("names").child(&name);
            let name = rules.name(&key, name);
            if let Written::Formula(source) = members {
                let entry = (name, rules.text(&key, source));
                rules.listed_names.push(entry);
            } else {
                let entry = (name, rules.texts(&key, document.get(&key)?));
                rules.names.push(entry);
            }
        }
        for (head, body) in document.get::<IndexMap<String, String>>("define")? {
            let key = Key::from("define").child(&head);
            let entry = (rules.name(&key, head), rules.text(&key, body));
            rules.definitions.push(entry);
        }
        rules.allows_keys = true;
        for (name, value) in document.get_briefly::<IndexMap<String, Written>>("parameters")? {
            let key = Key::from("parameters").child(&name);
            let name = rules.name(&key, name);
            let data =
                document.long_list(&key).map_or_else(|| rules.data(&key, value, document, input), Ok)?;
            rules.parameters.push((name, data));
        }
        rules.allows_keys = false;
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
                Written::Formula(rule) => Rule { rule: rules.text(&key, rule), ..Rule::default() },
                Written::Table => {
                    let NamedRule { name, rule, each, cost } = document.get(&key)?;
                    let each = each.map(|each| rules.text(&key.child("for"), each));
                    let cost = cost.map(|cost| rules.formula(&key.child("cost"), cost, input)).transpose()?;
                    Rule { name, rule: rules.text(&key.child("rule"), rule), each, cost }
                }
                _ => {
                    return Err(
                        input.error(key, "a rule must be a string, or { name = \"...\", rule = \"...\" }")
                    );
                }
            };
            rules.constraints.push(entry);
        }
        rules.read_goals(document, input)?;
        rules.output =
            document.get_if_given("problem.output")?.map(|list| rules.texts(&"problem.output".into(), list));
        rules.branch_on = document
            .get_if_given("search.branch_on")?
            .map(|list| rules.texts(&"search.branch_on".into(), list));
        rules.decisions = document
            .get_if_given("search.decisions")?
            .map(|list| rules.texts(&"search.decisions".into(), list));
        Ok(rules)
    }

    fn text(&mut self, key: &Key, text: String) -> Text {
        self.origins.push((key.clone(), false));
        Text { origin: self.origins.len() - 1, text }
    }

    fn texts(&mut self, key: &Key, texts: Vec<String>) -> Vec<Text> {
        texts.into_iter().enumerate().map(|(index, text)| self.text(&key.index(index), text)).collect()
    }

    fn formula(&mut self, key: &Key, value: Written, input: &Input) -> Result<Text, Error> {
        let text = match value {
            Written::Number(number) => number.to_string(),
            Written::Decimal(number) if number.is_finite() => number.to_string(),
            Written::Formula(text) => text,
            _ => return Err(input.error(key, "this must be a number, or a string with an expression")),
        };
        Ok(self.text(key, text))
    }

    fn read_goals(&mut self, document: &Document, input: &Input) -> Result<(), Error> {
        let given = (document.get_if_given("problem.minimize")?, document.get_if_given("problem.maximize")?);
        self.is_maximized = given.1.is_some();
        let key = Key::from(if self.is_maximized { "problem.maximize" } else { "problem.minimize" });
        self.goals = match given {
            (Some(_), Some(_)) => return Err(input.error(key, "give `minimize` or `maximize`, not both")),
            (None, None) if self.constraints.iter().all(|rule| rule.cost.is_none()) => Vec::new(),
            (None, None) => vec![self.text(&"problem.constraints".into(), "0".to_owned())],
            (Some(goals), _) | (_, Some(goals)) => match goals {
                Written::Formula(goal) => vec![self.text(&key, goal)],
                Written::List(goals) if !goals.is_empty() => {
                    let goal = |(index, goal)| self.formula(&key.index(index), goal, input);
                    goals.into_iter().enumerate().map(goal).collect::<Result<_, _>>()?
                }
                _ => {
                    return Err(
                        input.error(key, "this must be a string with an expression, or a list of those")
                    );
                }
            },
        };
        Ok(())
    }

    fn name(&mut self, key: &Key, text: String) -> Text {
        self.origins.push((key.clone(), true));
        Text { origin: self.origins.len() - 1, text }
    }

    fn data(&mut self, key: &Key, value: Written, document: &Document, input: &Input) -> Result<Data, Error> {
        Ok(match value {
            Written::Number(number) => Data::Number(number),
            Written::Decimal(number) => Data::Decimal(
                Fraction::parse(&number.to_string())
                    .ok_or_else(|| input.error(key, "a number must be finite, and have at most 18 digits"))?,
            ),
            Written::Truth(truth) => Data::Formula(self.text(key, truth.to_string())),
            Written::Formula(text) => Data::Formula(self.text(key, text)),
            Written::List(items) => {
                let item = |(index, item)| self.data(&key.index(index), item, document, input);
                Data::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
            }
            Written::Table if self.allows_keys && !means_lines(&document.get(key)?) => {
                let entry = |(name, value): (String, Written)| {
                    let data = self.data(&key.child(&name), value, document, input)?;
                    Ok((name, data))
                };
                Data::Record(
                    document
                        .get::<IndexMap<_, _>>(key)?
                        .into_iter()
                        .map(entry)
                        .collect::<Result<_, Error>>()?,
                )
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
        !(self.constraints.is_empty() && self.variables.is_empty() && self.goals.is_empty())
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
            Ok([None, None])
        } else {
            self.compile(Compiler::new(&self.library, problem).stop_when(should_stop))
        };
        let [branch_on, decisions] = compiled.map_err(|fault| {
            if fault.is_stop() {
                return Unstated::Stopped;
            }
            let error = fault.hint().into_iter().fold(Error::input(&fault), Error::hint);
            let (key, is_name) = &self.origins[fault.origin()];
            document.point(error, key, if *is_name { Part::Name } else { Part::Inside(fault.span()) }).into()
        })?;
        if let Some(output) = &self.output {
            for array in &mut problem.arrays {
                array.is_output = output.iter().any(|shown| shown.text == array.name);
            }
        }
        if let Some(decisions) = decisions {
            problem.decisions = decisions;
        }
        Ok(branch_on)
    }

    /// Returns the variables of `branch_on`, and of `decisions`.
    fn compile(&self, mut compiler: Compiler) -> Result<[Option<Vec<IntVar>>; 2], csp_lang::Error> {
        self.names.iter().try_for_each(|(name, members)| compiler.names(name, members))?;
        compiler.tables(&self.tables, &self.listed_names)?;
        self.definitions.iter().try_for_each(|(head, body)| compiler.define(head, body))?;
        self.parameters.iter().try_for_each(|(name, data)| compiler.parameter(name, data))?;
        self.variables.iter().try_for_each(|(name, shape, domain)| compiler.variable(name, shape, domain))?;
        self.constraints.iter().try_for_each(|rule| compiler.rules(rule))?;
        compiler.optimize(&self.goals, self.is_maximized)?;
        self.output.iter().flatten().try_for_each(|shown| compiler.output(shown))?;
        let mut variables = |texts: &Option<Vec<Text>>| {
            let Some(texts) = texts else { return Ok(None) };
            let lists = texts.iter().map(|text| compiler.variables(text)).collect::<Result<Vec<_>, _>>();
            lists.map(|lists| Some(lists.concat()))
        };
        Ok([variables(&self.branch_on)?, variables(&self.decisions)?])
    }
}
