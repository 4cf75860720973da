//! CPU time.

/// The CPU seconds of all threads of this process, or if `of_children`, of the processes that it has waited for.
#[cfg(unix)]
pub(super) fn cpu_seconds(of_children: bool) -> Option<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let usage =
        getrusage(if of_children { UsageWho::RUSAGE_CHILDREN } else { UsageWho::RUSAGE_SELF }).ok()?;
    Some((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
pub(super) fn cpu_seconds(_: bool) -> Option<f64> {
    None
}
