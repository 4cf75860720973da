//! Names, parameters, definitions and variables.

use std::rc::Rc;

use csp_core::{Atom, IntVar, ValueSet};
use csp_problem::Array;
use csp_problem::spelling::excerpt;
use rustc_hash::FxHashSet;

use super::Compiler;
use super::scope::{Definition, Meaning, Scope};
use super::types::check_number;
use super::value::{List, Tag, Value};
use crate::error::{Result, Span};
use crate::syntax::{is_name, parse, parse_head};
use crate::{MAX_NESTING, MAX_VARIABLES, Text};

pub(super) const NOT_CONSTANT: &str = "this must be constant, but it depends on a variable";

/// A constant, as a file gives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// A whole number.
    Number(i64),
    /// A number with decimals.
    Decimal(csp_problem::Fraction),
    /// A text of a data file, and its row, or 0. If it is a declared name, it is that name.
    Word(String, usize),
    /// Items with keys.
    Record(Vec<(String, Data)>),
    /// A header, and rows with a cell for each of its columns.
    Sheet(Vec<String>, Vec<Vec<Data>>),
    /// A name, or an expression over what was declared before.
    Formula(Text),
    /// A list. Its items may be lists, of any lengths.
    List(Vec<Data>),
    /// A list of whole numbers, in a sixth of the room. Collecting items gives this where it can.
    Numbers(Box<[i64]>),
    /// A list with a row of characters for each line. Blank lines, and spaces at the end of a line, are dropped.
    Lines(String),
}

impl From<&str> for Data {
    fn from(formula: &str) -> Self {
        Self::Formula(formula.into())
    }
}

impl FromIterator<Data> for Data {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        let items: Vec<Self> = items.into_iter().collect();
        let whole = |item: &Self| if let Self::Number(number) = *item { Some(number) } else { None };
        items.iter().map(whole).collect::<Option<_>>().map_or(Self::List(items), Self::Numbers)
    }
}

impl Data {
    fn span_or(&self, fallback: Span) -> Span {
        if let Self::Formula(text) = self { text.whole() } else { fallback }
    }
}

/// An array as lists of lists. Each of its `axes` has a length, and a type of index.
pub(super) fn nest(axes: &[(usize, Tag)], vars: &[IntVar], item: &impl Fn(IntVar) -> Value) -> Value {
    let Some((&(length, axis), inner)) = axes.split_first() else { return item(vars[0]) };
    let size = vars.len().checked_div(length).unwrap_or(0);
    Value::List(List::Items(
        (0..length).map(|at| nest(inner, &vars[at * size..][..size], item)).collect(),
        axis,
    ))
}

