//! The files that csp writes to read again: replaced wholly or not at all, and sealed with a version and a checksum.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use csp_files::{Disk, digest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Text};

/// The version of every sealed file. `docs/stored-formats.md` describes it, and `tests/long_runs` has samples.
const FORMAT: u64 = 1;
/// In megabytes. A stored file may be larger than any that csp takes from users.
pub(crate) const LARGEST_FILE: u64 = 16_384;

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
        let text = Text::read(&Disk, path, LARGEST_FILE).map_err(|error| Unread::Damaged(error.brief()))?;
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

pub(crate) fn folder_of(path: &Path) -> &Path {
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

/// The file that writing to `path` changes, which may be behind a link.
pub(crate) fn target(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// After a crash, a power cut or a full disk, `path` holds either what it held or all of `bytes`.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    swap_in(path, bytes)?;
    sync_folder(folder_of(&target(path)));
    Ok(())
}

/// Like [`replace`], but a power cut may bring back the old file until its folder is synced.
pub(crate) fn swap_in(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let target = target(path);
    draft(&target, bytes).and_then(|draft| Ok(draft.persist(&target).map(drop)?)).map_err(cant_write(path))
}

pub(crate) fn sync_folder(folder: &Path) {
    // Not every file system can.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Whether replacing `path` would lose a file that is not empty, and whose text csp never `wrote`.
pub(crate) fn is_foreign(path: &Path, wrote: fn(&str) -> bool) -> bool {
    const LONGEST_READ: u64 = 64 << 20;
    let mut bytes = Vec::new();
    let mut read = || File::open(path).and_then(|file| file.take(LONGEST_READ).read_to_end(&mut bytes));
    path.is_file() && (read().is_err() || !bytes.is_empty() && !wrote(&String::from_utf8_lossy(&bytes)))
}

/// The error for a folder of `--out` that holds `what`, which is not this job's.
pub(crate) fn taken(folder: &Path, what: impl std::fmt::Display) -> Error {
    Error::input(format!("{} holds another job's work: {what}", folder.display()))
        .hint("choose another folder for --out")
}

pub(crate) fn check_is_no_file(folder: &Path) -> Result<(), Error> {
    if folder.exists() && !folder.is_dir() {
        return Err(Error::input(format!("{} is a file, and --out needs a folder", folder.display())));
    }
    Ok(())
}
