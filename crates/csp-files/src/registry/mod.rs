//! Everything that a problem file can name. The built-in parts come in by the same door as a user's own.

mod catalog;
mod kind;
mod schema;

use std::path::Path;
use std::sync::Arc;

pub use catalog::Catalog;
use csp_core::workers::Worker;
use csp_core::{Branching, PropagationPolicy, QueueOrder, RestartPolicy, ValueOrder, VariableOrder};
use csp_problem::spelling::same_name;
pub use kind::Kind;
pub(crate) use kind::{AnyKind, COMMON_KEYS, Instance, Instances};

use crate::{Disk, Document, Error, Files};

/// The kinds, constraints, heuristics and workers that problem files can name.
#[derive(Clone)]
pub struct Registry {
    /// The files that they can name. At first, those on the [`Disk`].
    pub files: Arc<dyn Files>,
    kinds: Vec<AnyKind>,
    /// The constraints that rules can call.
    pub constraints: csp_lang::Library,
    /// The values of `variable_order`.
    pub variable_orders: Catalog<Box<dyn VariableOrder>>,
    /// The values of `value_order`.
    pub value_orders: Catalog<Box<dyn ValueOrder>>,
    /// The values of `branching`.
    pub branchings: Catalog<Box<dyn Branching>>,
    /// The values of `propagation`.
    pub propagations: Catalog<Box<dyn PropagationPolicy>>,
    /// The values of `queue`.
    pub queues: Catalog<Box<dyn QueueOrder>>,
    /// The values of `restarts`.
    pub restarts: Catalog<Box<dyn RestartPolicy>>,
    /// The items of `workers`.
    pub workers: Catalog<Box<dyn Worker>>,
}

impl Registry {
    pub(crate) fn empty() -> Self {
        Self {
            files: Arc::new(Disk),
            kinds: Vec::new(),
            constraints: csp_lang::Library::default(),
            variable_orders: Catalog::new("variable order"),
            value_orders: Catalog::new("value order"),
            branchings: Catalog::new("branching"),
            propagations: Catalog::new("propagation"),
            queues: Catalog::new("queue order"),
            restarts: Catalog::new("restart policy"),
            workers: Catalog::new("worker"),
        }
    }

    /// Adds a kind of problem. It replaces any other of that name.
    pub fn kind<K: Kind>(&mut self, kind: K) -> &mut Self {
        self.kinds.retain(|other| other.name != K::NAME);
        self.kinds.push(AnyKind::new(kind));
        self
    }

    /// Opens a problem file, or a puzzle file of the given `kind` or of the one that its ending stands for.
    ///
    /// # Errors
    /// If a problem file can't be read, or is not TOML.
    pub fn open(&self, path: &Path, kind: Option<&str>) -> Result<Document, Error> {
        let plain = crate::uncompressed_name(path);
        let has_ending =
            |ending: &&str| plain.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let by_ending = self.kinds.iter().rfind(|kind| kind.extensions.iter().any(has_ending));
        let Some(kind) = kind.or(by_ending.map(|kind| kind.name)) else {
            let may_be_a_puzzle = !has_ending(&"toml");
            return Document::read_from(&*self.files, path).map_err(|error| {
                match may_be_a_puzzle && error.has_place() {
                    true => error.hint("for a puzzle file, add --kind KIND"),
                    false => error,
                }
            });
        };
        if !has_ending(&"toml") {
            return self.open_puzzle(path, kind);
        }
        let mut document = Document::read_from(&*self.files, path)?;
        document.put(&format!("--kind {kind}"), "problem.kind", kind.into())?;
        Ok(document)
    }

    /// The problem file that names nothing but a puzzle file of some `kind`.
    ///
    /// # Errors
    /// If the name is not UTF-8.
    pub fn open_puzzle(&self, path: &Path, kind: &str) -> Result<Document, Error> {
        let name =
            path.to_str().ok_or_else(|| Error::input("the file's name is not valid UTF-8; rename it"))?;
        let mut document = Document::parse(name, "")?;
        document.put(name, "problem.file", name.into())?;
        document.put(&format!("--kind {kind}"), "problem.kind", kind.into())?;
        Ok(document)
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = &AnyKind> {
        self.kinds.iter()
    }

    /// The kind that `document` names.
    pub(crate) fn kind_of(&self, document: &Document) -> Result<&AnyKind, Error> {
        if !document.has("problem.kind") {
            let error = Error::input("the key problem.kind is missing").hint(
                "start with [problem] and a line such as kind = \"nqueens\"; `csp list` shows the kinds",
            );
            return Err(document.blame("problem", error));
        }
        let names: Vec<&str> = self.kinds.iter().map(|kind| kind.name).collect();
        let index = catalog::position("kind", &document.get::<String>("problem.kind")?, &names);
        Ok(&self.kinds[index.map_err(|error| document.blame("problem.kind", error))?])
    }

    /// Whether the dotted `key` of a problem file changes only the way of solving, and so not the answer.
    pub fn is_setting(&self, key: &str) -> bool {
        let (table, name) = key.split_once('.').unwrap_or((key, ""));
        let mut own = self.kinds.iter().flat_map(|kind| kind.setting_keys);
        ["search", "output"].iter().any(|other| same_name(table.trim(), other))
            || same_name(table.trim(), "problem") && own.any(|own| same_name(own, name.trim()))
    }

    /// Each thing's name and summary, under the key that names it.
    pub fn contents(&self) -> Vec<(&'static str, Vec<(&str, &str)>)> {
        let mut contents = vec![
            ("kind", self.kinds.iter().map(|kind| (kind.name, kind.summary)).collect()),
            ("constraint", self.constraints.lines().collect()),
            ("variable_order", self.variable_orders.lines()),
            ("value_order", self.value_orders.lines()),
            ("branching", self.branchings.lines()),
            ("propagation", self.propagations.lines()),
            ("queue", self.queues.lines()),
            ("restarts", self.restarts.lines()),
            ("workers", self.workers.lines()),
        ];
        contents.extend(crate::literature::fixed_choices());
        contents
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Registry").field("contents", &self.contents()).finish_non_exhaustive()
    }
}
