//! The front door: settings, the choice of method, threads, and results.

mod divide;
mod free;
mod incremental;
mod method;
mod outcome;
mod portfolio;
mod shared_tree;
mod solutions;
mod solver;

pub use incremental::{Answer, Incremental};
pub use outcome::{Method, Outcome, Progress, Pruned, Verdict};
pub use solutions::Solutions;
pub use solver::{Solver, Strategy};

/// The work that a search does between looks at the outside world: about a millisecond.
const SLICE: u64 = 1 << 19;
/// How long the caller's thread waits for other threads before it reports progress.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(50);

/// Waits for `threads`, and passes on a panic in a user's propagator or heuristic.
fn join(threads: &mut Vec<std::thread::JoinHandle<()>>) {
    let panics: Vec<_> = threads.drain(..).filter_map(|thread| thread.join().err()).collect();
    if let Some(panic) = panics.into_iter().next().filter(|_| !std::thread::panicking()) {
        std::panic::resume_unwind(panic);
    }
}
