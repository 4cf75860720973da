//! Progress that outlives a run: what is stored, and who holds it meanwhile. `docs/stored-formats.md` describes it.

mod keeper;
mod shares;
mod state;
mod tree;

pub use keeper::Keeper;
pub use state::Saved;
pub(crate) use state::{Effort, Entry, Incumbent, PieceCount, State};
pub(crate) use tree::{Outputs, TreeCount, shape_of};
