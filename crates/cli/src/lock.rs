//! A hold on something that only one process at a time should work on.
//!
//! The lock is on an empty file of its own. What it guards may be replaced by a rename, and where locks are
//! mandatory, a locked file can't be read.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

/// It ends when it is dropped, or with the process.
pub(crate) struct Lock {
    /// `None` where the file system has no locks, or nothing can be written. That is no reason to refuse the work.
    held: Option<(File, PathBuf)>,
}

impl Lock {
    /// `None` if another process holds it.
    pub(crate) fn take(path: &Path) -> Option<Self> {
        loop {
            // Another user's file may be open only for reading.
            let opened = File::options().append(true).create(true).open(path).or_else(|_| File::open(path));
            let Ok(file) = opened else { return Some(Self { held: None }) };
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return None,
                // Its last holder deleted it, between our opening and our locking it.
                Ok(()) if is_deleted(&file) => {}
                _ => return Some(Self { held: Some((file, path.to_owned())) }),
            }
        }
    }

    pub(crate) fn is_taken(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

#[cfg(unix)]
fn is_deleted(file: &File) -> bool {
    file.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::nlink(&found) == 0)
}

#[cfg(not(unix))]
fn is_deleted(_: &File) -> bool {
    false
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((file, path)) = &self.held
            && file.metadata().is_ok_and(|found| found.len() == 0)
        {
            _ = fs::remove_file(path);
        }
    }
}
