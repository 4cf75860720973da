//! Paths into a problem file.

use std::fmt;

use csp_problem::spelling::excerpt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Name(String),
    Index(usize),
}

/// The place of a value in a problem file: `Key::from("problem.queens").index(3)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Key(pub(crate) Vec<Step>);

impl Key {
    /// An item of this list.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.join(Step::Index(index))
    }

    /// An entry of this table. The name may hold dots.
    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        self.join(Step::Name(name.to_owned()))
    }

    fn join(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl From<&str> for Key {
    fn from(dotted: &str) -> Self {
        Self(dotted.split('.').map(|name| Step::Name(name.trim().to_owned())).collect())
    }
}

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Name(name) => write!(f, "{}{}", if depth == 0 { "" } else { "." }, excerpt(name)),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
