//! All the processes that descend from this one.
//!
//! This process adopts their orphans, so none can slip away by leaving its group or its parent.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};

pub(super) fn adopt_orphans() -> std::io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", parent.as_raw_pid())).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}

/// Parents come before their children.
fn members() -> Vec<Pid> {
    let (mut members, mut next) = (children(getpid()), 0);
    while let Some(&parent) = members.get(next) {
        members.extend(children(parent));
        next += 1;
    }
    members
}

/// The least time that the kernel counts for a running process.
pub(super) fn tick() -> f64 {
    1.0 / clock_ticks_per_second() as f64
}

/// The CPU seconds of all that have run so far, and the bytes that those still running hold.
pub(super) fn usage() -> (f64, u64) {
    // The numbers are those of proc(5): own and waited-for time, and resident pages.
    const TICKS: std::ops::RangeInclusive<usize> = 14..=17;
    const PAGES: usize = 24;
    // A process that is waited for meanwhile is missed this once, since its parent was read first.
    let (mut seconds, mut bytes) = (crate::experiment::clock::cpu_seconds(true).unwrap_or(0.0), 0);
    for member in members() {
        let facts = fs::read(format!("/proc/{}/stat", member.as_raw_pid())).unwrap_or_default();
        let facts = String::from_utf8_lossy(&facts);
        let after_name: Vec<&str> = facts.rsplit(')').next().unwrap_or_default().split_whitespace().collect();
        let field =
            |number: usize| after_name.get(number - 3).and_then(|text| text.parse::<u64>().ok()).unwrap_or(0);
        seconds += TICKS.map(field).sum::<u64>() as f64 * tick();
        bytes += field(PAGES) * page_size() as u64;
    }
    (seconds, bytes)
}

pub(super) fn signal(signal: Signal) {
    members().into_iter().for_each(|member| _ = kill_process(member, signal));
}

/// Waits for those that have ended, and returns the status of `leader` if it is among them.
pub(super) fn reap(leader: Pid) -> Option<ExitStatus> {
    let ended = std::iter::from_fn(|| wait(WaitOptions::NOHANG).ok().flatten());
    ended.filter(|(id, _)| *id == leader).last().map(|(_, status)| ExitStatus::from_raw(status.as_raw()))
}

/// Returns when none is left.
pub(super) fn end() {
    loop {
        signal(Signal::KILL);
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => std::thread::sleep(Duration::from_millis(1)),
            Err(_) => return,
        }
    }
}

pub(super) fn is_gone() -> bool {
    children(getpid()).is_empty()
}
