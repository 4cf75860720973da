//! Cancellation.

use csp_core::Cancel;

/// The caller's tests of whether to give up. They are asked thousands of times a second.
#[derive(Clone, Copy)]
pub(crate) struct Stop<'a> {
    pub condition: &'a (dyn Fn() -> bool + Sync),
    pub cancel: Option<&'a Cancel>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Stopped;

impl Stop<'_> {
    pub(crate) const NEVER: Stop<'static> = Stop { condition: &|| false, cancel: None };

    pub(crate) fn check(self) -> Result<(), Stopped> {
        if (self.condition)() || self.cancel.is_some_and(Cancel::is_cancelled) {
            Err(Stopped)
        } else {
            Ok(())
        }
    }
}
