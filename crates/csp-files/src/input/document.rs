//! A problem file, with the keys that were set over it, and the way back from a key to its line.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use csp_lang::Data;
use csp_problem::spelling::{excerpt, same_name};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::key::Step;
use super::layout::{Layout, literal_offset};
use super::long_lists::LongList;
use super::reader::Reader;
use super::{Disk, Files, Key, Source};
use crate::Error;
use crate::error::Place;

/// The largest TOML file, in megabytes.
const LARGEST_FILE: u64 = 32;
/// The tables whose keys are the user's own names, which are exact.
const USER_TABLES: [&str; 5] = ["data", "parameters", "variables", "names", "define"];

/// Which part of an entry an error points to.
#[derive(Clone, Debug)]
pub(crate) enum Part {
    Name,
    Value,
    /// Bytes of a string.
    Inside(Range<usize>),
}

/// A problem file. Any key can be set over what the file says, and errors still point to where a value came from.
#[derive(Clone, Debug)]
pub struct Document {
    source: Arc<Source>,
    folder: PathBuf,
    /// What the paths of keys that are set are relative to. At first, the working directory.
    pub working_folder: PathBuf,
    /// The `long_lists` are empty here.
    root: Value,
    long_lists: Vec<LongList>,
    /// Each key that was set, and the words that set it.
    settings: Vec<(Key, String)>,
    /// Only errors need it.
    layout: Arc<OnceLock<Layout>>,
}

