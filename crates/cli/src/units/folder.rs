//! A folder of units. Files are only ever replaced whole, and each result is complete in itself, so workers need
//! no locks to be right; they take them only to avoid doing a unit twice.

use std::fs;
use std::path::{Path, PathBuf};

use csp_files::{Disk, Identity, Text, digest, name_by_content};
use serde::{Deserialize, Serialize};

use super::{Cut, Share};
use crate::Error;
use crate::experiment::{MANIFEST, OUTPUTS};
use crate::lock::Lock;
use crate::stored::{
    LARGEST_FILE, Sealed, Unread, cant_write, check_is_no_file, replace, swap_in, sync_folder, taken,
};

/// The copy of a count's problem file.
pub(super) const PROBLEM: &str = "problem.toml";
const INPUT: &str = "input";
pub(super) const LOGS: &str = "logs";
const LOCKS: &str = "locks";
/// A disk syncs many files at once in little more time than one.
const WRITERS: usize = 32;
const SPLIT_AGAIN: &str = "repeat the `csp split` that made the folder; it keeps the results";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Work {
    Count { problem: Identity },
    Experiment { title: String, runs: usize },
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// A digest of the inputs and of every share.
    job: String,
    units: usize,
    work: Work,
}

impl Sealed for Manifest {
    const NAME: &str = "job";
}

#[derive(Serialize, Deserialize)]
struct Unit {
    job: String,
    unit: usize,
    share: Share,
}

impl Sealed for Unit {
    const NAME: &str = "unit";
}

/// The three stages of a unit, each with a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shelf {
    Units,
    Checkpoints,
    Results,
}

impl Shelf {
    fn name(self) -> &'static str {
        match self {
            Self::Units => "units",
            Self::Checkpoints => "checkpoints",
            Self::Results => "results",
        }
    }
}

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    manifest: Manifest,
}

impl Folder {
    /// Makes the folder, or mends one that holds the same job.
    pub(crate) fn create(path: &Path, cut: Cut) -> Result<Self, Error> {
        let Cut { work, inputs, shares, .. } = cut;
        let texts: Vec<_> = inputs.values().map(|text| digest(text)).collect();
        let job = digest(&serde_json::to_string(&(&work, texts, &shares)).map_err(Error::failure)?);
        let folder = Self { path: path.to_owned(), manifest: Manifest { job, units: shares.len(), work } };
        let subfolders = [INPUT, Shelf::Units.name(), Shelf::Checkpoints.name(), Shelf::Results.name(), LOGS];
        folder.check_is_free(&subfolders)?;
        fs::create_dir_all(path).map_err(cant_write(path))?;
        // First, so that a split that is cut short can be repeated.
        folder.manifest.save(&path.join(MANIFEST))?;
        subfolders
            .iter()
            .try_for_each(|name| fs::create_dir_all(path.join(name)))
            .map_err(cant_write(path))?;
        inputs.iter().try_for_each(|(name, text)| replace(&folder.input().join(name), text.as_bytes()))?;
        let define = |(unit, share): (usize, Share)| match folder.read(Shelf::Units, unit) {
            Ok(_) => Ok(()),
            Err(_) => swap_in(&folder.file(Shelf::Units, unit), &folder.label(unit, share).seal()?),
        };
        csp_threads::Pool::new(WRITERS).for_each(shares.into_iter().enumerate(), define)?;
        sync_folder(&path.join(Shelf::Units.name()));
        Ok(folder)
    }

