//! What shows that a stored run is of the same files. It is part of the stored format.

use std::path::Path;

use csp_problem::spelling::same_name;
use toml::Value;

use crate::{Document, Key};

/// FNV-1a, which no release will change.
pub(super) fn digest(state: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(state ^ 0xcbf2_9ce4_8422_2325, |state, &byte| {
        (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Adds a problem's file. For TOML, that is its keys and the files that they name, but not its comments or layout.
pub(super) fn digest_problem(state: u64, path: &Path) -> u64 {
    match Document::read(path).and_then(|document| document.get::<Value>(Key::default())) {
        Ok(keys) => {
            let state = digest(state, &serde_json::to_vec(&keys).unwrap_or_default());
            let folder = path.parent().unwrap_or(path);
            let sheets =
                keys.get("data").and_then(Value::as_table).into_iter().flat_map(|table| table.values());
            let state = digest_files(state, "", &keys, folder);
            sheets
                .filter_map(Value::as_str)
                .fold(state, |state, sheet| digest_file(state, &folder.join(sheet)))
        }
        Err(_) => digest_file(state, path),
    }
}

/// Adds each file that a key `file`, or a varied key of `[data]`, names.
pub(super) fn digest_files(state: u64, key: &str, value: &Value, folder: &Path) -> u64 {
    match value {
        Value::String(path)
            if key.starts_with("data.")
                || key.rsplit('.').next().is_some_and(|name| same_name(name, "file")) =>
        {
            digest_file(state, &folder.join(path))
        }
        Value::Table(table) => {
            table.iter().fold(state, |state, (key, value)| digest_files(state, key, value, folder))
        }
        _ => state,
    }
}

/// A file that can't be read is reported when the plan is checked.
pub(super) fn digest_file(state: u64, path: &Path) -> u64 {
    digest(state, &path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default())
}
