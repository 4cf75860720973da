//! Errors that name the place, the cause and the cure.

use std::fmt;
use std::io;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use csp_core::ModelError;
use csp_problem::spelling::{excerpt, nearest};

/// Where a fault is.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    /// A command-line argument.
    Argument(String),
    /// A whole file.
    File(String),
    /// Part of a line. `excerpt` is the line, cut down to fit a screen, and `fault` has bytes of that.
    Line { file: String, line: usize, column: usize, excerpt: String, fault: Range<usize> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    BadInput,
    /// Settings that are each in order, but can't run together.
    Clash,
    Failure,
    ClosedPipe,
}

/// Bad input, or a run that failed. It prints with the line at fault.
#[derive(Clone, Debug)]
pub struct Error {
    class: Class,
    message: String,
    hint: Option<String>,
    place: Option<Box<Place>>,
}

impl Error {
    /// Bad input or usage: exit status 2.
    pub fn input(message: impl fmt::Display) -> Self {
        Self { class: Class::BadInput, message: clipped(message), hint: None, place: None }
    }

    /// A run that failed: exit status 1.
    pub fn failure(message: impl fmt::Display) -> Self {
        Self { class: Class::Failure, ..Self::input(message) }
    }

    /// A name that is none of `names`, with the nearest one.
    pub fn unknown(noun: &str, typed: &str, names: &[&str]) -> Self {
        let hint = match nearest(typed, names.iter().copied()) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None if names.is_empty() => "there is nothing to set here".to_owned(),
            None => format!("expected one of: {}", excerpt_list(names)),
        };
        Self::input(format!("unknown {noun} {:?}", excerpt(typed))).hint(hint)
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn hint(self, hint: impl fmt::Display) -> Self {
        let hint = match &self.hint {
            Some(earlier) if earlier.ends_with('?') => format!("{earlier} {hint}"),
            Some(earlier) => format!("{earlier}; {hint}"),
            None => hint.to_string(),
        };
        Self { hint: Some(clipped(hint)), ..self }
    }

    /// Gives it a place, unless it has one.
    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: self.place.or_else(|| Some(Box::new(place))), ..self }
    }

    /// Whether the fault is only that some settings can't run together.
    pub fn is_clash(&self) -> bool {
        self.class == Class::Clash
    }

    pub(crate) fn has_place(&self) -> bool {
        self.place.is_some()
    }

    /// The exit status that it calls for. A reader that closed the pipe is no fault.
    pub fn exit_status(&self) -> u8 {
        match self.class {
            Class::ClosedPipe => 0,
            Class::Failure => 1,
            Class::BadInput | Class::Clash => 2,
        }
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it, if that is known.
    pub fn advice(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// The file, the line and the column at fault, if it is in a file. Both count from 1.
    pub fn position(&self) -> Option<(&str, usize, usize)> {
        match self.place.as_deref()? {
            Place::Line { file, line, column, .. } => Some((file, *line, *column)),
            _ => None,
        }
    }

    /// The place and the cause on one line.
    pub fn brief(&self) -> String {
        match self.place.as_deref() {
            Some(Place::Line { file, line, column, .. }) => {
                format!("{file}:{line}:{column}: {}", self.message)
            }
            Some(Place::File(place) | Place::Argument(place)) => format!("{place}: {}", self.message),
            None => self.message.clone(),
        }
    }
}

/// A message without the middle of any line that would fill a screen, as one that quotes its input may.
fn clipped(message: impl fmt::Display) -> String {
    const KEPT: usize = 200;
    let clip = |line: &str| match (line.char_indices().nth(KEPT), line.char_indices().nth_back(KEPT)) {
        (Some((head, _)), Some((tail, _))) if head < tail => format!("{}...{}", &line[..head], &line[tail..]),
        _ => line.to_owned(),
    };
    message.to_string().split('\n').map(clip).collect::<Vec<_>>().join("\n")
}

fn excerpt_list(names: &[&str]) -> String {
    const MOST_LISTED: usize = 32;
    let more = if names.len() > MOST_LISTED { ", ..." } else { "" };
    names.iter().take(MOST_LISTED).map(|name| excerpt(name)).collect::<Vec<_>>().join(", ") + more
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match self.place.as_deref() {
            Some(Place::Line { file, line, column, excerpt, fault }) => {
                let mark = AnnotationKind::Primary.span(fault.clone()).label(self.hint.as_deref());
                let snippet = Snippet::source(excerpt).line_start(*line).fold(false).annotation(mark);
                // The excerpt has been cut already, so the renderer must not cut it, and can't know the column.
                let drawn = Renderer::plain()
                    .term_width(1 << 12)
                    .render(&[Group::with_level(Level::ERROR).element(snippet)]);
                let gutter = line.to_string().len();
                return write!(f, "\n{:gutter$}--> {file}:{line}:{column}\n{drawn}", "");
            }
            Some(Place::File(place) | Place::Argument(place)) => write!(f, "\n --> {place}")?,
            None => {}
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n  = {hint}"))
    }
}

impl std::error::Error for Error {}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::WrongSolution(_) => Self::failure(error),
            ModelError::BadSettings(_) => Self { class: Class::Clash, ..Self::input(error) },
            _ => Self::input(error),
        }
    }
}

/// An error in writing results. One in reading is bad input, and is made where the file's name is known.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let class =
            if error.kind() == io::ErrorKind::BrokenPipe { Class::ClosedPipe } else { Class::Failure };
        Self { class, ..Self::input(format!("can't write the results: {error}")) }
    }
}
