//! A search in the words of its problem: each node, each value that was removed, and the rule that removed it.
//!
//! A [`Trace`] watches one search. It gives a [`Header`] and then [`Batch`]es of nodes, which the viewer in `web/src/viewer`
//! reads as JSON, or all of that and the viewer as one [page](Trace::page).

mod format;
mod header;
mod page;
mod record;
mod rules;
mod shown;
mod wording;

pub use format::{Batch, Header};
pub use page::Conclusion;
pub use record::{Room, Trace};
