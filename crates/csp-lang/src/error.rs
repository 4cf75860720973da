//! Source text, and faults in it.

use std::ops::Range;

/// A name or an expression, and a number by which the caller knows where it came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    /// Comes back in an [`Error`] about this text.
    pub origin: usize,
    /// The characters.
    pub text: String,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { origin: 0, text: text.to_owned() }
    }
}

impl Text {
    pub(crate) fn whole(&self) -> Span {
        Span { origin: self.origin, start: 0, end: self.text.len() }
    }
}

/// Some bytes of a [`Text`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) origin: usize,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub(crate) fn error(self, message: impl ToString) -> Error {
        Error(Box::new(Fault {
            span: self,
            message: message.to_string(),
            hint: None,
            is_stop: false,
            is_undefined: false,
        }))
    }
}

#[derive(Clone, Debug)]
struct Fault {
    span: Span,
    message: String,
    hint: Option<String>,
    is_stop: bool,
    is_undefined: bool,
}

/// A fault in an expression or a declaration.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Fault>);

impl Error {
    pub(crate) fn stop(at: Span) -> Self {
        let mut error = at.error("stopped");
        error.0.is_stop = true;
        error
    }

    /// Marks it as [undefined](Self::is_undefined).
    pub(crate) fn undefined(mut self) -> Self {
        self.0.is_undefined = true;
        self
    }

    /// Whether constants did what only makes a condition false where variables do it, such as dividing by zero.
    pub fn is_undefined(&self) -> bool {
        self.0.is_undefined
    }

    /// Gives it a hint, unless it has one.
    pub(crate) fn with_hint(mut self, hint: impl ToString) -> Self {
        self.0.hint.get_or_insert_with(|| hint.to_string());
        self
    }

    /// The [`Text::origin`] of the text at fault.
    pub fn origin(&self) -> usize {
        self.0.span.origin
    }

    /// The bytes at fault.
    pub fn span(&self) -> Range<usize> {
        self.0.span.start..self.0.span.end
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// Whether it is no fault, but the work was stopped by [`Compiler::stop_when`](crate::Compiler::stop_when).
    pub fn is_stop(&self) -> bool {
        self.0.is_stop
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
