//! Cancellation.

/// The caller's test of whether to give up. It is asked thousands of times a second.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a>(pub &'a (dyn Fn() -> bool + Sync));

#[derive(Debug, PartialEq)]
pub(crate) struct Stopped;

impl Stop<'_> {
    pub(crate) const NEVER: Stop<'static> = Stop(&|| false);

    pub(crate) fn check(self) -> Result<(), Stopped> {
        if (self.0)() { Err(Stopped) } else { Ok(()) }
    }
}
