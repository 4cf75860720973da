//! `--trace`.

use std::fs::{self, File};
use std::path::Path;
use std::sync::{OnceLock, PoisonError};

use crate::{Error, Job};

fn cant_write(path: &Path, error: std::io::Error) -> Error {
    Error::failure(format!("can't write {}: {error}", path.display()))
}

/// Has `job`, which was read from `source`, record its tree. A page that can't be written is refused before the search.
pub(super) fn prepare(job: &mut Job, source: &str, page: &Path) -> Result<(), Error> {
    if job.puzzle_count() > 1 {
        return Err(Error::input("--trace draws the search of one puzzle, and this file holds several"));
    }
    if fs::canonicalize(page).is_ok_and(|page| fs::canonicalize(source).is_ok_and(|source| source == page)) {
        return Err(Error::input("--trace would overwrite the problem; give it a name such as tree.html"));
    }
    let is_new = fs::symlink_metadata(page).is_err();
    File::options().append(true).create(true).open(page).map_err(|error| cant_write(page, error))?;
    if is_new {
        fs::remove_file(page).map_err(|error| cant_write(page, error))?;
    }
    job.trace = Some(OnceLock::new());
    Ok(())
}

/// Writes the page, and returns what the user should know of it.
pub(super) fn write(job: &Job, title: &str, page: &Path) -> Result<Option<String>, Error> {
    let Some(trace) = job.trace.as_ref().and_then(OnceLock::get) else {
        return Ok(Some("the search never began, so there is no tree to draw".to_owned()));
    };
    let trace = trace.lock().unwrap_or_else(PoisonError::into_inner);
    fs::write(page, trace.html(title)).map_err(|error| cant_write(page, error))?;
    let (kept, cut) = trace.size();
    Ok((cut > 0).then(|| {
        format!("the tree is cut: {} shows the first {kept} nodes, and not {cut} more", page.display())
    }))
}
