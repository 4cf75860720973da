//! Runs of other solvers. The run's own process starts the solver, times it, ends it, and checks what it has printed.

#[cfg(target_os = "linux")]
mod family;
#[cfg(target_os = "linux")]
mod judge;
#[cfg(target_os = "linux")]
mod run;
#[cfg(target_os = "linux")]
mod transcript;

use std::path::{Path, PathBuf};

use csp_files::uncompressed_name;
#[cfg(target_os = "linux")]
pub(super) use run::{abandon, perform};
use serde::{Deserialize, Serialize};

/// The command of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outside {
    /// The program and its arguments, each with places such as `{file}`.
    pub(super) words: Vec<String>,
    /// Where it runs: the whole path of the experiment's folder.
    pub(super) folder: PathBuf,
    /// The name and the text of each place, but for `{file}`.
    pub(super) places: Vec<(String, String)>,
    /// The problem's file.
    pub(super) file: String,
}

/// A path that no program takes for a flag.
fn argument(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.starts_with('-') { format!("./{path}") } else { path.into_owned() }
}

impl Outside {
    /// The command for `problem`, with the places `{stem}` and `{name}`, and those of `others` that have a value.
    pub(super) fn new(
        words: &[String],
        folder: &Path,
        problem: &str,
        others: Vec<(&str, Option<String>)>,
    ) -> Self {
        let stem = uncompressed_name(problem.as_ref()).with_extension("");
        let own =
            [("stem", argument(&stem)), ("name", argument(stem.file_name().unwrap_or_default().as_ref()))];
        let places = own.into_iter().chain(others.into_iter().filter_map(|(name, text)| Some((name, text?))));
        let places = places.map(|(name, text)| (name.to_owned(), text)).collect();
        Self { words: words.to_vec(), folder: folder.to_owned(), places, file: argument(problem.as_ref()) }
    }

    /// `word` with its places filled. What fills one is never searched for more, and other braces stay as they are.
    fn fill(&self, word: &str, file: &str) -> String {
        let mut parts = word.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        let filled = |part: &str| {
            let (name, rest) = part.split_once('}')?;
            let known = self.places.iter().find(|place| place.0 == name).map(|place| &*place.1);
            Some(format!("{}{rest}", if name == "file" { file } else { known? }))
        };
        parts.fold(start, |text, part| text + &filled(part).unwrap_or_else(|| format!("{{{part}")))
    }

    /// The other files of the problem that it names, such as `{stem}.fzn`.
    pub(super) fn twins(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.words.iter().filter(|word| word.contains("{stem}") || word.contains("{name}"));
        named.map(|word| self.folder.join(self.fill(word, &self.file)))
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn perform(
    _: &Outside,
    _: &super::Trial,
    _: &crate::Job,
    _: bool,
) -> Result<csp_lab::Measured, crate::Error> {
    Err(crate::Error::input("a setting with a command needs Linux"))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn abandon() -> ! {
    std::process::exit(1)
}
