//! What is wrong with a file, and where.

use csp_problem::ReadError;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

#[derive(Debug)]
pub(crate) struct Fault {
    message: String,
    /// The address and the length of each piece of text that it is about, from the innermost outwards. Not all lie in
    /// the file: text that a comment interrupts is a copy.
    places: Vec<(usize, usize)>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), places: Vec::new() }
    }

    pub(crate) fn at(mut self, part: &str) -> Self {
        self.places.push((part.as_ptr().addr(), part.len()));
        self
    }

    pub(crate) fn in_text(self, text: &str) -> ReadError {
        let slice = |&(address, length): &(usize, usize)| {
            text.get(address.checked_sub(text.as_ptr().addr())?..)?.get(..length)
        };
        ReadError::at(text, self.places.iter().find_map(slice).unwrap_or(&text[..0]), self.message)
    }
}

impl From<csp_expr::Error> for Fault {
    fn from(error: csp_expr::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<csp_core::ModelError> for Fault {
    fn from(error: csp_core::ModelError) -> Self {
        Self::new(error.to_string())
    }
}

pub(crate) fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Fault::new(message))
}

pub(crate) fn ensure(is_met: bool, complaint: &str) -> Result<()> {
    if is_met { Ok(()) } else { refuse(complaint) }
}

/// Refuses a list, or a constraint's parts, past the limit.
pub(crate) fn check_length(length: usize) -> Result<()> {
    ensure(length <= crate::LONGEST_LIST, "this comes to more than the limit of 10 million items or parts")
}
