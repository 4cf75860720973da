//! A problem together with the files that it names, free of where they were.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml::{Table, Value};
use toml_writer::ToTomlKey;

use super::{Document, Key};
use crate::Error;

/// The tables that say what the solutions are.
const STATEMENT: [&str; 6] = ["problem", "parameters", "variables", "names", "define", "data"];
const NAME_DIGITS: usize = 32;

/// SHA-256, in hexadecimal.
pub fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// A name for a file that depends only on its text and its ending.
pub fn name_by_content(text: &str, like: &Path) -> String {
    let is_plain = |ending: &&str| ending.len() <= 8 && ending.chars().all(|c| c.is_ascii_alphanumeric());
    let ending = like.extension().and_then(|ending| ending.to_str()).filter(is_plain).unwrap_or("txt");
    format!("{}.{ending}", &digest(text)[..NAME_DIGITS])
}

/// What tells one problem from another. The settings of the search, comments, layout and paths play no part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    sha256: String,
    /// The seed of the search, if the problem is drawn from it.
    seed: Option<u64>,
}

impl Identity {
    /// Whether both are of one problem.
    pub fn matches(&self, other: &Self) -> bool {
        self.sha256 == other.sha256 && self.seed.zip(other.seed).is_none_or(|(own, other)| own == other)
    }
}

/// A problem together with the files that it names, free of where they were.
#[derive(Debug)]
pub struct Portable {
    document: Document,
    /// The key of each path, and its name in `files`.
    paths: Vec<(Key, String)>,
    /// The text of each file, by a name that depends only on that text.
    pub files: BTreeMap<String, String>,
    seed: Option<u64>,
    /// [`Kind::NAME_KEYS`](crate::Kind::NAME_KEYS).
    name_keys: &'static [&'static str],
}

fn plain(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

fn with_sorted_keys(value: Value) -> Value {
    match value {
        Value::Array(items) => Value::Array(items.into_iter().map(with_sorted_keys).collect()),
        Value::Table(table) => {
            let sorted: BTreeMap<_, _> = table.into_iter().collect();
            Value::Table(sorted.into_iter().map(|(key, value)| (key, with_sorted_keys(value))).collect())
        }
        other => other,
    }
}

fn write(tables: IndexMap<String, Table>) -> String {
    let mut text = String::new();
    for (name, table) in tables {
        text += &format!("[{}]\n", name.to_toml_key());
        // Each on its own line: as a section, a parameter's table would move behind those that use it.
        text.extend(table.iter().map(|(key, value)| format!("{} = {value}\n", key.to_toml_key())));
    }
    text
}

impl Portable {
    /// `read` has the key, the new name and the text of each file.
    pub(super) fn new(
        document: &Document,
        read: Vec<(Key, String, String)>,
        seed: Option<u64>,
        name_keys: &'static [&'static str],
    ) -> Self {
        let (paths, files) =
            read.into_iter().map(|(key, name, text)| ((key, name.clone()), (name, text))).unzip();
        Self { document: document.clone(), paths, files, seed, name_keys }
    }

    fn with_paths(&self, path_of: impl Fn(&str) -> &str) -> Document {
        let mut document = self.document.clone();
        self.paths.iter().for_each(|(key, name)| document.rename(key, path_of(name)));
        document
    }

    /// A problem file, for a folder that holds `files`.
    ///
    /// # Errors
    /// None, for the problem of a job.
    pub fn to_toml(&self) -> Result<String, Error> {
        Ok(write(self.with_paths(|name| name).get(Key::default())?))
    }

    /// A file of the problem alone, for any folder of this machine, with more `rules`. An `entry` of `[problem]` takes
    /// the place of its `file`.
    pub(crate) fn with(&self, entry: Option<(&str, String)>, rules: &[String]) -> Result<String, Error> {
        let mut document = self.document.clone();
        for (key, _) in &self.paths {
            let path = document.path(key, &document.get::<String>(key)?);
            if path == Path::new("-") && entry.is_none() {
                return Err(
                    Error::input("a problem file can't name standard input").hint("save that to a file")
                );
            }
            document.rename(key, &std::path::absolute(&path).unwrap_or(path).to_string_lossy());
        }
        let mut tables: IndexMap<String, Table> = IndexMap::new();
        for name in STATEMENT {
            tables.extend(
                Some((name.to_owned(), document.get::<Table>(name)?)).filter(|(_, table)| !table.is_empty()),
            );
        }
        let problem = tables.entry("problem".to_owned()).or_default();
        if let Some((key, text)) = entry {
            problem.retain(|name, _| ![key, "file"].contains(&&*plain(name)));
            problem.insert(key.to_owned(), text.into());
        }
        if !rules.is_empty() {
            let mut all: Vec<Value> = document.get_if_given("problem.constraints")?.unwrap_or_default();
            all.extend(rules.iter().cloned().map(Value::from));
            problem.retain(|name, _| plain(name) != "constraints");
            problem.insert("constraints".to_owned(), all.into());
        }
        let seed = self.seed.map(|seed| format!("[search]\nseed = {seed}\n"));
        Ok(write(tables) + &seed.unwrap_or_default())
    }

    /// What tells it from other problems. What goes into this is part of the stored formats.
    ///
    /// # Errors
    /// None, for the problem of a job.
    pub fn identity(&self) -> Result<Identity, Error> {
        let document = self.with_paths(|name| &name[..NAME_DIGITS]);
        let mut tables = Vec::new();
        for name in STATEMENT {
            let entries = document.get::<Table>(name)?.into_iter();
            let mut entries: Vec<_> = entries.map(|(key, value)| (key, with_sorted_keys(value))).collect();
            if name == "problem" {
                for (key, value) in &mut entries {
                    *key = plain(key);
                    let is_a_name = key == "kind" || self.name_keys.iter().any(|name| plain(name) == *key);
                    if let (true, Value::String(name)) = (is_a_name, value) {
                        *name = plain(name);
                    }
                }
                entries.sort_by(|a, b| a.0.cmp(&b.0));
            }
            // Stored digests of problems without data hold no place for it.
            if name != "data" || !entries.is_empty() {
                tables.push(entries);
            }
        }
        let sha256 = digest(&serde_json::to_string(&tables).map_err(Error::failure)?);
        Ok(Identity { sha256, seed: self.seed })
    }
}
