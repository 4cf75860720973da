//! Files that are compressed, as their last ending says.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A decoder may ask for this much memory, in kilobytes. The strongest usual setting needs a sixteenth.
const MOST_MEMORY: u32 = 1 << 20;

fn ending(path: &Path) -> Option<&'static str> {
    ["xz", "lzma", "gz"]
        .into_iter()
        .find(|ending| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)))
}

/// `path` without an ending that only says how the file is compressed.
pub fn uncompressed_name(path: &Path) -> PathBuf {
    if ending(path).is_some() { path.with_extension("") } else { path.to_owned() }
}

/// What the `bytes` of the file at `path` stand for. It stops once that is more than `most` bytes.
pub(super) fn unpack(path: &Path, bytes: Vec<u8>, most: u64) -> io::Result<Vec<u8>> {
    let decoder: Box<dyn Read> = match ending(path) {
        None => return Ok(bytes),
        Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(&bytes[..])),
        Some("xz") => Box::new(lzma_rust2::XzReader::new_mem_limit(&bytes[..], true, MOST_MEMORY)),
        Some(_) => {
            Box::new(lzma_rust2::LzmaReader::new_mem_limit(&bytes[..], MOST_MEMORY, None).map_err(damaged)?)
        }
    };
    let mut unpacked = Vec::new();
    decoder.take(most + 1).read_to_end(&mut unpacked).map_err(damaged)?;
    Ok(unpacked)
}

fn damaged(error: io::Error) -> io::Error {
    io::Error::other(format!("it is damaged, cut off, or not compressed as its ending says ({error})"))
}