impl Compiler<'_> {
    fn declare(&mut self, name: &str, at: Span, meaning: Meaning) -> Result<()> {
        match self.globals.insert(name.into(), meaning) {
            None => Ok(()),
            Some(_) => Err(at
                .error(format!("the name `{}` is already taken", excerpt(name)))
                .with_hint("choose another")),
        }
    }

    pub(super) fn declare_value(&mut self, name: &Text, value: Value) -> Result<()> {
        if !is_name(&name.text) {
            let error = name.whole().error(format!("`{}` can't be a name", excerpt(&name.text)));
            return Err(
                error.with_hint("use letters, digits and `_`, start with a letter, and avoid the keywords")
            );
        }
        self.declare(&name.text, name.whole(), Meaning::Value(value))
    }

    /// Declares a set of names. Its members stand for 0, 1, 2, ..., and the set for that range.
    pub fn names(&mut self, name: &Text, members: &[Text]) -> Result<()> {
        self.declare_names(name, members.iter().map(|member| (member.text.clone(), member.whole())).collect())
    }

    pub(super) fn declare_names(&mut self, name: &Text, members: Vec<(String, Span)>) -> Result<()> {
        let tag = Tag::Name(self.name_sets.len() as u32);
        self.name_sets.push((name.text.clone(), members.iter().map(|(member, _)| member.clone()).collect()));
        self.declare_value(name, Value::List(List::Range(0, members.len() as i64 - 1, tag)))?;
        (0..).zip(members).try_for_each(|(value, (member, at))| {
            let folded = self.tables.folded_names.entry(super::tables::folded(&member));
            folded.and_modify(|only| *only = None).or_insert(Some(Value::Constant(value, tag)));
            self.declare(&member, at, Meaning::Value(Value::Constant(value, tag)))
        })
    }

    /// Declares shorthand. `head` is a name, or a name with arguments: `beside(a, b)`.
    pub fn define(&mut self, head: &Text, body: &Text) -> Result<()> {
        let ((name, parameters), body) = (parse_head(head)?, Rc::new(parse(body)?));
        let mut uses = Vec::new();
        body.free_names(&mut parameters.clone(), &mut uses);
        let (mut reached, mut unvisited) = (FxHashSet::default(), uses.iter().collect::<Vec<_>>());
        while let Some(used) = unvisited.pop() {
            if *used == name {
                let error =
                    head.whole().error(format!("the definition of `{}` is recursive", excerpt(&name)));
                return Err(error.with_hint("a definition can't use itself, even through others"));
            }
            unvisited.extend(self.uses.get(used).filter(|_| reached.insert(used)).into_iter().flatten());
        }
        self.uses.insert(name.clone(), uses);
        let meaning = match parameters.is_empty() {
            true => Meaning::deferred(&body, &Scope::default()),
            false => Meaning::Definition(Definition { parameters, body }.into()),
        };
        self.declare(&name, head.whole(), meaning)
    }

    /// Declares a constant.
    pub fn parameter(&mut self, name: &Text, data: &Data) -> Result<()> {
        let value = self.data(data, name.whole())?;
        self.declare_value(name, value)
    }

    pub(super) fn data(&mut self, data: &Data, at: Span) -> Result<Value> {
        match data {
            Data::Number(number) => Ok(Value::number(*number)),
            Data::Decimal(number) => Ok((*number).into()),
            Data::Word(text, row) => Ok(self.word(text, *row)),
            Data::Record(entries) => self.record(entries, at),
            Data::Sheet(header, rows) => self.sheet(header, rows, at),
            Data::List(rows) if !rows.is_empty() && rows.iter().all(|row| matches!(row, Data::Record(_))) => {
                let rows = rows.iter().map(|row| self.data(row, at)).collect::<Result<_>>()?;
                Ok(self.keyed_rows(rows))
            }
            Data::List(items) => items.iter().map(|item| self.data(item, at)).collect(),
            Data::Numbers(numbers) => Ok(numbers.iter().copied().map(Value::number).collect()),
            Data::Lines(text) => {
                self.expand(text.len() as u64, at)?;
                let tag =
                    if text.contains(|c: char| c.is_ascii_digit()) { Tag::Text } else { Tag::Character };
                let row = |line: &str| line.chars().map(|c| Value::Constant(c as i64, tag)).collect();
                Ok(text.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(row).collect())
            }
            // A member of a set of names may have spaces in it.
            Data::Formula(text) => match self.globals.get(&*text.text) {
                Some(Meaning::Value(value @ Value::Constant(..))) => Ok(value.clone()),
                _ => {
                    let value = self.value(&parse(text)?, &Scope::default())?;
                    self.check_constant(&value, text.whole())?;
                    Ok(value)
                }
            },
        }
    }

    fn check_constant(&mut self, value: &Value, at: Span) -> Result<()> {
        let mut unvisited = vec![value];
        while let Some(value) = unvisited.pop() {
            match value {
                Value::List(List::Items(items, _)) => {
                    self.expand(items.len() as u64, at)?;
                    unvisited.extend(items.iter());
                }
                Value::Constant(..)
                | Value::Fraction(csp_expr::Term::Constant(_), _)
                | Value::Word(_)
                | Value::List(_) => {}
                _ => return Err(at.error(NOT_CONSTANT)),
            }
        }
        Ok(())
    }

    /// The numbers in a constant, however its lists nest, and how they are written.
    pub(super) fn constant_set(&mut self, value: &Value, at: Span) -> Result<(ValueSet, Tag)> {
        let (mut ranges, mut common, mut unvisited) = (Vec::new(), None, vec![value]);
        while let Some(value) = unvisited.pop() {
            let (range, tag) = match *value {
                Value::Constant(number, tag) => (number..=number, tag),
                Value::List(List::Range(low, high, tag)) => (low..=high, tag),
                Value::List(List::Items(ref items, _)) => {
                    self.expand(items.len() as u64, at)?;
                    unvisited.extend(items.iter());
                    continue;
                }
                _ => value.whole_constant(at, NOT_CONSTANT).map(|number| (number..=number, Tag::Number))?,
            };
            ranges.push(range);
            common = Some(Tag::common(common.into_iter().chain([tag])));
        }
        Ok((ValueSet::from_ranges(ranges), common.unwrap_or(Tag::Number)))
    }

    fn dimension(&mut self, data: &Data, at: Span) -> Result<(usize, Tag)> {
        let at = data.span_or(at);
        let value = self.data(data, at)?;
        check_number(&value, at)?;
        let (length, tag) = match value {
            Value::Constant(length @ 0.., _) => (length as u64, Tag::Number),
            Value::Constant(length, _) => {
                return Err(at.error(format!("a shape can't have the length {length}")));
            }
            Value::List(list @ List::Range(0, _, tag)) => (list.len(), tag),
            _ => {
                return Err(at
                    .error("a dimension must be a number or a set of names")
                    .with_hint("indices start at 0"));
            }
        };
        Ok((length.try_into().unwrap_or(usize::MAX), tag))
    }

    /// Declares a variable, or with a `shape`, an array of them. The `domain` is a list, a range, or `bool`.
    pub fn variable(&mut self, name: &Text, shape: &[Data], domain: &Data) -> Result<()> {
        let at = name.whole();
        let axes: Vec<_> = shape.iter().map(|data| self.dimension(data, at)).collect::<Result<_>>()?;
        let shape: Vec<usize> = axes.iter().map(|&(length, _)| length).collect();
        if shape.len() > MAX_NESTING {
            return Err(at.error(format!("an array may have at most {MAX_NESTING} dimensions")));
        }
        let room = shape.iter().fold(1, |count: usize, &length| count.saturating_mul(length.max(1)));
        if room.saturating_add(self.problem().model.vars().len()) > MAX_VARIABLES {
            return Err(
                at.error(format!("this array takes the model past the limit of {MAX_VARIABLES} variables"))
            );
        }
        let domain_at = domain.span_or(at);
        let (mut values, tag) = match domain {
            Data::Formula(text) if text.text.trim().eq_ignore_ascii_case("bool") => {
                ((0..=1).into(), Tag::Boolean)
            }
            _ => match self.data(domain, at)? {
                list @ Value::List(_) => {
                    self.check_all_alike([&list], domain_at)?;
                    self.constant_set(&list, domain_at)?
                }
                _ => {
                    return Err(domain_at
                        .error("a domain must be a range, a list or \"bool\", not a number")
                        .with_hint("write \"0..8\" or [3]"));
                }
            },
        };
        let count: usize = shape.iter().product();
        self.expand((count as u64).saturating_mul(values.gaps().count() as u64), domain_at)?;
        if values.is_empty() && count > 0 {
            self.problem_mut().law(|| format!("the domain of {} is empty", name.text), Atom::FALSE);
            values = (0..=0).into();
        }
        let vars = self.problem_mut().model.int_vars(count, values);
        self.check_model(domain_at)?;
        self.declare_value(name, nest(&axes, &vars, &|x| Value::Term(x.into(), tag)))?;
        let mut array = Array::new(&name.text, &shape, vars).written_as(self.notation(tag));
        array.axes = axes.iter().map(|&(_, axis)| self.notation(axis)).collect();
        self.problem_mut().arrays.push(array);
        Ok(())
    }
}