impl Document {
    /// Reads a TOML file from the disk.
    ///
    /// # Errors
    /// If it can't be read, or is not TOML.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_from(&Disk, path)
    }

    /// Reads a TOML file of `files`.
    ///
    /// # Errors
    /// If it can't be read, or is not TOML.
    pub fn read_from(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { folder, ..Self::of(Source::read(files, path, LARGEST_FILE)?)? })
    }

    /// Parses TOML. Errors call it `name`, and paths in it are relative to the working directory.
    ///
    /// # Errors
    /// If it is not TOML.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::of(Source::new(name, text.to_owned()))
    }

    fn of(source: Source) -> Result<Self, Error> {
        let long_lists = LongList::all_in(&source.text);
        let brief = LongList::hide(&long_lists, &source.text);
        let root = brief.parse::<Table>().map_err(|error| {
            let span = error.span().unwrap_or_default();
            let error = Error::input(format!("this is not valid TOML: {}", error.message().trim()));
            source.lookalike_near(span.start).into_iter().fold(error, Error::hint).at(source.place(span))
        })?;
        let garbled = || Layout::of_file(&brief).find(&source.text, char::REPLACEMENT_CHARACTER);
        if let Some(at) = source.is_garbled.then(garbled).flatten() {
            return Err(Error::input("this file is not in UTF-8")
                .hint("save it as UTF-8")
                .at(source.place(at..at)));
        }
        let (source, root) = (Arc::new(source), Value::Table(root));
        let (folder, working_folder) = Default::default();
        Ok(Self {
            source,
            folder,
            working_folder,
            root,
            long_lists,
            settings: Vec::new(),
            layout: Arc::default(),
        })
    }

    /// The name of the file.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Sets a dotted key to a TOML value. What is not one is taken for a string.
    ///
    /// # Errors
    /// If the key leads through something that is not a table.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        self.set_from(&format!("{key}={value}"), key, value)
    }

    /// Like [`set`](Self::set), with the words that errors should quote.
    ///
    /// # Errors
    /// As for `set`.
    pub fn set_from(&mut self, words: &str, key: &str, value: &str) -> Result<(), Error> {
        match value.trim().parse::<Value>() {
            Err(error) if value.starts_with(['[', '{', '"']) => {
                let message = format!("this is not a TOML value: {}", error.message().trim());
                Err(Error::input(message).at(Place::Argument(excerpt(words))))
            }
            Ok(Value::Datetime(_)) | Err(_) => self.put(words, key, value.into()),
            Ok(value) => self.put(words, key, value),
        }
    }

    pub(crate) fn put(&mut self, words: &str, key: &str, value: Value) -> Result<(), Error> {
        let (mut slot, mut spelled) = (&mut self.root, Key::default());
        for name in key.split('.').map(str::trim) {
            let Value::Table(table) = slot else {
                let message = format!("{spelled} is not a table, so it has no key {:?}", excerpt(name));
                return Err(Error::input(message).at(Place::Argument(excerpt(words))));
            };
            let name = spelling(table, &spelled, name).unwrap_or(name).to_owned();
            spelled = spelled.child(&name);
            if !table.contains_key(&name) {
                self.settings.push((spelled.clone(), excerpt(words)));
            }
            slot = table.entry(name).or_insert_with(|| Table::new().into());
        }
        *slot = value;
        self.long_lists.retain(|list| !list.key.0.starts_with(&spelled.0));
        self.settings.push((spelled, excerpt(words)));
        Ok(())
    }

    /// The value at `key`, and the key as the file spells it, as far as it exists.
    fn find(&self, key: &Key) -> (Option<&Value>, Key) {
        Self::find_in(&self.root, key)
    }

    /// The tree, with the items of each long list that `key` leads to or into.
    fn tree_for(&self, key: &Key) -> Cow<'_, Value> {
        let (mut root, (value, spelled)) = (Cow::Borrowed(&self.root), self.find(key));
        let is_reached =
            |list: &&LongList| list.key == spelled || value.is_some() && list.key.0.starts_with(&spelled.0);
        for list in self.long_lists.iter().filter(is_reached) {
            slot(root.to_mut(), &list.key).into_iter().for_each(|slot| *slot = list.read(&self.source.text));
        }
        root
    }

    fn find_in<'a>(root: &'a Value, key: &Key) -> (Option<&'a Value>, Key) {
        let (mut value, mut spelled) = (root, Key::default());
        for step in &key.0 {
            let next = match (step, value) {
                (Step::Name(name), Value::Table(table)) => {
                    spelling(table, &spelled, name).map(|name| (&table[name], spelled.child(name)))
                }
                (&Step::Index(at), Value::Array(items)) => {
                    items.get(at).map(|item| (item, spelled.index(at)))
                }
                _ => None,
            };
            let Some(next) = next else { return (None, spelled) };
            (value, spelled) = next;
        }
        (Some(value), spelled)
    }

    /// Whether there is a value at `key`.
    pub fn has(&self, key: impl Into<Key>) -> bool {
        let key = key.into();
        self.find(&key).0.is_some() || Self::find_in(&self.tree_for(&key), &key).0.is_some()
    }

    /// Reads the value at `key`; a missing one reads as an empty table.
    ///
    /// # Errors
    /// If it does not have the form of a `T`.
    pub fn get<T: DeserializeOwned>(&self, key: impl Into<Key>) -> Result<T, Error> {
        self.get_except(&key.into(), &[])
    }

    /// Reads the value at `key`, if there is one.
    ///
    /// # Errors
    /// As for [`get`](Self::get).
    pub fn get_if_given<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        self.has(key).then(|| self.get(key)).transpose()
    }

    /// Like [`get`](Self::get), for a table whose `others` keys are read elsewhere.
    ///
    /// # Errors
    /// As for `get`.
    pub fn get_except<T: DeserializeOwned>(&self, key: &Key, others: &[&str]) -> Result<T, Error> {
        self.get_in(&self.tree_for(key), key, others)
    }

    /// Like [`get`](Self::get), but each [long list](Self::long_list) reads as an empty one.
    pub(crate) fn get_briefly<T: DeserializeOwned>(&self, key: impl Into<Key>) -> Result<T, Error> {
        self.get_in(&self.root, &key.into(), &[])
    }

    /// The parameter at `key`, if it is a long list of numbers.
    pub(crate) fn long_list(&self, key: &Key) -> Option<Data> {
        let spelled = self.find(key).1;
        self.long_lists.iter().find(|list| list.key == spelled).map(|list| list.read(&self.source.text))
    }

    fn get_in<T: DeserializeOwned>(&self, root: &Value, key: &Key, others: &[&str]) -> Result<T, Error> {
        let empty = Value::Table(Table::new());
        T::deserialize(Reader { value: Self::find_in(root, key).0.unwrap_or(&empty), others }).map_err(
            |mismatch| {
                let key = Key(key.0.iter().cloned().chain(mismatch.steps.iter().rev().cloned()).collect());
                let (error, part) = mismatch.describe(&key);
                self.point(error, &key, part)
            },
        )
    }

    /// Makes `error` point to the value at `key`, or if there is none, to the table that lacks it.
    pub fn blame(&self, key: impl Into<Key>, error: Error) -> Error {
        self.point(error, &key.into(), Part::Value)
    }

    /// The words that set `key`, if it is not the file's own.
    fn setter(&self, spelled: &Key) -> Option<&str> {
        let setting = self.settings.iter().rev().find(|(set, _)| spelled.0.starts_with(&set.0));
        setting.map(|(_, words)| words.as_str())
    }

    pub(crate) fn point(&self, error: Error, key: &Key, part: Part) -> Error {
        let (value, spelled) = self.find(key);
        if let Some(words) = self.setter(&spelled) {
            return match (part.clone(), value.and_then(Value::as_str)) {
                (Part::Inside(span), Some(text)) => {
                    error.at(Source::new(&format!("<{spelled}>"), text.into()).place(span))
                }
                _ if value.is_none_or(Value::is_table) && matches!(part, Part::Value) => error,
                _ => error.at(Place::Argument(words.to_owned())),
            };
        }
        let text = &self.source.text;
        let mut node = self.layout.get_or_init(|| Layout::of_file(&LongList::hide(&self.long_lists, text)));
        let mut spans = None;
        for step in &spelled.0 {
            let Some(child) = node.child(step) else { break };
            (spans, node) = (Some((child.name.clone(), child.value.clone())), child);
        }
        let Some((name, whole)) = spans else { return error.at(Place::File(self.source.name.clone())) };
        error.at(self.source.place(match part {
            Part::Name => name,
            Part::Inside(span) if value.is_some_and(Value::is_str) => {
                let in_file = |at| whole.start + literal_offset(&text[whole.clone()], at);
                in_file(span.start)..in_file(span.end)
            }
            _ => whole,
        }))
    }

    /// The path at `key`: relative to the file if the file gave it, else to the working directory.
    pub(crate) fn path(&self, key: &Key, path: &str) -> PathBuf {
        if self.setter(&self.find(key).1).is_some() { &self.working_folder } else { &self.folder }.join(path)
    }

    /// Replaces the path at `key`, if there is one.
    pub(super) fn rename(&mut self, key: &Key, path: &str) {
        let (Some(Value::String(_)), spelled) = self.find(key) else { return };
        slot(&mut self.root, &spelled).into_iter().for_each(|slot| *slot = path.into());
    }
}

fn slot<'a>(root: &'a mut Value, spelled: &Key) -> Option<&'a mut Value> {
    spelled.0.iter().try_fold(root, |value, step| match step {
        Step::Name(name) => value.get_mut(name),
        &Step::Index(at) => value.get_mut(at),
    })
}

/// How `table`, which is at `parent`, spells `name`.
fn spelling<'a>(table: &'a Table, parent: &Key, name: &str) -> Option<&'a str> {
    let is_exact =
        matches!(&parent.0[..], [Step::Name(top)] if USER_TABLES.iter().any(|table| same_name(table, top)));
    let similar = || table.keys().find(|key| !is_exact && same_name(key, name));
    table.get_key_value(name).map(|(key, _)| key).or_else(similar).map(String::as_str)
}
