//! Signals that ask the process to end. Each cancels the run instead, so that it saves and prints what it has.

use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{Control, Error};

/// A second Ctrl-C or SIGTERM ends the process at once, unless it comes this soon: `timeout` sends each one twice.
const GRACE: Duration = Duration::from_secs(1);

/// The first signal that came, or 0.
static CAUGHT: AtomicU8 = AtomicU8::new(0);

/// Makes signals cancel the run of `control`.
pub(crate) fn catch(control: &Control) -> Result<(), Error> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(warnings()))
        .map_err(|error| Error::failure(format!("can't listen for signals: {error}")))?;
    let control = control.clone();
    std::thread::spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            if matches!(signal, SIGINT | SIGTERM) && first.get_or_insert_with(Instant::now).elapsed() > GRACE
            {
                std::process::exit(128 + signal);
            }
            _ = CAUGHT.compare_exchange(0, signal as u8, Ordering::SeqCst, Ordering::SeqCst);
            control.cancel();
        }
    });
    Ok(())
}

/// The exit status that a signal calls for, or if none came, `status`.
pub(crate) fn status_or(status: u8) -> u8 {
    match CAUGHT.load(Ordering::SeqCst) {
        0 => status,
        signal => 128 + signal,
    }
}

/// A closed terminal, and the warnings of schedulers; but for those that the process was told to ignore, as by `nohup`.
#[cfg(unix)]
fn warnings() -> impl Iterator<Item = i32> {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};

    let facts = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        facts.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Other systems tell only unsafe code. There, a terminal shows that `nohup` is not at work.
    let has_terminal = std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
    let ignored = ignored.unwrap_or(u128::from(!has_terminal) << (SIGHUP - 1));
    [SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU].into_iter().filter(move |signal| ignored >> (signal - 1) & 1 == 0)
}

#[cfg(not(unix))]
fn warnings() -> impl Iterator<Item = i32> {
    std::iter::empty()
}
