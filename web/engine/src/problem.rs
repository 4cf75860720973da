//! A problem as the page has it: some files as text, and keys that are set over them.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use csp_files::{Error, Job, Registry};

#[derive(serde::Deserialize)]
pub(crate) struct Problem {
    /// The first is the one to open.
    files: Vec<File>,
    settings: Vec<(String, String)>,
}

#[derive(serde::Deserialize)]
struct File {
    name: String,
    text: String,
}

/// The browser has put U+FFFD for bytes that were not UTF-8. They must be refused where the command refuses them.
fn as_saved(text: &str) -> Vec<u8> {
    text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes).collect::<Vec<_>>().join(&0xFF)
}

impl Problem {
    pub(crate) fn set(mut self, key: &str, value: &str) -> Self {
        self.settings.push((key.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn load(self) -> Result<Job, Error> {
        let main = self.files.first().map(|file| file.name.clone()).unwrap_or_default();
        let files: HashMap<_, _> = self.files.into_iter().map(|file| (file.name, file.text)).collect();
        let mut registry = Registry::standard();
        // A browser tells a file's name, but not its folder.
        registry.files = Arc::new(move |path: &Path| {
            let text = path.file_name().and_then(|name| files.get(name.to_str()?));
            text.map(|text| as_saved(text)).ok_or_else(|| io::Error::other("add it with “Open files”"))
        });
        let mut document = registry.open(Path::new(&main), None)?;
        // A worker can start no threads.
        document.set("search.threads", "1")?;
        self.settings.iter().try_for_each(|(key, value)| document.set(key, value))?;
        Job::new(&registry, document)
    }
}
