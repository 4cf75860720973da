//! Lists with keys: the rows and columns of a sheet, and the objects of JSON and TOML.

use std::rc::Rc;

use csp_problem::Fraction;
use csp_problem::spelling::{excerpt, nearest};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::scope::{Meaning, Scope};
use super::value::{List, Tag, Value, Word};
use super::{Compiler, Data};
use crate::Text;
use crate::error::{Result, Span};
use crate::syntax::parse;

/// What a data file holds.
#[derive(Clone, Debug)]
pub struct Table {
    /// What rules call it.
    pub name: Text,
    /// What errors call the file.
    pub file: String,
    /// Its content.
    pub data: Data,
}

/// The key of each item of a list.
pub(super) struct Keys {
    /// For rows, some of the texts that are no names.
    names: Vec<String>,
    /// By the key as it is written, and by its folded form where only one has that.
    positions: FxHashMap<String, Option<usize>>,
    /// Whether the items are the rows of a sheet, which are found by the names in them.
    are_of_rows: bool,
}

/// Some rows, and a column of them.
type Column = (Rc<[Value]>, Value);

/// What is known of all lists with keys.
#[derive(Default)]
pub(super) struct Tables {
    /// The data file that is being declared.
    file: Rc<str>,
    /// Whether texts stay as they are, since names are still to be taken from them.
    keeps_words: bool,
    keys: Vec<Keys>,
    axes: FxHashMap<Vec<String>, Tag>,
    /// Each column that was taken, by the address of its rows, which are kept so that no others get it.
    columns: FxHashMap<(*const Value, Rc<str>), Column>,
    /// Each member of a set of names by its folded form, where only one has that.
    pub(super) folded_names: FxHashMap<String, Option<Value>>,
}

/// A text without what differs between sheets that mean the same.
pub(super) fn folded(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c == '_')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .nfc()
        .collect()
}

impl Keys {
    fn insert(&mut self, key: String, position: usize) {
        self.positions.entry(key).and_modify(|only| *only = None).or_insert(Some(position));
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.positions
            .get(key)
            .or_else(|| self.positions.get(&format!("\0{}", folded(key))))
            .copied()
            .flatten()
    }

    fn missing(&self, key: &str, at: Span) -> crate::Error {
        let noun = if self.are_of_rows { "row" } else { "column or key" };
        let hint = match nearest(key, self.names.iter().map(|name| &**name)) {
            None if self.are_of_rows => "add one, or correct its name".to_owned(),
            Some(near) => format!("did you mean `{}`?", excerpt(near)),
            None => format!(
                "there are {}",
                excerpt(&self.names.iter().take(30).cloned().collect::<Vec<_>>().join(", "))
            ),
        };
        at.error(format!("there is no {noun} `{}`", excerpt(key))).with_hint(hint)
    }
}

impl Tables {
    fn add(&mut self, keys: Keys) -> Tag {
        self.keys.push(keys);
        Tag::Keys(self.keys.len() as u32 - 1)
    }

    fn columns_named(&mut self, names: Vec<String>) -> Tag {
        if let Some(&axis) = self.axes.get(&names) {
            return axis;
        }
        let mut keys = Keys { names: names.clone(), positions: FxHashMap::default(), are_of_rows: false };
        for (at, name) in names.iter().enumerate() {
            keys.insert(name.clone(), at);
            keys.insert(format!("\0{}", folded(name)), at);
        }
        let axis = self.add(keys);
        self.axes.insert(names, axis);
        axis
    }

    pub(super) fn keys(&self, axis: Tag) -> Option<&Keys> {
        if let Tag::Keys(number) = axis { self.keys.get(number as usize) } else { None }
    }
}

