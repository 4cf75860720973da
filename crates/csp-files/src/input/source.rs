//! Files as text. All that csp reads comes through here.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use super::Files;
use super::compressed::unpack;
use crate::Error;
use crate::error::Place;

/// The characters of a line that an error shows before, in and after the fault.
const CONTEXT: usize = 70;
/// The characters of a path that an error shows.
const LONGEST_PATH: usize = 250;
/// Line numbers are kept once in this many bytes, so that a file of blank lines costs no more than any other.
const BLOCK: usize = 128;

/// The text of a file, with `\n` for each line break.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    /// Whether some bytes were not UTF-8. Each such run became U+FFFD.
    pub(crate) is_garbled: bool,
    /// The line on which each block starts.
    block_lines: OnceLock<Vec<usize>>,
}

impl Source {
    pub(crate) fn new(name: &str, mut text: String) -> Self {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.to_owned(), text, is_garbled: false, block_lines: OnceLock::new() }
    }

    /// Reads a file of at most `megabytes`.
    pub(crate) fn read(files: &dyn Files, path: &Path, megabytes: u64) -> Result<Self, Error> {
        let name = if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = match files
            .read(path, megabytes << 20)
            .and_then(|bytes| unpack(path, bytes, megabytes << 20))
        {
            Ok(bytes) if bytes.len() as u64 <= megabytes << 20 => bytes,
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                return Err(Error::input(format!("can't read {}: {error}", printable(&name, LONGEST_PATH))));
            }
            _ => return Err(Error::input(format!("{name} is larger than the limit of {megabytes} MB"))),
        };
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Self { is_garbled, ..Self::new(&name, text.into_owned()) })
    }

    /// The number of the line that holds the byte at `offset`, from 1.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let breaks =
            |block: &[u8]| usize::from(block.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>());
        let block_lines = self.block_lines.get_or_init(|| {
            let later = bytes.chunks(BLOCK).scan(1, |line, block| {
                *line += breaks(block);
                Some(*line)
            });
            [1].into_iter().chain(later).collect()
        });
        block_lines[offset / BLOCK] + breaks(&bytes[offset - offset % BLOCK..offset])
    }

    /// What to type instead, if the line at `offset` has a character that a word processor or a web page put in.
    pub(crate) fn lookalike_near(&self, offset: usize) -> Option<&'static str> {
        let line = self.text.lines().nth(self.line_of(offset.min(self.text.len())) - 1)?;
        line.chars().find_map(|c| match c {
            '\u{a0}' | '\u{202f}' => Some("this line has a no-break space; type a plain one"),
            '“' | '”' | '„' | '‘' | '’' => Some("this line has curly quotes; type straight ones"),
            char::REPLACEMENT_CHARACTER if self.is_garbled => {
                Some("this line is not in UTF-8; save the file as UTF-8")
            }
            _ => None,
        })
    }

    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        let boundary = |at: usize| (0..=at.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at));
        let start = boundary(span.start).unwrap_or(0);
        let line_start = self.text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = self.text[start..].find('\n').map_or(self.text.len(), |length| start + length);
        let (line, end) = (self.line_of(start), boundary(span.end).unwrap_or(0).clamp(start, line_end));
        let (before, fault) = (&self.text[line_start..start], &self.text[start..end]);
        let column = before.chars().count() + 1;
        let before = match before.char_indices().nth_back(CONTEXT) {
            Some((cut, _)) => format!("...{}", printable(&before[cut..], CONTEXT + 1)),
            None => printable(before, CONTEXT),
        };
        let is_cut = fault.chars().nth(CONTEXT).is_some();
        let after = if is_cut { String::new() } else { printable(&self.text[end..line_end], CONTEXT) };
        let shown = printable(fault, CONTEXT);
        let (fault, excerpt) = (before.len()..before.len() + shown.len(), before + &shown + &after);
        Place::Line { file: self.name.clone(), line, column, excerpt, fault }
    }
}

/// The first `most` characters, without any that would steer a terminal.
fn printable(text: &str, most: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { shown + "..." } else { shown }
}
