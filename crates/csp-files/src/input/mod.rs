//! Problem files, and the files that they name.

mod compressed;
pub(crate) mod data;
mod document;
mod files;
mod hint;
mod key;
mod layout;
mod long_lists;
mod portable;
mod reader;
mod source;

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::{Deref, Range};

pub use compressed::uncompressed_name;
pub use document::Document;
pub(crate) use document::Part;
pub use files::{Disk, Files};
pub use hint::Hint;
pub use key::Key;
pub use portable::{Identity, Portable, digest, name_by_content};
use source::Source;

use crate::Error;

/// The largest puzzle, data or FlatZinc file, in megabytes.
const LARGEST_DATA_FILE: u64 = 512;

/// What a [`Kind`](crate::Kind) may use as it reads its keys.
pub struct Input<'a> {
    files: &'a dyn Files,
    document: &'a Document,
    seed: u64,
    pub(crate) is_seed_used: Cell<bool>,
    pub(crate) warnings: RefCell<Vec<String>>,
    /// If copies are wanted: the key, a new name and the text of each file that was read.
    copies: Option<RefCell<Vec<(Key, String, String)>>>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(files: &'a dyn Files, document: &'a Document, seed: u64, keeps_copies: bool) -> Self {
        let copies = keeps_copies.then(RefCell::default);
        Self { files, document, seed, is_seed_used: Cell::new(false), warnings: RefCell::default(), copies }
    }

    /// The problem with all that has been read for it, if copies were kept.
    pub(crate) fn portable(self, name_keys: &'static [&'static str]) -> Option<Portable> {
        let seed = self.is_seed_used.get().then_some(self.seed);
        Some(Portable::new(self.document, self.copies?.into_inner(), seed, name_keys))
    }

    /// The seed of the search. A problem that asks for it is another problem under another seed.
    pub fn seed(&self) -> u64 {
        self.is_seed_used.set(true);
        self.seed
    }

    /// Bad input that points to the value at `key`, such as `"problem.n"`.
    pub fn error(&self, key: impl Into<Key>, message: impl Display) -> Error {
        self.document.blame(key, Error::input(message))
    }

    /// Tells the user of something odd that does not stop the run.
    pub fn warn(&self, message: impl Display) {
        self.warnings.borrow_mut().push(message.to_string());
    }

    /// The text of the file whose `path` is the value at `key`.
    ///
    /// # Errors
    /// If it can't be read.
    pub fn file(&self, key: impl Into<Key>, path: &str) -> Result<Text<'a>, Error> {
        let key = key.into();
        let source = Source::read(self.files, &self.document.path(&key, path), LARGEST_DATA_FILE);
        let source = source.map_err(|error| self.document.blame(&key, error))?;
        if let Some(copies) = &self.copies {
            copies.borrow_mut().push((
                key,
                name_by_content(&source.text, &uncompressed_name(path.as_ref())),
                source.text.clone(),
            ));
        }
        Ok(Text { source, written_at: None })
    }

    /// The `text` that is the value at `key`.
    pub fn text(&self, key: impl Into<Key>, text: String) -> Text<'a> {
        Text { source: Source::new("", text), written_at: Some((self.document, key.into())) }
    }

    /// The text that `[problem]` gives either under the key `name` or as a `file`.
    ///
    /// # Errors
    /// If it gives both or neither, or the file can't be read.
    pub fn text_or_file(
        &self,
        name: &str,
        text: Option<String>,
        file: Option<String>,
    ) -> Result<Text<'a>, Error> {
        match (text, file) {
            (Some(text), None) => Ok(self.text(Key::from("problem").child(name), text)),
            (None, Some(path)) => self.file("problem.file", &path),
            (None, None) => {
                Err(self.error("problem", format!("the puzzle is missing: give `{name}` or `file`")))
            }
            (Some(_), Some(_)) => {
                Err(self.error("problem.file", format!("give `{name}` or `file`, not both")))
            }
        }
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("file", &self.document.name()).finish_non_exhaustive()
    }
}

/// Text that knows where it came from, so that errors can point into it. Its line breaks are all `\n`.
#[derive(Debug)]
pub struct Text<'a> {
    source: Source,
    written_at: Option<(&'a Document, Key)>,
}

impl Text<'_> {
    /// A file of at most `megabytes` that no problem file names.
    ///
    /// # Errors
    /// If it can't be read.
    pub fn read(files: &dyn Files, path: &std::path::Path, megabytes: u64) -> Result<Self, Error> {
        Ok(Self { source: Source::read(files, path, megabytes)?, written_at: None })
    }

    /// The number of the line that holds the byte at `offset`, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.source.line_of(offset)
    }

    /// The text, for a reader that would take any character for data, even one that was decoded wrongly.
    pub(crate) fn characters(self) -> Result<String, Error> {
        self.check_characters().map(|()| self.source.text)
    }

    fn check_characters(&self) -> Result<(), Error> {
        match self.find(['\0', char::REPLACEMENT_CHARACTER]) {
            Some(at) => Err(self.error(at..at, "this file is not in UTF-8").hint("save it as UTF-8")),
            None if self.trim().is_empty() => Err(self.error(0..0, "this file is empty")),
            None => Ok(()),
        }
    }

    /// Bad input that points to some bytes of the text.
    pub fn error(&self, span: Range<usize>, message: impl Display) -> Error {
        match &self.written_at {
            Some((document, key)) => document.point(Error::input(message), key, Part::Inside(span)),
            None => {
                let hint = self.source.lookalike_near(span.start).filter(|_| self.source.is_garbled);
                hint.into_iter().fold(Error::input(message), Error::hint).at(self.source.place(span))
            }
        }
    }

    /// The error for a fault that a puzzle's reader found.
    pub fn fault(&self, fault: csp_problem::ReadError) -> Error {
        self.error(fault.span, fault.message)
    }
}

impl Deref for Text<'_> {
    type Target = str;
    fn deref(&self) -> &str {
        &self.source.text
    }
}
