//! Files as text. All that csp reads comes through here.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::Error;
use crate::error::Place;

/// The characters of a line that an error shows before, in and after the fault.
const CONTEXT: usize = 70;

/// The text of a file, with `\n` for each line break.
#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub(crate) fn new(name: &str, mut text: String) -> Self {
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.to_owned(), text, line_starts: OnceLock::new() }
    }

    /// Reads a file of at most `megabytes`, or for `-`, standard input.
    pub(crate) fn read(path: &Path, megabytes: u64) -> Result<Self, Error> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let (mut bytes, limit) = (Vec::new(), megabytes << 20);
        let length = if is_stdin {
            io::stdin().take(limit + 1).read_to_end(&mut bytes).map(|length| length as u64)
        } else {
            File::open(path).and_then(|file| match file.metadata()?.len() {
                length if length > limit => Ok(length),
                _ => file.take(limit + 1).read_to_end(&mut bytes).map(|length| length as u64),
            })
        };
        if length.map_err(|error| Error::input(format!("can't read {name}: {error}")))? > limit {
            return Err(Error::input(format!("{name} is larger than the limit of {megabytes} MB")));
        }
        Ok(Self::new(&name, encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let boundary = |at: usize| (0..=at.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at));
        let start = boundary(span.start).unwrap_or(0);
        let line = starts.partition_point(|&line_start| line_start <= start);
        let line_end = starts.get(line).map_or(self.text.len(), |next| next - 1);
        let end = boundary(span.end).unwrap_or(0).clamp(start, line_end);
        let (before, fault) = (&self.text[starts[line - 1]..start], &self.text[start..end]);
        let column = before.chars().count() + 1;
        let before = match before.char_indices().nth_back(CONTEXT) {
            Some((cut, _)) => format!("...{}", printable(&before[cut..], CONTEXT + 1)),
            None => printable(before, CONTEXT),
        };
        let is_cut = fault.chars().nth(CONTEXT).is_some();
        let after = if is_cut { String::new() } else { printable(&self.text[end..line_end], CONTEXT) };
        Place::Line { file: self.name.clone(), line, column, before, fault: printable(fault, CONTEXT), after }
    }
}

/// The first `most` characters, without any that would steer a terminal.
fn printable(text: &str, most: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { shown + "..." } else { shown }
}
