//! Things that a problem file chooses by name.

use std::sync::Arc;

use csp_problem::spelling::same_name;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Document, Error, Key};

/// Makes the thing from its table of parameters, if the file gave one.
type Maker<T> = dyn Fn(&Document, &Key) -> Result<T, Error> + Send + Sync;

#[derive(Clone)]
struct Entry<T> {
    name: String,
    summary: String,
    make: Arc<Maker<T>>,
}

/// The heuristics of one sort, or the workers. A problem file chooses one as `"luby"`, or as `{ name = "luby", base = 50 }`.
///
/// ```
/// use csp_files::{Document, Job, Registry};
///
/// #[derive(serde::Deserialize)]
/// struct Patience {
///     thousands: Option<u64>,
/// }
///
/// let mut registry = Registry::standard();
/// registry.restarts.add_with("patient", "Luby, in thousands of failures", |Patience { thousands }| {
///     Ok(csp_core::Luby::new(1000 * thousands.unwrap_or(1)))
/// });
/// let file = "problem = { kind = 'nqueens', n = 8 }\nsearch.restarts = { name = 'patient', thousands = 5 }";
/// Job::new(&registry, Document::parse("queens.toml", file)?)?;
/// # Ok::<(), csp_files::Error>(())
/// ```
#[derive(Clone)]
pub struct Catalog<T> {
    noun: &'static str,
    entries: Vec<Entry<T>>,
}

#[derive(Deserialize)]
struct NoParameters {}

impl<T: 'static> Catalog<T> {
    pub(super) fn new(noun: &'static str) -> Self {
        Self { noun, entries: Vec::new() }
    }

    /// Adds a heuristic with no parameters. It replaces any other of that name.
    pub fn add(
        &mut self,
        name: &str,
        summary: &str,
        heuristic: impl Into<T> + Clone + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_with(name, summary, move |NoParameters {}| Ok(heuristic.clone()))
    }

    /// Adds a heuristic that `make` builds from its parameters, or refuses with a message. Give each parameter a
    /// default, or the bare name won't do.
    pub fn add_with<P: DeserializeOwned, H: Into<T>>(
        &mut self,
        name: &str,
        summary: &str,
        make: impl Fn(P) -> Result<H, String> + Send + Sync + 'static,
    ) -> &mut Self {
        let make = move |document: &Document, key: &Key| {
            let name = key.child("name");
            // Under a bare name there is nothing, which reads as an empty table.
            let parameters = document.get_except(if document.has(&name) { key } else { &name }, &["name"])?;
            make(parameters).map(Into::into).map_err(|message| document.blame(key, Error::input(message)))
        };
        self.entries.retain(|entry| entry.name != name);
        self.entries.push(Entry { name: name.to_owned(), summary: summary.to_owned(), make: Arc::new(make) });
        self
    }

    /// The heuristic that `document` chooses at `key`, if it chooses one.
    pub(crate) fn chosen(&self, document: &Document, key: impl Into<Key>) -> Result<Option<T>, Error> {
        let key = key.into();
        if !document.has(&key) {
            return Ok(None);
        }
        let name_key = if document.has(key.child("name")) { key.child("name") } else { key.clone() };
        let typed: String = document
            .get(&name_key)
            .map_err(|error| error.hint("write a name, or a table with `name` and parameters"))?;
        let names: Vec<&str> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
        let index = position(self.noun, &typed, &names).map_err(|error| document.blame(&name_key, error))?;
        (self.entries[index].make)(document, &key).map(Some)
    }

    /// The name and summary of each.
    pub(crate) fn lines(&self) -> Vec<(&str, &str)> {
        self.entries.iter().map(|entry| (entry.name.as_str(), entry.summary.as_str())).collect()
    }
}

/// Which of `names` was typed. An exact match comes before one that differs in case, `-` or `_`.
pub(super) fn position(noun: &str, typed: &str, names: &[&str]) -> Result<usize, Error> {
    let exact = names.iter().position(|&name| name == typed);
    exact
        .or_else(|| names.iter().position(|name| same_name(name, typed)))
        .ok_or_else(|| Error::unknown(noun, typed, names).hint("`csp list` shows them all"))
}

impl<T: 'static> std::fmt::Debug for Catalog<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog").field("lines", &self.lines()).finish_non_exhaustive()
    }
}