impl Compiler<'_> {
    /// Declares what data files hold, and the sets of `names` that are taken from them. Each of those is a name and a
    /// list such as `staff.name`, whose different texts become its members, in order.
    pub fn tables(&mut self, tables: &[Table], names: &[(Text, Text)]) -> Result<()> {
        let declare = |this: &mut Self| {
            tables.iter().try_for_each(|Table { name, file, data }| {
                this.tables.file = (**file).into();
                let value = this.data(data, name.whole())?;
                this.declare_value(name, value)
            })
        };
        if !names.is_empty() {
            self.tables.keeps_words = true;
            declare(self)?;
            names.iter().try_for_each(|(name, source)| self.names_from(name, source))?;
            tables.iter().for_each(|table| _ = self.globals.remove(&*table.name.text));
            self.tables.keeps_words = false;
        }
        declare(self)
    }

    fn names_from(&mut self, name: &Text, source: &Text) -> Result<()> {
        let (at, mut items) = (source.whole(), Vec::new());
        let list = self.value(&parse(source)?, &Scope::default())?;
        self.flatten(list, &mut items, at)?;
        let (mut members, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        for item in items {
            let text = match item {
                Value::Word(word) if word.text.is_empty() => return Err(word.error(at)),
                Value::Word(word) => word.text.nfc().collect(),
                Value::Constant(value, tag @ Tag::Name(_)) => self.notation(tag).show(value).into_owned(),
                _ => {
                    return Err(at
                        .error("names must be texts, but this has a number")
                        .with_hint("write P1 for 1, or index by place"));
                }
            };
            if seen.insert(folded(&text)) {
                members.push(text);
            }
        }
        self.declare_names(name, members.into_iter().map(|member| (member, at)).collect())
    }

    pub(super) fn word(&self, text: &str, row: usize) -> Value {
        if let Some(Meaning::Value(name @ Value::Constant(_, Tag::Name(_)))) = self.globals.get(text) {
            return name.clone();
        }
        let plain = folded(text);
        // JSON often has its numbers in quotes. A sheet's were read already, by its own mark for decimals.
        let number = Fraction::parse(&plain).filter(|_| row == 0 && !self.tables.keeps_words);
        match (self.tables.folded_names.get(&plain), number, &*plain) {
            (Some(Some(name)), ..) => name.clone(),
            (_, Some(number), _) => plain.parse().map_or_else(|_| number.into(), Value::number),
            (.., "true" | "yes") if !self.tables.keeps_words => Value::Constant(1, Tag::Boolean),
            (.., "false" | "no") if !self.tables.keeps_words => Value::Constant(0, Tag::Boolean),
            _ => Value::Word(Word { text: text.to_owned(), place: (self.tables.file.clone(), row) }.into()),
        }
    }

    pub(super) fn record(&mut self, entries: &[(String, Data)], at: Span) -> Result<Value> {
        let axis = self.tables.columns_named(entries.iter().map(|(key, _)| key.clone()).collect());
        Ok(Value::List(List::Items(
            entries.iter().map(|(_, data)| self.data(data, at)).collect::<Result<_>>()?,
            axis,
        )))
    }

    pub(super) fn sheet(&mut self, header: &[String], rows: &[Vec<Data>], at: Span) -> Result<Value> {
        let across = self.tables.columns_named(header.to_vec());
        let row = |row: &Vec<Data>| {
            Ok(Value::List(List::Items(
                row.iter().map(|cell| self.data(cell, at)).collect::<Result<_>>()?,
                across,
            )))
        };
        let rows = rows.iter().map(row).collect::<Result<_>>()?;
        Ok(self.keyed_rows(rows))
    }

    /// Rows that have any text are found by their first name of each set, and others by their place.
    pub(super) fn keyed_rows(&mut self, rows: Rc<[Value]>) -> Value {
        let mut keys = Keys { names: Vec::new(), positions: FxHashMap::default(), are_of_rows: true };
        for (at, row) in rows.iter().enumerate() {
            let Value::List(List::Items(cells, _)) = row else { continue };
            let mut sets = Vec::new();
            for cell in cells.iter() {
                match cell {
                    &Value::Constant(member, Tag::Name(set)) if !sets.contains(&set) => {
                        sets.push(set);
                        keys.insert(self.name_sets[set as usize].1[member as usize].clone(), at);
                    }
                    Value::Word(word) if !word.text.is_empty() && keys.names.len() < 1000 => {
                        keys.names.push(word.text.clone())
                    }
                    _ => {}
                }
            }
        }
        let has_text = !(keys.names.is_empty() && keys.positions.is_empty());
        Value::List(List::Items(rows, if has_text { self.tables.add(keys) } else { Tag::Number }))
    }

    /// `value.key`: an item of a list with keys, or that item of each of its rows.
    pub(super) fn field(&mut self, value: Value, key: &Rc<str>, at: Span) -> Result<Value> {
        let (rows, axis) = match &value {
            Value::List(List::Items(items, axis)) => (items, *axis),
            Value::Choice(choice) => {
                self.expand(choice.0.len() as u64, at)?;
                let options = choice
                    .0
                    .iter()
                    .map(|option| self.field(option.clone(), key, at))
                    .collect::<Result<_>>()?;
                return self.select(options, choice.1, at);
            }
            _ => {
                return Err(at.error(format!("what comes before `.{}` has no columns or keys", excerpt(key))));
            }
        };
        if let Some(keys) = self.tables.keys(axis).filter(|keys| !keys.are_of_rows) {
            return keys
                .position(key)
                .map(|position| rows[position].clone())
                .ok_or_else(|| keys.missing(key, at));
        }
        let address = (rows.as_ptr(), key.clone());
        if let Some((_, column)) = self.tables.columns.get(&address) {
            return Ok(column.clone());
        }
        self.expand(rows.len() as u64, at)?;
        let cells = self.descend(at, |this| {
            rows.iter().map(|row| this.field(row.clone(), key, at)).collect::<Result<_>>()
        })?;
        let column = Value::List(List::Items(cells, axis));
        self.tables.columns.insert(address, (rows.clone(), column.clone()));
        Ok(column)
    }

    /// `list[position]` as a plain list and index, where the list has keys and the index is a name. So the order of a
    /// sheet's rows does not matter.
    pub(super) fn by_key(&mut self, list: Value, position: Value, at: Span) -> Result<(Value, Value)> {
        let (Some(keys), Tag::Name(set)) = (self.tables.keys(list.axis()), position.tag()) else {
            return Ok((list, position));
        };
        let names = self.name_sets[set as usize].1.clone();
        let find = |name: &String| match keys.position(name) {
            Some(position) => Ok(position as i64),
            None if keys.positions.contains_key(name) => {
                Err(at.error(format!("there are several rows for `{}`", excerpt(name))))
            }
            None => Err(keys.missing(name, at)),
        };
        if let Value::Constant(name, _) = position {
            return Ok((list, Value::number(find(&names[name as usize])?)));
        }
        let places: Vec<i64> = names.iter().map(find).collect::<Result<_>>()?;
        let place = self.index(places.into_iter().map(Value::number).collect(), position, at)?;
        Ok((list, place))
    }
}
