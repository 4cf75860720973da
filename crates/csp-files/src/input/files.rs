//! Where files come from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The files that a problem can name. A function from a path to its bytes is one.
///
/// ```
/// use std::{io, path::Path, sync::Arc};
/// use csp_files::{Control, Job, Registry};
///
/// let mut registry = Registry::standard();
/// registry.files = Arc::new(|path: &Path| match path.to_str() {
///     Some("triangle.col") => Ok(b"p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n".to_vec()),
///     _ => Err(io::Error::from(io::ErrorKind::NotFound)),
/// });
/// let job = Job::new(&registry, registry.open(Path::new("triangle.col"), None)?)?;
/// assert_eq!(job.solve(&Control::new(), &mut io::sink())?[0].objective, Some(3));
/// # Ok::<(), csp_files::Error>(())
/// ```
pub trait Files: Send + Sync {
    /// The bytes of the file at `path`.
    ///
    /// # Errors
    /// If it can't be read. One of more than `most` bytes is refused anyway, so it may be left unread, as
    /// [`io::ErrorKind::FileTooLarge`].
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>>;
}

impl<F: Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync> Files for F {
    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// The files of this machine.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if file.metadata()?.len() > most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        file.take(most + 1).read_to_end(&mut bytes).map(|_| bytes)
    }
}
