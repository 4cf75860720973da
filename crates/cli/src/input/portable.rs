//! A problem together with the files that it names, free of where they were.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use super::{Document, Key};
use crate::Error;

/// The tables that say what the solutions are.
const STATEMENT: [&str; 5] = ["problem", "parameters", "variables", "names", "define"];

/// SHA-256, in hexadecimal.
pub(crate) fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

/// A name for a file that depends only on its text and its ending.
pub(crate) fn name_by_content(text: &str, like: &Path) -> String {
    let is_plain = |ending: &&str| ending.len() <= 8 && ending.chars().all(|c| c.is_ascii_alphanumeric());
    let ending = like.extension().and_then(|ending| ending.to_str()).filter(is_plain).unwrap_or("txt");
    format!("{}.{ending}", &digest(text)[..32])
}

/// What tells one problem from another. The settings of the search, comments, layout and paths play no part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Identity {
    sha256: String,
    /// The seed of the search, if the problem is drawn from it.
    seed: Option<u64>,
}

impl Identity {
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.sha256 == other.sha256 && self.seed.zip(other.seed).is_none_or(|(own, other)| own == other)
    }
}

pub(crate) struct Portable {
    /// Its paths are names in `files`.
    document: Document,
    pub(crate) files: BTreeMap<String, String>,
    seed: Option<u64>,
}

impl Portable {
    /// `read` has the key, the new name and the text of each file.
    pub(super) fn new(document: &Document, read: Vec<(Key, String, String)>, seed: Option<u64>) -> Self {
        let mut portable = Self { document: document.clone(), files: BTreeMap::new(), seed };
        for (key, name, text) in read {
            portable.document.rename(&key, &name);
            portable.files.insert(name, text);
        }
        portable
    }

    /// A problem file, for a folder that holds `files`.
    pub(crate) fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(&self.document.get::<Table>(Key::default())?).map_err(Error::failure)
    }

    /// What goes into the digest is part of the stored formats.
    pub(crate) fn identity(&self) -> Result<Identity, Error> {
        let plain = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        let mut tables = Vec::new();
        for name in STATEMENT {
            let mut entries: Vec<(String, Value)> = self.document.get::<Table>(name)?.into_iter().collect();
            if name == "problem" {
                for (key, value) in &mut entries {
                    *key = plain(key);
                    if let ("kind", Value::String(kind)) = (&**key, value) {
                        *kind = plain(kind);
                    }
                }
                entries.sort_by(|a, b| a.0.cmp(&b.0));
            }
            tables.push(entries);
        }
        let sha256 = digest(&serde_json::to_string(&tables).map_err(Error::failure)?);
        Ok(Identity { sha256, seed: self.seed })
    }
}
