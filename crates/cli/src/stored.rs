//! The files that csp writes to read again: replaced wholly or not at all, and sealed with a version and a checksum.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Error;
use crate::input::{Text, digest};

/// The version of every sealed file. `docs/stored-formats.md` describes it, and `tests/long_runs` has samples.
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: u64,
    csp: &'a str,
    sha256: &'a str,
    #[serde(borrow)]
    content: &'a RawValue,
}

/// Why a sealed file was not read.
#[derive(Debug)]
pub(crate) enum Unread {
    Missing,
    Damaged(String),
    Newer(u64),
}

impl Unread {
    pub(crate) fn error(&self, path: &Path) -> Error {
        let name = path.display();
        match self {
            Self::Missing => Error::input(format!("{name} is missing")),
            Self::Damaged(cause) => Error::input(format!("{name} is damaged: {cause}")),
            Self::Newer(format) => {
                Error::input(format!("{name} has format {format}, and this csp reads format {FORMAT}"))
                    .hint("use the newer csp that wrote it")
            }
        }
    }
}

/// What a sealed file can hold.
pub(crate) trait Sealed: Serialize + DeserializeOwned {
    /// What the file says that it is.
    const NAME: &str;

    fn seal(&self) -> Result<Vec<u8>, Error> {
        let content = &serde_json::value::to_raw_value(self).map_err(Error::failure)?;
        let envelope = Envelope { format: FORMAT, csp: Self::NAME, sha256: &digest(content.get()), content };
        Ok((serde_json::to_string(&envelope).map_err(Error::failure)? + "\n").into_bytes())
    }

    fn save(&self, path: &Path) -> Result<(), Error> {
        replace(path, &self.seal()?)
    }

    fn load(path: &Path) -> Result<Self, Unread> {
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(Unread::Missing),
            Ok(found) if !found.is_file() => return Err(Unread::Damaged("it is not a plain file".into())),
            _ => {}
        }
        // Led by the working directory, a file named `-` is not standard input.
        let text =
            Text::open_stored(&Path::new(".").join(path)).map_err(|error| Unread::Damaged(error.brief()))?;
        let malformed = |_| Unread::Damaged(format!("it is cut short, or is no {} of csp", Self::NAME));
        if let Head { format: newer @ 2.. } = serde_json::from_str(&text).map_err(malformed)? {
            return Err(Unread::Newer(newer));
        }
        match serde_json::from_str(&text).map_err(malformed)? {
            Envelope { csp, format, .. } if csp != Self::NAME || format != FORMAT => {
                Err(Unread::Damaged(format!("it is no {} of csp", Self::NAME)))
            }
            Envelope { sha256, content, .. } if sha256 != digest(content.get()) => {
                Err(Unread::Damaged("its checksum does not match".into()))
            }
            Envelope { content, .. } => serde_json::from_str(content.get()).map_err(malformed),
        }
    }
}

pub(crate) fn cant_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::failure(format!("can't write {}: {error}", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A file beside `path` that holds `bytes`, and is deleted when it is dropped.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    // Made like any other file, so that those who share the folder can read it.
    let create = |name: &Path| File::create_new(name);
    let mut draft = tempfile::Builder::new().prefix(".").suffix(".part").make_in(folder_of(path), create)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// Finds out whether `path` could be written, and leaves it as it is.
pub(crate) fn probe(path: &Path) -> Result<(), Error> {
    draft(path, b"\n").map(drop).map_err(cant_write(path))
}

/// After a crash, a power cut or a full disk, `path` holds either what it held or all of `bytes`.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let write = || {
        draft(&target, bytes)?.persist(&target)?;
        // Not every file system can sync a folder.
        _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
        Ok(())
    };
    write().map_err(cant_write(path))
}