    fn check_is_free(&self, subfolders: &[&str]) -> Result<(), Error> {
        let (manifest, foreign) = (self.path.join(MANIFEST), |what: String| Err(taken(&self.path, what)));
        check_is_no_file(&self.path)?;
        match Manifest::load(&manifest) {
            Ok(found) if found.job == self.manifest.job => Ok(()),
            Ok(_) => foreign("its problem, settings or number of units differ".to_owned()),
            Err(Unread::Missing) => {
                match subfolders.iter().chain(OUTPUTS).find(|taken| self.path.join(taken).exists()) {
                    // Whatever is there must be this job's own.
                    Some(_) if self.read(Shelf::Units, 0).is_ok() => Ok(()),
                    Some(taken) => foreign(format!("it has {taken}, but no {MANIFEST}")),
                    None => Ok(()),
                }
            }
            Err(Unread::Damaged(_)) if self.read(Shelf::Units, 0).is_ok() => Ok(()),
            Err(unread) => foreign(unread.error(&manifest).brief()),
        }
    }

    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let manifest = Manifest::load(&path.join(MANIFEST)).map_err(|unread| match unread {
            Unread::Missing => {
                Error::input(format!("{} holds no work units: it has no {MANIFEST}", path.display()))
                    .hint("make them with `csp split FILE --units K --out DIR`")
            }
            Unread::Damaged(_) => unread.error(&path.join(MANIFEST)).hint(SPLIT_AGAIN),
            Unread::Newer(_) => unread.error(&path.join(MANIFEST)),
        })?;
        Ok(Self { path: path.to_owned(), manifest })
    }

    pub(crate) fn units(&self) -> usize {
        self.manifest.units
    }

    pub(crate) fn work(&self) -> &Work {
        &self.manifest.work
    }

    /// Where the problems and their files are.
    pub(crate) fn input(&self) -> PathBuf {
        self.path.join(INPUT)
    }

    pub(crate) fn problem(&self) -> PathBuf {
        self.input().join(PROBLEM)
    }

    /// The error for an input that is no longer what was split.
    pub(crate) fn altered(&self, input: &Path) -> Error {
        Error::input(format!("{} has changed since the job was split", input.display())).hint(SPLIT_AGAIN)
    }

    /// Checks an input that is named after its content.
    pub(crate) fn check_input(&self, name: &str) -> Result<(), Error> {
        let path = self.input().join(name);
        let text = Text::read(&Disk, &path, LARGEST_FILE).map_err(|error| error.hint(SPLIT_AGAIN))?;
        if name_by_content(&text, &path) == name { Ok(()) } else { Err(self.altered(&path)) }
    }

    pub(crate) fn file(&self, shelf: Shelf, unit: usize) -> PathBuf {
        self.path.join(shelf.name()).join(format!("{unit}.json"))
    }

    fn label(&self, unit: usize, share: Share) -> Unit {
        Unit { job: self.manifest.job.clone(), unit, share }
    }

    pub(crate) fn read(&self, shelf: Shelf, unit: usize) -> Result<Share, Unread> {
        let found = Unit::load(&self.file(shelf, unit))?;
        let fault = if found.job != self.manifest.job {
            "it belongs to another job".to_owned()
        } else if found.unit != unit {
            format!("it belongs to unit {}", found.unit)
        } else if shelf == Shelf::Results && found.share.left() > 0 {
            "it is not finished".to_owned()
        } else {
            return Ok(found.share);
        };
        Err(Unread::Damaged(fault))
    }

    /// What `unit` is to do.
    pub(crate) fn share(&self, unit: usize) -> Result<Share, Error> {
        self.read(Shelf::Units, unit)
            .map_err(|unread| unread.error(&self.file(Shelf::Units, unit)).hint(SPLIT_AGAIN))
    }

    /// The result of `unit`, or why there is none. A newer csp's can't be judged, and must not be overwritten.
    pub(crate) fn result(&self, unit: usize) -> Result<Result<Share, Unread>, Error> {
        match self.read(Shelf::Results, unit) {
            Err(newer @ Unread::Newer(_)) => Err(newer.error(&self.file(Shelf::Results, unit))),
            result => Ok(result),
        }
    }

    pub(crate) fn is_done(&self, unit: usize) -> Result<bool, Error> {
        Ok(self.result(unit)?.is_ok())
    }

    pub(crate) fn unfinished(&self) -> Result<Vec<usize>, Error> {
        let unfinished = |unit| self.is_done(unit).map(|is_done| (!is_done).then_some(unit)).transpose();
        (0..self.units()).filter_map(unfinished).collect()
    }

    /// Stores a share as a checkpoint, or as the result once nothing of it is left.
    pub(crate) fn save(&self, unit: usize, share: Share) -> Result<(), Error> {
        let shelf = if share.left() == 0 { Shelf::Results } else { Shelf::Checkpoints };
        if !self.is_done(unit)? {
            self.label(unit, share).save(&self.prepared(shelf, unit)?)?;
        }
        if shelf == Shelf::Results {
            _ = fs::remove_file(self.file(Shelf::Checkpoints, unit));
        }
        Ok(())
    }

    /// A file whose folder exists: copying often leaves empty folders behind.
    pub(crate) fn prepared(&self, shelf: Shelf, unit: usize) -> Result<PathBuf, Error> {
        let folder = self.path.join(shelf.name());
        fs::create_dir_all(&folder).map_err(cant_write(&folder))?;
        Ok(self.file(shelf, unit))
    }

    /// `None` if another worker holds `unit`. Where the file system has no locks, every claim succeeds.
    pub(crate) fn claim(&self, unit: usize) -> Option<Lock> {
        _ = fs::create_dir(self.path.join(LOCKS));
        Lock::take(&self.lock_file(unit))
    }

    pub(crate) fn is_running(&self, unit: usize) -> bool {
        Lock::is_taken(&self.lock_file(unit))
    }

    fn lock_file(&self, unit: usize) -> PathBuf {
        self.path.join(LOCKS).join(unit.to_string())
    }
}
